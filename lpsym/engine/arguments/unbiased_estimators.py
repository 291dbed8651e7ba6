"""A formula in the totals of an exponential family that has a given expectation. The kernel checks it.

The score gives each total's mean m and variance m + k*m^2, and so shows it to be binomial, Poisson or negative binomial
(Katz, 1965). The target is written in the means, and each of its terms is then a multiple of a power series.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from lpsym.engine.arguments.polynomials import zeros
from lpsym.kernel.exponential.family import Family
from lpsym.kernel.formulas import (
    Formula,
    Interval,
    Number,
    Variable,
    coefficients,
    is_polynomial_in,
    over,
    product,
    simplified,
    slope,
    substituted,
    symbols_of,
    variables_of,
    whole_power,
    write,
)
from lpsym.kernel.functions import at_value, derivative, power
from lpsym.kernel.signs import NONNEGATIVE, POSITIVE, has_sign, is_zero, signs
from lpsym.kernel.sums.series import Summed

Written: TypeAlias = object
"""A term, as a certificate has it."""


class Total(NamedTuple):
    name: Written
    chance: Variable
    """The chance of success, or the mean of a Poisson count."""
    size: Number | None
    """The trials of a binomial count, or the successes that a negative binomial one waits for."""
    is_bounded: bool


class NoFormula(Exception):
    pass


def estimator_of(family: Family, target: Number) -> Written | None:
    try:
        if variables_of(target).isdisjoint(family.parameters):
            return as_formula(target)
        if any(isinstance(symbol, Summed) for symbol in symbols_of(target)):
            return None
        totals, target = in_chances(family, target)
        chances = [total.chance for total in totals]
        numerator, denominator = (target.numerator, target.denominator) if isinstance(target, Formula) else (target, 1)
        varying = [x for x in symbols_of(numerator) if x.variables.intersection(chances)]
        terms = (
            over(product([c, *(whole_power(x.value, n) for x, n in zip(varying, exponents, strict=True))]), denominator)
            for exponents, c in coefficients(numerator, varying).items()
        )
        return ["+", "0", *(_of_product(family, totals, term) for term in terms)]
    except NoFormula:
        return None


def _means(family: Family) -> list[Number]:
    """The totals at which the score is zero, by Gaussian elimination."""
    size = len(family.rows)
    rows = [[*own, -x] for own, x in zip(family.slopes, family.scores([0] * size), strict=True)]
    solved: list[list[Number]] = []
    for place in range(size):
        pivot = next((row for row in rows if row[place] != 0), None)
        if pivot is None:
            raise NoFormula
        unit = [over(x, pivot[place]) for x in pivot]
        rows, solved = (
            [[x - row[place] * y for x, y in zip(row, unit, strict=True)] for row in own] for own in (rows, solved)
        )
        solved.append(unit)
    return [simplified(row[-1]) for row in solved]


def in_chances(family: Family, target: Number) -> tuple[list[Total], Number]:
    """Each total's law, and the target with a chance or a mean in place of one parameter for each."""
    totals: list[Total] = []
    left, means = list(family.parameters), _means(family)
    for number, (name, values) in enumerate(zip(family.names, family.ranges, strict=True)):
        mean, size = means[number], None if isinstance(values.high, float) else values.high
        if mean == 0:
            raise NoFormula
        if size is None:
            size = _successes_awaited(family, number)
        is_bounded = not isinstance(values.high, float)
        chance = Variable(f"chance+{number}", Interval(0, float("inf") if size is None else 1))
        wanted = chance.value if size is None else size * (chance.value if is_bounded else over(1, chance.value) - 1)
        if (
            size is not None
            and is_bounded
            and len(left) == 1
            and (found := _in_powers(target, over(mean, size), left[0], chance))
        ):
            return [*totals, Total(["local", name.text], chance, size, is_bounded)], found
        solutions = ((theta, zero) for theta in left for zero in zeros(mean - wanted, theta)[-1:])
        theta, value = next(solutions, (None, 0))
        if theta is None:
            raise NoFormula
        left.remove(theta)
        target, *means = (_put(x, theta, value) for x in (target, *means))
        totals.append(Total(["local", name.text], chance, size, is_bounded))
    if variables_of(target).intersection(left):
        raise NoFormula
    return totals, target


