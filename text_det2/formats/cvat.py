"""CVAT's XML for images, and the attributes that it also puts in its COCO export."""

import json
import math
import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ..errors import InputError
from . import shapes
from .files import LabelFile
from .names import stem_of
from .pre_labels import upload_names
from .records import ImageLabels, is_dont_care_class, is_true, region_of, size_of

_TEXT = {"name": "text", "input_type": "text", "mutable": False, "values": [""]}
# For the "Raw" tab of a task's labels. CVAT refuses a file with a label that the task lacks.
LABELS = json.dumps(
    [{"name": name, "type": "any", "attributes": [_TEXT]} for name in ("text", "ignore")], indent=2
)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(file: LabelFile, root: Element) -> list[ImageLabels]:
    if root.find("track") is not None:
        raise ValueError("holds video tracks; export the task as 'CVAT for images'")
    records = []
    for image in root.iter("image"):
        with file.at(image.attrib["place"]):
            size = size_of(image.get("width"), image.get("height"))
            record = ImageLabels(image.attrib["name"], [], *size, format="cvat")
            record.split = image.get("subset")
            records.append(record)
            for element in image:
                with file.at(element.attrib["place"]) as place:
                    if element.tag in ("box", "polygon", "mask"):
                        values = {item.attrib["name"]: item.text for item in element}
                        text, ignore = from_attributes(values)
                        label = element.get("label", "")
                        ignore = ignore or is_dont_care_class(label)
                        region = region_of(_polygon(element), text, ignore or None, place=place)
                        region.classes = (label,) if label else ()
                        record.regions.append(region)
                    elif element.tag != "tag":  # a tag describes the whole picture
                        file.skip_shape(place, element.tag)
    return records


def from_attributes(attributes: dict[str, Any]) -> tuple[Any, bool]:
    """The text and the don't-care flag among attributes whose names the labeller chose."""
    values = {name.lower(): value for name, value in attributes.items()}
    names = ("text", "transcription", "transcript", "value")
    text = next((values[name] for name in names if name in values), None)
    return text, any(is_true(value) and is_dont_care_class(name) for name, value in values.items())


def _polygon(element: Element) -> np.ndarray:
    values = element.attrib
    if element.tag == "polygon":
        return shapes.points(values["points"].replace(";", " ").replace(",", " ").split())
    if element.tag == "box":
        corners = shapes.box(*(float(values[key]) for key in ("xtl", "ytl", "xbr", "ybr")))
        return shapes.turned(corners, math.radians(float(values.get("rotation", 0))))
    runs = [int(run) for run in values["rle"].split(",")]  # row by row, within the mask's box
    mask = shapes.mask_from_runs(runs, int(values["height"]), int(values["width"]))
    return shapes.mask_outline(mask) + np.array([float(values["left"]), float(values["top"])])


def write(records: list[ImageLabels]) -> str:
    names = upload_names(records)
    for stem, count in Counter(map(stem_of, names)).items():
        if count > 1:
            raise InputError(f"CVAT cannot tell apart the {count} pictures named {stem}.*")
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    for number, (name, record) in enumerate(zip(names, records, strict=True), 1):
        # For a name that it does not know, CVAT silently takes the frame of this id. None is < 0.
        size = {"width": str(record.width), "height": str(record.height)}
        image = SubElement(root, "image", {"id": str(-number), "name": name} | size)
        for region in record.regions:
            flat = shapes.flat(region.polygon)
            points = ";".join(f"{x},{y}" for x, y in zip(flat[::2], flat[1::2], strict=True))
            label = "ignore" if region.ignore else "text"
            shape = SubElement(image, "polygon", label=label, occluded="0", points=points)
            SubElement(shape, "attribute", name="text").text = region.text
    indent(root)
    return _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
