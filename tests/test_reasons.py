"""Steps of a derivation that name rules or earlier claims."""

import pytest

import lpsym as lp
from lpsym.judge import reasons
from lpsym.judge.certifying import verified, with_argument
from lpsym.judge.decide import Judge
from lpsym.language import read_text
from lpsym.language.writer import established
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided

MODEL = """
parameter p in (0, 1)
constant c in (0, oo)
X ~ arbitrary
Y ~ arbitrary
statistic d, e, T of X
statistic N of X in [0, oo)
function h(t)
function L(a) convex in a
B ~ binomial(4, p)
W ~ bernoulli(p)
Z ~ normal(0, 1)
claim total: Var(d) == E(Var(d | T)) + Var(E(d | T))
claim tail: P(N >= c) <= E(N)/c
claim wrong: E(d) >= 0
refute minus: E(d) < 0
"""


def last(step):
    item = read_text(f"{MODEL}derive it: {step}\n").items[-1]
    return item.cases[0].statement if hasattr(item, "cases") else item


def misnamed(named, rule):
    return f"it is true, but does not follow by {named}: it follows by {rule}"


@pytest.mark.parametrize(
    "step",
    [
        "E(2*d + e) = 2*E(d) + E(e) by linearity",
        "E(h(T)*d) = E(E(h(T)*d | T)) by tower = E(h(T)*E(d | T)) by known_factor",
        "E(X*Y) = E(X)*E(Y) by independence",
        "P(d > 2 and d > 1) = P(d > 2) by algebra",
        "E(d^2) >= E(d)^2 by jensen",
        "E(d^2) >= E(d)^2 by cauchy_schwarz",
        "P(abs(d - E(d)) >= c) <= Var(d)/c^2 by chebyshev",
        "Var(d + e) = E(Var(d + e | h(T))) + Var(E(d + e | h(T))) by total",
        "P(d^2 >= 2*c) <= E(d^2)/(2*c) by tail",
    ],
)
def test_a_step_follows_by_its_reason_and_the_certificate_stands_alone(step):
    saved = with_argument(Certificate(last(step), "proved"), 10).to_json()
    assert verified(Certificate.from_json(saved), 10).checked_by == "kernel"


@pytest.mark.parametrize(
    ("step", "rule"),
    [
        ("E(d) = E(E(d | T)) by linearity", "tower"),
        ("E(X*Y) = E(X)*E(Y) by tower", "independence"),
        ("E(L(d)) >= L(E(d)) by markov", "jensen"),
        ("P(N >= c) <= E(N)/c by total", "markov"),
    ],
)
def test_a_true_step_with_another_reason_is_told_the_right_one(step, rule):
    statement = last(step)
    with pytest.raises(Undecided):
        with_argument(Certificate(statement, "proved"), 10)
    assert reasons.true_otherwise(statement, statement.term.args[0]) == misnamed(step.split()[-1], rule)


@pytest.mark.parametrize(
    ("step", "verdict", "number", "reason"),
    [
        ("E(d) = E(E(d | T)) by jensen", "undecided", 1, misnamed("jensen", "tower")),
        ("E(d) = E(E(d | T)) by jensen <= E(d^2) by jensen", "refuted", 2, None),
        ("E(d) >= 0 by wrong", "refuted", 1, None),
        ("Var(e) = Var(E(e | X))/2 by total", "refuted", 1, None),
        ("E(2*B + 1) = 2*E(B) + 1 by linearity = 8*p + 1 by algebra", "proved", None, None),
        ("P(B >= 3) <= 4*p/3 by markov", "proved", None, None),
        ("E(exp(Z)) >= exp(E(Z)) by jensen", "proved", None, None),
        ("E(B*W) = E(B)*E(W) by tower", "undecided", 1, misnamed("tower", "independence")),
        ("E(B) = 4*p by jensen", "undecided", 1, misnamed("jensen", "algebra")),
    ],
)
def test_the_verdict_on_a_derivation(step, verdict, number, reason):
    result = Judge().decide(last(step))
    assert (result.verdict, result.step, result.reason or None) == (verdict, number, reason)
    if result.certificate:
        assert established(verified(Certificate.from_json(result.certificate.to_json()), 10))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("minus", "minus cannot be a lemma: name a `claim` or `derive` that has no table"),
        ("totl", "there is no reason totl: did you mean total?"),
    ],
)
def test_only_a_claim_above_is_a_lemma(name, message):
    assert last(f"E(d) = E(d) by {name}").message == message


def test_a_lemma_from_python():
    X = lp.arbitrary((), name="Source")
    d, e = lp.statistic("first", X), lp.statistic("second", X)
    lemma = lp.derive(lp.E(d**2)).ge(lp.E(d) ** 2, by="jensen")
    assert lp.check(lp.derive(lp.E((d + e) ** 2)).ge(lp.E(d + e) ** 2, by=lemma)).verdict == "proved"
