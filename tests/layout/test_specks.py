import numpy as np
import pytest

from text_det2.layout.specks import are_specks


@pytest.mark.parametrize(("noise", "wanted"), [(0.015, [False, True]), (0, [False, False])])
def test_only_grains_on_speckled_paper_are_specks(sign, word, noise, wanted):
    picture, boxes = sign(400, 200, [("no.7", 50, 90, 16), ("Harbour", 155, 5, 26)])
    left, top, right, bottom = boxes[0]
    image = np.array(picture)
    image[np.random.default_rng(0).random((200, 400)) < noise] = 0
    image[99:101, 294:308:6] = 0  # dots, which on clean paper are an ellipsis
    small = word((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, score=0.7)
    words = [small, word(300, 100, 22, 12, score=0.7), *[word(200, 20, 90, 24)] * 20]
    assert are_specks(image, words).tolist() == wanted + [False] * 20
    assert not are_specks(255 - image, words).any()  # light letters are holes in one blot
