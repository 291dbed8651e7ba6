"""Numbers with no closed form, which identities tie to others of their kind."""

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import ANY_SIGN, Real, Symbol


class Related(Symbol):
    why_unsigned: str

    def signs_of(self, cell: Cell, value: Real) -> int:
        """The signs that those identities leave to a polynomial in which it stands."""
        return ANY_SIGN
