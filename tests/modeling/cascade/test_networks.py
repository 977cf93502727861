import pytest
import torch
from detectron2.modeling import build_model
from torch import nn

from text_det2.modeling.cascade.networks import first_convolution

LITE = "General/cascade_lite.yaml"


def statistics(module):
    return [layer.running_mean for layer in module.modules() if isinstance(layer, nn.BatchNorm2d)]


def test_the_three_scales_share_weights_and_not_statistics(config):
    fcn = build_model(config(LITE)).block_fcn
    joint, per_scale = fcn(torch.randn(2, 3, 128, 192))
    assert joint.shape == (2, 2, 32, 48)
    assert [logits.shape[2:] for logits in per_scale] == [(32, 48), (16, 24), (8, 12)]
    first, *others = fcn.branches
    for other in others:
        assert set(other.parameters()) == set(first.parameters())
        assert not any(map(torch.equal, statistics(first), statistics(other)))


@pytest.mark.parametrize("name", [LITE, "ICDAR2013/cascade_VGG_16.yaml"])
def test_the_two_branches_share_all_but_the_first_convolution_and_the_last_layers(name, config):
    nets = build_model(config(name)).instance_networks
    firsts = [first_convolution(nets.lines[0]), first_convolution(nets.instances[0], 4)]
    assert [layer.weight.shape[1] for layer in firsts] == [3, 4]
    for branch, first in zip((nets.lines, nets.instances), firsts, strict=True):
        trunk = set(branch[0].parameters()) - set(first.parameters())
        assert trunk == set(nets.shared_parameters())
    assert not set(statistics(nets.lines)) & set(statistics(nets.instances))
