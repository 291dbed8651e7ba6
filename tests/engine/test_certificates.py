import json
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import forged, rejection, result
from tables import is_sufficient, lookup, statistics, tables

from lpsym.engine.checker import verify
from lpsym.judge.decide import Judge
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput, LpsymError
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, numeral

COIN = "parameter p in (0, 1]\nX ~ binomial(2, p)\n"
FALSE = COIN + "claim c: E(X) < 1 where p != 1/4"
STEPS = COIN + "derive d:\n  E(X)\n  = 2*p\n  = p\n  = 0"
ONE_STEP = ["evidence_step", "sufficiency", ["Ev", ["name", "X"], "1"], ["Ev", ["name", "X"], "2"]]


def test_a_false_claim_has_no_proof():
    assert rejection(forged(FALSE)) == "the claim is false at an allowed value"


def test_an_undefined_claim_has_no_proof():
    assert rejection(forged("parameter p in [0, 1]\nclaim c: p/p == 1")) == "division by zero is undefined"
    assert rejection(forged("parameter p in [0, 1]\nclaim c: 1 == 2 where p > 2")) == "no value of p is left by p > 2"


def test_an_unsettled_claim_has_no_proof():
    text = 'parameter f in (0, 1)\nX ~ {"x": f, ...}\nclaim c: P(X == "z") == 0'
    assert rejection(forged(text)) == "the answer depends on the outcomes that an open experiment does not list"


@pytest.mark.parametrize(
    ("witness", "complaint"),
    [
        ({"p": "1/3"}, "the claim is true at the witness"),
        ({"p": "2"}, "the witness is not an allowed value"),
        ({"p": "0"}, "the witness is not an allowed value"),
        ({"p": "1/4"}, "the witness is not an allowed value"),
        ({"p": ["label", "one"]}, "the witness is not an allowed value"),
        ({"p": ["name", "p"]}, "a witness must be fixed, and written out with no names"),
        ({"p": ["local", "k"]}, "a witness must be fixed, and written out with no names"),
        ({}, "the witness must set exactly the names that are free"),
        ({"p": "1", "X": "2"}, "the witness must set exactly the names that are free"),
    ],
)
def test_a_wrong_witness_is_rejected(witness, complaint):
    assert rejection(forged(FALSE, verdict="refuted", witness=witness)) == complaint


@pytest.mark.parametrize(
    ("text", "fields", "complaint"),
    [
        (STEPS, {"verdict": "refuted", "step": 1, "witness": {"p": "1"}}, "the claim is true at the witness"),
        (STEPS, {"verdict": "refuted", "step": 3, "witness": {"p": "1"}}, "the claim is false at an allowed value"),
        (STEPS, {"verdict": "refuted", "step": 4, "witness": {"p": "1"}}, "the failing step is not one of the steps"),
        (STEPS, {"verdict": "refuted", "step": 0, "witness": {"p": "1"}}, "the failing step is not one of the steps"),
        (STEPS, {"step": 1}, "a proof has no witness and no failing step"),
        (FALSE, {"verdict": "refuted", "step": 2, "witness": {"p": "1"}}, "only a derivation has steps"),
        (COIN + "claim c: p > 0", {"claim": [">=", ["name", "X"], "0"]}, "X is random, and stands outside"),
        (COIN + "claim c: p > 0", {"claim": [">=", ["local", "k"], "0"]}, "k >= 0 lacks a value for an argument"),
        (COIN + "claim c: p > 0", {"row": {"p": "3"}}, "p = 3 is outside its domain"),
        (COIN + "claim c: p > 0", {"row": {"p": ["sup", "1"]}}, "a row can set a name only to a fixed value"),
        (COIN + "claim c: p > 0", {"principles": ["faith"]}, "there is no principle 'faith'"),
    ],
)
def test_a_misshapen_argument_is_rejected(text, fields, complaint):
    data = forged(text)
    data["model"] = forged(STEPS)["model"]
    assert rejection(data | fields).startswith(complaint)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"format": "other"}, "this is not a certificate"),
        ({"version": 3}, "reads certificates up to version 2 only"),
        ({"version": True}, "reads certificates up to version 2 only"),
        ({"claim": ONE_STEP}, "a step of evidence outside a derivation"),
        ({"claim": ["derivation", ["not", ONE_STEP]]}, "a step of evidence outside a derivation"),
        ({"claim": ["derivation", ONE_STEP], "where": [ONE_STEP]}, "a step of evidence outside a derivation"),
        ({"citations": [["citation", "a", "1", ["true"]]]}, "the source of a citation must be a label"),
        ({"verdict": "shown"}, "a field of the certificate is missing, unknown or of the wrong type"),
        ({"comment": "E(X) is 7"}, "a field of the certificate is missing, unknown or of the wrong type"),
        ({"claim": 0.5}, "has 0.5 where a term belongs"),
        ({"claim": ["name", "q"]}, "uses 'q' before declaring it"),
        ({"claim": ["eval", "1"]}, "there is no word 'eval'"),
        ({"claim": ["==", "1 2", "12"]}, "'1 2' is not a number"),
        ({"model": [["let", "a", "1"], ["let", "a", "2"]]}, "declaration 2 of the certificate is malformed"),
    ],
)
def test_what_is_not_a_certificate_cannot_be_read(fields, complaint):
    with pytest.raises(InvalidInput, match=re.escape(complaint)):
        Certificate.from_json(json.dumps(forged(FALSE) | fields))


