import numpy as np
import pytest
from detectron2.modeling import build_model

from text_det2.families.cascade.centre_lines import Line
from text_det2.families.cascade.maps import STRIDE
from text_det2.modeling.cascade.samples import Picture, is_english
from text_det2.modeling.cascade.words import Words


@pytest.fixture
def picture(word):
    words = Words([word(80, y, 100, 24).quad for y in (40, 90)], ["café", "咖啡馆"])
    image = np.zeros((256, 256, 3), np.uint8)
    image[28:52, 30:130] = 255
    return Picture(image, words, np.array([[150.0, 150, 250, 250]]), (0, 0, 0))


@pytest.fixture
def sampler(config):
    cfg = config("General/cascade_lite.yaml", "MODEL.CASCADE.CROPS_PER_IMAGE", 100)
    np.random.seed(0)
    return build_model(cfg).steps.collator.sampler.reseeded()


def test_some_lines_lie_on_background_and_have_an_empty_target(sampler, picture):
    crops, targets = sampler.instances([picture])
    assert crops.shape == (100, 48, 128, 4)
    assert np.unique(crops[..., 3]).tolist() == [0, 255]
    empty = np.array([not target.shares.any() for target in targets])
    assert 3 < empty.sum() < 20
    assert (crops[empty][..., 0][crops[empty][..., 3] > 0] == 0).mean() > 0.98


@pytest.mark.parametrize(("centre", "on_word"), [((80, 40), True), ((60, 200), False)])
def test_a_found_line_is_given_the_word_under_it(sampler, picture, word, centre, on_word):
    found = [[Line(word(*centre, 80, 10).quad, 24.0, 1.0, 1.0, 0)]]
    _, targets = sampler.instances([picture], found)
    assert any(target.area for target in targets) == on_word


def test_the_papers_instances_are_seen_at_their_blocks_scale(config, word):
    words = Words([word(x, y, 100, 24).quad for x in range(150, 451, 100) for y in (176, 200, 224)])
    picture = Picture(np.zeros((384, 640, 3), np.uint8), words, np.zeros((0, 4)), (0, 0, 0))
    np.random.seed(0)
    cfg = config("ICDAR2015/cascade_VGG_16.yaml", "MODEL.CASCADE.CROPS_PER_IMAGE", 50)
    sampler = build_model(cfg).steps.collator.sampler.reseeded()
    (block,) = sampler.family.blocks(sampler.perfect_maps(picture))
    areas = [target.area for target in sampler.instances([picture])[1] if target.area]
    assert np.median(areas) == pytest.approx(100 * 24 * (block.scale / STRIDE) ** 2, rel=0.25)


def test_a_line_on_dont_care_teaches_nothing(picture, word):
    on_phrase, beside = (Line(word(x, 200, 60, 10).quad, 24.0, 1.0, 1.0, 0) for x in (200, 60))
    ((line, index),) = picture.matched([on_phrase, beside])
    assert (line is beside, index) == (True, None)


@pytest.mark.parametrize("points", [[[80, 90]], [[80, 90], [82, 90]]])
def test_a_line_without_area_is_given_its_word(picture, points):
    assert picture.matched([Line(np.array(points, float), 24.0, 1.0, 1.0, 0)])[0][1] == 1


def test_a_paragraph_gets_more_crops_than_each_of_many_signs(sampler):
    numbers = [number for number, _ in sampler._chosen([["paragraph"], ["sign"] * 10], 0)]
    assert numbers.count(0) == pytest.approx(200 / (1 + 10**0.3), abs=1)


def test_only_latin_words_are_english(sampler, picture):
    patches, labels = sampler.english([picture])
    assert ((patches[:, 16, 48, 0] == 255) == labels).all()
    assert [is_english(text) for text in ("$4.50", "Straße", "Да", "A区")] == [1, 1, 0, 0]
