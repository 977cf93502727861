"""The `text-det2` command. A subcommand is the function that has its module's name."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from ..errors import InputError, MissingPackageError, hide_future_warnings
from ..pictures.limits import allow_large_pictures

COMMANDS = [
    *("detect", "read", "redact"),
    *("evaluate", "train", "convert", "check", "synth", "export", "models"),
]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click's status for it would be that of a failed picture
            ctx.exit(128 + signal.SIGINT)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS


@click.group(cls=_Commands, context_settings={"show_default": True, "max_content_width": 100})
@click.version_option(package_name="text_det2", message="text-det2 %(version)s")
def app() -> None:
    """Find and read text of any orientation or curve in pictures."""


for name in COMMANDS:
    app.add_command(getattr(import_module(f"{__name__}.{name}"), name))


def main() -> None:
    hide_future_warnings()
    # As for Ctrl-C, so that no half-written file is left behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    allow_large_pictures()
    # OpenBLAS's idle threads spin for 2 ** this many cycles. By default they slow the start.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # FFmpeg and OpenCV would print their own lines about a damaged video, without its name.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    atexit.register(gc.freeze)  # the last collection takes a tenth of one picture's whole run
    try:
        app(prog_name="text-det2")
    except (InputError, MissingPackageError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: there is not enough memory")
