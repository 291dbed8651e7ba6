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
from lpsym.model.terms import Term, apply, is_condition, subterms, unwrapped
from lpsym.model.vocabulary import RELATIONS
from lpsym.provers.rewriting import ZERO, Values, folded, is_about_a_model, minus, placed, rewritten, size, unfolded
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
    term = _opened(statement.term)
    for part in map(_opened, (term.args if term.op == "and" else (term,))[:_MOST_PARTS]):
        if part.op == "dominates":
            part = apply("<=", *risks_in(part))
        for case in _cases(checker, statement, part):
            workings, settings = Workings(checker, case), dict(case.settings)
            if part.op in (*RELATIONS, "proportional"):
                yield from _comparison(workings, part, settings, holds=holds and part.op in RELATIONS)
            elif not (holds or part.randoms or is_condition(part)):
                yield _worked(workings, placed(part, settings))


def risks_in(dominance: Term) -> tuple[Term, ...]:
    *rules, loss = dominance.args
    return tuple(apply("risk", rule, loss) for rule in rules)


def _opened(term: Term) -> Term:
    return placed(unwrapped(term) if is_condition(term) else term, {})


def reason_for(step: Term) -> Reason:
    """For a step that the user wrote, from what it changes."""
    left, right = step.args
    if step.op != "==":
        return _closing(step.op, step) if step.reads or step.op == "~=" else Reason("comparing the values")
    if (found := unfolded(left)) and found[0] is right:
        return found[1]
    if is_about_a_model(left) != is_about_a_model(right):
        return _evaluating(step)
    return Reason("both have the same exact value" if is_about_a_model(left) else _simplifying(left))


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
    right = folded(right) if settings else right
    first = _worked(workings, left)
    second = _worked(workings, right) if is_about_a_model(right) else Draft(workings.statement, right, [])
    reached, target = _end(first), _end(second)
    if not holds:
        yield from (first, second)
    elif relation in ("==", "~=") or not (reached.reads or target.reads) or is_about_a_model(minus(reached, target)):
        if second.lines and str(reached) == str(target):
            reason = Reason("the value above")
        else:
            is_summed = relation == "==" and is_about_a_model(reached)
            reason = _evaluating(left) if is_summed else _closing(relation, minus(reached, target))
        yield second
        yield first._replace(
            lines=[*first.lines, Line(relation, right, reason)]
            * bool(first.lines or second.lines or is_about_a_model(left))
        )
    elif sign := _by_factors(workings, relation, minus(reached, target)):
        if right is not ZERO:
            yield from (first, second)
            values = Line("==", minus(reached, target), Reason("the values above"))
            first = Draft(workings.statement, minus(left, right), [values])
        yield first._replace(lines=[*first.lines, *sign])
    elif is_about_a_model(comparison) or first.lines:
        yield second
        bound = _by_extreme(workings, relation, reached, target)
        closing = _closing(relation, target if bound else minus(reached, target))
        is_reached = bound and str(bound[0].term) == str(right) and bound[0].relation == relation
        yield first._replace(lines=[*first.lines, *bound, *[Line(relation, right, closing)] * (not is_reached)])


def _end(draft: Draft) -> Term:
    return draft.lines[-1].term if draft.lines else draft.first


def _worked(workings: Workings, term: Term) -> Draft:
    """Definitions, then sums over the outcomes, then their values."""
    draft = Draft(workings.statement, term, [])

    def add(line: Term | None, reason: Reason) -> None:
        if line is not None and line is not _end(draft) and size(line) < _LONGEST_FORMULA:
            draft.lines.append(Line("==", line, reason))

    for _ in range(_MOST_DEFINITIONS):
        if found := unfolded(_end(draft)):
            add(*found)
    defined = _end(draft)
    if is_about_a_model(defined):
        for line in _summed(workings, defined):
            add(*line)
    last = _end(draft)
    if draft.lines or is_about_a_model(term):
        reason = _evaluating(last) if is_about_a_model(last) else Reason(_simplifying(last))
        add(_readable(workings.value(term)), reason)
    elif any(part.op == "each" for part in subterms(term)):
        add(_readable(workings.value(term)), Reason("term by term"))
    return draft


