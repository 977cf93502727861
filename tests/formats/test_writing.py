import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO

from text_det2.errors import InputError
from text_det2.formats import (
    WRITABLE_FORMATS,
    ImageLabels,
    Region,
    labelme,
    read_labels,
    write_labels,
)
from text_det2.formats.pre_labels import EDITOR_FORMATS

QUAD = np.array([[100, 100], [140, 100], [140, 120], [100, 120]], float)
HEXAGON = np.insert(QUAD, [1, 3], [[120.5, 95], [120, 115.25]], axis=0)

texts = st.one_of(
    st.none(),
    st.sampled_from(["text", "*", "#", "####a", "1,500", "0.5", '"a"', " a ", "Latin,a", "a\\"]),
    st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1).filter(
        lambda t: t != "###"
    ),
)


def picture(name="a.jpg", regions=None, **fields):
    return ImageLabels(
        name, [Region(QUAD, "a")] if regions is None else regions, 200, 150, **fields
    )


@pytest.mark.parametrize(
    "format",
    [*EDITOR_FORMATS, "coco", "mmocr", "jsonl", "polygons", "icdar2015_labels"],
)
@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), texts, st.booleans()), max_size=4))
def test_round_trip(format, drawn):
    regions = [
        Region(HEXAGON if curved and format != "icdar2015_labels" else QUAD, text, ignore)
        for curved, text, ignore in drawn
    ]
    with tempfile.TemporaryDirectory() as folder:
        written = write_labels([picture(regions=regions)], format, Path(folder, "out"))
        (record,) = read_labels(written)
    for before, after in zip(regions, record.regions, strict=True):
        np.testing.assert_array_equal(after.polygon, before.polygon)
        has_no_room = before.ignore and format in ("polygons", "icdar2015_labels")
        assert (after.text, after.ignore) == (None if has_no_room else before.text, before.ignore)


@pytest.mark.parametrize("format", ["coco", "paddleocr", "mmocr", "labelme", "jsonl"])
def test_scores_and_quads_survive(tmp_path, format):
    records = [picture(regions=[Region(HEXAGON, score=np.float32(0.75), quad=QUAD)])]
    (region,) = read_labels(write_labels(records, format, tmp_path))[0].regions
    assert region.score == 0.75
    if format in ("paddleocr", "labelme"):  # whose editors would not move it
        assert region.quad is None
    else:
        assert region.quad.tolist() == QUAD.tolist()


@pytest.mark.parametrize("format", WRITABLE_FORMATS)
def test_every_format_goes_into_a_zip(tmp_path, format):
    records = [picture("/data/img_1.jpg"), picture("/data/img_2.jpg", [])]
    written = write_labels(records, format, tmp_path / "out.zip")
    assert not any("/" in name for name in zipfile.ZipFile(written).namelist())
    assert [len(record.regions) for record in read_labels(written)] == [1, 0]


def test_pycocotools_reads_our_coco(tmp_path):
    regions = [Region(QUAD, "é"), Region(QUAD[:1], ignore=True)]
    coco = COCO(write_labels([picture(regions=regions)], "coco", tmp_path / "a.json"))
    word, point = coco.loadAnns([1, 2])
    assert (word["bbox"], word["area"], word["text"]) == ([100, 100, 40, 20], 800, "é")
    assert point["iscrowd"] == 1 and coco.annToRLE(point)


def test_each_picture_and_page_gets_its_own_file(tmp_path):
    names = ["in/a.jpg", "in/a.png", "in/sub/a.jpg", "in/b.tif"]
    write_labels([*map(picture, names), picture("in/b.tif", page=1)], "polygons", tmp_path)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.txt")}
    assert written == {"a.jpg.txt", "a.png.txt", "sub/a.txt", "b.txt", "b_page1.txt"}


def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path):
    mine = tmp_path / "b.json"
    mine.write_text("mine")
    records = [picture("a.jpg"), picture("b.jpg")]
    with pytest.raises(InputError, match="already exists"):
        write_labels(records, "labelme", tmp_path)
    with pytest.raises(InputError, match="one of the inputs"):
        write_labels(records, "labelme", tmp_path, overwrite=True, protected=[mine])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    write_labels(records, "labelme", tmp_path, overwrite=True)
    assert len(read_labels(tmp_path)) == 2


def test_a_format_that_needs_sizes_says_so(tmp_path):
    with pytest.raises(InputError, match="--images"):
        write_labels([ImageLabels("img_1")], "coco", tmp_path)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("output", ["old", "new"])
def test_an_interrupt_leaves_everything_as_it_was(tmp_path, monkeypatch, output):
    write_labels([picture("a.jpg", []), picture("b.jpg", [])], "labelme", tmp_path / "old")
    before, write = contents(tmp_path), labelme.write

    def interrupted(record, folder):
        if record.name == "b.jpg":
            raise KeyboardInterrupt
        return write(record, folder)

    monkeypatch.setattr(labelme, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        records = [picture("a.jpg"), picture("b.jpg")]
        write_labels(records, "labelme", tmp_path / output, overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("format", "output"), [("coco", "a.json"), ("polygons", "gt"), ("icdar2015", "a.zip")]
)
def test_a_full_disk_spares_the_old_labels(tmp_path, format, output):
    resource = pytest.importorskip("resource")
    write_labels([picture()], format, tmp_path / output)
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="cannot write"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            write_labels([picture()], format, tmp_path / output, overwrite=True)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before
