import numpy as np
import pytest
import shapely

from text_det2.geometry.polygons import to_shapes
from text_det2.metrics.areas import shared_areas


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
