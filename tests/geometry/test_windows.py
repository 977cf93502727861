import numpy as np
import pytest

from text_det2.geometry.frames import (
    enclosing_frame,
    frame_sides,
    from_frame,
    quad_frames,
    with_sides,
)
from text_det2.geometry.windows import Cutter, Window, in_batches


@pytest.mark.parametrize("seed", range(12))
def test_a_window_shows_what_lies_where_it_says(seed, word):
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:501, :603] + 0.5
    ramps = np.dstack([x, y, x]).astype(np.float32)  # each pixel holds its own position
    width = 12 * 30 ** rng.random()
    quad = word(300, 250, width, width / 2, rng.uniform(-90, 90)).quad
    window = Window(quad_frames(quad[None], 0.0)[0], (16, 32))
    centres = np.dstack(np.mgrid[:16, :32][::-1]).reshape(-1, 2) + 0.5
    seen = Cutter(ramps, (0, 0, 0))(window)[..., :2].reshape(-1, 2)
    assert seen == pytest.approx(window.in_picture(centres), abs=0.02 * width / 32 + 0.04)
    assert window.of_points(window.in_picture(centres)) == pytest.approx(centres)


def test_a_strong_reduction_averages():
    stripes = np.zeros((256, 256, 3), np.uint8)
    stripes[:, ::4] = 240
    reduced = Cutter(stripes, (0, 0, 0))(Window(Window.whole(256, 256).frame, (32, 32)))
    assert np.unique(reduced).tolist() == [60]


@pytest.mark.parametrize("angle", [-89, -40, 0, 10, 45, 88, 170])
def test_both_ways_to_a_rectangles_frame_agree(word, angle):
    quad = word(50, 70, 40, 10, angle).quad
    assert enclosing_frame(quad) == pytest.approx(quad_frames(quad[None], 0.0)[0], abs=0.01)


def test_new_sides_keep_the_middle(word):
    frame = quad_frames(word(50, 70, 40, 10, 30).quad[None], 0.0)[0]
    wider = with_sides(frame, np.array([90, 35]))
    assert frame_sides(wider) == pytest.approx([90, 35])
    assert from_frame(np.array([[0.5, 0.5]]), wider)[0] == pytest.approx([50, 70])


def test_windows_of_one_shape_share_a_call():
    windows, calls = [Window.whole(8, 8 + 8 * (number % 2)) for number in range(50)], []

    def network(batch):
        calls.append(len(batch))
        return batch[:, 0, 0]

    outputs = dict(in_batches(network, windows, lambda i: np.full(windows[i].shape, i)))
    assert outputs == {number: number for number in range(50)}
    assert calls == [25, 25]
