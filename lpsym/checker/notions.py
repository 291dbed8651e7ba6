"""Importing this registers the meaning of every word."""

from lpsym.checker import ancillarity, sufficiency
from lpsym.model import meaning

__all__ = ["ancillarity", "meaning", "sufficiency"]
