"""The lines that a person would write to work out a claim. They are proposals: the checker proves or drops each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from lpsym.engine.checker import Checker
from lpsym.engine.derivations import reasons
from lpsym.engine.derivations.rewriting import (
    by_bias_and_variance,
    has_long_number,
    integrated,
    is_about_a_model,
    placed,
    quantities_in,
    rewritten,
    size,
    unfolded,
)
from lpsym.engine.derivations.sums import Route, Sums, Workings
from lpsym.engine.derivations.tidying import tidied
from lpsym.engine.evaluation.scope import conjuncts
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.formulas import ZERO, Values, folded, minus, substituted
from lpsym.engine.space.allowed_values import is_discrete
from lpsym.results import Reason
from lpsym.statements.errors import LpsymError
from lpsym.statements.statement import Statement
from lpsym.statements.terms import UNKNOWNS, Term, apply, has_endless_range, is_condition, subterms, unwrapped
from lpsym.statements.vocabulary import RELATIONS

_MOST_CASES = 3
_MOST_TERMS = 9
_MOST_DEFINITIONS = 5
_LONGEST_NUMBER, _LONGEST_MIXTURE, _LONGEST_FORMULA = 40, 70, 10_000
"""In signs and names. A mixture is a line in which several quantities are worked at once."""
_SUBSTITUTIONS = (
    "from the model",
    "the values above",
    "moments of one draw",
    "moments, from the model",
    "the complement",
)
_CONVERSES = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Line(NamedTuple):
    relation: str
    term: Term
    reason: Reason


class Draft(NamedTuple):
    statement: Statement
    """It gives the conditions and the settings."""
    first: Term
    lines: list[Line]
    lead: Reason | None = None
    """A sentence before the lines, of which there may be none."""

    @property
    def end(self) -> Term:
        return self.lines[-1].term if self.lines else self.first

    def then(self, *lines: Line) -> Draft:
        return self._replace(lines=[*self.lines, *lines])


def with_fixed_values(statement: Statement) -> Statement:
    """A condition that fixes a name is a setting."""
    equations = (each.args for each in conjuncts(statement.where) if each.op == "==")
    fixed = {name: value for name, value in equations if name.op in UNKNOWNS and value.is_closed}
    return replace(statement, settings=tuple((fixed | dict(statement.settings)).items()))


def drafts(workings: Workings, part: Term, *, holds: bool) -> Iterator[Draft]:
    """For a part that does not hold, or that is only shown, the lines stop at the values."""
    statement = workings.statement
    for case in [statement] if workings.is_symbolic else _cases(workings.checker, statement, part):
        own, settings = workings if case is statement else type(workings)(workings.checker, case), dict(case.settings)
        if part.op in (*RELATIONS, "proportional") and not all(map(is_condition, part.args)):
            yield from _comparison(own, part, settings, holds=holds and part.op in RELATIONS)
        elif not (holds or part.randoms or is_condition(part)):
            yield from worked(own, placed(part, settings))


def parts_of(claim: Term) -> Iterator[tuple[Term, Values]]:
    """The comparisons and notions that make up a claim. An instance stands for an `all`, and comes with its values."""
    claim = placed(unwrapped(claim) if is_condition(claim) else claim, {})
    match claim.op, claim.args:
        case "and", parts:
            yield from (own for part in parts for own in parts_of(part))
        case "dominates", _:
            yield apply("<=", *risks_in(claim)), {}
        case "all", [each] if each.op == "each":
            name, collection, condition, body = each.args
            if condition.op == "true" and (members := unwrapped(collection)).op in ("range", "set", "entries"):
                instance = substituted(body, {name: members.args[0]})
                inner = parts_of(apply("all", instance) if body.op == "each" else instance)
                yield from ((part, {name: members.args[0], **values}) for part, values in inner)
        case _:
            yield claim, {}


def risks_in(dominance: Term) -> tuple[Term, ...]:
    *rules, loss = dominance.args
    return tuple(apply("risk", rule, loss) for rule in rules)


def _cases(checker: Checker, statement: Statement, term: Term) -> list[Statement]:
    """One for each value of the finite unknowns, if there are few."""
    names = {name for name in term.reads if is_discrete(name)} - dict(statement.settings).keys()
    if not names or not is_about_a_model(term):
        return [statement]
    try:
        space = checker.space(statement, term)
        found = set(
            values := space.cases(lambda case: tuple((x, as_term(case[x])) for x in space.unknowns if x in names))
        )
    except LpsymError:
        return [statement]
    if len(found) > _MOST_CASES:
        return [statement]
    return [replace(statement, settings=(*statement.settings, *own)) for own in dict.fromkeys(values)]


def _comparison(workings: Workings, comparison: Term, settings: Values, *, holds: bool) -> Iterator[Draft]:
    relation, (left, right) = comparison.op, (placed(side, settings) for side in comparison.args)
    if relation in _CONVERSES and is_about_a_model(right) and not is_about_a_model(left):
        relation, left, right = _CONVERSES[relation], right, left
    right = folded(right) if settings else right
    *asides, first = worked(workings, left)
    *others, second = worked(workings, right) if is_about_a_model(right) else [Draft(workings.statement, right, [])]
    if holds and is_about_a_model(second.end):
        others, second = [], second._replace(first=right, lines=[])
    reached, target = first.end, second.end
    difference = minus(reached, target)
    if not holds:
        yield from (*asides, first, *others, second)
    elif reached.op == "arbitrary_value" and relation not in ("==", "~="):
        # The start of a recursion does not show what it depends on.
        bound = _by_extreme(workings, relation, left, target) if left.reads else []
        last = Line(relation, right, reasons.closing(relation, bound[0].term if bound else left, target))
        yield from (*others, second, *asides, first.then(*bound, last))
    elif relation in ("==", "~=") or not difference.reads or is_about_a_model(difference):
        if relation == "==" and len(second.lines) == 1 and all(map(reasons.has_calculus, (reached, target))):
            again = Line("==", target, Reason("rearranging the terms", is_quoted=True))
            yield from (*others, *asides, first.then(again, Line("==", right, second.lines[0].reason)))
            return
        yield from (*others, second, *asides)
        if second.lines and str(reached) == str(target):
            yield first.then(Line(relation, right, Reason("the value above")))
        elif relation == "==" and first.lines and second.lines:
            yield first.then(Line("==", right, Reason("the value above, rearranged")))
        elif relation == "==" and first.lines and not (is_about_a_model(right) or is_about_a_model(reached)):
            yield _straight_to(first, right)
        elif first.lines or second.lines or is_about_a_model(left):
            yield first.then(Line(relation, right, reasons.closing(relation, reached, target)))
    elif sign := _by_factors(workings, relation, difference):
        yield from asides
        if right is not ZERO:
            yield from (first, *others, second)
            first = Draft(workings.statement, minus(left, right), [Line("==", difference, Reason("the values above"))])
        yield first.then(*sign)
    elif is_about_a_model(comparison) or first.lines:
        yield from (*others, second, *asides)
        bound = _by_extreme(workings, relation, left, target)
        closing = reasons.closing(relation, bound[0].term if bound else reached, target)
        is_reached = bound and str(bound[0].term) == str(right) and bound[0].relation == relation
        is_met = bound and second.lines and str(bound[0].term) == str(target)
        last = Line("==", right, Reason("the value above")) if is_met else Line(relation, right, closing)
        yield first.then(*bound) if is_reached else first.then(*bound, last)


def _straight_to(draft: Draft, target: Term) -> Draft:
    """The value is given in the claim's own form, and not first in the checker's."""
    last = draft.lines[-1]
    if (
        (last.reason.terms and is_about_a_model(last.term))
        or last.reason.is_quoted
        or last.reason is reasons.FROM_THE_MODEL
        or (last.reason.template in _SUBSTITUTIONS and last.term.op == "+")
        or reasons.has_calculus(last.term)
        or size(last.term) > _LONGEST_NUMBER
    ):
        return draft.then(Line("==", target, reasons.closing("==", last.term, target)))
    return draft._replace(lines=[*draft.lines[:-1], last._replace(term=target)])


def worked(workings: Workings, term: Term) -> list[Draft]:
    """Definitions, then sums over the outcomes, then their values. Any quantities worked apart come first."""
    draft = Draft(workings.statement, term, [])
    for _ in range(_MOST_DEFINITIONS):
        split = None if workings.statement.is_general else by_bias_and_variance(draft.end)
        # Where the outcomes can be listed, one sum over them is shorter than two.
        if split and (route := workings.by_moments(split) or (Route([]) if workings.is_symbolic else None)):
            return _by_route(workings, _extended(draft, split, Reason("variance plus squared bias")), route)
        if route := workings.route(draft.end):
            return _by_route(workings, draft, route)
        if workings.is_symbolic and len(quantities_in(draft.end)) > 1 and not unfolded(draft.end, names_only=True):
            return _by_route(workings, draft, Route([]))
        if not (found := unfolded(draft.end)):
            break
        draft = _extended(draft, *found)
    if workings.is_symbolic and quantities_in(draft.end) not in ([], [draft.end]):
        return _by_route(workings, draft, Route([]))
    definitions = len(draft.lines)
    for line in _summed(workings, draft.end) if is_about_a_model(draft.end) else ():
        draft = _extended(draft, *line)
    *asides, draft = _apart(workings, draft, definitions)
    if draft.lines or is_about_a_model(term):
        value = workings.value(term) or (workings.by_cases(term) if is_about_a_model(draft.end) else None)
        is_plain = draft.end.reads and not (is_about_a_model(draft.end) or reasons.has_calculus(draft.end))
        if value and not (is_plain and size(value) >= size(draft.end)):
            draft = _extended(draft, _readable(value), reasons.working_out(draft.end))
    elif any(part.op == "each" for part in subterms(term)):
        draft = _extended(draft, _readable(workings.value(term)), Reason("term by term"))
    return [*asides, draft]


def _by_route(workings: Workings, draft: Draft, route: Route) -> list[Draft]:
    """The route's lines, then the values of the quantities that they leave, and then the value of the whole."""
    draft, asides = draft._replace(lead=route.lead), list[Draft]()
    for line in route.lines:
        draft = _extended(draft, *line)
    left, closing = quantities_in(draft.end), route.closing or reasons.working_out(draft.end)
    if route.closing is None and (left != [draft.end] or draft.lines):
        each_worked = {quantity: worked(workings, quantity) for quantity in left}
        asides = [each for own in each_worked.values() for each in own]
        if len(left) == len(asides) == 1 and not (draft.lead and asides[0].lead):
            # One quantity is worked where it stands.
            outer, draft = draft.end, draft._replace(lead=draft.lead or asides[0].lead)
            for step in asides[0].lines:
                draft = _extended(draft, _with_values(outer, {left[0]: step.term}), step.reason)
            return _by_route(workings, draft, Route([], reasons.working_out(draft.end), draft.lead))
        closing = Reason("the values above") if left else closing
    values = {quantity: _readable(workings.value(quantity)) for quantity in left}
    if left and left != [draft.end] and all(values.values()):
        combined = _with_values(draft.end, values)
        if route.closing and combined.op == "+":
            combined = combined.rebuilt(_simplified(workings, addend) for addend in combined.args)
        if size(combined) <= 2 * _LONGEST_MIXTURE and (combined.op == "+" or not route.closing):
            draft, closing = _extended(draft, combined, closing), reasons.working_out(combined)
    value = _readable(workings.value(draft.first))
    is_plain = not (is_about_a_model(draft.end) or reasons.has_calculus(draft.end))
    is_gain = value and not (is_plain and value.reads and size(value) >= size(draft.end))
    return [*asides, _extended(draft, value, closing) if is_gain else draft]


