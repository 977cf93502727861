from itertools import cycle, islice

import pytest

from text_det2 import model_zoo
from text_det2.engine import timed


@pytest.mark.parametrize(
    ("seconds", "count"), [([1] * 6 + [10] * 99, 16), ([10] * 6 + [1] * 99, 46)]
)
def test_the_end_and_the_rate_follow_the_clock(seconds, count, stored, tmp_path, monkeypatch):
    cfg = model_zoo.trained_config(stored / "cascade/run")
    cfg.merge_from_list(["MODEL.DEVICE", "cpu", "OUTPUT_DIR", str(tmp_path)])
    monkeypatch.setattr(timed.TimedTrainer, "build_train_loader", staticmethod(lambda cfg: []))
    trainer, steps = timed.TimedTrainer(cfg), []

    def step():
        steps.append(
            (timed.clock(), trainer.optimizer.param_groups[-1]["lr"], trainer.storage.iter)
        )
        trainer.storage.put_scalar("total_loss", 1)

    monkeypatch.setattr(timed, "clock", lambda: sum(seconds[: len(steps)]))
    monkeypatch.setattr(trainer, "run_step", step)
    assert trainer.train_until(100, 1.0, lambda: None) == count
    for time, rate, number in steps:
        assert number / timed.NOMINAL_STEPS == pytest.approx(time / 100, abs=0.002)
        assert time < 5 or rate == pytest.approx(1 - time / 100, abs=0.11)
    assert steps[0][1] < 0.1 and steps[-1][1] < 0.01
    assert [number % 3 for *_, number in steps] == [*islice(cycle(range(3)), count)]  # the turns
