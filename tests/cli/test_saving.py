import json

import numpy as np
import pytest
from PIL import Image

from text_det2 import TextResult
from text_det2.cli.saving import LabelFolder, PictureFolder


def test_only_an_earlier_runs_untouched_crops_are_deleted(tmp_path):
    crops = [np.full((4, 4, 3), shade, np.uint8) for shade in range(5)]
    paths = PictureFolder(tmp_path, []).save_crops("a", crops)
    paths[1].rename(tmp_path / "a/0001_hello.png")
    paths[2].rename(tmp_path / "a/2024.png")
    paths[3].write_text("edited")
    PictureFolder(tmp_path, []).save_crops("a", crops[4:])
    left = sorted(path.stem for path in (tmp_path / "a").iterdir())
    assert left == ["0000", "0001_hello", "0003", "2024"]
    assert Image.open(paths[0]).getpixel((0, 0)) == (4, 4, 4)


def test_a_drawing_too_long_for_jpeg_is_a_png(tmp_path):
    PictureFolder(tmp_path, []).save_drawing("a", np.zeros((70_000, 4, 3), np.uint8))
    assert Image.open(tmp_path / "a.png").size == (4, 70_000)


@pytest.mark.parametrize("angle", [0, 90])
def test_a_line_too_long_for_one_warp_is_cropped_whole(word, angle):
    strip = np.random.default_rng(0).integers(256, size=(20, 40_000, 3), dtype=np.uint8)
    image = np.ascontiguousarray(np.rot90(strip, -angle // 90))
    line = word(image.shape[1] / 2, image.shape[0] / 2, 40_000, 20, angle)
    (crop,) = TextResult(image, [[line]]).crops(margin=0)
    assert np.abs(crop.astype(int) - strip).max() <= 1


def test_outlines_leave_small_print_on_a_large_page_as_it_is(word):
    page = np.full((3000, 2000, 3), 255, np.uint8)
    lines = [[word(130, 105 + 11 * row, 60, 10)] for row in range(3)]
    changed = (TextResult(page, lines).draw() != page).any(axis=2)
    assert not any(changed[top : top + 10, 100:160].any() for top in (100, 111, 122))
    assert changed[97:100, 100:160].any(axis=0).all()
    assert not changed[:96].any()


KILLED = """
import os, pathlib, sys
from text_det2.cli.saving import LabelFolder

replace = pathlib.Path.replace
def replace_and_die(staged, target):
    replace(staged, target)
    if target.suffix == ".txt":
        os._exit(9)
pathlib.Path.replace = replace_and_die
output = pathlib.Path(sys.argv[1])
LabelFolder(output, "polygons").replace_with(output / "detections.jsonl")
"""


def test_a_run_killed_among_its_label_files_does_not_block_the_next(python, word, tmp_path):
    pictures = [tmp_path / f"{name}.png" for name in "abc"]
    for path in pictures:
        Image.new("L", (90, 50)).save(path)

    def detections(x):
        record = TextResult(np.zeros((50, 90, 3), np.uint8), [[word(x, 20, 30, 10)]]).to_dict()
        lines = [json.dumps({"image": str(path), "page": 0, **record}) for path in pictures]
        (tmp_path / "detections.jsonl").write_text("\n".join(lines))
        return tmp_path / "detections.jsonl"

    def versions():
        return len({path.read_text() for path in tmp_path.glob("polygons/*.txt")})

    LabelFolder(tmp_path, "polygons").replace_with(detections(20))
    detections(30)
    python("-c", KILLED, tmp_path, status=9)
    assert versions() == 2
    LabelFolder(tmp_path, "polygons").replace_with(detections(40))
    assert versions() == 1
