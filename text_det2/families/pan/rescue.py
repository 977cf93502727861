"""Mending words by the text map, where the boxes miss its text, cut it short or break it up."""

from collections.abc import Sequence
from itertools import compress

import cv2
import numpy as np
import shapely

from ...geometry.groups import connected_groups
from ...geometry.instance import TextInstance
from ...geometry.overlap import overlaps
from ...geometry.pieces import is_long_line, share_letters
from ...geometry.polygons import outline, to_shapes
from ...geometry.quads import axes, box_corners, enclosing_rectangle
from ...geometry.suppression import united
from ...geometry.windows import FRACTION_BITS, fixed_point
from ..family import SURE
from .text_map import CORE, CORE_INSET, CORE_WIDTH, HEIGHTS, LOG_HEIGHT, STRIDE, TextMap

_CORE_SCORE = 0.55
# A word lies on a core if their common cells are this share of the word's, or of the core's.
_OF_WORD, _OF_CORE = 0.3, 0.6
_MOSTLY_BARE = 0.7
# In text heights.
_LEAST_BARE = 0.3  # of a core's length under no word, for its words to count as cut
_SHARED = 0.25  # of their lengths, for two words to have a letter in common
_BENT = 0.3  # a core that strays further from its axis gets a polygon


def rescue(
    words: list[TextInstance], text_map: TextMap, text_weight: float, fit: float, threshold: float
) -> list[TextInstance]:
    """The words, with each core that they do not account for added to them or made a word.

    Args:
        words: the best first.
        text_weight: of the map's text score, in a geometric mean with a word's fit.
        fit: that of a word made from a core alone, if the map is sure of the core.
        threshold: the least score of a core that counts.
    """
    is_core = (text_map.cells[CORE] > _CORE_SCORE).view(np.uint8)
    count, labels = cv2.connectedComponents(is_core)
    y, x = np.nonzero(is_core)
    order = labels[y, x].argsort(kind="stable")
    y, x = y[order], x[order]
    cores, owners = labels[y, x], _owners(words, is_core.shape)[y, x]
    values, points = text_map.cells[:, y, x], (np.column_stack([x, y]) + 0.5) * STRIDE

    areas, bare = np.bincount(cores, minlength=count), np.bincount(cores, owners < 0, count)
    text, core, log_heights = (np.bincount(cores, row, count) / areas.clip(1) for row in values)
    scores = text**text_weight * (fit * core) ** (1 - text_weight)
    in_heights = STRIDE**2 / (
        CORE_WIDTH * HEIGHTS.decode(log_heights) ** 2
    )  # the length of one cell
    bare_length, ends = bare * in_heights, areas.cumsum()

    # A word on a core scores no less than that core would without it.
    on_core, on_word = _links(cores, owners, areas)
    word_scores = np.array([word.score for word in words])
    raised = word_scores.copy()
    np.maximum.at(raised, on_word, scores[on_core])

    # Most cores have one word, which covers them. Only the others are looked at one by one.
    is_doubtful = (np.bincount(on_core, minlength=count) != 1) | (bare_length >= _LEAST_BARE)
    doubtful = np.flatnonzero(is_doubtful & (scores >= threshold) & (areas > 0))
    links = np.column_stack([on_core, on_word + count]).tolist()
    wanted, mended, is_kept = set(doubtful.tolist()), [], np.ones(len(words), bool)
    for group in connected_groups(count + len(words), links):
        if wanted.isdisjoint(group):
            continue
        on = [index for index in group if index < count]
        held = [index - count for index in group if index >= count]
        pieces, is_cut = [words[index] for index in held], bare_length[on].sum() >= _LEAST_BARE
        if not pieces:
            is_wrong = bare[on].sum() > _MOSTLY_BARE * areas[on].sum()
        elif len(pieces) == 1:
            is_wrong = is_cut
        else:
            is_broken = is_cut or (word_scores[held] >= SURE).sum() < 2
            is_wrong = is_broken and is_long_line(np.array([[p.quad for p in pieces]]))[0]
        if is_wrong:
            cells = np.concatenate([np.arange(ends[i] - areas[i], ends[i]) for i in on])
            score = float(raised[held].max(initial=scores[on].max()))
            mended.append(_word(points[cells], values[:, cells], pieces, score))
            is_kept[held] = False
    kept = [TextInstance(w.polygon, w.quad, s) for w, s in zip(words, raised.tolist(), strict=True)]
    return _joined([*compress(kept, is_kept), *mended])


