from unittest.mock import Mock

import numpy as np
import pytest
import shapely

from text_det2.synth import displays, forms, prose, tables
from text_det2.synth.documents import LAYOUTS, blank_sheet, draw_document, turn_page
from text_det2.synth.fonts import BUILT_IN, Fonts
from text_det2.synth.lettering import Pen, PrintHead
from text_det2.synth.scripts import LATIN

KINDS = {layout.fill: layout for layout in reversed(LAYOUTS)}  # the first of each kind


@pytest.fixture(scope="module")
def fonts():
    return Fonts()


def bare_page(fonts, layout, seed):
    """A layout's ink and words, without its rules, fills and ornaments."""
    sheet = blank_sheet(np.random.default_rng(seed), 640, 480, fonts, layout)
    sheet.start((0, 0, 0), (255, 255, 255))
    paste = sheet.image.paste
    sheet.image.paste = lambda _, corner, mask: paste((255, 255, 255), corner, mask)
    sheet.start = sheet.ornament = sheet.draw = Mock()
    layout.fill(sheet)
    return np.asarray(sheet.image)[..., 0].copy(), sheet.words


def boxes(words):
    return np.array([np.r_[w.polygon.min(0) + 0.5, w.polygon.max(0) - 0.5] for w in words], int)


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.fill.__name__)
def test_labels_are_tight_and_hold_all_the_ink_at_every_turn(fonts, layout):
    for turns in range(4):
        page, words = turn_page(*bare_page(fonts, layout, turns), turns)
        assert words
        ink = page > 40
        unlabelled = ink.copy()
        for left, top, right, bottom in boxes(words):
            word = ink[top:bottom, left:right]
            assert all(edge.any() for edge in (word[0], word[-1], word[:, 0], word[:, -1]))
            unlabelled[top:bottom, left:right] = False
        assert not unlabelled.any()
        shapes = shapely.polygons([word.polygon for word in words])
        assert shapely.union_all(shapes).area > 0.97 * shapely.area(shapes).sum()


@pytest.mark.parametrize("size", [(64, 64), (448, 96)])
def test_every_kind_fits_a_small_page(fonts, size):
    for seed, layout in enumerate(LAYOUTS):
        page, _ = draw_document(np.random.default_rng(seed), *size, fonts, layout=layout)
        assert page.shape == (*size[::-1], 3)


def test_most_pages_are_upright_and_the_rest_take_every_turn():
    def fill(sheet):
        sheet.place(sheet.pen.write("a"), 2, 2)

    layout, fonts = LAYOUTS[0]._replace(fill=fill, sizes=(12, 12)), Fonts([])
    pages = [
        draw_document(np.random.default_rng(s), 48, 40, fonts, layout=layout) for s in range(200)
    ]
    corners = [(words[0].polygon.mean(axis=0) > 20) @ (1, 2) for _, words in pages]
    assert np.bincount(corners) / 200 == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.07)


def test_a_vertical_column_is_one_label(fonts):
    words = [
        word
        for seed in range(24)
        for word in bare_page(fonts, KINDS[prose.vertical_columns], seed)[1]
    ]
    left, top, right, bottom = boxes(words).T
    assert (bottom - top).max() > 350
    assert ((bottom - top) / (right - left) > 8).mean() > 0.15


def test_close_cells_are_a_few_pixels_apart(fonts):
    gaps = []
    for seed in range(4):
        shapes = shapely.box(*boxes(bare_page(fonts, KINDS[tables.close_cells], seed)[1]).T)
        gaps.append(shapely.distance(shapes[0], shapes[1:]).min())
    assert 3 <= min(gaps) <= 8


def test_a_reading_of_ones_is_one_wide_shape():
    digits = displays.SevenSegments(100, width=0.5, stroke=0.1, joint=0.01, gap=0.2, slant=0)
    lit = (digits.draw("1111") > 127).any(axis=0)
    assert np.diff(np.flatnonzero(np.diff(lit.astype(int)) == 1)) == pytest.approx([80] * 3, abs=1)
    assert (digits.draw("8888") > 127)[digits.draw("1111") > 127].all()


def test_a_print_head_keeps_a_words_size_and_baseline():
    smooth, dotted = (pen(LATIN, BUILT_IN, 36).write("Typing,") for pen in (Pen, PrintHead))
    assert dotted.ink.shape == pytest.approx(smooth.ink.shape, rel=0.2)
    assert dotted.top == pytest.approx(smooth.top, abs=4)


def test_a_dense_form_has_short_and_long_fields(fonts):
    words = [
        word for seed in range(3) for word in bare_page(fonts, KINDS[forms.dense_form], seed)[1]
    ]
    lengths = [len(word.text) for word in words]
    assert min(lengths) == 1
    assert max(lengths) > 8


def test_segment_fonts_never_write_words(fonts):
    rng = np.random.default_rng(0)
    assert not any("dseg" in fonts.font_for(rng, LATIN, "dseg").lower() for _ in range(20))
