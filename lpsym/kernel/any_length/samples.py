"""The mean of a quantity that reads `iid` samples of any length.

A sample is a few single draws, and batches of the others. A sum or a product over a batch stands as a variable: see
`sample_moments`. Whatever else is read of a batch is drawn first, by its own distribution, and the quantity
is then read again. That is the tower rule.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias

from .. import limits
from ..argument import Hint, as_count, canonical
from ..errors import Beyond, Interruption, Undefined
from ..formulas import Formula, Interval, Number, Variable, product, total, variables_of, whole_power
from ..functions import divide
from ..scopes import Scope, selected, with_truths
from ..signs import Unsettled, is_zero
from ..sums.ranges import summed
from ..terms import Term, is_distribution, unwrapped
from ..values import NotKept, Range, Value, as_number, equal, whole_number, write_value
from .draws import Calculus, Clock, Draws, Summand, has_draws, local, reading_draws, value_of
from .extremes import draw_extreme
from .sample_moments import NOT_POLYNOMIAL, Aggregates, Batch, Onward, by_powers

_DRAWN, _INDEX = local("drawn+"), local("index+")

_TOTALS: dict[str, Callable[..., tuple[Value, ...]]] = {
    "binomial": lambda size, n, p: ("binomial", size * n, p),
    "poisson": lambda size, mean: ("poisson", size * mean),
    "geometric": lambda size, p: ("negative_binomial", size, p),
    "negative_binomial": lambda size, r, p: ("negative_binomial", size * r, p),
}
"""The distribution of a sum of independent draws (Casella and Berger 2002, sections 4.6 and 5.2)."""


class Parts(NamedTuple):
    length: Number
    singles: tuple[tuple[Number, Value], ...]
    """Distinct positions, each with its draw."""
    batches: tuple[Batch, ...]


class Undrawn(Interruption):
    """Something of a batch must be drawn before the quantity can be read."""

    def __init__(self, batch: Batch, draw: Callable[[Onward], Number]) -> None:
        self.batch, self.draw = batch, draw


class Unseen(Interruption):
    """An entry of a sample must be drawn before the quantity can be read."""

    def __init__(self, variable: Term, position: Number) -> None:
        self.variable, self.position = variable, position


class Unsummed(Interruption):
    """A sum over an index must be taken outside the mean."""

    def __init__(self, key: Hashable, indices: Range) -> None:
        self.key, self.indices = key, indices


class Reading(NamedTuple):
    """One evaluation of the quantity."""

    scope: Scope
    by_law: bool
    clock: Clock
    """Started before anything of the samples was drawn."""
    aggregates: Aggregates
    sums: dict[Hashable, tuple[Variable, Summand, Range]]
    """The sums over an index that have been read. Each stands as a variable."""


Reader: TypeAlias = Callable[[Scope, Reading], Number]


class Independent(Draws):
    def __init__(self, variable: Term, parts: Parts, reading: Reading) -> None:
        super().__init__(parts.length)
        self.variable, self.parts, self.reading = variable, parts, reading

    def _require_fixed(self, value: Value) -> None:
        if self.reading.clock.later(value):
            raise Beyond("the kernel reads a sample of any length only at positions that are fixed before it is drawn")

    def entry(self, position: Number) -> Value:
        self._require_fixed(position)
        for own, outcome in self.parts.singles:
            if is_zero(own - position):
                return outcome
        raise Unseen(self.variable, position)

    def sum_over(self, summand: Summand, indices: Range) -> Number:
        self._require_fixed((summand.values, indices))
        values = [(x.variable,) if isinstance(x, Independent) else with_truths(x) for x in summand.values]
        if any(has_draws(x) for x in summand.values if not isinstance(x, Independent)):
            raise NotKept("path")
        new = Variable("a sum", Interval(-math.inf, math.inf)), summand, indices
        return self.reading.sums.setdefault((summand.function, *values, indices), new)[0].value

    def combined(self, summand: Summand, is_product: bool, by_law: bool = False) -> Number:
        shares = [summand.at(summand.scope, outcome) for _, outcome in self.parts.singles]
        shares += [
            self._over(batch, summand, is_product, by_law or self.reading.by_law) for batch in self.parts.batches
        ]
        return product(shares) if is_product else total(shares)

    def never(self, indicator: Summand) -> Value:
        return is_zero(self.combined(indicator, is_product=False, by_law=True))

    def _over(self, batch: Batch, summand: Summand, is_product: bool, by_law: bool) -> Number:
        cases = batch.cases(self.reading.aggregates.function_of(summand), summand.label)
        # An inner sum over the draws hides whether it involves the outcome.
        is_nested = any(self.reading.aggregates.among(value) for _, _, value in cases)
        values = [] if is_nested else fixed_values(batch, cases)
        is_total = not is_product and all(value == outcome for _, outcome, value in cases)
        if is_total and batch.total is not None:
            return batch.total
        if len(values) == 1:
            return as_number(value_of(summand.scope, "^" if is_product else "*", values[0], batch.size))
        if (
            by_law
            and not batch.calculus.is_arbitrary
            and not self.reading.aggregates.clock.later((summand.values, *values))
        ):
            if is_total and (family := batch.family)[0] in _TOTALS:
                raise Undrawn(batch, partial(_draw_total, batch, family))
            if values:
                raise Undrawn(batch, partial(_draw_count, batch, summand, values[-1]))
        return self.reading.aggregates.of(batch, summand, is_product)

    def extreme(self, direction: int) -> Value:
        entries = [outcome for _, outcome in self.parts.singles]
        for batch in self.parts.batches:
            if batch.calculus.is_arbitrary:
                raise Beyond("the kernel has no rule for the greatest or least of any number of arbitrary draws")
            if direction not in batch.outdone and not is_zero(batch.size):
                values = fixed_values(batch, batch.cases(lambda _, outcome: as_number(outcome), "outcomes"))
                if len(values) != 1:
                    raise Undrawn(batch, partial(draw_extreme, batch, direction, values))
                entries += values
        return value_of(self.reading.scope, "max" if direction > 0 else "min", tuple(entries))


def fixed_values(batch: Batch, cases: Sequence[tuple[Scope, Value, Number]]) -> list[Number]:
    """The values of a function of one draw, if it is constant on each case. Otherwise none."""
    for _, outcome, value in cases:
        if isinstance(value, Formula) and (batch.calculus.is_arbitrary or variables_of(value) & batch.new_in(outcome)):
            return []
    return list(dict.fromkeys(value for _, _, value in cases))


def _draw_total(batch: Batch, family: Sequence[Value], onward: Onward) -> Number:
    law = _TOTALS[str(family[0])](batch.size, *family[1:])
    return batch.mean_under(law, lambda _, x: onward([replace(batch, is_free=False, total=as_number(x))]))


def _draw_count(batch: Batch, summand: Summand, value: Number, onward: Onward) -> Number:
    """How many draws give a function some value is binomial. They and the others are then two batches."""
    chance = batch.partial_mean(lambda at, x: int(equal(summand.at(at, x), value)), ("share", summand.label))

    def given(_: Scope, outcome: Value) -> Number:
        count = as_number(outcome)
        sides = (count, chance, True), (batch.size - count, batch.chance - chance, False)
        return onward([
            replace(batch, size=size, chance=own, conditions=(*batch.conditions, (summand, value, has)))
            for size, own, has in sides
            if own != 0
        ])  # fmt: skip

    return batch.mean_under(("binomial", batch.size, divide(chance, batch.chance)), given)


def _whole_sample(scope: Scope, design: Term, calculus: Calculus) -> Batch:
    size, draw = whole_number(scope.value(design.args[1]), 0), design.args[0]
    if not calculus.is_arbitrary and (lent := unwrapped(draw)).op == "random" and not lent.args[0].randoms:
        draw = lent.args[0]
    batch = Batch(size, calculus, *(selected(scope, draw) if is_distribution(draw) else (scope, draw)))
    batch.cases(lambda _, __: 0, "defined")
    return batch


class Samples(NamedTuple):
    """Some `iid` variables whose parents have been drawn, and what is asked of them."""

    scope: Scope
    calculus: Calculus
    whole: Mapping[Term, Batch]
    question: str
    by_law: bool
    most_entries: int

    def mean(self, read: Reader) -> Number:
        """The quantity is read anew each time that it turns out to need an entry, or to have a sum over an index."""
        wanted: list[tuple[Term, Number]] = []
        samples, clock = {name: Parts(batch.size, (), (batch,)) for name, batch in self.whole.items()}, Clock()
        while True:
            try:
                return self._given_entries(samples, wanted, partial(self._given_parts, read=read, clock=clock))
            except Unseen as entry:
                wanted.append((entry.variable, entry.position))
                if len(wanted) > self.most_entries:
                    raise Beyond("the quantity reads more single draws than the certificate allows") from None
            except Unsummed as error:
                key, indices = error.key, error.indices
                break

        def at_index(inner: Scope) -> Number:
            return self._replace(scope=inner).mean(partial(_share, read, key, inner.number(_INDEX)))

        question = self.question + canonical(write_value(indices))
        return self.mean(partial(_share, read, key, None)) + summed(
            self.scope, _INDEX, question, _INDEX, indices, at_index
        )

    def _drawn(self, samples: Mapping[Term, Parts]) -> Value:
        """All that has been drawn, for a scope in which the next draw is told from it."""
        batches = [batch for parts in samples.values() for batch in parts.batches]
        variables = [x.value for scope in (self.scope, *(x.scope for x in batches)) for x in scope.variables().values()]
        singles = [parts.singles for parts in samples.values()]
        return self.question, *singles, *((x.size, x.total or 0) for x in batches), *dict.fromkeys(variables)

    def _given_entries(
        self,
        samples: Mapping[Term, Parts],
        wanted: Sequence[tuple[Term, Number]],
        onward: Callable[[Mapping[Term, Parts]], Number],
    ) -> Number:
        if not wanted:
            return onward(samples)
        variable, position = wanted[0]
        length, singles, (batch,) = samples[variable]

        def given(_: Scope, outcome: Value) -> Number:
            parts = Parts(length, (*singles, (position, outcome)), (replace(batch, size=batch.size - 1),))
            return self._given_entries({**samples, variable: parts}, wanted[1:], onward)

        return batch.mean(given, (len(wanted), self._drawn(samples)))

    def _given_parts(self, samples: Mapping[Term, Parts], read: Reader, clock: Clock) -> Number:
        drawn = [(_DRAWN, self._drawn(samples))]
        samples = _with_batches(
            samples, lambda x: [replace(x, scope=x.scope.with_values(drawn))] if x.size != 0 else []
        )
        reading = Reading(self.scope, self.by_law, clock, Aggregates(), {})
        values = [(name, Independent(name, parts, reading)) for name, parts in samples.items()]
        try:
            quantity = read(self.scope.with_values([*drawn, *values]), reading)
            self.calculus.note(quantity)
            for key, (_, _, indices) in reading.sums.items():
                raise Unsummed(key, indices)
            return reading.aggregates.mean(quantity)
        except Unsettled as sign:
            is_open = any(variable in variables_of(sign.polynomial) for variable, _, _ in reading.sums.values())
            raise Beyond(NOT_POLYNOMIAL) if is_open or reading.aggregates.among(sign.polynomial) else sign from None
        except Undrawn as undrawn:
            batch, draw = undrawn.batch, undrawn.draw
        return draw(
            lambda finer: self._given_parts(_with_batches(samples, lambda x: finer if x is batch else [x]), read, clock)
        )


def _with_batches(samples: Mapping[Term, Parts], change: Callable[[Batch], Sequence[Batch]]) -> Mapping[Term, Parts]:
    return {name: x._replace(batches=tuple(chain.from_iterable(map(change, x.batches)))) for name, x in samples.items()}


def _share(read: Reader, key: Hashable, index: Number | None, scope: Scope, reading: Reading) -> Number:
    """A polynomial in a sum A is Q + A*R, where Q is free of A. This gives Q, or else one term of A times R."""
    quantity = read(scope, reading)
    if key not in reading.sums:
        return quantity if index is None else 0
    variable, summand, _ = reading.sums[key]
    terms = [(dict(powers).get(variable, 0), x) for powers, x in by_powers(quantity, [variable], NOT_POLYNOMIAL)]
    if index is None or all(degree < 2 for degree, _ in terms):
        del reading.sums[key]
    if index is None:
        return total(x for degree, x in terms if not degree)
    factor = total(x * whole_power(variable.value, degree - 1) for degree, x in terms if degree)
    return summand.at(summand.scope, index) * factor


def mean_over_samples(
    scope: Scope,
    question: str,
    variables: Sequence[Term],
    calculus: Calculus,
    read: Callable[[Scope], Number],
    hint: Hint,
) -> Number:
    scope, most_entries = reading_draws(calculus.apart(scope)), as_count(hint.get("entries", 0), limits.DRAWS)
    whole = {variable: _whole_sample(*selected(scope, variable.args[0]), calculus) for variable in variables}
    try:
        samples = Samples(scope, calculus, whole, question, hint.get("by_law") is True, most_entries)
        return samples.mean(lambda at, _: read(at))
    except Undefined as error:
        raise Beyond(f"a quantity may be undefined for some samples: {error}") from None
