"""The crops that TL-CNN, IA-CNN and the English classifier train on, cut from a batch."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from detectron2.data import DatasetCatalog

from ...errors import InputError
from ...families import Runner
from ...families.cascade import CascadeFamily
from ...families.cascade.blocks import PARAGRAPH_SHARE, Block
from ...families.cascade.centre_lines import Line
from ...families.cascade.family import LINES, patch_window
from ...families.cascade.instances import with_line
from ...families.cascade.maps import PROBABILITY, STRIDE
from ...geometry.centre_lines import CentreLine
from ...geometry.frames import frame_sides, from_frame, quad_frames
from ...geometry.overlap import overlaps
from ...geometry.polygons import to_shapes
from ...geometry.quads import box_corners, quad_of
from ...geometry.windows import Cutter, Window
from .targets import InstanceTarget, Painter, Targets, instance_target, line_outline
from .words import Word, Words

_SCALE_NOISE = 0.25  # in octaves: the deviation of a predicted text height, or more
_ON_TEXT = 0.3  # of a found line's area
_CROWDED = 12  # words: such a crop may be part of a paragraph, which detection enlarges less
_SEARCH_SHAPE = (160, 256)  # one shape for all blocks, so that TL-CNN runs once to find lines
_SEARCHES_PER_CROP = 0.4
_EDGE = 3.0  # pixels: a line that comes this close to its window's edge may be cut


@dataclass(frozen=True)
class Picture:
    image: np.ndarray  # (H, W, 3) RGB bytes
    words: Words
    dont_care: np.ndarray  # (N, 4) boxes
    fill: Sequence[int]

    @cached_property
    def cut(self) -> Cutter:
        return Cutter(self.image, self.fill)

    @property
    def whole(self) -> Window:
        return Window.whole(*self.image.shape[:2])

    @cached_property
    def labelled(self) -> shapely.STRtree:
        """The words, and then the don't-care regions."""
        outlines = [*self.words.polygons, *box_corners(self.dont_care)]
        return shapely.STRtree(to_shapes(outlines))

    def matched(self, lines: Sequence[Line]) -> list[tuple[Line, int | None]]:
        """Each line with the index of any word under it, but for those on don't-care regions."""
        if not lines:
            return []
        shapes = to_shapes([line.polygon for line in lines])
        for index in np.flatnonzero(shapely.area(shapes) == 0):  # a letter's line may be a point
            shapes[index] = shapely.MultiPoint(lines[index].polygon).convex_hull.buffer(0.5, 1)
        rows, columns, shared = overlaps(shapes, self.labelled.geometries)
        shares = np.zeros((len(lines), len(self.labelled.geometries)))
        shares[rows, columns] = shared / shapely.area(shapes)[rows].clip(min=1e-9)
        on_words, on_rest = np.split(shares, [len(self.words)], axis=1)
        known, unknown = on_words.sum(axis=1), on_rest.sum(axis=1)
        return [
            (lines[row], int(on_words[row].argmax()) if known[row] > _ON_TEXT else None)
            for row in np.flatnonzero((unknown <= _ON_TEXT) | (known >= 0.5))
        ]


def check_transcribed(names: Sequence[str]) -> None:
    if not any(
        "generate" in record or any(word.get("text") for word in record.get("annotations", []))
        for name in names
        for record in DatasetCatalog.get(name)
    ):
        raise InputError(
            f"The English classifier needs transcriptions, and {', '.join(names)} has none. "
            "Change DATASETS.TRAIN_ENGLISH, or take its turns out of MODEL.CASCADE.PHASES."
        )


def is_english(text: str) -> bool:
    """Whether all its letters are Latin ones."""
    return all("LATIN" in unicodedata.name(c, "") for c in text if c.isalpha())


