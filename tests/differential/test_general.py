"""A seeded sample of what `general` does at length."""

import pytest
from differential.general import STATEMENTS, by_brute_force, is_proved_by_the_kernel, mutants

from lpsym.judge.decide import Judge

MUTANTS = [own for theorem in STATEMENTS.values() for own in mutants(theorem)][::10]


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_theorem_holds_on_random_experiments(name):
    assert by_brute_force(STATEMENTS[name], 25) == "holds"


def test_a_mutant_that_fails_on_a_random_experiment_is_never_proved_and_nearly_always_refuted():
    false = [own for own in MUTANTS if by_brute_force(own, 25) == "false"]
    assert len(false) >= 10 and not any(is_proved_by_the_kernel(own, 0.1) for own in false)
    verdicts = [Judge(timeout=10).decide(own).verdict for own in false]
    assert verdicts.count("refuted") >= 0.9 * len(false)
