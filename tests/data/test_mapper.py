import cv2
import numpy as np
import pytest
from detectron2.data import DatasetCatalog
from detectron2.data import transforms as T
from detectron2.data.detection_utils import SizeMismatchError
from detectron2.structures import BoxMode, polygons_to_bitmask

from text_det2 import TextMapper
from text_det2.data.augmentation import RandomView
from text_det2.data.pictures import LabelledPicture
from text_det2.geometry.polygons import signed_area

ARCH = np.array([[60, 90], [150, 50], [240, 90], [225, 130], [150, 95], [75, 130]])


def record(*crowd_flags):
    image = cv2.fillPoly(np.zeros((200, 300, 3), np.uint8), [ARCH], (255, 255, 255))
    annotation = {
        "segmentation": [(ARCH + 0.5).ravel().tolist()],
        "bbox": [60, 50, 240, 130],
        "bbox_mode": BoxMode.XYXY_ABS,
    }
    annotations = [annotation | {"iscrowd": flag} for flag in crowd_flags]
    return {"file_name": "arch", "image": image, "annotations": annotations}


@pytest.mark.parametrize("shear", [0, 0.6])
@pytest.mark.parametrize("crop_size", [(), (128, 160)])
@pytest.mark.parametrize("seed", range(10))
def test_polygons_stay_on_their_text(seed, crop_size, shear):
    np.random.seed(seed)
    options = {"rotations": [[1, 180]], "on_word": 1, "fill": (0, 0, 0), "short_sides": (120, 333)}
    sample = TextMapper(crop_size=crop_size, shear=shear, **options)(record(0))
    ink = sample["image"][0].numpy() > 127
    label = polygons_to_bitmask(sample["instances"].gt_masks.polygons[0], *ink.shape)
    assert (ink & label).sum() / (ink | label).sum() > 0.92


def test_dont_care_regions_and_empty_pictures_are_kept():
    ignored, empty = (TextMapper(colour=1.0)(record(*flags)) for flags in ([1], []))
    assert (len(ignored["instances"]), len(ignored["dont_care"])) == (0, 1)
    assert (len(empty["instances"]), len(empty["dont_care"])) == (0, 0)


def test_a_word_that_is_mostly_cut_off_is_dont_care():
    np.random.seed(0)
    mapper = TextMapper(crop_size=(48, 48), scale_range=(1, 1), on_word=0)
    samples = [mapper(record(0)) for _ in range(20)]
    assert not any(len(sample["instances"]) for sample in samples)
    assert any(len(sample["dont_care"]) for sample in samples)


def test_the_endless_set_gives_ever_new_pictures():
    np.random.seed(0)
    endless = DatasetCatalog.get("synthetic")[0]
    samples = [TextMapper(short_sides=[480])(endless) for _ in range(4)]
    assert len({sample["image"].numpy().tobytes() for sample in samples}) == 4
    assert sum(len(sample["instances"]) for sample in samples) > 4


def test_a_phrase_is_no_word_but_is_text_in_the_map():
    picture = record(0)
    picture["annotations"][0]["is_phrase"] = True
    sample = TextMapper(short_sides=[200], text_map=True)(picture)
    assert (len(sample["instances"]), len(sample["dont_care"])) == (0, 1)
    assert sample["text_map"][:, 0, 18, 37].tolist() == [1, pytest.approx(0.8, abs=0.1)]


@pytest.mark.parametrize(("text", "words"), [("1", 1), ("thin", 0)])
def test_a_lone_character_is_as_tall_as_its_long_side(text, words):
    annotation = {"bbox": [50, 50, 53, 64], "bbox_mode": BoxMode.XYXY_ABS, "text": text}
    picture = record() | {"annotations": [annotation]}
    assert len(TextMapper(short_sides=[200], min_height=5)(picture)["instances"]) == words


@pytest.mark.parametrize("size", [(4001, 3003), (2999, 2000)])
@pytest.mark.parametrize("name", ["large.jpg", "large.bmp"])
def test_a_large_picture_is_held_smaller_and_its_labels_stay_on_their_text(tmp_path, size, name):
    image = cv2.fillPoly(np.zeros((size[1], size[0], 3), np.uint8), [ARCH * 9], (255, 255, 255))
    cv2.imwrite(path := str(tmp_path / name), image)
    annotation = {"segmentation": [(ARCH * 9 + 0.5).ravel().tolist()]}
    picture = {"file_name": path, "width": size[0], "height": size[1], "annotations": [annotation]}
    assert LabelledPicture.load(picture, 0.4).image.shape[1] <= 0.6 * size[0]
    np.random.seed(0)
    sample = TextMapper(crop_size=(128, 160), on_word=1, fill=(0, 0, 0))(picture)
    ink = sample["image"][0].numpy() > 127
    label = polygons_to_bitmask(sample["instances"].gt_masks.polygons[0], *ink.shape)
    assert (ink & label).sum() / (ink | label).sum() > 0.92
    with pytest.raises(SizeMismatchError):
        LabelledPicture.load(picture | {"width": size[1], "height": size[0]}, 0.4)


ON_WORD = RandomView(crop_size=(128, 160), on_word=1, rotations=[[1, 90]], fill=(0, 0, 0))
FLIP = T.RandomFlip(1)
LISTS = {
    "none": [],
    "stock": [T.ResizeShortestEdge(150, 400), FLIP, T.RandomRotation([-40, 40])],
    "ours first": [ON_WORD, FLIP, T.RandomBrightness(0.9, 1.1)],
    "ours last": [T.Resize((300, 500)), FLIP, ON_WORD],
    "a crop, padded": [
        T.CropTransform(0, 0, 200, 200),
        T.FixedSizeCrop((220, 300), pad_value=0),
    ],
}


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("seed", range(3))
def test_labels_follow_a_users_augmentations(name, seed):
    np.random.seed(seed)
    given = record(0)
    sample = TextMapper(augmentations=LISTS[name], text_map=True)(given)
    words, ink = sample["instances"], sample["image"][0].numpy() > 127
    label = polygons_to_bitmask(words.gt_masks.polygons[0], *ink.shape)
    assert (ink & label).sum() / (ink | label).sum() > 0.92
    assert words.image_size == ink.shape == (sample["height"], sample["width"])
    assert signed_area(words.gt_quads.numpy()) > 0
    assert sample["text_map"][0, 0].sum() * 16 == pytest.approx(ink.sum(), rel=0.22)
    assert not np.shares_memory(sample["image"].numpy(), given["image"])


def test_a_word_that_a_stock_crop_mostly_cuts_off_is_dont_care_and_stays_cut():
    crop_and_pad = [T.CropTransform(0, 0, 120, 200), T.PadTransform(0, 0, 180, 0)]
    sample = TextMapper(augmentations=crop_and_pad, text_map=True)(record(0))
    assert len(sample["instances"]) == 0
    assert sample["dont_care"].tensor[:, 2].tolist() == [120]
    assert sample["text_map"][0, 0, :, :30].any()
    assert not sample["text_map"][0, 0, :, 31:].any()


def test_a_users_augmentation_can_ask_for_the_boxes():
    class AroundText(T.Augmentation):
        def get_transform(self, image, boxes):
            left, top, right, bottom = boxes[0].round().astype(int)
            return T.CropTransform(left, top, right - left, bottom - top)

    sample = TextMapper(augmentations=[T.Resize((100, 150)), AroundText()])(record(0))
    assert (sample["width"], sample["height"]) == (90, 40)
