import pytest

from text_det2 import InputError
from text_det2.engine.configuration import load_config


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("MODEL:\n  PAN:\n    CHANELS: 3", [], "Did you mean MODEL.PAN.CHANNELS"),
        ("SEED: 1", ["SOLVER.BASELR", "1"], "Did you mean SOLVER.BASE_LR"),
        ("SEED: 1", ["SOLVER.OPTIMIZER", "Adam"], "must be one of"),
        ("SEED: 1", ["SEED"], "pairs"),
        ("_BASE_: absent.yaml", [], "absent.yaml"),
        ("SEED: !!python/object/apply:os.getpid []", [], "python/object"),
    ],
)
def test_config_mistakes(tmp_path, text, overrides, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "config.yaml", overrides)
