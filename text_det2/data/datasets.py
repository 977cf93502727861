"""Registers text data sets with Detectron2. Nothing is read until a set is asked for."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from detectron2.data import DatasetCatalog, MetadataCatalog

from ..errors import InputError
from ..formats import ImageLabels, read_labels
from ..formats.faults import Fault, raise_or_log
from ..formats.pictures import attach_pictures
from ..metrics import PROTOCOLS, SHAPES
from ..pictures.names import list_pictures
from .dataset_dicts import to_dicts


class _Split(NamedTuple):
    labels: str | None  # None where they are not public
    images: str
    protocol: str = "iou"
    shape: str = "polygon"
    skip_missing: bool = False
    level: str = "word"  # a label is a "word", a "line", or a "phrase" if its text has a space


# Each lies in the folder named by the part before the split; datasets/README.md draws the tree.
_BUILTIN = {
    "icdar2013": {
        "train": _Split(
            "Challenge2_Training_Task1_GT", "Challenge2_Training_Task12_Images", "icdar2013"
        ),
        "test": _Split("Challenge2_Test_Task1_GT", "Challenge2_Test_Task12_Images", "icdar2013"),
    },
    "icdar2015": {
        "train": _Split(
            "ch4_training_localization_transcription_gt", "ch4_training_images", shape="quad"
        ),
        "test": _Split("Challenge4_Test_Task1_GT", "ch4_test_images", shape="quad"),
    },
    "mlt2017": {
        "train": _Split("train_gts", "train_images", shape="quad"),
        "official_val": _Split("val_gts", "val_images", shape="quad"),
        "test": _Split(None, "test_images", shape="quad"),
    },
    "ctw1500": {
        "train": _Split("train_gts", "train_images", "ctw1500_voc"),
        "test": _Split("test_gts", "test_images", "ctw1500_voc"),
        "test_v2": _Split("test_gts_v2", "test_images"),
    },
    "total_text": {
        "train": _Split("train_gts", "train_images", "total_text_deteval"),
        "test": _Split("test_gts", "test_images", "total_text_deteval"),
    },
    "svt": {"train": _Split("train.xml", "img"), "test": _Split("test.xml", "img")},
    "cute80": {"test": _Split("GroundTruth.xml", "images", skip_missing=True)},
    "synthtext": {"train": _Split("gt.mat", ".")},
    "born_digital": {"train": _Split("train_gts", "train_images")},
    "msra_td500": {"train": _Split("train_gts", "train_images", shape="quad", level="line")},
    "sroie": {"train": _Split("train_gts", "train_images", shape="quad", level="phrase")},
    # The scripts in tools/ make these.
    **{
        name: {"train": _Split("labels.json", "train_images", level="phrase")}
        for name in ("sroie_words", "pdf_pages", "web_pages", "photographed_pages")
    },
}


def register_text_dataset(
    name: str,
    labels: str | Path,
    images: str | Path,
    *,
    protocol: str = "iou",
    shape: str = "polygon",
    layout: str | None = None,
    frame: str | None = None,
    split: str | None = None,
    classes: Sequence[str] | None = None,
) -> None:
    """Make labels in any readable format, with their folder of pictures, a Detectron2 data set.

    Args:
        name: for DATASETS.TRAIN and DATASETS.TEST.
        labels, images: the file or folder of labels, and the folder of pictures.
        protocol, shape: how it is scored, as for `text-det2 evaluate`.
        layout, frame, split, classes: as for `read_labels`.
    """
    for value, choices in ((protocol, PROTOCOLS), (shape, SHAPES)):
        if value not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(choices)}")
    options: dict[str, Any] = {"role": "truth", "layout": layout, "frame": frame, "split": split}
    read = partial(read_labels, labels, images, classes=classes, **options)
    register_records(name, read, image_root=str(images), protocol=protocol, shape=shape)


def is_held_out(name: str) -> bool:
    """Whether a training picture belongs to `*_val`: the last number in its name ends in 0."""
    stem = Path(name).stem
    numbers = re.findall(r"[0-9]+", stem)
    return (int(numbers[-1]) if numbers else zlib.crc32(stem.encode())) % 10 == 0


def _held_out(records: list[ImageLabels]) -> list[bool]:
    """`is_held_out` for each picture. Copies of one file all go where the first of them does."""
    paths = [Path(str(record.path)) for record in records]
    sizes = [path.stat().st_size for path in paths]
    counts = Counter(sizes)
    first_sides: dict[bytes | Path, bool] = {}
    return [
        first_sides.setdefault(
            sha256(path.read_bytes()).digest() if counts[size] > 1 else path,
            is_held_out(record.name),
        )
        for record, path, size in zip(records, paths, sizes, strict=True)
    ]


def register_records(
    name: str, read: Callable[[], list[ImageLabels]], level: str = "word", **metadata: object
) -> None:
    """A data set of the records that `read` gives, whose pictures have been found."""
    DatasetCatalog.register(name, lambda: to_dicts(read(), name, level))
    # The evaluator reads the labels again, because repairing them would change official scores.
    MetadataCatalog.get(name).set(
        thing_classes=["text"], evaluator_type="text", read_labels=read, level=level, **metadata
    )


def _read_builtin(folder: Path, split: _Split, held_out: bool | None) -> list[ImageLabels]:
    for part in (split.labels, split.images):
        if part and not (folder / part).exists():
            raise InputError(
                f"{folder / part} does not exist. datasets/README.md says where this data set "
                "goes, and DETECTRON2_DATASETS names the folder that holds them all"
            )
    images = folder / split.images
    if split.labels is None:
        faults: list[Fault] = []
        records = attach_pictures([*map(ImageLabels, list_pictures(images))], images, faults)
        raise_or_log(faults)
        return records
    records = read_labels(
        folder / split.labels, images, role="truth", skip_missing=split.skip_missing
    )
    if held_out is None:
        return records
    return list(compress(records, (side == held_out for side in _held_out(records))))


def _read_photographs(folder: Path) -> list[ImageLabels]:
    """Those that were seen to be free of text. Any other is not known to be, so is no negative."""
    listed = Path(__file__).with_name("text_free_photographs.txt").read_text(encoding="utf-8")
    records = _read_builtin(folder, _Split(None, "train_images"), None)
    return [record for record in records if record.name.split("_")[0] in listed.split()]


def register_builtin(root: Path) -> None:
    """Register the public data sets, which lie under `root`."""
    register_records("photographs_without_text", partial(_read_photographs, root / "photographs"))
    for dataset, splits in _BUILTIN.items():
        for split_name, split in splits.items():
            parts = {"fit": False, "val": True} if split_name == "train" else {}
            for part, held_out in ({split_name: None} | parts).items():
                register_records(
                    f"{dataset}_{part}",
                    partial(_read_builtin, root / dataset, split, held_out),
                    split.level,
                    image_root=str(root / dataset / split.images),
                    protocol=split.protocol,
                    shape=split.shape,
                    # Without public labels, results go to the competition's server in its format.
                    submission_format="mlt" if split.labels is None else None,
                )


register_builtin(Path(os.environ.get("DETECTRON2_DATASETS", "datasets")).expanduser())
