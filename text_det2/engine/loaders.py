"""Training batches: weighted sets, and other sets for each network that takes turns."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import cache
from itertools import count
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, build_detection_train_loader
from detectron2.data.samplers import RepeatFactorTrainingSampler
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.utils.events import get_event_storage
from torch.utils.data import DataLoader

from ..data.mapper import TextMapper
from ..errors import InputError


def _other_sets(cfg: CfgNode) -> dict[str, tuple[str, ...]]:
    model = META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE)
    return model.sets_by_turn(cfg) if hasattr(model, "sets_by_turn") else {}


def training_sets(cfg: CfgNode) -> tuple[str, ...]:
    """The names of all the sets that a run reads for training."""
    others = (name for names in _other_sets(cfg).values() for name in names)
    return tuple(dict.fromkeys([*cfg.DATASETS.TRAIN, *others]))


def build_train_loader(cfg: CfgNode, mapper: Callable[[Any], Any] | None = None) -> Iterable[Any]:
    """Endless batches of the samples of `mapper`, which is `TextMapper(cfg)` by default."""
    mapper = mapper or TextMapper(cfg)
    read = cache(DatasetCatalog.get)  # turns share sets, and labels take seconds to read
    if not (sets := _other_sets(cfg)):
        return _weighted_loader(cfg, mapper, read)
    turn_at = META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE).turn_by_step(cfg)
    # In one order on every rank. A loader's workers start at its first turn.
    loaders = {
        turn: _weighted_loader(cfg, mapper, read, names, turn) for turn, names in sets.items()
    }
    batches = cache(lambda turn: iter(loaders[turn]))
    return (next(batches(turn_at(get_event_storage().iter))) for _ in count())


def _weighted_loader(
    cfg: CfgNode,
    mapper: Callable[[Any], Any],
    read: Callable[[str], Any],
    others: Sequence[str] = (),
    turn: str | None = None,
) -> Iterable[Any]:
    """Of DATASETS.TRAIN by its shares, or of `others`, whose pictures are equally likely."""
    sets, sampler = [read(name) for name in others or cfg.DATASETS.TRAIN], None
    # Given as they are: Detectron2 would drop pictures without text, and fail on generated ones.
    records = [record for dataset in sets for record in dataset]
    if not others and (shares := cfg.DATASETS.TRAIN_SHARES):
        if len(shares) != len(sets):
            raise InputError("DATASETS.TRAIN_SHARES needs one share for each of DATASETS.TRAIN.")
        repeats = [
            torch.full((len(dataset),), share / sum(shares) * len(records) / len(dataset))
            for dataset, share in zip(sets, shares, strict=True)
        ]
        sampler = RepeatFactorTrainingSampler(torch.cat(repeats))
    collator = getattr(META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE), "collator", None)
    loader = build_detection_train_loader(
        cfg,
        deepcopy(mapper),  # its pool would carry pictures from one turn's sets to another's
        dataset=records,
        sampler=sampler,
        # Grouping keeps batching out of the workers, and crops are all of one shape.
        aspect_ratio_grouping=cfg.DATALOADER.ASPECT_RATIO_GROUPING
        and not cfg.INPUT.AUGMENT.CROP_SIZE,
        collate_fn=collator and collator(cfg, turn),
    )
    if isinstance(loader, DataLoader):
        loader.pin_memory = cfg.MODEL.DEVICE.startswith("cuda")
    return loader
