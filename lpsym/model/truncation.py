"""A probability with no formula lies between its part on the first outcomes and that plus all the other mass."""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from flint import fmpq

from lpsym.algebra.cells import Cell, Split
from lpsym.algebra.enclosed import Enclosed
from lpsym.algebra.errors import Undecided, Undefined
from lpsym.algebra.symbolic import Real, variables_of
from lpsym.algebra.weights import weighted_sum
from lpsym.model.countable import COUNTABLE, Countable
from lpsym.model.evaluation import conditional, evaluate
from lpsym.model.laws import expect
from lpsym.model.scope import Scope
from lpsym.model.terms import Term, with_parents
from lpsym.model.values import Law
from lpsym.model.vocabulary import RELATIONS

_MOST_OUTCOMES = 60_000
_LONGEST_HEAD = 2048
_MOST_EFFORT = 2
_TOTAL = {*RELATIONS, "and", "or", "not", "if", "+", "*", "negative", "abs", "min", "max", "floor", "ceil", "exp",
          "Phi", "let", "call", "function", "entries", "in", "interval"}  # fmt: skip
"""Words that are defined for all numbers."""


def enclosed_chance(scope: Scope, event: Term) -> Real | None:
    """None unless the event is about countable variables, and is known to be defined at all their outcomes."""
    counts = [name for name in with_parents(event.randoms) if name.args[0].op in COUNTABLE]
    longest, holds = min(round(_MOST_OUTCOMES ** (1 / max(len(counts), 1))), _LONGEST_HEAD), conditional(event)
    scope = scope.on(scope.cell)

    @cache
    def bounds(effort: int) -> tuple[Real, Real]:
        @cache
        def cut(law: Law) -> Law:
            return _head(scope.cell, law, effort, longest) if isinstance(law, Countable) else law

        try:
            inside = expect(scope, event.randoms, lambda drawn: int(holds(drawn)), cut)
            return inside, inside + 1 - expect(scope, event.randoms, lambda _: 1, cut)
        except Split:
            # Bounds are asked for later, when the cell may have been cut already.
            raise Undecided("an event on countable variables changes with the parameters too often") from None

    with suppress(Undefined, Undecided):
        if counts and _is_defined(scope, event):
            expect(scope, event.randoms, lambda _: 0)
            bounds(0)
            variables = frozenset(layer.variable for layer in scope.cell.layers())
            return Enclosed(lambda effort: bounds(min(effort, _MOST_EFFORT)), variables).value
    return None


def _head(cell: Cell, law: Countable, effort: int, longest: int) -> Law:
    if any(variables_of(x) for x in (law.rate, law.shape)):
        return law.head(min(20 << effort, longest))
    size, enough = 8, 1 - fmpq(1, 2 ** (30 << effort))
    while size < longest and cell.sign(weighted_sum(law.head(size).weights, [1] * size) - enough) < 0:
        size = size * 3 // 2
    return law.head(min(size, longest))


def _is_defined(scope: Scope, term: Term) -> bool:
    """On the outcomes that are left out too. Raises Undefined or Undecided where a part is not."""
    if term.op in ("random", "local"):
        return True
    is_total = term.op in _TOTAL
    if term.op in ("/", "mod") and not (term.args[1].randoms or term.args[1].locals):
        is_total = not scope.cell.is_zero(evaluate(scope, term.args[1]))
    if is_total:
        return all(_is_defined(scope, arg) for arg in term.args)
    return not term.locals and expect(scope, term.randoms, lambda drawn: int(evaluate(drawn, term) is None)) == 0