def _with_values(term: Term, values: Mapping[Term, Term | None]) -> Term:
    return rewritten(term, lambda *part: values.get(placed(*part)))


def _simplified(workings: Workings, term: Term) -> Term:
    if term.op == "negative":
        return term.rebuilt([_simplified(workings, term.args[0])])
    value = workings.value(term)
    return value if value and size(value) <= size(term) + 4 and not str(value).startswith("-") else term


def _extended(draft: Draft, term: Term | None, reason: Reason) -> Draft:
    if term is None or term is draft.end or size(term) >= _LONGEST_FORMULA or has_long_number(term):
        return draft
    return draft.then(Line("==", tidied(term), reason))


def _apart(workings: Workings, draft: Draft, definitions: int) -> list[Draft]:
    """Where several quantities would crowd one line, each gets a chain of its own."""
    ends = [draft.first, *(line.term for line in draft.lines)]
    place = next((n for n, end in enumerate(ends[: definitions + 1]) if len(quantities_in(end)) > 1), None)
    if place is None or max(map(size, ends)) <= _LONGEST_MIXTURE:
        return [draft]
    start, each_worked = (
        draft._replace(lines=draft.lines[:place]),
        {x: worked(workings, x) for x in quantities_in(ends[place])},
    )
    values = {quantity: own[-1].end for quantity, own in each_worked.items()}
    if any(map(is_about_a_model, values.values())) or sum(map(size, values.values())) > 2 * _LONGEST_MIXTURE:
        return [start] if any(size(end) > 4 * _LONGEST_MIXTURE for end in ends) or len(values) > 2 else [draft]
    combined = _with_values(start.end, values)
    return [
        *(each for own in each_worked.values() for each in own),
        _extended(start, combined, Reason("the values above")),
    ]


