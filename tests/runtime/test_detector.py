"""The shipped models, through ONNX Runtime and through Detectron2."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from PIL import Image

from text_det2 import InputError, TextDetector, model_zoo
from text_det2.model_zoo import MODELS, model_folder

WORDS = [("Fresh", 40, 30, 44), ("bread", 170, 30, 44), ("DAILY", 90, 130, 60)]


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def run_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "config.yaml").write_text(model_zoo.get_config(MODELS[model].config).dump())
    shutil.copy(model_zoo.get_checkpoint_url(MODELS[model].config), folder / "model.pth")
    (folder / "last_checkpoint").write_text("model.pth")
    return folder


@pytest.fixture(
    scope="module", params=["onnx", pytest.param("detectron2", marks=pytest.mark.training)]
)
def detector(request, model):
    return TextDetector(model if request.param == "onnx" else request.getfixturevalue("run_folder"))


def assert_finds(instances, boxes):
    assert len(instances) == len(boxes)
    for found, box in zip(instances, shapely.box(*boxes.T), strict=True):
        shape = shapely.Polygon(found.polygon)
        assert (shape & box).area / (shape | box).area > 0.5


def test_words_and_lines_come_in_reading_order(detector, sign):
    image, boxes = sign(400, 240, WORDS)
    result = detector(image)
    assert_finds(result.instances, boxes)
    assert_finds(result.lines, np.array([[*boxes[0, :2], *boxes[1, 2:]], boxes[2]]))
    assert [crop.shape[1] > crop.shape[0] for crop in result.crops()] == [True] * 3


@pytest.mark.parametrize(
    ("size", "words"),
    [
        ((60, 24), [("Hotel", 4, 0, 20)]),
        ((4000, 3000), [("SALE", 500, 600, 1200)]),
        ((6000, 60), [("platform", x, 10, 32) for x in range(50, 5800, 400)]),
    ],
    ids=["tiny crop", "huge letters", "strip"],
)
def test_any_size_works_without_options(model, sign, size, words):
    image, boxes = sign(*size, words)
    assert_finds(TextDetector(model)(image).instances, boxes)


def test_an_a3_page_of_small_print(model, sign):
    texts = ["minutes", "between", "harbour", "quality", "northern", "payment"]
    places = [(x, y) for y in range(100, 4800, 55) for x in range(100, 3300, 170)]
    image, boxes = sign(3508, 4961, [(texts[i % 6], *at, 33) for i, at in enumerate(places)])
    found = np.array([word.box for word in TextDetector(model)(image).instances])
    centres = shapely.points((found[:, :2] + found[:, 2:]) / 2)
    _, hit = shapely.STRtree(shapely.box(*boxes.T)).query(centres, "within")
    assert (np.bincount(hit, minlength=len(boxes)) == 1).mean() > 0.98
    assert len(found) < 1.02 * len(boxes)


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (480, 640)])
@pytest.mark.parametrize("shade", [0, 255])
def test_blank_pictures_have_no_text(detector, shape, shade):
    result = detector(np.full((*shape, 3), shade, np.uint8))
    assert (result.instances, result.lines, result.crops()) == ([], [], [])


def test_a_picture_of_something_else_has_no_text(detector):
    clouds = np.random.default_rng(0).integers(256, size=(9, 12, 3), dtype=np.uint8)
    assert detector(Image.fromarray(clouds).resize((640, 480))).instances == []


@pytest.mark.training
def test_the_shipped_export_is_the_shipped_checkpoint(model, run_folder, sign):
    image, _ = sign(900, 600, WORDS)
    exported, original = TextDetector(model), TextDetector(run_folder)
    assert exported.threshold == original.threshold
    for a, b in zip(exported(image).instances, original(image).instances, strict=True):
        assert a.quad == pytest.approx(b.quad, abs=0.11)
        assert a.score == pytest.approx(b.score, abs=1e-3)


def test_threads_maps_and_pickles_agree_with_plain_calls(detector, sign):
    images = [sign(300, 200, [("Market", 10 * n, 20 * n, 40)])[0] for n in range(5)]
    expected = [detector(image).to_dict() for image in images]
    with ThreadPoolExecutor(3) as pool:
        assert [result.to_dict() for result in pool.map(detector, images)] == expected
    copy = pickle.loads(pickle.dumps(detector))
    *results, error = copy.map([*images, b"not a picture"])
    assert [result.to_dict() for result in results] == expected
    assert isinstance(error, InputError)


@pytest.mark.training
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_default_predictor_gives_fields_in_the_original_pictures_pixels(model, sign, device):
    import torch
    from detectron2.engine import DefaultPredictor

    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    cfg = model_zoo.get_config(MODELS[model].config, trained=True)
    cfg.merge_from_list(["MODEL.DEVICE", device, "TEST.FULL_MASKS", True])
    image, boxes = sign(1600, 960, [(text, *(2 * n for n in rest)) for text, *rest in WORDS])
    found = DefaultPredictor(cfg)(np.asarray(image)[..., ::-1])["instances"].to("cpu")
    lowest = found[found.pred_boxes.tensor[:, 1] > 250]
    assert (len(found), len(lowest)) == (3, 1)
    assert lowest.pred_masks.shape == (1, 960, 1600)
    for points in (lowest.pred_polygons[0], lowest.pred_quads[0].numpy()):
        assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx(boxes[2], abs=25)


def test_a_strip_too_long_for_one_warp(model, sign):
    image, boxes = sign(36_000, 26, [("platform", x, 0, 20) for x in (100, 17_950, 35_800)])
    assert_finds(TextDetector(model)(image).instances, boxes)


def test_a_detector_outlives_a_change_of_directory(model, sign, monkeypatch, tmp_path):
    monkeypatch.chdir(model_folder(model).parent)
    detector = TextDetector(f"./{model}", threads=2)
    monkeypatch.chdir(tmp_path)
    assert [len(r.instances) for r in detector.map([sign(400, 240, WORDS)[0]] * 2)] == [3, 3]


@pytest.mark.training
def test_a_newer_or_damaged_export_says_so(tmp_path):
    import onnx

    graph = onnx.load(model_folder("pan") / "proposals.onnx")
    onnx.helper.set_model_props(graph, {"text_det2": '{"format_version": 99}'})
    onnx.save(graph, tmp_path / "proposals.onnx")
    with pytest.raises(InputError, match="format 99"):
        TextDetector(tmp_path)
    (tmp_path / "proposals.onnx").write_bytes(graph.SerializeToString()[:5000])
    with pytest.raises(InputError, match="damaged"):
        TextDetector(tmp_path)
