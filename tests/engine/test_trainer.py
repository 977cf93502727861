import pytest

from text_det2 import InputError, TextTrainer, model_zoo


def test_the_trainer_checks_values_that_were_set_in_code():
    cfg = model_zoo.get_config("General/pan_rcnn_lite.yaml", trained=True)
    cfg.INPUT.AUGMENT.ON_WORD = 80.0
    with pytest.raises(InputError, match="ON_WORD"):
        TextTrainer(cfg)


def test_a_batch_that_the_reference_devices_cannot_share():
    cfg = model_zoo.get_config("ICDAR2015/pan_rcnn_R_50.yaml")
    cfg.SOLVER.IMS_PER_BATCH = 2
    with pytest.raises(InputError, match="REFERENCE_WORLD_SIZE 0"):
        TextTrainer(cfg)
