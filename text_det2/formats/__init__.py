"""Label formats, all read to and written from one record type."""

from .checking import check_labels
from .layouts import LAYOUTS
from .reading import read_labels
from .records import FRAMES, ImageLabels, Region
from .writing import WRITABLE_FORMATS, write_labels

__all__ = [
    "FRAMES",
    "LAYOUTS",
    "WRITABLE_FORMATS",
    "ImageLabels",
    "Region",
    "check_labels",
    "read_labels",
    "write_labels",
]
