"""Claims, suprema and infima about binomial counts, with the pieces of an interval that bounds settle set aside."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from lpsym.engine.evaluation.compiler import Compiled, conditional, evaluate, from_terms
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_extended
from lpsym.engine.numbers.cells import Extended
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.sup_and_diff import extreme
from lpsym.engine.tabulation.suitability import binomial_events, may_move
from lpsym.statements.terms import Term, parameters_among

if TYPE_CHECKING:
    from lpsym.engine.tabulation.sweeps import Pieces, Sweep

_LEAST_TRIALS = 24
_TOLERANCE = 1e-4


def _sweep(case: Scope, term: Term, direction: int = 1) -> Sweep | None:
    from lpsym.engine.tabulation.suprema import Tables
    from lpsym.engine.tabulation.sweeps import Sweep

    sweep = Sweep(Tables(case), case, term, direction)
    return sweep if sweep.is_possible() and sweep.table.most_trials >= _LEAST_TRIALS else None


def truth_on_cases(proposition: Term) -> Callable[[Scope], bool]:
    """It is false on some case if the proposition is, though perhaps not on all those where that is."""
    if not any(map(may_move, binomial_events(proposition))):
        return conditional(proposition)
    from lpsym.engine.tabulation.sweeps import by_pieces

    def pieces(case: Scope) -> Pieces[bool]:
        return sweep.truth() if (sweep := _sweep(case, proposition)) else []

    return by_pieces(pieces, conditional(proposition))


def has_many_pieces(space: Space, quantity: Term) -> bool:
    """Whether it is like the coverage of a large sample, whose formula changes too often to be worth writing out."""
    if not (parameters_among(quantity.reads) and any(map(may_move, binomial_events(quantity)))):
        return False
    sweeps = space.cases(lambda case: _sweep(case, quantity))
    return any(sweep and sweep.table.moving_events for sweep in sweeps)


def extreme_meaning(term: Term) -> Compiled:
    direction, may_sweep = 1 if term.op == "sup" else -1, bool(binomial_events(term.args[0]))

    def bound(scope: Scope, quantity: Term, *given: Term) -> Extended:
        def height(case: Scope) -> Extended:
            return as_extended(evaluate(case, quantity)) * direction

        def pieces(case: Scope) -> Pieces[Extended]:
            if not (sweep := _sweep(case, quantity, direction)):
                return []
            if not sweep.table.moving_events:
                # One formula then serves all the pieces, which remember it.
                height(case)
            return sweep.highest(_TOLERANCE)[2]

        space = Space.of_parameters(scope, quantity, given=given)
        if not may_sweep or scope.cell.depth:
            return extreme(space, height, direction)
        from lpsym.engine.tabulation.sweeps import by_pieces

        return extreme(space, by_pieces(pieces, height), direction)

    return from_terms(bound)(term)
