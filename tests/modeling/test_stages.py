import pytest
from detectron2.modeling import build_model

from text_det2 import InputError
from text_det2.engine.configuration import check_registered
from text_det2.modeling.stages import stages_of

PAN, CASCADE = "General/pan_rcnn_lite.yaml", "General/cascade_lite.yaml"


@pytest.mark.parametrize("named", ["", "cascade", "pan"])
def test_a_model_runs_as_the_family_whose_parts_it_has(config, named):
    cfg = config(CASCADE, "MODEL.FAMILY", named)
    assert stages_of(cfg, build_model(cfg)).family.name == "cascade"


def test_an_unknown_family_is_refused_before_training(config):
    with pytest.raises(InputError, match=r"MODEL\.FAMILY is 'mine'.*--import"):
        check_registered(config(PAN, "MODEL.FAMILY", "mine"))
