from functools import partial

import cv2
import numpy as np
import pytest

from text_det2.config.keys import defaults_of
from text_det2.families.cascade.blocks import BlockFinder
from text_det2.families.cascade.maps import STRIDE, to_log_height
from text_det2.geometry.frames import frame_sides

finder = partial(BlockFinder, **defaults_of("MODEL.CASCADE.BLOCKS"))


def maps_of(*parts):
    """Each part is a quad with the height of its text."""
    maps = np.zeros((2, 300, 300), np.float32)
    for quad, height in parts:
        for channel, value in zip(maps, (1.0, to_log_height(height)), strict=True):
            cv2.fillPoly(channel, [(quad / STRIDE).round().astype(np.int32)], value)
    return maps


@pytest.mark.parametrize(("width", "side"), [(40, 100), (120, 120), (900, 150)])
def test_the_papers_crops_are_100_to_150_pixels_long(word, width, side):
    (block,) = finder(margin=0.0)(maps_of((word(600, 600, width, 20).quad, 20))[:1])
    assert frame_sides(block.crop).max() * block.scale == pytest.approx(side, abs=STRIDE + 0.1)


def test_a_title_and_the_small_print_that_it_touches_each_get_their_scale(word):
    maps = maps_of((word(600, 500, 400, 96).quad, 96), (word(600, 596, 400, 96).quad, 12))
    blocks = finder(text_height=24)(maps)
    assert sorted(block.scale for block in blocks) == pytest.approx([0.25, 2])


def test_a_paragraph_is_enlarged_less_than_a_word_but_never_reduced_for_its_size(word):
    parts = [(80, 12, 12), (900, 900, 12), (900, 900, 22), (900, 900, 48)]
    maps = [maps_of((word(600, 600, *sides).quad, height)) for *sides, height in parts]
    scales = [finder(text_height=24)(cells)[0].scale for cells in maps]
    assert scales == pytest.approx([2, 1.5, 1, 0.5])


def test_a_slanted_line_is_cropped_along_itself(word):
    (block,) = finder(text_height=24)(maps_of((word(600, 600, 1000, 24, 45).quad, 24)))
    assert block.window.shape == (64, 1024)


def test_close_words_share_a_crop(word):
    maps = maps_of(*((word(x, 600, 80, 24).quad, 24) for x in (300, 388, 600)))
    assert [len(finder(bridge=n, text_height=24)(maps)) for n in (0, 2)] == [3, 2]


def test_maps_of_a_reduced_image_are_in_the_images_own_units():
    image, shapes = np.zeros((256, 512, 3), np.uint8), []
    image[64:96, 128:384] = 255

    def network(pixels):
        shapes.append(pixels.shape[1:3])
        ink = pixels[0, ..., 0] / np.float32(255)
        cells = ink[2::STRIDE, 2::STRIDE]
        return np.array([[cells, np.full_like(cells, to_log_height(ink.sum(axis=0).max()))]])

    whole, reduced = (finder(scale=scale).maps(image, network) for scale in (1.0, 0.75))
    assert shapes == [(256, 512), (192, 384)]
    assert ((reduced[0] > 0.5) == (whole[0] > 0.5)).mean() > 0.999
    assert reduced[1] == pytest.approx(whole[1], abs=0.01)
