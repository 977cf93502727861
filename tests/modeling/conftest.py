import pytest
import torch
from detectron2.utils.events import EventStorage

from text_det2 import TextMapper, model_zoo
from text_det2.data.dataset_dicts import to_dicts
from text_det2.formats import read_labels

FEW = [
    *("MODEL.RPN.POST_NMS_TOPK_TRAIN", 20, "MODEL.RPN.POST_NMS_TOPK_TEST", 4),
    *("MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE", 4, "MODEL.ROI_HEADS.SCORE_THRESH_TEST", 0.0),
]


@pytest.fixture
def config():
    """A config with random weights and few RoIs."""

    def load(name="General/pan_rcnn_lite.yaml", *overrides):
        torch.manual_seed(0)
        cfg = model_zoo.get_config(name)
        cfg.merge_from_list(
            ["MODEL.DEVICE", "cpu", "MODEL.TRUNK.PRETRAINED", False, *FEW, *overrides]
        )
        return cfg

    return load


@pytest.fixture
def batch(own_data):
    """A picture with two words, and one with none."""
    records = to_dicts(read_labels(*own_data))
    return [TextMapper(short_sides=[64])(records[index]) for index in (0, 4)]


@pytest.fixture
def step():
    """Takes a training step, in which every weight must get a finite gradient."""

    def take(model, batch):
        with EventStorage():
            losses = model.train()(batch)
        sum(losses.values()).backward()
        for name, weight in model.named_parameters():
            assert not weight.requires_grad or weight.grad.isfinite().all(), name
        torch.optim.SGD(model.parameters(), lr=1e-5).step()
        return losses

    return take
