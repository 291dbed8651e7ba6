"""Best designs and claims over many designs, beside plain enumeration."""

import json
import math
from fractions import Fraction
from functools import cache
from itertools import product
from textwrap import dedent

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import result, shown, statement

import lpsym as lp
from lpsym.cli import main
from lpsym.engine.arguments.boxes.answers import designs_of
from lpsym.engine.arguments.dispatch import Search
from lpsym.judge.certifying import verified
from lpsym.judge.decide import Judge
from lpsym.kernel.argument import following
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond
from lpsym.kernel.signs import compare
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Rejected

SMALL = """
parameter p in [0, 1]
constant m, n in {1..5}
constant a in {0..m}
constant b in {-1..m + n}
A ~ binomial(m, p)
B ~ binomial(n, p)
Second ~ binomial(if a < A < m then n else 0, p)
Varying ~ binomial(if A > a then n else 2, p)
"""
DESIGNS = [(m, n, a, b) for m, n in product(range(1, 6), repeat=2) for a in range(m + 1) for b in range(-1, m + n + 1)]
EVENTS = [
    "A > a and A + B > b",
    "A >= a or A + B > b",
    "A > a + 1 or (A >= a and A + B >= b)",
    "A == a and not A + B < b",
    "2*(A + B) > b + a",
    "A != a and A + B <= b",
    "A - B >= a - b",
    "A > a and B > b",
]
RATES = st.sampled_from([Fraction(1, 5), Fraction(1, 2), Fraction(7, 10)])


@cache
def chance(event, p, m, n, a, b):
    holds = eval(f"lambda A, B, a, b: {event}")
    pairs = ((x, y) for x in range(m + 1) for y in range(n + 1) if holds(x, y, a, b))
    top, rest = p.numerator, p.denominator - p.numerator
    total = sum(math.comb(m, x) * math.comb(n, y) * top ** (x + y) * rest ** (m + n - x - y) for x, y in pairs)
    return Fraction(total, p.denominator ** (m + n))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from(EVENTS), RATES, RATES, st.integers(1, 7), st.integers(1, 7), st.sampled_from([min, max]))
def test_the_best_designs_are_those_of_a_full_listing(event, null, other, level, power, best):
    def is_allowed(design):
        return chance(event, null, *design) <= Fraction(level, 8) and chance(event, other, *design) >= Fraction(
            power, 8
        )

    costs = {x: x[0] + x[1] * chance("A > a", null, *x) for x in DESIGNS if is_allowed(x)}
    condition = f"P({event}; p = {null}) <= {level}/8 and P({event}; p = {other}) >= {power}/8"
    cost = f"m + n*P(A > a; p = {null})"
    found = result(f"{SMALL}show it: arg{best.__name__}({cost}, m, n, a, b | {condition})")
    if not costs:
        assert found.reason.startswith("no value of m, n, a, b meets the conditions")
        return
    value = best(costs.values())
    ties = {design for design in costs if costs[design] == value}
    assert eval(str(found.value)) == (ties if len(ties) > 1 else min(ties))
    wider = SMALL.replace("{1..5}", "{1..60}")
    for relation, verdict in (("=", "proved"), ("", "refuted")):
        claim = f"{cost} {'>' if best is min else '<'}{relation} {value} where m <= 5 and n <= 5 and {condition}"
        assert result(f"{wider}claim it: {claim}").verdict == verdict


QUANTITIES = [
    *(f"P({event}; p = .3)" for event in EVENTS),
    "P(A > a; p = .5) - 2*P(A + B >= b; p = .5)*(n - 3)",
    "E(if A > a then m + n else m; p = .4)",
    "P(A + (if A > a then B else 0) > b; p = .3)",
    "P(A + Second > b; p = .3)",
    "P(A + Varying > b; p = .3)",
    "cdf(binomial(m + n, 1/2), b)",
    "cdf(poisson(m/2), a + n - 2)",
    "cdf(hypergeometric(m + n + 3, m + 2, n), a)",
    "P(A >= a; p = n/5)",
    "P(B >= a; n = m, p = .5)",
    "min(m, b)/n + floor(b/2) - abs(a - 2) + (b - 3)^2",
    "sum(P(A == k; p = .2)*P(B > b - k; p = .2) for k in {a..m})",
    "min(k for k in {0..m + 1} if P(A >= k; p = .3) <= .2)",
    "sup(P(A > a) | p <= .4)",
]


