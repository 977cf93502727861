import zipfile

import pytest

from text_det2.errors import InputError
from text_det2.formats import files, read_labels

LINE = "1,1,9,1,9,5,1,5,word\n"
LABELS = {"set/gt/gt_img_10.txt": LINE, "set/gt/gt_img_2.TXT": LINE}
LITTER = {
    "__MACOSX/set/gt/._gt_img_2.txt": b"\x00\x05\x16\x07",
    "set/gt/.DS_Store": b"\x00\xff",
    "set/gt/._gt_img_10.txt": b"\x00\xff",
    "set/README.txt": "About this set",
    "set/README.roboflow.txt": "\nSigns - v1\n====\n",
    "set/README.dataset.txt": "# Signs",
    "set/img_2.jpg": b"\xff\xd8",
}


def zip_of(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_folders_and_zips_give_the_same_in_natural_order(read, tmp_path):
    zipped = read_labels(zip_of(tmp_path / "set.ZIP", LABELS | LITTER))
    for records in (read(LABELS | LITTER), zipped):
        assert [record.name for record in records] == ["img_2", "img_10"]


def test_subfolders_keep_equal_names_apart(read):
    assert [r.name for r in read({"a/1.txt": LINE, "b/1.txt": LINE})] == ["a/1", "b/1"]


def test_a_link_back_up_is_walked_once(tmp_path):
    (tmp_path / "1.txt").write_text(LINE)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(read_labels(tmp_path)) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", LINE.encode() + b"1,1,9,1,9,5,1,5,caf\xe9", "a.txt: line 2 is not UTF-8"),
        ("a.txt", LINE.encode("utf-16"), "a.txt: line 1 is not UTF-8"),
        ("a.zip", "PK", "not a readable zip"),
        ("a.xml", "<tagset>\n<image>", "not valid XML: .*line 2"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><tagset/>', "declares an XML entity"),
        ("a.json", '{"images": [\n}', "not valid JSON: .*line 2"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.mat", "MATLAB 5.0", "not a readable MATLAB"),
    ],
    ids=range(8),
)
def test_unreadable_files(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="holds no label files"):
        read_labels(tmp_path)
    with pytest.raises(InputError, match=r"absent\.json: No such file"):
        read_labels(tmp_path / "absent.json")


def test_a_zip_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", len(LINE))
    with pytest.raises(InputError, match="past the limit"):
        read_labels(zip_of(tmp_path / "set.zip", LABELS))


@pytest.mark.parametrize(("stored", "name"), [("看".encode(), "看"), (b"\x82t\x82", "été")])
def test_names_in_a_zip_that_does_not_flag_them(tmp_path, stored, name):
    path = zip_of(tmp_path / "gt.zip", {"gt_xyz.txt": LINE})
    path.write_bytes(path.read_bytes().replace(b"xyz", stored))
    assert read_labels(path)[0].name == name


def test_labels_named_like_a_companion_are_read(read):
    records = read({"readme_a.txt": LINE.replace(",", "\t"), "readme.jpg.txt": ""})
    assert {record.name for record in records} == {"readme_a", "readme.jpg"}
