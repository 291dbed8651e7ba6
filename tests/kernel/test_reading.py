"""What is not a certificate, and verdicts that do not fit their statements."""

import json

import pytest
from kernel.forging import Attempt, as_term, fields_of, refusals, successes, text_of
from support import result

from lpsym.kernel import limits
from lpsym.kernel.certificate import read_argument, read_claim, read_json
from lpsym.kernel.errors import Contradicted, Rejected, TooLarge, Undefined, Unreadable
from lpsym.kernel.printing import claims_file

TRUE, K, C, S = ["true"], ["local", "k"], ["name", "c"], ["name", "S"]
CONSTANT = ["constant", "c", ["set", "0", "1"]]
PARAMETER = ["parameter", "p", ["set", "0", "1"]]
COIN = ["random", "S", ["bernoulli", "1/2"]]
STEP = ["evidence_step", "sufficiency", ["Ev", S, "1"], ["Ev", S, "1"]]
IDENTITY = ["function", K, K]
WRONG_FIELD = "a field of the certificate is missing, unknown or of the wrong type"
CHAIN = "derive it:\n    c\n    > 0\n    > 1"


def with_fields(claim="c > 0", **fields):
    return Attempt(claim, fields=fields)


def refuting(claim, step=None, **witness):
    return with_fields(claim, verdict="refuted", step=step, witness=witness)


@refusals(
    {
        Unreadable('this is not a certificate: it lacks "format": "lpsym certificate"'): [with_fields(format="other")],
        Unreadable("this lpsym reads certificates up to version 2 only: upgrade it"): [
            with_fields(version=version) for version in (3, "2", True, 2.0)
        ],
        Unreadable(WRONG_FIELD): [
            with_fields(comment="trust me"),
            with_fields(version=1),
            with_fields(verdict="undecided"),
            with_fields(principles=["authority"]),
            with_fields(where={}),
        ],
        Unreadable("a declaration of the certificate is malformed"): [as_term(TRUE, ["constant", "c"])],
        Unreadable("the declaration of 'c' is malformed, or repeats a name"): [
            as_term(TRUE, CONSTANT, CONSTANT),
            as_term(TRUE, ["axiom", "c", TRUE]),
        ],
        Unreadable("the declaration of 'a b' is malformed, or repeats a name"): [as_term(TRUE, ["let", "a b", "1"])],
        Unreadable("the domain of c is random, or is a constant's and involves a parameter"): [
            as_term(TRUE, COIN, ["parameter", "c", ["set", S]]),
            as_term(TRUE, PARAMETER, ["constant", "c", ["set", ["name", "p"]]]),
        ],
        Unreadable("S is declared with something else than a distribution"): [as_term(TRUE, ["random", "S", "1"])],
        Unreadable("a row or a witness gives fixed values to parameters and constants, and nothing else"): [
            with_fields("E(Coin) > 0", row={"Coin": "1"}),
            with_fields(row={"c": C}),
            with_fields("c > p", row={"c": ["sup", ["name", "p"]]}),
        ],
    }
)
def test_a_malformed_certificate(attempt, error):
    attempt.assert_refused(error)


def with_table(header, *rows, name=C):
    return as_term(TRUE, CONSTANT, ["random", "S", ["table", name, header, *rows]])


