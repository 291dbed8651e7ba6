import json
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, engine_result, forged, rejection, result, verdict

from lpsym.engine.signs import bernstein

quick = settings(derandomize=True, max_examples=25, deadline=None)
shares = st.fractions(0, 1, max_denominator=9)
NAMES = """
parameter p, q, r in [0, 1]
parameter u, v in (0, 1)
parameter a, b, c in (0, oo)
parameter x, y, z, w in (-oo, oo)
let phi(t) = exp(-t^2/2)/sqrt(2*pi)
"""


@pytest.mark.parametrize(
    "claim",
    [
        "exp(x) >= 1 + x",
        "log(a) <= a - 1",
        "log(1 + a) <= a/sqrt(1 + a)",
        "(1 + 1/a)^a < exp(1)",
        "phi(a)*a/(1 + a^2) < 1 - Phi(a) < phi(a)/a",
        "1 - Phi(a) > 2*phi(a)/(a + sqrt(a^2 + 4))",
        "((exp(x) + exp(-x))/2)^9 <= exp(9*x^2/2)",
        "log(2/3 + exp(x)/3) - x/3 <= x^2/8",
        "u*log(u/v) + (1 - u)*log((1 - u)/(1 - v)) >= 2*(u - v)^2",
        "x*a <= exp(x) + a*log(a) - a",
        "Phi_inverse(u) <= sqrt(-2*log(1 - u))",
        "Phi(x + a) > Phi(x)",
        "exp(p*q) + Phi(p - q) > 1.1",
        "x <= log(2) where exp(x) <= 2",
        "4*a >= exp(a) where a*exp(-a) >= 1/4",
        "x^4 + y^4 + z^4 + w^4 >= 4*x*y*z*w",
        "x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2",
        "a/(b + c) + b/(a + c) + c/(a + b) >= 3/2",
        "p^3*(1 - p)*q^2*(1 - q)^2*(1 + p^2*q^3) <= Phi(-2.4)",
        "p^4 + q^4 <= 1.1 where p^3 + q^3 <= 1",
        "Phi(x - a) + Phi(-x - a) >= 2*Phi(-a)",
        "(x^2 + y^2 - 3)^2*(1 + x^2) + (x*y^2 - 1)^2 >= 0",
    ],
)
def test_proved(claim):
    assert verdict(f"{NAMES}claim it: {claim}") == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "exp(x) > 1 + x",
        "exp(x) >= 1 + (1 + 1e-20)*x",
        "log(a) <= a - 1 - 1e-40",
        "a^100 <= exp(a) where a >= 2",
        "log(a) <= 1000",
        "1 - Phi(a) > phi(a)*(1/a - .99/a^3)",
        "u*log(u/v) + (1 - u)*log((1 - u)/(1 - v)) >= 2.01*(u - v)^2",
        "exp(p*q) + Phi(p - q) > 1.2",
        "x < log(2) where exp(x) <= 2",
        "4*a > exp(a) where a*exp(-a) >= 1/4",
        "p^3 + q^3 + p*q^4 > 0",
        "p^3*(1 - p)*q^2*(1 - q)^2*(1 + p^2*q^3) <= Phi(-2.5)",
        "p + q <= 1.58 where p^3 + q^3 <= 1",
        "Phi(x - a) + Phi(-x - a) > 2*Phi(-a)",
        "p^3 + p*q + q^3 != 1/7",
        "(x^2 - 2*y^2)^2 + (2*x + y - 1)^2 > 0",
        "log(1 + a) - log(2) + (a - 1)^2*sqrt(a) != 0",
        "log(a) + 10*(a - 1)^2*sqrt(a + 1) != 0 where a > .99",
    ],
)
def test_refuted(claim):
    assert verdict(f"{NAMES}claim it: {claim}") == "refuted"


def test_a_poisson_tail_changes_sign_between_two_decimals():
    as_expected("""
        parameter m in (0, oo)
        A ~ poisson(m)
        claim above: P(A <= 3) <= .05 where m >= 7.7537
        refute below: P(A <= 3) <= .05 where m >= 7.7536
    """)


def test_a_zero_divisor_on_the_boundary_is_an_error():
    found = result(f"{NAMES}claim it: 1/(p^3 + q^3 + p*q^4) > 0")
    assert found.reason.startswith("division by zero is undefined at p = 0, q = 0")


def test_a_zero_at_a_closed_end_counts_when_another_end_is_open():
    claim = "(x - a)^3 + q^3 + (x - a)*q^4 > 0 where x >= a"
    assert (
        verdict(f"parameter a in (0, 1)\nparameter x in (-oo, oo)\nparameter q in [0, 1]\nclaim it: {claim}")
        == "refuted"
    )


