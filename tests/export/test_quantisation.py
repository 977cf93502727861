import numpy as np
import onnx
import pytest
import torch

from text_det2 import InputError, model_zoo
from text_det2.engine.backend import backend_of, export_model, load_trained
from text_det2.export import calibration
from text_det2.export.quantisation import _rounded
from text_det2.runtime.onnx_backend import open_export


@pytest.fixture
def cfg(monkeypatch):
    monkeypatch.setattr(calibration, "_COUNT", 4)
    cfg = model_zoo.get_config("General/pan_rcnn_lite.yaml", trained=True)
    cfg.MODEL.DEVICE = "cpu"
    return cfg


def test_later_weights_make_up_for_each_rounding():
    generator = torch.Generator().manual_seed(0)
    patches = (
        torch.randn(500, 1, generator=generator) + torch.randn(500, 27, generator=generator) / 9
    )
    weights = torch.rand(16, 27, generator=generator) * 100 - 50
    whole = _rounded(weights.clone(), patches)
    ours, plain = (((w - weights) @ patches.T).square().mean() for w in (whole, weights.round()))
    assert whole.equal(whole.round()) and ours < plain / 3


def test_an_export_in_eight_bits_finds_the_models_words(cfg, tmp_path, sign):
    words = [("Fresh", 40, 20, 44), ("DAILY", 90, 90, 60), ("minutes", 270, 30, 18)]
    sign(384, 256, [*words, ("harbour", 20, 190, 30)])[0].save(tmp_path / "sign.png")
    export_model(cfg, tmp_path / "export", [tmp_path])
    model = onnx.load(tmp_path / "export/proposals.int8.onnx")
    onnx.checker.check_model(model)
    weights = [onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer]
    whole = [weight for weight in weights if weight.dtype == np.int8 and weight.ndim == 4]
    assert len(whole) >= 8 and max(abs(weight).max() for weight in whole) == 63

    image = np.array(sign(384, 192, words)[0])
    backends = open_export(tmp_path / "export", "cpu", 1), backend_of(cfg, load_trained(cfg))
    found, wanted = (sorted(tuple(w.box) for w in b(image, 0.7).words) for b in backends)
    assert len(wanted) == 3 and np.array(found) == pytest.approx(np.array(wanted), abs=3)
    assert np.array(found) != pytest.approx(np.array(wanted), abs=1e-3), "it ran in floats"

    export_model(cfg, tmp_path / "export")
    assert not list(tmp_path.glob("export/*.int8.onnx"))


def test_what_cannot_be_calibrated_is_refused(cfg, tmp_path, own_data):
    with pytest.raises(InputError, match="no pictures"):
        export_model(cfg, tmp_path / "export", [tmp_path])
    cfg.INPUT.FORMAT = "BGR"
    with pytest.raises(InputError, match="RGB"):
        export_model(cfg, tmp_path / "export", [own_data[1]])
    assert not (tmp_path / "export").exists()
