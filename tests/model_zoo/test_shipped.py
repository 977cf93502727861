"""The shipped models on real pictures that they were not trained on."""

from statistics import fmean

import pytest

from text_det2 import TextDetector
from text_det2.formats import ImageLabels, Region, read_labels
from text_det2.metrics import evaluate
from text_det2.model_zoo import MODELS

SETS = {
    "icdar2015": ("ch4_training_localization_transcription_gt", "ch4_training_images", "quad"),
    "total_text": ("train_gts", "train_images", "polygon"),
}
# Measured with the shipped weights. Raise a figure when better weights are shipped.
SCORES = {"pan": 59.4, "cascade": 60.2}
ROOM = 3  # between two trainings of `pan`, the difference has a standard error of 1.2


@pytest.fixture(scope="module")
def pictures(shared):
    """Every other picture of the two `_val` sets, whose names end in 0, with its set's shape."""
    chosen = []
    for name, (labels, images, shape) in SETS.items():
        folder = shared / "datasets" / name
        records = read_labels(folder / labels, folder / images, role="truth")
        held_out = [record for record in records if record.path.stem.endswith("0")]
        chosen += [(r, shape) for r in held_out[::2] if not all(w.ignore for w in r.regions)]
    return chosen


def score(detector, pictures):
    """The mean of each picture's TIoU F, which falls for a loose outline as for a missed word.

    Pooled, the figure would hang on the few pictures that have dozens of words.
    """
    scores = []
    for truth, shape in pictures:
        words = detector(truth.path).instances
        found = ImageLabels(truth.name, [Region(w.polygon, quad=w.quad) for w in words])
        scores.append(evaluate([truth], [found], "tiou", shape=shape).hmean)
    return fmean(scores)


@pytest.mark.parametrize("model", MODELS)
def test_a_shipped_model_is_no_worse_on_real_pictures(model, pictures):
    assert score(TextDetector(model, threads=1), pictures) > SCORES[model] - ROOM
