"""CTW1500's original rule, after PASCAL VOC: a detection may match only its best region."""

import numpy as np

from ..formats.measures import crosses_itself
from .matching import Candidates, first_fit, precision_by_rank, select
from .scene import Scene


def ctw1500_voc(scene: Scene) -> Candidates:
    overlaps = scene.overlaps
    # The rule knows no don't-care. Where labels have some, they are treated as in `iou`.
    counted = scene.kept(overlaps, overlaps.tau > 0.5) & ~crosses_itself(scene.found)
    usable = scene.between_counted(overlaps, counted) & ~crosses_itself(scene.truth)[overlaps.truth]
    fits = np.flatnonzero(usable & (overlaps.iou > 0.5))
    fits = fits[np.lexsort((-overlaps.iou[fits], overlaps.found[fits]))]
    best = fits[np.unique(overlaps.found[fits], return_index=True)[1]]
    return Candidates(counted, select(overlaps, best), first_fit, _ranked_precisions)


def _ranked_precisions(kept: np.ndarray, matched: np.ndarray) -> np.ndarray:
    """In file order, each raised to the best that follows it."""
    hits = matched[kept]
    return np.maximum.accumulate(precision_by_rank(hits)[::-1])[::-1][hits]
