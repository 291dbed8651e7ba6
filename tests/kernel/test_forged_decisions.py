"""Wrong rules, priors, estimators, garblings and tests, and right ones of the same form."""

from kernel.forging import APPROACH, Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected


def table(*entries):
    """For the outcomes 0, 1, ..."""
    return [[str(outcome), entry] for outcome, entry in enumerate(entries)]


def rule(*actions):
    return table(*([[action, "1"]] for action in actions))


def weights(name, by_value):
    return [[{name: value}, weight] for value, weight in by_value.items()]


EVEN = weights("t", {"0": "1", "1": "1"})
TOSS = [["0", "1/2"], ["1", "1/2"]]
FLAT = {"beta": ["1", "1"]}


def admissible(given, **hint):
    return Attempt(f"{'not ' * ('better' in hint)}admissible({given}, T, wrong, {{0, 1}})", admissibility=hint)


def admissible_estimator(given, *priors):
    return Attempt(f"admissible({given}, B, loss, reals)", admissibility={"priors": list(priors)})


def bayes_rule(prior, choices):
    return Attempt(f"E(bayes_rule(T, wrong, {prior}, {{0, 1}})) >= 0", bayes_rule={"rule": choices})


@refusals(
    {
        Rejected("the chances of a rule's choices are not a distribution"): [
            admissible("T", better=table([["0", "2"], ["1", "-1"]], [["1", "1"]])),
            admissible("T", better=table([["0", "1/2"]], [["1", "1/2"]])),
            admissible("T", better=table([], [])),
        ],
        Rejected("a table leaves out an outcome"): [admissible("T", better=rule("0"))],
        Rejected("a rule makes a choice that is not open to it"): [admissible("T", better=rule("0", "2"))],
        Rejected("a rule with real actions cannot randomise"): [
            Attempt("not admissible(T, T, wrong, [0, 1])", admissibility={"better": table(TOSS, TOSS)})
        ],
        Rejected("the other rule does not dominate"): [
            admissible("T", better=rule("0", "1")),
            admissible("T", better=rule("0", "0")),
        ],
        Rejected("the rule is not Bayes for the prior"): [
            admissible("1 - T", priors=[EVEN]),
            admissible_estimator("1 - B/2", FLAT),
            Attempt("minimax(1 - T, T, wrong, {0, 1})", minimax={"prior": EVEN}),
            Attempt("minimax_risk(T, wrong, {0, 1}) == 1/2", saddle={"prior": EVEN, "minimax": table(TOSS, TOSS)}),
            bayes_rule("{0: 1/2, 1: 1/2}", rule("1", "0")),
        ],
        Rejected("a prior needs positive weights"): [
            admissible("1 - T", priors=[prior])
            for prior in ([], weights("t", {"0": "0", "1": "0"}), weights("t", {"0": "-1", "1": "-1"}))
        ],
        Rejected("the priors leave ties, and miss some parameter values"): [
            admissible("1 - T", priors=[]),
            admissible_estimator("if B == 0 then 0 else 7", [[{"p": APPROACH}, "1"]]),
            Attempt(
                "admissible(1, T, (a) -> t*a, {0, 1})",
                admissibility={"priors": [weights("t", {"0": "1"})]},
            ),
        ],
        Beyond("the kernel's beta prior is for one parameter, and has no negative shape"): [
            admissible_estimator("B/2", {"beta": ["-1", "1"]}),
            admissible_estimator("B/2", {"beta": ["1", "-1"]}),
            Attempt("admissible(B/2, (B, T), loss, reals)", admissibility={"priors": [FLAT]}),
        ],
        Rejected("a point has t outside its domain"): [admissible("T", priors=[weights("t", {"1/2": "1"})])],
        Rejected("the rule's risk exceeds the Bayes risk of the prior"): [
            Attempt("minimax(0, T, wrong, {0, 1})", minimax={"prior": weights("t", {"0": "1"})}),
            Attempt(
                "minimax_risk(T, wrong, {0, 1}) == 0",
                saddle={"prior": weights("t", {"0": "1"}), "minimax": rule("0", "0")},
            ),
        ],
        Beyond("an integral against an improper prior diverges"): [
            Attempt("minimax(B/2, B, loss, reals)", minimax={"prior": {"beta": ["0", "0"]}})
        ],
        Rejected("the given rule keeps within the bound too"): [
            Attempt("not minimax(T, T, wrong, {0, 1})", minimax={"better": rule("0", "1"), "bound": "1/4"})
        ],
        Rejected("the rule's risk exceeds the bound"): [
            Attempt("not minimax(T, T, wrong, {0, 1})", minimax={"better": rule("0", "1"), "bound": "1/5"})
        ],
        Rejected("a Bayes rule that is unique does not randomise"): [
            bayes_rule("{0: 1/4, 1: 3/4}", table(TOSS, [["1", "1"]]))
        ],
        Rejected("the Bayes rule is not unique"): [bayes_rule("{0: 1/4, 1: 3/4}", rule("0", "1"))],
    }
)
def test_a_wrong_rule_or_prior(attempt, error):
    attempt.assert_refused(error)