def _summed(workings: Workings, term: Term) -> Iterator[tuple[Term | None, Reason]]:
    """With each P and E as a sum of probabilities, then with those from the model, then as a value."""
    sums: dict[Term, Sums | None] = {}

    def sums_of(quantity: Term, settings: Values) -> Sums | None:
        is_an_aside = quantity.op == "fisher_information" and quantity is not term
        return sums.setdefault(placed(quantity, settings), None if is_an_aside else workings.sums(quantity, settings))

    def in_full(quantity: Term, settings: Values) -> Term | None:
        return found.in_full if (found := sums_of(quantity, settings)) else None

    def value(quantity: Term, settings: Values) -> Term | None:
        found = _readable(workings.value(placed(quantity, settings))) if is_about_a_model(quantity) else None
        return found or in_full(quantity, settings) or integrated(quantity)

    by_outcomes = rewritten(term, lambda *part: found.by_outcomes if (found := sums_of(*part)) else None)
    is_single = all(found is None or found.in_full.op not in ("+", "sum") for found in sums.values())
    # An event that is one outcome already needs no line to say so.
    if size(by_outcomes) > 2 * _LONGEST_MIXTURE or (is_single and sorted(str(by_outcomes)) == sorted(str(term))):
        by_outcomes = term
    yield by_outcomes, Reason("the only outcome that counts") if is_single else reasons.OVER_THE_OUTCOMES
    # The probability of one outcome may have a formula of its own.
    modelled = rewritten(by_outcomes if is_single else term, in_full)
    why = reasons.FROM_THE_MODEL if by_outcomes is not term or is_single else reasons.OVER_THE_OUTCOMES
    yield modelled, replace(why, is_quoted=True) if any(x and x.is_quoted for x in sums.values()) else why
    integrals = rewritten(modelled, lambda quantity, _: integrated(quantity))
    yield integrals, Reason("the density, from the model")
    values = rewritten(term, value)
    if is_about_a_model(modelled):
        left = quantities_in(integrals)
        yield (
            _readable(values),
            reasons.working_out(left[0] if len(left) == 1 else apply("entries", *left or [integrals])),
        )
    elif size(values) < size(modelled):
        is_algebra = any(key.reads & found.in_full.reads for key, found in sums.items() if found)
        is_series = modelled.op == "sum" and has_endless_range(modelled)
        why = Reason("collecting terms" if is_algebra else "arithmetic")
        yield _readable(values), reasons.working_out(modelled) if is_series else why


