"""A checkpoint's faults are named, and nothing in it is run."""

import os
import pickle

import pytest
import torch
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.modeling import build_model

from text_det2 import InputError, model_zoo
from text_det2.engine.backend import load_trained

LITE = "General/pan_rcnn_lite.yaml"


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
