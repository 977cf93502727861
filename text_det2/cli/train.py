"""`text-det2 train`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import InputError, require_training_stack
from ..model_zoo import DEFAULT_MODEL, trained_config
from ..user_code import import_user_modules
from . import label_options, options
from .progress import progress_bar

if TYPE_CHECKING:
    from ..engine.fine_tuning import Outcome


@click.command
@label_options.labels
@click.argument("images", type=Path, help="The folder of pictures.")
@click.option(
    "--output",
    type=options.FOLDER,
    required=True,
    metavar="RUN_FOLDER",
    help="A new folder for the run.",
)
@click.option("--from", "start", default=DEFAULT_MODEL, help="A shipped model or a run's folder.")
@click.option(
    "--minutes",
    type=options.Finite(0),
    default=10,
    help="How long the whole command takes, by the clock.",
)
@click.option(
    "--val",
    type=Path,
    nargs=2,
    metavar="LABELS IMAGES",
    help="Score on these, and hold out no others.",
)
@click.option("--level", type=options.LEVEL, help="What the labels are. By default they show it.")
@click.option("--specialise", is_flag=True, help="Fit these pictures, and forget other kinds.")
@label_options.classes
@options.imports
def train(
    labels: Path,
    images: Path,
    output: Path,
    start: str,
    minutes: float,
    val: tuple[Path, Path] | None,
    level: str | None,
    specialise: bool,
    classes: Sequence[str] | None,
    imports: Sequence[str],
) -> None:
    """Fine-tune a model on your own pictures, and export it."""
    began, shown = time.monotonic(), 0
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} is not empty. Choose another --output.")
    from ..formats import read_labels

    records = read_labels(labels, images, role="truth", classes=classes)
    given = read_labels(*val, role="truth", classes=classes) if val else None
    require_training_stack()
    from ..engine.fine_tuning import EXPORT_FOLDER, fine_tune

    import_user_modules(imports)
    with progress_bar("Fine-tuning, in seconds", seconds := round(60 * minutes)) as bar:

        def tick() -> None:
            nonlocal shown
            while shown < min(time.monotonic() - began, seconds):
                bar()
                shown += 1

        outcome = fine_tune(
            trained_config(start),
            records,
            output,
            began + 60 * minutes,
            val=given,
            level=level,
            specialise=specialise,
            tick=tick,
        )
        tick()
    print(f"Steps: {outcome.steps}. The log is {output / 'log.txt'}")
    _print_outcome(outcome)
    print(f"Run it with: text-det2 detect --model {output / EXPORT_FOLDER} PICTURES")


def _print_outcome(outcome: "Outcome") -> None:
    from ..metrics.scoring import verdict

    before, after = outcome.before.hmean, outcome.after.hmean
    count, gain = len(outcome.after.scene.pictures), outcome.after.gain_over(outcome.before)
    print(f"F on {count} held-out pictures: {before:.1f} before, {after:.1f} after.")
    if "interval" in gain:
        ends = "{:+.1f} to {:+.1f}".format(*gain["interval"]["hmean"])
        print(f"Gain {gain['hmean']:+.1f}, 95% interval {ends}. {verdict(gain)}")
    else:
        print(f"Gain {gain['hmean']:+.1f}. {verdict(gain)}")
    if not before and not after:
        print("Neither model finds the held-out text. Look at the labels with `text-det2 check`.")
    if after <= before:
        print("Training did not help, so the starting model is kept.")
