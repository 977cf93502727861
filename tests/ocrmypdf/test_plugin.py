import os
import re
import subprocess
from importlib import import_module

import numpy as np
import pytest

OcrOptions = pytest.importorskip("ocrmypdf.api", reason="`make env` installs it").OcrOptions
Engine = import_module("text_det2.ocrmypdf.engine").Engine

WORDS = [
    ("Invoice", 40, 30, 32),
    ("number", 156, 30, 32),
    ("Payment", 40, 110, 32),
    ("4821", 380, 110, 32),
]


def test_a_scan_becomes_searchable_without_tesseract(python, program, sign, tmp_path):
    pdftotext, (page, boxes) = program("pdftotext"), sign(500, 200, WORDS)
    scan, searchable = tmp_path / "in.pdf", tmp_path / "out.pdf"
    page.save(scan, save_all=True, append_images=[page.convert("L")], resolution=144)
    plugin = "-m", "ocrmypdf", "--plugin", "text_det2.ocrmypdf"
    python(*plugin, scan, searchable, env=os.environ | {"PATH": str(tmp_path)})
    layer = subprocess.check_output([pdftotext, "-bbox", searchable, "-"], text=True)
    found = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', layer)
    assert [text for *_, text in found] == [text for text, *_ in WORDS] * 2
    assert np.abs(2 * np.array(found)[:, :4].astype(float) - np.tile(boxes, (2, 1))).max() < 16


@pytest.mark.parametrize(("anticlockwise", "turn", "skew"), [(4, 0, -4), (-90, 90, 0)])
def test_turn_and_skew_are_what_undoes_them(sign, tmp_path, anticlockwise, turn, skew):
    path, page = tmp_path / "page.png", sign(500, 200, WORDS)[0]
    page.rotate(anticlockwise, 3, expand=True, fillcolor="white").save(path)
    options = OcrOptions(input_file=path, output_file=tmp_path / "out.pdf")
    angle, confidence = Engine.get_orientation(path, options)
    assert (angle, confidence > options.rotate_pages_threshold) == (turn, True)
    assert Engine.get_deskew(path, options) == pytest.approx(skew, abs=1.5)
