"""Probabilities kept as products of powers, such as 220*p^9*(1 - p)^3, and sums of many of them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, TypeAlias, cast, final

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from lpsym.engine.numbers.symbolic import (
    Real,
    Symbolic,
    dense,
    fraction_in,
    from_dense,
    integer_power,
    quotient,
    symbols_of,
    total,
)
from lpsym.kernel.rationals import Rational, rational

Powers: TypeAlias = tuple[int, ...]
_FEW = 16


@final
class Factored:
    """coefficient * bases[0]^powers[0] * bases[1]^powers[1] * ..., with no negative power."""

    __slots__ = ("bases", "coefficient", "powers")

    def __init__(self, coefficient: Real, bases: tuple[Real, ...], powers: Powers) -> None:
        self.coefficient, self.bases, self.powers = coefficient, bases, powers


Weight: TypeAlias = Real | Factored


def expanded(weight: Weight) -> Real:
    if not isinstance(weight, Factored):
        return weight
    result = weight.coefficient
    for base, power in zip(weight.bases, weight.powers, strict=True):
        result = result * integer_power(base, power)
    return result


def factors_of(weight: Weight) -> list[Real]:
    """Numbers of which one is zero exactly where the weight is."""
    if not isinstance(weight, Factored):
        return [weight]
    return [
        weight.coefficient,
        *(base for base, power in zip(weight.bases, weight.powers, strict=True) if power),
    ]


def weight_product(left: Weight, right: Weight) -> Weight:
    if not isinstance(left, Factored):
        return weight_product(right, left) if isinstance(right, Factored) else left * right
    if not isinstance(right, Factored):
        return Factored(left.coefficient * right, left.bases, left.powers)
    coefficient = left.coefficient * right.coefficient
    if left.bases == right.bases:
        return Factored(coefficient, left.bases, tuple(map(int.__add__, left.powers, right.powers)))
    return Factored(coefficient, left.bases + right.bases, left.powers + right.powers)


def alike(left: Weight, right: Weight) -> bool:
    """Whether two factored weights differ in their coefficients at most."""
    return (
        isinstance(left, Factored)
        and isinstance(right, Factored)
        and left.powers == right.powers
        and left.bases == right.bases
    )


def weight_total(weights: Sequence[Weight]) -> Weight:
    """The sum, which stays factored if it can."""
    if len(weights) == 1:
        return weights[0]
    if weights and all(alike(weights[0], weight) for weight in weights):
        factored = cast("Sequence[Factored]", weights)
        return Factored(total(weight.coefficient for weight in factored), factored[0].bases, factored[0].powers)
    return weighted_sum(weights, [1] * len(weights))


def weighted_sum(weights: Iterable[Weight], values: Iterable[Real]) -> Real:
    plain: Real = 0
    groups: dict[tuple[Real, ...], dict[Powers, Real]] = {}
    bases: tuple[Real, ...] | None = None
    terms: dict[Powers, Real] = {}
    for weight, value in zip(weights, values, strict=True):
        if not isinstance(value, Symbolic) and not value:
            continue
        if not isinstance(weight, Factored):
            plain = plain + weight * value
            continue
        if weight.bases is not bases:
            bases = weight.bases
            terms = groups.setdefault(bases, {})
        term = weight.coefficient * value
        terms[weight.powers] = terms[weight.powers] + term if weight.powers in terms else term
    return plain + total(_expand(bases, terms) for bases, terms in groups.items())


def _expand(bases: tuple[Real, ...], terms: dict[Powers, Real]) -> Real:
    """The sum, computed in the quickest of FLINT's rings that holds it."""
    everything = [*bases, *terms.values()]
    symbols = symbols_of(everything)
    if any(isinstance(value, Symbolic) and value.denominator is not None for value in everything):
        return _product_tree(bases, list(terms.items()))  # type: ignore[no-any-return]
    if len(symbols) > 1:
        lifted = [fraction_in(symbols, value)[0] for value in everything]
        return quotient(
            symbols, _product_tree(lifted[: len(bases)], list(zip(terms, lifted[len(bases) :], strict=True)))
        )
    if not symbols:
        return _of_fractions(bases, terms)  # type: ignore[arg-type]
    dense_bases = [dense(base) for base in bases]
    are_trials = len(bases) == 2 and bases[0] + bases[1] == 1 and dense_bases[0].degree() == 1
    if are_trials and len(set(map(sum, terms))) == 1 and len(terms) > _FEW:
        return from_dense(_of_trials(dense_bases[0], terms), symbols[0])
    return from_dense(_product_tree(dense_bases, [(powers, dense(x)) for powers, x in terms.items()]), symbols[0])