def _in_powers(target: Number, base: Number, theta: Variable, chance: Variable) -> Number | None:
    """A polynomial in theta as one in a chance that is a polynomial too, which may have no inverse in closed form."""
    if not (is_polynomial_in(target, theta) and is_polynomial_in(base, theta) and theta in variables_of(base)):
        return None
    found: Number = 0
    while theta in variables_of(target):
        ((degree,), top), ((unit,), bottom) = (max(coefficients(x, [theta]).items()) for x in (target, base))
        if degree % unit:
            return None
        share = over(top, whole_power(bottom, degree // unit))
        target = target - share * whole_power(base, degree // unit)
        found = found + share * whole_power(chance.value, degree // unit)
    return found + target


def _put(x: Number, theta: Variable, value: Number) -> Number:
    """A rational function needs no check that it is defined there."""
    if isinstance(x, Formula) and is_polynomial_in(x.numerator, theta) and is_polynomial_in(x.denominator, theta):
        return over(substituted(x.numerator, theta, value), substituted(x.denominator, theta, value))
    return at_value(x, theta, value)


def _successes_awaited(family: Family, number: int) -> Number | None:
    """None for a Poisson count. The variance is the derivative of the mean in the natural parameter."""
    mean = _means(family)[number]
    for theta, slopes in zip(family.parameters, family.slopes, strict=True):
        if slopes[number] != 0 and sum(x != 0 for x in slopes) == 1:
            excess = simplified(over(derivative(mean, theta), slopes[number]) - mean)
            return None if excess == 0 else over(mean * mean, excess)
    return None


def _of_product(family: Family, totals: Sequence[Total], term: Number) -> Written:
    """Of c times, for each total, p^a*(1 - p)^b or m^a*exp(b*m). Totals of the same trials share their count."""
    factors: list[Written] = []
    used: dict[object, Number] = {}
    for total, row in zip(totals, family.rows, strict=True):
        x = total.chance.value
        rate = over(derivative(term, total.chance), term) * x
        line = simplified(rate if total.size is None else rate * (1 - x))
        if not is_polynomial_in(line, total.chance) or total.chance in variables_of(slope(line, total.chance)):
            raise NoFormula
        a = substituted(line, total.chance, 0)
        b = slope(line, total.chance) if total.size is None else -substituted(line, total.chance, 1)
        term = over(term, power(x, a))
        term = at_value(term, total.chance, 0) if total.size is None else over(term, power(1 - x, b))
        if total.size is None:
            factors.append(_of_poisson(total.name, a, b))
        elif not total.is_bounded:
            factors.append(_of_negative_binomial(total.name, total.size, a, b))
        else:
            trials = _source_of(family, row)
            factors.append(_of_binomial(total.name, total.size, used.get(trials, 0), a, b))
            used[trials] = used.get(trials, 0) + a
    if any(total.chance in variables_of(term) for total in totals):
        raise NoFormula
    return ["*", as_formula(term), *factors]


def _source_of(family: Family, row: Sequence[int]) -> object:
    """The first variable whose counts stand in a total."""
    owners = [source.variable for source in family.sources for _ in source.readers()]
    return next(owner for owner, weight in zip(owners, row, strict=True) if weight)


def _less(x: Written, y: Number) -> Written:
    return ["+", x, as_formula(-y)]


def falling(x: Written, times: Number) -> Written:
    """x*(x - 1)*..., which is 0 for a whole x below the number of factors."""
    if not has_sign(times, NONNEGATIVE):
        raise NoFormula
    if isinstance(times, int):
        return ["*", "1", *(_less(x, step) for step in range(times))]
    return ["*", ["choose", x, as_formula(times)], ["factorial", as_formula(times)]]


def _of_binomial(t: Written, trials: Number, used: Number, a: Number, b: Number) -> Written:
    """The share of the ways to pick a + b trials in which the first a succeed and the others fail."""
    if not has_sign(trials - used - a - b, NONNEGATIVE):
        raise NoFormula
    failures = ["+", as_formula(trials), ["negative", t]]
    return ["/", ["*", falling(t, a), falling(failures, b)], falling(as_formula(trials - used), a + b)]


def _of_poisson(t: Written, a: Number, b: Number) -> Written:
    if is_zero(1 + b):
        return ["if", ["==", t, as_formula(a)], ["factorial", as_formula(a)], "0"]
    return ["*", falling(t, a), ["^", as_formula(1 + b), _less(t, a)]]


def _of_negative_binomial(t: Written, successes: Number, a: Number, b: Number) -> Written:
    """The ratio of the coefficients of (1 - p)^t in p^(a - r)*(1 - p)^b and in p^-r."""
    if isinstance(a, int) and isinstance(b, int) and has_sign(successes - a, POSITIVE):
        before = as_formula(successes - 1)
        above = [falling(t, b), falling(before, max(a, 0)), falling(_less(["+", t, before], a + b), max(-a - b, 0))]
        below = [falling(_less(before, a), max(-a, 0)), falling(["+", t, before], max(a + b, 0))]
        found = ["/", ["*", *above], ["*", *below]]
        return found if b == 0 or signs(successes - a - b) == POSITIVE else ["if", ["<", t, as_formula(b)], "0", found]
    if not has_sign(b, NONNEGATIVE):
        raise NoFormula
    ways = ["choose", ["+", t, as_formula(successes - 1)], as_formula(successes - 1)]
    if is_zero(successes - a):
        return ["if", ["==", t, as_formula(b)], ["/", "1", ways], "0"]
    if not has_sign(successes - a, POSITIVE):
        raise NoFormula
    return ["/", ["choose", ["+", t, as_formula(successes - a - b - 1)], as_formula(successes - a - 1)], ways]


def as_formula(x: Number) -> Written:
    """A number of the kernel as a term, in which its variables are locals."""

    def respelled(data: object) -> object:
        match data:
            case ["name", name]:
                return ["local", name]
            case ["pi", _]:
                return ["pi"]
            case ["zero", *_]:
                raise NoFormula
            case [op, *args]:
                return ["^" if op == "power" else op, *map(respelled, args)]
        return str(data)

    return respelled(write(x))
