"""Detections as a person wants them in an annotation tool: few corners, and the doubtful first."""

import io
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import shapely
from PIL import Image

from ..errors import InputError
from ..geometry.centre_lines import bent_centre_line
from ..geometry.polygons import outline, to_shapes
from ..pictures.images import Page, read_image
from .names import stem_of, without_common_folder
from .records import ImageLabels, Region

EDITOR_FORMATS = ("cvat", "label_studio", "labelme", "paddleocr")
PAGES_FOLDER = "pages"

_TOLERANCE = 0.08  # of a curved outline, in text heights
_SHOWN_BY_BROWSERS = (".bmp", ".jpeg", ".jpg", ".png", ".webp")


def with_few_corners(record: ImageLabels) -> ImageLabels:
    """Each straight detection as its quad, and each curved one simplified. Labels have no quad."""
    return replace(record, regions=list(map(_with_few_corners, record.regions)))


def _with_few_corners(region: Region) -> Region:
    if region.quad is None:
        return region
    if not (line := bent_centre_line(region.polygon, region.quad)):
        return replace(region, polygon=region.quad)
    simple = outline(shapely.simplify(to_shapes([region.polygon])[0], _TOLERANCE * line.thickness))
    return region if simple is None else replace(region, polygon=simple)


def confidence(record: ImageLabels) -> float:
    """The mean score of a picture's detections. Where there is none, all may have been missed."""
    return fmean([region.score or 0.0 for region in record.regions] or [0.0])


def needs_copy(record: ImageLabels) -> bool:
    """Whether a tool in a browser can only show this picture or page as a PNG of it."""
    path = record.path
    return bool(path and (record.page or path.suffix.lower() not in _SHOWN_BY_BROWSERS))


def as_png(path: Path, page: int) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(read_image(Page(path, page))).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def upload_names(records: list[ImageLabels]) -> list[str]:
    """Each picture's path below the folder of them all, or the name of its copy."""
    names = without_common_folder(record.name_with_page() for record in records)
    names = [
        f"{stem_of(name)}.png" if needs_copy(record) else name
        for name, record in zip(names, records, strict=True)
    ]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} pictures or pages would share the name {name}")
    return names
