"""ICDAR 2015's rule, and the two that build on it."""

import numpy as np
import shapely

from ..errors import InputError
from .matching import Candidates, first_fit, precision_by_rank, select
from .scene import Scene


def iou(scene: Scene) -> Candidates:
    counted, fits = _fits(scene)
    return Candidates(counted, select(scene.overlaps, fits), first_fit)


def iou_ap(scene: Scene) -> Candidates:
    """As `iou`, with each picture's detections taken by falling score."""
    if not scene.has_scores:
        raise InputError("the iou_ap protocol needs a score for every detection")
    overlaps = scene.overlaps
    counted, fits = _fits(scene)
    fits = fits[np.lexsort((-scene.scores[overlaps.found[fits]], overlaps.truth[fits]))]

    def ranked_precisions(kept: np.ndarray, matched: np.ndarray) -> np.ndarray:
        hits = matched[kept][np.argsort(-scene.scores[kept], kind="stable")]
        return precision_by_rank(hits)[hits]

    return Candidates(counted, select(overlaps, fits), first_fit, ranked_precisions)


def tiou(scene: Scene) -> Candidates:
    """As `iou`, with less credit for cutting a word and for taking in its neighbours."""
    overlaps = scene.overlaps
    counted, fits = _fits(scene)
    by_detection = np.argsort(overlaps.found, kind="stable")
    starts = np.searchsorted(overlaps.found[by_detection], np.arange(len(scene.found) + 1))
    intruding = np.zeros(len(overlaps.truth))
    for index in fits[np.diff(starts)[overlaps.found[fits]] > 1]:
        region, detection = overlaps.truth[index], overlaps.found[index]
        touched = overlaps.truth[by_detection[starts[detection] : starts[detection + 1]]]
        neighbours = shapely.union_all(scene.truth_shapes[touched[touched != region]])
        outside = scene.found_shapes[detection] - scene.truth_shapes[region]
        intruding[index] = (outside & neighbours).area

    def credit(fault: np.ndarray) -> np.ndarray:
        return overlaps.iou * np.where(fault <= 0.01, 1, 1 - fault)

    recall = credit((overlaps.truth_area - overlaps.shared) / overlaps.truth_area)
    precision = credit(intruding / overlaps.found_area)
    return Candidates(counted, select(overlaps, fits, recall, precision), first_fit)


def _fits(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Which detections count, and the indices of the overlaps that may match."""
    overlaps = scene.overlaps
    counted = scene.kept(overlaps, overlaps.tau > 0.5)
    return counted, np.flatnonzero(scene.between_counted(overlaps, counted) & (overlaps.iou > 0.5))
