"""A built wheel, away from the checkout."""

import json
import os
import shutil
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

# As in an environment that has only the package's own requirements.
WITHOUT_TRAINING_STACK = """
import sys
sys.modules.update(dict.fromkeys(["torch", "detectron2", "timm", "onnx", "scipy"]))
from text_det2.cli import main
main()
"""


@pytest.fixture(scope="module")
def installed(python, repository, tmp_path_factory):
    pytest.importorskip("setuptools", reason="a plain install is already the wheel")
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


def test_a_png_loads_no_pdf_or_heic_library(python, own_data):
    code = """import sys, text_det2
text_det2.TextDetector()(sys.argv[1])
assert not {"pypdfium2", "pillow_heif"} & set(sys.modules)"""
    python("-c", code, own_data[1] / "0.png")


def test_version(python, repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text("utf-8"))["project"]
    assert python("-m", "text_det2", "--version").stdout == f"text-det2 {project['version']}\n"


def test_pip_brings_no_pytorch_that_breaks_detectron2(repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text("utf-8"))["project"]
    train = {r.name: r for r in map(Requirement, project["optional-dependencies"]["train"])}
    assert "2.15.1" in train["torch"].specifier
    assert "2.16.0" not in train["torch"].specifier


def stand_ins(folder, torch):
    """An environment in which the training stack is this much of PyTorch, and nothing more."""
    for name, code in {"torch": torch, "timm": "", "detectron2": "import torch; torch.jit"}.items():
        (folder / f"{name}.py").write_text(code)
    return {k: v for k, v in os.environ.items() if k != "PYTHONWARNINGS"} | {"PYTHONPATH": folder}


@pytest.mark.parametrize(
    "command", ["-m text_det2 export --model pan --output absent", "train_net.py --help"]
)
def test_too_new_a_pytorch_gives_one_line(python, tmp_path, command):
    torch = "__version__ = '2.16.0+cpu'\nimport warnings; warnings.warn('a', FutureWarning, 2)"
    done = python(*command.split(), env=stand_ins(tmp_path, torch), status=1)
    (line,) = done.stderr.splitlines()
    assert "pip install 'torch<2.16'" in line


def test_a_program_hears_its_own_future_warnings_and_not_pytorchs(python, tmp_path):
    torch = "__version__ = '2.15.0'\nimport warnings; warnings.warn('theirs', FutureWarning)"
    code = """import warnings, text_det2.errors
text_det2.errors.require_training_stack()
warnings.warn("mine", FutureWarning)"""
    errors = python("-c", code, env=stand_ins(tmp_path, torch)).stderr
    assert ("mine" in errors, "theirs" in errors) == (True, False)
