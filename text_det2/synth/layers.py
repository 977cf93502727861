"""Placing a layer of ink on a picture, in perspective."""

import cv2
import numpy as np
import shapely

from ..formats.records import Region
from ..geometry.polygons import bounding_box, outline
from ..geometry.quads import box_corners
from .chance import Colour, Rng


def shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def random_placement(
    rng: Rng, shape: tuple[int, ...], scale: float, angle: float, centre: np.ndarray
) -> np.ndarray:
    """A (3, 3) map that scales, shears, tilts and turns a layer, and moves it to `centre`."""
    height, width = shape[:2]
    cos, sin = np.cos(angle), np.sin(angle)
    lean = rng.normal(0, (0.12, 0.15, 0.25)).clip(-0.5, 0.5)
    shear_x, shear_y, tilt = lean * (rng.random() < 0.6)
    leaning = np.array([[1, shear_x, 0], [shear_y, 1, 0], [tilt / width, 0, 1]])
    turned = np.array([[cos * scale, -sin * scale, 0], [sin * scale, cos * scale, 0], [0, 0, 1]])
    return shift(*centre) @ turned @ leaning @ shift(-width / 2, -height / 2)


def project(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(np.float64), matrix)[0]


def in_frame(regions: list[Region], width: int, height: int) -> list[Region]:
    """Those that a picture of this size shows. Any that its edge cuts becomes don't-care."""
    frame, seen = shapely.box(0, 0, width, height), []
    for region in regions:
        if frame.covers(shape := shapely.Polygon(region.polygon)):
            seen.append(region)
        elif (part := outline(shapely.make_valid(shape) & frame)) is not None:
            seen.append(Region(part, ignore=True))
    return seen


def warp_layer(layer: np.ndarray, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`project` for pixels. OpenCV puts their centres at whole coordinates, labels at + 0.5."""
    return cv2.warpPerspective(layer, shift(-0.5, -0.5) @ matrix @ shift(0.5, 0.5), size)


def footprint(ink: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The (4, 2) corners of a placed layer."""
    return project(box_corners(np.array([0, 0, ink.shape[1], ink.shape[0]])), matrix)


def tint(image: np.ndarray, colour: Colour, weight: np.ndarray) -> np.ndarray:
    """`image` under `colour`, by (H, W) float32 weights from 0 to 1."""
    row = np.full_like(image[:1], colour)  # far quicker than filling every pixel from a tuple
    return cv2.blendLinear(row.repeat(len(image), axis=0), image, weight, 1 - weight)


def paint(
    image: np.ndarray, ink: np.ndarray, matrix: np.ndarray, colour: Colour, opacity: float = 1.0
) -> None:
    box = bounding_box(footprint(ink, matrix)) + np.array([0, 0, 1, 1])
    left, top, right, bottom = box.clip(0, np.tile(image.shape[1::-1], 2)).astype(int)
    if right > left and bottom > top:
        layer = warp_layer(ink, shift(-left, -top) @ matrix, (right - left, bottom - top))
        part = image[top:bottom, left:right]
        part[:] = tint(part, colour, layer * np.float32(opacity / 255))
