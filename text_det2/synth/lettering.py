"""Words as ink, set in lines, stacked or bent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..formats.records import Region
from ..geometry.quads import box_corners
from . import scripts
from .chance import Rng
from .fonts import can_draw, load_font

_SIDE_POINTS = 8  # along the top and the bottom of a bent word
_ROUND_DOT = np.array([[0, 1, 1, 0], [1, 1, 1, 0], [1, 1, 1, 0], [0, 0, 0, 0]], np.uint8)


class Stamp(NamedTuple):
    """One word's ink, cut to its extent."""

    text: str
    ink: np.ndarray  # (H, W) bytes
    top: int  # from the baseline


def cut_stamp(text: str, ink: np.ndarray, baseline: int) -> Stamp | None:
    """None if there is no ink."""
    left, top, width, height = cv2.boundingRect((ink > 40).view(np.uint8))
    if not width:
        return None
    return Stamp(text, ink[top : top + height, left : left + width], top - baseline)


@dataclass(frozen=True)
class Pen:
    script: scripts.Script
    font: str
    size: int
    capitals: bool = False
    tracking: float = 0.0  # extra space between letters, in ems
    stacked: bool = False  # upright letters, one under another
    aliased: bool = False  # whole pixels only

    @property
    def space(self) -> float:
        natural = max(load_font(self.font, self.size).getlength(" "), 0.25 * self.size)
        return natural + self.size * (2 * self.tracking + (0.05 if self.script.has_spaces else 1.0))

    def write(self, text: str) -> Stamp | None:
        """None if the font lacks a character."""
        if not can_draw(self.font, text):
            return None
        font = load_font(self.font, self.size)
        apart = (self.tracking or self.stacked) and not self.script.needs_shaping
        parts = list(text) if apart else [text]
        lengths = np.array([font.getlength(part) for part in parts])
        steps = lengths * 0 + 0.95 * self.size if self.stacked else lengths
        offsets = np.r_[0, np.cumsum(steps + self.tracking * self.size)].tolist()
        across, down = (lengths.max(), offsets[-1]) if self.stacked else (offsets[-1], 0)
        canvas = Image.new("L", (int(across) + 2 * self.size, int(down) + 3 * self.size))
        draw, baseline = ImageDraw.Draw(canvas), 2 * self.size
        draw.fontmode = "1" if self.aliased else "L"
        for part, length, offset in zip(parts, lengths, offsets, strict=False):
            x, y = ((across - length) / 2, offset) if self.stacked else (offset, 0)
            draw.text((self.size + x, baseline + y), part, 255, font, anchor="ls")
        return cut_stamp(text, np.asarray(canvas), baseline)

    def words(
        self,
        rng: Rng,
        count: int,
        punctuation: float = 0.03,
        long_share: float = 0.0,
        short_share: float = 0.06,
    ) -> list[Stamp]:
        """Up to `count` made-up words."""
        texts = [
            scripts.long_word(rng, self.script)
            if rng.random() < long_share
            else scripts.short_word(rng, self.script)
            if rng.random() < short_share
            else scripts.word(rng, self.script, self.capitals, punctuation)
            for _ in range(count)
        ]
        return [stamp for text in texts if (stamp := self.write(text))]


@dataclass(frozen=True)
class PrintHead(Pen):
    """Letters made of dots, as a dot-matrix or thermal printer makes them."""

    dots: int = 11  # to the em
    is_round: bool = True
    squeeze: float = 1.0  # of the width

    @property
    def space(self) -> float:
        return super().space * self.squeeze

    def write(self, text: str) -> Stamp | None:
        coarse = Pen(self.script, self.font, self.dots, tracking=self.tracking, aliased=True)
        if (stamp := coarse.write(text)) is None:
            return None
        step = self.size / self.dots
        dot = _ROUND_DOT if self.is_round else np.ones_like(_ROUND_DOT)
        size = np.ceil(np.multiply(stamp.ink.shape[::-1], (step * self.squeeze, step))).astype(int)
        ink = cv2.resize(np.kron(stamp.ink, dot), size.tolist(), interpolation=cv2.INTER_AREA)
        darker = cv2.convertScaleAbs(ink, alpha=1.5 if self.is_round else 1)
        return cut_stamp(text, darker, round(-stamp.top * step))


