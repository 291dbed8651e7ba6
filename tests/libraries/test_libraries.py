"""The libraries that ship, against the values that R gives."""

import re
from pathlib import Path

import pytest
from support import as_expected, verdict

import lpsym as lp
from lpsym.judge.decide import Judge
from lpsym.language import read_library, read_text
from lpsym.language.used_files import library_names
from lpsym.statements.terms import subterms

ROWS = [line.split("\t") for line in (Path(__file__).parent / "r_values.tsv").read_text().splitlines()[1:]]
USE_ALL = "".join(f"use {name}\n" for name in library_names())
INTERVALS = sorted(set(re.findall(r"(\w+)_lower\(\d+, \d+, [\d.]+\)", str(ROWS))))
DIFFERENCES = ["wald_difference", "agresti_caffo", "newcombe"]
SHOWN = USE_ALL + "".join(f"show row{number}: {row[0]}\n" for number, row in enumerate(ROWS))
CLAIMS = (
    USE_ALL
    + "claim feasible: two_stage_feasible(3, 13, 12, 43, .2, .4, .05, .2)\n"
    + "refute weak: two_stage_feasible(3, 13, 12, 42, .2, .4, .05, .2)\n"
    + "".join(
        f"claim {name}: {name}_lower({given}) in {name}_interval({given})"
        f" and {name}_upper({given}) in {name}_interval({given})"
        f" and {name}_lower({given}) - 1e-9 not in {name}_interval({given})"
        f" and {name}_upper({given}) + 1e-9 not in {name}_interval({given})\n"
        for names, given in ((INTERVALS, "2, 5, .1"), (DIFFERENCES, "2, 5, 3, 4, .1"))
        for name in names
    )
)


def test_values_are_those_of_r():
    judge, wrong = Judge(), []
    for claim, (text, value, tolerance) in zip(read_text(SHOWN).claims, ROWS, strict=True):
        found = judge.show(claim.cases[0].statement)
        if not (found.value and all(abs(float(x) - float(value)) <= float(tolerance) for x in found.value.bounds)):
            wrong.append((text, value, found.reason or found.value.bounds))
    assert wrong == []


def test_intervals_have_their_ends_and_certificates_stand_alone():
    as_expected(CLAIMS)


@pytest.mark.parametrize("name", library_names())
def test_every_definition_is_tested(name):
    statements = [claim.cases[0].statement for text in (SHOWN, CLAIMS) for claim in read_text(text).claims]
    used = {term.text for term in subterms(*(statement.term for statement in statements)) if term.op == "let"}
    document = read_library(name)
    assert document.items == document.declarations
    assert {item.term.text for item in document.declarations if item.term.op == "let"} <= used


def test_from_python():
    p = lp.parameter("p", "(0, 1)")
    X, Y = lp.binomial(4, p), lp.binomial(4, p)
    tests = lp.use("exact_tests")
    assert str(lp.value(tests.fisher_greater(4, 4, 0, 4))) == "1/70"
    assert lp.check(lp.P(tests.fisher_greater(X, 4, Y, 4) <= ".05") <= ".05").verdict == "proved"
    assert str(lp.value(tests.boschloo_greater(2, 2, 0, 2))) == "1/16"
    assert "common_proportion" not in dir(tests)
    with pytest.raises(lp.InvalidInput, match="did you mean intervals"):
        lp.use("interval")


@pytest.mark.parametrize("test", ["fisher_greater", "fisher_two_sided", "barnard_less", "barnard_two_sided"])
@pytest.mark.parametrize("cells", ["7, 5, 2, 13", "2, 13, 7, 5"])
def test_more_successes_than_trials_have_no_p_value(test, cells):
    assert verdict(f"use exact_tests\nclaim c: {test}({cells}) < .001") == "error"
