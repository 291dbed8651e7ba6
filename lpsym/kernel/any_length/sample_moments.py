"""The mean of a polynomial in sums and products over any number of independent draws.

The draws are exchangeable, so E[(f(X_1) + ... + f(X_n))*G] = n*E[f(X_1)*G] for symmetric G. Given X_1, each sum in G
is its first term plus a sum over the other n - 1 draws, and likewise each product. So the degree in the sums falls by
one, and f may itself involve sums, as in the sample variance. When only products are left, independence gives
E[h(X_1)*...*h(X_n)] = E[h(X_1)]^n. Written out, this is the sum over the partitions of the indices (McCullagh 1987,
Tensor Methods in Statistics, chapter 4).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from ..errors import Beyond
from ..families import FAMILIES
from ..formulas import (
    Applied,
    Formula,
    Interval,
    Number,
    Raised,
    Symbol,
    Variable,
    Whole,
    coefficients,
    is_polynomial_in,
    over,
    product,
    symbols_of,
    total,
    variables_of,
    with_older,
)
from ..functions import exp, is_whole, power
from ..scopes import Scope
from ..signs import NONNEGATIVE, POSITIVE, Unsettled
from ..terms import Term
from ..values import Value, as_number, as_outcome, equal, variables_in
from .draws import Calculus, Clock, OfDraw, Position, Summand, local, value_of, with_arguments

_AROUND = local("around+")
NOT_POLYNOMIAL = "the kernel has the mean only of a polynomial in sums and products over any number of draws"


@dataclass(frozen=True, eq=False)
class Batch:
    """Independent draws from one distribution, given that each of some functions has, or has not, some value."""

    size: Number
    calculus: Calculus
    scope: Scope
    distribution: Term
    conditions: tuple[tuple[Summand, Number, bool], ...] = ()
    chance: Number = 1
    """Of the conditions."""
    total: Number | None = None
    outdone: tuple[int, ...] = ()
    """Has 1 if another batch is known to have the greatest draw, and -1 if the least."""
    is_free: bool = True
    """False if the total or the extreme has been drawn, so that only the possible outcomes are as they were."""

    @property
    def family(self) -> tuple[Value, ...]:
        """The word for the distribution of each draw, if it has one, and the values of its arguments."""
        if not self.is_free or self.conditions or self.distribution.op not in FAMILIES:
            return ("",)
        return self.distribution.op, *map(self.scope.value, self.distribution.args)

    def mean_under(self, family: Sequence[Value], function: OfDraw) -> Number:
        return self.calculus.mean(*with_arguments(self.scope, str(family[0]), *family[1:]), function)

    def new_in(self, value: Value) -> set[Variable]:
        return set(variables_in(value)).difference(self.scope.variables().values())

    def partial_mean(self, function: OfDraw, around: Value) -> Number:
        """Over the draws that meet the conditions. `around` has all that the function involves, to file steps under."""
        if not self.is_free:
            raise Beyond("the kernel has no rule for these statistics of one sample together")

        def if_met(drawn: Scope, outcome: Value) -> Number:
            outcome = as_outcome(outcome)
            is_met = all(equal(of.at(drawn, outcome), value) == has for of, value, has in self.conditions)
            return function(drawn, outcome) if is_met else 0

        around = around, *((of.label, value, has) for of, value, has in self.conditions)
        return self.calculus.mean(self.scope.with_values([(_AROUND, around)]), self.distribution, if_met)

    def mean(self, function: OfDraw, around: Value) -> Number:
        return as_number(value_of(self.scope, "/", self.partial_mean(function, around), self.chance))

    def cases(self, function: OfDraw, around: Value) -> list[tuple[Scope, Value, Number]]:
        """Outcomes that cover all possible draws, each with its scope and the function's value."""
        found: list[tuple[Scope, Value, Number]] = []

        def note(drawn: Scope, outcome: Value) -> Number:
            found.append((drawn, outcome, function(drawn, outcome)))
            return 0

        replace(self, is_free=True).partial_mean(note, ("cases", around))
        return found


Onward: TypeAlias = Callable[[Sequence[Batch]], Number]
"""The mean of the quantity, given that a batch consists of these."""


class Aggregate(NamedTuple):
    """A sum or a product over those draws of a batch that have not been singled out."""

    batch: Batch
    function: OfDraw
    is_product: bool
    is_nested: bool
    """Whether the function involves other aggregates."""
    around: Value
    """The values that the function involves."""


Powers: TypeAlias = tuple[tuple[Symbol, int], ...]
Taken: TypeAlias = frozenset[tuple[Batch, int]]
"""(batch, k) says that the k-th draw of the batch has been singled out."""


