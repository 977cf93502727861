import json

import pytest
from click.testing import CliRunner
from PIL import Image

from text_det2.cli.convert import convert
from text_det2.errors import InputError
from text_det2.formats import WRITABLE_FORMATS

LINE = "1,1,9,1,9,5,1,5,word\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    (tmp_path / "set/gt_img_1.txt").write_text(LINE)
    Image.new("RGB", (20, 10)).save(tmp_path / "set/img_1.PNG")
    return lambda line: CliRunner().invoke(convert, line, catch_exceptions=False)


def test_pictures_give_names_and_sizes(run, tmp_path):
    assert run("set --to coco --output new/coco.json --images set").exit_code == 0
    document = json.loads((tmp_path / "new/coco.json").read_text())
    assert document["images"] == [{"id": 1, "file_name": "img_1.PNG", "width": 20, "height": 10}]
    run("new/coco.json --to icdar2015_labels --output back")
    assert (tmp_path / "back/gt_img_1.txt").read_text() == LINE


@pytest.mark.parametrize("target", ["icdar2015_labels --output set", "coco --output set/img_1.PNG"])
def test_an_input_is_never_overwritten(run, target):
    with pytest.raises(InputError, match="one of the inputs"):
        run(f"set --images set --overwrite --to {target}")


def test_formats_are_checked_and_listed(run):
    assert run("set --to yolo --output out").exit_code == 2
    assert {*WRITABLE_FORMATS} <= {word.strip(".,") for word in run("--help").stdout.split()}
