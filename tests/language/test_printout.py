"""What `verify` prints reads back as the statement that it checked, or the certificate is refused."""

import json
import random
from collections import Counter

import pytest
from support import forged, statement, verdict

import lpsym as lp
from lpsym.engine.checker import verify
from lpsym.judge.decide import Judge
from lpsym.language import read_text
from lpsym.language.same_statement import are_alike
from lpsym.language.writer import established
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput

COIN = "parameter p in [0, 1]\nX ~ bernoulli(p)\nclaim c: E(X) == p"
MODEL = forged(COIN)["model"]
P, X, K = ["name", "p"], ["name", "X"], ["local", "k"]
ONE_TO_THREE = ["each", K, ["range", "1", "3"], ["true"], K]


def printout(claim, *declarations, **fields):
    certificate = Certificate.from_json(json.dumps(forged(COIN, claim=claim, model=[*MODEL, *declarations], **fields)))
    verify(certificate)
    return "\n".join(established(certificate))


@pytest.mark.parametrize(
    ("claim", "declarations", "printed"),
    [
        (["==", ["integral", ["E", X], ["local", "p"], "0", "1"], P], [], "integral(E(X), p_2, 0, 1) == p"),
        (["<=", P, ["integral", ["local", "p"], ["local", "p"], "0", "2"]], [], "p <= integral(p_2, p_2, 0, 2)"),
        (["==", ["sum", ["each", ["local", "p"], ["set", "7"], ["true"], ["E", X]]], P], [], "for p_2 in {7}"),
        (["==", ["sum", ["each", ["local", "p"], ["set", P], ["true"], ["local", "p"]]], P], [], "p for p in {p}"),
        (["==", ["index", ONE_TO_THREE, "2"], ["name", "tuple"]], [["let", "tuple", "2"]], "{1..3})[2] == tuple_2"),
        (["not", ["in", "1", ["name", "ends"]]], [["let", "ends", ["entries", "0", "2"]]], "not 1 in tuple(ends)"),
        (
            ["not", ["in", "1", ["call", ["name", "f"], "2"]]],
            [["let", "f", ["function", K, ["entries", "0", K]]]],
            "not 1 in tuple(f(2))",
        ),
        (["in", "2", ["range", "1.", "3"]], [], "2 in {1. .. 3}"),
        (["==", ["^", "-1/2", "2"], ["+", ["+", "-1", "1"], "1/4"]], [], "(-1/2)^2 == -1 + 1 + 1/4"),
    ],
)
def test_what_would_be_misread_is_written_otherwise(claim, declarations, printed):
    text = printout(claim, *declarations)
    assert printed in text
    assert verdict(text) == "proved"


SEVEN = ["let", "ends", ["function", K, "7"]]
ENDS = ["==", ["ends", ["interval", "[]", "0", "1"]], ["entries", "0", "1"]]


@pytest.mark.parametrize(
    ("claim", "declarations"),
    [
        (["and", ENDS, ["==", ["call", ["name", "ends"], "0"], "7"]], [SEVEN]),
        (ENDS, []),
        (["derivation", ["true"]], []),
        (["derivation", ["in", "1", ["set", "1"]]], []),
        (["==", ["+", ["true"]], "1"], []),
    ],
)
def test_what_has_no_text_is_refused(claim, declarations):
    with pytest.raises(InvalidInput, match="its statement cannot be written in the claims language"):
        printout(claim, *declarations)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("claim c: 1 ~= 1.0", "claim c: 1 ~= 1.00"),
        ("claim c: 1 - (2 - 3) > 0", "claim c: 1 - 2 - 3 > 0"),
        ("let a = 1\nclaim c: a > 0", "let a = 2\nclaim c: a > 0"),
        ("parameter a, b in [0, 1]\nclaim c: a > b", "parameter b, a in [0, 1]\nclaim c: a > b"),
        (COIN, COIN + " where p > 0"),
        (COIN, COIN + "\nassume p > 0"),
        (COIN + " for each\n p\n 0", COIN + " for each\n p\n 1"),
        (COIN + "\nclaim d: Ev(X, 1) == Ev(X, 1)", COIN + "\nclaim d: Ev(X, 1) == Ev(X, 1) by likelihood"),
        *(
            [f"parameter t in {{0}}\nY ~ table\n t {header}\n 0 {row}\nclaim c: E(Y) > 0" for header, row in tables]
            for tables in ([("1 2", ".4 .6"), ("1 2", ".6 .4")], [("1 2", ".4 .6"), ("2 1", ".4 .6")])
        ),
    ],
)
def test_statements_that_differ_are_not_alike(one, other):
    assert are_alike(statement(one), statement(one))
    assert not are_alike(statement(one), statement(other))


@pytest.mark.parametrize("width", [3, 150])
def test_a_table_reads_back_whether_packed_or_not(width):
    theta = lp.parameter("theta", {0, 1})
    rows = {0: [f"1/{width}"] * width, 1: [1, *[0] * (width - 1)]}
    found = lp.check(lp.E(lp.table(theta, rows, outcomes=range(width)), theta=1) == 0)
    assert verdict(lp.verify(found.certificate)) == "proved"


NAMES = ["p", "X", "k", "k_2", "tuple", "sum", "θ", "theta", "if", "pi", "a b"]


def random_term(rng, depth, names):
    """JSON for a number, in which locals and declarations share a few awkward names."""
    if depth == 0:
        return rng.choice([*names, *names, ["E", X], "2", "-1", "-1/2", "1.", ".5", "5%", ["pi"]])
    name = ["local", rng.choice(NAMES)]
    a, b, inner = (random_term(rng, rng.randrange(depth), own) for own in (names, names, [*names, name, name]))
    each = ["each", name, [rng.choice(["set", "entries"]), a, "3"], rng.choice([["true"], ["<", name, "9"]]), inner]
    return rng.choice([
        ["+", a, b], ["*", a, b], ["negative", a], ["/", a, "-3"], ["^", a, "2"], ["sum", each], ["len", each],
        ["index", each, "1"], ["integral", inner, name, "0", "1"], ["call", ["function", name, inner], a],
        ["at", a, P, "1/3"], ["if", ["in", "1", ["entries", "0", "2"]], a, b], ["max", ["entries", "1", "2"]],
    ])  # fmt: skip


def test_random_terms_are_printed_with_their_own_value():
    tally = Counter()
    for seed in range(300):
        rng = random.Random(seed)
        own = rng.choice(NAMES[2:-1])
        model = [*MODEL, ["let", own, ["+", P, "5"]]]
        data = forged(COIN, model=model, claim=random_term(rng, 3, [P, ["name", own]]))
        certificate = Certificate.from_json(json.dumps(data))
        [claim] = read_text("\n".join(established(certificate))).claims
        first, second = (Judge().show(each) for each in (certificate.statement, claim.cases[0].statement))
        assert first.verdict == second.verdict, seed
        assert first.verdict != "shown" or str(first.value) == str(second.value), seed
        tally[first.verdict] += 1
    assert tally["shown"] > 250
