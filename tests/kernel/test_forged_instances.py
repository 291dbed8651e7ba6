"""A counterexample to a general claim counts only if its objects are of the declared kinds."""

import math

import pytest
from support import statement

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.verdicts import verify
from lpsym.language import read_expression
from lpsym.statements.certificate import Certificate, encode

MODEL = """
parameter theta in reals
constant c in (0, oo)
X ~ arbitrary
U, V ~ arbitrary()
statistic d of X
statistic phi of X in [0, 1]
statistic small of X in [0, c]
function h(t)
function L(a, t) convex in a
function up(a) strictly increasing
function bend(a) strictly concave
outcome x of X
"""
COIN = "{0: 1/2, 1: 1/2}"
FALSE = "the claim is false at an allowed value"
NOT_LISTED = "X must list numerals, with formulas in its parameters"


def fields_of(claim, **witness):
    stated = statement(MODEL + (claim if claim.startswith("derive") else f"claim it: {claim}"))
    names = {term.text: term for term in stated.declarations()}
    values = {name: encode(read_expression(text, names)) for name, text in witness.items()}
    return Certificate(stated, "refuted").fields() | {"witness": values}


def check(fields):
    verify(read_claim(fields), Search([], math.inf))


def refusal(fields):
    with pytest.raises(KernelError) as caught:
        check(fields)
    return str(caught.value)


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        ("E(X) <= 0", {"X": f"if theta == 0 then {COIN} else {{0: 1}}", "theta": "0"}),
        ("E(X) <= 0", {"X": "{0: 1/(1 + theta^2), 1: theta^2/(1 + theta^2)}", "theta": "1"}),
        ("E(small) < c", {"X": COIN, "small": "(v) -> c", "c": "1"}),
        ("h((1, 2)) == h(0)", {"h": "(t) -> if t == (1, 2) then 1 else 0"}),
        ("L(0, 1) <= L(1, 1)", {"L": "(a, t) -> if t == 1 then abs(a - t) else a^2"}),
        ("up(2) <= 2*up(1)", {"up": "(a) -> exp(a)"}),
        ("x == 0", {"X": COIN, "x": "1"}),
    ],
)
def test_a_proper_counterexample(claim, witness):
    check(fields_of(claim, **witness))
    proof = fields_of(claim, **witness) | {"verdict": "proved"}
    assert refusal(proof) == "a proof has no witness and no failing step"


