"""Each output of each exported stage is the model's, at another size than it was traced at."""

import numpy as np
import onnx
import pytest
import torch
from detectron2.modeling import build_model

from text_det2 import model_zoo
from text_det2.engine.backend import backend_of, export_model, load_trained
from text_det2.model_zoo import MODELS, model_folder
from text_det2.runtime.onnx_backend import open_export

PAN, CASCADE = "General/pan_rcnn_lite.yaml", "General/cascade_lite.yaml"


def assert_stage_agrees(original, exported, stage, *inputs):
    """Gives the original's outputs."""
    outputs = original.run(stage, *inputs)
    arrays = original.family.stages[stage].outputs
    for array, found, wanted in zip(arrays, exported.run(stage, *inputs), outputs, strict=True):
        if array.name in ("boxes", "logits"):  # rounding may swap two proposals
            found, wanted = np.sort(found, axis=0), np.sort(wanted, axis=0)
        wanted = np.asarray(wanted)
        tolerance = 2e-4 * np.abs(wanted).max()
        np.testing.assert_allclose(found, wanted, 0, tolerance, err_msg=f"{stage}: {array.name}")
        if array.name == "masks":  # or they would pass for their inverse
            assert np.abs(wanted - 0.5).max() > 10 * tolerance
    return outputs


def assert_looks_agree(original, exported, image, threshold):
    stages = set()

    def run_both(stage, *inputs):
        stages.add(stage)
        return assert_stage_agrees(original, exported, stage, *inputs)

    wanted = original.family.look(image, run_both, threshold).words
    assert stages == set(original.family.stages)
    assert wanted
    for part, tolerance in (("quad", 0.05), ("box", 1), ("score", 1e-3)):
        first, second = (
            np.sort([np.ravel(getattr(word, part)) for word in words], axis=0)
            for words in (exported(image, threshold).words, wanted)
        )
        assert first == pytest.approx(second, abs=tolerance), part


def both_backends(cfg, model, folder):
    cfg.MODEL.WEIGHTS = str(folder / "model.pth")
    torch.save(model.state_dict(), cfg.MODEL.WEIGHTS)
    export_model(cfg, folder)
    for stage in folder.glob("*.onnx"):
        onnx.checker.check_model(stage)  # which refuses operators that are not standard
    original, exported = backend_of(cfg, model), open_export(folder, "cpu", 1)
    assert (exported.settings, exported.family) == (original.settings, original.family)
    return original, exported


@pytest.mark.parametrize(
    "settings",
    [
        "CTW1500/pan_rcnn_X_50.yaml",
        "ICDAR2015/fpn_rcnn_R_50.yaml MODEL.TRUNK.NAME resnet10t MODEL.QUAD_HEAD.RES5 resnet10t",
        f"{PAN} MODEL.TRUNK.NAME test_efficientnet",
        f"{PAN} MODEL.QUAD_HEAD.SKIP_ROI_ALIGN False",
    ],
)
def test_an_rcnn(settings, config, tmp_path):
    cfg = config(*settings.split(), "MODEL.TEXT_RPN.MIN_SCORE_TEST", 0.0, "MODEL.INIT_STD", 0.0)
    cfg.MODEL.QUAD_REFINER.SCORE_RANGE, cfg.MODEL.TEXT_MASK_HEAD.MIN_THICKNESS = [0, 1], 0.0
    model = build_model(cfg).eval()
    for level in model.proposal_generator.levels.values():
        level.score.weight.data *= 300  # or scores would tie, and rounding would choose
    image = np.random.default_rng(0).integers(256, size=(96, 160, 3), dtype=np.uint8)
    assert_looks_agree(*both_backends(cfg, model, tmp_path), image, 0.0)


@pytest.mark.parametrize(
    "settings", ["ICDAR2015/cascade_VGG_16.yaml", f"{CASCADE} INPUT.FORMAT BGR"]
)
def test_a_cascade(settings, config, tmp_path):
    cfg = config(
        *settings.split(), "MODEL.CASCADE.LINE_WIDTHS", [32, 16, 16], "MODEL.INIT_STD", 0.0
    )
    (tmp_path / "proposals.onnx").write_text("of an earlier export")
    original, exported = both_backends(cfg, build_model(cfg).eval(), tmp_path)
    assert not (tmp_path / "proposals.onnx").exists()
    for stage in original.family.stages:
        size = 1, 128, 64, 4 if stage == "instances" else 3
        pixels = np.random.default_rng(0).integers(256, size=size, dtype=np.uint8)
        assert_stage_agrees(original, exported, stage, pixels)


@pytest.mark.parametrize("name", MODELS)
def test_a_shipped_export_is_what_its_checkpoint_computes_today(name, sign):
    """A fresh export shares a fault in a stage with its model. One that was stored does not."""
    cfg = model_zoo.get_config(MODELS[name].config, trained=True)
    cfg.MODEL.DEVICE = "cpu"
    original, exported = (
        backend_of(cfg, load_trained(cfg)),
        open_export(model_folder(name), "cpu", 1),
    )
    assert (exported.settings, exported.family) == (original.settings, original.family)
    image, _ = sign(384, 192, [("Fresh", 40, 20, 44), ("DAILY", 90, 90, 60), ("7 am", 270, 30, 12)])
    assert_looks_agree(original, exported, np.array(image), 0.5)