def by_powers(x: Number, chosen: Sequence[Symbol], complaint: str) -> Iterator[tuple[Powers, Number]]:
    """A polynomial in some symbols and their reciprocals, term by term. No other symbol may involve them."""
    if any(symbol not in chosen and not symbol.variables.isdisjoint(chosen) for symbol in symbols_of(x)):
        raise Beyond(complaint)
    top, bottom = (x.numerator, x.denominator) if isinstance(x, Formula) else (x, 1)
    (below, divisor), *others = coefficients(bottom, chosen).items()
    if others:
        raise Beyond(complaint)
    for above, coefficient in coefficients(top, chosen).items():
        powers = zip(chosen, map(int.__sub__, above, below), strict=True)
        yield tuple((symbol, n) for symbol, n in powers if n), over(coefficient, divisor)


def is_moderate(x: Number, variables: Iterable[Variable]) -> bool:
    """Whether it is a polynomial in those of the variables that have no bound. Those have all their moments."""
    return all(is_polynomial_in(x, variable) for variable in variables if is_unbounded(variable))


def is_unbounded(variable: Variable) -> bool:
    """A continuous draw may come as near to a pole as it likes."""
    return not (isinstance(variable, Whole) and variable.interval.low_closed and variable.interval.high_closed)


def has_no_bound(outcome: Value, clock: Clock) -> bool:
    """Of what has been drawn since the clock started. A count may have an end that was itself drawn."""
    behind = tuple(variable.value for variable in with_older(variables_in(outcome)))
    return any(map(is_unbounded, clock.later(behind)))


def _replaced(x: Number, image: Callable[[Symbol], Number], chosen: Sequence[Symbol]) -> Number:
    terms = by_powers(x, chosen, NOT_POLYNOMIAL)
    return total(coefficient * product(power(image(each), n) for each, n in powers) for powers, coefficient in terms)


