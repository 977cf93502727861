"""Training batches: weighted sets, and other sets for each network that takes turns."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, build_detection_train_loader
from detectron2.data.samplers import RepeatFactorTrainingSampler
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.utils.events import get_event_storage

from ..data.mapper import TextMapper
from ..errors import InputError
from ..modeling.turns import TakesTurns


class LoaderByTurn:
    """Gives each step a batch from the loader of the network whose turn it is."""

    def __init__(self, turn_at: Callable[[int], str], loaders: Mapping[str, Iterable[Any]]) -> None:
        self.turn_at, self.loaders = turn_at, loaders

    def __iter__(self) -> Iterator[Any]:
        started: dict[int, Iterator[Any]] = {}
        while True:
            loader = self.loaders[self.turn_at(get_event_storage().iter)]
            if id(loader) not in started:
                started[id(loader)] = iter(loader)
            yield next(started[id(loader)])


def _other_sets(cfg: CfgNode) -> dict[str, tuple[str, ...]]:
    model = META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE)
    return (
        model.sets_by_turn(cfg) if isinstance(model, type) and issubclass(model, TakesTurns) else {}
    )


def training_sets(cfg: CfgNode) -> tuple[str, ...]:
    """The names of all the sets that a run reads for training."""
    others = (name for names in _other_sets(cfg).values() for name in names)
    return tuple(dict.fromkeys([*cfg.DATASETS.TRAIN, *others]))


def build_train_loader(cfg: CfgNode) -> Iterable[Any]:
    if not (sets := _other_sets(cfg)):
        return _weighted_loader(cfg)
    turn_at = META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE).turn_by_step(cfg)
    loaders = {}
    for names in dict.fromkeys(sets.values()):  # in one order on every rank
        part = cfg.clone()
        if names:
            part.defrost()
            part.DATASETS.TRAIN, part.DATASETS.TRAIN_SHARES = names, []
        loaders[names] = _weighted_loader(part)
    return LoaderByTurn(turn_at, {turn: loaders[sets[turn]] for turn in sets})


def _weighted_loader(cfg: CfgNode) -> Iterable[Any]:
    sets = [DatasetCatalog.get(name) for name in cfg.DATASETS.TRAIN]
    # Given as they are: Detectron2 would drop pictures without text, and fail on generated ones.
    records = [record for dataset in sets for record in dataset]
    if not (shares := cfg.DATASETS.TRAIN_SHARES):
        return build_detection_train_loader(cfg, mapper=TextMapper(cfg), dataset=records)
    if len(shares) != len(cfg.DATASETS.TRAIN):
        raise InputError("DATASETS.TRAIN_SHARES needs one share for each of DATASETS.TRAIN.")
    repeats = [
        torch.full((len(dataset),), share / sum(shares) * len(records) / len(dataset))
        for dataset, share in zip(sets, shares, strict=True)
    ]
    sampler = RepeatFactorTrainingSampler(torch.cat(repeats))
    return build_detection_train_loader(
        cfg, mapper=TextMapper(cfg), dataset=records, sampler=sampler
    )
