import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from text_det2 import InputError, TextDetector
from text_det2.runtime.images import read_image
from text_det2.runtime.inputs import list_inputs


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
    for source in (path, str(path), path.read_bytes(), Image.open(path)):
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


def test_outputs_of_the_same_stem_and_of_pages_get_their_own_names(picture, tmp_path):
    for name in ("a10.png", "a2.png", "a2.jpg"):
        picture.save(tmp_path / name)
    picture.save(tmp_path / "b.tif", save_all=True, append_images=[picture])
    inputs, _ = list_inputs([tmp_path])
    assert [own.stem for own in inputs] == ["a2", "a2~2", "a10", "b_page0", "b_page1"]


def test_no_picture_in_a_folder_is_passed_over(tmp_path):
    for name in ("img_10.jfif", "img_2.HEIC", "notes.txt"):
        (tmp_path / name).touch()
    inputs, _ = list_inputs([tmp_path])
    assert [own.page.path.name for own in inputs] == ["img_2.HEIC", "img_10.jfif"]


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


def test_a_pdf_is_refused_with_advice(picture, tmp_path):
    picture.save(tmp_path / "a.PDF")
    with pytest.raises(InputError, match="Render its pages"):
        read_image(tmp_path / "a.PDF")