@refusals(
    {
        Unreadable("the certificate uses 'c' without declaring it"): [as_term(C)],
        Unreadable("the certificate uses 'k' without declaring it"): [as_term(["each", K, K, TRUE, "1"])],
        Unreadable("the certificate has '1' where a term belongs"): [as_term(1)],
        Unreadable("'1/0' is not a decimal numeral"): [as_term("1/0")],
        Unreadable("function needs distinct new names"): [
            as_term(["function", K, K, "1"]),
            as_term(["function", "1", "1"]),
        ],
        Unreadable("there is no word '=>'"): [as_term(["=>", TRUE, TRUE])],
        Unreadable("there is no word 'Φ'"): [as_term(["Φ", "0"])],
        Unreadable("not cannot take 0 arguments"): [as_term(["not"])],
        Unreadable("not cannot take 2 arguments"): [as_term(["not", ["false"], TRUE])],
        Unreadable("abs has a function where a value belongs, or a value where a function does"): [
            as_term(["abs", IDENTITY])
        ],
        Unreadable("call gives a function the wrong number of arguments"): [as_term(["call", IDENTITY, "1", "2"])],
        Unreadable("each key needs a value"): [as_term(["lookup", "1"])],
        Unreadable("only distinct parameters and constants can be set"): [
            as_term(["at", TRUE, "1", "1"]),
            as_term(["at", TRUE, C, "0", C, "1"], CONSTANT),
        ],
        Unreadable("diff needs a declared parameter or constant"): [as_term(["diff", "1", "1"])],
        Unreadable("table needs a declared parameter or constant"): [
            with_table(["entries", "0"], ["row", "0", "1"], name="0")
        ],
        Unreadable("a table consists of a header and rows"): [
            with_table("0", ["row", "0", "1"]),
            with_table(["entries", "0"], "1"),
        ],
        Unreadable("a packed row must be whole numbers with commas between them"): [
            with_table(["entries", "0", "1"], ["packed_row", "2,-1", "0", "1"])
        ],
        Unreadable("a step names no principle"): [as_term(["evidence_step", "authority", *STEP[2:]], COIN)],
        Unreadable("a step of evidence stands outside a derivation"): [
            as_term(["not", STEP], COIN),
            as_term(TRUE, COIN, ["let", "step", STEP]),
        ],
        Unreadable("an interval needs two brackets"): [as_term(["interval", "[", "0", "1"])],
        Unreadable("the right side of ~= must be a decimal numeral"): [
            as_term(["~=", "1", "1/1"]),
            as_term(["~=", "3", ["pi"]]),
        ],
        Unreadable("each component of a mixture is a pair"): [
            as_term(["mixture", "1"]),
            as_term(["mixture", ["entries", "1"]]),
        ],
        Unreadable("a random variable stands outside every P and E, or a hypothesis leaves a parameter free"): [
            as_term(["==", S, "1"], COIN),
            with_fields("E(Coin) == 1", where=[["==", ["name", "Coin"], "1"]]),
            with_fields("p > 0", where=[["<", ["name", "p"], ["sup", ["name", "p"]]]]),
        ],
    }
)
def test_a_malformed_term(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Contradicted("the claim is false at an allowed value"): ["u > 0", "n < 3", "2*c^2 != 1", CHAIN],
        Contradicted("the claim is true at the witness"): [refuting("u > 0", u="1"), refuting(CHAIN, 1, c="1/2")],
        Rejected("a proof has no witness and no failing step"): [
            with_fields(step=1),
            with_fields(witness={"c": "1/2"}),
        ],
        Rejected("the failing step is not a step"): [refuting(CHAIN, step) for step in (None, 0, 3, True)],
        Rejected("only a derivation has steps"): [refuting("1 < 0", 1)],
        Rejected("the witness must set exactly the names that are free"): [
            refuting("u > 0"),
            refuting("1 < 0 where u > 0", u="1"),
        ],
        Rejected("a point has c outside its domain"): [refuting("c > 0", c="0")],
        Rejected("a point does not meet the conditions"): [refuting("u > 0 where u > 1/2", u="0")],
        Undefined("the conditions leave no value"): [refuting("1 < 0 where c > 1")],
        Undefined("c is set to a value outside its domain"): [with_fields("c > 1", row={"c": "2"})],
    }
)
def test_a_wrong_verdict(attempt, error):
    attempt.assert_refused(error)


@successes(refuting("u > 0", u="0"), refuting(CHAIN, 2), with_fields("c < 1/2", row={"c": "1/3"}))
def test_a_right_verdict(attempt):
    attempt.assert_accepted()


def message(error, read, *args):
    with pytest.raises(error) as caught:
        read(*args)
    return str(caught.value)


def test_json_that_is_not_an_object_or_repeats_a_key():
    assert message(Unreadable, read_claim, []) == 'this is not a certificate: it lacks "format": "lpsym certificate"'
    repeated = '{"verdict": "refuted", "verdict": "proved"}'
    assert message(Unreadable, read_json, repeated).endswith("it cannot be read as JSON (a key is repeated)")


def test_a_header_past_the_limit_is_not_printed(monkeypatch):
    monkeypatch.setattr(limits, "OUTCOMES", 3)
    claim = read_claim(fields_of("true") | with_table(["range", "0", "9"], ["row", "0", "1"]).fields)
    assert message(TooLarge, claims_file, claim) == "too large: this needs more than 3 outcomes, which is the limit"


def test_a_file_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 3)
    assert (
        message(TooLarge, read_json, "1234") == "too large: this needs more than 3 bytes in a file, which is the limit"
    )


@pytest.mark.parametrize("steps", [[1], [{}], [{"rule": "cut", "about": 1, "by": []}]], ids=json.dumps)
def test_a_malformed_argument(steps):
    fields = fields_of("true") | {"argument": steps}
    assert message(Unreadable, read_argument, fields) == "a step of the argument is malformed"


def test_an_argument_that_is_not_a_list():
    fields = fields_of("true") | {"argument": 0}
    assert message(Unreadable, read_argument, fields) == "the argument is not a list of steps"


def test_a_step_has_no_other_field_and_no_rival():
    fields = result(text_of("sup(q) == 1")).certificate.fields()
    step = fields["argument"][-1]
    with_comment, with_rival = (fields | {"argument": own} for own in ([step | {"why": 1}], [step, step | {"by": {}}]))
    assert message(Unreadable, read_argument, with_comment) == "a step of the argument is malformed"
    assert message(Unreadable, read_argument, with_rival) == "two steps of the argument are about the same thing"
