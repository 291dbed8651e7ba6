"""What a benchmark consists of."""

from collections.abc import Callable
from typing import NamedTuple

from lpsym.engine.arguments.dispatch import FINDERS
from lpsym.engine.meanings import MEANINGS

LPSYM = (
    "lpsym.api",
    *(f"lpsym.engine.{place.partition(':')[0]}" for place in MEANINGS.values()),
    *(f"lpsym.engine.arguments.{module}" for module in FINDERS.values()),
)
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


def decided(claim, **clauses):
    """Whether a claim holds, by a verdict that the kernel has checked."""
    import lpsym as lp

    result = lp.check(claim, **clauses)
    if result.found.checked_by != "kernel":
        raise RuntimeError(f"the kernel did not check this verdict: {result.verdict}")
    return bool(result)


def certified(*quantities):
    """The tuple of their values, as the kernel computes them."""
    import lpsym as lp

    result = lp.show(quantities, require_kernel=True)
    if result.verdict != "shown":
        raise RuntimeError(result.reason)
    return result
