"""Expectations over Poisson, geometric and negative binomial variables."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import as_expected, forged, rejection, result, verdict

MODEL = """
parameter m in [0, oo)
parameter p in (0, 1]
parameter q in [0, 1]
constant r in (1, oo)
constant t in [-1, 1]
A ~ poisson(m)
B ~ poisson(2)
C ~ poisson(3)
G ~ geometric(p)
H ~ geometric(1/3)
J ~ geometric(1/2)
N ~ negative_binomial(r, p)
K ~ binomial(A, q)
Sign ~ uniform({-1, 1})
"""


@pytest.mark.parametrize(
    "proposition",
    [
        "E(A*(A - 1)*(A - 2)) == m^3",
        "Var(N) == r*(1 - p)/p^2",
        "E(t^A) == exp(m*(t - 1))",
        "E(t^G) == p/(1 - t*(1 - p))",
        "E((-1)^A) == exp(-2*m)",
        "E(1/(A + 1)) == if m == 0 then 1 else (1 - exp(-m))/m",
        "E(1/(G + 1)) == if p == 1 then 1 else -p*log(p)/(1 - p)",
        "E((r - 1)/(N + r - 1)) == p",
        "E(2^J/((J + 1)*(J + 2))) == 1/2",
        "E(2^G) == p/(2*p - 1) where p > 1/2",
        "P(mod(G, 2) == 0) == 1/(2 - p)",
        "E(floor(G/2)) == (1 - p)^2/(p*(2 - p))",
        "P(G < H) == 2*p/(1 + 2*p) and P(G == H) == p/(1 + 2*p)",
        "E(min(G, H)) == 2*(1 - p)/(1 + 2*p)",
        "P(K == 2) == exp(-m*q)*(m*q)^2/2 and Var(K) == m*q",
        "P(K == 1 and A - K == 2) == P(K == 1)*P(A - K == 2)",
        "P(A <= m) > 1/3 where m <= 3",
        "E(sqrt(A) + A) - E(sqrt(A)) == m",
        "E(sqrt(A)) <= 2 where m in [1, 3]",
        "ancillary(mod(J, 2)) and not ancillary(mod(G, 2))",
    ],
)
def test_symbolic_sums(proposition):
    assert verdict(f"{MODEL}claim c: {proposition}") == "proved"


def test_nothing_is_concluded_from_values_between_the_integers():
    as_expected(f"""{MODEL}
