"""`text-det2 detect`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..user_code import import_user_modules
from . import options

if TYPE_CHECKING:
    from ..runtime.result import Level

_WITH_TEXT = ("cvat", "label_studio")  # pre-labels, in which the text would have to be typed


@click.command(short_help="Find the text in pictures.")
@options.inputs()
@options.model
@options.device
@options.threshold
@options.size
@options.every
@options.level
@options.output
@click.option("--format", help="Also save them in this label format, as `convert` would.")
@options.draw
@options.maps
@options.crops
@options.imports
def detect(
    paths: Sequence[Path],
    model: str,
    device: str | None,
    threshold: float | None,
    size: int | None,
    every: float | None,
    level: "Level",
    output: Path | None,
    format: str | None,
    draw: bool,
    maps: bool,
    crops: bool,
    imports: Sequence[str],
) -> None:
    """Find the text in pictures, and print a JSON line for each picture or page."""
    from ..runtime.detector import TextDetector
    from .batch import Batch

    batch = Batch(level, output, format, draw, maps, crops)
    import_user_modules(imports)
    settings: dict[str, Any] = {"device": device, "threshold": threshold, "size": size}
    if format in _WITH_TEXT and find_spec("rapidocr"):
        from ..reading.reader import TextReader

        reader = TextReader(model, **settings)
        batch.run("Reading", paths, reader.detector, reader.map_pages, _json_line, every)
    detector = TextDetector(model, **settings)
    batch.run("Detecting", paths, detector, detector.map_pages, _json_line, every)


def _json_line(name: str, result: object, line: str) -> str:
    return line
