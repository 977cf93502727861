"""PDFs, rendered by PDFium."""

import os
import threading
from math import ceil, sqrt
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from ..errors import InputError
from .documents import Document, Header

DOTS_PER_INCH = 200
MAX_PAGE_PIXELS = 64_000_000  # A0 fits. A larger page is rendered at a lower resolution.
_RENDERS_PER_OPENING = 8  # PDFium keeps all that it has parsed until the file is closed
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)

# Two threads in PDFium crash the process, even if each has its own file.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class Pdf(Document):
    format = "PDF"

    def __init__(self, file: Path | bytes, name: str) -> None:
        """No stream: PDFium would read it through a callback, which swallows a Ctrl-C."""
        super().__init__(name)
        self._file = file if isinstance(file, bytes) else file.absolute()
        self._open()

    def _open(self) -> None:
        self._renders = 0
        with _lock:
            try:
                self._pdf = pdfium.PdfDocument(self._file)
            except pdfium.PdfiumError as error:
                cause = "the PDF is damaged, cut short or empty"
                if error.err_code in _LOCKED:
                    cause = "the PDF is locked. Save a copy without its password"
                raise InputError(f"{self.name}: {cause}") from error
            if self._pdf.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
                self._pdf.init_forms()  # or what was typed into a form may not be drawn

    def close(self) -> None:
        with _lock:
            self._pdf.close()

    def _count_pages(self) -> int:
        with _lock:
            return len(self._pdf)

    def _header(self, number: int) -> Header:
        with _lock:
            width, height = self._pdf.get_page_size(number)
        scale = _scale(width, height)
        return Header(ceil(width * scale), ceil(height * scale), 1)

    def _decode(self, number: int, least_scale: float) -> tuple[Image.Image, int]:
        with _lock:
            if self._renders == _RENDERS_PER_OPENING:
                self.close()
                self._open()
            self._renders += 1
            page = self._pdf[number]
            try:
                bitmap = page.render(_scale(*page.get_size()))
                image = bitmap.to_pil()  # a copy, from BGR to RGB
                bitmap.close()
            finally:
                page.close()
        return image, 1


def _scale(width: float, height: float) -> float:
    """Pixels for each point. A hair less, since sizes are rounded up from single precision."""
    return min(DOTS_PER_INCH / 72, sqrt(MAX_PAGE_PIXELS / max(width * height, 1))) * (1 - 1e-6)
