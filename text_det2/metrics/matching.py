"""What a protocol hands to the scorer.

A protocol measures once, and leaves a function that matches any subset of the pairs. That is
what makes a score at every threshold cheap.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from .scene import Overlaps


class Pair(NamedTuple):
    """A region and a detection that might match, with a value for each side."""

    truth: int
    found: int
    recall: float  # the credit that a match would earn or, in the DetEval rules, σ
    precision: float  # likewise, or τ
    counted: bool = True
    close: bool = True  # ICDAR 2013's test of centres


class Match(NamedTuple):
    """Regions and detections that are matched, and the credit that they earn together."""

    truth: tuple[int, ...]
    found: tuple[int, ...]
    recall: float
    precision: float


@dataclass(frozen=True)
class Candidates:
    counted: np.ndarray  # (D,) which detections count
    pairs: list[Pair]
    match: Callable[[list[Pair]], list[Match]]
    # Where the protocol has one: the precision at each matched detection, from which AP is summed.
    # It takes the indices of the detections to rank, which may repeat, and a mask of the matched.
    ranked_precisions: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None


def select(overlaps: Overlaps, chosen: np.ndarray, *values: np.ndarray) -> list[Pair]:
    """The pairs that a mask or indices choose. With no values, a match earns 1 on each side."""
    columns = (overlaps.truth, overlaps.found, *(values or [np.ones(len(overlaps.truth))] * 2))
    return list(map(Pair, *(column[chosen].tolist() for column in columns)))


def first_fit(pairs: list[Pair]) -> list[Match]:
    """Match each pair, in order, whose two members are still free."""
    regions, detections, matches = set(), set(), []
    for pair in pairs:
        if pair.truth not in regions and pair.found not in detections:
            regions.add(pair.truth)
            detections.add(pair.found)
            matches.append(Match((pair.truth,), (pair.found,), pair.recall, pair.precision))
    return matches


def by_side(pairs: Iterable[Pair]) -> tuple[dict[int, list[Pair]], dict[int, list[Pair]]]:
    """The pairs of each region, and those of each detection, in their given order."""
    of_region, of_detection = defaultdict(list), defaultdict(list)
    for pair in pairs:
        of_region[pair.truth].append(pair)
        of_detection[pair.found].append(pair)
    return of_region, of_detection


class Ledger:
    """The matches so far, and who is still free."""

    def __init__(self) -> None:
        self.matches: list[Match] = []
        self._regions: set[int] = set()
        self._detections: set[int] = set()

    def free(self, pairs: list[Pair]) -> list[Pair]:
        return [
            p for p in pairs if p.truth not in self._regions and p.found not in self._detections
        ]

    def add(self, pairs: list[Pair], recall: float, precision: float) -> None:
        truth = tuple({pair.truth: None for pair in pairs})
        found = tuple({pair.found: None for pair in pairs})
        self._regions.update(truth)
        self._detections.update(found)
        self.matches.append(Match(truth, found, recall, precision))


def running_sum(values: Iterable[float]) -> float:
    """Added left to right, as the official scorers do. Python's `sum` is more exact than that."""
    return reduce(add, values, 0.0)


def precision_by_rank(hits: np.ndarray) -> np.ndarray:
    """The precision after each detection of a ranked list."""
    return np.cumsum(hits) / np.arange(1, len(hits) + 1)
