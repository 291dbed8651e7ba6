"""Sums over a range without end, as expectations: f(0) + f(1) + ... is E(f(G)*2^(G + 1)) for a fair geometric G."""

from __future__ import annotations

import math

from flint import fmpq

from lpsym.engine.evaluation import tuples
from lpsym.engine.evaluation.compiler import Compiled, blamed, compiled
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import WholeNumbers, as_real, as_sequence
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, total
from lpsym.statements.errors import Undefined
from lpsym.statements.terms import Term, apply, is_endless_range, numeral


def sum_meaning(term: Term) -> Compiled:
    if not _runs_without_end(each := term.args[0]):
        return tuples.sum_meaning(term)
    name, collection, condition, body = each.args
    members_of = compiled(collection)
    summand = compiled(apply("if", condition, apply("sum", body) if body.op == "each" else body, numeral(0)))

    def series(scope: Scope, first: int, step: int) -> Real:
        from lpsym.engine.calculus.series import divergent_sum
        from lpsym.engine.laws.countable import NegativeBinomial

        def weighted(cell: Cell, outcome: Value) -> Real:
            k = as_real(outcome)
            return as_real(summand(scope.on(cell).bind(name, first + step * k))) * irrationals.power(cell, 2, k + 1)

        try:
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


def _runs_without_end(each: Term) -> bool:
    return each.op == "each" and (is_endless_range(each.args[1]) or _runs_without_end(each.args[3]))
