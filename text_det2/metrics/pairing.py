"""Putting each picture's detections with its ground truth."""

from dataclasses import replace

from ..errors import InputError
from ..formats import ImageLabels
from ..formats.faults import logger
from ..formats.frames import fits, in_frame
from ..formats.names import NameIndex
from ..formats.pictures import find_picture, may_be_rotated, stated_header
from .rotation import sign_of_rotation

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
    pictures = [_aligned(record, partners.get(number)) for number, record in enumerate(truth)]
    if unchecked := [
        t for t, f in pictures if f and _is_unsettled(t, f) and not (t.width or f.width)
    ]:
        logger.warning(
            "%d of the pictures, such as %r, are not at hand, and no size is stated. If any has "
            "an EXIF rotation, name their folder with --images.",
            len(unchecked),
            unchecked[0].name,
        )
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
    if _is_unsettled(truth, found) and (sign := sign_of_rotation(truth, found)):
        raise InputError(
            f"{_describe(found)} are of the {found.frame} picture and its ground truth of the "
            f"{truth.frame} one. The picture is not found, and seems to have an EXIF rotation: "
            f"{sign}. Name the folder of pictures with --images or, if none is rotated, give "
            f"--frame {found.frame}"
        )
    return truth, found


def _is_unsettled(truth: ImageLabels, found: ImageLabels) -> bool:
    return truth.frame != found.frame and may_be_rotated(truth) and may_be_rotated(found)
