"""Random finite experiments as plain tables, with the definitions applied to them by brute force."""

from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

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
def _shares(draw, size):
    weights = draw(st.lists(st.integers(0, 3), min_size=size, max_size=size).filter(any))
    return [Fraction(weight, sum(weights)) for weight in weights]


@st.composite
def tables(draw, polynomial=None, most=4):
    """Some columns are zero, and some are cut in two so as to be proportional."""
    polynomial = draw(st.booleans()) if polynomial is None else polynomial
    size = draw(st.integers(2, most))
    rows = [draw(_shares(size)) for _ in range(3)]
    columns = [list(column) for column in zip(*rows, strict=True)]
    for place, share in draw(st.lists(st.tuples(st.integers(0, size - 1), st.sampled_from([2, 3])), max_size=2)):
        columns.append([entry / share for entry in columns[place]])
        columns[place] = [entry - entry / share for entry in columns[place]]
    return table_of(columns, polynomial)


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
    left = draw(tables(most=3))
    x = draw(st.sampled_from(left.possible))
    right = draw(tables(left.polynomial, most=3))
    if draw(st.booleans()):
        shared = [
            entry * draw(st.shared(st.sampled_from([1, Fraction(1, 2), Fraction(2, 3)]), key="c"))
            for entry in left.rows[x - 1]
        ]
        rest = [[entry * (1 - own) for entry, own in zip(column, shared, strict=True)] for column in right.rows]
        return left, x, table_of([shared, *rest], left.polynomial), 1
    return left, x, right, draw(st.sampled_from(right.possible))


def statistics(table, most=3):
    return st.lists(st.integers(0, most), min_size=len(table.columns), max_size=len(table.columns))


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
