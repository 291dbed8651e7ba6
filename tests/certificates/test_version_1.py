"""Certificates of format version 1, which every later release must verify. Add to them, and never change one."""

import json
import math
from pathlib import Path

import pytest

from lpsym.engine.search.advisor import PROVERS
from lpsym.judge.certifying import verified
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.terms import PRINCIPLES
from lpsym.kernel.verdicts import verify
from lpsym.statements.certificate import Certificate
from lpsym.statements.terms import subterms
from lpsym.statements.vocabulary import FORMS

ROOT = Path(__file__).parents[2]
SAVED = {path.stem: path.read_text(encoding="utf-8") for path in sorted((Path(__file__).parent / "v1").glob("*.json"))}
CERTIFICATES = list(map(Certificate.from_json, SAVED.values()))
HINTS = [hint for certificate in CERTIFICATES for hint in certificate.hints]
BEYOND_THE_KERNEL = """
    admissible-by-limits arithmetic calculus censoring-counterexample chain-named-censoring chain-named-draws
    continuous counts-inadmissible counts-test equivalent-censoring-proved equivalent-censoring-refuted
    estimable-proved likelihood-consistent-refuted location maximal-ancillary-proved minimal-sufficient-proved
    minimax-risk-enclosed no-horizon supermartingale supermartingale2 witness-crossing witness-logarithm
"""
"""These keep the engine's label. Each of the others gets an argument as it is verified."""


@pytest.mark.parametrize("name", SAVED)
def test_it_still_verifies(name):
    assert json.loads(SAVED[name])["version"] == 1
    saved = Certificate.from_json(SAVED[name])
    checked = verified(saved, math.inf)
    assert (checked.statement, checked.verdict) == (saved.statement, saved.verdict)
    assert checked.checked_by == ("engine" if name in BEYOND_THE_KERNEL.split() else "kernel")
    if checked.checked_by == "kernel":
        migrated = json.loads(checked.to_json())
        assert (migrated["version"], migrated["hints"]) == (2, [])
        verify(read_claim(migrated), read_argument(migrated))


def test_each_notion_is_proved_and_refuted():
    notions = {name for name, word in FORMS.items() if word.kind == "notion"} - {"always"}
    for verdict in ("proved", "refuted"):
        claims = [own.statement.term for own in CERTIFICATES if own.verdict == verdict]
        assert notions <= {term.op for term in subterms(*claims)}


def test_each_operation_occurs():
    """In this format, or for a newer word in the next."""
    later = (
        Certificate.from_json(path.read_text(encoding="utf-8")) for path in Path(__file__).parent.glob("v2/*.json")
    )
    terms = subterms(
        *(term for own in (*CERTIFICATES, *later) for term in (*own.statement.terms, *own.statement.axioms))
    )
    # The checker builds `ends` for its own use.
    assert FORMS.keys() - {term.op for term in terms} == {"ends"}


def test_each_rule_has_a_hint_and_each_principle_a_step():
    assert {hint["rule"] for hint in HINTS} == PROVERS.keys() - {"kernel"}
    stepped = {step["by"] for hint in HINTS if hint["rule"] == "chain" for step in hint["steps"]}
    assert set(PRINCIPLES) - stepped == {"mixture_conditionality"}


def test_the_manual_names_each_key_of_a_hint():
    described = (ROOT / "docs/hints.md").read_text(encoding="utf-8")
    for key in {key for hint in HINTS for key in (*hint, hint["rule"])}:
        assert f"`{key}`" in described or f'"{key}"' in described
