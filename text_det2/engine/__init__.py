"""Training and evaluation on Detectron2's engine."""

# These fill the registries that configs name.
from .. import modeling as modeling
from ..data import datasets as datasets
from ..data import synthetic as synthetic
