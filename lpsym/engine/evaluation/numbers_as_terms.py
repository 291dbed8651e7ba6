"""Numbers and functions of the parameters as terms, factored as a person would write them."""

from __future__ import annotations

from functools import cache
from typing import cast

from flint import fmpq, fmpq_poly, fmpz

from lpsym.engine.calculus.quadrature import Dummy, Quadrature
from lpsym.engine.numbers.cells import Extended, Interval
from lpsym.engine.numbers.constants import with_roots_reduced
from lpsym.engine.numbers.factored import Factored, expanded
from lpsym.engine.numbers.irrationals import PI, Atom, sqrt
from lpsym.engine.numbers.isolated_zeros import Crossing
from lpsym.engine.numbers.roots import Root
from lpsym.engine.numbers.special import Gamma, OfStandard
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    factors,
    from_dense,
    over,
    parts,
    replaced,
    symbols_of,
)
from lpsym.engine.signs.methods import root_cell
from lpsym.kernel.rationals import Rational, write_rational
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, apply, local, numeral

_MOST_FACTORED = 120
"""Terms in a polynomial, or the spread of their degrees, past which factoring it may be slow and seldom helps."""


def number_as_term(value: Extended | Factored) -> Term:
    """Raises Undecided for a number that is known only by enclosures."""
    match value:
        case float():
            return apply("oo") if value > 0 else apply("negative", apply("oo"))
        case Symbolic():
            return _real(_simplified(value))
        case Factored():
            return _of_powers(value)
    return numeral(write_rational(value))


def _of_powers(weight: Factored) -> Term:
    """High powers are never multiplied out."""
    varying = [(b, n) for b, n in zip(weight.bases, weight.powers, strict=True) if n and isinstance(b, Symbolic)]
    if sum(power for _, power in varying) < 20 or len({base for base, _ in varying}) < len(varying):
        return number_as_term(expanded(weight))
    plain = tuple(1 if isinstance(base, Symbolic) else base for base in weight.bases)
    coefficient = expanded(Factored(weight.coefficient, plain, weight.powers))
    powers = [
        _raised(number_as_term(base), power) for base, power in sorted(varying, key=lambda pair: _complexity(pair[0]))
    ]
    terms = ([number_as_term(coefficient)] if coefficient != 1 else []) + powers
    return apply("*", *terms) if terms[1:] else terms[0]


def _simplified(value: Real) -> Real:
    """With a root of a quadratic as a square root."""
    if not any(isinstance(symbol, Root) for symbol in symbols_of([value])):
        return value
    value = with_roots_reduced(value)
    for root in symbols_of([value]):
        if isinstance(root, Root) and root.minimal_polynomial().degree() == 2:
            c, b, a = (int(entry) for entry in root.minimal_polynomial().coeffs())
            cell = root_cell()
            centre = fmpq(-b, 2 * a)
            radius = over(sqrt(cell, b * b - 4 * a * c), 2 * abs(a))
            value = over(*replaced(value, {root: centre + radius * cell.sign(root.value - centre)}))
    return value


def _real(value: Real, names: dict[Symbol, Term] = {}) -> Term:  # noqa: B006
    if not isinstance(value, Symbolic):
        return number_as_term(value)
    for symbol in value.symbols:
        if isinstance(symbol, Root) and symbol not in names and value != symbol.value and len(value.numerator) > 2:
            # A comprehension over one value names the root, which is then written once.
            name = local("r" * (len(names) + 1))
            body = _real(value, {**names, symbol: name})
            return apply("sum", apply("each", name, apply("entries", _symbol(symbol)), apply("true"), body))
    (top, above), (bottom, below) = (_factored(part, names) for part in parts(value))
    scale = fmpq(top) / bottom
    if len(above) == 1 and not below and scale < 0 and above[0].op == "+":
        scale, above = -scale, [_polynomial(cast(Symbolic, over(value, -scale)), names)]
    term = _product(abs(scale.p), above, scale < 0)
    return apply("/", term, _product(scale.q, below, False)) if below or scale.q > 1 else term


