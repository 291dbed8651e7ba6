"""Refutations that come from the kernel's closed forms, where the engine could not list the outcomes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from lpsym.engine.arguments.as_terms import as_term
from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.engine.arguments.points import large_numbers
from lpsym.engine.arguments.whole_witnesses import Point, UndefinedAt
from lpsym.judge import certifying, describe
from lpsym.kernel.argument import following
from lpsym.kernel.balls import rational_bounds
from lpsym.kernel.cases import Space
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.formulas import variables_of
from lpsym.kernel.functions import at_value
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term as KernelTerm
from lpsym.kernel.values import as_number
from lpsym.kernel.verdicts import allowed_values, at_witness
from lpsym.results import Quantity, Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError, Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, in_order
from lpsym.statements.vocabulary import RELATIONS

_BITS = 256
_SECONDS_FOR_SIDES = 0.2
_LONGEST_EXACT = 200


def refutation(statement: Statement, find: Callable[[Space], Point | None], seconds: float) -> Result | None:
    """At the point that `find` gives, if the kernel accepts it. An error if it meets an undefined value."""
    claim = read_claim(Certificate(statement, "proved").fields())
    if claim.model.unknown_words:
        return None
    try:
        with following(Search([], seconds)):
            space = allowed_values(claim, claim.term)
            try:
                point = find(space)
            except UndefinedAt as undefined:
                place = ", ".join(f"{name} = {value}" for name, value in _witness(statement, undefined.point))
                return Result(statement, "error", reason=f"{undefined.cause}{f' at {place}' * bool(place)}")
            if point is None:
                return None
            witness = _witness(statement, point)
        certificate = certifying.with_argument(Certificate(statement, "refuted", witness), seconds)
    except (KernelError, OutOfTime, RecursionError, Undecided):
        return None
    result = Result(statement, "refuted", certificate, witness={name.text: value for name, value in witness})
    for kept in (large_numbers(point), []):
        with suppress(KernelError, OutOfTime, LpsymError), following(Search([], _SECONDS_FOR_SIDES)):
            _add_sides(result, statement.term, claim.term, at_witness(space, point, kept))
            break
    return result


def _witness(statement: Statement, point: Point) -> tuple[tuple[Term, Term], ...]:
    values = {name.text: as_term(value, {}) for name, value in point.items()}
    return tuple((name, values[name.text]) for name in in_order(statement.declarations()) if name.text in values)


def _add_sides(result: Result, false: Term, own: KernelTerm, point: Scope) -> None:
    """Of the comparison that is to blame. The kernel's term has the same shape as the statement's."""
    if false.op in ("let", "and"):
        parts = zip(false.args, own.args, strict=True)
        _add_sides(result, *next(pair for pair in parts if not point.truth(pair[1])), point)
    elif false.op == "at":
        _add_sides(result, false.args[0], own.args[0], point.inside(own))
    elif false.op in RELATIONS:
        left, right = (_quantity(point, side) for side in own.args)
        result.comparison, result.sides = false, (left, right)


def _quantity(point: Scope, term: KernelTerm) -> Quantity:
    value = point.number(term)
    bounds = rational_bounds(value, _BITS)
    decimals = bounds and describe.decimal_bounds(*bounds)
    with suppress(KernelError):
        for variable in variables_of(value):
            value = at_value(value, variable, as_number(variable.interval.low))
        exact = as_term(value, {})
        if len(str(exact)) <= _LONGEST_EXACT or not decimals:
            return Quantity(exact, decimals)
    return Quantity(None, decimals)
