"""Small experiments, with the structure that hypotheses ask for built in, and the same as terms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lpsym.engine.search.choices import Choices
from lpsym.engine.search.tables import Table, draw_weights, planted_table, stochastic_table, table_with_multiple
from lpsym.statements.terms import Term, apply, numeral

MOST_OUTCOMES = 6
_DENOMINATORS = (2, 4, 6, 6, 10, 20, 100)
_VALUES = (0, 1, -1, 2, -2, 3, 4, -3, 10, -10, 100)


class Experiment(NamedTuple):
    rows: Table
    """A row for each branch of the parameter space."""
    ancillary: Sequence[Sequence[int]]
    """Ancillary statistics, each as the level of each outcome."""
    independent: Sequence[Sequence[int]] = ()
    """Statistics of which any two are independent."""

    @property
    def sufficient(self) -> list[int]:
        """The levels of a minimal sufficient statistic."""
        directions = [tuple(cell / (sum(column) or 1) for cell in column) for column in zip(*self.rows, strict=True)]
        return [list(dict.fromkeys(directions)).index(direction) for direction in directions]


def draw_experiment(choices: Choices, kind: str, height: int, earlier: Experiment | None) -> Experiment:
    denominator = _DENOMINATORS[choices.size(0, len(_DENOMINATORS) - 1)]
    zeros = choices.number(0, 2) == 2
    if kind in ("factors", "independent"):
        return _two_factors(choices, height, max(denominator, 3), is_second_free=kind == "factors")
    if kind in ("margins", "fair"):
        # Two fair coins, which agree with a chance that may depend on the parameter.
        chances = [Fraction(choices.number(0, 4) if kind == "margins" else 2, 8) for _ in range(height)]
        rows = [[x, Fraction(1, 2) - x, Fraction(1, 2) - x, x] for x in chances]
        coins = [[0, 0, 1, 1], [0, 1, 0, 1]]
        return Experiment(rows, coins, [*coins, [0, 1, 1, 0]] * (kind == "fair"))
    if kind == "multiple" and earlier is not None and len(earlier.rows) == height:
        likelihood = choices.one_of(list(zip(*earlier.rows, strict=True)))
        rows = table_with_multiple(choices, likelihood, MOST_OUTCOMES // 2, denominator)
        return Experiment(rows, [[0] * len(rows[0])])
    width = choices.size(1, MOST_OUTCOMES)
    if kind in ("sufficient", "ancillary"):
        width = min(width + 1, MOST_OUTCOMES)
        rows, blocks = planted_table(choices, kind, height, width, max(denominator, width), zeros)
        return Experiment(rows, [blocks if kind == "ancillary" else [0] * width])
    if kind == "fixed":
        return Experiment(stochastic_table(choices, 1, width, denominator + width, False) * height, [range(width)])
    if kind == "rare":
        # Bounds on tails are approached where one outcome takes nearly all the probability.
        share, rest = Fraction(1, 2 * denominator), stochastic_table(choices, height, width, width + 2, zeros)
        rows = [[share * cell + (1 - share) * (n == width // 2) for n, cell in enumerate(row)] for row in rest]
        return Experiment(rows, [[0] * width])
    return Experiment(stochastic_table(choices, height, width, denominator + width, zeros), [[0] * width])


def _two_factors(choices: Choices, height: int, denominator: int, *, is_second_free: bool) -> Experiment:
    """If the second is free of parameters it is ancillary, and the first is sufficient."""
    first = stochastic_table(choices, height, choices.size(1, 3), denominator, False)
    if is_second_free:
        second = [draw_weights(choices, 2, denominator, zeros=False)] * height
    else:
        second = stochastic_table(choices, height, 2, denominator, False)
    rows = [[a * b for a in one for b in other] for one, other in zip(first, second, strict=True)]
    levels = [n // 2 for n in range(len(rows[0]))], [n % 2 for n in range(len(rows[0]))]
    return Experiment(rows, [levels[1] if is_second_free else [0] * len(rows[0])], levels)


def draw_outcomes(choices: Choices, count: int) -> list[Fraction]:
    match choices.one_of(("counts", "counts", "positive", "any", "any", "shares")):
        case "any":
            left = list(_VALUES[: choices.size(count, len(_VALUES))])
            return sorted(Fraction(left.pop(choices.number(0, len(left) - 1))) for _ in range(count))
        case "shares":
            return [Fraction(n, max(count - 1, 1)) for n in range(count)]
        case kind:
            return [Fraction(n + (kind == "positive")) for n in range(count)]


class Branches(NamedTuple):
    """How the rows of a table make a distribution at every parameter value."""

    conditions: Sequence[Term]
    """The first that holds picks its row, and if none does the last row applies."""
    weight: Term | None = None
    """If there is one, it lies in [0, 1], and the rows are the coefficients of Bernstein polynomials in it."""
    height: int = 1

    def law(self, outcomes: Sequence[Term], rows: Table) -> Term:
        def listed(chances: Sequence[Term]) -> Term:
            return Term("lookup", [part for pair in zip(outcomes, chances, strict=True) for part in pair])

        if self.weight is not None:
            return listed([_bernstein(column, self.weight) for column in zip(*rows, strict=True)])
        law = last = listed([numeral(str(cell)) for cell in rows[-1]])
        for condition, row in reversed(list(zip(self.conditions, rows, strict=False))):
            own = listed([numeral(str(cell)) for cell in row])
            law = law if own is law is last else apply("if", condition, own, law)
        return law


def _bernstein(coefficients: Sequence[Fraction], weight: Term) -> Term:
    if len(set(coefficients)) == 1:
        return numeral(str(coefficients[0]))
    degree, rest, terms = len(coefficients) - 1, apply("+", numeral(1), apply("negative", weight)), []
    for k, coefficient in enumerate(coefficients):
        if size := coefficient * math.comb(degree, k):
            powers = [(base, n) for base, n in ((weight, k), (rest, degree - k)) if n]
            factors = [numeral(str(size))] * (size != 1) + [
                x if n == 1 else apply("^", x, numeral(n)) for x, n in powers
            ]
            terms.append(Term("*", factors) if factors[1:] else factors[0])
    return Term("+", terms) if terms[1:] else terms[0]
