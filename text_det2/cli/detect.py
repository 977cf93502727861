"""`text-det2 detect`."""

import json
import sys
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..runtime.shipped import DEFAULT_MODEL
from ..user_code import import_user_modules
from .label_options import check_choice
from .options import Imports
from .progress import progress_bar


class Level(StrEnum):
    word = "word"
    line = "line"


def detect(
    paths: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Pictures or folders.")],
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
    """Find the text in pictures, and print a JSON line for each."""
    if output is None and (draw or crops or format):
        raise typer.BadParameter("--draw, --crops and --format need --output DIR.")
    if maps and not draw:
        raise typer.BadParameter("--maps needs --draw.")
    if format:
        from ..formats import WRITABLE_FORMATS

        check_choice("--format", format, WRITABLE_FORMATS)
    from ..runtime.detector import TextDetector
    from ..runtime.inputs import list_inputs
    from ..runtime.saving import LabelFolder, PictureFolder

    import_user_modules(imports or [])
    detector = TextDetector(model, device=device, threshold=threshold, size=size)
    if maps and not detector.has_maps:
        raise typer.BadParameter("--maps needs a cascade, such as --model cascade.")
    inputs, errors = list_inputs(paths)
    for error in errors:
        _report(error)
    failed = bool(errors)
    labels = LabelFolder(output, format) if output and format else None
    drawings = PictureFolder(output / "drawings", inputs) if output and draw else None
    layers = PictureFolder(output / "maps", inputs) if output and maps else None
    cuttings = PictureFolder(output / "crops", inputs) if output and crops else None

    with ExitStack() as stack:
        advance = stack.enter_context(progress_bar("Detecting", len(inputs)))
        streams = [sys.stdout]  # only now, since the bar may have replaced it
        if output:
            output.mkdir(parents=True, exist_ok=True)
            saved = output / "detections.jsonl"
            streams.append(stack.enter_context(saved.open("w", encoding="utf-8")))
        for (page, stem), result in zip(
            inputs, detector.map([i.page for i in inputs]), strict=True
        ):
            advance()
            if isinstance(result, InputError):
                _report(result)
                failed = True
                continue
            record = {"image": str(page.path), "page": page.number, **result.to_dict(level.value)}
            if drawings:
                drawings.save(f"{stem}.jpg", result.draw(level.value))
            if layers:
                layers.save(f"{stem}.jpg", detector.draw_maps(result.image))
            if cuttings:
                files = cuttings.save_crops(stem, result.crops(level.value))
                for instance, file in zip(record["instances"], files, strict=True):
                    instance["crop"] = str(file)
            line = json.dumps(record) + "\n"
            for stream in streams:
                stream.write(line)
                stream.flush()
    if output:
        if labels:
            labels.replace_with(saved)
        print(f"Saved in {output}", file=sys.stderr)
    raise typer.Exit(1 if failed else 0)


def _report(error: InputError) -> None:
    print(f"error: {error}", file=sys.stderr)
