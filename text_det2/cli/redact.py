"""`text-det2 redact`."""

from pathlib import Path
from typing import Annotated

import typer

from ..model_zoo import DEFAULT_MODEL
from ..user_code import import_user_modules
from . import options


def redact(
    paths: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Pictures, PDFs or folders.")
    ],
    output: Annotated[Path, typer.Option(file_okay=False, help="The folder for the copies.")],
    match: Annotated[
        list[str] | None,
        typer.Option(
            metavar="REGEX",
            help="Hide only what matches, in any case, and what cannot be read. May be repeated.",
        ),
    ] = None,
    mask: Annotated[
        bool, typer.Option("--mask", help="Also save each page's mask, white where it was filled.")
    ] = False,
    reader: options.Recogniser = options.Reader.rapidocr,
    language: options.Language = None,
    model: options.Model = DEFAULT_MODEL,
    device: options.Device = None,
    imports: options.Imports = None,
) -> None:
    """Save copies of pictures and PDFs with their text filled in black, and no metadata."""
    from ..reading.redaction import Redactor
    from .redacting import redact_files

    if not match and (language or reader != options.Reader.rapidocr):
        raise typer.BadParameter("--reader and --language need --match.")
    import_user_modules(imports or [])
    redactor = Redactor(
        model, match=match or [], reader=reader.value, language=language, device=device
    )
    raise typer.Exit(1 if redact_files(redactor, paths, output, mask) else 0)
