"""That a term has a value at every draw, shown without finding which value.

A sum or a comparison is defined wherever its parts are numbers, so no case is cut along it. Any part that is not
of such a kind is evaluated at every outcome.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from enum import Flag, auto
from typing import NamedTuple

from flint import fmpq

from lpsym.engine.evaluation.arithmetic import ORDERS
from lpsym.engine.evaluation.compiler import compiled
from lpsym.engine.evaluation.samples import Sample
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import FiniteSet, RealInterval, has_unlisted
from lpsym.engine.laws.integrability import are_finite
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers.symbolic import Symbolic
from lpsym.engine.space.allowed_values import with_settings
from lpsym.statements.errors import Undefined
from lpsym.statements.terms import Term, apply, numeral, pairs, unwrapped


class Kinds(Flag):
    """What a term's values can be."""

    CONDITION = auto()
    REAL = auto()
    INFINITE = auto()
    LABEL_OR_TUPLE = auto()
    INTERVAL = auto()
    SET = auto()
    OTHER = auto()
    NUMBER = CONDITION | REAL
    ORDERED = NUMBER | INFINITE
    OUTCOME = ORDERED | LABEL_OR_TUPLE


_SIGNATURES = {
    **dict.fromkeys(("+", "*", "negative", "abs", "floor", "ceil", "exp", "Phi"), (Kinds.NUMBER, Kinds.REAL)),
    **dict.fromkeys(("min", "max"), (Kinds.NUMBER, Kinds.NUMBER)),
    **dict.fromkeys((*ORDERS, "~="), (Kinds.ORDERED, Kinds.CONDITION)),
    **dict.fromkeys(("==", "!="), (Kinds.OUTCOME, Kinds.CONDITION)),
    **dict.fromkeys(("and", "or", "not"), (Kinds.CONDITION, Kinds.CONDITION)),
    "entries": (Kinds.OUTCOME, Kinds.LABEL_OR_TUPLE),
    "interval": (Kinds.ORDERED, Kinds.INTERVAL),
}
"""Words that are defined for all arguments of the first kinds, and then give the second."""


class _Calls(NamedTuple):
    """The calls that a part stands in, outermost first, and the kinds of their arguments."""

    calls: tuple[Term, ...]
    arguments: Mapping[Term, Kinds]

    def around(self, part: Term) -> Term:
        """The part, with those arguments passed to it."""
        for call in reversed(self.calls):
            part = apply("call", apply("function", *unwrapped(call.args[0]).args[:-1], part), *call.args[1:])
        return part


_NO_CALLS = _Calls((), {})


def kinds_of(scope: Scope, term: Term, within: _Calls = _NO_CALLS) -> Kinds:
    """At least the kinds that it takes at some draw. Raises Undefined or Undecided unless it is defined at all."""
    scope.cell.advice.pulse()
    if term in within.arguments:
        return within.arguments[term]
    within = _NO_CALLS if term.locals.isdisjoint(within.arguments) else within
    # A part may be undefined only where the whole does not read it.
    with suppress(Undefined):
        if (kinds := _from_parts(scope, term, within)) is not None:
            return kinds
    whole, found = within.around(term), Kinds(0)
    value = compiled(whole)

    def note(drawn: Scope) -> int:
        nonlocal found
        found |= _kind(value(drawn))
        return 0

    expect(scope, whole.randoms, note)
    return found


def _from_parts(scope: Scope, term: Term, within: _Calls) -> Kinds | None:
    """None if the parts do not show that it is defined."""
    op, args = term.op, term.args

    def kinds(part: Term) -> Kinds:
        return kinds_of(scope, part, within)

    def given(wanted: Kinds, parts: tuple[Term, ...], result: Kinds) -> Kinds | None:
        return result if all(kinds(part) in wanted for part in parts) else None

    if op in _SIGNATURES and not (op in ("min", "max") and len(args) == 1):
        return given(_SIGNATURES[op][0], args, _SIGNATURES[op][1])
    if op == "^" and args[1].op == "number" and args[1].text.isdigit():
        return given(Kinds.NUMBER, args, Kinds.REAL)
    if op in ("/", "mod") and args[0] is not numeral(1):
        return given(Kinds.NUMBER, (args[0], apply("/", numeral(1), args[1])), Kinds.REAL)
    if op == "in" and (domain := kinds(args[1])) in Kinds.INTERVAL | Kinds.SET:
        return given(Kinds.ORDERED if Kinds.INTERVAL in domain else Kinds.OUTCOME, args[:1], Kinds.CONDITION)
    if op == "if":
        return given(Kinds.CONDITION, args[:1], kinds(args[1]) | kinds(args[2]))
    if op == "let":
        return kinds(args[0])
    if op == "call":
        *names, body = unwrapped(args[0]).args
        arguments = {**within.arguments, **dict(zip(names, map(kinds, args[1:]), strict=True))}
        return kinds_of(scope, body, _Calls((*within.calls, term), arguments))
    if op == "at" and not (within.calls or term.randoms):
        return kinds_of(with_settings(scope, pairs(args[1:])), args[0])
    # P and E draw afresh, so an argument that was drawn outside cannot be passed in.
    if op in ("P", "E", "Var") and not any(call.randoms for call in within.calls):
        if op != "P" and not are_finite(apply("entries", *args).randoms):
            return None
        for condition in args[1:]:
            kinds(apply("/", numeral(1), apply("P", condition)))
        return given(Kinds.CONDITION if op == "P" else Kinds.NUMBER, args[:1], Kinds.REAL)
    return None


def _kind(value: Value) -> Kinds:
    if type(value) is tuple:
        return Kinds.LABEL_OR_TUPLE if all(_kind(entry) in Kinds.OUTCOME for entry in value) else Kinds.OTHER
    return Kinds.OTHER if has_unlisted(value) else _BY_TYPE.get(type(value), Kinds.OTHER)


_BY_TYPE: dict[type, Kinds] = {
    bool: Kinds.CONDITION,
    **dict.fromkeys((int, fmpq, Symbolic), Kinds.REAL),
    float: Kinds.INFINITE,
    **dict.fromkeys((str, Sample), Kinds.LABEL_OR_TUPLE),
    RealInterval: Kinds.INTERVAL,
    FiniteSet: Kinds.SET,
}
