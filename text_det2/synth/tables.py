"""Words and lone characters in cells, and along the axes of charts."""

from itertools import pairwise

import numpy as np

from . import scripts
from .chance import any_colour, colour_against, log_uniform, pick
from .lettering import Stamp
from .sheet import Sheet

_FIGURES = ("#,###.##", "###,###", "-##.#", "#.####", "##.##%", "####-##-##", "##:##:##", "##.##")


def table(sheet: Sheet) -> None:
    rng, pitch, pad = sheet.rng, sheet.pitch + 0.4 * sheet.size, 0.4 * sheet.size
    edges = pad + np.r_[0, np.cumsum(sheet.size * rng.uniform(3.5, 10, 20))]
    edges = edges[edges < sheet.width].tolist()
    rows, ruled, boxed = sheet.rows(pitch), rng.random() < 0.7, rng.random() < 0.5
    for left, right in pairwise(edges):
        is_numeric = rng.random() < 0.5
        for y in rows:
            if is_numeric:
                sheet.write(
                    sheet.phrase(right - left - 2 * pad, 1, sheet.numbers), right - pad, y, align=1
                )
            elif rng.random() < 0.9:
                sheet.write(sheet.phrase(right - left - 2 * pad, 2), left + pad, y)
            if ruled:
                sheet.rule(left, right, y + 0.3 * pitch)
            if boxed:
                sheet.draw.line([left, y - 0.7 * pitch, left, y + 0.3 * pitch], sheet.ink)


def _column_words(sheet: Sheet, is_numeric: bool) -> list[Stamp]:
    rng = sheet.rng
    if not is_numeric:
        return sheet.phrase(8 * sheet.size, 6) or sheet.numbers
    pattern = "#" * int(rng.integers(1, 17)) if rng.random() < 0.65 else pick(rng, _FIGURES)
    return sheet.stamps([scripts.with_digits(rng, pattern) for _ in range(4)])


