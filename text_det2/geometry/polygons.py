"""Polygons: winding, size and repair."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely

from .arrays import Array, namespace

_REPAIR_GRID = 2.0**-16  # pixels


def signed_area(points: Array) -> Array:
    """Area of (..., K, 2) polygons, positive for those that run clockwise on screen."""
    points = points - points[..., :1, :]  # keeps the products small far from the origin
    x, y = points[..., 0], points[..., 1]
    return (x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(axis=-1) / 2


def clockwise(points: Array) -> Array:
    """The (..., K, 2) polygons running clockwise on screen, each from the same first point."""
    xp = namespace(points)
    turned = xp.concatenate([points[..., :1, :], xp.flip(points[..., 1:, :], (-2,))], axis=-2)
    return xp.where(signed_area(points)[..., None, None] < 0, turned, points)


def bounding_box(points: Array) -> Array:
    """Upright (..., 4) boxes, as left, top, right, bottom, of (..., K, 2) points."""
    xp = namespace(points)
    return xp.concatenate([xp.amin(points, -2), xp.amax(points, -2)], axis=-1)


def upright_boxes(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """The (N, 4) bounding boxes of polygons of any lengths."""
    return np.array([bounding_box(polygon) for polygon in polygons]).reshape(-1, 4)


def text_heights(shapes: np.ndarray) -> np.ndarray:
    """The short side of the rectangle with each shape's area and perimeter, so curves count too."""
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt(np.maximum(quarter**2 - shapely.area(shapes), 0))


def unrepaired_shapes(polygons: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Shapely shapes for (K, 2) polygons as they stand. Fewer than 3 points give an empty one."""
    shapes = np.full(len(polygons), shapely.Polygon(), dtype=object)
    usable = [index for index, points in enumerate(polygons) if len(points) >= 3]
    if usable:
        owners = np.repeat(np.arange(len(usable)), [len(polygons[index]) for index in usable])
        points = np.concatenate([polygons[index] for index in usable])
        shapes[usable] = shapely.polygons(shapely.linearrings(points, indices=owners))
    return shapes


def to_shapes(polygons: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Valid Shapely shapes for (K, 2) polygons. One without area gives an empty shape."""
    shapes = unrepaired_shapes(polygons)
    invalid = ~shapely.is_valid(shapes)
    # GEOS may botch a spike whose sides differ only by rounding, as in a mask's turned outline.
    snapped = shapely.set_precision(shapes[invalid], _REPAIR_GRID, mode="pointwise")
    shapes[invalid] = shapely.make_valid(
        shapely.set_precision(snapped, 0), method="structure", keep_collapsed=False
    )
    return shapes


def joined_pieces(pieces: Sequence[Sequence[float] | np.ndarray]) -> np.ndarray:
    """One (K, 2) outline for a word in pieces: their union, or their hull if they lie apart."""
    polygons = [np.array(piece, dtype=np.float64).reshape(-1, 2) for piece in pieces]
    if len(polygons) == 1:
        return polygons[0]
    union = shapely.union_all(to_shapes(polygons))
    whole = outline(union if isinstance(union, shapely.Polygon) else union.convex_hull)
    return np.concatenate(polygons) if whole is None else whole


def outline(shape: shapely.Geometry) -> np.ndarray | None:
    """The clockwise (K, 2) outline of a shape's largest piece, or None if it has no area."""
    if not isinstance(shape, shapely.Polygon):
        pieces = shapely.get_parts(shapely.get_parts(shape))
        shape = max(pieces, key=shapely.area, default=shapely.Polygon())
    if shape.area == 0:
        return None
    return clockwise(shapely.get_coordinates(shape.exterior)[:-1])


def outlines(shapes: np.ndarray) -> list[np.ndarray | None]:
    """`outline` of each shape, with the plain polygons among them done all at once."""
    plain = (shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON) & (
        shapely.area(shapes) > 0
    )
    rings = shapely.get_exterior_ring(shapely.orient_polygons(shapes[plain]))
    ends = shapely.get_num_points(rings).cumsum().tolist()
    points = shapely.get_coordinates(rings)
    cut = (points[start : end - 1] for start, end in pairwise([0, *ends]))
    return [next(cut) if plain[index] else outline(shape) for index, shape in enumerate(shapes)]
