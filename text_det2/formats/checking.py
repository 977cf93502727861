"""Every fault of a data set, and its statistics."""

import hashlib
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from ..file_names import list_pictures, natural_order
from ..geometry.polygons import to_shapes
from ..picture_files import UNREADABLE
from .faults import Fault
from .measures import crosses_itself, text_heights
from .names import NameIndex
from .reading import read_with_faults
from .records import ImageLabels

_SAME_REGION_IOU = 0.95


@dataclass(frozen=True)
class Findings:
    faults: list[Fault]
    formats: list[str]
    counts: dict[str, int]
    sizes: dict[str, list[float]]  # the least, 5th percentile, median, 95th and greatest


def check_labels(
    path: str | Path,
    images: str | Path | None = None,
    *,
    layout: str | None = None,
    frame: str | None = None,
    split: str | None = None,
) -> Findings:
    """Read a data set to its end, whatever is wrong with it, and look at every picture."""
    records, faults = read_with_faults(path, images, layout=layout, frame=frame, split=split)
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
            yield fault(
                index, "outside the picture", f"({x:g}, {y:g}) is outside the {size}picture"
            )

    for index, earlier in _repeats(shapes):
        cause = f"repeats the region at {record.regions[earlier].place}"
        yield fault(index, "duplicate region", cause)


def _repeats(shapes: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each shape that nearly equals an earlier one, with that one."""
    tree, areas = shapely.STRtree(shapes), shapely.area(shapes)
    repeated = np.zeros(len(shapes), bool)
    # A near copy has nearly the same centre, so it is among those whose box holds this centre.
    for index, centre in enumerate(shapely.centroid(shapes)):
        if not repeated[index]:
            others = tree.query(centre)
            if len(others := others[(others > index) & ~repeated[others]]):
                shared = shapely.area(shapely.intersection(shapes[index], shapes[others]))
                same = others[shared > _SAME_REGION_IOU * (areas[index] + areas[others] - shared)]
                repeated[same] = True
                yield from ((other, index) for other in same)


def _picture_faults(records: list[ImageLabels]) -> Iterator[Fault]:
    paths = [record.path for record in records if record.path]
    first_of: dict[bytes, Path] = {}
    with ThreadPoolExecutor(4) as pool:
        for path, outcome in zip(paths, pool.map(_digest, paths), strict=True):
            if isinstance(outcome, Fault):
                yield outcome
            elif (first := first_of.setdefault(outcome, path)) != path:
                yield Fault("duplicate picture", str(path), "", f"is the same file as {first}")


def _digest(path: Path) -> bytes | Fault:
    """The hash of a picture that decodes to its end."""
    try:
        data = path.read_bytes()
        with Image.open(io.BytesIO(data)) as picture:
            picture.draft("L", (1, 1))  # a JPEG is read in full but decoded at an eighth
            picture.load()
    except UNREADABLE as error:
        return Fault("unreadable picture", str(path), "", f"cannot be decoded: {error}")
    return hashlib.sha256(data).digest()


def _unlabelled(records: list[ImageLabels], folder: Path) -> Iterator[Fault]:
    names = list_pictures(folder)
    index = NameIndex(names)
    labelled = {found[0] for record in records if (found := index.find(record.name))}
    for number, name in enumerate(names):
        if number not in labelled:
            cause = "has no labels, so it is neither trained on nor scored"
            yield Fault("picture without labels", str(folder / name), "", cause, is_note=True)
