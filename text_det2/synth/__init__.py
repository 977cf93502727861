"""Seeded pictures of text, with labels."""

from .backgrounds import Photograph
from .generator import Generator

__all__ = ["Generator", "Photograph"]
