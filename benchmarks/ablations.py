"""The lite config against variants of it, in equal short runs.

DETECTRON2_DATASETS=... python benchmarks/ablations.py STUDY FOLDER [OPTION]...

The study `paper` tests the PAN paper's claims, on the test sets. `recipe` informs the lite config's
own choices, so it stays on the validation sets. Each run takes one core. Started again, it
continues with what FOLDER holds.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import torch
from detectron2.data import MetadataCatalog
from scipy import stats

from text_det2 import TextDetector, plugin  # noqa: F401  (registers the data sets)
from text_det2.engine.backend import export_model, run_config
from text_det2.formats import ImageLabels, Region
from text_det2.metrics import Evaluation, evaluate

REPOSITORY = Path(__file__).parents[1]
SETS = ("icdar2015", "total_text")
REAL_SHARES = "0.21,0.23,0.12,0.02,0.035,0.035,0.035,0.045,0.06,0.02"
THRESHOLDS = np.arange(0.3, 1.0, 0.025)
CHECKPOINTS, AVERAGED_CHECKPOINTS = 10, 4


@dataclass(frozen=True)
class Study:
    split: str
    variants: dict[str, str]  # config overrides, by name


STUDIES = {
    "paper": Study(
        "test",
        {
            "fpn": "MODEL.BACKBONE.NAME build_text_fpn_backbone "
            "MODEL.FPN.OUT_CHANNELS 48 MODEL.FPN.NORM BN",
            "one-level": "MODEL.QUAD_HEAD.SKIP_ROI_ALIGN False",
        },
    ),
    "recipe": Study(
        "val",
        {
            "wide": "MODEL.PAN.CHANNELS 64 MODEL.QUAD_HEAD.CONV_DIM 64",
            "narrow": "MODEL.PAN.CHANNELS 32 MODEL.QUAD_HEAD.CONV_DIM 32",
            "enlarged": "INPUT.AUGMENT.SCALE_RANGE [0.9,2.7]",
            "less-synthetic": f"DATASETS.TRAIN_SHARES [{REAL_SHARES},0.03,0.02]",
            "more-synthetic": f"DATASETS.TRAIN_SHARES [{REAL_SHARES},0.3,0.22]",
            "box-loss": "MODEL.QUAD_HEAD.LOSS_UNITS box MODEL.QUAD_HEAD.SMOOTH_L1_BETA 1.0 "
            "MODEL.QUAD_HEAD.LOSS_WEIGHT 1.0",
            "small-masks": "MODEL.TEXT_MASK_HEAD.POOLER_SIZE [4,8]",
            "plain-score": "MODEL.QUAD_HEAD.SCORE_RAMP []",
            "no-refiner": "MODEL.QUAD_REFINER.ENABLED False",
        },
    ),
}


def train(run: Path, overrides: str) -> None:
    command = [sys.executable, "train_net.py", "--resume"]
    command += ["--config-file", "configs/General/pan_rcnn_lite.yaml", "OUTPUT_DIR", str(run)]
    command += f"SOLVER.IMS_PER_BATCH 12 TEST.EVAL_PERIOD 0 DATASETS.TEST () {overrides}".split()
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run(command, cwd=REPOSITORY, env=one_thread, stdout=subprocess.DEVNULL, check=True)


def export_average(run: Path) -> Path:
    """Exports the mean of the run's last checkpoints."""
    late = sorted(run.glob("model_[0-9]*.pth"))[-AVERAGED_CHECKPOINTS:]
    states = [torch.load(path, weights_only=True)["model"] for path in late]
    mean = {name: sum(state[name] for state in states) / len(states) for name in states[0]}
    cfg = run_config(run)
    cfg.MODEL.WEIGHTS = str(run / "averaged.pth")
    torch.save({"model": mean}, cfg.MODEL.WEIGHTS)
    export_model(cfg, run / "averaged")
    return run / "averaged"


def scored(detector: TextDetector, dataset: str) -> Evaluation:
    metadata = MetadataCatalog.get(dataset)
    truth, found = metadata.read_labels(), []
    for record in truth:
        words = detector(record.path).instances
        regions = [Region(word.polygon, score=word.score, quad=word.quad) for word in words]
        found.append(ImageLabels(record.name, regions))
    return evaluate(truth, found, shape=metadata.shape)


def f_scores(export: Path, split: str) -> list[float]:
    """At the one threshold that is best on the validation sets."""
    detector = TextDetector(export, threshold=THRESHOLDS[0], threads=1)
    scenes = [scored(detector, f"{name}_val").scene for name in SETS]
    detector.threshold = max(
        THRESHOLDS, key=lambda at: sum(Evaluation(scene, "iou", at).hmean for scene in scenes)
    )
    return [scored(detector, f"{name}_{split}").hmean for name in SETS]


def report(scores: np.ndarray, arms: list[str], split: str) -> None:
    """Of (seeds, arms, sets) scores. Intervals are Student's, from all arms' spread by seed."""
    seeds = len(scores)
    means, variance = scores.mean(axis=0), scores.var(axis=0, ddof=1).mean(axis=0)
    margins = stats.t.ppf(0.975, len(arms) * (seeds - 1)) * np.sqrt(2 * variance / seeds)
    for column, name in enumerate(SETS):
        print(f"{name}_{split}: F by seed, mean, and the gap to the first ± {margins[column]:.1f}")
        for row, arm in enumerate(arms):
            mean, first = means[row, column], means[0, column]
            print(f"  {arm:15} {scores[:, row, column].round(1)} {mean:.1f} {mean - first:+.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 11))
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--amp", action="store_true", help="train in bfloat16")
    args = parser.parse_args()
    study, seeds = STUDIES[args.study], range(1, args.seeds + 1)
    arms = {"lite": ""} | study.variants
    pairs = list(product(seeds, arms))
    runs = [args.folder.resolve() / f"{arm}-{seed}" for seed, arm in pairs]
    schedule = f"SOLVER.MAX_ITER {args.steps} SOLVER.CHECKPOINT_PERIOD {args.steps // CHECKPOINTS}"
    schedule += f" SOLVER.AMP.ENABLED {args.amp}"

    def train_once(run: Path, pair: tuple[int, str]) -> None:
        if not (run / "model_final.pth").exists():
            train(run, f"SEED {pair[0]} {schedule} {arms[pair[1]]}")

    def score_once(export: Path) -> list[float]:
        if not (path := export.with_name(f"{export.name}_{study.split}_f.json")).exists():
            path.write_text(json.dumps(f_scores(export, study.split)))
        return json.loads(path.read_text())

    with ThreadPoolExecutor(args.cores) as pool:
        list(pool.map(train_once, runs, pairs))
        for run in runs:  # PyTorch exports one model at a time
            export_model(run_config(run), run / "export")
        scores = np.array(list(pool.map(score_once, [run / "export" for run in runs])))
        report(scores.reshape(args.seeds, len(arms), -1), list(arms), study.split)
        if args.study == "recipe":
            lite_runs = runs[:: len(arms)]
            averaged = pool.map(score_once, [export_average(run) for run in lite_runs])
            gains = np.array(list(averaged)) - scores[:: len(arms)]
            print(f"Averaging late checkpoints: F gained, by seed and set\n{gains.round(1)}")


if __name__ == "__main__":
    main()
