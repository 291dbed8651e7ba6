"""Hints for a sum: what telescopes, and which classical series the rest is a multiple of.

A hypergeometric term is written as a polynomial times a term W whose poles leave no gaps. The differences of multiples
of W then take away all of the polynomial but a remainder of low degree (Gosper, 1978; Abramov and Petkovsek, 2002).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cmp_to_key
from itertools import permutations
from typing import NamedTuple, cast

from lpsym.engine.arguments.polynomials import in_powers_of, square_roots
from lpsym.kernel.argument import Hint, Question, announce
from lpsym.kernel.errors import Undefined
from lpsym.kernel.formulas import (
    Applied,
    Formula,
    Number,
    Raised,
    Whole,
    coefficients,
    is_polynomial_in,
    over,
    product,
    slope,
    substituted,
    symbols_of,
    symbols_within,
    variables_of,
    whole_power,
    write,
)
from lpsym.kernel.functions import constant_term, factors, floor, is_whole, sqrt
from lpsym.kernel.signs import NONNEGATIVE, POSITIVE, has_sign
from lpsym.kernel.sums.ranges import Summing, shifted, terms_in
from lpsym.kernel.sums.series import Summed

_FEW_TERMS = 12
_MOST_LISTED = 400
_WIDEST_GAP = 60


def sum(question: Question, _: object) -> Iterator[Hint]:
    summand, k = cast(Summing, question.problem)
    low, high = k.interval.low, k.interval.high
    length = None if isinstance(low, float) or isinstance(high, float) else high - low
    if isinstance(length, int) and length < _FEW_TERMS:
        yield {}
    try:
        split = Split(k)
        for term in _similar_terms(summand, k):
            split.add(term)
    except Undefined:
        yield {}
        return
    if isinstance(length, int) and length < _MOST_LISTED and split.left:
        yield {}
    yield split.hint


def _similar_terms(x: Number, k: Whole) -> list[Number]:
    """They add up to x, and each is a rational function of k times one product of other symbols."""
    classes: dict[Number, Number] = {}
    for coefficient, term in terms_in(x, k):
        key = _transcendental_part(term, k)
        classes[key] = classes.get(key, 0) + coefficient * term
    return list(classes.values())


def _transcendental_part(term: Number, k: Whole) -> Number:
    parts = [(factor, n) for factor, n in factors(term) if not is_polynomial_in(factor, k)]
    return product(whole_power(factor if n > 0 else over(1, factor), abs(n)) for factor, n in parts)


class Factorial(NamedTuple):
    argument: Number
    rise: Number
    is_above: bool


@dataclass
class Split:
    k: Whole
    antidifference: Number = 0
    series: list[Hint] = field(default_factory=list)
    left: list[list[object]] = field(default_factory=list)

    @property
    def hint(self) -> Hint:
        others = {"series": self.series, "left": self.left}
        return {"antidifference": write(self.antidifference)} | {key: x for key, x in others.items() if x}

    def add(self, term: Number) -> None:
        k, core = self.k, _transcendental_part(term, self.k)
        if not _is_rational(over(shifted(core, k), core), k):
            self._leave(term)
            return
        poles = Counter(
            {_monic(factor, k): -n for factor, n in factors(over(term, core)) if n < 0 and k in variables_of(factor)}
        )
        factorials, absorbed = _absorbing(_factorials(core, k), poles, k)
        base = over(core, product((poles | absorbed | _gaps(poles, k)).elements()))
        model = over(core, product(absorbed.elements()))
        if not factorials and poles:
            model = over(core, max(poles, key=constant_term))
        reduction = _Reduction(base, k)
        multiplier, rest = reduction.of(over(term, base))
        if rest != 0:
            model_multiplier, model_rest = reduction.of(over(model, base))
            scale = k.value if model_rest == 0 else over(rest, model_rest)
            if k in variables_of(scale):
                self._leave(rest * base)
            else:
                multiplier = multiplier - scale * model_multiplier
                self._recognise(scale * model, factorials)
        self.antidifference = self.antidifference + multiplier * reduction.unit

    def _recognise(self, term: Number, factorials: list[Factorial]) -> None:
        if found := _series(term, factorials, self.k):
            self.series.append({"part": write(term), **found})
        else:
            self._leave(term)

    def _leave(self, term: Number) -> None:
        """The index is shifted so that the first argument of a function, or else the first pole, is next to 0."""
        k = self.k
        functions = [x for x in symbols_within(term) if not isinstance(x, Applied | Raised | Summed)]
        places = [x for symbol in functions for x in symbol.arguments if k in variables_of(x)]
        places = places or [x.argument for x in square_roots(term) if k in x.variables]
        poles = [x for x, n in factors(term) if n < 0 and symbols_of(x) == (k,)]
        places = places or [_monic(pole, k) - 1 for pole in poles]
        shifts = [constant_term(x) for x in places if is_polynomial_in(x, k) and slope(x, k) == 1]
        shift = floor(min(shifts, default=0))
        for each in _factorials(term, k):
            if each.rise == -1:
                # This asks for a cut if the last terms cannot be shifted.
                has_sign(each.argument - shift, NONNEGATIVE)
        self.left.append([write(term), write(shift)])


def _is_rational(x: Number, k: Whole) -> bool:
    return all(symbol is k or k not in symbol.variables for symbol in symbols_of(x))


def _monic(x: Number, k: Whole) -> Number:
    return over(x, in_powers_of(x, k)[-1])


def _factorials(core: Number, k: Whole) -> list[Factorial]:
    found = []
    for factor, n in factors(core):
        match symbols_of(factor):
            case [Applied("factorial", argument)]:
                found += [Factorial(argument, slope(argument, k), n > 0)] * abs(n)
    return found


def _absorbing(
    factorials: list[Factorial], poles: Counter[Number], k: Whole
) -> tuple[list[Factorial], Counter[Number]]:
    """As 1/(k!*(k + 1)) is 1/(k + 1)!, each factorial takes in the poles next to it. Also the factors that it takes."""
    moved, absorbed = [], Counter[Number]()
    for each in factorials:
        distances = [each.rise * pole - each.argument for pole in poles - absorbed]
        near = [int(d) for d in distances if isinstance(d, int) and abs(d) <= _WIDEST_GAP]
        steps = range(min(near, default=1), 1) if each.is_above else range(1, max(near, default=0) + 1)
        absorbed.update(_monic(each.argument + d, k) for d in steps)
        moved.append(each._replace(argument=each.argument + (-len(steps) if each.is_above else len(steps))))
    return moved, absorbed


def _gaps(poles: Counter[Number], k: Whole) -> Counter[Number]:
    """The factors that lie between two which differ by a shift."""
    found = Counter[Number]()
    for first, second in permutations(poles, 2):
        lower, upper = in_powers_of(first, k), in_powers_of(second, k)
        distance = over(upper[-2] - lower[-2], len(lower) - 1)
        if isinstance(distance, int) and 1 < distance <= _WIDEST_GAP:
            between = first
            for _ in range(distance - 1):
                between = shifted(between, k)
                found[between] = min(poles[first], poles[second])
    return found


class _Reduction:
    """With W(k + 1)/W(k) = A(k)/B(k + 1), the difference of W*B*u is W times A(k)*u(k + 1) - B(k)*u(k)."""

    def __init__(self, base: Number, k: Whole) -> None:
        ratio = over(shifted(base, k), base)
        above, below = (ratio.numerator, ratio.denominator) if isinstance(ratio, Formula) else (ratio, 1)
        self.k, self.above, self.below = k, above, substituted(below, k, k.value - 1)
        self.unit = base * self.below
        self.images: dict[int, tuple[Number, Number]] = {}
        """Some u with their differences, by the degree of the difference."""
        self.tried = 0

    def of(self, polynomial: Number) -> tuple[Number, Number]:
        """A u, and what its difference leaves of a polynomial."""
        x = self.k.value
        length = len(in_powers_of(polynomial, self.k))
        while self.tried <= length:
            announce(length**3)
            u = whole_power(x, self.tried)
            taken, image = self._reduced(self.above * whole_power(x + 1, self.tried) - self.below * u)
            if image != 0:
                self.images[len(in_powers_of(image, self.k)) - 1] = u - taken, image
            self.tried += 1
        return self._reduced(polynomial)

    def _reduced(self, polynomial: Number) -> tuple[Number, Number]:
        taken: Number = 0
        for degree in sorted(self.images, reverse=True):
            u, image = self.images[degree]
            share = over(coefficients(polynomial, [self.k]).get((degree,), 0), in_powers_of(image, self.k)[-1])
            taken, polynomial = taken + share * u, polynomial - share * image
        return taken, polynomial


def _series(term: Number, factorials: list[Factorial], k: Whole) -> Hint | None:
    """The classical series that has these factorials, if there is one."""
    stride = 2 if factorials and all(each.rise in (2, -2) for each in factorials) else 1
    rising_above, falling_above, rising_below, falling_below = (
        _from_least([each.argument for each in factorials if (each.is_above, each.rise) == (is_above, sign * stride)])
        for is_above in (True, False)
        for sign in (1, -1)
    )
    if len(rising_above + falling_above + rising_below + falling_below) < len(factorials):
        return None
    core = _transcendental_part(term, k)
    powers = product(whole_power(x if n > 0 else over(1, x), abs(n)) for x, n in factors(core) if not _factorials(x, k))
    z = over(shifted(powers, k), powers)
    if k in variables_of(z) or (stride == 2 and not has_sign(z, NONNEGATIVE)):
        return None
    z = z if stride == 1 else sqrt(z)
    match rising_above, falling_above, rising_below, falling_below:
        case [], [], [], [] if isinstance(rational := over(term, core), Formula) and isinstance(k.interval.high, float):
            j = _monic(rational.denominator, k) - 1
            name, arguments = "logarithmic", [z]
        case [], [], [j], []:
            name, arguments = "exponential", [z]
        case [], [], [j], [rest]:
            name, arguments = "binomial", [z, j + rest]
        case [top], [], [j], [] if has_sign(top - j + 1, POSITIVE):
            name, arguments = "negative_binomial", [z, top - j + 1]
        case [], [], [j, other], [rest, other_rest] if z == 1:
            name, arguments = "hypergeometric", [j + other_rest, other + rest, j + rest]
        case [top], [other], [j], [rest] if z == 1 and all(has_sign(x + 1, POSITIVE) for x in (top - j, other - rest)):
            name, arguments = "beta_binomial", [top - j + 1, other - rest + 1, j + rest]
        case _:
            return None
    if not is_whole(offset := j - stride * k.value) or k in variables_of(offset):
        return None
    shift = floor(over(offset, stride))
    parity = {"parity": offset - 2 * shift} if stride == 2 else {}
    return {"name": name, "of": list(map(write, arguments)), "shift": write(shift), **parity}


def _from_least(numbers: list[Number]) -> list[Number]:
    def order(x: Number, y: Number) -> int:
        return 1 if has_sign(x - y, NONNEGATIVE) else -1

    return sorted(numbers, key=cmp_to_key(order))
