from math import log

import pytest
import torch

from text_det2.modeling.cascade.losses import instance_losses, map_losses, per_scale_loss

LEFT = (torch.arange(8) < 4).float().expand(1, 8, 8)  # half of the cells
ALL = torch.ones(1, 8, 8)


@pytest.mark.parametrize(("dice_weight", "dice"), [(0, 0), (2, 2 * 16 / (16 + 32 + 1))])
def test_an_undecided_map_by_a_worked_example(dice_weight, dice):
    heights = torch.where(LEFT > 0, 1.1, torch.nan)
    losses = map_losses("lines", torch.zeros(1, 2, 8, 8), (LEFT, heights, ALL), dice_weight)
    assert losses["loss_lines"].item() == pytest.approx(log(2) + dice)
    assert losses["loss_lines_height"].item() == pytest.approx(0.5 * 32 / 33)


def test_dont_care_cells_teach_nothing():
    maps, targets = torch.zeros(1, 2, 8, 8, requires_grad=True), (ALL, ALL, LEFT)
    (
        sum(map_losses("lines", maps, targets, 1).values()) + per_scale_loss([maps[:, :1]], targets)
    ).backward()
    assert maps.grad.sign().equal(-LEFT.expand(1, 2, 8, 8))


@pytest.mark.parametrize(("area", "quality"), [(32, 1), (64, 0.25), (100, 0)])
def test_the_quality_learns_the_masks_iou_with_the_whole_word(area, quality):
    """The mask is right in the 32 cells that the crop shows of the word."""
    maps = torch.stack([20 * LEFT - 10, 0 * ALL], dim=1).requires_grad_()
    targets = LEFT, torch.tensor([area])
    instance_losses(maps, torch.zeros(1, 32, 32, 4), targets, (0.4, 0.8))["loss_quality"].backward()
    assert maps.grad[0, 1].sum().item() == pytest.approx(0.5 - quality, abs=0.01)
