"""`text-det2 synth`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .progress import progress_bar


def synth(
    output: Annotated[Path, typer.Option(file_okay=False, help="Gets images/ and labels.json.")],
    count: Annotated[int, typer.Option(min=1, help="How many pictures.")],
    seed: Annotated[int, typer.Option(min=0)] = 0,
    backgrounds: Annotated[
        Path | None,
        typer.Option(
            exists=True, file_okay=False, help="Draw on these pictures, which have no text."
        ),
    ] = None,
    fonts: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, file_okay=False, help="A folder of fonts. Default: the system's."
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what an earlier run left there.")
    ] = False,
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
    typer.echo(f"Scripts: {', '.join(s.name for s in generator.fonts.scripts)}", err=True)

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
    typer.echo(f"Saved in {output}", err=True)
