"""RapidOCR's recogniser, PP-OCRv6-small.

Its network is run from the file in RapidOCR's wheel. RapidOCR's own wrapper can start a download,
pads every crop to 320 pixels, and keeps each character's confidence to itself.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import batched, groupby
from pathlib import Path
from typing import NamedTuple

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
# Characters in a step. With too many, some vanish, with no loss of confidence. So crops are never
# squeezed to save time, and crowded ones are read again, stretched.
_CROWDED, _STRETCH = 0.54, 1.5
_CROWDED_ON_PAGE = 0.59  # once its lines have been stretched to suit it
# Many lines of this length, in heights, make a page. Its print is first read from fewer rows,
# without the outer margins. On signs, too many would need a second reading.
_LONG, _PAGE_LINES, _FEW_ROWS, _TRIMMED = 3, 12, 32, 0.08
_SAMPLED = 8  # one of so many lines tells how clear and how narrow a page's print is
_DOUBTFUL = 0.8  # one character with less confidence has its line read again in full
# By height, the size from which a layer is in integers. Rounding the small, early ones costs a
# word in a hundred on signs, and nothing on clear print.
_LEAST_WEIGHTS = {_HEIGHT: 140_000, _FEW_ROWS: 18_000}


class _Job(NamedTuple):
    crop: np.ndarray
    height: int
    stretch: float = 1.0
    crowded: float = _CROWDED

    @property
    def width(self) -> int:
        steps = self.stretch * self.crop.shape[1] / len(self.crop) * _HEIGHT / _STRIDE
        return max(round(steps), 1) * _STRIDE

    def density(self, transcript: Transcript) -> float:
        return len(text_of(transcript)) * _STRIDE / self.width

    def pixels(self) -> np.ndarray:
        """(3, height, width), from -1 to 1, in OpenCV's order of channels."""
        trimmed = round(len(self.crop) * _TRIMMED) if self.height < _HEIGHT else 0
        rgb = cv2.resize(self.crop[trimmed : len(self.crop) - trimmed], (self.width, self.height))
        return rgb.transpose(2, 0, 1)[::-1] / np.float32(127.5) - 1


class RapidOcr:
    sure, trusted = 0.9, 0.97

    def __init__(self, languages: list[str], device: str, threads: int, is_quick: bool) -> None:
        """`is_quick` allows integer weights and fewer rows, on a CPU."""
        if lacking := "+".join(code for code in languages if code not in RAPIDOCR_LANGUAGES):
            raise InputError(
                f"RapidOCR cannot read {lacking!r}: it has Latin script, Chinese and Japanese, by "
                "codes such as eng, chi_sim and jpn. For others, use --reader tesseract."
            )
        package = find_spec("onnx") and find_spec("rapidocr")
        if not (package and (path := Path(str(package.origin)).parent / _NETWORK).is_file()):
            raise MissingPackageError(
                "Reading needs RapidOCR: run `pip install '.[read]'` in a clone of text_det2."
            )
        from .ppocr_network import quickened  # only the extra brings onnx

        self._is_quick, self._threads = is_quick and device == "cpu", threads
        # Whole lines side by side keep the cores busier than one line split among them.
        self._sessions = {
            height: open_stage(path, device, 1, quickened(path, least) if self._is_quick else None)
            for height, least in _LEAST_WEIGHTS.items()
            if self._is_quick or height == _HEIGHT
        }
        stored = self._sessions[_HEIGHT].get_modelmeta().custom_metadata_map
        letters = stored["character"].splitlines()
        self._alphabet = ["", *letters, " "]  # the first is CTC's blank

    def __call__(self, crops: list[np.ndarray], is_retry: bool) -> list[Transcript]:
        jobs = {number: _Job(crop, _HEIGHT) for number, crop in enumerate(crops)}
        long = [n for n, crop in enumerate(crops) if crop.shape[1] >= _LONG * len(crop)]
        transcripts = {}
        if self._is_quick and not is_retry and len(long) >= _PAGE_LINES:
            sample = {n: _Job(crops[n], _FEW_ROWS) for n in long[_SAMPLED // 2 :: _SAMPLED]}
            transcripts = self._read(sample)
            form = _form([*sample.values()], [transcripts[n] for n in sample])
            jobs |= {n: _Job(crops[n], *form, _CROWDED_ON_PAGE) for n in long} | sample
        transcripts |= self._read({n: job for n, job in jobs.items() if n not in transcripts})
        again = {n: other for n, job in jobs.items() if (other := _again(job, transcripts[n]))}
        transcripts |= self._read(again)
        return [transcripts[number] for number in jobs]

    def _read(self, jobs: dict[int, _Job]) -> dict[int, Transcript]:
        by_size = defaultdict(list)
        for number, job in jobs.items():
            by_size[max(job.width, _LEAST_WIDTH), job.height].append(number)
        batches = [
            (width, height, batch)
            for (width, height), numbers in sorted(by_size.items(), reverse=True)
            for batch in batched(numbers, max(_BATCH_WIDTH // width, 1), strict=False)
        ]
        transcripts = {}

        def read(width: int, height: int, batch: tuple[int, ...]) -> None:
            pixels = np.zeros((len(batch), 3, height, width), np.float32)
            for row, number in zip(pixels, batch, strict=True):
                row[..., : jobs[number].width] = jobs[number].pixels()
            (outputs,) = self._sessions[height].run(None, {"x": pixels})
            for steps, number in zip(outputs, batch, strict=True):
                transcripts[number] = self._decoded(steps, jobs[number].width)

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(lambda batch: read(*batch), batches))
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


def _form(sample: list[_Job], transcripts: list[Transcript]) -> tuple[int, float]:
    """The height and the stretch at which most of a page's lines need only one reading."""
    widths = [job.width for job in sample]
    is_clear = np.average([*map(_is_doubtful, transcripts)], weights=widths) < 1 / 3
    densities = [*map(_Job.density, sample, transcripts)]
    density = np.quantile(densities, 0.7, weights=widths, method="inverted_cdf")
    return _FEW_ROWS if is_clear else _HEIGHT, max(float(density) / _CROWDED, 1)


def _again(job: _Job, transcript: Transcript) -> _Job | None:
    """The second reading that a first one needs, if any."""
    height = _HEIGHT if _is_doubtful(transcript) else job.height
    stretch = job.stretch * (_STRETCH if job.density(transcript) > job.crowded else 1)
    return None if (height, stretch) == job[1:3] else _Job(job.crop, height, stretch)


def _is_doubtful(transcript: Transcript) -> bool:
    return min((c.confidence for token in transcript for c in token), default=0) < _DOUBTFUL
