"""What a formula in normal and chi draws depends on: few linear forms, the lengths of some vectors, or only ratios."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from flint import fmpq

from lpsym.engine.continuous.formulas import (
    Applied,
    Chi,
    Draw,
    Normal,
    Random,
    among,
    mapped,
    monomial,
    partial,
    polynomials,
    within,
)
from lpsym.engine.continuous.reduction import Basis
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    by_monomial,
    coefficients,
    over,
    parts,
    symbols_of,
    total,
)


def linear_forms(polynomial: Real) -> list[dict[Normal, Real]]:
    """Forms in the normal draws, through which alone the polynomial depends on them."""
    symbols, forms = among(Random, polynomial), dict[tuple[int, ...], dict[Normal, Real]]()
    for powers, coefficient in by_monomial(polynomial, symbols).items():
        for place, (draw, power) in enumerate(zip(symbols, powers, strict=True)):
            if power and isinstance(draw, Normal):
                forms.setdefault((*powers[:place], power - 1, *powers[place + 1 :]), {})[draw] = power * coefficient
    # Plain fractions go first, since the later forms are mostly combinations of them.
    return sorted(map(_monic, forms.values()), key=lambda form: (bool(symbols_of(form.values())), len(form)))


def _monic(form: dict[Normal, Real]) -> dict[Normal, Real]:
    """The same direction, with no factor that might be zero, if that can be had."""
    lead = next(iter(form.values()))
    scaled = {draw: over(entry, lead) for draw, entry in form.items()}
    return form if any(isinstance(x, Symbolic) for x in scaled.values()) else scaled


def rotation(cell: Cell, formulas: Sequence[Real]) -> dict[Normal, Real]:
    """The normal draws in new independent ones, of which the formulas involve as few as can be.

    The polynomials of least rank choose first, so that forms which are independent get coordinates of their own.
    """
    draws = within(Normal, *formulas)
    metric = {draw: draw.variance for draw in draws}
    spans = sorted((Basis(cell, metric, linear_forms(x)) for x in polynomials(*formulas)), key=len)
    basis = Basis(cell, metric, (form for span in spans for form, _ in span))
    if all(len(form) == 1 for form, _ in basis):
        return {}
    basis.include({draw: 1} for draw in draws)
    fresh = [(form, over(Normal(square).value, square)) for form, square in basis]
    return {x: x.mean + total(x.variance * form[x] * y for form, y in fresh if x in form) for x in draws}


def centring(cell: Cell, formulas: Sequence[Real]) -> dict[Normal, Real]:
    """The normal draws, each measured from the one point about which the formulas could be symmetric."""
    images: dict[Normal, Real] = {}
    for polynomial in polynomials(*formulas):
        for draw in among(Normal, polynomial):
            if draw not in images:
                *lower, top = coefficients(polynomial, draw)
                symbols = among(Random, polynomial)
                powers, lead = next(iter(by_monomial(top, symbols).items()))
                next_in_line = by_monomial(lower[-1], symbols).get(powers, 0)
                shift = 0 if next_in_line == 0 or cell.is_zero(lead) else over(next_in_line, len(lower) * lead)
                images[draw] = draw.value if shift == 0 else Normal(draw.variance, draw.mean + shift).value - shift
    return images


class Radius(NamedTuple):
    """The length of a vector of draws, each in units of the first one's standard deviation."""

    length: Chi
    members: Sequence[Normal | Chi]

    @staticmethod
    def of(members: Sequence[Normal | Chi]) -> Radius:
        df = total(x.df if isinstance(x, Chi) else 1 for x in members)
        shifts = (x.noncentrality if isinstance(x, Chi) else over(x.mean * x.mean, x.variance) for x in members)
        return Radius(Chi(df, members[0].variance, total(shifts)), members)

    @property
    def images(self) -> dict[Draw, Real]:
        """Values of the members that give this length."""
        return {**dict.fromkeys(self.members, 0), self.members[0]: self.length.value}

    @property
    def first_square(self) -> Real:
        first, *others = self.members
        return self.length.value**2 - first.variance * total(over(x.value**2, x.variance) for x in others)


