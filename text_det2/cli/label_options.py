"""The options that `evaluate`, `convert` and `check` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

LAYOUT_HELP = (
    "How to read lines of numbers, where the content does not settle it: boxes, quads, mlt, "
    "polygons, offsets, msra_td500 or yx."
)

Labels = Annotated[Path, typer.Argument(help="A file, folder or zip in any known format.")]
Images = Annotated[Path | None, typer.Option(metavar="DIR", help="The folder of pictures.")]
Layout = Annotated[str | None, typer.Option(metavar="NAME", help=LAYOUT_HELP)]
Frame = Annotated[
    str | None,
    typer.Option(
        metavar="upright|stored",
        help="Whether the labels obey EXIF rotations. By default, as their format does.",
    ),
]
Split = Annotated[
    str | None, typer.Option(metavar="NAME", help="The split to keep, of a file with several.")
]
Classes = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME,...", help="The classes that are text. The others are left out."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def check_choice(option: str, value: str | None, choices: Sequence[str]) -> None:
    """Typer's own choices would need these lists, and so NumPy, before any command starts."""
    if value is not None and value not in choices:
        raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}", param_hint=option)
