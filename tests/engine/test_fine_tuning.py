import logging
import shutil
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from detectron2.utils.env import seed_all_rng

from text_det2 import TextDetector, model_zoo
from text_det2.cli.train import train
from text_det2.engine import fine_tuning
from text_det2.engine.checkpoints import read_checkpoint, write_checkpoint
from text_det2.geometry.quads import box_corners
from text_det2.model_zoo.shipped import MODELS


@pytest.fixture(autouse=True)
def small_steps_of_a_second_each(monkeypatch):
    monkeypatch.setattr(fine_tuning, "time", SimpleNamespace(perf_counter=count().__next__))
    monkeypatch.setattr(fine_tuning, "_BATCH", 4)
    seed_all_rng(0)


@pytest.fixture
def assert_learns(stored, tmp_path):
    """Fine-tunes a tiny stored run on a picture that it knows, whose words get these boxes.

    On a new kind of picture, batch norm's statistics would help with no weight trained.
    """

    def check(run, boxes, steps):
        labels, images, output = (tmp_path / name for name in ("labels", "images", "tuned"))
        quads = box_corners(np.array(boxes))
        labels.mkdir()
        images.mkdir()
        for name in ("one", "other"):
            shutil.copy(stored / "images/open.png", images / f"{name}.png")
            np.savetxt(labels / f"{name}.txt", quads.reshape(-1, 8), "%d," * 8 + "word")
        cfg = model_zoo.trained_config(run)
        assert fine_tuning.fine_tune(labels, images, output, cfg, steps / 60) == (1, 0, 100)
        assert read_checkpoint(output / "model_final.pth")["iteration"] + 1 == steps
        found = TextDetector(output / "export")(images / "one.png").instances
        shapes, wanted = [shapely.Polygon(word.polygon) for word in found], shapely.polygons(quads)
        assert (shapely.area(shapes & wanted) > 0.5 * shapely.area(shapes | wanted)).tolist() == [
            True
        ] * 2

    return check


def test_a_pan_learns_the_scores_that_it_has_lost(assert_learns, stored):
    checkpoint = read_checkpoint(path := stored / "pan/run/model_best.pth")
    checkpoint["model"]["roi_heads.predictor.score.weight"][:] = 0
    checkpoint["model"]["roi_heads.predictor.score.bias"][:] = -2.5
    write_checkpoint(checkpoint, path)
    assert_learns(path.parent, [[12, 19, 92, 40], [62, 77, 120, 102]], steps=60)


def test_a_cascade_learns_labels_that_are_twice_as_tall(assert_learns, stored):
    assert_learns(stored / "cascade/run", [[12, 4, 92, 55], [62, 62, 120, 117]], steps=120)


@pytest.mark.parametrize("model", MODELS)
def test_the_starting_weights_are_kept_unless_beaten(
    model, own_data, tmp_path, capsys, monkeypatch
):
    # A new handler would go on writing to this test's output after it is closed.
    logger = logging.getLogger("detectron2")
    monkeypatch.setattr(logger, "handlers", list(logger.handlers))
    train(*own_data, tmp_path, model, minutes=1 / 60)
    assert "F on 1 held-out pictures: 100.0 before" in capsys.readouterr().out
    start = read_checkpoint(model_zoo.get_checkpoint_url(MODELS[model].config))["model"]
    for name, is_start in (("model_best.pth", True), ("model_final.pth", False)):
        weights = read_checkpoint(tmp_path / name)["model"]
        assert all(weights[key].equal(start[key]) for key in start) == is_start
    assert len(TextDetector(tmp_path / "export")(own_data[1] / "0.png").instances) == 2
