"""The companion to the five papers: it checks, its certificates replay, and its index is true."""

import json
import re
from collections import Counter
from pathlib import Path

from click.testing import CliRunner
from kernel.alone import copy_kernel, run_kernel

from lpsym.cli import main

PROOFS = Path(__file__).parent.parent / "proofs"
INDEX = (PROOFS / "README.md").read_text(encoding="utf-8")
FILES = {path.relative_to(PROOFS).as_posix(): path.read_text(encoding="utf-8") for path in PROOFS.glob("*/*.claims")}
STATEMENTS = [
    (file, name, keyword)
    for file, text in FILES.items()
    for keyword, name in re.findall(r"^(refute|claim|derive|show)(?: derive)? (\w+)", text, re.MULTILINE)
]
KEYWORDS = {(file, name): keyword for file, name, keyword in STATEMENTS}

CATALOGUE = {
    "bw": """noninformative ex16 ex17 ex18 ex19 ex19.1-pocock ex19.1-story 4.2.2 ex20-proper ex20-coverage
        ex20-posterior ex20-285 ex21-bias 4.2.6-rb ex21-rb ex22-a ex22-b thm5 ex23 4.2.7 ex24 ex25 ex28-equiv ex28-set
        cp1 ex29 ex27 cp2 thm6 thm6-proof 4.3.15 thm7 ex29-thm7 ex27-thm7 x-plus-lambda truncation ex30 ex30.1
        t1-p-1.645 t1-p-1.960 t1-p-2.576 t1-p-3.291 t1-L-1.645 t1-L-1.960 t1-L-2.576 t1-L-3.291 t1-Lg-1.645
        t1-Lg-1.960 t1-Lg-2.576 t1-Lg-3.291 t1-odds ex30.2 ex31 4.5.3 4.5.4 ex33-fair ex33-model ex33-biased""",
    "tj": """normal birnbaum ex1-lik ex1-tests ex2 ex5 ex6-lik ex6-bayes ex7 bound np ex9 ex10 ex11-strict ex11-flat
        ex11-3sigma ex12 composite binary-test""",
    "be": """ex1-coverage ex1-cond 2.7 2.14 ex1-comm 2.19 ex2a ex2b 2.17 ex2c-risk ex2c-estimate ex2d-lik ex2d-errors
        ex2d-better ex3a 2.8 2.9 2.15 ex3a-nounbiased ex3a-comm ex3b ex3b-partition 2.16 ex3b-comm ex6 longrun ex7
        birnbaum ex8 ex8-series""",
    "bu": "bayes-lp birnbaum cp-alone poisson jeffreys-bin jeffreys-nb posterior-bin posterior-nb jeffreys-lp",
    "ba": "40of50-lik 40of50-stop armitage bound 01 nonterm half wald 50th-trial",
}


def rows(heading, columns):
    """The table rows of this width, from a heading to the next of its level, without their headers."""
    level = heading.split()[0]
    section = INDEX.split(f"\n{heading}\n")[1].split(f"\n{level} ")[0]
    bodies = re.findall(r"^\|---.*\n((?:\| .*\n)+)", section, re.MULTILINE)
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for body in bodies for line in body.splitlines()]
    return [row for row in cells if len(row) == columns]


def named(text):
    """The (file, name) of each claim in a text such as "`a`, `b` in [stem](folder/stem.claims)"."""
    groups = re.findall(r"((?:`\w+`(?:, )?)+) in \[[^\]]+\]\(([^)]+)\)", text)
    return [(file, name) for names, file in groups for name in re.findall(r"\w+", names)]


ENTRIES = rows("## Index", 5)


def test_the_index_has_each_catalogue_id_once():
    expected = [f"{paper}-{name}" for paper, names in CATALOGUE.items() for name in names.split()]
    assert len(set(expected)) == 125
    assert [entry[0] for entry in ENTRIES] == expected


def test_claim_names_are_unique():
    assert [name for name, count in Counter(name for _, name, _ in STATEMENTS).items() if count > 1] == []


def test_every_named_claim_is_in_the_linked_file():
    assert len(named(INDEX)) == len(re.findall(r"`\w+`", INDEX))
    assert [claim for claim in named(INDEX) if claim not in KEYWORDS] == []


def test_every_file_is_in_the_index():
    assert {file for file, _ in named(INDEX)} == set(FILES)


def test_an_entry_has_a_verdict_unless_it_is_out_of_reach():
    for name, place, status, claims, finding in ENTRIES:
        assert place and finding, name
        assert any(KEYWORDS[claim] != "show" for claim in named(claims)) == (status != "out of reach"), name


def test_each_erratum_has_a_refutation_and_a_correction():
    errata = rows("## Errata", 4)
    assert len(errata) == 9 + 12
    for place, _, _, claims in errata:
        assert [KEYWORDS[claim] for claim in named(claims)] == ["refute", "claim"], place


def test_the_counts_are_true():
    counts = Counter(entry[2] for entry in ENTRIES)
    assert counts == {status: int(count) for status, count, _ in rows("## Index", 3)}
    settled, instances = counts["settled"], counts["instance"]
    assert settled + instances >= 105
    assert f"Claims settle {settled} of the 125 statements, and check {instances} more on an instance." in INDEX


def test_no_claim_rests_on_a_citation():
    assert [file for file, text in FILES.items() if re.search(r"^cite ", text, re.MULTILINE)] == []


def certificates_of(source, folder):
    """Once they have been checked, saved and verified."""
    checked = CliRunner().invoke(main, ["check", str(source), "--jobs", "1", "--certificates", str(folder)])
    assert checked.exit_code == 0, checked.output
    verified = CliRunner().invoke(main, ["verify", str(folder)])
    assert verified.exit_code == 0, verified.output
    return sorted(folder.rglob("*.json"))


def has_argument(path):
    return json.loads(path.read_text(encoding="utf-8"))["argument"] is not None


def assert_the_kernel_alone_checks(paths, folder):
    status, output = run_kernel(copy_kernel(folder), *paths)
    assert status == 0, output
    assert output.endswith(f"Certificates that hold: {len(paths)} of {len(paths)}.\n")


def test_all_check_and_verify_and_the_kernel_alone_checks_most(tmp_path):
    folders = sorted({file.split("/")[0] for file in FILES})
    saved = {folder: certificates_of(PROOFS / folder, tmp_path / "certificates" / folder) for folder in folders}
    by_kernel = [path for paths in saved.values() for path in paths if has_argument(path)]
    assert len(by_kernel) >= 165
    assert saved["theorems"] and [path.name for path in saved["theorems"] if path not in by_kernel] == []
    assert_the_kernel_alone_checks(by_kernel, tmp_path)


def test_the_kernel_alone_checks_the_example_in_the_readme(tmp_path):
    example = tmp_path / "example.claims"
    readme = (PROOFS.parent / "README.md").read_text(encoding="utf-8")
    example.write_text(re.search(r"```claims\n(.*?)```", readme, re.DOTALL)[1], encoding="utf-8")
    saved = certificates_of(example, tmp_path / "certificates")
    assert len(saved) == 3
    assert_the_kernel_alone_checks(saved, tmp_path)
