"""`TextDetector`: from a picture to its words."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..errors import InputError
from .images import ImageSource, read_image
from .models import open_model
from .onnx_backend import OnnxBackend
from .result import TextResult
from .search import find_lines
from .settings import Backend
from .shipped import DEFAULT_MODEL

SIZE_RANGE = (32, 20_000)
_MAX_WORKERS = 4  # each holds a picture and a tile's activations


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class TextDetector:
    """Finds words in pictures. One detector may be pickled, and called from several threads."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        device: str | None = None,
        threshold: float | None = None,
        size: int | None = None,
        threads: int | None = None,
    ) -> None:
        """
        Args:
            model: a shipped model's name, a training run's folder, or an exported folder.
            device: "cpu", "cuda" or "cuda:N". By default CUDA, if the backend finds it.
            threshold: the lowest score kept. By default the one stored with the model.
            size: the long side at which pictures are searched. By default the model chooses.
            threads: CPU threads. By default one for each core, up to eight.
        """
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold must be from 0 to 1, not {threshold}.")
        if size is not None and not SIZE_RANGE[0] <= size <= SIZE_RANGE[1]:
            raise InputError("The size must be from {} to {}, not {}.".format(*SIZE_RANGE, size))
        if threads is not None and threads < 1:
            raise InputError(f"There must be at least one thread, not {threads}.")
        self._arguments = {"model": model, "device": device, "threads": threads}
        self._threads = threads or min(_usable_cores(), 8)
        self._backend = open_model(model, device, self._threads)
        self.threshold = self._backend.settings.threshold if threshold is None else threshold
        self.size = size

    def __getstate__(self) -> dict[str, Any]:
        return self._arguments | {"threshold": self.threshold, "size": self.size}

    def __setstate__(self, state: dict[str, Any]) -> None:
        TextDetector.__init__(self, **state)

    def __call__(self, image: ImageSource, *, bgr: bool = False) -> TextResult:
        """Search a path, bytes, a PIL image or an RGB array (`bgr=True` for OpenCV's order)."""
        return self._detect(self._backend, image, bgr)

    def map(
        self, images: Iterable[ImageSource], *, bgr: bool = False
    ) -> Iterator[TextResult | InputError]:
        """Results in order, quicker than a loop. An unreadable picture gives its error instead."""
        backend, workers = self._backend, 1
        count = len(images) if isinstance(images, Sized) else _MAX_WORKERS
        if isinstance(backend, OnnxBackend) and min(self._threads, count) > 1:
            # Whole pictures side by side keep the cores busier than one picture split among them.
            workers = min(self._threads, count, _MAX_WORKERS)
            backend = backend.with_threads(self._threads // workers)

        def detect(image: ImageSource) -> TextResult | InputError:
            try:
                return self._detect(backend, image, bgr)
            except InputError as error:
                return error

        pending: deque[Future[TextResult | InputError]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for image in images:
                # A caller may refill one array or seek in one image while it is still queued.
                queued = image.copy() if isinstance(image, np.ndarray | Image.Image) else image
                pending.append(pool.submit(detect, queued))
                if len(pending) > workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _detect(self, backend: Backend, image: ImageSource, bgr: bool) -> TextResult:
        picture = read_image(image, bgr)
        return TextResult(picture, find_lines(backend, picture, self.threshold, self.size))
