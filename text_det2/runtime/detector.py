"""`TextDetector`: from a picture to its words."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import InputError, reporting_exhaustion
from ..families import Look
from ..families.backend import Backend
from ..layout import arrange
from ..model_zoo import DEFAULT_MODEL
from ..pictures.images import ImageSource
from ..search.maps import draw_maps
from ..search.pyramid import find_words
from .direction import classify, search_upright
from .jobs import Job, check_many, page_jobs, picture_job
from .models import located, open_model
from .result import TextResult
from .sweep import sweep

SIZE_RANGE = (32, 20_000)
_SHORTEST_SPAN = 0.001  # a frame's time is no finer
_MAX_WORKERS = 4  # each holds a picture and a tile's activations


class TextDetector:
    """Finds words in pictures. A detector may be pickled, forked, and shared among threads."""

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
        self._threads = threads or min(cv2.getNumberOfCPUs(), 8)
        # The working directory may have changed by the time that `map` opens the model again.
        self._open = partial(open_model, located(model), device)
        self._opened = os.getpid(), self._open(self._threads)
        self.threshold = self._backend.settings.threshold if threshold is None else threshold
        self.size = size

    @property
    def _backend(self) -> Backend:
        process, backend = self._opened
        if process != os.getpid() and backend.is_export:  # a fork leaves its threads behind
            backend = self._open(self._threads)
            self._opened = os.getpid(), backend
        return backend

    def __getstate__(self) -> dict[str, Any]:
        return self._arguments | {"threshold": self.threshold, "size": self.size}

    def __setstate__(self, state: dict[str, Any]) -> None:
        TextDetector.__init__(self, **state)

    def __call__(self, image: ImageSource, *, bgr: bool = False) -> TextResult:
        """Search one picture.

        Args:
            image: a path, bytes, a binary file, a PIL image, or an (H, W, 3) RGB array.
            bgr: whether an array has OpenCV's order of channels.

        Raises:
            InputError: if the picture cannot be read, or its file has several pages.
        """
        return self._detect(self._backend, picture_job(image, bgr))

    def pages(
        self, file: ImageSource, *, bgr: bool = False, every: float | None = None
    ) -> Iterator[TextResult]:
        """A result for each page of a PDF or a TIFF, each frame of a video, or one picture.

        Args:
            every: of a video, take only the first frame in each span of so many seconds.

        Raises:
            InputError: for the first page that could not be read, once the others are given.
        """
        first_error = None
        for _, result in self.map_pages([file], bgr=bgr, every=every):
            if isinstance(result, InputError):
                first_error = first_error or result
            else:
                yield result
        if first_error:
            raise first_error

    def map(
        self, images: Iterable[ImageSource], *, bgr: bool = False
    ) -> Iterator[TextResult | InputError]:
        """A result or an error for each picture, in order. It is quicker than a loop."""
        check_many(images)
        jobs = ((0, picture_job(image, bgr, is_queued=True)) for image in images)
        return (result for _, result in self._detect_all(jobs))

    def map_pages(
        self, files: Iterable[ImageSource], *, bgr: bool = False, every: float | None = None
    ) -> Generator[tuple[int, TextResult | InputError]]:
        """A result or an error for each page of each file, in order, after the file's index."""
        check_many(files)
        if every is not None and not every >= _SHORTEST_SPAN:
            raise InputError(f"Frames must be at least {_SHORTEST_SPAN} s apart, not {every}.")
        return self._detect_all(
            (index, job) for index, file in enumerate(files) for job in page_jobs(file, bgr, every)
        )

    def sweep(self, pixels: np.ndarray) -> Look:
        """For redaction: every sign of text in an RGB array, with no two sightings merged."""
        return sweep(self._backend, pixels, self.threshold)

    @property
    def has_maps(self) -> bool:
        """Whether `draw_maps` has anything to draw, as it has for a cascade."""
        return self._backend.family.has_maps

    def draw_maps(self, image: ImageSource, *, bgr: bool = False) -> np.ndarray:
        """An RGB array of a cascade's block map, in blue, and its centre lines, in red."""
        if not self.has_maps:
            raise InputError("Only a cascade has a block map and centre lines to draw.")
        return draw_maps(self._backend, picture_job(image, bgr).read().pixels, self.size)

    def _detect(self, backend: Backend, job: Job) -> TextResult:
        pixels, page, page_count, time = job.read()
        with reporting_exhaustion(job.name):
            search = partial(find_words, backend, threshold=self.threshold, size=self.size)
            upright = partial(search_upright, search, pixels)
            lines, specks = arrange(search(pixels), pixels, classify, upright)
        return TextResult(pixels, lines, page, page_count, specks, time)

    def _detect_all(
        self, jobs: Iterator[tuple[int, Job]]
    ) -> Generator[tuple[int, TextResult | InputError]]:
        backend, workers = self._backend, 1
        if backend.is_export:
            first = deque(islice(jobs, min(self._threads, _MAX_WORKERS)))
            workers = max(len(first), 1)
            jobs = chain((first.popleft() for _ in range(len(first))), jobs)
        if workers > 1:
            # Whole pictures side by side keep the cores busier than one picture split among them.
            backend = self._open(self._threads // workers)

        def detect(index: int, job: Job) -> tuple[int, TextResult | InputError]:
            try:
                return index, self._detect(backend, job)
            except InputError as error:
                return index, error

        pending: deque[Future[tuple[int, TextResult | InputError]]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for index, job in jobs:
                pending.append(pool.submit(detect, index, job))
                if len(pending) > workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
