"""Checks that a rule makes of its caller. No certificate is known to reach them, so they are called directly."""

import pytest
from kernel.forging import parameter_space

from lpsym.kernel.errors import Beyond, Rejected
from lpsym.kernel.evidence.observations import Link
from lpsym.kernel.evidence.principles import Part, require_merger
from lpsym.kernel.experiments import View, observe
from lpsym.kernel.likelihoods import Cases


def test_there_is_no_ratio_to_zero():
    with (
        parameter_space("true") as (space, _),
        pytest.raises(Beyond, match=r"^a ratio to a function that vanishes is asked for$"),
    ):
        Cases(space, [space.scope]).ratio([1], [0])


def test_an_experiment_has_no_probabilities_at_a_point_with_other_outcomes():
    with parameter_space("ancillary(S)", "S ~ {t: 1}") as (space, names):
        (experiment,) = observe(space, None, View.of(names["S"]))
        with pytest.raises(Beyond, match=r"^an outcome cannot be matched with those of the experiment$"):
            experiment.probabilities_at(space.scope.with_values([(names["t"], 2)]))


def test_an_impossible_observation_is_not_listed():
    with parameter_space("Ev(B, 3) == Ev(B, 1)") as (space, _):
        link = Link.of(space.scope, space.term)
        with pytest.raises(Beyond, match=r"^the observation is not one entry of the list of outcomes$"):
            link.listed("all")


def test_a_statistic_needs_outcomes_with_distinct_names():
    parts = [Part("a", [1]), Part("a", [1])]
    with (
        parameter_space("true") as (space, _),
        pytest.raises(Rejected, match=r"^two outcomes of an experiment have one name$"),
    ):
        require_merger(Cases(space, [space.scope]), parts[:1], parts, [["a", "a"]])
