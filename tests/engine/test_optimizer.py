import pytest
import torch
from detectron2.modeling import build_model

from text_det2.engine.optimizer import Muon, build_optimizer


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


@pytest.mark.parametrize(
    ("name", "kind", "trunk"),
    [
        ("pan_rcnn_lite", "SGD", "backbone.bottom_up."),
        ("cascade_lite", "Muon", ".0.net."),
    ],
)
def test_only_trunks_take_the_lower_rate(config, name, kind, trunk):
    solver = "SOLVER.OPTIMIZER", kind, "SOLVER.BASE_LR", 1.0, "SOLVER.TRUNK_LR_FACTOR", 0.25
    model = build_model(cfg := config(f"General/{name}.yaml", *solver))
    groups = build_optimizer(cfg, model).param_groups
    rates = {weight: group["lr"] for group in groups for weight in group["params"]}
    assert set(rates.values()) == {0.25, 1}
    for key, weight in model.named_parameters():
        if weight.requires_grad:
            assert rates[weight] == (0.25 if trunk in key else 1), key