def test_a_repeated_key_cannot_be_read():
    text = json.dumps(forged(FALSE)).replace('"claim":', '"claim": ["true"], "claim":')
    with pytest.raises(InvalidInput, match="a key is repeated"):
        Certificate.from_json(text)


def test_two_things_of_one_name_cannot_be_written():
    one, two = (Term("let", [numeral(value)], "a") for value in (1, 2))
    with pytest.raises(InvalidInput, match="two different things are named a"):
        Certificate(Statement(apply("<", one, two)), "proved").to_json()


def corrupted(data, text):
    """The same JSON with one numeral changed."""
    numerals = list(re.finditer(r'"-?[0-9][0-9/.]*"', text))
    chosen = data.draw(st.sampled_from(numerals))
    other = data.draw(st.sampled_from([0, 1, 2, -1, Fraction(1, 2), Fraction(1, 3)]))
    return f'{text[: chosen.start()]}"{other}"{text[chosen.end() :]}'


@given(tables(), st.data())
def test_a_corrupted_certificate_never_establishes_a_false_statement(table, data):
    values = data.draw(statistics(table))
    claims = [
        "sufficient(T, X)",
        "E(T) >= 1",
        "ancillary(T)",
        f"Ev(X, {table.possible[0]}) == Ev(X, {table.possible[-1]})",
    ]
    found = result(f"{table!r}\nlet T = {lookup(values)}[X]\nclaim c: {data.draw(st.sampled_from(claims))}")
    for _ in range(5):
        try:
            certificate = Certificate.from_json(corrupted(data, found.certificate.to_json()))
            verify(certificate)
        except LpsymError:
            continue
        # A refutation is checked at its witness, so the statement may be faulty elsewhere.
        assert Judge().decide(certificate.statement).verdict in (
            certificate.verdict,
            "error" * (certificate.verdict == "refuted"),
        )


@given(tables(), st.data())
def test_a_certificate_does_not_carry_over_to_another_statistic(table, data):
    ours, theirs = data.draw(statistics(table)), data.draw(statistics(table))
    texts = [f"{table!r}\nlet T = {lookup(values)}[X]\nclaim c: sufficient(T, X)" for values in (ours, theirs)]
    stolen = json.loads(result(texts[0]).certificate.to_json()) | {"model": forged(texts[1])["model"]}
    if is_sufficient(table, ours) != is_sufficient(table, theirs):
        assert rejection(stolen) in ("the claim is false at an allowed value", "the claim is true at the witness")
    else:
        verify(Certificate.from_json(json.dumps(stolen)))


def test_a_distribution_that_is_faulty_away_from_the_claim_is_rejected():
    data = forged("parameter p in [-1, 1]\nX ~ bernoulli(p)\nclaim c: E(X) == p where p > 0")
    assert rejection(data) == "the probability p is negative"
