"""Numerals, read as the kernel reads them but with errors for the user, and the sizes of fractions."""

from collections.abc import Callable
from typing import TypeVar

from flint import fmpq, fmpz

from lpsym.kernel import rationals
from lpsym.kernel.errors import TooLarge, Unreadable
from lpsym.kernel.rationals import Rational, rational
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput, PastLimit

T = TypeVar("T")


def _read(reader: Callable[[str], T], text: str) -> T:
    try:
        return reader(text)
    except Unreadable:
        raise InvalidInput(f"{text[:40]!r} is not a number") from None
    except TooLarge as error:
        raise PastLimit(str(error)) from None


def check_numeral(text: str) -> None:
    if len(text) > limits.DIGITS or not rationals.FRACTION.fullmatch(text):
        read_numeral(text)


def read_numeral(text: str) -> Rational:
    return _read(rationals.read_numeral, text)


def digits_and_unit(text: str) -> tuple[fmpz, fmpq]:
    """A decimal numeral as an integer, and the worth of its last printed digit."""
    return _read(rationals.digits_and_unit, text)


def bits(number: Rational) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def within_digits(bit_count: float) -> None:
    limits.within(bit_count * 3 // 10, limits.DIGITS, "digits")


def simplest_between(low: Rational, high: Rational) -> Rational:
    """The fraction of least denominator strictly between two others."""
    if low < 0 < high:
        return 0
    if high <= 0:
        return -simplest_between(-high, -low)
    left, right = fmpq(low), fmpq(high)
    quotients = []
    while (whole := left.floor()) + 1 >= right and whole != left:
        quotients.append(whole)
        left, right = 1 / (right - whole), 1 / (left - whole)
    found = fmpq(whole + 1) if whole + 1 < right else whole + fmpq(1, (1 / (right - whole)).floor() + 1)
    for whole in reversed(quotients):
        found = whole + 1 / found
    return rational(found)
