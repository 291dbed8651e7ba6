"""Hypothesis strategies for experiments and what goes with them.

Each builds a valid object without filtering, shrinks to few outcomes and small denominators, and can also be run
through by an exhaustive search.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce, wraps
from operator import add, mul
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

import lpsym.api as lp
from lpsym.api.expressions import Expr, Operand
from lpsym.engine.search.choices import Choices, Recipe
from lpsym.engine.search.tables import (
    Table,
    draw_fractions,
    draw_partition,
    draw_weights,
    planted_table,
    stochastic_table,
    table_with_multiple,
)
from lpsym.sandbox.choices import strategy_of
from lpsym.sandbox.experiments import Experiment, Process, Statistic, shared_parameter, theta_with

__all__ = [
    "Censoring", "Observations", "censorings", "estimators", "experiments", "garblings", "losses", "outcomes",
    "priors", "processes", "proportional_pairs", "statistics", "stopping_rules",
]  # fmt: skip

T = TypeVar("T")
Options = ParamSpec("Options")


def _strategy(define: Callable[Options, Recipe[T]]) -> Callable[Options, SearchStrategy[T]]:
    """From a function that gives a recipe. A search reports the options, defaults included, as what it covered."""
    signature = inspect.signature(define)

    @wraps(define)
    def strategy(*args: Options.args, **options: Options.kwargs) -> SearchStrategy[T]:
        given = signature.bind(*args, **options)
        given.apply_defaults()
        bounds = {name: x for name, x in given.kwargs.items() if x is not None}
        for name, bound in bounds.items():
            if type(bound) is int and bound < 1 and name not in ("low", "high"):
                raise InvalidArgument(f"{name}={bound} must be at least 1")
        listed = ", ".join(f"{name}={x!r}" for name, x in bounds.items())
        return strategy_of(define(*args, **options), f"{define.__name__}({listed})")

    strategy.__signature__ = signature.replace(return_annotation="SearchStrategy")  # type: ignore[attr-defined]
    return strategy


def _experiment(rows: Table, is_polynomial: bool, blocks: Sequence[int] = ()) -> Experiment:
    if is_polynomial:
        parameter = shared_parameter("p", "[0, 1]")
        X = lp.random({n: _bernstein(column, parameter) for n, column in enumerate(zip(*rows, strict=True), 1)})
    else:
        parameter = theta_with(len(rows))
        X = lp.table(parameter, dict(enumerate(rows)))
    return Experiment(X, parameter, rows, blocks)


def _bernstein(coefficients: Sequence[Fraction], p: Expr) -> Operand:
    degree, terms = len(coefficients) - 1, []
    for k, coefficient in enumerate(coefficients):
        powers = [base if power == 1 else base**power for base, power in ((p, k), (1 - p, degree - k)) if power]
        if size := coefficient * math.comb(degree, k):
            terms.append(reduce(mul, powers if size == 1 else [size, *powers]))
    return reduce(add, terms)


@_strategy
def experiments(
    *,
    parameter_values: int = 2,
    degree: int | None = None,
    min_outcomes: int = 2,
    max_outcomes: int = 4,
    max_denominator: int = 6,
    zeros: bool = True,
    planted: Literal["sufficient", "ancillary"] | None = None,
) -> Recipe[Experiment]:
    """Tables on theta in {0, 1, ...}, or with `degree` polynomial families on p in [0, 1]. Every outcome is possible.

    The cells share a denominator. With `planted`, `X.planted` is a statistic of that kind, and each cell is a product
    of two such fractions.
    """
    height = parameter_values if degree is None else degree + 1
    widest = min(max_outcomes, max_denominator * (height if zeros else 1))
    if planted not in (None, "sufficient", "ancillary"):
        raise InvalidArgument(f"planted={planted!r} must be 'sufficient', 'ancillary' or None")
    if min_outcomes > widest:
        raise InvalidArgument(
            f"min_outcomes={min_outcomes} is more than max_outcomes={max_outcomes} and "
            f"max_denominator={max_denominator} allow"
        )

    def recipe(choices: Choices) -> Experiment:
        width = choices.size(min_outcomes, widest)
        if planted is None:
            return _experiment(stochastic_table(choices, height, width, max_denominator, zeros), degree is not None)
        rows, blocks = planted_table(choices, planted, height, width, max_denominator, zeros)
        return _experiment(rows, degree is not None, blocks)

    return recipe


def _values(X: Expr) -> Sequence[object]:
    return X.outcomes if isinstance(X, Experiment) else lp.outcomes(X)


@_strategy
def outcomes(X: Expr) -> Recipe[Any]:
    """The outcomes of an experiment, or the values of a finite parameter."""
    values = _values(X)
    return lambda choices: choices.one_of(values)


@_strategy
def statistics(X: Expr) -> Recipe[Statistic]:
    """Functions of X with the values 1, 2, ...: one for each partition of its outcomes."""
    values = _values(X)
    return lambda choices: Statistic(X, values, draw_partition(choices, len(values)))


@_strategy
def estimators(X: Expr, *, low: int = 0, high: int = 1, max_denominator: int = 4) -> Recipe[Statistic]:
    """Functions of X with values from low to high. As they stand, they are also randomised tests."""
    values = _values(X)
    if low > high:
        raise InvalidArgument(f"low={low} is above high={high}")
    return lambda choices: Statistic(X, values, draw_fractions(choices, len(values), max_denominator, low, high))


@_strategy
def priors(X: Experiment, *, max_denominator: int = 6, zeros: bool = False) -> Recipe[Expr]:
    """Weights on the values of X's parameter, or for a polynomial family beta(a, b) with whole a and b."""
    if X.parameter.term.args[0].op == "interval":
        return lambda choices: lp.beta(choices.size(1, max_denominator), choices.size(1, max_denominator))
    return lambda choices: lp.exact(dict(enumerate(draw_weights(choices, len(X.rows), max_denominator, zeros=zeros))))


