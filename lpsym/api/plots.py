"""Likelihoods, risks and coverage on matplotlib's axes. The points are computed exactly, and a jump is a gap."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from lpsym.api import session
from lpsym.api.expressions import Expr, Operand, term_of
from lpsym.api.listing import values_of
from lpsym.api.statements import Clauses, with_clauses
from lpsym.render.details import abridged
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement
from lpsym.statements.terms import apply

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_LABEL = 60


def plot(*curves: Operand, labels: Iterable[str] = (), axes: Axes | None = None, **clauses: Unpack[Clauses]) -> Axes:
    """Draw expressions against the parameter that they leave free.

    For a sequential variable, draw where it stops. Conditions on it, such as its test, tell those points apart.
    """
    from lpsym.render.curves import curves_in

    statements = session.statements_of(*(with_clauses(Statement(term_of(curve)), clauses) for curve in curves))
    names = list(labels) or [abridged(str(each.term), _LONGEST_LABEL) for each in statements]
    if len(names) != len(statements):
        raise InvalidInput(f"there are {len(names)} labels for {len(statements)} curves")
    with session.judge() as judge:
        for statement in statements:
            session.require_model(judge, statement)
        found = [(names[position], curve) for position, curve in curves_in(judge.checker, statements)]
    across = {"number of draws" if x.is_boundary else str(x.across) for _, x in found if x.across is not None}
    if len(across) != 1:
        raise InvalidInput("a plot has one horizontal axis: leave the same parameter or constant free in each curve")
    axes = axes or _new_axes()
    for position, (name, curve) in enumerate(found):
        if curve.decision:
            name = (
                "depends on the path" if curve.decision.op == "true" else abridged(str(curve.decision), _LONGEST_LABEL)
            )
        legend = ", ".join([name, *(f"{unknown} = {value}" for unknown, value in curve.settings)]).replace("$", r"\$")
        if curve.across is None:
            axes.axhline(curve.pieces[0][0][1], color="grey", linestyle="--", linewidth=1, label=legend)
            continue
        xs, ys = zip(*(point for piece in curve.pieces for point in (*piece, (math.nan, math.nan))), strict=True)
        axes.plot(xs, ys, "oxs"[position % 3] if all(len(piece) == 1 for piece in curve.pieces) else "-", label=legend)
    axes.set_xlabel(across.pop())
    axes.legend()
    return axes


def plot_likelihoods(
    X: Expr, outcomes: Iterable[Operand] | None = None, *, axes: Axes | None = None, **clauses: Unpack[Clauses]
) -> Axes:
    """Draw the likelihood of each of these outcomes, or of all."""
    values = values_of(X.term) if outcomes is None else map(term_of, outcomes)
    return plot(*(Expr(apply("P", apply("==", X.term, x))) for x in values), axes=axes, **clauses)


def _new_axes() -> Axes:
    try:
        from matplotlib import pyplot
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError('plots need matplotlib: pip install "lpsym[plot]"') from error
    return pyplot.subplots()[1]
