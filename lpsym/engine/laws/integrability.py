"""Expectations over several draws are taken one draw at a time, which is right only if they converge absolutely."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache

from lpsym.engine.evaluation.compiler import numeric
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_real, has_unlisted
from lpsym.engine.families import is_continuous, is_countable
from lpsym.engine.laws.joint import expect, law_of_variable
from lpsym.engine.numbers.irrationals import NormalCdf
from lpsym.engine.numbers.symbolic import Real, Symbol, by_monomial, integer_power, over, parts, symbols_of, total
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, horizon_of, subterms, unwrapped, with_parents

_FINITE_NUMBERS = ("number", "constant", "parameter", "random", "+", "*", "/", "^", "floor", "ceil", "len")
"""Words whose value is never oo."""


def _may_be_infinite(distribution: Term) -> bool:
    """False only if this word adds finitely many outcomes to those of its arguments."""
    if distribution.op in ("sequential", "process"):
        return (most := horizon_of(distribution)) is None or unwrapped(most).op not in _FINITE_NUMBERS
    return distribution.op == "open" or is_countable(distribution) or is_continuous(distribution)


@lru_cache(maxsize=1024)
def are_finite(variables: frozenset[Term]) -> bool:
    """True only if they have finitely many outcomes, whatever the unknowns are."""
    return not any(map(_may_be_infinite, subterms(*variables)))


def _is_iterated(scope: Scope, variables: frozenset[Term]) -> bool:
    first, *others = with_parents(variables)
    return bool(others) or law_of_variable(scope, first).is_iterated


def require_integrable(scope: Scope, term: Term) -> None:
    """Otherwise an inner draw could cancel what diverges, as a fair sign does in the St Petersburg game."""
    if are_finite(term.randoms) or not _is_iterated(scope, term.randoms):
        return
    variables, value = term.randoms, numeric(term)

    def is_drawn(symbol: Symbol) -> bool:
        return has_unlisted(symbol.value) or any(variable.depth > scope.cell.depth for variable in symbol.variables)

    def squares(drawn: Scope) -> Real:
        """Of the terms, less their bounded factors. No cut is needed to find these, as it is for an absolute value."""
        above, below = parts(as_real(value(drawn)))
        symbols = [symbol for symbol in symbols_of([above]) if is_drawn(symbol)]
        bases = [1 if isinstance(symbol, NormalCdf) else symbol.value**2 for symbol in symbols]
        terms = (math.prod(map(integer_power, bases, powers)) for powers in by_monomial(above, symbols))
        return over(total(terms), below * below)

    with suppress(Undefined, Undecided):
        expect(scope, variables, squares)
        return
    try:
        expect(scope, variables, lambda drawn: drawn.cell.absolute(as_real(value(drawn))))
    except Undecided:
        raise Undecided("it is not known whether an expectation converges absolutely") from None
