import pytest
import torch
from detectron2.utils.events import EventStorage

from text_det2 import TextMapper
from text_det2.data.dataset_dicts import to_dicts
from text_det2.formats import read_labels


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
