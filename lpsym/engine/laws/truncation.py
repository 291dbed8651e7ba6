"""An expectation with no formula: its part on the first outcomes of each count, and a bound on the rest.

The bound is the expectation, over the outcomes left out, of a majorant that does have a formula.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from flint import fmpq

from lpsym.engine.evaluation.compiler import numeric
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import Law, as_real
from lpsym.engine.families import is_countable
from lpsym.engine.laws.countable import Countable
from lpsym.engine.laws.definedness import Kinds, kinds_of
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers.cells import Cell, Split
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.factored import weighted_sum
from lpsym.engine.numbers.symbolic import Real, variables_of
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, is_condition, numeral, unwrapped, with_parents

_MOST_OUTCOMES = 60_000
_LONGEST_HEAD = 2048
_MOST_EFFORT = 2
_ONE = numeral(1)


def enclosed_mean(scope: Scope, term: Term) -> Real | None:
    """None unless the term is about countable variables, and is known to be defined at all their outcomes."""
    counts = [name for name in with_parents(term.randoms) if is_countable(name.args[0])]
    if not counts:
        return None
    longest, scope = min(round(_MOST_OUTCOMES ** (1 / len(counts))), _LONGEST_HEAD), scope.on(scope.cell)
    majorant = _majorant(term)

    def mean(of: Term, cut: Callable[[Law], Law] = lambda law: law) -> Real:
        value = numeric(of)
        return as_real(expect(scope, term.randoms, lambda drawn: as_real(value(drawn)), cut))

    @cache
    def bounds(effort: int) -> tuple[Real, Real]:
        @cache
        def cut(law: Law) -> Law:
            return _head(scope.cell, law, effort, longest) if isinstance(law, Countable) else law

        try:
            inside, outside = mean(term, cut), mean(majorant) - mean(majorant, cut)
        except (Split, Undecided):
            if not effort:
                raise
            # Tighter bounds are asked for later, when the cell can no longer be cut.
            return bounds(effort - 1)
        return (inside if is_condition(term) else inside - outside), inside + outside

    with suppress(Undefined, Undecided):
        if kinds_of(scope, term) in Kinds.NUMBER:
            bounds(0)
            variables = frozenset(layer.variable for layer in scope.cell.layers())
            return Enclosed(lambda effort: bounds(min(effort, _MOST_EFFORT)), variables).value
    return None


def _head(cell: Cell, law: Countable, effort: int, longest: int) -> Law:
    if any(variables_of(x) for x in (law.rate, law.shape)):
        return law.head(min(20 << effort, longest))
    size, enough = 8, 1 - fmpq(1, 2 ** (30 << effort))
    while size < longest and cell.sign(weighted_sum(law.head(size).weights, [1] * size) - enough) < 0:
        size = size * 3 // 2
    return law.head(min(size, longest))


def _majorant(term: Term) -> Term:
    """At least the absolute value, wherever the term is defined."""
    op, args = term.op, term.args
    if is_condition(term) or op == "Phi":
        return _ONE
    if op in ("let", "negative", "abs") or (op == "/" and bool(args[1].randoms) and _is_whole(args[1])):
        return _majorant(args[0])
    if op in ("+", "*", "if") or (op in ("min", "max") and len(args) > 1):
        return apply("*" if op == "*" else "+", *map(_majorant, args[op == "if" :]))
    if op in ("sqrt", "floor", "ceil") or (op == "log" and _is_whole(args[0])):
        return apply("+", _ONE, _majorant(args[0]))
    if _is_whole_power(term):
        return apply("^", _majorant(args[0]), args[1])
    if op == "/":
        return apply("/", _majorant(args[0]), apply("abs", args[1]))
    if op == "call":
        *names, body = unwrapped(args[0]).args
        return apply("call", apply("function", *names, _majorant(body)), *args[1:])
    return apply("abs", term)


def _is_whole_power(term: Term) -> bool:
    return term.op == "^" and _is_whole(term.args[1]) and term.args[1].op == "number"


def _is_whole(term: Term) -> bool:
    """Then it is at least 1 in size, unless it is 0."""
    term = unwrapped(term)
    if term.op == "random":
        return is_countable(term.args[0])
    if term.op == "number":
        return term.text.isdigit()
    return term.op in ("+", "*", "negative") and all(map(_is_whole, term.args))
