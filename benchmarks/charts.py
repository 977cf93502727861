"""Charts drawn by Matplotlib, with their words' outlines: kinds of picture to fine-tune on.

python benchmarks/charts.py FOLDER [--kind charts|maps|drawings] [--count 50] [--seed 0]
"""

import argparse
from functools import partial
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.text import Text
from PIL import Image

from text_det2.formats import ImageLabels, Region, write_labels
from text_det2.geometry.polygons import bounding_box
from text_det2.geometry.quads import box_corners
from text_det2.synth import scripts

STYLES = ("default", "ggplot", "bmh", "dark_background", "Solarize_Light2", "grayscale")
FAMILIES = ("DejaVu Sans", "DejaVu Serif", "DejaVu Sans Mono", "STIXGeneral")


def random_word(rng: np.random.Generator) -> str:
    return scripts.word(rng, scripts.LATIN, capitals=False, punctuation=0.0)[:9]


def plot(axes: Axes, rng: np.random.Generator) -> list[Text]:
    """Fill the axes with bars, lines or scattered marks. Gives their texts, one word each."""
    word = partial(random_word, rng)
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


def contour_map(axes: Axes, rng: np.random.Generator) -> list[Text]:
    """Hills with their heights written along the contours, and roads and named places on top."""
    x, y = np.mgrid[0:1:80j, 0:1:80j]
    hills = zip(*rng.random((3, 14)), strict=True)
    land = sum(900 * top * np.exp(-30 * ((x - u) ** 2 + (y - v) ** 2)) for u, v, top in hills)
    axes.contourf(x, y, land, 30, cmap=rng.choice(["terrain", "YlGn", "YlOrBr"]), alpha=0.6)
    contours = axes.contour(x, y, land, 9, colors="saddlebrown", linewidths=0.7)
    texts = list(axes.clabel(contours, fmt="%.0f", fontsize="x-small"))
    for road in rng.normal(0, 0.05, (6, 30, 2)).cumsum(axis=1) + rng.random((6, 1, 2)):
        axes.plot(*road.T, linewidth=rng.uniform(0.6, 1.5), linestyle=rng.choice(["-", "--", ":"]))
    for place in scattered(rng, 9):
        axes.plot(*place - 0.015, "k", marker=rng.choice(list("o^s+")), markersize=4)
        style = {"rotation": rng.choice([0, rng.uniform(-60, 60)]), "rotation_mode": "anchor"}
        texts.append(axes.text(*place, random_word(rng), color="black", size="small", **style))
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], facecolor="white")
    return texts


def drawing(axes: Axes, rng: np.random.Generator) -> list[Text]:
    """A technical drawing: hatched parts, and lines at any angle with their lengths."""
    texts, ink = [], matplotlib.rcParams["text.color"]
    for corner, size in zip(rng.random((7, 2)), rng.uniform(0.1, 0.35, (7, 2)), strict=True):
        part = Rectangle(corner - 0.1, *size) if rng.random() < 0.6 else Circle(corner, size[0] / 2)
        part.set(fill=False, edgecolor=ink, hatch=rng.choice(["", "", "//", "x", "."]), alpha=0.7)
        axes.add_patch(part)
    for place in scattered(rng, 20):
        angle = rng.choice([0, 90, rng.uniform(-80, 80)])
        along = 0.08 * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        axes.annotate("", place - along, place + along, arrowprops={"arrowstyle": "<->", "ec": ink})
        length = f"{10 ** rng.uniform(0, 2.5):.{rng.integers(2)}f}"
        text = str(rng.choice(["", "", "R", "Ø", "M", "±"])) + length
        style = {"rotation_mode": "anchor", "transform_rotates_text": True, "size": "small"}
        texts.append(axes.text(*place, text, rotation=angle, ha="center", va="bottom", **style))
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    return texts


def scattered(rng: np.random.Generator, count: int) -> np.ndarray:
    """(count, 2) places in the unit square that keep apart."""
    cells = np.divmod(rng.choice(25, count, replace=False), 5)
    return 0.1 + 0.18 * np.column_stack(cells) + rng.uniform(-0.02, 0.02, (count, 2))


KINDS = {"charts": plot, "maps": contour_map, "drawings": drawing}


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


def chart(kind: str, path: Path, rng: np.random.Generator) -> ImageLabels:
    font = {"font.family": str(rng.choice(FAMILIES)), "font.size": rng.uniform(9, 14)}
    with matplotlib.style.context([str(rng.choice(STYLES)), font]):
        figure = Figure(rng.uniform((5.5, 4), (8, 5.5)), rng.integers(90, 140), layout="tight")
        canvas, texts = FigureCanvasAgg(figure), KINDS[kind](figure.subplots(), rng)
        canvas.draw()
        Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(path)
        regions = [Region(outline(text, canvas), text=text.get_text()) for text in texts]
    return ImageLabels(path.name, regions, *canvas.get_width_height())


def write_set(kind: str, folder: Path, count: int, seed: int) -> None:
    (folder / "images").mkdir(parents=True)
    rng = np.random.default_rng(seed)
    records = [chart(kind, folder / "images" / f"{n:03}.png", rng) for n in range(count)]
    write_labels(records, "coco", folder / "labels.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kind", choices=KINDS, default="charts")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write_set(args.kind, args.folder, args.count, args.seed)


if __name__ == "__main__":
    main()
