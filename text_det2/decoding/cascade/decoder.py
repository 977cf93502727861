"""The cascade's stages in turn, whichever library runs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ...geometry.frames import frame_sides, quad_frames, with_sides
from ...geometry.quads import enclosing_rectangle
from ...geometry.windows import Cutter, Window, in_batches
from ..instance import TextInstance
from ..masks import mask_outline
from .blocks import Block, BlockFinder
from .centre_lines import Line, LineFinder
from .instances import InstanceFinder, with_line
from .maps import PROBABILITY

PATCH_SHAPE = (32, 96)  # what the English classifier sees of a word

Network = Callable[[np.ndarray], np.ndarray]


class Stages(NamedTuple):
    """Each takes (N, H, W, C) bytes, in RGB order."""

    blocks: Network  # to (N, 1 or 2, H / 4, W / 4): see maps.py
    lines: Network  # likewise
    instances: Network  # from four channels to such maps of the word and, for lite, of its quality
    english: Network  # to (N,) probabilities


def patch_window(quad: np.ndarray) -> Window:
    """A word's patch. A long word is not squeezed: its middle is enough to tell its script."""
    frame = quad_frames(quad[None], 0.1)[0]
    along, across = frame_sides(frame)
    return Window(with_sides(frame, np.array([min(along, 4 * across), across])), PATCH_SHAPE)


@dataclass(frozen=True)
class CascadeDecoder:
    blocks: BlockFinder = field(default_factory=BlockFinder)
    lines: LineFinder = field(default_factory=LineFinder)
    instances: InstanceFinder = field(default_factory=InstanceFinder)
    score_weights: Sequence[float] = (0.0, 1.0, 0.0)  # of the three networks, in a geometric mean
    english_threshold: float = 0.0
    fill: Sequence[int] = (124, 116, 104)  # the RGB colour beyond the picture's edge

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "CascadeDecoder":
        kinds = {"blocks": BlockFinder, "lines": LineFinder, "instances": InstanceFinder}
        return cls(**fields | {name: kind(**fields[name]) for name, kind in kinds.items()})

    @property
    def stage_count(self) -> int:
        """How many of `Stages` it runs."""
        return 4 if self.english_threshold else 3

    def __call__(self, image: np.ndarray, stages: Stages, threshold: float) -> list[TextInstance]:
        """The words of an (H, W, 3) RGB array. `finish` has yet to clip them."""
        cut = Cutter(image, self.fill)
        _, blocks, lines = self._up_to_lines(image, stages, cut)
        lines = [line for line in lines if self._score(line, 1.0) >= threshold]
        if self.instances.crop_size:
            windows = [self.instances.window(line.polygon, line.text_height) for line in lines]
        else:
            of_blocks = [block.window for block in blocks]
            windows = [of_blocks[line.block] for line in lines]

        def crop_of(index: int) -> np.ndarray:
            return with_line(cut(windows[index]), windows[index], lines[index].polygon)

        words, sources = [], []
        for index, maps in in_batches(stages.instances, windows, crop_of):
            mask = maps[PROBABILITY]
            polygon = mask_outline(mask, windows[index].frame)
            if polygon is not None:
                score = self._score(lines[index], float(maps[-1][mask > 0.5].mean()))
                if score >= threshold:
                    words.append(TextInstance(polygon, enclosing_rectangle(polygon), score))
                    sources.append(lines[index])
        words = self.instances.merged(words, sources)
        return self._in_english(words, stages, cut) if self.english_threshold else words

    def block_map_and_lines(
        self, image: np.ndarray, stages: Stages
    ) -> tuple[np.ndarray, list[Line]]:
        """What the first two networks find: probabilities by cell, and the lines."""
        block_map, _, lines = self._up_to_lines(image, stages, Cutter(image, self.fill))
        return block_map, lines

    def _up_to_lines(
        self, image: np.ndarray, stages: Stages, cut: Cutter
    ) -> tuple[np.ndarray, list[Block], list[Line]]:
        maps = stages.blocks(image[None])[0]
        blocks = self.blocks(maps)
        windows = [block.window for block in blocks]
        lines = [
            line
            for index, own in in_batches(stages.lines, windows, lambda i: cut(windows[i]))
            for line in self.lines(own, windows[index], blocks[index], index, maps[PROBABILITY])
        ]
        return maps[PROBABILITY], blocks, lines

    def _score(self, line: Line, instance_probability: float) -> float:
        block, own, instance = self.score_weights
        score = line.block_probability**block * line.probability**own
        return score * instance_probability**instance

    def _in_english(
        self, words: list[TextInstance], stages: Stages, cut: Cutter
    ) -> list[TextInstance]:
        windows = [patch_window(word.quad) for word in words]
        outputs = in_batches(stages.english, windows, lambda index: cut(windows[index]))
        return list(compress(words, (own >= self.english_threshold for _, own in outputs)))
