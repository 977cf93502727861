"""Receipts, and forms filled in by machine or by hand."""

from dataclasses import replace

import numpy as np

from . import scripts
from .chance import Colour, colour_against, pick
from .fonts import HANDWRITING
from .lettering import Pen, PrintHead, Stamp
from .sheet import Sheet


def receipt(sheet: Sheet) -> None:
    rng, room = sheet.rng, min(sheet.width - 2 * sheet.size, sheet.size * sheet.rng.uniform(16, 28))
    left = (sheet.width - room) * rng.uniform(0.2, 0.8)
    counts = sheet.stamps(pick(rng, "1111111234") for _ in range(5))
    count_at = pick(rng, (None, 0.0, 0.0, 0.5, 0.55))  # a column of quantities, across the roll
    for y in sheet.rows(sheet.pitch):
        kind = rng.random()
        if kind < 0.12:
            sheet.rule(
                left, left + room, y - sheet.size / 3, dash=pick(rng, (0, 2, sheet.size // 3))
            )
        elif kind < 0.17:
            sheet.ornament(left + room / 5, y - 0.75 * sheet.size, 0.6 * room, 0.8 * sheet.size)
        elif kind < 0.4:
            sheet.write(sheet.phrase(room, int(rng.integers(1, 5))), left + room / 2, y, align=0.5)
        else:
            start, end = 0.12 * (count_at == 0), 0.45 if count_at else 0.6
            name = sheet.phrase((end - start) * room, int(rng.integers(1, 4)))
            sheet.write(name, left + start * room, y)
            if count_at is not None:
                sheet.write(sheet.phrase(0.07 * room, 1, counts), left + count_at * room, y)
            sheet.write(sheet.phrase(0.33 * room, 1, sheet.numbers), left + room, y, align=1)


def till_receipt(sheet: Sheet) -> None:
    """A receipt from a dot-matrix or a thermal printer, with wide spaces."""
    rng, pen, is_round = sheet.rng, sheet.pen, sheet.rng.random() < 0.5
    dots = int(rng.integers(10, 14) if is_round else rng.integers(13, 21))
    sheet.pen = PrintHead(
        pen.script,
        pen.font,
        pen.size,
        capitals=rng.random() < 0.65,
        tracking=pick(rng, (0, 0, 0, 0.1)),
        dots=dots if pen.script.has_spaces else 16,
        is_round=is_round,
        squeeze=rng.uniform(0.65, 1.1),
    )
    sheet.space = sheet.pen.space * rng.uniform(1, 1.8)
    receipt(sheet)


def _entries(sheet: Sheet) -> tuple[list[Stamp], Colour]:
    """The words that a form is filled in with, and their colour."""
    rng, script = sheet.rng, sheet.pen.script
    if rng.random() < 0.3:
        return sheet.prose + sheet.numbers, sheet.ink
    font = sheet.fonts.font_for(rng, script, HANDWRITING)
    hand = Pen(script, font, int(sheet.size * rng.uniform(1, 1.3)), rng.random() < 0.15)
    words = hand.words(rng, 10) + sheet.stamps([scripts.number(rng) for _ in range(5)], hand)
    if sum(sheet.paper) < 550:
        return words, colour_against(rng, sheet.paper, 90)
    return words, pick(rng, ((20, 40, 150), (30, 30, 90), (25, 25, 25), (90, 90, 90)))


def form(sheet: Sheet) -> None:
    rng, size, split = sheet.rng, sheet.size, sheet.width * sheet.rng.uniform(0.3, 0.5)
    entries, colour = _entries(sheet)
    for y in sheet.rows(sheet.pitch + size):
        sheet.write(sheet.phrase(split - 2 * size, int(rng.integers(1, 4))), size, y)
        right, kind = split + (sheet.width - split - size) * rng.uniform(0.5, 1), rng.random()
        if kind < 0.2:
            for left in np.arange(split, right, size * pick(rng, (1, 4))).tolist():
                sheet.draw.rectangle(
                    [left, y - 0.9 * size, left + size, y + 0.1 * size], outline=sheet.ink
                )
            continue
        if kind < 0.6:
            sheet.rule(split, right, y + 0.25 * size, dash=pick(rng, (0, 0, 1)))
        else:
            sheet.draw.rectangle(
                [split, y - 1.15 * size, max(split, right), y + 0.5 * size], outline=sheet.ink
            )
        if rng.random() < 0.85:
            words = sheet.phrase(right - split - size, 4, entries)
            baseline = y + size * rng.uniform(-0.1, 0.3)  # a hand may write across the rule
            sheet.write(words, split + size / 2, baseline, stretch=1.4, colour=colour)


def dense_form(sheet: Sheet) -> None:
    """Boxed rows of Chinese or Japanese names and fields, short, long and spread out."""
    rng, size, pen = sheet.rng, sheet.size, sheet.pen

    def name(shortest: int, longest: int) -> str:
        length = rng.integers(shortest, longest + 1)
        return "".join(pick(rng, pen.script.letters) for _ in range(length))

    names = sheet.stamps([name(1, 5) + pick(rng, ("", "", "：")) for _ in range(10)])
    spread = replace(pen, tracking=rng.uniform(0.25, 1))
    names = names + sheet.stamps([name(2, 4) for _ in range(4)], spread)
    characters = sheet.stamps(name(6, 6))
    entries, colour = _entries(sheet)
    pitch, margin, boxed = size * rng.uniform(1.5, 2.5), rng.uniform(3, 30), rng.random() < 0.75
    pad, end = size * (rng.uniform(0.15, 0.6) if boxed else 0.7), sheet.width - margin
    for y in sheet.rows(pitch):
        left, is_name, middle = margin, rng.random() < 0.85, y - 0.38 * size
        while left < end:
            right = left + size * (rng.uniform(4, 7.5) if is_name else pick(rng, (5, 8, 12, 40)))
            right = end if right > end - 3 * size else right
            room, kind = right - left - 2 * pad, rng.random()
            if boxed:
                box = [left, middle - pitch / 2, right, middle + pitch / 2]
                sheet.draw.rectangle(box, outline=sheet.ink)
            elif not is_name:
                sheet.rule(left, right, y + 0.25 * size)
            if kind < 0.15 and room > 3.6 * size:  # so far apart that each is a word
                count = int((room - size) / (2.6 * size)) + 1
                for x in np.linspace(left + pad + size / 2, right - pad - size / 2, min(count, 3)):
                    sheet.centre(pick(rng, characters), x, middle)
            elif is_name:
                sheet.write(sheet.phrase(room, 1, names), (left + right) / 2, y, align=0.5)
            elif kind < 0.55:
                sheet.write(sheet.phrase(room, 2, entries), left + pad, y, colour=colour)
            elif kind < 0.9:
                sheet.write(sheet.phrase(room, 2), left + pad, y)
            left, is_name = right, not is_name
