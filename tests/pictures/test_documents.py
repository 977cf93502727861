"""Every page of every kind of file is read or reported, and its header tells the truth."""

import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from text_det2 import InputError, TextDetector
from text_det2.pictures import read_header
from text_det2.pictures.images import Page, read_image
from text_det2.runtime.jobs import page_jobs

COLOURS = [(250, 0, 0), (0, 250, 0), (0, 0, 250)]
KINDS = {
    "TIFF": {},
    "PDF": {"resolution": 200},
    "GIF": {},
    "PNG": {},
    "WEBP": {"lossless": True},
    "AVIF": {},
}


@pytest.fixture(scope="module")
def detector():
    return TextDetector()


def saved(format, pages=None, **options):
    first, *rest = pages or [Image.new("RGB", (64, 48), colour) for colour in COLOURS]
    first.save(buffer := io.BytesIO(), format, save_all=True, append_images=rest, **options)
    return buffer.getvalue()


def pdf_of(page, *objects, catalogue="", trailer=""):
    """A PDF of one page with these entries. Further objects are numbered from 4."""
    objects = (
        f"<</Type/Catalog/Pages 2 0 R {catalogue}>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R {page}>>",
        *objects,
    )
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R {trailer}>>\n%%EOF".encode()


@pytest.mark.parametrize("format", KINDS)
def test_each_page_is_given_whatever_the_suffix(detector, tmp_path, format):
    (path := tmp_path / "a.jpg").write_bytes(data := saved(format, **KINDS[format]))
    for source in (path, data, io.BytesIO(data), *([] if format == "PDF" else [Image.open(path)])):
        results = list(detector.pages(source))
        assert [(r.page, r.page_count) for r in results] == [(0, 3), (1, 3), (2, 3)]
        assert np.array([r.image[24, 32] for r in results], int) == pytest.approx(
            np.array(COLOURS), abs=8
        )
    assert read_image(Page(path, 2))[24, 32].argmax() == 2
    assert read_header(path, 2) == (64, 48, 1)
    with pytest.raises(InputError, match="no page 3"):
        read_header(path, 3)
    with pytest.raises(InputError, match=r"3 pages.*TextDetector\.pages"):
        detector(path)
    assert "TextDetector.pages" in str(*detector.map([data]))


def test_a_pil_image_is_its_current_frame_and_stays_there(detector):
    (image := Image.open(io.BytesIO(saved("TIFF")))).seek(1)
    assert len(list(detector.pages(image))) == 3
    assert tuple(detector(image).image[0, 0]) == COLOURS[1]


def test_side_images_and_previews_are_no_pages(detector):
    pillow_heif.register_heif_opener()
    preview = Image.new("RGB", (16, 12))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    with_preview = saved("TIFF", [Image.new("RGB", (64, 48), COLOURS[0]), preview])
    for data, colour in [(saved("MPO"), 0), (saved("HEIF", primary_index=1), 1), (with_preview, 0)]:
        (result,) = detector.pages(data)
        assert result.image[24, 32].argmax() == detector(data).image[24, 32].argmax() == colour


