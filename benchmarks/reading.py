"""`TextReader` beside RapidOCR's whole pipeline: the words read, and the time from files to text.

DETECTRON2_DATASETS=... python benchmarks/reading.py [SET...] [--model M] [--pictures N]

Needs Detectron2, and a quiet machine for the times. Both sides are warm, have their default
settings and all the cores, and give lines, which the `words_read` protocol scores. Words in
scripts that the recogniser lacks are left out.
"""

import argparse
import time
from pathlib import Path

from rapidocr import RapidOCR
from words_read import SETS, records_of

from text_det2 import TextReader
from text_det2.formats import ImageLabels, Region
from text_det2.metrics import evaluate


def ours(reader: TextReader, paths: list[Path]) -> list[list[Region]]:
    return [[Region(line.polygon, line.text) for line in r.lines] for r in reader.map(paths)]


def peers(engine: RapidOCR, paths: list[Path]) -> list[list[Region]]:
    return [
        [*map(Region, result.boxes.astype(float), result.txts)] if len(result) else []
        for result in map(engine, paths)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["icdar2015_val", "total_text_val", *SETS])
    parser.add_argument("--model", default="pan")
    parser.add_argument("--pictures", type=int, help="at most so many of each set")
    arguments = parser.parse_args()
    sides = (
        (ours, TextReader(arguments.model)),
        (peers, RapidOCR(params={"Global.log_level": "error"})),
    )
    print(
        "| Set | Pictures | Words | Read, % | Peer's | Precision | Peer's | ms | Peer's | Speed |"
    )
    print("|---" * 10 + "|")
    for name in arguments.sets:
        truth, scores, times = records_of(name)[: arguments.pictures], [], []
        paths = [record.path for record in truth]
        for read, engine in sides:
            read(engine, paths[:1])
            start = time.perf_counter()
            lines = read(engine, paths)
            times.append(1000 * (time.perf_counter() - start) / len(paths))
            found = [*map(ImageLabels, (record.name for record in truth), lines)]
            scores.append(evaluate(truth, found, "words_read").summary())
        cells = [name, len(paths), scores[0]["counted_gt"]]
        cells += [f"{side[figure]:.1f}" for figure in ("recall", "precision") for side in scores]
        cells += [*map(round, times), f"{times[1] / times[0]:.1f} ×"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
