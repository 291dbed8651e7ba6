"""Checks that a rule makes of its caller. No certificate is known to reach them, so they are called directly."""

from types import SimpleNamespace

import pytest
from kernel.forging import Attempt, parameter_space

from lpsym.kernel.any_length.draws import local
from lpsym.kernel.any_length.sample_moments import Aggregate, Aggregates, Batch
from lpsym.kernel.errors import Beyond, Rejected
from lpsym.kernel.evidence.observations import Link
from lpsym.kernel.evidence.principles import Part, require_merger
from lpsym.kernel.expectation import law_of
from lpsym.kernel.experiments import View, observe
from lpsym.kernel.formulas import Interval, Variable
from lpsym.kernel.laws import Plan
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


def test_an_arbitrary_distribution_is_not_listed():
    with (
        parameter_space("E(S) > 0", "S ~ arbitrary") as (space, names),
        pytest.raises(Beyond, match=r"^the outcomes of an arbitrary distribution cannot be listed$"),
    ):
        law_of(space.scope.with_values((name, 0) for name in names.values()), names["S"].args[0], Plan())


def test_a_sum_over_the_draws_does_not_turn_out_to_involve_another():
    always_one = SimpleNamespace(mean=lambda scope, _, function: function(scope, 1))
    aggregates, (inner, outer) = Aggregates(), (Variable("a sum", Interval(0, 2)) for _ in range(2))
    with parameter_space("true") as (space, _), pytest.raises(Beyond, match=r"^the kernel has the mean only of a poly"):
        batch = Batch(2, always_one, space.scope, local("a distribution"))
        aggregates.known[inner] = Aggregate(batch, lambda _, x: x, False, False, ())
        aggregates.known[outer] = Aggregate(batch, lambda *_: inner.value, False, False, ())
        aggregates.mean(outer.value)


@pytest.mark.parametrize(
    ("claim", "model"),
    [
        ("argmin(n + E(S)^2, n) == 1", "S ~ arbitrary"),
        ("Ev(B, argmin(n, n)) == Ev(B, 1) by same", "principle same: Ev(B, 0) == Ev(B, 0)"),
    ],
)
def test_an_optimum_is_not_taken_in_a_general_statement(claim, model):
    Attempt(claim, model).assert_refused(Beyond("the kernel has no rule for an optimum in a general statement"))


def test_a_table_needs_a_variable():
    Attempt("E(2) == 2", draws={"tabulate": True}).assert_refused(Rejected("a table needs independent variables"))
