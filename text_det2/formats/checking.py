"""Every fault of a data set, and its statistics."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import InputError
from ..geometry.overlap import shared_areas
from ..geometry.polygons import text_heights, to_shapes
from ..pictures import open_document
from ..pictures.names import natural_order
from .faults import Fault
from .measures import crosses_itself
from .pictures import PictureIndex
from .reading import read_with_faults
from .records import ImageLabels

_SAME_REGION_IOU = 0.95


@dataclass(frozen=True)
class Findings:
    faults: list[Fault]
    formats: list[str]
    counts: dict[str, int]
    sizes: dict[str, list[float]]  # the least, 5th percentile, median, 95th and greatest


def check_labels(path: str | Path, images: str | Path | None = None, **options: Any) -> Findings:
    """Read a data set to its end, with `read_with_faults`' options, and look at every picture."""
    records, faults = read_with_faults(path, images, **options)
    heights = []
    for record in records:
        shapes = to_shapes([region.polygon for region in record.regions])
        faults += _region_faults(record, shapes)
        heights += text_heights(shapes[[not region.ignore for region in record.regions]]).tolist()
    if images is not None:
        faults += _picture_faults(records)
        faults += _unlabelled(records, Path(images))
    faults.sort(key=lambda fault: (natural_order(fault.file), natural_order(fault.place)))

    regions = [region for record in records for region in record.regions]
    counts = {
        "pictures": len(records),
        "pictures without regions": sum(not record.regions for record in records),
        "regions": len(regions),
        "don't-care regions": sum(region.ignore for region in regions),
        "transcribed regions": sum(region.text is not None for region in regions),
    }
    samples = {
        "picture width": [record.width for record in records if record.width],
        "picture height": [record.height for record in records if record.height],
        "regions per picture": [len(record.regions) for record in records],
        "points per region": [len(region.polygon) for region in regions],
        "text height": heights,
    }
    sizes = {
        name: np.percentile(values, [0, 5, 50, 95, 100]).round(1).tolist()
        for name, values in samples.items()
        if values
    }
    return Findings(faults, sorted({record.format for record in records}), counts, sizes)


def _region_faults(record: ImageLabels, shapes: np.ndarray) -> Iterator[Fault]:
    def fault(index: int, kind: str, cause: str) -> Fault:
        return Fault(kind, record.source, record.regions[index].place, cause)

    polygons = [region.polygon for region in record.regions]
    empty = shapely.is_empty(shapes)
    for index in np.flatnonzero(empty).tolist():
        count = len(polygons[index])
        cause = f"has only {count} point{'s' * (count > 1)}" if count < 3 else "has no area"
        yield fault(index, "no area", f"the polygon {cause}")
    for index in np.flatnonzero(crosses_itself(polygons) & ~empty).tolist():
        yield fault(index, "self-crossing", "the polygon crosses or touches itself")

    # Stored points with no picture at hand may belong to the stated size turned a quarter.
    limit = np.array([record.width or np.inf, record.height or np.inf])
    limit = limit.max() if record.frame == "stored" else limit
    for index, polygon in enumerate(polygons):
        if (beyond := np.maximum(-polygon, polygon - limit)).max() > 0:
            x, y = polygon[beyond.max(axis=1).argmax()]
            size = f"{record.width} × {record.height} " if record.width else ""
            cause = f"({x:g}, {y:g}) is outside the {size}picture"
            yield fault(index, "outside the picture", cause)

    for index, earlier in _repeats(shapes):
        cause = f"repeats the region at {record.regions[earlier].place}"
        yield fault(index, "duplicate region", cause)


def _repeats(shapes: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each shape that nearly equals an earlier one, with that one."""
    tree, areas = shapely.STRtree(shapes), shapely.area(shapes)
    repeated = np.zeros(len(shapes), bool)
    # A near copy has nearly the same area, and its box holds this shape's centre.
    for index, centre in enumerate(shapely.centroid(shapes)):
        if not repeated[index]:
            others = tree.query(centre)
            is_alike = abs(areas[others] - areas[index]) < 0.1 * areas[index]
            if len(others := others[(others > index) & ~repeated[others] & is_alike]):
                shared = shared_areas(shapes[np.full_like(others, index)], shapes[others])
                same = others[shared > _SAME_REGION_IOU * (areas[index] + areas[others] - shared)]
                repeated[same] = True
                yield from ((other, index) for other in same)


def _picture_faults(records: list[ImageLabels]) -> Iterator[Fault]:
    pages: dict[Path, list[int]] = defaultdict(list)
    for record in records:
        if record.path:
            pages[record.path].append(record.page)
    first_of: dict[bytes, Path] = {}
    with ThreadPoolExecutor(4) as pool:
        for path, outcome in zip(pages, pool.map(_digest, pages, pages.values()), strict=True):
            if isinstance(outcome, Fault):
                yield outcome
            elif (first := first_of.setdefault(outcome, path)) != path:
                yield Fault("duplicate picture", str(path), "", f"is the same file as {first}")


def _digest(path: Path, pages: list[int]) -> bytes | Fault:
    """The hash of a file whose labelled pages decode to their ends."""
    try:
        with open_document(path) as document:
            for page in sorted(pages):
                document.decode(page, 1 / 8)  # a JPEG is still read in full
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except (InputError, OSError) as error:
        cause = str(error).removeprefix(str(path)).lstrip(":, ")
        return Fault("unreadable picture", str(path), "", f"cannot be decoded: {cause}")


def _unlabelled(records: list[ImageLabels], folder: Path) -> Iterator[Fault]:
    index = PictureIndex(folder)
    labelled = {name for r in records for name in ([r.name] if r.path else index.find(r)[0][:1])}
    for name in index.names:
        if name not in labelled:
            cause = "has no labels, so it is neither trained on nor scored"
            yield Fault("picture without labels", str(folder / name), "", cause, is_note=True)
