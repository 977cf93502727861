"""`TextDetector`: from a picture to its words."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..errors import InputError
from ..picture_files import UNREADABLE
from .cascade_backend import CascadeBackend
from .images import ImageSource, read_image
from .models import located, open_model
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


def _snapshot(image: ImageSource) -> ImageSource | InputError:
    """A caller may refill one array or seek in one image while it is still queued."""
    if not isinstance(image, np.ndarray | Image.Image):
        return image
    try:
        return image.copy()
    except UNREADABLE as error:  # Pillow decodes only now
        return InputError(f"The picture: {error}")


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
        self._arguments = {"model": located(model), "device": device, "threads": threads}
        self._threads = threads or min(_usable_cores(), 8)
        # The working directory may have changed by the time that `map` opens the model again.
        self._open = partial(open_model, located(model), device)
        self._backend = self._open(self._threads)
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
        if backend.is_export and min(self._threads, count) > 1:
            # Whole pictures side by side keep the cores busier than one picture split among them.
            workers = min(self._threads, count, _MAX_WORKERS)
            backend = self._open(self._threads // workers)

        def detect(image: ImageSource | InputError) -> TextResult | InputError:
            if isinstance(image, InputError):
                return image
            try:
                return self._detect(backend, image, bgr)
            except InputError as error:
                return error

        pending: deque[Future[TextResult | InputError]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for image in images:
                pending.append(pool.submit(detect, _snapshot(image)))
                if len(pending) > workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    @property
    def has_maps(self) -> bool:
        """Whether the model is a cascade, as `draw_maps` needs."""
        return isinstance(self._backend, CascadeBackend)

    def draw_maps(self, image: ImageSource, *, bgr: bool = False) -> np.ndarray:
        """An RGB array of a cascade's block map, in blue, and its centre lines, in red."""
        if not isinstance(self._backend, CascadeBackend):
            raise InputError("Only a cascade has a block map and centre lines to draw.")
        return self._backend.draw_maps(read_image(image, bgr), self.size)

    def _detect(self, backend: Backend, image: ImageSource, bgr: bool) -> TextResult:
        picture = read_image(image, bgr)
        return TextResult(picture, find_lines(backend, picture, self.threshold, self.size))
