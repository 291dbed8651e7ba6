"""P, E, Var and risk."""

from __future__ import annotations

from collections.abc import Callable

from lpsym.algebra.errors import Undecided
from lpsym.algebra.symbolic import Real, over
from lpsym.model.evaluation import conditional, defines, evaluate, numeric
from lpsym.model.integrability import require_integrable
from lpsym.model.laws import chance_of, expect
from lpsym.model.scope import Scope
from lpsym.model.terms import Term, apply, numeral, with_parents
from lpsym.model.truncation import enclosed_chance
from lpsym.model.values import as_real


@defines("P")
def _probability(scope: Scope, event: Term, given: Term | None = None) -> Real:
    holds = conditional(event)
    try:
        return _average(scope, event, given, "P", lambda drawn: int(holds(drawn)))
    except Undecided:
        chance = enclosed_chance(scope, apply("and", given, event) if given else event)
        if chance is None:
            raise
    return scope.cell.divide(chance, evaluate(scope, apply("P", given))) if given else chance


@defines("E")
def _expectation(scope: Scope, variable: Term, given: Term | None = None) -> Real:
    value = numeric(variable)
    mean = _average(scope, variable, given, "E", lambda drawn: as_real(value(drawn)))
    require_integrable(scope, apply("if", given, variable, numeral(0)) if given else variable)
    return mean


@defines("Var")
def _variance(scope: Scope, variable: Term, given: Term | None = None) -> Real:
    value, mean = numeric(variable), _expectation(scope, variable, given)
    return _average(scope, variable, given, "Var", lambda drawn: as_real(value(drawn)) ** 2) - mean * mean


@defines("risk")
def _risk(scope: Scope, rule: Term, loss: Term) -> Real:
    return _expectation(scope, apply("call", loss, rule))


def _average(scope: Scope, term: Term, given: Term | None, role: str, value: Callable[[Scope], Real]) -> Real:
    variables = term.randoms | given.randoms if given else term.randoms
    if term.reads and any(layer.cuts for layer in scope.cell.layers()):
        value = _kept_across_cuts(scope, (role, term), with_parents(term.randoms), value)
    if given is None:
        return expect(scope, variables, value)  # type: ignore[no-any-return]
    holds = conditional(given)
    mass = chance_of(scope, given.randoms, holds)
    return over(expect(scope, variables, lambda drawn: value(drawn) if holds(drawn) else 0), mass)


def _kept_across_cuts(
    scope: Scope, subject: tuple[str, Term], variables: list[Term], value: Callable[[Scope], Real]
) -> Callable[[Scope], Real]:
    """With hundreds of break points, each outcome is settled on a few wide cells, not on every narrow one."""
    token = scope.cell.remember((subject, scope.context, *scope.items()), object)
    return lambda drawn: drawn.cell.remember((token, *[drawn[name] for name in variables]), lambda: value(drawn))
