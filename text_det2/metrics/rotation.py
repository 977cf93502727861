"""Noticing an EXIF rotation from labels alone, where their picture is not at hand."""

import numpy as np
import shapely

from ..errors import InputError
from ..formats import ImageLabels
from ..formats.faults import logger
from ..formats.frames import header_of, moved
from ..formats.pictures import may_be_rotated
from ..geometry.overlap import overlaps
from ..geometry.polygons import upright_boxes
from ..pictures.exif import EXIF_STEPS

_MOST_REGIONS = 200  # of a page's thousands
_LEAST_HMEAN = 0.4
# One or two words match by chance in up to 1% of pictures, so it takes many such pictures.
_SURE_MATCHES = 3
_CHANCE_SHARE = 0.05


def refuse_hidden_rotation(pairs: list[tuple[ImageLabels, ImageLabels]]) -> None:
    """Stop if ground truth and detections that are still in two frames seem to be rotated."""
    unknown = [p for p in pairs if p[0].frame != p[1].frame and all(map(may_be_rotated, p))]
    signs = [(count, pair) for pair in unknown if (count := _signs_of_rotation(*pair))]
    if signs:
        count, (truth, found) = max(signs, key=lambda sign: sign[0])
        if count >= _SURE_MATCHES or len(signs) > _CHANCE_SHARE * len(pairs):
            raise InputError(
                f"The picture {found.name or truth.name!r} is not found, and its ground truth fits "
                "the detections only with an EXIF rotation. Name the folder of pictures with "
                f"--images or, if none is rotated, give --frame {found.frame}"
            )
    if unsized := [truth for truth, found in unknown if not (truth.width or found.width)]:
        logger.warning(
            "%d of the pictures, such as %r, are not at hand, and no size is stated. If any has "
            "an EXIF rotation, name their folder with --images.",
            len(unsized),
            unsized[0].name,
        )


def _signs_of_rotation(truth: ImageLabels, found: ImageLabels) -> float:
    """How many regions show that the picture is rotated."""
    stored, upright = (truth, found) if truth.frame == "stored" else (found, truth)
    sized = upright if upright.width else stored
    if not (sized.width and sized.height and stored.regions):
        return 0
    size = np.array([sized.width, sized.height])
    stored_boxes = upright_boxes([region.polygon for region in stored.regions])
    centres = (stored_boxes[:, :2] + stored_boxes[:, 2:]) / 2
    if sized is upright and (centres > size).any() and (centres <= size[::-1]).all():
        return np.inf  # they lie outside it unless it is turned

    targets = shapely.box(*upright_boxes([region.polygon for region in upright.regions]).T)
    sample = stored_boxes[:: 1 + len(stored_boxes) // _MOST_REGIONS]

    def matches(orientation: int, width: int, height: int) -> float:
        corners = moved(sample.reshape(-1, 2), header_of(width, height, orientation), "upright")
        boxes = shapely.box(*corners.reshape(-1, 4).T)
        regions, others, shared = overlaps(boxes, targets)
        # An IoU above 0.5.
        is_match = 3 * shared > shapely.area(boxes[regions]) + shapely.area(targets[others])
        return len(np.unique(regions[is_match])) * len(stored_boxes) / len(sample)

    plain = matches(1, *size)
    if 2 * plain >= len(stored_boxes):
        return 0
    sizes = [size] if sized is upright else [size, size[::-1]]  # stored labels may state either
    best = max(matches(orientation, *size) for size in sizes for orientation in EXIF_STEPS)
    hmean = 2 * best / (len(stored_boxes) + len(targets))
    return best if best > 2 * plain and hmean > _LEAST_HMEAN else 0
