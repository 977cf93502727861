import cv2
import numpy as np
import pytest
import torch
from detectron2.layers import ShapeSpec

from text_det2.geometry.frames import quad_frames
from text_det2.geometry.overlap import quad_iou
from text_det2.modeling.pan_rcnn.refiner import build_refiner

SIZES = (180, 12), (150, 28)  # of a line, and of a poor quad on it


@pytest.fixture
def refiner(config):
    return build_refiner(config().MODEL, [ShapeSpec(channels=1, stride=1)])


def ink(quad):
    """A pyramid of one level, which shows the quad."""
    picture = np.zeros((256, 256), np.uint8)
    cv2.fillConvexPoly(picture, ((quad - 0.5) * 16).astype(np.int32), 255, cv2.LINE_AA, 4)
    return [torch.tensor(picture / 255).float()[None, None]]


@pytest.fixture
def train_losses(truth):
    def losses(refiner, levels, quads, words):
        quads, images = torch.tensor(np.array(quads)).float(), torch.zeros(len(quads)).long()
        return refiner.losses(levels, quads, torch.ones(len(quads)), images, truth(words))

    return losses


def test_what_it_learns_on_a_level_line_holds_at_any_angle_and_size(refiner, word, train_losses):
    def line_and_guess(degrees, scale):
        return (word(128, 128, *np.multiply(size, scale), degrees).quad for size in SIZES)

    line, guess = line_and_guess(0, 1)
    optimizer = torch.optim.Adam(refiner.parameters(), 0.003)
    for _ in range(80):
        optimizer.zero_grad()
        sum(train_losses(refiner, ink(line), [guess], [line]).values()).backward()
        optimizer.step()
    for degrees, scale in (35, 1.2), (-60, 0.8):
        line, guess = line_and_guess(degrees, scale)
        frames = torch.tensor(quad_frames(guess[None], 0)).float()
        logits, quads = refiner.eval()(ink(line), torch.tensor([0]), frames)
        assert quad_iou(guess[None], line[None]) < 0.4
        assert quad_iou(quads.detach().numpy(), line[None]) > 0.75
        assert logits > 0


def test_a_quad_is_pulled_to_the_line_under_it_and_to_none_that_only_shares_its_box(
    refiner, word, train_losses
):
    above, under, below = (word(128, y, 200, 12, 45).quad for y in (104, 128, 152))

    def corner_loss(*words):
        return train_losses(refiner, ink(under), [under + 2], words)["loss_quad_refined"]

    assert corner_loss(above, under, below) == corner_loss(under) > 0
    assert corner_loss(above, below) == corner_loss() == 0
