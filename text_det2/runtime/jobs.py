"""From what a caller hands the detector to pictures that wait for a worker thread."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np
from PIL import Image

from ..errors import InputError
from ..pictures import Document
from ..pictures.images import (
    ImageSource,
    Page,
    as_document,
    name_of,
    path_or_contents,
    read_image,
    read_page,
)
from ..pictures.video import Video


class Picture(NamedTuple):
    pixels: np.ndarray  # (H, W, 3) RGB, upright
    page: int = 0
    page_count: int = 1
    time: float | None = None  # of a video's frame, in seconds


class Job(NamedTuple):
    name: str
    read: Callable[[], Picture]  # or it raises an InputError


def check_many(sources: object) -> None:
    """Refuse one picture in place of several: a path's letters or an array's rows are none."""
    is_one = isinstance(sources, str | bytes | bytearray | Page) or hasattr(sources, "read")
    if isinstance(sources, np.ndarray) and sources.dtype == np.uint8:
        is_one = sources.ndim < 3 or (sources.ndim == 3 and sources.shape[2] in (1, 3, 4))
    if is_one or not (isinstance(sources, Iterable) or hasattr(sources, "__getitem__")):
        raise InputError(
            f"Give a list of pictures, not one {type(sources).__name__}. "
            'For a folder, that is such as sorted(Path("folder").glob("*.jpg")).'
        )


def picture_job(source: ImageSource, bgr: bool, is_queued: bool = False) -> Job:
    """The job of one picture. A file of several pages fails it."""
    name = name_of(source)
    if not is_queued or isinstance(source, str | os.PathLike | bytes | Page):
        return Job(name, partial(_only_picture, source, bgr))
    # The caller may refill an array, seek in an image or close a file while the job waits.
    try:
        if isinstance(source, np.ndarray | Image.Image):
            pixels = read_image(source, bgr)
            is_shared = isinstance(source, np.ndarray) and np.may_share_memory(pixels, source)
            return Job(name, partial(Picture, pixels.copy() if is_shared else pixels))
        return Job(name, partial(_only_picture, path_or_contents(source), bgr))
    except InputError as error:
        return Job(name, partial(_fail, error))


def page_jobs(source: ImageSource, bgr: bool, every: float | None = None) -> Iterator[Job]:
    """A job for each page of a file, or one that fails if it cannot be opened."""
    if isinstance(source, np.ndarray | Page):
        yield picture_job(source, bgr, is_queued=True)
        return
    try:
        with as_document(source) as document:
            can_reopen = isinstance(source, str | os.PathLike) and Path(source).is_file()
            if isinstance(document, Video):
                for number, time, pixels in document.frames(every):
                    picture = partial(Picture, pixels, number, document.page_count, time)
                    yield Job(document.page_name(number), picture)
            elif document.page_count == 1 and can_reopen:
                yield picture_job(source, bgr)  # the workers decode such files side by side
            else:
                yield from _decoded_in_turn(document)
    except InputError as error:
        yield Job(name_of(source), partial(_fail, error))


def _decoded_in_turn(document: Document) -> Iterator[Job]:
    """Opening a file again for each page would take a time that grows with their square."""
    for number in range(document.page_count):
        name = document.page_name(number)
        try:
            job = Job(
                name, partial(Picture, read_page(document, number), number, document.page_count)
            )
        except InputError as error:
            if document.is_animation:  # later frames are drawn over this one
                raise
            job = Job(name, partial(_fail, error))
        yield job


def _only_picture(source: ImageSource, bgr: bool) -> Picture:
    if isinstance(source, np.ndarray | Image.Image):
        return Picture(read_image(source, bgr))
    file, number = source if isinstance(source, Page) else (source, 0)
    with as_document(file) as document:
        count = document.page_count
        if count > 1 and not isinstance(source, Page):
            raise InputError(
                f"{document.name}: it has {count} pages or frames. "
                "`TextDetector.pages` gives a result for each."
            )
        return Picture(read_page(document, number, is_last_use=True), number, count)


def _fail(error: InputError) -> NoReturn:
    raise error