claim whole:   P(floor(H) == H) == 1
claim between: P(2*H == 1) == 0 and P(H^2 == 2) == 0 and P(2*H == 2*J + 1) == 0
claim pole:    E(1/(2*H - 1)^2) < 1
claim sign:    P(H*(H - 1) >= 0) == 1
claim even:    P(mod(H*(H + 1), 2) == 0) == 1
""")


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ("E(2^G)", "at p = "),
        ("E(2^J)", "E(2^J)"),
        ("E((-2)^J)", "E((-2)^J)"),
        ("E(2^J/(J + 1))", "2^J"),
        ("E(2^J/sqrt(J + 1))", "2^J"),
        ("E(exp(B^2))", "B^2"),
        ("E(2^J*Sign)", "Sign"),
        ("E(2^J*(J - H)) - E(2^J*(J - H))", "2^J"),
        ("Var((3/2)^J)", "Var"),
    ],
)
def test_a_divergent_expectation_is_an_error(expression, named):
    found = result(f"{MODEL}claim c: {expression} >= 0")
    assert found.verdict == "error"
    assert "diverges" in found.reason and named in found.reason


def test_a_sign_drawn_after_sampling_with_no_horizon_does_not_hide_divergence():
    model = """
    let success(x) = x[len(x)] == 1
    X ~ sequential(bernoulli(1/2), success)
    Sign ~ uniform({-1 + 0*len(X), 1})
    """
    assert "diverges" in result(f"{model}claim c: E(2^len(X)*Sign) == 0").reason
    assert verdict(f"{model}claim c: E(len(X)*Sign) == 0") == "proved"


def test_the_value_named_is_one_at_which_the_sum_diverges():
    found = result(f"{MODEL}claim c: E(t*2^J) == 0")
    assert found.verdict == "error" and "t = 0" not in found.reason
    assert verdict(f"{MODEL}claim c: E(t*2^J; t = 0) == 0") == "proved"


def test_a_far_outcome_at_which_an_event_is_undefined_gets_no_verdict():
    assert verdict(f"{MODEL}claim c: P(1/(B - 1000) < C - B) < 1") == "undecided"


def test_an_enclosure_proves_no_equality():
    found = result(f"{MODEL}claim c: P(B < C) + P(B >= C) == 1")
    assert found.verdict == "undecided"


def test_a_wrong_sum_is_rejected():
    assert rejection(forged(f"{MODEL}claim c: E(A^2) == m^2")) == "the claim is false at an allowed value"


def negative_binomial(r, p):
    return lambda k: math.exp(math.lgamma(k + r) - math.lgamma(r) - math.lgamma(k + 1)) * p**r * (1 - p) ** k


def poisson(m):
    return lambda k: math.exp(k * math.log(m) - m - math.lgamma(k + 1))


LAWS = {
    "poisson(5/2)": poisson(2.5),
    "geometric(1/2)": negative_binomial(1, 1 / 2),
    "negative_binomial(3, 2/3)": negative_binomial(3, 2 / 3),
    "negative_binomial(5/2, 3/5)": negative_binomial(2.5, 3 / 5),
}
FACTORS = {
    "X^2 - 3*X": lambda k: k * k - 3 * k,
    "1/(X + 1)": lambda k: 1 / (k + 1),
    "1/(X + 3)": lambda k: 1 / (k + 3),
    "1/(2*X + 1)": lambda k: 1 / (2 * k + 1),
    "1/(2*X - 3)": lambda k: 1 / (2 * k - 3),
    "(9/8)^X": lambda k: (9 / 8) ** k,
    "(-2/3)^X": lambda k: (-2 / 3) ** k,
    "X >= 3": lambda k: k >= 3,
    "mod(X, 3)": lambda k: k % 3,
    "ceil(X/2)": lambda k: math.ceil(k / 2),
    "abs(X - 5/2)": lambda k: abs(k - 2.5),
    "sqrt(X)": math.sqrt,
    "log(X + 2)": lambda k: math.log(k + 2),
}
PAIRS = {
    "X < Y": lambda x, y: x < y,
    "X == Y + 1": lambda x, y: x == y + 1,
    "2*X >= 3*Y": lambda x, y: 2 * x >= 3 * y,
    "abs(X - Y) <= 2": lambda x, y: abs(x - y) <= 2,
    "mod(X + Y, 2) == 0": lambda x, y: (x + y) % 2 == 0,
    "X > Y and mod(Y, 2) == 1": lambda x, y: x > y and y % 2 == 1,
}


def number(text):
    found = result(text)
    assert found.verdict == "shown", found.reason
    low, high = map(Fraction, found.value.bounds)
    assert high - low < 1e-12
    return float(low)


@settings(max_examples=60)
@given(st.sampled_from(sorted(LAWS)), st.lists(st.sampled_from(sorted(FACTORS)), min_size=1, max_size=3))
def test_a_sum_is_the_limit_of_its_partial_sums(law, factors):
    direct = math.fsum(LAWS[law](k) * math.prod(FACTORS[name](k) for name in factors) for k in range(200))
    product = "*".join(f"({name})" for name in factors)
    assert number(f"X ~ {law}\nshow s: E({product})") == pytest.approx(direct, abs=1e-9)


@settings(max_examples=25)
@given(st.sampled_from(sorted(LAWS)), st.sampled_from(sorted(LAWS)), st.sampled_from(sorted(PAIRS)))
def test_two_counts_are_compared_as_by_a_double_sum(first, second, event):
    a, b = ([LAWS[law](k) for k in range(70)] for law in (first, second))
    direct = math.fsum(a[x] * b[y] for x in range(70) for y in range(70) if PAIRS[event](x, y))
    assert number(f"X ~ {first}\nY ~ {second}\nshow s: P({event})") == pytest.approx(direct, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("K*X", lambda k, n: k * n),
        ("K == X", lambda k, n: k == n),
        ("(K >= 2)*(X - K >= 1)*(1/2)^K", lambda k, n: (k >= 2) * (n - k >= 1) / 2**k),
        ("K/(X + 1)", lambda k, n: k / (n + 1)),
    ],
)
@pytest.mark.parametrize("law", ["poisson(5/2)", "negative_binomial(3, 2/3)"])
def test_thinning_agrees_with_a_double_sum(law, text, function):
    pairs = ((k, n) for n in range(70) for k in range(n + 1))
    direct = math.fsum(LAWS[law](n) * math.comb(n, k) * 2 ** (n - k) / 3**n * function(k, n) for k, n in pairs)
    assert number(f"X ~ {law}\nK ~ binomial(X, 1/3)\nshow s: E({text})") == pytest.approx(direct, abs=1e-9)
