"""The exact probability of an event, which is evaluated at all outcomes at once."""

from __future__ import annotations

from collections.abc import Sequence

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope, conjuncts, truths
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.laws.joint import Finite, expect, law_of_variable, possible
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Factored, weighted_sum
from lpsym.engine.numbers.symbolic import Real, over
from lpsym.engine.tabulation.columns import repeated
from lpsym.engine.tabulation.events import one_row
from lpsym.engine.tabulation.rows import Rows, names_in
from lpsym.engine.tabulation.suitability import drawn_in
from lpsym.engine.tabulation.suprema import Tables
from lpsym.engine.tabulation.sweeps import ranges_of
from lpsym.statements.terms import Term, unwrapped


def probability(scope: Scope, term: Term) -> Real:
    """Raises one of `FAILURES` if it is not to be had in this way."""
    (event, *given), variables = term.args, drawn_in(term)
    mass = possible(scope.cell, _of_all(scope, variables, given)) if given else 1
    return over(_of_all(scope, variables, [*given, event]), mass)


def _of_all(scope: Scope, variables: Sequence[Term], conditions: Sequence[Term]) -> Real:
    table, here = Tables(scope), Rows(1, scope, {})
    counts = table.counts(variables, here)
    outcomes = counts.rows if counts else table.draws(variables, here)[0]
    read = Scope.of(scope.cell, scope.context, ((x, scope[x]) for part in conditions for x in names_in(part, scope)))
    rows = one_row(read, ranges_of(scope.cell)).beside(outcomes)
    inside, still = table.sorted_out(conjuncts(conditions), rows, range(outcomes.size))
    token = scope.cell.remember((*conditions, outcomes, scope.context, *scope.items(), truths(scope.values())), object)

    def holds(cell: Cell, place: int) -> bool:
        return cell.remember((token, place), lambda: table.holds(conditions, {**scope, **outcomes.row(place).fixed}))

    inside += [
        x for x, found in zip(still, Finite(still, [1] * len(still)).values(scope.cell, holds), strict=True) if found
    ]
    if counts:
        for variable in variables:
            law_of_variable(scope, variable)
        chance, *others = {as_real(evaluate(scope, unwrapped(own.args[0]).args[1])) for own in variables}
        if not others:
            bases, ways = (chance, 1 - chance), counts.by_total(inside)
            return weighted_sum([Factored(x, bases, (m, counts.trials - m)) for m, x in ways.items()], [1] * len(ways))
    columns = (
        [repeated(outcomes.columns[variable].at(inside).values(), len(inside)) for variable in variables]
        if inside
        else []
    )
    members = set(zip(*columns, strict=True))
    return as_real(expect(scope, variables, lambda drawn: int(tuple(map(drawn.__getitem__, variables)) in members)))
