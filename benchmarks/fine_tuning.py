"""What `text-det2 train` gains on a kind of picture, and what it loses on ICDAR 2015's test set.

DETECTRON2_DATASETS=... python benchmarks/fine_tuning.py [KIND...] [--minutes 4] [--specialise]

Each kind gives `train` 40 pictures, and is scored on others. The first three kinds are drawn by
charts.py. `pan` has trained on the pictures of the last two, though not on the scored ones, nor on
the receipts' own labels, which are lines in loose boxes.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import charts
from detectron2.data import MetadataCatalog
from validation import detections

from text_det2 import TextDetector
from text_det2.formats import ImageLabels, read_labels, write_labels
from text_det2.metrics import Evaluation, evaluate

PICTURES, SCORED = 40, 60
PUBLIC = {"receipts": "sroie", "born_digital": "born_digital"}


def prepare(kind: str, folder: Path) -> tuple[Path, Path, list[ImageLabels]]:
    """The labels and the folder of pictures to train on, and the records to score on."""
    if kind in PUBLIC:
        fit, val = (MetadataCatalog.get(f"{PUBLIC[kind]}_{part}") for part in ("fit", "val"))
        records = fit.read_labels()
        labels = write_labels(records[:: len(records) // PICTURES][:PICTURES], "coco", folder)
        return labels, Path(fit.image_root), val.read_labels()[:SCORED]
    charts.write_set(kind, folder / "fit", PICTURES, seed=0)
    charts.write_set(kind, folder / "test", SCORED, seed=1)
    scored = read_labels(folder / "test/labels.json", folder / "test/images")
    return folder / "fit/labels.json", folder / "fit/images", scored


def score(model: str | Path, truth: list[ImageLabels], **options: str) -> Evaluation:
    return evaluate(truth, detections(TextDetector(model), truth), **options)


def change(before: Evaluation, after: Evaluation) -> str:
    gain = after.gain_over(before)
    interval = "{:+.1f} to {:+.1f}".format(*gain["interval"]["hmean"])
    return f"{before.hmean:.1f} | {after.hmean:.1f} | {gain['hmean']:+.1f} ({interval})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", choices=[*charts.KINDS, *PUBLIC])
    parser.add_argument("--minutes", default="4")
    parser.add_argument("--model", default="pan")
    parser.add_argument("--specialise", action="store_true")
    args = parser.parse_args()
    streets = MetadataCatalog.get("icdar2015_test").read_labels()
    streets_before = score(args.model, streets, shape="quad")
    print("| Kind | Seconds | F before | After | Gain | ICDAR 2015 before | After | Change |")
    print("|---" * 8 + "|", flush=True)
    for kind in args.kinds or charts.KINDS:
        with TemporaryDirectory() as folder:
            labels, images, truth = prepare(kind, Path(folder))
            run, level = Path(folder, "run"), "line" if kind == "receipts" else "word"
            command = [sys.executable, "-m", "text_det2", "train", labels, images, "--output", run]
            command += ["--from", args.model, "--minutes", args.minutes]
            start = time.monotonic()
            subprocess.run(command + ["--specialise"] * args.specialise, check=True, stdout=2)
            seconds = time.monotonic() - start
            gain = change(*(score(m, truth, level=level) for m in (args.model, run / "export")))
            loss = change(streets_before, score(run / "export", streets, shape="quad"))
            print(f"| {kind} | {seconds:.0f} | {gain} | {loss} |", flush=True)


if __name__ == "__main__":
    main()
