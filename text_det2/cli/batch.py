"""The run over many inputs that `detect` and `read` share."""

import json
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import click

from ..errors import InputError, reporting_exhaustion
from ..pictures import read_header
from ..pictures.inputs import Input, Stems, list_inputs
from ..runtime.detector import TextDetector
from ..runtime.result import Level, TextResult
from .label_options import check_choice
from .progress import progress_bar
from .saving import Detections, LabelFolder, PictureFolder

type Search[Result] = Callable[[list[Path]], Iterator[tuple[int, Result | InputError]]]


class Failures:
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


def find_inputs(
    paths: Sequence[Path], failures: Failures, with_videos: bool = False
) -> list[Input]:
    inputs, errors, notes = list_inputs(paths, with_videos)
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    for error in errors:
        failures.report(error)
    return inputs


def each_page[Result: TextResult](
    title: str, inputs: list[Input], search: Search[Result], failures: Failures
) -> Generator[tuple[Path, str, Result]]:
    """Each good page's file, a stem for its outputs, and its result, under a progress bar."""
    stems, last_page = Stems(), 0
    with progress_bar(title, len(inputs)) as bar:
        for index, result in search([path for path, _ in inputs]):
            path, stem = inputs[index]
            steps = 1
            if isinstance(result, InputError):
                failures.report(result)
                stems.claim(stem)  # so that the others' names do not depend on its failure
            else:
                if result.page == 0:
                    bar.extend(result.page_count - 1)
                elif result.time is not None:  # frames may have been skipped
                    steps = result.page - last_page
                last_page = result.page
                stem = f"{stem}_page{result.page}" if result.page_count > 1 else stem
                yield path, stems.claim(stem), result
            bar(steps)


@dataclass(frozen=True)
class Batch:
    """What is to be saved. `writers` are formats with a file for each page, beside the labels'."""

    level: Level
    output: Path | None
    format: str | None
    draw: bool
    maps: bool
    crops: bool
    writers: Mapping[str, Callable[[Any, str, Level], str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.output is None and (self.draw or self.crops or self.format):
            raise click.UsageError("--draw, --crops and --format need --output DIR.")
        if self.maps and not self.draw:
            raise click.UsageError("--maps needs --draw.")
        if self.format and self.format not in self.writers:
            from ..formats import WRITABLE_FORMATS

            check_choice("--format", self.format, [*self.writers, *WRITABLE_FORMATS])

    def run[Result: TextResult](
        self,
        title: str,
        paths: Sequence[Path],
        detector: TextDetector,
        map_pages: Callable[..., Iterator[tuple[int, Result | InputError]]],
        printed: Callable[[str, Result, str], str],
        every: float | None = None,
    ) -> NoReturn:
        """Search, save and exit. `printed` is given each page's name, result and JSON line."""
        if self.maps and not detector.has_maps:
            raise click.UsageError("--maps needs a cascade, such as --model cascade.")
        output, level, failures = self.output, self.level, Failures()
        inputs = find_inputs(paths, failures, with_videos=every is not None)
        search = partial(map_pages, every=every)
        files, writer = [path for path, _ in inputs], self.writers.get(self.format or "")
        detections = Detections(output) if output else None
        labels = LabelFolder(output, self.format) if output and self.format else None
        drawings = PictureFolder(output / "drawings", files) if output and self.draw else None
        layers = PictureFolder(output / "maps", files) if output and self.maps else None
        cuttings = PictureFolder(output / "crops", files) if output and self.crops else None

        with ExitStack() as stack:
            write = stack.enter_context(labels.replacing()) if labels and writer else None
            pages = stack.enter_context(closing(each_page(title, inputs, search, failures)))
            for path, stem, result in pages:
                record = _origin(path, result) | result.to_dict(level)
                if drawings:
                    with failures.going_on(f"{path}, drawing"):
                        drawings.save_drawing(stem, result.draw(level))
                if layers:
                    with failures.going_on(f"{path}, maps"):
                        layers.save_drawing(stem, detector.draw_maps(result.image))
                if cuttings:
                    with failures.going_on(f"{path}, crops"):
                        saved = cuttings.save_crops(stem, result.crops(level))
                        for instance, crop in zip(record["instances"], saved, strict=True):
                            instance["crop"] = str(crop)
                if write and writer:
                    text = writer(result, str(path), level)
                    write(f"{stem}.{self.format}", text.encode(errors="backslashreplace"))
                line = json.dumps(record) + "\n"
                if detections:
                    detections.add(line)
                name = f"{path}, page {result.page}" if result.page_count > 1 else str(path)
                sys.stdout.write(printed(name, result, line))
                sys.stdout.flush()
        if detections and detections.count:
            detections.finish()
            if labels and not writer:
                labels.replace_with(detections.path)
            print(f"Saved in {output}", file=sys.stderr)
        sys.exit(1 if failures.count else 0)


def _origin(path: Path, result: TextResult) -> dict[str, Any]:
    """With the orientation, results can be scored or converted where the picture is not."""
    origin: dict[str, Any] = {"image": str(path), "page": result.page}
    if result.time is not None:
        origin["time"] = result.time
    if path.is_file():  # a pipe cannot be read again
        with suppress(InputError):
            origin["orientation"] = read_header(path, result.page).orientation
    return origin
