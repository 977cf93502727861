"""Regions as lines of numbers: what the official scorers take, and two label layouts."""

from collections.abc import Iterable

import numpy as np
import shapely

from ..geometry.polygons import bounding_box, clockwise, outline, to_shapes
from ..geometry.quads import enclosing_rectangle, quad_of, start_at_top_left
from . import shapes
from .number_lines import quoted
from .records import DONT_CARE, Region


def quad_for(region: Region) -> np.ndarray:
    """The four points that stand for a region where quadrilaterals are scored."""
    if region.quad is not None:
        return region.quad
    if len(region.polygon) == 4:
        return region.polygon
    return start_at_top_left(quad_of(region.polygon)[None])[0]


def icdar2013(region: Region) -> str:
    return _line(np.rint(bounding_box(region.polygon)).astype(int))


def icdar2015(region: Region) -> str:
    """Four whole points, clockwise on screen after rounding."""
    return _line(clockwise(np.rint(quad_for(region))).astype(int).ravel())


def mlt(region: Region) -> str:
    return f"{icdar2015(region)},{1.0 if region.score is None else region.score:.6f}"


def ctw1500(region: Region) -> str:
    """Whole points, anticlockwise on screen, that do not cross."""
    return _line(_simple_anticlockwise(region.polygon).ravel())


def total_text(region: Region) -> str:
    """As `ctw1500`, but y before x."""
    return _line(_simple_anticlockwise(region.polygon)[:, ::-1].ravel())


def icdar2015_labels(region: Region) -> str:
    return f"{icdar2015(region)},{_text(region)}"


def polygons(region: Region) -> str:
    return f"{_line(shapes.flat(region.polygon))},{_text(region)}"


def _text(region: Region) -> str:
    return DONT_CARE if region.ignore else quoted(region.text or "") or '""'


def _line(numbers: Iterable) -> str:
    return ",".join(map(str, numbers))


def _simple_anticlockwise(polygon: np.ndarray) -> np.ndarray:
    """Rounding can make a sound polygon cross itself, and one crossing voids a submission."""
    points = np.rint(polygon)
    if len(points) < 3 or not shapely.is_valid(shapely.polygons(points)):
        snapped = outline(shapely.set_precision(to_shapes([polygon])[0], 1))
        if snapped is None:  # thinner than a pixel
            centre = shapely.multipoints(enclosing_rectangle(polygon)).convex_hull
            snapped = outline(shapely.set_precision(centre.buffer(1, cap_style="square"), 1))
        assert snapped is not None
        points = snapped
    return clockwise(points)[::-1].astype(int)
