import cv2
import numpy as np
import pytest

from text_det2.geometry.crops import straighten
from text_det2.geometry.quads import enclosing_rectangle, start_at_top_left


def test_an_upright_crop_is_the_pictures_own_pixels(word):
    image = np.random.default_rng(0).integers(256, size=(60, 100, 3), dtype=np.uint8)
    quad = word(50, 30, 40, 10).quad
    assert (straighten(image, quad, quad, 0.0) == image[25:35, 30:70]).all()
    assert (straighten(image, quad, quad, 0.2) == image[23:37, 28:72]).all()


@pytest.mark.parametrize("sign_of_bend", [1, -1])
def test_an_arc_comes_out_level_and_left_to_right(sign_of_bend):
    angles = np.linspace(-1.1, 1.1, 12)[:, None]
    rays = np.hstack([np.sin(angles), -sign_of_bend * np.cos(angles)])
    polygon = np.vstack([rays * 115, (rays * 85)[::-1]]) + 150
    image = np.zeros((300, 300, 3), np.uint8)
    cv2.fillPoly(image, [polygon.round().astype(np.int32)], (255, 255, 255))
    image[:, 150:, 0] = 0
    crop = straighten(image, polygon, start_at_top_left(enclosing_rectangle(polygon)[None])[0], 0)
    assert crop.shape[:2] == pytest.approx((30, 220), rel=0.15)
    assert (crop[..., 1] > 128).mean() > 0.9
    assert crop[:, :80, 0].mean() > 200 > 20 > crop[:, -80:, 0].mean()
