"""Cells: the regions of the parameter space on which a term is evaluated.

A cell gives each variable an interval, whose ends may depend on earlier variables. The ends never
meet, so a cell is connected, is never empty, and has interior points. A single point is never
a variable's interval: there the variable has a value instead.

A question whose answer differs within a cell raises `Split`. Whoever introduced the variable then
starts again on each piece, so every value is computed on a cell where all its case distinctions are fixed.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from flint import fmpq

from lpsym.engine.advice import Advice, Hint, RuleNote
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.roots import Isolated
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Real,
    Symbol,
    Symbolic,
    Variable,
    over,
    replaced,
    variables_of,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.rationals import simplest_between

T = TypeVar("T")
Extended: TypeAlias = Real | float
"""A real number, or an infinite float."""

MOST_SPLITS = 3000
SAMPLES = 4
_SHARES = [fmpq(*pair) for pair in ((1, 3), (3, 4), (1, 5), (5, 8), (2, 7), (4, 9), (9, 10), (3, 11), (6, 7), (2, 5))]


class Interval(NamedTuple):
    low: Extended
    high: Extended
    low_closed: bool = False
    high_closed: bool = False

    @staticmethod
    def at(point: Real) -> Interval:
        return Interval(point, point, True, True)

    def end(self, upper: bool) -> Extended:
        return self.high if upper else self.low

    def is_closed_at(self, upper: bool) -> bool:
        return self.high_closed if upper else self.low_closed

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    @property
    def interior(self) -> Interval:
        return Interval(self.low, self.high)


LINE = Interval(-math.inf, math.inf)


def finite_end(end: Extended) -> Real:
    """An end that is known to be finite, as a closed one is."""
    if isinstance(end, float):
        raise TypeError("an end is infinite")
    return end


class Split(Exception):
    """The answer differs between these pieces of a variable's interval."""

    def __init__(self, variable: Variable, pieces: list[Interval]) -> None:
        self.variable, self.pieces = variable, pieces


class Composite(Symbol):
    """A function of other values. On a cell, it may be evaluated at other values of their variables."""

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        raise _not_substitutable()

    def limit(self, cell: Cell, upper: bool) -> Real | None:
        """At an infinite end of the cell's last interval, if this knows its own limit and that is finite."""
        return None


def _not_substitutable() -> Undecided:
    return Undecided(
        "a quantity here has no formula, so it cannot be followed as a parameter varies: give the parameters values"
    )


