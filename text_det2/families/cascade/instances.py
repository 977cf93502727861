"""What IA-CNN is shown for a centre line, and how its instances become words."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ...geometry.frames import box_frames, frame_sides, quad_frames, with_sides
from ...geometry.groups import connected_groups
from ...geometry.instance import TextInstance
from ...geometry.pieces import share_letters
from ...geometry.polygons import to_shapes, upright_boxes
from ...geometry.quads import enclosing_rectangle
from ...geometry.suppression import NESTED, Sighting, keep_best, united
from ...geometry.windows import FRACTION_BITS, Window, fixed_point
from .centre_lines import Line

_ELONGATED = 1.3  # the line of a single letter is a dot, and has no direction
_NARROWEST = 1.5  # a short word's crop is widened to this shape, rather than stretched
_PAGE_WORDS = 40  # on a sign, whole words overlap too


@dataclass(frozen=True)
class InstanceFinder:
    """See the keys of `MODEL.CASCADE.INSTANCES` for the fields."""

    crop_size: Sequence[int]
    margins: Sequence[float]
    merge_overlap: float
    crowd: int = 0
    long_overlap: float = 0.0

    def windows(self, polygons: Sequence[np.ndarray], heights: Sequence[float]) -> list[Window]:
        """The crops, of `crop_size`, around the lines that `polygons` surround."""
        rectangles = np.reshape([enclosing_rectangle(points) for points in polygons], (-1, 4, 2))
        frames = quad_frames(rectangles, 0)
        long, short = frame_sides(frames).T
        dots = np.flatnonzero(long < _ELONGATED * short)
        boxes = upright_boxes([polygons[index] for index in dots])
        frames[dots] = box_frames(boxes + np.array([0, 0, 1e-3, 1e-3]))
        sides = frame_sides(frames) + 2 * np.outer(heights, self.margins)
        sides[:, 0] = np.maximum(sides[:, 0], _NARROWEST * sides[:, 1])
        shape = self.crop_size[0], self.crop_size[1]
        return [Window(frame, shape) for frame in with_sides(frames, sides)]

    def merged(self, words: Sequence[TextInstance], lines: Sequence[Line]) -> list[TextInstance]:
        """One word from the instances that pieces of one centre line gave."""
        if len(words) < 2:
            return list(words)
        shapes = to_shapes([word.polygon for word in words])
        cores = to_shapes([line.polygon for line in lines])
        blocks, areas = np.array([line.block for line in lines]), shapely.area(shapes)
        a, b = shapely.STRtree(shapes).query(shapes, predicate="intersects")
        a, b = (side[(a < b) & (blocks[a] == blocks[b])] for side in (a, b))
        shared = shapely.area(shapely.intersection(shapes[a], shapes[b]))
        same = shared > self.merge_overlap * np.minimum(areas[a], areas[b])
        # A crop around half a line shows only part of the other half, so these overlap little.
        same |= shapely.intersects(shapes[a], cores[b]) & shapely.intersects(shapes[b], cores[a])
        if self.long_overlap and len(words) >= _PAGE_WORDS:
            pairs = np.stack([word.quad for word in words])[np.column_stack([a, b])]
            same |= share_letters(pairs, shared, self.long_overlap)
        sightings = [
            Sighting(united([words[member] for member in group]), blocks[group[0]])
            for group in connected_groups(len(words), zip(a[same], b[same], strict=True))
        ]
        return keep_best(sightings, [sighting.word.score for sighting in sightings], NESTED)


def with_line(crop: np.ndarray, window: Window, polygon: np.ndarray) -> np.ndarray:
    """IA-CNN's (H, W, 4) input: the crop, and 255 on the line in a fourth channel."""
    line = np.zeros(window.shape, np.uint8)
    cv2.fillPoly(line, [fixed_point(window.of_points(polygon))], (255,), shift=FRACTION_BITS)
    return cv2.merge([crop, line])
