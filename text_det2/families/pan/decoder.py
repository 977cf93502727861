"""PAN R-CNN's decoding: threshold, skewed NMS, refinement, masks for the survivors, polygons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ...geometry.arrays import Array
from ...geometry.frames import box_frames, quad_frames
from ...geometry.instance import TextInstance
from ...geometry.masks import mask_outline
from ...geometry.nms import skewed_nms
from ...geometry.overlap import overlaps, quad_iou
from ...geometry.polygons import bounding_box, signed_area
from ...geometry.quads import make_convex, side_lengths
from ..family import SURE, Look
from .context import in_context
from .rescue import rescue
from .text_map import TextMap

MaskStage = Callable[[np.ndarray], np.ndarray]  # (N, 2, 3) frames to (N, H, W) probabilities
RefineStage = Callable[[np.ndarray], Sequence[np.ndarray]]  # frames to quads and scores

_MASK_BATCH, _REFINER_BATCH = 32, 64  # these bound the stages' memory on a dense page
_SETTLED_IOU = 0.8  # of a quad with its refinement, from which it needs no further pass
_LEAST_SCORE = 0.45
_PAGE_WORDS = (12, 40)  # sure words in a view, between which it becomes more and more a page
_COVERED = 0.6  # a quad with more of its area under better ones shows nothing new,
_NESTED = 0.5  # unless it is this much thinner than they are, as inside an arc


@dataclass(frozen=True)
class QuadDecoder:
    """Turns the quad head's raw output for one picture into words."""

    nms_threshold: float
    mask_frame: str  # pool each mask in the quad's upright "box", or in the "quad" itself
    mask_margin: float
    mask_min_thickness: float  # a thinner quad has no room for a curve, and is the outline
    straight_fill: float  # so is a quad that its mask fills further than this, unless 0
    refined_scores: Sequence[float]  # only quads that score between these are refined
    refiner_nms_threshold: float  # looser than the last NMS, since the quads have yet to move
    refiner_passes: int
    refiner_weight: float  # in a geometric mean of the two scores
    text_weight: float  # of the text map's score, in a geometric mean with the quad's
    page_power: float  # scores are raised to this in a view with many sure words
    page_margin: float  # and straight words grow by this many heights on each side
    rescued_fit: float  # stands for the quad's score in a word from the map alone

    def frames(self, quads: Array) -> Array:
        """The frames in which the masks of (N, 4, 2) quads are predicted."""
        if self.mask_frame == "quad":
            return quad_frames(quads, self.mask_margin)
        return box_frames(bounding_box(quads))

    def __call__(
        self,
        quads: np.ndarray,
        scores: np.ndarray,
        threshold: float,
        masks: MaskStage | None,
        refine: RefineStage | None = None,
        text_map: TextMap | None = None,
    ) -> Look:
        """`finish` has yet to clip the words and make them valid."""
        if refine is not None:
            least = min(threshold, self.refined_scores[0])
            quads, scores = _survivors(quads, scores, least, self.refiner_nms_threshold)
            quads, scores = self._refined(quads, scores, refine)
        if text_map is None:
            quads, scores = _survivors(quads, scores, threshold, self.nms_threshold)
            return Look(self._outlined(quads, scores, masks))
        # The threshold comes last, so that a word and its score do not depend on it.
        least = min(threshold ** (1 / self.page_power), _LEAST_SCORE)
        quads, scores = self._on_text(quads, scores, text_map, least)
        words = self._outlined(quads, scores, masks)
        if self.rescued_fit:
            words = rescue(words, text_map, self.text_weight, self.rescued_fit, least)
        page_share = np.interp((scores >= SURE).sum(), _PAGE_WORDS, (0, 1)).item()
        words = in_context(words, page_share, self.page_power, self.page_margin)
        return Look([word for word in words if word.score >= threshold], text_map.traces())

    def _on_text(
        self, quads: np.ndarray, fits: np.ndarray, text_map: TextMap, threshold: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The quads that score `threshold` by text and fit together, and no better one hides."""
        usable = np.isfinite(quads).all(axis=(1, 2))
        quads, fits = make_convex(quads[usable]), fits[usable]
        text = text_map.text_scores(quads)
        scores = text**self.text_weight * fits ** (1 - self.text_weight)
        passing = np.flatnonzero((scores >= threshold) & (signed_area(quads) >= 1))
        kept = passing[skewed_nms(quads[passing], scores[passing], self.nms_threshold)]
        kept = kept[_uncovered(quads[kept])]
        return quads[kept], scores[kept]

    def _outlined(
        self, quads: np.ndarray, scores: np.ndarray, masks: MaskStage | None
    ) -> list[TextInstance]:
        polygons = list(quads)
        if masks is not None:
            thick = np.flatnonzero(side_lengths(quads)[1] >= self.mask_min_thickness)
            for start in range(0, len(thick), _MASK_BATCH):
                batch = thick[start : start + _MASK_BATCH]
                frames = self.frames(quads[batch])
                for index, mask, frame in zip(batch, masks(frames), frames, strict=True):
                    polygon = mask_outline(mask, frame)
                    if polygon is not None and not self._fills(polygon, quads[index]):
                        polygons[index] = polygon
        return list(map(TextInstance, polygons, quads, scores.tolist()))

    def _fills(self, polygon: np.ndarray, quad: np.ndarray) -> bool:
        """Whether a mask only rounds off its quad's corners, which may hold ink."""
        return bool(0 < self.straight_fill * signed_area(quad) < abs(signed_area(polygon)))

    def _refined(
        self, quads: np.ndarray, scores: np.ndarray, refine: RefineStage
    ) -> tuple[np.ndarray, np.ndarray]:
        (low, high), weight, quads = self.refined_scores, self.refiner_weight, quads.copy()
        moving, refined = np.flatnonzero((low <= scores) & (scores <= high)), scores.copy()
        for _ in range(self.refiner_passes):
            before = quads[moving]
            for start in range(0, len(moving), _REFINER_BATCH):
                batch = moving[start : start + _REFINER_BATCH]
                quads[batch], refiner_scores = refine(quad_frames(quads[batch], 0))
                refined[batch] = scores[batch] ** (1 - weight) * refiner_scores**weight
            moving = moving[quad_iou(before, make_convex(quads[moving])) < _SETTLED_IOU]
        return quads, refined


def _survivors(
    quads: np.ndarray, scores: np.ndarray, least_score: float, nms_threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    usable = (scores >= least_score) & np.isfinite(quads).all(axis=(1, 2))
    quads, scores = make_convex(quads[usable]), scores[usable]
    kept = skewed_nms(quads, scores, nms_threshold)
    kept = kept[signed_area(quads[kept]) >= 1]
    return quads[kept], scores[kept]


def _uncovered(quads: np.ndarray) -> np.ndarray:
    """Which of the quads, best first, are no part of better ones and do not span them.

    By IoU a word's end, or a box around three words, hardly overlaps any one word.
    """
    shapes, thickness = shapely.polygons(quads), side_lengths(quads)[1]
    worse, better, shared = overlaps(shapes, shapes)
    counts = (better < worse) & (thickness[worse] > _NESTED * thickness[better])
    room = (_COVERED * shapely.area(shapes)).tolist()
    for first, second, area in zip(
        *(v[counts].tolist() for v in (worse, better, shared)), strict=True
    ):
        room[first] -= area * (room[second] > 0)
    return np.array(room) > 0
