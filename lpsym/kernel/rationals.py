"""Rational numbers and their numerals. A whole number is always Python's int, and any other is FLINT's fraction."""

import math
import re
from collections.abc import Iterable
from typing import TypeAlias, TypeGuard

from flint import fmpq, fmpz

from . import limits
from .errors import Unreadable

Rational: TypeAlias = int | fmpq

FRACTION = re.compile(r"(-?[0-9]+)(?:/(0*[1-9][0-9]*))?")
_DECIMAL = re.compile(r"(-?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?(%?)")


def is_rational(value: object) -> TypeGuard[Rational]:
    return isinstance(value, int | fmpq)


def rational(number: Rational) -> Rational:
    return int(number.numerator) if number.denominator == 1 else number


def read_numeral(text: str) -> Rational:
    limits.within(len(text), limits.DIGITS, "digits")
    if match := FRACTION.fullmatch(text):
        return rational(fmpq(fmpz(match[1]), fmpz(match[2]))) if match[2] else int(fmpz(text))
    digits, unit = digits_and_unit(text)
    return rational(digits * unit)


def digits_and_unit(text: str) -> tuple[fmpz, fmpq]:
    """A decimal numeral as an integer, and the worth of its last printed digit."""
    match = _DECIMAL.fullmatch(text)
    if match is None:
        raise Unreadable(f"{text[:40]!r} is not a decimal numeral")
    sign, whole, decimals, exponent, percent = match.groups("")
    scale = int(fmpz(exponent.lstrip("+") or "0")) - len(decimals) - 2 * len(percent)
    limits.within(abs(scale), limits.DIGITS, "digits")
    return fmpz(sign + whole + decimals), fmpq(10) ** scale


def write_rational(number: Rational) -> str:
    # Python's own str() refuses long integers.
    return str(fmpq(number))


def common_denominator(numbers: Iterable[Rational]) -> int:
    return math.lcm(*{int(number.denominator) for number in numbers})


def within_bits(bits: int) -> None:
    limits.within(bits * 3 // 10, limits.DIGITS, "digits")
