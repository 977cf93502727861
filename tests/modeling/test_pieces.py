"""Each piece inside a model that is otherwise Detectron2's."""

import numpy as np
import pytest
import torch
from detectron2.modeling import build_model

from text_det2.engine.backend import backend_of

LITE = "General/pan_rcnn_lite.yaml"
STOCK_RPN = ["MODEL.PROPOSAL_GENERATOR.NAME", "RPN"]
STOCK_HEADS = [
    *("MODEL.META_ARCHITECTURE", "GeneralizedRCNN", "MODEL.ROI_HEADS.NAME", "StandardROIHeads"),
    *("MODEL.ROI_BOX_HEAD.NAME", "FastRCNNConvFCHead", "MODEL.ROI_BOX_HEAD.NUM_FC", 1),
    *("MODEL.ROI_BOX_HEAD.POOLER_RESOLUTION", 7),
]
STOCK_RESNET = [
    *("MODEL.TRUNK.NAME", "build_resnet_backbone", "MODEL.RESNETS.DEPTH", 18),
    *("MODEL.RESNETS.RES2_OUT_CHANNELS", 64, "MODEL.RESNETS.NORM", "BN"),
    *("MODEL.RESNETS.OUT_FEATURES", ["res2", "res3", "res4"]),
]
MIXES = {
    "PAN alone": ([*STOCK_RPN, *STOCK_HEADS], "pred_masks"),
    "TextRPN": (STOCK_HEADS, "pred_masks"),
    "Skip-RoIAlign": (
        [*STOCK_RPN, *STOCK_HEADS, "MODEL.ROI_HEADS.NAME", "SkipROIHeads"],
        "pred_masks",
    ),
    "quad head": ([*STOCK_RPN, "MODEL.QUAD_HEAD.SKIP_ROI_ALIGN", False], "pred_quads"),
    "registered trunk": (STOCK_RESNET, "pred_polygons"),
    "no masks": (["MODEL.MASK_ON", False], "pred_polygons"),
}


@pytest.mark.parametrize("mix", MIXES)
def test_a_piece_works_among_stock_parts(mix, config, batch, step):
    overrides, field = MIXES[mix]
    model = build_model(config(LITE, *overrides))
    assert all(loss > 0 for loss in step(model, batch).values())
    with torch.no_grad():
        found = model.eval()(batch[:1])[0]["instances"]
    assert len(found.get(field)) > 0
    assert backend_of(config(LITE, *overrides), model)(np.zeros((64, 64, 3), np.uint8), 0.0).words


def test_stock_heads_obey_a_threshold_below_their_own(config):
    cfg = config(LITE, *STOCK_HEADS, "MODEL.ROI_HEADS.SCORE_THRESH_TEST", 1.0)
    backend, image = backend_of(cfg, build_model(cfg).eval()), np.zeros((64, 64, 3), np.uint8)
    assert len(backend(image, 0.0).words) > 0
    assert backend.run.roi_heads.box_predictor.test_score_thresh == 1
