"""Evidence in arbitrary experiments, invariants and stated principles: what the kernel accepts, and what it refuses."""

from kernel.forging import Attempt, fields_of, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected, Unreadable

ARBITRARY = """
Known ~ arbitrary()
A, A2 ~ arbitrary(p)
C ~ arbitrary(p)
outcome a, b of A
outcome d of C
outcome k of Known
constant r in reals
constant most in {1..oo}
function g(v)
function h(v)
function report(v, time)
function stop(path) in [0, 1]
function sometimes(path) in (0, 1)
function informed(path, value) in [0, 1]
let alike = proportional(P(A == a), P(C == d))
Fair ~ mixture((1/2, A), (1/2, C))
Biased ~ mixture((c, A), (1 - c, C))
Loaded ~ mixture((p, A), (1 - p, C))
Given ~ given(A, h(A) == h(a))
Stopped ~ sequential(A, stop, most)
Unruly ~ sequential(A, g, most)
Informed ~ sequential(A, (path) -> informed(path, p), most)
Trials ~ sequential(bernoulli(p), stop, 4)
Mild ~ sequential(bernoulli(p), sometimes, 4)
outcome m of report(A, d)
outcome s of Stopped
outcome i of Informed
outcome z of Unruly
Planned ~ iid(A2, len(s))
AsLong ~ iid(A, len(i))
Sized ~ iid(A, most)
let seen = report(a, d)
let noninformative = noninformative_censoring(report(A, C), seen, A, C)
principle equal: Ev(A, a) == Ev(A, b) where always(P(A == a) == P(A == b))
principle anything: Ev(A, a) == Ev(A, b)
principle noise: Ev((A, Known), (a, k)) == Ev(A, a)
principle reduce: Ev(A, a) == Ev(g(A), g(a)) where sufficient(g(A), A)
One ~ bernoulli(p)
Half ~ bernoulli(p/2)
Third ~ bernoulli(p/3)
"""
UNLIKE = Beyond("the likelihoods are not shown to be proportional")
IMPOSSIBLE = Beyond("an observation may be impossible: declare it with `outcome`")
DURBIN, COIN, SHARE = "durbin_conditionality", ["coin", "left", ["name", "coin+"]], ["name", "share+"]
CERTAIN = [{"by": DURBIN, "to": to} for to in (["coin", "left", ["/", "1", ["name", "left+"]]], "right")]


def claim(text, **hints):
    return Attempt(text, ARBITRARY, **hints)


def step(left, right, by, where="", **hints):
    return claim(f"derive it {'where ' * bool(where)}{where}:\n    Ev({left})\n    = Ev({right}) by {by}", **hints)


def for_any_pair(by, *stops, allowed="", **others):
    hint = {"outcomes": "any", "steps": [{"by": by, "to": to} for to in (*stops, "right")], **others}
    return claim(f"Ev(A, a) == Ev(C, d) where alike by {by}{allowed}", chain=hint)


def under_durbin(coin=COIN, share=SHARE, allowed=", sufficiency", **others):
    stops = ["bridge", "left", coin, share], coin, ["bridge", coin, "right", share]
    return for_any_pair(DURBIN, *stops, allowed=allowed, **{"if_constant": CERTAIN} | others)


def unlinked(text, invariant):
    return Attempt(text, ARBITRARY, {"verdict": "refuted"}, chain={"invariant": invariant})


def with_axiom(change):
    text = "Ev(B, 0) == Ev(B, 1) by anything"
    *declarations, axiom = fields_of(text, ARBITRARY)["axioms"]
    return Attempt(text, ARBITRARY, {"axioms": [*declarations, *change(axiom)]})


