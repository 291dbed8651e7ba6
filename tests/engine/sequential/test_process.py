"""Draws that depend on the past, with a horizon."""

from fractions import Fraction

import pytest
from click.testing import CliRunner
from support import as_expected, result

import lpsym as lp
from lpsym.cli import main
from lpsym.document import Fault
from lpsym.language import read_text

MODEL = """
parameter a, b in (0, 1)
let never(x) = false
let next(x) = bernoulli(if len(x) == 0 then 1/2 else if x[len(x)] == 1 then a else b)
let polya(x) = {1: (1 + sum(x))/(2 + len(x)), 0: (1 + count(x, 0))/(2 + len(x))}
let step(s) = if s[2] == 1 then bernoulli(a) else bernoulli(b)
let update(s, y) = (s[1] + y, y)
let two(s) = s[1] == 2
let trial(n) = process((0, 0), step, update, two, n)
let begun(k) = process((k, 1), step, update, two, 3)
let rows = {"dry": {"dry": a, "wet": 1 - a}, "wet": {"dry": b, "wet": 1 - b}}
let weather(s) = rows[s]
let last(s, y) = y
let either(s) = (bernoulli(a), bernoulli(b))[s + 1]
Chain ~ sequential(next, never, 3)
Urn ~ sequential(polya, never, 5)
X ~ trial(3)
Y ~ begun(1)
Days ~ process("dry", weather, last, never, 2)
Z ~ process(0, either, last, never, 2)
Order ~ permutations({1..4})
"""


@pytest.mark.parametrize(
    ("left", "true", "false"),
    [
        ("P(Chain == (1, 0, 1))", "(1 - a)*b/2", "a*b/2"),
        ("P(sum(Urn) == 2)", "1/6", "5/16"),
        ("P(state(X) == (2, 1))", "a*b + (1 - b)*b*a + b*(1 - a)*b", "a*b"),
        ("E(len(X))", "3 - a*b", "3"),
        ("P(state(Y)[1] == 1)", "(1 - a)*(1 - b)^2", "(1 - b)^3"),
        ('P(state(Days) == "dry")', "a^2 + (1 - a)*b", "a"),
        ("E(state(Z))", "a*b + (1 - a)*a", "a"),
        ("P(all(Order[i] != i for i in {1..4}))", "3/8", "1/3"),
        ("P(stops(X))", "1", "a"),
    ],
)
def test_the_words_have_their_meaning_in_the_engine_and_the_kernel(left, true, false):
    for right, verdict in ((true, "proved"), (false, "refuted")):
        found = result(f"{MODEL}claim c: {left} == {right}")
        assert (found.verdict, found.checked_by) == (verdict, "kernel"), found.reason


LONG = """
parameter p in (0, 1)
Rate ~ uniform({1/4, 1/2})
let chart(rate) = process(0, (s) -> bernoulli(rate), (s, y) -> max(0, s + 2*y - 1), (s) -> s >= 4, 30)
Low ~ chart(1/4)
High ~ chart(1/2)
let mixed = (E(len(Low)) + E(len(High)))/2
let score(x) = sum(v - p for v in x)
let dose = (10, 20, 40)
Called ~ chart(Rate)
Written ~ process(0, (s) -> bernoulli(Rate), (s, y) -> max(0, s + 2*y - 1), (s) -> s >= 4, 30)
Picked ~ if Rate == 1/4 then chart(1/4) else chart(1/2)
Doses ~ process((1, 0), (s) -> uniform({0..5}), (s, y) -> (s[1] + (y == 0), s[2] + dose[s[1]]), (s) -> s[1] == 4, 20)
Sixes ~ binomial(20, 1/6)
"""


@pytest.mark.parametrize(
    "claim",
    [
        "E(len(Called)) == mixed",
        "E(len(Written)) == mixed",
        "E(len(Picked)) == mixed",
        "Var(E(len(High) | High[1])) + E(Var(len(High) | High[1])) == Var(len(High))",
        "P((score(High); p = 1/3) > 2) == P(3*sum(High) - len(High) > 6)",
        # The update has no value in the state at which sampling stops.
        "P(state(Doses)[1] == 4) == P(Sixes >= 3)",
    ],
)
def test_paths_that_are_too_many_to_list(claim):
    found = result(f"{LONG}claim c: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel"), found.reason


def test_a_draw_with_too_many_states_is_refused_with_their_number(monkeypatch):
    monkeypatch.setattr("lpsym.engine.arguments.merging._MOST_STATES", 1000)
    found = result("Order ~ permutations({1..20})\nshow s: P(sum(Order[i] <= 3 for i in {1..9}) < 2)")
    assert found.verdict == "error" and "this needs at least 3,420 states" in found.reason


