"""`TextReader`: from a picture to its text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from ..errors import InputError, reporting_exhaustion
from ..model_zoo import DEFAULT_MODEL, MODELS
from ..pictures.images import ImageSource, name_of
from ..runtime.detector import TextDetector
from ..runtime.result import TextResult
from ..runtime.sessions import has_cuda
from .languages import language_codes
from .lines import read_lines
from .order import in_script_order
from .rapidocr import RapidOcr
from .recognition import Recogniser, UserFunction, UserRecogniser
from .result import ReadResult
from .tesseract import Tesseract
from .words import Line, ReadLine

# With these models, doubtful boxes down to this score are read too, and kept if they read well.
_DOUBTFUL_FROM = {"pan": 0.45}
_CONVINCING = 0.8


class TextReader:
    """Finds text and reads it. A reader may be pickled, forked, and shared among threads."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        reader: str | UserFunction = "rapidocr",
        language: str | None = None,
        device: str | None = None,
        threshold: float | None = None,
        size: int | None = None,
        threads: int | None = None,
    ) -> None:
        """
        Args:
            reader: "rapidocr", "tesseract", or a function. That is given a list of (H, W, 3) RGB
                crops of lines, and returns for each a text, or a text and a confidence up to 1.
            language: Tesseract's codes, such as "eng+rus". What the reader lacks is refused.
            threshold: the lowest score of a box. By default the model's, and with `pan` also
                doubtful boxes that read well.
            model, device, size, threads: as for `TextDetector`.
        """
        self.detector = TextDetector(
            model, device=device, threshold=threshold, size=size, threads=threads
        )
        self._options = reader, language, device, threads
        self._recogniser = open_recogniser(*self._options)
        self._sure_score = self.detector.threshold
        # A user's function may well give text for anything.
        if threshold is None and model in MODELS and not callable(reader):
            self.detector.threshold = _DOUBTFUL_FROM.get(str(model), self._sure_score)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_recogniser"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._recogniser = open_recogniser(*self._options)

    def __call__(self, image: ImageSource | TextResult, *, bgr: bool = False) -> ReadResult:
        """Read one picture.

        Args:
            image: what `TextDetector` takes, or its result, of which every word is then kept.
            bgr: whether an array has OpenCV's order of channels.

        Raises:
            InputError: if the picture cannot be read, or its file has several pages.
        """
        if isinstance(image, TextResult):
            return read_found(self._recogniser, image, repr(image), sure_score=0)
        found = self.detector(image, bgr=bgr)
        return read_found(self._recogniser, found, name_of(image), self._sure_score)

    def pages(self, file: ImageSource, **options: Any) -> Iterator[ReadResult]:
        """As `TextDetector.pages`: a result for each page or frame."""
        for found in self.detector.pages(file, **options):
            yield read_found(self._recogniser, found, name_of(file), self._sure_score)

    def map(
        self, images: Iterable[ImageSource], **options: Any
    ) -> Iterator[ReadResult | InputError]:
        """As `TextDetector.map`: a result or an error for each picture, in order."""
        return map(self._read_or_error, self.detector.map(images, **options))

    def map_pages(
        self, files: Iterable[ImageSource], **options: Any
    ) -> Iterator[tuple[int, ReadResult | InputError]]:
        """As `TextDetector.map_pages`: a file's index, and a result or an error, for each page."""
        results = self.detector.map_pages(files, **options)
        return ((index, self._read_or_error(found)) for index, found in results)

    def _read_or_error(self, found: TextResult | InputError) -> ReadResult | InputError:
        """Meanwhile, the detector's workers go on with the next pictures."""
        if isinstance(found, InputError):
            return found
        try:
            return read_found(self._recogniser, found, repr(found), self._sure_score)
        except InputError as error:
            return error


def read_found(
    recogniser: Recogniser, found: TextResult, name: str, sure_score: float
) -> ReadResult:
    """Boxes that score less than `sure_score` are kept only if they read well."""
    if len(found.lines) != len(found.words_by_line):
        raise InputError(f"{name}: a line has no area inside the picture")
    lines = list(map(Line.of, found.lines, found.words_by_line))
    with reporting_exhaustion(name):
        read = read_lines(recogniser, found.image, lines, sure_score)
    kept = in_script_order([*_without_false_boxes(read, sure_score)], found.width)
    return ReadResult(found, [line.whole for line in kept], [line.words for line in kept])


def _without_false_boxes(lines: list[ReadLine], sure_score: float) -> Iterator[ReadLine]:
    """A doubtful word stays if it was read in a sure word's line, or in one that reads well."""
    for whole, words in lines:
        is_convincing = whole.confidence >= _CONVINCING and any(map(str.isalnum, whole.text))
        if is_convincing or any(word.score >= sure_score for word in words):
            words = [word for word in words if word.score >= sure_score or not word.unread]
            yield ReadLine(replace(whole, unread=any(word.unread for word in words)), words)


def open_recogniser(
    reader: str | UserFunction,
    language: str | None,
    device: str | None,
    threads: int | None,
    is_quick: bool = True,
) -> Recogniser:
    languages, threads = language_codes(language), threads or min(cv2.getNumberOfCPUs(), 8)
    if callable(reader):
        if languages:
            raise InputError("A language cannot be passed on to your own reader.")
        return UserRecogniser(reader)
    if reader == "rapidocr":
        return RapidOcr(languages, device if device and has_cuda() else "cpu", threads, is_quick)
    if reader == "tesseract":
        return Tesseract(languages, threads)
    raise InputError(f"The reader must be 'rapidocr', 'tesseract' or a function, not {reader!r}.")
