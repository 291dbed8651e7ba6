"""The strategies build what they say, and the checker agrees with the theorems about such objects."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import lpsym as lp
from lpsym.engine.search.choices import Replayed, every_choice
from lpsym.sandbox import generic, strategies

TABLES = strategies.experiments() | strategies.experiments(parameter_values=3, max_outcomes=5)
EXPERIMENTS = TABLES | strategies.experiments(degree=2)
few = settings(max_examples=20)


def everything(strategy):
    return [strategy.recipe(Replayed(numbers)) for numbers in every_choice(strategy.recipe)]


@pytest.mark.parametrize(("height", "zeros"), [(2, True), (2, False), (3, True)])
def test_enumeration_gives_each_table_once_up_to_relabelling(height, zeros):
    most = 6 - height
    expected = {
        tuple(sorted(tuple(Fraction(cell, d) for cell in column) for column in zip(*rows, strict=True)))
        for width, d in product((2, 3), range(1, most + 1))
        for rows in product([r for r in product(range(not zeros, d + 1), repeat=width) if sum(r) == d], repeat=height)
        if all(map(any, zip(*rows, strict=True)))
    }
    strategy = strategies.experiments(parameter_values=height, max_outcomes=3, max_denominator=most, zeros=zeros)
    assert sorted(tuple(sorted(zip(*X.rows, strict=True))) for X in everything(strategy)) == sorted(expected)


def test_enumeration_gives_each_partition_and_each_rule_once():
    assert len({str(T.values) for T in everything(strategies.statistics(lp.binomial(4, "1/2")))}) == 52
    assert len({rule.term for rule in everything(strategies.stopping_rules())}) == 25


def test_experiments_shrink_to_few_outcomes_and_small_denominators():
    X = find(strategies.experiments(max_outcomes=8, max_denominator=30), lambda X: len(X.outcomes) >= 3)
    assert len(X.outcomes) == 3 and {cell.denominator for row in X.rows for cell in row} <= {1, 2}


@given(EXPERIMENTS)
def test_every_outcome_is_possible(X):
    assert lp.check(lp.all(lp.sup(lp.P(X == x)) > 0 for x in X.outcomes))


@few
@given(st.sampled_from(["sufficient", "ancillary"]), st.sampled_from([None, 1]), st.booleans(), st.data())
def test_a_planted_statistic_is_of_its_kind(kind, degree, zeros, data):
    X = data.draw(strategies.experiments(planted=kind, degree=degree, zeros=zeros, max_outcomes=5))
    assert lp.check(lp.sufficient(X.planted, X) if kind == "sufficient" else lp.ancillary(X.planted))


@few
@given(EXPERIMENTS, st.data())
def test_a_garbling_adds_nothing(X, data):
    assert lp.check(lp.sufficient(X, (X, data.draw(strategies.garblings(X)))))


@few
@given(strategies.proportional_pairs() | strategies.proportional_pairs(degree=2))
def test_birnbaum_s_theorem(pair):
    assert lp.check(lp.Ev(pair.X, pair.x) == lp.Ev(pair.Y, pair.y))


@few
@given(EXPERIMENTS, st.data())
def test_the_posterior_mean_averages_to_the_prior_mean(X, data):
    prior, theta = data.draw(strategies.priors(X)), X.parameter
    parts = (lp.marginal(X == x, prior) * lp.posterior(theta, X == x, prior) for x in X.outcomes)
    assert lp.check(lp.sum(parts) == lp.posterior(theta, X == X, prior))


@few
@given(strategies.experiments(planted="sufficient"), st.data())
def test_the_rao_blackwell_theorem(X, data):
    d, loss = data.draw(strategies.estimators(X)), data.draw(strategies.losses(X, convex=True))
    assert lp.check(lp.risk(lp.rao_blackwell(d, X.planted), loss) <= lp.risk(d, loss))


@few
@given(strategies.stopping_rules(most=4) | strategies.stopping_rules(randomised=True))
def test_wald_s_identity(stop):
    p = lp.parameter("p", "[0, 1]")
    X = lp.sequential(lp.bernoulli(p), stop, 4)
    assert lp.check(lp.E(lp.sum(X)) == p * lp.E(lp.len(X)))


@few
@given(TABLES, st.data())
def test_an_independent_censoring_leaves_the_likelihood_of_the_block(X, data):
    seen, _ = data.draw(strategies.censorings(X))
    block = data.draw(strategies.outcomes(seen))
    assert lp.check(lp.proportional(lp.P(seen == block), lp.P(X.isin(set(block)))))


@pytest.mark.parametrize(
    "options", [{"min_outcomes": 5}, {"max_denominator": 0}, {"planted": "complete"}, {"parameter_values": 0}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InvalidArgument, match=next(iter(options))):
        strategies.experiments(**options)


def test_a_generic_experiment_stands_for_every_table_of_its_shape():
    X = generic(2, 3)
    ratio = X.map(lambda x: lp.P(X == x, theta=1) / lp.P(X == x, theta=0))
    assert lp.check(lp.E(ratio, theta=0) == 1)
    witness = lp.check(lp.E(X, theta=0) <= 2).witness
    assert 3 - 2 * witness["c01"] - witness["c02"] > 2
    assert lp.check(lp.P(X == 3) > 0) and not lp.check(lp.P(generic(2, 3, zeros=True) == 3) > 0)
