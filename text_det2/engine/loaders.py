"""Training batches: weighted sets, and for the cascade other sets at each network's turn."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, build_detection_train_loader
from detectron2.data.samplers import RepeatFactorTrainingSampler
from detectron2.utils.events import get_event_storage

from ..data.mapper import TextMapper
from ..errors import InputError
from ..modeling import TextCascade
from ..modeling.cascade.phases import BLOCKS, ENGLISH, Schedule


class LoaderByTurn:
    """Gives each step a batch from the loader of the network whose turn it is."""

    def __init__(self, schedule: Schedule, loaders: Mapping[str, Iterable[Any]]) -> None:
        self.schedule, self.loaders = schedule, loaders

    def __iter__(self) -> Iterator[Any]:
        started: dict[int, Iterator[Any]] = {}
        while True:
            loader = self.loaders[self.schedule.turn(get_event_storage().iter)]
            if id(loader) not in started:
                started[id(loader)] = iter(loader)
            yield next(started[id(loader)])


def _other_sets(cfg: CfgNode) -> dict[str, tuple[str, ...]]:
    """For each turn of a cascade, the sets that it trains on, or () for DATASETS.TRAIN."""
    if TextCascade.__name__ != cfg.MODEL.META_ARCHITECTURE:
        return {}
    own = {BLOCKS: (), ENGLISH: cfg.DATASETS.TRAIN_ENGLISH}
    turns = Schedule.from_config(cfg).turns
    return {turn: tuple(own.get(turn, cfg.DATASETS.TRAIN_LINES)) for turn in turns}


def training_sets(cfg: CfgNode) -> tuple[str, ...]:
    """The names of all the sets that a run reads for training."""
    others = (name for names in _other_sets(cfg).values() for name in names)
    return tuple(dict.fromkeys([*cfg.DATASETS.TRAIN, *others]))


def build_train_loader(cfg: CfgNode) -> Iterable[Any]:
    if not (sets := _other_sets(cfg)):
        return _weighted_loader(cfg)
    if ENGLISH in sets:
        _check_transcribed(sets[ENGLISH] or cfg.DATASETS.TRAIN)
    loaders = {}
    for names in dict.fromkeys(sets.values()):  # in one order on every rank
        own = cfg.clone()
        if names:
            own.defrost()
            own.DATASETS.TRAIN, own.DATASETS.TRAIN_SHARES = names, []
        loaders[names] = _weighted_loader(own)
    return LoaderByTurn(Schedule.from_config(cfg), {turn: loaders[sets[turn]] for turn in sets})


def _check_transcribed(names: tuple[str, ...]) -> None:
    if not any(
        "generate" in record or any(own.get("text") for own in record.get("annotations", []))
        for name in names
        for record in DatasetCatalog.get(name)
    ):
        raise InputError(
            f"The English classifier needs transcriptions, and {', '.join(names)} has none. "
            "Change DATASETS.TRAIN_ENGLISH, or take its turns out of MODEL.CASCADE.PHASES."
        )


def _weighted_loader(cfg: CfgNode) -> Iterable[Any]:
    sets = [DatasetCatalog.get(name) for name in cfg.DATASETS.TRAIN]
    # Given as they are: Detectron2 would drop pictures without text, and fail on generated ones.
    records = [record for own in sets for record in own]
    if not (shares := cfg.DATASETS.TRAIN_SHARES):
        return build_detection_train_loader(cfg, mapper=TextMapper(cfg), dataset=records)
    if len(shares) != len(cfg.DATASETS.TRAIN):
        raise InputError("DATASETS.TRAIN_SHARES needs one share for each of DATASETS.TRAIN.")
    repeats = [
        torch.full((len(own),), share / sum(shares) * len(records) / len(own))
        for own, share in zip(sets, shares, strict=True)
    ]
    sampler = RepeatFactorTrainingSampler(torch.cat(repeats))
    return build_detection_train_loader(
        cfg, mapper=TextMapper(cfg), dataset=records, sampler=sampler
    )
