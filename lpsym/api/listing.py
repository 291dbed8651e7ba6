"""The values that an expression can take, and their probabilities."""

from fractions import Fraction
from typing import Any, NamedTuple

from lpsym.api import naming, session
from lpsym.api.numerals import as_label
from lpsym.engine.evaluation.piecewise import piecewise
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.laws.joint import Finite, as_finite, law_of
from lpsym.engine.numbers.factored import Weight, expanded
from lpsym.engine.space.allowed_values import is_discrete
from lpsym.statements.errors import InvalidInput
from lpsym.statements.rationals import read_numeral
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, is_distribution


class Likelihoods(NamedTuple):
    unknowns: list[Term]
    """Those with finitely many values, which head the rows."""
    outcomes: list[Term]
    rows: dict[tuple[Term, ...], list[Term]]


def _laws(term: Term) -> tuple[list[Term], list[tuple[Scope, Finite[Value]]]]:
    if term.locals:
        raise InvalidInput("its values depend on the argument of another function")
    variable = Term("random", [term], naming.UNNAMED) if is_distribution(term) else term
    statement = session.statement_of(Statement(apply("P", apply("==", variable, variable))))
    subject = statement.term.args[0].args[0]

    def listed(case: Scope) -> tuple[Scope, Finite[Value]]:
        law = as_finite(case.cell, law_of(case, subject))
        if law is None:
            raise InvalidInput("its values are not a finite list")
        return case, law

    with session.judge() as judge:
        space = judge.checker.space(statement, statement.term)
        return space.unknowns, space.cases(listed)


def _outcomes(laws: list[tuple[Scope, Finite[Value]]]) -> list[Value]:
    found = list(dict.fromkeys(outcome for _, law in laws for outcome in law.outcomes))
    try:
        return sorted(found)  # type: ignore[type-var]  # Outcomes of different kinds have no order.
    except TypeError:
        return found


def values_of(term: Term) -> list[Term]:
    """At any allowed value of the parameters and constants."""
    return [as_term(outcome) for outcome in _outcomes(_laws(term)[1])]


def members_of(collection: Term) -> list[Term]:
    return list(dict.fromkeys(member for whole in values_of(apply("tuple", collection)) for member in whole.args))


def likelihoods_of(term: Term) -> Likelihoods:
    unknowns, laws = _laws(term)
    outcomes, finite = _outcomes(laws), [name for name in unknowns if is_discrete(name)]
    groups: dict[tuple[Term, ...], list[tuple[Scope, dict[Value, Weight]]]] = {}
    for case, law in laws:
        weights = dict(zip(law.outcomes, law.weights, strict=True))
        groups.setdefault(tuple(as_term(case[name]) for name in finite), []).append((case, weights))
    rows = {
        point: [piecewise(unknowns, [(case, expanded(own.get(x, 0))) for case, own in cases]) for x in outcomes]
        for point, cases in groups.items()
    }
    return Likelihoods(finite, [as_term(outcome) for outcome in outcomes], rows)


def plain(value: Term) -> Any:
    """A quoted value as an int, Fraction, bool, string or tuple."""
    match value.op:
        case "number":
            number = read_numeral(value.text)
            return number if isinstance(number, int) else Fraction(int(number.p), int(number.q))
        case "negative":
            return -plain(value.args[0])
        case "/":
            return Fraction(*map(plain, value.args))
        case "label":
            return as_label(value.text)
        case "true" | "false":
            return value.op == "true"
        case "entries":
            return tuple(map(plain, value.args))
    raise InvalidInput(f"the value {value} is not a fraction, a label or a tuple of them")
