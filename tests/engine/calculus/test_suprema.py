from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result, shown, verdict

NAMES = """
parameter p, q in [0, 1]
parameter u in (0, 1)
parameter k in (0, oo)
parameter x, y in (-oo, oo)
constant b in (0, oo)
let hill = p^3*(1 - p)*q^2*(1 - q)^2*(1 + p^2*q^3)
"""


@pytest.mark.parametrize(
    ("term", "value", "place"),
    [
        ("sup(u^2)", "1", "approached at u = 1"),
        ("sup(1/u)", "oo", "approached at u = 0"),
        ("sup(if u < 1/2 then u else 0)", "1/2", "approached at u = 1/2"),
        ("sup(if u == 1/3 then 2 else u)", "2", "reached at u = 1/3"),
        ("inf(k^k)", "exp(-exp(-1))", "reached at k = exp(-1)"),
        ("sup((1 + 1/k)^k)", "exp(1)", "approached at k = oo"),
        ("sup(-u*log(u) - (1 - u)*log(1 - u))", "log(2)", "reached at u = 1/2"),
        ("sup(Phi(-abs(x)))", "1/2", "reached at x = 0"),
        ("sup(k*exp(-b*k))", "exp(-1)/b", "reached at k = 1/b"),
        ("sup(1/(1 + exp(2*b*abs(x))) | x >= 2)", "1/(1 + exp(4*b))", "reached at x = 2"),
        ("sup(p*q*(1 - p - q) | p + q <= 1)", "1/27", "reached at p = 1/3, q = 1/3"),
    ],
)
def test_exact_bounds_say_where(term, value, place):
    found = result(f"{NAMES}show it: {term}")
    assert str(found.value) == value
    assert found.explanations[-1].sentence.endswith(place)


def test_least_bayes_factors_over_symmetric_unimodal_priors():
    as_expected("""
        parameter k in (0, oo)
        constant t in (0, oo)
        let bound = exp(-t^2/2)/sqrt(2*pi)/sup((Phi(k - t) - Phi(-k - t))/(2*k))
        claim table: bound ~= value for each
            t      value
            1.645  .6377445
            1.960  .4092898
            3.291  .0180100
        claim removable: (bound; t = 1) == 1
        refute printed: (bound; t = 1.645) ~= .644
    """)


def test_a_bound_at_a_point_with_no_formula_reads_back():
    written = shown(f"{NAMES}show it: sup(k*(1 - Phi(k)))")
    assert verdict(f"{NAMES}claim it: sup(k*(1 - Phi(k))) == {written} and {written} ~= .169971") == "proved"


def test_enclosed_bounds():
    as_expected(f"""{NAMES}
claim digits: sup(hill) ~= .00709976924
refute below: sup(hill) <= .00709976923
claim tails: inf(x^4 + y^4 - 4*x*y + x) >= -3.1
claim on_lines: inf(x^4 + y^4 - 4*x*y) == -2
refute everywhere: sup(hill) <= hill
""")


def test_a_supremum_by_balls():
    assert verdict(f"{NAMES}claim it: sup(Phi(p - q)*exp(-3*(p - .3)^2 - p*q^2)*Phi(4*q)) < .5") == "proved"


def test_a_tie_of_enclosed_bounds_is_undecided():
    found = result(f"{NAMES}claim it: sup(hill) == sup(hill + 0)")
    assert found.verdict == "undecided"
    assert "agree to" in found.reason


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.integers(-5, 5), min_size=6, max_size=6))
def test_a_supremum_is_just_above_the_best_of_a_grid(entries):
    terms = list(zip(entries, [(1, 0), (0, 1), (3, 1), (1, 3), (4, 0), (0, 4)], strict=True))
    text = " + ".join(f"{entry}*p^{i}*q^{j}" for entry, (i, j) in terms)
    low, high = map(Fraction, result(f"{NAMES}show it: sup({text} | q <= p)").value.bounds)
    grid = [(a / 64, b / 64) for a in range(65) for b in range(a + 1)]
    best = max(sum(entry * p**i * q**j for entry, (i, j) in terms) for p, q in grid)
    assert best - 1e-12 <= high
    assert low <= best + 0.01


def test_derivatives():
    as_expected(f"""{NAMES}
claim repeated: diff(diff(diff(x^5 + exp(2*x), x), x), x) == 60*x^2 + 8*exp(2*x)
claim mixed: diff(diff(x^2*Phi(y), x), y) == 2*x*exp(-y^2/2)/sqrt(2*pi)
claim smooth_join: diff(x*abs(x), x) == 2*abs(x)
claim off_the_kink: diff(abs(x), x) == x/abs(x) where x != 0
claim one_sided: (diff(abs(p - 1), p); p = 1) == -1 and (diff(p*sqrt(p), p); p = 0) == 0
claim filled_in: (diff(if x == 0 then 1 else (exp(x) - 1)/x, x); x = 0) == 1/2
claim flat: (diff(if x > 0 then exp(-1/x) else 0, x); x = 0) == 0
""")


@pytest.mark.parametrize(
    ("term", "place"),
    [
        ("diff(abs(x - 1), x)", "x = 1"),
        ("diff(diff(x*abs(x), x), x)", "x = 0"),
        ("diff(sqrt(p), p)", "p = 0"),
        ("diff(if p == 1/2 then 1 else 0, p)", "p = 1/2"),
        ("diff(max(p, q), p)", "p = "),
    ],
)
def test_a_derivative_at_a_kink_is_an_error(term, place):
    assert result(f"{NAMES}claim it: {term} < 1000").reason.startswith(f"the derivative is undefined at {place}")
