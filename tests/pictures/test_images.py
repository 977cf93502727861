import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from text_det2 import InputError, TextDetector
from text_det2.pictures.images import read_image
from text_det2.pictures.inputs import Stems, list_inputs


@pytest.fixture
def picture(sign):
    return sign(120, 48, [("Exit", 8, 4, 32)])[0]


def assert_alike(array, image):
    assert array.shape == (48, 120, 3)
    assert np.abs(array.astype(int) - np.asarray(image)).mean() < 6


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        ("jpg", "L"),
        ("jpg", "CMYK"),
        ("png", "P"),
        ("png", "LA"),
        ("webp", "RGB"),
        ("bmp", "RGB"),
        ("TIF", "CMYK"),
    ],
)
def test_formats_and_modes(picture, tmp_path, suffix, mode):
    path = tmp_path / f"café sign.{suffix}"
    picture.convert(mode).save(path)
    for source in (path, str(path), path.read_bytes(), path.open("rb"), Image.open(path)):
        assert_alike(read_image(source), picture)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits(picture, tmp_path, suffix):
    Image.fromarray(np.asarray(picture)[..., 0].astype(np.uint16) * 257).save(
        tmp_path / f"a.{suffix}"
    )
    assert_alike(read_image(tmp_path / f"a.{suffix}"), picture)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations(picture, tmp_path, orientation, suffix):
    turn = Image.Transpose
    undo = [
        turn.FLIP_LEFT_RIGHT,
        turn.ROTATE_180,
        turn.FLIP_TOP_BOTTOM,
        turn.TRANSPOSE,
        turn.ROTATE_90,
        turn.TRANSVERSE,
        turn.ROTATE_270,
    ]
    stored = picture.transpose(undo[orientation - 2]) if orientation > 1 else picture
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored.save(tmp_path / f"a.{suffix}", exif=exif)
    for source in (tmp_path / f"a.{suffix}", Image.open(tmp_path / f"a.{suffix}")):
        assert_alike(read_image(source), picture)


@pytest.mark.parametrize("ink", [0, 255])
def test_text_on_transparency_stays_visible(picture, ink):
    layer = Image.new("RGB", picture.size, (ink,) * 3)
    layer.putalpha(ImageOps.invert(picture.convert("L")))
    assert np.ptp(read_image(layer)) > 200


def test_arrays():
    blue = np.full((4, 5, 3), (255, 0, 0), np.uint8)
    assert read_image(blue, bgr=True)[0, 0].tolist() == [0, 0, 255]
    assert read_image(blue[..., 0]).shape == (4, 5, 3)
    with pytest.raises(InputError, match="uint8"):
        read_image(blue / 255)


def test_no_picture_in_a_folder_is_passed_over_in_silence(tmp_path):
    for name in ("img_10.jfif", "img_2.HEIC", "scan.PDF", "a.txt", "b.txt", "c.cr2", ".DS_Store"):
        (tmp_path / name).touch()
    inputs, _, (note,) = list_inputs([tmp_path])
    assert [path.name for path, _ in inputs] == ["img_2.HEIC", "img_10.jfif", "scan.PDF"]
    assert "left out 3 other files (.txt, .cr2)" in note


def test_stems_differ_on_any_disk():
    wanted = ["a", "A", "a~2", "a", "caf\u00e9", "cafe\u0301"]
    expected = ["a", "A~2", "a~2~2", "a~3", "caf\u00e9", "cafe\u0301~2"]
    assert [*map(Stems().claim, wanted)] == expected


def test_postscript_is_never_run(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", "EPS")
    with pytest.raises(InputError, match="not a picture"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    ("suffix", "kind", "white"),
    [("pgm", np.uint16, 65535), ("tif", np.uint16, 1023), ("tif", np.float32, 1)],
)
def test_other_depths(picture, tmp_path, suffix, kind, white):
    values = (np.asarray(picture)[..., 0] / 255 * white).astype(kind)
    Image.fromarray(values).save(tmp_path / f"a.{suffix}")
    assert_alike(read_image(tmp_path / f"a.{suffix}"), picture)


def test_an_exif_tag_of_an_odd_type_does_not_matter(picture, tmp_path):
    # Orientation 3, and a ResolutionUnit that is a string.
    tags = struct.pack("<HHHIIHHI4sI", 2, 0x112, 3, 1, 3, 0x128, 2, 2, b"2", 0)
    picture.rotate(180).save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + tags)
    assert_alike(read_image(tmp_path / "a.jpg"), picture)


def test_a_truncated_pil_image_is_an_input_error(picture, tmp_path):
    picture.save(path := tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(InputError, match="truncated"):
        read_image(Image.open(path))
    error, result = TextDetector().map([Image.open(path), picture])
    assert (type(error), len(result.instances)) == (InputError, 1)


def test_a_picture_named_twice_is_one_input(picture, tmp_path):
    picture.save(tmp_path / "a.png")
    assert len(list_inputs([tmp_path, tmp_path / "a.png"])[0]) == 1


@pytest.mark.parametrize("mode", ["L", "RGBA", "I;16"])
def test_a_turned_tiff_without_compression(picture, tmp_path, mode):
    stored = picture.transpose(Image.Transpose.ROTATE_90).convert("L").convert(mode)
    stored.save(path := tmp_path / "a.tif", tiffinfo={0x0112: 6})
    for source in (path, Image.open(path)):
        assert_alike(read_image(source), picture)


def test_a_buffer_that_was_just_saved_to(picture):
    picture.save(buffer := io.BytesIO(), "PNG")
    for source in (buffer, buffer, bytearray(buffer.getvalue()), buffer.getbuffer()):
        assert_alike(read_image(source), picture)


@pytest.mark.parametrize(
    ("source", "message"),
    [(None, "not None"), (3, "not int"), (["a.png"], "not list"), (io.StringIO(), "as text")],
)
def test_what_is_no_picture_is_named(source, message):
    detector = TextDetector()
    with pytest.raises(InputError, match=message):
        detector(source)
    with pytest.raises(InputError, match=message):
        next(detector.pages(source))
    assert message in str(*detector.map([source]))


def test_map_refuses_one_picture_in_place_of_many(picture, tmp_path):
    detector = TextDetector()
    for one in ("folder", tmp_path, b"abc", io.BytesIO(), picture, np.asarray(picture), None):
        with pytest.raises(InputError, match="list of pictures"):
            detector.map(one)
    assert [r.width for r in detector.map(np.stack([picture] * 2))] == [120, 120]


def test_map_reads_what_a_caller_reuses_before_it_changes():
    def refilled():
        array, buffer = np.zeros((8, 8, 3), np.uint8), io.BytesIO()
        for shade in range(0, 8, 2):
            array[:] = shade
            yield array
            buffer.seek(0)
            Image.new("L", (8, 8), shade + 1).save(buffer, "BMP")
            yield buffer

    assert [r.image.max() for r in TextDetector().map(refilled())] == [*range(8)]