@successes(
    under_durbin(),
    for_any_pair("conditionality", ["bridge", "left", "right", "1"]),
    unlinked("Ev(One, 1) == Ev(Third, 1) by weak_conditionality, equal", "primes"),
    *map(
        claim,
        [
            "Ev(C, d) == Ev(A, a) where always(P(a == A) == r*P(C == d))",
            "Ev(A, a) == Ev(C, d) where always(4*P(A == a) == P(C == d)) by weak_conditionality",
            "Ev(A, a) == Ev(C, d) where alike by weak_conditionality, mixture_conditionality",
            "Ev(A, a) == Ev(C, d) where alike by equal, mixture_conditionality",
            "Ev(A, a) == Ev(A, b) where sufficient(g(A), A) and g(a) == g(b) by sufficiency",
            "Ev(A, a) == Ev(B, 1) where proportional(P(A == a), p*(1 - p))",
            "Ev((A, Known), (a, k)) == Ev(A, a) by conditionality",
            "Ev((report(A, Known), Known), (report(a, k), k)) == Ev(report(A, k), report(a, k))",
            "Ev(Stopped, s) == Ev(Planned, s) by stopping_rule",
            "Ev(Stopped, s) == Ev(Sized, s) where len(s) == most",
            "Ev(report(A, C), m) == Ev(report(A, d), m) where noninformative_censoring(report(A, C), m, A, C)",
            "Ev(Mild, (1, 0, 1)) == Ev(X, (1, 1, 0))",
            "Ev(Trials, (1, 0)) == Ev(B, 1) where stop((1,)) < 1 and stop((1, 0)) > 0",
            "Ev(report(A, C), seen) == Ev(report(A, d), seen) where noninformative by censoring",
            "Ev(g(B), g(1)) == Ev(h(B), h(1)) where equivalent_censoring(g(B), h(B), B, B == 1)",
            "proportional(P(A == a), P(C == d)) where Ev(A, a) == Ev(C, d)",
        ],
    ),
    step("A, a", "Given, a", "conditionality", "ancillary(h(A))"),
    step("A, a", "Biased, (1, a)", "mixture_conditionality"),
    step("g(A), g(a)", "A, a", "sufficiency", "sufficient(g(A), A)"),
    step("C, d", "h(C), h(d)", "reduce", "sufficient(h(C), C)"),
)
def test_what_follows_is_accepted(attempt):
    attempt.assert_accepted()


