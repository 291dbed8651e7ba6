"""The kernel's areas and quantiles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, KernelError, Undefined, Unproved
from lpsym.kernel.functions import read_number

LONG = "Long ~ binomial(20000000, 1/2)\nOther ~ binomial(20000000, 1/2)"
RATE = "parameter m in (0, oo)\nS ~ poisson(m)"


@successes(
    Attempt("P(abs(S) > 2.2) ~= .0362255", "S ~ student_t(28)"),
    Attempt("P(S > 1) ~= .6766764", "S ~ gamma(3, 2)"),
    Attempt("P(S == 0) == 1/6", "S ~ beta_binomial(5, 2, 3)"),
    Attempt("P(Long >= 10000000) ~= .5000892", LONG),
    Attempt("quantile(student_t(98), .975) ~= 1.98", quantile={"between": ["1.9844", "1.9845"]}),
    Attempt("quantile(N, 1/2) == 1", jump={"is": "1"}),
    "cdf(chi_squared(5), quantile(chi_squared(5), .3)) == .3",
    "quantile(student_t(3), .1) == -quantile(student_t(3), .9)",
    "1 - cdf(fisher_f(2, 57), 3.4) ~= .0402758",
    "Gamma(5) == 24",
    "cdf(student_t(3, -1), 0) ~= .8413447",
    "cdf(if Coin == 1 then 3 else 0, 1) == 1/2",
    "quantile((1, 5)[Coin + 1], 3/4) == 5",
    "quantile(Coin/3 + 1/2, 3/4) == 5/6",
    "quantile(Z, .975) ~= 1.959964 and quantile(normal(1, 4), .025) ~= -2.92 and quantile(Z, 1/2) == 0",
    "quantile(uniform([1, 3]), c) == 1 + 2*c and quantile(exponential(2), 1/2) ~= .3466",
    "quantile(beta(2, 5), .9) == 1 - quantile(beta(5, 2), .1)",
    "cdf(beta(2, 5), quantile(beta(2, 5), .9)) == .9",
    Attempt("cdf(S, 1; c = 1/2) ~= .0143877", "S ~ gamma(3, c)"),
    Attempt("posterior(m, S == 3, gamma(c, 2)) == (c + 3)/3", RATE),
    Attempt("marginal(S == 0, gamma(2, 1)) == 1/4", RATE),
    Attempt("cdf(twice(Coin), 1) == 1/2", "let twice(a) = 2*a"),
)
def test_a_true_claim_is_accepted(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Unproved("the quantile is not shown to lie between these numbers"): [
            Attempt("quantile(student_t(98), .975) < 1.95", quantile={"between": ["1.8", "1.9"]}),
            Attempt("quantile(student_t(98), .975) > 2", quantile={"between": ["2.1", "2.2"]}),
        ],
        Unproved("this is not the quantile"): [
            Attempt("quantile(Coin, 1/2) == 1", jump={"is": "1"}),
            Attempt("quantile(Coin, 3/4) == 0", jump={"is": "0"}),
            Attempt("quantile(Coin, 1/2) == 1/2", jump={"is": "1/2"}),
        ],
        Beyond("the kernel's quantiles need a probability strictly between 0 and 1"): [
            "quantile(chi_squared(2), 1) > 0",
            "quantile(chi_squared(2), 0) >= 0",
            "quantile(Z, 1) > 0",
        ],
        Beyond("the kernel's normal distribution needs a positive variance"): ["quantile(normal(1, 0), .9) == 1"],
        Beyond("the kernel's gamma prior is for one parameter"): [
            Attempt("posterior(m*p, S == 1, gamma(1, 1)) > 0", RATE)
        ],
        Beyond("an integral against a gamma prior may diverge"): [
            Attempt("posterior(m, S == 0, gamma(-1/2, 1)) < 0", RATE),
            Attempt("posterior(exp(3*m), S == 1, gamma(1, 1)) == 4", RATE),
        ],
        Beyond("a function is not conjugate to a gamma prior"): [
            Attempt(f"posterior({quantity}, S == 1, gamma(1, 1)) > 0", RATE) for quantity in ("1/(1 + m)", "log(m)")
        ],
        Beyond("the kernel has the chi-squared, t, F, gamma and beta distributions only at fixed numbers"): [
            "cdf(student_t(c), 1) > 0",
            "cdf(student_t(2), x) > 0",
            "quantile(chi_squared(2), c) > 0",
        ],
        Undefined("a shape, a rate or a number of degrees of freedom is not positive"): [
            "cdf(gamma(1, 0), 1) >= 0",
            "cdf(fisher_f(1, -1), 1) >= 0",
        ],
        Undefined("a noncentrality is negative"): ["cdf(chi_squared(1, -1), 1) >= 0"],
    }
)
def test_a_wrong_certificate_is_rejected(attempt, error):
    attempt.assert_refused(error)


@pytest.mark.parametrize("claim", ["P(Long == 7) == 0", "P(Long == Other) == 0", "P(Long == Other) == 1"])
@pytest.mark.parametrize("breaks", [[], ["5"], ["9", "5"]])
def test_a_run_of_whole_numbers_is_not_taken_for_a_continuous_stretch(claim, breaks):
    with pytest.raises(KernelError, match="the sign of a function of a count"):
        Attempt(claim, LONG, draws={"breaks": breaks}).run()


@pytest.mark.parametrize("written", [["cdf", "gamma", "1", "2", "0", "1"], ["cdf", "student_t", "3", "1"]])
def test_a_hint_names_a_standard_family_with_all_its_arguments(written):
    with pytest.raises(KernelError, match=r"^a step has something else where a distribution belongs$"):
        read_number(written, {})


@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 9))
def test_a_beta_area_is_a_binomial_tail(a, b, tenths):
    model = f"S ~ binomial({a + b - 1}, {tenths}/10)"
    Attempt(f"-1e-15 < cdf(beta({a}, {b}), {tenths}/10) - P(S >= {a}) < 1e-15", model).assert_accepted()
