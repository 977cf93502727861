"""Options that several subcommands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Level(StrEnum):
    word = "word"
    line = "line"


class Reader(StrEnum):
    rapidocr = "rapidocr"
    tesseract = "tesseract"


Imports = Annotated[
    list[str] | None,
    typer.Option(
        "--import",
        metavar="MODULE",
        help="First import this module or .py file, which registers a run's own trunk.",
    ),
]

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Pictures, PDFs, videos or folders.")
]
Model = Annotated[
    str, typer.Option(help="A shipped model, a training run's folder or an exported folder.")
]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N.")]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=1, help="Lowest score kept. Default: the model's.")
]
Size = Annotated[
    int | None, typer.Option(min=32, max=20_000, help="Search at this long side, in pixels.")
]
Every = Annotated[
    float | None,
    typer.Option(
        min=0.001,
        metavar="SECONDS",
        help="Take one frame of a video in so many seconds, and look for videos in folders too.",
    ),
]
Recogniser = Annotated[Reader, typer.Option(help="The recogniser.")]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="As Tesseract names them: deu, or eng+rus.")
]
TextLevel = Annotated[Level, typer.Option(help="Give words or lines.")]
Output = Annotated[
    Path | None, typer.Option(file_okay=False, help="Also save the results in this folder.")
]
Draw = Annotated[bool, typer.Option("--draw", help="Save each picture, outlined.")]
Maps = Annotated[
    bool, typer.Option("--maps", help="With --draw: also a cascade's blocks and centre lines.")
]
Crops = Annotated[bool, typer.Option("--crops", help="Save each text, straightened.")]
