"""Marks on a plain ground that could be letters. They come from the pixels, with no model."""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from ..geometry.groups import connected_groups

# Steps between neighbouring pixels, in grey levels. A mark is a patch of faint and sharp ones.
FAINT, _SHARP = 10, 28
_TALLEST = 64  # pixels; larger letters are left to the model
_SPECK = 7  # pixels of height, with the patch's rim, below which a mark is a dot or a dash
_LEAST_FILL = 0.3  # of its box: a button's or a cell's frame fills less
_SPACE = 0.15  # of a row's height, between the rims of two words
_BAND = 2048  # rows at a time, which bounds the memory


def find_marks(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 4) boxes of an RGB picture's marks, and which of them are large enough for a letter.

    Close letters form one mark. In a photograph or on noisy paper there are few.
    """
    bands = []
    for top in range(0, len(image), _BAND):
        start = max(top - 1, 0)
        boxes = _boxes(image[start : top + _BAND + _TALLEST + 1]) + np.array([0, start, 0, start])
        bands.append(boxes[(top <= boxes[:, 1]) & (boxes[:, 1] < top + _BAND)])
    boxes = np.concatenate(bands).astype(float)
    return boxes, boxes[:, 3] - boxes[:, 1] >= _SPECK


def rows_through(boxes: np.ndarray, is_chosen: np.ndarray) -> Iterator[np.ndarray]:
    """Each row of several marks that holds a chosen one, as the (K, 4) boxes of its words."""
    heights = boxes[:, 3:] - boxes[:, 1:2]
    reach = shapely.box(*(boxes + heights * np.array([-0.5, 0.3, 0.5, -0.3])).T)
    for group in connected_groups(len(boxes), shapely.STRtree(reach).query(reach).T.tolist()):
        if len(group) > 1 and is_chosen[group].any():
            lefts, tops, rights, bottoms = boxes[group][boxes[group, 0].argsort()].T
            rights, top, bottom = np.maximum.accumulate(rights), tops.min(), bottoms.max()
            is_space = lefts[1:] - rights[:-1] > _SPACE * (bottom - top)
            ends = lefts[np.append(True, is_space)], rights[np.append(is_space, True)]
            yield np.array([(left, top, right, bottom) for left, right in zip(*ends, strict=True)])


def _boxes(image: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3))))
    steps = cv2.max(cv2.max(red, green), blue)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((steps > FAINT).view(np.uint8))
    is_sharp = np.bincount(labels[steps > _SHARP], minlength=count) > 0
    left, top, width, height, area = stats.T
    is_rule = (height < _SPECK) & (width > 4 * _SPECK)
    is_mark = is_sharp & ~is_rule & (height <= _TALLEST) & (area >= _LEAST_FILL * width * height)
    return np.column_stack([left, top, left + width, top + height])[is_mark]
