import numpy as np
import pytest
import shapely
from pycocotools import mask as coco_mask

from text_det2.errors import InputError
from text_det2.formats import coco

BOX = [10, 20, 50, 20, 50, 30, 10, 30]


@pytest.fixture
def region(read):
    def read_one(categories=(), **annotation):
        document = {
            "images": [{"id": 7, "file_name": "a.jpg", "width": 60, "height": 50}],
            "annotations": [{"image_id": 7, **annotation}],
            "categories": list(categories),
        }
        return read(document, "coco.json")[0].regions[0]

    return read_one


def rle():
    mask = np.zeros((50, 60), np.uint8, order="F")
    mask[20:30, 10:50] = 1
    encoded = coco_mask.encode(mask)
    return encoded | {"counts": encoded["counts"].decode()}


@pytest.mark.parametrize(
    "annotation",
    [
        {"segmentation": [BOX]},
        {"segmentation": BOX},
        {"segmentation": [[*BOX, 10, 20]]},
        {"segmentation": [[10, 20, 20, 20, 20, 30, 10, 30], [40, 20, 50, 20, 50, 30, 40, 30]]},
        {"segmentation": [], "bbox": [10, 20, 40, 10]},
        {"segmentation": rle()},
        {"segmentation": {"size": [50, 60], "counts": [520, *[10, 40] * 39, 10, 520]}},
    ],
)
def test_every_kind_of_outline(region, annotation):
    assert shapely.Polygon(region(**annotation).polygon).equals(shapely.box(10, 20, 50, 30))


@pytest.mark.parametrize("seed", range(5))
def test_packed_runs_decode_as_pycocotools_encodes_them(seed):
    generator = np.random.default_rng(seed)
    mask = np.asfortranarray(generator.random((300, 40)) < 0.1**seed / 2, np.uint8)
    np.testing.assert_array_equal(coco.decode_rle(coco_mask.encode(mask)), mask)


def test_cvat_hides_a_clockwise_rotation_about_the_centre(region):
    found = region(bbox=[10, 20, 40, 10], attributes={"rotation": 90.0, "text": "up"})
    np.testing.assert_allclose(found.polygon, [[35, 5], [35, 45], [25, 45], [25, 5]])
    assert found.text == "up"


def test_dont_care_marks(region):
    assert region(segmentation=[BOX], iscrowd=1).ignore
    assert region(segmentation=rle(), iscrowd=1).ignore
    assert region(segmentation=[BOX], ignore=1).ignore
    assert region(segmentation=[BOX], iscrowd=0, text="###").ignore
    assert region([{"id": 2, "name": "Don't care"}], segmentation=[BOX], category_id=2).ignore
    assert not region(segmentation=[BOX], iscrowd="0").ignore
    # CVAT calls every mask a crowd.
    assert not region(segmentation=rle(), iscrowd=1, attributes={"occluded": False}).ignore


def test_adelaidet(region):
    curves = [0, 10, 0, 0, 30, 0, 30, 10, 30, 20, 20, 20, 10, 20, 0, 20]
    found = region(bezier_pts=curves, rec=[40, 73, 95, 96, 96], bbox=[0, 0, 1, 1])
    assert found.text == "Hi\ufffd"
    assert found.polygon[4].tolist() == [15, 2.5]


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"segmentation": [BOX[:-1]]}, "odd number"),
        ({"segmentation": [[None, *BOX[1:]]]}, "missing or not finite"),
        ({"segmentation": [["x", *BOX[1:]]]}, "expected x, y points"),
        ({"segmentation": {"size": [10**6, 10**6], "counts": [1]}}, "past the limit"),
        ({"segmentation": {"size": [5, 5], "counts": [1, 99]}}, "runs"),
        ({"segmentation": {"size": [5, 5], "counts": [1, 2]}}, "runs"),
        ({"bbox": [1, 2, 3]}, "width and height"),
        ({"bbox": [1, 2, 3, 4], "image_id": 8}, "no image has the id 8"),
        ({}, "'bbox' is missing"),
    ],
)
def test_errors(region, annotation, cause):
    with pytest.raises(InputError, match=f"coco.json, annotation 1: .*({cause})"):
        region(**annotation)


def test_results_can_only_be_scored(read):
    results = [{"image_id": 7, "bbox": [1, 2, 3, 4], "score": 0.5}]
    assert read(results, "a.json", role="detections")[0].regions[0].score == 0.5
    with pytest.raises(InputError, match="name no pictures"):
        read(results, "a.json")


@pytest.mark.parametrize("empty", [{"size": [10, 10], "counts": "T3"}, [[]]])
def test_a_result_with_an_empty_mask_is_its_box(read, words, empty):
    result = {"image_id": 1, "bbox": [1, 2, 3, 4], "segmentation": empty, "score": 0.5}
    (record,) = read([result], "results.json", role="detections")
    assert words(record)[0][0] == [1, 2, 4, 2, 4, 6, 1, 6]


@pytest.mark.parametrize("spelled", [float, str])
def test_ids_as_a_data_frame_saves_them(region, spelled):
    categories = [{"id": 2, "name": "ignore"}]
    assert region(categories, bbox=[1, 2, 3, 4], image_id=spelled(7), category_id=spelled(2)).ignore
