"""Python's `if`, `and` and `or` on symbolic conditions: the code runs once for each way that they can go."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NoReturn

from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import OPTIMISERS, Term, apply, is_condition, names_given, parameters_among, subterms
from lpsym.statements.vocabulary import FORMS

TRUE, FALSE = apply("true"), apply("false")
_MOST_DECISIONS, _MOST_RUNS = 60, 2000
_NUMBERS = ("+", "*", "/", "^", "negative", "abs", "len", "sum", "count", "mod", "floor", "ceil")


class NeedsValue(TypeError):
    """Python asked an expression for something that only one of its values could give."""


class _Fork(BaseException):
    """Ends a run at a condition that is not yet decided."""


@dataclass
class _Run:
    """What stopped it is kept here, since the code may catch the exception."""

    decided: dict[Term, bool]
    idioms: set[str]
    fork: Term | None = None
    refusals: list[NeedsValue] = field(default_factory=list)


_current: ContextVar[_Run | None] = ContextVar("run", default=None)


def is_exploring() -> bool:
    return _current.get() is not None


def object_to(complaint: str) -> None:
    """Refuse the run when it ends."""
    if run := _current.get():
        run.refusals.append(NeedsValue(complaint))


def refuse(complaint: str) -> NoReturn:
    object_to(complaint)
    raise NeedsValue(complaint)


def note_idiom(idiom: str) -> None:
    """The code used something that has one meaning for expressions, and another for Python's own values."""
    if run := _current.get():
        run.idioms.add(idiom)


def truth(term: Term) -> bool:
    """On the branch that is being explored."""
    run = _current.get()
    if run is None:
        refuse(
            "Python cannot tell whether this is true: call lp.check(...) for a verdict. Write (a < x) & (x < b) "
            "for a < x < b, and &, |, ~, lp.if_else, lp.min, lp.max and .isin for and, or, not, if, min, max and in"
        )
    # An empty label or tuple is false although it is not zero, and abs is defined for numbers alone.
    condition = term
    if not is_condition(term):
        condition = apply("!=", term if term.op in _NUMBERS else apply("abs", term), Term("number", text="0"))
    if condition not in run.decided:
        run.fork = run.fork or condition
        raise _Fork
    return run.decided[condition]


def explore(compute: Callable[[], Term], idioms: set[str] | None = None) -> Term:
    """One term for all the branches of a computation. `idioms` collects those that it uses."""
    runs = 0

    def under(decided: dict[Term, bool]) -> Term:
        nonlocal runs
        runs += 1
        if runs > _MOST_RUNS or len(decided) > _MOST_DECISIONS:
            raise NeedsValue("it branches too often")
        token = _current.set(run := _Run(decided, set() if idioms is None else idioms))
        try:
            result = compute()
        except _Fork:
            result = FALSE
        except Exception:
            if not run.refusals:
                raise
        finally:
            _current.reset(token)
        if run.refusals:
            raise run.refusals[0]
        if run.fork is None:
            return (TRUE if decided[result] else FALSE) if result in decided else result
        return _choice(run.fork, under({**decided, run.fork: True}), under({**decided, run.fork: False}))

    return under({})


def _choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if then is otherwise:
        return then
    if (condition.reads or condition.randoms) and any(_rebinds(term, condition) for term in subterms(then, otherwise)):
        raise InvalidInput(
            f"Python decides {condition} outside the P, E, sup or setting that gives its names other values: "
            "write lp.if_else(condition, a, b) in the place where it belongs"
        )
    if {then, otherwise} == {TRUE, FALSE}:
        return condition if then is TRUE else apply("not", condition)
    for op, decisive, settled, rest in (("and", FALSE, otherwise, then), ("or", TRUE, then, otherwise)):
        if settled is decisive and is_condition(rest):
            return apply(op, condition, *(rest.args if rest.op == op else [rest]))
    return apply("if", condition, then, otherwise)


def _rebinds(term: Term, condition: Term) -> bool:
    word = FORMS[term.op]
    if term.op in ("at", "diff", "integral", *OPTIMISERS):
        return not condition.reads.isdisjoint(names_given(term))
    draws = bool(condition.randoms) and any(argument.role == "@" for argument in word.arguments)
    return draws or (word.binds and bool(parameters_among(condition.reads)))
