"""The papers' configs learn, with their own optimiser, rate, losses and thresholds.

Only the length of the schedule and the pictures' sizes are changed. They need ImageNet weights,
and want a GPU. With `pytest -m slow -s`, the losses and F are printed as they go.
"""

import json
import shutil

import pytest

pytestmark = pytest.mark.slow

PICTURES = (162, 247, 328, 470, 479, 483, 686, 1254)  # of Total-Text, with 39 words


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
            *("INPUT.MIN_SIZE_TRAIN", "(448,)", "INPUT.MIN_SIZE_TEST", 448),
            # The whole batch on one device, since a share of it would get a share of the rate.
            *("SOLVER.REFERENCE_WORLD_SIZE", 0, "SOLVER.WARMUP_ITERS", steps // 10),
            *("SOLVER.MAX_ITER", steps, "TEST.EVAL_PERIOD", steps // 10, *overrides),
            config=repository / "configs" / config,
        )
        scores = tmp_path / "run/inference/user_0_val/user_0_val_scores.json"
        return json.loads(scores.read_text())["text"]["hmean"]

    return run


def test_pan_rcnn_over_resnet_50_fits_a_few_pictures(fit):
    assert fit("ICDAR2015/pan_rcnn_R_50.yaml", 1000, "SOLVER.STEPS", "(750, 925)") >= 80


def test_the_cascade_over_vgg_16_fits_a_few_pictures(fit):
    whole = "INPUT.AUGMENT.CROP_SIZE", "[]", "INPUT.AUGMENT.ROTATIONS", "[]"
    assert fit("ICDAR2013/cascade_VGG_16.yaml", 1500, *whole, "DATASETS.TRAIN_ENGLISH", "()") >= 80
