"""ONNX Runtime reports to nobody, survives a fork, and runs where it was asked to."""

import os

import pytest

from text_det2 import InputError, TextDetector
from text_det2.runtime import sessions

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
