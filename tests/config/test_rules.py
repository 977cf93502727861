import pytest

from text_det2 import InputError
from text_det2.engine.configuration import load_config


@pytest.mark.parametrize(
    ("key", "value", "rule"),
    [
        ("MODEL.CASCADE.CROPS_PER_IMAGE", "0", "be whole and above 0"),
        ("MODEL.CASCADE.LINES.CLOSING", "0", "be whole and above 0"),
        ("INPUT.AUGMENT.CROP_SIZE", "[320.5, 320]", "be whole and above 0"),
        ("MODEL.CASCADE.TRAIN_CROP_SIZE", "[]", "list 2 numbers"),
        ("MODEL.CASCADE.TRAIN_CROP_SIZE", "[100, 150]", ".* of 16"),
        ("MODEL.CASCADE.QUALITY_RAMP", "[0.5]", "list 0 or 2 numbers"),
        ("MODEL.CASCADE.SCORE_WEIGHTS", "[1, 0, 'x']", "list 3 numbers"),
        ("MODEL.CASCADE.TARGETS.NEGATIVE_LINES", "10", "be from 0 to 1"),
        ("MODEL.CASCADE.LINES.THRESHOLD", "85", "be from 0 to 1"),
        ("MODEL.ROI_HEADS.SCORE_THRESH_TEST", "65", "be from 0 to 1"),
        ("MODEL.QUAD_HEAD.LOSS_WEIGHT", "-1.0", "be finite and not negative"),
        ("INPUT.AUGMENT.SCALE_RANGE", "[2, 0.5]", "have the lower number first"),
        ("MODEL.QUAD_HEAD.SCORE_RAMP", "[0.5, 0.5]", "have two different numbers"),
    ],
)
def test_an_impossible_value_is_named(tmp_path, key, value, rule):
    (tmp_path / "config.yaml").write_text("SEED: 1")
    with pytest.raises(InputError, match=f"{key} is .*, but must {rule}"):
        load_config(tmp_path / "config.yaml", [key, value])
