"""Total-Text's DetEval, with exact areas or with the older counts of pixels."""

import numpy as np
import shapely

from ..errors import InputError
from ..formats.measures import crosses_itself
from ..geometry.polygons import signed_area
from .matching import Candidates, Ledger, Match, Pair, by_side, running_sum, select
from .scene import Overlaps, Scene

_AREA_RECALL, _AREA_PRECISION = 0.7, 0.6
_PARTIAL_CREDIT = 0.8
_MAX_RASTER_PIXELS = 100_000_000


def total_text_deteval(scene: Scene) -> Candidates:
    truth, truth_areas = _official_shapes(scene.truth, scene.truth_shapes)
    found, found_areas = _official_shapes(scene.found, scene.found_shapes)
    unchanged = truth is scene.truth_shapes and found is scene.found_shapes
    exact = scene.overlaps if unchanged else scene.measure(truth, found)
    areas = truth_areas[exact.truth], found_areas[exact.found]
    return _candidates(scene, Overlaps(exact.truth, exact.found, exact.shared, *areas))


def total_text_deteval_raster(scene: Scene) -> Candidates:
    boxes = scene.measure_boxes()[0]
    truth, found = boxes.truth[boxes.shared > 1], boxes.found[boxes.shared > 1]
    counts = np.zeros((3, len(truth)))
    for index, (region, detection) in enumerate(zip(truth, found, strict=True)):
        polygons = scene.truth[region], scene.found[detection]
        points = np.concatenate(polygons)
        first = np.floor(points.min(axis=0)).clip(0)
        size = (np.ceil(points.max(axis=0)) - first).clip(0).astype(int)
        if size.prod() > _MAX_RASTER_PIXELS:
            raise InputError(f"cannot count the pixels of a region of {size[0]} × {size[1]}")
        one, other = (_rasterise(polygon - first, *size) for polygon in polygons)
        counts[:, index] = [np.count_nonzero(mask) for mask in (one & other, one, other)]
    return _candidates(scene, Overlaps(truth, found, *counts))


def _official_shapes(
    polygons: list[np.ndarray], shapes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A self-crossing polygon overlaps as its zero-width buffer, but keeps its shoelace area."""
    areas = shapely.area(shapes)
    if crossing := [i for i in np.flatnonzero(crosses_itself(polygons)) if len(polygons[i]) > 2]:
        shapes = shapes.copy()
        for index in crossing:
            shapes[index] = shapely.polygons(polygons[index]).buffer(0)
            areas[index] = abs(signed_area(polygons[index]))
    return shapes, areas


def _rasterise(polygon: np.ndarray, width: int, height: int) -> np.ndarray:
    """Which whole points have an odd number of the polygon's edges to their right."""
    (x0, y0), (x1, y1) = polygon.T, np.roll(polygon, -1, axis=0).T
    y = np.arange(height)[:, None]
    rows, edges = np.nonzero((np.minimum(y0, y1) <= y) & (y < np.maximum(y0, y1)))
    x = (x1 - x0)[edges] * (rows - y0[edges]) / (y1 - y0)[edges] + x0[edges]
    flips = np.zeros((height, width + 1), bool)
    np.logical_xor.at(flips, (rows, np.ceil(x).clip(0, width).astype(int)), True)
    return np.logical_xor.accumulate(flips, axis=1)[:, :width]


def _candidates(scene: Scene, overlaps: Overlaps) -> Candidates:
    counted = scene.kept(overlaps, overlaps.shared / (overlaps.found_area + 1) > 0.5)
    sigma, tau = overlaps.sigma.round(2), overlaps.tau.round(2)
    chosen = scene.between_counted(overlaps, counted) & (sigma + tau > 0)
    return Candidates(counted, select(overlaps, chosen, sigma, tau), _match)


def _match(pairs: list[Pair]) -> list[Match]:
    ledger = Ledger()
    covered, covering = by_side(pair for pair in pairs if pair.recall > _AREA_RECALL)
    holding, held = by_side(pair for pair in pairs if pair.precision > _AREA_PRECISION)
    for region, covers in covered.items():
        inside = holding[region]
        if (
            len(covers) == len(inside) == 1
            and len(covering[covers[0].found]) == len(held[inside[0].found]) == 1
        ):
            ledger.add(covers, 1, 1)

    of_region, of_detection = by_side(pairs)
    for group in of_region.values():
        pieces = [pair for pair in ledger.free(group) if pair.precision >= _AREA_PRECISION]
        touching = sum(pair.recall > 0 for pair in group)
        if touching >= 2 and running_sum(pair.recall for pair in pieces) >= _AREA_RECALL:
            credit = 1 if len(pieces) == 1 else _PARTIAL_CREDIT
            ledger.add(pieces, credit, credit * len(pieces))
    for _, group in sorted(of_detection.items()):
        # The official scorer gathers by the precision threshold here, not the recall one.
        words = [pair for pair in ledger.free(group) if pair.recall >= _AREA_PRECISION]
        touching = sum(pair.precision > 0 for pair in group)
        if touching >= 2 and running_sum(pair.precision for pair in words) >= _AREA_PRECISION:
            if len(words) > 1:
                ledger.add(words, _PARTIAL_CREDIT * len(words), _PARTIAL_CREDIT)
            elif words[0].recall >= _AREA_RECALL:
                ledger.add(words, 1, 1)
    return ledger.matches
