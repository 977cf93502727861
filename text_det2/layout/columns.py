"""Whether things that stand side by side are columns, each read whole, or the cells of rows."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

_NARROWEST_GUTTER = 0.4  # in text heights, as are the widths below
_PROSE_WIDTH, _PROSE_WORDS, _UNSPACED_WIDTH = 7, 3, 11
_FILL = 0.7  # of a column's width, by its ordinary line
_LEVEL = 0.35  # the most by which two lines of one row differ
_LEADING = 1.7  # the most from one line of a cell to the next
_LONG_LIST, CELL_LINES = 12, 4  # in lines


class Lines(NamedTuple):
    """Each line's place in the levelled page."""

    left: np.ndarray
    right: np.ndarray
    middle: np.ndarray  # from the top
    height: np.ndarray
    words: np.ndarray  # how many


def side_by_side(lines: Lines, block: np.ndarray) -> list[np.ndarray]:
    """A block's lines, parted at each empty channel from its top to its bottom."""
    block = block[lines.left[block].argsort(kind="stable")]
    gaps = lines.left[block[1:]] - np.maximum.accumulate(lines.right[block])[:-1]
    return np.split(block, np.flatnonzero(gaps > narrowest_gutter(lines, block)) + 1)


def narrowest_gutter(lines: Lines, block: np.ndarray) -> float:
    return _NARROWEST_GUTTER * _median(lines.height[block])


def _median(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2])  # NumPy's is slow on a few values


class _Stack(NamedTuple):
    left: float
    right: float
    line_count: int
    is_wide: bool
    is_prose: bool

    @classmethod
    def of(cls, lines: Lines, stack: np.ndarray) -> "_Stack":
        left, right = lines.left[stack].min(), lines.right[stack].max()
        widths, height = lines.right[stack] - lines.left[stack], _median(lines.height[stack])
        is_full = widths > _FILL * (right - left)
        is_spaced = _median(lines.words[stack][widths >= _median(widths)]) >= _PROSE_WORDS
        is_wide = right - left > height * (_PROSE_WIDTH if is_spaced else _UNSPACED_WIDTH)
        is_prose = is_wide and is_full.sum() >= max(2, 0.55 * len(stack))
        return cls(left, right, len(stack), is_wide and _median(widths) > 5 * height, is_prose)

    @property
    def width(self) -> float:
        return self.right - self.left


def _cell_middles(lines: Lines, stack: np.ndarray) -> np.ndarray:
    """(2, N): each line's middle, and that of its table cell if it is in one of a few lines."""
    middles = np.sort(lines.middle[stack])
    is_first = np.diff(middles, prepend=-np.inf) > _LEADING * _median(lines.height[stack])
    cells = is_first.cumsum() - 1
    counts = np.bincount(cells)
    centres = (np.bincount(cells, middles) / counts)[cells]
    return np.stack([middles, np.where(counts[cells] <= CELL_LINES, centres, middles)])


def _level_share(
    lines: Lines, stack: np.ndarray, other: np.ndarray, slack: float = _LEVEL
) -> float:
    """The share of a stack's lines that have a line or a cell of the other level with them."""
    middles, others = _cell_middles(lines, stack), np.sort(_cell_middles(lines, other).ravel())
    after = others.searchsorted(middles)
    neighbours = others[np.clip([after - 1, after], 0, len(others) - 1)]
    offsets = np.abs(neighbours - middles).min(axis=(0, 1))
    height = max(_median(lines.height[stack]), _median(lines.height[other]))
    return float((offsets < slack * height).mean())


def _is_index(lines: Lines, column: np.ndarray) -> bool:
    """Whether it is a long list of names, most with a number beside them."""
    height = _median(lines.height[column])
    rows = (np.diff(np.sort(lines.middle[column])) > _LEVEL * height).sum() + 1
    names = (lines.right[column] - lines.left[column] > 4 * height).sum()
    return bool(rows > 2 * _LONG_LIST and len(column) > 1.5 * rows and names > 0.7 * rows)


def _repeats(lines: Lines, stacks: list[np.ndarray], shapes: list[_Stack]) -> list[int]:
    """Where columns start, if each is as wide as the next and has rows of its own: an index."""
    lefts, rights = np.array([(shape.left, shape.right) for shape in shapes]).T
    for count in range(2, min(len(stacks), 4) + 1):
        starts = lefts.searchsorted(np.linspace(lefts[0], rights[-1], count + 1)[:-1]).tolist()
        if len({*starts, len(stacks)}) <= count:
            continue
        bounds = list(pairwise([*starts, len(stacks)]))
        widths = [rights[end - 1] - lefts[start] for start, end in bounds]
        if min(widths) > 0.93 * max(widths):
            first, second = (np.concatenate(stacks[start:end]) for start, end in bounds[:2])
            shares = _level_share(lines, first, second), _level_share(lines, second, first)
            # Rows may stay in step throughout, and then only the gap at a heading tells.
            are_lists = _is_index(lines, first) and _is_index(lines, second)
            if max(shares) < 0.92 or (are_lists and min(shares) < 0.98):
                return starts[1:]
    return []


