"""Options that several subcommands share."""

import math
from pathlib import Path
from typing import Any

import click

from ..model_zoo import DEFAULT_MODEL


class Finite(click.FloatRange):
    """A range alone would let NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail("must be a finite number", param, ctx)
        return number


LEVEL = click.Choice(["word", "line"])
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def inputs(help: str = "Pictures, PDFs, videos or folders.") -> Any:
    return click.argument(
        "paths", metavar="INPUT...", nargs=-1, required=True, type=Path, help=help
    )


imports = click.option(
    "--import",
    "imports",
    metavar="MODULE",
    multiple=True,
    help="First import this module or .py file, which registers a run's own trunk.",
)
model = click.option(
    "--model",
    default=DEFAULT_MODEL,
    help="A shipped model, a training run's folder or an exported folder.",
)
device = click.option("--device", help="cpu, cuda or cuda:N.")
threshold = click.option(
    "--threshold", type=Finite(0, 1), help="Lowest score kept. Default: the model's."
)
size = click.option(
    "--size", type=click.IntRange(32, 20_000), help="Search at this long side, in pixels."
)
every = click.option(
    "--every",
    type=Finite(0.001),
    metavar="SECONDS",
    help="Take one frame of a video in so many seconds, and look for videos in folders too.",
)
reader = click.option(
    "--reader",
    type=click.Choice(["rapidocr", "tesseract"]),
    default="rapidocr",
    help="The recogniser.",
)
language = click.option(
    "--language", metavar="CODE", help="As Tesseract names them: deu, or eng+rus."
)
level = click.option("--level", type=LEVEL, default="word", help="Give words or lines.")
output = click.option("--output", type=FOLDER, help="Also save the results in this folder.")
draw = click.option("--draw", is_flag=True, help="Save each picture, outlined.")
maps = click.option(
    "--maps", is_flag=True, help="With --draw: also a cascade's blocks and centre lines."
)
crops = click.option("--crops", is_flag=True, help="Save each text, straightened.")
