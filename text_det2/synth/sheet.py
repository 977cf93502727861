"""A page, and the means to put words and rules on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw

from ..formats.records import Region
from . import clutter, scripts
from .chance import Colour, Rng, any_colour, colour_against, pick
from .fonts import BUILT_IN, Fonts
from .lettering import Pen, Stamp, span, word_region

_VOCABULARY = 30  # drawing a word costs far more than placing it again


class Sheet:
    """A page being filled, mostly with one pen's words. Change the pen before using its words."""

    def __init__(
        self, rng: Rng, width: int, height: int, fonts: Fonts, pen: Pen, long_lines: bool = False
    ) -> None:
        self.rng, self.width, self.height = rng, width, height
        self.fonts, self.pen, self.size, self.long_lines = fonts, pen, pen.size, long_lines
        self.space = pen.space * rng.uniform(0.7 if pen.script.has_spaces else 0.45, 1.3)
        self.pitch = self.size * rng.uniform(1.1, 1.7) * (1.25 if pen.script.needs_shaping else 1)
        self.words: list[Region] = []
        self.start(*self.colours())

    def colours(self) -> tuple[Colour, Colour]:
        """A paper and an ink for it."""
        rng = self.rng
        if rng.random() < 0.25:
            paper = any_colour(rng)
            return paper, colour_against(rng, paper, 90)
        if rng.random() < 0.3:
            return (255, 255, 255), (pick(rng, (0, 0, 40)),) * 3
        paper = tuple((rng.integers(215, 256) - rng.integers(0, 14, 3)).tolist())
        return paper, (int(rng.integers(0, 110)),) * 3

    def start(self, paper: Colour, ink: Colour) -> None:
        self.paper, self.ink = paper, ink
        self.image = Image.new("RGB", (self.width, self.height), paper)
        self.draw = ImageDraw.Draw(self.image)

    @cached_property
    def prose(self) -> list[Stamp]:
        rng, script = self.rng, self.pen.script
        is_prose = script.has_spaces and not self.long_lines
        long_share = pick(rng, (0.03, 0.1, 0.3)) if is_prose else 0.7
        count = _VOCABULARY if is_prose else _VOCABULARY // 2
        plain = Pen(scripts.LATIN, BUILT_IN, self.size)
        words = self.pen.words(rng, count, 0.12, long_share) or plain.words(rng, count)
        if script is not scripts.LATIN:
            words += replace(self.pen, script=scripts.LATIN).words(rng, 4)
        return words

    @cached_property
    def numbers(self) -> list[Stamp]:
        return self.stamps([scripts.number(self.rng) for _ in range(10)])

    def stamps(self, texts: Iterable[str], pen: Pen | None = None) -> list[Stamp]:
        """Those of `texts` that the pen can write, or other words if it can write none."""
        return [stamp for text in texts if (stamp := (pen or self.pen).write(text))] or self.prose

    def panels(self, width: float, height: float) -> Iterator[tuple[int, int, int, int]]:
        """The page cut into equal parts of at least this size: left, top, width and height."""
        across, down = max(1, int(self.width / width)), max(1, int(self.height / height))
        width, height = self.width // across, self.height // down
        for row, column in np.ndindex(down, across):
            yield column * width, row * height, width, height

    def place(self, stamp: Stamp, left: float, top: float, colour: Colour | None = None) -> None:
        """Print and label a word, if it lies wholly on the page."""
        left, top = int(left), int(top)
        height, width = stamp.ink.shape
        if 0 < left < self.width - width and 0 < top < self.height - height:
            self.image.paste(colour or self.ink, (left, top), Image.fromarray(stamp.ink))
            self.words.append(word_region(stamp, left, top))

    def centre(self, stamp: Stamp, x: float, y: float, colour: Colour | None = None) -> None:
        self.place(stamp, x - stamp.ink.shape[1] / 2, y - len(stamp.ink) / 2, colour)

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
        x -= align * span(stamps, space)
        for stamp in stamps:
            self.place(stamp, x, int(baseline) + stamp.top, colour)
            x += stamp.ink.shape[1] + space

    def ornament(self, left: float, top: float, width: float, height: float) -> None:
        ink = pick(self.rng, clutter.PRINTED)(self.rng, max(8, int(width)), max(8, int(height)))
        self.image.paste(self.ink, (int(left), int(top)), Image.fromarray(ink))

    def rule(self, left: float, right: float, y: float, dash: int = 0) -> None:
        for start in range(int(left), int(right), 2 * dash) if dash else [left]:
            self.draw.line([start, y, start + dash if dash else right, y], self.ink)
