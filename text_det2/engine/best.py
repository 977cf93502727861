"""The checkpoint that scores best on validation data, with the threshold that it does so at."""

import logging
import zlib
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from torch import nn

from ..errors import InputError
from .checkpoints import read_checkpoint, write_checkpoint

logger = logging.getLogger(__name__)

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
    return Validation(*map(fmean, zip(*map(suitable_threshold, scores), strict=True)))


def suitable_threshold(scores: dict[str, float]) -> Validation:
    """The best threshold if it is better by more than luck, and otherwise the present one."""
    # One word, missed or invented, moves F by about 50 / counted_gt.
    words_gained = (scores["best_hmean"] - scores["hmean"]) * scores["counted_gt"] / 50
    prefix = "best_" if words_gained > _LUCKY_WORDS else ""
    return Validation(scores[f"{prefix}hmean"], scores[f"{prefix}threshold"])


def _read_record(path: Path) -> dict[str, Any]:
    checkpoint = read_checkpoint(path)
    if "validation" not in checkpoint:
        raise InputError(f"{path} holds no validation scores. Give it another name.")
    return checkpoint


def read_best(folder: Path) -> Validation | None:
    path = folder / BEST_CHECKPOINT
    return Validation(**_read_record(path)["validation"]) if path.is_file() else None


def _validation_checksum(cfg: CfgNode) -> int:
    """Of the validation pictures' names and boxes, wherever their folder lies."""
    pictures = [
        (Path(record["file_name"]).name, [word["bbox"] for word in record.get("annotations", [])])
        for name in cfg.DATASETS.TEST
        if name.endswith("_val")
        for record in DatasetCatalog.get(name)
    ]
    return zlib.crc32(repr(pictures).encode())


def keep_if_best(cfg: CfgNode, model: nn.Module, results: dict[str, Any]) -> None:
    """Save `model` if the `results` of `cfg`'s test sets are the run's best so far."""
    folder = Path(cfg.OUTPUT_DIR)
    latest, best = validation_of(results, cfg.DATASETS.TEST), read_best(folder)
    # At an F of 0 nothing is better than anything else, and the latest checkpoint serves.
    if latest and latest.hmean > (best.hmean if best else 0):
        write_best(folder, model, latest, _validation_checksum(cfg))


def write_best(
    folder: Path, model: nn.Module, validation: Validation, checksum: int | None = None
) -> None:
    state = {"model": model.state_dict(), "validation": validation._asdict(), "checksum": checksum}
    write_checkpoint(state, folder / BEST_CHECKPOINT)


def set_aside_outdated_best(cfg: CfgNode) -> None:
    """A best on other validation data, or on data no longer given, would hide all later steps."""
    path = Path(cfg.OUTPUT_DIR, BEST_CHECKPOINT)
    if path.is_file() and _read_record(path).get("checksum") != _validation_checksum(cfg):
        names = (path.with_stem(f"{path.stem}_earlier_{number}") for number in count(1))
        aside = path.rename(next(name for name in names if not name.exists()))
        logger.warning("The validation data changed, so %s is now %s.", path, aside.name)
