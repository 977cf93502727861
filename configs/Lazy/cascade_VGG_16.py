"""The model of the cascade's paper configs, built from its classes, on ICDAR 2015 alone."""

import torch
from detectron2.config import LazyCall as L
from detectron2.solver import WarmupParamScheduler, get_default_optimizer_params
from fvcore.common.param_scheduler import LinearParamScheduler

from text_det2.config.keys import defaults_of
from text_det2.data.augmentation import RandomView
from text_det2.families.cascade import CascadeFamily
from text_det2.families.cascade.blocks import BlockFinder
from text_det2.families.cascade.centre_lines import LineFinder
from text_det2.families.cascade.instances import InstanceFinder
from text_det2.modeling import TextCascade, TimmTrunk
from text_det2.modeling.cascade.batches import Collator
from text_det2.modeling.cascade.networks import BlockFCN, InstanceNetworks
from text_det2.modeling.cascade.phases import Phase, Schedule
from text_det2.modeling.cascade.samples import Sampler
from text_det2.modeling.cascade.steps import TrainingSteps
from text_det2.modeling.cascade.targets import Painter

from .common import dataloader, pixels, train

layers = {"widths": [512, 256, 128], "skips": False, "init_std": 0.1}

model = L(TextCascade)(
    block_fcn=L(BlockFCN)(
        trunk=L(TimmTrunk)(name="vgg16.tv_in1k", pretrained=True), outputs=1, **layers
    ),
    # A second trunk like the first, with weights of its own.
    instance_networks=L(InstanceNetworks)(trunk="${..block_fcn.trunk}", outputs=[1, 1], **layers),
    # The keys' defaults are the paper's numbers.
    family=L(CascadeFamily)(
        blocks=L(BlockFinder)(**defaults_of("MODEL.CASCADE.BLOCKS")),
        lines=L(LineFinder)(**defaults_of("MODEL.CASCADE.LINES")),
        instances=L(InstanceFinder)(**defaults_of("MODEL.CASCADE.INSTANCES")),
        score_weights=[0.0, 1.0, 0.0],
        english_threshold=0.0,
        fill=[124, 116, 104],
    ),
    steps=L(TrainingSteps)(
        schedule=L(Schedule)(
            phases=[
                L(Phase)(share=0.4, turns=["blocks"], trunk_rate=1.0),
                L(Phase)(share=0.6, turns=["lines", "instances"], trunk_rate=1.0),
            ],
            steps="${train.max_iter}",
        ),
        collator=L(Collator)(
            sampler=L(Sampler)(
                family="${model.family}",
                painter=L(Painter)(**defaults_of("MODEL.CASCADE.TARGETS")),
                crop_size=[160, 160],
                crops_per_image=8,
            ),
            mined_share=0.0,
            is_bgr=False,
        ),
        scale_loss_weights=[1.0, 0.1],
        dice_weight=0.0,
        quality_ramp=[],
    ),
    threshold=0.0,
    full_masks=False,
    channels_last=False,
    **pixels,
)

dataloader.train.mapper.augmentations = [
    L(RandomView)(crop_size=[512, 512], rotations=[[0.5, 15], [0.25, 90]])
]
dataloader.train.total_batch_size = 8
dataloader.test.mapper.augmentations[0].short_edge_length = 720
train.output_dir, train.max_iter = "output/lazy/cascade_VGG_16", 100000
train.ddp.find_unused_parameters = True  # a step trains one network

optimizer = L(torch.optim.AdamW)(
    params=L(get_default_optimizer_params)(weight_decay_norm=0.0), lr=0.0001, weight_decay=0.01
)
lr_multiplier = L(WarmupParamScheduler)(
    # fvcore's constant scheduler fails at the end of a run.
    scheduler=L(LinearParamScheduler)(start_value=1.0, end_value=1.0),
    warmup_factor=0.001,
    warmup_length=0.005,
)
