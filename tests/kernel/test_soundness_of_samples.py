"""False and undefined statements about samples of any size, where a variable stands for a part of a formula."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Contradicted

SAMPLES = """
parameter rate in (0, oo)
constant m in {2..oo}
Coins ~ iid(bernoulli(1/2), m)
Counts ~ iid(poisson(1), m)
Rates ~ iid(poisson(rate), m)
Waits ~ iid(geometric(1/2), m)
Wait ~ geometric(1/2)
let never(s) = false
Flips ~ sequential(bernoulli(1/2), never, m)
"""


def about(*claims, **hints):
    return [Attempt(claim, SAMPLES, **hints) for claim in claims]


@successes(
    *about(
        "E(sum(sum(v*w for v in Counts) for w in Counts)) == m^2 + m",
        "E(sum(sum(v*(-1)^w for v in Coins) for w in Counts)) == m^2*exp(-2)/2",
        "E(sum(sum(v*i for v in Coins) for i in {1..m})) == m^2*(m + 1)/4",
        "E(sum(sum(Coins[j]*i for j in {1..m}) for i in {1..m})) == m^2*(m + 1)/4",
        "E(sum((5/4)^v for v in Waits)*sum(2*v - 1 for v in Coins)) == 0",
    )
)
def test_an_inner_sum_may_involve_the_draw_or_the_position_of_an_outer_one(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Contradicted("the claim is false at an allowed value"): about(
            "E(sum(sum(v*(-1)^w for v in Counts) for w in Counts))^2 == m^4",
            "E(sum(sum(v*(-1)^w for v in Coins) for w in Counts))^2 == m^4/4",
            "E(sum(sum(v*(-1)^i for v in Coins) for i in {1..m}))^2 == m^4/4",
        ),
        Beyond("a statistic is not shown to be a function of the minimal sufficient one"): about(
            "umvue(sum(Rates) + sum((if i <= m then (2*i - m - 1)*Rates[i] else 0) for i in {1..oo}), Rates)",
            "umvue(sum(Rates)*product(2^(j*sum(j*v^2 for v in Rates)) for j in {-m..m}), Rates)",
            exponential_family={"applies": True},
        ),
    }
)
def test_a_variable_does_not_hide_what_an_outer_sum_runs_over(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Beyond("a series does not converge absolutely"): [
            *about(
                "E(sum(3^v for v in Waits)*sum(2*v - 1 for v in Coins)) == 0",
                "E(sum(3^Wait*(2*v - 1) for v in Coins)) == 0",
            ),
            *about(
                "E(sum(3^Wait*(2*v - 1) for v in Flips)) == 0",
                one_step={"ranges": [["interval", "()", "-oo", "oo"]], "V": ["name", "x1+"]},
            ),
        ],
        Beyond("a quantity varies among outcomes that are not listed"): about(
            "E(sum(3^Waits[i]*(Waits[i + 1] - 1) for i in {1..m - 1})) == 0"
        ),
        Beyond("the kernel sums only from a first number, and one variable at a time"): about(
            "E(sum(Coins[1] - Coins[2] for j in {-oo..0})) == 0"
        ),
    }
)
def test_a_factor_with_mean_zero_does_not_make_a_mean_exist(attempt, error):
    attempt.assert_refused(error)


HEAVY = """
Sign ~ uniform({-1, 1})
Cauchy ~ student_t(1)
Ratios ~ iid(fisher_f(1, 1), m)
Many ~ poisson(4^Wait)
Few ~ uniform({0..4^Wait})
HiddenMany ~ given(Many, Many >= 0)
HiddenFew ~ given(Few, Few >= 0)
Mixed ~ mixture((1/2, Many), (1/2, Few))
"""


def in_turn(*quantities):
    return [Attempt(f"E({x}) == 0", SAMPLES + HEAVY, draws={"any_length": True, "longest": 0}) for x in quantities]


@refusals(
    {
        Beyond("a quantity varies among outcomes that are not listed"): in_turn(
            "Cauchy*Sign", "Ratios[1]*(2*Coins[1] - 1)", "Cauchy*sum(2*v - 1 for v in Coins)"
        ),
        Beyond("a series does not converge absolutely"): in_turn("HiddenMany*Sign", "HiddenFew*Sign", "Mixed[2]*Sign"),
    }
)
def test_a_polynomial_in_a_draw_with_heavy_tails_may_have_no_mean(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Beyond("a quantity varies among outcomes that are not listed"): [
            Attempt("E(1/S*(2*Coin - 1)) == 0", "S ~ uniform([0, 1])", draws={}),
        ],
        Beyond("the sign of a function of an unlisted outcome is not established"): [
            Attempt("E(S*(2*Coin - 1)) == 0", "S ~ {0: 1/2, ...}", draws={}),
        ],
    }
)
def test_a_pole_or_an_unlisted_outcome_may_leave_no_mean(attempt, error):
    attempt.assert_refused(error)
