"""`text-det2 detect`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError, reporting_exhaustion
from ..model_zoo.shipped import DEFAULT_MODEL
from ..user_code import import_user_modules
from .label_options import check_choice
from .options import Imports
from .progress import progress_bar


class Level(StrEnum):
    word = "word"
    line = "line"


def detect(
    paths: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Pictures, PDFs or folders.")
    ],
    model: Annotated[
        str, typer.Option(help="A shipped model, a training run's folder or an exported folder.")
    ] = DEFAULT_MODEL,
    device: Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N.")] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="Lowest score kept. Default: the model's.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=32, max=20_000, help="Search at this long side, in pixels.")
    ] = None,
    level: Annotated[Level, typer.Option(help="Give words or lines.")] = Level.word,
    output: Annotated[
        Path | None, typer.Option(file_okay=False, help="Also save the results in this folder.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="Also save them in this label format, as `convert` would.")
    ] = None,
    draw: Annotated[bool, typer.Option("--draw", help="Save each picture, outlined.")] = False,
    maps: Annotated[
        bool, typer.Option("--maps", help="With --draw: also a cascade's blocks and centre lines.")
    ] = False,
    crops: Annotated[bool, typer.Option("--crops", help="Save each text, straightened.")] = False,
    imports: Imports = None,
) -> None:
    """Find the text in pictures, and print a JSON line for each picture or page."""
    if output is None and (draw or crops or format):
        raise typer.BadParameter("--draw, --crops and --format need --output DIR.")
    if maps and not draw:
        raise typer.BadParameter("--maps needs --draw.")
    if format:
        from ..formats import WRITABLE_FORMATS

        check_choice("--format", format, WRITABLE_FORMATS)
    from ..pictures.inputs import Stems, list_inputs
    from ..runtime.detector import TextDetector
    from .saving import Detections, LabelFolder, PictureFolder

    import_user_modules(imports or [])
    detector = TextDetector(model, device=device, threshold=threshold, size=size)
    if maps and not detector.has_maps:
        raise typer.BadParameter("--maps needs a cascade, such as --model cascade.")
    inputs, errors, notes = list_inputs(paths)
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    failures = _Failures()
    for error in errors:
        failures.report(error)
    files, stems = [path for path, _ in inputs], Stems()
    detections = Detections(output) if output else None
    labels = LabelFolder(output, format) if output and format else None
    drawings = PictureFolder(output / "drawings", files) if output and draw else None
    layers = PictureFolder(output / "maps", files) if output and maps else None
    cuttings = PictureFolder(output / "crops", files) if output and crops else None

    with progress_bar("Detecting", len(inputs)) as bar:
        for index, result in detector.map_pages(files):
            path, stem = inputs[index]
            if isinstance(result, InputError):
                failures.report(result)
                stems.claim(stem)  # so that the others' names do not depend on its failure
                bar()
                continue
            if result.page == 0:
                bar.extend(result.page_count - 1)
            stem = stems.claim(f"{stem}_page{result.page}" if result.page_count > 1 else stem)
            record = _origin(path, result.page) | result.to_dict(level.value)
            if drawings:
                with failures.going_on(f"{path}, drawing"):
                    drawings.save_drawing(stem, result.draw(level.value))
            if layers:
                with failures.going_on(f"{path}, maps"):
                    layers.save_drawing(stem, detector.draw_maps(result.image))
            if cuttings:
                with failures.going_on(f"{path}, crops"):
                    saved = cuttings.save_crops(stem, result.crops(level.value))
                    for instance, crop in zip(record["instances"], saved, strict=True):
                        instance["crop"] = str(crop)
            line = json.dumps(record) + "\n"
            if detections:
                detections.add(line)
            sys.stdout.write(line)
            sys.stdout.flush()
            bar()
    if detections and detections.count:
        detections.finish()
        if labels:
            labels.replace_with(detections.path)
        print(f"Saved in {output}", file=sys.stderr)
    raise typer.Exit(1 if failures.count else 0)


def _origin(path: Path, page: int) -> dict[str, Any]:
    """With the orientation, results can be scored or converted where the picture is not."""
    from ..pictures import read_header

    origin: dict[str, Any] = {"image": str(path), "page": page}
    if path.is_file():  # a pipe cannot be read again
        with suppress(InputError):
            origin["orientation"] = read_header(path, page).orientation
    return origin


class _Failures:
    """Faults of single pictures, which are named and counted while the batch goes on."""

    def __init__(self) -> None:
        self.count = 0

    def report(self, error: InputError) -> None:
        print(f"error: {error}", file=sys.stderr)
        self.count += 1

    @contextmanager
    def going_on(self, name: str) -> Iterator[None]:
        try:
            with reporting_exhaustion(name):
                yield
        except InputError as error:
            self.report(error)
