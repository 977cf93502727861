"""Renders DATASETS/pdf_pages: pages of Debian's manuals, with the boxes of their words.

Needs pypdfium2, apt-get and dpkg. No document of benchmarks/pages.py may be listed here.
"""

import gzip
import math
import random
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pypdfium2 as pdfium
from page_sets import MAX_PIXELS, Page, parse_arguments, unpack, write_set
from page_words import (
    UNKNOWN,
    UNSPACED,
    Box,
    Glyph,
    dont_care,
    group_words,
    is_letter_spaced,
    label_word,
    text_ink,
    unlabelled_ink,
)
from pypdfium2 import raw

from text_det2.formats import Region

# By package, how many pages to take of each document.
TRAINING = {
    "asymptote-doc": {"asymptote": 25, "asyRefCard": 3, "CAD": 5},
    "debian-history": {f"project-history.{code}": 8 for code in ("ja", "lt", "fr", "it")}
    | {"project-history.ko": 20},
    "debian-refcard": {
        f"refcard-{code}-a4": 2
        for code in ("bg", "cs", "de", "el", "en", "fi", "ja", "ru", "sr", "tr", "vi", "zh_CN")
    },
    "debian-reference-de": {"debian-reference.de": 20},
    "debian-reference-en": {"debian-reference.en": 30},
    "debian-reference-ja": {"debian-reference.ja": 45},
    "debian-reference-zh-cn": {"debian-reference.zh-cn": 50},
    "debian-reference-zh-tw": {"debian-reference.zh-tw": 25},
    "debmake-doc": {"debmake-doc.ru": 30, "debmake-doc.ja": 15, "debmake-doc.en": 10},
    "developers-reference-fr": {"developers-reference": 15},
    "gnuplot-doc": {"gnuplot": 35},
    "graphviz-doc": {"dotguide": 22, "libguide": 10, "leftyguide": 8, "dot.1": 4, "Agraph": 5},
    "packaging-tutorial": {
        "packaging-tutorial": 20,
        "packaging-tutorial.de": 10,
        "packaging-tutorial.ja": 20,
        "packaging-tutorial.ru": 45,
        "packaging-tutorial.zh_CN": 25,
    },
    "pari-doc": {"users": 25, "tutorial-mf": 6, "refcard": 4, "refcard-nf": 4, "refcard-ell": 2},
    "r-doc-pdf": {"refman": 35, "R-exts": 10},
    "zsh-doc": {"zsh": 10},
}
HELD_OUT = {
    "auctex": {"tex-ref": 2},
    "debian-history": {"project-history.ru": 5, "project-history.es": 2},
    "debian-refcard": {f"refcard-{code}-a4": 1 for code in ("uk", "ko", "zh_TW", "pl")},
    "debmake-doc": {"debmake-doc.zh-cn": 5},
    "developers-reference-ja": {"developers-reference": 5},
    "graphviz-doc": {"neatoguide": 4, "gvpr.1": 2},
    "packaging-tutorial": {"packaging-tutorial.zh_TW": 2, "packaging-tutorial.nl": 3},
    "pari-doc": {"refcard-mf": 1},
    "r-doc-pdf": {"R-intro": 5},
}

# This document's text layer gives the codes of TeX's Cyrillic encoding, T2A, as if they were Latin.
RECODED = {"packaging-tutorial.ru": {0xBC: "ё"} | {0xC0 + i: chr(ord("А") + i) for i in range(64)}}


