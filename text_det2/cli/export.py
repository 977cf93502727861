"""`text-det2 export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, require_training_stack
from ..user_code import import_user_modules
from .options import Imports


def export(
    model: Annotated[str, typer.Option(help="A training run's folder, or a shipped model.")],
    output: Annotated[Path, typer.Option(help="The folder to write.", file_okay=False)],
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="Store this one, not the config's.")
    ] = None,
    int8: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PICTURES",
            exists=True,
            file_okay=False,
            help="Add an eight-bit trunk for CPUs, calibrated on this folder. May be repeated.",
        ),
    ] = None,
    imports: Imports = None,
) -> None:
    """Write a trained model as ONNX, for `detect` to run without PyTorch."""
    require_training_stack()
    from ..engine.backend import export_model
    from ..families.manifest import is_run_folder
    from ..model_zoo import trained_config

    if is_run_folder(output):
        raise InputError(f"{output} is a run folder. Export to a folder of its own.")
    import_user_modules(imports or [])
    cfg = trained_config(model)
    if threshold is not None:
        cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = threshold
    export_model(cfg, output, int8 or ())
    print(f"Exported. Run it with: text-det2 detect --model {output} PICTURES", file=sys.stderr)