def contrast(claim, **by_value):
    return Attempt(f"not {claim}", estimator={"contrast": weights("t", {t[1:]: x for t, x in by_value.items()})})


@refusals(
    {
        Rejected("the estimator leaves its range"): [
            Attempt("estimable(t, T, [0, 1])", estimator={"estimator": table("-1/2", "3/2")})
        ],
        Rejected("the estimator is biased"): [
            Attempt("estimable(p^3, B)", estimator={"estimator": table("0", "0", "1")}),
            Attempt("conservatively_estimable(p, B, [0, 1])", estimator={"estimator": table("0", "0", "1")}),
        ],
        Rejected("a contrast needs weights"): [contrast("estimable(t, T)")],
        Rejected("a weight is negative"): [contrast("conservatively_estimable(t, Coin, [0, 1])", t0="-1", t1="1")],
        Rejected("the contrast does not bound the expectation of a statistic"): [contrast("estimable(t, T)", t1="1")],
        Rejected("the contrast does not rule out an estimator"): [
            contrast("estimable(t, T, [-1/2, 3/2])", t0="-1", t1="1"),
            contrast("estimable(t, T)", t0="0"),
        ],
        Beyond("a quantity has no finite limit at a state"): [
            Attempt("not estimable(1/p, B, [0, 1])", estimator={"contrast": [[{"p": APPROACH}, "1"]]})
        ],
        Rejected("the estimator is one of several, and not the best"): [
            Attempt("E(unbiased_estimator(1, Coin)) == 1", estimator={"estimator": table("0", "2")})
        ],
    }
)
def test_a_wrong_estimator_or_contrast(attempt, error):
    attempt.assert_refused(error)


ZERO_ONE = [["0", "1"], ["1", "0"]]


def less_informative(pair, losses):
    return Attempt(f"not more_informative({pair})", garbling={"prior": EVEN, "losses": losses})


@refusals(
    {
        Rejected("a garbling gives something that is not an outcome of the second experiment"): [
            Attempt("more_informative(Coin, T)", garbling={"garbling": rule("0", "2")})
        ],
        Rejected("the garbling misses the other experiment"): [
            Attempt("more_informative(Coin, T)", garbling={"garbling": rule("0", "1")}),
            Attempt("deficiency(Coin, T) == 0", garbling={"garbling": rule("0", "1")}),
            Attempt(
                "deficiency(Coin, T) == 1/4", garbling={"garbling": rule("0", "0"), "prior": EVEN, "losses": ZERO_ONE}
            ),
        ],
        Rejected("a decision problem needs actions, with losses in [0, 1]"): [
            less_informative("Coin, T", losses)
            for losses in ([["0", "2"], ["2", "0"]], [["0", "-1"], ["-1", "0"]], [[], []])
        ],
        Rejected("a step has 1 entries where 2 are needed"): [
            less_informative("Coin, T", losses) for losses in ([["0", "1"]], [["0", "1"], ["1"]])
        ],
        Rejected("the second experiment does no better in the decision problem"): [
            less_informative(pair, ZERO_ONE) for pair in ("T, Coin", "T, 1 - T")
        ],
    }
)
def test_a_wrong_garbling_or_decision_problem(attempt, error):
    attempt.assert_refused(error)