@pytest.mark.parametrize(
    ("claim", "witness", "complaint"),
    [
        ("E(X) <= 1", {"X": COIN}, "the claim is true at the witness"),
        ("E(d) <= 0", {"X": COIN}, "the witness must give each arbitrary object"),
        ("E(X) <= 0", {"X": "{0: 1 - theta, 1: theta}", "theta": "1/2"}, "a probability is negative"),
        ("E(X) <= 0", {"X": "bernoulli(1/2)"}, NOT_LISTED),
        ("E(X) != theta", {"X": "{theta: 1}", "theta": "0"}, NOT_LISTED),
        ('P(X == "a") == 0', {"X": '{"a": 1}'}, NOT_LISTED),
        ("E(X; c = 1) == E(X; c = 2)", {"X": "if c == 1 then {0: 1} else {1: 1}"}, NOT_LISTED),
        (
            "ancillary(U) or theta != theta",
            {"U": "if theta == 0 then {0: 1} else {1: 1}", "theta": "0"},
            NOT_LISTED.replace("X", "U"),
        ),
        ("E(U) == E(V)", {"U": "{0: 1}", "V": "{1: 1}"}, "one line declares one distribution"),
        ("E(phi) <= 1", {"X": COIN, "phi": "(v) -> if v == 0 then 3 else 0"}, FALSE),
        ("E(phi) <= 1/4", {"X": COIN, "phi": "(v) -> v"}, FALSE),
        ("E(small) < 1", {"X": COIN, "small": "(v) -> 1", "c": "1/2"}, FALSE),
        (
            "E(d) != theta",
            {"X": COIN, "d": "(v) -> theta", "theta": "0"},
            "d must be a formula in its arguments, with no parameter",
        ),
        ("E(small; c = 1) <= 1", {"X": COIN, "small": "(v) -> 2", "c": "2"}, FALSE),
        ("E(d) == 0", {"X": COIN, "d": "1"}, "d needs a function"),
        ("E(d) == 0", {"X": COIN, "d": "theta + 1"}, "d needs a function"),
        ("h(1) == 0", {"h": "(a, t) -> 1"}, "h needs a function"),
        (
            "h(1 < 2) == 0",
            {"h": "(t) -> if t then 1 else 0"},
            "a function of the witness has a branch with no condition",
        ),
        ("h(1) == 0", {"h": "(t) -> 1/t"}, "a divisor is zero"),
        ("h(1) == 0", {"h": "(t) -> {1: 1}[t]"}, "h must be a formula in its arguments, with no parameter"),
        ("h((1, 2)) != (1, 2)", {"h": "(t) -> t"}, "something else stands where a finite number is needed"),
        ("2*L(1, 0) <= L(0, 0) + L(2, 0)", {"L": "(a, t) -> -a^2"}, FALSE),
        ("2*L(1, 0) <= L(0, 0) + L(2, 0)", {"L": "(a, t) -> min(a, 1)"}, FALSE),
        (
            "2*L(1, 0) <= L(0, 0) + L(2, 0)",
            {"L": "(a, t) -> if a == 1 then 1 else 0"},
            "L must be a formula in its arguments, with no parameter",
        ),
        ("up(0) < up(1)", {"up": "(a) -> 0"}, FALSE),
        ("up(0) < up(1)", {"up": "(a) -> max(a, 1)"}, FALSE),
        ("2*bend(1) > bend(0) + bend(2)", {"bend": "(a) -> a"}, FALSE),
        ("P(X == x) > 0", {"X": COIN, "x": "2"}, "x is set to a value outside its domain"),
        ("E(X) <= 0 where always(X <= 0)", {"X": COIN}, "the conditions leave no value"),
    ],
)
def test_a_forged_counterexample(claim, witness, complaint):
    assert refusal(fields_of(claim, **witness)) == complaint


def test_a_witness_does_not_overrule_the_row():
    fields = fields_of("c + 0*h(0) < 2", c="3", h="(t) -> 0") | {"row": {"c": "1"}}
    assert refusal(fields) == "the witness must leave alone what the row sets"


def test_a_step_is_refuted_without_its_reasons():
    fields = fields_of("derive it:\n  E(X)\n  = E(X + 1) - 1 by linearity\n  <= 0 by jensen", X=COIN)
    check(fields | {"step": 2})
    assert refusal(fields | {"step": 1}) == "the claim is true at the witness"


@pytest.mark.parametrize(
    "declaration",
    [
        ["random", "Y", ["arbitrary", "X"]],
        ["random", "Y", ["arbitrary", "Y", "1"]],
        ["let", "Y", ["arbitrary_value", "d", ["reals"], ["entries", ["name", "X"]]]],
        ["let", "Y", ["arbitrary_value", "Y", ["reals"], ["entries", ["name", "theta"]]]],
        ["let", "Y", ["function", ["local", "a"], ["arbitrary_value", "Y", ["reals"], ["entries", "1"]]]],
        [
            "let",
            "Y",
            [
                "function",
                ["local", "a"],
                ["arbitrary_value", "Y", ["set", ["name", "theta"]], ["entries", ["local", "a"]]],
            ],
        ],
        [
            "let",
            "Y",
            [
                "function",
                ["local", "a"],
                ["arbitrary_value", "Y", ["reals"], ["entries", ["local", "a"]], ["shape", "convex", "2"]],
            ],
        ],
    ],
)
def test_a_malformed_declaration(declaration):
    fields = fields_of("E(d) == 0")
    complaint = refusal(fields | {"model": [*fields["model"], declaration]})
    assert complaint == "the declaration of the arbitrary Y is malformed" or complaint.endswith("where a term belongs")


def test_an_arbitrary_object_stands_only_in_its_declaration():
    value = ["arbitrary_value", "d", ["reals"], ["entries", "1"]]
    assert refusal(fields_of("E(d) == 0") | {"claim": ["==", value, "0"]}).endswith("where a term belongs")
