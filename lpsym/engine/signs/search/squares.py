"""Sums of squares: a Gram matrix found in floats, rid of its kernel, rounded, and repaired exactly."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, pairwise
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq, fmpq_mat

from lpsym.engine.advice import Hint
from lpsym.engine.numbers.cells import between
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbolic,
    Variable,
    degree_in,
    rational_terms,
    symbols_of,
    total,
)
from lpsym.engine.signs.squares import MOST_DEGREE, SignProblem, eliminated, is_square
from lpsym.kernel.rationals import write_rational

_MOST_BASIS = 90
if TYPE_CHECKING:
    from lpsym.engine.signs.search.semidefinite import Floats

_MOST_EQUATIONS = 700
_MOST_REDUCTIONS = 8
_SAMPLES = 300


class _Block(NamedTuple):
    """A product of bounds, to be multiplied by a sum of squares from the span of `basis`."""

    names: tuple[str, ...]
    factor: Real
    basis: list[Real]


def squares(problem: SignProblem) -> Iterator[Hint]:
    signs = _sampled_signs(problem)
    for sign in signs if len(signs) == 1 else ():
        for power, bounds in ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1))[:: 1 if problem.bounds else 3]:
            target = sign * problem.multiplier(power) * problem.polynomial
            if (terms := _decomposed(target, _blocks(problem, target, bounds))) is not None:
                yield {"sign": sign, "multiplier": power, "terms": [_written(problem, *term) for term in terms]}
                return


def _sampled_signs(problem: SignProblem) -> set[int]:
    """A semidefinite program is slow to fail, so both signs are sought first, near the ends above all."""
    root, generator, signs = problem.cell.root, random.Random(0), set[int]()
    for _ in range(_SAMPLES):
        point: dict[Variable, Real] = {}
        for layer in problem.cell.layers():
            low, high = (end if isinstance(end, float) else root.substitute(end, point) for end in layer.interval[:2])
            point[layer.variable] = between(low, high, fmpq(1 + int(998 * generator.betavariate(0.7, 0.7)), 1000))
        signs |= {root.sign(root.substitute(problem.polynomial, point))} - {0}
        if len(signs) > 1:
            break
    return signs


def _degree(polynomial: Real) -> int:
    return int(polynomial.numerator.total_degree()) if isinstance(polynomial, Symbolic) else 0


def _blocks(problem: SignProblem, target: Real, most_bounds: int) -> list[_Block]:
    """With the constant last in each basis, so that a positive constant is left over if one can be."""
    variables, degree = list(problem.variables.values()), _degree(target)
    if degree > MOST_DEGREE or math.comb(len(variables) + degree // 2, degree // 2) > 20 * _MOST_BASIS:
        return []
    blocks = []
    for names in (names for size in range(most_bounds + 1) for names in combinations(problem.bounds, size)):
        factor = math.prod(problem.bounds[name] for name in names)
        sizes = range((degree + degree % 2 * bool(most_bounds) - _degree(factor)) // 2, -1, -1)
        basis: list[Real] = [
            math.prod(x.value for x in xs) for size in sizes for xs in combinations_with_replacement(variables, size)
        ]
        if not most_bounds:
            basis = [each for each in basis if all(2 * degree_in(each, x) <= degree_in(target, x) for x in variables)]
        blocks.append(_Block(names, factor, basis))
    return blocks


def _decomposed(target: Real, blocks: list[_Block]) -> list[tuple[fmpq, tuple[str, ...], Real]] | None:
    for _ in range(_MOST_REDUCTIONS):
        blocks = [block for block in blocks if block.basis]
        if not 0 < sum(len(block.basis) for block in blocks) <= _MOST_BASIS:
            return None
        system = _System(target, blocks)
        if (grams := system.approximate()) is None:
            return None
        for digits in (2, 5, 9):
            if (terms := _completed(blocks, system.repaired(grams, digits))) is not None:
                return terms
        largest = max(abs(gram).max() for gram in grams)
        smaller = [
            block._replace(basis=_span(block.basis, gram / largest)) for block, gram in zip(blocks, grams, strict=True)
        ]
        if sum(len(block.basis) for block in smaller) == sum(len(block.basis) for block in blocks):
            return None
        blocks = smaller
    return None


class _System:
    """An equation for each monomial, in the entries on and above the diagonals of the Gram matrices."""

    def __init__(self, target: Real, blocks: list[_Block]) -> None:
        self.sizes = [len(block.basis) for block in blocks]
        self.entries = [(n, i, j) for n, size in enumerate(self.sizes) for i in range(size) for j in range(i, size)]
        products = [
            blocks[n].factor * blocks[n].basis[i] * blocks[n].basis[j] * (2 - (i == j)) for n, i, j in self.entries
        ]
        symbols = symbols_of([target, *products])
        columns = [rational_terms(each, symbols) for each in (*products, target)]
        monomials = sorted({monomial for column in columns for monomial in column})
        self.rows: list[list[fmpq]] = []
        if len(monomials) <= _MOST_EQUATIONS:
            reduced, rank = fmpq_mat([[column.get(monomial, 0) for column in columns] for monomial in monomials]).rref()
            self.rows = reduced.tolist()[:rank]
        self.scale = max((abs(row[-1]) for row in self.rows), default=fmpq(1))

    def approximate(self) -> list[Floats] | None:
        if not self.rows or not any(self.rows[-1][:-1]):
            return None
        import numpy as np

        from lpsym.engine.signs.search.semidefinite import feasible

        starts = np.cumsum([0, *self.sizes])
        equations = np.zeros((len(self.rows), starts[-1], starts[-1]))
        for equation, row in zip(equations, self.rows, strict=True):
            for (n, i, j), entry in zip(self.entries, row, strict=False):
                if entry:
                    equation[starts[n] + i, starts[n] + j] = float(entry) / 2
        found = feasible(
            equations + equations.transpose(0, 2, 1), np.array([float(row[-1] / self.scale) for row in self.rows])
        )
        return None if found is None else [found[a:b, a:b] for a, b in pairwise(starts)]

    def repaired(self, grams: list[Floats], digits: int) -> list[list[list[fmpq]]]:
        """Round the free entries, and solve for the others."""
        values = [self.scale * fmpq(round(grams[n][i, j] * 10**digits), 10**digits) for n, i, j in self.entries]
        for row in self.rows:
            pivot, *free = (n for n, entry in enumerate(row[:-1]) if entry)
            values[pivot] = row[-1] - sum(row[n] * values[n] for n in free)
        exact = [[[fmpq(0)] * size for _ in range(size)] for size in self.sizes]
        for (n, i, j), value in zip(self.entries, values, strict=True):
            exact[n][i][j] = exact[n][j][i] = value
        return exact


def _completed(blocks: list[_Block], grams: list[list[list[fmpq]]]) -> list[tuple[fmpq, tuple[str, ...], Real]] | None:
    terms = []
    for block, gram in zip(blocks, grams, strict=True):
        rows = eliminated(gram)
        if not is_square(rows[-1]):
            return None
        for n, row in enumerate(rows):
            if row[0]:
                square = total(entry / row[0] * each for entry, each in zip(row, block.basis[n:], strict=True))
                terms.append((row[0], block.names, square))
    return terms


def _span(basis: list[Real], gram: Floats) -> list[Real]:
    """The polynomials in the matrix's range. At a zero of the target every square vanishes, so there is a kernel."""
    import numpy as np

    values, vectors = np.linalg.eigh(gram)
    rows, done = vectors[:, values > 1e-5].T, 0
    for column in range(len(basis)):
        if done < len(rows) and np.abs(rows[done:, column]).max() > 1e-2:
            best = done + int(np.abs(rows[done:, column]).argmax())
            rows[[done, best]] = rows[[best, done]]
            unit = rows[done] / rows[done, column]
            rows = rows - np.outer(rows[:, column], unit)
            rows[done], done = unit, done + 1
    simple = [[fraction for entry in row if (fraction := _simple(entry)) is not None] for row in rows]
    if any(len(row) < len(basis) for row in simple):
        return basis
    return [total(entry * each for entry, each in zip(row, basis, strict=True)) for row in simple]


def _simple(number: float) -> fmpq | None:
    fractions = (Fraction(number).limit_denominator(most) for most in (1, 4, 16, 100))
    return next(
        (fmpq(*each.as_integer_ratio()) for each in fractions if abs(each - number) * each.denominator < 2e-3), None
    )


def _written(problem: SignProblem, weight: fmpq, bounds: tuple[str, ...], square: Real) -> dict[str, object]:
    terms = rational_terms(square, list(problem.variables.values()))
    return {
        "weight": write_rational(weight),
        "bounds": list(bounds),
        "square": [
            [write_rational(entry), [name for name, n in zip(problem.variables, powers, strict=True) for _ in range(n)]]
            for powers, entry in terms.items()
        ],
    }
