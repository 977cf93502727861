"""EXIF rotations, where nobody names the folder of pictures."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from text_det2.errors import InputError
from text_det2.formats import read_labels, write_labels
from text_det2.formats.frames import in_frame, moved, size_in
from text_det2.metrics import evaluate
from text_det2.pictures import Header, read_header

STORED = np.array([[4, 6], [12, 6], [12, 10], [4, 10]])


def save(path, orientation):
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("L", (40, 30)).save(path, exif=exif)


@pytest.fixture(params=[3, 6, 8])
def project(request, tmp_path):
    """ICDAR labels, and results with a relative path, of a rotated picture."""
    folder, header = tmp_path / "project", Header(40, 30, request.param)
    save(folder / "photos/a.jpg", header.orientation)
    (folder / "gt_a.txt").write_text("4,6,12,6,12,10,4,10,word")
    width, height = size_in("upright", header)
    word = {"polygon": moved(STORED, header, "upright").tolist()}
    result = {"image": "photos/a.jpg", "width": width, "height": height, "instances": [word]}
    (folder / "out").mkdir()
    (folder / "out/found.jsonl").write_text(json.dumps(result))
    return folder


def score(folder, **options):
    truth = read_labels(folder / "gt_a.txt", **options)
    return evaluate(truth, read_labels(folder / "out/found.jsonl")).hmean


def converted(folder, **options):
    records = read_labels(folder / "out/found.jsonl", **options)
    (record,) = read_labels(write_labels(records, "icdar2015_labels", folder / "new"))
    return record.regions[0].polygon.tolist()


@pytest.mark.parametrize("place", [".", "..", "out"])
def test_the_working_folder_does_not_matter(project, monkeypatch, place):
    monkeypatch.chdir(project / place)
    assert score(project) == 100
    assert converted(project) == STORED.tolist()


@pytest.mark.parametrize("picture", ["missing", "namesake"])
def test_without_the_picture_the_cause_is_named(project, monkeypatch, picture):
    if picture == "missing":
        shutil.rmtree(project / "photos")
    else:
        orientation = read_header(project / "photos/a.jpg").orientation
        save(project.parent / "elsewhere/photos/a.jpg", {3: 1, 6: 8, 8: 6}[orientation])
        monkeypatch.chdir(project.parent / "elsewhere")
    for job in (score, converted):
        with pytest.raises(InputError, match=r"not found.*EXIF rotation.*--images"):
            job(project)
    assert not (project / "new").exists()
    assert score(project, frame="upright") == 0
    assert converted(project, frame="stored") != STORED.tolist()


def test_results_that_state_the_orientation_need_no_picture(project):
    results = project / "out/found.jsonl"
    write_labels(read_labels(results), "jsonl", results, overwrite=True)
    shutil.rmtree(project / "photos")
    assert score(project) == 100
    assert converted(project) == STORED.tolist()


def test_json_lines_remember_the_stored_frame(project):
    written = write_labels(read_labels(project / "gt_a.txt"), "jsonl", project / "new")
    truth = read_labels(written, project / "photos")
    assert evaluate(truth, read_labels(project / "out/found.jsonl")).hmean == 100


def test_a_tall_photograph_is_not_written_unturned(read, tmp_path):
    image = {"id": 1, "file_name": "a.jpg", "width": 30, "height": 40}
    with pytest.raises(InputError, match="--frame stored"):
        write_labels(read({"images": [image]}, "a.json"), "polygons", tmp_path)


def test_three_rotated_pictures_are_noticed_among_real_detections(shared):
    truth = read_labels(shared / "reference/icdar2015_gt.zip", role="truth")
    found = read_labels(shared / "reference/icdar2015_pixellink.zip", role="detections")
    for record in found:
        record.frame, record.width, record.height = "upright", 1280, 720
    assert evaluate(truth, found).hmean == pytest.approx(82.2702, abs=1e-4)
    for record in found[:3]:
        turned = in_frame(replace(record, frame="stored"), Header(1280, 720, 3), "upright")
        record.regions = turned.regions
    with pytest.raises(InputError, match="EXIF rotation"):
        evaluate(truth, found)
