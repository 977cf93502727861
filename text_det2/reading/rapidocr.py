"""RapidOCR's recogniser, PP-OCRv6-small.

Its network is run from the file in RapidOCR's wheel. RapidOCR's own wrapper can start a download,
pads every crop to 320 pixels, and keeps each character's confidence to itself.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import batched, groupby
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError, MissingPackageError
from ..runtime.sessions import open_stage
from .languages import RAPIDOCR_LANGUAGES
from .recognition import Character, Transcript, text_of

_NETWORK = "models/PP-OCRv6_rec_small.onnx"
_HEIGHT, _STRIDE = 48, 8  # of its input, and of its steps along the line
_LEAST_WIDTH = 64  # with no padding, a lone I reads as 1
_BATCH_WIDTH = 640  # of a batch's crops together; more is no quicker
# With more characters than this in a step, some vanish, with no loss of confidence. So crops are
# never squeezed to save time, and crowded ones are read again, stretched.
_CROWDED, _STRETCH = 0.54, 1.5


class RapidOcr:
    sure, trusted = 0.9, 0.97

    def __init__(self, languages: list[str], device: str, threads: int) -> None:
        if lacking := "+".join(code for code in languages if code not in RAPIDOCR_LANGUAGES):
            raise InputError(
                f"RapidOCR cannot read {lacking!r}: it has Latin script, Chinese and Japanese, by "
                "codes such as eng, chi_sim and jpn. For others, use --reader tesseract."
            )
        package = find_spec("rapidocr")
        if not (package and (path := Path(str(package.origin)).parent / _NETWORK).is_file()):
            raise MissingPackageError(
                "Reading needs RapidOCR: run `pip install '.[read]'` in a clone of text_det2."
            )
        # Whole lines side by side keep the cores busier than one line split among them.
        self._session, self._threads = open_stage(path, device, 1), threads
        letters = self._session.get_modelmeta().custom_metadata_map["character"].splitlines()
        self._alphabet = ["", *letters, " "]  # the first is CTC's blank

    def __call__(self, crops: list[np.ndarray], is_retry: bool) -> list[Transcript]:
        widths = [_width(crop) for crop in crops]
        transcripts = self._read(crops, widths)
        crowded = [
            index
            for index, transcript in enumerate(transcripts)
            if len(text_of(transcript)) > _CROWDED * widths[index] / _STRIDE
        ]
        wider = [_width(crops[index], _STRETCH) for index in crowded]
        again = self._read([crops[index] for index in crowded], wider)
        for index, transcript in zip(crowded, again, strict=True):
            transcripts[index] = transcript
        return transcripts

    def _read(self, crops: list[np.ndarray], widths: list[int]) -> list[Transcript]:
        by_width = defaultdict(list)
        for index, width in enumerate(widths):
            by_width[max(width, _LEAST_WIDTH)].append(index)
        batches = [
            (width, batch)
            for width in sorted(by_width, reverse=True)
            for batch in batched(by_width[width], max(_BATCH_WIDTH // width, 1), strict=False)
        ]
        transcripts: list[Transcript] = [[] for _ in crops]

        def read(padded_width: int, batch: tuple[int, ...]) -> None:
            pixels = np.zeros((len(batch), 3, _HEIGHT, padded_width), np.float32)
            for row, index in zip(pixels, batch, strict=True):
                bgr = cv2.resize(crops[index], (widths[index], _HEIGHT)).transpose(2, 0, 1)[::-1]
                row[..., : widths[index]] = bgr / np.float32(127.5) - 1
            for steps, index in zip(self._session.run(None, {"x": pixels})[0], batch, strict=True):
                transcripts[index] = self._decoded(steps, widths[index])

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(lambda job: read(*job), batches))
        return transcripts

    def _decoded(self, steps: np.ndarray, width: int) -> Transcript:
        """Greedy CTC decoding of (steps, alphabet) probabilities."""
        best = steps.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        confidences = np.maximum.reduceat(steps[np.arange(len(best)), best], starts)
        middles = (starts + np.append(starts[1:], len(best))) / 2 * _STRIDE / width
        runs = zip(best[starts].tolist(), middles.tolist(), confidences.tolist(), strict=True)
        characters = [Character(self._alphabet[code], *rest) for code, *rest in runs if code]
        tokens = groupby(characters, lambda character: character.text.isspace())
        return [list(token) for is_space, token in tokens if not is_space]


def _width(crop: np.ndarray, stretch: float = 1.0) -> int:
    return max(round(stretch * crop.shape[1] / crop.shape[0] * _HEIGHT / _STRIDE), 1) * _STRIDE
