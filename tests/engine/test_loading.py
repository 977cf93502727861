"""Configs and checkpoints: mistakes are named, and nothing in them is run."""

import os
import pickle

import pytest
import torch
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.modeling import build_model

from text_det2 import InputError, TextTrainer, model_zoo
from text_det2.engine.backend import load_trained
from text_det2.engine.best import validation_of
from text_det2.engine.configuration import load_config
from text_det2.engine.optimizer import orthogonalised

LITE = "General/pan_rcnn_lite.yaml"


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("MODEL:\n  PAN:\n    CHANELS: 3", [], "Did you mean MODEL.PAN.CHANNELS"),
        ("SEED: 1", ["SOLVER.BASELR", "1"], "Did you mean SOLVER.BASE_LR"),
        ("SEED: 1", ["SOLVER.OPTIMIZER", "Adam"], "must be one of"),
        ("SEED: 1", ["SEED"], "pairs"),
        ("_BASE_: absent.yaml", [], "absent.yaml"),
        ("SEED: !!python/object/apply:os.getpid []", [], "python/object"),
    ],
)
def test_config_mistakes(tmp_path, text, overrides, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "config.yaml", overrides)


@pytest.mark.parametrize(
    ("key", "value", "rule"),
    [
        ("MODEL.CASCADE.CROPS_PER_IMAGE", "0", "be whole and above 0"),
        ("MODEL.CASCADE.LINES.CLOSING", "0", "be whole and above 0"),
        ("INPUT.AUGMENT.CROP_SIZE", "[320.5, 320]", "be whole and above 0"),
        ("MODEL.CASCADE.TRAIN_CROP_SIZE", "[]", "list 2 numbers"),
        ("MODEL.CASCADE.QUALITY_RAMP", "[0.5]", "list 0 or 2 numbers"),
        ("MODEL.CASCADE.SCORE_WEIGHTS", "[1, 0, 'x']", "list 3 numbers"),
        ("MODEL.CASCADE.TARGETS.NEGATIVE_LINES", "10", "be from 0 to 1"),
        ("MODEL.CASCADE.LINES.THRESHOLD", "85", "be from 0 to 1"),
        ("MODEL.ROI_HEADS.SCORE_THRESH_TEST", "65", "be from 0 to 1"),
        ("MODEL.QUAD_HEAD.LOSS_WEIGHT", "-1.0", "be finite and not negative"),
        ("INPUT.AUGMENT.SCALE_RANGE", "[2, 0.5]", "have the lower number first"),
        ("MODEL.QUAD_HEAD.SCORE_RAMP", "[0.5, 0.5]", "have two different numbers"),
    ],
)
def test_an_impossible_value_is_named(tmp_path, key, value, rule):
    (tmp_path / "config.yaml").write_text("SEED: 1")
    with pytest.raises(InputError, match=f"{key} is .*, but must {rule}"):
        load_config(tmp_path / "config.yaml", [key, value])


def test_the_trainer_checks_values_that_were_set_in_code(cfg):
    cfg.INPUT.AUGMENT.ON_WORD = 80.0
    with pytest.raises(InputError, match="ON_WORD"):
        TextTrainer(cfg)


@pytest.fixture
def cfg():
    return model_zoo.get_config(LITE, trained=True)


def test_weights_that_do_not_fit_are_refused_by_either_checkpointer(cfg):
    cfg.MODEL.PAN.CHANNELS = 32
    with pytest.raises(InputError, match=r"model\.pth: The weights do not fit"):
        load_trained(cfg)
    with pytest.raises(InputError, match="do not fit"):
        DetectionCheckpointer(build_model(cfg)).load(cfg.MODEL.WEIGHTS)


def test_missing_and_damaged_checkpoints(cfg, tmp_path):
    cfg.MODEL.WEIGHTS = str(tmp_path / "model.pth")
    with pytest.raises(InputError, match="no such checkpoint"):
        load_trained(cfg)
    (tmp_path / "model.pth").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match="damaged"):
        load_trained(cfg)


@pytest.mark.parametrize("name", ["model.pth", "model.pkl"])
def test_code_in_a_checkpoint_is_not_run(cfg, tmp_path, name):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    save = torch.save if name.endswith("pth") else pickle.dump
    with (tmp_path / name).open("wb") as file:
        save({"model": MakesFolder()}, file)
    cfg.MODEL.WEIGHTS = str(tmp_path / name)
    with pytest.raises(InputError, match="plain tensors"):
        load_trained(cfg)
    assert not (tmp_path / "made").exists()


def test_a_pkl_of_plain_arrays_loads(cfg, tmp_path):
    weights = {
        name: tensor.cpu().numpy() for name, tensor in load_trained(cfg).state_dict().items()
    }
    (tmp_path / "model.pkl").write_bytes(pickle.dumps({"model": weights, "__author__": "a user"}))
    cfg.MODEL.WEIGHTS = str(tmp_path / "model.pkl")
    bias = load_trained(cfg).roi_heads.predictor.score.bias
    assert bias.item() == weights["roi_heads.predictor.score.bias"].item()


SCORES = {"hmean": 70.0, "threshold": 0.5, "best_hmean": 80.0, "best_threshold": 0.4}


def test_a_few_words_do_not_move_the_threshold():
    assert validation_of({"text": SCORES | {"counted_gt": 10}}, ["a_val"]) == (70, 0.5)


def test_a_test_set_never_chooses_the_checkpoint():
    results = {"text": SCORES | {"counted_gt": 100}}
    assert validation_of(results, ["icdar2015_test"]) is None
    assert validation_of({"a_test": {}, "a_val": results}, ["a_test", "a_val"]) == (80, 0.4)


@pytest.mark.parametrize("shape", [(16, 80), (80, 16)])
def test_muons_updates_have_singular_values_near_one(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 50
    assert torch.linalg.svdvals(orthogonalised(matrix)).tolist() == pytest.approx(
        [1] * 16, abs=0.35
    )


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        (LITE, "MODEL.BACKBONE.NAME", "mine", "--import"),
        (LITE, "MODEL.TRUNK.NAME", "resnet18.typo", "timm cannot"),
        ("General/cascade_lite.yaml", "MODEL.CASCADE.TRAIN_CROP_SIZE", [100, 150], "of 16"),
    ],
)
def test_a_model_that_cannot_be_built_says_why(name, key, value, message):
    cfg = model_zoo.get_config(name, trained=True)
    cfg.merge_from_list([key, value])
    with pytest.raises(InputError, match=message):
        load_trained(cfg)


def test_a_batch_that_the_reference_devices_cannot_share():
    cfg = model_zoo.get_config("ICDAR2015/pan_rcnn_R_50.yaml")
    cfg.SOLVER.IMS_PER_BATCH = 2
    with pytest.raises(InputError, match="REFERENCE_WORLD_SIZE 0"):
        TextTrainer(cfg)
