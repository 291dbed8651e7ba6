"""Python's numbers as numerals. A float stands for the short decimal that it prints as."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from flint import fmpq, fmpz

from lpsym.statements.errors import InvalidInput
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import Term, apply, numeral

# Rounding error fills all of a float's digits, so a float that leaves several unused was typed that way.
_DOUBLE_DIGITS, _SINGLE_DIGITS = 12, 4
_NUMERAL = re.compile(r"-?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?|[0-9]+/0*[1-9][0-9]*)")
_FORMULA = re.compile(r"[-+(\s]*[.,]?[0-9][^A-Za-z]*|.*[\w)]\s*(?:[*^]|/\s*[0-9(]|\s[-+]\s).*[\w)]")


class Label(str):
    """A label that came out of lpsym. It goes back in as a label, even if it looks like a number."""

    __slots__ = ()


def as_label(text: str) -> str:
    return Label(text) if _NUMERAL.fullmatch(_tidied(text)) or _FORMULA.fullmatch(text) else text


def numeral_text(value: object) -> str | None:
    """None for what is not a finite number."""
    if isinstance(value, int | Fraction | Rational | fmpz | fmpq):
        return str(fmpq(int(value.numerator), int(value.denominator)))
    if isinstance(value, str):
        return None if isinstance(value, Label) else _typed(value)
    if isinstance(value, Decimal | Real) or getattr(value, "is_Float", False):
        if value != value:
            raise InvalidInput("a value is missing (NaN): fill it in, with 0 for a zero")
        if value in (math.inf, -math.inf):
            return None
        return str(value) if isinstance(value, Decimal) else _short(value)
    return None


def require_distinct(values: Iterable[object]) -> None:
    """Refuse two strings, such as "1.1" and "1.10", that tell outcomes apart in Python but are one number."""
    spellings: dict[int | fmpq, str] = {}
    pending = list(values)
    for value in pending:
        if isinstance(value, tuple | list):
            pending += value
        elif isinstance(value, str) and (text := numeral_text(value)):
            first = spellings.setdefault(read_numeral(text), value)
            if first != value:
                raise InvalidInput(
                    f"the strings {first!r} and {value!r} are the same number: write it in one way, "
                    f"or write lp.label({value!r}) for a label"
                )


def _tidied(text: str) -> str:
    return re.sub(r"\s*([/%])\s*", r"\1", text.strip().replace("−", "-")).removeprefix("+")


def _typed(text: str) -> str | None:
    plain = _tidied(text)
    if _NUMERAL.fullmatch(plain) and re.match("-?0[0-9]", plain):
        raise InvalidInput(
            f"{text!r} could be a label or a number: write lp.label({text!r}) for a label, or drop its first zeros"
        )
    if _NUMERAL.fullmatch(plain):
        return plain
    if _FORMULA.fullmatch(text):
        raise InvalidInput(
            f'{text!r} is not a number such as "0.5" or "1/2": write lp.parse({text!r}) for a formula, '
            f"or lp.label({text!r}) for a label"
        )
    return None


def _short(value: Any) -> str:
    text = str(value)
    digits = len(re.sub(r"e.*|\D", "", text).strip("0"))
    if digits <= (_SINGLE_DIGITS if getattr(value, "itemsize", 8) < 8 else _DOUBLE_DIGITS):
        return text.removesuffix(".0")
    near = Fraction(text).limit_denominator(10_000)
    fix = "compute it with Fraction, or with lpsym's own words such as lp.sqrt"
    if math.isclose(near, value, rel_tol=10.0 ** (2 - digits)):
        fix = f'write "{near}" or Fraction({near.numerator}, {near.denominator})'
    raise InvalidInput(f'the float {text} looks rounded: {fix}. For exactly these digits, write "{text}"')


def as_parsed(text: str) -> Term:
    """The term that the language reads from a numeral inside an expression."""
    top, _, bottom = text.partition("/")
    term = apply("negative", numeral(top[1:])) if top[0] == "-" else numeral(top)
    return apply("/", term, numeral(bottom)) if bottom else term
