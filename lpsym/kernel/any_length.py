"""The mean of a quantity that reads `iid` samples of any length.

A sample is a few single draws, and batches of the others. A sum or a product over a batch stands as a variable: see
`sample_moments`. Whatever else is read of a batch is drawn first, by its own distribution, and the quantity
is then read again. That is the tower rule.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from .argument import Hint, canonical
from .draws import Calculus, Clock, Draws, Summand, Unseen, local, reading_draws, value_of
from .errors import Beyond, Undefined
from .extremes import draw_extreme
from .formulas import Formula, Number, product, total, variables_of
from .functions import divide
from .sample_moments import NOT_POLYNOMIAL, Aggregates, Batch, Onward
from .scopes import Scope, selected
from .signs import Unsettled, is_zero
from .terms import Term, is_distribution, unwrapped
from .values import Value, as_number, equal, whole_number

_DRAWN = local("drawn+")

_TOTALS: dict[str, Callable[..., tuple[Value, ...]]] = {
    "binomial": lambda size, n, p: ("binomial", size * n, p),
    "poisson": lambda size, mean: ("poisson", size * mean),
    "geometric": lambda size, p: ("negative_binomial", size, p),
    "negative_binomial": lambda size, r, p: ("negative_binomial", size * r, p),
    "normal": lambda size, mean, variance: ("normal", size * mean, size * variance),
}
"""The distribution of a sum of independent draws (Casella and Berger 2002, sections 4.6 and 5.2)."""


class Parts(NamedTuple):
    length: Number
    singles: tuple[tuple[Number, Value], ...]
    """Distinct positions, each with its draw."""
    batches: tuple[Batch, ...]


class Undrawn(Exception):
    """Something of a batch must be drawn before the quantity can be read."""

    def __init__(self, batch: Batch, draw: Callable[[Onward], Number]) -> None:
        self.batch, self.draw = batch, draw


class Independent(Draws):
    def __init__(self, scope: Scope, parts: Parts, owner: object, aggregates: Aggregates, by_law: bool) -> None:
        super().__init__(parts.length)
        self.scope = scope
        self.parts, self.owner, self.aggregates, self.by_law = parts, owner, aggregates, by_law

    def entry(self, position: Number) -> Value:
        for own, outcome in self.parts.singles:
            if is_zero(own - position):
                return outcome
        raise Unseen(self, position)

    def combined(self, summand: Summand, is_product: bool, by_law: bool = False) -> Number:
        shares = [summand.at(summand.scope, outcome) for _, outcome in self.parts.singles]
        shares += [self._over(batch, summand, is_product, by_law or self.by_law) for batch in self.parts.batches]
        return product(shares) if is_product else total(shares)

    def never(self, indicator: Summand) -> Value:
        if any(batch.calculus.is_arbitrary for batch in self.parts.batches):
            return super().never(indicator)
        return is_zero(self.combined(indicator, is_product=False, by_law=True))

    def _over(self, batch: Batch, summand: Summand, is_product: bool, by_law: bool) -> Number:
        cases = batch.cases(self.aggregates.function_of(summand), summand.label)
        values = fixed_values(batch, cases)
        is_total = not is_product and all(value == outcome for _, outcome, value in cases)
        if is_total and batch.total is not None:
            return batch.total
        if len(values) == 1:
            return as_number(value_of(summand.scope, "^" if is_product else "*", values[0], batch.size))
        if by_law and not self.aggregates.clock.later((summand.values, *values)):
            if is_total and (family := batch.family)[0] in _TOTALS:
                raise Undrawn(batch, partial(_draw_total, batch, family))
            if values:
                raise Undrawn(batch, partial(_draw_count, batch, summand, values[-1]))
        return self.aggregates.of(batch, summand, is_product)

    def extreme(self, direction: int) -> Value:
        entries = [outcome for _, outcome in self.parts.singles]
        for batch in self.parts.batches:
            if direction not in batch.outdone and not is_zero(batch.size):
                values = fixed_values(batch, batch.cases(lambda _, outcome: as_number(outcome), "outcomes"))
                if len(values) != 1:
                    raise Undrawn(batch, partial(draw_extreme, batch, direction, values))
                entries += values
        return value_of(self.scope, "max" if direction > 0 else "min", tuple(entries))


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


def mean_over_samples(
    scope: Scope,
    term: Term,
    part: object,
    variables: Sequence[Term],
    calculus: Calculus,
    read: Callable[[Scope], Number],
) -> Number:
    """For `iid` variables whose parents have been drawn."""
    scope, clock = reading_draws(scope), Clock()
    whole = {variable: _whole_sample(*selected(scope, variable.args[0]), calculus) for variable in variables}

    def given_parts(samples: Mapping[Term, Parts], by_law: bool) -> Number:
        drawn = (_DRAWN, (canonical([term.data, part]), *(_values_in(parts) for parts in samples.values())))
        aggregates, values = Aggregates(), {}
        for variable, parts in samples.items():
            batches = [replace(each, scope=each.scope.with_values([drawn])) for each in parts.batches if each.size != 0]
            values[variable] = Independent(
                scope, parts._replace(batches=tuple(batches)), whole[variable], aggregates, by_law
            )
        try:
            return aggregates.mean(read(scope.with_values([drawn, *values.items()])))
        except Unsettled as sign:
            raise Beyond(NOT_POLYNOMIAL) if aggregates.among(sign.polynomial) else sign from None
        except Undrawn as undrawn:
            batch, draw = undrawn.batch, undrawn.draw

        def onward(finer: Sequence[Batch]) -> Number:
            def refined(parts: Parts) -> Parts:
                return parts._replace(
                    batches=tuple(x for each in parts.batches for x in (finer if each is batch else [each]))
                )

            return given_parts({variable: refined(value.parts) for variable, value in values.items()}, by_law)

        if not any(batch in value.parts.batches for value in values.values()):
            raise Beyond("a sum over one sample needs more of another than has been drawn")
        return draw(onward)

    def given_singles(samples: Mapping[Term, Parts], wanted: Sequence[tuple[Term, Number]], by_law: bool) -> Number:
        if not wanted:
            return given_parts(samples, by_law)
        variable, position = wanted[0]
        length, singles, (batch,) = samples[variable]

        def given(_: Scope, outcome: Value) -> Number:
            parts = Parts(length, (*singles, (position, outcome)), (replace(batch, size=batch.size - 1),))
            return given_singles({**samples, variable: parts}, wanted[1:], by_law)

        return batch.mean(given, (canonical([term.data, part]), len(wanted), *map(_values_in, samples.values())))

    def check(hint: Hint) -> Number:
        wanted: list[tuple[Term, Number]] = []
        while True:
            try:
                samples = {variable: Parts(batch.size, (), (batch,)) for variable, batch in whole.items()}
                return given_singles(samples, wanted, hint.get("by_law") is True)
            except Unseen as entry:
                owners = [
                    name for name in whole if isinstance(entry.draws, Independent) and entry.draws.owner is whole[name]
                ]
                if not owners or clock.later(entry.position):
                    raise Beyond(
                        "the kernel sums over the entries of a sample only from the first to the last"
                    ) from None
                wanted.append((owners[0], entry.position))
            except Undefined as error:
                raise Beyond(f"a quantity may be undefined for some samples: {error}") from None

    return scope.step("sample", term, check, None, part)


def _values_in(parts: Parts) -> Value:
    sizes = (
        (batch.size, batch.total or 0, *(x.value for x in batch.scope.variables().values())) for batch in parts.batches
    )
    return parts.singles, *sizes