class View:
    """The part of a page that is rendered, and its scale."""

    def __init__(self, page: pdfium.PdfPage, chance: random.Random, whole: bool) -> None:
        self.page = page
        width, height = page.get_size()
        self.scale = chance.uniform(85 if whole else 70, 150) / 72
        if width * height < 200_000:  # slides are laid out on a postcard
            self.scale *= 1.3
        if whole:
            self.scale = min(self.scale, math.sqrt(MAX_PIXELS / width / height))
        self.size = int(width * self.scale), int(height * self.scale)
        self.width = min(self.size[0], 1400)
        self.height = min(self.size[1], MAX_PIXELS // self.width)
        self.left = chance.randint(0, self.size[0] - self.width)
        self.top = chance.randint(0, self.size[1] - self.height)
        self.bounds = page.get_bbox()
        self.turns = page.get_rotation() // 90

    def render(self) -> np.ndarray:
        bitmap = pdfium.PdfBitmap.new_native(self.width, self.height, raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, self.width, self.height)
        raw.FPDF_RenderPageBitmap(bitmap, self.page, -self.left, -self.top, *self.size, 0, 0)
        return cv2.cvtColor(bitmap.to_numpy(), cv2.COLOR_BGR2RGB)

    def to_pixels(self, box: Box) -> Box:
        """From the PDF's left, bottom, right and top."""
        x0, y0, x1, y1 = self.bounds
        left, right = (box[0] - x0) / (x1 - x0), (box[2] - x0) / (x1 - x0)
        top, bottom = (y1 - box[3]) / (y1 - y0), (y1 - box[1]) / (y1 - y0)
        for _ in range(self.turns):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        (width, height), x, y = self.size, self.left, self.top
        return left * width - x, top * height - y, right * width - x, bottom * height - y


def read_glyphs(view: View, recoded: dict[int, str]) -> list[Glyph]:
    layer = view.page.get_textpage()
    glyphs: list[Glyph] = []
    matrix, after_space = raw.FS_MATRIX(), False
    for index in range(layer.count_chars()):
        text = chr(raw.FPDFText_GetUnicode(layer.raw, index)).translate(recoded)
        if text in " \r\n\xa0\u3000":
            after_space = True
            continue
        if text == "\x02":  # PDFium's mark for a hyphen at the end of a line
            text = "-"
        elif unicodedata.category(text)[0] == "C":
            text = UNKNOWN
        if glyphs and UNSPACED.match(text) and UNSPACED.match(glyphs[-1].text):
            after_space = False  # PDFium reads spaces into justified lines
        raw.FPDFText_GetMatrix(layer.raw, index, matrix)
        em = raw.FPDFText_GetFontSize(layer.raw, index) * math.hypot(matrix.c, matrix.d)
        run, rise = abs(matrix.a), abs(matrix.b)
        cell = view.to_pixels(layer.get_charbox(index, loose=True))
        ink = view.to_pixels(layer.get_charbox(index))
        vertical = (rise > run) != bool(view.turns % 2)
        is_slanted = min(run, rise) > 0.03 * max(run, rise)  # an upright box would be loose
        glyphs.append(Glyph(text, cell, ink, em * view.scale, after_space, vertical, is_slanted))
        after_space = False
    return glyphs


def hide_text_and_pictures(view: View) -> tuple[np.ndarray, np.ndarray]:
    """Renderings without the text, and without the raster pictures too."""
    renderings = []
    objects = list(view.page.get_objects())
    for kind in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE):
        hidden = [item for item in objects if item.type == kind]
        for item in hidden:
            raw.FPDFPageObj_SetIsActive(item.raw, False)
        renderings.append(view.render() if hidden or not renderings else renderings[0])
    return renderings[0], renderings[1]


def blots(mask: np.ndarray) -> list[Box]:
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outer = (contour for contour in contours if cv2.contourArea(contour, oriented=True) <= 0)
    return [(x, y, x + w, y + h) for x, y, w, h in map(cv2.boundingRect, outer)]


def label_page(view: View, recoded: dict[int, str]) -> tuple[np.ndarray, list[Region]] | None:
    """None if the page is nearly blank, or its text layer disagrees with its ink."""
    picture, words = view.render(), group_words(read_glyphs(view, recoded))
    if is_letter_spaced(words):
        return None
    without_text, drawings = hide_text_and_pictures(view)
    ink = text_ink(picture, without_text)
    labels = [
        label_word(word, ink, margin=0.8)
        for word in words
        if any(0 < g.ink[0] < view.width and 0 < g.ink[1] < view.height for g in word)
        or any(0 < g.ink[2] < view.width and 0 < g.ink[3] < view.height for g in word)
    ]
    regions = [region for region in labels if region]
    garbled = sum(UNKNOWN in (region.text or "") for region in regions)
    if sum(not region.ignore for region in regions) < 8 or unlabelled_ink(ink, regions) > 40:
        return None
    if len(labels) - len(regions) + garbled > 0.04 * len(labels):
        return None
    # Figures may draw their letters as paths, which the text layer does not know.
    marks = blots((cv2.cvtColor(drawings, cv2.COLOR_RGB2GRAY) < 150).view(np.uint8))
    marks = [box for box in marks if 3 <= box[2] - box[0] <= 40 and 5 <= box[3] - box[1] <= 30]
    if len(marks) > 40:
        return None
    if drawings is not without_text:
        rasters = (text_ink(without_text, drawings) > 8).view(np.uint8)
        marks += blots(cv2.morphologyEx(rasters, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8)))
    return picture, regions + [dont_care(box) for box in marks]


def document_pages(path: Path, count: int, held_out: bool, seed: int) -> Iterator[Page]:
    name = path.name.split(".pdf")[0]
    chance = random.Random(f"{seed} {name} {held_out}")
    data = path.read_bytes()
    with pdfium.PdfDocument(gzip.decompress(data) if path.suffix == ".gz" else data) as document:
        for number in chance.sample(range(len(document)), min(len(document), 2 * count + 2)):
            view = View(document[number], chance, whole=held_out)
            if labelled := label_page(view, RECODED.get(name, {})):
                yield Page(f"{name}_p{number + 1}", *labelled, held_out)
                if not (count := count - 1):
                    return
    print(f"{name}: {count} pages short", flush=True)


def all_pages(packages: Path, seed: int) -> Iterator[Page]:
    for held_out, sources in ((True, HELD_OUT), (False, TRAINING)):
        for package, documents in sources.items():
            folder = unpack(package, packages)
            for name, count in documents.items():
                path = min(path for path in folder.rglob(f"{name}.pdf*") if not path.is_symlink())
                yield from document_pages(path, count, held_out, seed)


def main() -> None:
    arguments = parse_arguments(__doc__)
    cv2.setNumThreads(1)
    write_set(all_pages(arguments.packages, arguments.seed), arguments.datasets / "pdf_pages")


if __name__ == "__main__":
    main()
