import numpy as np

from text_det2.geometry.frames import box_frames
from text_det2.modeling.pan_rcnn.mask_head import mask_target


def test_a_target_is_the_share_of_each_cell_that_its_word_covers():
    frame = box_frames(np.array([[100.0, 50, 180, 90]]))[0]
    top_left = np.array([100.0, 50, 130, 50, 130, 70, 100, 70])
    assert mask_target([top_left], frame, (2, 4)).tolist() == [[1, 0.5, 0, 0], [0, 0, 0, 0]]
