"""Putting each picture's detections with its ground truth."""

from collections import defaultdict
from dataclasses import replace

from ..errors import InputError
from ..formats import ImageLabels
from ..formats.frames import fits, in_frame
from ..formats.names import NameIndex
from ..formats.pictures import find_picture, stated_header
from ..formats.records import id_of
from .rotation import refuse_hidden_rotation

Picture = tuple[ImageLabels, ImageLabels | None]  # ground truth, and detections if there are any


def pair_pictures(truth: list[ImageLabels], found: list[ImageLabels]) -> list[Picture]:
    """Each ground-truth record with its detections, both in one frame and at one size."""
    index = NameIndex(record.name_with_page() for record in truth)
    by_id = defaultdict(list)  # two files of one set may use the same ids
    for number, record in enumerate(truth):
        if record.image_id is not None:
            by_id[id_of(record.image_id)].append(number)
    partners: dict[int, ImageLabels] = {}
    unknown = []
    for record in found:
        name = record.name_with_page()
        numbers = index.find(name) if name else by_id[id_of(record.image_id)]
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
    pictures = [_aligned(record, partners.get(number)) for number, record in enumerate(truth)]
    refuse_hidden_rotation([(record, partner) for record, partner in pictures if partner])
    return pictures


def _describe(record: ImageLabels) -> str:
    picture = repr(record.name_with_page()) if record.name else f"image id {record.image_id!r}"
    return f"the detections of {picture}" + (f" in {record.source}" if record.source else "")


def _aligned(truth: ImageLabels, found: ImageLabels | None) -> Picture:
    if found is None:
        return truth, None
    if found.format == "coco_results" and truth.categories and truth.chosen_ids is not None:
        others = truth.categories.keys() - truth.chosen_ids
        found = replace(found, regions=[r for r in found.regions if others.isdisjoint(r.classes)])
    sizes = (truth.width, truth.height), (found.width, found.height)
    sizes_differ = bool(truth.width and found.width) and sizes[0] != sizes[1]
    is_stretched = truth.format == "label_studio_coco" or found.format == "label_studio_coco"
    if truth.frame != found.frame or sizes_differ or is_stretched:
        header = stated_header(truth) or stated_header(found)
        if not header and (picture := find_picture(truth) or find_picture(found)):
            header = picture.header
        if header and fits(truth, header) and fits(found, header):
            return in_frame(truth, header, "upright"), in_frame(found, header, "upright")
    if sizes_differ:
        raise InputError(
            "{} are for a picture of {} × {}, but its ground truth is for {} × {}".format(
                _describe(found), *sizes[1], *sizes[0]
            )
            + (". If it has an EXIF rotation, give --images" if sizes[0] == sizes[1][::-1] else "")
        )
    return truth, found
