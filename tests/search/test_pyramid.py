"""Sizing, seams and levels, with a stand-in network that finds white shapes."""

from dataclasses import replace
from itertools import compress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import shapely

from text_det2.families import Look
from text_det2.families.backend import Settings
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.quads import enclosing_rectangle, side_lengths
from text_det2.search import sizing
from text_det2.search.pyramid import find_words


class ShapeFinder:
    family = SimpleNamespace(has_traces=False)

    def __init__(self, mode="pyramid"):
        self.settings = Settings(0.5, mode, 600, 1000, "", 16, (0, 0, 0), 1.5)
        self.seen = []

    def __call__(self, image, threshold):
        self.seen.append(image.shape[:2])
        white = (image[..., 0] > 127).view(np.uint8)
        contours, _ = cv2.findContours(white, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        quads = [enclosing_rectangle(c[:, 0] + 0.5) for c in contours if cv2.contourArea(c) > 8]
        return Look([TextInstance(quad, quad, 0.9) for quad in quads])


def assert_each_found_once(words, width, height, size=None):
    picture = np.zeros((height, width, 3), np.uint8)
    for word in words:
        cv2.fillPoly(picture, [word.quad.round().astype(np.int32)], (255, 255, 255))
    finder = ShapeFinder()
    found = find_words(finder, picture, 0.5, size)
    assert len(found) == len(words)
    shapes = np.array([shapely.Polygon(w.polygon) for w in found])
    for wanted in shapely.polygons([word.quad for word in words]):
        near = shapes[shapely.intersects(shapes, wanted)]
        assert max((wanted & shape).area / (wanted | shape).area for shape in near) > 0.7
    assert max(h * w for h, w in finder.seen) < 1.05 * sizing.TILE_PIXELS
    return finder.seen


@pytest.mark.parametrize("size", [None, 3508])
def test_no_word_of_a_dense_page_is_cut_lost_or_doubled(word, size):
    rng, words = np.random.default_rng(0), []
    for y in range(60, 3450, 52):
        x = 30.0
        while (x := x + (width := rng.uniform(40, 260)) + 26) < 2450:
            words.append(word(x - width / 2 - 26, y, width, 24))
    assert len(words) > 800
    assert_each_found_once(words, 2480, 3508, size)


def test_a_closer_look_at_small_print_cuts_no_word_at_its_border(word):
    small = [word(x, y, 70, 18) for x in range(1000, 1600, 100) for y in range(1000, 1400, 45)]
    large = [
        word(x, y, 330, 70) for x in range(400, 2600, 370) for y in (600, 750, 900, 1520, 1650)
    ]
    assert len(assert_each_found_once(small + large, 3000, 2400)) > 2  # two are the first look


@pytest.mark.parametrize("angle", [0, 30, 90])
def test_a_word_longer_than_any_tile_is_whole(word, angle):
    assert_each_found_once([word(1500, 1500, 2600, 40, angle)], 3000, 3000, 3000)


def test_a_thin_strip(word):
    assert_each_found_once(
        [word(x, 25, 150, 24) for x in range(100, 39_900, 190)], 40_000, 50, 40_000
    )


def test_a_paper_model_keeps_its_test_scale():
    finder = ShapeFinder("short_side")
    find_words(finder, np.zeros((300, 400, 3), np.uint8), 0.5)
    assert finder.seen == [(608, 800)]


class OneWord(ShapeFinder):
    """Sees this word in its first view, and nothing in any other."""

    def __init__(self, word, **settings):
        super().__init__()
        self.settings, self.words = replace(self.settings, **settings), [word]

    def __call__(self, image, threshold):
        words, self.words = self.words, []
        return Look([word for word in words if word.score >= threshold])


@pytest.mark.parametrize(("threshold", "count"), [(0.3, 1), (0.5, 0)])
def test_a_doubtful_word_only_guides_the_search(word, threshold, count):
    finder = OneWord(word(100, 100, 80, 30, score=0.4))
    assert len(find_words(finder, np.zeros((720, 1280, 3), np.uint8), threshold)) == count


@pytest.mark.parametrize(("shape", "corners"), [("", 3), ("quad", 4)])
def test_a_model_of_quads_gives_them_as_its_polygons(word, shape, corners):
    quad = word(100, 100, 80, 30).quad
    finder = OneWord(TextInstance(quad[:3], quad, 0.9), shape=shape)
    (found,) = find_words(finder, np.zeros((720, 1280, 3), np.uint8), 0.5)
    assert len(found.polygon) == corners


class CoarseEyes(ShapeFinder):
    """Finds no word under 8 pixels tall, but leaves a trace of it, as a text map does."""

    def __init__(self):
        super().__init__()
        self.family = SimpleNamespace(has_traces=True)

    def __call__(self, image, threshold):
        words = super().__call__(image, threshold).words
        quads = np.reshape([word.quad for word in words], (-1, 4, 2))
        return Look(list(compress(words, side_lengths(quads)[1] >= 8)), quads)


@pytest.mark.parametrize("size", [(1280, 6000), (3840, 2160), (2480, 3508)])
def test_one_small_word_on_a_large_picture_gets_a_closer_look(size):
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    picture[1500:1514, 900:980] = 255
    (found,) = find_words(CoarseEyes(), picture, 0.5)
    assert found.box == pytest.approx([900, 1500, 980, 1514], abs=2)


def test_small_print_is_looked_for_in_the_tile_that_shows_it():
    picture = np.zeros((3000, 6000, 3), np.uint8)
    picture[2700:2714, 5600:5680] = 255
    (found,) = find_words(CoarseEyes(), picture, 0.5)
    assert found.box == pytest.approx([5600, 2700, 5680, 2714], abs=2)


@pytest.mark.parametrize(("score", "count"), [(0.8, 3), (0.95, 4)])
def test_a_doubtful_word_over_a_paragraph_is_dropped_and_a_sure_stamp_is_not(word, score, count):
    class Blurred(CoarseEyes):
        def __call__(self, image, threshold):
            if len(image) > 400:
                return super().__call__(image, threshold)
            return Look([word(200, 110, 130, 44, score=score)])

    picture = np.zeros((720, 1280, 3), np.uint8)
    for top in (280, 320, 360):
        picture[top : top + 24, 420:780] = 255
    assert len(find_words(Blurred(), picture, 0.5)) == count
