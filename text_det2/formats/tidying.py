"""What every format's regions go through once they are read."""

import numpy as np

from .faults import Fault
from .records import MAX_COORDINATE, ImageLabels, Region
from .shapes import FEW_POINTS, fault_of_long


def tidy_regions(records: list[ImageLabels], faults: list[Fault]) -> None:
    """Drop repeated closing points, and turn impossible regions into faults."""
    regions = [region for record in records for region in record.regions]
    if not regions:
        return
    polygons = [region.polygon for region in regions]
    points = np.concatenate(polygons)
    lengths = np.fromiter(map(len, polygons), int)
    starts = np.cumsum(lengths) - lengths
    closed = (points[starts] == points[starts + lengths - 1]).all(axis=1) & (lengths > 3)
    for index in np.flatnonzero(closed):
        regions[index].polygon = polygons[index][:-1]

    causes: dict[Region, str] = {}
    for index in np.flatnonzero(lengths > FEW_POINTS):
        if cause := fault_of_long(polygons[index]):
            causes[regions[index]] = cause
    sound = np.logical_and.reduceat(np.abs(points.ravel()) <= MAX_COORDINATE, 2 * starts)
    sound &= np.isfinite([region.score or 0.0 for region in regions])
    cause = f"a number is missing or not finite, or a coordinate is past {MAX_COORDINATE:,}"
    causes |= {regions[index]: cause for index in np.flatnonzero(~sound)}
    for record in records if causes else ():
        for region in filter(causes.__contains__, record.regions):
            faults.append(Fault("unreadable label", record.source, region.place, causes[region]))
        record.regions = [region for region in record.regions if region not in causes]
