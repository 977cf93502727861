"""The model of ICDAR2015/pan_rcnn_R_50.yaml, built from its classes."""

import torch
from detectron2.config import LazyCall as L
from detectron2.layers import ShapeSpec
from detectron2.modeling.anchor_generator import DefaultAnchorGenerator
from detectron2.solver import WarmupParamScheduler, get_default_optimizer_params
from fvcore.common.param_scheduler import MultiStepParamScheduler

from text_det2.data.augmentation import RandomView
from text_det2.families.pan.decoder import QuadDecoder
from text_det2.families.pan.family import ProposalLimit
from text_det2.modeling import PAN, PanRCNN, QuadROIHeads, SkipROIAlign, TextRPN, TimmTrunk
from text_det2.modeling.layers import init_gaussian, init_he
from text_det2.modeling.pan_rcnn.mask_head import MaskHead
from text_det2.modeling.pan_rcnn.matching import BoxMatcher
from text_det2.modeling.pan_rcnn.quad_head import QuadPredictor
from text_det2.modeling.pan_rcnn.roi_sampling import RoISampler
from text_det2.modeling.pan_rcnn.rpn import LevelRPN
from text_det2.modeling.pan_rcnn.rpn_losses import SampledLoss
from text_det2.modeling.pan_rcnn.shared_heads import Res5Head

from .common import dataloader, pixels, train

STRIDES = {"p2": 4, "p3": 8, "p4": 16}


def shape(stride):
    return L(ShapeSpec)(channels="${model.backbone.channels}", stride=stride)


def gaussian(module):
    """The paper's start for new layers."""
    init_gaussian(module, 0.01)
    return module


def he(module):
    init_he(module)
    return module


def by_name(**modules):
    return torch.nn.ModuleDict(modules)


def cell_anchors(size, aspect_ratios):
    anchors = DefaultAnchorGenerator(sizes=[size], aspect_ratios=aspect_ratios, strides=[1])
    return next(iter(anchors.cell_anchors))


def level_rpn(stride):
    anchors = L(cell_anchors)(size=8 * stride, aspect_ratios=[5, 2, 1, 0.5, 0.25, 0.125])
    rpn = L(LevelRPN)(
        shape=shape(stride), cell_anchors=anchors, separable=False, norm="", prior=0.5
    )
    return L(gaussian)(module=rpn)


model = L(PanRCNN)(
    backbone=L(PAN)(
        bottom_up=L(TimmTrunk)(
            name="resnet50.tv_in1k", pretrained=True, frozen_norm=True, freeze_at=2
        ),
        channels=256,
        dilations=[3, 6, 12],
        gau_kernels=[3, 3],
        norm="",
        init_std=0.01,
    ),
    proposal_generator=L(TextRPN)(
        levels=L(by_name)(**{name: level_rpn(stride) for name, stride in STRIDES.items()}),
        matcher=L(BoxMatcher)(thresholds=[0.3, 0.7], best_per_word=1, dont_care_overlap=0.4),
        loss=L(SampledLoss)(anchors_per_level=256, positive_fraction=0.5, box_weight=3.0, beta=1.0),
        nms_threshold=0.7,
        level_nms_thresholds=[],
        train_limit=2000,
        test_limit=L(ProposalLimit)(least=2000, per_megapixel=0),
        candidates_per_proposal=6,
        min_score=0.0,
    ),
    roi_heads=L(QuadROIHeads)(
        in_features=list(STRIDES),
        sampler=L(RoISampler)(
            matcher=L(BoxMatcher)(thresholds=[0.5], best_per_word=0, dont_care_overlap=0.4),
            count=256,
            positive_fraction=0.25,
            truth_copies=1,
            truth_jitter=0.0,
        ),
        pooler=L(he)(
            module=L(SkipROIAlign)(
                levels=[shape(stride) for stride in STRIDES.values()],
                channels=1024,
                size=7,
                sampling_ratio=2,
                norm="",
            )
        ),
        head=L(Res5Head)(
            name="${model.backbone.bottom_up.name}",
            pretrained="${model.backbone.bottom_up.pretrained}",
            frozen_norm=True,
        ),
        predictor=L(QuadPredictor)(
            in_channels=2048,
            offset_scale=10.0,
            beta=1.0,
            loss_weight=1.0,
            loss_units="box",
            score_ramp=[],
        ),
        mask_head=L(gaussian)(module=L(MaskHead)(in_channels=2048, channels=256, convs=4, norm="")),
        mask_weight=0.03125,
        masks_per_image=64,
        threshold=0.8,
        decoder=L(QuadDecoder)(
            nms_threshold=0.3,
            mask_frame="box",
            mask_min_thickness=0.0,
            straight_fill=0.0,
            # The rest count only with a `mask_pooler`, a `refiner` or a `text_map`.
            mask_margin=0.2,
            refined_scores=[0.25, 0.8],
            refiner_nms_threshold=0.6,
            refiner_passes=2,
            refiner_weight=0.5,
            text_weight=0.5,
            page_power=0.6,
            page_margin=0.06,
            rescued_fit=0.6,
        ),
        mask_pooler=None,
        refiner=None,
        text_map=None,
        proposal_score_weight=0.0,
        long_aspect=0.0,
    ),
    full_masks=False,
    channels_last=False,
    **pixels,
)

dataloader.train.mapper.augmentations = [L(RandomView)(short_sides=[480, 576, 688, 720, 928])]
dataloader.train.total_batch_size = 4
dataloader.test.mapper.augmentations[0].short_edge_length = 1024
train.output_dir, train.max_iter = "output/lazy/pan_rcnn_R_50", 40000

optimizer = L(torch.optim.SGD)(
    params=L(get_default_optimizer_params)(), lr=0.005, momentum=0.9, weight_decay=0.0005
)
lr_multiplier = L(WarmupParamScheduler)(
    scheduler=L(MultiStepParamScheduler)(values=[1, 0.1, 0.01], milestones=[30000, 37000, 40000]),
    warmup_factor=0.001,
    warmup_length=500 / 40000,
)
