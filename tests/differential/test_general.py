"""A seeded sample of what `general` does at length."""

import pytest
from differential.general import STATEMENTS, by_brute_force, mutants

from lpsym.judge.certifying import with_argument
from lpsym.judge.decide import Judge
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided

MUTANTS = [own for theorem in STATEMENTS.values() for own in mutants(theorem)][::8]


def is_proved_by_the_kernel(statement):
    """With no search for a counterexample first, which would hide a wrong proof."""
    try:
        with_argument(Certificate(statement, "proved"), 0.2)
    except Undecided:
        return False
    return True


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_theorem_holds_on_random_experiments(name):
    assert by_brute_force(STATEMENTS[name], 25) == "holds"


def test_a_mutant_that_fails_on_a_random_experiment_is_never_proved_and_nearly_always_refuted():
    false = [own for own in MUTANTS if by_brute_force(own, 25) == "false"]
    assert len(false) >= 12 and not any(map(is_proved_by_the_kernel, false))
    verdicts = [Judge(timeout=10).decide(own).verdict for own in false]
    assert verdicts.count("refuted") >= 0.9 * len(false)
