import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import shapely
from detectron2.data import DatasetCatalog
from detectron2.utils.env import seed_all_rng
from PIL import Image

from text_det2 import TextDetector, model_zoo
from text_det2.cli.train import train
from text_det2.engine import fine_tuning, timed
from text_det2.engine.checkpoints import read_checkpoint, write_checkpoint
from text_det2.formats import ImageLabels, Region
from text_det2.geometry.quads import box_corners
from text_det2.model_zoo import MODELS


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(fine_tuning, "_BATCH", 4)
    seed_all_rng(0)


@pytest.fixture
def steps_of_a_second_each(monkeypatch):
    """Nothing else takes any time."""
    steps, run_step = [], timed.TimedTrainer.run_step
    monkeypatch.setattr(timed.TimedTrainer, "run_step", lambda self: steps.append(run_step(self)))
    monkeypatch.setattr(timed, "clock", lambda: len(steps))


@pytest.fixture
def twins(steps_of_a_second_each, stored, tmp_path):
    """Labels with these boxes for a picture that the tiny stored runs know, and for a copy."""

    def make(boxes):
        regions = [*map(Region, box_corners(np.array(boxes, float)))]
        paths = [shutil.copy(stored / "images/open.png", tmp_path / f"{n}.png") for n in "ab"]
        with paths[1].open("ab") as file:
            file.write(b"\0")  # an exact copy would stay on the same side
        return [ImageLabels(p.name, regions, *Image.open(p).size, path=p) for p in paths]

    return make


@pytest.fixture
def assert_learns(twins, tmp_path):
    """On a new kind of picture, batch norm's statistics would help with no weight trained."""

    def check(run, boxes, steps):
        records, output, cfg = twins(boxes), tmp_path / "tuned", model_zoo.trained_config(run)
        deadline = steps + fine_tuning._EXPORT_SECONDS
        outcome = fine_tuning.fine_tune(
            cfg, records, output, deadline, level="word", specialise=True
        )
        assert (outcome.before.hmean, outcome.after.hmean, outcome.steps) == (0, 100, steps)
        found = TextDetector(output / "export")(records[0].path).instances
        shapes = [shapely.Polygon(word.polygon) for word in found]
        wanted = shapely.box(*np.transpose(boxes))
        overlaps = shapely.area(shapes & wanted) / shapely.area(shapes | wanted)
        assert (overlaps > 0.5).tolist() == [True] * 2

    return check


def test_a_pan_learns_the_scores_that_it_has_lost(assert_learns, stored):
    checkpoint = read_checkpoint(path := stored / "pan/run/model_best.pth")
    checkpoint["model"]["roi_heads.predictor.score.weight"][:] = 0
    checkpoint["model"]["roi_heads.predictor.score.bias"][:] = -2.5
    write_checkpoint(checkpoint, path)
    assert_learns(path.parent, [[12, 19, 92, 40], [62, 77, 120, 102]], steps=90)


def test_a_cascade_learns_labels_that_are_twice_as_tall(assert_learns, stored):
    assert_learns(stored / "cascade/run", [[12, 4, 92, 55], [62, 62, 120, 117]], steps=120)


def test_by_default_the_model_stays_near_its_start(twins, stored, tmp_path, monkeypatch):
    records, cfg = twins([[12, 19, 92, 40]]), model_zoo.trained_config(stored / "pan/run")
    results = iter([[], [replace(records[0].regions[0], score=1)]])  # so that the new model wins
    monkeypatch.setattr(
        fine_tuning, "_detect", lambda _, __, held, ___: [replace(held[0], regions=next(results))]
    )
    monkeypatch.setattr(fine_tuning, "export_model", lambda *_: None)
    fine_tuning.fine_tune(cfg, records, run := tmp_path / "tuned", 7)
    paths = cfg.MODEL.WEIGHTS, run / "model_final.pth", run / "model_best.pth"
    start, final, kept = (read_checkpoint(path)["model"] for path in paths)
    moved = [key for key in start if not start[key].equal(final[key])]
    assert moved and not any("running_" in key or "bottom_up" in key for key in moved)
    assert all(kept[key].equal(final[key]) for key in moved)
    again = model_zoo.trained_config(run)
    assert "synthetic" in again.DATASETS.TRAIN
    assert again.SOLVER.BASE_LR == cfg.SOLVER.BASE_LR
    assert again.MODEL.ROI_HEADS.SCORE_THRESH_TEST == cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST


def test_lines_teach_as_phrases_and_are_scored_as_lines(sign, tmp_path, monkeypatch):
    records, said = [], []
    for number, text in enumerate(["OPEN daily until", "fresh BREAD today", "Hotel Bar Garden"]):
        words = [(text, 12, 10, 26), (text.split()[0], 12, 70, 26), ("Exit", 170, 110, 26)]
        image, boxes = sign(288, 160, words)
        image.save(path := tmp_path / f"{number}.png")
        regions = [*map(Region, box_corners(boxes), [text, text.split()[0], None])]
        records.append(ImageLabels(path.name, regions, 288, 160, path=path))
    monkeypatch.setattr(fine_tuning, "export_model", lambda *_: None)
    cfg, run = model_zoo.trained_config("pan"), tmp_path / "tuned"
    outcome = fine_tuning.fine_tune(cfg, records[1:], run, 0, val=records[:1], say=said.append)
    assert outcome.before.hmean == 100 and "labels are lines" in said[-1]
    picture = DatasetCatalog.get(model_zoo.trained_config(run).DATASETS.TRAIN[0])[0]
    assert [region["is_phrase"] for region in picture["annotations"]] == [True, False, True]


@pytest.mark.parametrize("model", MODELS)
def test_the_starting_weights_are_kept_unless_beaten(model, own_data, tmp_path, capfd):
    arguments = *own_data, "--output", tmp_path, "--from", model, "--minutes", 0
    train([*map(str, arguments)], standalone_mode=False)
    printed = capfd.readouterr()
    assert "held-out pictures: 100.0 before" in printed.out and "labels are words" in printed.out
    assert len((printed.out + printed.err).splitlines()) < 10
    assert "Step 1" in (tmp_path / "log.txt").read_text()
    assert json.loads((tmp_path / "split.json").read_text())["held_out"]
    start = read_checkpoint(model_zoo.get_checkpoint_url(MODELS[model].config))["model"]
    for name, is_start in (("model_best.pth", True), ("model_final.pth", False)):
        weights = read_checkpoint(tmp_path / name)["model"]
        assert all(weights[key].equal(start[key].to(weights[key])) for key in start) == is_start
    assert len(TextDetector(tmp_path / "export")(own_data[1] / "0.png").instances) == 2
