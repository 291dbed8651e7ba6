"""t, chi-squared, F, beta and gamma, in the questions that papers raise."""

import pytest
from support import as_expected, result, verdict, verdicts

from lpsym.language import read_text

ROUNDED = "parameter s in reals\nlet t = 2*(1 - cdf(student_t(28), abs(s)))\n"
COUNTS = """
parameter m in (0, oo)
constant a, b in (0, oo)
constant n in {1..oo}
constant k in {0..oo}
N ~ poisson(m)
Five ~ iid(poisson(m), 5)
Many ~ iid(poisson(m), n)
let loss(d) = (d - m)^2
"""


def test_a_row_is_consistent_if_some_unrounded_statistic_gives_its_p_value():
    """From 2.15 to 2.25 the p-value falls from .0403 to .03249."""
    rows = "".join(f"    2.2  {p}\n" for p in (".041", ".040", ".032", ".031", "<.033", "<.032"))
    found = verdicts(
        f"{ROUNDED}claim row: not always(not t ~= p) where s ~= statistic for each\n    statistic p\n{rows}"
    )
    assert list(found.values()) == ["refuted", "proved", "proved", "refuted", "proved", "refuted"]


@pytest.mark.parametrize(
    ("cell", "comparison", "wanted"),
    [
        ("<.001", "p < .05", "proved"),
        ("<.05", "p < .05", "proved"),
        ("≤.05", "p <= .05", "proved"),
        ("<.05", "p >= .05", "refuted"),
        (">.05", "p <= .05", "refuted"),
        ("≥.05", "p < .05", "refuted"),
        (">.1", "p > .05", "proved"),
        ("≤.05", "p < .05", None),
        ("≥.05", "p <= .05", None),
        ("<.1", "p < .05", None),
        (">.01", "p < .05", None),
        ("<.001", "p < .05 - 1", None),
        ("<.001", "1 + p < .05", None),
        ("<.001", "p < .05 < 0", None),
    ],
)
def test_a_bound_in_a_cell_is_compared_only_with_a_level_that_it_settles(cell, comparison, wanted):
    text = f"claim row: {comparison} for each\n    k p\n    1 {cell}\n"
    if wanted:
        assert verdict(text) == wanted
    else:
        assert "is a bound, not a value" in read_text(text).claims[0].cases[0].statement.message


@pytest.mark.parametrize(
    ("claim", "wanted"),
    [
        ("posterior(m, sum(Many) == k, gamma(a, b)) == (a + k)/(b + n)", "proved"),
        ("posterior(m, N == 3, gamma(1/2, 0)) == 7/2", "proved"),
        ("posterior(1/m, N == 3, gamma(0, 0)) == 1/2", "proved"),
        ("posterior(exp(-m), N == 1, gamma(1, 1)) == 4/9", "proved"),
        ("posterior(m, sum(Many) == 3, jeffreys(Many)) == 3.5/n", "proved"),
        ("marginal(N == k, gamma(2, 1)) == (k + 1)/2^(k + 2)", "proved"),
        ("P(bayes_rule(Many, loss, gamma(a, b), reals) == (a + sum(Many))/(b + n)) == 1", "proved"),
        ("P(bayes_rule(Five, loss, gamma(2, 3), reals) == (2 + sum(Five))/8) == 1", "proved"),
        ("P(bayes_rule(N, (d) -> loss(d)/m, gamma(2, 3), reals) == (1 + N)/4) == 1", "proved"),
        ("P(bayes_rule(N, loss, gamma(2, 3), reals) == (2 + N)/5) == 1", "refuted"),
        ("posterior(m, N == k, gamma(2, 3)) == (2 + k)/3", "refuted"),
    ],
)
def test_the_kernel_updates_a_gamma_prior(claim, wanted):
    found = result(f"{COUNTS}claim it: {claim}")
    assert (found.verdict, found.checked_by) == (wanted, "kernel")


@pytest.mark.parametrize(
    "quantity",
    ["posterior(m, N == 0, gamma(0, 1))", "posterior(exp(2*m), N == 1, gamma(1, 1))", "marginal(N == 1, gamma(1, 0))"],
)
def test_an_integral_that_diverges_under_a_gamma_prior_is_an_error(quantity):
    assert verdict(f"{COUNTS}claim it: {quantity} > 0") == "error"


def test_independent_priors():
    as_expected("""
    parameter m, r in (0, oo)
    parameter p in (0, 1)
    N ~ poisson(m)
    M ~ poisson(r)
    X ~ binomial(10, p)
    claim greater: posterior(m > r, N == 7 and M == 3, (gamma(1, 1), gamma(1, 1))) == cdf(beta(4, 8), 1/2)
    claim mixed:   posterior(m*p, X == 3 and N == 4, (gamma(1, 1), beta(1, 1))) == 5/6
    """)


def test_the_last_quantile_of_a_count():
    assert verdict("claim it: quantile(binomial(5000000, .3), 1) == 5000000") == "proved"
    assert verdict("claim it: quantile(poisson(2), 1) > 0") == "error"


def test_the_kernel_checks_a_worst_coverage_between_mirror_images():
    model = "use intervals\nparameter p in (0, 1)\nX ~ binomial(3, p)\n"
    found = result(model + "claim it: inf(P(p in jeffreys_interval(X, 3, .05))) > .8")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_garwoods_limits_pass_any_mean_in_the_end():
    """The interval covers 3 unless the count is 8 or more."""
    as_expected("""
    N ~ poisson(3)
    let covers = (N == 0 or quantile(chi_squared(2*N), .025)/2 <= 3) and 3 <= quantile(chi_squared(2*N + 2), .975)/2
    claim coverage: P(covers) == P(N <= 7)
    """)


def test_an_area_that_varies_is_still_its_elementary_formula():
    as_expected("""
    constant x in (0, 1)
    claim polynomial: cdf(beta(2, 3), x) == 6*x^2 - 8*x^3 + 3*x^4
    claim integrated: integral(cdf(beta(2, 3), t), t, 0, 1) == 3/5
    claim of_t:       integral(cdf(student_t(5), t), t, -1, 2) ~= 1.8966028
    claim two_df:     quantile(student_t(2), .9) == 4*sqrt(2)/3
    """)


def test_a_comparison_past_the_digits_of_an_area_is_undecided():
    assert verdict("claim it: cdf(student_t(7.5), 2 + 1e-200) < cdf(student_t(7.5), 2) + 1e-300") == "undecided"
