"""A rule or an integrand, read on counts that are symbols.

It can learn of them only by asking for signs, and most such questions are linear in the counts, if need be after
taking logarithms. Its value then holds for all paths that give the same answers, however long they are.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeGuard, TypeVar, cast

from flint import fmpq

from lpsym.engine.evaluation.listings import Expectation, Listing
from lpsym.engine.evaluation.values import Law
from lpsym.engine.evaluation.whole_numbers import has_count
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Interval, Split, group_with
from lpsym.engine.numbers.factored import factors_of
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    by_monomial,
    factors,
    over,
    parts,
    replaced,
    symbols_of,
    total,
    variables_of,
)
from lpsym.engine.signs.methods import SignedCell
from lpsym.statements.errors import Undecided

T = TypeVar("T")
Steps: TypeAlias = tuple[Real, ...]
"""A linear form in the counts: what a draw of each outcome adds to it."""


class Linear(NamedTuple):
    steps: Steps
    offset: Real

    def at(self, counts: Sequence[Real]) -> Real:
        return self.offset + dot(self.steps, counts)


def dot(left: Sequence[Real], right: Sequence[Real]) -> Real:
    return total(a * b for a, b in zip(left, right, strict=True))


def multiple(steps: Steps, direction: Steps) -> Real | None:
    """The number by which a direction is multiplied to give these steps, if the formulas show one."""
    lead = next(place for place, step in enumerate(direction) if step != 0)
    ratio = over(steps[lead], direction[lead])
    return ratio if all(a - ratio * b == 0 for a, b in zip(steps, direction, strict=True)) else None


def in_whole_steps(steps: Steps) -> Steps | None:
    """The least whole multiple whose first step is positive, if there is one."""
    lead = next(step for step in steps if step != 0)
    ratios = [ratio for step in steps if type(ratio := over(step, lead)) is not Symbolic]
    if len(ratios) < len(steps):
        return None
    scale = math.lcm(*(int(ratio.denominator) for ratio in ratios))
    return tuple(int(ratio * scale) for ratio in ratios)


def coordinates(size: int) -> list[Steps]:
    """The length, and the count of each outcome but the first."""
    return [(1,) * size, *(tuple(int(j == k) for j in range(size)) for k in range(1, size))]


class SymbolicCounts:
    """Symbols for the coordinates of a path of at least some length. Each may have a known (period, remainder)."""

    def __init__(self, outer: Cell, law: Law, least: int, remainders: Sequence[tuple[int, int]]) -> None:
        self.outer, self.remainders = outer, remainders
        self.variables: list[Variable] = []
        self.values: list[Real] = []
        self.cell = outer
        for period, remainder in remainders:
            first = -((remainder - least) // period)
            interval = Interval(0, self.values[0], True, True) if self.values else Interval(first, math.inf, True)
            self.cell = self.cell.extend(law, interval)
            self.variables.append(self.cell.variable)
            self.values.append(period * self.cell.variable.value + remainder)

    def occur_in(self, value: object) -> bool:
        return not variables_of(value).isdisjoint(self.variables)

    def symbols_in(self, value: Real) -> list[Symbol]:
        return [symbol for symbol in symbols_of([value]) if not symbol.variables.isdisjoint(self.variables)]

    def in_coordinates(self, value: Real) -> Real:
        """With each bare symbol standing for its coordinate, not for the number of periods in it."""
        pairs = zip(self.variables, self.remainders, strict=True)
        return over(*replaced(value, {own: over(own.value - rest, period) for own, (period, rest) in pairs}))

    @cached_property
    def _forms(self) -> list[Linear]:
        return [
            Linear(tuple(over(step, period) for step in steps), over(-remainder, period))
            for steps, (period, remainder) in zip(coordinates(len(self.values)), self.remainders, strict=True)
        ]

    def linear(self, value: Real) -> Linear | None:
        if self.occur_in(parts(value)[1]) or not set(self.symbols_in(value)) <= set(self.variables):
            return None
        terms = by_monomial(value, self.variables)
        offset = terms.pop((0,) * len(self.variables), 0)
        if any(sum(powers) > 1 for powers in terms):
            return None
        forms, weights = [self._forms[powers.index(1)] for powers in terms], list(terms.values())
        steps = tuple(dot(weights, [form.steps[j] for form in forms]) for j in range(len(self.variables)))
        return Linear(steps, offset + dot(weights, [form.offset for form in forms]))

    def forms_in(self, values: Iterable[Real]) -> list[Steps]:
        """As few linear forms as these values are functions of: those that span the gradients of their polynomials."""
        size = len(self.variables)
        rows: list[list[Real]] = []
        for polynomial in (part for value in values for part in parts(value)):
            others = [symbol for symbol in symbols_of([polynomial]) if symbol not in self.variables]
            # A count inside a function such as exp is needed by itself.
            inside = frozenset().union(*(symbol.variables for symbol in others))
            rows += [[int(own is x) for x in self.variables] for own in self.variables if own in inside]
            gradient: dict[tuple[int, ...], list[Real]] = {}
            for powers, coefficient in by_monomial(polynomial, [*self.variables, *others]).items():
                for place in (place for place in range(size) if powers[place]):
                    lower = (*powers[:place], powers[place] - 1, *powers[place + 1 :])
                    gradient.setdefault(lower, [0] * size)[place] = coefficient * powers[place]
            rows += gradient.values()
        steps = list(zip(*(form.steps for form in self._forms), strict=True))
        forms = (tuple(dot(row, own) for own in steps) for row in echelon(self.outer, rows).values())
        return [cast(Steps, in_whole_steps(form)) for form in forms]


class Questioned(SignedCell):
    """The cell of some counts, on which a subclass answers the questions about them."""

    def __init__(self, counts: SymbolicCounts) -> None:
        vars(self).update(vars(counts.cell), memory={}, wider=None)
        self.counts = counts

    def compare(self, steps: Steps, threshold: Real) -> int:
        """The sign of a linear form less a threshold."""
        raise NotImplementedError

    def guess(self, value: Real) -> int:
        """The sign of a value that is not linear, and that differs between counts."""
        raise NotImplementedError

    # The answers describe no cell, so whatever reasons about whole cells gets the plain one.
    def extend(self, name: Hashable, interval: Interval) -> Cell:
        return self.counts.cell.extend(name, interval)

    def holding(self, variables: frozenset[Variable]) -> Cell:
        return self.counts.cell.holding(variables)

    def read(self, function: Callable[[Cell], T]) -> T:
        try:
            return function(self)
        except Split as split:
            if split.variable in self.counts.variables:
                raise Undecided("with no horizon, this use of the draws is out of reach: give a horizon") from None
            raise

    def settle(self, value: Real, groups: tuple[int, ...]) -> int:
        if not self.counts.occur_in(value):
            return self.counts.outer.settle(value, groups)
        return group_with(self.remember(("sign", value), lambda: self._sign(value)), groups)  # type: ignore[arg-type]

    def _sign(self, value: Symbolic) -> int:
        if value.denominator is not None:
            return math.prod(map(self.sign, parts(value)))
        if (form := self.counts.linear(value)) is not None:
            return self._linear_sign(form)
        powers = [atom for atom in self.counts.symbols_in(value) if isinstance(atom, irrationals.Exponential)]
        terms = [(dot(key, [atom.argument for atom in powers]), c) for key, c in by_monomial(value, powers).items()]
        if powers and len(terms) == 1:
            return self.sign(terms[0][1])
        if len(terms) == 2 and not any(self.counts.occur_in(coefficient) for _, coefficient in terms):
            (u, a), (v, b) = terms
            first, second = self.sign(a), self.sign(b)
            if first * second >= 0:
                return first or second
            return first * self.sign(u - v + irrationals.log(self.counts.outer, over(-a, b)))
        content, found = factors(value)
        if len(found) > 1 or found[0][1] > 1:
            return math.prod((self.sign(factor) ** power for factor, power in found), start=self.sign(content))
        try:
            return self.counts.cell.sign(value)
        except (Split, Undecided):
            return self.guess(value)

    def _linear_sign(self, form: Linear) -> int:
        if any(map(has_count, (*form.steps, form.offset))):
            raise Undecided("a comparison of two samples that have no horizon is out of reach")
        direction = in_whole_steps(form.steps)
        if direction is None:
            # A step that is zero for some values of the constants is split off here, so that it can divide.
            lead = next((place for place, step in enumerate(form.steps) if not self.is_zero(step)), None)
            if lead is None:
                return self.sign(form.offset)
            return self.compare((*[0] * lead, *form.steps[lead:]), -form.offset)
        scale = next(over(step, whole) for step, whole in zip(form.steps, direction, strict=True) if whole != 0)
        sign = self.sign(scale)
        return sign * self.compare(direction, over(-form.offset, scale)) if sign else self.sign(form.offset)


def varies(counts: SymbolicCounts, value: Expectation) -> bool:
    """Whether a number, or a weight in a listing, depends on the counts."""
    weights = value.weights if type(value) is Listing else [value]
    return any(counts.occur_in(factor) for weight in weights for factor in factors_of(weight))


def is_whole(steps: Steps) -> TypeGuard[tuple[int, ...]]:
    return all(type(step) is int for step in steps)


def as_counts(values: Sequence[Real]) -> tuple[Real, ...]:
    """From the coordinates."""
    counts = (values[0] - total(values[1:]), *values[1:])
    return tuple(int(count) if type(count) is fmpq else count for count in counts)
