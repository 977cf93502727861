"""Training until a set time, however quick the machine is or becomes."""

import logging
import math
from collections.abc import Callable
from pathlib import Path
from time import monotonic as clock

from detectron2.engine import HookBase
from detectron2.utils.events import EventStorage, JSONWriter

from ..modeling.turns import TakesTurns
from .trainer import TextTrainer

logger = logging.getLogger("detectron2.timed")

NOMINAL_STEPS = 60_000  # SOLVER.MAX_ITER: a step's number says how much of the time has passed
_ROUND = 60  # numbers jump by multiples of this, so that up to six turns keep their order
_WARM_UP = 0.05
_LOG_PERIOD = 20


class TimedTrainer(TextTrainer):
    """Warms up and follows a cosine by the clock. It scores nothing, and saves only at its end."""

    def build_hooks(self) -> list[HookBase | None]:
        model = self.checkpointer.model
        return [*model.training_hooks()] if isinstance(model, TakesTurns) else []

    def train_until(self, deadline: float, rate: float, on_step: Callable[[], None]) -> int:
        """
        Args:
            deadline: as `time.monotonic` tells the time. One step is taken even if it has passed.
            rate: the highest learning rate.

        Returns:
            The number of steps.
        """
        start, steps, done = clock(), 0, 0.0
        writer = JSONWriter(str(Path(self.cfg.OUTPUT_DIR, "metrics.json")))
        with EventStorage() as self.storage:
            self.before_train()
            while done < 1:
                self.iter = int(done * NOMINAL_STEPS / _ROUND) * _ROUND + steps % _ROUND
                share = min(0.05 + done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)
                for group in self.optimizer.param_groups:
                    group["lr"] = rate * share
                self.before_step()
                self.run_step()
                self.storage.put_scalar("lr", rate * share, smoothing_hint=False)
                self.after_step()
                steps, done = steps + 1, (clock() - start) / max(deadline - start, 1e-9)
                if steps % _LOG_PERIOD == 0 or done >= 1:
                    loss = self.storage.history("total_loss").median(_LOG_PERIOD)
                    logger.info("Step %d, %.0f%% of the time: loss %.3f", steps, 100 * done, loss)
                    writer.write()
                on_step()
            self.after_train()
        writer.close()
        self.checkpointer.save("model_final", iteration=NOMINAL_STEPS - 1)
        return steps
