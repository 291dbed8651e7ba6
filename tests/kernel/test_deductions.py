"""Proofs about arbitrary objects: what the search finds, and what the kernel refuses."""

import json
from pathlib import Path

import pytest
from kernel.forging import Forger
from support import statement

from lpsym.judge.certifying import find_argument
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import Beyond, KernelError
from lpsym.kernel.verdicts import verify
from lpsym.language import read_file
from lpsym.statements.certificate import Certificate

CASES = [
    case
    for path in sorted((Path(__file__).parent / "general").glob("*.claims"))
    for item in read_file(path).items
    for case in getattr(item, "cases", ())
]
MODEL = """
parameter theta in {0, 1}
constant c in (0, oo)
X ~ arbitrary
statistic d, T, A of X
statistic N of X in [0, oo)
function h(t)
function L(a) convex in a
let f(x, t) = P(X == x; theta = t)
"""


def fields_of(claim):
    return Certificate(statement(f"{MODEL}claim it: {claim}"), "proved").fields()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_theorem_is_proved_and_its_certificate_replays(case):
    fields = Certificate(case.statement, "proved").fields()
    saved = json.loads(json.dumps(fields | {"argument": find_argument(fields, [])}))
    verify(read_claim(saved), read_argument(saved))


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("E(d/T) == E(d/T)", "a divisor may be zero"),
        ("E(f(X, 0)/f(X, 1); theta = 0) >= 0", "a divisor may be zero"),
        ("E(log(N)) <= E(N)", "the argument of log may be outside its domain"),
        ("E(d | T > 0) == E(d | T > 0)", "a condition may have probability zero"),
        ("E(rao_blackwell(d, T)) == E(d)", "the conditional expectation in rao_blackwell may depend on the parameters"),
        ("E(f(X, 1)/f(X, 0); theta = 0) == 1", "no deduction of it was found"),
        ("E(E(d | T)) < E(d)", "no deduction of it was found"),
        ("E(L(d)) > L(E(d)) where Var(d) > 0", "no deduction of it was found"),
        ("E(d; theta = 1) == 0 where E(d) == 0", "no deduction of it was found"),
        ("E(d; theta = 1) == 0 where always(E(d) == 0) and theta < 1", "no deduction of it was found"),
        ("independent(T, A) where complete(T) and ancillary(A)", "the definition of independent is not shown to hold"),
        ("sufficient(h(T), X) where sufficient(T, X)", "the statistic is not shown to be sufficient"),
    ],
)
def test_a_near_miss_is_not_proved(claim, reason):
    with pytest.raises(Beyond) as caught:
        find_argument(fields_of(claim), [])
    assert str(caught.value) == reason


DRAW = ["draw", "X", 0]
LAW = [["apply", "chance", "X", DRAW, "0"]]
D, T = (["apply", "value", name, DRAW] for name in "dT")
ANY = ["known", D]


def mean(body, law=LAW):
    return ["mean", law, body, [], []]


@pytest.mark.parametrize(
    ("deduction", "message"),
    [
        (["average", LAW, [], ["square", ANY]], "a deduction does not end in a contradiction"),
        (["never", D, ">", ANY], "a deduction does not end in a contradiction"),
        (["average", LAW, [T], ["square", ANY]], "an outcome may be impossible"),
        (["total", LAW, ["square", ANY]], "a sum over the outcomes has a term that is not weighted by a chance"),
        (["average", LAW * 2, [], ANY], "the draws of a law must be independent"),
        (["equal", D, D, ANY], "a fact is not an equation for the symbol"),
        (["bound", D, "low"], "a function has no such bound"),
        (["known", ["/", "1", mean(D)]], "a divisor in a step may be zero"),
        (
            ["known", ["apply", "value", ["d", ["interval", "()", "1", "1"]], DRAW]],
            "a function in a step has no values",
        ),
        (["known", mean(D, [["apply", "chance", "X", DRAW]])], "a chance has the wrong parameters"),
        (["support", ["h", 0, []], ANY, ["known", "0"], ANY], "the function is not known to have this shape"),
        (["support", 3, ANY, ["known", "0"], ANY], "the function is not known to have this shape"),
        (
            ["support", "log", ANY, ["known", "1"], ["known", ["+", D, "-1"]]],
            "a point may be outside the function's domain",
        ),
        (
            ["monotone", "exp", ANY, ["known", "0"], ["known", "1"]],
            "a fact is not about the difference of the two points",
        ),
        (["ancillary", LAW, [["apply", "chance", "X", DRAW, "1"]], D], "a quantity may not be ancillary"),
        (["notion", 0, D], "a quantity is not a function of the statistic"),
        (["notion", 0, T], "an expectation may not be 0 at every parameter value"),
        (["axiom"], "a deduction is malformed"),
    ],
)
def test_a_forged_deduction_is_refused(deduction, message):
    fields = fields_of("E(h(d); theta = 0) >= 0 where complete(T)")
    with pytest.raises(KernelError) as caught:
        verify(read_claim(fields), Forger({"inequality": {"contradiction": deduction}}))
    assert str(caught.value) == message


def test_a_forged_place_for_a_strict_gain_is_refused():
    fields = fields_of("dominates(d, d, (a) -> L(a - theta))")
    with pytest.raises(KernelError, match="a step has something else where a whole number from 0 to 0 belongs"):
        verify(read_claim(fields), Forger({"somewhere": {"like": 1}}))
