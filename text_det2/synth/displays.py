"""Panels that show one thing: a seven-segment number, a character or a short word."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ..geometry.windows import FRACTION_BITS
from . import scripts
from .chance import Colour, Rng, any_colour, log_uniform, pick
from .fonts import BODY_TEXT
from .lettering import Pen, cut_stamp
from .sheet import Sheet

# A segment's ends, in a digit's widths and half heights.
_SEGMENTS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 1)),
    "c": ((1, 1), (1, 2)),
    "d": ((0, 2), (1, 2)),
    "e": ((0, 1), (0, 2)),
    "f": ((0, 0), (0, 1)),
    "g": ((0, 1), (1, 1)),
}
_DIGITS = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
_LIT = {**dict(zip("0123456789", _DIGITS, strict=True)), "-": "g"}
_DOTS = {".": (2,), ":": (0.55, 1.45)}  # in half heights
_READINGS = (
    "#",
    "##",
    "###",
    "####",
    "####",
    "######",
    "##:##",
    "##.#",
    "#.###",
    "###.##",
    "-##.#",
)
_LED_COLOURS = ((255, 40, 30), (60, 255, 80), (255, 170, 20), (90, 170, 255), (240, 245, 255))


@dataclass(frozen=True)
class SevenSegments:
    """The cut of a display's digits. All but `height` is in digit heights."""

    height: float
    width: float
    stroke: float
    joint: float
    gap: float
    slant: float

    @classmethod
    def random(cls, rng: Rng, height: float) -> "SevenSegments":
        width, stroke, joint, gap = rng.uniform((0.4, 0.07, 0.005, 0.08), (0.6, 0.17, 0.03, 0.3))
        return cls(height, width, stroke, joint, gap, pick(rng, (0, rng.uniform(0.05, 0.2))))

    def _bar(self, segment: str) -> np.ndarray:
        start, end = np.multiply(_SEGMENTS[segment], (self.width, 0.5))
        along = (end - start) / np.linalg.norm(end - start)
        start, end = start + self.joint * along, end - self.joint * along
        tip, side = along * self.stroke / 2, along[::-1] * self.stroke / 2
        first, last = start + tip, end - tip
        return np.array([start, first + side, last + side, end, last - side, first - side])

    def draw(self, text: str) -> np.ndarray:
        """(H, W) ink. Readings with the same places for digits line up."""
        shapes, x = [], 0.0
        square = self.stroke / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        for character in text:
            if character in _DOTS:
                shapes += [square + np.array([x, y / 2]) for y in _DOTS[character]]
            else:
                shapes += [self._bar(segment) + np.array([x, 0]) for segment in _LIT[character]]
                x += self.width
            x += self.stroke + self.gap
        size = self.height * np.array([1 + 2 * self.stroke, x + self.stroke + self.slant])
        ink = np.zeros(size.astype(int) + 2, np.uint8)
        for shape in shapes:
            shape[:, 0] += self.slant * (1 - shape[:, 1])
            points = ((shape + self.stroke) * self.height * 2**FRACTION_BITS).astype(np.int32)
            cv2.fillConvexPoly(ink, points, (255,), cv2.LINE_AA, FRACTION_BITS)
        return ink


def _display_colours(rng: Rng) -> tuple[Colour, Colour]:
    """The ground and the lit segments of an LED or an LCD."""
    if rng.random() < 0.45:
        return tuple(rng.integers(35, size=3).tolist()), pick(rng, _LED_COLOURS)
    ground = rng.integers(135, 220) + rng.integers((-20, 0, -30), (10, 25, 25))
    return tuple(ground.tolist()), (int(rng.integers(55)),) * 3


def seven_segments(sheet: Sheet) -> None:
    """Displays with one reading each. Its label leaves out the unlit segments."""
    rng, height = sheet.rng, log_uniform(sheet.rng, 16, 130)
    is_bare = rng.random() < 0.4  # the display fills its panel
    sheet.start(any_colour(rng), sheet.ink)
    for left, top, wide, tall in sheet.panels(max(5 * height, 150), max(2 * height, 80)):
        text = scripts.with_digits(rng, pick(rng, _READINGS))
        if rng.random() < 0.3:  # ones leave the widest gaps
            share = pick(rng, (0.6, 1))
            text = "".join("1" if c.isdigit() and rng.random() < share else c for c in text)
        fitting = min(height * rng.uniform(0.7, 1.1), wide / (len(text) + 1), 0.6 * tall)
        digits = SevenSegments.random(rng, fitting)
        ink, (ground, colour) = digits.draw(text), _display_colours(rng)
        room = np.subtract((wide, tall), ink.shape[::-1])
        x, y = ((left, top) + room * rng.uniform(0.3, 0.7, 2)).astype(int).tolist()
        if is_bare:
            sheet.draw.rectangle([left, top, left + wide, top + tall], ground)
        else:
            pad = room.min() * rng.uniform(0.05, 0.3)
            box = [x - pad, y - pad, x + ink.shape[1] + pad, y + len(ink) + pad]
            sheet.draw.rounded_rectangle(box, pad / 2, ground, any_colour(rng), int(pad / 4))
        if rng.random() < 0.4:
            ghost = digits.draw("".join(c if c in _DOTS else "8" for c in text))
            faint = cv2.convertScaleAbs(ghost, alpha=rng.uniform(0.04, 0.15))
            sheet.image.paste(colour, (x, y), Image.fromarray(faint))
        if stamp := cut_stamp(text, ink, 0):
            indent = int((ink > 40).any(axis=0).argmax())
            sheet.place(stamp, x + indent, y + stamp.top, colour)


def lone_words(sheet: Sheet) -> None:
    """Plain panels, each like a picture of one character or one short word."""
    rng, side = sheet.rng, log_uniform(sheet.rng, 64, 400)
    is_word = rng.random() < 0.3
    paper, ink, has_edges = sheet.paper, sheet.ink, rng.random() < 0.6
    pens = [
        Pen(
            *sheet.fonts.choose(rng, style=pick(rng, (BODY_TEXT, BODY_TEXT, ""))),
            int(min(side, 300) * rng.uniform(0.4, 1)),
        )
        for _ in range(3)
    ]
    for left, top, width, height in sheet.panels(side * (2.4 if is_word else 1.2), 1.1 * side):
        pen = pick(rng, pens)
        if has_edges:
            paper, ink = sheet.colours()
            sheet.draw.rectangle([left, top, left + width, top + height], paper)
        text = scripts.character(rng, pen.script)
        if is_word:
            text = scripts.word(rng, pen.script, rng.random() < 0.5)[: rng.integers(2, 5)]
        if (stamp := pen.write(text)) is None:
            continue
        room = np.subtract((width, height), stamp.ink.shape[::-1])
        # With no edge between them, near characters would be one word.
        if room.min() > 4 and (has_edges or room[0] > 0.6 * pen.size or width == sheet.width):
            x, y = (left, top) + room * rng.uniform(0.3, 0.7, 2)
            sheet.place(stamp, x, y, ink)
