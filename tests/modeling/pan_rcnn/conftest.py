import numpy as np
import pytest
import torch
from detectron2.structures import Boxes, Instances, PolygonMasks

from text_det2.geometry.polygons import upright_boxes
from text_det2.geometry.quads import box_corners
from text_det2.modeling.pan_rcnn.batches import Truth


@pytest.fixture
def truth():
    """From each picture's words, as boxes or as polygons."""

    def make(*pictures, dont_care=()):
        labels = []
        for words in pictures:
            polygons = [np.array(word, float) for word in words]
            polygons = [box_corners(points) if points.ndim == 1 else points for points in polygons]
            masks = PolygonMasks([[points.ravel()] for points in polygons])
            boxes = Boxes(torch.tensor(upright_boxes(polygons)))
            labels.append(Instances((256, 256), gt_boxes=boxes, gt_masks=masks))
        return Truth.of(labels, [Boxes(torch.as_tensor(boxes)) for boxes in dont_care])

    return make
