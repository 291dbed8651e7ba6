"""Expectations of formulas in one or two draws, which the theorems leave to be integrated."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cmp_to_key
from itertools import pairwise

from lpsym.engine.calculus.integration import on_pieces, over_interval
from lpsym.engine.continuous.formulas import (
    Applied,
    Chi,
    Draw,
    FromLaw,
    Normal,
    OutOfReach,
    Random,
    among,
    applied,
    is_condition,
    mapped,
    polynomials,
    root,
    slope,
    within,
)
from lpsym.engine.continuous.reduction import Mean
from lpsym.engine.continuous.samples import OrderStatistic
from lpsym.engine.continuous.symmetry import degree
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.laws import continuous
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended
from lpsym.engine.numbers.special import HALF, Quantile, Standard
from lpsym.engine.numbers.symbolic import NONNEGATIVE, Real, derivative, integer_power, over, symbols_of, total

_POINT = "a continuous statistic"
_MOST_ORDER = 8
"""The most degrees of freedom that are counted against a pole at 0."""


def integrated(cell: Cell, formula: Real) -> Real:
    draws = within(Draw, formula)
    if len(draws) == 2 and degree(formula, draws) == 0 and (ratios := _as_ratio(cell, formula, *draws)):
        return min((integrated(cell, x) for x in ratios), key=lambda found: len(symbols_of([found])))
    if len(draws) > 2 or (len(draws) == 2 and is_condition(formula) and all(type(x) is Normal for x in draws)):
        raise OutOfReach("this depends on several independent draws, in a way that no named distribution describes")
    if draws[1:] and not is_condition(formula):
        # Fubini's theorem needs the absolute value to have a finite integral.
        _in_turn(cell, applied(cell, "abs", formula), draws)
    return _in_turn(cell, formula, draws)


def _in_turn(cell: Cell, formula: Real, draws: Sequence[Draw]) -> Real:
    if not draws:
        return formula
    draw = draws[0]

    def onward(inner: Cell, outcome: Value) -> Real:
        x = as_real(outcome)
        x = root(inner, draw.variance) * irrationals.sqrt(inner, x) if isinstance(draw, Chi) else x
        return _in_turn(inner, mapped(inner, formula, {draw: x}), draws[1:])

    if isinstance(draw, Chi):
        return as_mean(continuous.Scaled("chi_squared", (draw.df, draw.noncentrality)).expect(cell, onward))
    law = continuous.Normal(draw.mean, draw.variance) if isinstance(draw, Normal) else draw.law  # type: ignore[attr-defined]
    return as_mean(law.expect(cell, onward))


def _as_ratio(cell: Cell, formula: Real, *pair: Draw) -> list[Real]:
    """A function of the ratio of two draws, as one of a t, F or beta variable: in each way that suits its quantiles."""
    ways: list[tuple[Standard, Callable[[Real], dict[Draw, Real]]]] = []
    for top, bottom in (pair, pair[::-1]):
        if isinstance(bottom, Chi) and bottom.noncentrality == 0 and isinstance(top, Normal | Chi):
            ways += _ratios(cell, top, bottom)
    named = [x.law for x in among(Quantile, *polynomials(formula))]
    is_area = is_condition(formula) and not all(isinstance(x, Chi) and _is_even(x.df) for x in pair)
    ways.sort(key=lambda way: (way[0].family == "beta") == is_area)
    return [
        mapped(cell, formula, images(FromLaw(continuous.Scaled(*law)).value))
        for law, images in [way for way in ways if way[0] in named] or ways[:1]
    ]


def _is_even(df: Real) -> bool:
    return isinstance(df, int) and df % 2 == 0


def _ratios(cell: Cell, top: Normal | Chi, bottom: Chi) -> list[tuple[Standard, Callable[[Real], dict[Draw, Real]]]]:
    scale = root(cell, over(top.variance, bottom.variance))
    if isinstance(top, Normal):
        law = Standard("student_t", (bottom.df, over(top.mean, root(cell, top.variance))))
        return [(law, lambda t: {top: scale * t, bottom: root(cell, bottom.df)})]

    def lengths(above: Real, below: Real) -> dict[Draw, Real]:
        return {top: scale * applied(cell, "sqrt", above), bottom: applied(cell, "sqrt", below)}

    fisher = Standard("fisher_f", (top.df, bottom.df, top.noncentrality)), lambda f: lengths(top.df * f, bottom.df)
    beta = Standard("beta", (top.df * HALF, bottom.df * HALF)), lambda share: lengths(share, 1 - share)
    return [fisher, beta] if top.noncentrality == 0 else [fisher]


def by_pieces(cell: Cell, formula: Real, draw: Normal | Chi) -> list[tuple[Cell, Real]]:
    """A function of one draw, on each open interval where it has one expression."""
    low = 0 if isinstance(draw, Chi) else -math.inf
    return on_pieces(cell, _POINT, low, math.inf, lambda piece, x: mapped(piece, formula, {draw: x}))


def require_regular(cell: Cell, formula: Real, *, is_continuous: bool = False) -> None:
    """That a function of one normal or chi draw has a finite mean, and if asked that it has no jump.

    It must be bounded near each break point, grow slower than exp(|x|), and be cancelled by the density at 0.
    """
    if not (draws := within(Draw, formula)):
        return
    (draw, *others), is_slow = draws, all(x.word not in ("exp", "Phi") for x in within(Applied, formula))
    if others or not isinstance(draw, Normal | Chi):
        if is_continuous:
            raise OutOfReach("it is not known whether a function of several draws is weakly differentiable")
        integrated(cell, formula)
        return
    limits: list[Extended] = []
    for piece, value in by_pieces(cell, formula, draw):
        x = piece.variable.value
        for upper, end in zip((False, True), piece.interval[:2], strict=True):
            weight = (0 if is_slow else irrationals.exp(-x if upper else x)) if isinstance(end, float) else 1
            if isinstance(draw, Chi) and end == 0:
                order = next(n for n in range(_MOST_ORDER, -1, -1) if cell.holds(draw.df - n, NONNEGATIVE))
                weight = integer_power(x, order - 1)
            limits.append(limit(piece, value * weight, upper))
    if any(isinstance(x, float) for x in limits):
        raise OutOfReach("it is not known whether an expectation converges absolutely")
    if is_continuous and any(cell.order(*pair) for pair in list(pairwise(limits))[1::2]):
        raise OutOfReach("a function of the draws has a jump, so Stein's identity does not hold for it")


def of_order_statistics(cell: Cell, formula: Real, mean: Mean) -> Real:
    """Of a function of one order statistic, or of an event about two.

    If F is the distribution function, F of the k-th of n draws is beta(k, n - k + 1). Given that one, the greater
    draws are a sample from the distribution beyond it.
    """
    by_rank = cmp_to_key(cell.order)
    statistics = sorted(within(OrderStatistic, formula), key=lambda x: by_rank(x.rank))
    summand, others = statistics[0].summand, set(within(Random, formula)) - set(within(Applied, formula))
    if (
        others != set(statistics)
        or any(x.summand != summand for x in statistics)
        or len(others) > 1 + is_condition(formula)
    ):
        raise OutOfReach("the joint distribution of these order statistics and totals is out of reach")

    def cdf(inner: Cell, x: Extended) -> Real:
        return int(x > 0) if isinstance(x, float) else mean(inner, applied(inner, "<", summand - x))

    if mean(cell, applied(cell, "==", slope(cell, summand, statistics[0].sources[0].draw))) != 0:
        raise OutOfReach("two of the draws that are sorted may be equal")

    def beyond(outer: Cell, rest: Real, start: Extended, passed: Real, later: list[OrderStatistic]) -> Real:
        own, floor = later[0], cdf(outer, start)
        law = Standard("beta", (own.rank - passed, own.size - own.rank + 1))

        def on_piece(piece: Cell, x: Real) -> tuple[Real, Real]:
            if derivative(share := over(cdf(piece, x) - floor, 1 - floor), piece.variable) == 0:
                return 0, 0
            value = mapped(piece, rest, {own: x})
            return share, beyond(piece, value, x, own.rank, later[1:]) if later[1:] else value

        def area(x: Extended) -> Real:
            u = over(cdf(outer, x) - floor, 1 - floor)
            return (passed != 0 and u not in (0, 1) and law.elementary_cdf(outer, u)) or law.cdf(outer, u)

        def on(piece: Cell, share: Real, value: Real) -> Real:
            if derivative(value, piece.variable) == 0:
                return value and value * (area(piece.interval.high) - area(piece.interval.low))
            return over_interval(piece, value * law.density(share).value(piece) * derivative(share, piece.variable))

        return total(on(piece, *found) for piece, found in on_pieces(outer, _POINT, start, math.inf, on_piece))

    return beyond(cell, formula, -math.inf, 0, statistics)
