"""A small part of the comparisons with mpmath. `areas.py` and `calculus.py` say how to make a long run."""

import pytest
from differential.areas import Areas
from differential.calculus import KINDS, Calculus


def counted(comparison, seeds):
    for seed in seeds:
        comparison.file(seed)
    assert comparison.faults == []
    return {kind for kind, verdict, _ in comparison.verdicts if verdict == "proved"}


def test_areas_and_quantiles_agree_with_mpmath():
    assert counted(Areas(), range(12)) == {"chi_squared", "student_t", "fisher_f", "beta", "gamma", "quantile"}


@pytest.mark.parametrize("kind", KINDS)
def test_calculus_agrees_with_mpmath(kind):
    assert counted(Calculus(), range(10 + KINDS.index(kind), 25, len(KINDS))) == {kind}
