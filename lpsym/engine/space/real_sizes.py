"""Continuous samples of every size. Their theorems give formulas in the size, which is then taken to be real."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeVar

from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import WholeNumbers
from lpsym.engine.families import is_continuous
from lpsym.engine.numbers.cells import Cell, Interval, Split, finite_end
from lpsym.engine.numbers.symbolic import variables_of
from lpsym.engine.space.allowed_values import Space, is_endless
from lpsym.statements.errors import LpsymError, require
from lpsym.statements.terms import Term, subterms

T = TypeVar("T")

_FIRST_SINGLY, _MOST_SINGLY = 2, 40


class _WithRealSizes(Space):
    def __init__(self, space: Space, sizes: Collection[Term]) -> None:
        super().__init__(space.scope, space.unknowns, space.conditions)
        self.sizes = sizes

    def over_endless(
        self, cell: Cell, name: Term, domain: WholeNumbers, onward: Callable[[Cell, Value], list[T]]
    ) -> list[T]:
        """One by one as far as the last cut, and then as an interval with no cut."""
        first = domain.first
        start = first + _FIRST_SINGLY
        while name in self.sizes and isinstance(first, int) and start <= first + _MOST_SINGLY:
            tail = cell.extend(name, Interval(start, math.inf, low_closed=True))
            try:
                beyond = onward(tail, tail.variable.value)
            except Split as split:
                if split.variable is not tail.variable:
                    raise
                if variables_of(cut := finite_end(split.pieces[-1].low)):
                    break
                start = cell.floor(cut) + 1
            else:
                return [found for n in range(first, int(start)) for found in onward(cell, n)] + beyond
        return super().over_endless(cell, name, domain, onward)


def continuous_sizes(term: Term) -> set[Term]:
    """The unknowns with endless domains that give the sizes of its continuous samples."""
    samples = (x.args for x in subterms(term) if x.op == "iid" and any(map(is_continuous, subterms(x.args[0]))))
    return {name for _, size in samples for name in size.reads if is_endless(name)}


def has_no_fault_at_any_size(space: Space, fault_in: Callable[[Scope], object], proposition: Term) -> bool:
    """False shows nothing."""
    sizes = continuous_sizes(proposition)
    if not sizes.isdisjoint(space.unknowns):
        with suppress(LpsymError):
            return bool(_WithRealSizes(space, sizes).cases(lambda case: require(not fault_in(case), "it may be false")))
    return False


def at_large_sizes(space: Space, function: Callable[[Scope], T], term: Term) -> T:
    """On a case in which as many unknowns are free as can be. It need not serve for the other cases."""
    found = _WithRealSizes(space, continuous_sizes(term)).cases(lambda case: (case.cell.depth, function(case)))
    return max(reversed(found), key=lambda pair: pair[0])[1]
