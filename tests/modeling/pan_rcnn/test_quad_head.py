import pytest
import torch

from text_det2.modeling.pan_rcnn.quad_head import (
    QuadPredictor,
    decode_quads,
    favour_long,
)


@pytest.mark.parametrize("degrees", [0, 40, 90])
def test_only_long_quads_are_favoured_and_within_a_limit(degrees):
    lengths = torch.tensor([0.0, 10, 40, 90, 160, 5000])  # all are 10 thick
    sizes = torch.stack([lengths, torch.full_like(lengths, 10)], dim=1)
    corners = torch.tensor([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * sizes[:, None]
    turn = torch.polar(torch.tensor(1.0), torch.tensor(float(degrees)).deg2rad())
    quads = torch.view_as_real(torch.view_as_complex(corners) * turn)
    scores = favour_long(torch.tensor([0.0, 0.125, 0.125, 0.125, 0.25, 0.25]), quads, 4.0)
    assert scores.tolist() == pytest.approx([0, 0.125, 0.125, 0.25, 0.5, 0.5], abs=1e-5)


def test_equation_3_by_a_worked_example():
    box = torch.tensor([[10.0, 20, 110, 70]])  # 100 wide and 50 tall
    quad = torch.tensor([[[20.0, 20], [110, 30], [105, 70], [10, 55]]])
    offsets = torch.tensor([[[0.1, 0], [0, 0.2], [-0.05, 0], [0, -0.3]]])
    torch.testing.assert_close(decode_quads(offsets, box), quad)
    predictor = QuadPredictor(8, 1, beta=0, loss_weight=1, loss_units="box", score_ramp=())
    loss = predictor.corner_loss(decode_quads(0 * offsets, box), quad, box)
    assert loss.item() == pytest.approx(offsets.abs().sum().item())


@pytest.mark.parametrize("units", ["box", "word"])
@pytest.mark.parametrize("shift", range(4))
def test_the_loss_ignores_which_corner_is_first(units, shift):
    diamond = torch.tensor([[[907.0, 592], [1421, 1106], [1111, 1416], [597, 902]]])
    box = torch.tensor([[597.0, 592, 1421, 1416]])
    loss = QuadPredictor(
        8, offset_scale=10, beta=1, loss_weight=1, loss_units=units, score_ramp=()
    ).corner_loss
    assert loss(diamond, diamond.roll(shift, dims=1), box) == 0
    assert loss(diamond + 20, diamond.roll(shift, dims=1), box) > 0


@pytest.mark.parametrize(("ramp", "target"), [((), 1), ((0.4, 0.8), 0.25)])
def test_the_score_learns_the_iou_on_its_ramp(ramp, target):
    predictor = QuadPredictor(
        8, offset_scale=10, beta=1, loss_weight=1, loss_units="word", score_ramp=ramp
    )
    wanted = torch.tensor([[[0.0, 0], [100, 0], [100, 20], [0, 20]]])
    halves, logits = (
        wanted.repeat(2, 1, 1) * torch.tensor([0.5, 1]),
        torch.zeros(2, requires_grad=True),
    )
    predictor.losses(logits, halves, None, torch.tensor([True, False]), wanted.repeat(2, 1, 1))[
        "loss_cls"
    ].backward()
    assert (0.5 - 2 * logits.grad).tolist() == pytest.approx([target, 0], abs=1e-4)
