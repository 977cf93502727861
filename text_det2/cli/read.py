"""`text-det2 read`."""

import io
import sys
from itertools import chain, repeat
from typing import Annotated

import typer

from ..model_zoo import DEFAULT_MODEL
from ..user_code import import_user_modules
from . import options
from .options import Level, Reader

_ADVICE = {
    Reader.rapidocr: "For scripts beyond Latin, Chinese and Japanese, "
    "use --reader tesseract --language CODE.",
    Reader.tesseract: "Is --language right?",
}


def read(
    paths: options.Inputs,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print `detect`'s lines, with each instance's text.")
    ] = False,
    reader: options.Recogniser = Reader.rapidocr,
    language: options.Language = None,
    model: options.Model = DEFAULT_MODEL,
    device: options.Device = None,
    threshold: options.Threshold = None,
    size: options.Size = None,
    every: options.Every = None,
    level: options.TextLevel = Level.word,
    output: options.Output = None,
    format: Annotated[
        str | None,
        typer.Option(help="Save them as txt (the default), csv, hocr, or in a label format."),
    ] = None,
    draw: options.Draw = False,
    maps: options.Maps = False,
    crops: options.Crops = False,
    imports: options.Imports = None,
) -> None:
    """Read the text in pictures, and print it in reading order."""
    from ..reading.reader import TextReader
    from ..reading.result import ReadResult
    from ..reading.writing import WRITERS, to_txt
    from .batch import Batch

    format = format or ("txt" if output else None)
    batch = Batch(level.value, output, format, draw, maps, crops, WRITERS)
    import_user_modules(imports or [])
    text_reader = TextReader(
        model, reader=reader.value, language=language, device=device, threshold=threshold, size=size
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
