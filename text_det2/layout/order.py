"""Reading order: sections from the top, a section's columns from the left, a table row by row."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from .columns import (
    CELL_LINES,
    Lines,
    columns_of,
    halves_of,
    narrowest_gutter,
    side_by_side,
    take_turns,
)
from .frame import levelled

_LINE_CORE = 0.25  # of its height, above and below a line's middle: close lines overlap
_APART = 1.3  # in text heights, between a header or a footer and the columns
_DEEPEST = 6  # columns within columns, which bounds the time

type Spans = list[tuple[float, float]]


def in_reading_order(lines: Sequence[list[TextInstance]]) -> list[list[TextInstance]]:
    """The lines as they are read, with the page held so that its text runs rightwards."""
    if len(lines) < 2:
        return list(lines)
    return [lines[index] for index in _read(_measured(lines), np.arange(len(lines)), _DEEPEST)]


def _measured(lines: Sequence[list[TextInstance]]) -> Lines:
    quads, starts = levelled(lines)
    left, top, right, bottom = bounding_box(quads).T
    counts = np.diff(starts, append=len(quads))
    weights = right - left + 1e-9
    middle, height = (
        np.add.reduceat(values * weights, starts) / np.add.reduceat(weights, starts)
        for values in ((top + bottom) / 2, bottom - top)
    )
    left, right = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
    return Lines(left, right, middle, height, counts)


def _read(lines: Lines, block: np.ndarray, depth: int) -> Iterator[int]:
    for section in _sections(lines, block):
        if len(section) == 1:
            yield section[0]
            continue
        stacks = side_by_side(lines, section)
        if take_turns(lines, stacks):
            yield from _row_by_row(lines, [section])
            continue
        parts = columns_of(lines, stacks)
        if len(parts) == 1:
            parts = (
                _uncovered(lines, section, len(stacks))
                or _unfolded(lines, section, len(stacks))
                or _set_apart(lines, section)
            )
        if depth and len(parts) > 1:
            for part in parts:
                yield from _read(lines, part, depth - 1)
        else:
            yield from _row_by_row(lines, stacks)


def _uncovered(lines: Lines, section: np.ndarray, stack_count: int) -> list[np.ndarray]:
    """A section's top, columns and bottom, if a short line there hides one of its gutters."""
    bands = _bands(lines, section)
    for above, below in ((1, 0), (0, 1), (1, 1), (2, 0), (0, 2)) if len(bands) > 5 else ():
        end = len(bands) - below
        stacks = side_by_side(lines, np.concatenate(bands[above:end]))
        if len(stacks) > stack_count and len(columns := columns_of(lines, stacks)) > 1:
            return [*bands[:above], *columns, *bands[end:]]
    return []


def _unfolded(lines: Lines, section: np.ndarray, stack_count: int) -> list[np.ndarray]:
    """A section's headings and tables, if one of these is printed in two halves."""
    if stack_count < 4:
        return []
    is_long = lines.right[section] - lines.left[section] > 3 * lines.height[section]
    long = set(section[is_long].tolist())
    runs = groupby(_bands(lines, section), lambda band: len(band) == 1 and band[0] in long)
    pieces = [np.concatenate([*bands]) for _, bands in runs]
    parts = [part for p in pieces for part in halves_of(lines, side_by_side(lines, p)) or [p]]
    return parts if len(parts) > len(pieces) else []


def _set_apart(lines: Lines, section: np.ndarray) -> list[np.ndarray]:
    """A section, parted at spaces much wider than the rest: a part may have columns of its own."""
    order = section[lines.middle[section].argsort(kind="stable")]
    steps, height = np.diff(lines.middle[order]), np.median(lines.height[section])
    between_rows = steps[steps > height]
    if not len(between_rows):
        return [section]
    is_wide = steps > max(2 * np.median(between_rows), (2 + _APART) * height)
    return np.split(order, np.flatnonzero(is_wide) + 1)


def _bands(lines: Lines, block: np.ndarray) -> list[np.ndarray]:
    """A block's lines, parted at each empty channel from its left to its right."""
    core = _LINE_CORE * lines.height[block]
    order = (lines.middle[block] - core).argsort(kind="stable")
    middle, core = lines.middle[block[order]], core[order]
    is_clear = (middle - core)[1:] > np.maximum.accumulate(middle + core)[:-1]
    return np.split(block[order], np.flatnonzero(is_clear) + 1)


def _merged(spans: Spans, gutter: float) -> Spans:
    merged: Spans = []
    for left, right in sorted(spans):
        if merged and left - merged[-1][1] <= gutter:
            merged[-1] = (merged[-1][0], max(merged[-1][1], right))
        else:
            merged.append((left, right))
    return merged