@refusals(
    {
        UNLIKE: [
            claim("Ev(A, a) == Ev(C, d)"),
            claim("Ev(A, b) == Ev(C, d) where alike"),
            claim("Ev(A, a) == Ev(C, d) where not alike"),
            claim("Ev(A, a) == Ev(C, d) where always(P(A == a) == p*P(C == d))"),
            claim("Ev(A, a) == Ev(C, d) where proportional(P(A == a)*P(A == b), P(C == d)*P(A == b))"),
            claim("Ev(Informed, i) == Ev(AsLong, i)"),
            claim("Ev(A, a) == Ev(A, b) where sufficient(g(A), A)"),
            claim("Ev(g(A), g(a)) == Ev(h(A), h(a)) where equivalent_censoring(g(A), h(A), A, A == b)"),
            claim("Ev(report(A, Known), report(a, k)) == Ev(report(A, k), report(a, k))"),
            claim("Ev((g(A), h(A)), (g(a), h(a))) == Ev(Known, k) where ancillary(g(A)) and ancillary(h(A))"),
            step("A, a", "Loaded, (1, a)", "conditionality"),
        ],
        IMPOSSIBLE: [
            claim("Ev(A, d) == Ev(A, d)"),
            claim("Ev(Trials, (1, 0)) == Ev(B, 1)"),
            claim("Ev((A, C), (a, d)) == Ev((A, C), (a, d))"),
            claim("Ev(Stopped, s) == Ev(Sized, s)"),
            claim("Ev(Mild, (1, 0, 1, 1, 0)) == Ev(Mild, (1, 0, 1, 1, 0))"),
            step("A, a", "Given, a", "conditionality"),
        ],
        Beyond("a stopping rule may give something else than a probability: declare it in [0, 1]"): [
            claim("Ev(Unruly, z) == Ev(Unruly, z)")
        ],
        Beyond("the kernel cannot tell that log has a value whatever the arbitrary objects are"): [
            claim("Ev(log(A), log(a)) == Ev(log(A), log(a))")
        ],
        Beyond("it is not shown to be one application of weak_conditionality"): [
            step("A, a", "Biased, (1, a)", "weak_conditionality"),
            step("C, d", "Fair, (1, a)", "weak_conditionality", "alike"),
        ],
        Beyond("it is not shown to be one application of durbin_conditionality"): [
            step("A, a", "Fair, (1, a)", DURBIN)
        ],
        Beyond("it is not shown to be one application of sufficiency"): [step("A, a", "C, d", "sufficiency", "alike")],
        Beyond("it is not shown to be one application of equal"): [
            step("Fair, (1, a)", "Fair, (2, d)", "equal", "alike")
        ],
        Rejected("a coin in a chain is not fair"): [
            for_any_pair("weak_conditionality", ["bridge", "left", "left", "1/2"])
        ],
        Rejected("one experiment of a step is no part of the other"): [for_any_pair("conditionality", "left")],
        Beyond("an ancillary event may part outcomes that are proportional"): [
            under_durbin(share="1/2", coin=["coin", "left", "1/2"]),
            under_durbin(share="1"),
            under_durbin(if_constant=[{"by": DURBIN, "to": to} for to in (["mixture", 1], "left", "right")]),
            for_any_pair(DURBIN, ["bridge", "left", COIN, SHARE], COIN, ["bridge", COIN, "right", SHARE]),
        ],
        Rejected("a step uses a principle that is not allowed"): [under_durbin(allowed="")],
        Rejected("the steps have every prime factor of the ratio of the likelihoods"): [
            unlinked("Ev(One, 1) == Ev(Half, 1) by weak_conditionality", "primes")
        ],
        Beyond("a step, or the whole chain, changes the likelihood by a factor that is not a given fraction"): [
            unlinked("Ev(One, 1) == Ev(Third, 1) by weak_conditionality, mixture_conditionality", "primes")
        ],
        Beyond("no chain was found, and a principle may link likelihoods that are not proportional"): [
            unlinked("Ev(One, 1) == Ev(Third, 1) by weak_conditionality, anything", "primes"),
            unlinked("Ev(One, 1) == Ev(One, 0) by noise", "primes"),
        ],
        Rejected("a chain needs steps"): [
            unlinked("Ev(One, 1) == Ev(Half, 1) by mixture_conditionality, sufficiency", "component")
        ],
        Rejected("the innermost components are the same"): [
            unlinked("Ev(One, 1) == Ev(1 - One, 0) by mixture_conditionality", "component")
        ],
        Rejected("the classes of the two observations are alike"): [
            unlinked("Ev(One, 1) == Ev(Half, 1) by durbin_conditionality", "class")
        ],
        Beyond("the principle draws independent experiments, and those that are put for them may not be"): [
            step("(Coin, Coin), (1, 1)", "Coin, 1", "noise")
        ],
        Beyond("what is put for Known has another parameter, or is not drawn like its twin"): [
            step("(B, One), (1, 1)", "B, 1", "noise")
        ],
        Beyond("nothing that is free of parameters was found for g"): [
            step(
                "B, 1",
                "B + 1, 2",
                "reduce",
                application={"objects": {"g": ["function", ["local", "v"], ["name", "p"]]}},
            )
        ],
        Rejected("a step declares a name that a principle uses"): [
            step("B, 1", "B, 2", "anything", application={"variables": {"A": ["bernoulli", "1"]}})
        ],
        Unreadable("a principle is malformed, or repeats a name"): [
            with_axiom(lambda axiom: [axiom, axiom]),
            with_axiom(lambda axiom: [["principle", "sufficiency", *axiom[2:]]]),
        ],
        Unreadable("a principle equates two Ev terms, under a condition that equates none"): [
            with_axiom(lambda axiom: [[*axiom[:2], "1", *axiom[3:]]])
        ],
    }
)
def test_what_does_not_follow_is_refused(attempt, error):
    attempt.assert_refused(error)
