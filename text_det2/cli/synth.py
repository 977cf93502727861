"""`text-det2 synth`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..errors import InputError
from .options import EXISTING_FOLDER, FOLDER
from .progress import progress_bar


@click.command
@click.option("--output", type=FOLDER, required=True, help="Gets images/ and labels.json.")
@click.option("--count", type=click.IntRange(1), required=True, help="How many pictures.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option(
    "--backgrounds", type=EXISTING_FOLDER, help="Draw on these pictures, which have no text."
)
@click.option(
    "--fonts", type=EXISTING_FOLDER, multiple=True, help="A folder of fonts. Default: the system's."
)
@click.option("--overwrite", is_flag=True, help="Replace what an earlier run left there.")
def synth(
    output: Path,
    count: int,
    seed: int,
    backgrounds: Path | None,
    fonts: Sequence[Path],
    overwrite: bool,
) -> None:
    """Make pictures of scenes and documents, with COCO labels."""
    import numpy as np

    from .. import atomic
    from ..formats import ImageLabels
    from ..formats.writing import label_files
    from ..pictures.names import list_pictures
    from ..synth import Generator, Photograph
    from ..synth.fonts import SYSTEM_FOLDERS
    from .saving import encode

    images, labels = output / "images", output / "labels.json"
    if not overwrite and (images.exists() or labels.exists()):
        raise InputError(f"{output} already has images/ or labels.json. Choose another --output.")
    photographs = []
    if backgrounds:
        paths = (backgrounds / name for name in list_pictures(backgrounds))
        photographs = [Photograph(path) for path in paths if path.suffix.lower() != ".pdf"]
        if not photographs:
            raise InputError(f"{backgrounds}: no pictures (.jpg, .png and so on) in it")
    generator = Generator(photographs, font_folders=fonts or SYSTEM_FOLDERS)
    click.echo(f"Scripts: {', '.join(s.name for s in generator.fonts.scripts)}", err=True)

    records = []
    # New pictures under earlier labels would be wrong, so all take their places at the end.
    with atomic.Transaction() as transaction, progress_bar("Drawing", count) as advance:
        for number in range(count):
            image, words = generator(np.random.default_rng([seed, number]))
            records.append(ImageLabels(f"synth_{number:06}.jpg", words, *image.shape[1::-1]))
            transaction.write(images / records[-1].name, encode(image, "JPEG", quality=95))
            advance()
        for path, make in label_files(records, "coco", labels)[1].items():
            transaction.write(path, make())
    click.echo(f"Saved in {output}", err=True)
