"""`text-det2 convert`."""

from collections.abc import Sequence
from pathlib import Path

import click

from . import label_options
from .label_options import check_choice


@click.command
@label_options.labels
@click.option(
    "--to",
    required=True,
    metavar="FORMAT",
    help="Labels: coco, paddleocr, mmocr, jsonl, labelme, cvat, label_studio, "
    "icdar2015_labels or polygons. Submissions: icdar2013, icdar2015, mlt, ctw1500 or total_text.",
)
@click.option(
    "--output", type=Path, required=True, metavar="PATH", help="A file, a folder or a zip."
)
@label_options.images
@label_options.layout()
@label_options.frame
@label_options.split
@label_options.classes
@click.option("--overwrite", is_flag=True, help="Replace files in the way, though never an input.")
def convert(
    labels: Path,
    to: str,
    output: Path,
    images: Path | None,
    layout: str | None,
    frame: str | None,
    split: str | None,
    classes: Sequence[str] | None,
    overwrite: bool,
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
    click.echo(f"Wrote {written}. Pictures: {len(records)}. Regions read: {regions}.", err=True)
