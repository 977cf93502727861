"""ICDAR 2013's two rules, on upright boxes whose ends are inclusive."""

from functools import partial

import numpy as np

from .matching import Candidates, Ledger, Match, Pair, by_side, running_sum, select
from .scene import Scene

_AREA_RECALL, _AREA_PRECISION = 0.8, 0.4
_SPLIT_CREDIT = 0.8


def icdar2013_deteval(scene: Scene) -> Candidates:
    return icdar2013(scene, deteval=True)


def icdar2013(scene: Scene, deteval: bool = False) -> Candidates:
    overlaps, both = scene.measure_boxes(inclusive=True)
    counted = scene.kept(overlaps, overlaps.tau > _AREA_PRECISION)
    centres = (both[..., :2] + both[..., 2:]) / 2
    diagonals = np.linalg.norm(both[..., 2:] - both[..., :2], axis=2)
    close = 2 * np.linalg.norm(centres[0] - centres[1], axis=1) < diagonals.sum(axis=0)
    values = overlaps.sigma, overlaps.tau, scene.between_counted(overlaps, counted), close
    pairs = select(overlaps, np.arange(len(close)), *values)
    return Candidates(counted, pairs, partial(_match, deteval=deteval))


def _match(pairs: list[Pair], deteval: bool) -> list[Match]:
    def reaches(values: list[float], least: float) -> bool:
        total = running_sum(values)
        return (round(total, 4) if deteval else total) >= least

    ledger = Ledger()
    of_region, of_detection = by_side(pair for pair in pairs if pair.counted)
    fitting = [p for p in pairs if p.recall >= _AREA_RECALL and p.precision >= _AREA_PRECISION]
    fitting_region, fitting_detection = by_side(fitting)
    for pair in fitting:
        if pair.counted and pair.close:
            alone = len(fitting_region[pair.truth]) == len(fitting_detection[pair.found]) == 1
            untouched = len(of_region[pair.truth]) == len(of_detection[pair.found]) == 1
            if alone and (untouched or not deteval):
                ledger.add([pair], 1, 1)

    least_degree = 2 if deteval else 1
    for group in of_region.values():
        pieces = [pair for pair in ledger.free(group) if pair.precision >= _AREA_PRECISION]
        if len(group) >= least_degree and reaches([p.recall for p in pieces], _AREA_RECALL):
            credit = 1 if deteval and len(pieces) == 1 else _SPLIT_CREDIT
            ledger.add(pieces, credit, credit * len(pieces))
    for _, group in sorted(of_detection.items()):
        words = [pair for pair in ledger.free(group) if pair.recall >= _AREA_RECALL]
        if len(group) >= least_degree and reaches([p.precision for p in words], _AREA_PRECISION):
            ledger.add(words, len(words), 1)
    return ledger.matches
