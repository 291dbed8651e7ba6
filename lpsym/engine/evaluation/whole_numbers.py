"""Arithmetic on counts. A count's variable ranges over an interval, but only its whole values are ever used."""

from __future__ import annotations

import math
from typing import TypeGuard

from flint import fmpq

from lpsym.engine.calculus.partial_fractions import NoClosedForm
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import Law
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, Symbol, Symbolic, Variable, by_monomial, parts, symbols_of, variables_of


class Periodic(NoClosedForm):
    """The answer depends on the remainder of a count. Whoever drew it may start again on each residue class."""

    def __init__(self, variable: Variable, period: int) -> None:
        super().__init__("the answer depends on the remainder of a count that has infinitely many values")
        self.variable, self.period = variable, period


def is_count(symbol: Symbol) -> bool:
    return isinstance(symbol, Variable) and isinstance(symbol.name, Law)


def has_count(value: Value) -> bool:
    return any(map(is_count, variables_of(value)))


def is_unbounded_count(value: Value) -> TypeGuard[Symbolic]:
    """Whether it is a polynomial with whole coefficients in the outcomes of countable distributions."""
    if type(value) is not Symbolic or value.denominator is not None:
        return False
    return all(map(is_count, value.symbols)) and all(entry.q == 1 for entry in value.numerator.coeffs())


def floor(cell: Cell, x: Real) -> Real:
    counts = [symbol for symbol in symbols_of([x]) if isinstance(symbol, Variable) and is_count(symbol)]
    if not counts or has_count(parts(x)[1]):
        return cell.floor(x)
    terms = by_monomial(x, counts)
    rest = terms.pop((0,) * len(counts), 0)
    fractions = {powers: fmpq(entry) for powers, entry in terms.items() if not isinstance(entry, Symbolic)}
    if has_count(rest) or len(fractions) < len(terms):
        return cell.floor(x)
    for place, count in enumerate(counts):
        period = math.lcm(*(int(entry.q) for powers, entry in fractions.items() if powers[place]))
        if period > 1:
            raise Periodic(count, period)
    return x - rest + cell.floor(rest)


def power(cell: Cell, base: Real, exponent: Real) -> Real:
    if is_unbounded_count(exponent) and cell.sign(base) < 0:
        is_odd = exponent != 2 * floor(cell, exponent * fmpq(1, 2))
        return irrationals.power(cell, -base, exponent) * (-1 if is_odd else 1)
    return irrationals.power(cell, base, exponent)
