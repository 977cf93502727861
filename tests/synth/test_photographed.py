import cv2
import numpy as np
import pytest
import shapely

from text_det2.formats import Region
from text_det2.geometry.quads import box_corners
from text_det2.synth import photographed as module
from text_det2.synth.photographed import MAX_PIXELS, photographed


def page_of_bars(height=12, length=50, rows=8, columns=3):
    """Red bars stand for words, and each fills its label exactly."""
    page = np.full((3 * height * rows + height, (length + 20) * columns + 20, 3), 255, np.uint8)
    regions = []
    for row, column in np.ndindex(rows, columns):
        left, top = 20 + column * (length + 20), height + 3 * height * row
        page[top : top + height, left : left + length] = (255, 0, 0)
        box = np.array([left, top, left + length, top + height], float)
        regions.append(Region(box_corners(box), f"word{row}{column}"))
    return page, regions


def mask_of(regions, shape):
    mask = np.zeros(shape[:2], bool)
    for region in regions:
        left, top = region.polygon.min(axis=0).clip(0).astype(int)
        right, bottom = np.minimum(region.polygon.max(axis=0) + 1, shape[1::-1]).astype(int)
        y, x = np.mgrid[top:bottom, left:right] + 0.5
        mask[top:bottom, left:right] |= shapely.contains_xy(shapely.Polygon(region.polygon), x, y)
    return mask


@pytest.fixture
def only_geometry(monkeypatch):
    monkeypatch.setattr(module, "_worn", lambda rng, page: page)
    monkeypatch.setattr(module, "through_camera", lambda rng, image, height: image)
    monkeypatch.setattr(module, "background", lambda rng, w, h, _: np.zeros((h, w, 3), np.uint8))
    monkeypatch.setattr(module, "room_light", lambda rng, w, h: np.full((h, w, 3), 0.8, "f"))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("length", "columns"), [(50, 3), (400, 1)])
def test_labels_follow_the_ink(only_geometry, seed, length, columns):
    page, regions = page_of_bars(length=length, columns=columns)
    image, seen = photographed(np.random.default_rng(seed), page, regions, copier_share=0)
    ink, labelled = image[..., 1] < image[..., 0] // 2, mask_of(seen, image.shape)
    assert (ink & labelled).sum() / (ink | labelled).sum() > 0.94


def test_only_bent_regions_gain_points():
    page, regions = page_of_bars(length=400, columns=1)
    regions.append(Region(box_corners(np.array([20.0, 12, 40, 24])), "short"))
    counts = {True: set(), False: set()}
    for seed in range(6):
        for region in photographed(np.random.default_rng(seed), page, regions, whole=True)[1]:
            if not region.ignore:
                counts[region.text == "short"].add(len(region.polygon))
    assert counts[True] == {4}
    assert max(counts[False]) > 10


@pytest.mark.parametrize("copier_share", [0, 1])
def test_cut_words_are_dont_care_and_the_rest_can_be_seen(copier_share):
    page, regions = page_of_bars(height=8, rows=60, columns=20)
    cut = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        image, seen = photographed(rng, page, regions, copier_share=copier_share)
        assert image.dtype == np.uint8
        assert image.shape[0] * image.shape[1] <= MAX_PIXELS
        for region in seen:
            margin = min(region.polygon.min(), (image.shape[1::-1] - region.polygon).min())
            assert margin > (-1e-6 if region.ignore else 0)
            cut += margin < 1e-6
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        assert grey[mask_of(seen, image.shape)].mean() < np.percentile(grey, 75) - 20
    assert cut


def test_a_word_without_visible_ink_is_dont_care():
    page, regions = page_of_bars()
    page[:] = 255
    _, seen = photographed(np.random.default_rng(0), page, regions, whole=True, copier_share=1)
    assert len(seen) == len(regions)
    assert all(region.ignore for region in seen)


def test_the_seed_settles_the_picture_even_of_an_empty_page():
    page = np.full((60, 40, 3), 255, np.uint8)
    (first, seen), (second, _) = (photographed(np.random.default_rng(1), page, []) for _ in "ab")
    assert np.array_equal(first, second)
    assert seen == []
