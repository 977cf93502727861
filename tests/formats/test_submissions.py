import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from text_det2.formats import ImageLabels, Region, submissions, write_labels
from text_det2.geometry.polygons import signed_area

QUAD = np.array([[10.2, 20], [49.7, 20], [49.7, 30], [10.2, 30]])


@pytest.mark.parametrize(
    ("format", "file", "line"),
    [
        ("icdar2013", "res_img_1.txt", "10,20,50,30"),
        ("icdar2015", "res_img_1.txt", "10,20,50,20,50,30,10,30"),
        ("mlt", "res_img_1.txt", "10,20,50,20,50,30,10,30,0.250000"),
        ("ctw1500", "img_1.txt", "10,30,50,30,50,20,10,20"),
        ("total_text", "img_1.txt", "30,10,30,50,20,50,20,10"),
    ],
)
def test_worked_lines(tmp_path, caplog, format, file, line):
    regions = [Region(QUAD, score=0.25), Region(QUAD, ignore=True)]
    write_labels([ImageLabels("test/img_1.jpg", regions)], format, tmp_path)
    assert (tmp_path / file).read_text() == f"{line}\n"
    assert "1 are left out" in caplog.text


@given(st.lists(st.tuples(*[st.integers(0, 60)] * 2), min_size=1, max_size=8))
def test_the_official_input_checks_pass_for_any_outline(tenths):
    region = Region(np.array(tenths) / 10)
    quad, polygon = (
        np.array(write(region).split(","), int).reshape(-1, 2)
        for write in (submissions.icdar2015, submissions.ctw1500)
    )
    assert len(quad) == 4 and signed_area(quad) >= 0
    assert shapely.Polygon(polygon).is_valid and signed_area(polygon) < 0
