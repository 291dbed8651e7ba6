"""Certificates of format version 2, which every later release must verify. Add to them, and never change one."""

import json
import math
import re
from pathlib import Path

import pytest
from kernel.alone import copy_kernel, run_kernel

import lpsym.kernel
from lpsym.engine.arguments.dispatch import FINDERS
from lpsym.judge.certifying import verified
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.terms import PRINCIPLES, WORDS
from lpsym.statements.certificate import Certificate

PATHS = {path.stem: path for path in sorted((Path(__file__).parent / "v2").glob("*.json"))}
SAVED = {name: path.read_text(encoding="utf-8") for name, path in PATHS.items()}
BY_KERNEL = {name: json.loads(text) for name, text in SAVED.items() if not name.startswith("engine-")}
STEPS = [step for fields in BY_KERNEL.values() for step in fields["argument"]]

KEYS = {
    "sign": "bits subdivision sum multiplier monotone descartes "
    "induction ratio derivative over logarithms tangent total gather split",
    "floor": "is",
    "quantile": "between",
    "jump": "is",
    "envelope": "above below onward complement",
    "sum": "antidifference series left",
    "cut": "at after modulus",
    "members": "at_once",
    "point": "at",
    "supremum": "at",
    "boxes": "at boxes",
    "optimum": "at boxes",
    "draws": "merge apart as_read tails tabulate path counts first last compared listed "
    "breaks longest pooled drawn forms any_length",
    "continuation": "regions",
    "sample": "entries by_law stepwise",
    "one_step": "ranges V drifts bound degree supposes",
    "factors": "merge",
    "chain": "outcomes steps variables invariant if_constant fixed ratio",
    "application": "outcomes objects variables",
    "merger": "of statistic",
    "admissibility": "priors better",
    "minimax": "prior better bound",
    "saddle": "prior minimax",
    "bayes_rule": "rule",
    "estimator": "estimator contrast",
    "garbling": "garbling prior losses",
    "power": "at better",
    "multipliers": "multipliers",
    "inequality": "symbols contradiction",
    "somewhere": "like named",
    "witness": "variables",
    "exponential_family": "applies pair",
    "unbiased": "estimator derivative",
    "threshold": "at rejects",
    "conjugate": "prior",
}
"""Of the hints for each rule."""
FORMS = {
    "number": "+ * ^ / name sqrt exp log Phi pi zero approach+",
    "outcome": "label entries draws unlisted",
    "prior": "beta",
    "listing": "all counts observed any",
    "experiment": "left right mixture reduced coin bridge named",
}
"""What may stand inside a hint."""


def texts_in(data):
    if isinstance(data, dict):
        return set(data) | texts_in(list(data.values()))
    return set().union(*map(texts_in, data)) if isinstance(data, list) else {data}


@pytest.mark.parametrize("name", SAVED)
def test_it_still_verifies(name):
    assert json.loads(SAVED[name])["version"] == 2
    checked = verified(Certificate.from_json(SAVED[name]), math.inf)
    # The kernel may since have come to confirm a verdict of the engine.
    assert checked.checked_by == "kernel" or name not in BY_KERNEL


def test_the_kernel_alone_checks_its_own(tmp_path):
    status, output = run_kernel(copy_kernel(tmp_path), *map(PATHS.get, BY_KERNEL))
    assert status == 0, output
    assert output.endswith(f"Certificates that hold: {len(BY_KERNEL)} of {len(BY_KERNEL)}.\n")


def test_each_checker_has_both_verdicts():
    assert len({(name in BY_KERNEL, json.loads(text)["verdict"]) for name, text in SAVED.items()}) == 4


def test_each_field_is_used():
    unused = {key for key in BY_KERNEL["row"] if not any(fields[key] for fields in BY_KERNEL.values())}
    assert unused == {"hints"}


def test_each_word_occurs():
    assert set().union(*(read_claim(fields).model.words for fields in BY_KERNEL.values())) == WORDS.keys()


def test_each_rule_has_a_hint_with_each_key():
    assert KEYS.keys() == FINDERS.keys()
    found = {rule: {key for step in STEPS if step["rule"] == rule for key in step["by"]} for rule in KEYS}
    assert found == {rule: set(keys.split()) for rule, keys in KEYS.items()}


def test_the_kernel_reads_no_other_key():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(lpsym.kernel.__file__).parent.rglob("*.py"))
    read = re.findall(r'hint(?:\.get\(|\[)"(\w+)"', source) + re.findall(r'"(\w+)" (?:not )?in hint', source)
    assert set(read) == set(" ".join(KEYS.values()).split())


def test_each_form_and_each_principle_occurs_in_a_hint():
    assert {*" ".join(FORMS.values()).split(), *PRINCIPLES} - texts_in([step["by"] for step in STEPS]) == set()
