"""What the trainer asks of a model whose networks train in turns."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from detectron2.config import CfgNode
from detectron2.engine import HookBase


class TakesTurns(ABC):
    """For a meta-architecture. A step may then leave some weights without a gradient."""

    @staticmethod
    @abstractmethod
    def sets_by_turn(cfg: CfgNode) -> dict[str, tuple[str, ...]]:
        """For each turn of a run, the sets that it trains on, or () for DATASETS.TRAIN."""

    @staticmethod
    @abstractmethod
    def turn_by_step(cfg: CfgNode) -> Callable[[int], str]:
        """Called once, as the loaders are built."""

    def training_hooks(self) -> list[HookBase]:
        """They run before the trainer's, and so before a checkpoint is saved."""
        return []
