"""The kernel's printout is a claims file that says what the certificate does."""

import json
import math
from pathlib import Path

import pytest
from support import forged

from lpsym.document import Fault
from lpsym.judge.certifying import find_argument
from lpsym.judge.decide import Judge
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.printing import claims_file
from lpsym.language import read_text
from lpsym.language.tokens import KEYWORDS, STATEMENTS
from lpsym.statements.terms import has_endless_range

FIXTURES = {
    path: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).parents[1].glob("certificates/v*/*.json"))
}
KNOWN = {path: fields for path, fields in FIXTURES.items() if not read_claim(fields).model.unknown_words}
TRUE, UNIT = ["true"], ["interval", "[]", "0", "1"]


def assert_reads_back(fields):
    """Each statement of the printout gets from the engine the verdict that the printout expects."""
    text = claims_file(read_claim(fields))
    document, judge = read_text(text), Judge()
    assert text.isascii()
    assert not [str(item) for item in document.items if isinstance(item, Fault)], text
    statements = [case.statement for claim in document.claims for case in claim.cases]
    verdicts = [
        (judge.decide if x.is_general or has_endless_range(*x.terms) else judge.propose)(x).verdict for x in statements
    ]
    assert verdicts == [claim.expected for claim in document.claims], text
    assert verdicts[-1] == fields["verdict"]


def assert_holds_and_reads_back(claim, *model, **others):
    fields = forged("claim a: true", model=list(model), claim=claim, **others)
    find_argument(fields, [], math.inf)
    assert_reads_back(fields)


@pytest.mark.parametrize(
    "path",
    [path for path, fields in KNOWN.items() if not fields["citations"]],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_saved_certificate(path):
    assert_reads_back(KNOWN[path])


def test_most_saved_certificates_are_read_back():
    assert len(KNOWN) > len(FIXTURES) / 2 > 40


@pytest.mark.parametrize(
    "word", sorted({*KEYWORDS, *STATEMENTS, "table", "each", "P", "pi", "true", "tuple", "_", "to"})
)
def test_a_name_that_is_a_word_of_the_language(word):
    event = ["==", ["name", word], ["true"]]
    assert_holds_and_reads_back(["<", ["P", event], ["pi"]], ["random", word, ["bernoulli", "1/2"]])


@pytest.mark.parametrize(
    "names",
    [
        ("θ", "theta", "u3b8"),
        ("θ1", "theta1", "θ_1"),
        ("ﬁ", "fi", "fi_2"),
        ("P", "P_2", "P_3"),
        ("a", "\u0430", "u430"),
    ],
)
def test_names_that_the_language_or_the_eye_would_take_for_one(names):
    model = [["constant", name, ["set", str(value)]] for value, name in enumerate(names)]
    assert_holds_and_reads_back(
        ["==", ["entries", *(["name", name] for name in names)], ["entries", "0", "1", "2"]], *model
    )


def test_a_local_does_not_hide_the_name_that_stands_beside_it():
    c, local = ["name", "c"], ["local", "c"]
    inner = ["sum", ["each", local, ["range", "1", local], TRUE, ["*", local, c]]]
    claim = ["==", ["sum", ["each", local, ["range", "1", c], TRUE, inner]], "8"]
    assert_holds_and_reads_back(claim, ["constant", "c", ["set", "2"]])


LABELS = [
    "",
    " ",
    "a b",
    '"',
    "\\",
    "\\u{41}",
    "A",
    "#",
    "\n",
    '"\nclaim b: false',
    "\t",
    "é",
    "e\u0301",
    "“",
    "\u202e",
    "\ud800",
    "😀",
    "true",
    "1",
]


def test_labels_stay_distinct():
    labels = [["label", text] for text in LABELS]
    assert_holds_and_reads_back(["==", ["len", ["set", *labels]], str(len(labels))])


@pytest.mark.parametrize("text", LABELS, ids=ascii)
def test_a_label_in_a_table_and_in_a_row(text):
    label, state = ["label", text], ["name", "state"]
    table = ["table", state, ["entries", label, "-1"], ["row", label, "1/4", ".75"]]
    model = ["parameter", "state", ["set", label]], ["random", "X", table]
    assert_holds_and_reads_back(["==", ["P", ["==", ["name", "X"], state]], "25%"], *model, row={"state": label})


def test_a_table_inside_another_distribution():
    state = ["name", "state"]
    table = ["table", state, ["range", "-1", "0"], ["packed_row", "1,3", "0", "4"]]
    mixture = ["mixture", ["entries", "1/2", table], ["entries", "1/2", ["iid", table, "1"]]]
    claim = ["==", ["P", ["==", ["name", "X"], ["entries", "1", "-1"]]], "1/8"]
    assert_holds_and_reads_back(claim, ["parameter", "state", ["set", "0"]], ["random", "X", mixture])


X = ["local", "x"]


@pytest.mark.parametrize(
    "claim",
    [
        ["==", ["^", "-2", "2"], "4"],
        ["==", ["^", "1/2", "2"], "1/4"],
        ["==", ["/", "1", "1/2"], "2"],
        ["==", ["^", ["^", "2", "3"], "2"], "64"],
        ["==", ["negative", "-1"], ["+", "1"]],
        ["==", ["<", "3", "2"], ["false"]],
        ["==", ["len", ["range", "1.", "3."]], "3"],
        ["==", ["len", ["entries"]], ["len", ["set"]]],
        ["!=", ["entries", "1"], "1"],
        ["~=", "-.504", "-.50"],
        ["not", ["in", "1/2", ["entries", "0", "1"]]],
        ["not", ["in", "1/2", ["call", ["function", X, ["entries", "0", X]], "1"]]],
        ["not", ["in", "0", ["interval", "()", "0", "1"]]],
        ["==", ["sum", ["each", X, ["entries", "1", "2"], TRUE, X]], "3"],
        ["==", ["len", ["each", X, ["if", TRUE, ["set", "1", "2"], ["set"]], [">", X, "1"], X]], "1"],
        ["==", ["len", ["each", X, ["set", "1"], TRUE, ["each", X, ["set", "1", "2"], TRUE, X]]], "2"],
        ["==", ["len", ["each", X, ["set", "1"], TRUE, ["tuple", ["each", X, ["set", "1", "2"], TRUE, X]]]], "1"],
        ["==", ["index", ["each", X, ["set", "5"], TRUE, X], "1"], "5"],
    ],
    ids=json.dumps,
)
def test_a_term_that_could_be_grouped_in_another_way(claim):
    assert_holds_and_reads_back(claim)


def test_a_refutation_that_allows_no_principle():
    sides = [["Ev", ["name", "X"], outcome] for outcome in "01"]
    model = ["parameter", "p", UNIT], ["random", "X", ["bernoulli", ["name", "p"]]]
    assert_holds_and_reads_back(["same_evidence", *sides], *model, verdict="refuted", principles=[])


def test_an_interval_that_the_language_cannot_write_is_not_read_as_a_pair():
    fields = forged(
        "claim a: true", model=[["let", "I", ["interval", "()", "0", "1"]]], claim=["in", "1/2", ["name", "I"]]
    )
    text = claims_file(read_claim(fields))
    assert "let I = open_interval(0, 1)" in text
    assert any(isinstance(item, Fault) for item in read_text(text).items)
