import io

import numpy as np
import pytest
from scipy.io import savemat

from text_det2.errors import InputError

CORNERS = np.array([[1, 9, 9, 1], [2, 2, 5, 5]], np.float32)  # x and y, by corner


def synthtext(*pictures):
    columns = np.empty((3, len(pictures)), object)
    for number, picture in enumerate(pictures):
        for row, value in enumerate(picture):
            columns[row, number] = value
    buffer = io.BytesIO()
    savemat(buffer, dict(zip(("imnames", "wordBB", "txt"), columns[:, None], strict=True)))
    return buffer.getvalue()


def test_synthtext(read, words):
    three = np.stack([CORNERS, CORNERS + 10, CORNERS + 20], axis=2)
    one, many = read(
        synthtext(
            ("8/ballet_1_0.jpg", CORNERS, np.array(["alone"])),
            ("8/ballet_1_1.jpg", three, np.array(["the\nend ", "now     "])),
        ),
        "gt.mat",
    )
    assert (one.name, words(one)) == (
        "8/ballet_1_0.jpg",
        [([1, 2, 9, 2, 9, 5, 1, 5], "alone", False)],
    )
    assert [region.text for region in many.regions] == ["the", "end", "now"]
    assert many.regions[2].polygon[1].tolist() == [29, 22]


def test_words_and_boxes_must_agree(read):
    with pytest.raises(InputError, match="picture 1: has 1 boxes but 2 words"):
        read(synthtext(("a.jpg", CORNERS, np.array(["a b"]))), "gt.mat")
