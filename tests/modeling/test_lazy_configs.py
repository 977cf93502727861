"""The LazyConfig examples, which build each family from its classes."""

import numpy as np
import pytest
import torch
from detectron2.config import LazyConfig, instantiate
from detectron2.evaluation import inference_on_dataset
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage

from text_det2 import model_zoo, register_text_dataset

# For each: the YAML config of the same model, and what makes the two small.
EXAMPLES = {
    "pan_rcnn_R_50": (
        ["ICDAR2015/pan_rcnn_R_50.yaml"],
        [
            "model.backbone.bottom_up.pretrained=False",
            "model.proposal_generator.train_limit=20",
            "model.proposal_generator.test_limit.least=4",
            "model.roi_heads.sampler.count=4",
            "model.roi_heads.threshold=0.0",
        ],
    ),
    "cascade_VGG_16": (
        [
            "ICDAR2013/cascade_VGG_16.yaml",
            *("MODEL.CASCADE.CROPS_PER_IMAGE", 1, "MODEL.CASCADE.TRAIN_CROP_SIZE", [32, 32]),
            *("MODEL.TRUNK.NAME", "resnet10t", "MODEL.TRUNK.FROZEN_NORM", False),
        ],
        [
            "model.block_fcn.trunk.pretrained=False",
            "model.block_fcn.trunk.name=resnet10t",
            "model.steps.collator.sampler.crops_per_image=1",
            "model.steps.collator.sampler.crop_size=[32,32]",
            "dataloader.train.mapper.augmentations.0.crop_size=[64,64]",
        ],
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_its_yaml_model_and_trains_and_is_scored(name, config, own_data):
    yaml, small = EXAMPLES[name]
    cfg = LazyConfig.apply_overrides(
        LazyConfig.load(model_zoo.get_config_file(f"Lazy/{name}.py")), small
    )
    register_text_dataset(f"lazy_{name}", *own_data)
    train, test = cfg.dataloader.train, cfg.dataloader.test
    train.dataset.names = test.dataset.names = f"lazy_{name}"
    train.num_workers = test.num_workers = 0
    train.total_batch_size, train.mapper.augmentations[0].short_sides = 2, [64]
    test.mapper.augmentations[0].short_edge_length = 32

    model, wanted = instantiate(cfg.model), build_model(config(*yaml))
    weights = dict(wanted.named_parameters())
    for key, weight in model.named_parameters():
        assert weight.requires_grad == weights[key].requires_grad, key
        if weight.numel() > 200 and weight.ndim > 1:  # drawn alike
            assert 0.7 < weight.detach().std() / weights[key].detach().std() < 1.4, key
    wanted.load_state_dict(model.state_dict())

    batch = next(iter(instantiate(train)))
    cfg.optimizer.params.model = model
    optimizer = instantiate(cfg.optimizer)
    rate = instantiate(cfg.lr_multiplier)
    assert rate(0.5) == 1 >= rate(1.0) > rate(0.0)

    def losses_of(network, step):
        torch.manual_seed(0)
        np.random.seed(0)
        with EventStorage(step):
            return network(batch)

    for step in (0, 50_000, 50_001) if "cascade" in name else (0,):
        torch.testing.assert_close(losses := losses_of(model, step), losses_of(wanted, step))
    sum(losses.values()).backward()
    optimizer.step()

    scores = inference_on_dataset(model, instantiate(test), instantiate(cfg.dataloader.evaluator))
    assert scores["text"]["counted_gt"] == 8
