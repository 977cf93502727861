import numpy as np
import pytest
import torch
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage

from text_det2 import InputError, model_zoo
from text_det2.engine.backend import load_trained
from text_det2.engine.checkpoints import StrictCheckpointer, read_checkpoint
from text_det2.engine.optimizer import build_optimizer
from text_det2.modeling.cascade.phases import TURNS

LITE, PAPER = "General/cascade_lite.yaml", "ICDAR2015/cascade_VGG_16.yaml"
EACH_IN_TURN = [
    *("MODEL.CASCADE.PHASES", [[1, list(TURNS), 1]], "MODEL.CASCADE.CROPS_PER_IMAGE", 1),
    *("MODEL.CASCADE.TRAIN_CROP_SIZE", [64, 64], "MODEL.CASCADE.LINE_WIDTHS", [32, 16, 16]),
]


@pytest.mark.parametrize("name", [LITE, PAPER])
def test_each_step_changes_its_own_network_and_no_other(name, config, batch):
    batch[0]["texts"] = ["OPEN", "daily"]
    cfg = config(name, *EACH_IN_TURN)
    model = build_model(cfg)
    optimizer, nets = build_optimizer(cfg, model), model.instance_networks
    owners = [model.block_fcn, nets.lines, nets.instances, model.english]
    for step in range(6):  # by the second round, the others have momentum
        before = {weight: weight.detach().clone() for weight in model.parameters()}
        optimizer.zero_grad()
        with EventStorage(step):
            sum(model(batch).values()).backward()
        optimizer.step()
        changed = {weight for weight in before if not weight.equal(before[weight])}
        trained = {weight for weight in owners[step % 4].parameters() if weight.requires_grad}
        # A batch norm that follows cancels a bias, which then has no gradient.
        assert {weight for weight in trained if weight.ndim > 1} <= changed <= trained


@pytest.mark.parametrize(("name", "device"), [(LITE, "cpu"), (LITE, "cuda"), (PAPER, "cuda")])
def test_steps_in_mixed_precision_and_without_text(name, device, config, batch):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    model = build_model(config(name, *EACH_IN_TURN, "MODEL.DEVICE", device))
    for step in range(4):
        with EventStorage(step), torch.autocast(device):
            loss = sum(model(batch[1:] * 2).values())
        assert loss.dtype == torch.float32
        assert loss.requires_grad
        assert 0 < loss < np.inf


def test_untranscribed_words_teach_the_classifier_nothing(config, batch):
    model = build_model(config(LITE, "MODEL.CASCADE.PHASES", [[1, ["english"], 1]]))
    before = {name: tensor.clone() for name, tensor in model.english.state_dict().items()}
    with EventStorage():
        model(batch)["loss_english"].backward()
    torch.optim.SGD(model.parameters(), lr=1.0).step()
    assert all(tensor.equal(before[name]) for name, tensor in model.english.state_dict().items())


def test_a_classifier_that_filters_refuses_the_stock_mapper_at_once(config, batch):
    model = build_model(config(LITE, "MODEL.CASCADE.ENGLISH_THRESH", 0.5))
    for record in batch:
        del record["texts"]
    with EventStorage(), pytest.raises(InputError, match="needs transcriptions"):
        model(batch)


def test_the_per_scale_weights_fall(config, batch):
    model = build_model(config(LITE, "MODEL.CASCADE.PHASES", [[1, ["blocks"], 1]]))
    losses = []
    for step in (0, model.steps.schedule.steps):
        with EventStorage(step), torch.no_grad():
            losses.append(model(batch))
    assert losses[0]["loss_blocks"] == losses[1]["loss_blocks"]
    assert losses[0]["loss_scales"] / losses[1]["loss_scales"] == pytest.approx(10)


def test_the_papers_numbers(config):
    model = build_model(config(PAPER))
    blocks, lines = model.family.blocks, model.family.lines
    assert (list(blocks.crop_side), lines.threshold) == ([100, 150], 0.85)
    assert (lines.least_size, lines.least_coverage) == (0.1, 0.6)
    instances = model.instance_networks.instances
    assert sum(isinstance(layer, torch.nn.Conv2d) for layer in instances[0].modules()) == 13
    for layer in (next(instances[0].parameters()), next(instances[1].parameters())):
        assert layer.std().item() == pytest.approx(0.1, rel=0.1)
    assert [len(m.family.stages) for m in (model, build_model(config(LITE)))] == [4, 3]


def test_a_pan_checkpoint_gives_its_trunk_for_training_alone(config):
    weights = model_zoo.get_checkpoint_url("General/pan_rcnn_lite.yaml")
    model = build_model(config(LITE))
    StrictCheckpointer(model).load(weights)
    stem = read_checkpoint(weights)["model"]["backbone.bottom_up.net.conv_stem.weight"]
    assert model.block_fcn.branches[2][0].net.conv_stem.weight.equal(stem)
    assert model.instance_networks.instances[0].net.conv_stem.weight[:, :3].equal(stem)
    on_another_rank = build_model(config(LITE))
    torch.manual_seed(1)
    StrictCheckpointer(on_another_rank).load(weights)
    assert all(map(torch.equal, model.parameters(), on_another_rank.parameters()))
    with pytest.raises(InputError, match="do not fit"):
        load_trained(config(LITE, "MODEL.WEIGHTS", weights))
    with pytest.raises(InputError, match="do not fit"):
        StrictCheckpointer(build_model(config(LITE, "MODEL.TRUNK.NAME", "resnet10t"))).load(weights)


def test_other_weights_do_not_pass_for_a_trunk(config, tmp_path):
    torch.save({"stem.weight": torch.zeros(3)}, tmp_path / "other.pth")
    with pytest.raises(InputError, match="do not fit"):
        StrictCheckpointer(build_model(config(LITE))).load(str(tmp_path / "other.pth"))


def test_a_diverged_loss_names_the_pictures(config, batch):
    model = build_model(config(LITE))
    model.block_fcn.joint[1].bias.data[:] = float("nan")
    with EventStorage(), pytest.raises(FloatingPointError, match=r"0\.png.*4\.png"):
        model(batch)


def test_the_shared_trunk_learns_in_mixed_precision_after_mining(batch):
    cfg = model_zoo.get_config(LITE, trained=True)
    cfg.merge_from_list(["MODEL.CASCADE.PHASES", [[1, ["instances"], 1]], "MODEL.DEVICE", "cpu"])
    model = load_trained(cfg).train()
    with EventStorage(), torch.autocast("cpu"):
        loss = sum(model(batch).values())
    loss.backward()
    assert all(weight.grad is not None for weight in model.instance_networks.shared_parameters())
