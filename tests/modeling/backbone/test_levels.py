import pytest
import torch
from detectron2.config import get_cfg
from detectron2.modeling import build_model

from text_det2 import InputError, add_text_config

STOCK = "ICDAR2015/mask_rcnn_R_50_PAN.yaml"
SMALL = "MODEL.TRUNK.NAME", "resnet10t"


@pytest.mark.parametrize("backbone", ["build_pan_backbone", "build_text_fpn_backbone"])
@pytest.mark.parametrize("head", ["RPN", "ROI_HEADS"])
def test_a_level_that_the_pyramid_lacks_is_named(backbone, head, config):
    levels = f"MODEL.{head}.IN_FEATURES", ["p2", "p3", "p4", "p5"]
    cfg = config(STOCK, *SMALL, "MODEL.BACKBONE.NAME", backbone, *levels)
    with pytest.raises(InputError, match=rf"'p5', but this backbone gives p2, p3, p4.*{STOCK}"):
        build_model(cfg)


def test_levels_that_no_head_reads_are_no_error():
    add_text_config(cfg := get_cfg())  # whose RPN and RoI heads name res4
    cfg.merge_from_list([*SMALL, "MODEL.TRUNK.PRETRAINED", False, "MODEL.DEVICE", "cpu"])
    cfg.MODEL.BACKBONE.NAME, cfg.MODEL.META_ARCHITECTURE = "build_pan_backbone", "RetinaNet"
    cfg.MODEL.RETINANET.IN_FEATURES = ["p3", "p4"]
    assert build_model(cfg).head_in_features == ["p3", "p4"]


def test_the_stock_mask_rcnn_config_trains_and_detects(config, batch, step):
    model = build_model(config(STOCK))
    parts = model, model.proposal_generator, model.roi_heads
    assert all(type(part).__module__.startswith("detectron2.") for part in parts)
    assert all(loss > 0 for loss in step(model, batch).values())
    with torch.no_grad():
        assert len(model.eval()(batch[:1])[0]["instances"].pred_masks) > 0
