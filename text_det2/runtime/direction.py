"""The shipped direction classifier, which serves every model, and pages on their side."""

import os
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
import onnxruntime

from ..geometry.finish import finish
from ..geometry.instance import TextInstance
from ..layout.direction import QUARTERS
from ..model_zoo import model_folder
from .sessions import open_stage

_BATCH = 64  # bounds the memory for a picture of very many signs


@cache
def _session(process: int) -> onnxruntime.InferenceSession:
    """One for each process, opened at its first word. Threads would gain it nothing."""
    return open_stage(model_folder("direction") / "direction.onnx", "cpu", threads=1)


def classify(strips: np.ndarray) -> np.ndarray:
    """A `layout.voting.Classifier`."""
    batches = np.split(strips.astype(np.float32), range(_BATCH, len(strips), _BATCH))
    session = _session(os.getpid())
    return np.concatenate([session.run(None, {"strips": batch})[0] for batch in batches])


def search_upright(
    search: Callable[[np.ndarray], list[TextInstance]], pixels: np.ndarray, turn: int
) -> list[TextInstance]:
    """The words of a page that is turned clockwise by 1 or 3 quarters, found with it upright.

    On its side, a column of figures looks to a model like one word.
    """
    height, width = pixels.shape[:2]
    back, corner = QUARTERS[[turn, (turn + 1) % 4]], (width, 0) if turn == 1 else (0, height)
    rotation = cv2.ROTATE_90_COUNTERCLOCKWISE if turn == 1 else cv2.ROTATE_90_CLOCKWISE
    words = [
        TextInstance(word.polygon @ back + corner, word.quad @ back + corner, word.score)
        for word in search(cv2.rotate(pixels, rotation))
    ]
    return finish(words, width, height)
