import cv2
import numpy as np
import pillow_heif
import pypdfium2 as pdfium
import pytest
from click.testing import CliRunner
from PIL import Image, PngImagePlugin

from text_det2.cli import app
from text_det2.pictures import open_document
from text_det2.pictures.images import Page, read_image


def redact(*arguments, status=0):
    done = CliRunner().invoke(app, ["redact", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


@pytest.fixture
def pages(sign):
    """Red words, of which no trace may be left."""
    greys = (sign(128, 64, [(text, 10, y, 24)])[0] for text, y in [("Exit 24", 4), ("OPEN", 30)])
    return [Image.merge("RGB", [g.split()[0].point(lambda _: 255), *g.split()[1:]]) for g in greys]


def has_ink(pixels):
    return (pixels[..., 0].astype(int) - pixels[..., 1] > 24).any()


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "heic", "avif"])
def test_the_copy_is_upright_and_holds_nothing_but_pixels(pages, tmp_path, suffix):
    pillow_heif.register_heif_opener()
    exif, note = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x0112: 6, 0x013B: "Secret Name"})
    note.add_text("Author", "Secret Name")
    stored, path = pages[0].rotate(90, expand=True), tmp_path / f"a.{suffix}"
    stored.save(path, exif=exif.tobytes(), pnginfo=note, comment="Secret Name")
    assert b"Secret" in path.read_bytes()
    redact(path, "--output", tmp_path / "out", "--mask")
    copy = tmp_path / "out" / path.name
    assert b"Secret" not in copy.read_bytes()
    assert Image.open(copy).format == Image.open(path).format
    pixels, mask = read_image(copy), np.asarray(Image.open(tmp_path / "out/masks/a.png"))
    assert pixels.shape == (64, 128, 3)
    assert not has_ink(pixels)
    assert pixels[mask == 255].mean() < 5
    assert pixels[mask == 0].mean() > 245


@pytest.mark.parametrize("suffix", ["pdf", "tif", "gif", "webp"])
def test_every_page_is_filled(pages, tmp_path, suffix):
    path, options = tmp_path / f"a.{suffix}", {"duration": [70, 300], "resolution": 200}
    pages[0].save(path, save_all=True, append_images=pages[1:], **options)
    redact(path, "--output", tmp_path / "out", "--mask")
    with open_document(copy := tmp_path / "out" / path.name) as new, open_document(path) as old:
        assert (new.page_count, new.playback()) == (2, old.playback())
    for number, row in enumerate([18, 44]):
        pixels = read_image(Page(copy, number))
        assert pixels.shape == (64, 128, 3)
        assert not has_ink(pixels)
        assert pixels[row, 30].max() == 0
        assert Image.open(tmp_path / f"out/masks/a_page{number}.png").getpixel((30, row)) == 255


def test_a_pdf_loses_its_text_layer_and_a_match_alone_is_hidden(tmp_path):
    (path := tmp_path / "a.pdf").write_text(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        "2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj\n"
        "3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 108 54]/Contents 4 0 R>> endobj\n"
        "4 0 obj <<>> stream\nBT /Helvetica 10 Tf 6 38 Td (Invoice) Tj "
        "1 0 0 rg 0 -28 Td (ana@shop.example) Tj ET\nendstream endobj\ntrailer <</Root 1 0 R>>"
    )
    assert "ana@" in pdfium.PdfDocument(path)[0].get_textpage().get_text_range()
    redact(path, "--output", tmp_path / "out", "--match", r"\S+@\S+")
    page = pdfium.PdfDocument(copy := tmp_path / "out/a.pdf")[0]
    assert page.get_size() == (108, 54)
    assert [part.type for part in page.get_objects()] == [pdfium.raw.FPDF_PAGEOBJ_IMAGE]
    assert not has_ink(read_image(copy))
    assert (read_image(copy)[:60] == read_image(path)[:60]).all()


def test_only_its_own_copies_are_replaced(pages, tmp_path):
    pages[0].save(path := tmp_path / "a.png")
    original, out = path.read_bytes(), tmp_path / "out"
    assert "is an input" in redact(path, "--output", out / "..", status=1).stderr
    redact(tmp_path, "--output", out)
    redact(tmp_path, "--output", out)
    assert [file.name for file in out.rglob("[!.]*")] == ["a.png"]
    (out / "a.png").write_bytes(original)
    assert "would be lost" in redact(path, "--output", out, status=1).stderr
    assert path.read_bytes() == (out / "a.png").read_bytes() == original


def test_a_video_and_a_file_with_a_bad_page_give_no_copy(pages, tmp_path):
    writer = cv2.VideoWriter(tmp_path / "a.avi", cv2.VideoWriter_fourcc(*"MJPG"), 10, (128, 64))
    writer.write(np.asarray(pages[0]))
    writer.release()
    pages[0].save(cut := tmp_path / "cut.tif", save_all=True, append_images=pages[1:])
    cut.write_bytes(cut.read_bytes()[:-2000])
    done = redact(tmp_path / "a.avi", cut, "--output", tmp_path / "out", "--mask", status=1)
    assert "a.avi: redact takes no videos" in done.stderr
    assert "No copy was written" in done.stderr
    assert not [*(tmp_path / "out").rglob("[!.]*")]