@_strategy
def losses(X: Experiment, *, convex: bool = False, max_denominator: int = 4) -> Recipe[lp.Function]:
    """Losses that grow with the error e = |a - theta|: min(e, c)^k, or e > c. Convex ones are max(e - c, 0)^k."""

    def recipe(choices: Choices) -> lp.Function:
        [cut] = draw_fractions(choices, 1, max_denominator)
        shape = "convex" if convex else choices.one_of(("convex", "step", "capped"))
        power = 1 if shape == "step" else choices.size(1, 2)

        def loss(a: Expr) -> Expr:
            error = abs(a - X.parameter)
            if shape == "step":
                return error > cut
            error = lp.min(error, cut) if shape == "capped" else lp.max(error - cut, 0) if cut else error
            return error if power == 1 else error**power

        return lp.function(loss)

    return recipe


@_strategy
def stopping_rules(
    *, draws: Sequence[object] = (0, 1), most: int = 3, randomised: bool = False, max_denominator: int = 2
) -> Recipe[lp.Function]:
    """Rules for `lp.sequential(D, stop, most)`, where D has the outcomes `draws`. They may read the whole path."""

    def recipe(choices: Choices) -> lp.Function:
        chances: dict[tuple[object, ...], Fraction] = {}
        live: list[tuple[object, ...]] = [()]
        for _ in range(most - 1):
            paths = [(*path, draw) for path in live for draw in draws]
            stops = draw_fractions(choices, len(paths), max_denominator if randomised else 1)
            chances.update(zip(paths, stops, strict=True))
            live = [path for path in paths if chances[path] < 1]
        table = {path: chance if randomised else chance == 1 for path, chance in chances.items()}

        def stop(x: Expr) -> Expr:
            return lp.if_else(lp.len(x) < most, lp.exact(table)[x], lp.true) if table else lp.true

        return lp.function(stop)

    return recipe


