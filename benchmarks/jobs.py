"""What a benchmark consists of."""

from collections.abc import Callable
from typing import NamedTuple

from lpsym.engine.meanings import MEANINGS

LPSYM = ("lpsym.api", *(f"lpsym.engine.{place.partition(':')[0]}" for place in MEANINGS.values()))
"""Imports are timed on neither side."""


class Job(NamedTuple):
    title: str
    target: int
    inputs: Callable
    contenders: dict[str, Callable]
    """lpsym first. Each gives its answer, or a function that puts it in the common form once timing has stopped."""


def needs(*modules):
    def mark(contender):
        contender.imports = modules
        return contender

    return mark
