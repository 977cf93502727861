"""`text-det2 convert`."""

from pathlib import Path
from typing import Annotated

import typer

from .label_options import Classes, Frame, Images, Labels, Layout, Split, check_choice


def convert(
    labels: Labels,
    to: Annotated[
        str,
        typer.Option(
            metavar="FORMAT",
            help="Labels: coco, paddleocr, mmocr, jsonl, labelme, cvat, label_studio, "
            "icdar2015_labels or polygons. "
            "Submissions: icdar2013, icdar2015, mlt, ctw1500 or total_text.",
        ),
    ],
    output: Annotated[Path, typer.Option(metavar="PATH", help="A file, a folder or a zip.")],
    images: Images = None,
    layout: Layout = None,
    frame: Frame = None,
    split: Split = None,
    classes: Classes = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files in the way, though never an input.")
    ] = False,
) -> None:
    """Write labels or detections in another format."""
    from .. import formats
    from ..formats.files import label_paths

    check_choice("--to", to, formats.WRITABLE_FORMATS)
    check_choice("--layout", layout, formats.LAYOUTS)
    check_choice("--frame", frame, formats.FRAMES)
    records = formats.read_labels(
        labels, images, layout=layout, frame=frame, split=split, classes=classes
    )
    inputs = label_paths(labels) + [record.path for record in records if record.path]
    written = formats.write_labels(records, to, output, overwrite=overwrite, protected=inputs)
    regions = sum(len(record.regions) for record in records)
    typer.echo(f"Wrote {written}. Pictures: {len(records)}. Regions read: {regions}.", err=True)
