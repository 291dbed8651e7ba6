"""What a benchmark consists of."""

import pkgutil
from collections.abc import Callable
from typing import NamedTuple

import lpsym as lp

_PARTS = ("lpsym.api.", "lpsym.engine.", "lpsym.judge.", "lpsym.kernel.")
_WITH_LIBRARIES = (".search.", "sympy", "plots")
LPSYM = tuple(
    name
    for _, name, _ in pkgutil.walk_packages(lp.__path__, "lpsym.")
    if name.startswith(_PARTS) and not name.endswith("__main__") and not any(x in name for x in _WITH_LIBRARIES)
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
    result = lp.check(claim, **clauses)
    if result.found.checked_by != "kernel":
        raise RuntimeError(f"the kernel did not check this verdict: {result.verdict}")
    return bool(result)


def certified(*quantities):
    """The tuple of their values, as the kernel computes them."""
    result = lp.show(quantities, require_kernel=True)
    if result.verdict != "shown":
        raise RuntimeError(result.reason)
    return result