class Cell(ABC):
    """The root cell has no variable. Any other adds one to its `base`, and was cut from its `wider` cell.

    Signs are found on cells, and cells are cut by signs. So `signs.methods.root_cell` makes the cells that find them.
    """

    variable: Variable

    def __init__(self, advice: Advice) -> None:
        self.advice = advice
        self.base = self.root = self
        self.wider: Cell | None = None
        self.interval = LINE
        self.depth = self.cuts = 0
        self.memory: dict[Hashable, Any] = {}

    def extend(self, name: Hashable, interval: Interval) -> Cell:
        """With one more variable. The same request gets the same cell, and so its memory."""
        key = (self.depth, name, interval)
        if key not in self.memory:
            self.memory[key] = self.above(Variable(name, self.depth + 1), interval)
        cell: Cell = self.memory[key]
        return cell

    def narrowed(self, interval: Interval) -> Cell:
        self.advice.pulse()
        if self.cuts >= MOST_SPLITS:
            raise Undecided(
                f"the answer changes at too many values of {self.variable.name}: narrow its range with where"
            )
        if interval not in self.memory:
            cell = self.memory[interval] = self.base.above(self.variable, interval)
            cell.wider, cell.cuts = self, self.cuts + 1
        narrower: Cell = self.memory[interval]
        return narrower

    def above(self, variable: Variable, interval: Interval, kind: type[Cell] | None = None) -> Cell:
        """A new cell on this base, of the same kind unless another is given."""
        cell = (kind or type(self))(self.advice)
        cell.base, cell.root, cell.depth = self, self.root, self.depth + 1
        cell.variable, cell.interval = variable, interval
        return cell

    def pieces(self, on_piece: Callable[[Cell, Real], T], interval: Interval | None = None) -> Iterator[T]:
        """What `on_piece` gives, from left to right, on pieces of the last interval that it needs no further cut in.

        It gets a cell and the variable's value there. A point comes with the base cell.
        """
        pending = [(self, interval)]
        while pending:
            cell, piece = pending.pop()
            if piece is not None and piece.is_point:
                yield on_piece(self.base, finite_end(piece.low))
                continue
            cell = cell if piece is None else cell.narrowed(piece)
            try:
                result = on_piece(cell, cell.variable.value)
            except Split as split:
                if split.variable is not self.variable:
                    raise
                pending += [(cell, piece) for piece in reversed(split.pieces)]
            else:
                yield result

    def open_up(self) -> None:
        """Cut off the closed ends of the last interval, if it has any."""
        interval = self.interval
        if interval.low_closed or interval.high_closed:
            first = [Interval.at(finite_end(interval.low))] if interval.low_closed else []
            last = [Interval.at(finite_end(interval.high))] if interval.high_closed else []
            raise Split(self.variable, [*first, interval.interior, *last])

    def layers(self) -> list[Cell]:
        """The cell of each variable, from the first."""
        return [*self.base.layers(), self] if self.depth else []

    def enough_for(self, variables: frozenset[Variable]) -> Cell:
        """The cell on which to evaluate and remember what depends on these variables alone."""
        return self.holding(variables)

    def holding(self, variables: frozenset[Variable]) -> Cell:
        """The least part of this cell that has these variables."""
        if not variables:
            return self.root
        last = max(variables, key=lambda variable: variable.depth)
        cell = self
        while cell.depth > last.depth:
            cell = cell.base
        if not cell.depth or cell.variable is not last:
            raise Undecided(f"the answer depends on the value of {last.name}")
        return cell

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What was found on a wider cell is true on this one. The hints that it took are recorded again."""
        cell: Cell | None = self
        while cell is not None:
            found = cell.memory.get(key)
            if found is not None:
                self.advice.record += found[1]
                result: T = found[0]
                return result
            cell = cell.wider
        if cut := self.memory.get((key, Split)):
            self.advice.record += cut[1]
            raise Split(*cut[0])
        mark = len(self.advice.record)

        def used() -> list[Hint | RuleNote]:
            return list({id(item): item for item in self.advice.record[mark:]}.values())

        try:
            result = compute()
        except Split as split:
            self.memory[key, Split] = ((split.variable, split.pieces), used())
            raise
        self.memory[key] = (result, used())
        return result

    @abstractmethod
    def settle(self, value: Real, groups: tuple[int, ...]) -> int:
        """The position of a set of signs that has every sign that the value takes on this cell."""

    def holds(self, value: Real, signs: int) -> bool:
        """True if the value has one of these signs everywhere, and False if nowhere."""
        return self.settle(value, (signs, ANY_SIGN ^ signs)) == 0

    def sign(self, value: Real) -> int:
        return self.settle(value, (NEGATIVE, ZERO, POSITIVE)) - 1

    def is_zero(self, value: Real) -> bool:
        return self.holds(value, ZERO) if isinstance(value, Symbolic) else value == 0

    def weak_sign(self, value: Real) -> int:
        """1 if the value is nowhere negative, else -1 if it is nowhere positive."""
        return 1 - 2 * self.settle(value, (NONNEGATIVE, NONPOSITIVE))

    def absolute(self, value: Real) -> Real:
        return value * self.weak_sign(value)

    def order(self, left: Extended, right: Extended) -> int:
        """The sign of left - right, where either may be infinite."""
        if isinstance(left, float) or isinstance(right, float):
            a, b = (end if isinstance(end, float) else 0 for end in (left, right))
            return (a > b) - (a < b)
        if (first := _known_ends(left)) and (second := _known_ends(right)):
            if first[1] < second[0]:
                return -1
            if second[1] < first[0]:
                return 1
        return self.sign(left - right)

    def divide(self, dividend: Real, divisor: Real) -> Real:
        if self.is_zero(divisor):
            raise Undefined("division by zero is undefined")
        return over(dividend, divisor)

    @abstractmethod
    def floor(self, value: Real) -> int:
        """The greatest whole number that is at most the value."""

    def substitute(self, value: Real, values: Mapping[Variable, Real]) -> Real:
        """The value at other values of some variables, which belong to this cell. It must be defined there."""
        if not isinstance(value, Symbolic) or variables_of(value).isdisjoint(values):
            return value
        images: dict[Symbol, Real] = {}
        for symbol in value.symbols:
            if symbol.variables.isdisjoint(values):
                continue
            if isinstance(symbol, Variable):
                images[symbol] = values[symbol]
            elif isinstance(symbol, Composite):
                images[symbol] = symbol.substitute(self, values)
            else:
                raise _not_substitutable()
        return self.divide(*replaced(value, images))

    def sample(self, turn: int = 0, known: Mapping[Variable, Real] = {}) -> dict[Variable, Real]:
        """An interior point: a simple one, or at later turns others that avoid symmetry."""
        point = dict(known)
        for layer in self.layers():
            if layer.variable not in point:
                low, high = (e if isinstance(e, float) else self.substitute(e, point) for e in layer.interval[:2])
                share = _SHARES[(turn + 3 * layer.depth - 4) % len(_SHARES)] if turn else None
                point[layer.variable] = between(low, high, share)
        return point


def _known_ends(value: Real) -> tuple[Rational, Rational] | None:
    """Of a fraction or a bare root, which spares most comparisons of break points their arithmetic."""
    if not isinstance(value, Symbolic):
        return value, value
    root = value.symbols[0]
    return (root.low, root.high) if isinstance(root, Isolated) and value is root.value else None


def group_with(sign: int, groups: tuple[int, ...]) -> int:
    position = 0
    while not groups[position] >> (sign + 1) & 1:
        position += 1
    return position


def between(low: Extended, high: Extended, share: fmpq | None = None) -> Real:
    """A number strictly between two others: a fraction, unless the ends have variables."""
    part = fmpq(1, 2) if share is None else share
    if isinstance(low, float) and isinstance(high, float):
        return (2 * part - 1) / (part * (1 - part))
    if isinstance(low, float):
        return between(high - 2 / part, high)  # type: ignore[operator]
    if isinstance(high, float):
        return between(low, low + 2 / (1 - part), share)
    if variables_of(low) or variables_of(high):
        return low + (high - low) * part
    precision = 64
    while True:
        left = ends(enclosure(low, precision))[1] if isinstance(low, Symbolic) else low
        right = ends(enclosure(high, precision))[0] if isinstance(high, Symbolic) else high
        if left < right:
            return simplest_between(left, right) if share is None else left + (right - left) * share
        precision *= 4