@_strategy
def processes(
    *,
    parameter_values: int = 2,
    degree: int | None = None,
    max_states: int = 3,
    outcomes: int = 2,
    most: int | None = 4,
    randomised: bool = False,
    max_denominator: int = 3,
) -> Recipe[Process]:
    """Processes on the states 1, 2, ..., which start in state 1 and draw from the outcomes 0, 1, ....

    Each state has an experiment as in `experiments`, and a chance of stopping that is free of the parameter. With
    `most=None` there is no horizon, and sampling may never stop.
    """
    height = parameter_values if degree is None else degree + 1
    parameter = theta_with(height) if degree is None else shared_parameter("p", "[0, 1]")

    def probability(column: Sequence[Fraction]) -> Operand:
        if not any(column):
            return 0
        return lp.exact(dict(enumerate(column)))[parameter] if degree is None else _bernstein(column, parameter)

    def recipe(choices: Choices) -> Process:
        states = range(1, choices.size(1, max_states) + 1)
        rows = {
            s: [draw_weights(choices, outcomes, max_denominator, zeros=True) for _ in range(height)] for s in states
        }
        moves = {(s, y): choices.one_of(states) for s in states for y in range(outcomes)}
        chances = draw_fractions(choices, len(states), max_denominator if randomised else 1)
        stops = dict(zip(states, chances, strict=True))
        draws = lp.exact({s: dict(enumerate(map(probability, zip(*rows[s], strict=True)))) for s in states})
        X = lp.process(1, lambda s: draws[s], lambda s, y: lp.exact(moves)[s, y], lambda s: lp.exact(stops)[s], most)
        return Process(X, parameter, rows, moves, stops)

    return recipe


class Censoring(NamedTuple):
    seen: Expr
    """What is observed: a function of X and the mechanism."""
    mechanism: Expr
    """A random variable that says how X is coarsened."""


@_strategy
def censorings(
    X: Experiment, *, max_mechanisms: int = 2, informative: bool = False, max_denominator: int = 4
) -> Recipe[Censoring]:
    """A mechanism picks a partition of X's outcomes, and the block that holds X is seen, as a tuple of its members.

    The mechanism is independent of X and of the parameter, unless it is `informative`: then it depends on X.
    """

    def recipe(choices: Choices) -> Censoring:
        numbers = range(1, choices.size(1, max_mechanisms) + 1)
        blocks: dict[tuple[int, int], tuple[int, ...]] = {}
        for number in numbers:
            part = dict(zip(X.outcomes, draw_partition(choices, len(X.outcomes)), strict=True))
            blocks |= {(x, number): tuple(y for y in part if part[y] == part[x]) for x in part}
        if informative:
            mechanism = _through_kernel(choices, X, numbers, max_denominator)
        else:
            weights = draw_weights(choices, len(numbers), max_denominator, zeros=False)
            mechanism = lp.random(dict(zip(numbers, weights, strict=True)))
        return Censoring(lp.exact(blocks)[X, mechanism], mechanism)

    return recipe


def _through_kernel(choices: Choices, X: Expr, values: range, max_denominator: int) -> Expr:
    kernel = {x: draw_weights(choices, len(values), max_denominator, zeros=True) for x in _values(X)}
    return lp.random({y: X.map({x: row[n] for x, row in kernel.items()}) for n, y in enumerate(values)})


@_strategy
def garblings(X: Expr, *, max_outcomes: int = 3, max_denominator: int = 3) -> Recipe[Expr]:
    """Random variables on 1, 2, ... whose distribution given X is free of the parameter."""
    return lambda choices: _through_kernel(choices, X, range(1, choices.size(1, max_outcomes) + 1), max_denominator)


class Observations(NamedTuple):
    X: Experiment
    x: int
    Y: Experiment
    y: int


@_strategy
def proportional_pairs(
    *, parameter_values: int = 2, degree: int | None = None, max_outcomes: int = 3, max_denominator: int = 4
) -> Recipe[Observations]:
    """Two experiments, and an outcome of each, whose likelihoods are proportional."""
    height = parameter_values if degree is None else degree + 1
    if max_outcomes < 2:
        raise InvalidArgument(f"max_outcomes={max_outcomes} must be at least 2")

    def recipe(choices: Choices) -> Observations:
        first = stochastic_table(
            choices, height, choices.size(2, min(max_outcomes, height * max_denominator)), max_denominator
        )
        x = choices.number(1, len(first[0]))
        second = table_with_multiple(choices, [row[x - 1] for row in first], max_outcomes, max_denominator)
        return Observations(_experiment(first, degree is not None), x, _experiment(second, degree is not None), 1)

    return recipe
