"""`text-det2 read`."""

import io
import sys
from collections.abc import Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..user_code import import_user_modules
from . import options

if TYPE_CHECKING:
    from ..runtime.result import Level

_ADVICE = {
    "rapidocr": "For scripts beyond Latin, Chinese and Japanese, "
    "use --reader tesseract --language CODE.",
    "tesseract": "Is --language right?",
}


@click.command
@options.inputs()
@click.option(
    "--json", "as_json", is_flag=True, help="Print `detect`'s lines, with each instance's text."
)
@options.reader
@options.language
@options.model
@options.device
@options.threshold
@options.size
@options.every
@options.level
@options.output
@click.option("--format", help="Save them as txt (the default), csv, hocr, or in a label format.")
@options.draw
@options.maps
@options.crops
@options.imports
def read(
    paths: Sequence[Path],
    as_json: bool,
    reader: str,
    language: str | None,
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
    """Read the text in pictures, and print it in reading order."""
    from ..reading.reader import TextReader
    from ..reading.result import ReadResult
    from ..reading.writing import WRITERS, to_txt
    from .batch import Batch

    format = format or ("txt" if output else None)
    batch = Batch(level, output, format, draw, maps, crops, WRITERS)
    import_user_modules(imports)
    text_reader = TextReader(
        model, reader=reader, language=language, device=device, threshold=threshold, size=size
    )
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe would not take every letter
        sys.stdout.reconfigure(encoding="utf-8")
    page_breaks = chain([""], repeat("\f\n"))

    def printed(name: str, result: ReadResult, line: str) -> str:
        if count := len(result.unread):
            share = f"{count} of {len(result.instances)} words"
            print(f"note: {name}: {share} unread. {_ADVICE[reader]}", file=sys.stderr)
        if as_json:
            return line
        is_later_frame = result.time is not None and result.page > 0
        return ("" if is_later_frame else next(page_breaks)) + to_txt(result)

    batch.run("Reading", paths, text_reader.detector, text_reader.map_pages, printed, every)