def radii(formulas: Sequence[Real]) -> list[Radius]:
    """The sets of two or more draws that the formulas read only through their length.

    A polynomial is unchanged by rotations of x and y exactly if its derivatives in x^2 and in y^2 are equal.
    """
    leaves, groups = polynomials(*formulas), dict[tuple[Real, ...], list[Normal | Chi]]()
    draws: list[Normal | Chi] = [*within(Chi, *formulas), *within(Normal, *formulas)]
    for draw in draws:
        rates = tuple(over(draw.variance * partial(leaf, draw), draw.value) for leaf in leaves)
        groups.setdefault(rates, []).append(draw)
    return [Radius.of(members) for members in groups.values() if members[1:]]


def in_fewest_draws(cell: Cell, formula: Real) -> Real:
    """A formula with the same distribution."""
    for change in (rotation, centring):
        formula = mapped(cell, formula, change(cell, [formula]))
    return mapped(cell, formula, {x: y for radius in radii([formula]) for x, y in radius.images.items()})


def degree(formula: Real, draws: Collection[Symbol]) -> fmpq | None:
    """The d for which multiplying these draws by any c > 0 multiplies the formula by c^d, if its terms show one."""
    found = []
    for part in parts(formula):
        symbols = among(Random, part)
        own = [_degree_of_word(x, draws) if isinstance(x, Applied) else fmpq(int(x in draws)) for x in symbols]
        known = [x for x in own if x is not None]
        if len(known) < len(own):
            return None
        found.append({sum(map(fmpq.__mul__, known, powers), fmpq(0)) for powers in by_monomial(part, symbols)})
    return min(found[0]) - min(found[1]) if len(found[0]) == len(found[1]) == 1 else None


def _degree_of_word(word: Applied, draws: Collection[Symbol]) -> fmpq | None:
    degrees = [degree(x, draws) if x != 0 else "any" for x in word.arguments]
    own, *others = {x for x in degrees if not isinstance(x, str)} or {fmpq(0)}
    if own is None or others:
        return None
    if word.word in ("<", "=="):
        return fmpq(0)
    return own / 2 if word.word == "sqrt" else own if word.word in ("abs", "min", "max") or own == 0 else None


class Separated(NamedTuple):
    """A formula as a sum of monomials in the members of some radii, each times a function of what is left."""

    radii: list[Radius]
    terms: dict[tuple[int, ...], Real]
    """By the powers of the members, radius by radius."""

    @property
    def members(self) -> list[Normal | Chi]:
        return [member for radius in self.radii for member in radius.members]

    def of_its_order(self, powers: tuple[int, ...]) -> Real:
        """A term with each member replaced by its radius, which is integrable if and only if the term is."""
        lengths = [radius.length for radius in self.radii for _ in radius.members]
        return self.terms[powers] * monomial(lengths, powers)


def monomial_factor(polynomial: Real) -> dict[Chi, int]:
    """The powers of chi draws that divide it."""
    draws = among(Chi, polynomial)
    least = [min(powers) for powers in zip(*by_monomial(polynomial, draws), strict=True)]
    return {draw: power for draw, power in zip(draws, least, strict=True) if power}


def not_polynomial(formula: Real) -> list[Real]:
    """The words in a formula, and its denominator less any powers of chi draws."""
    below = parts(formula)[1]
    factor = monomial_factor(below)
    return [over(below, monomial(list(factor), factor.values())), *(x.value for x in among(Applied, formula))]


def separated(cell: Cell, formula: Real) -> Separated:
    for change in (rotation, centring):
        formula = mapped(cell, formula, change(cell, not_polynomial(formula)))
    (above, below), inner = parts(formula), not_polynomial(formula)
    divisors, found = monomial_factor(below), []
    for radius in radii(inner):
        found.append(radius := Radius.of(sorted(radius.members, key=divisors.__contains__)))
        if (first := radius.members[0]) not in divisors:
            entries = enumerate(coefficients(above, first))
            above = total(x * first.value ** (k % 2) * _raised(radius.first_square, k // 2) for k, x in entries)
    result = Separated(found, {})
    images, members = {x: y for radius in found for x, y in radius.images.items()}, result.members
    outside = {x: power for x, power in divisors.items() if x not in members}
    divisor = mapped(cell, inner[0], images) * monomial(list(outside), outside.values())
    for powers, rest in by_monomial(above, members).items():
        own = tuple(power - divisors.get(x, 0) for x, power in zip(members, powers, strict=True))  # type: ignore[arg-type]
        result.terms[own] = over(mapped(cell, rest, images), divisor)
    return result


def _raised(base: Real, power: int) -> Real:
    return base**power if power else 1