def halves_of(lines: Lines, stacks: list[np.ndarray]) -> list[np.ndarray]:
    """The two halves of a long table that goes on beside its own top, or nothing."""
    for cut in range(max(len(stacks) // 2 - 1, 2), min(len(stacks) // 2 + 3, len(stacks) - 1)):
        a, b = np.concatenate(stacks[:cut]), np.concatenate(stacks[cut:])
        height = _median(lines.height[a])
        ours, theirs = (lines.left[half] - lines.left[half].min() for half in (a, b))
        widths = [np.ptp([lines.left[s], lines.right[s]]) for s in stacks[cut:]]
        # Only the shorter second half tells it from one table, and unlike columns from a grid.
        if (
            max(map(len, stacks[cut:])) >= _LONG_LIST
            and height < lines.middle[a].max() - lines.middle[b].max() < 4 * height
            and max(widths) > 2 * min(widths)
            and _aligned_share(ours, theirs, height) > 0.9
            and _aligned_share(theirs, ours, height) > 0.9
        ):
            return [a, b]
    return []


def _aligned_share(lefts: np.ndarray, others: np.ndarray, slack: float) -> float:
    others = np.sort(others)
    return float((others.searchsorted(lefts + slack) > others.searchsorted(lefts - slack)).mean())


def take_turns(lines: Lines, stacks: list[np.ndarray]) -> bool:
    """Whether one stack is empty where the next has lines, as the two sides of a chat are."""
    pairs = (sorted(pair, key=len) for pair in pairwise(stacks))
    return len(stacks) > 1 and all(_level_share(lines, a, b, slack=1) < 0.25 for a, b in pairs)


def columns_of(lines: Lines, stacks: list[np.ndarray]) -> list[np.ndarray]:
    """The stacks of `side_by_side`, with those that form one table joined again."""
    if len(stacks) == 1:
        return stacks
    shapes = [_Stack.of(lines, stack) for stack in stacks]
    gaps = [after.left - before.right for before, after in pairwise(shapes)]
    repeats = set(_repeats(lines, stacks, shapes))
    cuts = set(repeats)
    for index, pair in enumerate(pairwise(stacks)):
        # A receipt's prices drift from their items where the paper curls.
        heights = sorted(_median(lines.height[stack]) for stack in pair)
        are_figures = not shapes[index + 1].is_wide and heights[1] < 1.35 * heights[0]
        shorter, longer = sorted(pair, key=len)
        if not are_figures and _level_share(lines, shorter, longer) < 0.7:
            cuts.add(index + 1)
    # Between two columns may stand their bullets, but a table has a figure in most rows.
    most = max(map(len, stacks))
    has_figures = any(not shape.is_wide and shape.line_count > 0.45 * most for shape in shapes)
    for first, second in pairwise(i for i, shape in enumerate(shapes) if shape.is_wide):
        a, b = shapes[first], shapes[second]
        pair_off = (
            a.line_count == b.line_count
            and _level_share(lines, stacks[first], stacks[second]) > 0.9
        )
        is_cut = not repeats.isdisjoint(range(first + 1, second + 1))
        if not is_cut and _are_columns(a, b, pair_off, has_figures):
            cuts.add(first + 1 + int(np.argmax(gaps[first:second])))
    edges = [0, *sorted(cuts), len(stacks)]
    return [np.concatenate(stacks[start:end]) for start, end in pairwise(edges)]


def _are_columns(a: _Stack, b: _Stack, pair_off: bool, has_figures: bool) -> bool:
    """Of two wide stacks. The more they look like a table's, the more alike they must be."""
    likeness = min(a.width, b.width) / max(a.width, b.width)
    if a.is_prose and b.is_prose:
        return likeness > (0.85 if has_figures else 0.75 if pair_off else 0.4)
    if min(a.line_count, b.line_count) >= _LONG_LIST and likeness > 0.75 and not pair_off:
        return True
    if has_figures:
        return False
    ends_early = a.is_prose and b.line_count < 0.6 * a.line_count and b.width < 1.1 * a.width
    is_long = max(a.line_count, b.line_count) >= _LONG_LIST and likeness > 0.85
    return ends_early or ((a.is_prose or b.is_prose) and is_long)
