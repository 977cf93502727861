import numpy as np
import pytest

from text_det2.layout.strips import HEIGHT, WIDTH, strip_of


@pytest.mark.parametrize("size", [10, 24, 150])
def test_a_strip_is_the_same_whichever_way_its_picture_is_turned(sign, size):
    picture, (box,) = sign(6 * size, 2 * size, [("Harbour", size, size // 3, size)])
    image, quad = np.asarray(picture), box[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    upright = strip_of(image, quad, quad)
    assert upright.shape == (HEIGHT, WIDTH)
    assert upright.std() > 30
    for _ in range(3):
        image, quad = np.rot90(image, -1), quad[:, ::-1] * (-1, 1) + (len(image), 0)
        assert np.abs(strip_of(image, quad, quad).astype(int) - upright).mean() < 1.5
