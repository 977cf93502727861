import cv2
import numpy as np
import pytest
import shapely

from text_det2.geometry.polygons import to_shapes


def test_turned_outlines_with_spikes_are_repaired_whole():
    rng = np.random.default_rng(0)
    polygons, areas = [], []
    for _ in range(3000):
        mask, angle = (rng.random((6, 10)) < 0.6).view(np.uint8), rng.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            polygons.append(contour[:, 0] @ turn + 150)
            areas.append(cv2.contourArea(contour))
    shapes = to_shapes(polygons)
    assert shapely.is_valid(shapes).all()
    assert shapely.area(shapes) == pytest.approx(areas, abs=0.01)
