"""Drawn predictions for TensorBoard."""

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from detectron2.evaluation import inference_context
from detectron2.utils.events import get_event_storage
from torch import nn

from ..data.pictures import page_of
from ..runtime.images import read_image
from ..runtime.result import TextResult
from ..runtime.search import find_lines, resize
from ..runtime.sizing import scaled_size
from .backend import backend_of

_PICTURES_PER_SET = 3
_LONG_SIDE = 1280


def put_previews(cfg: CfgNode, model: nn.Module) -> None:
    """Draw what `model` finds in the first pictures of each test set."""
    backend = backend_of(cfg, model)
    with inference_context(model):
        for name in cfg.DATASETS.TEST:
            for number, record in enumerate(DatasetCatalog.get(name)[:_PICTURES_PER_SET]):
                image = read_image(page_of(record))
                result = TextResult(image, find_lines(backend, image, backend.settings.threshold))
                scale = min(1.0, _LONG_SIDE / max(result.width, result.height))
                drawing = resize(result.draw(), *scaled_size(result.width, result.height, scale))
                get_event_storage().put_image(f"{name}/{number}", drawing.transpose(2, 0, 1))
