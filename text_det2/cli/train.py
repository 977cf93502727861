"""`text-det2 train`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import require_training_stack
from ..model_zoo import trained_config
from ..model_zoo.shipped import DEFAULT_MODEL
from ..user_code import import_user_modules
from .label_options import Classes, Labels
from .options import Imports


def train(
    labels: Labels,
    images: Annotated[Path, typer.Argument(help="The folder of pictures.")],
    output: Annotated[
        Path, typer.Option(metavar="RUN_FOLDER", file_okay=False, help="A new folder for the run.")
    ],
    start: Annotated[
        str, typer.Option("--from", help="A shipped model or a run's folder.")
    ] = DEFAULT_MODEL,
    minutes: Annotated[float, typer.Option(min=0, help="About how long to train.")] = 10,
    classes: Classes = None,
    imports: Imports = None,
) -> None:
    """Fine-tune a model on your own pictures, and export it."""
    require_training_stack()
    from ..engine.fine_tuning import EXPORT_FOLDER, fine_tune

    import_user_modules(imports or [])
    outcome = fine_tune(labels, images, output, trained_config(start), minutes, classes)
    print("F on {} held-out pictures: {:.1f} before, {:.1f} after.".format(*outcome))
    if not outcome.before and not outcome.after:
        print("Neither model finds the held-out words. Look at the labels with `text-det2 check`.")
    elif outcome.after <= outcome.before:
        print("Training did not help, so the starting model is kept.")
    print(f"Run it with: text-det2 detect --model {output / EXPORT_FOLDER} PICTURES")
