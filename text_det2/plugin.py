"""Importing this module puts the models and the data sets in Detectron2's registries."""

from .errors import require_training_stack

require_training_stack()

from . import modeling as modeling  # noqa: E402
from .config.defaults import add_text_config as add_text_config  # noqa: E402
from .data.datasets import register_text_dataset as register_text_dataset  # noqa: E402
from .data.mapper import TextMapper as TextMapper  # noqa: E402
from .data.synthetic import register_synthetic as register_synthetic  # noqa: E402
from .engine.trainer import TextTrainer as TextTrainer  # noqa: E402
from .evaluation.evaluator import TextEvaluator as TextEvaluator  # noqa: E402