class Aggregates:
    """Those that one evaluation of a quantity has read. Each stands in its formula as a variable."""

    def __init__(self) -> None:
        self.known: dict[Symbol, Aggregate] = {}
        self.clock = Clock()
        self._memory: dict[Hashable, Number] = {}
        self._visited: list[Value] = []

    def among(self, x: Number) -> list[Symbol]:
        return [variable for variable in sorted(variables_of(x), key=lambda each: each.age) if variable in self.known]

    def _recalled(self, key: Hashable, compute: Callable[[], Number]) -> Number:
        if key not in self._memory:
            self._memory[key] = compute()
        return self._memory[key]

    def _require_outside(self, value: Value) -> None:
        """An aggregate hides what its function involves. So no rule may yet sum over that, or differentiate in it."""
        for variable in self.clock.later(value) - variables_in(tuple(self._visited)):
            if variable not in self.known and not isinstance(variable, Position):
                raise Beyond(f"a sum over any number of draws depends on {variable.name}, which varies inside the mean")

    def function_of(self, summand: Summand) -> OfDraw:
        self._require_outside(summand.values)

        def function(drawn: Scope, outcome: Value) -> Number:
            self._visited.append((outcome, summand.values))
            try:
                self._require_outside(value := summand.at(drawn, outcome))
                return value
            finally:
                self._visited.pop()

        return function

    def of(self, batch: Batch, summand: Summand, is_product: bool) -> Number:
        function = self.function_of(summand)
        return self._recalled(
            (batch, summand.key, is_product), lambda: self._new(batch, function, is_product, summand.label)
        )

    def _new(self, batch: Batch, function: OfDraw, is_product: bool, around: Value) -> Number:
        cases = batch.cases(function, around)
        for _, _, value in cases:
            batch.calculus.note(value)
        is_nested = any(self.among(value) for _, _, value in cases)
        if is_nested and (is_product or not all(is_moderate(value, batch.new_in(x)) for _, x, value in cases)):
            raise Beyond(NOT_POLYNOMIAL)

        is_plain = not (is_nested or batch.calculus.is_arbitrary)

        def always(wanted: frozenset[int]) -> bool:
            with suppress(Unsettled):
                return is_plain and all(batch.calculus.holds(drawn, value, wanted) for drawn, _, value in cases)
            return False

        kind = Whole if all(is_whole(value) for _, _, value in cases) else Variable
        if is_product and always(POSITIVE):
            interval = Interval(1, math.inf, True) if kind is Whole else Interval(0, math.inf)
        else:
            interval = Interval(0, math.inf, True) if always(NONNEGATIVE) else Interval(-math.inf, math.inf)
        aggregate = Aggregate(batch, function, is_product, is_nested, around)
        return self._named(kind("a product" if is_product else "a sum", interval), aggregate)

    def _named(self, variable: Variable, aggregate: Aggregate) -> Number:
        self.known[variable] = aggregate
        return variable.value

    def _as_polynomial(self, x: Number) -> Number:
        """A power with sums in its exponent is a product over the draws."""
        inside = [symbol for symbol in symbols_of(x) if symbol not in self.known and self.among(symbol.value)]
        return (
            _replaced(x, lambda symbol: self._recalled(symbol, partial(self._as_product, symbol)), inside)
            if inside
            else x
        )

    def _as_product(self, symbol: Symbol) -> Number:
        if isinstance(symbol, Applied) and symbol.function == "exp":
            exponent, raised = symbol.argument, exp
        elif isinstance(symbol, Raised) and not self.among(symbol.base):
            exponent, raised = symbol.exponent, partial(power, symbol.base)
        else:
            raise Beyond(NOT_POLYNOMIAL)

        def factor(powers: Powers, coefficient: Number) -> Number:
            if not powers:
                return raised(coefficient)
            batch, function, is_product, _, around = self.known[powers[0][0]]
            if is_product or [n for _, n in powers] != [1]:
                raise Beyond(NOT_POLYNOMIAL)
            return self._new(batch, lambda at, v: raised(coefficient * function(at, v)), True, (around, symbol.value))

        return product(factor(*term) for term in by_powers(exponent, self.among(exponent), NOT_POLYNOMIAL))

    def mean(self, x: Number, taken: Taken = frozenset()) -> Number:
        x = self._as_polynomial(x)
        return total(
            coefficient * self._recalled((powers, taken), partial(self._moment, powers, taken))
            for powers, coefficient in by_powers(x, self.among(x), NOT_POLYNOMIAL)
        )

    def _moment(self, powers: Powers, taken: Taken) -> Number:
        """The interval of a sum has 0, so only a product can have a negative power."""
        sums = [symbol for symbol, _ in powers if not self.known[symbol].is_product]
        around = (
            tuple((self.known[symbol].around, self.known[symbol].is_product, n) for symbol, n in powers),
            len(taken),
        )
        if not sums:
            batches = dict.fromkeys(self.known[symbol].batch for symbol, _ in powers)
            return product(self._mean_of_products(batch, powers, taken, around) for batch in batches)
        chosen = max(sums, key=lambda symbol: self.known[symbol].is_nested)
        batch = self.known[chosen].batch
        if (left := batch.size - (before := sum(each is batch for each, _ in taken))) == 0:
            return 0
        others = product(power(symbol.value, n - (symbol is chosen)) for symbol, n in powers)

        def given(drawn: Scope, outcome: Value) -> Number:
            split = self._splitting(batch, drawn, outcome)
            return self.mean(split(self._term(chosen, drawn, outcome) * others), taken | {(batch, before)})

        return left * batch.mean(given, around)

    def _mean_of_products(self, batch: Batch, powers: Powers, taken: Taken, around: Value) -> Number:
        def factor(drawn: Scope, outcome: Value) -> Number:
            own = [(symbol, n) for symbol, n in powers if self.known[symbol].batch is batch]
            return product(power(self._term(symbol, drawn, outcome), n) for symbol, n in own)

        left = batch.size - sum(each is batch for each, _ in taken)
        return as_number(value_of(batch.scope, "^", batch.mean(factor, around), left))

    def _term(self, symbol: Symbol, drawn: Scope, outcome: Value) -> Number:
        value = self.known[symbol].function(drawn, outcome)
        if self.among(value) and not self.known[symbol].is_nested:
            raise Beyond(NOT_POLYNOMIAL)
        return value

    def _splitting(self, batch: Batch, drawn: Scope, outcome: Value) -> Callable[[Number], Number]:
        """Rewrites a polynomial when one more draw is singled out. An aggregate then stands for the others' share."""

        @cache
        def image(symbol: Symbol) -> Number:
            whole = self.known[symbol]
            rest: Number = symbol.value
            if whole.is_nested:
                of_others = whole._replace(
                    function=lambda at, v: split(whole.function(at, v)), around=(whole.around, outcome)
                )
                rest = self._named(Variable("a sum", Interval(-math.inf, math.inf)), of_others)
            if whole.batch is not batch:
                return rest
            own = split(self._term(symbol, drawn, outcome))
            return own * rest if whole.is_product else own + rest

        def split(x: Number) -> Number:
            x = self._as_polynomial(x)
            return _replaced(x, image, self.among(x))

        return split
