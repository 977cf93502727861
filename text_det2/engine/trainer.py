"""`DefaultTrainer` with this package's mapper, optimisers, checkpoints and evaluation."""

import logging
import weakref
from pathlib import Path
from typing import Any

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, MetadataCatalog, build_detection_test_loader
from detectron2.engine import (
    AMPTrainer,
    DefaultTrainer,
    EvalHook,
    HookBase,
    SimpleTrainer,
    TrainerBase,
    create_ddp_model,
)
from detectron2.evaluation import COCOEvaluator, DatasetEvaluator, DatasetEvaluators
from detectron2.utils import comm
from detectron2.utils.logger import setup_logger
from torch import nn

from ..config.defaults import check_values
from ..errors import InputError
from ..evaluation.evaluator import TextEvaluator
from ..modeling.turns import TakesTurns
from .backend import WholePictureModel
from .best import keep_if_best
from .bfloat16 import Bfloat16Trainer, has_bfloat16
from .checkpoints import StrictCheckpointer
from .frozen_norm import freeze_norms
from .loaders import build_train_loader
from .optimizer import build_optimizer
from .previews import put_previews


class TextTrainer(DefaultTrainer):
    """Trains any family, or a stock model, on CPUs or GPUs, and keeps its best checkpoint.

    Args:
        cfg: a config that has the keys of `add_text_config`.
    """

    def __init__(self, cfg: CfgNode) -> None:
        # Not DefaultTrainer's constructor, which fixes the checkpointer and assumes CUDA for DDP.
        TrainerBase.__init__(self)
        check_values(cfg)
        if not logging.getLogger("detectron2").isEnabledFor(logging.INFO):
            setup_logger()
        if (devices := cfg.SOLVER.REFERENCE_WORLD_SIZE) and cfg.SOLVER.IMS_PER_BATCH % devices:
            raise InputError(
                f"SOLVER.IMS_PER_BATCH must be a multiple of {devices}, the devices that this "
                "schedule is for. Add SOLVER.REFERENCE_WORLD_SIZE 0 to use your own numbers."
            )
        self.cfg = cfg = self.auto_scale_workers(cfg, comm.get_world_size())
        model = self.build_model(cfg)
        freeze_norms(model, only_fixed=not cfg.SOLVER.FROZEN_NORM)
        optimizer = self.build_optimizer(cfg, model)
        on_cpu = cfg.MODEL.DEVICE == "cpu"
        options: dict[str, Any] = {"device_ids": None} if on_cpu else {}
        options["find_unused_parameters"] = isinstance(model, TakesTurns)
        model = create_ddp_model(model, broadcast_buffers=False, **options)
        loop = SimpleTrainer
        if cfg.SOLVER.AMP.ENABLED:
            loop = Bfloat16Trainer if has_bfloat16(cfg.MODEL.DEVICE) else AMPTrainer
        self._trainer = loop(model, self.build_train_loader(cfg), optimizer)
        self.scheduler = self.build_lr_scheduler(cfg, optimizer)
        self.checkpointer = StrictCheckpointer(model, cfg.OUTPUT_DIR, trainer=weakref.proxy(self))
        self.start_iter, self.max_iter = 0, cfg.SOLVER.MAX_ITER
        self.register_hooks(self.build_hooks())

    def state_dict(self) -> dict[str, Any]:
        # Detectron2 0.6 leaves out the inner loop, and with it the optimiser.
        return super().state_dict() | {"_trainer": self._trainer.state_dict()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        TrainerBase.load_state_dict(self, state_dict)
        # A run without mixed precision has saved no gradient scaler.
        self._trainer.load_state_dict(self._trainer.state_dict() | state_dict["_trainer"])

    def build_hooks(self) -> list[HookBase | None]:
        def evaluate() -> dict[str, Any]:
            self._last_eval_results = results = self.test(self.cfg, self.model)
            if comm.is_main_process():
                keep_if_best(self.cfg, self.checkpointer.model, results)
                put_previews(self.cfg, self.checkpointer.model)
            return results

        ours = EvalHook(self.cfg.TEST.EVAL_PERIOD, evaluate)
        hooks = [ours if isinstance(hook, EvalHook) else hook for hook in super().build_hooks()]
        model = self.checkpointer.model
        return [*model.training_hooks(), *hooks] if isinstance(model, TakesTurns) else hooks

    build_optimizer = staticmethod(build_optimizer)
    build_train_loader = staticmethod(build_train_loader)

    @classmethod
    def build_test_loader(cls, cfg: CfgNode, dataset_name: str) -> Any:
        # Bare records: `WholePictureModel` reads and sizes each picture.
        return build_detection_test_loader(DatasetCatalog.get(dataset_name), mapper=dict)

    @classmethod
    def build_evaluator(cls, cfg: CfgNode, dataset_name: str) -> DatasetEvaluator:
        folder = str(Path(cfg.OUTPUT_DIR, "inference", dataset_name))
        threshold = cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST
        text = TextEvaluator(
            dataset_name, folder, threshold=threshold, shape=cfg.TEST.SHAPE or None
        )
        if not cfg.TEST.COCO_METRICS:
            return text
        # Detectron2 converts the truth once, and would reuse that of an earlier set of this name.
        if comm.is_main_process() and not MetadataCatalog.get(dataset_name).get("json_file"):
            Path(folder, f"{dataset_name}_coco_format.json").unlink(missing_ok=True)
        comm.synchronize()
        return DatasetEvaluators([text, COCOEvaluator(dataset_name, output_dir=folder)])

    @classmethod
    def test(cls, cfg: CfgNode, model: nn.Module, evaluators: Any = None) -> dict[str, Any]:
        bare = model.module if isinstance(model, nn.parallel.DistributedDataParallel) else model
        threshold = min(cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST, cfg.TEST.LOWEST_THRESHOLD)
        return super().test(cfg, WholePictureModel(cfg, bare, threshold), evaluators)
