"""Wrong arguments about samples and processes of any length."""

import json

import pytest
from kernel.forging import Attempt, fields_of, refusals, successes

from lpsym.judge.certifying import find_argument
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import Beyond, Rejected, Undefined
from lpsym.kernel.verdicts import verify

MODEL = """
constant m in {3..oo}
S ~ iid(bernoulli(p), m)
Waits ~ iid(geometric(1/2), m)
Walk ~ sequential(bernoulli(p), (s) -> false, m)
Stopped ~ sequential(bernoulli(p), (s) -> sum(s) >= 2, m)
Counts ~ sequential(poisson(1), (s) -> false, m)
"""
TOTAL, LEFT = ["name", "x1+"], ["name", "left+"]
TO_COME = ["+", TOTAL, ["*", LEFT, ["name", "p"]]]
HALF_LINE = [["interval", "[)", "0", "oo"]]
NOT_POLYNOMIAL = "the kernel has the mean only of a polynomial in sums and products over any number of draws"


def sampling(claim, **hint):
    return Attempt(claim, MODEL, sample=hint)


def stepping(claim, ranges=HALF_LINE, **hint):
    return Attempt(claim, MODEL, one_step={"ranges": ranges, **hint})


@successes(
    sampling("E(S[1]*sum(S)) == p + (m - 1)*p^2", entries=1),
    sampling("P(sum(S) == 0) == (1 - p)^m", by_law=True),
    stepping("E(sum(Walk)) == m*p", V=TO_COME),
    stepping("E(sum(Walk)) == m*p", drifts=True),
    stepping("E(sum(Counts)) == m", drifts=True, degree=1),
    stepping("E(sum(Stopped)) <= m*p", V=TO_COME, bound="upper", supposes=True),
)
def test_a_right_argument(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Beyond("the quantity reads more single draws than the certificate allows"): [sampling("E(S[1]) == p")],
        Beyond(NOT_POLYNOMIAL): [sampling("P(sum(S) == 0) == 0"), sampling("E(1/(sum(S) + 1)) == 1/(m*p + 1)")],
        Beyond("a series does not converge absolutely"): [sampling("E(4^Waits[1]*(Waits[2] - 1)) == 0", entries=2)],
        Beyond("the kernel takes no sample of any length into E through a function's argument"): [
            Attempt("E(inner(S)) == 0", MODEL + "let inner(s) = E(sum(v*Coin for v in s))", sample={})
        ],
        Beyond("the kernel has no rule for these statistics of one sample together"): [
            sampling("E(min(Waits)*sum(Waits)) == 0")
        ],
    }
)
def test_a_sample_that_is_read_too_closely(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Rejected("one more draw changes the mean of V"): [
            stepping("E(sum(Walk)) == p", V=TOTAL),
            stepping("E(sum(Walk)) <= p", V=TOTAL, bound="upper"),
        ],
        Rejected("V does not match the quantity where sampling stops"): [
            stepping("E(sum(Walk)) == 0", V="-1"),
            stepping("E(sum(Stopped)) == m*p", V=TO_COME),
            stepping("E(sum(Stopped)) >= m*p", V=TO_COME, bound="lower", supposes=True),
        ],
        Rejected("the rise of V depends on the draws so far"): [stepping("E(sum(Walk)^2) == m*p", drifts=True)],
        Beyond("one step of the process is not shown to be defined: a feature of the draws leaves its range"): [
            stepping("E(sum(Walk)) == 0", V="0", ranges=[["set", "0"]]),
            stepping("E(sum(Walk)) == 0", V="0", ranges=[["range", "1", "0"]]),
        ],
        Beyond("the certificate does not say where a feature of the draws stays"): [stepping("E(sum(Walk)) > 0", [])],
        Beyond("the certificate does not show that the means are finite"): [
            stepping("E(sum(Counts)) == m", drifts=True)
        ],
        Rejected("a mean may be infinite"): [stepping("E(sum(Counts)^3) == m", drifts=True, degree=1)],
        Rejected("a range needs whole ends"): [stepping("E(sum(Walk)) > 0", [["range", "1/2", "oo"]])],
    }
)
def test_a_wrong_step_of_a_process(attempt, error):
    attempt.assert_refused(error)