def _summed(workings: Workings, term: Term) -> Iterator[tuple[Term, Reason]]:
    """With each P and E as a sum of probabilities, then with those from the model, then as a value."""
    sums: dict[Term, Sums | None] = {}

    def sums_of(quantity: Term, settings: Values) -> Sums | None:
        if (key := placed(quantity, settings)) not in sums:
            is_an_aside = quantity.op == "fisher_information" and quantity is not term
            sums[key] = None if is_an_aside else workings.sums(quantity, settings)
        return sums[key]

    def in_full(quantity: Term, settings: Values) -> Term | None:
        return found.in_full if (found := sums_of(quantity, settings)) else None

    def value(quantity: Term, settings: Values) -> Term | None:
        found = _readable(workings.value(placed(quantity, settings))) if is_about_a_model(quantity) else None
        return found or in_full(quantity, settings)

    by_outcomes = rewritten(term, lambda *part: found.by_outcomes if (found := sums_of(*part)) else None)
    is_single = all(found is None or found.in_full.op not in ("+", "sum") for found in sums.values())
    yield by_outcomes, Reason("the only outcome that counts" if is_single else "sum over the outcomes")
    modelled = rewritten(term, in_full)
    yield modelled, Reason("from the model" if by_outcomes is not term or is_single else "sum over the outcomes")
    is_algebra = any(key.reads & found.in_full.reads for key, found in sums.items() if found)
    added = Reason("collecting terms" if is_algebra else "arithmetic")
    yield rewritten(term, value), _evaluating(modelled) if is_about_a_model(modelled) else added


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
    if finite := tuple(sorted((name for name in term.reads if is_finite(name)), key=str)):
        return Reason("exactly, at each allowed " + ", ".join(["{}"] * len(finite)), finite)
    designs = (part for part in subterms(term) if part.op == "sequential")
    if not words & {"P", "E", "Var"}:
        return Reason("from its definition, exactly")
    if any(len(design.args) == 2 for design in designs):
        return Reason("sum over all paths, with no horizon")
    if words & {"normal", "exponential"}:
        return Reason("integrating against the density")
    if words & {"poisson", "geometric", "negative_binomial"}:
        return Reason("summing the series")
    return Reason("sum over the paths" if "sequential" in words else "sum over the outcomes")


def _closing(relation: str, sides: Term) -> Reason:
    if relation != "~=" and is_about_a_model(sides) and not sides.reads:
        return Reason("from exact bounds")
    if relation == "~=":
        return Reason("to the digits shown")
    finite = tuple(sorted((name for name in sides.reads if is_finite(name)), key=str))
    if finite:
        return Reason("at each allowed " + ", ".join(["{}"] * len(finite)), finite)
    if relation == "==":
        return Reason("rearranging" if sides.reads else "arithmetic")
    return Reason("at every allowed value" if sides.reads else "comparing the numbers")


def _by_factors(workings: Workings, relation: str, difference: Term) -> list[Line]:
    """The difference in factors, if they settle its sign or there is no constant side to compare with."""
    if (factored := workings.value(difference)) is None:
        return []
    factors = [factor for factor in _factors(factored) if factor.reads]
    squares = [x for x in factors if x.op == "^" and x.args[1].op == "number" and x.args[1].text[-1] in "02468"]
    if not factors:
        reason = "the difference is constant"
    elif len(squares) == len(factors) and relation in ("<=", ">="):
        reason = "a square is not negative"
    elif len(factors) > 1 and all(x in squares or _keeps_its_sign(workings, x) for x in factors):
        reason = "no factor changes sign"
    elif difference.op == "+" and len(difference.args) == 2 and difference.args[1].reads:
        reason = "its sign, at every allowed value"
    else:
        return []
    gathering = Reason("factoring" if len(factors) > 1 or squares else "collecting terms")
    return [Line("==", factored, gathering), Line(relation, ZERO, Reason(reason))]


def _by_extreme(workings: Workings, relation: str, function: Term, bound: Term) -> list[Line]:
    """Through the least upper or greatest lower bound, if that is a plain number."""
    if bound.reads or relation == "!=":
        return []
    word, weak, name = ("sup", "<=", "least upper") if "<" in relation else ("inf", ">=", "greatest lower")
    extreme = _readable(workings.value(apply(word, function)))
    if extreme is None or extreme.reads or workings.value(apply(relation, extreme, bound)) is not apply("true"):
        return []
    return [Line(weak, extreme, Reason(f"its {name} bound"))]


def _factors(term: Term) -> list[Term]:
    return [x for arg in term.args for x in _factors(arg)] if term.op in ("*", "/", "negative") else [term]


def _keeps_its_sign(workings: Workings, factor: Term) -> bool:
    return any(workings.value(apply(relation, factor, ZERO)) is apply("true") for relation in (">=", "<="))
