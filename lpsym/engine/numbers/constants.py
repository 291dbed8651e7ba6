"""The sign of a number with no variables: by balls, and exactly where it is algebraic."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import cast

from flint import arb, fmpq, fmpq_poly, fmpz

from lpsym.engine.numbers.balls import MOST_BITS, enclosure, ends
from lpsym.engine.numbers.enclosed import enclosed_in
from lpsym.engine.numbers.irrationals import (
    MOST_ROOT,
    Atom,
    Exponential,
    Logarithm,
    NormalCdf,
    Radical,
    rational_power,
    reduced,
)
from lpsym.engine.numbers.isolated_zeros import is_zero_by_law
from lpsym.engine.numbers.roots import Root, exactly
from lpsym.engine.numbers.special import Cdf
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    ball,
    cheap_bits,
    coefficients,
    degree_in,
    fraction_in,
    integer_power,
    over,
    parts,
    quotient,
    rational_terms,
    replaced,
    symbols_of,
    variables_of,
)
from lpsym.statements.errors import Undecided
from lpsym.statements.rationals import bits, simplest_between

_MOST_ALGEBRAIC_BITS = 250_000
_MOST_NORM = 2000


class _Tail(Symbol):
    """1 minus a distribution function, enclosed without the subtraction that would cancel all its digits."""

    def __init__(self, cdf: NormalCdf | Cdf) -> None:
        super().__init__()
        self.cdf = cdf

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        return self.cdf.tail() if isinstance(self.cdf, Cdf) else self.cdf.image(-ball(self.cdf.argument, point))


def _with_far_tails(value: Real) -> Real | None:
    """The same number, with each distribution function that is close to 1 written by its tail. None if none is."""
    cdfs = (symbol for symbol in symbols_of([value]) if isinstance(symbol, NormalCdf | Cdf))
    far = [cdf for cdf in cdfs if enclosure(cdf.value, 64) > 1 - 2**-50]
    return over(*replaced(value, {cdf: 1 - _Tail(cdf).value for cdf in far})) if far else None


def accurate_ball(value: Real, accuracy: int) -> arb:
    """A ball with this many correct leading bits, or the best that is cheap to reach."""
    accuracy = int(min(accuracy, cheap_bits(value)))
    precision = accuracy + 32
    found = enclosure(value, precision)
    most = 0 if enclosed_in(value) else MOST_BITS + _height(value)
    if most and found.rel_accuracy_bits() < accuracy and (tails := _with_far_tails(value)) is not None:
        return accurate_ball(tails, accuracy)
    while found.rel_accuracy_bits() < accuracy and precision < most:
        precision *= 4
        found = enclosure(value, precision)
    return found


def _height(value: Real) -> int:
    if not isinstance(value, Symbolic):
        return 0
    return 2 * max(map(bits, value.numerator.coeffs())) + int(value.numerator.total_degree())


def constant_sign(value: Real) -> int:
    if not isinstance(value, Symbolic):
        return (value > 0) - (value < 0)
    if value.denominator is not None:
        above, below = parts(value)
        return constant_sign(above) * constant_sign(below)
    precision, threshold = 64, None
    while True:
        found = enclosure(value, precision)
        if found > 0 or found < 0:
            return 1 if found > 0 else -1
        if cheap_bits(value) < math.inf and is_zero_by_law(value, precision):
            return 0
        if threshold is None and precision > _height(value) + 64:
            if is_zero_by_law(value, precision):
                return 0
            if (simpler := _of_the_same_sign(value)) is not None:
                return constant_sign(simpler)
            threshold = _least_size(value) if is_algebraic(value) else 0
        if threshold and found.abs_upper() < arb(threshold):
            return 0
        if threshold == 0 and precision > MOST_BITS + _height(value):
            raise Undecided(_tie(found))
        precision *= 4


def _tie(difference: arb) -> str:
    if not difference.is_finite():
        return "no finite enclosure of a number was found"
    digits = max(0, int(exactly((-difference.abs_upper().max(arb(2) ** -(1 << 20)).log_base(10)).mid()).floor()))
    if not digits:
        return "the enclosures of two numbers are too wide to part them"
    return f"two numbers agree to {digits} decimal places, but enclosures cannot prove them equal or part them"


def is_algebraic(value: Real) -> bool:
    """Whether all of its atoms are algebraic numbers."""
    return all(
        isinstance(symbol, Root | Variable)
        or (isinstance(symbol, Radical) and not symbol.variables and is_algebraic(symbol.argument))
        for symbol in symbols_of([value])
    )


def _of_the_same_sign(value: Symbolic) -> Real | None:
    """A simpler number with the same sign, if an algebraic atom can be reduced or removed."""
    if (shorter := with_roots_reduced(value)) != value:
        return shorter
    if (tails := _with_far_tails(value)) is not None:
        return tails
    for simplified in (_without_logarithms, _without_twins):
        if (simpler := simplified(value)) is not None:
            return simpler
    radical = next((symbol for symbol in value.symbols if isinstance(symbol, Radical)), None)
    if radical is None or not is_algebraic(radical.argument):
        return None
    a, b = coefficients(value, radical)
    sign_a, sign_b = constant_sign(a), constant_sign(b)
    return sign_a * a * a + sign_b * b * b * radical.argument


def _without_logarithms(value: Symbolic) -> Real | None:
    """With exp(log(2)/3) as a cube root, or else a sum of logarithms as their product minus 1."""
    for atom in value.symbols:
        if isinstance(atom, Exponential) and (found := _as_power(atom.argument)) is not None:
            base, degree = found
            if not isinstance(base, Symbolic):
                return parts(replaced(value, {atom: rational_power(base, fmpq(1, degree))})[0])[0]
    found = _as_power(value)
    return None if found is None else found[0] - 1


def _without_twins(value: Symbolic) -> Real | None:
    """With one atom for two whose algebraic arguments are equal, though they are written differently."""
    atoms = (atom for atom in value.symbols if isinstance(atom, Atom) and not isinstance(atom, Radical))
    found = [atom for atom in atoms if is_algebraic(atom.argument)]
    for n, atom in enumerate(found):
        twins: list[tuple[Real, Real]] = [
            (other.argument, other.value) for other in found[n + 1 :] if type(other) is type(atom)
        ]
        if isinstance(atom, NormalCdf):
            twins += [(0, fmpq(1, 2)), *((-argument, 1 - image) for argument, image in twins)]
        if isinstance(atom, Exponential):
            twins.append((0, 1))
        for argument, image in twins:
            if constant_sign(atom.argument - argument) == 0:
                return replaced(value, {atom: image})[0]
    return None


def _as_power(value: Real) -> tuple[Real, int] | None:
    """x and n, if the value is log(x)/n and both are small."""
    symbols = symbols_of([value])
    logarithms = [atom for atom in symbols if isinstance(atom, Logarithm)]
    if len(logarithms) < len(symbols) or parts(value)[1] != 1:
        return None
    terms = rational_terms(value, logarithms)
    degree = math.lcm(*(int(entry.denominator) for entry in terms.values()))
    if degree > MOST_ROOT or any(sum(powers) != 1 or abs(fmpq(entry)) > MOST_ROOT for powers, entry in terms.items()):
        return None
    factors = (integer_power(logarithms[key.index(1)].argument, int(entry * degree)) for key, entry in terms.items())
    return math.prod(factors), degree


def with_roots_reduced(value: Real) -> Real:
    """The same number, with each root's degree below that of its minimal polynomial and no root twice."""
    roots = [symbol for symbol in symbols_of([value]) if isinstance(symbol, Root)]
    for root, other in combinations(roots, 2):
        # Factoring is slow, and mirror images most often come from one symmetric polynomial.
        image = _mirror(root, other) if root.polynomial == other.polynomial else None
        if image is None and root.minimal_polynomial().degree() == other.minimal_polynomial().degree():
            image = _mirror(root, other)
        if image is not None:
            return with_roots_reduced(over(*replaced(value, {root: image})))
    return reduced(value)


