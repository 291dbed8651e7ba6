"""Sums over a range without end, as expectations: f(0) + f(1) + ... is E(f(G)*2^(G + 1)) for a fair geometric G.

The sum of f(k)/k! is e*E(f(N)), for a Poisson count N with mean 1.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from flint import fmpq

from lpsym.engine.evaluation import tuples
from lpsym.engine.evaluation.compiler import Compiled, blamed, compiled
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import WholeNumbers, as_real, as_sequence
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import NONNEGATIVE, Real, total
from lpsym.statements.errors import Undefined
from lpsym.statements.terms import Term, apply, is_endless_range, numeral


def sum_meaning(term: Term) -> Compiled:
    if not _runs_without_end(each := term.args[0]):
        return tuples.sum_meaning(term)
    name, collection, condition, body = each.args
    members_of = compiled(collection)
    rest = _times_factorial(body, name)
    summand, reduced = (
        compiled(apply("if", condition, apply("sum", x) if x.op == "each" else x, numeral(0)))
        for x in (body, rest or body)
    )

    def series(scope: Scope, first: int, step: int) -> Real:
        from lpsym.engine.calculus.series import divergent_sum
        from lpsym.engine.laws.countable import NegativeBinomial, Poisson

        def weighted(cell: Cell, outcome: Value) -> Real:
            k = as_real(outcome)
            return as_real(summand(scope.on(cell).bind(name, first + step * k))) * irrationals.power(cell, 2, k + 1)

        def at_count(cell: Cell, k: Value) -> Real:
            return as_real(reduced(scope.on(cell).bind(name, k))) if cell.holds(as_real(k) - first, NONNEGATIVE) else 0

        try:
            if rest and first >= 0 and step > 0:
                return irrationals.exp(1) * as_mean(Poisson(1).expect(scope.cell, at_count))
            return as_mean(NegativeBinomial(scope.cell, 1, fmpq(1, 2)).expect(scope.cell, weighted))
        except Undefined as error:
            if error.message != divergent_sum().message:
                raise
            raise Undefined("the sum does not converge absolutely") from None

    def run(scope: Scope) -> Real:
        members = members_of(scope)
        if type(members) is not WholeNumbers:
            return total(as_real(summand(scope.bind(name, member))) for member in as_sequence(members))
        if (members.first, members.last) == (-math.inf, math.inf):
            return series(scope, 0, 1) + series(scope, -1, -1)
        return (
            series(scope, int(members.first), 1) if members.last == math.inf else series(scope, int(members.last), -1)
        )

    return blamed(term, run)


def _times_factorial(term: Term, name: Term) -> Term | None:
    """The term times factorial(name), if that cancels a divisor of the whole."""
    if term.op == "/" and (divisor := _over_factorial(term.args[1], name)):
        return apply("/", term.args[0], divisor)
    return _in_a_factor(term, lambda factor: _times_factorial(factor, name))


def _over_factorial(term: Term, name: Term) -> Term | None:
    if term.op == "factorial" and term.args[0] is name:
        return numeral(1)
    return _in_a_factor(term, lambda factor: _over_factorial(factor, name))


def _in_a_factor(term: Term, change: Callable[[Term], Term | None]) -> Term | None:
    """With the change made in the first factor or dividend that allows it."""
    for place, factor in enumerate({"*": term.args, "/": term.args[:1], "negative": term.args}.get(term.op, ())):
        if changed := change(factor):
            return apply(term.op, *term.args[:place], changed, *term.args[place + 1 :])
    return None


def _runs_without_end(each: Term) -> bool:
    return each.op == "each" and (is_endless_range(each.args[1]) or _runs_without_end(each.args[3]))
