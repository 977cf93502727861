"""Input past a stated limit is refused before it can take much memory or processor time."""

import json
import struct
import sys
import zipfile

import numpy as np
import pytest

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (700 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import os
os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:2])  # each thread's stack counts as data
from text_det2.cli import main
main()
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")


@pytest.fixture
def refusal(python):
    def run(*arguments):
        done = python("-c", CAPPED, *arguments, status=1)
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    return run


def coco(folder, segmentation):
    annotation = {"id": 7, "image_id": 1, "category_id": 1, "segmentation": segmentation}
    images = [{"id": 1, "file_name": "a.jpg", "width": 900, "height": 900}]
    (folder / "a.json").write_text(json.dumps({"images": images, "annotations": [annotation]}))
    return folder / "a.json"


def test_a_huge_picture(refusal, tmp_path):
    (tmp_path / "huge.ppm").write_text("P6 16000 16000 255 ")
    assert "limit of 250" in refusal("detect", tmp_path / "huge.ppm")


def test_a_zip_that_unpacks_to_too_much(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "gt.zip", "w") as archive:
        for name in ("a.txt", "b.txt"):
            archive.writestr(name, "0")
    data = (tmp_path / "gt.zip").read_bytes()
    sizes = struct.pack("<II", 1, 1), struct.pack("<II", 1, 3 << 30)
    (tmp_path / "gt.zip").write_bytes(data.replace(*sizes))
    assert "past the limit" in refusal("check", tmp_path / "gt.zip")


def test_a_huge_mask(refusal, tmp_path):
    mask = {"size": [50_000, 50_000], "counts": [5, 2_499_999_995]}
    assert "past the limit" in refusal("check", coco(tmp_path, mask))


def test_an_outline_of_too_many_points(refusal, tmp_path):
    turns = np.linspace(0, 6, 100_001)
    circle = 400 + 300 * np.column_stack([np.cos(turns), np.sin(turns)])
    assert "100,001 points" in refusal("check", coco(tmp_path, [circle.ravel().tolist()]))


@pytest.mark.parametrize("pieces", [1, 2])
def test_many_points_in_no_order(refusal, tmp_path, pieces):
    scribbles = np.random.default_rng(0).uniform(0, 900, (pieces, 20_000)).tolist()
    assert "back and forth" in refusal("check", coco(tmp_path, scribbles))
