"""Direction and order, from pixels, with the shipped models."""

from itertools import groupby

import numpy as np
import pytest
import shapely
from PIL import Image

from text_det2 import TextDetector
from text_det2.formats import read_labels
from text_det2.geometry.quads import axes
from text_det2.layout.direction import QUARTERS, unit

WORDS = ["payment", "of", "the", "Harbour", "invoice", "2024", "is", "quarterly", "delivery"]


@pytest.fixture(scope="module")
def detector():
    return TextDetector(threads=1)


def places(result, boxes, turn=0):
    """For each word found, the index of the upright picture's box that holds its centre."""
    centres = np.array([word.quad.mean(axis=0) for word in result.instances])
    width, height = result.width, result.height
    for _ in range(turn):
        centres, width, height = centres[:, ::-1] * (1, -1) + (0, width), height, width
    return (
        shapely.STRtree(shapely.box(*boxes.T)).query(shapely.points(centres), "within")[1].tolist()
    )


def case(shared, folder, name):
    folder = shared / "cases" / folder
    (labels,) = read_labels(folder / "gt" / f"{name}.txt", role="truth")
    boxes = np.array([shapely.Polygon(region.polygon).bounds for region in labels.regions])
    return np.asarray(Image.open(folder / "images" / f"{name}.png").convert("RGB")), boxes


@pytest.mark.parametrize(("model", "turn"), [("pan", 1), ("pan", 2), ("pan", 3), ("cascade", 2)])
def test_quads_crops_and_order_follow_a_turned_page(sign, model, turn):
    words = [
        (WORDS[(x + 3 * y) % 9], 15 + 130 * x, 15 + 45 * y, 24) for y in range(4) for x in range(3)
    ]
    image, boxes = sign(400, 210, words)
    result = TextDetector(model, threads=1)(np.rot90(np.asarray(image), -turn))
    assert places(result, boxes, turn) == list(range(12))
    for texts in (result.instances, result.lines):
        assert (unit(axes(np.stack([t.quad for t in texts]))[0]) @ QUARTERS[turn] > 0.9).all()
    crop = Image.fromarray(result.crops(margin=0)[0])
    wanted = np.asarray(image.crop(tuple(boxes[0])).resize((16, 4)), float)
    upright, flipped = (np.asarray(crop.rotate(a).resize((16, 4))) for a in (0, 180))
    assert np.abs(upright - wanted).mean() < np.abs(flipped - wanted).mean()


@pytest.mark.parametrize("turn", [1, 3])
def test_a_page_on_its_side_gives_the_words_of_the_upright_page(detector, sign, turn):
    words = [(WORDS[n % 9], 15 + 110 * (n % 4), 10 + 32 * (n // 4), 20) for n in range(28)]
    image = np.asarray(sign(460, 240, words)[0])
    upright, turned = (detector(np.rot90(image, -k)).instances for k in (0, turn))
    assert [word.score for word in turned] == pytest.approx([word.score for word in upright])
    x, y = upright[0].quad[0]
    assert turned[0].quad[0] == pytest.approx((240 - y, x) if turn == 1 else (y, 460 - x))


def test_signs_have_their_own_directions(detector, sign):
    scene = Image.new("RGB", (520, 300), "white")
    for text, angle, corner in [
        ("Market", 0, (130, 20)),
        ("Bakery", 90, (20, 60)),
        ("Garden", 270, (430, 60)),
    ]:
        scene.paste(sign(180, 70, [(text, 10, 8, 44)])[0].rotate(angle, expand=True), corner)
    quads = sorted((word.quad for word in detector(scene).instances), key=lambda quad: quad[0, 0])
    assert unit(axes(np.stack(quads))[0]).round().tolist() == [[0, -1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("name", "turn"), [("two_columns", 0), ("narrow_gutter", 0), ("receipt", 3)]
)
def test_the_cases_of_order(detector, shared, name, turn):
    image, boxes = case(shared, "order", name)
    found = places(detector(np.rot90(image, -turn)), boxes, turn)
    assert [place for place, _ in groupby(found)] == list(range(len(boxes)))  # a word may be split


@pytest.mark.parametrize("turn", [0, 1])
def test_vertical_japanese_is_read_down_and_from_the_right(detector, shared, turn):
    image, boxes = case(shared, "text", "vertical_japanese")
    result = detector(np.rot90(image, -turn))
    found = places(result, boxes, turn)
    assert found == sorted(found)
    assert len(set(found)) == len(result.lines) == len(boxes)
    assert all(unit(axes(line.quad)[0]) @ QUARTERS[turn + 1] > 0.9 for line in result.lines)


def test_a_noisy_fax_of_30_lines_gives_30_lines(detector, sign):
    rng, words = np.random.default_rng(0), []
    for row in range(30):
        words.append((" ".join(rng.choice(WORDS, 6)), 50, 40 + 38 * row, 24))
    page = sign(760, 1230, words)[0].convert("L").rotate(0.8, Image.BILINEAR, fillcolor=255)
    paper = np.asarray(page.reduce((1, 2))) + rng.normal(0, 20, (615, 760)) > 160
    paper ^= rng.random(paper.shape) < 0.012
    result = detector(Image.fromarray(paper.repeat(2, axis=0)))
    assert len(result.lines) == 30
    assert len(result.instances) == sum(map(len, result.words_by_line)) + len(result.specks)