def _product(size: Rational | fmpz, terms: list[Term], negative: bool) -> Term:
    if size != 1 or not terms:
        terms = [number_as_term(fmpq(size)), *terms]
    terms = [apply("negative", terms[0]), *terms[1:]] if negative else terms
    return apply("*", *terms) if len(terms) > 1 else terms[0]


def _factored(polynomial: Real, names: dict[Symbol, Term]) -> tuple[Rational, list[Term]]:
    """Each factor has a positive lowest term, as in 1 - p."""
    if not isinstance(polynomial, Symbolic):
        return polynomial, []
    degrees = list(map(sum, polynomial.numerator.monoms()))
    if max(len(degrees), max(degrees) - min(degrees)) > _MOST_FACTORED or len(polynomial.symbols) > 12:
        return 1, [_polynomial(polynomial, names)]
    content, found = factors(polynomial)
    terms = []
    for factor, power in sorted(cast("list[tuple[Symbolic, int]]", found), key=lambda pair: _complexity(pair[0])):
        if _ordered_terms(factor)[0][1] < 0:
            factor, content = -factor, content * (-1) ** power
        terms.append(_raised(_polynomial(factor, names), power))
    return content, terms


def _complexity(factor: Symbolic) -> tuple[int, int, tuple[object, ...]]:
    return (
        int(factor.numerator.total_degree()) if len(factor.numerator) > 1 else 0,
        len(factor.numerator),
        factor.symbols[0].place,
    )


def _ordered_terms(polynomial: Symbolic) -> list[tuple[tuple[int, ...], fmpq]]:
    return sorted(polynomial.numerator.terms(), key=lambda term: (sum(term[0]), term[0]))


def _raised(base: Term, power: int) -> Term:
    return base if power == 1 else apply("^", base, numeral(int(power)))


def _polynomial(polynomial: Symbolic, names: dict[Symbol, Term]) -> Term:
    bases = [names.get(symbol) or _symbol(symbol) for symbol in polynomial.symbols][::-1]
    terms: list[Term] = []
    for powers, coefficient in _ordered_terms(polynomial):
        raised = [_raised(base, power) for base, power in zip(bases, powers[::-1], strict=True) if power]
        term = _product(abs(coefficient), raised, coefficient < 0 and not terms)
        terms.append(apply("negative", term) if coefficient < 0 and terms else term)
    return apply("+", *terms) if len(terms) > 1 else terms[0]


@cache
def _local_for(dummy: Dummy) -> Term:
    return local(str(dummy.name))


def _symbol(symbol: Symbol) -> Term:
    if isinstance(symbol, Variable) and isinstance(symbol.name, Term):
        return symbol.name
    if isinstance(symbol, Atom):
        return apply(symbol.word, number_as_term(symbol.argument))
    if isinstance(symbol, Gamma):
        return apply("Gamma", number_as_term(symbol.arguments[0]))
    if isinstance(symbol, OfStandard):
        shapes = symbol.law.degrees if symbol.law.noncentrality == 0 else symbol.law.shapes
        law = apply(symbol.law.family, *map(number_as_term, shapes))
        return apply(symbol.word, law, number_as_term(symbol.argument))
    if isinstance(symbol, Dummy):
        return _local_for(symbol)
    if isinstance(symbol, Quadrature):
        return apply(
            "integral",
            number_as_term(symbol.body),
            _symbol(symbol.dummy),
            number_as_term(symbol.low),
            number_as_term(symbol.high),
        )
    if symbol.value == PI:
        return apply("pi")
    if isinstance(symbol, Root):
        t = local("t")
        polynomial = from_dense(fmpq_poly(symbol.minimal_polynomial()), Variable(t, 0))
        return apply(
            "root", _polynomial(cast(Symbolic, polynomial), {}), t, *map(number_as_term, symbol.short_interval())
        )
    if isinstance(symbol, Crossing):
        t, ends = local("t"), symbol.short_interval()
        cell = root_cell().extend(t, Interval(*ends))
        function = cell.substitute(symbol.function, {symbol.variable: cell.variable.value})
        return apply("root", number_as_term(function), t, *map(number_as_term, ends))
    raise Undecided(symbol.why_unwritten)
