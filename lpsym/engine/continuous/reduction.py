"""Totals and order statistics as formulas in a few independent draws that have the same joint distribution."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cmp_to_key
from itertools import accumulate, pairwise
from typing import TypeVar, cast

from flint import fmpq

from lpsym.engine.continuous.formulas import (
    Chi,
    Draw,
    FromLaw,
    Normal,
    OutOfReach,
    Random,
    among,
    applied,
    by_definition,
    is_condition,
    mapped,
    within,
)
from lpsym.engine.continuous.samples import Feature, OrderStatistic, Source, Stratum, Total, connected, strata
from lpsym.engine.evaluation.values import Law
from lpsym.engine.laws.continuous import ContinuousLaw
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    POSITIVE,
    Real,
    Symbol,
    by_monomial,
    integer_power,
    over,
    parts,
    total,
)

Key = TypeVar("Key")
Mean = Callable[[Cell, Real], Real]
MOST_DRAWS = 200
_FEW_POSITIONS = 4


class Basis(list[tuple[dict[Key, Real], Real]]):
    """Orthogonal vectors, each with its squared length, by Gram and Schmidt. `metric` weights the coordinates."""

    def __init__(self, cell: Cell, metric: Mapping[Key, Real], vectors: Iterable[Mapping[Key, Real]]) -> None:
        self.cell, self.metric = cell, metric
        self.include(vectors)

    def inner(self, left: Mapping[Key, Real], right: Mapping[Key, Real]) -> Real:
        return total(self.metric[key] * left[key] * right[key] for key in left.keys() & right.keys())

    def include(self, vectors: Iterable[Mapping[Key, Real]]) -> None:
        for vector in vectors:
            if len(self) == len(self.metric):
                return
            rest = dict(vector)
            for other, square in self:
                if (share := over(self.inner(vector, other), square)) != 0:
                    rest.update({key: rest.get(key, 0) - share * entry for key, entry in other.items()})
            rest = {key: entry for key, entry in rest.items() if entry != 0}
            square = self.inner(rest, rest)
            if not all(map(self.cell.is_zero, by_monomial(parts(square)[0], among(Random, square)).values())):
                self.append((rest, square))
            require_few(len(self))


class IrwinHall(ContinuousLaw):
    """The sum of some uniform draws from [0, 1]. Its density is a polynomial between whole numbers."""

    low = 0

    def __init__(self, count: int) -> None:
        self.high = self.count = count

    def density(self, cell: Cell, x: Real) -> Real:
        n = self.count
        terms = ((-1) ** k * math.comb(n, k) * integer_power(x - k, n - 1) for k in range(cell.floor(x) + 1))
        return over(total(terms), math.factorial(n - 1))

    def integral(self, piece: Cell, formula: Real) -> Real:
        return total(
            piece.pieces(lambda part, _: 0 if part is piece.base else ContinuousLaw.integral(self, part, formula))
        )


def require_few(count: int) -> None:
    if count > MOST_DRAWS:
        raise OutOfReach(f"this statistic cannot be written in {MOST_DRAWS} independent draws or fewer")


def reduced(cell: Cell, formulas: Sequence[Real], mean: Mean) -> list[Real]:
    images: dict[Symbol, Real] = {}
    for group in connected((x, x.sources) for x in within(Feature, *formulas)):
        images.update(zip(group, _reduced(cell, group, mean), strict=True))
    return [mapped(cell, formula, images) for formula in formulas]


def _reduced(cell: Cell, features: list[Feature], mean: Mean) -> list[Real]:
    sources = list(dict.fromkeys(source for feature in features for source in feature.sources))
    source, summands = sources[0], {feature.summand for feature in features}
    ordered = [x for x in features if isinstance(x, OrderStatistic)]
    if ordered == features and source.family == "uniform" and summands == {source.draw.value}:
        return _uniform_spacings(cell, ordered)
    totals = by_spacings(cell, features)
    layers = [layer for layer in strata(totals, source.size) if any(weight != 0 for weight in layer.weights)]
    layers = [layer for layer in layers if cell.sign(layer.size)]
    if all(isinstance(own.draw, Normal) for own in sources) and all(map(_is_quadratic, summands)):
        return _normal_coordinates(cell, sources, totals, layers)
    require_few(len(layers))
    if len(summands) == 1 and (sums := _sums(cell, source, totals[0].summand, layers, mean)):
        return [total(layer.weights[n] * x for layer, x in zip(layers, sums, strict=True)) for n in range(len(totals))]
    if not all(layer.size in range(_FEW_POSITIONS + 1) for layer in layers):
        raise OutOfReach("the joint distribution of these totals has no closed form")
    rows = [
        (layer.weights, {own.draw: copy_of(own.draw).value for own in sources})
        for layer in layers
        for _ in range(cast(int, layer.size))
    ]
    return [total(weights[n] * mapped(cell, x.summand, row) for weights, row in rows) for n, x in enumerate(totals)]


def copy_of(draw: Draw) -> Draw:
    fresh = copy.copy(draw)
    Random.__init__(fresh)
    return fresh


def _is_quadratic(summand: Real) -> bool:
    draws = among(Normal, summand)
    is_polynomial = draws == among(Random, summand) and parts(summand)[1] == 1
    return is_polynomial and max(map(sum, by_monomial(summand, draws))) <= 2


def _sums(cell: Cell, source: Source, summand: Real, layers: list[Stratum], mean: Mean) -> list[Real]:
    """Over each stratum, where the summand is in a family that is closed under addition."""
    draw = source.draw
    if isinstance(draw, Chi) and summand == draw.value**2:
        return [Chi(draw.df * size, 1, draw.noncentrality * size).value ** 2 for size, _ in layers]
    if source.log_rate is not None and summand == applied(cell, "log", draw.value):
        return [over(Chi(2 * size).value ** 2, -2 * source.log_rate) for size, _ in layers]
    if source.family == "uniform" and summand == draw.value and all(size in range(MOST_DRAWS) for size, _ in layers):
        return [FromLaw(IrwinHall(cell.floor(size)), POSITIVE).value for size, _ in layers]
    if is_condition(summand):
        laws = (cast(Law, by_definition(cell, "binomial", size, mean(cell, summand))) for size, _ in layers)
        return [FromLaw(law, NONNEGATIVE, is_continuous=False).value for law in laws]
    return []


def _uniform_spacings(cell: Cell, statistics: list[OrderStatistic]) -> list[Real]:
    """The k-th of n uniform draws is the sum of k exponential draws over the sum of n + 1 (Rényi, 1953)."""
    ranks = sorted((x.rank for x in statistics), key=cmp_to_key(cell.order))
    gaps = [high - low for low, high in pairwise([0, *ranks, statistics[0].size + 1])]
    *sums, whole = accumulate(Chi(2 * gap).value ** 2 if cell.sign(gap) else 0 for gap in gaps)
    return [over(sums[ranks.index(x.rank)], whole) for x in statistics]


def by_spacings(cell: Cell, features: Sequence[Feature]) -> list[Total]:
    """Totals with the same joint distribution as some features of linked samples.

    The k-th of n exponential draws is the sum of E_j/(n - j + 1) up to k, where the E_j are independent exponential
    draws with the same total as the sample (Rényi, 1953).
    """
    if all(isinstance(x, Total) for x in features):
        return cast("list[Total]", features)
    draw, found = features[0].sources[0].draw, []
    is_exponential = isinstance(draw, Chi) and draw.df == 2 and draw.noncentrality == 0
    for x in features:
        if not is_exponential or x.summand != draw.value**2 or (isinstance(x, Total) and x.weights is not None):
            raise OutOfReach("the joint distribution of these order statistics and totals is out of reach")
        found.append(Total(x.summand, x.sources, x.signs))
        if isinstance(x, OrderStatistic):
            if not isinstance(x.rank, int | fmpq):
                raise OutOfReach("this order statistic is in reach only for a sample of a given size")
            found[-1].weights = {j + 1: over(1, x.size - j) for j in range(int(x.rank))}
    return found


def _normal_coordinates(cell: Cell, sources: list[Source], totals: list[Total], layers: list[Stratum]) -> list[Real]:
    """Cochran's theorem, by an orthogonal change of coordinates.

    Among positions at which the squares and products have the same weights, a few coordinates carry the linear forms.
    The others enter only through their sums of squares and products, which are independent of those.
    """
    draws = [source.draw for source in sources]
    is_linear = [any(x.summand == draw.value for draw in draws) for x in totals]
    blocks: dict[tuple[Real, ...], list[Stratum]] = {}
    for layer in layers:
        blocks.setdefault(tuple(0 if own else x for own, x in zip(is_linear, layer.weights, strict=True)), []).append(
            layer
        )
    require_few(len(blocks))
    hints = [{x: entry for x, entry in source.direction.items() if x in sources} for source in sources]
    across = Basis(cell, dict.fromkeys(sources, 1), [*hints, *({source: 1} for source in sources)])

    def row(coordinates: Sequence[Real]) -> dict[Draw, Real]:
        pairs = list(zip(across, coordinates, strict=True))
        return {x.draw: total(over(way.get(x, 0), square) * y for (way, square), y in pairs) for x in sources}

    found: list[Real] = [0] * len(totals)
    for weights, block in blocks.items():
        forms = {n: {k: x.weights[n] for k, x in enumerate(block) if x.weights[n] != 0} for n in range(len(totals))}
        forms = {n: form for n, form in forms.items() if is_linear[n]}
        along = Basis(cell, dict(enumerate(x.size for x in block)), forms.values())
        for way, square in along:
            values = row([Normal(square * own).value for _, own in across])
            for n, x in enumerate(totals):
                if (weight := along.inner(forms[n], way) if is_linear[n] else weights[n]) != 0:
                    found[n] += over(weight, square) * mapped(cell, x.summand, values)
        if any(weight != 0 for weight in weights):
            df = total(x.size for x in block) - len(along)
            for values in map(row, _bartlett(cell, df, [own for _, own in across])):
                for n in (n for n, weight in enumerate(weights) if weight != 0):
                    found[n] += weights[n] * mapped(cell, totals[n].summand, values)
    return found


def _bartlett(cell: Cell, df: Real, variances: list[Real]) -> Iterable[list[Real]]:
    """A triangle of rows with the same sums of squares and products as df rows of independent normal draws."""
    for n, variance in enumerate(variances):
        if (sign := cell.sign(df - n)) < 0:
            raise OutOfReach("the size of the sample is not a whole number")
        if sign == 0:
            return
        yield [*[0] * n, Chi(df - n, variance).value, *(Normal(x).value for x in variances[n + 1 :])]