def _joined(words: list[TextInstance]) -> list[TextInstance]:
    """Two words that share letters in one long line are pieces of one, unless both are sure."""
    quads = np.reshape([word.quad for word in words], (-1, 4, 2))
    shapes = shapely.polygons(quads)
    doubtful = np.flatnonzero([word.score < SURE for word in words])
    rows, others, shared = overlaps(shapes[doubtful], shapes)
    is_pair = doubtful[rows] != others
    pairs = np.column_stack([doubtful[rows], others])[is_pair]
    pairs = pairs[share_letters(quads[pairs], shared[is_pair], _SHARED)]
    groups = connected_groups(len(words), pairs.tolist())
    return [united([words[index] for index in group]) for group in groups]


def _owners(words: Sequence[TextInstance], shape: tuple[int, ...]) -> np.ndarray:
    """For each cell, the index of the best word that covers it, or -1."""
    owners = np.full(shape, -1, np.int32)
    points = fixed_point(np.concatenate([np.zeros((0, 2)), *(w.polygon for w in words)]) / STRIDE)
    ends = np.cumsum([0, *(len(word.polygon) for word in words)]).tolist()
    for index in reversed(range(len(words))):
        cv2.fillPoly(owners, [points[ends[index] : ends[index + 1]]], (index,), shift=FRACTION_BITS)
    return owners


def _links(
    cores: np.ndarray, owners: np.ndarray, areas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a core and a word that lies on it, as two arrays of indices."""
    pairs, shared = np.unique((owners * len(areas) + cores)[owners >= 0], return_counts=True)
    word, core = np.divmod(pairs, len(areas))
    lies_on = shared >= np.minimum(
        _OF_WORD * np.bincount(word, shared)[word], _OF_CORE * areas[core]
    )
    return core[lies_on], word[lies_on]


def _word(
    points: np.ndarray, values: np.ndarray, pieces: Sequence[TextInstance], score: float
) -> TextInstance:
    """The word that holds `pieces`, around a core with (K, 2) `points` and (3, K) `values`."""
    weights = values[CORE]
    height = float(HEIGHTS.decode(np.average(values[LOG_HEIGHT], weights=weights)))
    centre = np.average(points, axis=0, weights=weights)
    offsets = points - centre
    (minor, major), turn = np.linalg.eigh((offsets * weights[:, None]).T @ offsets)
    along = turn[:, 1]
    # The core of a letter or two has no direction of its own.
    if is_round := major <= 8 * minor or len(offsets) < 5:
        along = max(axes(pieces[0].quad), key=np.linalg.norm) if pieces else np.array([1.0, 0])
    turn = np.array([along, [-along[1], along[0]]]) / np.linalg.norm(along)
    u, v = (offsets @ turn.T).T

    if np.ptp(v) > (CORE_WIDTH + 2 * _BENT) * height and len(offsets) > 20:
        squares = shapely.box(*(points - STRIDE / 2).T, *(points + STRIDE / 2).T)
        band = shapely.coverage_union_all(squares).simplify(STRIDE)
        band = band.buffer((1 - CORE_WIDTH) / 2 * height, join_style="bevel")
        polygon = outline(shapely.union_all([band, *to_shapes([p.polygon for p in pieces])]))
        assert polygon is not None
        return TextInstance(polygon, enclosing_rectangle(polygon), score)

    end = CORE_INSET * height + STRIDE / 2
    box = np.array([u.min() - end, -height / 2, u.max() + end, height / 2])
    if is_round:
        box[1::2] = min(box[1], v.min() - 1.5 * end), max(box[3], v.max() + 1.5 * end)
    if pieces:
        corners = (np.stack([piece.quad for piece in pieces]) - centre) @ turn.T
        low, high = corners.min(axis=1), corners.max(axis=1)
        box[:2] = np.minimum(box[:2], [low[:, 0].min(), np.median(low[:, 1])])
        box[2:] = np.maximum(box[2:], [high[:, 0].max(), np.median(high[:, 1])])
    quad = box_corners(box) @ turn + centre
    return TextInstance(quad, quad, score)
