"""`text-det2 detect`."""

from importlib.util import find_spec
from typing import Annotated, Any

import typer

from ..model_zoo import DEFAULT_MODEL
from ..user_code import import_user_modules
from . import options
from .options import Level

_WITH_TEXT = ("cvat", "label_studio")  # pre-labels, in which the text would have to be typed


def detect(
    paths: options.Inputs,
    model: options.Model = DEFAULT_MODEL,
    device: options.Device = None,
    threshold: options.Threshold = None,
    size: options.Size = None,
    every: options.Every = None,
    level: options.TextLevel = Level.word,
    output: options.Output = None,
    format: Annotated[
        str | None, typer.Option(help="Also save them in this label format, as `convert` would.")
    ] = None,
    draw: options.Draw = False,
    maps: options.Maps = False,
    crops: options.Crops = False,
    imports: options.Imports = None,
) -> None:
    """Find the text in pictures, and print a JSON line for each picture or page."""
    from ..runtime.detector import TextDetector
    from .batch import Batch

    batch = Batch(level.value, output, format, draw, maps, crops)
    import_user_modules(imports or [])
    settings: dict[str, Any] = {"device": device, "threshold": threshold, "size": size}
    if format in _WITH_TEXT and find_spec("rapidocr"):
        from ..reading.reader import TextReader

        reader = TextReader(model, **settings)
        batch.run("Reading", paths, reader.detector, reader.map_pages, _json_line, every)
    detector = TextDetector(model, **settings)
    batch.run("Detecting", paths, detector, detector.map_pages, _json_line, every)


def _json_line(name: str, result: object, line: str) -> str:
    return line
