"""The plugin of `ocrmypdf --plugin text_det2.ocrmypdf in.pdf out.pdf`.

It has no entry point, since OCRmyPDF would then load it on every run.
"""

from argparse import ArgumentParser

import pluggy
from ocrmypdf import OcrOptions, hookimpl
from ocrmypdf.builtin_plugins import tesseract_ocr
from ocrmypdf.exceptions import BadArgsError, MissingDependencyError

from ..errors import InputError, MissingPackageError
from ..model_zoo import DEFAULT_MODEL
from .engine import Engine, reader_for


@hookimpl
def initialize(plugin_manager: pluggy.PluginManager) -> None:
    """The built-in plugin would demand Tesseract."""
    plugin_manager.set_blocked(tesseract_ocr.__name__)


@hookimpl
def register_options() -> dict[str, type]:
    """OCRmyPDF reads Tesseract's options whatever the engine."""
    return {"tesseract": tesseract_ocr.TesseractOptions}


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    parser.add_argument_group("text_det2").add_argument(
        "--text-det2-model",
        default=DEFAULT_MODEL,
        help="A shipped model, a training run's folder or an exported folder.",
    )


@hookimpl
def check_options(options: OcrOptions) -> None:
    if options.pdf_renderer == "sandwich":
        raise BadArgsError("--pdf-renderer sandwich is Tesseract's own. Leave it out.")
    try:
        reader_for(options)
    except InputError as error:
        raise BadArgsError(str(error)) from error
    except MissingPackageError as error:
        raise MissingDependencyError(str(error)) from error


@hookimpl
def get_ocr_engine() -> Engine:
    return Engine()
