"""Direction and reading order on pages of PDFs, at each of the four turns.

python benchmarks/order.py [--set NAME FILE.pdf:PAGE...]... [--typeset FILE.pdf] [--model M]
    [--upright]

The true order is that in which the PDF draws its characters, so choose files from TeX, groff or a
browser, which draw as one reads. Pages count from 1. `--typeset` has Chromium print that file's
prose in one, two and three columns and as tables.

A found word is in order if it belongs to the longest sequence of words that is in the true order.
It is right if its quad also starts at its top left. Words that cover no letter are left out.
Times are those of the upright pages, and `--upright` tries no others.
"""

import argparse
import getpass
import html
import random
import subprocess
import tempfile
import time
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import shapely

from text_det2 import TextDetector
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.polygons import to_shapes
from text_det2.geometry.quads import axes
from text_det2.layout import arrange
from text_det2.layout.direction import QUARTERS, unit
from text_det2.layout.voting import Ballot
from text_det2.runtime.direction import classify

DPI = 150
# Font, alignment and gutter of each typeset page.
STYLES = [("serif", "justify", "1em"), ("sans-serif", "left", "1.5em"), ("serif", "justify", "2em")]


def render(page: str) -> tuple[np.ndarray, np.ndarray]:
    """A page's pixels, and the (N, 2) centres of its letters and digits in reading order."""
    path, number = page.rsplit(":", 1)
    sheet = pdfium.PdfDocument(path)[int(number) - 1]
    bitmap, text = sheet.render(DPI / 72, rev_byteorder=True), sheet.get_textpage()
    to_pixels = bitmap.get_posconv(sheet).to_bitmap
    boxes = [
        text.get_charbox(index)
        for index in range(text.count_chars())
        if text.get_text_range(index, 1).isalnum()
    ]
    centres = [to_pixels((a + c) / 2, (b + d) / 2) for a, b, c, d in boxes]
    return bitmap.to_numpy().copy(), np.array(centres, float)


def turned(image: np.ndarray, points: np.ndarray, turn: int) -> tuple[np.ndarray, np.ndarray]:
    for _ in range(turn):
        image, points = np.rot90(image, -1), points[:, ::-1] * (-1, 1) + (len(image), 0)
    return np.ascontiguousarray(image), points


def in_order(places: np.ndarray) -> np.ndarray:
    """Which places form the longest sequence that never goes back."""
    tails, lengths = [], []
    for place in places:
        lengths.append(length := bisect_right(tails, place))
        tails[length : length + 1] = [place]
    kept, wanted = np.zeros(len(places), bool), len(tails) - 1
    for index in reversed(range(len(places))):
        if lengths[index] == wanted:
            kept[index], wanted = True, wanted - 1
    return kept


def score(words: list[TextInstance], letters: np.ndarray, turn: int) -> np.ndarray:
    """How many words there are, with the right corner, in order, and both."""
    shapes = to_shapes([word.polygon for word in words])
    rows, columns = shapely.STRtree(shapely.points(letters)).query(shapes, "contains")
    counted, firsts = np.unique(rows, return_index=True)
    is_ordered = in_order(np.minimum.reduceat(columns, firsts))
    has_corner = unit(axes(np.stack([words[i].quad for i in counted]))[0]) @ QUARTERS[turn] > 0.7
    return np.array([len(counted), *map(sum, (has_corner, is_ordered, has_corner & is_ordered))])


def typeset(source: Path, folder: Path) -> Iterator[list[str]]:
    """The name and the pages of each kind. Every page has a running head, a title and a footer."""
    document, chance = pdfium.PdfDocument(source), random.Random(0)
    pages = range(len(document) // 2, min(len(document), len(document) // 2 + 30))
    words = iter(" ".join(document[n].get_textpage().get_text_range() for n in pages).split())

    def phrase(least: int, most: int) -> str:
        plain = filter(lambda word: word.strip(".,").isalnum(), words)
        return html.escape(" ".join(next(plain) for _ in range(chance.randint(least, most))))

    def columns(count: int, gutter: str) -> str:
        parts = [
            f"<h4>{phrase(1, 3)}</h4>" * (n % 4 == 0) + f"<p>{phrase(20, 70)}" for n in range(9)
        ]
        return (
            f"<p>{phrase(30, 50)}<div style='columns:{count};gap:{gutter}'>{''.join(parts)}</div>"
        )

    def table(longest: int) -> str:
        def row() -> str:
            figures = (f"<td align=right>{chance.random() * 300:.2f}" for _ in range(2))
            return f"<tr><td>{phrase(1, 2)}<td>{phrase(1, longest)}{''.join(figures)}"

        rows = "".join(row() for _ in range(14))
        return (
            f"<p>{phrase(40, 60)}<table width=100% cellpadding=6>{rows}</table><p>{phrase(40, 60)}"
        )

    for count, name in enumerate(["tables", "one column", "two columns", "three columns"]):
        sheets = [
            f"<section style='font:10pt/1.3 {font};text-align:{align};break-after:page'>"
            f"<div style='display:flex;justify-content:space-between'><i>{phrase(2, 4)}</i>17</div>"
            f"<h2 align=center>{phrase(3, 6)}</h2>"
            f"{columns(count, gutter) if count else table(4 + 10 * number)}"
            f"<p style='margin-top:3em'>{phrase(2, 4)}</section>"
            for number, (font, align, gutter) in enumerate(STYLES)
        ]
        (page := folder / f"{count}.html").write_text(
            "<!doctype html><meta charset=utf-8>" + "".join(sheets), "utf-8"
        )
        pdf = page.with_suffix(".pdf")
        options = ["--headless", "--no-pdf-header-footer", f"--print-to-pdf={pdf}"]
        options += ["--no-sandbox"] * (getpass.getuser() == "root")  # or it would not start
        offline = ["--disable-background-networking", f"--user-data-dir={folder / 'profile'}"]
        subprocess.run(["chromium", *options, *offline, page], check=True, capture_output=True)
        yield [f"typeset, {name}", *(f"{pdf}:{n + 1}" for n in range(len(pdfium.PdfDocument(pdf))))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", nargs="+", action="append", default=[], dest="sets")
    parser.add_argument("--typeset", type=Path)
    parser.add_argument("--model", default="pan")
    parser.add_argument("--upright", action="store_true")
    arguments = parser.parse_args()
    detector = TextDetector(arguments.model, threads=1)
    with tempfile.TemporaryDirectory() as folder:
        made = typeset(arguments.typeset, Path(folder)) if arguments.typeset else []
        for name, *pages in [*arguments.sets, *made]:
            rendered, times = [render(page) for page in pages], np.zeros(3)
            for turn in range(1 if arguments.upright else 4):
                counts = np.zeros(4, int)
                for image, letters in (turned(*page, turn) for page in rendered):
                    clock = [time.process_time()]
                    words = detector(image).instances
                    clock.append(time.process_time())
                    Ballot(image, words, classify).page_turn()
                    clock.append(time.process_time())
                    arrange(words, image, classify)
                    times += np.diff([*clock, time.process_time()]) * (turn == 0)
                    counts += score(words, letters, turn)
                shares = "corner {:.1%}, order {:.1%}, both {:.1%}".format(*counts[1:] / counts[0])
                print(f"{name}, {90 * turn}°, {counts[0]} words: {shares}", flush=True)
            vote, layout = times[1:] / times[0]
            print(f"{name}: {vote:.1%} of the CPU time is the vote, {layout:.1%} all layout")


if __name__ == "__main__":
    main()
