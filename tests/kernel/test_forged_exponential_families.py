"""Theorems on exponential families, asked for where one of their hypotheses fails."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected

MODEL = """
parameter rate in (0, oo)
parameter top in {1..oo}
constant m in {2..oo}
Y ~ binomial(m, p)
Squared ~ binomial(m, p^2)
Closed ~ binomial(2, q)
Hits ~ poisson(rate)
Coins ~ iid(bernoulli(p), m)
Counts ~ iid(poisson(rate), m)
"""
TOTAL = ["local", "total+1"]
NOT_DETERMINED = Beyond("a statistic is not shown to determine the minimal sufficient one")
NOT_REDUCED = Beyond("a statistic is not shown to be a function of the minimal sufficient one")


def theorem(claim, law="bernoulli(p)", pair=None, **hints):
    """S has this law."""
    return Attempt(claim, f"{MODEL}S ~ {law}", exponential_family={"applies": True, "pair": pair}, **hints)


def complete(law, where="true"):
    return theorem(f"complete(S) where {where}", law)


@refusals(
    {
        Beyond("the kernel's theorems for any size need S to be drawn independently"): [complete("binomial(B, p)")],
        Beyond("a distribution lists an outcome twice"): [complete("iid({1: p, 2 - 1: 1 - p}, m)")],
        Beyond("the score of S is not linear in its outcome"): [complete("negative_binomial(rate, 1/2)")],
        Beyond("the sign of a function of p is not established"): [complete("poisson((2*p - 1)^2)")],
        Beyond("the score is not a function of totals with rational weights"): [
            complete("binomial(m, 1/2 + 0*p)"),
            theorem("complete((Y, S))", "poisson(p^c)"),
        ],
        Beyond("the kernel's theorems for any size need a model that is continuous on one region"): [
            complete("binomial(m, p)", "p < 1/2 or p == 3/4"),
            complete("iid(bernoulli(q), if q == 0 then 1 else 2)"),
        ],
        Beyond("the kernel takes limits only of rational functions"): [complete("binomial(m, exp(-q)/2)")],
        Beyond("a statistic may be undefined: an empty sample has no greatest or least draw"): [
            theorem("sufficient((sum(S), max(S)), S)", "iid(poisson(rate), 0)")
        ],
        Beyond(
            "the kernel's theorems for any size need uniform draws from a range whose upper end alone moves, by 1"
        ): [
            complete("if m > 0 then subsets({1..top}, 1) else uniform({1..top})"),
            complete("uniform({1, top + 1})"),
            complete("iid(uniform({1..top}), 0)"),
            complete("uniform({(if top == 1 then 1 else 0)..top})"),
            complete("uniform({1..top})", "top != 3"),
        ],
    }
)
def test_a_model_that_is_not_covered(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        NOT_DETERMINED: [theorem("minimal_sufficient(1, Y)"), theorem('sufficient("a", Y)')],
        NOT_REDUCED: [theorem("P(rao_blackwell(Coins[1], (Coins[1], sum(Coins))) == mean(Coins)) == 1")],
        Beyond("the totals of the exponential family are not shown to be minimal"): [
            theorem("minimal_sufficient((Y, S), (Y, S))", "poisson(exp(exp(p)))")
        ],
        Beyond("the exponential family is not shown to have full rank"): [
            theorem("P(rao_blackwell(Y, (Y, Squared)) == Y) == 1"),
            theorem("P(unbiased_estimator(p, (Y, Squared)) == Y/m) == 1"),
        ],
        Beyond("a quantity varies among outcomes that are not listed"): [
            theorem("umvue(2^G, G) where p > 1/2"),
            theorem("not umvue(S[1] + 2^sum(S), S) where p < 1/2", "iid(geometric(p), 2)", [[[0, 1]], [[1, 0]]]),
            theorem(
                "P(unbiased_estimator(p/(2*p - 1), G) > 0) == 1 where p > 1/2 and p < 3/4",
                unbiased={"estimator": ["^", "2", TOTAL]},
            ),
        ],
        Rejected("an estimator may read only the totals"): [
            theorem("estimable(p, Y) and P(Coin == 0) > 0", unbiased={"estimator": estimator})
            for estimator in (["name", "Coin"], ["sup", ["name", "p"]], ["no_such_word", "1"])
        ],
        Beyond("the kernel's theorems for any size take no range, and no random target"): [
            theorem("estimable(p, Y, [0, 1/2])"),
            theorem("P(unbiased_estimator(p + Y, Y) == Y/m) == 1"),
        ],
        Rejected("an outcome has too many draws"): [
            theorem("not sufficient(S[1], S)", "iid(bernoulli(p), 1)", [[[0, 0]], [[0, 1]]])
        ],
        Rejected("an outcome is impossible"): [theorem("not sufficient(1, Y)", pair=[[[]], [[0]]])],
        Beyond("a statistic may be undefined: something else stands where a number, a label or a tuple is needed"): [
            theorem("not sufficient(if sum(Coins) == m then {1, 2} else Coins[1], Coins)", pair=[[[0, 0]], [[0, 1]]])
        ],
    }
)
def test_an_estimation_that_is_not_covered(attempt, error):
    attempt.assert_refused(error)


def bayes(loss="loss", actions="reals", prior="beta(1, 1)"):
    return theorem(f"P(bayes_rule(Y, {loss}, {prior}, {actions}) >= 0) == 1")


def information(claim):
    return Attempt(claim, MODEL)


@refusals(
    {
        Beyond("this theorem for any size needs one parameter"): [information("fisher_information((Y, Hits)) > 0")],
        NOT_DETERMINED: [information("fisher_information(Y > 0) == m/(p*(1 - p))")],
        Beyond("this theorem for any size needs a value of q inside its interval"): [
            information(f"(fisher_information(Closed); q = {end}) > 0") for end in (0, 1)
        ],
        Beyond("the likelihood ratio is not monotone in one total"): [
            theorem("most_powerful(Y > 0, (Y, Squared), p == 1/4, p == 1/2)")
        ],
        Beyond("this theorem for any size needs an interval of actions, and a loss that is not random"): [
            bayes(loss="(a) -> (a - p - Y)^2"),
            bayes(actions="[0, 1 + Y]"),
            bayes(actions="{0, 1}"),
            bayes(actions="[1, 1]"),
        ],
        Beyond("this theorem for any size needs a loss that is quadratic in the action"): [bayes("(a) -> (a - p)^4")],
        Beyond("this theorem for any size needs a beta or gamma prior"): [bayes(prior="{1/2: 1}")],
        Beyond("an integral against an improper prior diverges"): [bayes("(a) -> (a - 1/p)^2", prior="beta(2, 1)")],
        Beyond("the posterior loss is not least at a stationary point"): [
            bayes("(a) -> -loss(a)"),
            bayes(actions="[2, 3]"),
        ],
        Beyond("a rule may take a value outside the actions"): [
            theorem("admissible((Y + 1)/(m + 2), Y, loss, [2, 3])")
        ],
        Beyond("this theorem for any size needs finitely many outcomes"): [
            theorem("admissible(2/(G + 3), G, loss, reals)", conjugate={"prior": {"beta": ["1", "1"]}})
        ],
    }
)
def test_a_decision_that_is_not_covered(attempt, error):
    attempt.assert_refused(error)


@successes(
    theorem('sufficient("a", S)', "binomial(0, p)"),
    theorem("minimal_sufficient(S, S)", "poisson(exp(exp(p)))"),
)
def test_a_theorem_applies_at_the_edge_of_its_hypotheses(attempt):
    attempt.assert_accepted()
