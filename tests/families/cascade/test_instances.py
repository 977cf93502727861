from functools import partial

import pytest
import shapely

from text_det2.config.keys import defaults_of
from text_det2.families.cascade.centre_lines import Line
from text_det2.families.cascade.instances import InstanceFinder
from text_det2.geometry.frames import frame_sides

finder = partial(InstanceFinder, **defaults_of("MODEL.CASCADE.INSTANCES"))


@pytest.fixture
def merged(word):
    """The (width, score) of what remains of two words, whose lines lie at their outer ends."""

    def merge(overlap, blocks, finder):
        right = 200 - overlap
        words = [word(100, 50, 100, 20, score=0.7), word(right, 50, 100, 20, score=0.9)]
        dots = word(55, 50, 8, 8), word(right + 45, 50, 8, 8)
        lines = [Line(dot.quad, 20, 1, 1, block) for dot, block in zip(dots, blocks, strict=True)]
        found = finder.merged(words, lines)
        return [(round(shapely.Polygon(kept.polygon).area / 20), kept.score) for kept in found]

    return merge


def test_instances_that_overlap_much_are_united(merged):
    assert merged(60, (0, 0), finder()) == [(140, 0.9)]


def test_instances_that_overlap_little_stay_apart(merged):
    apart = [(100, 0.7), (100, 0.9)]
    assert merged(40, (0, 0), finder()) == apart
    assert merged(60, (0, 0), finder(merge_overlap=0.7)) == apart


@pytest.mark.parametrize(
    ("overlap", "rows", "per_row"),
    [(3, 20, 1), (1, 20, 2), (45, 20, 2), (3, 19, 2)],
    ids=["long words", "too little shared", "under 8 heights long", "no page"],
)
def test_on_a_page_the_pieces_of_a_long_word_are_united(word, overlap, rows, per_row):
    places = [(x, 30 * row) for row in range(rows) for x in (100, 200 - overlap)]
    words = [word(x, y, 100, 20) for x, y in places]
    lines = [Line(word(x, y, 8, 8).quad, 20, 1, 1, 0) for x, y in places]
    assert len(finder(long_overlap=0.1).merged(words, lines)) == rows * per_row


def test_of_two_blocks_sightings_the_better_is_kept(merged):
    assert merged(60, (0, 1), finder()) == [(100, 0.9)]


@pytest.mark.parametrize("angle", [0, 30])
def test_a_crop_has_its_margins_along_and_across_the_line(word, angle):
    lines = [word(99, 99, 100, 8, angle).quad, word(50, 50, 9, 8, 45).quad]
    long, dot = finder(crop_size=(48, 128), margins=(1, 0.5)).windows(lines, [20, 10])
    assert frame_sides(long.frame) == pytest.approx([140, 28], abs=0.01)
    # A dot has no direction, so its crop is upright, and it is widened to 3:2.
    assert dot.frame[:, :2].ravel() == pytest.approx([33.03, 0, 0, 22.02], abs=0.01)


def test_no_lines_have_no_crops():
    assert finder(crop_size=(48, 128)).windows([], []) == []