def _of_fractions(bases: tuple[Rational, ...], terms: dict[Powers, Rational]) -> Rational:
    """In whole numbers, with the bases' denominator as one more base, so that only the result is reduced."""
    if len(terms) <= _FEW:
        return rational(fmpq(_product_tree(bases, list(terms.items()))))
    unit = fmpz(math.lcm(*(int(base.denominator) for base in bases)))
    most = max(map(sum, terms))
    padded = [((*powers, most - sum(powers)), value) for powers, value in terms.items()]
    return rational(fmpq(_product_tree([*((base * unit).numerator for base in bases), unit], padded)) / unit**most)


def _of_trials(chance: fmpq_poly, terms: dict[Powers, Real]) -> fmpq_poly:
    """For the bases p and 1 - p, where p is linear. With one total power, the sum is one Taylor shift."""
    size = sum(next(iter(terms)))
    columns: dict[int, list[Rational]] = defaultdict(lambda: [0] * (size + 1))
    for (_, failures), value in terms.items():
        for (power,), entry in value.numerator.terms() if isinstance(value, Symbolic) else [((0,), value)]:
            columns[power][failures] = entry
    # In the odds z = (1 - p)/p against, a term is p^size * z^failures, and the variable is a polynomial over 1 + z.
    degree, odds = int(max(columns)), fmpq_poly([1, 1])
    variable = (1 - chance[0] * odds) / chance[1]
    in_odds = sum(
        (_from_fractions(column) * variable**power * odds ** (degree - power) for power, column in columns.items()),
        fmpq_poly(0),
    )
    shifted = in_odds.numer()(fmpz_poly([-1, 1])).coeffs()
    return fmpq_poly([*[0] * (size + degree + 1 - len(shifted)), *shifted[::-1]], in_odds.denom())(chance)


def _from_fractions(entries: list[Rational]) -> fmpq_poly:
    common = math.lcm(*{int(entry.denominator) for entry in entries})
    return fmpq_poly([(entry * common).numerator for entry in entries], common)


def _product_tree(bases: Sequence[Any], terms: list[tuple[Powers, Any]]) -> Any:
    """Halve the terms along their widest power, and take each half's common factor out of it.

    The halves then have low degrees, so the few large products go to FLINT's fast multiplication.
    """

    @cache
    def monomial(powers: Powers) -> Any:
        result: Any = 1
        for base, power in zip(bases, powers, strict=True):
            result = result * base**power if power else result
        return result

    def split(part: list[tuple[Powers, Any]]) -> tuple[Powers, Any]:
        if len(part) == 1:
            return part[0]
        if len(part) > 8:
            columns = list(zip(*map(itemgetter(0), part), strict=True))
            widest = max(range(len(bases)), key=lambda axis: max(columns[axis]) - min(columns[axis]))
            part.sort(key=lambda term: term[0][widest])
        (a, left), (b, right) = split(part[: len(part) // 2]), split(part[len(part) // 2 :])
        common = tuple(map(min, a, b))
        return common, left * monomial(tuple(map(int.__sub__, a, common))) + right * monomial(
            tuple(map(int.__sub__, b, common))
        )

    powers, rest = split(terms)
    return rest * monomial(powers)
