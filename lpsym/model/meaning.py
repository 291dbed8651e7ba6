"""Importing this registers the meaning of every word that needs no hints."""

from lpsym.model import (
    arithmetic,
    bayes,
    calculus,
    distributions,
    expectation,
    information,
    integrals,
    space,
    stopping,
    tables,
    tuples,
)

__all__ = [
    "arithmetic",
    "bayes",
    "calculus",
    "distributions",
    "expectation",
    "information",
    "integrals",
    "space",
    "stopping",
    "tables",
    "tuples",
]
