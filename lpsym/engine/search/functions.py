"""Particular functions for arbitrary ones: tables, and formulas that have the declared shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.search.choices import Choices
from lpsym.statements.errors import LpsymError
from lpsym.statements.terms import Term, apply, numeral, unwrapped

ZERO, ONE, TWO = map(numeral, range(3))
_NUMBERS = ("0", "1", "-1", "2", "-2", "3", "1/2", "4", "-3", "5", "10", "-10", "1/10", "100")
_STEPS = ("0", "1", "2", "3", "1/2", "4", "5", "10", "1/10", "100")
_SHARES = ("0", "1", "1/2", "1/3", "2/3", "1/4", "3/4", "1/10", "9/10", "1/100", "99/100")


class Domain:
    """The values that a function may take."""

    def __init__(self, term: Term, scope: Scope) -> None:
        self.term, self._scope = unwrapped(term), scope
        ends = self.term.args if self.term.op in ("interval", "range") else ()
        finite = [None if _is_infinite(end) else end for end in ends] or [None, None]
        self.low, self.high = finite[0], finite[1]
        self.is_interval = self.term.op in ("interval", "reals")
        self.members = list(dict.fromkeys(map(self._plain, self._members())))
        """Some of them, from the simplest on."""

    def _members(self) -> list[Term]:
        if self.term.op == "set":
            return list(self.term.args)
        sizes: Sequence[str] = _SHARES if self.low and self.high else _STEPS if self.low or self.high else _NUMBERS
        if not self.is_interval:
            if self.low and self.high and not self.term.is_closed:
                return [self.low, self.high]
            if self.low and self.high:
                return [apply("min", apply("+", self.low, numeral(step)), self.high) for step in range(8)]
            sizes = tuple(size for size in sizes if "/" not in size)
        left, right = tuple(self.term.text or "[]")
        excluded = {"0": left == "(" if self.low else bool(self.high) and right == ")"}
        excluded["1"] = bool(self.low and self.high) and right == ")"
        return [self.placed(numeral(size)) for size in sizes if not excluded.get(size)]

    def placed(self, size: Term) -> Term:
        """A share of the way between two ends, or a distance from the only one."""
        if self.low and self.high:
            width = self._plain(difference(self.high, self.low))
            return _sum(self.low, size if width is ONE else apply("*", width, size))
        return _sum(self.low, size) if self.low else difference(self.high, size) if self.high else size

    def contains(self, value: Term) -> bool:
        return self.term.is_closed and bool(evaluate(self._scope, apply("in", value, self.term)))

    def _plain(self, term: Term) -> Term:
        with suppress(LpsymError):
            return as_term(evaluate(self._scope, term)) if term.is_closed else term
        return term


def _is_infinite(end: Term) -> bool:
    end = unwrapped(end)
    return end.op == "oo" or (end.op == "negative" and _is_infinite(end.args[0]))


def _sum(left: Term, right: Term) -> Term:
    return right if left is ZERO else left if right is ZERO else apply("+", left, right)


def difference(left: Term, right: Term) -> Term:
    if right.op == "number" and right.text.startswith("-"):
        return _sum(left, numeral(right.text[1:]))
    return left if right is ZERO else _sum(left, apply("negative", right))


def table(arguments: Sequence[Term], keys: Sequence[Term], values: Sequence[Term], domain: Domain) -> Term:
    """A function with these values at these keys, and the commonest of them everywhere else."""
    body = usual = max(values, key=values.count)
    point = Term("entries", arguments) if arguments[1:] else arguments[0]
    if domain.term.op == "reals" and len(keys) > 1 and list(keys) == list(values):
        return apply("function", point, point)
    for key, value in reversed(list(zip(keys, values, strict=True))):
        body = body if value is usual else apply("if", apply("==", point, key), value, body)
    return apply("function", *arguments, body)


class _Formula(NamedTuple):
    of: Callable[[Term], Term]
    shapes: str
    """With a * for each that holds strictly."""
    extent: str
    """Its values are `any`, `positive` or 0, or a `share` in [0, 1]."""


def _logistic(x: Term) -> Term:
    return apply("/", apply("+", ONE, apply("/", x, apply("+", ONE, apply("abs", x)))), TWO)


_FORMULAS = (
    _Formula(lambda x: x, "convex concave increasing*", "any"),
    _Formula(lambda x: apply("^", x, TWO), "convex*", "positive"),
    _Formula(lambda x: apply("abs", x), "convex", "positive"),
    _Formula(lambda x: apply("if", apply(">", x, ZERO), ONE, ZERO), "increasing", "share"),
    _Formula(lambda x: apply("max", x, ZERO), "convex increasing", "positive"),
    _Formula(lambda x: apply("min", apply("abs", x), ONE), "", "share"),
    _Formula(lambda x: apply("^", x, numeral(3)), "increasing", "any"),
    _Formula(lambda x: apply("+", x, apply("^", x, numeral(3))), "increasing*", "any"),
    _Formula(_logistic, "increasing*", "share"),
    _Formula(lambda x: apply("exp", x), "convex* increasing*", "positive"),
    _Formula(lambda x: apply("^", x, numeral(4)), "convex", "positive"),
)
_REFLECTED = {"increasing": "decreasing", "decreasing": "increasing"}
_NEGATED = {**_REFLECTED, "convex": "concave", "concave": "convex"}


def _options(wanted: Sequence[str], domain: Domain) -> list[tuple[_Formula, bool, bool]]:
    """Each formula that has the shapes and fits the domain, with whether its argument and its value change sign."""
    found = []
    for formula in _FORMULAS:
        for is_negated, is_reflected in ((False, False), (True, False), (False, True), (True, True)):
            shapes = set()
            for shape in formula.shapes.split():
                name = shape.removesuffix("*")
                name = _REFLECTED.get(name, name) if is_reflected else name
                name = _NEGATED[name] if is_negated else name
                shapes |= {name, f"strictly {name}" if shape.endswith("*") else name}
            if domain.low and domain.high:
                fits = formula.extent == "share" and not is_negated
            elif domain.low or domain.high:
                fits = formula.extent != "any" and is_negated == bool(domain.high)
            else:
                fits = True
            fits &= domain.is_interval or formula is _FORMULAS[3]
            if fits and shapes >= set(wanted):
                found.append((formula, is_reflected, is_negated))
    return found


def formula(choices: Choices, arguments: Sequence[Term], numeric: Sequence[int], part: Term, domain: Domain) -> Term:
    """A function of the numeric arguments. It has the shapes of `part`, an `arbitrary_value`, or is constant."""
    wanted: dict[int, list[str]] = {}
    for shape in part.args[2:]:
        wanted.setdefault(int(shape.args[0].text) - 1, []).append(shape.text)
    free = [arguments[place] for place in numeric if place not in wanted]
    if not wanted and free:
        wanted[arguments.index(free.pop(choices.one_of([0, *range(len(free))])))] = []
    terms = []
    for place, shapes in wanted.items():
        if not (options := _options(shapes, domain)):
            continue
        own, is_reflected, is_negated = options[min(choices.number(0, len(options) - 1) for _ in range(2))]
        centre = choices.one_of([ZERO, *free, *free, ONE, numeral("1/2"), numeral(-1), TWO])
        term = own.of(difference(centre, arguments[place]) if is_reflected else difference(arguments[place], centre))
        terms.append(apply("negative", term) if is_negated and not (domain.low or domain.high) else term)
    if not terms or (choices.number(0, 7) == 7 and not any(x.text.startswith("strictly") for x in part.args[2:])):
        return apply("function", *arguments, choices.one_of(domain.members[:3]))
    body = Term("+", terms) if terms[1:] else terms[0]
    if not domain.is_interval:
        low, high = sorted((domain.members * 2)[:2], key=lambda member: _size(member, domain))
        body = apply("if", apply(">", body, ZERO), high, low)
    elif domain.low and domain.high:
        body = apply("/", body, numeral(len(terms))) if terms[1:] else body
        is_open = domain.term.text != "[]"
        body = domain.placed(apply("/", apply("+", ONE, body), numeral(3)) if is_open else body)
    elif domain.low or domain.high:
        body = domain.placed(apply("+", ONE, body) if domain.term.text[bool(domain.high)] in "()" else body)
    elif shift := choices.one_of([None, None, None, ONE, numeral(-1), *free]):
        body = apply("+", body, shift) if shift.op == "local" else difference(body, shift)
    return apply("function", *arguments, body)


def _size(member: Term, domain: Domain) -> tuple[Fraction, int]:
    return Fraction(member.text if member.op == "number" else 0), domain.members.index(member)
