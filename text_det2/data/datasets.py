"""Registers text data sets with Detectron2. Nothing is read until a set is asked for."""

import os
import re
import zlib
from functools import partial
from pathlib import Path

import shapely
from detectron2.data import DatasetCatalog, MetadataCatalog
from detectron2.structures import BoxMode

from ..formats import ImageLabels, read_labels
from ..geometry.polygons import bounding_box, outline, to_shapes


def is_held_out(name: str) -> bool:
    """Whether a training picture belongs to `*_val`: its number ends in 0."""
    stem = Path(name).stem
    numbers = re.findall(r"[0-9]+", stem)
    return (int(numbers[-1]) if numbers else zlib.crc32(stem.encode())) % 10 == 0


def _read(labels: Path, images: Path, held_out: bool | None) -> list[ImageLabels]:
    return [r for r in read_labels(labels, images) if held_out in (None, is_held_out(r.name))]


def _dicts(records: list[ImageLabels]) -> list[dict]:
    dicts = []
    for number, record in enumerate(records):
        annotations = []
        frame = shapely.box(0, 0, record.width, record.height)
        shapes = to_shapes([region.polygon for region in record.regions])
        for region, shape in zip(record.regions, shapes, strict=True):
            polygon = outline(shape if frame.contains(shape) else shape & frame)
            if polygon is not None:
                annotations.append(
                    {
                        "bbox": bounding_box(polygon).tolist(),
                        "bbox_mode": BoxMode.XYXY_ABS,
                        "category_id": 0,
                        "segmentation": [polygon.ravel().tolist()],
                        "iscrowd": int(region.ignore),
                    }
                )
        dicts.append(
            {
                "file_name": str(record.path),
                "height": record.height,
                "width": record.width,
                "image_id": number,
                "annotations": annotations,
            }
        )
    return dicts


def register_text_dataset(
    name: str,
    labels: str | Path,
    images: str | Path,
    *,
    protocol: str = "iou",
    shape: str = "polygon",
    held_out: bool | None = None,
) -> None:
    """Make labels in any readable format, with their folder of pictures, a Detectron2 data set."""
    read = partial(_read, Path(labels), Path(images), held_out)
    DatasetCatalog.register(name, lambda: _dicts(read()))
    MetadataCatalog.get(name).set(
        thing_classes=["text"],
        evaluator_type="text",
        image_root=str(images),
        read_labels=read,
        protocol=protocol,
        shape=shape,
    )


def _register_builtin(root: Path) -> None:
    for name, shape, train, test in [
        (
            "icdar2015",
            "quad",
            ("ch4_training_localization_transcription_gt", "ch4_training_images"),
            ("Challenge4_Test_Task1_GT", "ch4_test_images"),
        ),
        ("total_text", "polygon", ("train_gts", "train_images"), ("test_gts", "test_images")),
    ]:
        splits = [("train", train, None), ("fit", train, False), ("val", train, True)]
        for split, (labels, images), held_out in [*splits, ("test", test, None)]:
            folder = root / name
            register_text_dataset(
                f"{name}_{split}", folder / labels, folder / images, shape=shape, held_out=held_out
            )


_register_builtin(Path(os.environ.get("DETECTRON2_DATASETS", "datasets")).expanduser())
