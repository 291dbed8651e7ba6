"""Wrong arguments about sums, counts of any size, and sampling without a horizon."""

import math

import pytest
from flint import fmpq
from kernel.forging import Attempt, Forger, refusals, successes

from lpsym.kernel.argument import following
from lpsym.kernel.errors import Beyond, KernelError, Rejected, Undefined
from lpsym.kernel.formulas import Interval, Variable, Whole, over
from lpsym.kernel.functions import at_value, derivative, power
from lpsym.kernel.sums.monotonicity import by_derivative, by_induction
from lpsym.kernel.sums.ranges import shifted, sum_over
from lpsym.kernel.sums.series import Summed
from lpsym.kernel.values import Range

MODEL = """
constant r in {1..oo}
constant k in {0..r}
constant z in (0, oo)
"""
R, J = ["name", "r"], ["name", "j"]


def attempt(claim, **hints):
    return Attempt(claim, MODEL, **hints)


def of_sum(summand, ends, **hint):
    return attempt(f"sum({summand} for j in {{{ends}}}) > 0", sum=hint)


def by_series(name, *arguments, summand="1", part="1", ends="0..r", shift="0"):
    return of_sum(summand, ends, series=[{"part": part, "name": name, "of": list(arguments), "shift": shift}])


@refusals(
    {
        Rejected("there is no such series"): [by_series(["exponential"], "1")],
        Rejected("a sum runs past the ends of a series"): [
            by_series("exponential", "1", shift=["+", ["*", "-1", R], "-1"]),
            by_series("negative_binomial", "1/2", "1", shift=["+", ["*", "-1", R], "-1"]),
            by_series("exponential", "0", shift="1"),
            by_series("beta_binomial", "1", "2", R, ends="r + 1..r + 1 + k"),
        ],
        Rejected("the size of a series is not a natural number"): [by_series("binomial", "1", "1/2")],
        Beyond("a series does not converge absolutely"): [
            by_series("negative_binomial", "-2", "1", summand="(-2)^j", part=["power", "-2", J], ends="0..oo")
        ],
        Beyond("the kernel has no closed form for a sum"): [of_sum("2^-j", "r..oo")],
        Beyond("the kernel tests only hypergeometric terms for convergence"): [
            of_sum("2^(j^2)", "0..oo", left=[[["power", "2", ["^", J, 2]], "0"]])
        ],
        Beyond("the kernel has no infinite products"): [
            attempt(f"product(2 for j in {{{ends}}}) > 0") for ends in ("0..oo", "-oo..0")
        ],
        Rejected("only positive numbers are compared by their logarithms"): [
            attempt("2^r > r + 1/2", sign={"logarithms": "-1"}),
        ],
        Rejected("a tangent replaces an exponential or a logarithm in which the polynomial is linear"): [
            attempt("exp(z) > 1 + z", sign={"tangent": ["name", "z"]}),
            attempt("sqrt(z) < 1 + z", sign={"tangent": ["sqrt", ["+", ["*", "1", ["^", ["name", "z"], 1]]]]}),
        ],
        Rejected("a total needs two real variables"): [
            attempt("2^r > z", sign={"total": names}) for names in (["z", "z"], ["z", "r"])
        ],
    }
)
def test_a_wrong_sum_or_sign(attempt, error):
    attempt.assert_refused(error)


@successes(
    attempt("sum(j == k or j > k for j in {0..r}) == r - k + 1"),
    attempt("sum(j == k or j < k for j in {0..r}) == k + 1"),
)
def test_the_terms_on_each_side_of_an_equation_count(attempt):
    attempt.assert_accepted()


ONE, SIZE = Whole("one", Range(1, 1).interval), Whole("size", Range(1, math.inf).interval)
BELOW, REAL = Whole("below", Range(0, SIZE.value).interval), Variable("real", Interval(1, 2))


def reciprocal_squares(start, stop):
    return Summed.of(lambda j: over(1, (j + start) * (j + start)), stop)


