"""The cascade's stages in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from ...geometry.frames import frame_sides, quad_frames, with_sides
from ...geometry.instance import TextInstance
from ...geometry.masks import mask_outline
from ...geometry.quads import enclosing_rectangle
from ...geometry.windows import Cutter, Window, in_batches
from ..family import Array, Family, Look, Runner, Stage
from .blocks import Block, BlockFinder
from .centre_lines import Line, LineFinder
from .instances import InstanceFinder, with_line
from .maps import PROBABILITY
from .plain_lines import PlainLines

PATCH_SHAPE = (32, 96)  # what the English classifier sees of a word
_AGREEING = 0.8  # of the plain lines that IA-CNN sees must be words, or it sees them all

STAGES = BLOCKS, LINES, INSTANCES, ENGLISH = "blocks", "lines", "instances", "english"


def _on_crops(
    run: Runner, stage: str, windows: Sequence[Window], cut: Cutter, lines: Sequence[Line] = ()
) -> Iterator[tuple[int, np.ndarray]]:
    """Each window's index, with the stage's output for its crop and any line of its own."""

    def crop_of(index: int) -> np.ndarray:
        crop = cut(window := windows[index])
        return with_line(crop, window, lines[index].polygon) if lines else crop

    return in_batches(lambda pixels: run(stage, pixels)[0], windows, crop_of)


def patch_window(quad: np.ndarray) -> Window:
    """A word's patch. A long word is not squeezed: its middle is enough to tell its script."""
    frame = quad_frames(quad[None], 0.1)[0]
    along, across = frame_sides(frame)
    return Window(with_sides(frame, np.array([min(along, 4 * across), across])), PATCH_SHAPE)


@dataclass(frozen=True)
class CascadeFamily(Family):
    name = "cascade"
    stage_names = STAGES
    has_maps = True

    blocks: BlockFinder
    lines: LineFinder
    instances: InstanceFinder
    score_weights: Sequence[float]  # of the three networks, in a geometric mean
    english_threshold: float
    fill: Sequence[int]  # the RGB colour beyond the picture's edge

    @property
    def stages(self) -> dict[str, Stage]:
        """The maps have one or two channels: see maps.py. IA-CNN's second is its quality."""
        return {
            name: Stage(
                [Array("pixels", ("count", "height", "width", 3 + (name == INSTANCES)), "uint8")],
                [Array(name, ("count",) if name == ENGLISH else ("count", -1, "rows", "columns"))],
            )
            for name in STAGES[: 4 if self.english_threshold else 3]
        }

    def look(self, image: np.ndarray, run: Runner, threshold: float) -> Look:
        cut = Cutter(image, self.fill)
        _, blocks, lines = self.find_lines(image, run, cut)
        lines = [line for line in lines if self._score(line, 1.0) >= threshold]
        outlined = partial(self._outlined, lines, blocks, run, cut)
        plain = PlainLines(lines, self.instances.crowd)
        found = outlined(sorted(set(range(len(lines))) - set(plain.rest)))
        examples = {i: found[i] for i in plain.examples if i in found and found[i].score > 0.5}
        if len(examples) > _AGREEING * len(plain.examples):
            quads = plain.quads({index: word.polygon for index, word in examples.items()})
            quality = float(np.median([word.score for word in examples.values()]))
            found |= zip(plain.rest, (TextInstance(q, q, quality) for q in quads), strict=True)
        else:
            found |= outlined(plain.rest)

        words, sources = [], []
        for index, word in found.items():
            if (score := self._score(lines[index], word.score)) >= threshold:
                words.append(TextInstance(word.polygon, word.quad, score))
                sources.append(lines[index])
        words = self.instances.merged(words, sources)
        return Look(self._in_english(words, run, cut) if self.english_threshold else words)

    def maps(self, image: np.ndarray, run: Runner) -> tuple[np.ndarray, list[np.ndarray]]:
        block_map, _, lines = self.find_lines(image, run, Cutter(image, self.fill))
        return block_map, [line.polygon for line in lines]

    def find_lines(
        self, image: np.ndarray, run: Runner, cut: Cutter
    ) -> tuple[np.ndarray, list[Block], list[Line]]:
        """What the first two networks find: probabilities by cell, the blocks and the lines."""
        maps = self.blocks.maps(image, lambda pixels: run(BLOCKS, pixels)[0])
        blocks, block_map = self.blocks(maps), maps[PROBABILITY]
        windows = [block.window for block in blocks]
        lines = [
            line
            for index, crop_maps in _on_crops(run, LINES, windows, cut)
            for line in self.lines(crop_maps, windows[index], blocks[index], index, block_map)
        ]
        return block_map, blocks, lines

    def _outlined(
        self, lines: list[Line], blocks: list[Block], run: Runner, cut: Cutter, indices: list[int]
    ) -> dict[int, TextInstance]:
        """IA-CNN's instance, with its own score, for each line of these `indices` that has one."""
        lines = [lines[index] for index in indices]
        if self.instances.crop_size:
            heights = [line.text_height for line in lines]
            windows = self.instances.windows([line.polygon for line in lines], heights)
        else:
            of_blocks = [block.window for block in blocks]
            windows = [of_blocks[line.block] for line in lines]
        found = {}
        for number, maps in _on_crops(run, INSTANCES, windows, cut, lines):
            mask = maps[PROBABILITY]
            if (polygon := mask_outline(mask, windows[number].frame)) is not None:
                score = float(maps[-1][mask > 0.5].mean())
                found[indices[number]] = TextInstance(polygon, enclosing_rectangle(polygon), score)
        return found

    def _score(self, line: Line, instance_probability: float) -> float:
        block, centre, instance = self.score_weights
        score = line.block_probability**block * line.probability**centre
        return score * instance_probability**instance

    def _in_english(
        self, words: list[TextInstance], run: Runner, cut: Cutter
    ) -> list[TextInstance]:
        windows = [patch_window(word.quad) for word in words]
        outputs = _on_crops(run, ENGLISH, windows, cut)
        return list(compress(words, (score >= self.english_threshold for _, score in outputs)))
