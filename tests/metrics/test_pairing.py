import numpy as np
import pytest
from PIL import Image

from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region
from text_det2.metrics import evaluate
from text_det2.metrics.pairing import pair_pictures


def test_pictures_pair_by_name_page_or_id():
    truth = [ImageLabels("img_1"), ImageLabels("b_page1"), ImageLabels("c", image_id=3)]
    found = [ImageLabels("/x/img_1.JPG"), ImageLabels("b.tif", page=1), ImageLabels("", image_id=3)]
    pairs = pair_pictures([*truth, ImageLabels("d")], found[::-1])
    assert [partner for _, partner in pairs] == [*found, None]


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ([ImageLabels("other.jpg")], "'other.jpg' match no ground truth"),
        ([ImageLabels("1.jpg")], "could be those of x/1 or y/1"),
        ([ImageLabels("x/1.jpg"), ImageLabels("x/1.png")], "are both of x/1"),
        ([ImageLabels("x/1.jpg", [], 20, 10)], "20 × 10, but its ground truth is for 40 × 20"),
    ],
)
def test_errors(found, message):
    with pytest.raises(InputError, match=message):
        pair_pictures([ImageLabels("x/1", [], 40, 20), ImageLabels("y/1")], found)


def test_an_id_that_two_pictures_have_or_none_pairs_with_neither():
    truth = [ImageLabels("a", image_id=1), ImageLabels("b", image_id=1), ImageLabels("c")]
    with pytest.raises(InputError, match="image id 1 could be those of a or b"):
        pair_pictures(truth, [ImageLabels("", image_id=1)])
    with pytest.raises(InputError, match="image id None match no ground truth"):
        pair_pictures(truth, [ImageLabels("")])


def test_labels_of_stored_pixels_meet_upright_detections(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (40, 30)).save(tmp_path / "a.jpg", exif=exif)
    stored = np.array([[4, 6], [12, 6], [12, 10], [4, 10]], float)
    shown = np.array([[20, 4], [24, 4], [24, 12], [20, 12]], float)
    truth = ImageLabels("a", [Region(stored)], frame="stored")
    found = ImageLabels(str(tmp_path / "a.jpg"), [Region(shown)], 30, 40)
    assert evaluate([truth], [found]).hmean == 100
