"""What a GPU would refuse or wait for, found without one."""

from collections import Counter

import numpy as np
import pytest
import torch
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from text_det2 import model_zoo
from text_det2.engine.backend import backend_of, load_trained

PAN, CASCADE = "General/pan_rcnn_lite.yaml", "General/cascade_lite.yaml"
COPIES = {"cpu", "numpy", "__array__"}
WAITS = {"item", "tolist", "__bool__", "__int__", "__float__", "__index__"}
WAITS |= {"nonzero", "unique", "bincount", "masked_select", "nms"}
INDEXING = {"__getitem__", "__setitem__"}


def tensors_in(*values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def is_placed(tensor):
    return tensor.__dict__.get("is_placed", False)


class PretendDevice(TorchFunctionMode):
    """Marks the model's tensors, and what is made from them or moved to them, as on a device."""

    def __init__(self, model):
        super().__init__()
        self.calls = Counter()
        for tensor in (*model.parameters(), *model.buffers()):
            tensor.is_placed = True

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        inputs, result = tensors_in(args, kwargs), function(*args, **kwargs)
        is_given = any(isinstance(value, torch.device) for value in (*args, *kwargs.values()))
        if any(map(is_placed, inputs)):
            has_mask = name in INDEXING and any(x.dtype == torch.bool for x in tensors_in(args[1]))
            if name in COPIES | WAITS or has_mask:
                self.calls[name] += 1
            assert name == "cpu" or name not in COPIES, "NumPy cannot read a device's tensor"
            operands = tensors_in(args[0], args[2:]) if name in INDEXING else inputs
            strays = [x.shape for x in operands if x.ndim and not is_placed(x)]
            assert name in ("to", "copy_") or not strays, f"{name} has a host's tensor {strays}"
        elif not is_given:
            return result
        if name == "cpu":
            return result.detach()
        if name == "to" and result is args[0] and not is_placed(result):
            result = result.clone()
        for tensor in tensors_in(result):
            tensor.is_placed = True
        return result

    def count(self, names):
        return sum(self.calls[name] for name in names)


def test_the_pretence_catches_a_stray_tensor_and_counts_waits():
    layer = torch.nn.Linear(2, 2)
    with PretendDevice(layer) as device:
        output = layer(torch.ones(1, 2).to(layer.weight.device))
        assert output[output > 9].sum().item() == 0
        with pytest.raises(AssertionError, match="host's tensor"):
            output + torch.arange(2)
        with pytest.raises(AssertionError, match="NumPy"):
            output.detach().numpy()
    assert device.count(WAITS | INDEXING) == 2


def calls_of_a_step(cfg, samples, turn=None):
    torch.manual_seed(0)
    model = (load_trained(cfg) if cfg.MODEL.WEIGHTS else build_model(cfg)).train()
    batch = model.collator(cfg, turn)(samples)
    with EventStorage(), PretendDevice(model) as device:
        model(batch)
    return device


@pytest.mark.parametrize("name", [PAN, "ICDAR2015/pan_rcnn_R_50.yaml"])
def test_a_step_of_pan_copies_nothing_back_and_waits_no_more_for_more_pictures(name, config, batch):
    cfg = config(name, "MODEL.TEXT_RPN.CANDIDATES_PER_PROPOSAL", 1)
    few, many = (calls_of_a_step(cfg, batch * times) for times in (1, 2))
    assert few.count(COPIES) == 0
    assert few.calls == many.calls and 0 < few.calls.total() <= 12


@pytest.mark.parametrize(
    ("turn", "copies"), [("blocks", 0), ("lines", 1), ("instances", 2), ("english", 0)]
)
def test_a_step_of_the_cascade_copies_each_mined_map_back_once(turn, copies, batch):
    cfg = model_zoo.get_config(CASCADE, trained=True)
    cfg.MODEL.DEVICE, cfg.MODEL.CASCADE.MINED_SHARE = "cpu", 1.0
    samples = [batch[0] | {"texts": ["two", "words"]}]
    few, many = (calls_of_a_step(cfg, samples * times, turn) for times in (2, 4))
    assert few.calls == many.calls and few.calls["cpu"] == copies


@pytest.mark.parametrize("name", [PAN, CASCADE])
def test_detection_makes_no_tensor_on_the_wrong_device(name, sign):
    cfg = model_zoo.get_config(name, trained=True)
    cfg.MODEL.DEVICE = "cpu"
    model, image = load_trained(cfg), np.array(sign(256, 128, [("Fresh", 40, 30, 44)])[0])
    with PretendDevice(model), torch.no_grad():
        assert backend_of(cfg, model)(image, 0.5).words
        assert len(model([{"image": torch.tensor(image).permute(2, 0, 1)}])[0]["instances"])
