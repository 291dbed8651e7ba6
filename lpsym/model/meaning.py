"""Importing this registers the meaning of every word that needs no hints."""

from lpsym.model import arithmetic, calculus, distributions, expectation, space, stopping, tables, tuples

__all__ = ["arithmetic", "calculus", "distributions", "expectation", "space", "stopping", "tables", "tuples"]
