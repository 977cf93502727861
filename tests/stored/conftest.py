import json

import pytest
import shapely

from text_det2 import TextDetector


@pytest.fixture(params=["pan", "cascade"])
def family(request, stored):
    """The folder of one family's run, export and detections."""
    return stored / request.param


@pytest.fixture
def assert_finds_recorded_words(family):
    def check(model, least_iou=0.97, score_error=0.002):
        detector = TextDetector(model, threads=1)
        lines = (family / "found/detections.jsonl").read_text().splitlines()
        assert len(lines) == 2
        for picture in map(json.loads, lines):
            words = detector(family / picture["image"]).instances
            assert len(words) == len(picture["instances"]) == 2
            for word, recorded in zip(words, picture["instances"], strict=True):
                assert word.score == pytest.approx(recorded["score"], abs=score_error)
                for shape in ("polygon", "quad"):
                    a, b = shapely.Polygon(getattr(word, shape)), shapely.Polygon(recorded[shape])
                    assert (a & b).area / (a | b).area > least_iou, shape

    return check
