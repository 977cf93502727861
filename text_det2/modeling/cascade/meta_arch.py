"""`TextCascade`: the four networks as one Detectron2 model."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self

import torch
from detectron2.config import CfgNode, configurable
from detectron2.engine import HookBase
from detectron2.layers import ShapeSpec
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.utils.events import get_event_storage
from torch import Tensor, nn

from ...config.defaults import check_values, fields_of, fill_colour
from ...errors import InputError
from ...families import Runner
from ...families.cascade import CascadeFamily
from ...families.cascade.family import BLOCKS, ENGLISH, INSTANCES, LINES
from ..backbone.trunk import build_trunk
from ..stages import Stages, array_runner
from ..text_model import TextModel
from ..turns import TakesTurns
from ..weights import TRUNK
from .batches import Batch, Collator, padded_images
from .networks import BlockFCN, EnglishClassifier, InstanceNetworks, with_line_channel
from .phases import Schedule, TrunkRate
from .samples import Sampler, check_transcribed
from .steps import TrainingSteps
from .targets import Painter


def _collator(cfg: CfgNode) -> Collator:
    keys = cfg.MODEL.CASCADE
    family = CascadeFamily.from_options(
        {part.lower(): fields_of(keys[part]) for part in ("BLOCKS", "LINES", "INSTANCES")}
        | {"score_weights": keys.SCORE_WEIGHTS, "english_threshold": keys.ENGLISH_THRESH}
        | {"fill": fill_colour(cfg)}
    )
    painter, crop_size = Painter(**fields_of(keys.TARGETS)), tuple(keys.TRAIN_CROP_SIZE)
    sampler = Sampler(family, painter, crop_size, keys.CROPS_PER_IMAGE)
    return Collator(sampler, keys.MINED_SHARE, cfg.INPUT.FORMAT == "BGR")


@META_ARCH_REGISTRY.register()
class TextCascade(TextModel, TakesTurns):
    """Each training step belongs to one of the networks. `steps.schedule` says to which.

    Args:
        block_fcn, instance_networks: the first network, and the second and third.
        family: what happens between them.
        steps: each network's samples and losses.
        pixel_mean, pixel_std: three values each, in the order of `input_format`.
        threshold: the lowest score kept.
        full_masks, channels_last: as for `PanRCNN`.

    Returns:
        As `PanRCNN` does.
    """

    @configurable
    def __init__(
        self,
        *,
        block_fcn: BlockFCN,
        instance_networks: InstanceNetworks,
        family: CascadeFamily,
        steps: TrainingSteps,
        pixel_mean: Sequence[float],
        pixel_std: Sequence[float],
        input_format: str,
        threshold: float,
        full_masks: bool,
        channels_last: bool,
    ) -> None:
        super().__init__()
        self.block_fcn, self.instance_networks = block_fcn, instance_networks
        self.english = EnglishClassifier()
        self.family, self.steps = family, steps
        # The line's channel goes from -128 to 127, and is then scaled like the others.
        self.register_buffer("pixel_mean", torch.tensor([*pixel_mean, 128.0])[:, None, None], False)
        deviations = torch.tensor([*pixel_std, sum(pixel_std) / 3])
        self.register_buffer("pixel_std", deviations[:, None, None], False)
        self.wants_bgr, self.threshold = input_format == "BGR", threshold
        self.set_up(full_masks, channels_last)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        check_values(cfg)  # its crop sizes may have been set in code, for any trainer
        keys = cfg.MODEL.CASCADE
        if keys.INSTANCES.CROP_SIZE and not keys.BLOCKS.TEXT_HEIGHT:
            raise InputError("MODEL.CASCADE.INSTANCES.CROP_SIZE needs BLOCKS.TEXT_HEIGHT above 0.")
        collator = _collator(cfg)
        trunk = partial(build_trunk, cfg, ShapeSpec(channels=3))
        # Each map's second channel is the text's height, or else IA-CNN's quality.
        outputs = 2 if keys.BLOCKS.TEXT_HEIGHT else 1, 2 if keys.QUALITY_RAMP else 1
        common = {"skips": keys.SKIPS, "init_std": cfg.MODEL.INIT_STD}
        steps = TrainingSteps(Schedule.from_config(cfg), collator, **fields_of(keys, TrainingSteps))
        return super().from_config(cfg) | {
            "block_fcn": BlockFCN(trunk(), keys.BLOCK_WIDTHS, outputs[0], **common),
            "instance_networks": InstanceNetworks(trunk(), keys.LINE_WIDTHS, outputs, **common),
            "family": collator.sampler.family,
            "steps": steps,
            "pixel_mean": cfg.MODEL.PIXEL_MEAN,
            "pixel_std": cfg.MODEL.PIXEL_STD,
            "input_format": cfg.INPUT.FORMAT,
            "threshold": cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST,
        }

    @classmethod
    def collator(cls, cfg: CfgNode, turn: str | None = None) -> Callable[[list[Any]], Batch] | None:
        """Without a `turn` the samples stay a list, since only the step tells whose they are."""
        return partial(_collator(cfg), turn) if turn else None

    @property
    def device(self) -> torch.device:
        return self.pixel_mean.device

    @staticmethod
    def sets_by_turn(cfg: CfgNode) -> dict[str, tuple[str, ...]]:
        sets = {BLOCKS: (), ENGLISH: cfg.DATASETS.TRAIN_ENGLISH}
        turns = Schedule.from_config(cfg).turns
        return {turn: tuple(sets.get(turn, cfg.DATASETS.TRAIN_LINES)) for turn in turns}

    @staticmethod
    def turn_by_step(cfg: CfgNode) -> Callable[[int], str]:
        schedule = Schedule.from_config(cfg)
        if ENGLISH in schedule.turns:
            check_transcribed(cfg.DATASETS.TRAIN_ENGLISH or cfg.DATASETS.TRAIN)
        return schedule.turn

    def training_hooks(self) -> list[HookBase]:
        return [TrunkRate(self.steps.schedule, self.instance_networks.shared_parameters())]

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if self.training and any(name.startswith(TRUNK) for name in state_dict):
            logging.getLogger("detectron2").info("Of an R-CNN's weights, only the trunk is taken.")
            state_dict = self.with_trunks_from(state_dict)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def with_trunks_from(self, other: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """This model's state, with every trunk taken from the state of a PAN model."""
        state = self.state_dict()
        nets = self.instance_networks
        trunks = {branch[0] for branch in (*self.block_fcn.branches, nets.lines, nets.instances)}
        for prefix in (name for name, module in self.named_modules() if module in trunks):
            for name in self.get_submodule(prefix).state_dict():
                shape, given = state.pop(f"{prefix}.{name}").shape, other.get(TRUNK + name)
                if given is not None and given.ndim == 4 and (shape[1], given.shape[1]) == (4, 3):
                    given = with_line_channel(given)
                if given is not None and given.shape == shape:
                    state[f"{prefix}.{name}"] = given
        return state

    def logits(self, turn: str, pixels: Tensor) -> Any:
        """What a turn's network gives for (B, H, W, C) bytes, whose colours are in RGB order."""
        count = 4 if turn == INSTANCES else 3
        inputs = pixels.permute(0, 3, 1, 2)
        if self.wants_bgr:
            inputs = inputs[:, [2, 1, 0, 3][:count]]
        inputs = (inputs.float() - self.pixel_mean[:count]) * (1 / self.pixel_std[:count])
        networks = {
            BLOCKS: self.block_fcn,
            LINES: self.instance_networks.lines,
            INSTANCES: self.instance_networks.instances,
            ENGLISH: self.english,
        }
        if not torch.jit.is_tracing():
            inputs = inputs.contiguous(memory_format=self.memory_format)
        return networks[turn](inputs)

    def run_stage(self, stage: str, pixels: Tensor) -> list[Tensor]:
        outputs = self.logits(stage, pixels)
        outputs = (outputs[0] if stage == BLOCKS else outputs).float()
        if stage in (INSTANCES, ENGLISH) or not self.family.blocks.text_height:
            return [outputs.sigmoid()]
        return [torch.cat([outputs[:, :1].sigmoid(), outputs[:, 1:]], dim=1)]

    @property
    def run(self) -> Runner:
        return array_runner(self.family, self.run_stage, self.device)

    def inference(self, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
        images = (
            padded_images([record], self.wants_bgr, self.family.fill)[0] for record in records
        )
        found = (self.family.look(image, self.run, self.threshold).words for image in images)
        return list(map(self.output, found, records))

    def losses(self, batch: Batch | list[dict[str, Any]]) -> dict[str, Tensor]:
        step, schedule = get_event_storage().iter, self.steps.schedule
        if isinstance(batch, list):
            trains_filter = self.family.english_threshold and ENGLISH in schedule.turns
            if trains_filter and "texts" not in batch[0]:
                raise InputError(
                    "The English classifier needs transcriptions, which this mapper drops. "
                    "Use TextTrainer, or set MODEL.CASCADE.ENGLISH_THRESH to 0."
                )
            batch = self.steps.collator(schedule.turn(step), batch)
        losses = self.steps(self, batch, step)
        if len(losses) == 1:  # Detectron2 would log it only as the total
            get_event_storage().put_scalars(**{name: loss.item() for name, loss in losses.items()})
        return losses


class CascadeStages(Stages):
    family_type = CascadeFamily

    @classmethod
    def of(cls, cfg: CfgNode, model: nn.Module) -> Self | None:
        is_cascade = isinstance(model, TextCascade)
        return cls(model, model.family, BlockFCN.size_divisibility) if is_cascade else None

    def forward(self, stage: str, *inputs: Tensor) -> Sequence[Tensor]:
        return self.model.run_stage(stage, *inputs)
