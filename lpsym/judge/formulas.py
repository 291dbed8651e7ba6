"""The value of a term for every n, as a formula that the kernel has compared with it on every case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lpsym.engine.arguments.as_terms import as_term
from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.kernel import terms as kernel
from lpsym.kernel.argument import following
from lpsym.kernel.cases import Space
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.formulas import Formula, Interval, Number, Variable, Whole, over, slope, variables_of
from lpsym.kernel.functions import at_value
from lpsym.kernel.scopes import Scope
from lpsym.kernel.values import Value, equal
from lpsym.kernel.verdicts import allowed_values
from lpsym.statements.certificate import Certificate, decode, encode
from lpsym.statements.errors import Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, numeral

_MOST_BRANCHES = 12


class Case(NamedTuple):
    scope: Scope
    value: Value
    written: Sequence[tuple[kernel.Term, Term]]
    """The names that have a value on it, each with the term that it stands for."""


def formula(statement: Statement, seconds: float) -> Term:
    """Of what a statement asks to show. Raises Undecided."""
    same = apply("==", statement.term, statement.term)
    claim = read_claim(Certificate(replace(statement, term=apply("E", same)), "proved").fields())
    if claim.model.unknown_words:
        raise Undecided(f"the kernel has no rule for {', '.join(sorted(claim.model.unknown_words))}")
    term, declared = claim.term.args[0].args[0], {each.text: each for each in statement.declarations()}
    try:
        with following(Search([], seconds)):
            space = allowed_values(claim, claim.term)
            written = [(name, declared[name.text]) for name in space.unknowns]

            def visit(case: Scope) -> list[Case]:
                return (
                    _outcomes(case, term, written, declared)
                    if term.randoms
                    else [Case(case, case.value(term), written)]
                )

            return _piecewise([case for own in space.cases("claim", visit) for case in own])
    except KernelError as error:
        raise Undecided(str(error)) from None
    except (OutOfTime, RecursionError):
        raise Undecided("the search for one did not end") from None


def _constructions(term: kernel.Term) -> Iterator[kernel.Term]:
    if term.op in kernel.WORDS and kernel.WORDS[term.op].statistic_of is not None:
        yield term
    elif term.randoms and term.op != "random":
        for arg in term.args:
            yield from _constructions(arg)


def _outcomes(
    case: Scope, term: kernel.Term, written: Sequence[tuple[kernel.Term, Term]], declared: dict[str, Term]
) -> list[Case]:
    """A constructed statistic is written in the totals of its exponential family, by their own names if it has them."""
    from lpsym.kernel.exponential.truncated import family_for

    construction = next(_constructions(term))
    argument = construction.args[kernel.WORDS[construction.op].statistic_of or 0]
    family = family_for(Space.of_parameters(case.restricted(kernel.applied("E", term)), construction), term.randoms)
    counts = [decode(reader.data, declared) for source in family.sources for reader in source.readers()]
    totals = [_weighted_sum(row, counts) for row in family.rows]

    def visit(drawn: Scope) -> Case:
        drawn = drawn.with_values((name, value) for name, value in case.items() if name not in drawn)
        is_named = len(totals) == 1 and drawn.value(argument) == drawn[family.names[0]]
        names = zip(family.names, [decode(argument.data, declared)] if is_named else totals, strict=True)
        return Case(drawn, family.reduced(drawn, term), [*written, *names])

    return family.cases("shown", visit)


def _weighted_sum(weights: Sequence[int], terms: Sequence[Term]) -> Term:
    parts = [x if w == 1 else apply("*", numeral(w), x) for w, x in zip(weights, terms, strict=True) if w]
    return apply("+", *parts) if parts[1:] else parts[0]


def _piecewise(cases: list[Case]) -> Term:
    """The formula of a widest case serves wherever it gives the value. The cases that are left get branches."""
    left = sorted(cases, key=lambda case: -_width(case))
    groups: list[tuple[Term, list[Case]]] = []
    while left:
        if len(groups) == _MOST_BRANCHES:
            raise Undecided("it has too many different formulas")
        own = _formula_on(left[0])
        served = [left[0], *(case for case in left[1:] if _agrees(case, own))]
        groups.append((own, served))
        left = [case for case in left if all(case is not other for other in served)]
    found, later = groups[0]
    for own, served in groups[1:]:
        found, later = apply("if", _telling(served, later), own, found), later + served
    if groups[1:] and not all(_agrees(case, found) for case in cases):
        raise Undecided("its cases cannot be written down")
    return found


def _telling(chosen: list[Case], others: list[Case]) -> Term:
    """A short condition that holds on some cases, and not on the others."""
    shared = [x for x in _conditions(chosen[0]) if all(_value_on(case, x) is True for case in chosen)]

    def parts_them(conditions: list[Term]) -> bool:
        return all(any(_value_on(case, x) is False for x in conditions) for case in others)

    if not parts_them(shared):
        if len(chosen) == 1:
            raise Undecided("its cases cannot be written down")
        return apply("or", *(_telling([case], others) for case in chosen))
    for condition in reversed(shared):
        if parts_them(fewer := [x for x in shared if x is not condition]):
            shared = fewer
    return apply("and", *shared) if shared[1:] else shared[0]


def _width(case: Case) -> int:
    """Each variable counts, and an endless one counts twice."""
    return sum(1 + isinstance(x.interval.high, float) for x in case.scope.variables().values())


def _value_on(case: Case, term: Term) -> Value | None:
    try:
        return case.scope.value(case.scope.context.model.read(encode(term)))
    except KernelError:
        return None


def _agrees(case: Case, term: Term) -> bool:
    try:
        return (value := _value_on(case, term)) is not None and equal(value, case.value)
    except KernelError:
        return False


def _own_variables(case: Case) -> Iterator[tuple[Term, Variable | None, Value]]:
    """Each name's term, the variable that was made for it, and its value."""
    seen: set[Variable] = set()
    for name, term in case.written:
        value = case.scope[name]
        new = variables_of(value) - seen if isinstance(value, Formula) else frozenset()
        seen |= new
        yield term, min(new, key=lambda each: each.age, default=None), value


