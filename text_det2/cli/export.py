"""`text-det2 export`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from ..errors import InputError, require_training_stack
from ..user_code import import_user_modules
from . import options


@click.command(short_help="Write a trained model as ONNX.")
@click.option("--model", required=True, help="A training run's folder, or a shipped model.")
@click.option("--output", type=options.FOLDER, required=True, help="The folder to write.")
@click.option("--threshold", type=options.Finite(0, 1), help="Store this one, not the config's.")
@click.option(
    "--int8",
    type=options.EXISTING_FOLDER,
    multiple=True,
    metavar="PICTURES",
    help="Add an eight-bit trunk for CPUs, calibrated on this folder. May be repeated.",
)
@options.imports
def export(
    model: str,
    output: Path,
    threshold: float | None,
    int8: Sequence[Path],
    imports: Sequence[str],
) -> None:
    """Write a trained model as ONNX, for `detect` to run without PyTorch."""
    require_training_stack()
    from ..engine.backend import export_model
    from ..families.manifest import is_run_folder
    from ..model_zoo import trained_config

    if is_run_folder(output):
        raise InputError(f"{output} is a run folder. Export to a folder of its own.")
    import_user_modules(imports)
    cfg = trained_config(model)
    if threshold is not None:
        cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = threshold
    export_model(cfg, output, int8)
    print(f"Exported. Run it with: text-det2 detect --model {output} PICTURES", file=sys.stderr)
