"""Which network trains at which step. It follows from the step alone, so a resumed run agrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import Any, NamedTuple

import torch
from detectron2.config import CfgNode
from detectron2.engine import HookBase

from ...errors import InputError
from ...families.cascade.family import STAGES as TURNS


class Phase(NamedTuple):
    share: float  # of all steps
    turns: Sequence[str]  # taken in a circle
    trunk_rate: float  # multiplies the learning rate of the trunk that TL-CNN and IA-CNN share


@dataclass(frozen=True)
class Schedule:
    phases: Sequence[Phase]
    steps: int

    @classmethod
    def from_config(cls, cfg: CfgNode) -> "Schedule":
        phases = cfg.MODEL.CASCADE.PHASES
        if not phases or not all(map(_is_phase, phases)):
            raise InputError(
                f"MODEL.CASCADE.PHASES is {phases}, but must list phases such as "
                f"[0.5, [lines, instances], 1.0]: a share, turns from {TURNS}, and a rate."
            )
        return cls([Phase(*phase) for phase in phases], cfg.SOLVER.MAX_ITER)

    @property
    def _ends(self) -> list[float]:
        totals = list(accumulate(phase.share for phase in self.phases))
        return [round(self.steps * total / totals[-1]) for total in totals]

    def phase(self, step: int) -> Phase:
        return self.phases[sum(step >= end for end in self._ends[:-1])]

    def turn(self, step: int) -> str:
        turns = self.phase(step).turns
        return turns[step % len(turns)]

    @property
    def turns(self) -> list[str]:
        """Every turn of the run, once."""
        return list(dict.fromkeys(turn for phase in self.phases for turn in phase.turns))

    def progress(self, turn: str, step: int) -> float:
        """From 0 at the start of the run to 1 at the end of the last phase with this turn."""
        ends = compress(self._ends, (turn in phase.turns for phase in self.phases))
        return min(1.0, step / max(1, *ends))


@dataclass(eq=False)
class TrunkRate(HookBase):
    """Lowers the shared trunk's rate (section 4.3), for any optimiser, by shortening its steps."""

    schedule: Schedule
    weights: list[torch.Tensor]

    def before_step(self) -> None:
        self.rate = self.schedule.phase(self.trainer.iter).trunk_rate
        self.before = [weight.detach().clone() for weight in self.weights if self.rate != 1]

    @torch.no_grad()
    def after_step(self) -> None:
        for weight, before in zip(self.weights, self.before, strict=False):
            weight.lerp_(before, 1 - self.rate)


def _is_phase(phase: Any) -> bool:
    match phase:
        case [int() | float() as share, [_, *_] as turns, int() | float() as rate]:
            return share > 0 and rate >= 0 and all(turn in TURNS for turn in turns)
    return False
