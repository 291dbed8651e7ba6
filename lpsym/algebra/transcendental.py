"""Signs of functions with exp, log or Phi in them."""

from lpsym.algebra.cells import Cell
from lpsym.algebra.errors import Undecided
from lpsym.algebra.symbolic import Symbolic


def settle(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    raise Undecided("the sign of a transcendental function is out of reach")
