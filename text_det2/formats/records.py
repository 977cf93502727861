"""The one record type that every label format is read to and written from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .names import with_page

DONT_CARE = "###"
FRAMES = ("upright", "stored")
MAX_COORDINATE = 10_000_000


@dataclass(slots=True, eq=False)
class Region:
    """A word or a line of text, labelled or detected.

    Args:
        polygon: (K, 2) x, y in pixels, as the file gives them: not repaired, in either winding.
        text: the transcription, if there is one.
        ignore: don't-care, which is neither text nor background.
        score: a detection's confidence.
        quad: (4, 2) x, y, where a detector gave one beside the polygon.
    """

    polygon: np.ndarray
    text: str | None = None
    ignore: bool = False
    score: float | None = None
    quad: np.ndarray | None = None
    place: str = ""  # where in its file, such as "line 3"
    classes: tuple[str, ...] = ()  # as an annotation tool names them
    is_stretched: bool = False  # fractions of the upright picture, times the size that is stated


@dataclass(slots=True, eq=False)
class ImageLabels:
    """The regions of one picture.

    Args:
        name: the picture's path as the labels give it, perhaps without an extension.
        regions: its words or lines, in the file's order.
        width, height: its size in pixels, if the labels state it or the picture was found.
        page: which page of its file it is, from 0.
        path: the picture's file, once it has been found.
    """

    name: str
    regions: list[Region] = field(default_factory=list)
    width: int | None = None
    height: int | None = None
    page: int = 0
    path: Path | None = None
    frame: str = "upright"  # "stored" if the coordinates disregard the picture's EXIF rotation
    format: str = ""
    source: str = ""  # the label file
    split: str | None = None  # where one file holds several splits
    image_id: int | str | None = None  # COCO's
    is_frame_given: bool = False  # by the user or the picture, and not by the format's custom
    orientation: int | None = None  # the picture's, as EXIF numbers them, once it is known
    categories: dict[str, str] | None = None  # COCO's class names by id, used or not
    chosen_ids: frozenset[str] | None = None  # those of `categories` that were chosen as text

    def name_with_page(self) -> str:
        return with_page(self.name, self.page)


def region_of(
    polygon: np.ndarray,
    text: object = None,
    ignore: object = None,
    *,
    score: float | None = None,
    place: str = "",
    marks: tuple[str, ...] = (DONT_CARE,),
) -> Region:
    """A region that is don't-care if `ignore` says so or, failing that, if its text is a mark.

    The mark of a don't-care region is no transcription, and is not kept as one.
    """
    words = None if text is None or text == "" else str(text)
    marked = words in marks
    ignored = marked if ignore is None else is_true(ignore)
    score = None if score is None else float(score)
    return Region(polygon, None if marked and ignored else words, ignored, score, None, place)


def is_true(flag: object) -> bool:
    """A flag's value, whether a file holds it as a Boolean, a number or a string."""
    return flag.lower() in ("true", "1", "yes") if isinstance(flag, str) else bool(flag)


def is_dont_care_class(name: str) -> bool:
    """Whether a class of an annotation tool is named for don't-care regions."""
    letters = "".join(filter(str.isalpha, name.lower()))
    return name == DONT_CARE or letters in ("ignore", "ignored", "dontcare", "illegible")


def id_of(value: object) -> str:
    """One spelling for an id, which a data frame may have saved as 7, 7.0 or "7"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def size_of(width: str | float | None, height: str | float | None) -> tuple[int | None, int | None]:
    """A picture's stated size. Tools write 0 or null where they do not know it."""
    across, down = float(width or 0), float(height or 0)
    if not (across and down):
        return None, None
    if not (0 < across <= MAX_COORDINATE and 0 < down <= MAX_COORDINATE):
        raise ValueError(f"no picture has the size {width} × {height}")
    return round(across), round(down)
