"""A cell that holds a number as text. Its digits count, but "1" + "2" must not be "12", nor "9" above "10"."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lpsym.api.numerals import Label, numeral_text
from lpsym.language.pasted_cells import BOUND, plain
from lpsym.language.table_cells import is_numeral
from lpsym.statements.errors import InvalidInput
from lpsym.statements.rationals import read_numeral


def as_argument(cell: object) -> object:
    is_number = isinstance(cell, str) and not isinstance(cell, Label) and is_numeral(plain(cell))
    return PrintedNumber(cell) if is_number else cell


def _value(text: str) -> Fraction:
    if BOUND.fullmatch(numeral := plain(str(text))):
        raise InvalidInput(f"{text} is a bound, not a value: compare it by itself, as in lp.P(A).rounds_to(column)")
    number = read_numeral(numeral)
    return Fraction(int(number.numerator), int(number.denominator))


def _by_value(name: str, *, reflected: bool = False) -> Callable[[str, Any], Any]:
    """With a string that the program itself wrote, as in `cell + "%"`, only an ordering goes by value."""
    on_text = getattr(str, f"__{'r' * reflected}{name}__", lambda *_: NotImplemented)

    def method(cell: str, other: Any) -> Any:
        if name in ("lt", "le", "gt", "ge"):
            other = as_argument(other)
        if isinstance(other, str) and not isinstance(other, PrintedNumber):
            return on_text(cell, other)
        if (text := other if isinstance(other, str) else numeral_text(other)) is None:
            return NotImplemented
        operands = _value(cell), _value(text)
        result = getattr(operator, name)(*(operands[::-1] if reflected else operands))
        return result.numerator if isinstance(result, Fraction) and result.denominator == 1 else result

    return method


class PrintedNumber(str):
    __slots__ = ()
    __hash__ = str.__hash__
    __add__, __sub__, __mul__, __truediv__ = map(_by_value, ("add", "sub", "mul", "truediv"))
    __radd__, __rsub__, __rmul__, __rtruediv__ = (
        _by_value(x, reflected=True) for x in ("add", "sub", "mul", "truediv")
    )
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_by_value, ("eq", "ne", "lt", "le", "gt", "ge"))

    def __bool__(self) -> bool:
        if not BOUND.fullmatch(plain(str(self))) and not _value(self):
            raise InvalidInput(f'the cell {self} is true as text and false as a number: write column != 0, or != ""')
        return True
