"""A random quantity as a formula: a rational function of draws, and of words such as sqrt applied to formulas.

Two formulas are taken to be the same if they are equal with probability 1.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from typing import TypeVar
from weakref import WeakValueDictionary

from flint import fmpq

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Context, Scope, Value
from lpsym.engine.evaluation.values import Law, as_real
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Real,
    Symbol,
    Symbolic,
    as_symbol,
    by_monomial,
    degree_in,
    factors,
    fraction_in,
    integer_power,
    over,
    parts,
    quotient,
    replaced,
    symbols_of,
    total,
    variables_of,
)
from lpsym.engine.signs.methods import known_signs, times
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, apply, local

CONDITIONS = ("<", "==", "and", "not")
"""Their value is 0 or 1. The first two compare their one argument with 0."""


class OutOfReach(Undecided):
    """No theorem here applies, so the term is left to its definition."""


class Random(Symbol):
    pass


class Draw(Random):
    """Different draws in one formula are independent."""

    is_continuous = True


class Normal(Draw):
    def __init__(self, variance: Real, mean: Real = 0) -> None:
        super().__init__()
        self.mean, self.variance = mean, variance


class Chi(Draw):
    """The square root of variance*chi_squared(df, noncentrality): the length of a vector of normal draws."""

    signs = POSITIVE

    def __init__(self, df: Real, variance: Real = 1, noncentrality: Real = 0) -> None:
        super().__init__()
        self.df, self.variance, self.noncentrality = df, variance, noncentrality


class FromLaw(Draw):
    def __init__(self, law: Law, signs: int = ANY_SIGN, *, is_continuous: bool = True) -> None:
        super().__init__()
        self.law, self.signs, self.is_continuous = law, signs, is_continuous


class Applied(Random):
    def __init__(self, word: str, arguments: tuple[Real, ...], signs: int) -> None:
        super().__init__(frozenset().union(*map(variables_of, arguments)), arguments)
        self.word, self.arguments, self.signs = word, arguments, signs


Kind = TypeVar("Kind", bound=Symbol)
_applied: WeakValueDictionary[tuple[object, ...], Applied] = WeakValueDictionary()


def among(kind: type[Kind], *formulas: object) -> list[Kind]:
    """Outside the arguments of words."""
    return [symbol for symbol in symbols_of(formulas) if isinstance(symbol, kind)]


def within(kind: type[Kind], *formulas: object) -> list[Kind]:
    """At any depth."""
    inner = [x for word in among(Applied, *formulas) for x in within(kind, *word.arguments)]
    return list(dict.fromkeys([*among(kind, *formulas), *inner]))


def is_condition(formula: object) -> bool:
    return isinstance(word := as_symbol(formula), Applied) and word.word in CONDITIONS


def monomial(symbols: Sequence[Symbol], powers: Iterable[int]) -> Real:
    return math.prod(symbol.value**power for symbol, power in zip(symbols, powers, strict=True) if power)


def polynomials(*formulas: Real) -> list[Real]:
    """The random numerators and denominators that some formulas are made of."""
    inner = [x for word in within(Applied, *formulas) for x in word.arguments]
    return list(dict.fromkeys(part for x in (*inner, *formulas) for part in parts(x) if among(Random, part)))


def whole_part(dividend: Real, divisor: Real) -> Real:
    """The quotient, if the numerators are divided as polynomials and the remainder is dropped."""
    (above, below), (top, bottom) = parts(dividend), parts(divisor)
    symbols = symbols_of([above, top])
    return over(quotient(symbols, fraction_in(symbols, above)[0] // fraction_in(symbols, top)[0]) * bottom, below)


def partial(formula: Real, symbol: Symbol) -> Real:
    """The derivative in one symbol, with all others held fixed."""
    if not isinstance(formula, Symbolic) or symbol not in formula.symbols:
        return 0
    place, above, below = formula.symbols.index(symbol), formula.numerator, formula.denominator
    if below is None:
        return quotient(formula.symbols, above.derivative(place))
    return quotient(formula.symbols, above.derivative(place) * below - above * below.derivative(place), below**2)


@cache
def _on_locals(word: str, count: int) -> Term:
    return apply(word, *(local("x") for _ in range(count)))


def by_definition(cell: Cell, word: str, *values: Value) -> Value:
    term = _on_locals(word, len(values))
    return evaluate(Scope.of(cell, Context(), zip(term.args, values, strict=True)), term)


def mapped(cell: Cell, formula: Real, images: Mapping[Kind, Real]) -> Real:
    """With some symbols replaced, at any depth."""
    found: dict[Symbol, Real] = dict(images.items())

    def image(value: Real) -> Real:
        for word in among(Applied, value):
            if word not in found:
                arguments = tuple(map(image, word.arguments))
                found[word] = word.value if arguments == word.arguments else applied(cell, word.word, *arguments)
        if all(found.get(symbol, symbol.value) is symbol.value for symbol in symbols_of([value])):
            return value
        above, below = replaced(value, found)
        return over(above, below) if among(Random, below) else cell.divide(above, below)

    return image(formula)


def _factors(value: Real) -> Iterator[tuple[Real, int]]:
    for part, side in zip(parts(value), (1, -1), strict=True):
        content, found = factors(part) if isinstance(part, Symbolic) else (part, [])
        yield from ((factor, side * power) for factor, power in ((content, 1), *found))


def _size_and_rest(cell: Cell, formula: Real) -> tuple[Real, Real]:
    """A positive factor that is not random, and the formula over it."""
    fixed = math.prod(integer_power(x, power) for x, power in _factors(formula) if not among(Random, x))
    side = {POSITIVE: 1, NEGATIVE: -1}.get(known_signs(cell, fixed))
    return (fixed * side, over(formula, fixed * side)) if side else (1, formula)


def root(cell: Cell, value: Real) -> Real:
    """Of a number that is not random, factor by factor, so that sqrt(v/n) and sqrt(v) have a symbol in common."""
    found = list(_factors(value))
    sides = [{POSITIVE: 1, NEGATIVE: -1}.get(known_signs(cell, x), 0) for x, _ in found]
    if not all(sides) or not cell.holds(value, POSITIVE):
        return irrationals.sqrt(cell, value)
    pairs = zip(found, sides, strict=True)
    return math.prod(integer_power(irrationals.sqrt(cell, x * side), power) for (x, power), side in pairs)


def with_roots_apart(cell: Cell, value: Real) -> Real:
    images = {atom: root(cell, atom.argument) for atom in among(irrationals.Radical, value) if atom.variables}
    return over(*replaced(value, images)) if images else value


def signs_of(cell: Cell, formula: Real) -> int:
    """The signs that it may have with positive probability, as far as its terms show."""
    if not among(Random, formula):
        return known_signs(cell, formula)
    return reduce(times, (_polynomial_signs(cell, part) for part in parts(formula)))


def _polynomial_signs(cell: Cell, polynomial: Real) -> int:
    symbols, seen, is_strict = among(Random, polynomial), 0, False
    # A polynomial in draws with a joint density is zero with probability 0, unless all its coefficients are.
    has_density = all(isinstance(symbol, Draw) and symbol.is_continuous for symbol in symbols)
    for powers, coefficient in by_monomial(polynomial, symbols).items():
        term = known_signs(cell, coefficient)
        for symbol, power in zip(symbols, powers, strict=True):
            own = symbol.signs & NONZERO if has_density else symbol.signs
            term = times(term, own if power % 2 else own & ZERO | POSITIVE) if power else term
        seen, is_strict = seen | term, is_strict or not term & ZERO
    if seen & NONZERO == NONZERO:
        return NONZERO if has_density and is_strict else ANY_SIGN
    return seen & NONZERO if is_strict else seen


def _kept(word: str, *arguments: Real, signs: int = ANY_SIGN) -> Real:
    key = (word, signs, *arguments)
    return (_applied.get(key) or _applied.setdefault(key, Applied(word, arguments, signs))).value


def applied(cell: Cell, word: str, *arguments: Real) -> Real:
    """A word at formulas for which it is defined with probability 1."""
    first = arguments[0]
    is_fixed = not among(Random, first)
    if word in ("<", "=="):
        wanted = NEGATIVE if word == "<" else ZERO
        if is_fixed:
            return int(cell.holds(first, wanted))
        if (signs := signs_of(cell, first)) == wanted or not signs & wanted:
            return int(signs == wanted)
        return _kept(word, _size_and_rest(cell, first)[1], signs=NONNEGATIVE)
    if word == "not":
        return 1 - first if is_fixed else _kept(word, first, signs=NONNEGATIVE)
    if word == "and":
        left = [x for x in dict.fromkeys(arguments) if x != 1]
        return 0 if 0 in left else _kept(word, *left, signs=NONNEGATIVE) if left[1:] else left[0] if left else 1
    if not among(Random, *arguments):
        return as_real(by_definition(cell, word, *arguments))
    if word in ("sqrt", "abs", "log"):
        size, rest = _size_and_rest(cell, first)
        if word == "log":
            return irrationals.log(cell, size) + _logarithm(rest)
        return root(cell, size) * _square_root(cell, rest) if word == "sqrt" else size * _absolute(cell, rest)
    if word in ("min", "max"):
        inner = [(x, as_symbol(x)) for x in arguments]
        flat = {
            y for x, own in inner for y in (own.arguments if isinstance(own, Applied) and own.word == word else [x])
        }
        return _kept(word, *sorted(flat, key=lambda x: ([s.place for s in symbols_of([x])], str(x))))
    return _kept(word, *arguments, signs=POSITIVE if word in ("exp", "Phi") else ANY_SIGN)


def _of_size(cell: Cell, word: str, formula: Real) -> Real:
    return _kept(word, formula, signs=NONNEGATIVE if signs_of(cell, formula) & ZERO else POSITIVE)


def _absolute(cell: Cell, formula: Real) -> Real:
    signs = signs_of(cell, formula) & NONZERO
    return formula if signs == POSITIVE else -formula if signs == NEGATIVE else _of_size(cell, "abs", formula)


def _square_root(cell: Cell, formula: Real) -> Real:
    """A factor such as max(0, x) stays inside, since where it is zero the others may be negative."""
    found = [(x, n) for x, n in _factors(formula) if not any(word.signs & ZERO for word in among(Applied, x))]
    outside = math.prod(integer_power(x, int(power / 2)) for x, power in found if among(Random, x))
    inside = over(formula, outside * outside)
    return _absolute(cell, outside) * (_of_size(cell, "sqrt", inside) if among(Random, inside) else root(cell, inside))


def _logarithm(formula: Real) -> Real:
    symbol = symbols_of([formula])[0]
    power = degree_in(parts(formula)[0], symbol) - degree_in(parts(formula)[1], symbol)
    if symbol.signs != POSITIVE or formula != symbol.value**power:
        return _kept("log", formula)
    if isinstance(symbol, Applied) and symbol.word == "exp":
        return power * symbol.arguments[0]
    return power * _kept("log", symbol.value)


def slope(cell: Cell, formula: Real, symbol: Symbol) -> Real:
    """The derivative through the words, wherever no condition changes."""
    inner = (partial(formula, word) * _slope_of_word(cell, word, symbol) for word in among(Applied, formula))
    return partial(formula, symbol) + total(inner)


def _slope_of_word(cell: Cell, word: Applied, symbol: Symbol) -> Real:
    if word.word in CONDITIONS or symbol not in within(Random, word.value):
        return 0
    (first, *others), slopes = word.arguments, [slope(cell, x, symbol) for x in word.arguments]
    match word.word:
        case "abs":
            return slopes[0] * (1 - 2 * applied(cell, "<", first))
        case "min" | "max" if len(others) == 1:
            is_first = applied(cell, "<", first - others[0] if word.word == "min" else others[0] - first)
            return slopes[1] + (slopes[0] - slopes[1]) * is_first
        case "exp":
            return slopes[0] * word.value
        case "sqrt":
            return over(slopes[0], 2 * word.value)
        case "log":
            return over(slopes[0], first)
        case "Phi":
            return slopes[0] * irrationals.normal_density(0) * applied(cell, "exp", first * first * fmpq(-1, 2))
    raise OutOfReach(f"the derivative of this {word.word} is out of reach")
