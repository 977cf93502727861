from pathlib import Path

import pytest
import torch
from detectron2.modeling import build_model

from text_det2 import model_zoo

ROOT = Path(__file__).parents[2] / "configs"
CONFIGS = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("*/[a-z]*.yaml"))
LOSSES = {"loss_rpn_cls", "loss_rpn_loc", "loss_cls", "loss_quad", "loss_mask"}


@pytest.mark.parametrize("name", [name for name in CONFIGS if "cascade" in name])
def test_every_cascade_config_builds_and_detects(name, config, batch):
    model = build_model(config(name)).eval()
    nets, records = model.instance_networks, [batch[0] | {"height": 640, "width": 960}]
    for network in (model.block_fcn.joint, nets.lines, nets.instances, model.english):
        network[-1].weight.data[:], network[-1].bias.data[0] = 0, 9  # so all is one word
    found = model(records)[0]["instances"]
    assert found.image_size == (640, 960)
    assert found.pred_boxes.tensor.tolist() == [[0, 0, 960, 640]]
    model.english[-1].bias.data[0] = -9
    assert len(model(records)[0]["instances"]) == (0 if "ICDAR2015" in name else 1)


@pytest.mark.parametrize("name", [name for name in CONFIGS if "n_rcnn" in name])
def test_every_rcnn_config_trains_and_detects(name, config, batch, step):
    model = build_model(config(name))
    of_refiner = {"loss_cls_refined", "loss_quad_refined"} if "lite" in name else set()
    of_map = {f"loss_map_{part}" for part in ("text", "core", "height") if "General" in name}
    assert set(step(model, batch)) == LOSSES | of_refiner | of_map
    with torch.no_grad():
        found = model.eval()([batch[0] | {"height": 640, "width": 960}])[0]["instances"]
    assert found.image_size == (640, 960)
    assert len(found) == len(found.pred_quads) == len(found.pred_polygons) > 0


def test_the_papers_numbers(config):
    cfg = model_zoo.get_config("ICDAR2015/pan_rcnn_R_50.yaml")
    cfg.merge_from_list(["MODEL.DEVICE", "cpu", "MODEL.TRUNK.PRETRAINED", False])
    model = build_model(cfg)
    rpn, heads = model.proposal_generator, model.roi_heads
    assert [branch[0].dilation[0] for branch in model.backbone.fpa.context] == [3, 6, 12]
    for level, stride, size in zip(rpn.levels.values(), (4, 8, 16), (32, 64, 128), strict=True):
        width, height = (level.cell_anchors[:, 2:] - level.cell_anchors[:, :2]).T
        assert level.stride == stride
        assert (width / height).tolist() == pytest.approx([0.2, 0.5, 1, 2, 4, 8])
        assert (width * height).tolist() == pytest.approx([size**2] * 6)
    assert len({level.score.weight.data_ptr() for level in rpn.levels.values()}) == 3
    assert (rpn.loss.anchors_per_level, rpn.loss.positive_fraction) == (256, 0.5)
    assert (list(rpn.matcher.thresholds), rpn.nms_threshold) == ([0.3, 0.7], 0.7)
    assert rpn.train_limit == rpn.test_limit(1024, 1820) == 2000
    assert (rpn.loss.box_weight, heads.predictor.loss_weight, heads.mask_weight) == (3, 1, 0.03125)
    assert (heads.sampler.count, heads.sampler.positive_fraction) == (256, 0.25)
    assert heads.decoder.nms_threshold == 0.3
    assert (cfg.SOLVER.MOMENTUM, cfg.SOLVER.WEIGHT_DECAY) == (0.9, 0.0005)
    assert (cfg.INPUT.MIN_SIZE_TRAIN, cfg.INPUT.MIN_SIZE_TEST) == ((480, 576, 688, 720, 928), 1024)
    levels = [torch.zeros(1, 64 // stride, 64 // stride, 256) for stride in (4, 8, 16)]
    frame = torch.tensor([[[30.0, 0, 2], [0, 20, 2]]])
    assert heads.run_stage("masks", frame, *levels)[0].shape == (1, 14, 14)


def test_a_batch_without_text_trains_every_weight(config, batch, step):
    losses = step(build_model(config()), batch[1:] * 2)
    assert losses["loss_quad"] == losses["loss_mask"] == 0 < losses["loss_cls"]


@pytest.mark.parametrize("head", ["predictor", "refiner.predictor"])
@pytest.mark.parametrize("layer", ["score", "offsets"])
def test_a_diverged_loss_names_the_pictures(head, layer, config, batch):
    model = build_model(config())
    model.roi_heads.get_parameter(f"{head}.{layer}.bias").data[:] = float("nan")
    with pytest.raises(FloatingPointError, match=r"0\.png.*4\.png"):
        model(batch)


@pytest.mark.parametrize("name", ["General/pan_rcnn_lite.yaml", "ICDAR2015/pan_rcnn_R_50.yaml"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_step_in_mixed_precision(name, device, config, batch, step):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    model = build_model(config(name, "MODEL.DEVICE", device))
    model.forward = torch.autocast(device)(model.forward)
    assert {loss.dtype for loss in step(model, batch).values()} == {torch.float32}
