import cv2
import numpy as np
import pytest
from detectron2.data import DatasetMapper
from detectron2.data import transforms as T
from detectron2.structures import BoxMode, polygons_to_bitmask

from text_det2.data.augmentation import RandomColours, RandomView

VIEW = RandomView(short_sides=(60, 150), rotations=[[1, 180]], shear=0.6, fill=(0, 0, 0))
WORD = np.array([[20, 30], [130, 30], [130, 70], [20, 70]])


@pytest.fixture
def image():
    image = np.zeros((100, 150, 3), np.uint8)
    image[30:70, 20:130] = 255
    return image


@pytest.mark.parametrize("seed", range(5))
def test_a_view_works_in_the_stock_mapper(seed, image, tmp_path):
    np.random.seed(seed)
    cv2.imwrite(path := str(tmp_path / "word.png"), image)
    word = {"bbox": [20, 30, 130, 70], "bbox_mode": BoxMode.XYXY_ABS, "category_id": 0}
    record = {"file_name": path, "annotations": [word | {"segmentation": [WORD.ravel().tolist()]}]}
    mapper = DatasetMapper(
        True, augmentations=[T.RandomFlip(), VIEW], image_format="RGB", use_instance_mask=True
    )
    sample = mapper(record)
    ink = sample["image"][0].numpy() > 127
    label = polygons_to_bitmask(sample["instances"].gt_masks.polygons[0], *ink.shape)
    assert (ink & label).sum() / (ink | label).sum() > 0.92


@pytest.mark.parametrize("seed", range(5))
def test_the_transforms_repeat_invert_and_keep_classes(seed, image):
    np.random.seed(seed)
    given = T.AugInput(image, sem_seg=image[..., 0] // 255 * 7)
    transforms = T.AugmentationList([VIEW, RandomColours(3)])(given)
    warped = transforms[0].apply_image(image)
    assert (transforms.apply_image(image) == given.image).all()
    assert (given.image != warped).any()
    assert set(np.unique(given.sem_seg)) == {0, 7, 255}
    assert ((given.sem_seg == 7) == (warped[..., 0] > 127)).mean() > 0.98
    back = transforms.inverse().apply_coords(transforms.apply_coords(WORD))
    assert back == pytest.approx(WORD)


def test_a_misspelt_key_is_refused():
    with pytest.raises(TypeError, match="rotation"):
        RandomView(rotation=[[1, 90]])