def _mirror(root: Root, other: Root) -> Real | None:
    """One root as a simple fraction plus or minus another, as symmetry in p and 1 - p makes them."""
    for direction in (-1, 1):
        low, high = ends(enclosure(root.value - direction * other.value, 128))
        shift = simplest_between(low, high) if low < high else low
        carried = fmpq_poly(root.polynomial)(fmpq_poly([shift, direction]))
        if (carried % fmpq_poly(other.polynomial)).is_zero():
            # The image is some root of the polynomial. It is this one if it is in a range that has no other.
            image = shift + direction * other.value
            low, high = ends(enclosure(image, 256))
            if root.first_interval[0] < low and high < root.first_interval[1]:
                return image
    return None


def norm(polynomial: Real) -> Real:
    """A polynomial in the variables alone that is zero wherever this one, with algebraic coefficients, is."""
    while atom := next((s for s in symbols_of([polynomial]) if not isinstance(s, Variable)), None):
        growth = atom.minimal_polynomial().degree() if isinstance(atom, Root) else 2
        if growth * max(degree_in(polynomial, x) for x in variables_of(polynomial) or [atom]) > _MOST_NORM:
            raise Undecided("algebraic numbers of this degree are out of reach")
        if not isinstance(atom, Root):
            polynomial = polynomial * replaced(polynomial, {atom: -atom.value})[0]
        else:
            symbols = symbols_of([polynomial])
            own, law = fraction_in(symbols, polynomial)[0], fraction_in(symbols, atom.law())[0]
            polynomial = quotient(symbols, own.resultant(law, symbols.index(atom)))
    return polynomial


def _least_size(value: Symbolic) -> fmpq:
    """A size that a polynomial in roots exceeds unless it is zero, by Liouville's inequality. 0 if it is tiny."""
    if len(value.symbols) == 1:
        return fmpq(-1)
    roots = cast("tuple[Root, ...]", value.symbols)
    entries, laws = value.numerator.coeffs(), [root.minimal_polynomial() for root in roots]
    common = math.lcm(*(int(entry.q) for entry in entries))

    def length_bits(whole: Iterable[fmpz]) -> int:
        return int(sum(map(abs, whole))).bit_length()

    # A root's height is at most the logarithm of its minimal polynomial's length, over its degree.
    heights = (
        fmpq(degree_in(value, x) * length_bits(law.coeffs()), law.degree()) for x, law in zip(roots, laws, strict=True)
    )
    size = sum(heights, fmpq(length_bits((entry * common).p for entry in entries))) * math.prod(
        law.degree() for law in laws
    )
    return fmpq(1, common << int(size.ceil())) if size < _MOST_ALGEBRAIC_BITS else fmpq(0)
