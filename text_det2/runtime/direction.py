"""The shipped direction classifier, which serves every model."""

import os
from functools import cache

import numpy as np
import onnxruntime

from ..model_zoo.shipped import model_folder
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