def _in_names(case: Case, value: Value) -> Term:
    """A name that runs over m*q + r gives q back as (name - r)/m."""
    names: dict[Variable, Term] = {}
    for term, variable, own in _own_variables(case):
        if variable is None or not isinstance(own, Formula):
            continue
        if own != variable.value and isinstance(value, Formula):
            stride = slope(own, variable)
            offset, whole = own - stride * variable.value, Variable(variable.name, _image(own, variable))
            value, variable = at_value(value, variable, over(whole.value - offset, stride)), whole
        names[variable] = term
    return as_term(value, names)


def _image(x: Number, variable: Variable) -> Interval:
    interval = variable.interval
    low, high = (end if isinstance(end, float) else at_value(x, variable, end) for end in (interval.low, interval.high))
    return replace(interval, low=low, high=high)


def _formula_on(case: Case) -> Term:
    found = _in_names(case, case.value)
    if not _agrees(case, found):
        raise Undecided("its value has no formula in the language")
    return found


def _conditions(case: Case) -> Iterator[Term]:
    for term, variable, value in _own_variables(case):
        if variable is None or not isinstance(value, Formula):
            yield apply("==", term, _in_names(case, value))
            continue
        if isinstance(variable, Whole) and isinstance(stride := slope(value, variable), int) and stride > 1:
            remainder = as_term(at_value(value, variable, 0), {})
            yield apply("==", apply("mod", term, numeral(stride)), remainder)
        interval = _image(value, variable)
        for end, relation in (
            (interval.low, ">" + "=" * interval.low_closed),
            (interval.high, "<" + "=" * interval.high_closed),
        ):
            if not isinstance(end, float):
                yield apply(relation, term, _in_names(case, end))
