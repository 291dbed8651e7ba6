"""Linear programs in floating point, from HiGHS. An answer may be wrong by a near miss."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain

import highspy


def basis_of(
    equations: Container[int],
    rows: Sequence[Iterable[int]],
    columns: list[list[float]],
    costs: list[float],
    bounds: list[float],
) -> list[int] | None:
    """The basic columns, with each row's slack numbered after the program's own. `rows` says where entries stand."""
    basis = _solved(equations, rows, columns, costs, bounds).getBasis()
    statuses = chain(basis.col_status, basis.row_status)
    basic = [number for number, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic]
    return basic if basis.valid and len(basic) == len(bounds) else None


def values_of(columns: Sequence[dict[int, float]], costs: list[float], bounds: list[float]) -> list[float] | None:
    """The cheapest solution of some equations, with no value negative. Each column has its entries by row."""
    solver = _solved(range(len(bounds)), columns, [list(column.values()) for column in columns], costs, bounds)
    is_solved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return list(solver.getSolution().col_value) if is_solved else None


def _solved(
    equations: Container[int],
    rows: Sequence[Iterable[int]],
    columns: list[list[float]],
    costs: list[float],
    bounds: list[float],
) -> highspy.Highs:
    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = len(costs), len(bounds)
    lp.col_cost_, lp.col_lower_, lp.col_upper_ = costs, [0.0] * len(costs), [highspy.kHighsInf] * len(costs)
    lp.row_upper_ = bounds
    lp.row_lower_ = [bound if row in equations else -highspy.kHighsInf for row, bound in enumerate(bounds)]
    lp.a_matrix_.start_ = list(accumulate(map(len, columns), initial=0))
    lp.a_matrix_.index_ = list(chain.from_iterable(rows))
    lp.a_matrix_.value_ = list(chain.from_iterable(columns))
    solver = highspy.Highs()
    options = {
        "output_flag": False,
        "presolve": "off",
        "threads": 1,
        "primal_feasibility_tolerance": 1e-10,
        "dual_feasibility_tolerance": 1e-10,
        "small_matrix_value": 1e-12,
    }
    for name, value in options.items():
        solver.setOptionValue(name, value)
    solver.passModel(lp)
    # HiGHS fixes a count of threads for each thread that calls it, and then refuses any other count there.
    # So a thread of our own keeps this solve and the user's apart.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(solver.run).result()
    return solver
