import pytest
import torch
from detectron2.modeling.box_regression import Box2BoxTransform

from text_det2.modeling.pan_rcnn.matching import BACKGROUND, IGNORED, TEXT
from text_det2.modeling.pan_rcnn.rpn_losses import AnchorTargets, QualityFocalLoss, SampledLoss


@pytest.mark.parametrize("loss", [SampledLoss(256, 0.5, 3, 1), QualityFocalLoss(2)])
def test_text_is_raised_and_moved_background_is_lowered_and_dont_care_is_left(loss):
    anchors = torch.tensor([[0.0, 0, 40, 10]]).expand(3, 4)
    labels, to_the_right = torch.tensor([[TEXT, BACKGROUND, IGNORED]]), torch.tensor([4, 0, 4, 0])
    targets = AnchorTargets(anchors, [3], labels, 0 * labels, anchors + to_the_right)
    logits, deltas = (torch.zeros(size, requires_grad=True) for size in ((1, 3), (1, 3, 4)))
    sum(loss(logits, deltas, targets, Box2BoxTransform((1, 1, 1, 1))).values()).backward()
    assert (-logits.grad[0]).sign().tolist() == [1, -1, 0]
    assert (-deltas.grad[0, :, 0]).sign().tolist() == [1, 0, 0]


def test_each_level_samples_128_of_each_kind():
    labels = torch.tensor([TEXT] * 200 + [BACKGROUND] * 500 + [IGNORED] * 300).repeat(1, 3)
    sampled = SampledLoss(256, 0.5, 3, 1).sample(
        AnchorTargets(None, [1000] * 3, labels, None, None)
    )
    for level in sampled[0].split(1000):
        assert [int(part.sum()) for part in level.split([200, 500, 300])] == [128, 128, 0]
