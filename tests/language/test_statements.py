import pytest

from lpsym.document import Fault, Note, Plot
from lpsym.language import read_file, read_text
from lpsym.statements.statement import Statement


def outcomes(text):
    return {case.name: case.statement for claim in read_text(text).claims for case in claim.cases}


def test_prose_keeps_its_latex_and_may_run_over_lines():
    document = read_text('title "On \\"luck\\" # 1"\nnote "$\\theta$ is\n    unknown"  # aside')
    assert document.title == 'On "luck" # 1'
    assert [item.text for item in document.items if isinstance(item, Note)] == ["$\\theta$ is unknown"]


def test_unknowns_are_ranked_as_declared():
    terms = [each.term for each in read_text("parameter z, a in [0, 1]\nconstant c in {1}").declarations]
    assert [term.text for term in sorted(terms, key=lambda term: term.rank)] == ["z", "a", "c"]


def test_an_assumption_holds_for_earlier_claims():
    statement = outcomes("parameter p in [0, 1]\nclaim c: p > 0\nassume p > 1/2")["c"]
    assert list(map(str, statement.assumptions)) == ["p > 1/2"]


def test_a_row_sets_unknowns_and_substitutes_other_columns():
    statements = outcomes("constant n in {1..9}\nclaim c: n*k^2 ~= n and k ~= -k for each\n  n  k\n  3.0  -2\n  4  1+n")
    first = statements["c[1]"]
    assert str(first.term) == "n*(-2)^2 ~= 3.0 and -2 ~= 2"
    assert [(name.text, value.text) for name, value in first.settings] == [("n", "3.0")]
    assert "must be a printed number" in statements["c[2]"].message


def test_a_bare_word_in_a_row_is_a_declared_name_or_else_a_label():
    text = 'let H0 = 1\nparameter h in {"H0", "H1"}\nclaim c: h == x for each\n  h  x\n  H0 H0\n  H1 H1'
    statements = outcomes(text)
    assert [str(each.term) for each in statements.values()] == ["h == H0", 'h == "H1"']
    assert [str(each.settings[0][1]) for each in statements.values()] == ['"H0"', '"H1"']


def test_a_step_ends_at_the_next_line_even_inside_else():
    text = "parameter p in [0, 1]\nrefute derive d where p > 0:\n  p\n  = if p < 1 then p\n  else 1\n  <= 1"
    [claim] = read_text(text).claims
    assert (claim.keyword, claim.expected) == ("derive", "refuted")
    assert [step.op for step in claim.cases[0].statement.term.args] == ["==", "<="]


def test_citations_have_their_own_names():
    statements = outcomes(
        'let stein = 2\ncite stein "Stein 1956": stein > 1\nclaim a: true using stein\n'
        "derive b using stein:\n  1 < 2\nclaim c: true"
    )
    assert [[each.text for each in statements[name].citations] for name in "abc"] == [
        ["stein"],
        ["stein"],
        [],
    ]


def test_a_plot_has_a_statement_for_each_curve():
    *_, plot = read_text("parameter p in [0, 1]\nassume p > 0\nplot r: p, p^2 where p < 1").items
    assert isinstance(plot, Plot)
    assert [(str(c.term), str(c.where[0]), str(c.assumptions[0])) for c in plot.curves] == [
        ("p", "p < 1", "p > 0"),
        ("p^2", "p < 1", "p > 0"),
    ]


def test_a_declared_name_shadows_a_word():
    assert outcomes("let mean = mean((1, 3))\nclaim c: mean == 2")["c"].term.args[0].op == "let"


def test_a_fault_spoils_only_what_uses_it():
    document = read_text("let a = (1\nlet b = a + 1\nclaim uses: b > 0\nclaim broken: 1 +\nclaim fine: true")
    assert [item.place.line for item in document.items if isinstance(item, Fault)] == [1]
    uses, broken, fine = (claim.cases[0].statement for claim in document.claims)
    assert uses.message == "b cannot be used until line 1 is mended"
    assert broken.place.line == 4
    assert isinstance(fine, Statement)


@pytest.mark.parametrize("line", ["assume p >", "asume p > 0", "assume X > 0", "assume p > 0\nand p < 1"])
def test_a_faulty_assumption_spoils_every_claim(line):
    statements = outcomes(f"parameter p in [0, 1]\nX ~ bernoulli(p)\nclaim c: true\n{line}")
    assert statements["c"].message.startswith("the assumptions cannot be used until line")


@pytest.mark.parametrize("rest", ["+ 1", "where p > 0", "and false"])
def test_half_a_claim_gets_no_verdict(rest):
    assert "indent this line" in outcomes(f"parameter p in [0, 1]\nclaim c: p == p\n{rest}")["c"].message


def test_a_name_declared_twice_is_not_used_with_either_meaning():
    assert isinstance(outcomes("let a = 1\nlet a = 2\nclaim c: a == 1")["c"], Fault)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: text.replace("\n", "  \n\n# aside\n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, save):
    text = "parameter θ in {0, 1}\nX ~ table\n  θ  a  b\n  0  .5  .5\n  1  .1  .9\nclaim c: P(X == 1)\n  < 1\n"
    (tmp_path / "saved.claims").write_bytes(save(text))
    assert read_file(tmp_path / "saved.claims").claims[0].cases[0].statement == outcomes(text)["c"]


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("cp1252", 2)])
def test_another_encoding_is_named(tmp_path, encoding, line):
    (tmp_path / "saved.claims").write_bytes('claim c: true\nnote "é"'.encode(encoding))
    [fault] = read_file(tmp_path / "saved.claims").items
    assert (fault.place.line, "save it as UTF-8" in fault.message) == (line, True)
