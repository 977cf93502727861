"""The keys that carry, in any JSON format, what that format has no key of its own for."""

from typing import Any

import numpy as np

from . import shapes
from .records import DONT_CARE, ImageLabels, Region, region_of

# Not "page", which sets of rendered documents use for the page that a picture was made from.
_PAGE_KEY = "page_in_file"


def page_of(item: dict, key: str = _PAGE_KEY) -> int:
    """The page of its file that a picture's JSON object is of."""
    page = item.get(key) or 0
    if not (float(page).is_integer() and float(page) >= 0):
        raise ValueError(f"pages are whole numbers from 0, not {page!r}")
    return int(float(page))


def page_field(record: ImageLabels) -> dict[str, int]:
    return {_PAGE_KEY: record.page} if record.page else {}


def json_region(
    polygon: np.ndarray,
    text: object,
    ignore: object,
    item: dict,
    place: str,
    marks: tuple[str, ...] = (DONT_CARE,),
) -> Region:
    """A region with the score and the quad of its JSON object, if that has them."""
    region = region_of(polygon, text, ignore, score=item.get("score"), place=place, marks=marks)
    if (quad := item.get("quad")) is not None:
        region.quad = shapes.quad(quad)
    return region


def extra_fields(
    region: Region, *, for_editor: bool = False, marks: tuple[str, ...] = (DONT_CARE,)
) -> dict[str, Any]:
    """An editor has its own key for the text, and would leave a quad behind a moved outline."""
    fields: dict[str, Any] = {}
    if region.quad is not None and not for_editor:
        fields["quad"] = shapes.plain(region.quad)
    if region.score is not None:
        fields["score"] = float(region.score)
    if region.text is not None and (region.ignore or not for_editor):
        fields["text"] = region.text
    if region.text in marks and not region.ignore:
        fields["ignore"] = False
    return fields
