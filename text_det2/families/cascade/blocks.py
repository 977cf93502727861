"""From the block FCN's map to the crops that TL-CNN looks at."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ...geometry.frames import box_frames, enclosing_frame, frame_sides, with_sides
from ...geometry.polygons import bounding_box
from ...geometry.windows import Window
from .maps import HEIGHTS, LOG_HEIGHT, PROBABILITY, SIZE_MULTIPLE, STRIDE, from_log_height

_BAND = 1.3  # octaves of text height that one crop serves
_REACH = 0.8  # bands from a crop's own height: a word between two bands is whole in both
_LEAST_AREA = 0.25  # in squared text heights
_LARGEST_SCALE = 3.0
# Enlarging adds no detail and costs by its square, so a paragraph makes do with a lower scale.
_CHEAP_PIXELS, PARAGRAPH_SHARE = 250_000, 0.75
_MOST_PIXELS, _LONGEST_SIDE = 4e6, 16_000
_CELL_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


class Block(NamedTuple):
    rectangle: np.ndarray  # the frame of least area around it, long axis first
    crop: np.ndarray  # the frame of its crop
    scale: float  # at which TL-CNN sees it
    owners: np.ndarray  # a map that has `label` in the cells whose text is this block's
    label: int

    @property
    def window(self) -> Window:
        """The crop, widened to one of a few shapes so that crops can be batched."""
        width, height = map(_standard_side, frame_sides(self.crop) * self.scale)
        return self.window_of((height, width))

    def window_of(self, shape: tuple[int, int]) -> Window:
        return Window(with_sides(self.crop, np.divide(shape[::-1], self.scale)), shape)


def _standard_side(length: float) -> int:
    """64, 96, 128, 192, 256, and then multiples of 128."""
    step = 32 if length <= 128 else 64 if length <= 256 else 128
    return max(64, step * math.ceil(length / step))


@dataclass(frozen=True)
class BlockFinder:
    """See the keys of `MODEL.CASCADE.BLOCKS` for the fields."""

    threshold: float
    bridge: int
    margin: float
    crop_side: Sequence[int]
    text_height: float
    scale: float = 1.0

    def maps(self, image: np.ndarray, network: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The (C, H / 4, W / 4) maps of an image, which the `network` sees at about `scale`."""
        size = np.array(image.shape[1::-1])
        seen = np.ceil(size * self.scale / SIZE_MULTIPLE).astype(int) * SIZE_MULTIPLE
        if (seen >= size).all():
            return network(image[None])[0]
        maps = network(cv2.resize(image, seen.tolist())[None])[0]
        maps = np.stack([cv2.resize(cells, (size // STRIDE).tolist()) for cells in maps])
        maps[LOG_HEIGHT:] += np.log2(size / seen).mean()
        return maps

    def __call__(self, maps: np.ndarray) -> list[Block]:
        """The blocks of (C, H, W) maps."""
        blocks = []
        for reach, core in self._bands(maps):
            _, labels, stats, _ = cv2.connectedComponentsWithStats(self._joined(reach))
            labels *= reach
            owners = labels * core
            for label, (left, top, width, height, _) in enumerate(stats[1:].tolist(), 1):
                part = np.s_[top : top + height, left : left + width]
                is_owned, text_height = owners[part] == label, 0.0
                if self.text_height and is_owned.any():
                    text_height = from_log_height(float(maps[LOG_HEIGHT][part][is_owned].mean()))
                if is_owned.sum() * STRIDE**2 > _LEAST_AREA * text_height**2:
                    cells = cv2.convexHull(cv2.findNonZero((labels[part] == label).view(np.uint8)))
                    corners = (cells.reshape(-1, 1, 2) + _CELL_CORNERS + (left, top)) * STRIDE
                    placed = self.placed(corners.reshape(-1, 2), text_height)
                    blocks.append(Block(*placed, owners, label))
        return blocks

    def _joined(self, cells: np.ndarray) -> np.ndarray:
        """On a page, one crop of a paragraph is much smaller than a crop of each word in it."""
        side = 1 + self.bridge
        return cv2.dilate(cells.view(np.uint8), np.ones((side, side), np.uint8))

    def _bands(self, maps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each size of text within blocks, the cells to crop and those of just that size."""
        is_text = maps[PROBABILITY] > self.threshold
        if not self.text_height:
            yield is_text, is_text
            return
        labels = cv2.connectedComponents(self._joined(is_text))[1][is_text]
        heights = maps[LOG_HEIGHT][is_text].clip(*HEIGHTS.limits)
        means = np.bincount(labels, heights) / np.maximum(np.bincount(labels), 1)
        offsets = np.full(is_text.shape, np.inf, np.float32)
        offsets[is_text] = (heights - means[labels]) / _BAND
        for band in np.unique(offsets[is_text].round()):
            distances = np.abs(offsets - band)
            yield distances <= _REACH, distances <= 0.5

    def placed(
        self, corners: np.ndarray, text_height: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The rectangle, the crop and the scale of the block around (K, 2) points."""
        rectangle = enclosing_frame(corners)
        crop = box_frames(bounding_box(corners)[None])[0]
        long, short = frame_sides(rectangle)
        if not self.text_height:
            sides = frame_sides(crop) + 2 * self.margin * short
            least, most = self.crop_side
            scale = np.clip(sides.max(), least, most) / sides.max()
            return rectangle, with_sides(crop, sides), scale
        # Upright crops of many slanted lines would each hold most of the page.
        is_line = 1.6 * short < long and short < 3 * text_height
        if is_line or 2 * long * short < frame_sides(crop).prod():
            crop = rectangle
        sides = frame_sides(crop) + 2 * self.margin * text_height
        limits = _LARGEST_SCALE, math.sqrt(_MOST_PIXELS / sides.prod()), _LONGEST_SIDE / sides.max()
        scale = self.text_height / text_height
        enough = max(1, PARAGRAPH_SHARE * scale, math.sqrt(_CHEAP_PIXELS / sides.prod()))
        return rectangle, with_sides(crop, sides), min(scale, enough, *limits)
