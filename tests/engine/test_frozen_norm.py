from copy import deepcopy

import pytest
import timm
import torch
from torch import nn

from text_det2 import TextTrainer, model_zoo, register_text_dataset
from text_det2.engine.frozen_norm import freeze_norms


def with_conv_bias():
    return nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.BatchNorm2d(4))


@pytest.mark.parametrize("name", ["mobilenetv4_conv_small", "resnet10t", "test_efficientnet", ""])
def test_a_frozen_model_trains_as_one_in_evaluation_mode(name):
    torch.manual_seed(0)
    plain = (timm.create_model(name, features_only=True) if name else with_conv_bias()).double()
    images = torch.randn(2, 3, 64, 64).double()
    for layer in plain.modules():
        if isinstance(layer, nn.BatchNorm2d):
            for values in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
                values.data.uniform_(0.5, 1.5)
    freeze_norms(frozen := deepcopy(plain))
    results = []
    for model in (plain.eval(), frozen.train()):
        (output := model(images)[-1]).square().mean().backward()
        results.append([output, [weight.grad for weight in model.parameters()], model.state_dict()])
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("is_frozen", [True, False])
def test_the_key_keeps_the_statistics_and_trains_the_rest(is_frozen, own_data, tmp_path):
    register_text_dataset(name := f"frozen_{is_frozen}", *own_data)
    cfg = model_zoo.get_config("General/pan_rcnn_lite.yaml", trained=True)
    cfg.DATASETS.merge_from_list(["TRAIN", (name,), "TRAIN_SHARES", [], "TEST", ()])
    cfg.SOLVER.merge_from_list(["FROZEN_NORM", is_frozen, "MAX_ITER", 1, "IMS_PER_BATCH", 2])
    cfg.OUTPUT_DIR = str(tmp_path)
    trainer = TextTrainer(cfg)
    trainer.resume_or_load(resume=False)
    norm, stem = trainer.model.backbone.gau3.reduce[1], trainer.model.backbone.bottom_up.net.bn1
    before, stem_before = deepcopy(norm), stem.running_var.clone()
    trainer.train()
    assert stem.running_var.equal(stem_before)  # by MODEL.BACKBONE.FREEZE_AT
    assert norm.running_var.equal(before.running_var) == is_frozen
    assert not norm.weight.equal(before.weight)
