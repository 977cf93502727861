"""Precision and recall at every threshold, and how far chance could move a score."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..geometry.groups import connected_groups
from .matching import Candidates, Pair
from .scene import ratio

RESAMPLES = 1000
# A tangle of overlapping words with more scores than this is matched at this many, evenly spread.
_MOST_LEVELS = 64


class Curve(NamedTuple):
    """A point for each distinct score, by falling score. The figures run from 0 to 100."""

    thresholds: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    hmean: np.ndarray

    def best_threshold(self) -> float:
        """The roundest number that keeps just the detections of the best point."""
        best = int(self.hmean.argmax())
        lowest_kept = float(self.thresholds[best])
        is_last = best + 1 == len(self.thresholds)
        dropped = lowest_kept - 0.01 if is_last else float(self.thresholds[best + 1])
        for digits in range(10):
            rounded = math.floor(lowest_kept * 10**digits) / 10**digits
            if dropped < rounded <= lowest_kept:
                return rounded
        return lowest_kept


def figures(totals: np.ndarray) -> np.ndarray:
    """Precision, recall and hmean from (4, ...) credits and counts, precision's before recall's."""
    precision, recall = ratio(totals[0], totals[2]), ratio(totals[1], totals[3])
    return 100 * np.array([precision, recall, ratio(2 * precision * recall, precision + recall)])


def sweep(candidates: Candidates, scores: np.ndarray, counted_regions: int) -> Curve:
    """Lower the threshold through every score, matching again only where a detection enters."""
    thresholds, levels = np.unique(-scores, return_inverse=True)
    level_of = levels.tolist()
    precision_gains, recall_gains = [0.0] * len(thresholds), [0.0] * len(thresholds)
    for group in _connected(candidates.pairs):
        steps = sorted({level_of[pair.found] for pair in group})
        precision = recall = 0.0
        for level in steps[:: -math.ceil(len(steps) / _MOST_LEVELS)][::-1]:
            precision_gains[level] -= precision
            recall_gains[level] -= recall
            precision = recall = 0.0
            for match in candidates.match([p for p in group if level_of[p.found] <= level]):
                precision += match.precision
                recall += match.recall
            precision_gains[level] += precision
            recall_gains[level] += recall
    entering = np.bincount(levels, candidates.counted, len(thresholds))
    totals = np.cumsum([precision_gains, recall_gains, entering], axis=1)
    return Curve(-thresholds, *figures(np.vstack([totals, [counted_regions] * len(thresholds)])))


def _connected(pairs: list[Pair]) -> list[list[Pair]]:
    """The pairs in groups that share no region or detection, each in the given order."""
    first_region: dict[int, int] = {}
    links = [(first_region.setdefault(pair.found, pair.truth), pair.truth) for pair in pairs]
    regions = connected_groups(1 + max((pair.truth for pair in pairs), default=-1), links)
    leaders = {region: group[0] for group in regions for region in group}
    groups = defaultdict(list)
    for pair in pairs:
        groups[leaders[pair.truth]].append(pair)
    return list(groups.values())


def resamplings(count: int) -> Iterator[np.ndarray]:
    """How often each of `count` pictures is drawn, in each of the bootstrap's seeded samples."""
    generator = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield np.bincount(generator.integers(count, size=count), minlength=count)


def interval(samples: np.ndarray | list[float]) -> np.ndarray:
    """The (..., 2) middle 95% of (..., RESAMPLES) values."""
    return np.percentile(samples, [2.5, 97.5], axis=-1).T


def bootstrap(totals: np.ndarray) -> np.ndarray:
    """(3, RESAMPLES) `figures` from (4, pictures) totals. Each call draws the same pictures."""
    resampled = [totals @ draws for draws in resamplings(totals.shape[1])]
    return figures(np.array(resampled).T)
