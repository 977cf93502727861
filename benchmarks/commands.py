"""The time and memory of the commands that read and redact, on a small input and a large one.

python benchmarks/commands.py FILE.pdf

Needs the extra `ocrmypdf`. The inputs are pictures of that file's pages from its middle on, at 200
dpi: a PDF of one and a PDF of ten, and videos that show one of them, or ten, for a second each.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pypdfium2 as pdfium
from speed import measure

DPI, COUNTS, FRAME_RATE = 200, (1, 10), 5
COMMANDS = (
    "text_det2 read in.pdf",
    "text_det2 read in.avi --every 1",
    "text_det2 redact in.pdf --output out",
    r"text_det2 redact in.pdf --output out --match \d{3}",
    "ocrmypdf --quiet --plugin text_det2.ocrmypdf in.pdf out.pdf",
)


def write_inputs(source: Path, count: int, folder: Path) -> None:
    document = pdfium.PdfDocument(source)
    pages = [document[len(document) // 2 + n].render(DPI / 72).to_pil() for n in range(count)]
    pages[0].save(folder / "in.pdf", save_all=True, append_images=pages[1:], resolution=DPI)
    codec = cv2.VideoWriter.fourcc(*"MJPG")
    video = cv2.VideoWriter(folder / "in.avi", codec, FRAME_RATE, pages[0].size)
    for page in pages:
        for _ in range(FRAME_RATE):
            video.write(np.array(page))
    video.release()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    source = parser.parse_args().pdf
    for command in COMMANDS:
        costs = []
        for count in COUNTS:
            with TemporaryDirectory() as name:
                write_inputs(source, count, folder := Path(name))
                words = [folder / w if w.startswith(("in.", "out")) else w for w in command.split()]
                costs.append(measure([sys.executable, "-m", *words], folder / "printed"))
        (small, least), (large, most) = costs
        cells = f"{small:.1f} s", f"{large / small:.1f} ×", f"{least:.0f}", f"{most / least:.1f} ×"
        print("|", " | ".join([command, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
