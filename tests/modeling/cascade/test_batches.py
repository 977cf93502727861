import pickle

import numpy as np
import pytest
import torch
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage

from text_det2.modeling.cascade.meta_arch import TextCascade
from text_det2.modeling.cascade.phases import TURNS

LITE = "General/cascade_lite.yaml"


@pytest.mark.parametrize("turn", TURNS)
def test_a_workers_batch_gives_the_losses_of_the_plain_list(config, batch, turn):
    batch[0]["texts"] = ["OPEN", "daily"]
    cfg = config(LITE, "MODEL.CASCADE.PHASES", [[1, [turn], 1]], "MODEL.CASCADE.MINED_SHARE", 0.5)
    model, collate = build_model(cfg), pickle.loads(pickle.dumps(TextCascade.collator(cfg, turn)))
    losses = []
    for prepare in (list, lambda samples: pickle.loads(pickle.dumps(collate(samples)))):
        np.random.seed(0)
        with EventStorage(), torch.no_grad():
            losses.append(model(prepare(batch)))
    assert losses[0] == losses[1]


def test_mining_runs_each_earlier_network_once(config, batch):
    cfg = config(LITE, "MODEL.CASCADE.MINED_SHARE", 1.0, "MODEL.CASCADE.BLOCKS.THRESHOLD", 0.0)
    model, calls = build_model(cfg), []
    nets = model.instance_networks
    for network in (model.block_fcn, nets.lines, nets.instances):
        network.register_forward_pre_hook(lambda net, _: calls.append((net, net.training)))
    with EventStorage(), torch.no_grad():
        model(TextCascade.collator(cfg, "instances")(batch * 2))
    assert calls == [(model.block_fcn, False), (nets.lines, False), (nets.instances, True)]
    assert all(module.training for module in model.modules())
