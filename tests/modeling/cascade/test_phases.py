import pytest

from text_det2 import InputError
from text_det2.modeling.cascade.phases import Schedule

PAPER = "ICDAR2015/cascade_VGG_16.yaml"


def test_the_papers_order(config):
    schedule = Schedule.from_config(config(PAPER, "SOLVER.MAX_ITER", 20))
    assert "".join(schedule.turn(step)[0] for step in range(21)) == "bbbbbbbblililililil" + "ee"
    assert [schedule.phase(step).trunk_rate for step in (15, 16, 18)] == [1, 0.1, 0.1]
    assert [schedule.progress("blocks", step) for step in (0, 4, 8, 19)] == [0, 0.5, 1, 1]


@pytest.mark.parametrize(
    "phases",
    [[], [[1, ["line"], 1]], [[1, [], 1]], [[0, ["lines"], 1]], [[1, ["lines"], -1]], [3]],
)
def test_a_mistaken_phase_is_named(config, phases):
    with pytest.raises(InputError, match="PHASES"):
        Schedule.from_config(config(PAPER, "MODEL.CASCADE.PHASES", phases))
