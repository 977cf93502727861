"""Label Studio's JSON and JSON-MIN exports, and its tasks. Coordinates are percentages."""

import json
import math
import os
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

import numpy as np

from . import shapes
from .files import LabelFile
from .names import stem_of
from .pre_labels import PAGES_FOLDER, confidence, needs_copy, upload_names
from .records import ImageLabels, Region, is_dont_care_class, region_of, size_of

# The labelling interface that `write`'s results are for.
CONFIG = """<View>
  <Image name="image" value="$ocr" zoomControl="true"/>
  <Labels name="label" toName="image">
    <Label value="text" background="green"/>
    <Label value="ignore" background="grey"/>
  </Labels>
  <Rectangle name="bbox" toName="image"/>
  <Polygon name="poly" toName="image"/>
  <TextArea name="transcription" toName="image" perRegion="true" editable="true"
            maxSubmissions="1" displayMode="region-list"/>
</View>
"""


def is_task(item: Any) -> bool:
    return isinstance(item, dict) and (
        ("data" in item and bool(item.keys() & {"annotations", "completions", "predictions"}))
        or "annotation_id" in item
    )


def read(file: LabelFile, tasks: list) -> list[ImageLabels]:
    records = []
    for number, task in enumerate(_newest_rows(file, tasks), 1):
        with file.at(f"task {task.get('id', number)}") as place:
            is_minimal = "annotation_id" in task
            values = _minimal_values(task) if is_minimal else _values(file, task, place)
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


def _newest_rows(file: LabelFile, tasks: list) -> list[dict]:
    """JSON-MIN has a row for each annotation of a task."""
    rows = defaultdict(list)
    for number, task in enumerate(tasks):
        with file.at(f"task {number + 1}"):
            is_minimal = "annotation_id" in task and "id" in task
            rows[(str(task["id"]), _name(task)) if is_minimal else number].append(task)
    for first, *others in rows.values():
        if others:
            file.skip_older_annotations(f"task {first['id']}")
    return [max(annotations, key=_time_of) for annotations in rows.values()]


def _time_of(annotation: dict) -> str:
    return str(annotation.get("created_at") or "")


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
    # An export always has one of the first keys, so what nobody has checked is never read from it.
    key = next((key for key in ("annotations", "completions") if key in task), "predictions")
    annotations = [
        annotation
        for annotation in task.get(key) or []
        if not (annotation.get("was_cancelled") or annotation.get("skipped"))
    ]
    if not annotations:
        return None
    if len(annotations) > 1:
        file.skip_older_annotations(place)
    newest = max(reversed(annotations), key=_time_of)
    by_id: dict[Any, dict] = defaultdict(dict)
    for number, result in enumerate(newest["result"]):
        if "value" in result:  # a relation has none
            size = {name: result[name] for name in result if name.startswith("original_")}
            score = {"score": result.get("score")} if key == "predictions" else {}
            _merge(by_id[result.get("id", number)], result["value"] | size | score)
    return list(by_id.values())


def _merge(region: dict, value: dict) -> None:
    """Two tools of one kind share a key, and neither's choice may hide the other's."""
    lists = {key: region[key] + value[key] for key in value if _is_names(key) and key in region}
    region |= value | lists


def _is_names(key: str) -> bool:
    return key.endswith(("labels", "choices"))


def _minimal_values(task: dict) -> list[dict] | None:
    """JSON-MIN has no ids. Each tool lists its outlines again, but a text or a choice is bare."""
    if task["annotation_id"] is None:
        return None
    fields = {key: value if isinstance(value, list) else [value] for key, value in task.items()}
    tools = [[item for item in items if _has_outline(item)] for items in fields.values()]
    by_outline: dict[str, dict] = defaultdict(dict)
    for items in sorted(tools, key=len, reverse=True):
        for item in items:
            outline = [item.get(key) for key in ("x", "y", "width", "height", "rotation", "points")]
            _merge(by_outline[str(outline)], item)
    values = list(by_outline.values())
    # Only a tool that lists every outline, as the OCR template's labels do, shows their order.
    is_ordered = len(values) == max(map(len, tools))
    for key, items in fields.items():
        bare = [item for item in items if isinstance(item, str)]
        is_text = key == "transcription"
        if not (values and bare and (is_text or any(map(is_dont_care_class, bare)))):
            continue
        if not is_ordered or len(items) != len(values):
            raise ValueError(
                f"JSON-MIN does not say which region each {key!r} is of; export as JSON"
            )
        for value, item in zip(values, items, strict=True):
            if isinstance(item, str):
                _merge(value, {"text" if is_text else "choices": [item]})
    return values


def _has_outline(item: object) -> bool:
    return isinstance(item, dict) and bool(item.keys() & {"x", "points", "original_width"})


def _region(value: dict, place: str) -> Region:
    scale = np.array([value["original_width"], value["original_height"]], float) / 100
    if "points" in value:
        polygon = (shapes.points(value["points"]) * scale).round(6)
    else:
        corners = shapes.sized_box([value[key] for key in ("x", "y", "width", "height")]) * scale
        angle = math.radians(float(value.get("rotation") or 0))
        polygon = shapes.turned(corners, angle, corners[0])
    names = [name for key in filter(_is_names, value) for name in value[key]]
    text = value.get("text")
    text = " ".join(text) if isinstance(text, list) else text
    ignore = any(map(is_dont_care_class, names)) or None
    region = region_of(polygon, text, ignore, score=value.get("score"), place=place)
    region.classes = tuple(name for key in value if key.endswith("labels") for name in value[key])
    return region


def write(records: list[ImageLabels], folder: Path) -> str:
    """Tasks to import, in a file in `folder`. Detections are predictions, the least sure first."""
    are_labels = any(region.score is None for record in records for region in record.regions)
    named = list(zip(records, upload_names(records), strict=True))
    tasks = []
    for record, name in named if are_labels else sorted(named, key=lambda n: confidence(n[0])):
        path = folder / PAGES_FOLDER / name if needs_copy(record) else record.path
        # Local files are served from the root of the disk, unless another is set.
        local = Path(os.path.abspath(path)).parts[1:] if path else [name]  # noqa: PTH100
        address = "/data/local-files/?d=" + quote(os.fsencode("/".join(local)))
        results = [r for number in range(len(record.regions)) for r in _results(record, number)]
        prediction = {"model_version": "text_det2", "score": round(confidence(record), 4)}
        key, fields = ("annotations", {}) if are_labels else ("predictions", prediction)
        tasks.append(json.dumps({"data": {"ocr": address}, key: [fields | {"result": results}]}))
    return "[\n" + ",\n".join(tasks) + "\n]\n"


def _results(record: ImageLabels, number: int) -> list[dict]:
    region = record.regions[number]
    points = np.reshape(shapes.flat(region.polygon), (-1, 2)) / (record.width, record.height)
    # It refuses a prediction with a point outside the picture.
    outline = {"points": (100 * points.clip(0, 1)).round(10).tolist(), "closed": True}
    shared = {"id": f"r{number}", "to_name": "image", "image_rotation": 0}
    shared |= {"original_width": record.width, "original_height": record.height}
    shared |= {} if region.score is None else {"score": float(region.score)}
    tools = [
        ("poly", "polygon", {}),
        ("label", "labels", {"labels": ["ignore" if region.ignore else "text"]}),
        *([("transcription", "textarea", {"text": [region.text]})] if region.text else []),
    ]
    return [
        shared | {"from_name": name, "type": kind, "value": outline | value}
        for name, kind, value in tools
    ]
