"""Which pixels to fill, so that no text is left, or none that matches a pattern."""

from collections.abc import Sequence
from itertools import compress, groupby
from pathlib import Path

import cv2
import numpy as np
import shapely

from ..geometry.instance import TextInstance
from ..geometry.overlap import overlaps
from ..geometry.polygons import text_heights, to_shapes
from ..geometry.quads import box_corners
from ..geometry.windows import FRACTION_BITS, fixed_point
from ..layout.lines import join_line
from ..model_zoo import DEFAULT_MODEL
from ..runtime.detector import TextDetector
from ..runtime.result import TextResult
from .marks import FAINT, find_marks, rows_through
from .matching import compile_pattern, matching_words
from .reader import open_recogniser, read_found
from .recognition import UserFunction
from .result import ReadInstance, ReadResult

_DOUBTFUL = 0.5  # of the model's own threshold
_BESIDE_UNSURE = 0.2  # of the usual doubt, the most for a word next to one that is hidden for it
# In text heights.
_MARGIN = 0.2
_NEAR = 0.35  # from a fill to a mark that belongs to the same string
_BARE = 0.6  # squared, the area outside all that was read from which a box holds something else
_SHARED = 0.4  # squared, the area in two boxes from which they have a letter in common
_LEAST_MARGIN = 2.5  # pixels, for smoothed edges and the boxes of small print
_MOST_READ = 500  # marks in no box. Any more are hidden unread, which bounds the time.
_MOST_STEPS = 8  # from mark to mark


