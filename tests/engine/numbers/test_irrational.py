import re

import pytest
from support import as_expected, result, verdict


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2)",
        "sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))",
        "2^(1/3)*4^(1/3) == 2",
        "2^(1/5)*3^(1/7) == root(t^35 - 2^7*3^5, t, 1, 2)",
        "root(t^3 - t - 1, t, 1, 2)^5 == root(t^3 - t - 1, t, 1, 2)^4 + 1",
        "exp(log(6) - log(2)) == 3",
        "Phi(Phi_inverse(.3)) == .3 and Phi_inverse(.3) == -Phi_inverse(.7)",
        "root(t*exp(t) - 1, t, 0, 1) == exp(-root(t*exp(t) - 1, t, 0, 1))",
        "root(exp(2*t) - 3*exp(t) + 2, t, .1, 1) == log(2)",
        "0 < Phi(-200) < 1e-8000",
        "exp(sqrt(3 + 2*sqrt(2))) == exp(1 + sqrt(2))",
        "Phi(root(t^2 - 2, t, -2, 0)) + Phi(sqrt(2)) == 1",
        "exp(log(2)/3) == 2^(1/3) and log(2^(1/3)) == log(2)/3",
        "log(1 + sqrt(2)) + log(sqrt(2) - 1) == 0",
    ],
)
def test_proved(claim):
    assert verdict(f"claim it: {claim}") == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "2^(1/5)*3^(1/7) == root(t^35 - 2^7*3^5 - 1e-60, t, 1, 2)",
        "exp(log(2)/3) == 2^(1/3) + 1e-90",
        "log(1 + sqrt(2)) + log(sqrt(2) - 1 + 1e-90) == 0",
        "sqrt(1e200 + 1) == 1e100",
        "exp(1e-500) == 1 + 1e-500",
        "Phi(40) == 1",
    ],
)
def test_near_misses_are_refuted(claim):
    assert verdict(f"claim it: {claim}") == "refuted"


def test_an_equality_beyond_the_normal_forms_says_how_far_the_sides_agree():
    found = result("claim it: exp(exp(sqrt(3 + 2*sqrt(2)))) == exp(exp(1 + sqrt(2)))")
    assert found.verdict == "undecided"
    assert int(re.search(r"agree to (\d+) decimal places", found.reason)[1]) > 1000


def test_a_witness_is_found_far_out_in_a_normal_tail():
    as_expected("parameter t in (-oo, oo)\nrefute tail: Phi(t) >= 1e-30")


def test_a_tie_that_cannot_be_proved_still_has_a_small_distance():
    gap = "abs(integral(1/(1 + t^2), t, 0, 1) - pi/4)"
    as_expected(f"claim near: {gap} < 1e-20\nrefute far: {gap} > 1e-20")
    assert result(f"claim c: {gap} > 0").verdict == "undecided"
