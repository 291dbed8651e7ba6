"""When to take a mean by the rules for any length, and how to read a sample there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from lpsym.engine.arguments import draws as of_fixed_length
from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.errors import Beyond, KernelError
from lpsym.kernel.expectation import Drawing, selected
from lpsym.kernel.formulas import variables_of
from lpsym.kernel.laws import asking
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term, with_parents

_LONGEST_LISTED = 100
_WITH_LENGTH = {"iid": 2, "sequential": 3, "process": 5}
"""How many arguments each word has if its last is a length."""


def draws(question: Question, search: Search) -> Iterator[Hint]:
    """The rules for any length are also the last resort for a fixed one."""
    scope, plan = cast(Drawing, question.problem).scope, {"any_length": True, "longest": _LONGEST_LISTED}
    if has_open_length(scope):
        yield plan
        return
    yield from of_fixed_length.draws(question, search)
    if isinstance(failure := question.failure, Beyond) and any(designs(scope)) and not _needs_cut(failure, scope):
        yield plan
        question.failure = question.failure if _needs_cut(question.failure, scope) else failure


def _needs_cut(failure: object, scope: Scope) -> bool:
    cut = needed_cut(failure)
    return cut is not None and cut.variable in scope.variables().values()


def sample(question: Question, _: object) -> Iterator[Hint]:
    """By moments, and failing that by the distribution of a total or of counts."""
    yield {}
    yield {"by_law": True}


def designs(scope: Scope) -> Iterator[tuple[Scope, Term]]:
    """The samples and processes with a length that the term in question draws."""
    if _WITH_LENGTH.keys() & scope.context.model.words:
        for variable in with_parents(variable for arg in asking.get()[1].args for variable in arg.randoms):
            with suppress(KernelError):
                inner, design = selected(scope, variable.args[0])
                if len(design.args) == _WITH_LENGTH.get(design.op):
                    yield inner, design


def has_open_length(scope: Scope) -> bool:
    with suppress(KernelError):
        lengths = [inner.number(design.args[-1]) for inner, design in designs(scope) if not design.args[-1].randoms]
        return any(map(variables_of, lengths))
    return False
