"""`text-det2 redact`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from ..user_code import import_user_modules
from . import options


@click.command(short_help="Save copies with their text filled in.")
@options.inputs("Pictures, PDFs or folders.")
@click.option("--output", type=options.FOLDER, required=True, help="The folder for the copies.")
@click.option(
    "--match",
    metavar="REGEX",
    multiple=True,
    help="Hide only what matches, in any case, and what cannot be read. May be repeated.",
)
@click.option("--mask", is_flag=True, help="Also save each page's mask, white where it was filled.")
@options.reader
@options.language
@options.model
@options.device
@options.imports
def redact(
    paths: Sequence[Path],
    output: Path,
    match: Sequence[str],
    mask: bool,
    reader: str,
    language: str | None,
    model: str,
    device: str | None,
    imports: Sequence[str],
) -> None:
    """Save copies of pictures and PDFs with their text filled in black, and no metadata."""
    from ..reading.redaction import Redactor
    from .redacting import redact_files

    if not match and (language or reader != "rapidocr"):
        raise click.UsageError("--reader and --language need --match.")
    import_user_modules(imports)
    redactor = Redactor(model, match=match, reader=reader, language=language, device=device)
    sys.exit(1 if redact_files(redactor, paths, output, mask) else 0)
