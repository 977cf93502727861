import cv2
import numpy as np
import pytest
import shapely
from PIL import Image

from text_det2.geometry.quads import quad_of, side_lengths
from text_det2.synth import Generator, Photograph
from text_det2.synth.backgrounds import background
from text_det2.synth.documents import LAYOUTS, draw_document
from text_det2.synth.finishes import draw_lettering
from text_det2.synth.fonts import BUILT_IN, Fonts
from text_det2.synth.lettering import Pen, on_arc, on_ring, on_wave, set_lines
from text_det2.synth.scripts import LATIN
from text_det2.synth.signs import make_banner, make_sign


def covered(shape, words):
    mask = np.zeros(shape, np.uint8)
    for word in words:
        cv2.fillPoly(mask, [(word.polygon - 0.5).round().astype(np.int32)], 1)
    return mask


@pytest.mark.parametrize("options", [{}, {"font_folders": []}], ids=["system fonts", "no fonts"])
def test_pictures_are_seeded_and_their_labels_are_sound(options):
    generator, count = Generator(**options), 0
    for seed in range(30):
        (image, words), (again, _) = (generator(np.random.default_rng(seed)) for _ in range(2))
        assert image.shape == (480, 640, 3)
        assert (image == again).all()
        shapes = [shapely.Polygon(word.polygon) for word in words]
        assert shapely.is_valid(shapes).all()
        assert shapely.covers(shapely.box(-1, -1, 641, 481), shapes).all()
        count += len(words)
    assert count > 300


@pytest.mark.parametrize(
    "bend",
    [
        lambda x: x,
        lambda x: on_arc(x, 3),
        lambda x: on_arc(x, -2),
        lambda x: on_wave(x, 1, 2),
        lambda x: on_ring(x, 120.3, 320),
        lambda x: on_ring(x, -120.7, 320),
    ],
)
def test_outlines_hold_all_the_ink_and_little_else(bend):
    pen = Pen(LATIN, BUILT_IN, 40)
    lettering = bend(set_lines([[pen.write("HOTEL"), pen.write("MINERVA")]], pen.space, 0, 10))
    ink, mask = lettering.ink > 127, covered(lettering.ink.shape, lettering.words)
    assert mask[ink].mean() > 0.99
    assert ink[mask > 0].mean() > 0.2


def test_every_sign_has_its_words_apart_and_visible_in_any_finish():
    fonts, emblems = Fonts([]), 0
    for seed, make in enumerate([make_sign] * 200 + [make_banner] * 20):
        rng = np.random.default_rng(seed)
        size = int(rng.integers(8, 48))
        if (sign := make(rng, fonts, size)) is None or not sign.words:
            continue
        image = np.full((*sign.ink.shape, 3), rng.integers(256), np.uint8)
        draw_lettering(rng, image, sign, np.eye(3), size)
        shapes = [shapely.Polygon(word.polygon) for word in sign.words]
        assert shapely.union_all(shapes).area > 0.95 * shapely.area(shapes).sum(), seed
        for word in sign.words:
            assert np.ptp(image[covered(sign.ink.shape, [word]) > 0], axis=0).max() > 15, seed
        emblems += sign.is_round
    assert emblems > 5


def test_a_missing_glyph_is_never_drawn():
    assert Pen(LATIN, BUILT_IN, 20).write("a中") is None


@pytest.mark.parametrize("long_lines", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_words_on_a_page_have_ink_and_keep_apart(seed, long_lines):
    image, words = draw_document(np.random.default_rng(seed), 640, 480, Fonts([]), long_lines)
    shapes = shapely.polygons([word.polygon for word in words])
    assert shapely.union_all(shapes).area > 0.98 * shapely.area(shapes).sum()
    for left, top, right, bottom in shapely.bounds(shapes).astype(int):
        assert np.ptp(image[top:bottom, left:right].mean(axis=2)) > 20


def test_pages_have_words_as_long_as_addresses():
    rngs, paragraphs = map(np.random.default_rng, range(20)), LAYOUTS[0]
    pages = (draw_document(rng, 640, 480, Fonts([]), layout=paragraphs) for rng in rngs)
    lengths = np.array([len(word.text) for _, words in pages for word in words])
    assert 0.01 < (lengths > 20).mean() < 0.2


@pytest.mark.parametrize("document_share", [0, 1], ids=["scenes", "documents"])
def test_pictures_of_long_lines_have_many_times_more_of_them(document_share):
    def long_share(wanted):
        generator = Generator(
            font_folders=[], document_share=document_share, long_line_share=wanted
        )
        words = [word for seed in range(12) for word in generator(np.random.default_rng(seed))[1]]
        lengths, thicknesses = side_lengths(np.array([quad_of(word.polygon) for word in words]))
        return (lengths > 10 * thicknesses).mean()

    assert long_share(1) > max(0.15, 4 * long_share(0))


def test_a_photographs_own_text_is_painted_over(tmp_path):
    pixels = np.zeros((120, 160, 3), np.uint8)
    pixels[40:80, 30:130] = 255
    Image.fromarray(pixels).save(tmp_path / "sign.png")
    photograph = Photograph(tmp_path / "sign.png", np.array([[30, 40, 130, 80]]))
    assert not background(np.random.default_rng(0), 160, 120, [photograph]).any()
