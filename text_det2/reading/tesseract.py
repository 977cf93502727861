"""Tesseract, through its own program."""

import io
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, chain
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError, MissingPackageError
from .recognition import Transcript, spread

_HEIGHT, _BORDER = 48, 10  # it reads small print badly, and ink that is near the edge
_BATCH_SIZES = (8, 200)  # a start costs as much as several lines


class Tesseract:
    sure, trusted = 0.6, 0.85

    def __init__(self, languages: list[str], threads: int) -> None:
        # A conda environment's programs lie beside its Python, even if it was not activated.
        beside_python = Path(sys.executable).parent
        program = shutil.which("tesseract") or shutil.which("tesseract", path=beside_python)
        if program is None:
            raise MissingPackageError(
                "The program tesseract is not on the PATH. Install it, as with "
                "`apt install tesseract-ocr` or `conda install -c conda-forge tesseract`."
            )
        self._program, self._languages, self._threads = program, languages or ["eng"], threads
        installed = set(self._run("--list-langs").splitlines()[1:]) - {"osd", "equ"}
        if lacking := "+".join(code for code in self._languages if code not in installed):
            raise InputError(
                f"Tesseract has no data for {lacking!r}. Install it, or choose from "
                f"{', '.join(sorted(installed))}."
            )

    def __call__(self, crops: list[np.ndarray], is_retry: bool) -> list[Transcript]:
        size = int(np.clip(-(-len(crops) // self._threads), *_BATCH_SIZES))
        with ThreadPoolExecutor(self._threads) as pool:
            batches = batched(crops, size, strict=False)
            return list(chain(*pool.map(lambda batch: self._read(batch, is_retry), batches)))

    def _read(self, crops: tuple[np.ndarray, ...], is_retry: bool) -> list[Transcript]:
        pages, tiff = [_page(crop) for crop in crops], io.BytesIO()
        pages[0].save(tiff, "TIFF", save_all=True, append_images=pages[1:])
        # Both modes take a page as one line. 7 first looks for it, and at times finds none.
        options = ["-l", "+".join(self._languages), "--psm", "13" if is_retry else "7"]
        options += ["--dpi", "300", "-c", "tessedit_create_tsv=1"]
        transcripts: list[Transcript] = [[] for _ in crops]
        for row in self._run("stdin", "stdout", *options, given=tiff.getvalue()).splitlines():
            level, page, *_, left, _, width, _, confidence, text = row.split("\t")
            if level == "5":  # a word
                index, start = int(page) - 1, int(left) - _BORDER
                ends = np.array([start, start + int(width)]) / (pages[index].width - 2 * _BORDER)
                text = text.strip("\u200e\u200f")  # marks of direction
                transcripts[index] += spread(
                    text, ends[0], ends[1], max(float(confidence), 0) / 100
                )
        blank = [index for index, transcript in enumerate(transcripts) if not transcript]
        if blank and not is_retry:  # as are half the lines of some Arabic pages
            again = self._read(tuple(crops[index] for index in blank), is_retry=True)
            for index, transcript in zip(blank, again, strict=True):
                transcripts[index] = transcript
        return transcripts

    def _run(self, *arguments: str, given: bytes = b"") -> str:
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        command = [self._program, *arguments]
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
        if done.returncode:
            reason = " ".join(done.stderr.decode(errors="replace").splitlines()[-3:])
            raise InputError(f"Tesseract failed with status {done.returncode}. {reason}")
        return done.stdout.decode()


def _page(crop: np.ndarray) -> Image.Image:
    """Dark ink on a light ground, with a border of that ground."""
    width = max(round(crop.shape[1] * _HEIGHT / crop.shape[0]), 1)
    method = cv2.INTER_AREA if len(crop) > _HEIGHT else cv2.INTER_CUBIC
    grey = cv2.resize(
        cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (width, _HEIGHT), interpolation=method
    )
    ground = int(np.median(grey[[0, -1]]))
    if ground < grey.mean():
        grey, ground = 255 - grey, 255 - ground
    return Image.fromarray(np.pad(grey, _BORDER, constant_values=ground))
