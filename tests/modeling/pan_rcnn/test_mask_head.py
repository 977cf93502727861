import numpy as np
import pytest
import shapely
import torch

from text_det2.geometry.frames import box_frames, quad_frames, to_frame
from text_det2.modeling.pan_rcnn.mask_head import mask_targets


def test_a_target_is_the_share_of_each_cell_that_its_word_covers():
    frames = box_frames(torch.tensor([[100.0, 50, 180, 90]]))
    top_left = torch.tensor([[[100.0, 50], [130, 50], [130, 70], [100, 70], [100, 70]]])
    assert mask_targets(top_left, frames, (2, 4)).tolist() == [[[1, 0.5, 0, 0], [0, 0, 0, 0]]]


@pytest.mark.parametrize("seed", range(5))
def test_targets_agree_with_exact_areas_in_any_frame(seed, word):
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 10)[:-1] * rng.choice([-1, 1])
    star = 100 + rng.uniform(10, 60, (9, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    frames = quad_frames(word(100, 100, 90, 50, rng.uniform(-90, 90)).quad[None], 0.2)
    x, y = np.meshgrid(range(8), range(6))
    shape = shapely.Polygon(to_frame(star, frames[0]) * (8, 6))
    found = mask_targets(torch.tensor(star[None]).float(), torch.tensor(frames).float(), (6, 8))
    exact = shapely.area(shapely.box(x, y, x + 1, y + 1) & shape)
    assert found[0].numpy() == pytest.approx(exact, abs=0.13)  # half a scan line's share
