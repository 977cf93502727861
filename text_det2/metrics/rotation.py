"""Noticing an EXIF rotation from a picture's labels alone."""

import numpy as np
import shapely

from ..formats import ImageLabels
from ..formats.frames import header_of, moved
from ..geometry.polygons import bounding_box
from ..picture_files import EXIF_STEPS

_MOST_REGIONS = 200  # of a page's thousands
_LEAST_HMEAN = 0.4  # with less, a chance match would be taken for a rotation


def sign_of_rotation(truth: ImageLabels, found: ImageLabels) -> str | None:
    """Why labels in different frames seem to be of a rotated picture, if they do."""
    stored, upright = (truth, found) if truth.frame == "stored" else (found, truth)
    sized = upright if upright.width else stored
    if not (sized.width and sized.height and stored.regions):
        return None
    size = np.array([sized.width, sized.height])
    stored_boxes, upright_boxes = _boxes(stored), _boxes(upright)
    centres = (stored_boxes[:, :2] + stored_boxes[:, 2:]) / 2
    if sized is upright and (centres > size).any() and (centres <= size[::-1]).all():
        return "the stored labels fit it only when it is turned"
    if not upright.regions:
        return None

    tree = shapely.STRtree(shapely.box(*upright_boxes.T))
    sample = stored_boxes[:: -(-len(stored_boxes) // _MOST_REGIONS)]

    def hmean(orientation: int, width: int, height: int) -> float:
        corners = moved(sample.reshape(-1, 2), header_of(width, height, orientation), "upright")
        boxes = shapely.box(*corners.reshape(-1, 4).T)
        mine, theirs = tree.query(boxes)
        pairs = boxes[mine], tree.geometries[theirs]
        shared = shapely.area(shapely.intersection(*pairs))
        matched = np.unique(mine[3 * shared > shapely.area(pairs).sum(axis=0)])  # IoU above 0.5
        matches = len(matched) * len(stored_boxes) / len(sample)
        return 2 * matches / (len(stored_boxes) + len(upright_boxes))

    if (plain := hmean(1, *size)) < 0.5:
        # Stored labels may state the size of either frame.
        for width, height in [size] if sized is upright else [size, size[::-1]]:
            for orientation in EXIF_STEPS:
                if hmean(orientation, width, height) > max(2 * plain, _LEAST_HMEAN):
                    return "the two sets agree only when it is turned"
    return None


def _boxes(record: ImageLabels) -> np.ndarray:
    return np.array([bounding_box(region.polygon) for region in record.regions]).reshape(-1, 4)
