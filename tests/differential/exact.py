"""Schoolbook linear algebra on Fractions."""

from fractions import Fraction


def _pivot(rows, i, j):
    rows[i] = [x / rows[i][j] for x in rows[i]]
    for k, row in enumerate(rows):
        if k != i and row[j]:
            rows[k] = [x - row[j] * y if y else x for x, y in zip(row, rows[i], strict=True)]


def _reduced(vectors):
    """The rows of a reduced form, each under the column of its leading 1."""
    rows, leads = [[Fraction(x) for x in vector] for vector in vectors], {}
    for i in range(len(rows)):
        j = next((j for j, x in enumerate(rows[i]) if x), None)
        if j is not None:
            _pivot(rows, i, j)
            leads[j] = i
    return {j: rows[i] for j, i in leads.items()}


def rank(vectors):
    return len(_reduced(vectors))


def solution(matrix, right):
    """One of the solutions, of which there must be some."""
    rows = _reduced([*row, x] for row, x in zip(matrix, right, strict=True))
    return [rows[j][-1] if j in rows else 0 for j in range(len(matrix[0]))]


def spans(vectors, *others):
    return rank(vectors) == rank([*vectors, *others])


def least(cost, equal, below):
    """The least cost over x >= 0, or None if nothing is feasible. A constraint is its coefficients, then its bound."""
    slacks = len(below)
    rows = [[*row[:-1], *(i == j for j in range(slacks)), row[-1]] for i, row in enumerate([*below, *equal])]
    rows = [[Fraction(x) * (-1 if row[-1] < 0 else 1) for x in row] for row in rows]
    count, width = len(rows), len(cost) + slacks
    basis = [width + i for i in range(count)]
    rows += [[*map(Fraction, cost), *[Fraction(0)] * (slacks + 1)], [-sum(x) for x in zip(*rows, strict=True)]]
    # Bland's rule. The last row is the infeasibility, which takes precedence over the cost.
    while (j := next((j for j in range(width) if (rows[-1][j], rows[-2][j]) < (0, 0)), None)) is not None:
        *_, i = min((rows[i][-1] / rows[i][j], basis[i], i) for i in range(count) if rows[i][j] > 0)
        _pivot(rows, i, j)
        basis[i] = j
    return None if rows[-1][-1] else -rows[-2][-1]


def interpolate(points, values):
    """The coefficients of the polynomial of least degree through the values, from the constant term up."""
    differences, leading = list(map(Fraction, values)), []
    while any(differences):
        leading.append(differences[0])
        gap = len(leading)
        differences = [
            (differences[i + 1] - differences[i]) / (points[i + gap] - points[i]) for i in range(len(differences) - 1)
        ]
    coefficients = []
    for point, lead in reversed(list(zip(points, leading, strict=False))):
        coefficients = [a - point * b for a, b in zip([lead, *coefficients], [*coefficients, 0], strict=True)]
    return coefficients
