"""Hints that keep too little of the draws, or pass over a place where sampling stops."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected, Undefined

DICE = "D ~ iid(uniform({1..3}), 2)\nOther ~ iid(bernoulli(p), 3)"
WALK = "W ~ sequential(bernoulli(1/2), (s) -> 2*sum(s) >= len(s) + 4 or 2*sum(s) <= len(s) - 4, 6)"


def keeping(claim, model=DICE, **plan):
    return Attempt(claim, model, draws=plan)


def not_kept(feature):
    return Beyond(f"an expression reads more of the draws than the certificate keeps ({feature})")


def region(lengths, low, high, model=WALK):
    """Each edge is its offset from half the length."""
    hint = {"regions": [{"lengths": lengths, "low": [low, "1/2"], "high": [high, "1/2"]}]}
    return Attempt("P(len(W) == 4) == 1/8", model, continuation=hint)


@refusals(
    {
        not_kept("entry"): [keeping("E(X[2]) == p", first=1, last=1)],
        not_kept("counts"): [keeping("E(max(D)) > 0"), keeping("sufficient(sum(D), D)")],
        not_kept("compared"): [keeping("P(X == (1, 0, 0)) > 0", compared=[["entries", "0", "0", "1"]])],
        not_kept("path"): [
            keeping("P(X == Other) > 0"),
            keeping("P(X == (1, 0, c)) == 0"),
            keeping("ancillary(X)"),
            keeping("sufficient(1, (X, X))"),
            keeping("sufficient(1, if Coin == 1 then X else Other)"),
            keeping("P(S[1] == 0) > 0", "S ~ iid(N, 2)", listed=1),
            keeping("E(sum(S)) > 0", "S ~ iid(N > 0, 2)", listed=1),
            keeping("E(sum(S)) > 0", "S ~ iid({c: 1/2, 1: 1/2}, 2)"),
            keeping("P(all(S)) == 1", "S ~ iid(if Coin == 0 then true else 1, 2)"),
            keeping("P(any(1/(1 - k) > 0 for k in X)) > 0"),
        ],
        not_kept("listed"): [keeping("sufficient(if G == 0 then 5 else G, G)", listed=1)],
        Rejected("a sample can be compared only with a tuple of plain outcomes"): [
            keeping("E(B) > 0", compared=[path]) for path in ("1", ["entries", ["sqrt", "2"]])
        ],
        Beyond("the sign of a function of a count is not established"): [keeping("P(N <= 2) > 0", listed=2)],
        Beyond("the sign of a function of a draw is not established"): [keeping("P(Z <= 1) > 0", breaks=["0"])],
        Rejected("the breaks of a continuous variable are out of order"): [
            keeping("P(Z <= 1) > 0", breaks=breaks) for breaks in (["1", "0"], ["1", "1"])
        ],
        Beyond("a quantity varies among outcomes that are not listed"): [
            keeping("E(N) > 0", listed=3),
            keeping("ancillary(S)", "S ~ bernoulli(1/(N + 1))", listed=1),
            keeping("E(len(S)) > 0", "S ~ sequential(N, (s) -> 1/(s[1] + 1), 2)", path=True),
        ],
        Beyond("an expression may be undefined at outcomes that are not listed"): [keeping("E(1/N) > 0", listed=1)],
        Undefined("something else stands where a number, a label or a tuple is needed"): [
            keeping("E(len(S)) == 2", "S ~ iid(if Coin == 0 then oo else 1, 2)")
        ],
    }
)
def test_too_little_is_kept(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Rejected("a region of lengths is empty"): [region(ends, "-1", "1") for ends in ([0, 3], [3, 3], [4, 3])],
        Rejected("the rule may stop within a region"): [
            region([2, 5], "2", "3"),
            region([2, 5], "-1", "1", "W ~ sequential(bernoulli(1/2), (s) -> 1/2, 6)"),
            region([2, 5], "-1", "2"),
        ],
        Beyond("a stopping rule is undefined after some draws, which may be impossible"): [
            Attempt("E(len(W)) > 0", "W ~ sequential(bernoulli(1/2), (s) -> 1/sum(s), 3)"),
            region([2, 5], "-1", "1", "W ~ sequential(bernoulli(1/2), (s) -> 1/0 > 0, 6)"),
        ],
        Undefined("a probability is outside [0, 1]"): [
            keeping("E(len(W)) > 0", "W ~ sequential(bernoulli(1/2), (s) -> 2, 3)", path=True)
        ],
    }
)
def test_a_wrong_region_or_rule(attempt, error):
    attempt.assert_refused(error)


@successes(
    keeping("E(X[2]) == p", first=2),
    keeping("E(X[2]) == p", last=2),
    keeping("E(max(D)) == 22/9", counts=True),
    keeping("P(X == (1, 0, 0)) == p*(1 - p)^2", compared=[["entries", "1", "0", "0"]]),
    keeping("P(X == Other) == (p^2 + (1 - p)^2)^3", path=True),
    keeping("P(N <= 2) == 5/2*exp(-1)", listed=3),
    keeping("P(Z <= 1) == Phi(1)", breaks=["0", "1"]),
    keeping("sufficient(sum(X), X)"),
    Attempt("sufficient(G, G)", draws={}, exponential_family={}),
    region([2, 5], "-1", "1"),
)
def test_enough_is_kept(attempt):
    attempt.assert_accepted()
