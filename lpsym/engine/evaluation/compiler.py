"""Terms compiled to functions of a scope. `lpsym.engine.meanings` says where each word's meaning is."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from operator import itemgetter
from typing import TypeAlias, TypeVar, cast

from flint import fmpq

from lpsym.engine.evaluation.scope import Context, Scope, Value, least_cell, linked, truths
from lpsym.engine.evaluation.values import Law, as_condition, as_number
from lpsym.engine.families import is_continuous
from lpsym.engine.meanings import MEANINGS
from lpsym.engine.numbers.intervals import Number
from lpsym.engine.numbers.symbolic import Symbolic
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput
from lpsym.statements.rationals import bits, read_numeral, within_digits
from lpsym.statements.terms import Term, in_order, subterms, unwrapped
from lpsym.statements.vocabulary import RELATIONS

T = TypeVar("T")
Compiled: TypeAlias = Callable[[Scope], Value]
Meaning: TypeAlias = Callable[[Term], Compiled]
"""Compiles the terms of one word."""

_NUMERIC = {"number", "+", "*", "/", "^", "len", "count", "P", "E", "Var"}
_THEOREMS = "lpsym.engine.continuous.meanings"
CONSTRUCTIONS = ("unbiased_estimator", "rao_blackwell")
_WITH_THEOREMS = {
    "P", "E", "Var", "risk", "sufficient", "minimal_sufficient", "complete", "ancillary", "independent", "umvue",
    "estimable", *CONSTRUCTIONS,
}  # fmt: skip
"""For continuous draws, these are tried by `_THEOREMS` before their ordinary meanings."""
_CONDITIONS = {*RELATIONS, "and", "or", "not", "in"}


def from_values(function: Callable[..., Value]) -> Meaning:
    """From a function of the cell and the values of the arguments."""
    return lambda term: blamed(term, _applied(function, [compiled(arg) for arg in term.args]))


def from_values_remembered(function: Callable[..., Value]) -> Meaning:
    """The same, where the result is worth remembering."""
    return lambda term: remembered(term, from_values(function)(term))


def from_terms(function: Callable[..., Value]) -> Meaning:
    """From a function of the scope and the arguments as terms. Its results are remembered."""
    return lambda term: remembered(term, blamed(term, lambda scope: function(scope, *term.args)))


def _applied(function: Callable[..., Value], parts: list[Compiled]) -> Compiled:
    """One or two arguments are written out, which halves the cost of a call in an inner loop."""
    match parts:
        case [only]:
            return lambda scope: function(scope.cell, only(scope))
        case [first, second]:
            return lambda scope: function(scope.cell, first(scope), second(scope))
    return lambda scope: function(scope.cell, *[part(scope) for part in parts])


@cache
def meaning_of(op: str) -> Meaning:
    """Its module is loaded at the first use of a word, which keeps start-up short."""
    module, name = MEANINGS[op].split(":")
    meaning: Meaning = getattr(import_module(f"lpsym.engine.{module}"), name)
    return meaning


def evaluate(scope: Scope, term: Term) -> Value:
    return compiled(term)(scope)


def compiled(term: Term) -> Compiled:
    if term.compiled is None:
        if term.op not in MEANINGS:
            raise InvalidInput(f"{term} is only a part of a declaration or a statement: it has no value", term)
        run = meaning_of(term.op)(term)
        if term.op in _WITH_THEOREMS and has_continuous_draws(term):
            run = import_module(_THEOREMS).with_theorems(term, run)
        term.compiled = _once(run) if term.is_closed and term.args else run
    found: Compiled = term.compiled
    return found


def has_continuous_draws(term: Term) -> bool:
    return any(_may_be_continuous(variable) for arg in term.args for variable in arg.randoms)


@lru_cache(maxsize=1024)
def _may_be_continuous(variable: Term) -> bool:
    return any(map(is_continuous, subterms(variable)))


def constructed(scope: Scope, term: Term) -> Term:
    """A statistic that a word constructs from continuous draws, as a formula in them."""
    found: Term = import_module(_THEOREMS).construction(term)(scope)
    return found


def _once(run: Compiled) -> Compiled:
    """A closed term has one value. It is kept with the term, unless it rests on hints or holds a cell."""
    kept: list[Value] = []

    def first_or_kept(scope: Scope) -> Value:
        if kept:
            return kept[0]
        mark = len(scope.cell.advice.record)
        value = run(scope)
        if len(scope.cell.advice.record) == mark and not isinstance(value, Law):
            kept.append(value)
        return value

    return first_or_kept


def numeric(term: Term) -> Callable[[Scope], Number]:
    """Compiled, with a check that the value is a number where that is not plain."""
    run = compiled(term)
    if term.op in _NUMERIC:
        return cast("Callable[[Scope], Number]", run)
    return blamed(term, lambda scope: as_number(run(scope)))


def conditional(term: Term) -> Callable[[Scope], bool]:
    run = compiled(term)
    if term.op in _CONDITIONS:
        return cast("Callable[[Scope], bool]", run)
    return blamed(term, lambda scope: as_condition(run(scope)))


def blamed(term: Term, run: Callable[[Scope], T]) -> Callable[[Scope], T]:
    """Name the term in an error that names none yet."""

    def blaming(scope: Scope) -> T:
        try:
            return run(scope)
        except InvalidInput as error:
            error.term = error.term or term
            raise

    return blaming


def remembered(
    term: Term, run: Callable[[Scope], T], *, without: frozenset[Term] = frozenset()
) -> Callable[[Scope], T]:
    """Run once for each set of values of the free names, in a scope that has those alone."""
    own = (*in_order(term.reads), *in_order(term.locals), *in_order(term.randoms - without))
    token = object()

    def recall(scope: Scope) -> T:
        names, context = own, _NO_CONTEXT
        if term.binds:
            unknowns, conditions = linked(term.bound, scope.context.conditions, ("parameter",))
            names = (*own, *(name for name in unknowns if name.op == "constant"))
            context = Context(conditions, scope.context.principles, (), scope.context.showing, scope.context.axioms)
        values = [scope[name] for name in names]
        cell = least_cell(scope.cell, values)
        key = (token, *values, truths(values), context if term.binds else None)
        return cell.remember(key, lambda: run(Scope.of(cell, context, zip(names, values, strict=True))))

    return recall


_NO_CONTEXT = Context()


def function_of(scope: Scope, function: Term) -> Callable[..., Value]:
    """A function of the language as a Python one, which must not be called from within itself."""
    *names, body = unwrapped(function).args
    run, inner = compiled(body), scope.on(scope.cell)

    def call(*values: Value) -> Value:
        inner.update(zip(names, values, strict=True))
        return run(inner)

    return call


def number_meaning(term: Term) -> Compiled:
    number = read_numeral(term.text)
    return lambda _: number


def label_meaning(term: Term) -> Compiled:
    return lambda _: term.text


def name_meaning(term: Term) -> Compiled:
    return itemgetter(term)


def let_meaning(term: Term) -> Compiled:
    run = compiled(term.args[0])
    return run if term.randoms else remembered(term, blamed(term, lambda scope: _within_limits(run(scope))))


def _within_limits(value: Value) -> Value:
    """For a name or a call, by whose repeated use a short file can make a huge value."""
    if type(value) is int or type(value) is fmpq:
        within_digits(bits(value))
    elif type(value) is Symbolic:
        limits.within(int(value.numerator.total_degree()), limits.DEGREE, "as a degree")
    return value


def call_meaning(term: Term) -> Compiled:
    *names, body = unwrapped(term.args[0]).args
    run, arguments = compiled(body), list(zip(names, map(compiled, term.args[1:]), strict=True))

    def call(scope: Scope) -> Value:
        inner = scope.on(scope.cell)
        for name, argument in arguments:
            inner[name] = argument(scope)
        value = run(inner)
        return value if type(value) is bool else _within_limits(value)

    return call
