"""Whole pages: the kinds, how often each comes, and which way up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..formats.records import Region
from . import displays, forms, prose, screens, tables
from .backgrounds import clouds
from .chance import Colour, Rng, log_uniform, pick_by_share
from .fonts import BODY_TEXT, MONOSPACED, Fonts
from .layers import tint
from .lettering import Pen
from .scripts import LATIN, SCRIPTS, UNSPACED, Script
from .sheet import Sheet

_QUARTER_TURN_SHARES = (0.7, 0.1, 0.1, 0.1)
_LARGEST_IN_LONG_LINES = 34
_SMALLEST_UNSPACED = 12  # smaller Chinese characters are blots
_JAPANESE = tuple(script for script in SCRIPTS if script.name == "Japanese")
_UNSHAPED = tuple(script for script in SCRIPTS if not script.needs_shaping)


class Layout(NamedTuple):
    """A kind of page."""

    fill: Callable[[Sheet], None]
    share: float
    long_line_share: float = 0  # its share among the pages of long lines
    sizes: tuple[int, int] = (12, 38)  # pixels to the em
    style: str = BODY_TEXT
    style_share: float = 0.75  # the other pages are in any font
    scripts: Sequence[Script] = SCRIPTS
    on_screen: bool = False


LAYOUTS = (
    Layout(prose.paragraphs, 3, 5),
    Layout(prose.marked_lines, 70, 1),
    Layout(prose.small_block, 3, sizes=(11, 26)),
    Layout(prose.vertical_columns, 9, 5, (12, 40), style="", scripts=UNSPACED),
    # The gaps around narrow kana look like spaces, so Japanese needs far more columns.
    Layout(prose.vertical_columns, 30, 5, (16, 44), style="", scripts=_JAPANESE),
    Layout(tables.table, 2),
    Layout(tables.close_cells, 11, sizes=(11, 30), style_share=0.9),
    Layout(tables.lone_characters, 10, sizes=(12, 48), scripts=_UNSHAPED),
    Layout(tables.charts, 3, sizes=(11, 22), style_share=1),
    Layout(forms.receipt, 3),
    Layout(forms.till_receipt, 9, 0, (17, 38), MONOSPACED, 1, (LATIN, *UNSPACED)),
    Layout(forms.form, 6, sizes=(13, 30)),
    Layout(forms.dense_form, 5, 1, (13, 28), style="", scripts=UNSPACED),
    Layout(screens.screenshot, 2),
    Layout(screens.small_print, 9, sizes=(9, 15), style_share=1, on_screen=True),
    Layout(screens.badges, 6, sizes=(10, 28), style_share=1, scripts=(LATIN,), on_screen=True),
    Layout(displays.seven_segments, 9),
    Layout(displays.lone_words, 10),
)


def choose_layout(rng: Rng, fonts: Fonts, long_lines: bool = False) -> Layout:
    """A layout by its share, among those that the fonts can write."""
    layouts = [layout for layout in LAYOUTS if any(s in layout.scripts for s in fonts.scripts)]
    shares = [kind.long_line_share if long_lines else kind.share for kind in layouts]
    return pick_by_share(rng, layouts, shares)


def blank_sheet(
    rng: Rng, width: int, height: int, fonts: Fonts, layout: Layout, long_lines: bool = False
) -> Sheet:
    """A page with a pen that suits `layout`."""
    style = layout.style if rng.random() < layout.style_share else ""
    script, font = fonts.choose(rng, style=style, among=layout.scripts, for_long_lines=long_lines)
    smallest, largest = layout.sizes
    size = int(log_uniform(rng, smallest, _LARGEST_IN_LONG_LINES if long_lines else largest))
    size = size if script.has_spaces else max(size, _SMALLEST_UNSPACED)
    pen = Pen(script, font, size, capitals=rng.random() < 0.2)
    return Sheet(rng, width, height, fonts, pen, long_lines)


def _faded(rng: Rng, page: np.ndarray, paper: Colour) -> np.ndarray:
    """Grainy print with pale streaks down it, as from a till or a tired ribbon."""
    height, width = page.shape[:2]
    streaks = rng.random(width, dtype=np.float32) ** 3
    grain = rng.random((height, width), dtype=np.float32)
    lost = (streaks + grain + clouds(rng, width, height, 4)).clip(0) * rng.uniform(0.15, 0.3)
    return tint(page, paper, lost)


def turn_page(page: np.ndarray, words: list[Region], turns: int) -> tuple[np.ndarray, list[Region]]:
    """The page and its words after so many quarter turns anticlockwise."""
    for _ in range(turns):
        shift = (0, page.shape[1])
        words = [Region(word.polygon[:, ::-1] * (1, -1) + shift, word.text) for word in words]
        page = cv2.rotate(page, cv2.ROTATE_90_COUNTERCLOCKWISE)
    return page, words


def draw_document(
    rng: Rng,
    width: int,
    height: int,
    fonts: Fonts,
    long_lines: bool = False,
    layout: Layout | None = None,
) -> tuple[np.ndarray, list[Region]]:
    """A page, upright or at a quarter turn, as (H, W, 3) RGB bytes, and its words."""
    layout = layout or choose_layout(rng, fonts, long_lines)
    turns = int(rng.choice(4, p=_QUARTER_TURN_SHARES))
    if turns % 2:
        width, height = height, width
    sheet = blank_sheet(rng, width, height, fonts, layout, long_lines)
    layout.fill(sheet)
    page = np.asarray(sheet.image)
    if rng.random() < 0.2 and not layout.on_screen:
        page = _faded(rng, page, sheet.paper)
    return turn_page(page, sheet.words, turns)
