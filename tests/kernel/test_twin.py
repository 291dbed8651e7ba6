"""A seeded sample of what `differential.kernel` does at length: the kernel against plain enumeration."""

import pytest
from differential import kernel
from differential.kernel import KernelComparison, with_names_reused
from support import forged

from lpsym.kernel import expressions, verdicts

FORMS = {
    "setting", "nested setting", "setting that reads its name", "setting around Ev", "shadowing", "branch on a name",
    "branch on a parent", "closed end", "probability 0 or 1", "lent variable",
}  # fmt: skip


def compared(seeds):
    comparison = KernelComparison()
    for seed in seeds:
        comparison.file(seed)
    return comparison


@pytest.fixture(scope="module")
def comparison():
    return compared(range(1000, 1016))


def test_the_kernel_accepts_no_wrong_verdict_and_contradicts_no_right_one(comparison):
    assert not comparison.faults, "\n\n".join(comparison.faults)


@pytest.mark.parametrize("domain", ["finite", "interval"])
@pytest.mark.parametrize("verdict", ["proved", "refuted"])
def test_both_verdicts_are_offered_rightly_and_wrongly(comparison, domain, verdict):
    assert comparison.offers[domain, verdict, "right", "accepted"] >= 10
    assert comparison.offers[domain, verdict, "wrong", "contradicted"] >= 10


def test_each_delicate_form_occurs(comparison):
    assert comparison.forms.keys() == FORMS


def test_the_kernel_checks_most_verdicts_on_finite_models(comparison):
    assert comparison.labels["finite", "kernel"] > 4 * comparison.labels["finite", "engine"]


def test_a_kernel_that_applies_a_setting_twice_is_noticed(monkeypatch):
    def twice(scope, term):
        return expressions.MEANINGS["at"](scope.inside(term), term)

    monkeypatch.setitem(verdicts.MEANINGS, "at", twice)
    assert any("the kernel" in fault for fault in compared(range(1000, 1004)).faults)


def test_locals_take_the_names_of_declarations_without_capture():
    fields = with_names_reused(
        forged("constant c in {2}\nclaim a: sum(sum(i*j*c for j in {1..i}) for i in {1..c}) == 14")
    )
    outer = fields["claim"][1][1]
    assert outer[1] == ["local", "c"] != outer[4][1][1]
    assert kernel.answer(fields, ()) == ("accepted", "")
