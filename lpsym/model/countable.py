"""Distributions on 0, 1, 2, ...: a head of listed outcomes, and a tail with a symbol for its outcome."""

from __future__ import annotations

import math
from typing import Any

from lpsym.algebra import atoms, limits
from lpsym.algebra.cells import Cell, Fibre, Split
from lpsym.algebra.errors import Undecided, Undefined
from lpsym.algebra.symbolic import Real, over, variables_of
from lpsym.algebra.weights import Factored, Weight, factors_of, weighted_sum
from lpsym.model.laws import Finite, Listing, mix
from lpsym.model.values import Integrand, Law


class Countable(Law):
    """The probability of k is first * rate^k * growth(0) * ... * growth(k - 1)."""

    first: Real
    rate: Real
    shape: Real | None

    def growth(self, k: Real) -> Real:
        raise NotImplementedError

    def head(self, size: int) -> Finite:
        weights: list[Weight] = []
        coefficient: Real = 1
        bases = (self.first, self.rate)
        for k in range(size):
            weights.append(Factored(coefficient, bases, (1, k)))
            coefficient = coefficient * self.growth(k)
        return Finite(range(size), weights)

    def expect(self, cell: Cell, integrand: Integrand) -> Any:
        if self.rate == 0:
            return integrand(cell, 0)
        tail, value = self._tail(cell, integrand)
        head = self.head(tail.fibre.low)  # type: ignore[arg-type]
        values = head.values(cell, integrand)
        numbers = [x for weight in value.weights for x in factors_of(weight)] if type(value) is Listing else [value]
        if any(tail.variable in variables_of(number) for number in numbers):
            raise Undecided("this infinite sum is out of reach")
        rest = 1 - weighted_sum(head.weights, [1] * len(values))
        return mix([*head.weights, rest], [*values, value])

    def _tail(self, cell: Cell, integrand: Integrand) -> tuple[Cell, Any]:
        """The integrand as one expression in k, from some k on."""
        start = 0
        for attempt in range(24):
            tail = cell.extend(self, Fibre(start, math.inf, True))
            try:
                value = integrand(tail, tail.variable.value)
            except Split as split:
                cut: Any = split.pieces[-1].low
                if split.variable is not tail.variable:
                    raise
                if variables_of(cut):
                    break
                start = max(cell.floor(cut) + 1, 2 * start if attempt > 12 else start + 1)
            except Undefined:
                if not cell.is_zero(self.rate):
                    raise
                return cell.extend(self, Fibre(1, math.inf, True)), 0
            else:
                if type(value) is not Listing or value.depth <= start:
                    return tail, value
                start = value.depth
            if start > limits.DRAWS:
                break
        raise Undecided("an event on a countable variable does not settle down from any outcome on")


class NegativeBinomial(Countable):
    def __init__(self, successes: Real, chance: Real, first: Real) -> None:
        self.shape, self.rate, self.first = successes, 1 - chance, first
        self.successes = successes

    def growth(self, k: Real) -> Real:
        return over(k + self.successes, k + 1)


class Poisson(Countable):
    def __init__(self, mean: Real) -> None:
        self.shape, self.rate, self.first = None, mean, atoms.exp(-mean)

    def growth(self, k: Real) -> Real:
        return over(1, k + 1)
