"""Approximate values of the kernel's formulas, to tell which hints are worth a check."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from random import Random

from flint import arb, ctx

from lpsym.kernel.balls import ball
from lpsym.kernel.formulas import (
    Applied,
    Extended,
    Formula,
    Number,
    Raised,
    Symbol,
    Variable,
    Whole,
    variables_of,
    with_older,
)
from lpsym.kernel.sums.series import Summed

_BITS = 200
_SAMPLES = 24
_NEAR, _FURTHEST = 40, 10**30
_FUNCTIONS: dict[str, Callable[[arb], arb]] = {
    "sqrt": arb.sqrt,
    "exp": arb.exp,
    "log": arb.log,
    "Phi": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    "factorial": lambda x: (x + 1).gamma(),
}


def approximately(x: Extended, point: Mapping[Variable, arb]) -> arb:
    if not isinstance(x, Formula):
        return arb(x)
    values, found = [_of_symbol(symbol, point) for symbol in x.symbols], []
    for part in (x.top, x.bottom):
        found.append(arb(0))
        for exponents, coefficient in part.terms():
            term = arb(coefficient)
            for value, exponent in zip(values, exponents, strict=True):
                term *= value**exponent
            found[-1] += term
    return found[0] / found[1]


def _of_symbol(symbol: Symbol, point: Mapping[Variable, arb]) -> arb:
    match symbol:
        case Variable():
            return point[symbol]
        case Applied(function, argument) if function in _FUNCTIONS:
            return _FUNCTIONS[function](approximately(argument, point))
        case Raised(base, exponent):
            return approximately(base, point) ** approximately(exponent, point)
        case Summed(summand, index) if (last := approximately(index.interval.high, point)) < _NEAR:
            places = range(round(float(last)) + 1)
            return sum((approximately(summand, {**point, index: arb(place)}) for place in places), arb(0))
    return ball(symbol.value, _BITS)


def _sign_at(x: Number, point: Mapping[Variable, arb]) -> int:
    """0 where it is not clear."""
    value = approximately(x, point)
    return int(value > 0) - int(value < 0)


def _place(variable: Variable, low: arb, high: arb, chance: Random) -> arb:
    distance = arb(10 ** chance.uniform(-2, 2))
    if low.is_finite() and high.is_finite():
        place = low + (high - low + isinstance(variable, Whole)) * distance / (1 + distance)
    elif low.is_finite() or high.is_finite():
        place = low + distance if low.is_finite() else high - distance
    else:
        place = distance * chance.choice((-1, 1))
    return place.mid().floor() if isinstance(variable, Whole) else place.mid()


def _values(x: Number) -> Iterator[arb]:
    """At some points that are always the same."""
    chance = Random(0)
    for _ in range(_SAMPLES):
        point: dict[Variable, arb] = {}
        with ctx.workprec(_BITS):
            for variable in with_older(variables_of(x)):
                low, high = (approximately(end, point) for end in (variable.interval.low, variable.interval.high))
                point[variable] = _place(variable, low, high, chance)
            value = approximately(x, point)
        yield value


def changes_sign(x: Number) -> bool:
    """Whether it is seen to take both signs."""
    seen = set()
    for value in _values(x):
        seen.add(int(value > 0) - int(value < 0))
        if seen >= {-1, 1}:
            return True
    return False


def is_nearer_zero(x: Number, y: Number) -> bool:
    """Whether x seems always to lie between 0 and y."""
    return not any(value < 0 for value in _values(x * (y - x)))


def vanishes(x: Number) -> bool:
    """Whether it seems to be zero throughout."""
    return not any(value > 0 or value < 0 for value in _values(x)) and any(value.is_finite() for value in _values(x))


def last_before_change(x: Number, n: Whole) -> int | None:
    """For a function of one whole variable with a first value: a number after which its sign is another."""
    low, high = n.interval.low, n.interval.high
    if not isinstance(low, int) or variables_of(high) or variables_of(x) != {n}:
        return None
    with ctx.workprec(_BITS):
        first, before = _sign_at(x, {n: arb(low)}), low
        for after in _probes(low, high if isinstance(high, int) else low + _FURTHEST):
            if _sign_at(x, {n: arb(after)}) not in (first, 0) or (
                after - low <= _NEAR and _sign_at(x, {n: arb(after)}) != first
            ):
                while after - before > 1:
                    middle = (before + after) // 2
                    before, after = (middle, after) if _sign_at(x, {n: arb(middle)}) == first else (before, middle)
                return before
            before = after
    return None


def _probes(low: int, high: int) -> Iterator[int]:
    distance = 1
    while low + distance < high:
        yield low + distance
        distance += 1 if distance < _NEAR else distance // 2
    yield high
