"""Picture files as documents of pages: photographs, TIFFs, animations and PDFs alike."""

from .documents import Document, Header
from .opening import open_document, read_header

__all__ = ["Document", "Header", "open_document", "read_header"]
