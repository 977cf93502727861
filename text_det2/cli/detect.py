"""`text-det2 detect`."""

from typing import Annotated

import typer

from ..model_zoo.shipped import DEFAULT_MODEL
from ..user_code import import_user_modules
from . import options
from .options import Level


def detect(
    paths: options.Inputs,
    model: options.Model = DEFAULT_MODEL,
    device: options.Device = None,
    threshold: options.Threshold = None,
    size: options.Size = None,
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
    detector = TextDetector(model, device=device, threshold=threshold, size=size)
    batch.run("Detecting", paths, detector, detector.map_pages, lambda name, result, line: line)