def _sections(lines: Lines, block: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of bands with a channel down through them all, whatever the space between the bands."""
    bands, gutter = _bands(lines, block), narrowest_gutter(lines, block)
    spans = [list(zip(lines.left[b].tolist(), lines.right[b].tolist(), strict=True)) for b in bands]
    done = start = 0
    while start < len(bands):
        covered, end = _merged(spans[start], gutter), start + 1
        if len(covered) == 1 and end < len(bands) and _space(lines, *bands[start : end + 1]) < 0:
            covered, end = _merged(covered + spans[end], gutter), end + 1  # columns out of step
        if len(covered) == 1 or _is_running_head(lines, bands[start : start + 2]):
            start += 1
            continue
        while end < len(bands) and _keeps_a_channel(covered, spans[end], gutter):
            covered, end = _merged(covered + spans[end], gutter), end + 1
        # One column may start above the other.
        while start > done and _keeps_a_channel(covered, spans[start - 1], gutter):
            covered, start = _merged(covered + spans[start - 1], gutter), start - 1
        yield from bands[done:start]
        yield from _without_margins(lines, bands[start:end])
        done = start = end
    yield from bands[done:]


def _is_running_head(lines: Lines, bands: list[np.ndarray]) -> bool:
    """The space in it would pass for a channel, down beside lines that are ragged."""
    return len(bands) == 2 and len(bands[1]) == 1 and _space(lines, *bands) > _APART


def _keeps_a_channel(covered: Spans, added: Spans, gutter: float) -> bool:
    """Whether one of the channels between the covered spans stays open."""
    low, high = covered[0][1], covered[-1][0]
    return any(
        before[1] < high and after[0] > low
        for before, after in pairwise(_merged(covered + added, gutter))
    )


def _space(lines: Lines, upper: np.ndarray, lower: np.ndarray) -> float:
    """Between two bands, in text heights."""
    bottom = (lines.middle[upper] + lines.height[upper] / 2).max()
    top = (lines.middle[lower] - lines.height[lower] / 2).min()
    return (top - bottom) / min(lines.height[upper].min(), lines.height[lower].min())


def _without_margins(lines: Lines, bands: list[np.ndarray]) -> list[np.ndarray]:
    """A section, with a running head, or a footer or the next heading, apart from it."""
    head: list[np.ndarray] = []
    foot: list[np.ndarray] = []
    if len(bands) > 3 and _space(lines, *bands[:2]) > _APART and not _heads_columns(lines, bands):
        head, bands = bands[:1], bands[1:]
    while len(foot) < 2 and len(bands) > 3 and _space(lines, *bands[-2:]) > _APART:
        if len(bands[-1]) > 1 and _heads_columns(lines, bands[::-1]):
            break
        bands, foot = bands[:-1], bands[-1:] + foot
    return [*head, np.concatenate(bands), *foot]


def _heads_columns(lines: Lines, bands: list[np.ndarray]) -> bool:
    """Whether each line of the first band starts where some lines of the others do."""
    first, others = bands[0], np.sort(lines.left[np.concatenate(bands[1:])])
    left, slack = lines.left[first], lines.height[first]
    return bool((others.searchsorted(left + slack) - others.searchsorted(left - slack) > 1).all())


def _row_by_row(lines: Lines, stacks: list[np.ndarray]) -> list[int]:
    """A table's lines. A cell of several lines stays whole where rows are set further apart."""
    block = np.concatenate(stacks)
    stack = np.repeat(np.arange(len(stacks)), [len(stack) for stack in stacks])
    order = lines.middle[block].argsort(kind="stable")
    block, stack = block[order], stack[order]
    middle, height = lines.middle[block].tolist(), lines.height[block].tolist()
    firsts = [0]
    for index in range(1, len(block)):
        first = firsts[-1]
        if middle[index] - middle[first] > 0.6 * min(height[index], height[first]):
            firsts.append(index)
    counts = np.diff(firsts, append=len(block))
    level = np.arange(len(firsts)).repeat(counts)
    steps = np.diff(np.add.reduceat(middle, firsts) / counts)
    row = level.copy()
    if len(stacks) > 1 and len(steps):
        # Levels that lie closer than rows do are one row, if its last cell or its name is one line.
        is_apart = steps > 0.82 * np.sort(steps)[int(0.75 * len(steps))]
        for start, end in pairwise([0, *np.array(firsts[1:])[is_apart], len(block)]):
            cells = np.unique_counts(stack[start:end]).counts
            is_one = cells[-1] == 1 or (len(stacks) == 2 and cells[0] == 1)
            if is_one and cells.max() <= CELL_LINES:
                row[start:end] = row[start]
    return block[np.lexsort([lines.left[block], level, stack, row])].tolist()
