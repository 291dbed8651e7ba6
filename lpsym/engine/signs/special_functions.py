"""Signs of values with distribution functions and quantiles in them: each undoes the other."""

from __future__ import annotations

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.isolated_zeros import follows_from
from lpsym.engine.numbers.special import Cdf, OfStandard, Quantile, specials_in, unfolded
from lpsym.engine.numbers.symbolic import (
    NONPOSITIVE,
    Real,
    Symbolic,
    coefficients,
    degree_in,
    over,
    parts,
    symbols_of,
    variables_of,
)


def without_special_functions(root: Cell, value: Real) -> Real | None:
    """A simpler number with the sign of one that enclosures cannot tell from zero."""
    above, below = parts(value)
    if below != 1:
        return above * root.sign(below)
    if (basic := unfolded(root, value)) != value:
        return basic
    quantiles = [atom for atom in specials_in(value) if isinstance(atom, Quantile)]
    for atom in quantiles:
        formula = atom.law.elementary_cdf(root, atom.value)
        if formula is not None and follows_from(value, parts(formula - atom.argument)[0]):
            return 0
    if len(quantiles) == 1 and degree_in(value, quantiles[0]) == 1:
        constant, weight = coefficients(value, quantiles[0])
        if not (side := root.sign(weight)):
            return constant
        return side * (quantiles[0].argument - quantiles[0].law.cdf(root, over(-constant, weight)))
    return None


def inverted_special(cell: Cell, value: Symbolic) -> Real | None:
    """A value of the same sign with one layer undone, if this one is linear in a cdf or a quantile, or in two alike."""
    t = cell.variable
    varying = [symbol for symbol in symbols_of([value]) if t in symbol.variables]
    atoms = [atom for atom in varying if isinstance(atom, OfStandard) and degree_in(value, atom) == 1]
    if not atoms or len(atoms) < len(varying):
        return None
    atom, law = atoms[0], atoms[0].law
    constant, weight = coefficients(value, atom)
    if t in variables_of(weight):
        return None
    if not (side := cell.base.sign(weight)):
        return constant
    level = over(-constant, weight)
    if len(atoms) == 2 and type(atoms[1]) is type(atom) and atoms[1].law == law and level == atoms[1].value:
        return side * (atom.argument - atoms[1].argument)
    if len(atoms) > 1 or any(t in variables_of(shape) for shape in law.shapes):
        return None
    if not isinstance(atom, Cdf):
        return side * (atom.argument - law.cdf(cell.base, level))
    if cell.base.holds(level, NONPOSITIVE) or cell.base.holds(1 - level, NONPOSITIVE):
        return side if cell.base.holds(level, NONPOSITIVE) else -side
    return side * (atom.argument - law.quantile(cell.base, level))
