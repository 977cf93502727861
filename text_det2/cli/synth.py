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
    from PIL import Image

    from ..formats import ImageLabels, write_labels
    from ..runtime.inputs import list_inputs
    from ..synth import Generator, Photograph
    from ..synth.fonts import SYSTEM_FOLDERS

    images, labels = output / "images", output / "labels.json"
    if not overwrite and (images.exists() or labels.exists()):
        raise InputError(f"{output} already has images/ or labels.json. Choose another --output.")
    found, errors = list_inputs([backgrounds] if backgrounds else [])
    if errors:
        raise errors[0]
    photographs = [Photograph(picture.page.path) for picture in found]
    generator = Generator(photographs, font_folders=fonts or SYSTEM_FOLDERS)
    typer.echo(f"Scripts: {', '.join(s.name for s in generator.fonts.scripts)}", err=True)

    images.mkdir(parents=True, exist_ok=True)
    records = []
    with progress_bar("Drawing", count) as advance:
        for number in range(count):
            image, words = generator(np.random.default_rng([seed, number]))
            records.append(ImageLabels(f"synth_{number:06}.jpg", words, *image.shape[1::-1]))
            Image.fromarray(image).save(images / records[-1].name, quality=95)
            advance()
    write_labels(records, "coco", labels, overwrite=overwrite)
    typer.echo(f"Saved in {output}", err=True)
