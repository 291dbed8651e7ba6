"""The polynomials behind the inequalities of Chebyshev and Markov."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import cast

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.cases import on_pieces
from lpsym.kernel.errors import Undefined, Unproved
from lpsym.kernel.formulas import Formula, Interval, Number, Variable, Whole, as_symbol, over, whole_power, write
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import POSITIVE, Unsettled, has_sign
from lpsym.kernel.sums.envelopes import Enveloping
from lpsym.kernel.values import Range


def envelope(question: Question, search: Search) -> Iterator[Hint]:
    """The exact value is tried first, unless the search has met one that it could not compare."""
    problem = cast(Enveloping, question.problem)
    # Draws that follow different listed outcomes share one step.
    is_new = question.key not in search.exact_means and question.key not in search.hints.get("envelope", ())
    if not search.prefers_bounds:
        if is_new and "hypergeometric" in problem.scope.context.model.words and _is_upper_tail(problem):
            yield {"complement": True}
            if needed_cut(question.failure):
                return
        yield {}
        if not isinstance(question.failure, Unsettled) or needed_cut(question.failure):
            return
    if is_new:
        yield from _for_steps(problem, *_steps(problem))
    if search.prefers_bounds:
        yield {}


def _is_upper_tail(problem: Enveloping) -> bool:
    """Its complement needs no cases on where the support ends."""
    if not isinstance(last := problem.support.high, Formula):
        return False
    beyond = Whole(problem.scope.new_name(problem.name.text), Range(last + 1, math.inf).interval)
    with suppress(Unproved, Undefined):
        return problem.read(problem.scope.with_values([(problem.name, beyond.value)])) == 1
    return False


def _steps(problem: Enveloping) -> tuple[list[Number], list[Number]]:
    """Where the function jumps, and its values between those places."""

    def visit(piece: Scope) -> tuple[object, Number]:
        return as_symbol(piece.number(problem.name)), problem.read(piece)

    with suppress(Undefined):
        try:
            pieces = on_pieces(problem.scope, problem.term, "steps", problem.name, Interval(-math.inf, math.inf), visit)
        except Unproved as failure:
            if needed_cut(failure):
                raise
            return [], []
        outer = problem.scope.variables().values()
        stretches = [(x.interval, value) for x, value in pieces if isinstance(x, Variable) and x not in outer]
        jumps = [(cast(Number, after.low), value) for (_, last), (after, value) in pairwise(stretches) if value != last]
        if not any(isinstance(value, Formula) for _, value in stretches):
            return [place for place, _ in jumps], [stretches[0][1], *(value for _, value in jumps)]
    return [], []


def _for_steps(problem: Enveloping, places: list[Number], values: list[Number]) -> Iterator[Hint]:
    """It has the function's value in the middle, or at 0, and meets the other value at the jumps."""
    x = Variable(problem.scope.new_name(problem.name.text), Interval(0, 1)).value
    match places, values:
        case [a, b], [outer, inner, other] if outer == other:
            shape, onward = whole_power(over(2 * x - a - b, b - a), 2), {}
        case [a], [inner, outer] if has_sign(a, POSITIVE):
            shape, onward = over(x, a), {"onward": True}
        case _:
            return
    side = "above" if has_sign(outer - inner, POSITIVE) else "below"
    yield {side: write(inner + (outer - inner) * shape), **onward}