@pytest.mark.parametrize("quantity", QUANTITIES)
@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.sampled_from(DESIGNS), st.lists(st.integers(0, 2), min_size=8, max_size=8))
def test_the_bounds_of_a_box_hold_at_its_points(quantity, design, margins):
    claim = read_claim(Certificate(statement(f"{SMALL}claim it: {quantity} > m + n + a + b"), "proved").fields())
    with following(Search([], math.inf)):
        designs = designs_of(claim)
        value = designs.space.allowed(dict(zip(designs.space.unknowns, design, strict=True))).number(claim.term.args[0])
        bound = designs.bounds.defined(lambda: designs.scope.number(claim.term.args[0]))
        lows, highs = designs.box
        box = (
            {x: max(lows[x], own - margin) for x, own, margin in zip(designs.axes, design, margins, strict=False)},
            {x: min(highs[x], own + margin) for x, own, margin in zip(designs.axes, design, margins[4:], strict=True)},
        )
        point = (dict(zip(designs.axes, design, strict=True)),) * 2
        assert float(bound(point, 1) - bound(point, 0)) < 1e-12 or "sup" in quantity
        for each in (point, box):
            try:
                low, high = bound(each, 0), bound(each, 1)
            except Beyond:
                assert "k in" in quantity
                continue
            assert compare(low, value) <= 0 <= compare(high, value)


PLAN = """
parameter p in [0, 1]
constant n in {1..oo}
constant c in {0..n}
X ~ binomial(n, p)
let works = P(X <= c; p = .01) >= .95 and P(X <= c; p = .06) <= .1
"""
STAGES = """
use two_stage
constant n in {2..oo}
constant n1 in {1..n - 1}
constant r1 in {0..n1 - 1}
constant r in {r1..n - 1}
let works = two_stage_feasible(r1, n1, r, n, .05, .25, .05, .2)
"""
THREE_STAGES = """
parameter p in [0, 1]
constant n1, n2, n3 in {1..oo}
constant r1 in {0..n1 - 1}
constant r2 in {r1 + 1..n1 + n2 - 1}
constant r in {r2 + 1..n1 + n2 + n3 - 1}
A ~ binomial(n1, p)
B ~ binomial(n2, p)
C ~ binomial(n3, p)
let reject = A > r1 and A + B > r2 and A + B + C > r
let size = n1 + n2*P(A > r1; p = .05) + n3*P(A > r1 and A + B > r2; p = .05)
let works = P(reject; p = .05) <= .05 and P(reject; p = .25) >= .8
"""


@pytest.mark.parametrize(
    ("model", "claim"),
    [
        (PLAN, "argmin(n, n, c | works) == (110, 3)"),
        (PLAN, "argmax(n, n | P(X == 0; p = .01) >= .5) == 68"),
        (PLAN, "n >= 110 where works"),
        (STAGES, "argmin(two_stage_expected_size(r1, n1, n, .05), r1, n1, r, n | works) == (0, 9, 2, 17)"),
        (STAGES, "n >= 16 where works"),
        (THREE_STAGES, "argmin(size, n1, r1, n2, r2, n3, r | works) == (8, 0, 5, 1, 6, 2)"),
    ],
)
def test_no_larger_design_does_better(model, claim):
    found = result(f"{model}claim it: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_a_claim_in_one_name_is_refuted_at_its_least_counterexample():
    assert str(result(f"{PLAN}refute it: P(X == 0; p = .01) >= .5").witness["n"]) == "69"


def test_a_claim_that_fails_for_all_large_designs_is_refuted():
    assert result(f"{PLAN}refute it: n <= 300 where works").verdict == "refuted"


def test_ties_are_shown_and_are_an_error_in_a_claim():
    assert shown(f"{PLAN}show it: argmax(P(X == c; p = .5), n, c | n == 31)") == "{(31, 15), (31, 16)}"
    assert shown(f"{PLAN}show it: argmin(p*(1 - p), p)") == "{0, 1}"
    found = result(f"{PLAN}claim it: argmin(p*(1 - p), p) == 0")
    assert found.verdict == "error"
    assert found.reason.startswith("2 values tie (0, 1), in argmin(p*(1 - p), p): `show` lists them all")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("argmin(n, n, c | works and n < 100) == (1, 1)", "no value of n, c meets the conditions"),
        ("n > 0 where works and n < 100", "no value of n, c is left by"),
        ("argmin(p, p | p > 0) == 0", "the least value is approached, but is reached nowhere"),
        ("argmax(min(p, 1/2), p) == 1", "a whole interval of values ties"),
    ],
)
def test_an_optimum_that_does_not_exist_is_an_error(claim, reason):
    found = result(f"{PLAN}claim it: {claim}")
    assert found.verdict == "error"
    assert reason in found.reason


