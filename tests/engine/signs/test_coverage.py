import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result, shown, verdict


def binomial(n, z="1.96"):
    return f"""
parameter p in (0, 1)
let n = {n}
let z = {z}
X ~ binomial(n, p)
let h = X/n
let centre = (h + z^2/(2*n))/(1 + z^2/n)
let half = z*sqrt(h*(1 - h)/n + z^2/(4*n^2))/(1 + z^2/n)
let above(k) = P(X >= k)
let below(k) = P(X <= k)
let lower(k) = if k == 0 then 0 else inf(p | P(X >= k) >= .025)
let upper(k) = if k == n then 1 else sup(p | P(X <= k) >= .025)
"""


@pytest.mark.parametrize("z", ["1.96", "Phi_inverse(.975)"])
@pytest.mark.parametrize(
    "event",
    ["abs(h - p) <= z*sqrt(p*(1 - p)/n)", "abs(h - p)/sqrt(p*(1 - p)/n) <= z", "centre - half <= p <= centre + half"],
)
def test_wilson_however_it_is_written(event, z):
    squared = "inf(P((h - p)^2 <= z^2*p*(1 - p)/n))"
    assert verdict(f"{binomial(10, z)}claim it: inf(P({event})) == {squared} and {squared} ~= .835") == "proved"


def test_clopper_pearson_however_it_is_written():
    as_expected(f"""{binomial(12)}
let worst = inf(P(above(X) >= .025 and below(X) >= .025))
claim level: worst > .95
claim doubled: inf(P(2*min(above(X), below(X)) >= .05)) == worst
claim ends: inf(P(lower(X) <= p <= upper(X))) == worst
""")


def test_wald_fails_near_zero():
    found = result(f"{binomial(20)}show it: inf(P(abs(h - p) <= z*sqrt(h*(1 - h)/n)))")
    assert str(found.value) == "0"
    assert found.explanations[-1].sentence == "the infimum is approached at p = 0"


def test_the_expected_length_has_a_square_root_for_each_outcome():
    length = "E(2*z*sqrt(h*(1 - h)/n))"
    assert verdict(f"{binomial(40)}claim it: sup({length}) == ({length}; p = 1/2)") == "proved"


@pytest.mark.parametrize("loss", ["(sqrt(h) - sqrt(p))^2", "p*log(p*21/(X + .5)) + (1 - p)*log((1 - p)*21/(20.5 - X))"])
def test_the_worst_risk_is_just_above_the_best_of_a_grid(loss):
    best = f"max((E({loss}); p = k/50) for k in {{1..49}})"
    assert verdict(f"{binomial(20)}claim it: {best} <= sup(E({loss})) <= 1.2*{best}") == "proved"


def test_a_square_root_comes_out_of_an_expectation():
    assert verdict(f"{binomial(12)}claim it: E(sqrt(X*p)) == sqrt(p)*E(sqrt(X))") == "proved"


def test_a_likelihood_ratio_interval():
    as_expected(f"""{binomial(10)}
let fit(k, r) = (if k > 0 then k*log(r) else 0) + (if k < n then (n - k)*log(1 - r) else 0)
claim worst: inf(P(2*(fit(X, h) - fit(X, p)) <= 3.84)) in (.8, .9)
""")


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.integers(2, 7), st.integers(1, 4), st.fractions(0, 1, max_denominator=50))
def test_piecewise_coverage_equals_a_direct_sum_at_the_breaks_and_elsewhere(n, tenths, point):
    width = Fraction(tenths, 10)
    formula = shown(f"{binomial(n)}show it: P(abs(h - p) <= {width})")
    breaks = [Fraction(k, n) + side * width for k in range(n + 1) for side in (1, -1)]

    def direct(p):
        covering = (k for k in range(n + 1) if abs(Fraction(k, n) - p) <= width)
        return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in covering)

    rows = [f"    {p} {direct(p)}" for p in (point, *breaks) if 0 < p < 1]
    as_expected("\n".join([f"parameter p in (0, 1)\nclaim it: ({formula}) == direct for each\n    p direct", *rows]))


def test_the_size_of_a_test_on_two_samples():
    as_expected("""
        parameter p1, p2 in [0, 1]
        A ~ binomial(10, p1)
        B ~ binomial(10, p2)
        let rejects = B > A and 20*(B - A)^2 >= 1.96^2*(A + B)*(20 - A - B)
        claim size: sup(P(rejects) | p1 >= p2) == 2765/131072
        claim tie: P(rejects) <= 2765/131072 where p1 >= p2
        refute strict: P(rejects) < 2765/131072 where p1 >= p2
        claim boundary: sup(P(rejects) | p1 >= p2) == sup(P(rejects) | p1 == p2)
    """)
