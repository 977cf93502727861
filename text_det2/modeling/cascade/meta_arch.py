"""`TextCascade`: the four networks as one Detectron2 model."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.utils.events import get_event_storage
from torch import Tensor, nn

from ...config import fields_of, fill_colour
from ...decoding.cascade import CascadeDecoder, Stages
from ...errors import InputError
from ...geometry.polygons import joined_pieces, signed_area
from ..backbone.trunk import build_trunk
from ..divergence import finite_losses
from ..instances import flat_outlines, in_original_picture
from ..weights import TRUNK, check_fit
from .networks import BlockFCN, EnglishClassifier, InstanceNetworks, with_line_channel
from .phases import BLOCKS, ENGLISH, INSTANCES, LINES, Schedule
from .samples import Picture, Sampler
from .steps import TrainingSteps
from .targets import Painter, Word


@META_ARCH_REGISTRY.register()
class TextCascade(nn.Module):
    """Each training step belongs to one of the networks. `steps.schedule` says to which."""

    @configurable
    def __init__(
        self,
        *,
        block_fcn: BlockFCN,
        instance_networks: InstanceNetworks,
        decoder: CascadeDecoder,
        steps: TrainingSteps,
        pixel_mean: Sequence[float],
        pixel_std: Sequence[float],
        input_format: str = "RGB",
        threshold: float = 0.0,
        full_masks: bool = False,
        channels_last: bool = False,
    ) -> None:
        super().__init__()
        self.block_fcn, self.instance_networks = block_fcn, instance_networks
        self.english = EnglishClassifier()
        self.decoder, self.steps = decoder, steps
        # The line's channel goes from -128 to 127, and is then scaled like the others.
        self.register_buffer("pixel_mean", torch.tensor([*pixel_mean, 128.0])[:, None, None], False)
        deviations = torch.tensor([*pixel_std, sum(pixel_std) / 3])
        self.register_buffer("pixel_std", deviations[:, None, None], False)
        self.wants_bgr = input_format == "BGR"
        self.threshold, self.full_masks = threshold, full_masks
        self.memory_format = torch.channels_last if channels_last else torch.contiguous_format
        self.to(memory_format=self.memory_format)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        own = cfg.MODEL.CASCADE
        if own.INSTANCES.CROP_SIZE and not own.BLOCKS.TEXT_HEIGHT:
            raise InputError("MODEL.CASCADE.INSTANCES.CROP_SIZE needs BLOCKS.TEXT_HEIGHT above 0.")
        if any(side % 16 for side in (*own.TRAIN_CROP_SIZE, *own.INSTANCES.CROP_SIZE)):
            raise InputError("The crop sizes in MODEL.CASCADE must be multiples of 16.")
        decoder = CascadeDecoder.from_dict(
            {part.lower(): fields_of(own[part]) for part in ("BLOCKS", "LINES", "INSTANCES")}
            | {"score_weights": own.SCORE_WEIGHTS, "english_threshold": own.ENGLISH_THRESH}
            | {"fill": fill_colour(cfg)}
        )
        trunk = partial(build_trunk, cfg, ShapeSpec(channels=3))
        outputs = 2 if own.BLOCKS.TEXT_HEIGHT else 1
        common = {"skips": own.SKIPS, "init_std": cfg.MODEL.INIT_STD}
        # Detectron2 has seeded NumPy's global state for this rank.
        rng = np.random.default_rng(np.random.randint(2**31))
        painter, crop_size = Painter(**fields_of(own.TARGETS)), tuple(own.TRAIN_CROP_SIZE)
        return {
            "block_fcn": BlockFCN(trunk(), widths=own.BLOCK_WIDTHS, outputs=outputs, **common),
            "instance_networks": InstanceNetworks(
                trunk(),
                widths=own.LINE_WIDTHS,
                outputs=(outputs, 2 if own.QUALITY_RAMP else 1),
                **common,
            ),
            "decoder": decoder,
            "steps": TrainingSteps(
                Schedule.from_config(cfg),
                Sampler(decoder, painter, rng, crop_size, own.CROPS_PER_IMAGE),
                own.SCALE_LOSS_WEIGHTS,
                own.DICE_WEIGHT,
                own.QUALITY_RAMP,
                own.MINED_SHARE,
            ),
            "pixel_mean": cfg.MODEL.PIXEL_MEAN,
            "pixel_std": cfg.MODEL.PIXEL_STD,
            "input_format": cfg.INPUT.FORMAT,
            "threshold": cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST,
            "full_masks": cfg.TEST.FULL_MASKS,
            "channels_last": cfg.MODEL.CHANNELS_LAST,
        }

    @property
    def device(self) -> torch.device:
        return self.pixel_mean.device

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        # Detectron2's checkpointer only warns of weights that do not fit.
        check_fit(self, state_dict)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def with_trunks_from(self, other: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """This model's state, with every trunk taken from the state of a PAN model."""
        state = self.state_dict()
        nets = self.instance_networks
        trunks = {branch[0] for branch in (*self.block_fcn.branches, nets.lines, nets.instances)}
        for prefix in (name for name, module in self.named_modules() if module in trunks):
            for name in self.get_submodule(prefix).state_dict():
                own, given = state.pop(f"{prefix}.{name}"), other.get(TRUNK + name)
                if given is not None:
                    takes_line = own.ndim == 4 and (own.shape[1], given.shape[1]) == (4, 3)
                    state[f"{prefix}.{name}"] = with_line_channel(given) if takes_line else given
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

    def stage(self, turn: str, pixels: Tensor) -> Tensor:
        """One of the decoder's `Stages`, on tensors."""
        outputs = self.logits(turn, pixels)
        outputs = (outputs[0] if turn == BLOCKS else outputs).float()
        if turn in (INSTANCES, ENGLISH) or not self.decoder.blocks.text_height:
            return outputs.sigmoid()
        return torch.cat([outputs[:, :1].sigmoid(), outputs[:, 1:]], dim=1)

    @property
    def stages(self) -> Stages:
        @torch.no_grad()
        def run(turn: str, pixels: np.ndarray) -> np.ndarray:
            return self.stage(turn, self.on_device(pixels)).contiguous().cpu().numpy()

        return Stages(*(partial(run, turn) for turn in Stages._fields))

    def on_device(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self.device)

    def forward(self, batched_inputs: list[dict[str, Any]]) -> Any:
        if self.training:
            found = finite_losses(self._losses, batched_inputs)
            if len(found) == 1:  # Detectron2 would log it only as the total
                get_event_storage().put_scalars(**{k: v.item() for k, v in found.items()})
            return found
        outputs = []
        for record in batched_inputs:
            (image,) = self._padded_images([record])
            words = self.decoder(image, self.stages, self.threshold)
            seen = tuple(record["image"].shape[1:])
            moved = in_original_picture(words, seen, record, self.device, self.full_masks)
            outputs.append({"instances": moved})
        return outputs

    def _padded_images(self, records: list[dict[str, Any]]) -> list[np.ndarray]:
        """(H, W, 3) RGB bytes, all of one size that the block FCN takes."""
        size = np.max([record["image"].shape[1:] for record in records], axis=0)
        size += -size % BlockFCN.size_divisibility
        images = []
        for record in records:
            image = record["image"].permute(1, 2, 0).byte().cpu().numpy()
            image = np.ascontiguousarray(image[..., ::-1] if self.wants_bgr else image)
            below, right = (size - image.shape[:2]).tolist()
            border = (0, below, 0, right, cv2.BORDER_CONSTANT)
            images.append(cv2.copyMakeBorder(image, *border, value=self.decoder.fill))
        return images

    def _pictures(self, records: list[dict[str, Any]]) -> list[Picture]:
        pictures = []
        for record, image in zip(records, self._padded_images(records), strict=True):
            polygons = [joined_pieces(own) for own in flat_outlines(record["instances"])]
            texts = record.get("texts", [None] * len(polygons))
            words = [Word(*own) for own in zip(polygons, texts, strict=True) if signed_area(own[0])]
            regions = record["dont_care"].tensor if "dont_care" in record else torch.zeros(0, 4)
            pictures.append(Picture(image, words, regions.cpu().numpy(), self.decoder.fill))
        return pictures

    def _losses(self, records: list[dict[str, Any]]) -> dict[str, Tensor]:
        trains_filter = self.decoder.english_threshold and ENGLISH in self.steps.schedule.turns
        if trains_filter and "texts" not in records[0]:
            raise InputError(
                "The English classifier needs transcriptions, which this mapper drops. "
                "Use TextTrainer, or set MODEL.CASCADE.ENGLISH_THRESH to 0."
            )
        return self.steps(self, self._pictures(records), get_event_storage().iter)
