"""Continuous samples, and the two kinds of statistic that are read from them: weighted totals and order statistics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from lpsym.engine.continuous.formulas import Chi, Draw, FromLaw, Normal, OutOfReach, Random, by_definition, root
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_integer, as_real
from lpsym.engine.families import family_of
from lpsym.engine.laws.continuous import ContinuousLaw, Uniform
from lpsym.engine.laws.joint import law_of
from lpsym.engine.numbers.cells import Cell, Interval
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NONNEGATIVE,
    POSITIVE,
    Real,
    Symbolic,
    by_monomial,
    over,
    parts,
    variables_of,
)
from lpsym.statements.families import SCALED_FAMILIES
from lpsym.statements.terms import UNKNOWNS, Term, unwrapped

T = TypeVar("T")


def one_draw(variable: Term) -> Term | None:
    """The distribution of a continuous variable, or of each draw of a sample of them."""
    law = unwrapped(variable.args[0])
    if law.op == "iid":
        law = unwrapped(law.args[0])
        if law.op == "random" and not law.args[0].randoms:
            law = unwrapped(law.args[0])
    family = family_of(law)
    return law if family and family.kind == "continuous" else None


def _is_whole_unknown(name: object) -> bool:
    return isinstance(name, Term) and name.op in UNKNOWNS and unwrapped(name.args[0]).op == "range"


def as_count(cell: Cell, value: Value, least: int) -> Real:
    """A whole number, or a polynomial with whole coefficients in unknowns that are whole numbers."""
    number = as_real(value)
    unknowns = [x for x in variables_of(number) if _is_whole_unknown(x.name)]
    if unknowns and parts(number)[1] == 1:
        coefficients = by_monomial(number, unknowns).values()
        is_whole = all(not isinstance(x, Symbolic) and x.denominator == 1 for x in coefficients)
        if is_whole and cell.holds(number - least, NONNEGATIVE):
            return number
    return as_integer(cell, value, least)


class Source:
    """A declared variable, as `size` copies of location + scale*draw^power. A plain variable has size 1.

    The draw is free of location and scale, unless the sample is read as data: then it is the observation itself.
    """

    def __init__(self, scope: Scope, variable: Term, distribution: Term, *, as_data: bool) -> None:
        cell, design = scope.cell, unwrapped(variable.args[0])
        if design.op == "iid" and not design.args[1].randoms <= scope.keys():
            raise OutOfReach(f"the size of {variable} is random")
        self.variable, self.family, self.is_sample = variable, distribution.op, design.op == "iid"
        self.size = as_count(cell, evaluate(scope, design.args[1]), 0) if self.is_sample else 1
        if cell.is_zero(self.size):
            raise OutOfReach("the sample is empty")
        self.location: Real = 0
        self.scale: Real = 1
        self.power = 1
        self.log_rate: Real | None = None
        """The rate of -log(draw), if that is exponential."""
        self.direction: dict[Source, Real] = {}
        """A combination of paired samples that has been squared. It only guides a choice of coordinates."""
        self.draw = self._standardised(scope, distribution, as_data)
        shapes = distribution.args[: {"normal": 0, "exponential": 0, "uniform": 0, "gamma": 1}.get(self.family)]
        self.shape_reads = frozenset().union(*(x.reads for x in (*shapes, *design.args[1:2] * self.is_sample)))
        """What the standardised draws depend on."""

    def _standardised(self, scope: Scope, distribution: Term, as_data: bool) -> Draw:
        cell = scope.cell
        if self.family == "normal" and not as_data and not distribution.args[1].randoms:
            variance = evaluate(scope, distribution.args[1])
            by_definition(cell, "normal", 0, variance)
            self.scale = root(cell, as_real(variance))
            return Normal(1)
        if distribution.randoms or not isinstance(law := law_of(scope, distribution), ContinuousLaw):
            raise OutOfReach(f"the distribution of {self.variable} depends on another draw")
        if self.family == "uniform" and not as_data:
            self.location, self.scale, self.log_rate = as_real(law.low), as_real(law.high) - as_real(law.low), 1
            return FromLaw(Uniform(cell, Interval(0, 1)), POSITIVE)
        values = [] if as_data else [as_real(evaluate(scope, arg)) for arg in distribution.args]
        if values and self.family in ("exponential", "gamma", "chi_squared"):
            name, values = ("gamma", [1, *values]) if self.family == "exponential" else (self.family, values)
            _, (df, noncentrality), divisor = SCALED_FAMILIES[name].multiple(*[*values, 0][:2])
            self.scale, self.power = over(1, divisor), 2
            return Chi(df, 1, noncentrality)
        self.log_rate = values[0] if self.family == "beta" and values[1:] == [1] else None
        return FromLaw(law, POSITIVE if law.low == 0 and self.family != "uniform" else ANY_SIGN)


class Feature(Random):
    """Its `summand` is a formula in the draws of some samples of one size, and is taken at each position."""

    def __init__(self, summand: Real, sources: Sequence[Source], signs: int) -> None:
        super().__init__()
        self.summand, self.sources, self.size, self.signs = summand, sources, sources[0].size, signs


class Total(Feature):
    weights: dict[Real, Real] | None = None
    """By position, and 0 at the others. None gives each position the weight 1."""


class OrderStatistic(Feature):
    rank: Real


class Stratum(NamedTuple):
    """Positions that no total tells apart."""

    size: Real
    weights: tuple[Real, ...]


def strata(totals: Sequence[Total], size: Real) -> list[Stratum]:
    """All the positions of samples of this size."""
    named = dict.fromkeys(position for own in totals for position in own.weights or ())
    sizes: dict[tuple[Real, ...], Real] = dict(
        Counter(tuple([1 if own.weights is None else own.weights.get(n, 0) for own in totals]) for n in named)
    )
    others = tuple(int(own.weights is None) for own in totals)
    sizes[others] = sizes.get(others, 0) + size - len(named)
    return [Stratum(count, weights) for weights, count in sizes.items() if count != 0]


def connected(members: Iterable[tuple[T, Iterable[object]]]) -> list[list[T]]:
    """The groups that arise when two members with a link in common are joined."""
    groups: list[tuple[list[T], set[object]]] = []
    for member, links in members:
        own = [member], set(links)
        for joined in [group for group in groups if not group[1].isdisjoint(own[1])]:
            groups.remove(joined)
            own = joined[0] + own[0], joined[1] | own[1]
        groups.append(own)
    return [group for group, _ in groups]
