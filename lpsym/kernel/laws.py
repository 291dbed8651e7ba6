"""A distribution as a list of outcomes with their probabilities, and sums over it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, NoReturn, TypeAlias, TypeVar, cast

from . import limits
from .argument import Hint, announce, as_count, as_list
from .errors import Beyond, Undefined, require
from .formulas import (
    Compound,
    Interval,
    Number,
    Variable,
    normal,
    product,
    sum_of_powers,
    total,
    variables_of,
    whole_power,
    write,
)
from .functions import read_number
from .scopes import Scope
from .signs import NONNEGATIVE, has_sign, is_zero
from .terms import Term
from .values import Remainder, Value, is_plain, read_value

T = TypeVar("T")
U = TypeVar("U")
Form: TypeAlias = tuple[tuple[int, ...], int | None]
"""What a draw of each outcome adds to a linear form, and the limit, if there is one, up to which its value is kept."""


class Plan(NamedTuple):
    """What the certificate says to keep of the draws. An expression that reads anything else gets no value."""

    path: bool = False
    """Whether a sample is kept whole. Otherwise it has its length and total, and what the next fields say."""
    counts: bool = False
    first: int = 0
    last: int = 0
    compared: tuple[tuple[Value, ...], ...] = ()
    listed: int = 0
    """How many outcomes of a count come before its tail."""
    breaks: tuple[Number, ...] = ()
    """Where a continuous variable is cut, in increasing order."""
    longest: int | None = None
    """A count with more outcomes than this is summed in closed form. One whose size is a formula always is."""
    drawn: tuple[Value, ...] = ()
    """Without a horizon: the outcomes of a draw."""
    forms: tuple[Form, ...] = ()
    any_length: bool = False
    """Whether a mean is taken by the rules that hold for samples and processes of any length."""
    merge: bool = False
    """Whether an expectation is found by variable elimination. With `counts`, iid samples are drawn as counts."""
    apart: int = 0
    """In an elimination, the most draws that a summand may read and still be taken by itself."""
    as_read: bool = False
    """In an elimination, whether the draws of an iid sample are made in the order in which they are first read."""
    tails: bool = False
    """Whether a statistic's distribution is listed once, for all the thresholds that it is compared with."""
    tabulate: bool = False
    """Whether an expression in independent variables is evaluated at all their outcomes at once."""
    pooled: bool = False
    """Whether independent Poisson counts are drawn as their total and its shares."""

    @staticmethod
    def read(hint: Hint, variables: Mapping[str, Variable]) -> Plan:
        values = [read_value(data, {}) for data in as_list(hint.get("compared", []))]
        paths = tuple(value for value in values if type(value) is tuple and is_plain(value))
        require(len(paths) == len(values), "a sample can be compared only with a tuple of plain outcomes")
        return Plan(
            hint.get("path") is True,
            hint.get("counts") is True,
            as_count(hint.get("first", 0), limits.DRAWS),
            as_count(hint.get("last", 0), limits.DRAWS),
            paths,
            as_count(hint.get("listed", 0), limits.DEGREE),
            tuple(read_number(data, variables) for data in as_list(hint.get("breaks", []))),
            as_count(hint["longest"], limits.OUTCOMES) if "longest" in hint else None,
            drawn := tuple(read_value(data, {}) for data in as_list(hint.get("drawn", []))),
            tuple(_read_form(data, len(drawn)) for data in as_list(hint.get("forms", []))),
            any_length=hint.get("any_length") is True,
            merge=hint.get("merge") is True,
            apart=as_count(hint.get("apart", 0), limits.DRAWS),
            as_read=hint.get("as_read") is True,
            tails=hint.get("tails") is True,
            tabulate=hint.get("tabulate") is True,
            pooled=hint.get("pooled") is True,
        )


def _read_form(data: object, size: int) -> Form:
    steps, most = as_list(data, 2)
    numbers = [*as_list(steps, size), 0 if most is None else most]
    require(all(type(x) is int for x in numbers), "a form needs whole numbers")
    return cast(Form, (tuple(numbers[:-1]), most))


