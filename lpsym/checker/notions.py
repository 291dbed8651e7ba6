"""Importing this registers the meaning of every word."""

from lpsym.checker import ancillarity, censoring, evidence, sufficiency
from lpsym.model import meaning

__all__ = ["ancillarity", "censoring", "evidence", "meaning", "sufficiency"]
