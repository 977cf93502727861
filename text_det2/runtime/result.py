"""What was found in one picture."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..geometry.crops import straighten
from ..geometry.finish import finish
from ..geometry.instance import TextInstance
from ..layout.lines import join_line
from ..pictures.drawing import draw_outlines

Level = Literal["word", "line"]

CROP_MARGIN = 0.2  # in text heights; docs/benchmarks.md has the measurement that chose it


class TextResult:
    """`instances` are the words and `lines` the lines, both in reading order.

    `page` counts from 0, among the `page_count` pages or frames of the picture's file.
    `time` is that of a video's frame, in seconds, and otherwise None.
    `specks` are the last of the instances: noise that was taken for words, and is in no line.
    """

    def __init__(
        self,
        image: np.ndarray,
        words_by_line: list[list[TextInstance]],
        page: int = 0,
        page_count: int = 1,
        specks: Sequence[TextInstance] = (),
        time: float | None = None,
    ) -> None:
        self.page, self.page_count, self.time = page, page_count, time
        self.image = image  # (H, W, 3) RGB, upright
        self.height, self.width = image.shape[:2]
        self.words_by_line, self.specks = words_by_line, list(specks)
        self.instances = [word for line in words_by_line for word in line] + self.specks

    def __repr__(self) -> str:
        page = f"page {self.page}, " if self.page_count > 1 else ""
        return f"TextResult({page}{self.width} × {self.height}, {len(self.instances)} words)"

    @cached_property
    def lines(self) -> list[TextInstance]:
        lines = [join_line(words) for words in self.words_by_line]
        return finish(lines, self.width, self.height, is_directed=True)

    def at_level(self, level: Level) -> list[TextInstance]:
        if level not in ("word", "line"):
            raise InputError(f"The level must be 'word' or 'line', not {level!r}.")
        return self.lines if level == "line" else self.instances

    def crops(self, level: Level = "word", margin: float = CROP_MARGIN) -> list[np.ndarray]:
        """An RGB array of each word or line, straightened, with `margin` text heights around it."""
        return [straighten(self.image, t.polygon, t.quad, margin) for t in self.at_level(level)]

    def draw(self, level: Level = "word") -> np.ndarray:
        """A copy of the picture, as an RGB array, with the text outlined."""
        return draw_outlines(self.image, [text.polygon for text in self.at_level(level)])

    def to_dict(self, level: Level = "word") -> dict[str, Any]:
        """The size and the instances, as `text-det2 detect` prints them."""
        instances = [
            {"polygon": t.polygon.tolist(), "quad": t.quad.tolist(), "score": round(t.score, 4)}
            for t in self.at_level(level)
        ]
        return {"width": self.width, "height": self.height, "instances": instances}
