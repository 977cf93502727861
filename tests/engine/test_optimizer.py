import pytest
import torch

from text_det2.engine.optimizer import Muon


def test_muons_updates_follow_the_gradient_with_singular_values_near_one():
    torch.manual_seed(0)
    shapes = (16, 80), (80, 16), (16, 16, 3, 3), (32, 96)
    weights = [torch.nn.Parameter(torch.zeros(shape)) for shape in shapes]
    gradients = [torch.randn(shape) * 10.0**power for power, shape in enumerate(shapes, -2)]
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient.clone()
    Muon([{"params": weights, "muon": True}], lr=1).step()
    for weight, gradient in zip(weights, gradients, strict=True):
        update = -weight.detach().flatten(1) / (0.2 * max(weight.flatten(1).shape) ** 0.5)
        assert torch.linalg.svdvals(update).sub(1).abs().max() == pytest.approx(0, abs=0.35)
        assert torch.cosine_similarity(update.flatten(), gradient.flatten(), dim=0) > 0.9
