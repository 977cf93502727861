from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from text_det2.cli import app
from text_det2.formats import read_labels
from text_det2.metrics import evaluate


@pytest.mark.parametrize("format", ["cvat", "label_studio"])
def test_detections_go_to_the_tool_and_back(own_data, tmp_path, format):
    arguments = ["detect", str(own_data[1]), "--output", str(tmp_path), "--format", format]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    records = {r.name: r for r in read_labels(tmp_path / format, own_data[1])}
    assert evaluate(read_labels(*own_data), [*records.values()]).hmean == 100
    texts = ["OPEN", "daily"] if find_spec("rapidocr") else [None, None]
    assert [(len(r.polygon), r.text) for r in records["0.png"].regions] == [(4, t) for t in texts]
    least_sure = (tmp_path / "least_sure.txt").read_text().splitlines()
    assert len(least_sure) == 5 and least_sure[0] == str(own_data[1] / "4.png")  # the blank one
    assert least_sure[0] in done.stderr
