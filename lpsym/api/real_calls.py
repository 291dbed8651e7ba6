"""A traced function, checked against what Python computes at some values."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from fractions import Fraction
from itertools import chain, islice, product
from typing import cast

from flint import fmpq

from lpsym.api import branching, session
from lpsym.api.expressions import term_of
from lpsym.api.listing import plain
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Context, Scope, Value
from lpsym.statements.errors import InvalidInput, LpsymError
from lpsym.statements.terms import Term, apply, subterms, unwrapped
from lpsym.statements.vocabulary import RELATIONS

_MOST_CALLS = 24
_NUMBERS = (0, 1, 2, 3, -1, 7, Fraction(1, 2))
_SAMPLES = ("iid", "sequential")
_COSTLY = ("random", "each", "integral", "root", "diff")
_ANY_VALUE = fmpq(2, 7)
_is_calling: ContextVar[bool] = ContextVar("calling", default=False)


def require_agreement(function: Callable[..., object], traced: Term, idioms: set[str], argument: Term | None) -> None:
    """`argument` is what the function will be applied to, if that is known."""
    *names, body = traced.args
    # Python's own ~True is -2, so a function with ~ is written for expressions alone.
    if _is_calling.get() or "~" in idioms or _is_costly(body):
        return
    outcomes = _listed_outcomes(argument)
    for values in islice(_examples(outcomes, len(names)), _MOST_CALLS):
        # The string "1" equals the number 1 in lpsym alone.
        if "numeral" in idioms and not all(isinstance(value, str) for value in values):
            continue
        real = _called(function, values)
        if real is None:
            continue
        point = {name: cast(Value, _value(term_of(value), {})) for name, value in zip(names, values, strict=True)}
        found = _value(body, point)
        # A value that was made up may lie where the function was never meant to be used.
        is_missing = found is None and not body.reads and len(body.locals) <= 1 and _is_listed_label(values, outcomes)
        if is_missing or (found is not None and not _is_close(real, found) and not _is_at_a_tie(body, point)):
            raise branching.NeedsValue(f"at {', '.join(map(repr, values))}, Python's own result is different")


def _is_listed_label(values: Sequence[object], outcomes: Sequence[object]) -> bool:
    return all(isinstance(value, str) and value in outcomes for value in values)


def _listed_outcomes(argument: Term | None) -> list[object]:
    """Some that its distribution spells out. Nothing is computed, since a sample may have very many values."""
    if argument is None:
        return []
    law = unwrapped(argument)
    while law.op == "random":
        law = unwrapped(law.args[0])
    if law.op in _SAMPLES:
        return _samples(_listed_outcomes(law.args[0]) or [0, 1])
    listed: Sequence[Term] = ()
    if law.op in ("lookup", "open"):
        listed = law.args[::2]
    elif law.op in ("table", "uniform"):
        members = unwrapped(law.args[1] if law.op == "table" else law.args[0])
        listed = () if members.op == "interval" else members.args
    outcomes = []
    for outcome in listed[:_MOST_CALLS]:
        with suppress(InvalidInput):
            outcomes.append(plain(outcome))
    return outcomes


def samples_of(draw: Term) -> Term:
    """Stands for the argument of a stopping rule."""
    return apply("iid", draw, term_of(1))


def _samples(outcomes: Sequence[object]) -> list[object]:
    return list(islice(chain.from_iterable(product(outcomes, repeat=n) for n in (1, 2, 3)), _MOST_CALLS))


def _examples(outcomes: Sequence[object], count: int) -> Iterator[tuple[object, ...]]:
    if count > 1:
        return (tuple(_NUMBERS[(n + k * (n // 4)) % 4] for k in range(count)) for n in range(16))
    return ((value,) for value in outcomes or (*_NUMBERS, *_samples([0, 1])))


def _called(function: Callable[..., object], values: Sequence[object]) -> Value | None:
    """None where Python gives no answer, as for a function that uses x.entry(1)."""
    token = _is_calling.set(True)
    try:
        term = branching.explore(lambda: term_of(_unrounded(function(*values))))
    except Exception:
        return None
    finally:
        _is_calling.reset(token)
    return None if _is_costly(term) else _value(term, {})


def _unrounded(result: object) -> object:
    return Fraction(result) if isinstance(result, float) and math.isfinite(result) else result


def _is_costly(term: Term) -> bool:
    return term.binds or any(part.op in _COSTLY for part in subterms(term))


def _value(term: Term, point: dict[Term, Value]) -> Value | None:
    """With one arbitrary value for every other name. None where it is undefined."""
    others = dict.fromkeys(term.reads | term.locals, _ANY_VALUE)
    try:
        with session.judge() as judge:
            return evaluate(Scope.of(judge.checker.cell, Context(), (others | point).items()), term)
    except LpsymError:
        return None


def _is_close(real: Value, found: Value) -> bool:
    """Python computes with floats. Values of any other kind give no evidence."""
    if isinstance(real, tuple) and isinstance(found, tuple):
        return len(real) == len(found) and all(map(_is_close, real, found))
    if isinstance(real, int | fmpq) and isinstance(found, int | fmpq):
        return bool(abs(fmpq(real - found)) * 10**9 <= 1 + abs(fmpq(found)))
    return real == found or not all(isinstance(each, int | fmpq | str | tuple) for each in (real, found))


def _is_at_a_tie(body: Term, point: dict[Term, Value]) -> bool:
    """Where rounding decides for Python, as in 0.1*3 <= 0.3. A float means its decimal, so the trace is right."""
    for term in subterms(body):
        if term.op not in (*RELATIONS, "floor", "ceil", "mod"):
            continue
        if any(part.op in ("/", "^") or (part.op == "number" and not part.text.isdigit()) for part in subterms(term)):
            first, last = _value(term.args[0], point), _value(term.args[-1], point)
            if term.op == "mod" or (first == last if term.op in RELATIONS else first == _value(term, point)):
                return True
    return False
