"""What a benchmark consists of."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lpsym.engine.arguments.dispatch import FINDERS
from lpsym.engine.meanings import MEANINGS
from lpsym.judge.certifying import with_argument
from lpsym.judge.collector import rare_collections
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement
from lpsym.statements.terms import apply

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


@rare_collections()
def certified(*quantities):
    """Their values, which the engine finds and the kernel then proves, in one certificate."""
    import lpsym as lp

    found = [lp.show(quantity) for quantity in quantities]
    equalities = [apply("==", x.found.statement.term, x.found.value.exact) for x in found]
    with_argument(Certificate(Statement(apply("and", *equalities, apply("true"))), "proved"), math.inf)
    return found
