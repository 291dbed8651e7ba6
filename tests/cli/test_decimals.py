from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.render.decimals import decimal_text, digits_to_tell_apart, right_digits
from lpsym.results import Quantity
from lpsym.statements.terms import numeral


def exactly(text):
    return Quantity(numeral(text))


@pytest.mark.parametrize(
    ("quantity", "text"),
    [
        (exactly("3/8"), "= 0.375"),
        (exactly("-2/3"), "~= -0.666667"),
        (exactly("1/10000000000000000000000"), "= 1e-22"),
        (exactly("12"), None),
        (Quantity(None, ("1.41421", "1.41423")), "~= 1.4142"),
        (Quantity(None, ("-1e-30", "1e-30")), None),
    ],
)
def test_only_sure_digits_are_printed(quantity, text):
    assert decimal_text(quantity) == text


@pytest.mark.parametrize(
    ("printed", "right"),
    [(".070", ".073"), ("0.08", "0.07"), ("7.00%", "7.30%"), ("7.1e-2", "7.3e-2"), ("-1", "0"), (".9", ".1")],
)
def test_the_right_digits_keep_the_printed_style(printed, right):
    assert right_digits(exactly("299/4096"), printed) == right


@settings(derandomize=True, deadline=None)
@given(st.fractions(), st.integers(0, 8))
def test_the_right_digits_are_within_half_a_unit(value, places):
    right = right_digits(exactly(str(value)), "0." + "0" * places)
    assert abs(Fraction(right) - value) <= Fraction(1, 2 * 10**places)


def test_close_sides_get_digits_enough_to_differ():
    left, right = exactly("1/3"), exactly("1000000000001/3000000000000")
    digits = digits_to_tell_apart(left, right)
    assert decimal_text(left, digits) != decimal_text(right, digits)
