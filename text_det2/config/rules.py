"""What a key's value must be, so that a mistake is named before a run starts."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple


class Rule(NamedTuple):
    wording: str  # follows "must"
    holds: Callable[[Any], bool]


def _numbers(value: Any) -> list[float]:
    items = value if isinstance(value, list | tuple) else [value]
    return [item for item in items if isinstance(item, int | float)]


def _each(wording: str, holds: Callable[[float], bool]) -> Rule:
    return Rule(wording, lambda value: all(map(holds, _numbers(value))))


def one_of(*choices: str) -> Rule:
    return Rule(f"be one of {choices}", choices.__contains__)


def length(*counts: int) -> Rule:
    wording = f"list {' or '.join(map(str, counts))} numbers"
    return Rule(wording, lambda value: len(_numbers(value)) == len(value) in counts)


FINITE = _each("be finite and not negative", lambda number: 0 <= number < math.inf)
SHARE = _each("be from 0 to 1", lambda number: 0 <= number <= 1)
POSITIVE = _each("be above 0", lambda number: number > 0)
COUNT = _each("be whole and above 0", lambda number: isinstance(number, int) and number > 0)
SIXTEENS = _each("be multiples of 16", lambda number: number % 16 == 0)
RISING = Rule("have the lower number first", lambda value: list(value) == sorted(value))
DISTINCT = Rule("have two different numbers", lambda value: len(set(value)) != 1)
PAIR = length(2)
RAMP = length(0, 2), SHARE, RISING, DISTINCT
