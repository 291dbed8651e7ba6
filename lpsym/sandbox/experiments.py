"""Experiments and statistics whose tables are at hand: those that the strategies draw, and generic ones."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import lpsym.api as lp
from lpsym.api.expressions import Expr, Operand, domain_of
from lpsym.statements.terms import Term


class Experiment(Expr):
    """A random variable on the outcomes 1, 2, ..., which knows its own table."""

    __slots__ = ("outcomes", "parameter", "planted", "rows")

    def __init__(
        self, variable: Expr, parameter: Expr, rows: Sequence[Sequence[Fraction | Expr]], blocks: Sequence[int] = ()
    ):
        super().__init__(variable.term)
        self.parameter = parameter
        self.rows = rows
        """The probabilities at each parameter value. For a polynomial family, their Bernstein coefficients."""
        self.outcomes = range(1, len(rows[0]) + 1)
        self.planted = Statistic(variable, self.outcomes, blocks) if blocks else None
        """The sufficient or ancillary statistic that was built in, if one was."""


class Statistic(Expr):
    """A function of a random variable, which knows its own table."""

    __slots__ = ("values",)

    def __init__(self, variable: Expr, outcomes: Iterable[object], values: Iterable[object]) -> None:
        self.values = dict(zip(outcomes, values, strict=True))
        """Its value at each outcome."""
        super().__init__(lp.exact(self.values)[variable].term)


class Process(Expr):
    """The draws of a process on the states 1, 2, ..., which knows its own tables."""

    __slots__ = ("moves", "parameter", "rows", "stops")

    def __init__(
        self,
        variable: Expr,
        parameter: Expr,
        rows: Mapping[int, Sequence[Sequence[Fraction]]],
        moves: Mapping[tuple[int, int], int],
        stops: Mapping[int, Fraction],
    ) -> None:
        super().__init__(variable.term)
        self.parameter = parameter
        self.rows = rows
        """For each state, the rows of its experiment."""
        self.moves = moves
        """The next state, by the state and the draw."""
        self.stops = stops
        """The probability of stopping on arrival in each state."""


def shared_parameter(name: str, domain: Operand) -> Expr:
    """The same parameter each time, in any process, so that experiments made apart can be compared."""
    return Expr(Term("parameter", [domain_of(domain)], name))


def theta_with(values: int) -> Expr:
    return shared_parameter("theta", set(range(values)))


def generic(parameter_values: int, outcomes: int, *, cells: str = "c", zeros: bool = False) -> Experiment:
    """A table of this shape whose cells are constants, so that a claim proved of it holds for every such table.

    The parameter is theta in {0, 1, ...}. The cell for theta = 0 and outcome 1 is c01, and the last of a row is
    what the others leave. Cells are positive unless `zeros` is set.
    """
    if parameter_values < 1 or outcomes < 1:
        raise lp.InvalidInput("a generic experiment needs at least one parameter value and one outcome")
    rows, gap = [], "_" if max(parameter_values, outcomes) > 10 else ""
    for value in range(parameter_values):
        row, left = [], lp.exact(1)
        for outcome in range(1, outcomes):
            row.append(lp.constant(f"{cells}{value}{gap}{outcome}", lp.interval(0, left, "[]" if zeros else "()")))
            left -= row[-1]
        rows.append([*row, left])
    theta = theta_with(parameter_values)
    return Experiment(lp.table(theta, rows), theta, rows)
