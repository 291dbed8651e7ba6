"""Values, derivatives and integrals that the kernel must not guess at."""

import pytest
from kernel.forging import Attempt, fields_of, parameter_space, refusals

from lpsym.kernel.certificate import read_claim, with_verdict
from lpsym.kernel.errors import Beyond, TooLarge, Undefined, Unreadable
from lpsym.kernel.expectation import law_of
from lpsym.kernel.formulas import Interval, Variable, composed, whole_power
from lpsym.kernel.functions import derivative
from lpsym.kernel.laws import Plan
from lpsym.kernel.quantities import applied

MODEL = """
parameter rate in (0, oo)
constant big in {1..oo}
Count ~ poisson(rate)
parameter small in (0, 2)
Few ~ poisson(small)
Urn ~ sequential((s) -> bernoulli(1/(2 + len(s))), (s) -> s[len(s)] == 1)
"""
DEGREE = "too large: this needs more than 20,000 as a degree, which is the limit"


def claim(text, **hints):
    return Attempt(text, MODEL, **hints)


@refusals(
    {
        Undefined("a factorial's argument is too small"): ["Gamma(0) > 0"],
        TooLarge(DEGREE): [claim("choose(big, 20001) >= 0")],
        Beyond("the kernel has no derivative of this function"): ["diff(Gamma(c), c) < 0"],
        Beyond("the kernel cannot list an interval"): ["len([0, 1]) == 2"],
        Beyond("the kernel cannot list a range whose ends are not fixed and finite"): ["min({1..oo}) == 1"],
        Beyond("the kernel compares no ranges whose ends are not fixed and finite"): ["{1..oo} != 1", "1 != {1..oo}"],
        Beyond("the answer depends on the outcomes that an open experiment does not list"): ["P(Open in {1..oo}) == 0"],
        Beyond("an integral against a beta prior may diverge"): [
            "posterior(1/p^3, B == 1, beta(1, 1)) > 0",
            "posterior(1/(1 - p)^3, B == 1, beta(1, 1)) > 0",
        ],
        Beyond("a function is not conjugate to a beta prior"): ["posterior(log(p/(1 - p)), B == 1, beta(1, 1)) == 0"],
        Beyond("the kernel integrates only polynomials against a beta prior"): [
            "posterior(sqrt(p*(1 - p)), B == 1, beta(1, 1)) > 0"
        ],
        Beyond("the kernel knows Jeffreys's prior only as a beta prior"): [
            claim("posterior(small, Few == 1, jeffreys(Few)) < 1")
        ],
        Beyond("an integral against a gamma prior may diverge"): [
            claim("posterior(1/rate^2, Count == 1, gamma(1, 1)) > 0"),
            claim("posterior(exp(2*rate), Count == 1, gamma(1, 1)) > 0"),
        ],
        Beyond("a function is not conjugate to a gamma prior"): [
            claim("posterior(sqrt(rate*exp(rate)), Count == 1, gamma(1, 1)) > 0")
        ],
        Beyond("the kernel has no rule for a tuple of priors"): [
            "posterior(p*q, B == 1, (beta(1, 1), beta(1, 1))) == 1/4"
        ],
        Beyond("the kernel merges paths only for a statistic of one sample"): [
            Attempt("sufficient(0, (1, B))", factors={"merge": True})
        ],
    }
)
def test_it_is_refused(attempt, error):
    attempt.assert_refused(error)


def test_a_composition_has_a_limited_degree():
    x = whole_power(Variable("x", Interval(0, 1)).value, 150)
    with pytest.raises(TooLarge, match=DEGREE):
        composed(x, [x])


def test_an_arbitrary_function_has_no_derivative():
    x = Variable("x", Interval(0, 1))
    with pytest.raises(Beyond, match=r"^the kernel has no derivative of this function$"):
        derivative(applied("g", (x.value,)), x)


def test_the_other_paths_are_one_outcome_only_under_a_horizon():
    with (
        parameter_space("P(stops(Urn)) == 1", MODEL) as (space, names),
        pytest.raises(Beyond, match=r"^the kernel has no rule for sampling without a horizon$"),
    ):
        law_of(space.scope, names["Urn"].args[0], Plan())


def test_a_verdict_does_not_pass_to_another_statement():
    with pytest.raises(Unreadable, match=r"^the certificate is of another statement$"):
        with_verdict(read_claim(fields_of("c < 1")), fields_of("c < 0"))
