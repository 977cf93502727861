"""Drawn predictions for TensorBoard."""

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from detectron2.evaluation import inference_context
from detectron2.utils.events import get_event_storage
from torch import nn

from ..data.pictures import page_of
from ..pictures.drawing import draw_outlines
from ..pictures.images import read_image
from ..search.pyramid import find_words, resize
from ..search.sizing import scaled_size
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
                words = find_words(backend, image, backend.settings.threshold)
                drawing = draw_outlines(image, [word.polygon for word in words])
                scale = min(1.0, _LONG_SIDE / max(image.shape[:2]))
                drawing = resize(drawing, *scaled_size(image.shape[1], image.shape[0], scale))
                get_event_storage().put_image(f"{name}/{number}", drawing.transpose(2, 0, 1))