NO_DERIVATIVE = Beyond("the kernel takes the derivative of a sum only if it has a fixed, finite number of terms")
NO_END = Beyond("a sum that has no closed form would end before it starts, or between two whole numbers")
CALLS = [
    (Rejected("induction needs two numbers"), lambda: by_induction(power(2, ONE.value), {"induction": "one"})),
    (Rejected("a derivative needs an interval"), lambda: by_derivative(power(2, ONE.value), {"derivative": "one"})),
    (Undefined("a divisor is zero"), lambda: shifted(over(1, power(2 - ONE.value, over(ONE.value, 2))), ONE)),
    (
        Beyond("the kernel sums only from a first number, and one variable at a time"),
        lambda: sum_over(BELOW.value, SIZE),
    ),
    (
        Beyond("the kernel cannot put a value for a variable inside an infinite sum"),
        lambda: at_value(reciprocal_squares(REAL.value, math.inf), REAL, 1),
    ),
    (NO_END, lambda: at_value(reciprocal_squares(1, SIZE.value), SIZE, fmpq(3, 2))),
    (NO_END, lambda: at_value(reciprocal_squares(1, SIZE.value), SIZE, -1)),
    (NO_DERIVATIVE, lambda: derivative(reciprocal_squares(REAL.value, math.inf), REAL)),
    (NO_DERIVATIVE, lambda: derivative(reciprocal_squares(1, SIZE.value), SIZE)),
]


@pytest.mark.parametrize(("error", "call"), CALLS, ids=[str(error) for error, _ in CALLS])
def test_a_rule_refuses_a_formula(error, call):
    with following(Forger({})), pytest.raises(KernelError) as caught:
        call()
    assert (type(caught.value), str(caught.value)) == (type(error), str(error))


def unlisted(law, quantity="S"):
    return Attempt(f"E({quantity}) > 0", f"{MODEL}S ~ {law}", draws={"longest": 0})


@refusals(
    {
        Undefined("a divisor is zero"): [unlisted("poisson(1)", "1/S")],
        Undefined("a hypergeometric distribution marks or draws more than its population"): [
            unlisted("hypergeometric(r, r + 1, 1)"),
            unlisted("hypergeometric(r, 1, r + 1)"),
        ],
        Undefined("there is nothing to draw from"): [unlisted("uniform({r + 1..r})")],
        Undefined("the mean of a Poisson count is negative"): [unlisted("poisson(-1)")],
        Undefined("a negative binomial count needs a positive number of successes, and a positive chance"): [
            unlisted("negative_binomial(0, 1/2)"),
            unlisted("geometric(0)"),
        ],
        Undefined("the probabilities of a multinomial distribution must be a tuple"): [
            unlisted("multinomial(r, {1/3, 2/3})", "S[1]")
        ],
        Beyond("the kernel cannot list the outcomes of a count whose size is not fixed"): [
            Attempt("marginal(B == 0, given(S/(r + 1), S > 0)) > 0", f"{MODEL}S ~ binomial(r, 1/2)")
        ],
    }
)
def test_a_count_that_is_not_listed(attempt, error):
    attempt.assert_refused(error)


def chain(drawn, *forms, law="bernoulli(1/2)"):
    plan = {"drawn": drawn, "forms": [[steps, 0] for steps in forms]}
    return Attempt("E(len(S)) == 2", f"S ~ sequential({law}, (s) -> count(s, 1) > 0)", draws=plan)


@refusals(
    {
        Rejected("the forms do not give the counts"): [
            chain(["1", "1"], [1, 0], [0, 1]),
            chain(["0", "1"], [1, 1]),
            chain(["0", "1"], [1, 1], [2, 2]),
        ],
        Beyond("a draw has an outcome that the certificate does not list"): [
            chain(["1"], [1]),
            chain([["sqrt", "2"], "1"], [1, 0], [0, 1], law="uniform({sqrt(2), 1})"),
        ],
    }
)
def test_a_wrong_chain(attempt, error):
    attempt.assert_refused(error)
