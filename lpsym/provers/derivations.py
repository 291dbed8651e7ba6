"""The lines that a person would write to work out a claim. They are proposals: the checker proves or drops each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lpsym.algebra.errors import LpsymError
from lpsym.checker.rules import Checker
from lpsym.model.quotation import quote
from lpsym.model.space import is_finite
from lpsym.model.statement import Statement
from lpsym.model.terms import Term, apply, subterms, unwrapped
from lpsym.model.vocabulary import RELATIONS
from lpsym.provers.rewriting import ZERO, Values, is_about_a_model, minus, placed, rewritten, size, unfolded
from lpsym.provers.sums import Sums, Workings
from lpsym.results import Reason

_MOST_CASES = 3
_MOST_PARTS = 6
_MOST_DEFINITIONS = 5
_LONGEST_NUMBER, _LONGEST_FORMULA = 40, 10_000
"""In signs and names."""


class Line(NamedTuple):
    relation: str
    term: Term
    reason: Reason


class Draft(NamedTuple):
    statement: Statement
    """It gives the conditions and the settings."""
    first: Term
    lines: list[Line]


def drafts(checker: Checker, statement: Statement, *, holds: bool) -> Iterator[Draft]:
    """For a statement that does not hold, or that is only shown, the lines stop at the values."""
    term = unwrapped(placed(unwrapped(statement.term), {}))
    for part in (term.args if term.op == "and" else (term,))[:_MOST_PARTS]:
        part = placed(unwrapped(part), {})
        for case in _cases(checker, statement, part):
            workings, settings = Workings(checker, case), dict(case.settings)
            if part.op in (*RELATIONS, "proportional"):
                yield from _comparison(workings, part, settings, holds=holds and part.op in RELATIONS)
            elif not holds and not part.randoms:
                yield _worked(workings, placed(part, settings))


def reason_for(step: Term) -> Reason:
    """For a step that the user wrote, from what it changes."""
    left, right = step.args
    if step.op != "==":
        return _closing(step.op, step)
    if (found := unfolded(left)) and found[0] is right:
        return found[1]
    if is_about_a_model(left) != is_about_a_model(right):
        return Reason("sum over the outcomes")
    return Reason("both are the same sum over the outcomes" if is_about_a_model(left) else _simplifying(left))


def _cases(checker: Checker, statement: Statement, term: Term) -> list[Statement]:
    """One for each value of the finite unknowns, if there are few."""
    names = {name for name in term.reads if is_finite(name)} - dict(statement.settings).keys()
    if not names or not is_about_a_model(term):
        return [statement]
    try:
        space = checker.space(statement, term)
        found = set(
            values := space.cases(lambda case: tuple((x, quote(case[x])) for x in space.unknowns if x in names))
        )
    except LpsymError:
        return [statement]
    if len(found) > _MOST_CASES:
        return [statement]
    return [replace(statement, settings=(*statement.settings, *own)) for own in dict.fromkeys(values)]


def _comparison(workings: Workings, comparison: Term, settings: Values, *, holds: bool) -> Iterator[Draft]:
    relation, (left, right) = comparison.op, (placed(side, settings) for side in comparison.args)
    first, second = _worked(workings, left), _worked(workings, right) if is_about_a_model(right) else None
    if not holds:
        yield from filter(None, (first, second))
        return
    reached, target = _end(first), _end(second) if second else right
    sign = _sign_argument(workings, relation, minus(reached, target)) if (reached.reads or target.reads) else None
    if sign:
        yield from filter(None, (first, second))
        values = [Line("==", minus(reached, target), Reason("the values above"))]
        yield Draft(workings.statement, minus(left, right) if target is not ZERO else reached, values + sign)
        return
    if second:
        yield second
    is_value = relation == "==" and is_about_a_model(reached)
    reason = (
        Reason("the value above")
        if second and str(reached) == str(target)
        else _closing(relation, apply("+", reached, target))
    )
    yield first._replace(lines=[*first.lines, Line(relation, right, _evaluating(left) if is_value else reason)])


def _end(draft: Draft) -> Term:
    return draft.lines[-1].term if draft.lines else draft.first


def _worked(workings: Workings, term: Term) -> Draft:
    """Definitions, then sums over the outcomes, then their values."""
    draft = Draft(workings.statement, term, [])

    def add(line: Term | None, reason: Reason) -> None:
        if line is not None and size(line) < _LONGEST_FORMULA:
            draft.lines.append(Line("==", line, reason))

    for _ in range(_MOST_DEFINITIONS):
        if found := unfolded(_end(draft)):
            add(*found)
    defined, sums = _end(draft), dict[tuple[Term, ...], Sums | None]()

    def expanded(quantity: Term, settings: Values, *, in_full: bool) -> Term | None:
        key = (quantity, *settings, *settings.values())
        found = sums[key] = sums[key] if key in sums else workings.sums(quantity, settings)
        return found and (found.in_full if in_full else found.by_outcomes)

    def value(quantity: Term, settings: Values) -> Term | None:
        return _readable(workings.value(placed(quantity, settings))) if is_about_a_model(quantity) else None

    by_outcomes = rewritten(defined, lambda *part: expanded(*part, in_full=False))
    in_full = rewritten(defined, lambda *part: expanded(*part, in_full=True))
    is_single = all(found is None or found.in_full.op not in ("+", "sum") for found in sums.values())
    add(by_outcomes, Reason("the only outcome that counts" if is_single else "sum over the outcomes"))
    if in_full is not defined:
        is_listed = str(by_outcomes) != str(defined)
        add(in_full, Reason("from the model" if is_listed or is_single else "sum over the outcomes"))
    add(
        rewritten(defined, value),
        Reason(_simplifying(in_full)) if not is_about_a_model(in_full) else _evaluating(defined),
    )
    add(
        _readable(workings.value(term)),
        Reason(_simplifying(_end(draft))) if not is_about_a_model(_end(draft)) else _evaluating(term),
    )
    return draft


def _readable(value: Term | None) -> Term | None:
    return value if value is not None and (value.reads or size(value) <= _LONGEST_NUMBER) else None


def _simplifying(term: Term) -> str:
    words = {part.op for part in _written_parts(term)}
    for word, reason in (
        ("sup", "its least upper bound"),
        ("inf", "its greatest lower bound"),
        ("integral", "integrating"),
        ("diff", "differentiating"),
    ):
        if word in words:
            return reason
    return "collecting terms" if term.reads else "arithmetic"


def _written_parts(term: Term) -> Iterator[Term]:
    yield term
    for arg in () if term.text else term.args:
        yield from _written_parts(arg)


def _evaluating(term: Term) -> Reason:
    """For a quantity whose sum is not written out."""
    words = {part.op for part in subterms(term)}
    designs = (part for part in subterms(term) if part.op == "sequential")
    if not words & {"P", "E", "Var"}:
        return Reason("from its definition, exactly")
    if any(len(design.args) == 2 for design in designs):
        return Reason("sum over all paths, with no horizon")
    if words & {"poisson", "geometric", "negative_binomial"}:
        return Reason("summing the series")
    return Reason("sum over the paths" if "sequential" in words else "sum over the outcomes")


def _closing(relation: str, sides: Term) -> Reason:
    if relation == "~=":
        return Reason("to the digits shown")
    finite = tuple(sorted((name for name in sides.reads if is_finite(name)), key=str))
    if finite:
        return Reason("at each allowed " + ", ".join(["{}"] * len(finite)), finite)
    if relation == "==":
        return Reason("rearranging" if sides.reads else "arithmetic")
    return Reason("at every allowed value" if sides.reads else "comparing the numbers")


def _sign_argument(workings: Workings, relation: str, difference: Term) -> list[Line] | None:
    """The difference in factors, and why they settle its sign."""
    if relation in ("==", "~=") or is_about_a_model(difference) or (factored := workings.value(difference)) is None:
        return None
    factors = [factor for factor in _factors(factored) if factor.reads]
    squares = [x for x in factors if x.op == "^" and x.args[1].op == "number" and x.args[1].text[-1] in "02468"]
    if not factors:
        reason = "the difference is constant"
    elif len(squares) == len(factors) and relation in ("<=", ">="):
        reason = "a square is not negative"
    elif len(factors) > 1 and all(x in squares or _keeps_its_sign(workings, x) for x in factors):
        reason = "no factor changes sign"
    else:
        reason = "its sign, at every allowed value"
    return [
        Line("==", factored, Reason("factoring" if len(factors) > 1 or squares else "collecting terms")),
        Line(relation, ZERO, Reason(reason)),
    ]


def _factors(term: Term) -> list[Term]:
    return [x for arg in term.args for x in _factors(arg)] if term.op in ("*", "/", "negative") else [term]


def _keeps_its_sign(workings: Workings, factor: Term) -> bool:
    return any(workings.value(apply(relation, factor, ZERO)) is apply("true") for relation in (">=", "<="))