@quick
@given(shares, st.integers(1, 60), st.sampled_from([("-1e-40", "proved"), ("0", "proved"), ("1e-40", "refuted")]))
def test_a_planted_double_root(root, degree, case):
    assert verdict(f"{NAMES}claim it: (p - {root})^2*(2 - p + p^{degree}) >= {case[0]}") == case[1]


@quick
@given(shares, shares, st.sampled_from([(">= 0", "proved"), ("> 0", "refuted"), (">= 1e-40", "refuted")]))
def test_a_planted_zero_in_two_variables(s, t, case):
    bowl = f"let i = p - {s}\nlet j = q - {t}\nclaim it: i^2 - i*j + j^2 + i^3*j^3/5 {case[0]}"
    assert verdict(NAMES + bowl) == case[1]


@quick
@given(st.lists(st.integers(-3, 3), min_size=8, max_size=8), st.integers(-4, 0))
def test_a_multilinear_polynomial_is_least_at_a_vertex(entries, level):
    corners = list(product((0, 1), repeat=3))
    text = " + ".join(f"{entry}*p^{i}*q^{j}*r^{k}" for entry, (i, j, k) in zip(entries, corners, strict=True))
    least = min(
        sum(entry * p**i * q**j * r**k for entry, (i, j, k) in zip(entries, corners, strict=True))
        for p, q, r in corners
    )
    assert verdict(f"{NAMES}claim it: {text} > {level}") == ("proved" if least > level else "refuted")


@quick
@given(st.lists(st.integers(1, 9), min_size=4, max_size=4), st.sampled_from(["<=", "=="]), st.booleans())
def test_a_linear_function_on_a_simplex(weights, relation, is_strict):
    names = "parameter p1, p2, p3, p4 in [0, 1]\n"
    text = " + ".join(f"{weight}*p{n}" for n, weight in enumerate(weights, 1))
    claim = f"claim it: {text} {'<' if is_strict else '<='} {Fraction(max(weights), 2)}"
    assert verdict(f"{names}{claim} where p1 + p2 + p3 + p4 {relation} 1/2") == ("refuted" if is_strict else "proved")


def test_dozens_of_symbols():
    xs, ps = [f"x{n}" for n in range(30)], [f"p{n}" for n in range(12)]
    as_expected(f"""
        parameter {", ".join(xs)} in (-oo, oo)
        parameter {", ".join(ps)} in [0, 1]
        let x = ({", ".join(xs)})
        let p = ({", ".join(ps)})
        claim cauchy: sum(x)^2 <= 30*sum(t^2 for t in x)
        refute sharper: sum(x)^2 <= 29.9*sum(t^2 for t in x)
        claim collision: 1/12 <= sum(t^2 for t in p) <= 1 where sum(p) == 1
    """)


def test_conditions_that_no_point_is_found_to_meet_prove_nothing():
    found = result(f"{NAMES}claim it: p <= 1 where (p^3 + q^3 - 1/7)^2 + (p^3 - q^4*p - 1/9)^2 < 0")
    assert found.verdict == "error" and found.reason.startswith("no value of p, q is left by")


QUARTIC = f"{NAMES}claim it: x^4 + y^4 + z^4 + w^4 >= 4*x*y*z*w"


@pytest.fixture
def hints_alone(monkeypatch):
    """Bernstein's method would try for seconds after the hint has failed."""
    monkeypatch.setattr(bernstein, "MOST_WORK", 0)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda hint: hint["terms"].pop(), "the squares do not add up to the polynomial"),
        (lambda hint: hint.update(sign=-hint["sign"]), "the squares do not add up to the polynomial"),
        (lambda hint: hint.update(sign=0, terms=[]), "a sum of squares needs the sign 1 or -1"),
        (lambda hint: hint.update(multiplier=-1), "a sum of squares has a faulty multiplier"),
        (lambda hint: hint["terms"][0].update(weight="-1"), "a square's weight is not positive"),
        (lambda hint: hint["terms"][0].update(bounds=["x low"]), "names something that the polynomial lacks"),
        (lambda hint: hint["terms"][0].update(square=7), "a sum of squares is malformed"),
    ],
)
def test_a_wrong_sum_of_squares_is_rejected(hints_alone, change, complaint):
    data = json.loads(engine_result(QUARTIC).certificate.to_json())
    change(data["hints"][0])
    assert complaint in rejection(data)


def test_squares_do_not_prove_a_strict_inequality(hints_alone):
    hints = json.loads(engine_result(QUARTIC).certificate.to_json())["hints"]
    assert rejection(forged(QUARTIC.replace(">=", ">"), hints=hints))
