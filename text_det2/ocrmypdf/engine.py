"""`TextReader` as one of OCRmyPDF's engines."""

import logging
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from ocrmypdf import OcrOptions
from ocrmypdf.pluginspec import OcrEngine, OrientationConfidence

from ..geometry.quads import axes
from ..model_zoo import DEFAULT_MODEL
from ..reading.languages import RAPIDOCR_LANGUAGES
from ..reading.reader import TextReader
from ..reading.writing import to_hocr, to_txt

_SURE_OF_TURN = 20  # if all lines agree; --rotate-pages asks for 14

logger = logging.getLogger("ocrmypdf.text_det2")


def reader_for(options: OcrOptions) -> TextReader:
    return _reader(getattr(options, "text_det2_model", DEFAULT_MODEL))


@lru_cache(maxsize=1)
def _reader(model: str) -> TextReader:
    return TextReader(model, threads=1)  # OCRmyPDF has pages read side by side


def _line_directions(page: Path, options: OcrOptions) -> np.ndarray:
    """Each line's run from its start to its end, as x + iy."""
    lines = reader_for(options)(page).lines
    return axes(np.reshape([line.quad for line in lines if line.text], (-1, 4, 2)))[0] @ (1, 1j)


class Engine(OcrEngine):
    @staticmethod
    def version() -> str:
        return version("text_det2")

    @staticmethod
    def creator_tag(options: OcrOptions) -> str:
        return str(Engine())

    def __str__(self) -> str:
        return f"text_det2 {self.version()}"

    @staticmethod
    def languages(options: OcrOptions) -> frozenset[str]:
        return RAPIDOCR_LANGUAGES

    @staticmethod
    def get_orientation(input_file: Path, options: OcrOptions) -> OrientationConfidence:
        runs = _line_directions(input_file, options)
        turns = np.round(np.angle(runs) / (np.pi / 2)).astype(int) % 4
        votes = np.bincount(turns, np.abs(runs), minlength=4)
        share = float(votes.max() / (votes.sum() or 1))
        return OrientationConfidence(90 * int(votes.argmax()), _SURE_OF_TURN * share)

    @staticmethod
    def get_deskew(input_file: Path, options: OcrOptions) -> float:
        runs = _line_directions(input_file, options)
        if not len(runs):
            return 0.0
        skews = (np.angle(runs, deg=True) + 45) % 90 - 45
        return float(np.quantile(skews, 0.5, weights=np.abs(runs), method="inverted_cdf"))

    @staticmethod
    def generate_hocr(
        input_file: Path, output_hocr: Path, output_text: Path, options: OcrOptions
    ) -> None:
        result = reader_for(options)(input_file)
        if result.unread:
            logger.warning("%d of %d words are unread", len(result.unread), len(result.instances))
        output_hocr.write_text(to_hocr(result), "utf-8")
        output_text.write_text(to_txt(result), "utf-8")

    @staticmethod
    def generate_pdf(
        input_file: Path, output_pdf: Path, output_text: Path, options: OcrOptions
    ) -> None:
        raise NotImplementedError("Only the sandwich renderer asks for this, and it is refused.")