@dataclass(frozen=True, eq=False)
class Law:
    """The probability of the i-th outcome is scale * factors[i] * (the product of bases[j]^exponents[i][j]).

    An outcome may be listed twice. It may involve remainders, but its probability does not.
    """

    outcomes: Sequence[Value]
    factors: Sequence[Number]
    scale: Number = 1
    bases: tuple[Number, ...] = ()
    exponents: Sequence[tuple[int, ...]] = ()
    remainders: frozenset[Remainder] = frozenset()
    """Those that this draw has made. A law that has some serves for one draw only."""

    @property
    def size(self) -> int:
        """How many outcomes are listed."""
        return len(self.outcomes)

    @cached_property
    def weights(self) -> Sequence[Number]:
        """The probabilities, but for the scale."""
        if not self.bases:
            return self.factors
        announce(len(self.factors) * (1 + max(map(sum, self.exponents)) // 20))
        return [self._weight(position) for position in range(len(self.factors))]

    @cached_property
    def probabilities(self) -> Sequence[Number]:
        return self.weights if self.scale == 1 else [normal(weight * self.scale) for weight in self.weights]

    def _weight(self, position: int) -> Number:
        powers = map(whole_power, self.bases, self.exponents[position]) if self.bases else ()
        return product([self.factors[position], *powers])

    def at_each(self, function: Callable[[Value], T], otherwise: U) -> Iterator[T | U]:
        """A function of the outcome. It needs no value where the probability is zero."""
        for position, outcome in enumerate(self.outcomes):
            try:
                value: T | U = function(outcome)
            except Undefined:
                if self.remainders:
                    raise Beyond("an expression may be undefined at outcomes that are not listed") from None
                if not is_zero(self._weight(position)):
                    raise
                value = otherwise
            yield value

    def expectation(self, function: Callable[[Value], Number]) -> Number:
        values = list(self.at_each(function, 0))
        self.require_settled(values)
        if not self.bases:
            terms = (factor * value for factor, value in zip(self.factors, values, strict=True) if value != 0)
            return normal(total(terms) * self.scale)
        rows = zip(self.exponents, self.factors, values, strict=True)
        powers = [(exponents, factor * value) for exponents, factor, value in rows if value != 0]
        return normal(sum_of_powers(self.bases, powers) * self.scale)

    def relabelled(self, function: Callable[[Value], Value]) -> Law:
        """The law of a function of the outcome."""
        images = list(self.at_each(function, None))
        kept = [image for image in images if image is not None]
        if len(kept) == len(images):
            return replace(self, outcomes=kept)
        return listed(kept, [x for x, image in zip(self.probabilities, images, strict=True) if image is not None])

    def require_settled(self, numbers: Iterable[Number]) -> None:
        if not self.remainders:
            return
        if any(self.remainders & variables_of(number) for number in numbers):
            raise Beyond("a quantity varies among outcomes that are not listed")


class Unlisted(Law):
    """A distribution that is known only by its expectations."""

    def __init__(self, mean: Callable[[Callable[[Value], Number]], Number]) -> None:
        self.mean = mean

    def __getattr__(self, _: str) -> NoReturn:
        raise Beyond("the kernel cannot list the outcomes of a count whose size is not fixed")

    @property
    def size(self) -> int:
        return 1

    def expectation(self, function: Callable[[Value], Number]) -> Number:
        return self.mean(function)

    def relabelled(self, function: Callable[[Value], Value]) -> Law:
        return Unlisted(lambda outer: self.mean(lambda outcome: outer(function(outcome))))


@dataclass(frozen=True)
class Unknown(Compound):
    """A number from 0 up to some end, which depends in an unknown way on what these numbers involve."""

    involved: tuple[Number, ...]
    most: int | float

    @staticmethod
    def within(scope: Scope, name: str, most: int | float) -> Number:
        own = Variable(name, Interval(0, 1)).value
        return Unknown((own, *(x.value for x in scope.variables().values())), most).value

    @property
    def arguments(self) -> tuple[Number, ...]:
        return self.involved

    @property
    def written(self) -> object:
        return ["unknown", write(self.involved[0])]

    @property
    def image(self) -> Interval:
        return Interval(0, self.most, True, self.most != math.inf)


asking: ContextVar[tuple[Scope, Term, object]] = ContextVar("asking")
"""Where the cuts of a count are filed: a scope with the counts drawn so far, the term that asks, and its part."""


def listed(outcomes: Iterable[Value], chances: Iterable[Number], remainders: Iterable[Remainder] = ()) -> Law:
    """From probabilities that are known to be a distribution. Those that are plainly zero are left out."""
    pairs = [(outcome, chance) for outcome, chance in zip(outcomes, chances, strict=True) if chance != 0]
    limits.within(len(pairs), limits.OUTCOMES, "outcomes")
    return Law([pair[0] for pair in pairs], [pair[1] for pair in pairs], remainders=frozenset(remainders))


def checked(outcomes: Iterable[Value], chances: Sequence[Number], remainders: Iterable[Remainder] = ()) -> Law:
    if not all(has_sign(chance, NONNEGATIVE) for chance in chances):
        raise Undefined("a probability is negative")
    if not is_zero(total(chances) - 1):
        raise Undefined("the probabilities do not sum to 1")
    return listed(outcomes, chances, remainders)


def then(first: Law, second: Callable[[Value], Law]) -> Law:
    """The law of total probability: an outcome of `second`, after an outcome of `first` has been drawn for it."""
    unlisted = Unlisted(lambda function: first.expectation(lambda outcome: second(outcome).expectation(function)))
    if isinstance(first, Unlisted):
        return unlisted
    outcomes: list[Value] = []
    chances: list[Number] = []
    remainders = set(first.remainders)
    for chance, law in zip(first.probabilities, first.at_each(second, Law([], [])), strict=True):
        if isinstance(law, Unlisted):
            return unlisted
        announce(len(first.outcomes) * len(law.outcomes))
        first.require_settled(law.probabilities)
        outcomes += law.outcomes
        chances += [normal(chance * own) for own in law.probabilities]
        remainders |= law.remainders
        limits.within(len(outcomes), limits.OUTCOMES, "outcomes")
    return listed(outcomes, chances, remainders)