def most_powerful(test, multiplier):
    hint = {"multipliers": weights("t", {"0": multiplier})}
    return Attempt(f"most_powerful({test}, T, t == 0, t == 1)", power={}, multipliers=hint)


def beaten(test, *better, at="1"):
    return Attempt(f"not most_powerful({test}, T, t == 0, t == 1)", power={"at": {"t": at}, "better": table(*better)})


@refusals(
    {
        Rejected("a multiplier is negative"): [most_powerful("T == 0", "-1")],
        Rejected("the test falls short of the power that the multipliers allow"): [most_powerful("T == 0", "1")],
        Rejected("a chance of rejecting is not in [0, 1]"): [beaten("T == 1", "-1/3", "2")],
        Rejected("the other test has a greater size"): [beaten("T == 1", "1", "1")],
        Rejected("the other test has no more power"): [beaten("T == 1", "0", "1")],
        Rejected("a point does not meet the conditions"): [beaten("T == 1", "0", "1", at="0")],
    }
)
def test_a_wrong_multiplier_or_test(attempt, error):
    attempt.assert_refused(error)


@successes(
    admissible("T", priors=[EVEN]),
    admissible("0", priors=[weights("t", {"0": "3", "1": "1"})]),
    admissible("1 - T", better=rule("0", "1")),
    admissible("1 - T", better=table(TOSS, TOSS)),
    Attempt("not admissible(2, B, loss, reals)", admissibility={"better": rule("1", "1", "1")}),
    Attempt('admissible("a", T, (a) -> 0, {"a"})', admissibility={"priors": [EVEN]}),
    admissible_estimator("(B + 1)/4", FLAT),
    admissible_estimator("B/2", {"beta": ["0", "0"]}),
    Attempt("minimax(T, T, wrong, {0, 1})", minimax={"prior": EVEN}),
    Attempt("not minimax(0, T, wrong, {0, 1})", minimax={"better": rule("0", "1"), "bound": "1/4"}),
    Attempt("minimax_risk(T, wrong, {0, 1}) == 1/4", saddle={"prior": EVEN, "minimax": rule("0", "1")}),
    bayes_rule("{0: 1/2, 1: 1/2}", rule("0", "1")),
    Attempt("estimable(t, T)", estimator={"estimator": table("-1/2", "3/2")}),
    Attempt("E(unbiased_estimator(1, Coin)) == 1", estimator={"estimator": table("1", "1")}),
    Attempt(
        "E(unbiased_estimator(1, Coin, if Coin == 0 then {0} else [0, 5])) == 1",
        estimator={"estimator": table("0", "2")},
    ),
    Attempt("E(unbiased_estimator(1, Coin, {2*Coin})) == 1", estimator={"estimator": table("0", "2")}),
    contrast("estimable(t, Coin)", t0="-1", t1="1"),
    contrast("conservatively_estimable(t, T, [0, 1/2])", t1="1"),
    Attempt("more_informative(T, Coin)", garbling={"garbling": table(TOSS, TOSS)}),
    less_informative("Coin, T", ZERO_ONE),
    Attempt("deficiency(Coin, T) == 1/4", garbling={"garbling": rule("0", "1"), "prior": EVEN, "losses": ZERO_ONE}),
    most_powerful("T == 1", "1"),
    beaten("T == 0", "0", "1"),
)
def test_a_right_hint(attempt):
    attempt.assert_accepted()
