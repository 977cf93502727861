"""The cascade's decoding: from a block map to blocks, centre lines, instances and words."""

from .decoder import CascadeDecoder, Stages

__all__ = ["CascadeDecoder", "Stages"]
