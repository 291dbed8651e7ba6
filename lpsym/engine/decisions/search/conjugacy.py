"""Beta priors, for Bernoulli likelihoods and a loss of the form w(t)*(action - target(t))^2 + rest(t)."""

from __future__ import annotations

from typing import NamedTuple

from lpsym.engine.calculus.beta_integrals import orders
from lpsym.engine.decisions.priors import Beta
from lpsym.engine.decisions.problem import Problem
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.irrationals import sqrt
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    Real,
    Variable,
    coefficients,
    degree_in,
    is_polynomial_in,
    over,
    variables_of,
)
from lpsym.engine.space.allowed_values import Space


class Conjugate(NamedTuple):
    """Under beta(a - i, b - j), s successes and f failures lead to offset + scale*(s + a)/(s + f + a + b)."""

    cell: Cell
    counts: list[tuple[int, int]]
    weight: tuple[int, int]
    """i and j, where w(t) is t^i*(1 - t)^j up to a factor."""
    offset: Real
    scale: Real

    def prior(self, a: Real, b: Real) -> Beta:
        return Beta(self.cell, a - self.weight[0], b - self.weight[1])

    def fitted(self, rule: list[Real]) -> Beta | None:
        """The prior whose Bayes rule this is."""
        means = [over(as_real(action) - self.offset, self.scale) for action in rule]
        equations = [[m - 1, m, s - m * (s + f)] for m, (s, f) in zip(means, self.counts, strict=True)]
        rows = echelon(self.cell, equations)
        if rows.keys() != {0, 1} or not all(self.cell.holds(rows[n][2], NONNEGATIVE) for n in rows):
            return None
        return self.prior(rows[0][2], rows[1][2])

    def equaliser(self) -> tuple[Beta, list[Real]] | None:
        """A prior whose Bayes rule has constant risk, and that rule.

        After n trials the squared error is a multiple of a^2*(1 - t)^2 + (n - 2*a*b)*t*(1 - t) + b^2*t^2,
        which has to be a multiple of 1/w(t).
        """
        (i, j), sizes = self.weight, {s + f for s, f in self.counts}
        if len(sizes) > 1 or not (n := sizes.pop()) or not {i, j} <= {0, -1}:
            return None
        a, b = {
            (0, 0): (over(sqrt(self.cell, n), 2),) * 2,
            (-1, 0): (0, sqrt(self.cell, n)),
            (0, -1): (sqrt(self.cell, n), 0),
        }.get((i, j), (0, 0))
        return self.prior(a, b), [self.offset + self.scale * over(s + a, n + a + b) for s, _ in self.counts]


def conjugate(problem: Problem) -> Conjugate | None:
    if problem.actions or len(problem.space.unknowns) != 1:
        return None
    found: list[Conjugate | None] = []

    def on_actions(space: Space, action: Real) -> list[Real]:
        outer = space.scope.cell
        if outer is not problem.cell and not found:
            shapes = space.cases(lambda case: _shape(problem, case, outer.variable) if case.cell is not outer else None)
            found.append(next(filter(None, shapes), None))
        return []

    problem.pieces(on_actions)
    return found[0] if found else None


def _shape(problem: Problem, case: Scope, action: Variable) -> Conjugate | None:
    t, loss = case.cell.variable, problem.loss(case, action.value)
    if not (is_polynomial_in(loss, action) and degree_in(loss, action) == 2):
        return None
    _, linear, square = coefficients(loss, action)
    target, weight = over(linear, -2 * square), orders(square, t)
    likelihoods = [orders(chance, t) for chance in problem.outcomes.chances(case)]
    if any(t in variables_of(own.cofactor) for own in (weight, *likelihoods)):
        return None
    if not (
        is_polynomial_in(target, t)
        and degree_in(target, t) == 1
        and case.cell.holds(t.value * (1 - t.value), NONNEGATIVE)
    ):
        return None
    offset, scale = coefficients(target, t)
    if problem.cell.is_zero(scale):
        return None
    return Conjugate(problem.cell, [own[:2] for own in likelihoods], weight[:2], offset, scale)
