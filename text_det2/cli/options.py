"""Options that several subcommands share."""

from typing import Annotated

import typer

Imports = Annotated[
    list[str] | None,
    typer.Option(
        "--import",
        metavar="MODULE",
        help="First import this module or .py file, which registers a run's own trunk.",
    ),
]