def close_cells(sheet: Sheet) -> None:
    """A table whose columns and rows are barely larger than what they hold."""
    rng, size = sheet.rng, sheet.size
    upright, level = pick(rng, ((True, True),) * 5 + ((True, False), (False, True), (False, False)))
    weight, numeric_share = pick(rng, (1, 1, 1, 2)), pick(rng, (0.4, 0.8, 1, 1))
    # With no rule between them, cells are at least a space apart.
    pad = int(rng.integers(1, 5)) if upright else int(size * rng.uniform(0.2, 0.5)) + 1
    edges, columns = [int(rng.integers(2, 30))], []
    for _ in range(24):
        words = _column_words(sheet, rng.random() < numeric_share)
        right = edges[-1] + max(word.ink.shape[1] for word in words) + 2 * pad + weight
        if right < sheet.width:
            edges.append(right)
            columns.append(words)
        elif columns:
            break
    if not columns:
        return
    rise = max(-word.top for words in columns for word in words)
    drop = max(word.top + len(word.ink) for words in columns for word in words)
    above = int(rng.integers(1, 5 + size // 4))
    pitch = rise + drop + 2 * above + weight
    tops = range(int(rng.integers(2, 30)), int(sheet.height * rng.uniform(0.7, 1)) - pitch, pitch)
    colour = sheet.ink if rng.random() < 0.7 else colour_against(rng, sheet.paper, 35)
    stripe = tuple(np.average([sheet.paper, sheet.ink], 0, (7, 1)).astype(int).tolist())
    for top in tops[::2] if rng.random() < 0.2 else ():
        sheet.draw.rectangle([edges[0], top, edges[-1], top + pitch], stripe)
    for (left, right), words in zip(pairwise(edges), columns, strict=True):
        align, filled = pick(rng, (0, 0.5, 1)), pick(rng, (1, 1, 0.8))
        x = left + weight + pad + align * (right - left - weight - 2 * pad)
        for top in tops:
            if rng.random() < filled:
                sheet.write([pick(rng, words)], x, top + weight + above + rise, align=align)
    for x in edges if upright else ():
        sheet.draw.rectangle(
            [x, tops.start, x + weight - 1, tops.start + len(tops) * pitch], colour
        )
    for y in range(tops.start, tops.stop + pitch, pitch) if level else ():
        sheet.draw.rectangle([edges[0], y, edges[-1], y + weight - 1], colour)


def lone_characters(sheet: Sheet) -> None:
    """A grid with a character or a day in each cell: a table, sudoku, calendar or keypad."""
    rng, size = sheet.rng, sheet.size
    kind = pick(rng, ("table", "table", "table", "sudoku", "calendar", "keypad", "unruled"))
    texts = [scripts.character(rng, sheet.pen.script) for _ in range(30)]
    numbered = {"sudoku": range(1, 10), "calendar": range(1, 32)}
    stamps = sheet.stamps(map(str, numbered.get(kind, texts)))
    widest = max(size, *(stamp.ink.shape[1] for stamp in stamps))
    is_ruled = kind in ("table", "sudoku") or (kind == "calendar" and rng.random() < 0.5)
    wide = widest * log_uniform(rng, 1.3 if is_ruled else 1.9, 3.8)
    tall = wide if kind == "sudoku" else size * log_uniform(rng, 1.5, 3)
    extent, cell = np.array([sheet.width, sheet.height]) - 4, np.array([wide, tall])
    counts = (extent / cell * rng.uniform(0.6, 1, 2)).astype(int).clip(1, 14)
    corner = 2 + rng.random(2) * (extent - counts * cell)
    filled = rng.uniform(0.35, 0.8) if kind == "sudoku" else pick(rng, (1, 1, 0.8))
    key = any_colour(rng)
    colour = colour_against(rng, key, 90) if kind == "keypad" else sheet.ink
    radius, weight = size * pick(rng, (0, 0.2, 0.6)), pick(rng, (1, 1, 2))
    for number, (row, column) in enumerate(np.ndindex(*counts[::-1])):
        x, y = (corner + cell * (column, row)).astype(int).tolist()
        right, bottom = (corner + cell * (column + 1, row + 1)).astype(int).tolist()
        if kind == "keypad":
            sheet.draw.rounded_rectangle([x + 2, y + 2, right - 2, bottom - 2], radius, key)
        elif is_ruled:
            sheet.draw.rectangle([x, y, right, bottom], outline=sheet.ink, width=weight)
        if rng.random() < filled:
            stamp = stamps[number % len(stamps)] if kind == "calendar" else pick(rng, stamps)
            sheet.centre(stamp, x + wide / 2, y + tall / 2, colour)


def charts(sheet: Sheet) -> None:
    """Plots with numbered ticks. Their bars, lines and markers are not text."""
    rng, size = sheet.rng, sheet.size
    unit = pick(rng, (1, 1, 1, 2, 5, 10, 0.1, 0.5))
    ticks = sheet.stamps(f"{number * unit:g}" for number in range(12))
    widest = max(tick.ink.shape[1] for tick in ticks)
    for x, y, width, height in sheet.panels(size * rng.uniform(18, 40), size * rng.uniform(12, 30)):
        left, right = x + widest + size, x + width - widest
        top, bottom = y + 2.5 * size, y + height - 2.2 * size
        sheet.draw.line([left, top, left, bottom, right, bottom], sheet.ink)
        sheet.write(sheet.phrase(0.8 * width, 3), x + width / 2, y + 1.3 * size, align=0.5)
        levels = np.arange(bottom, top, -max(size * 1.5, height / rng.uniform(5, 12))).tolist()
        for tick, level in zip(ticks, levels, strict=False):
            sheet.rule(left - 3, pick(rng, (left, left, right)), level)
            sheet.place(tick, left - 6 - tick.ink.shape[1], level - len(tick.ink) / 2)
        step, colour = max(widest + size, width / rng.uniform(5, 13)), any_colour(rng)
        has_bars, points = rng.random() < 0.5, []
        for tick, at in zip(ticks, np.arange(left + step / 2, right, step).tolist(), strict=False):
            sheet.draw.line([at, bottom, at, bottom + 3], sheet.ink)
            sheet.centre(tick, at, bottom + 5 + 0.6 * size)
            level = bottom - (bottom - top) * rng.random()
            points.append((at, level))
            if has_bars:
                box = [at - step / 3, min(level, bottom), at + step / 3, bottom]
                sheet.draw.rectangle(box, colour)
            else:
                sheet.draw.circle((at, level), size / 5, colour)
        if points and not has_bars:
            sheet.draw.line(points, colour, 2)
