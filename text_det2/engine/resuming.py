"""What is checked before a folder that already holds a run is written to."""

from pathlib import Path

from detectron2.config import CfgNode

from ..errors import InputError
from ..families.manifest import is_run_folder
from .backend import load_trained, run_config
from .best import BEST_CHECKPOINT


def holds_run(folder: Path) -> bool:
    return (folder / "last_checkpoint").exists() or (folder / BEST_CHECKPOINT).exists()


def check_resumable(cfg: CfgNode) -> None:
    """Refuse a config that cannot continue the run, while the run still has its own."""
    if not is_run_folder(folder := Path(cfg.OUTPUT_DIR)):
        return
    saved, trial = run_config(folder), cfg.clone()
    if saved.SOLVER.OPTIMIZER != cfg.SOLVER.OPTIMIZER:
        raise InputError(
            f"{folder} was trained with {saved.SOLVER.OPTIMIZER}. For another optimiser, start "
            "a new run from its checkpoint with MODEL.WEIGHTS."
        )
    if saved.MODEL.TEXT_MAP.ENABLED != cfg.MODEL.TEXT_MAP.ENABLED:
        raise InputError(
            f"{folder} was trained with MODEL.TEXT_MAP.ENABLED {saved.MODEL.TEXT_MAP.ENABLED}. "
            f"Resume it with --config-file {folder / 'config.yaml'}, or start a new run from its "
            "checkpoint with MODEL.WEIGHTS."
        )
    trial.merge_from_list(["MODEL.WEIGHTS", saved.MODEL.WEIGHTS, "MODEL.DEVICE", "cpu"])
    load_trained(trial)