def test_a_heic_is_turned_once_and_needs_no_set_up(python, tmp_path):
    pillow_heif.register_heif_opener()
    stored = Image.new("RGB", (128, 64), "white")
    stored.paste("black", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6
    stored.save(path := tmp_path / "a.heic", exif=exif.tobytes())
    assert read_header(path) == (64, 128, 1)
    assert read_image(path)[10, [10, 50], 0] == pytest.approx([255, 0], abs=8)
    assert '"width": 64, "height": 128' in python("-m", "text_det2", "detect", path).stdout


def test_each_page_of_a_tiff_has_its_own_size_and_orientation(tmp_path):
    pages = [Image.new("L", size) for size in [(30, 20), (50, 40), (70, 60)]]
    for page, orientation in zip(pages, (6, 1, 8), strict=True):
        page.encoderinfo = {"tiffinfo": {0x0112: orientation}}
    (path := tmp_path / "a.tif").write_bytes(saved("TIFF", pages))
    assert [read_header(path, n) for n in range(3)] == [(30, 20, 6), (50, 40, 1), (70, 60, 8)]
    shapes = [job.read().pixels.shape[:2] for job in page_jobs(path, False)]
    assert shapes == [(30, 20), (40, 50), (70, 60)]


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize("kind", [b"eXIf", b"tEXt"])
def test_a_png_whose_orientation_follows_its_pixels(tmp_path, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    as_text = f"Raw profile type exif\0\nexif\n32\n{exif.tobytes().hex()}\n".encode()
    late = png_chunk(kind, exif.tobytes()[6:] if kind == b"eXIf" else as_text)
    data = saved("PNG", [Image.new("RGB", (200, 100))])
    (path := tmp_path / "a.png").write_bytes(data[:-12] + late + data[-12:])
    assert read_header(path) == (200, 100, 6)
    assert read_image(path).shape == (200, 100, 3)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("TIFF", {}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("TIFF", {"big_tiff": True}),
        ("PNG", {}),
        ("GIF", {}),
    ],
)
def test_a_file_cut_anywhere_keeps_its_whole_pages_and_says_so(format, options):
    pages = np.random.default_rng(0).integers(4, size=(3, 6, 7), dtype=np.uint8) * 80
    data = saved(format, [*map(Image.fromarray, pages)], **options)
    counts, silent = [], 0
    for length in range(len(data) + 1):
        whole, errors = 0, 0
        for job in page_jobs(data[:length], False):
            try:
                picture = job.read()
            except InputError:
                errors += 1
            else:
                assert (picture.pixels[..., 0] == pages[picture.page]).all(), length
                whole += 1
        counts.append(whole)
        silent += whole < 3 and not errors
    # A GIF states no count, so one that ends in the 8 bytes between two frames is a shorter GIF.
    assert silent <= (2 * 8 if format == "GIF" else 0)
    assert counts == sorted(counts)
    assert set(counts) == {0, 1, 2, 3}


def test_pages_gives_the_rest_before_it_raises(detector):
    data = saved("TIFF")
    results = detector.pages(data[: len(data) - 2000])
    assert [next(results).page, next(results).page] == [0, 1]
    with pytest.raises(InputError, match="page 2"):
        next(results)


def test_an_animation_that_claims_too_many_frames(tmp_path):
    data = saved("PNG")
    start = data.index(b"acTL") - 4
    claim = png_chunk(b"acTL", struct.pack(">II", 2_000_000_000, 0))
    (path := tmp_path / "a.png").write_bytes(data[:start] + claim + data[start + 20 :])
    with pytest.raises(InputError, match="limit of 100,000"):
        read_header(path, 1)


@pytest.mark.parametrize(
    ("page", "size"),
    [
        ("/MediaBox[0 0 612 792]", (1700, 2200)),
        ("/MediaBox[0 0 595.28 841.89]/Rotate 90", (2339, 1654)),
        ("/MediaBox[0 0 612 792]/CropBox[72 72 144 216]", (200, 400)),
    ],
)
def test_a_pdf_page_is_as_a_viewer_shows_it_at_200_dpi(tmp_path, page, size):
    (path := tmp_path / "a.pdf").write_bytes(b"a mail header\n" + pdf_of(page))
    assert read_header(path) == (*size, 1)
    assert read_image(path).shape[1::-1] == size


def test_a_huge_pdf_page_is_rendered_smaller(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf_of("/MediaBox[0 0 14400 14400]"))
    assert read_header(path) == (8000, 8000, 1)


def test_what_was_typed_into_a_form_is_drawn():
    field = "<</Subtype/Widget/FT/Tx/T(a)/V(Typed)/DA(/Helv 20 Tf 0 g)/Rect[5 5 95 45]/F 4>>"
    font = "/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    form = f"/AcroForm<</Fields[4 0 R]/NeedAppearances true{font}>>"
    data = pdf_of("/MediaBox[0 0 100 50]/Annots[4 0 R]", field, catalogue=form)
    assert (read_image(data) < 100).mean() > 0.01


def test_a_locked_pdf_says_so():
    lock = f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>"
    data = pdf_of("/MediaBox[0 0 9 9]", lock, trailer="/Encrypt 4 0 R/ID[<01><01>]")
    with pytest.raises(InputError, match="locked"):
        read_image(data)


def test_threads_may_read_long_pdfs_at_once():
    data = saved("PDF", [Image.new("L", (40, 40), 10 * n) for n in range(20)], resolution=200)

    def shades(_):
        return [round(job.read().pixels[20, 20, 0] / 10) for job in page_jobs(data, False)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shades, range(16))) == [[*range(20)]] * 16
