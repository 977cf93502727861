"""Putting each picture's detections with its ground truth."""

from dataclasses import replace

from ..errors import InputError
from ..formats import ImageLabels
from ..formats.names import NameIndex
from ..formats.pictures import own_picture, upright

Picture = tuple[ImageLabels, ImageLabels | None]  # ground truth, and detections if there are any


def pair_pictures(truth: list[ImageLabels], found: list[ImageLabels]) -> list[Picture]:
    """Each ground-truth record with its detections, both in one frame and at one size."""
    index = NameIndex(record.name_with_page() for record in truth)
    by_id = {str(record.image_id): [number] for number, record in enumerate(truth)}
    partners: dict[int, ImageLabels] = {}
    unknown = []
    for record in found:
        name = record.name_with_page()
        numbers = index.find(name) if name else by_id.get(str(record.image_id), [])
        if not numbers:
            unknown.append(record)
        elif len(numbers) > 1:
            choices = " or ".join(truth[number].name for number in numbers[:2])
            raise InputError(f"{_describe(record)} could be those of {choices}")
        elif (other := partners.setdefault(numbers[0], record)) is not record:
            raise InputError(
                f"{_describe(record)} and {_describe(other)} are both of {truth[numbers[0]].name}"
            )
    if unknown:
        more = f", nor do those of {len(unknown) - 1} more pictures" if unknown[1:] else ""
        known = f" Its first picture is {truth[0].name!r}." if truth else ""
        raise InputError(f"{_describe(unknown[0])} match no ground truth{more}.{known}")
    return [_aligned(record, partners.get(number)) for number, record in enumerate(truth)]


def _describe(record: ImageLabels) -> str:
    picture = repr(record.name_with_page()) if record.name else f"image id {record.image_id!r}"
    return f"the detections of {picture}" + (f" in {record.source}" if record.source else "")


def _aligned(truth: ImageLabels, found: ImageLabels | None) -> Picture:
    if found is None:
        return truth, None
    sizes = (truth.width, truth.height), (found.width, found.height)
    sizes_differ = bool(truth.width and found.width) and sizes[0] != sizes[1]
    # `detect` names its pictures, so labels of the stored pixels can be turned without --images.
    if (truth.frame != found.frame or sizes_differ) and (
        picture := own_picture(truth) or own_picture(found)
    ):
        path, header = picture
        sizes_differ &= not {*sizes} <= {header.size("upright"), header.size("stored")}
        truth, found = replace(upright(truth, header), path=path), upright(found, header)
    if sizes_differ:
        raise InputError(
            "{} are for a picture of {} × {}, but its ground truth is for {} × {}".format(
                _describe(found), *sizes[1], *sizes[0]
            )
            + (". If it has an EXIF rotation, give --images" if sizes[0] == sizes[1][::-1] else "")
        )
    return truth, found
