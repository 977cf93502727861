"""F on each kind of validation picture, by threshold. Their mean chooses a model's threshold.

DETECTRON2_DATASETS=... python benchmarks/validation.py [SET...] [--model M] [--thresholds T...]

The search runs once, at the lowest threshold, and each higher one drops some of its words.
"""

import argparse

import numpy as np
from detectron2.data import MetadataCatalog

from text_det2 import TextDetector, plugin  # noqa: F401  (registers the data sets)
from text_det2.evaluation.evaluator import truth_of
from text_det2.formats import ImageLabels, Region
from text_det2.metrics import evaluate

SETS = [
    f"{name}_val"
    for name in (
        *("icdar2015", "total_text", "mlt2017", "sroie_words", "born_digital"),
        *("pdf_pages", "web_pages", "photographed_pages"),
    )
]


def detections(detector: TextDetector, truth: list[ImageLabels]) -> list[ImageLabels]:
    results = detector.map([record.path for record in truth])
    return [
        ImageLabels(
            record.name, [Region(w.polygon, score=w.score, quad=w.quad) for w in result.instances]
        )
        for record, result in zip(truth, results, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--model", default="pan")
    parser.add_argument("--thresholds", type=float, nargs="+", default=[0.6, 0.65, 0.7, 0.75, 0.8])
    arguments = parser.parse_args()
    detector, table = TextDetector(arguments.model, threshold=min(arguments.thresholds)), []
    print(f"{'F (recall)':24}", *(f"{threshold:<11}" for threshold in arguments.thresholds))
    for name in arguments.sets:
        truth, shape = truth_of(name), MetadataCatalog.get(name).shape
        found = detections(detector, truth)
        row = [evaluate(truth, found, shape=shape, threshold=t) for t in arguments.thresholds]
        print(f"{name:24}", *(f"{s.hmean:.1f} ({s.recall:.1f})" for s in row), flush=True)
        table.append([scores.hmean for scores in row])
    print(f"{'mean':24}", *(f"{mean:<11.1f}" for mean in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