def of_law(law, quantity, model="", **hints):
    """R has this law."""
    plan = {"any_length": True, "longest": 0}
    return Attempt(f"E({quantity}) == 0", f"{MODEL}{model}\nR ~ {law}", draws=plan, **hints)


HIDDEN = "a sum over any number of draws depends on {}, which varies inside the mean"
NO_CLOSED_FORM = "the kernel has no closed form for the mean of this function of the greatest or least draw"
NO_PATH = "an expression reads more of the draws than the certificate keeps (path)"


@refusals(
    {
        Beyond("the kernel has no uniform distribution on a point"): [of_law("uniform([1, 1])", "R")],
        Undefined("the rate of an exponential distribution is not positive"): [of_law("exponential(-1)", "R")],
        Beyond("an integral may be infinite"): [of_law("uniform([0, 1])", "1/R^2")],
        Beyond("the kernel integrates only polynomials"): [
            of_law("exponential(1)", "1/R"),
            of_law("uniform([0, 1])", "exp(R)"),
            of_law("uniform([0, 1])", "1/(R + 1)"),
        ],
        Beyond(NO_CLOSED_FORM): [
            of_law("iid(N + 1, m)", "max(R)", sample={}),
            of_law("iid(uniform({1..3}), m)", "max(R)", sample={}),
        ],
        Beyond("the sign of a function of m, c, the count is not established"): [
            of_law("iid(uniform({1..m}), m)", "max(R) > c*m", sample={})
        ],
        Beyond(NOT_POLYNOMIAL): [
            sampling("E(product(v + sum(S) for v in S)) == 0"),
            sampling("E(sum(sum(S)/(w + 1) for w in Waits)) == 0"),
            sampling("E(2^product(S)) == 0"),
            sampling("E(2^(sum(S)^2)) == 0"),
        ],
        Beyond(HIDDEN.format("j")): [sampling("E(sum(2^-j*sum(v*j for v in S) for j in {1..oo})) == 0")],
        Beyond(HIDDEN.format("a sum")): [sampling("E(sum(v*sum(i*S[i] for i in {1..m}) for v in S)) == 0")],
        Beyond("a quantity may be undefined for some samples: a sample has no entry past its length"): [
            sampling("E(S[m + 1]) == p", entries=1)
        ],
        Beyond("the kernel reads a sample of any length only at positions that are fixed before it is drawn"): [
            of_law("iid(uniform({1..m}), m)", "S[R[1]]", sample={"entries": 2})
        ],
        Beyond(NO_PATH): [
            of_law(
                "iid(Coin, m)",
                "both(R, (R, S))",
                model="let both(s, pair) = sum(i*s[i]*sum(pair[2]) for i in {1..m})",
                sample={"entries": 1},
            )
        ],
        Beyond("the kernel has no rule for the greatest or least of any number of arbitrary draws"): [
            Attempt("E(max(R)) >= E(R[1])", f"{MODEL}Any ~ arbitrary\nR ~ iid(Any, m)", sample={"entries": 1})
        ],
    }
)
def test_a_mean_that_has_no_rule(attempt, error):
    attempt.assert_refused(error)


def stopped(rule, quantity="sum(R)", model="", **hint):
    return of_law(
        f"sequential(bernoulli(p), (s) -> {rule}, m)", quantity, model=model, one_step={"ranges": HALF_LINE, **hint}
    )


NOT_A_RANGE = "a step has something else where a set, a range or an interval belongs"
NOT_DEFINED = "one step of the process is not shown to be defined: "


