"""MATLAB files: SynthText's, and Total-Text's."""

import io

import numpy as np

from ..errors import InputError
from . import total_text
from .files import LabelFile
from .records import ImageLabels, Region


def read(file: LabelFile) -> list[ImageLabels]:
    try:
        from scipy.io import loadmat
    except ImportError:
        raise InputError(f"{file.source}: MATLAB files need SciPy: pip install scipy") from None
    wanted = ["polygt", "gt", "imnames", "wordBB", "txt"]  # not SynthText's charBB, which is huge
    try:
        variables = loadmat(io.BytesIO(file.data), variable_names=wanted)
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise ValueError(f"not a readable MATLAB 5 file: {error}") from None
    if "wordBB" in variables:
        return _read_synthtext(file, variables)
    for name in ("polygt", "gt"):
        if name in variables:
            return total_text.read_cells(file, variables[name])
    raise ValueError("has neither Total-Text's `polygt` nor SynthText's `wordBB`")


def _read_synthtext(file: LabelFile, variables: dict[str, np.ndarray]) -> list[ImageLabels]:
    records = []
    columns = (variables[name].ravel() for name in ("imnames", "wordBB", "txt"))
    for number, (name, boxes, blocks) in enumerate(zip(*columns, strict=True), 1):
        with file.at(f"picture {number}") as place:
            if boxes.size and boxes.shape[:2] != (2, 4):
                raise ValueError(f"wordBB has shape {boxes.shape}, not 2 × 4 × words")
            quads = boxes.reshape(2, 4, boxes.size // 8).T.astype(float, order="C")
            words = " ".join(blocks.ravel()).split()
            if len(words) != len(quads):
                raise ValueError(f"has {len(quads)} boxes but {len(words)} words")
            regions = [
                Region(quad, word, place=place) for quad, word in zip(quads, words, strict=True)
            ]
            records.append(
                ImageLabels("".join(name.ravel()), regions, frame="stored", format="synthtext")
            )
    return records
