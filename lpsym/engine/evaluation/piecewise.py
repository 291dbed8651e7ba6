"""A value that is given case by case, as one term."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import RealInterval, as_term
from lpsym.engine.numbers.factored import Weight
from lpsym.engine.numbers.symbolic import Variable, as_symbol
from lpsym.statements.terms import Term, apply

_LONGEST_CHAIN = 24


def piecewise(unknowns: Sequence[Term], cases: Sequence[tuple[Scope, Value | Weight]]) -> Term:
    values = [as_term(value) for _, value in cases]
    if len(set(values)) == 1:
        return values[0]
    regions = [[region_of(name, scope) for name in unknowns] for scope, _ in cases]
    telling = [n for n in range(len(unknowns)) if len({region[n] for region in regions}) > 1]
    if len(telling) == 1 and all(region[telling[0]].op == "==" for region in regions):
        table = {region[telling[0]].args[1]: value for region, value in zip(regions, values, strict=True)}
        if len(table) == len(values):
            return apply("index", apply("lookup", *chain(*table.items())), unknowns[telling[0]])
    groups: dict[Term, dict[Term, None]] = {}
    for value, region in zip(values, regions, strict=True):
        groups.setdefault(value, {})[_joined("and", [region[n] for n in telling])] = None
    return _chain([(_joined("or", list(conditions)), value) for value, conditions in groups.items()])


def _chain(branches: list[tuple[Term, Term]]) -> Term:
    if len(branches) == 1:
        return branches[0][1]
    # A long chain is halved, to stay within the limit on nesting.
    cut = 1 if len(branches) <= _LONGEST_CHAIN else len(branches) // 2
    condition = _joined("or", [condition for condition, _ in branches[:cut]])
    return apply("if", condition, _chain(branches[:cut]), _chain(branches[cut:]))


def _joined(connective: str, conditions: list[Term]) -> Term:
    return apply(connective, *conditions) if len(conditions) > 1 else conditions[0] if conditions else apply("true")


def region_of(name: Term, scope: Scope) -> Term:
    variable = as_symbol(scope[name])
    if not isinstance(variable, Variable) or variable.name is not name:
        return apply("==", name, as_term(scope[name]))
    return apply("in", name, as_term(RealInterval(scope.cell.holding(variable.variables).interval)))