class Redactor:
    """Finds what to hide. Search with its `detector`, and call it with each result."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        match: Sequence[str] = (),
        reader: str | UserFunction = "rapidocr",
        language: str | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        """
        Args:
            match: regular expressions. Text stays only if it is read surely and matches none.
                Without any, all text is hidden and nothing is read.
            model, reader, language, device, threads: as for `TextReader`.
        """
        self._patterns = [compile_pattern(pattern) for pattern in match]
        self._recogniser = (
            open_recogniser(reader, language, device, threads, is_quick=False) if match else None
        )
        self.detector = TextDetector(model, device=device, threads=threads)
        self.detector.threshold *= _DOUBTFUL

    def __call__(self, found: TextResult) -> np.ndarray:
        """(H, W) booleans: the pixels to fill."""
        words, traces = self.detector.sweep(found.image)
        assert traces is not None
        boxes, is_letter = find_marks(found.image)
        marks, known = shapely.box(*boxes.T), _padded(found.instances)
        # Most traces lie on words, and would only fray the edges of their fills.
        is_known = _filled(found, known)
        traces = traces[~_is_on(is_known, traces.mean(axis=1))]
        if self._recogniser is None:
            texts = [*found.lines, *words, *_texts(traces)]
            hidden = np.concatenate([known, _padded(texts), marks[is_letter]])
            return _filled(found, _with_marks(hidden, marks))

        secret, shown = self._sorted(found, boxes[is_letter], _is_bare(marks[is_letter], known))
        unread = [*compress(words, _is_bare(_shapes(words), known)), *_texts(traces)]
        secret += [text for text in unread if not _is_blank(found.image, is_known, text)]
        is_shown = _is_on(_filled(found, _shapes(shown)), (boxes[:, :2] + boxes[:, 2:]) / 2)
        return _filled(found, _with_marks(_padded(secret), marks[~is_shown]))

    def _sorted(
        self, found: TextResult, marks: np.ndarray, is_loose: np.ndarray
    ) -> tuple[list[TextInstance], list[ReadInstance]]:
        """What to hide and what may stay, of the words and of the (N, 4) marks that are in none."""
        assert self._recogniser
        loose = _texts(box_corners(marks[is_loose]))
        lines = [*found.words_by_line, *([word] for word in found.specks + loose[:_MOST_READ])]
        read = read_found(self._recogniser, TextResult(found.image, lines), repr(found), 0)
        secret = matching_words(read, self._patterns) | _unsure(read, self._recogniser.trusted)
        # Where the boxes miss part of a string, none of its pieces may match.
        rows = [_texts(box_corners(row)) for row in rows_through(marks, is_loose)][:_MOST_READ]
        again = read_found(self._recogniser, TextResult(found.image, rows), repr(found), 1)
        secret |= matching_words(again, self._patterns)
        secret |= _sharing_letters(read.instances, [*secret])
        runs = (
            groupby(line, secret.__contains__) for line in read.words_by_line + again.words_by_line
        )
        joined = [join_line([*run]) for line in runs for is_secret, run in line if is_secret]
        shown = [word for word in read.instances if word.score and word not in secret]
        return [*secret, *joined, *loose[_MOST_READ:]], shown


def _unsure(read: ReadResult, trusted: float) -> set[ReadInstance]:
    """Words that may say anything. A script that the recogniser lacks can pass for "717"."""
    unsure = set()
    for line in read.words_by_line:
        doubts = np.array([1 if word.unread else 1 - word.confidence for word in line])
        is_unsure = doubts > 1 - trusted
        is_beside = np.convolve(is_unsure, [1, 1, 1])[1:-1] > 0
        unsure |= {*compress(line, is_beside & (doubts > _BESIDE_UNSURE * (1 - trusted)))}
    # A mark has no score. If it shows no letter either, it is an icon.
    return {word for word in unsure if word.score or any(map(str.isalnum, word.text))}


def _sharing_letters(words: list[ReadInstance], secret: list[ReadInstance]) -> set[ReadInstance]:
    """The words that lie over part of a secret one, as where its start was found twice."""
    shapes = _shapes(words)
    rows, _, shared = overlaps(shapes, _shapes(secret))
    return {words[row] for row in rows[shared > _SHARED * text_heights(shapes[rows]) ** 2]}


def _is_blank(image: np.ndarray, is_known: np.ndarray, text: TextInstance) -> bool:
    """Whether its box has one colour outside the known words, as the space between lines has."""
    left, top, right, bottom = (text.box + np.array([0, 0, 1, 1])).clip(0).astype(int)
    pixels = image[top:bottom, left:right][~is_known[top:bottom, left:right]]
    return not pixels.size or bool(np.ptp(pixels, axis=0).max() < FAINT)


def _texts(quads: np.ndarray) -> list[TextInstance]:
    return [TextInstance(quad, quad, 0.0) for quad in quads]


def _shapes(texts: Sequence[TextInstance]) -> np.ndarray:
    return to_shapes([text.polygon for text in texts])


def _padded(texts: Sequence[TextInstance]) -> np.ndarray:
    shapes = _shapes(texts)
    margins = np.nan_to_num(_MARGIN * text_heights(shapes)) + _LEAST_MARGIN
    return shapely.buffer(shapes, margins, join_style="mitre", mitre_limit=2)


def _is_bare(shapes: np.ndarray, covers: np.ndarray) -> np.ndarray:
    """Whether each shape has room for a letter outside the covers, or lies mostly outside."""
    rows, columns = shapely.STRtree(covers).query(shapes, "intersects")
    rests = shapes.copy()
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        rests[row] = rests[row].difference(covers[column])
    least = np.minimum(_BARE * text_heights(shapes) ** 2, shapely.area(shapes) / 2)
    return shapely.area(rests) > least


def _with_marks(hidden: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """With the marks that they touch or that go on from them: a box may cut a string short."""
    tree, newest, is_taken = shapely.STRtree(marks), hidden, np.zeros(len(marks), bool)
    for _ in range(_MOST_STEPS):
        reach = _NEAR * np.nan_to_num(text_heights(newest))[:, None] * np.array([-1, 0, 1, 0])
        near = np.unique(tree.query(shapely.box(*(shapely.bounds(newest) + reach).T))[1])
        newest = marks[near[~is_taken[near]]]
        is_taken[near] = True
    return np.concatenate([hidden, marks[is_taken]])


def _filled(found: TextResult, shapes: np.ndarray) -> np.ndarray:
    mask = np.zeros((found.height, found.width), np.uint8)
    for outline in shapely.get_exterior_ring(shapely.get_parts(shapes)):
        if len(points := shapely.get_coordinates(outline)):
            cv2.fillPoly(mask, [fixed_point(points)], (1,), shift=FRACTION_BITS)
    return mask.view(bool)


def _is_on(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = points.clip(0, np.array(mask.shape[::-1]) - 1).astype(int).T
    return mask[y, x]
