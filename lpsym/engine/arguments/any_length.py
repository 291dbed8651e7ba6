"""When to take a mean by the rules for any length, and how to read a sample there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import cast

from lpsym.engine.arguments import draws as of_fixed_length
from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.errors import Beyond, KernelError, MayBeUndefined
from lpsym.kernel.expectation import Drawing, selected
from lpsym.kernel.formulas import Number, variables_of
from lpsym.kernel.laws import asking
from lpsym.kernel.rewriting import subterms
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.terms import Term, with_parents
from lpsym.kernel.values import Remainder

_LONGEST_LISTED, _MOST_ENTRIES, _MANY_DRAWS = 100, 8, 8
_MOST_INTEGRATED = 60
_WITH_LENGTH = {"iid": 2, "sequential": 3, "process": 5}
"""How many arguments each word has if its last is a length."""

_by_moments_alone = ContextVar("by moments alone", default=False)


def draws(question: Question, search: Search) -> Iterator[Hint]:
    """For a fixed length, these rules come first for the moments of many draws, and are otherwise the last resort."""
    scope, term = cast(Drawing, question.problem).scope, asking.get()[1]
    plan, lengths = {"any_length": True, "longest": _LONGEST_LISTED}, _lengths(scope, term)
    if _by_moments_alone.get() or any(variables_of(length) for _, length in lengths if length is not None):
        yield plan
        return
    if _are_many(term, lengths):
        search.memory[sample, term] = "moments"
        yield plan
    if lengths and _has_many_continuous_draws(scope, term):
        search.memory.pop((sample, term), None)
        yield plan
        return
    search.memory.pop((sample, term), None)
    yield from of_fixed_length.draws(question, search)
    if isinstance(question.failure, MayBeUndefined) or _stops_on_a_normal_walk(question.failure, scope, lengths):
        return
    if isinstance(failure := question.failure, Beyond) and lengths and not _needs_cut(failure, scope):
        yield plan
        question.failure = question.failure if _needs_cut(question.failure, scope) else failure


def _has_many_continuous_draws(scope: Scope, term: Term) -> bool:
    """Too many to be integrated in turn, which the kernel would take seconds to find out. Squares make it slower."""
    powers = (x for each in subterms(term) if each.op == "each" for x in subterms(each.args[-1]) if x.op == "^")
    most = _MANY_DRAWS if any(powers) else _MOST_INTEGRATED
    for design in (x for x in subterms(term) if x.op == "iid" and not x.args[1].randoms):
        with suppress(KernelError):
            _, draw = selected(scope, design.args[0])
            is_continuous = draw.op in ("normal", "exponential") or any(x.op == "interval" for x in draw.args)
            if is_continuous and isinstance(length := scope.number(design.args[1]), int) and length > most:
                return True
    return False


def _stops_on_a_normal_walk(failure: object, scope: Scope, lengths: Sequence[tuple[str, Number | None]]) -> bool:
    """No rule of the kernel follows a boundary on several normal draws, and finding that out is slow."""
    compared = variables_of(failure.polynomial) if isinstance(failure, Unsettled) else ()
    has_several = sum(isinstance(x, Remainder) and not x.is_discrete for x in compared) > 1
    return has_several and "normal" in scope.context.model.words and any(word != "iid" for word, _ in lengths)


def _needs_cut(failure: object, scope: Scope) -> bool:
    cut = needed_cut(failure)
    return cut is not None and cut.variable in scope.variables().values()


def sample(question: Question, search: Search) -> Iterator[Hint]:
    """By moments, and failing that by the distribution of a total or of counts. A probability may have a bound."""
    yield {"entries": _MOST_ENTRIES}
    if not _by_moments_alone.get() and (sample, question.problem) not in search.memory:
        yield {"entries": _MOST_ENTRIES, "by_law": True}
        if cast(Term, question.problem).op == "P":
            failure = question.failure
            yield {"stepwise": True}
            question.failure = question.failure if isinstance(question.failure, Unsettled) else failure


def _lengths(scope: Scope, term: Term) -> list[tuple[str, Number | None]]:
    """The word and the length of each sample or process that a term draws. A random length is None."""
    found: list[tuple[str, Number | None]] = []
    if _WITH_LENGTH.keys() & scope.context.model.words:
        for variable in with_parents(variable for arg in term.args for variable in arg.randoms):
            with suppress(KernelError):
                inner, design = selected(scope, variable.args[0])
                if len(design.args) == _WITH_LENGTH.get(design.op):
                    found.append((design.op, None if design.args[-1].randoms else inner.number(design.args[-1])))
    return found


def _are_many(term: Term, lengths: Sequence[tuple[str, Number | None]]) -> bool:
    is_moment = term.op == "risk" or (term.op in ("E", "Var") and len(term.args) == 1)
    is_long = any(length is None or (isinstance(length, int) and length >= _MANY_DRAWS) for _, length in lengths)
    return is_moment and is_long and all(word == "iid" for word, _ in lengths)


def has_quick_moments(scope: Scope, term: Term) -> bool:
    """Whether the kernel has a mean over many independent draws from their moments. It then remembers the value."""
    if not _are_many(term, _lengths(scope, term)):
        return False
    token = _by_moments_alone.set(True)
    try:
        scope.value(term)
    except KernelError:
        return False
    finally:
        _by_moments_alone.reset(token)
    return True
