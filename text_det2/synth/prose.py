"""Running text: in paragraphs, marked up, in small blocks and in vertical columns."""

from dataclasses import replace

import numpy as np

from .chance import any_colour, colour_against, log_uniform, pick
from .lettering import Stamp, cut_stamp, span
from .sheet import Sheet

_MARKERS = ((255, 240, 60), (150, 255, 130), (255, 170, 210), (160, 210, 255), (210, 210, 210))
# The heights of each mark's rules below the baseline, in ems.
_RULES = {"under": (0.12,), "double": (0.1, 0.24), "struck": (-0.3,), "link": (0.12,), "marker": ()}
_LIKE_RULES = frozenset("-_=")
_TURNED_IN_COLUMNS, _STOPS = "ー「」（）", "、。"


def paragraphs(sheet: Sheet) -> None:
    rng, margin = sheet.rng, sheet.size * sheet.rng.uniform(0.8, 2)
    columns = pick(rng, (1, 1, 2)) if sheet.width > 30 * sheet.size else 1
    room = (sheet.width - margin) / columns - margin
    rows = sheet.rows(sheet.pitch)
    if rng.random() < 0.5 and len(rows) > 4:
        title = replace(sheet.pen, size=int(sheet.size * rng.uniform(1.3, 2))).words(rng, 3)
        sheet.write(title, margin, rows[1], stretch=2)
        rows = rows[3:]
    for left in margin + (room + margin) * np.arange(columns):
        for y in rows:
            if rng.random() > 0.1:
                words = sheet.phrase(room * (rng.random() if rng.random() < 0.15 else 1), 30)
                sheet.write(words, left, y)
                if rng.random() < 0.03:
                    sheet.rule(left, left + room / 2, y + 2)


def _marked_run(sheet: Sheet, words: list[Stamp], left: float, y: float, mark: str) -> None:
    rng, size, colour = sheet.rng, sheet.size, sheet.ink
    right = left + span(words, sheet.space)
    if mark == "marker":
        fill = pick(rng, _MARKERS) if rng.random() < 0.7 else any_colour(rng)
        sheet.draw.rectangle([left - 1, y - 0.85 * size, right + 1, y + 0.2 * size], fill)
        colour = (0, 0, 0) if fill in _MARKERS else colour_against(rng, fill, 100)
    elif mark == "link":
        colour = (10, 50, 210) if sum(sheet.paper) > 400 else (150, 200, 255)
    sheet.write(words, left, y, colour=colour)
    if rng.random() < 0.15:
        colour = colour_against(rng, sheet.paper, 60)
    weight, shift = max(1, round(size * rng.uniform(0.04, 0.12))), rng.uniform(-0.07, 0.07)
    for drop in _RULES[mark]:
        level = y + (drop + shift) * size
        sheet.draw.line([left, level, right + size * rng.uniform(0, 0.3), level], colour, weight)


def marked_lines(sheet: Sheet) -> None:
    """Underlined, struck, highlighted and linked words. A mark runs on across the spaces."""
    rng = sheet.rng
    marks = [pick(rng, (*_RULES, "under", *["struck"] * 9)) for _ in range(3)]
    longest, share, margin = pick(rng, (4, 8, 40, 40)), rng.uniform(0.5, 1.3), rng.uniform(5, 40)
    # Under a rule, nobody could tell a hyphen or an underscore from a space.
    plain = [word for word in sheet.prose if _LIKE_RULES.isdisjoint(word.text)]
    for y in sheet.rows(sheet.pitch + 0.15 * sheet.size):
        words, left = sheet.phrase(sheet.width - 2 * margin, 30, plain or sheet.numbers), margin
        while words:
            count = int(rng.integers(longest)) + 1
            run, words = words[:count], words[count:]
            if rng.random() < share:
                _marked_run(sheet, run, left, y, pick(rng, marks))
            else:
                sheet.write(run, left, y)
            left += span(run, sheet.space) + sheet.space


def small_block(sheet: Sheet) -> None:
    """A few lines on an otherwise empty page."""
    rng = sheet.rng
    room, count = sheet.width * rng.uniform(0.25, 0.7), pick(rng, (1, 2, 3, 4, 6))
    rows = sheet.rows(sheet.pitch)
    left, first = rng.uniform(2, sheet.width - room), rng.integers(max(1, len(rows) - count))
    for y in rows[first : first + count]:
        sheet.write(sheet.phrase(room, 12), left, y)


def _column(glyphs: list[Stamp], size: int, step: float) -> Stamp | None:
    """Characters one under another. A stop sits at the top right of its square."""
    ink = np.zeros((int(step * len(glyphs)) + 2 * size, 3 * size), np.uint8)
    for row, glyph in enumerate(glyphs):
        shape = np.rot90(glyph.ink, -1) if glyph.text in _TURNED_IN_COLUMNS else glyph.ink
        aside = 0.28 * size * (glyph.text in _STOPS)
        height, width = shape.shape
        top, left = int(size + row * step - height / 2 - aside), int((3 * size - width) / 2 + aside)
        ink[top : top + height, left : left + width] |= shape
    return cut_stamp("".join(glyph.text for glyph in glyphs), ink, 0)


def vertical_columns(sheet: Sheet) -> None:
    """Chinese or Japanese set downwards, from the right, in one tier or several."""
    rng, size = sheet.rng, sheet.size
    letters = sheet.stamps([pick(rng, sheet.pen.script.letters) for _ in range(40)])
    marks = [stamp for mark in _STOPS + _TURNED_IN_COLUMNS[1:3] if (stamp := sheet.pen.write(mark))]
    glyphs = letters + marks * pick(rng, (0, 1, 1))
    step, pitch = size * pick(rng, (1, 1, 1.05, 1.12, 1.25)), size * log_uniform(rng, 1.15, 2.1)
    ragged, ruled = pick(rng, (0, 0.15, 0.4, 1)), rng.random() < 0.15
    margin, tiers = size * rng.uniform(0.8, 2), pick(rng, (1, 1, 1, 2, 3))
    for _, top, _, height in sheet.panels(sheet.width, sheet.height / tiers):
        most = max(2, int((height - 2 * margin) / step))
        for x in np.arange(sheet.width - margin, size, -pitch).tolist():
            indent = int(rng.random() < ragged / 2)
            count = int(rng.integers(1, most)) if rng.random() < ragged else most - indent
            run = [pick(rng, letters), *(pick(rng, glyphs) for _ in range(count - 1))]
            if rng.random() > 0.05 and (column := _column(run, size, step)):
                sheet.place(column, x - column.ink.shape[1] / 2, top + margin + indent * step)
            if ruled:
                sheet.draw.line(
                    [x - pitch / 2, top + 4, x - pitch / 2, top + height - 4], sheet.ink
                )
