"""Label formats, all read to and written from one record type."""

from .reading import read_labels
from .records import ImageLabels, Region

__all__ = ["ImageLabels", "Region", "read_labels"]
