import base64
import io
import json
import ntpath

from PIL import Image

from text_det2.formats import ImageLabels, read_labels, write_labels


def test_shapes(read, words, caplog):
    shapes = [
        {"label": "a", "shape_type": "rectangle", "points": [[9, 1], [1, 5]]},
        {"label": "###", "points": [[1, 1], [9, 1], [5, 8]]},
        {"label": "text", "description": "b", "points": [[1, 1], [9, 1], [5, 8]]},
        {"label": "c", "shape_type": "circle", "points": [[1, 1], [2, 2]]},
    ]
    (record,) = read(
        {"shapes": shapes, "imagePath": "..\\img\\a.jpg"}, "a.json", classes=["a", "text"]
    )
    assert record.name == "../img/a.jpg"
    assert words(record) == [
        ([1, 1, 9, 1, 9, 5, 1, 5], "a", False),
        ([1, 1, 9, 1, 5, 8], None, True),
        ([1, 1, 9, 1, 5, 8], "b", False),
    ]
    assert "shape 4: a circle" in caplog.text


def test_pictures_on_another_windows_drive(tmp_path, monkeypatch):
    Image.new("L", (8, 8)).save(tmp_path / "a.png")
    monkeypatch.setattr("os.path.relpath", lambda *_: ntpath.relpath("D:/a.png", "C:/out"))
    write_labels([ImageLabels(str(tmp_path / "a.png"))], "labelme", tmp_path / "out")
    document = json.loads((tmp_path / "out/a.json").read_text())
    assert document["imagePath"] == (tmp_path / "a.png").resolve().as_posix()


def test_a_path_with_a_drive_is_not_joined_to_the_folder(read):
    files = {f"{name}/a.json": {"shapes": [], "imagePath": f"D:/{name}.png"} for name in "xy"}
    assert [record.name for record in read(files)] == ["D:/x.png", "D:/y.png"]


def test_a_later_page_is_embedded_for_the_editor(tmp_path):
    first, second = Image.new("L", (8, 8), 0), Image.new("L", (9, 7), 200)
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second])
    records = [ImageLabels(str(tmp_path / "a.tif"), page=page) for page in (0, 1)]
    write_labels(records, "labelme", tmp_path / "out")
    data = json.loads((tmp_path / "out/a_page1.json").read_text())["imageData"]
    shown = Image.open(io.BytesIO(base64.b64decode(data)))
    assert (shown.size, shown.getpixel((0, 0))) == ((9, 7), (200, 200, 200))
    assert [record.page for record in read_labels(tmp_path / "out")] == [0, 1]
