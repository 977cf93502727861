"""Stand-in networks read a picture whose red shades name words and whose green marks lines."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely

from text_det2.config.keys import defaults_of
from text_det2.families.cascade import CascadeFamily
from text_det2.families.cascade.centre_lines import LineFinder
from text_det2.families.cascade.maps import STRIDE

BLACK = (0, 0, 0)

PAPER = CascadeFamily.from_options(
    {
        part.lower(): defaults_of(f"MODEL.CASCADE.{part}")
        for part in ("BLOCKS", "LINES", "INSTANCES")
    }
    | {"score_weights": (0, 1, 0), "english_threshold": 0, "fill": BLACK}
)
LITE = replace(
    PAPER,
    blocks=replace(PAPER.blocks, text_height=24),
    lines=LineFinder(0.5, 1, 0, 0),
    instances=replace(PAPER.instances, crop_size=(48, 128)),
)
both = pytest.mark.parametrize("decoder", [PAPER, LITE], ids=["paper", "lite"])


def decode(decoder, words, lines, calls=None, sureness=(1, 1, 1), threshold=0.0, quality=None):
    image = np.zeros((512, 512, 3), np.uint8)
    for number, word in enumerate(words):
        shade = 250 - 100 * (number % 2)
        cv2.fillPoly(image, [(word.quad - 0.5).round().astype(np.int32)], (shade, 0, 0))
    green = np.zeros(image.shape[:2], np.uint8)
    for line in lines:
        cv2.fillPoly(green, [(line.quad - 0.5).round().astype(np.int32)], 255)
    image[..., 1] = green

    def network(mask_of, sure, second):
        def run(batch):
            if calls is not None:
                calls.append(len(batch))
            masks = np.stack([mask_of(crop) for crop in batch]).astype(np.float32)
            count, height, _ = masks.shape
            cells = masks.reshape(count, 1, height // STRIDE, STRIDE, -1, STRIDE).mean(axis=(3, 5))
            channels = [sure * cells] + ([] if second is None else [np.full_like(cells, second)])
            return np.concatenate(channels, axis=1)

        return run

    def instance(crop):
        red = crop[..., 0].astype(int)
        same = (np.abs(red - np.median(red[crop[..., 3] > 0])) < 45).view(np.uint8)
        labels = cv2.connectedComponents(cv2.morphologyEx(same, cv2.MORPH_OPEN, np.ones((3, 3))))[1]
        return labels == np.median(labels[crop[..., 3] > 0])

    networks = (
        network(lambda crop: crop[..., 0] > 0, sureness[0], 0),  # text is 24 high
        network(lambda crop: crop[..., 1] > 127, sureness[1], 0),
        network(instance, sureness[2], quality),
        lambda patches: patches[:, 16, 48, 0] / 255,
    )
    stages = dict(zip(decoder.stage_names, networks, strict=True))
    return decoder.look(image, lambda name, pixels: [stages[name](pixels)], threshold).words


def assert_are(found, words):
    assert len(found) == len(words)
    shapes = np.array([shapely.Polygon(same.polygon) for same in found])
    for wanted in shapely.polygons([word.quad for word in words]):
        assert (shapely.area(shapes & wanted) / shapely.area(shapes | wanted)).max() > 0.75


@both
@pytest.mark.parametrize("angle", [0, 45, 90])
def test_two_touching_lines_are_two_instances(decoder, word, angle):
    step = 12 * np.array([-np.sin(np.radians(angle)), np.cos(np.radians(angle))])
    centres = 256 - step, 256 + step
    words = [word(*centre, 120, 24, angle) for centre in centres]
    assert_are(decode(decoder, words, [word(*c, 110, 12, angle) for c in centres]), words)


@both
def test_a_centre_line_broken_in_two_is_one_instance(decoder, word):
    words = [word(256, 256, 200, 30)]
    halves = [word(x, 256, 86, 16) for x in (205, 307)]
    assert_are(decode(decoder, words, halves), words)


@both
def test_a_block_without_a_line_is_dropped(decoder, word):
    assert decode(decoder, [word(256, 256, 120, 24)], []) == []


@both
def test_crops_are_batched(decoder, word):
    centres, calls = [(x, y) for x in range(60, 500, 120) for y in range(30, 500, 60)], []
    words = [word(*centre, 80, 24) for centre in centres]
    assert_are(decode(decoder, words, [word(*c, 72, 12) for c in centres], calls), words)
    assert len(calls) <= 5 < len(words)


@pytest.mark.parametrize("weights", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.4, 0.25, 0.35)])
def test_the_score_is_a_geometric_mean_of_the_networks(word, weights):
    sureness = np.array([0.6, 0.8, 1.0])
    wanted = np.prod(sureness**weights)
    scene = (
        replace(LITE, score_weights=weights),
        [word(256, 256, 120, 64)],
        [word(256, 256, 96, 48)],
    )
    (found,) = decode(*scene, sureness=sureness)
    assert found.score == pytest.approx(wanted, abs=0.04)
    assert decode(*scene, sureness=sureness, threshold=wanted + 0.01) == []


def test_an_instance_scores_its_quality_and_not_its_mask(word):
    scene = [word(256, 256, 120, 24)], [word(256, 256, 110, 12)]
    (found,) = decode(replace(LITE, score_weights=(0, 0, 1)), *scene, quality=0.3)
    assert found.score == pytest.approx(0.3)


@pytest.mark.parametrize("angle", [0, 20, 90])
@pytest.mark.parametrize(
    ("crowd", "quality", "seen"), [(25, 0.9, 13), (26, 0.9, 25), (25, 0.3, 25)]
)
def test_plain_lines_in_a_crowd_follow_a_few_examples(word, angle, crowd, quality, seen):
    centres, calls = [(x, y) for x in range(60, 500, 100) for y in range(60, 500, 100)], []
    words = [word(*centre, 72, 24, angle) for centre in centres]
    decoder = replace(LITE, instances=replace(LITE.instances, crowd=crowd))
    lines = [word(*centre, 56, 10, angle) for centre in centres]
    assert_are(decode(decoder, words, lines, calls, quality=quality), words)
    assert sum(calls) == 1 + len(words) + seen  # the picture, its blocks, and then IA-CNN's crops


def test_a_broken_line_in_a_crowd_is_still_one_word(word):
    centres = [(x, y) for x in range(60, 500, 100) for y in range(100, 500, 80)]
    words = [word(256, 30, 140, 24), *(word(*centre, 72, 24) for centre in centres)]
    lines = [word(x, 30, 56, 10) for x in (223, 289)] + [word(*c, 56, 10) for c in centres]
    decoder = replace(LITE, instances=replace(LITE.instances, crowd=10))
    assert_are(decode(decoder, words, lines), words)


def test_the_classifier_drops_what_it_doubts(word):
    words = [word(256, y, 120, 24) for y in (100, 300)]
    lines = [word(256, y, 110, 12) for y in (100, 300)]
    choosy = replace(PAPER, english_threshold=0.8)
    assert_are(decode(choosy, words, lines), words[:1])
