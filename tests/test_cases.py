"""Every claims file under cases/, as `lpsym check` sees it."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from lpsym.cli import main

CASES = Path(__file__).parent / "cases"
GOOD = [path for path in sorted(CASES.glob("*/*.claims")) if path.parent.name != "bad"]

# Each bad file's first line gives its faulty line, and in prose the cause that these patterns pin.
CAUSES = {
    "cancelled-zero": r"(undefined|zero).* p = 0",
    "decimal-comma": r"0,5 has a decimal comma",
    "empty-domain": r"no value.* p\b",
    "impossible-outcome": r"X cannot be 7",
    "missing-star": r"write p\*\(1 - p\)",
    "misspelt": r"no binomal: did you mean binomial",
    "negative": r"negative.* p = ",
    "no-claims": r"nothing to check",
    "not-a-statistic": r"X - p involves the parameter",
    "null-condition": r"probability zero.* p = 0",
    "python": r"syntax error",
    "row-sum": r"sums? to (0?\.99|99/100)",
    "still-random": r"X is random, and stands outside",
    "too-large": r"too large",
}


@pytest.mark.parametrize("path", GOOD, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_good_file_checks_and_its_certificates_verify(path, tmp_path):
    checked = CliRunner().invoke(main, ["check", str(path), "--jobs", "1", "--certificates", str(tmp_path)])
    assert checked.exit_code == 0, checked.output
    verified = CliRunner().invoke(main, ["verify", str(tmp_path)])
    assert verified.exit_code == 0, verified.output


@pytest.mark.parametrize("path", sorted(CASES.glob("bad/*.claims")), ids=lambda path: path.stem)
def test_a_bad_file_names_its_line_and_cause(path):
    expected = re.match(r"# expect: (?:line (\d+))?", path.read_text(encoding="utf-8"))
    result = CliRunner().invoke(main, ["check", str(path)])
    assert result.exit_code == 2
    first = result.stderr.splitlines()[0]
    assert first.startswith(f"{path}:{expected[1] or 1}:")
    assert re.search(CAUSES[path.stem], first)
