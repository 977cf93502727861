import pytest

from text_det2 import InputError, model_zoo
from text_det2.engine.backend import load_trained

LITE = "General/pan_rcnn_lite.yaml"


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("MODEL.BACKBONE.NAME", "mine", "--import"),
        ("MODEL.TRUNK.NAME", "resnet18.typo", "timm cannot"),
    ],
)
def test_a_model_that_cannot_be_built_says_why(key, value, message):
    cfg = model_zoo.get_config(LITE, trained=True)
    cfg.merge_from_list([key, value])
    with pytest.raises(InputError, match=message):
        load_trained(cfg)
