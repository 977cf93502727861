"""The `text-det2` command. A subcommand is the function that has its module's name."""

import atexit
import gc
import os
import sys
from importlib import import_module

import typer

from ..errors import InputError, MissingPackageError
from ..picture_files import allow_large_pictures

COMMANDS = ["detect", "evaluate", "train", "convert", "check", "synth", "export", "models"]

app = typer.Typer(
    help="Find text of any orientation or curve in pictures.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for name in COMMANDS:
    app.command()(getattr(import_module(f"{__name__}.{name}"), name))


def main() -> None:
    allow_large_pictures()
    # OpenBLAS's idle threads spin for 2 ** this many cycles. By default they slow the start.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    atexit.register(gc.freeze)  # the last collection takes a tenth of one picture's whole run
    try:
        app(prog_name="text-det2")
    except (InputError, MissingPackageError, OSError) as error:
        sys.exit(f"error: {error}")
