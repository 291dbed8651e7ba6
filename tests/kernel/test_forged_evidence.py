"""Wrong chains of evidence and wrong statistics, and right ones of the same form."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected, Undefined

EXPERIMENTS = """
One ~ bernoulli(p)
Half ~ {0: 1 - p/2, 1: p/2}
Split ~ {0: 1 - p, 1: p/2, 2: p/2}
Uneven ~ {0: 1 - p, 1: p/4, 2: 3*p/4}
Mixed ~ mixture((1/2, One), (1/2, Coin))
Third ~ mixture((1/3, One), (2/3, Coin))
Twice ~ mixture((1/2, One), (1/2, One))
Inverse ~ sequential(bernoulli(p), (s) -> count(s, 0) == 2, 4)
Peeking ~ sequential(bernoulli(p), (s) -> p, 4)
Copy ~ iid(One, 3)
L ~ uniform({1, 2})
"""
BIRNBAUM = [("weak_conditionality", ["mixture", 1]), ("sufficiency", ["mixture", 2]), ("weak_conditionality", "right")]
UNLISTED = Beyond("the step depends on outcomes that are not listed singly")


def chain(claim, *steps, model="", outcomes="all", variables=None, **hints):
    """A step is a principle and where it leads. The claim allows the principles that are used, unless it names any."""
    principles = "" if " by " in claim else f" by {', '.join(dict.fromkeys(by for by, _ in steps))}"
    hint = {"outcomes": outcomes, "steps": [{"by": by, "to": to} for by, to in steps], "variables": variables or {}}
    return Attempt(claim + principles, EXPERIMENTS + model, chain=hint, **hints)


def direct(claim, principle, **options):
    return chain(claim, (principle, "right"), **options)


def through(middle, **options):
    return chain("Ev(One, 1) == Ev(Half, 1)", ("likelihood", middle), ("likelihood", "right"), **options)


def named(variable, outcome):
    return ["named", ["Ev", ["name", variable], outcome]]


def merging(claim, *images, **options):
    pairs = [[str(outcome), image] for outcome, image in enumerate(images)]
    return direct(claim, "sufficiency", merger={"of": "left", "statistic": pairs}, **options)


def unlinked(left, right, by="sufficiency", model=""):
    """To refute an equality with a hint that has no steps."""
    return Attempt(f"Ev({left}) == Ev({right}) by {by}", EXPERIMENTS + model, {"verdict": "refuted"}, chain={})


@refusals(
    {
        Rejected("a chain needs steps"): [unlinked("One, 1", "Half, 1", "sufficiency, conditionality")],
        Rejected("the minimal sufficient reductions are the same"): [unlinked("Split, 1", "One, 1")],
        Rejected("the chain does not end at the right side"): [
            chain("Ev(One, 1) == Ev(Half, 1) by sufficiency"),
            chain("Ev(One, 1) == Ev(Half, 1)", ("sufficiency", named("One", "1"))),
        ],
        Rejected("a step uses a principle that is not allowed"): [
            direct("Ev(One, 1) == Ev(Half, 1) by sufficiency", "likelihood")
        ],
        Rejected("a chain stops at a likelihood that is not proportional to the others"): [through(named("One", "0"))],
        Rejected("an experiment of the chain is faulty: an observation is impossible"): [through(named("One", "2"))],
        Rejected("an experiment of the chain is faulty: the declaration of 'One' is malformed, or repeats a name"): [
            through("left", variables={"One": ["bernoulli", "1"]})
        ],
        Beyond("a chain passes through an experiment that the kernel does not know"): [
            through(named("New", "1"), variables={"New": ["cauchy", "1"]})
        ],
        Beyond("evidence is only equated with evidence"): [
            through(["named", "1"]),
            through(named("One", ["name", "Half"])),
        ],
        Beyond("a parameter is set around evidence, which ranges over it"): [
            through(["named", ["at", ["Ev", ["name", "One"], "1"], ["name", "p"], "1/2"]])
        ],
        Beyond("a chain passes through an experiment with other parameters"): [
            chain(
                "Ev(One, 1) == Ev(Half, 1) where q > 0",
                ("likelihood", named("New", "1")),
                ("likelihood", "right"),
                variables={"New": ["bernoulli", ["name", "q"]]},
            )
        ],
        Rejected("a chain names an experiment that the kernel cannot build"): [through(["mixture", 3]), through(None)],
        Rejected("a share in a chain would make a probability negative"): [
            through(["coin", "left", "0"]),
            through(["coin", "left", "2"]),
            through(["bridge", "left", "right", "2"]),
        ],
        Rejected("this principle links only experiments that are named"): [
            chain("Ev(One, 1) == Ev(Half, 1)", ("stopping_rule", "left"), ("censoring", "right"))
        ],
        Rejected("a step of the chain fails its side condition"): [
            direct("Ev(One, 1) == Ev(Half, 1)", "conditionality"),
            direct("Ev(One, 1) == Ev(Half, 1)", "sufficiency"),
            direct("Ev(Third, (1, 1)) == Ev(One, 1)", "weak_conditionality"),
            direct("Ev(Twice, (1, 1)) == Ev(One, 1)", "durbin_conditionality"),
            direct("Ev(B + L, 3) == Ev(B + L, 3)", "censoring"),
            direct("Ev(Peeking, (1, 1)) == Ev(Peeking, (1, 1))", "stopping_rule"),
        ],
        UNLISTED: [
            direct("Ev(One, 1) == Ev(Half, 1)", "conditionality", outcomes="observed"),
            direct('Ev(Open, "x") == Ev(One, 1)', "conditionality"),
            direct(
                'Ev(S, (1, "x")) == Ev(Open, "x")',
                "durbin_conditionality",
                model="S ~ mixture((1/2, Open), (1/2, {0: 1 - p, 1: p}))",
            ),
            direct(
                "Ev(S, (1, 1)) == Ev(One, 1)",
                "durbin_conditionality",
                model="R ~ {0: 1/3, ...}\nS ~ mixture((1/2, One), (1/2, R))",
            ),
            direct("Ev(X, (1, 0, 0)) == Ev(Copy, (1, 0, 0))", "conditionality", outcomes="counts"),
        ],
    }
)
def test_a_wrong_chain(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Rejected("a step by sufficiency needs its statistic"): [
            direct("Ev(Split, 1) == Ev(One, 1)", "sufficiency", merger={})
        ],
        Rejected("a statistic gives an outcome no value"): [
            merging("Ev(Split, 1) == Ev(One, 1)", "0", "1"),
            merging("Ev(Split, 1) == Ev(One, 1)", "0", "1", "2"),
        ],
        Rejected("the statistic does not take one observation to the other"): [
            merging("Ev(Split, 1) == Ev(Uneven, 1)", "0", "2", "1")
        ],
        Rejected("the statistic does not have the distribution of the other experiment"): [
            merging("Ev(Split, 1) == Ev(Uneven, 1)", "0", "1", "2")
        ],
        Rejected("two likelihoods in a step are not proportional"): [
            merging("Ev(Split, 1) == Ev(Half, 1)", "0", "1", "0")
        ],
        Rejected("a statistic merges outcomes that are not listed"): [
            direct(
                f"Ev({left}) == Ev({right})",
                "sufficiency",
                merger={"of": "left", "statistic": pairs},
            )
            for left, right, pairs in (
                ('Open, "x"', "One, 1", [[["label", "x"], "1"], [["unlisted", 0], "0"]]),
                ("One, 1", 'Open, "x"', [["1", ["label", "x"]], ["0", ["unlisted", 0]]]),
            )
        ],
    }
)
def test_a_wrong_statistic(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Beyond("the kernel's stopping rule principle needs both sides declared by iid, sequential or process"): [
            direct("Ev(One, 1) == Ev(Half, 1)", "stopping_rule"),
            direct("Ev(S, (1,)) == Ev(S, (1,))", "stopping_rule", model="S ~ iid(bernoulli(p), L)"),
        ],
        Beyond("the draws on the two sides are not the same as they stand"): [
            direct("Ev(X, (1, 0, 0)) == Ev(X, (0, 0, 1))", "stopping_rule"),
            direct("Ev(X, (1, 1, 1)) == Ev(S, (1, 1, 1))", "stopping_rule", model="S ~ iid(Half, 3)"),
        ],
        Beyond("the kernel cannot compare the distributions of the draws"): [
            direct("Ev(S, (1,)) == Ev(S, (1,))", "stopping_rule", model="S ~ iid({1: p, ...}, 1)")
        ],
        Beyond("a stopping rule is not defined along the path at every parameter value"): [
            direct(
                "Ev(S, (1,)) == Ev(S, (1,))",
                "stopping_rule",
                model="S ~ sequential(bernoulli(t), (s) -> s[1] == 0 or 1/t > 0, 2)",
            )
        ],
        Beyond("the two sides do not censor one variable"): [
            direct("Ev(One, 1) == Ev(Half, 1)", "censoring"),
            direct("(Ev(One >= n, true); n = 1) == (Ev(One >= n - 1, true); n = 2)", "censoring"),
        ],
        Beyond("the censoring may depend on what it censors"): [
            direct("Ev(S*Coin, 1) == Ev(S, 1)", "censoring", model="S ~ bernoulli(p*(1 + Coin)/2)")
        ],
        Beyond("the two reports leave different values"): [
            direct("Ev(Split, 1) == Ev(Split, 2)", "censoring"),
            direct("Ev(Split, 1) == Ev(Split > 0, true)", "censoring"),
            direct("Ev(Split > 0, true) == Ev(Split, 1)", "censoring"),
        ],
        Undefined("an observation is impossible"): ["Ev(B, 3) == Ev(B, 1)", "Ev(B, 1) == Ev(B, 3)"],
        Undefined("a constant is set to a value that involves a parameter"): ["(Ev(B + c, 1); c = p) == Ev(B, 1)"],
        Beyond("the parameter space depends on a constant that the two sides set differently"): [
            Attempt("(Ev(S, 1); c = 1/2) == (Ev(S, 1); c = 1/3)", "parameter s in (0, c)\nS ~ bernoulli(s)")
        ],
    }
)
def test_a_principle_that_does_not_apply(attempt, error):
    attempt.assert_refused(error)


@successes(
    chain("Ev(One, 1) == Ev(Half, 1)", *BIRNBAUM),
    chain('Ev(Open, "x") == Ev(Half, 1)', *BIRNBAUM, outcomes="observed"),
    through(named("New", "1"), variables={"New": ["bernoulli", ["name", "p"]]}),
    through(["coin", "left", "1"]),
    through(["bridge", "left", ["reduced", "right"], "1"]),
    direct("Ev(Mixed, (1, 1)) == Ev(One, 1)", "weak_conditionality"),
    direct("Ev(Third, (1, 1)) == Ev(One, 1)", "conditionality"),
    direct("Ev(Third, (1, 1)) == Ev(One, 1)", "durbin_conditionality"),
    direct("Ev(X, (1, 0, 0)) == Ev(Inverse, (1, 0, 0))", "stopping_rule"),
    direct("Ev((min(B, L), B <= L), (1, false)) == Ev(B, 2)", "censoring"),
    direct("Ev(X, (1, 0, 0)) == Ev(Copy, (1, 0, 0))", "conditionality"),
    direct(
        "Ev(S, (1, 0)) == Ev(R, (1, 0))",
        "stopping_rule",
        model="S ~ iid(G, 2)\nR ~ sequential(G, (s) -> s[1] > 0 and len(s) == 2, 3)",
    ),
    merging("Ev(Split, 1) == Ev(One, 1)", "0", "1", "1"),
    direct("Ev(X, (1, 1, 1)) == Ev(sum(X), 3)", "sufficiency", outcomes="counts"),
    direct('Ev((Open, Coin), ("x", 0)) == Ev(Open, "x")', "sufficiency"),
    unlinked("One, 1", "Half, 1"),
    Attempt(
        "derive it:\n    Ev(Mixed, (1, 1))\n    = Ev(One, 1) by weak_conditionality",
        EXPERIMENTS,
        application={"outcomes": "all"},
    ),
)
def test_a_right_chain(attempt):
    attempt.assert_accepted()


@refusals(
    {
        UNLISTED: [
            Attempt(
                "derive it:\n    Ev(Mixed, (1, 1))\n    = Ev(One, 1) by weak_conditionality",
                EXPERIMENTS,
                {"verdict": "refuted", "step": 1},
                application={"outcomes": "observed"},
            )
        ]
    }
)
def test_a_short_listing_does_not_refute_a_true_step(attempt, error):
    attempt.assert_refused(error)
