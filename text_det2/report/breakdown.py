"""Recall by the height, the angle and the curvature of the text."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.polygons import text_heights
from ..geometry.quads import axes, quad_of, start_at_top_left
from ..metrics.scene import Scene, ratio
from .errors import FOUND, Verdicts


class Band(NamedTuple):
    label: str
    words: int
    found: int


def recall_by_trait(scene: Scene, verdicts: Verdicts) -> dict[str, list[Band]]:
    """For each trait's title, the counted words in each of its bands and how many were found."""
    counted = np.flatnonzero(~scene.ignore)
    shapes, hits = scene.truth_shapes[counted], verdicts.truth[counted] == FOUND
    quads = np.array([quad_of(scene.truth[index]) for index in counted]).reshape(-1, 4, 2)
    along = np.abs(axes(start_at_top_left(quads))[0])
    hulls = shapely.area(shapely.convex_hull(shapes))
    traits = {
        "Text height, in pixels": (text_heights(shapes), (8, 16, 32, 64, 128)),
        "Angle from horizontal, in degrees": (
            np.degrees(np.arctan2(along[:, 1], along[:, 0])),
            (5, 15, 30, 60),
        ),
        "Curvature, as % of the convex hull left empty": (
            100 * ratio(hulls - shapely.area(shapes), hulls),
            (5, 15, 30),
        ),
    }
    return {title: _bands(values, edges, hits) for title, (values, edges) in traits.items()}


def _bands(values: np.ndarray, edges: tuple[int, ...], hits: np.ndarray) -> list[Band]:
    labels = [f"{low} to {high}" for low, high in pairwise(edges)]
    labels = [f"under {edges[0]}", *labels, f"{edges[-1]} or more"]
    bands = np.digitize(values.round(6), edges)
    return [
        Band(label, int((bands == number).sum()), int(hits[bands == number].sum()))
        for number, label in enumerate(labels)
    ]
