import numpy as np
import pytest
import torch

from text_det2.geometry import quads as on_arrays
from text_det2.geometry.frames import quad_frames
from text_det2.geometry.overlap import quad_iou
from text_det2.geometry.polygons import signed_area
from text_det2.modeling.pan_rcnn.convex import make_convex


@pytest.mark.parametrize("seed", range(3))
def test_tensors_get_the_geometry_that_arrays_get(seed):
    quads = np.random.default_rng(seed).uniform(0, 100, (600, 4, 2))
    expected, found = on_arrays.make_convex(quads), make_convex(torch.tensor(quads))
    # An acute triangle has three least rectangles, so only their areas can be compared.
    assert signed_area(found).numpy() == pytest.approx(signed_area(expected), rel=1e-4)
    assert np.median(quad_iou(found.numpy(), expected)) > 0.999
    arrays = found.numpy()
    assert quad_frames(found, 0.2).numpy() == pytest.approx(quad_frames(arrays, 0.2))
    assert quad_iou(found, found.flip(0)).numpy() == pytest.approx(quad_iou(arrays, arrays[::-1]))
