"""The crops that TL-CNN, IA-CNN and the English classifier train on, cut from a batch."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from detectron2.data import DatasetCatalog

from ...errors import InputError
from ...families.cascade import CascadeFamily
from ...families.cascade.blocks import Block
from ...families.cascade.centre_lines import Line
from ...families.cascade.family import patch_window
from ...families.cascade.instances import with_line
from ...families.cascade.maps import STRIDE
from ...geometry.frames import frame_sides, from_frame, quad_frames
from ...geometry.polygons import to_shapes
from ...geometry.quads import box_corners, quad_of
from ...geometry.windows import Cutter, Window
from .targets import InstanceTarget, Painter, Targets, Word, instance_target, line_outline

_SCALE_NOISE = 0.25  # in octaves: the deviation of a predicted text height, or more
_ON_TEXT = 0.3  # of a found line's area


@dataclass(frozen=True)
class Picture:
    image: np.ndarray  # (H, W, 3) RGB bytes
    words: list[Word]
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
        outlines = [*(word.polygon for word in self.words), *box_corners(self.dont_care)]
        return shapely.STRtree(to_shapes(outlines))

    def _shares(self, polygon: np.ndarray) -> np.ndarray:
        """The share of `polygon` that lies on each labelled region."""
        (shape,) = to_shapes([polygon])
        near, shares = self.labelled.query(shape), np.zeros(len(self.labelled.geometries))
        shared = shapely.intersection(shape, self.labelled.geometries[near])
        shares[near] = shapely.area(shared) / max(shape.area, 1e-9)
        return shares

    def word_under(self, polygon: np.ndarray) -> Word | None:
        shares = self._shares(polygon)[: len(self.words)]
        return self.words[shares.argmax()] if shares.sum() > _ON_TEXT else None

    def is_unlabelled(self, polygon: np.ndarray) -> bool:
        """Whether it lies more on don't-care regions than on words."""
        on_words, on_rest = np.split(self._shares(polygon), [len(self.words)])
        return bool(on_rest.sum() > _ON_TEXT and on_words.sum() < 0.5)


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
    rng: np.random.Generator
    crop_size: tuple[int, int]
    crops_per_image: int

    def perfect_maps(self, picture: Picture) -> np.ndarray:
        return self.painter.blocks(picture.words, picture.dont_care, picture.whole).as_maps()

    def lines(
        self, pictures: Sequence[Picture], maps: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, list[Targets]]:
        """Crops of the blocks in each picture's `maps`, with TL-CNN's targets."""
        blocks = [self.family.blocks(cells) for cells in maps]
        crops, targets = [], []
        for picture, block in self._chosen(pictures, blocks, 0.05):
            window = self._window(block or self._block_of(self._stray_word(picture)))
            crops.append(picture.cut(window))
            targets.append(self.painter.lines(picture.words, picture.dont_care, window))
        return np.stack(crops), targets

    def instances(
        self, pictures: Sequence[Picture], found: Sequence[list[Line]]
    ) -> tuple[np.ndarray, list[InstanceTarget]]:
        """Crops with a line in a fourth channel, and that line's word or nothing.

        The first pictures use the lines `found` in them, and the rest noisy ones from labels.
        """
        items: list[Sequence[Line | Word]] = [
            [line for line in lines if not picture.is_unlabelled(line.polygon)]
            for picture, lines in zip(pictures, found, strict=False)
        ]
        for picture in pictures[len(found) :]:
            items.append([word for word in picture.words if self.painter.has_line(word)])
        crops, targets = [], []
        sees_blocks = not self.family.instances.crop_size
        blocks = {id(p): self.family.blocks(self.perfect_maps(p)) for p in pictures if sees_blocks}
        for picture, item in self._chosen(pictures, items, self.painter.negative_lines):
            if isinstance(item, Line):
                shown, word = Word(quad_of(item.polygon)), picture.word_under(item.polygon)
                line, height = item.polygon, item.text_height or shown.line.thickness
            else:
                shown, word = item or self._stray_word(picture), item
                line, height = self.painter.noisy_line(shown, self.rng), shown.line.thickness
            height *= 2 ** self.rng.normal(0, _SCALE_NOISE / 2)
            if sees_blocks:
                window = self._window(self._block_around(word or shown, blocks[id(picture)]))
            else:
                window = self.family.instances.window(line, height)
            crops.append(with_line(picture.cut(window), window, line))
            targets.append(instance_target(word, window))
        return np.stack(crops), targets

    def english(self, pictures: Sequence[Picture]) -> tuple[np.ndarray, np.ndarray]:
        """Patches of transcribed words and of background, and whether each is in English."""
        words = [[word for word in picture.words if word.text] for picture in pictures]
        crops, labels = [], []
        for picture, word in self._chosen(pictures, words, self.painter.negative_lines):
            shown = word or self._stray_word(picture)
            noise = self.rng.normal(0, 0.06 * shown.line.thickness, (4, 2))
            crops.append(picture.cut(patch_window(quad_of(shown.polygon) + noise)))
            labels.append(bool(word and word.text and is_english(word.text)))
        return np.stack(crops), np.array(labels, np.float32)

    def _chosen[T](
        self, pictures: Sequence[Picture], items: Sequence[Sequence[T]], negatives: float
    ) -> list[tuple[Picture, T | None]]:
        """Items with their pictures, and None for a crop of background."""
        count = self.crops_per_image * len(pictures)
        pairs = [(p, item) for p, group in zip(pictures, items, strict=True) for item in group]
        chosen: list[tuple[Picture, T | None]] = []
        if pairs:
            # A page has many more words than a street scene, but should not crowd it out.
            weights = np.array([len(group) ** -0.7 for group in items for _ in group])
            size = self.rng.binomial(count, 1 - negatives)
            order = self.rng.choice(
                len(pairs), min(size, len(pairs)), False, weights / weights.sum()
            )
            chosen += [pairs[index] for index in np.resize(order, size)]
        spare = self.rng.integers(len(pictures), size=count - len(chosen))
        return chosen + [(pictures[index], None) for index in spare]

    def _stray_word(self, picture: Picture) -> Word:
        """A word's shape on the background, or beyond the picture if text is everywhere."""
        size = np.array(picture.image.shape[1::-1])
        for attempt in range(12):
            height, angle = 8 * 6 ** self.rng.random(), self.rng.normal(0, 0.5)
            half = np.array([np.cos(angle), np.sin(angle)]) * height * self.rng.uniform(0.2, 3)
            centre = self.rng.random(2) * size if attempt < 11 else size + 8 * height
            polygon = line_outline(np.array([centre - half, centre + half]), height)
            if not len(picture.labelled.query(shapely.Polygon(polygon), "intersects")):
                break
        return Word(quad_of(polygon))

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

    def _window(self, block: Block) -> Window:
        """A window of the training size, anywhere on the block and at about its scale."""
        scale = block.scale * 2 ** self.rng.normal(0, _SCALE_NOISE)
        frame, shape = block._replace(scale=scale).window_of(self.crop_size)
        spare = np.abs(frame_sides(block.crop) / frame_sides(frame) - 1) / 2
        room = np.maximum(spare, STRIDE / np.array(shape[::-1]))
        frame[:, 2] += frame[:, :2] @ (room * self.rng.uniform(-1, 1, 2))
        return Window(frame, shape)
