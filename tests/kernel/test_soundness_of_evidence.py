"""False or undefined statements about evidence and likelihoods, each beside a true one that is accepted."""

from kernel.forging import Attempt, fields_of, refusals, successes

from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Rejected, Undefined
from lpsym.kernel.printing import claims_file
from lpsym.kernel.rewriting import key

MODEL = """
A ~ arbitrary(t)
C ~ arbitrary(t)
Known ~ arbitrary()
outcome a of A
outcome d of C
outcome k, other of Known
function g(v)
function h(v, value)
function stop(path) in (0, 1)
Stopped ~ sequential(A, stop, 3)
let is_itself(v) = log(g(v)) == log(g(v))
let first(v, w) = v
let is_plainly_itself(v) = g(v) == g(v)
let slope(v) = diff(v*c, c)
Q ~ bernoulli(q)
Two ~ iid(bernoulli(p), 2)
Weighted ~ mixture((c, A), (1 - c, C))
Often ~ mixture((3/4, B), (1/4, X))
Seldom ~ mixture((1/4, B), (3/4, X))
parameter below in (0, c)
Capped ~ bernoulli(min(below, c))
Plain ~ bernoulli(below)
Quarter ~ bernoulli(min(below, 1/4))
principle noise: Ev((A, Known), (a, k)) == Ev(A, a)
principle blank: Ev(Known, k) == Ev(Known, other)
principle coin: Ev(Weighted, (1, a)) == Ev(A, a)
principle capped: Ev(Capped, 1) == Ev(Plain, 1)
"""
RARE = "assume c < u\nassume u < 1/2\n"
DURBIN, WEAK = "durbin_conditionality", "weak_conditionality"


def claim(text, **hints):
    return Attempt(text, MODEL, **hints)


def by_factors(text, where="true"):
    """Beside an equality of evidence, so that no other rule is tried."""
    return claim(f"{text} and Ev(A, a) == Ev(A, a) where {where}")


def step(left, right, by, assumptions="", **objects):
    hints = {"application": {"objects": objects}} if objects else {}
    return Attempt(f"derive it:\n    Ev({left})\n    = Ev({right}) by {by}", MODEL + assumptions, **hints)


def through_coins():
    """Fair coins lead to two outcomes, between which Durbin's step fails if the likelihood is constant."""
    first, second = ["coin", "left", "1"], ["coin", "right", "1"]
    middle = ["coin", "left", ["/", ["name", "right+"], "2"]]
    stops = [
        (WEAK, ["bridge", "left", first, "1"]),
        (WEAK, first),
        (DURBIN, ["bridge", first, middle, "1/2"]),
        (DURBIN, middle),
        (DURBIN, ["bridge", middle, second, "1/2"]),
        (DURBIN, second),
        (WEAK, ["bridge", second, "right", "1"]),
        (WEAK, "right"),
    ]
    hint = {"outcomes": "any", "steps": [{"by": by, "to": to} for by, to in stops]}
    model = "Third ~ bernoulli(1/3)\nFifth ~ bernoulli(1/5)"
    return Attempt(f"Ev(Third, 1) == Ev(Fifth, 1) by {WEAK}, {DURBIN}", model, chain=hint)


@successes(
    by_factors("proportional(P(A == 1), P(g(A) == g(1)))", "sufficient(g(A), A) and always(P(A == 1) > 0)"),
    by_factors("proportional(P(Stopped == (1,)), P(A == 1))", "always(P(A == 1) > 0)"),
    by_factors("is_plainly_itself(a)"),
    by_factors("P(A == first(a, g(a))) == P(A == a)"),
    step("(B, Coin), (1, 1)", "B, 1", "noise"),
    step("Coin, 0", "Coin, 1", "blank"),
    step("Seldom, (1, 1)", "B, 1", "coin", RARE, u="1/3"),
)
def test_the_true_neighbours_are_accepted(attempt):
    attempt.assert_accepted()


def test_sampling_with_no_horizon_must_be_said_to_stop():
    model = MODEL + "Endless ~ sequential(A, stop)\noutcome e of Endless\nPlanned ~ iid(A, len(e))"
    complaint = "sampling may never stop: give it a horizon, or add the hypothesis always(P(stops(...)) == 1)"
    Attempt("Ev(Endless, e) == Ev(Planned, e)", model).assert_refused(Beyond(complaint))
    Attempt("Ev(Endless, e) == Ev(Planned, e) where always(P(stops(Endless)) == 1)", model).run()


@refusals(
    {
        Beyond("it does not follow from the factors of the likelihoods"): [
            by_factors("proportional(P(A == t), P(g(A) == g(t)))", "sufficient(g(A), A) and always(P(A == t) > 0)"),
            by_factors("proportional(P(Stopped == (t,)), P(A == t))", "always(P(A == t) > 0)"),
        ],
        Beyond("the kernel cannot tell that log has a value whatever the arbitrary objects are"): [
            by_factors("is_itself(a)"),
            by_factors("P(A == first(a, log(g(a)))) == P(A == a)"),
        ],
        Undefined("a statistic involves a parameter"): [
            claim("proportional(P(A == a), P(h(A, t) == h(a, t))) where sufficient(h(A, t), A)"),
            claim("P(A == a) >= 0 where ancillary(A - t)"),
        ],
        Beyond("what is put for Known has another parameter, or is not drawn like its twin"): [
            step("(B, Q), (1, 1)", "B, 1", "noise"),
            step("B, 0", "B, 2", "blank"),
        ],
        Beyond("no objects were found that make this an instance of coin"): [
            step("Often, (1, 1)", "B, 1", "coin", RARE, u="7/8")
        ],
        Beyond("a parameter's domain depends on c, so nothing else can be put for it"): [
            step("Quarter, 1", "Plain, 1", "capped", c="1/4")
        ],
        Beyond("an ancillary event may part outcomes that are proportional"): [through_coins()],
        Rejected("an equality of evidence names no principle"): [
            Attempt(
                "Ev(B, 1) == Ev(Two, (1, 0))",
                MODEL,
                {"verdict": "refuted", "principles": []},
                chain={"invariant": "primes"},
            )
        ],
    }
)
def test_what_does_not_follow_is_refused(attempt, error):
    attempt.assert_refused(error)


def test_an_argument_does_not_vary_with_a_derivative_inside_the_function():
    left, right = read_claim(fields_of("slope(c) == diff(c*c, c)", MODEL)).term.args
    assert key(left) != key(right)


def test_a_step_prints_the_principles_of_its_conditions():
    text = "derive it where Ev(B, 1) == Ev(Two, (1, 0)):\n    Ev(B, 1)\n    = Ev(B, 1) by likelihood"
    printed = claims_file(read_claim(fields_of(text, MODEL) | {"principles": ["censoring"]}))
    assert "# In the conditions, evidence is equated by censoring.\nderive step1 where" in printed
