"""Hints for quantiles: a bracket for a continuous distribution, and the outcome for a discrete one."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cmp_to_key
from typing import cast

from flint import ctx

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.laws.cdf_and_quantile import least_whole_number
from lpsym.engine.numbers.balls import ends
from lpsym.engine.numbers.quantile_search import quantile_ball
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.balls import ball
from lpsym.kernel.distribution_functions import Standard
from lpsym.kernel.errors import Unproved
from lpsym.kernel.formulas import Number, variables_of, write
from lpsym.kernel.laws import Law, asking
from lpsym.kernel.rationals import write_rational
from lpsym.kernel.signs import NONNEGATIVE, compare, has_sign
from lpsym.kernel.values import as_number
from lpsym.statements.errors import Undecided

_BITS = 96
_OPERATIONS_FOR_A_BOUND = 120
"""Times the cube of the number of quantiles, roughly, for the worst coverage of an interval that they end."""


def quantile(question: Question, search: Search) -> Iterator[Hint]:
    drawing = asking.get(None)
    if drawing and drawing[0].context.model.words & {"sup", "inf"}:
        search.announce(_OPERATIONS_FOR_A_BOUND * len(search.hints.get("quantile", ())) ** 3)
    law, u = cast("tuple[Standard, Number]", question.problem)
    with suppress(Undecided):
        with ctx.workprec(_BITS):
            bounds = ends(quantile_ball(law.family, [ball(x, 2 * _BITS) for x in law.shapes], ball(u, 2 * _BITS)))
        yield {"between": list(map(write_rational, bounds))}


def jump(question: Question, _: object) -> Iterator[Hint]:
    """The whole number at which the level is reached, or else a listed outcome below that."""
    at_most, u, law = cast("tuple[Callable[[Number], Number], Number, Callable[[], Law]]", question.problem)

    def reaches(x: Number) -> bool:
        return has_sign(at_most(x) - u, NONNEGATIVE)

    with suppress(Undecided, Unproved):
        yield {"is": str(least_whole_number(reaches))}
        outcomes = sorted((x for x in map(as_number, law().outcomes) if not variables_of(x)), key=cmp_to_key(compare))
        yield from ({"is": write(x)} for x in outcomes[bisect_left(outcomes, True, key=reaches) :][:1])
