"""Wrong arguments about samples and processes of any length."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected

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
