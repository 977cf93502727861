"""What the official scorers report on whole test sets."""

import json
from functools import cache

import pytest

from text_det2.formats import read_labels, write_labels
from text_det2.metrics import evaluate

read = cache(read_labels)


def test_every_official_figure(shared):
    folder = shared / "reference"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) >= 12
    for case in cases:
        truth = read(folder / case["gt"], role="truth")
        found = read(folder / case["results"], role="detections")
        summary = evaluate(truth, found, case["protocol"]).summary()
        for key in case.keys() & {"precision", "recall", "hmean", "ap"}:
            assert summary[key] / 100 == pytest.approx(case[key], abs=1e-6), (case["name"], key)
        for key in case.keys() & {"counted_gt", "counted_detections", "matches"}:
            assert summary[key] == case[key], (case["name"], key)


@pytest.mark.parametrize(
    ("truth", "found", "format", "layout", "hmean"),
    [
        ("icdar2015_gt", "icdar2015_pixellink", "icdar2015", None, 82.2702),
        ("total_text_gt", "total_text_baseline", "total_text", "yx", 74.9156),
    ],
)
def test_a_submission_keeps_its_score(shared, tmp_path, truth, found, format, layout, hmean):
    truth = read(shared / f"reference/{truth}.zip", role="truth")
    found = read(shared / f"reference/{found}.zip", role="detections")
    again = read_labels(write_labels(found, format, tmp_path / "out.zip"), layout=layout)
    assert evaluate(truth, again).hmean == pytest.approx(hmean, abs=1e-4)
