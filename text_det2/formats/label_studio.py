"""Label Studio's JSON and JSON-MIN exports. Coordinates are percentages of the picture's size."""

import math
from collections import defaultdict
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from . import shapes
from .files import LabelFile
from .names import stem_of
from .records import ImageLabels, Region, is_dont_care_class, region_of, size_of


def is_task(item: Any) -> bool:
    return isinstance(item, dict) and (
        ("data" in item and ("annotations" in item or "completions" in item))
        or "annotation_id" in item
    )


def read(file: LabelFile, tasks: list) -> list[ImageLabels]:
    records = []
    for number, task in enumerate(tasks, 1):
        with file.at(f"task {task.get('id', number)}") as place:
            is_minimal = "annotation_id" in task
            values = (_minimal_values if is_minimal else _values)(file, task, place)
            if values is None:  # not the same as a picture without text
                file.note("task left out", place, "has no finished annotation, and is left out")
                continue
            record = ImageLabels(_name(task if is_minimal else task["data"]), format="label_studio")
            for count, value in enumerate(values, 1):
                with file.at(f"{place}, region {count}") as region_place:
                    if "points" in value or ("height" in value and "x" in value):
                        size = size_of(value["original_width"], value["original_height"])
                        record.width, record.height = size
                        record.regions.append(_region(value, region_place))
                    elif "original_width" in value:
                        file.skip_shape(region_place, "brush stroke, ellipse or key point")
            records.append(record)
    return records


def _name(data: dict) -> str:
    for value in data.values():
        if isinstance(value, str):
            address = urlsplit(value)
            if local := parse_qs(address.query).get("d"):  # /data/local-files/?d=folder/a.jpg
                return local[0]
            for name in (unquote(address.path), value):
                if stem_of(name) != name:
                    return name
    raise ValueError("names no picture")


def _values(file: LabelFile, task: dict, place: str) -> list[dict] | None:
    """A region's outline, class and text are separate results that share an id."""
    annotations = [
        annotation
        for annotation in task.get("annotations") or task.get("completions") or []
        if not (annotation.get("was_cancelled") or annotation.get("skipped"))
    ]
    if not annotations:
        return None
    if len(annotations) > 1:
        file.note("several annotations", place, "only its newest annotation is read")
    newest = max(reversed(annotations), key=lambda item: str(item.get("created_at", "")))
    by_id: dict[Any, dict] = defaultdict(dict)
    for number, result in enumerate(newest["result"]):
        if "value" in result:  # a relation has none
            size = {key: result[key] for key in result if key.startswith("original_")}
            by_id[result.get("id", number)] |= result["value"] | size
    return list(by_id.values())


def _minimal_values(file: LabelFile, task: dict, place: str) -> list[dict] | None:
    """JSON-MIN has no ids: each tool lists its outlines again, and the texts stand apart."""
    if task["annotation_id"] is None:
        return None
    lists = [value for value in task.values() if isinstance(value, list) and value]
    tools = [items for items in lists if all(isinstance(item, dict) for item in items)]
    by_outline: dict[str, dict] = defaultdict(dict)
    for items in sorted(tools, key=len, reverse=True):
        for item in items:
            outline = [item.get(key) for key in ("x", "y", "width", "height", "rotation", "points")]
            by_outline[str(outline)] |= item
    values = list(by_outline.values())
    texts = task.get("transcription", [])
    texts = [texts] if isinstance(texts, str) else texts
    # Only a tool that lists every outline, as the OCR template's labels do, shows their order.
    if len(texts) == len(values) == max(map(len, tools), default=0):
        for value, text in zip(values, texts, strict=True):
            value["text"] = text["text"] if isinstance(text, dict) else [text]
    elif texts:
        raise ValueError("JSON-MIN does not say which region each text is of; export as JSON")
    return values


def _region(value: dict, place: str) -> Region:
    scale = np.array([value["original_width"], value["original_height"]], float) / 100
    if "points" in value:
        polygon = shapes.points(value["points"]) * scale
    else:
        corners = shapes.sized_box([value[key] for key in ("x", "y", "width", "height")]) * scale
        polygon = shapes.turned(corners, math.radians(value.get("rotation") or 0), corners[0])
    classes = [name for key in value if key.endswith(("labels", "choices")) for name in value[key]]
    text = value.get("text")
    text = " ".join(text) if isinstance(text, list) else text
    return region_of(polygon, text, any(map(is_dont_care_class, classes)) or None, place=place)