@refusals(
    {
        Beyond(NO_PATH): [
            stepping("E(sum(v*len(Walk) for v in Walk)) == 0"),
            of_law(
                "sequential(Coin, (s) -> false, m)",
                "scaled(R, sum(R))",
                model="let scaled(s, a) = sum(a*v for v in s)",
                one_step={"ranges": HALF_LINE},
            ),
        ],
        Beyond("the certificate does not show that the means are finite"): [
            of_law(
                "sequential(Far, (s) -> false, m)",
                "sum(R)",
                model="Wait ~ geometric(1/2)\nFar ~ uniform({0..4^Wait})",
                one_step={"ranges": HALF_LINE, "V": "0", "bound": "lower"},
            )
        ],
        Beyond(NOT_DEFINED + "it reads a feature that is not kept"): [
            stepping("E(if len(Walk) == m then 0 else sum(Walk)) == 0")
        ],
        Rejected("a range is the wrong way round"): [
            stepping("E(sum(Walk)) > 0", [["range", end, end]]) for end in ("oo", "-oo")
        ],
        Rejected(NOT_A_RANGE): [stepping("E(sum(Walk)) > 0", [["interval", "()", end, end]]) for end in ("oo", "-oo")],
        Beyond("the kernel has no rule for sampling without a horizon"): [
            of_law(f"sequential(Coin, (s) -> true{horizon})", "len(R)") for horizon in ("", ", oo")
        ],
        Beyond(NOT_DEFINED + "a stopping rule gives something else than a probability"): [stopped("2")],
        Rejected("V does not match the quantity where sampling stops"): [
            stopped("false", "1 - chance(sum(R))", "let chance(a) = P(2 < a)", supposes=True, V="0"),
        ],
        Beyond("the sign of a function of m, x1+, j is not established"): [
            stopped(
                "false",
                "below(sum(R))*(m + 1 - below(sum(R)))",
                "let below(a) = sum(2*j < a for j in {0..m})",
                supposes=True,
                V="0",
                ranges=[["interval", "[]", "0", ["+", ["name", "m"], ["*", "-1", LEFT]]]],
            ),
        ],
        Rejected("a mean may be infinite"): [
            stepping("E(1/(1 + sum(Counts))) == 0", [["interval", "()", "0", "oo"]], V=["/", "1", TOTAL], degree=1),
            stepping("E(sum(Counts)^4) >= 0", V="0", bound="lower", degree=1),
            of_law(
                "process(0, (s) -> poisson(s^2), (s, y) -> y, (s) -> false, m)",
                "0*state(R)",
                one_step={"ranges": HALF_LINE, "degree": 1},
            ),
        ],
        Rejected("the rise of V is not constant"): [
            stepping("E(Walk[len(Walk)]) == 0", [["set", "0", "1"]], drifts=True)
        ],
        Beyond("a stopping rule needs values in an interval"): [
            Attempt(
                "E(sum(R)) == p*E(len(R))",
                f"{MODEL}function g(s) in {domain}\nR ~ sequential(bernoulli(p), (s) -> g(s), m)",
                one_step={"ranges": HALF_LINE},
            )
            for domain in ("{0..oo}", "{0}")
        ],
    }
)
def test_a_process_that_has_no_rule(attempt, error):
    attempt.assert_refused(error)


@successes(
    sampling("E(sum(sum(v*S[i] for v in S) for i in {1..m})) == m*p + m*(m - 1)*p^2"),
    sampling("P(sum(Waits) == 0) == 1/2^m", by_law=True),
    sampling("E(product(Waits)) == 1", by_law=True),
)
def test_a_sum_or_a_product_is_not_mistaken_for_another(attempt):
    attempt.assert_accepted()


@pytest.mark.parametrize("claim", ["E(S[1]*sum(Walk)) == m*p^2", "E(sum(Walk)*sum(Counts)) == m^2*p"])
def test_a_step_within_a_process_replays(claim):
    fields = fields_of(claim, MODEL)
    fields["argument"] = json.loads(json.dumps(find_argument(fields, [])))
    verify(read_claim(fields), read_argument(fields))
