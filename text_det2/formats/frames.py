"""Keeping labels on their text under an EXIF rotation."""

from dataclasses import replace

import numpy as np

from ..pictures import Header
from ..pictures.exif import EXIF_STEPS
from .records import ImageLabels, Region


def size_in(frame: str, header: Header) -> tuple[int, int]:
    swaps = frame == "upright" and EXIF_STEPS[header.orientation][2]
    return (header.height, header.width) if swaps else (header.width, header.height)


def header_of(width: int, height: int, orientation: int) -> Header:
    """The header of a picture of this upright size."""
    return Header(*size_in("upright", Header(width, height, orientation)), orientation)


def fits(record: ImageLabels, header: Header) -> bool:
    """Whether the size that the labels state, if any, is the picture's in either frame."""
    sizes = (size_in("upright", header), size_in("stored", header), (None, None))
    return (record.width, record.height) in sizes


def moved(points: np.ndarray, header: Header, frame: str) -> np.ndarray:
    """Points of the other frame, in this one."""
    *mirrors, swaps = EXIF_STEPS[header.orientation]
    if swaps and frame == "stored":
        points = points[:, ::-1]
    points = np.where(mirrors, np.array([header.width, header.height]) - points, points)
    return points[:, ::-1].copy() if swaps and frame == "upright" else points


def in_frame(record: ImageLabels, header: Header, frame: str) -> ImageLabels:
    """The record with its coordinates and size in the "upright" or the "stored" frame."""
    regions = record.regions
    if header.orientation != 1:
        current = frame_of(record, header)
        if current == "upright" and record.width and record.height:
            scale = np.divide(size_in("upright", header), (record.width, record.height))
            regions = [_unstretched(r, scale) if r.is_stretched else r for r in regions]
        if current != frame:
            regions = [
                replace(
                    region,
                    polygon=moved(region.polygon, header, frame),
                    quad=None if region.quad is None else moved(region.quad, header, frame),
                )
                for region in regions
            ]
    width, height = size_in(frame, header)
    record = replace(record, regions=regions, width=width, height=height, frame=frame)
    record.orientation, record.is_frame_given = header.orientation, True
    return record


def _unstretched(region: Region, scale: np.ndarray) -> Region:
    return replace(region, polygon=region.polygon * scale, is_stretched=False)


def frame_of(record: ImageLabels, header: Header) -> str:
    """The frame that the format uses by custom, unless the labels themselves show the other."""
    is_certain = record.is_frame_given or record.format == "label_studio_coco"
    if is_certain or size_in("stored", header) == size_in("upright", header):
        return record.frame
    if record.frame == "upright" and record.width:
        # A size says nothing in the other formats: MMOCR puts upright sizes on stored points.
        is_stored = (record.width, record.height) == size_in("stored", header)
        return "stored" if is_stored else "upright"
    if record.regions:
        reach = np.concatenate([region.polygon for region in record.regions]).max(axis=0)
        fitting = [
            frame
            for frame in ("upright", "stored")
            if (reach <= 1.02 * np.array(size_in(frame, header))).all()
        ]
        if len(fitting) == 1:
            return fitting[0]
    return record.frame
