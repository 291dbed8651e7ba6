"""Hints for quantiles: a bracket for a continuous distribution, and the whole number for a count."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast

from flint import ctx

from lpsym.engine.laws.cdf_and_quantile import least_whole_number
from lpsym.engine.numbers.balls import ends
from lpsym.engine.numbers.quantile_search import quantile_ball
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.balls import ball
from lpsym.kernel.distribution_functions import Standard
from lpsym.kernel.errors import Unproved
from lpsym.kernel.formulas import Number
from lpsym.kernel.rationals import write_rational
from lpsym.kernel.signs import NONNEGATIVE, has_sign
from lpsym.statements.errors import Undecided

_BITS = 96


def quantile(question: Question, _: object) -> Iterator[Hint]:
    law, u = cast("tuple[Standard, Number]", question.problem)
    with suppress(Undecided):
        with ctx.workprec(_BITS):
            bounds = ends(quantile_ball(law.family, [ball(x, 2 * _BITS) for x in law.shapes], ball(u, 2 * _BITS)))
        yield {"between": list(map(write_rational, bounds))}


def jump(question: Question, _: object) -> Iterator[Hint]:
    at_most, u = cast("tuple[Callable[[Number], Number], Number]", question.problem)
    with suppress(Undecided, Unproved):
        yield {"is": str(least_whole_number(lambda k: has_sign(at_most(k) - u, NONNEGATIVE)))}
