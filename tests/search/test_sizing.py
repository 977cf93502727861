import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from text_det2.search import sizing


@given(st.integers(1, 12_000), st.integers(1, 12_000))
def test_tiles_cover_the_picture_at_a_bounded_cost(width, height):
    tiles = shapely.box(*np.array(sizing.tiles(width, height)).T)
    assert shapely.union_all(tiles).equals(shapely.box(0, 0, width, height))
    assert shapely.area(tiles).max() <= sizing.TILE_PIXELS
    assert shapely.area(tiles).sum() <= 1.8 * width * height


@pytest.mark.parametrize(
    ("size", "scale"),
    [
        ((32, 20), 4),
        ((320, 240), 1.5),
        ((800, 533), 1.2),
        ((1280, 720), 1),
        ((2560, 1472), 0.5),
        ((9000, 6000), 1 / 3),
    ],
)
def test_small_pictures_are_enlarged_and_large_ones_reduced_within_limits(size, scale):
    assert sizing.first_scale(*size, 1.5) == pytest.approx(scale, abs=0.01)