def _readable(value: Term | None) -> Term | None:
    """A number that fills a line says less than its decimals, and a long polynomial less than the sum it came from."""
    if value is None or is_about_a_model(value):
        return value
    parts = list(subterms(value))
    if any(part.op == "root" for part in parts) or has_long_number(value):
        return None
    is_long = any(len(part.args) > _MOST_TERMS for part in parts) if value.reads else size(value) > _LONGEST_NUMBER
    return None if is_long else value


def _by_factors(workings: Workings, relation: str, difference: Term) -> list[Line]:
    """The difference in factors, if they settle its sign or there is no constant side to compare with."""
    if (factored := _readable(workings.value(difference))) is None:
        return []
    factors = [factor for factor in _factors(factored) if factor.reads]
    squares = [x for x in factors if x.op == "^" and x.args[1].op == "number" and x.args[1].text[-1] in "02468"]
    if not factors:
        reason = "the difference is constant"
    elif len(squares) == len(factors) and relation in ("<=", ">="):
        reason = "a square is not negative"
    elif len(factors) > 1 and all(x in squares or _keeps_its_sign(workings, x) for x in factors):
        # The sign of a sum with an exponential or a logarithm in it is not plain to see.
        is_hidden = any(x.op == "+" and {"exp", "log"} & {y.op for y in subterms(x)} and x.args[2:] for x in factors)
        reason = reasons.BY_ITS_SIGN if is_hidden else "no factor changes sign"
    elif difference.op == "+" and len(difference.args) == 2 and difference.args[1].reads:
        reason = reasons.BY_ITS_SIGN
    else:
        return []
    gathering = Reason("factoring" if len(factors) > 1 or squares else "collecting terms")
    is_gain = len(factors) > 1 or squares or size(factored) < size(difference) - 1
    return [*[Line("==", factored, gathering)] * bool(is_gain), Line(relation, ZERO, Reason(reason))]


def _by_extreme(workings: Workings, relation: str, function: Term, bound: Term) -> list[Line]:
    """Through the least upper or greatest lower bound, if that is a plain number and there is one unknown."""
    if bound.reads or relation == "!=" or len(function.reads) > 1:
        return []
    word, weak, name = ("sup", "<=", "least upper") if "<" in relation else ("inf", ">=", "greatest lower")
    extreme = workings.value(apply(word, function))
    if extreme is None or extreme.reads or workings.value(apply(relation, extreme, bound)) is not apply("true"):
        return []
    within = [x for x in conjuncts(workings.statement.conditions) if x.reads == function.reads]
    unworked = apply(word, function, *([apply("and", *within)] if within[1:] else within))
    return [Line(weak, _readable(extreme) or unworked, Reason(f"its {name} bound"))]


def _factors(term: Term) -> list[Term]:
    return [x for arg in term.args for x in _factors(arg)] if term.op in ("*", "/", "negative") else [term]


def _keeps_its_sign(workings: Workings, factor: Term) -> bool:
    return any(workings.value(apply(relation, factor, ZERO)) is apply("true") for relation in (">=", "<="))