@dataclass(frozen=True)
class Sampler:
    """Each method gives `crops_per_image` crops for each picture, even if none has text."""

    family: CascadeFamily
    painter: Painter
    crop_size: tuple[int, int]
    crops_per_image: int
    rng: np.random.Generator = field(default_factory=np.random.default_rng)

    def reseeded(self) -> Self:
        """From NumPy's global state, which Detectron2 seeds in each rank and worker."""
        return replace(self, rng=np.random.default_rng(np.random.randint(2**31)))

    def perfect_maps(self, picture: Picture) -> np.ndarray:
        return self.painter.blocks(picture.words, picture.dont_care, picture.whole).as_maps()

    def lines(
        self, pictures: Sequence[Picture], maps: Iterable[np.ndarray]
    ) -> tuple[np.ndarray, list[Targets]]:
        """Crops of the blocks in each picture's `maps`, with TL-CNN's targets."""
        crops, targets = [], []
        for number, block in self._chosen(list(map(self.family.blocks, maps)), 0.05):
            picture = pictures[number]
            block = block or self._block_of(self._stray_word(picture))
            window = self._window(picture, block, self.crop_size)
            crops.append(picture.cut(window))
            targets.append(self.painter.lines(picture.words, picture.dont_care, window))
        return np.stack(crops), targets

    def found_lines(
        self, pictures: Sequence[Picture], maps: np.ndarray, run: Runner
    ) -> list[list[Line]]:
        """For each picture, the whole lines that TL-CNN finds in some blocks of its `maps`."""
        chosen = self._chosen(list(map(self.family.blocks, maps)), 0, _SEARCHES_PER_CROP)
        looks = [(n, b, self._window(pictures[n], b, _SEARCH_SHAPE)) for n, b in chosen if b]
        found: list[list[Line]] = [[] for _ in pictures]
        if not looks:
            return found
        (outputs,) = run(LINES, np.stack([pictures[n].cut(window) for n, _, window in looks]))
        far = np.subtract(_SEARCH_SHAPE[::-1], _EDGE)
        for (number, block, window), cells in zip(looks, outputs, strict=True):
            for line in self.family.lines(cells, window, block, 0, maps[number, PROBABILITY]):
                points = window.of_points(line.polygon)
                if ((points > _EDGE) & (points < far)).all():
                    found[number].append(line)
        return found

    def instances(
        self, pictures: Sequence[Picture], found: Sequence[list[Line]] | None = None
    ) -> tuple[np.ndarray, list[InstanceTarget]]:
        """Crops with a line in a fourth channel, and that line's word or nothing.

        The lines are those `found` in each picture, or else noisy ones from its labels.
        """
        items: list[list[tuple[Line | None, int | None]]] = [
            [(None, i) for i, text in enumerate(picture.words.texts) if self.painter.has_line(text)]
            for picture in pictures
        ]
        for number, lines in enumerate(found or ()):
            items[number] = [*pictures[number].matched(lines)]
        crops, targets = [], []
        sees_blocks = not self.family.instances.crop_size
        blocks = [self.family.blocks(self.perfect_maps(p)) for p in pictures if sees_blocks]
        for number, item in self._chosen(items, self.painter.negative_lines):
            picture, (line, index) = pictures[number], item or (None, None)
            word = None if index is None else picture.words[index]
            if line:
                shown, polygon, height = word, line.polygon, line.text_height
            else:
                shown = word or self._stray_word(picture)
                polygon, height = self.painter.noisy_line(shown, self.rng), shown.line.thickness
            if sees_blocks:
                shown = shown or Words([quad_of(polygon)])[0]
                block = self._block_around(shown, blocks[number])
                window = self._window(picture, block, self.crop_size)
            else:
                height *= 2 ** self.rng.normal(0, _SCALE_NOISE / 2)
                (window,) = self.family.instances.windows([polygon], [height])
            crops.append(with_line(picture.cut(window), window, polygon))
            targets.append(instance_target(word, window))
        return np.stack(crops), targets

    def english(self, pictures: Sequence[Picture]) -> tuple[np.ndarray, np.ndarray]:
        """Patches of transcribed words and of background, and whether each is in English."""
        words = [[p.words[i] for i, text in enumerate(p.words.texts) if text] for p in pictures]
        crops, labels = [], []
        for number, word in self._chosen(words, self.painter.negative_lines):
            shown = word or self._stray_word(pictures[number])
            noise = self.rng.normal(0, 0.06 * shown.line.thickness, (4, 2))
            crops.append(pictures[number].cut(patch_window(quad_of(shown.polygon) + noise)))
            labels.append(bool(word and word.text and is_english(word.text)))
        return np.stack(crops), np.array(labels, np.float32)

    def _chosen[T](
        self, items: Sequence[Sequence[T]], negatives: float, share: float = 1.0
    ) -> list[tuple[int, T | None]]:
        """Some of each picture's items, with its number. None stands for a crop of background."""
        count = math.ceil(share * self.crops_per_image * len(items))
        pairs = [(number, item) for number, group in enumerate(items) for item in group]
        chosen: list[tuple[int, T | None]] = []
        if pairs:
            # A page has many more words than a street scene, but should not crowd it out.
            weights = np.array([len(group) ** -0.7 for group in items for _ in group])
            order, size = self.rng.permutation(len(pairs)), self.rng.binomial(count, 1 - negatives)
            # Even steps, so that an item repeats no more often than its weight asks.
            reach = np.cumsum(weights[order])
            steps = (np.arange(size) + self.rng.random()) / max(size, 1) * reach[-1]
            chosen += [pairs[index] for index in order[reach.searchsorted(steps)]]
        spare = self.rng.integers(len(items), size=count - len(chosen))
        return chosen + [(number, None) for number in spare.tolist()]

    def _stray_word(self, picture: Picture) -> Word:
        """A word's shape on the background, or beyond the picture if text is everywhere."""
        size = np.array(picture.image.shape[1::-1])
        for attempt in range(12):
            height, angle = 8 * 6 ** self.rng.random(), self.rng.normal(0, 0.5)
            half = np.array([np.cos(angle), np.sin(angle)]) * height * self.rng.uniform(0.2, 3)
            centre = self.rng.random(2) * size if attempt < 11 else size + 8 * height
            ends = np.array([centre - half, centre + half])
            polygon = line_outline(ends, height)
            if not len(picture.labelled.query(shapely.Polygon(polygon), "intersects")):
                break
        tips = ends + height / 2 * np.array([-half, half]) / np.hypot(*half)
        return Word(quad_of(polygon), CentreLine(tips, height))

    def _block_around(self, word: Word, blocks: Sequence[Block]) -> Block:
        """The block that holds the word and so sets its scale, or else a made-up one."""
        middle = shapely.Polygon(word.polygon).representative_point()
        for block in blocks:
            row, column = int(middle.y // STRIDE), int(middle.x // STRIDE)
            if block.label in block.owners[row : row + 1, column : column + 1]:
                return block
        return self._block_of(word)

    def _block_of(self, word: Word) -> Block:
        """The block of a word, as if up to a few lines of other text stood around it."""
        height = word.line.thickness
        frame = quad_frames(quad_of(word.polygon)[None], self.rng.uniform(0.2, 2))[0]
        corners = from_frame(box_corners(np.array([0, 0, 1, 1])), frame)
        return Block(*self.family.blocks.placed(corners, height), np.zeros(0), 0)

    def _window(self, picture: Picture, block: Block, shape: tuple[int, int]) -> Window:
        """A window of this shape, anywhere on the block and at about its scale."""
        scale = block.scale * 2 ** self.rng.normal(0, _SCALE_NOISE)
        if self.family.blocks.text_height and len(picture.words) >= _CROWDED:
            scale *= PARAGRAPH_SHARE ** self.rng.uniform(0.3, 1.2)
        frame = block._replace(scale=scale).window_of(shape).frame
        spare = np.abs(frame_sides(block.crop) / frame_sides(frame) - 1) / 2
        room = np.maximum(spare, STRIDE / np.array(shape[::-1]))
        frame[:, 2] += frame[:, :2] @ (room * self.rng.uniform(-1, 1, 2))
        return Window(frame, shape)
