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
from .levels import LEVELS, joined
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
_FEWEST_COMPARED = 6  # pictures. Fewer all fall one way by chance more than once in twenty.


class Evaluation:
    """One protocol's verdict on the detections whose score reaches a threshold.

    `precision`, `recall` and `hmean` run from 0 to 100. `counted` is (D,), and says which of the
    scene's detections count. `matches` name regions and detections by their places in the scene.

    Args:
        scene: the pictures, each with its ground truth and its detections.
        protocol: one of PROTOCOLS.
        threshold: the least score that counts. By default, any.
    """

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
        """Over all the detections, whatever the threshold. None if they have no scores.

        Joined lines have none either: at another threshold, other words would have been joined.
        """
        if not (self.scene.has_scores and self.scene.found) or self.scene.level == "line":
            return None
        return sweep(self._candidates, self.scene.scores, int(self._weights.sum()))

    def summary(self) -> dict[str, Any]:
        """Plain values for JSON. Figures run from 0 to 100; what does not apply is left out."""
        _, _, detections, regions = self._totals.sum(axis=1).tolist()
        summary: dict[str, Any] = {name: getattr(self, name) for name in _FIGURES}
        summary |= {
            "protocol": self.protocol,
            "shape": self.scene.shape,
            "level": self.scene.level,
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
            summary["interval"] = _by_name(interval(bootstrap(self._totals)))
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

    def gain_over(self, other: "Evaluation") -> dict[str, Any]:
        """
        Args:
            other: of other detections, against the same ground truth.

        Returns:
            Our precision, recall and hmean less the other's. From six pictures, also the 95%
            `interval` of each. It is paired: every resampling is scored on both sides.
        """
        names = ([truth.name_with_page() for truth, _ in e.scene.pictures] for e in (self, other))
        if next(names) != next(names):
            raise InputError("only results on the same pictures can be compared")
        gain = {name: getattr(self, name) - getattr(other, name) for name in _FIGURES}
        if len(self.scene.pictures) >= _FEWEST_COMPARED:
            samples = bootstrap(self._totals) - bootstrap(other._totals)
            gain["interval"] = _by_name(interval(samples))
        return gain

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


def _by_name(intervals: np.ndarray) -> dict[str, list[float]]:
    return dict(zip(_FIGURES, intervals.tolist(), strict=True))


def evaluate(
    truth: list[ImageLabels],
    found: list[ImageLabels],
    protocol: str = "iou",
    *,
    shape: str = "polygon",
    threshold: float | None = None,
    level: str = "word",
) -> Evaluation:
    """Score detections against ground truth.

    Args:
        truth, found: an `ImageLabels` for each picture or page, as `read_labels` gives them. They
            are paired by name, and a picture that `found` lacks counts as all missed.
        protocol: one of PROTOCOLS.
        shape: whether a detection's (K, 2) "polygon" or its (4, 2) "quad" is scored.
        threshold: the least score that counts. By default, any.
        level: "line" first joins the detected words, for ground truth that is lines.

    Returns:
        The figures, whose `summary()` has them all as plain values.
    """
    for name, value, choices in (("shape", shape, SHAPES), ("level", level, LEVELS)):
        if value not in choices:
            raise InputError(f"no {name} {value!r}; choose from {', '.join(choices)}")
    pictures = pair_pictures(truth, found)
    if level == "line":
        pictures = [(labels, words and joined(words, threshold)) for labels, words in pictures]
    return Evaluation(Scene(pictures, shape, level), protocol, threshold)


def verdict(gain: dict[str, Any]) -> str:
    """What `Evaluation.gain_over` shows about hmean, in a sentence."""
    if "interval" not in gain:
        return "There are too few pictures to tell which is better."
    low, high = gain["interval"]["hmean"]
    if low <= 0 <= high:
        return "These pictures do not show which is better."
    return f"It is {'better' if low > 0 else 'worse'}, by more than chance explains."
