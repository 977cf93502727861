"""From ground truth and detections to a protocol's figures."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..formats import ImageLabels
from .ctw1500 import ctw1500_voc
from .curve import Curve, bootstrap, figures, interval, resamplings, sweep
from .icdar2003 import icdar2003
from .icdar2013 import icdar2013, icdar2013_deteval
from .iou import iou, iou_ap, tiou
from .matching import Candidates, Match
from .pairing import pair_pictures
from .scene import SHAPES, Scene
from .total_text import total_text_deteval, total_text_deteval_raster
from .words_read import WordCandidates, words_read

_RULES: dict[str, Callable[[Scene], Candidates]] = {
    rule.__name__: rule
    for rule in (
        iou,
        iou_ap,
        tiou,
        ctw1500_voc,
        icdar2013,
        icdar2013_deteval,
        total_text_deteval,
        total_text_deteval_raster,
        icdar2003,
        words_read,
    )
}
PROTOCOLS = tuple(_RULES)
_FIGURES = ("precision", "recall", "hmean")


class Evaluation:
    """One protocol's verdict on the detections whose score reaches a threshold."""

    def __init__(self, scene: Scene, protocol: str, threshold: float | None = None) -> None:
        if protocol not in _RULES:
            raise InputError(f"no protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}")
        if threshold and not scene.has_scores:
            raise InputError("a threshold needs a score for every detection")
        self.scene, self.protocol, self.threshold = scene, protocol, threshold
        self._candidates = candidates = _RULES[protocol](scene)
        self._weights = (
            candidates.region_words if isinstance(candidates, WordCandidates) else ~scene.ignore
        )
        self.counted, self.matches = self._judge(threshold)
        self._totals = self._totals_by_picture(self.counted, self.matches)
        self.precision, self.recall, self.hmean = figures(self._totals.sum(axis=1)).tolist()

    @cached_property
    def curve(self) -> Curve | None:
        """Over all the detections, whatever the threshold. None if they have no scores."""
        if not (self.scene.has_scores and self.scene.found):
            return None
        return sweep(self._candidates, self.scene.scores, int(self._weights.sum()))

    def summary(self) -> dict[str, Any]:
        """Plain values for JSON. Figures run from 0 to 100; what does not apply is left out."""
        _, _, detections, regions = self._totals.sum(axis=1).tolist()
        summary: dict[str, Any] = {name: getattr(self, name) for name in _FIGURES}
        summary |= {
            "protocol": self.protocol,
            "shape": self.scene.shape,
            "threshold": self.threshold,
            "pictures": len(self.scene.pictures),
            "pictures_without_result": sum(found is None for _, found in self.scene.pictures),
            "counted_gt": int(regions),
            "counted_detections": int(detections),
            "matches": len(self.matches),
        }
        if self.protocol in ("icdar2003", "words_read"):  # where boxes that touch always match
            del summary["matches"]
        if len(self.scene.pictures) > 1:
            summary["interval"] = dict(zip(_FIGURES, bootstrap(self._totals).tolist(), strict=True))
        if ranked_precisions := self._candidates.ranked_precisions:
            matched = np.zeros(len(self.counted), bool)
            matched[[match.found[0] for match in self.matches]] = True
            counted = np.flatnonzero(self.counted)

            def ap(draws: np.ndarray) -> float:
                drawn = counted.repeat(draws[self.scene.found_picture[counted]])
                total = ranked_precisions(drawn, matched).sum()
                return float(100 * total / (self._totals[3] @ draws or 1))

            summary["ap"] = ap(np.ones(len(self.scene.pictures), int))
            if "interval" in summary:
                samples = [ap(draws) for draws in resamplings(len(self.scene.pictures))]
                summary["interval"]["ap"] = interval(samples).tolist()
        if self.curve is not None:
            best = self.curve.best_threshold()
            totals = self._totals_by_picture(*self._judge(best)).sum(axis=1)
            summary["best_threshold"] = best
            for name, value in zip(_FIGURES, figures(totals).tolist(), strict=True):
                summary[f"best_{name}"] = value
        return summary

    def _judge(self, threshold: float | None) -> tuple[np.ndarray, list[Match]]:
        candidates = self._candidates
        if threshold is None:
            return candidates.counted, candidates.match(candidates.pairs)
        kept = self.scene.scores >= threshold
        pairs = [pair for pair in candidates.pairs if kept[pair.found]]
        return candidates.counted * kept, candidates.match(pairs)

    def _totals_by_picture(self, counted: np.ndarray, matches: list[Match]) -> np.ndarray:
        """(4, pictures): precision credit, recall credit, counted detections, counted regions."""
        scene = self.scene
        pictures = scene.truth_picture[[match.truth[0] for match in matches]]
        columns: list[tuple[np.ndarray, Any]] = [
            (pictures, [match.precision for match in matches]),
            (pictures, [match.recall for match in matches]),
            (scene.found_picture, counted),
            (scene.truth_picture, self._weights),
        ]
        return np.array([np.bincount(*column, len(scene.pictures)) for column in columns], float)


def evaluate(
    truth: list[ImageLabels],
    found: list[ImageLabels],
    protocol: str = "iou",
    *,
    shape: str = "polygon",
    threshold: float | None = None,
) -> Evaluation:
    """Score detections by one of PROTOCOLS, as their polygons or as their quads."""
    if shape not in SHAPES:
        raise InputError(f"no shape {shape!r}; choose from {', '.join(SHAPES)}")
    return Evaluation(Scene(pair_pictures(truth, found), shape), protocol, threshold)