def test_a_file_may_use_the_words_as_names():
    as_expected("let state = 2\nlet process(x) = x + 1\nlet permutations = 6\nclaim c: process(state) < permutations")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("let s = E(state(Urn))", "Urn is not a variable that `process` declares, so it has no state of its own"),
        (
            "K ~ bernoulli(a)\nW ~ begun(K)\nV ~ given(W, K == 1)\nlet s = E(state(V)[1])",
            "the state of V depends on K, which `given` draws again and does not keep: write the condition after |",
        ),
        ("let s = E(state(X, 0))", "state takes a process, or a tuple with both its start and its update"),
        ("W ~ process(0, two, update, two, 3)", "two must give the next draw's distribution, and s[1] == 2 is none"),
        ("W ~ sequential(never, never, 3)", "never must give the next draw's distribution, and false is none"),
        ("W ~ process(0, step, two, two, 3)", "two takes 1 argument, but gets 2, in process(start, draw, update,"),
        ("W ~ process(0, update, update, two)", "update takes 2 arguments, but gets 1, in process(start, draw,"),
        ("W ~ process(0, bernoulli(a), update, two)", "bernoulli(a) is not a function, in process(start, draw,"),
        ("W ~ process(0, step, update)", "process cannot take 3 arguments: write process(start, draw, update,"),
        ("W ~ iid(next, 3)", "next is a function: give it its arguments"),
    ],
)
def test_misuse_is_named(line, message):
    (fault,) = [item for item in read_text(MODEL + line).items if isinstance(item, Fault)]
    assert message in str(fault)


def test_python_functions_may_give_distributions():
    a = lp.parameter("a", "(0, 1)")

    def polya(x):
        return lp.bernoulli((1 + sum(x)) / (2 + len(x)))

    @lp.function
    def step(s):
        return lp.bernoulli(a) if s == 1 else {0: Fraction(1, 2), 1: Fraction(1, 2)}

    urn = lp.sequential(polya, lambda x: False, 4)
    chain = lp.process(0, step, lambda s, y: y, lambda s: False, 2)
    assert lp.check(lp.P(lp.sum(urn) == 1) == Fraction(1, 5)).verdict == "proved"
    assert lp.check(lp.E(lp.state(chain)) == a / 2 + Fraction(1, 4)).verdict == "proved"
    assert lp.check(lp.E(lp.permutations({1, 2, 3}).entry(1)) == 3).verdict == "refuted"


def test_python_may_take_a_state_and_a_draw_apart():
    def patient(state):
        (ones, others), _ = state
        share = ones / (ones + others)
        return {(1, 1): share / 2, (1, 0): share / 2, (0, 0): 1 - share}

    def update(state, draw):
        (urn, treated), (arm, success) = state, draw
        return tuple(balls + (arm == success) * (not turn) for turn, balls in enumerate(urn)), treated + arm

    trial = lp.process(((1, 1), 0), patient, update, lambda state: False, 2)
    assert lp.check(lp.E(lp.state(trial).entry(2)) == Fraction(9, 8)).verdict == "proved"


def test_a_state_that_changes_its_shape_is_not_taken_apart():
    with pytest.raises(lp.InvalidInput, match="only if update plainly gives tuples of the same lengths as start"):
        lp.process((0,), lambda s: lp.bernoulli("1/2"), lambda s, y: (*s, y), lambda s: False, 3)


def test_a_report_writes_the_state_as_it_was_typed(tmp_path):
    (claims := tmp_path / "trial.claims").write_text(f"{MODEL}claim c: E(state(X)[1]) <= 2", encoding="utf-8")
    assert CliRunner().invoke(main, ["report", str(claims), "-o", str(report := tmp_path / "trial.md")]).exit_code == 0
    assert r"\mathrm{state}(X)_{1}" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize("heads", ["0", "len(x)"])
def test_a_fault_far_from_the_compared_path_is_an_error(heads):
    found = result(f"""
        parameter p in (0, 1)
        let next(x) = bernoulli(if len(x) >= 30 and sum(x) == {heads} then 3*p else p)
        Far ~ sequential(next, (x) -> false, 40)
        claim it: P(Far == tuple(mod(i, 2) for i in {{1..40}})) == p^20*(1 - p)^20
    """)
    assert (found.verdict, "3*p is above 1" in found.reason) == ("error", True)
