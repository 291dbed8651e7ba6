"""Importing this registers the meaning of every word."""

from lpsym.checker import (
    admissibility,
    ancillarity,
    censoring,
    comparison,
    dominance,
    estimation,
    evidence,
    minimax,
    sequential,
    sufficiency,
    testing,
)
from lpsym.model import meaning

__all__ = [
    "admissibility",
    "ancillarity",
    "censoring",
    "comparison",
    "dominance",
    "estimation",
    "evidence",
    "meaning",
    "minimax",
    "sequential",
    "sufficiency",
    "testing",
]
