"""Fine-tuning in one call: a hold-out, training by the clock, a comparison and an export."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from torch import nn

from ..atomic import write_file
from ..config.defaults import default_device
from ..data.dataset_dicts import to_dicts
from ..formats import ImageLabels, Region
from ..layout.direction import directed
from ..metrics import Evaluation, evaluate
from ..metrics.levels import are_transcribed, level_of
from ..pictures.images import Page, read_image
from ..search.pyramid import find_words
from . import timed
from .anchoring import REPLAYED_SHARE, Anchor
from .backend import backend_of, export_model, load_trained, run_config
from .best import Validation, suitable_threshold, write_best
from .hold_out import Split, seen_by, split
from .memory import keep_freed_memory

EXPORT_FOLDER = "export"
_BATCH = 8
_RATE_SHARE = 1 / 3  # of the rate that the starting model was trained at
_SCORING_SHARE, _SCORING_SECONDS = 0.15, 10  # one scoring may take the longer of these
_EXPORT_SECONDS = 5


class Outcome(NamedTuple):
    """`before` and `after` are on the held-out pictures, at the level of the labels."""

    before: Evaluation
    after: Evaluation
    steps: int


def fine_tune(
    cfg: CfgNode,
    records: list[ImageLabels],
    output: Path,
    deadline: float,
    *,
    val: list[ImageLabels] | None = None,
    level: str | None = None,
    specialise: bool = False,
    say: Callable[[str], None] = print,
    tick: Callable[[], None] = lambda: None,
) -> Outcome:
    """Train a model further, and export the better of the two.

    Args:
        cfg: the starting model, with its weights.
        records: labels, with their pictures' paths.
        output: the run's folder.
        deadline: when all is to be done, as `time.monotonic` tells the time.
        val: the pictures to score on. By default some of `records` are held out.
        level: whether the labels are of each "word" or "line". By default they show it.
        specialise: learn these pictures as well as can be, at the cost of all other kinds.
        say, tick: called with what the user should know, and after each picture or step.
    """
    keep_freed_memory()
    cfg = cfg.clone()
    cfg.MODEL.DEVICE, cfg.OUTPUT_DIR = default_device(), str(output)
    sides = split(records, val, seen_by(Path(cfg.MODEL.WEIGHTS).parent))
    say(f"Pictures: {len(sides.fit)} to train on, and {len(sides.held_out)} held out.")
    if val and (known := len(val) - len(sides.held_out)):
        say(f"{known} of --val's are left out, since the starting model was fine-tuned on them.")
    model = load_trained(cfg)
    threshold = cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST
    lowest = min(threshold, cfg.TEST.LOWEST_THRESHOLD) if specialise else threshold

    start, found = timed.clock(), []
    for record in _detect(cfg, model, sides.held_out, lowest):
        found.append(record)
        tick()
        if timed.clock() - start > max(_SCORING_SHARE * (deadline - start), _SCORING_SECONDS):
            break
    reserve = timed.clock() - start + _EXPORT_SECONDS
    if len(truth := sides.held_out[: len(found)]) < len(sides.held_out):
        say(f"There is time to score only {len(truth)} of them. More --minutes would score all.")
    level = level or level_of(records, evaluate(truth, found, threshold=threshold).scene)
    if level == "line":
        say("The labels are lines. The model goes on finding words, which are joined to be scored.")
    else:
        say("The labels are words.")

    def score(found: list[ImageLabels]) -> Evaluation:
        usual = evaluate(truth, found, threshold=threshold, level=level)
        if not specialise or usual.curve is None:  # another threshold would not suit other pictures
            return usual
        return Evaluation(usual.scene, "iou", suitable_threshold(usual.summary()).threshold)

    before = score(found)
    output.mkdir(parents=True, exist_ok=True)
    sides.save(output)
    with _logging_to(output / "log.txt"):
        _configure(cfg, sides, level, specialise)
        write_file(output / "config.yaml", cfg.dump().encode())
        trainer = timed.TimedTrainer(cfg)
        trainer.resume_or_load(resume=False)
        # Not in the config, from which a further round would take a share of a share.
        rate = _RATE_SHARE * cfg.SOLVER.BASE_LR
        trainer.register_hooks([None if specialise else Anchor(trainer.model, rate)])
        steps = trainer.train_until(deadline - reserve, rate, tick)
        tuned = trainer.model.eval()
        after = score([*_detect(cfg, tuned, truth, lowest)])
        tick()
        best, kept = (after, tuned) if after.hmean > before.hmean else (before, model)
        write_best(output, kept, Validation(best.hmean, best.threshold or 0.0))
        export_model(run_config(output), output / EXPORT_FOLDER)
    return Outcome(before, after, steps)


def _detect(
    cfg: CfgNode, model: nn.Module, records: list[ImageLabels], threshold: float
) -> Iterator[ImageLabels]:
    backend = backend_of(cfg, model)
    for record in records:
        image = read_image(Page(Path(str(record.path)), record.page))
        words = directed(find_words(backend, image, threshold))
        regions = [Region(word.polygon, score=word.score, quad=word.quad) for word in words]
        yield ImageLabels(record.name, regions, page=record.page)


def _configure(cfg: CfgNode, sides: Split, level: str, specialise: bool) -> None:
    name = f"fine_tuning_{uuid4().hex[:8]}"
    DatasetCatalog.register(name, partial(_to_learn, sides.fit, level))
    shares = {name: 1.0} if specialise else {name: 1 - REPLAYED_SHARE, "synthetic": REPLAYED_SHARE}
    sets, solver = cfg.DATASETS, cfg.SOLVER
    sets.TRAIN, sets.TRAIN_SHARES = tuple(shares), list(shares.values())
    sets.TEST = sets.TRAIN_LINES = ()
    solver.IMS_PER_BATCH, solver.REFERENCE_WORLD_SIZE = min(solver.IMS_PER_BATCH, _BATCH), 0
    solver.MAX_ITER, solver.STEPS = timed.NOMINAL_STEPS, ()
    solver.FROZEN_NORM = not specialise


def _to_learn(records: list[ImageLabels], level: str) -> list[dict]:
    """A line whose text has no space is a word, and teaches as one."""
    dicts = to_dicts(records, "the training pictures", level)
    if level == "line" and are_transcribed(records):
        for region in chain.from_iterable(picture["annotations"] for picture in dicts):
            region["is_phrase"] = len((region["text"] or "").split()) != 1
    return dicts


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Detectron2's log goes to this file alone."""
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("[%(asctime)s] %(name)s %(levelname)s: %(message)s"))
    loggers = [logging.getLogger(name) for name in ("detectron2", "fvcore")]
    usual = [(logger.handlers, logger.propagate, logger.level) for logger in loggers]
    for logger in loggers:
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        for logger, (handlers, propagate, level) in zip(loggers, usual, strict=True):
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)
        handler.close()
