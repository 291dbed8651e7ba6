"""Random finite experiments as plain tables, with the definitions applied to them by brute force."""

from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

import lpsym as lp
from lpsym.sandbox import strategies

GRID = [Fraction(k, 9) for k in range(1, 9)]
"""More points than the degree of any cell that is drawn here, so that they decide polynomial identities."""


class Table:
    """`cells` are as typed, and `columns` are each outcome's probabilities at every parameter value."""

    def __init__(self, declaration, cells, columns):
        self.declaration, self.cells, self.columns = declaration, cells, columns
        self.outcomes = range(1, len(columns) + 1)
        self.possible = [x for x in self.outcomes if any(self.column(x))]

    def __repr__(self):
        return f"{self.declaration}\n{self.variable('X')}"

    def column(self, outcome):
        return self.columns[outcome - 1]

    def variable(self, name):
        return f"{name} ~ {{{', '.join(f'{x}: {cell}' for x, cell in zip(self.outcomes, self.cells, strict=True))}}}"

    def chance(self, event):
        return [sum(self.column(x)[row] for x in event) for row in range(len(self.columns[0]))]


def proportional(left, right):
    return (
        any(left)
        and any(right)
        and all(a * d == b * c for (a, b), (c, d) in combinations(zip(left, right, strict=True), 2))
    )


def lookup(values):
    return "{" + ", ".join(f"{x}: {value}" for x, value in enumerate(values, 1)) + "}"


@st.composite
def tables(draw, polynomial=None, most=4):
    """Some have a planted statistic, and some an outcome that is impossible."""
    polynomial = draw(st.booleans()) if polynomial is None else polynomial
    planted = draw(st.sampled_from([None, "sufficient", "ancillary"]))
    drawn = draw(strategies.experiments(parameter_values=3, max_outcomes=most + bool(planted), planted=planted))
    columns = _columns(drawn)
    if draw(st.integers(0, 3)) == 3:
        columns.insert(draw(st.integers(0, len(columns))), [Fraction(0)] * 3)
    return table_of(columns, polynomial)


def _columns(experiment):
    return [list(column) for column in zip(*experiment.rows, strict=True)]


def table_of(columns, polynomial):
    """As they stand on three parameter values, or as a mixture of the three rows with polynomial weights."""
    if not polynomial:
        cells = [f"{{0: {a}, 1: {b}, 2: {c}}}[t]" for a, b, c in columns]
        found = Table("parameter t in {0, 1, 2}", cells, columns)
    else:
        cells = [f"({a})*t^2 + ({b})*2*t*(1 - t) + ({c})*(1 - t)^2" for a, b, c in columns]
        values = [[a * t * t + b * 2 * t * (1 - t) + c * (1 - t) ** 2 for t in GRID] for a, b, c in columns]
        found = Table("parameter t in (0, 1)", cells, values)
    found.rows, found.polynomial = columns, polynomial
    return found


@st.composite
def pairs_of_observations(draw):
    """Two tables and an outcome of each. About half of the pairs are made proportional."""
    polynomial = draw(st.booleans())
    if draw(st.booleans()):
        X, x, Y, y = draw(strategies.proportional_pairs(parameter_values=3, max_outcomes=4))
        return table_of(_columns(X), polynomial), x, table_of(_columns(Y), polynomial), y
    left, right = draw(tables(polynomial, most=3)), draw(tables(polynomial, most=3))
    return left, draw(st.sampled_from(left.possible)), right, draw(st.sampled_from(right.possible))


def statistics(table, most=3):
    """Their values, from 0 to `most`, at each outcome."""
    X = lp.uniform(set(table.outcomes))
    drawn = strategies.estimators(X, high=most, max_denominator=1)
    return drawn.map(lambda statistic: [int(statistic.values[x]) for x in table.outcomes])


def levels(table, values):
    return [[x for x in table.possible if values[x - 1] == value] for value in {values[x - 1] for x in table.possible}]


def is_sufficient(table, values):
    """From the definition: given the statistic, each outcome has one probability wherever that is defined."""
    return all(
        len({own / whole for own, whole in zip(table.column(x), table.chance(level), strict=True) if whole}) == 1
        for level in levels(table, values)
        for x in level
    )


def is_ancillary(table, values):
    return all(len(set(table.chance(level))) == 1 for level in levels(table, values))


def partitions(items):
    if not items:
        yield []
        return
    first, *rest = items
    for partition in partitions(rest):
        yield [[first], *partition]
        for n, block in enumerate(partition):
            yield [*partition[:n], [first, *block], *partition[n + 1 :]]


def as_statistic(table, partition):
    return [next((n for n, block in enumerate(partition) if x in block), 0) for x in table.outcomes]


def refines(fine, coarse):
    return all(any(set(block) <= set(other) for other in coarse) for block in fine)
