import numpy as np
import pytest
import shapely

from text_det2.geometry.overlap import quad_iou, shared_areas
from text_det2.geometry.polygons import to_shapes


@pytest.mark.parametrize(("grid", "offset"), [(5, 0), (5, 10**6), (3000, 0)])
def test_agrees_with_shapely_on_quads_of_every_kind(grid, offset):
    # A coarse grid gives many shared sides and corners, dents, crossings and flat quads.
    quads = np.random.default_rng(0).integers(grid, size=(2, 2000, 4, 2)) + float(offset)
    first, second = map(to_shapes, quads)
    expected = shapely.area(shapely.intersection(first, second))
    areas = shared_areas(first, second)
    np.testing.assert_allclose(areas, expected, atol=1e-5)
    assert not areas[expected == 0].any()


def test_whole_areas_are_exact():
    slanted = np.array([[0, 0], [6, 2], [5, 5], [-1, 3]], float) + 701
    half = np.array([[0, 0], [3, 1], [2, 4], [-1, 3]], float) + 701
    assert shared_areas(to_shapes([slanted]), to_shapes([half])).tolist() == [10]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_quad_slid_along_its_line_keeps_the_rest_of_its_area(word, dtype):
    rng = np.random.default_rng(0)
    low, high = [0, 0, 40, 10, -90], [2000, 2000, 200, 40, 90]
    quads = np.stack([word(*rng.uniform(low, high)).quad for _ in range(1200)])
    share = rng.random(len(quads)) ** 4
    slid = quads + share[:, None, None] * (quads[:, 1:2] - quads[:, :1])
    ious = quad_iou(quads.astype(dtype), slid.astype(dtype))
    assert ious == pytest.approx((1 - share) / (1 + share), abs=1e-4)


@pytest.mark.filterwarnings("error")
def test_a_quad_without_area_overlaps_nothing():
    point, line = np.zeros((4, 2)), np.array([[0, 0], [0, 5], [0, 5], [0, 0]])
    square = np.array([[-1, -1], [9, -1], [9, 9], [-1, 9]])
    ious = quad_iou(np.stack([point, line, point]), np.stack([point, square, square]))
    assert ious.tolist() == [0, 0, 0]
