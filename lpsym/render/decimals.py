"""Decimals for exact values. A digit is printed only if both ends of the enclosure give it."""

import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal

from flint import fmpq, fmpz

from lpsym.results import Quantity
from lpsym.statements.errors import PastLimit
from lpsym.statements.rationals import digits_and_unit, read_numeral
from lpsym.statements.terms import Term, numeral

DIGITS = 6
_MOST_DIGITS = 40
_LONGEST_FRACTION = 30


def _ends(quantity: Quantity) -> tuple[Decimal, Decimal] | None:
    """As decimals, which hold a number such as 1e-1000000000 without writing out its zeros."""
    if (number := _fraction(quantity)) is None:
        return quantity.bounds and (Decimal(quantity.bounds[0]), Decimal(quantity.bounds[1]))
    # Scaling first keeps a long fraction out of Decimal, which converts it in quadratic time.
    shift = 2 * _MOST_DIGITS - (number.numerator.bit_length() - number.denominator.bit_length()) * 30103 // 100000
    scaled = number * fmpq(10) ** shift
    return Decimal(f"{scaled.floor()}e{-shift}"), Decimal(f"{scaled.ceil()}e{-shift}")


def _fraction(quantity: Quantity) -> fmpq | None:
    return fmpq(read_numeral(quantity.exact.text)) if quantity.exact and quantity.exact.op == "number" else None


def _nearest(number: fmpq) -> fmpz:
    size = (abs(number) + fmpq(1, 2)).floor()
    return size if number >= 0 else -size


def _significant(number: Decimal, digits: int) -> Decimal:
    """With its last zeros, since they are digits too."""
    context = Context(digits, ROUND_HALF_UP, MIN_EMIN, MAX_EMAX)
    rounded = context.create_decimal(number)
    return context.quantize(rounded, Decimal(f"1e{rounded.adjusted() + 1 - digits}")) if rounded else Decimal(0)


def decimal_text(quantity: Quantity, digits: int = DIGITS) -> str | None:
    """`= 0.375` or `~= 0.333333`, or None if the value is not one number, or is a decimal already."""
    ends = _ends(quantity)
    if ends is None or re.fullmatch(r"-?[0-9.]{1,20}(e-?[0-9]+)?%?", str(quantity)):
        return None
    for count in range(digits, 0, -1):
        low, high = (_significant(end, count) for end in ends)
        if low == high:
            short = format(low.normalize(Context(count, None, MIN_EMIN, MAX_EMAX)), "g") if low else "0"
            return f"= {short}" if ends[0] == ends[1] == low else f"~= {low:g}"
    return None


def loose_ends(quantity: Quantity, digits: int = DIGITS) -> tuple[str, str] | None:
    """The ends of an enclosure, rounded outward, if it is too wide to give that many digits."""
    ends = _ends(quantity)
    if not (ends and quantity.bounds) or _significant(ends[0], digits) == _significant(ends[1], digits):
        return None
    low, high = (
        Context(digits, rounding, MIN_EMIN, MAX_EMAX).create_decimal(end)
        for rounding, end in zip((ROUND_FLOOR, ROUND_CEILING), quantity.bounds, strict=True)
    )
    return f"{low:g}", f"{high:g}"


def digits_to_tell_apart(left: Quantity, right: Quantity) -> int:
    """Enough digits that two different sides do not look equal."""
    first, second = _ends(left), _ends(right)
    if first and second and (first[1] < second[0] or second[1] < first[0]):
        for digits in range(DIGITS, _MOST_DIGITS):
            if _significant(first[0], digits) != _significant(second[0], digits):
                return digits + (digits > DIGITS)
    return DIGITS


def right_digits(quantity: Quantity, printed: str) -> str | None:
    """The value as it should have been printed: to the same last digit, and in the same style."""
    number, style = _fraction(quantity), re.fullmatch(r"-?([0-9]*)(?:\.([0-9]*))?(.*)", printed)
    try:
        ends = [number] * 2 if number is not None else [fmpq(read_numeral(end)) for end in quantity.bounds or ()]
    except PastLimit:
        return None
    if not ends or style is None:
        return None
    low, high = (_nearest(end / digits_and_unit(printed)[1]) for end in ends)
    if low != high:
        return None
    whole, places, suffix = style[1], len(style[2] or ""), style[3]
    digits = str(abs(low)).zfill(places + bool(whole))
    point = len(digits) - places
    return ("-" if low < 0 else "") + digits[:point] + ("." if places else "") + digits[point:] + suffix


def is_long(quantity: Quantity) -> bool:
    """Whether it is a fraction whose decimals say more at a glance."""
    return quantity.exact is not None and _is_long_fraction(quantity.exact)


def _is_long_fraction(term: Term) -> bool:
    return term.op == "number" and "/" in term.text and len(term.text) > _LONGEST_FRACTION


def in_short(value: Term) -> Term | None:
    """A tuple or a table that has a long fraction, with decimals in place of its fractions. A table keeps its keys."""

    def entries(term: Term) -> list[Term]:
        inner = term.args if term.op == "entries" else term.args[1::2] if term.op == "lookup" else None
        return [term] if inner is None else [x for part in inner for x in entries(part)]

    def rounded(term: Term) -> Term:
        if term.op in ("entries", "lookup"):
            return term.rebuilt(
                x if term.op == "lookup" and n % 2 == 0 else rounded(x) for n, x in enumerate(term.args)
            )
        decimal = decimal_text(Quantity(term)) if term.op == "number" and "/" in term.text else None
        return numeral(decimal.split()[1]) if decimal else term

    return rounded(value) if value.op != "number" and any(map(_is_long_fraction, entries(value))) else None