@pytest.mark.parametrize(
    "claim",
    [
        # A quotient of comparisons is no polynomial in them.
        "argmin(n, n | P(1/(2 - (X > 0)) > 3/4; p = 1/2) >= .9) == 4",
        # Heir lends its own distribution, whatever Coin has been drawn as.
        "E(argmin(n, n | cdf(Heir, Coin + n - 3) >= .9)) == 7/2",
        # The odd numbers up to 11 do not end where their halves do.
        "argmin(j, j | sup(k*j | k <= 11 and mod(k, 2) == 1) >= 66) == 6",
        # A condition narrows an optimum though it holds another, or its name's range does.
        "argmax(j, j) == 8 where j <= argmin(n, n | n*n > 50)",
        "argmax(i, i) == 3 where i <= 3",
        "j + i == 8 where j == argmin((j - 3)^2, j) and i == argmin((i - j - 2)^2, i)",
    ],
)
def test_the_right_optimum_is_found(claim):
    model = """
    parameter k in {0..oo}
    constant j in {1..30}
    constant i in {1..argmin(n, n | n*n > 50)}
    Coin ~ bernoulli(1/2)
    Heir ~ binomial(Coin, 1/2)
    """
    found = result(f"{PLAN}{dedent(model)}claim it: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_a_proof_by_the_engines_own_bounds_is_labelled_and_replayed():
    found = Judge().decide(statement(f"{PLAN}claim it: min(n, 200) >= 110 where works"))
    assert (found.verdict, found.checked_by) == ("proved", "engine")
    assert verified(found.certificate, math.inf).checked_by == "engine"
    false = json.loads(found.certificate.to_json())
    false["claim"][2] = "111"
    with pytest.raises(Rejected, match=r"^a box is not ruled out$"):
        verified(Certificate.from_json(json.dumps(false)), math.inf)
    with pytest.raises(Rejected, match=r"^boxes only prove a claim about whole numbers$"):
        verified(Certificate.from_json(json.dumps(false | {"verdict": "refuted"})), math.inf)


def test_from_python():
    p, n = lp.parameter("p", "[0, 1]"), lp.constant("n", "{1..oo}")
    X = lp.binomial(n, p)
    assert lp.value(lp.argmin(n, n, given=lp.P(X > 0, p=".01") >= ".95")) == 299
    assert lp.value(lp.argmax(lp.P(X == 1), p, n=4)) == Fraction(1, 4)


def test_a_report_names_the_search(tmp_path):
    source, report = tmp_path / "plan.claims", tmp_path / "plan.md"
    source.write_text(f"{PLAN}claim a: argmin(n, n, c | works) == (110, 3)\nclaim b: P(X > 0; p = .9) > 1/2")
    assert CliRunner().invoke(main, ["report", str(source), "-o", str(report)]).exit_code == 0
    text = report.read_text(encoding="utf-8")
    assert r"\mathrm{argmin}_{n, c}" in text and "subject to" in text
    assert "every other allowed point" in text and "Bounds over the whole range show that the claim holds" in text
