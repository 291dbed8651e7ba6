"""The facts that a deduction is put together from. With more effort there are more of them, from -1 up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, permutations

from lpsym.engine.arguments.search.averaging import Averaging
from lpsym.engine.arguments.search.candidates import (
    by_definition,
    degree_of,
    distinct,
    is_indicator,
    monomials_of,
    points_of,
    square_bases,
)
from lpsym.engine.arguments.search.shapes import Function, by_shape
from lpsym.engine.arguments.search.situations import Average, Situation, free_symbols
from lpsym.engine.arguments.search.squares import (
    completed,
    numerator,
)
from lpsym.engine.arguments.search.steps import (
    Step,
    event,
    known,
    lesser_factor,
    multiplied,
    squared,
    where,
)
from lpsym.kernel.formulas import Formula, Number, Symbol, slope, symbols_of
from lpsym.kernel.quantities import (
    Opaque,
    draws_in,
    draws_of,
    factors_of,
    is_plain_number,
)
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO

Refuter = Callable[[Situation, int], Step | None]
_MOST_PRODUCTS = 1500


class Fixed:
    """The facts about quantities whose draws are fixed."""

    def __init__(self, situation: Situation, effort: int, refute: Refuter) -> None:
        self.situation, self.effort, self.refute = situation, effort, refute
        self.facts = distinct([*situation.facts, *map(situation.rewritten, situation.facts)])
        self.symbols = free_symbols(step.quantity for step in self.facts)
        self.draws = draws_of(*(step.quantity for step in self.facts))

    @cached_property
    def met(self) -> list[tuple[str, Number, object]]:
        return [each for each in self.situation.setting.met if draws_of(each[1]) <= self.draws]

    @cached_property
    def points(self) -> dict[Function, list[Number]]:
        return points_of(self.situation, self.symbols, self.met)

    @cached_property
    def averages(self) -> list[Averaging]:
        found = [each for each in map(self.situation.average_of, self.symbols) if each]
        found = [(way, body) for way, body in found if way.given or not self.situation.is_in_a_cell]
        ways = dict.fromkeys(average for average, _ in found)
        for way in list(ways):
            # A chance that is a factor of the integrand might as well have been the law.
            bodies = [body for average, body in found if average == way]
            for x in (
                x for x in free_symbols(bodies) if isinstance(x, Opaque) and x.kind == "chance" and not way.given
            ):
                if len(way.law) == 1 and x.values[0] == way.law[0].values[0] and not draws_of(*x.arguments[1:]):
                    ways[Average((x,))] = None
        return [
            Averaging(
                self, way, [x for own, x in found if draws_in(own.law) <= draws_in(way.law) and own.given == way.given]
            )
            for way in ways
        ]

    @cached_property
    def linear(self) -> list[Step]:
        situation, found = self.situation, [known(1), *self.facts]
        found += by_definition(situation, self.symbols)
        if self.effort < 0:
            return distinct(found)
        found += (step for symbol in self.symbols if is_indicator(symbol) for step in self._of_indicator(symbol))
        bases = [x for kind, x, n in self.met if kind == "power"]
        bases += [x for step in self.facts if not is_plain_number(step.quantity) for x in completed(step.quantity)]
        for averaging in self.averages:
            found += averaging.steps()
            bases += averaging.fixed_bases
        found += (squared(situation.signed(x)) for x in square_bases(bases))
        for function, points in self.points.items():
            for a, b in permutations([*points, *function.anchors], 2):
                found += by_shape(situation, "monotone", function, a, b)
                if situation.setting.allows("jensen") and function.name != 2:
                    found += by_shape(situation, "support", function, a, b)
        return distinct(found)

    def given_statistics(self, situation: Situation, symbols: Sequence[Symbol]) -> list[Averaging]:
        """The ways in which these conditional expectations are taken, at one outcome."""
        inner = Fixed(situation, 0, self.refute)
        inner.symbols = list(symbols)
        return inner.averages

    def _of_indicator(self, symbol: Symbol) -> Iterator[Step]:
        x = symbol.arguments[0]
        for possible in (NEGATIVE, ZERO, POSITIVE):
            yield from (event(x, possible), where(x, possible, known(x, possible)))

    def nonlinear(self) -> list[Step]:
        """Discriminants, and products in which one factor is short."""
        found = [step for averaging in self.averages for step in averaging.discriminants()]
        found += [*self._square_roots([*found, *self.linear]), *self._after_elimination()]
        rows = {monomial for step in (*self.facts, *found) for monomial in monomials_of(step.quantity)}
        symbols = {symbol for step in (*self.facts, *found) for symbol in symbols_of(step.quantity)}
        usable = [x for x in self.linear if isinstance(x.quantity, Formula) and symbols >= set(x.quantity.symbols)]
        usable = sorted(usable, key=lambda step: (step not in self.facts, len(monomials_of(step.quantity))))
        most = max(map(len, rows), default=0) + (self.effort > 2)
        products = (
            multiplied(first, second)
            for n, second in enumerate(usable + (found if self.effort > 2 else []))
            for first in usable[: n + 1]
            if degree_of(first) + degree_of(second) <= max(most, 2)
        )
        return distinct([*found, *self.situation.setting.spend(islice(products, _MOST_PRODUCTS))])

    def _square_roots(self, steps: Iterable[Step]) -> Iterator[Step]:
        """From u^2 >= v^2 with u >= 0, that u >= v and u >= -v."""
        for step in map(self.situation.rewritten, steps) if any(map(_is_root, self.symbols)) else ():
            factors = factors_of(step.quantity)
            if (
                step.signs == NONNEGATIVE
                and [n for _, n in factors] == [1, 1, 1]
                and numerator(step.quantity) == step.quantity
            ):
                (scale, _), (p, _), (q, _) = factors
                for sign in (1, -1):
                    first, second = sign * p, sign * q * (1 if scale > 0 else -1)  # type: ignore[operator]
                    if (whole := self.situation.signed(first + second)).signs <= NONNEGATIVE:
                        yield from (lesser_factor(step, *pair, whole) for pair in ((first, second), (second, first)))

    def _after_elimination(self) -> Iterator[Step]:
        """The squares that can be completed once a fact has been used to remove a term from the newest assumption."""
        last = self.facts[-1].quantity if self.facts else 0
        for symbol in symbols_of(last) if isinstance(last, Formula) and last.denominator == 1 else ():
            if not is_plain_number(rate := slope(last, symbol)) or is_plain_number(symbol.value):
                continue
            usable = (
                x
                for x in self.linear
                if symbol in symbols_of(x.quantity) and len(symbols_of(x.quantity)) <= len(symbols_of(last))
            )
            for step in islice(usable, 8):
                if is_plain_number(own := slope(step.quantity, symbol)):
                    yield from (squared(known(x)) for x in square_bases(completed(own * last - rate * step.quantity)))


def _is_root(symbol: Symbol) -> bool:
    return isinstance(symbol, Opaque) and symbol.kind == "sqrt"
