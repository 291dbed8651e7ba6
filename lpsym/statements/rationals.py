"""Rational numbers: Python's integers and FLINT's fractions, and numerals for them."""

import re
from typing import TypeAlias

from flint import fmpq, fmpz

from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput

Rational: TypeAlias = int | fmpq

_FRACTION = re.compile(r"(-?[0-9]+)(?:/(0*[1-9][0-9]*))?")
_DECIMAL = re.compile(r"(-?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?(%?)")


def check_numeral(text: str) -> None:
    if len(text) > limits.DIGITS or not _FRACTION.fullmatch(text):
        read_numeral(text)


def read_numeral(text: str) -> Rational:
    limits.within(len(text), limits.DIGITS, "digits")
    if match := _FRACTION.fullmatch(text):
        return tidy(fmpq(fmpz(match[1]), fmpz(match[2]))) if match[2] else int(fmpz(text))
    digits, unit = digits_and_unit(text)
    return tidy(digits * unit)


def digits_and_unit(text: str) -> tuple[fmpz, fmpq]:
    """A decimal numeral as an integer, and the worth of its last printed digit."""
    match = _DECIMAL.fullmatch(text)
    if match is None:
        raise InvalidInput(f"{text[:40]!r} is not a number")
    sign, whole, decimals, exponent, percent = match.groups("")
    scale = int(fmpz(exponent.lstrip("+") or "0")) - len(decimals) - 2 * len(percent)
    limits.within(abs(scale), limits.DIGITS, "digits")
    return fmpz(sign + whole + decimals), fmpq(10) ** scale


def write_rational(number: Rational) -> str:
    # Python's own str() refuses long integers.
    return str(fmpq(number))


def tidy(number: Rational) -> Rational:
    """A whole number as an int, which is several times faster to compute with and to hash."""
    return int(number.numerator) if number.denominator == 1 else number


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
    return tidy(found)
