"""Counts with too many outcomes to list. A quantity that is constant between a few cuts needs only their tails."""

from __future__ import annotations

import math

from flint import arb, ctx, fmpq

from lpsym.engine.calculus import series
from lpsym.engine.calculus.partial_fractions import NoClosedForm, polynomial_of
from lpsym.engine.evaluation.listings import Expectation, Listing
from lpsym.engine.evaluation.values import Integrand, Law
from lpsym.engine.numbers.balls import ends
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.special import Standard
from lpsym.engine.numbers.symbolic import Real, integer_power, total, variables_of
from lpsym.statements import limits
from lpsym.statements.errors import Undecided

_MOST_STEPS = 200
_MOST_TERMS = 3_000_000


class Count(Law):
    """A distribution on the whole numbers from `least` to `most`, whose tails are known without a sum."""

    least: int = 0
    most: int | float = math.inf

    def at_most(self, cell: Cell, k: int) -> Real:
        """The distribution function, from `least` up to but not including `most`."""
        raise NotImplementedError

    def binomial_moment(self, order: int) -> Real:
        """The expectation of choose(X, order)."""
        raise NoClosedForm

    def cdf(self, cell: Cell, k: int | float) -> Real:
        return 0 if k < self.least else 1 if k >= self.most else self.at_most(cell, int(k))

    def by_tails(self, cell: Cell, integrand: Integrand) -> Real:
        """Raises NoClosedForm unless the integrand is a step function, or one polynomial throughout."""

        def inward(end: Extended, is_closed: bool, side: int) -> int | float:
            if isinstance(end, float):
                return end
            if variables_of(end):
                raise NoClosedForm
            return -side * cell.floor(-side * end) if is_closed else side * (cell.floor(side * end) + 1)

        def on_piece(piece: Cell, k: Real) -> Real:
            low, high, low_closed, high_closed = Interval.at(k) if piece is cell else piece.interval
            first, last = inward(low, low_closed, 1), inward(high, high_closed, -1)
            if first > last:
                return 0
            if piece is not cell and piece.cuts > _MOST_STEPS:
                raise NoClosedForm
            value = integrand(cell, int(first)) if first == last else integrand(piece, k)
            if type(value) is Listing:
                raise NoClosedForm
            if first == last or piece.variable not in variables_of(value):
                return value and value * (self.cdf(cell, last) - self.cdf(cell, first - 1))
            if (first, last) != (self.least, self.most):
                raise NoClosedForm
            steps = series.differences(polynomial_of(value, piece.variable))
            return total(step * self.binomial_moment(order) for order, step in enumerate(steps))

        if self.least == self.most:
            return on_piece(cell, self.least)
        last = self.most if isinstance(self.most, float) else int(self.most)
        return total(cell.extend(self, Interval(self.least, last, True, last < math.inf)).pieces(on_piece))


class _TooLongToList(Count):
    draws: int

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        try:
            return self.by_tails(cell, integrand)
        except NoClosedForm:
            limits.within(self.draws, limits.DRAWS, "draws")
            raise


class LongBinomial(_TooLongToList):
    def __init__(self, cell: Cell, trials: int, chance: Real) -> None:
        self.draws, self.chance = trials, chance
        self.least, self.most = trials * cell.is_zero(1 - chance), trials * (not cell.is_zero(chance))

    def at_most(self, cell: Cell, k: int) -> Real:
        return 1 - Standard("beta", (k + 1, self.draws - k)).cdf(cell, self.chance)

    def binomial_moment(self, order: int) -> Real:
        return math.comb(self.draws, order) * integer_power(self.chance, order)


class LongHypergeometric(_TooLongToList):
    def __init__(self, population: int, marked: int, draws: int) -> None:
        self.population, self.marked, self.draws = population, marked, draws
        self.least, self.most = max(0, draws + marked - population), min(marked, draws)

    def binomial_moment(self, order: int) -> Real:
        ways = math.comb(self.draws, order) * math.comb(self.marked, order)
        return ways and fmpq(ways, math.comb(self.population, order))

    def at_most(self, cell: Cell, k: int) -> Real:
        if (k + 1) * self.population <= self.draws * self.marked:
            return _lower_tail(cell, k, self.population, self.marked, self.draws)
        # The count of unmarked items has the other tail.
        return 1 - _lower_tail(cell, self.draws - k - 1, self.population, self.population - self.marked, self.draws)


def _lower_tail(cell: Cell, k: int, population: int, marked: int, draws: int) -> Real:
    """The ratio of a probability to the next one falls with the outcome, so a geometric series bounds the rest."""
    spare = population - marked - draws

    def log_choose(n: int, taken: int) -> arb:
        return arb(n + 1).lgamma() - arb(taken + 1).lgamma() - arb(n - taken + 1).lgamma()

    def bounds(effort: int) -> tuple[Real, Real]:
        accuracy = 80 << min(effort, 1)
        with ctx.workprec(accuracy + 2 * population.bit_length() + 16):
            first = log_choose(marked, k) + log_choose(population - marked, draws - k) - log_choose(population, draws)
            found, term, small = arb(0), arb(1), arb(2) ** -accuracy
            for j in range(k, k - _MOST_TERMS, -1):
                found += term
                above, below = j * (spare + j), (marked - j + 1) * (draws - j + 1)
                term = term * above / below
                if not above or (j % 64 == 0 and above < below and term * below / (below - above) < small):
                    return ends((found + arb(0, small)) * first.exp())
        raise Undecided("this hypergeometric tail has too many terms")

    return cell.root.remember(("tail", k, population, marked, draws), lambda: Enclosed(bounds).value)
