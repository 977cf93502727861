"""The options that `evaluate`, `convert` and `check` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click


def layout(name: str = "--layout") -> Any:
    return click.option(
        name,
        metavar="NAME",
        help="How to read lines of numbers, where the content does not settle it: boxes, quads, "
        "mlt, polygons, offsets, msra_td500 or yx.",
    )


labels = click.argument("labels", type=Path, help="A file, folder or zip in any known format.")
images = click.option("--images", type=Path, metavar="DIR", help="The folder of pictures.")
frame = click.option(
    "--frame",
    metavar="upright|stored",
    help="Whether the labels obey EXIF rotations. By default, as their format does.",
)
split = click.option("--split", metavar="NAME", help="The split to keep, of a file with several.")
classes = click.option(
    "--classes",
    metavar="NAME,...",
    multiple=True,
    callback=lambda context, option, names: names or None,
    help="The classes that are text. The others are left out.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def check_choice(option: str, value: str | None, choices: Sequence[str]) -> None:
    """Click's own choices would need these lists, and so NumPy, before any command starts."""
    if value is not None and value not in choices:
        raise click.BadParameter(f"{value!r} is not one of {', '.join(choices)}", param_hint=option)
