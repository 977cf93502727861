"""Words from the text map, where the boxes miss some of its text or break it up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from ..geometry.polygons import outline
from ..geometry.quads import box_corners, enclosing_rectangle
from ..geometry.windows import FRACTION_BITS, fixed_point
from .instance import TextInstance
from .text_map import CORE, CORE_INSET, CORE_WIDTH, LOG_HEIGHT, STRIDE, TextMap, height_of

_CORE_SCORE = 0.5
# In text heights.
_LEAST_UNCOVERED = 0.5  # of a core's length, for its boxes to count as having cut it
_LONG = 8.0  # from this length, a box is less sure of a line's ends than the map is
_BENT = 0.25  # a core that strays further from its axis gets a polygon


class _Core(NamedTuple):
    """A connected piece of the map's core channel."""

    points: np.ndarray  # (K, 2), the centres of its cells
    values: np.ndarray  # (3, K), the map's there

    @property
    def height(self) -> float:
        return float(height_of(np.average(self.values[LOG_HEIGHT], weights=self.values[CORE])))

    def shape(self) -> tuple[np.ndarray, np.ndarray]:
        """The polygon and the quad of the word that has this core."""
        weights, height = self.values[CORE], self.height
        centre = np.average(self.points, axis=0, weights=weights)
        offsets = self.points - centre
        (minor, major), turn = np.linalg.eigh((offsets * weights[:, None]).T @ offsets)
        # The core of a letter or two has no direction of its own.
        is_round = major <= 6 * minor or len(offsets) < 4
        along = np.array([1.0, 0]) if is_round else turn[:, 1]
        turn = np.array([along, [-along[1], along[0]]])
        u, v = (offsets @ turn.T).T
        if np.ptp(v) > (CORE_WIDTH + 2 * _BENT) * height + STRIDE and not is_round:
            cells = shapely.box(*(self.points - STRIDE / 2).T, *(self.points + STRIDE / 2).T)
            band = shapely.coverage_union_all(cells).simplify(STRIDE)
            polygon = outline(band.buffer((1 - CORE_WIDTH) / 2 * height, join_style="bevel"))
            assert polygon is not None
            return polygon, enclosing_rectangle(polygon)
        end = CORE_INSET * height + STRIDE / 2
        across = max(height, np.ptp(v) + 2 * end if is_round else 0) / 2
        quad = box_corners(np.array([u.min() - end, -across, u.max() + end, across]))
        return quad @ turn + centre, quad @ turn + centre


@dataclass(frozen=True)
class Rescuer:
    """Compares each core with the words that lie on it."""

    text_weight: float
    fit: float  # how well a rescued word is taken to fit, if the map is sure of its core

    def __call__(
        self, words: list[TextInstance], text_map: TextMap, threshold: float
    ) -> list[TextInstance]:
        is_core = (text_map.cells[CORE] > _CORE_SCORE).view(np.uint8)
        count, labels = cv2.connectedComponents(is_core, connectivity=4)
        y, x = np.nonzero(is_core)
        cores, owners = labels[y, x], _owners(words, is_core.shape)[y, x]
        values, points = text_map.cells[:, y, x], (np.column_stack([x, y]) + 0.5) * STRIDE

        areas = np.bincount(cores, minlength=count).clip(min=1)
        text, core, log_heights = (np.bincount(cores, row, count) / areas for row in values)
        scores = text**self.text_weight * (self.fit * core) ** (1 - self.text_weight)
        to_length = STRIDE**2 / (CORE_WIDTH * height_of(log_heights) ** 2)  # from cells to heights
        uncovered = np.bincount(cores, owners < 0, count)
        is_cut = (uncovered * to_length >= _LEAST_UNCOVERED) | (uncovered == areas)
        is_long = areas * to_length >= _LONG
        owner_areas = np.bincount(owners + 1)[1:]

        replaced, rescued = set(), []
        order = cores.argsort(kind="stable")
        starts = np.searchsorted(cores[order], np.arange(count + 1))
        for index in np.flatnonzero((is_cut | is_long) & (scores >= threshold)):
            cells = order[starts[index] : starts[index + 1]]
            found, shares = np.unique(owners[cells], return_counts=True)
            # A word that only brushes this core belongs to another.
            pieces = [
                i for i, n in zip(found, shares, strict=True) if i >= 0 and 2 * n > owner_areas[i]
            ]
            if not is_cut[index] and len(pieces) < 2:
                continue
            whole = _Core(points[cells], values[:, cells])
            is_bare = uncovered[index] > 0.7 * areas[index]
            if (is_bare and not pieces) or (
                pieces and is_long[index] and _is_unbroken(whole, owners[cells], is_cut[index])
            ):
                replaced.update(pieces)
                score = max([scores[index], *(words[piece].score for piece in pieces)])
                rescued.append(TextInstance(*whole.shape(), float(score)))
        return [word for index, word in enumerate(words) if index not in replaced] + rescued


def _is_unbroken(core: _Core, owners: np.ndarray, is_cut: bool) -> bool:
    """Whether the map is sure of this core all along it, so that no space parts its pieces."""
    offsets = core.points - core.points.mean(axis=0)
    along = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, 1]
    steps = ((along - along.min()) / (1.2 * STRIDE)).astype(int)
    best = np.zeros(steps.max() + 1)
    np.maximum.at(best, steps, core.values[CORE])
    end = int(core.height / STRIDE / 2) + 1
    return bool(is_cut or best[end:-end].min(initial=1) > 0.8)


def _owners(words: Sequence[TextInstance], shape: tuple[int, ...]) -> np.ndarray:
    """For each cell, the index of a word that covers it, or -1."""
    owners = np.full(shape, -1, np.int32)
    for index, word in reversed(list(enumerate(words))):
        cv2.fillPoly(owners, [fixed_point(word.polygon / STRIDE)], (index,), shift=FRACTION_BITS)
    return owners