@dataclass(frozen=True)
class Lettering:
    """Ink with its words' outlines."""

    ink: np.ndarray  # (H, W) bytes
    words: list[Region]
    is_round: bool = False


def word_region(stamp: Stamp, left: int, top: int) -> Region:
    """The label of a stamp placed at this corner: its ink, and half a pixel for its faint edge."""
    height, width = stamp.ink.shape
    box = np.array([left - 0.5, top - 0.5, left + width + 0.5, top + height + 0.5])
    return Region(box_corners(box), stamp.text)


def span(stamps: Sequence[Stamp], space: float) -> float:
    """The width of a line of words."""
    return sum(stamp.ink.shape[1] + space for stamp in stamps) - space


def set_lines(
    lines: Sequence[Sequence[Stamp]], space: float, leading: float, pad: int
) -> Lettering:
    """Centred lines of words, `leading` pixels apart, with `pad` pixels around them."""
    placed, top = [], float(pad)
    widths = [span(line, space) for line in lines]
    for line, width in zip(lines, widths, strict=True):
        baseline, left = top - min(stamp.top for stamp in line), pad + (max(widths) - width) / 2
        for stamp in line:
            placed.append((stamp, int(left), int(baseline) + stamp.top))
            left += stamp.ink.shape[1] + space
        top = baseline + max(stamp.top + len(stamp.ink) for stamp in line) + leading
    ink = np.zeros((int(top - leading) + pad + 1, int(max(widths)) + 2 * pad + 1), np.uint8)
    for stamp, x, y in placed:
        ink[y : y + stamp.ink.shape[0], x : x + stamp.ink.shape[1]] = stamp.ink
    return Lettering(ink, [word_region(*place) for place in placed])


Bend = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def _bent(
    lettering: Lettering, forwards: Bend, backwards: Bend, frame: np.ndarray | None = None
) -> Lettering:
    """Both maps work on x and y from the lettering's middle. The ink spans the `frame`'s points."""
    middle = np.array(lettering.ink.shape[::-1]) / 2

    def moved(quad: np.ndarray, count: int) -> np.ndarray:
        sides = np.r_[np.linspace(quad[0], quad[1], count), np.linspace(quad[2], quad[3], count)]
        return np.column_stack(forwards(*(sides - middle).T))

    if frame is None:
        frame = moved(box_corners(np.r_[0, 0, 2 * middle]), 64)
    low, high = frame.min(axis=0), frame.max(axis=0)
    x, y = backwards(
        *np.meshgrid(*(np.arange(*ends) + 0.5 for ends in zip(low, high, strict=True)))
    )
    x, y = (x + middle[0] - 0.5).astype(np.float32), (y + middle[1] - 0.5).astype(np.float32)
    words = [Region(moved(word.polygon, _SIDE_POINTS) - low, word.text) for word in lettering.words]
    return Lettering(cv2.remap(lettering.ink, x, y, cv2.INTER_LINEAR), words)


def _around(radius: float) -> tuple[Bend, Bend]:
    """Maps to and from a circle whose centre is at (0, radius)."""
    sign = np.sign(radius)

    def forwards(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (radius - y) * np.sin(x / radius), radius - (radius - y) * np.cos(x / radius)

    def backwards(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        turn = np.arctan2(sign * x, sign * (radius - y))
        return radius * turn, radius - sign * np.hypot(x, radius - y)

    return forwards, backwards


def on_arc(lettering: Lettering, angle: float) -> Lettering:
    """Bent through `angle` radians: over a hill if positive, through a valley if negative."""
    height, width = lettering.ink.shape
    return _bent(lettering, *_around(np.sign(angle) * max(width / abs(angle), 1.1 * height)))


def on_ring(lettering: Lettering, radius: float, side: int) -> Lettering:
    """Around the middle of a square: over it if `radius` is positive, and otherwise under it."""
    radius = round(radius)  # whole, so that the ink has exactly `side` rows
    frame = side / 2 * np.array([[-1, -1], [1, 1]]) + (0, radius)
    return _bent(lettering, *_around(radius), frame)


def on_wave(lettering: Lettering, waves: float, phase: float) -> Lettering:
    rate = 2 * np.pi * waves / lettering.ink.shape[1]

    def lift(x: np.ndarray) -> np.ndarray:
        return 0.45 / rate * np.sin(rate * x + phase)

    return _bent(lettering, lambda x, y: (x, y + lift(x)), lambda x, y: (x, y - lift(x)))
