"""Writing and reading undo each other, and no text makes the reader raise."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.document import Fault
from lpsym.language import read_file, read_text
from lpsym.language.tokens import KEYWORDS, STATEMENTS
from lpsym.language.writer import Entry, claims_file
from lpsym.statements.certificate import encode
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, label, local, numeral, plain_local, subterms
from lpsym.statements.vocabulary import WORDS

CASES = sorted(Path(__file__).parents[1].glob("cases/*/*.claims"))
GOOD = [path for path in CASES if path.parent.name != "bad"]
UNIT = Term("interval", [numeral(0), numeral(1)], "(]")
P = Term("parameter", [UNIT], "p")
X = Term("random", [apply("bernoulli", P)], "X")
K = local("k")


def entries_of(document):
    assert not [item for item in document.items if isinstance(item, Fault)]
    cases = [(claim, case) for claim in document.claims for case in claim.cases]
    return [Entry(f"c{n}", case.statement, claim.expected) for n, (claim, case) in enumerate(cases)]


def rewritten(term):
    [entry] = entries_of(read_text(claims_file([Entry("c", Statement(term))])))
    return entry.statement.term


def compound(parts):
    def built(op, *args):
        # The parser flattens a sum, product, `and` or `or` from the left.
        flat = op in ("+", "*", "and", "or") and args[0].op == op
        return apply(op, *(args[0].args if flat else args[:1]), *args[1:])

    binary = ["+", "*", "/", "^", "and", "or", "==", "<", ">=", "index", "choose", "range", "lookup", "open"]
    return st.one_of(
        st.builds(built, st.sampled_from(["negative", "not", "abs", "entries", "set", "sup"]), parts),
        st.builds(built, st.sampled_from(binary), parts, parts),
        st.builds(built, st.sampled_from(["+", "*", "if", "entries", "max"]), parts, parts, parts),
        st.builds(lambda x: apply("~=", x, numeral("-.050")), parts),
        st.builds(lambda x, y: apply("in", x, Term("interval", [x, y], "()")), parts, parts),
        st.builds(lambda x, y: apply("at", x, P, apply("abs", y)), parts, parts),
        st.builds(lambda x, y: apply("P", apply("<", X, x), apply("<", X, y)), parts, parts),
        st.builds(lambda x, y, z: apply("sum", apply("each", K, x, y, apply("^", K, z))), parts, parts, parts),
        st.builds(lambda x: apply("integral", apply("^", x, K), K, x, x), parts),
        st.builds(lambda x: apply("call", apply("function", K, apply("^", x, K)), x), parts),
    )


LEAVES = st.sampled_from([P, X, numeral(2), numeral("1."), numeral(".50"), numeral("5%"), apply("true")])
TERMS = st.recursive(LEAVES | st.builds(label, st.text(max_size=4)), compound, max_leaves=10)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TERMS)
def test_a_written_term_reads_as_itself(term):
    assert rewritten(term) is term


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TERMS, TERMS)
def test_a_written_table_reads_as_itself(outcome, weight):
    table = apply("table", P, apply("entries", outcome), apply("row", label("x y"), weight))
    term = Term("random", [table], "Y")
    assert rewritten(term) is term


@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.stem)
def test_a_written_file_says_what_the_original_does(path):
    def meaning(entry):
        statement = entry.statement
        declared = [(term.op, term.text, encode(term.args[0])) for term in statement.declarations()]
        return entry.name, entry.expected, statement.principles, declared, list(map(encode, statement.terms))

    entries = entries_of(read_file(path))
    again = entries_of(read_text(claims_file(entries, "A title")))
    assert list(map(meaning, again)) == list(map(meaning, entries))


@pytest.mark.parametrize(
    "term",
    [
        apply("+", P, Term("parameter", [UNIT], "p", rank=1)),
        apply("+", Term("let", [P], "theta"), Term("let", [X], "θ")),
        apply("+", Term("parameter", [UNIT], "pi"), apply("pi")),
        apply("abs", Term("let", [P], "if")),
        apply("sum", apply("each", plain_local("p"), apply("set", P), apply("true"), apply("*", plain_local("p"), P))),
        apply("sum", apply("each", plain_local("1"), apply("set", P), apply("true"), plain_local("1"))),
    ],
)
def test_names_that_would_be_misread_are_changed(term):
    assert [each.op for each in subterms(rewritten(term))] == [each.op for each in subterms(term)]


SOURCES = [path.read_text(encoding="utf-8") for path in CASES]
PIECES = st.sampled_from(
    [
        *sorted(KEYWORDS),
        *STATEMENTS,
        *sorted(WORDS),
        *'()[]{},;:|~=+-*/^."\\#$&²θ\0\n',
        "\n  ",
        "..",
        "...",
        "->",
    ]
    + ["for each", "table", "1e9999999", "0,5", "X", "p", ""] * 5
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(SOURCES), st.lists(st.tuples(st.integers(0), st.integers(0, 3), PIECES | st.text())))
def test_damaged_text_gives_only_clean_faults(text, edits):
    for where, length, piece in edits:
        start = where % (len(text) + 1)
        text = text[:start] + piece + text[start + length :]
    document = read_text(text)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for each in [*document.items, *(case.statement for claim in document.claims for case in claim.cases)]:
        if isinstance(each, Fault):
            assert each.message
            assert lines[each.place.line - 1].startswith(each.place.source)
