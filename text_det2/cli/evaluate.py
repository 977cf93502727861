"""`text-det2 evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    gt: Annotated[Path, typer.Option(help="The ground truth.")],
    pred: Annotated[Path, typer.Option(help="The detections.")],
    shape: Annotated[str, typer.Option(help="quad or polygon.")] = "polygon",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score detections against ground truth."""
    from ..formats import read_labels
    from ..metrics import score

    figures = score(read_labels(gt), read_labels(pred), shape)
    print(json.dumps(figures, indent=None if as_json else 2))
