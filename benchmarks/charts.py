"""Charts drawn by Matplotlib, with their words' outlines: a kind of picture to fine-tune on.

python benchmarks/charts.py FOLDER [--count 50] [--seed 0]
"""

import argparse
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from text_det2.formats import ImageLabels, Region, write_labels
from text_det2.geometry.polygons import bounding_box
from text_det2.geometry.quads import box_corners
from text_det2.synth import scripts

STYLES = ("default", "ggplot", "bmh", "dark_background", "Solarize_Light2", "grayscale")
FAMILIES = ("DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "STIXGeneral")


def plot(axes: Axes, rng: np.random.Generator) -> list[Text]:
    """Fill the axes with bars, lines or scattered marks. Gives their texts, one word each."""

    def word() -> str:
        return scripts.word(rng, scripts.LATIN, capitals=False, punctuation=0.0)[:9]

    count, kind = rng.integers(4, 10), rng.integers(3)
    places, values = np.arange(count), rng.random((3, count)) * 10.0 ** rng.integers(1, 4)
    texts = [axes.set_title(word()), axes.set_xlabel(word()), axes.set_ylabel(word())]
    if kind == 0:
        texts += axes.bar_label(axes.bar(places, values[0]), fmt="%.0f", padding=2)
        axes.margins(y=0.15)
        axes.set_xticks(places, [word() for _ in places], rotation=rng.choice([45, 60, 90]))
    elif kind == 1:
        for row in values:
            axes.plot(places, row, marker=rng.choice(list("os^x+")), label=word())
        texts += axes.legend().get_texts()
    else:
        for marker in rng.choice(list("ox+v*"), 2):
            axes.scatter(*rng.normal(0, values.max(), (2, 40)), marker=marker)
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        shown = {at: label.get_text() for at, label in ticks if low <= at <= high}
        axis.set_ticks(list(shown), list(shown.values()))
        texts += axis.get_ticklabels()
    return [text for text in texts if text.get_text()]


def outline(text: Text, canvas: FigureCanvasAgg) -> np.ndarray:
    """The rectangle around a text's ink, at the text's angle."""
    renderer = canvas.get_renderer()
    renderer.clear()
    text.draw(renderer)
    rows, columns = np.nonzero(np.asarray(renderer.buffer_rgba())[..., 3] > 64)
    angle = np.radians(text.get_rotation())
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    box = bounding_box((np.column_stack([columns, rows]) + 0.5) @ turn)
    return box_corners(box + np.array([-1, -1, 1, 1])) @ turn.T


def chart(path: Path, rng: np.random.Generator) -> ImageLabels:
    font = {"font.family": str(rng.choice(FAMILIES)), "font.size": rng.uniform(9, 14)}
    with matplotlib.style.context([str(rng.choice(STYLES)), font]):
        figure = Figure(rng.uniform((5.5, 4), (8, 5.5)), rng.integers(90, 140), layout="tight")
        canvas, texts = FigureCanvasAgg(figure), plot(figure.subplots(), rng)
        canvas.draw()
        Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(path)
        regions = [Region(outline(text, canvas), text=text.get_text()) for text in texts]
    return ImageLabels(path.name, regions, *canvas.get_width_height())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    (args.folder / "images").mkdir(parents=True)
    rng = np.random.default_rng(args.seed)
    records = [chart(args.folder / "images" / f"{n:03}.png", rng) for n in range(args.count)]
    write_labels(records, "coco", args.folder / "labels.json")


if __name__ == "__main__":
    main()
