"""The papers' configs learn, with their own optimiser, rate, losses and thresholds.

Only the schedule's length and the sizes of pictures and batches are changed. They need ImageNet
weights. With `pytest -m slow -s`, the losses and F are printed as they go.
"""

import json
import shutil

import pytest

pytestmark = pytest.mark.slow

PICTURES = (247, 470, 479, 483, 686, 1254)  # of Total-Text, with 31 words


@pytest.fixture
def fit(shared, train_net, repository, tmp_path):
    """Trains on the pictures, and gives the last step's F on them, at the config's threshold."""
    data = tmp_path / "train_gts", tmp_path / "train_images"
    for folder, suffix in zip(data, ("txt", "jpg"), strict=True):
        folder.mkdir()
        for number in PICTURES:
            shutil.copy(shared / f"datasets/total_text/{folder.name}/img{number}.{suffix}", folder)

    def run(config, steps, *overrides):
        train_net(
            *("--train", *data, "--val", *data, "OUTPUT_DIR", tmp_path / "run", "SEED", 1),
            *("INPUT.MIN_SIZE_TRAIN", "(256,)", "INPUT.MIN_SIZE_TEST", 256),
            *("SOLVER.REFERENCE_WORLD_SIZE", 0, "SOLVER.IMS_PER_BATCH", 1),
            *("SOLVER.MAX_ITER", steps, "SOLVER.WARMUP_ITERS", steps // 10),
            *("TEST.EVAL_PERIOD", steps // 4, *overrides),
            config=repository / "configs" / config,
        )
        scores = tmp_path / "run/inference/user_0_val/user_0_val_scores.json"
        return json.loads(scores.read_text())["text"]["hmean"]

    return run


def test_pan_rcnn_over_resnet_50_fits_a_few_pictures(fit):
    rois = "MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE", 16, "MODEL.ROI_HEADS.POSITIVE_FRACTION", 0.5
    # The rate is the config's for each of its four pictures.
    solver = "SOLVER.BASE_LR", 0.005 / 4, "SOLVER.STEPS", "(600, 680)"
    proposals = "MODEL.RPN.POST_NMS_TOPK_TEST", 100
    assert fit("ICDAR2015/pan_rcnn_R_50.yaml", 720, *rois, *solver, *proposals) >= 80


def test_the_cascade_over_vgg_16_fits_a_few_pictures(fit):
    whole = "INPUT.AUGMENT.CROP_SIZE", "[]", "INPUT.AUGMENT.ROTATIONS", "[]"
    crops = "MODEL.CASCADE.CROPS_PER_IMAGE", 3, "DATASETS.TRAIN_ENGLISH", "()"
    assert fit("ICDAR2013/cascade_VGG_16.yaml", 800, *whole, *crops) >= 80
