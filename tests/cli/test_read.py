import json

import pytest
from click.testing import CliRunner
from PIL import Image

from text_det2.cli import app
from text_det2.errors import InputError


def run(*arguments, status=0):
    done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def test_pages_are_printed_and_saved_and_an_edited_file_is_safe(own_data, tmp_path):
    first, second = (Image.open(own_data[1] / name) for name in ("0.png", "1.png"))
    first.save(scan := tmp_path / "scan.tif", save_all=True, append_images=[second])
    done = run("read", scan, tmp_path / "absent.png", "--output", tmp_path, status=1)
    assert done.stdout == "OPEN\ndaily\n\f\nExit\n24\n"
    run("read", tmp_path / "absent.png", "--output", tmp_path, status=1)  # replaces nothing
    assert (tmp_path / "txt/scan_page1.txt").read_text() == "Exit\n24\n"
    (tmp_path / "txt/scan_page1.txt").write_text("corrected")
    with pytest.raises(InputError, match="would be lost"):
        run("read", scan, "--output", tmp_path)


def test_json_can_be_scored_as_it_is(own_data, tmp_path):
    options = "--json", "--level", "line", "--output", tmp_path, "--format", "csv"
    record = json.loads(run("read", own_data[1] / "0.png", *options).stdout)
    assert [(i["text"], i["unread"]) for i in record["instances"]] == [
        ("OPEN", False),
        ("daily", False),
    ]
    assert len((tmp_path / "csv/0.csv").read_text("utf-8").splitlines()) == 3
    record["instances"][1]["text"] = "weekly"
    (tmp_path / "gt.jsonl").write_text(json.dumps(record))
    sides = "--gt", tmp_path / "gt.jsonl", "--pred", tmp_path / "detections.jsonl"
    printed = run("evaluate", *sides, "--protocol", "words_read").stdout
    assert "Labelled words: 2" in printed
    assert "recall     50.00" in printed


def test_unread_text_points_to_tesseract(own_data, monkeypatch):
    blank = lambda self, crops, is_retry: [[] for _ in crops]  # noqa: E731
    monkeypatch.setattr("text_det2.reading.rapidocr.RapidOcr.__call__", blank)
    done = run("read", own_data[1] / "0.png")
    assert done.stdout == ""
    assert "2 of 2 words unread" in done.stderr
    assert "--reader tesseract" in done.stderr
