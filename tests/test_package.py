"""A built wheel, away from the checkout."""

import json
import shutil
import zipfile

import pytest

# As in an environment that has only the package's own requirements.
WITHOUT_TRAINING_STACK = """
import sys
sys.modules.update(dict.fromkeys(["torch", "detectron2", "timm", "onnx", "scipy"]))
from text_det2.cli import main
main()
"""


@pytest.fixture(scope="module")
def installed(python, repository, tmp_path_factory):
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for name in ("text_det2", "configs"):
        shutil.copytree(repository / name, source / name)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(repository / name, source)
    python("-c", "from setuptools import build_meta; build_meta.build_wheel('.')", cwd=source)
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        wheel.extractall(target)
    return target


def test_detection_needs_no_pytorch(python, installed, own_data):
    done = python("-c", WITHOUT_TRAINING_STACK, "detect", own_data[1] / "0.png", cwd=installed)
    assert len(json.loads(done.stdout)["instances"]) == 2


def test_asking_for_training_says_what_to_install(python, installed, own_data):
    arguments = ["train", *own_data, "--output", "run"]
    done = python("-c", WITHOUT_TRAINING_STACK, *arguments, cwd=installed, status=1)
    assert "conda install -c conda-forge" in done.stderr


def test_configs_come_with_the_package(python, installed):
    code = """from text_det2 import model_zoo
name = "ICDAR2015/pan_rcnn_X_50.yaml"
print(model_zoo.get_config_file(name), model_zoo.get_config(name).INPUT.MIN_SIZE_TEST)"""
    path, size = python("-c", code, cwd=installed).stdout.rsplit(maxsplit=1)
    assert path.startswith(str(installed))
    assert size == "1024"


def test_openblas_is_set_up_before_numpy_loads_it(python):
    python("-c", "import sys, text_det2.cli; assert not {'numpy', 'cv2'} & set(sys.modules)")
