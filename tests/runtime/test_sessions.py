"""ONNX Runtime reports to nobody, survives a fork, and runs where it was asked to."""

import os
import shutil

import numpy as np
import onnxruntime
import pytest

from text_det2 import InputError, TextDetector
from text_det2.model_zoo import model_folder
from text_det2.runtime import sessions
from text_det2.runtime.onnx_backend import open_export

# If the switch were not set in time, this ends the process before anything could be sent.
GUARD = """
import os, sys
class Guard:
    def find_spec(self, name, *_):
        if name == "onnxruntime" and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            os._exit(7)
sys.meta_path.insert(0, Guard())
"""


@pytest.mark.parametrize(
    "code",
    [
        "from text_det2.cli import main; main()",
        "from text_det2 import TextDetector; TextDetector()(sys.argv[2])",
        pytest.param("import text_det2.export.graphs", marks=pytest.mark.training),
    ],
)
def test_telemetry_is_off_and_nothing_is_stored_at_home(python, own_data, tmp_path, code):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    python("-c", GUARD + code, "detect", own_data[1] / "0.png", env=inherited | {"HOME": tmp_path})
    assert list(tmp_path.iterdir()) == []


def test_telemetry_is_stopped_in_an_onnxruntime_that_was_imported_first(python):
    code = """import sys, unittest.mock
sys.modules["onnxruntime"] = earlier = unittest.mock.Mock()
import text_det2
earlier.disable_telemetry_events.assert_called_once()"""
    python("-c", code)


FORKING = """
import gc, os, signal, sys
from text_det2 import TextDetector

detector = TextDetector(threads=2)
expected = detector(sys.argv[1]).to_dict()
for action in ("exit", "del", "detect"):
    if not os.fork():
        signal.alarm(60)
        if action == "detect":
            results = [detector(sys.argv[1]), *detector.map(sys.argv[1:] * 2)]
            assert [result.to_dict() for result in results] == [expected] * 3
        if action != "exit":
            del detector
            gc.collect()
        sys.exit()
    assert os.wait()[1] == 0, action
assert detector(sys.argv[1]).to_dict() == expected
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_can_use_drop_and_outlive_a_detector(python, own_data):
    python("-c", FORKING, own_data[1] / "0.png")


@pytest.mark.parametrize("failure", ["is passed over", "raises"])
def test_cuda_that_does_not_load_is_an_error_only_if_asked_for(monkeypatch, failure):
    real = sessions.onnxruntime.InferenceSession

    def without_cuda(path, options, providers, **keywords):
        if failure == "raises" and len(providers) > 1:
            raise RuntimeError("CUDA failure 100: no CUDA-capable device is detected")
        return real(path, options, providers[-1:], **keywords)

    available = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(sessions.onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(sessions.onnxruntime, "InferenceSession", without_cuda)
    with pytest.raises(InputError, match=r"ONNX Runtime cannot .* cuda:1"):
        TextDetector(device="cuda:1")
    assert TextDetector().threshold > 0


@pytest.fixture
def picture(sign):
    return np.asarray(sign(192, 128, [("OPEN", 20, 40, 40)])[0])


def test_the_pyramid_passes_between_stages_without_becoming_an_array(picture):
    folder = model_folder("pan")
    backend = open_export(folder, "cpu", 1)
    image = picture[None, :, ::-1]  # not contiguous
    first = backend.run("proposals", image, 50)
    outputs = backend.family.stages["proposals"].outputs
    assert [isinstance(x, onnxruntime.OrtValue) for x in first] == [a.is_feature for a in outputs]
    inputs = backend.family.stages["quads"].inputs
    second = backend.run("quads", *first[: len(inputs)])
    del backend  # what it gave must outlive its sessions

    def plain(stage, given):
        return sessions.open_stage(folder / f"{stage}.onnx", "cpu", 1).run(None, given)

    proposed = plain("proposals", {"image": image, "limit": np.array(50)})
    wanted = plain("quads", dict(zip((a.name for a in inputs), proposed, strict=False)))
    assert len(wanted[0]) > 0
    for found, expected in zip(second, wanted, strict=True):
        np.testing.assert_array_equal(found, expected)


def test_what_is_asked_of_cuda(monkeypatch, capsys, picture, tmp_path):
    events, bound = [], {}
    bind_output = onnxruntime.IOBinding.bind_output

    class OnTheCpu(onnxruntime.InferenceSession):
        def __init__(self, path, options, providers, **keywords):
            events.append(providers[0])
            super().__init__(path, options, providers[-1:], **keywords)

        def get_providers(self):
            return ["CUDAExecutionProvider"]

    def preload():
        events.append("preload")
        print("Failed to load")

    def bind_on_the_cpu(self, name, *device):
        bound[name] = device
        bind_output(self, name)

    monkeypatch.setattr(onnxruntime, "InferenceSession", OnTheCpu)
    monkeypatch.setattr(onnxruntime, "preload_dlls", preload)
    monkeypatch.setattr(onnxruntime.IOBinding, "bind_output", bind_on_the_cpu)
    sessions._load_cuda_libraries.cache_clear()
    folder = shutil.copytree(model_folder("pan"), tmp_path / "export")
    (folder / "proposals.int8.onnx").write_text("for a CPU alone")
    backend = open_export(folder, "cuda:1", 1)
    assert backend(picture, 0.5).words

    options = {"device_id": 1, "cudnn_conv_algo_search": "HEURISTIC"}
    assert events == ["preload"] + [("CUDAExecutionProvider", options)] * len(backend.family.stages)
    assert capsys.readouterr().out == ""
    assert {name for name in bound if bound[name] != ("cpu", 0)} == set(backend.family.levels)
    assert bound["p2"] == ("cuda", 1)


@pytest.mark.skipif(not sessions.has_cuda(), reason="ONNX Runtime has no CUDA provider")
@pytest.mark.parametrize("model", ["pan", "cascade"])
def test_cuda_finds_what_the_cpu_finds(model, picture):
    on_cpu, on_cuda = (
        open_export(model_folder(model), device, 1)(picture, 0.5).words
        for device in ("cpu", "cuda")
    )
    assert len(on_cpu) == len(on_cuda) == 1
    np.testing.assert_allclose(on_cuda[0].quad, on_cpu[0].quad, atol=2)
