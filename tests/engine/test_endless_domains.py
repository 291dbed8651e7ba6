"""Domains such as {1..oo}: how they are written, and what the engine makes of their instances."""

import pytest
from support import result, statement, verdict

import lpsym as lp
from lpsym.document import Fault
from lpsym.judge import every_n
from lpsym.judge.decide import Judge
from lpsym.language import read_expression, read_text

MODEL = """
parameter p in (0, 1)
parameter N in {1..oo}
constant n in {1..oo}
constant m in {0..oo}
constant k in {1..n}
constant z in {-oo..oo}
X ~ binomial(n, p)
G ~ geometric(p)
U ~ uniform({1..N})
"""


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("{1, 2, ...}", "{1..oo}"),
        ("{-1, 0, 1, …}", "{-1..oo}"),
        ("{0..∞}", "{0..oo}"),
        ("{-oo..oo}", "{-oo..oo}"),
        ("sum(sum(1/2^j for j in {i, i + 1, ...}) for i in {1})", "sum(sum(1/2^j for j in {i..oo}) for i in {1})"),
    ],
)
def test_spellings(typed, read):
    assert str(read_expression(typed)) == read


@pytest.mark.parametrize("domain", ["{2, 4, ...}", "{1, ...}", "{1, 2, 4, ...}", '{"a", "b", ...}'])
def test_dots_guess_no_pattern(domain):
    [fault] = read_text(f"constant n in {domain}").items
    assert isinstance(fault, Fault)
    assert fault.message == "dots continue only consecutive whole numbers: write {1, 2, ...} or {1..oo}"


@pytest.mark.parametrize(
    "claim",
    [
        "E(X; n = 5) == 5*p",
        "E(X) == n*p where n <= 6",
        "E(X) == n*p where n in {3, 7}",
        "E(X) + m == n*p + m where n + m < 6",
        "z^2 <= 9 where -3 <= z <= 3",
        "k <= 7 where n == 7",
        "P(G in {2..oo}) == (1 - p)^2",
        "complete(U) where N <= 4",
        "3 in {1..oo} and 1/2 not in {1..oo} and 0 not in {1..oo} and -1 in {-oo..0}",
    ],
)
def test_the_engine_lists_what_is_set_or_bounded(claim):
    assert Judge().propose(statement(f"{MODEL}claim it: {claim}")).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        ("Var(X) < 1", {"n": "4", "p": "1/2"}),
        ("k < 3", {"n": "3", "k": "3"}),
        ("z^3 >= -8", {"z": "-3"}),
        ("n != 12 where n >= 10", {"n": "12"}),
        ("n < 3 where k == 3", {"n": "3", "k": "3"}),
    ],
)
def test_a_false_claim_is_refuted_at_its_least_instance(claim, witness):
    found = result(f"{MODEL}claim it: {claim}")
    assert (found.verdict, {name: str(value) for name, value in found.witness.items()}) == ("refuted", witness)


def test_many_instances_prove_nothing(monkeypatch):
    monkeypatch.setattr(every_n, "_MOST", 8)
    found = result(f"{MODEL}claim it: Phi_inverse(1/(n + 2)) < 0")
    assert found.verdict == "undecided"
    assert found.reason.startswith("it holds for n up to 8, but no general proof was found: ")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("claim it: E(X/(n - 1)) >= 0", "with n = 1, division by zero is undefined"),
        ("claim it: E(X; n = 0) == 0", "n = 0 is outside its domain {1..oo}"),
        ("Y ~ binomial(m - 1, p)\nclaim it: E(Y) >= 0", "-1 stands where a whole number of at least 0 is needed"),
        ("Y ~ uniform({1..oo})\nclaim it: E(Y) >= 0", "infinitely many outcomes cannot be equally likely"),
        ("claim it: 1 in {oo..3}", "a range cannot start at oo or end at -oo"),
    ],
)
def test_faults(text, reason):
    found = result(MODEL + text)
    assert found.verdict == "error"
    assert found.reason.startswith(reason)


def test_a_derivation_fails_at_its_first_step():
    assert verdict(f"{MODEL}derive it:\n    E(X)\n    < 2\n    <= 3") == "refuted"


def test_from_python():
    for domain in ("{1..oo}", "{1, 2, ...}", lp.integers(1, lp.oo)):
        n = lp.constant("n", domain)
        assert lp.check(lp.Var(lp.binomial(n, "1/2")) < 1).witness == {"n": 4}
