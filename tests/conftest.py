import gc
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from copy import deepcopy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image, ImageDraw, ImageFont

from text_det2.geometry.instance import TextInstance
from text_det2.geometry.quads import box_corners

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A plain install runs the tests that need no PyTorch.
IS_PLAIN = find_spec("torch") is None
TRAINING_FOLDERS = [
    Path(__file__).parent / name for name in ("config", "data", "engine", "export", "modeling")
]
TRAINING_IMPORT = re.compile(
    r"^(from|import) (torch|detectron2|timm|onnx"
    r"|text_det2\.(config\.defaults|data|engine|evaluation|export|modeling|plugin))\b",
    re.MULTILINE,
)
# Their tests run the shipped models, which takes time.
INFERENCE = ("cli", "model_zoo", "pictures", "reading", "runtime", "test_docs.py")
FEW_ROIS = [
    *("MODEL.RPN.POST_NMS_TOPK_TRAIN", 20, "MODEL.RPN.POST_NMS_TOPK_TEST", 4),
    *("MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE", 4, "MODEL.ROI_HEADS.SCORE_THRESH_TEST", 0.0),
]


@cache
def needs_training(path):
    return path in TRAINING_FOLDERS or (
        path.match("test_*.py") and bool(TRAINING_IMPORT.search(path.read_text("utf-8")))
    )


def pytest_ignore_collect(collection_path):
    return True if IS_PLAIN and needs_training(collection_path) else None


def pytest_itemcollected(item):
    is_plain = not (needs_training(item.path) or item.get_closest_marker("training"))
    if is_plain and item.path.relative_to(Path(__file__).parent).parts[0] in INFERENCE:
        item.add_marker("inference")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all that PyTorch has imported


def pytest_runtest_setup(item):
    if IS_PLAIN and item.get_closest_marker("training"):
        pytest.skip("needs PyTorch and Detectron2")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets, label samples and reference scores."""
    folder = os.environ.get("TEXT_DET2_SHARED")
    if not folder:
        pytest.skip("TEXT_DET2_SHARED is not set")
    assert Path(folder).is_dir(), f"TEXT_DET2_SHARED names no folder: {folder}"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def sign():
    """Draws dark words, given as (text, x, y, size), on white. Gives the picture and ink boxes."""

    def draw(width, height, words):
        image = Image.new("RGB", (width, height), "white")
        pen, boxes = ImageDraw.Draw(image), []
        for text, x, y, size in words:
            font = ImageFont.load_default(size)
            pen.text((x, y), text, (20, 20, 20), font)
            boxes.append(pen.textbbox((x, y), text, font))
        return image, np.array(boxes, dtype=float).reshape(-1, 4)

    return draw


@pytest.fixture(scope="session")
def word():
    """A rectangular word, by its centre, size and clockwise angle in degrees."""

    def make(x, y, width, height, angle=0.0, score=0.9):
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        corners = box_corners(np.array([-width, -height, width, height]) / 2)
        quad = corners @ np.array([[cos, sin], [-sin, cos]]) + (x, y)
        return TextInstance(quad, quad, score)

    return make


@pytest.fixture(scope="session")
def own_data(tmp_path_factory, sign):
    """A user's COCO file and folder of pictures, written without this package."""
    folder = tmp_path_factory.mktemp("own_data")
    (folder / "images").mkdir()
    images, annotations = [], []
    for number, texts in enumerate(["OPEN daily", "Exit 24", "fresh BREAD", "Hotel Bar", ""]):
        words = [
            (text, 12 + 30 * row + 9 * number, 10 + 52 * row + 4 * number, 30 - 4 * row)
            for row, text in enumerate(texts.split())
        ]
        image, boxes = sign(192, 128, words)
        image.save(folder / "images" / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": 192, "height": 128})
        annotations += [
            {
                "id": 10 * number + index,
                "image_id": number,
                "category_id": 1,
                "bbox": [*box[:2], *(box[2:] - box[:2])],
                "area": float(np.prod(box[2:] - box[:2])),
                "segmentation": [box_corners(box).ravel().tolist()],
                "iscrowd": 0,
            }
            for index, box in enumerate(boxes)
        ]
    categories = [{"id": 1, "name": "text"}]
    coco = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(coco))
    return folder / "labels.json", folder / "images"


@pytest.fixture(scope="session")
def python(repository):
    """Runs Python with these arguments in a new process, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, *map(str, arguments)]
        options = {"cwd": repository, "capture_output": True, "text": True} | options
        done = subprocess.run(command, **options)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done

    return run


@pytest.fixture
def stored(repository, tmp_path):
    """A fresh copy of what release 0.1.0 stored. See stored/make.py."""
    shutil.unpack_archive(
        repository / "tests/stored/0.1.0.tar.xz", tmp_path / "stored", filter="data"
    )
    return tmp_path / "stored"


# The fixtures below need the training stack, which a plain install must not import.


@pytest.fixture(scope="session")
def train_net(repository):
    """Runs `train_net.py` in this process, which spares each call the imports."""
    from detectron2.data import DatasetCatalog, MetadataCatalog

    from text_det2.engine import launch

    parser = runpy.run_path(str(repository / "train_net.py"))["argument_parser"]()

    def run(*arguments, config=repository / "configs/General/pan_rcnn_lite.yaml"):
        for name in [name for name in DatasetCatalog if name.startswith("user_")]:
            DatasetCatalog.remove(name)
            MetadataCatalog.remove(name)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("detectron2.engine.defaults.collect_env_info", str)
            return launch.run(parser.parse_args(map(str, ["--config-file", config, *arguments])))

    return run


@pytest.fixture(scope="session")
def copy_of_timm_model():
    """`timm.create_model`, drawing each model's weights once. For VGG-16 that takes seconds."""
    import torch
    from timm import create_model

    @cache
    def original(arguments):
        with torch.random.fork_rng(devices=[]):  # so that no test depends on those before it
            torch.manual_seed(0)
            name, options = json.loads(arguments)
            return create_model(name, **options)

    def create(name, **options):
        if torch.get_default_device().type == "meta":
            return create_model(name, **options)
        return deepcopy(original(json.dumps([name, options])))

    return create


@pytest.fixture
def config(copy_of_timm_model, monkeypatch):
    """A config with random weights and few RoIs."""
    import torch

    from text_det2 import model_zoo

    monkeypatch.setattr("timm.create_model", copy_of_timm_model)

    def load(name="General/pan_rcnn_lite.yaml", *overrides):
        torch.manual_seed(0)
        cfg = model_zoo.get_config(name)
        cfg.merge_from_list(
            ["MODEL.DEVICE", "cpu", "MODEL.TRUNK.PRETRAINED", False, *FEW_ROIS, *overrides]
        )
        return cfg

    return load


@pytest.fixture(scope="session")
def program():
    """The path of a program that `make env` installs. Without it, the test is skipped."""

    def find(name):
        path = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
        return path or pytest.skip(f"{name} is not installed")

    return find
