"""The cascade between its networks: from a block map to blocks, centre lines and words."""

from .family import CascadeFamily as CascadeFamily
