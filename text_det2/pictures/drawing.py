"""Results drawn on a picture."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ..geometry.polygons import text_heights
from ..geometry.windows import FRACTION_BITS, fixed_point

_SMALL_PRINT = 24  # pixels of height, below which the lines of a page leave no room for an edge


def draw_outlines(image: np.ndarray, polygons: Sequence[np.ndarray]) -> np.ndarray:
    """A copy of an RGB picture with green outlines around the text, and never over it.

    An outline is as thick as its text's size allows. Large ones are edged in black, to show on any
    colour.
    """
    drawing = image.copy()
    widest = max(1, round(max(image.shape[:2]) / 900))
    for points in polygons:
        shape = shapely.Polygon(points)
        height = text_heights(shape)
        width = int(np.clip(height // _SMALL_PRINT, 1, widest))
        strokes = [((0, 0, 0), width + 1), ((0, 255, 80), width)]
        if height < _SMALL_PRINT:
            strokes = [((0, 200, 60), 1)]
        around = shape.buffer(strokes[0][1] / 2 + 0.5, join_style="mitre", mitre_limit=2)
        paths = [
            fixed_point(shapely.get_coordinates(part.exterior))
            for part in shapely.get_parts(around)
        ]
        for colour, thickness in strokes:
            cv2.polylines(drawing, paths, True, colour, thickness, cv2.LINE_AA, FRACTION_BITS)
    for points in polygons:  # a neighbour's outline may have crossed it
        corner = np.floor(points.min(axis=0)).clip(0).astype(int)
        right, bottom = np.ceil(points.max(axis=0)).astype(int)
        window = np.s_[corner[1] : bottom, corner[0] : right]
        if (inside := np.zeros(image[window].shape[:2], np.uint8)).size:
            cv2.fillPoly(inside, [fixed_point(points - corner)], 1, shift=FRACTION_BITS)
            np.copyto(drawing[window], image[window], where=inside[..., None] > 0)
    return drawing


def draw_blocks_and_lines(
    image: np.ndarray, blocks: np.ndarray, lines: Sequence[np.ndarray]
) -> np.ndarray:
    """A copy of an RGB picture, blue as far as the (H, W) bytes of `blocks` say, with red lines."""
    tint = blocks * np.float32(0.5 / 255)
    drawing = cv2.blendLinear(np.full_like(image, (0, 110, 255)), image, tint, 1 - tint)
    for points in lines:
        cv2.fillPoly(drawing, [fixed_point(points)], (255, 40, 0), cv2.LINE_AA, FRACTION_BITS)
    return drawing
