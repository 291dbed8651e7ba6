from itertools import combinations

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected

from lpsym.engine.decisions.search import simplex
from lpsym.engine.decisions.search.simplex import Program, solve
from lpsym.engine.signs.methods import root_cell

entries = st.lists(st.integers(-3, 3), min_size=4, max_size=4)


def least_at_a_vertex(rows, bounds, costs):
    """Rows are at most their bounds, and x >= 0 is among them."""
    values = []
    for tight in combinations(range(len(rows)), len(costs)):
        matrix = fmpq_mat([rows[n] for n in tight])
        if matrix.det():
            x = matrix.solve(fmpq_mat([[bounds[n]] for n in tight]))
            if all(a <= b for a, b in zip((fmpq_mat(rows) * x).entries(), bounds, strict=True)):
                values.append((fmpq_mat([costs]) * x)[0, 0])
    return min(values)


@pytest.mark.parametrize("small", [10**9, 0], ids=["exact", "from HiGHS"])
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(entries, min_size=1, max_size=3), entries, entries, st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_the_simplex_method_finds_the_best_vertex_and_its_dual(small, rows, costs, nudges, point):
    costs = [cost + fmpq(nudge, 10**30) for cost, nudge in zip(costs, nudges, strict=True)]
    rows = [[1, 1, 1, 1], *rows]
    bounds = [sum(a * x for a, x in zip(row, point, strict=True)) for row in rows]
    bounds[1:] = [bound + fmpq(abs(nudge), 10**30) for bound, nudge in zip(bounds[1:], nudges, strict=False)]
    program = Program(bounds, {0}, [dict(enumerate(column)) for column in zip(*rows, strict=True)], costs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simplex, "_SMALL", small)
        value, _, prices = solve(root_cell(), program)
    signs = [[-int(n == k) for k in range(4)] for n in range(4)]
    assert value == least_at_a_vertex([*rows, [-1] * 4, *signs], [*bounds, -bounds[0], 0, 0, 0, 0], costs)
    assert value == -sum(price * bound for price, bound in zip(prices, bounds, strict=True))


@pytest.mark.parametrize("small", [10**9, 0], ids=["exact", "from HiGHS"])
def test_a_gap_of_1e_30_gets_the_right_verdict(small, monkeypatch):
    monkeypatch.setattr(simplex, "_SMALL", small)
    as_expected("""
        parameter t in {0, 1}
        constant e in {-1e-30, 0, 1e-30}
        Erased ~ {t: 4/5 + e, "?": 1/5 - e}
        Flipped ~ {t: .9, 1 - t: .1}
        X ~ {1: 1/4 + t*e, 2: 1/4 - t*e, 3: (1 - t)/2, 4: t/2}
        let wrong(a) = a != t
        claim garbles: more_informative(Erased, Flipped) == (e >= 0)
        claim distance: deficiency(Erased, Flipped) == max(0, -e/2)
        claim test: most_powerful(X == 1 or X == 4, X, t == 0, t == 1) == (e >= 0)
        claim good: admissible(X == 1 or X == 4, X, wrong, {0, 1}) == (e >= 0)
        claim least: minimax(X == 1 or X == 4, X, wrong, {0, 1}) == (e == 0)
    """)
