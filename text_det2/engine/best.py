"""The checkpoint that scores best on validation data, with the threshold that it does so at."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from detectron2.config import CfgNode
from torch import nn

from .checkpoints import read_checkpoint, write_checkpoint

BEST_CHECKPOINT = "model_best.pth"
_LUCKY_WORDS = 3  # a threshold that gains no more words than this only fits the few at hand


class Validation(NamedTuple):
    hmean: float
    threshold: float


def validation_of(results: dict[str, Any], names: Sequence[str]) -> Validation | None:
    """The mean over the evaluated sets named `*_val`. A test set never counts."""
    by_name = {names[0]: results} if len(names) == 1 else results
    scores = [by_name[name].get("text", {}) for name in names if name.endswith("_val")]
    if not scores or not all(scores):
        return None
    return Validation(*map(fmean, zip(*map(_at_suitable_threshold, scores), strict=True)))


def _at_suitable_threshold(scores: dict[str, float]) -> Validation:
    # One word, missed or invented, moves F by about 50 / counted_gt.
    words_gained = (scores["best_hmean"] - scores["hmean"]) * scores["counted_gt"] / 50
    prefix = "best_" if words_gained > _LUCKY_WORDS else ""
    return Validation(scores[f"{prefix}hmean"], scores[f"{prefix}threshold"])


def read_best(folder: Path) -> Validation | None:
    path = folder / BEST_CHECKPOINT
    return Validation(**read_checkpoint(path)["validation"]) if path.is_file() else None


def keep_if_best(cfg: CfgNode, model: nn.Module, results: dict[str, Any]) -> None:
    """Save `model` if the `results` of `cfg`'s test sets are the run's best so far."""
    folder = Path(cfg.OUTPUT_DIR)
    latest, best = validation_of(results, cfg.DATASETS.TEST), read_best(folder)
    if latest and latest.hmean > (best.hmean if best else 0):
        state = {"model": model.state_dict(), "validation": latest._asdict()}
        write_checkpoint(state, folder / BEST_CHECKPOINT)
