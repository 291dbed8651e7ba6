"""Whether an argument for any size serves better than a listing, of the outcomes or of the members of a range."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.formulas import Whole
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term, with_parents

if TYPE_CHECKING:
    from lpsym.engine.arguments.dispatch import Search

ANY_SIZE = "any_size"
"""A hint from the engine: take a long range of whole numbers, or a large sample, as if it had any size."""
LONG_RANGE = 12
_COUNTABLE = ("poisson", "geometric", "negative_binomial")


def members(question: Question, search: Search) -> Iterator[Hint]:
    numbers = cast(range, question.problem)
    yield {"at_once": True} if any(search.from_engine(ANY_SIZE)) and numbers.stop - numbers.start >= LONG_RANGE else {}


def exponential_family(question: Question, search: Search) -> Iterator[Hint]:
    """The engine's own verdict comes with hints for a listing. Without one, or without end, a theorem is tried."""
    scope, term = cast("tuple[Scope, Term]", question.problem)
    variables = with_parents(variable for arg in term.args for variable in arg.randoms)
    outer = scope.variables().values()
    is_general = any(search.from_engine(ANY_SIZE)) or any(isinstance(variable, Whole) for variable in outer)
    if is_general or any(_is_endless(each) for each in (*term.reads, *variables)):
        yield {"applies": True}
        if needed_cut(question.failure) is None:
            from lpsym.engine.arguments.exponential import telling_pairs

            yield from telling_pairs(scope, term)
        cut = needed_cut(question.failure)
        if is_general or (cut is not None and cut.variable in outer):
            return
    yield {}


def _is_endless(term: Term) -> bool:
    """Whether a count with no greatest value, or a range without end, stands in it."""
    if term.op == "range" and any(end.op == "oo" for end in term.args):
        return True
    return term.op in _COUNTABLE or (term.op != "table" and any(map(_is_endless, term.args)))
