"""Tables as spreadsheets save them: lost zeros, points between thousands, empty cells and private columns."""

import json

import pytest
from click.testing import CliRunner

import lpsym as lp
from lpsym.cli import main

MODEL = "parameter p in [0, 1]\nconstant n in {1..2000}\nX ~ binomial(n, p)\n"
TAILS = "n,k,printed\n12,9,0.07\n12,10,0.019\n11,6,0.5\n12,9,0.9\n"
LOST = (
    "0.07 may have been 0.070 before a spreadsheet dropped its zeros, and the verdict depends on that: "
    "write `~= printed to 3 places`, or `~= printed as typed`"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(claim, rows, *arguments):
        (tmp_path / "rows.csv").write_text(rows, encoding="utf-8")
        table = "" if "for each" in claim else ' for each "rows.csv"'
        (tmp_path / "a.claims").write_text(f"{MODEL}claim c: {claim}{table}\n", encoding="utf-8")
        return CliRunner().invoke(main, [*arguments, "a.claims", "--jobs", "1"])

    return invoke


@pytest.fixture
def outcomes(run):
    def of(claim, rows=""):
        """Each row's verdict, or the reason for its error."""
        lines = map(json.loads, run(claim, rows, "check", "--json").stdout.splitlines())
        return [line["reason"] if line["verdict"] == "error" else line["verdict"] for line in lines]

    return of


def tail(ending=""):
    return f"P(X >= k; p = 1/2) ~= printed {ending}"


@pytest.mark.parametrize("sign", ",;\t")
def test_a_row_gets_no_verdict_that_depends_on_lost_zeros(outcomes, sign):
    assert outcomes(tail(), TAILS.replace(",", sign)) == [LOST, "proved", "proved", "refuted"]


def test_zeros_are_lost_in_what_is_pasted_but_not_in_what_is_typed(outcomes):
    rows = "".join(f"\n  {line}" for line in TAILS.splitlines())
    assert outcomes(tail("for each") + rows.replace(",", "\t"))[0] == LOST
    assert outcomes(tail("for each") + rows.replace(",", " "))[0] == "proved"


@pytest.mark.parametrize(
    ("claim", "cells", "longer"),
    [
        ("0.073 ~= a", ["7%", "1.9%"], "7.0%"),
        ("-0.073 ~= a", ["-0.07", "0.019"], "0.070"),
        ("-0.073 ~= -(a)", [".07", ".019"], ".070"),
        ("0.97 ~= a", ["1", "0.25"], "1.00"),
        ("0.073 ~= a", ["0.07", "0.019", "1.0"], "0.070"),
        ("0.073 ~= a", ["0.07", "0.019", "1.20E-05"], "0.070"),
        ("0.0000123 ~= a", ["1E-05", "2.5E-06"], "1.0e-05"),
        ("not 0.073 ~= a", ["0.07", "0.019"], "0.070"),
        ("p < 0 where 0.073 ~= a", ["0.07", "0.019"], "0.070"),
    ],
)
def test_lost_zeros_in_other_spellings(outcomes, claim, cells, longer):
    assert f" may have been {longer} before a spreadsheet" in outcomes(claim, "\n".join(["a", *cells]))[0]


def test_a_column_that_kept_a_zero_has_lost_none(outcomes):
    assert outcomes(tail(), TAILS.replace("0.5", "0.500"))[0] == "proved"


@pytest.mark.parametrize(
    ("ending", "first"),
    [("to 3 places", "refuted"), ("to 2 digits", "refuted"), ("as typed", "proved")],
)
def test_the_places_can_be_stated(outcomes, ending, first):
    assert outcomes(tail(ending), TAILS) == [first, "proved", "proved", "refuted"]


def test_stated_places_must_fit(outcomes):
    assert outcomes(tail("to 2 places"), TAILS)[:2] == ["proved", "0.019 has more than 2 places: give it as printed"]
    assert outcomes(tail("to 3"), TAILS)[0].startswith("write `to 3 places` for decimal places")


def test_python_doubts_the_same_rows(outcomes):
    outcomes(tail(), TAILS)
    claims = lp.load("a.claims").claims
    assert lp.check(claims["c[3]"]).verdict == "proved"
    with pytest.raises(lp.InvalidInput, match=r"0\.07 may have been 0\.070"):
        lp.check(claims["c[1]"])


@pytest.mark.parametrize(("sign", "name"), [(";", "semicolons"), ("\t", "tabs")])
@pytest.mark.parametrize("rows", ["1.000,0.5\n10,0.25", "1.000,0.5\n1.0,0.25", "1.000,1.0", "1.000,10", "1.000,0.5"])
def test_a_point_that_may_group_thousands(outcomes, sign, name, rows):
    assert outcomes("a < 5 + b", f"a,b\n{rows}".replace(",", sign))[0] == (
        f"in a file with {name}, 1.000 may mean 1000: write whole numbers without points, and part the cells by commas"
    )


def test_a_point_that_may_group_thousands_in_a_single_column(outcomes):
    assert outcomes("a < 5", "a\n1.000\n10")[0].startswith("in this column, 1.000 may mean 1000")


@pytest.mark.parametrize(
    "rows", ["a;b\n1.000;1\n0.073;2", "a;b\n1.645;0.05", "a\tb\n1.645\t1\n2\t1\n0.5\t1", "a,b\n1.000,1\n2,1"]
)
def test_a_point_that_is_plainly_decimal(outcomes, rows):
    assert set(outcomes("a < 5 + b", rows)) == {"proved"}


def test_a_raised_point_in_a_file(outcomes):
    assert "0·05 has a raised point: write 0.05" in outcomes("a < 1", "a,b\n0·05,1")[0]


@pytest.mark.parametrize("row", ["x y & & 2", "x y | | 2", "| x y || 2 |", "& & 2"])
def test_an_empty_cell_keeps_its_place(outcomes, row):
    table = f" for each\n  remark & a & b \\\\\n  {row} \\\\\n  z & 1 & 2"
    assert outcomes("a < 9" + table) == ["this cell has no value: fill it in, with 0 for a zero", "proved"]
    assert outcomes("b == 2" + table) == ["proved", "proved"]


def test_an_empty_cell_is_not_made_up_for_by_another(outcomes):
    [reason] = outcomes("a < b for each\n  a & b\n  1 & & 2")
    assert reason.startswith("this row has 3 cells, but the header on line 5 has 2")
    assert outcomes("a < b for each\n  & a && b\n  & 1 && 2") == ["proved"]


@pytest.mark.parametrize("last", ["Smithson,12,9,oops", "Smithson,12,99,1/0", "Smithson,5000,9,.1", "Smithson,12,9"])
def test_unused_columns_of_a_file_appear_in_no_output(run, tmp_path, last):
    rows = f"patient,n,k,printed\nSmithson,12,9,.073\nSmithson,12,9,.080\n{last}\n"
    claim = "P(X >= k; p = 1/2) ~= printed and all(patient > 0 for patient in {1})"
    commands = [("check", "--json"), ("check", "--full", "--certificates", "saved")]
    commands += [("report", "-o", f"report.{suffix}") for suffix in ("md", "html", "tex")]
    outputs = [run(claim, rows, *command).output for command in commands]
    outputs += [path.read_text() for path in (*tmp_path.glob("report.*"), *tmp_path.glob("saved/**/*.json"))]
    assert not [output for output in outputs if "Smithson" in output]
    assert ("n = 12, k = 9, printed = .073" if last.count(",") == 3 else "this row has 3 cells") in outputs[1]
