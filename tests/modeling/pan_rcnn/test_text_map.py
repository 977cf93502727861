import numpy as np
import pytest
import torch
from detectron2.modeling import build_model

from text_det2 import TextDetector, model_zoo
from text_det2.data.text_map import paint_text_map
from text_det2.engine.backend import export_model, load_trained
from text_det2.engine.checkpoints import StrictCheckpointer, read_checkpoint
from text_det2.errors import InputError
from text_det2.families.pan.text_map import CORE, LOG_HEIGHT, TEXT
from text_det2.modeling.pan_rcnn.text_map import TextMapHead

LITE = "General/pan_rcnn_lite.yaml"


def shipped_without(prefix, path):
    weights = read_checkpoint(model_zoo.get_checkpoint_url(LITE))["model"]
    torch.save({name: w for name, w in weights.items() if not name.startswith(prefix)}, path)
    return str(path)


def test_the_head_learns_its_targets_and_passes_over_dont_care(word):
    torch.manual_seed(0)
    polygons = [word(40, 20, 60, 24).polygon, word(40, 70, 60, 12).polygon]
    painted = paint_text_map((96, 80), polygons, *[np.array([True, False])] * 2)
    head, features = (
        TextMapHead(8, channels=16, norm="BN", loss_weight=1),
        torch.randn(1, 8, 24, 20),
    )
    features[0, 0, 2:8, 2:18] += 4
    features[0, 0, 16:19, 3:17] += 4  # the don't-care region looks like text
    optimizer = torch.optim.Adam(head.parameters(), 0.03)
    for _ in range(60):
        optimizer.zero_grad()
        sum(head.losses(features, torch.from_numpy(painted)[None]).values()).backward()
        optimizer.step()
    found = head(features)[0].detach().numpy()
    assert found[TEXT, 3:7, 4:16].mean() > 0.9 and found[TEXT, 10:13].mean() < 0.1
    assert found[CORE, 4:6, 5:15].mean() > 0.7 and found[CORE, [2, 7], 5:15].mean() < 0.3
    assert found[TEXT, 17, 5:15].mean() > 0.5
    assert found[LOG_HEIGHT, 3:7, 4:16].mean() == pytest.approx(np.log2(24 / 16), abs=0.1)


def test_weights_without_a_map_gain_one_in_training_but_part_of_one_is_refused(tmp_path):
    cfg = model_zoo.get_config(LITE, trained=True)
    cfg.MODEL.DEVICE = "cpu"
    model = build_model(cfg)
    StrictCheckpointer(model).load(shipped_without("roi_heads.text_map.", tmp_path / "none.pth"))
    assert model.roi_heads.text_map is not None
    partial = shipped_without("roi_heads.text_map.predictor", tmp_path / "part.pth")
    with pytest.raises(InputError, match="do not fit"):
        StrictCheckpointer(model).load(partial)


def test_weights_without_a_map_find_their_words(tmp_path, sign):
    cfg = model_zoo.get_config(LITE)
    cfg.MODEL.DEVICE = "cpu"
    cfg.MODEL.WEIGHTS = shipped_without("roi_heads.text_map.", tmp_path / "model.pth")
    assert load_trained(cfg).roi_heads.text_map is None

    export_model(cfg, tmp_path)
    image, boxes = sign(400, 200, [("Fresh", 40, 30, 44), ("DAILY", 90, 110, 60)])
    found = [word.box for word in TextDetector(tmp_path)(image).instances]
    assert np.array(found) == pytest.approx(boxes, abs=12)
