"""Picture files as documents of pages: photographs, TIFFs, animations and PDFs alike."""

from .documents import Document, Header
from .opening import count_pages, open_document, read_header

__all__ = ["Document", "Header", "count_pages", "open_document", "read_header"]
