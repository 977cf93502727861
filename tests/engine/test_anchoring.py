from types import SimpleNamespace

import pytest
import torch
from torch import nn

from text_det2.engine.anchoring import LEARNT_SHARE, MEMORY, Anchor


def test_a_steady_push_moves_a_weight_only_so_far():
    model = nn.Linear(1, 1, bias=False)
    start, optimizer = model.weight.item(), torch.optim.SGD(model.parameters(), lr=0.01)
    anchor, model.weight.grad = Anchor(model, 0.01), torch.ones(1, 1)
    anchor.trainer = SimpleNamespace(optimizer=optimizer)
    for _ in range(8 * MEMORY):
        optimizer.step()
        anchor.after_step()
    anchor.after_train()
    assert start - model.weight.item() == pytest.approx(0.01 * MEMORY * LEARNT_SHARE, rel=0.01)
