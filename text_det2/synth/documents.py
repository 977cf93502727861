"""Pages: paragraphs, receipts, tables, forms and screenshots."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..formats.records import Region
from . import clutter, scripts
from .backgrounds import clouds
from .chance import Colour, Rng, any_colour, colour_against, log_uniform, pick
from .fonts import BUILT_IN, Fonts
from .lettering import Pen, Stamp, word_region

_VOCABULARY = 40  # drawing a word costs far more than placing it again


class _Sheet:
    """A page being filled with one pen's words."""

    def __init__(self, rng: Rng, width: int, height: int, fonts: Fonts, long_lines: bool) -> None:
        self.rng, self.width, self.height = rng, width, height
        script, font = fonts.choose(
            rng, for_body_text=rng.random() < 0.7, for_long_lines=long_lines
        )
        self.size = int(log_uniform(rng, 12, 24 if long_lines else 38))
        self.pen = Pen(script, font, self.size, capitals=rng.random() < 0.2)
        plain = Pen(scripts.LATIN, BUILT_IN, self.size)
        is_prose = script.has_spaces and not long_lines
        long_share = pick(rng, (0.03, 0.1, 0.4)) if is_prose else 0.7
        count = _VOCABULARY if is_prose else _VOCABULARY // 2
        self.prose = self.pen.words(rng, count, 0.12, long_share) or plain.words(rng, count)
        if script is not scripts.LATIN:
            self.prose += replace(self.pen, script=scripts.LATIN).words(rng, 4)
        numbers = [scripts.number(rng) for _ in range(10)]
        self.numbers = [s for text in numbers if (s := self.pen.write(text))] or self.prose
        self.space = self.pen.space * rng.uniform(0.7 if script.has_spaces else 0.45, 1.3)
        self.pitch = self.size * rng.uniform(1.1, 1.7) * (1.25 if script.needs_shaping else 1)

        paper = tuple((rng.integers(215, 256) - rng.integers(0, 14, 3)).tolist())
        self.paper = any_colour(rng) if rng.random() < 0.25 else paper
        dark = (int(rng.integers(0, 110)),) * 3
        self.ink = dark if self.paper is paper else colour_against(rng, self.paper, 90)
        self.image = Image.new("RGB", (width, height), self.paper)
        self.draw = ImageDraw.Draw(self.image)
        self.words: list[Region] = []

    def rows(self, pitch: float) -> list[float]:
        return np.arange(
            self.size * self.rng.uniform(1.3, 3), self.height - self.size / 2, pitch
        ).tolist()

    def phrase(self, room: float, most: int, stamps: Sequence[Stamp] = ()) -> list[Stamp]:
        """Up to `most` words that fit in `room` pixels."""
        fitting = [stamp for stamp in stamps or self.prose if stamp.ink.shape[1] <= room]
        chosen = [pick(self.rng, fitting) for _ in range(most if fitting else 0)]
        ends = np.cumsum([stamp.ink.shape[1] + self.space for stamp in chosen]) - self.space
        return chosen[: (ends <= room).sum()]

    def write(
        self,
        stamps: Sequence[Stamp],
        x: float,
        baseline: float,
        *,
        align: float = 0.0,
        stretch: float = 1.0,
        colour: Colour | None = None,
    ) -> None:
        """`align` is 0 to start at `x`, 0.5 to centre on it and 1 to end there."""
        space = self.space * stretch
        x -= align * (sum(stamp.ink.shape[1] + space for stamp in stamps) - space)
        for stamp in stamps:
            left, top = int(x), int(baseline) + stamp.top
            height, width = stamp.ink.shape
            if 0 < left < self.width - width and 0 < top < self.height - height:
                self.image.paste(colour or self.ink, (left, top), Image.fromarray(stamp.ink))
                self.words.append(word_region(stamp, left, top))
            x += width + space

    def ornament(self, left: float, top: float, width: float, height: float) -> None:
        ink = pick(self.rng, clutter.PRINTED)(self.rng, max(8, int(width)), max(8, int(height)))
        self.image.paste(self.ink, (int(left), int(top)), Image.fromarray(ink))

    def rule(self, left: float, right: float, y: float, dash: int = 0) -> None:
        for start in range(int(left), int(right), 2 * dash) if dash else [left]:
            self.draw.line([start, y, start + dash if dash else right, y], self.ink)


def _paragraphs(sheet: _Sheet) -> None:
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


def _receipt(sheet: _Sheet) -> None:
    rng, room = sheet.rng, min(sheet.width - 2 * sheet.size, sheet.size * sheet.rng.uniform(16, 28))
    left = (sheet.width - room) * rng.uniform(0.2, 0.8)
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
            sheet.write(sheet.phrase(0.6 * room, int(rng.integers(1, 4))), left, y)
            sheet.write(sheet.phrase(0.33 * room, 1, sheet.numbers), left + room, y, align=1)


def _table(sheet: _Sheet) -> None:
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


def _form(sheet: _Sheet) -> None:
    rng, size, split = sheet.rng, sheet.size, sheet.width * sheet.rng.uniform(0.3, 0.5)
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
        if rng.random() < 0.6:
            sheet.write(
                sheet.phrase(right - split - size, 3, pick(rng, (sheet.prose, sheet.numbers))),
                split + size / 2,
                y,
            )


def _screenshot(sheet: _Sheet) -> None:
    rng, size, pitch = sheet.rng, sheet.size, sheet.pitch + sheet.size
    accents = [any_colour(rng) for _ in range(3)]
    for y in sheet.rows(pitch):
        left = size * rng.uniform(0.3, 3)
        while left < sheet.width:
            room, kind, colour = size * rng.uniform(4, 16), rng.random(), None
            if kind < 0.35:
                fill = pick(rng, accents)
                box = [left, y - 1.2 * size, left + room, y + 0.6 * size]
                sheet.draw.rounded_rectangle(box, pick(rng, (0, size // 3, size)), fill)
                colour = colour_against(rng, fill, 90)
            if kind > 0.85:
                sheet.ornament(left, y - size, room / 2, 1.1 * size)
            elif kind < 0.75:
                words = sheet.phrase(room - size, int(rng.integers(1, 5)))
                sheet.write(words, left + room / 2, y, align=0.5, colour=colour)
            left += room + size * rng.uniform(0.5, 2)


def _faded(rng: Rng, page: np.ndarray, paper: Colour) -> np.ndarray:
    """Grainy print with pale streaks down it, as from a till or a tired ribbon."""
    height, width = page.shape[:2]
    streaks = rng.random(width, dtype=np.float32) ** 3
    grain = rng.random((height, width), dtype=np.float32)
    lost = (streaks + grain + clouds(rng, width, height, 4)).clip(0) * rng.uniform(0.15, 0.3)
    return cv2.blendLinear(np.full_like(page, paper), page, lost, 1 - lost)


LAYOUTS = (_paragraphs, _paragraphs, _paragraphs, _receipt, _receipt, _table, _form, _screenshot)


def draw_document(
    rng: Rng, width: int, height: int, fonts: Fonts, long_lines: bool = False
) -> tuple[np.ndarray, list[Region]]:
    """An upright page as (H, W, 3) RGB bytes, and its words."""
    sheet = _Sheet(rng, width, height, fonts, long_lines)
    (_paragraphs if long_lines else pick(rng, LAYOUTS))(sheet)
    page = np.asarray(sheet.image)
    return _faded(rng, page, sheet.paper) if rng.random() < 0.2 else page, sheet.words
