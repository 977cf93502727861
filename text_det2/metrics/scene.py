"""A whole test set as flat arrays, and the overlaps that every protocol starts from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely

from ..errors import InputError
from ..formats.submissions import quad_for
from ..geometry.overlap import shared_areas
from ..geometry.polygons import to_shapes, upright_boxes
from .pairing import Picture

SHAPES = ("quad", "polygon")
MAX_PAIRS = 1_000_000  # in one picture; a page of 5,000 words has about 10,000

_QUERIES_AT_ONCE = 500


@dataclass(frozen=True)
class Overlaps:
    """The pairs that share some area, by rising region and then by rising detection."""

    truth: np.ndarray  # (P,) indices
    found: np.ndarray  # (P,) indices
    shared: np.ndarray  # (P,) areas, as are the next two
    truth_area: np.ndarray
    found_area: np.ndarray

    @property
    def sigma(self) -> np.ndarray:
        """How much of the region the detection covers."""
        return ratio(self.shared, self.truth_area)

    @property
    def tau(self) -> np.ndarray:
        """How much of the detection lies on the region."""
        return ratio(self.shared, self.found_area)

    @property
    def iou(self) -> np.ndarray:
        return ratio(self.shared, self.truth_area + self.found_area - self.shared)


class Scene:
    """The regions and the detections of all pictures, each numbered through in file order."""

    def __init__(self, pictures: list[Picture], shape: str, level: str = "word") -> None:
        self.pictures, self.shape, self.level = pictures, shape, level
        self.regions = [region for truth, _ in pictures for region in truth.regions]
        self.detections = [region for _, found in pictures if found for region in found.regions]
        self.truth = [region.polygon for region in self.regions]
        self.found = [quad_for(d) if shape == "quad" else d.polygon for d in self.detections]
        self.ignore = np.array([region.ignore for region in self.regions], bool)
        self.has_scores = all(region.score is not None for region in self.detections)
        self.scores = np.array([d.score if self.has_scores else 1 for d in self.detections], float)
        truth_counts = [len(truth.regions) for truth, _ in pictures]
        found_counts = [len(found.regions) if found else 0 for _, found in pictures]
        self.truth_picture = np.repeat(np.arange(len(pictures)), truth_counts)
        self.found_picture = np.repeat(np.arange(len(pictures)), found_counts)
        self.truth_spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *truth_counts]))]
        self.found_spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *found_counts]))]

    @cached_property
    def truth_shapes(self) -> np.ndarray:
        return to_shapes(self.truth)

    @cached_property
    def found_shapes(self) -> np.ndarray:
        return to_shapes(self.found)

    @cached_property
    def overlaps(self) -> Overlaps:
        """Of the exact polygons."""
        return self.measure(self.truth_shapes, self.found_shapes)

    def measure(self, truth_shapes: np.ndarray, found_shapes: np.ndarray) -> Overlaps:
        """The overlaps of other shapes, one for each region and one for each detection."""
        chunks = [np.empty((2, 0), int)]
        spans = zip(self.pictures, self.truth_spans, self.found_spans, strict=True)
        for (record, _), regions, detections in spans:
            if regions.start == regions.stop or detections.start == detections.stop:
                continue
            tree, count = shapely.STRtree(found_shapes[detections]), 0
            for start in range(regions.start, regions.stop, _QUERIES_AT_ONCE):
                stop = min(start + _QUERIES_AT_ONCE, regions.stop)
                pairs = tree.query(truth_shapes[start:stop])
                chunks.append(pairs + np.array([[start], [detections.start]]))
                if (count := count + pairs.shape[1]) > MAX_PAIRS:
                    raise InputError(
                        f"{record.name}: more than {MAX_PAIRS:,} pairs of a region and a detection "
                        "overlap. Were the detections saved before non-maximum suppression?"
                    )
        truth, found = np.concatenate(chunks, axis=1)
        shared = shared_areas(truth_shapes[truth], found_shapes[found])
        order = np.lexsort((found, truth))
        order = order[shared[order] > 0]
        truth, found = truth[order], found[order]
        areas = shapely.area(truth_shapes)[truth], shapely.area(found_shapes)[found]
        return Overlaps(truth, found, shared[order], *areas)

    def measure_boxes(self, inclusive: bool = False) -> tuple[Overlaps, np.ndarray]:
        """The overlaps of the upright boxes, and the (2, P, 4) boxes of each pair."""
        ends = np.array([0, 0, inclusive, inclusive])
        truth, found = upright_boxes(self.truth) + ends, upright_boxes(self.found) + ends
        overlaps = self.measure(shapely.box(*truth.T), shapely.box(*found.T))
        return overlaps, np.stack([truth[overlaps.truth], found[overlaps.found]])

    def kept(self, overlaps: Overlaps, lies_on: np.ndarray) -> np.ndarray:
        """Which detections count: all but those that `lies_on` puts on a don't-care region."""
        counted = np.ones(len(self.found), bool)
        counted[overlaps.found[lies_on & self.ignore[overlaps.truth]]] = False
        return counted

    def between_counted(self, overlaps: Overlaps, counted: np.ndarray) -> np.ndarray:
        """Which overlaps are of a counted region and a counted detection."""
        return ~self.ignore[overlaps.truth] & counted[overlaps.found]


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where the denominator is."""
    result = np.zeros(np.shape(numerator))
    return np.divide(numerator, denominator, out=result, where=denominator > 0)
