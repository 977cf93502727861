"""An HTML page that shows where a detector goes wrong."""

from .page import write_report

__all__ = ["write_report"]
