"""The PAN paper's design against its alternatives, at the lite size and in equal short runs.

DETECTRON2_DATASETS=... python benchmarks/ablations.py FOLDER [--seeds 3] [--steps 800]

Each run takes one core. Started again, it continues with what FOLDER holds.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
from detectron2.data import MetadataCatalog
from scipy import stats

from text_det2 import TextDetector, plugin  # noqa: F401  (registers the data sets)
from text_det2.engine.backend import run_config
from text_det2.export import export_model
from text_det2.formats import ImageLabels, Region
from text_det2.metrics import Evaluation, evaluate

REPOSITORY = Path(__file__).parents[1]
SETS = ("icdar2015", "total_text")
ARMS = {  # the others are compared with the first
    "pan": "",
    "fpn": "MODEL.BACKBONE.NAME build_text_fpn_backbone "
    "MODEL.FPN.OUT_CHANNELS 48 MODEL.FPN.NORM BN",
    "one-level": "MODEL.QUAD_HEAD.SKIP_ROI_ALIGN False",
}
THRESHOLDS = np.arange(0.3, 0.75, 0.025)


def train(run: Path, overrides: str) -> None:
    command = [sys.executable, "train_net.py", "--resume"]
    command += ["--config-file", "configs/General/pan_rcnn_lite.yaml", "OUTPUT_DIR", str(run)]
    command += f"SOLVER.IMS_PER_BATCH 12 TEST.EVAL_PERIOD 0 DATASETS.TEST () {overrides}".split()
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run(command, cwd=REPOSITORY, env=one_thread, stdout=subprocess.DEVNULL, check=True)


def scored(detector: TextDetector, dataset: str) -> Evaluation:
    metadata = MetadataCatalog.get(dataset)
    truth, found = metadata.read_labels(), []
    for record in truth:
        words = detector(record.path).instances
        regions = [Region(word.polygon, score=word.score, quad=word.quad) for word in words]
        found.append(ImageLabels(record.name, regions))
    return evaluate(truth, found, shape=metadata.shape)


def f_on_test_sets(export: Path) -> list[float]:
    """At the one threshold that is best on the validation sets."""
    detector = TextDetector(export, threshold=THRESHOLDS[0], threads=1)
    scenes = [scored(detector, f"{name}_val").scene for name in SETS]
    detector.threshold = max(
        THRESHOLDS, key=lambda at: sum(Evaluation(scene, "iou", at).hmean for scene in scenes)
    )
    return [scored(detector, f"{name}_test").hmean for name in SETS]


def report(scores: np.ndarray) -> None:
    """Of (seeds, arms, sets) scores. Intervals are Student's, from all arms' spread by seed."""
    seeds = len(scores)
    means, variance = scores.mean(axis=0), scores.var(axis=0, ddof=1).mean(axis=0)
    margins = stats.t.ppf(0.975, len(ARMS) * (seeds - 1)) * np.sqrt(2 * variance / seeds)
    for column, name in enumerate(SETS):
        print(f"{name}_test: F by seed, mean, and the gap to the first ± {margins[column]:.1f}")
        for row, arm in enumerate(ARMS):
            mean, first = means[row, column], means[0, column]
            print(f"  {arm:10} {scores[:, row, column].round(1)} {mean:.1f} {mean - first:+.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 11))
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    pairs = list(product(range(1, args.seeds + 1), ARMS))
    runs = [args.folder.resolve() / f"{arm}-{seed}" for seed, arm in pairs]

    def train_once(run: Path, pair: tuple[int, str]) -> None:
        if not (run / "model_final.pth").exists():
            train(run, f"SEED {pair[0]} SOLVER.MAX_ITER {args.steps} {ARMS[pair[1]]}")

    def score_once(run: Path) -> list[float]:
        if not (path := run / "test_f.json").exists():
            path.write_text(json.dumps(f_on_test_sets(run / "export")))
        return json.loads(path.read_text())

    with ThreadPoolExecutor(args.cores) as pool:
        list(pool.map(train_once, runs, pairs))
        for run in runs:  # PyTorch exports one model at a time
            export_model(run_config(run), run / "export")
        scores = list(pool.map(score_once, runs))
    report(np.reshape(scores, (args.seeds, len(ARMS), len(SETS))))


if __name__ == "__main__":
    main()
