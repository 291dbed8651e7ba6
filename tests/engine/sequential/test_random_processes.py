"""Random processes against a list of their paths, and with no horizon against the fundamental matrix."""

from fractions import Fraction

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import lpsym as lp
from lpsym.sandbox import strategies

few = settings(max_examples=12)


def paths_of(X, theta, most):
    """Each path with its final state and its probability."""
    running = [((), 1, Fraction(1))]
    for length in range(1, most + 1):
        longer = [
            ((*path, y), X.moves[state, y], chance * own)
            for path, state, chance in running
            for y, own in enumerate(X.rows[state][theta])
        ]
        stops = X.stops if length < most else dict.fromkeys(X.stops, 1)
        yield from ((path, state, chance * stops[state]) for path, state, chance in longer if chance * stops[state])
        running = [(path, state, chance * (1 - stops[state])) for path, state, chance in longer]


def as_sequential(X, most):
    """The same draws, with the state worked out from the draws so far."""
    start, draw, update, stop = (lp.Expr(part) for part in X.term.args[0].args[:4])
    names = {"start": start, "draw": draw, "update": update, "stop": stop}
    rules = [lp.parse(f"(x) -> {rule}(state(x, start, update))", **names) for rule in ("draw", "stop")]
    return lp.sequential(*map(lp.function, rules), most)


def is_exactly(quantity, value, checked_by="kernel"):
    right, wrong = lp.check(quantity == value), lp.check(quantity == value + Fraction(1, 997))
    assert (right.verdict, wrong.verdict) == ("proved", "refuted"), (right.reason, wrong.reason)
    assert right.checked_by == checked_by or checked_by is None


@few
@given(st.data(), st.sampled_from([(3, 3), (2, 5), (2, 10)]), st.integers(0, 1))
def test_expectations_are_sums_over_the_paths(data, shape, theta):
    outcomes, most = shape
    X = data.draw(strategies.processes(outcomes=outcomes, most=most, randomised=True))
    paths = list(paths_of(X, theta, most))
    is_exactly(lp.E(lp.state(X) * lp.sum(X), theta=theta), sum(s * sum(x) * chance for x, s, chance in paths))
    path, _, chance = data.draw(st.sampled_from(paths))
    is_exactly(lp.P(X == path, theta=theta), chance)
    Y = as_sequential(X, most)
    is_exactly(lp.E(lp.len(Y) * lp.max(Y), theta=theta), sum(len(x) * max(x) * chance for x, _, chance in paths))


def fundamental_matrix(X, theta):
    """On the states from which sampling can stop, and a function that weights one draw's moves."""
    states = list(X.stops)

    def one_draw(weight, is_last):
        found = sympy.zeros(len(states))
        for (state, y), target in X.moves.items():
            share = X.stops[target] if is_last else 1 - X.stops[target]
            found[state - 1, target - 1] += X.rows[state][theta][y] * share * weight(y)
        return found

    onward, last = (one_draw(lambda _: 1, is_last) for is_last in (False, True))
    soon = (sympy.eye(len(states)) + onward) ** len(states) * last * sympy.ones(len(states), 1)
    live = sympy.diag(*[int(chance != 0) for chance in soon])
    return (sympy.eye(len(states)) - live * onward * live).inv() * live, one_draw


@few
@given(strategies.processes(max_states=4, outcomes=3, most=None, randomised=True), st.integers(0, 1))
def test_with_no_horizon_they_follow_from_the_fundamental_matrix(X, theta):
    visits, one_draw = fundamental_matrix(X, theta)
    onward, last = (one_draw(lambda y: y, is_last) for is_last in (False, True))
    ends = visits * one_draw(lambda _: 1, True)

    def mean(quantity, draws=X):
        return lp.E(lp.if_else(lp.stops(draws), quantity, 0), theta=theta)

    is_exactly(mean(lp.state(X)), sum(state * ends[0, state - 1] for state in X.stops))
    is_exactly(mean(lp.len(X) ** 2), sum(((2 * visits**2 - visits) * ends)[0, :]))
    is_exactly(mean(lp.sum(X)), sum((visits * (onward * ends + last))[0, :]))
    Y = as_sequential(X, None)
    is_exactly(mean(lp.len(Y), Y), sum((visits * ends)[0, :]), checked_by=None)


@few
@given(strategies.processes(degree=1, most=None))
def test_a_formula_for_all_values_agrees_with_the_ends_of_the_interval(X):
    p, chance = X.parameter, lp.P(lp.stops(X))
    for end in (0, 1):
        visits, one_draw = fundamental_matrix(X, end)
        found = lp.check((p != end) | (chance == sum((visits * one_draw(lambda _: 1, True))[0, :])))
        assert found.verdict == "proved", found.reason
    assert lp.check((chance >= 0) & (chance <= 1)).verdict == "proved"


@few
@given(st.data(), st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=7).map(tuple))
def test_the_likelihood_does_not_depend_on_an_uninformative_rule(data, path):
    p = lp.parameter("p", "(0, 1)")
    chance = st.fractions(Fraction(1, 5), Fraction(4, 5), max_denominator=5)

    def trial(is_informative=False):
        """A state has a chance of allocation to arm 1, and one of stopping."""
        states = range(data.draw(st.integers(1, 3)))
        shares, stops = (lp.exact({s: data.draw(chance) for s in states}) for _ in range(2))
        draws = [(arm, y) for arm in (0, 1) for y in (0, 1)]
        moves = lp.exact({(s, draw): data.draw(st.sampled_from(states)) for s in states for draw in draws})

        def patient(s):
            w = shares[s] * (p if is_informative else 1)
            return {(1, 1): w * p, (1, 0): w * (1 - p), (0, 1): (1 - w) * p**2, (0, 0): (1 - w) * (1 - p**2)}

        return lp.process(0, patient, lambda s, y: moves[s, y], lambda s: stops[s], data.draw(st.integers(7, 30)))

    first, second, informed = trial(), trial(), trial(is_informative=True)
    for principles in ({}, {"by": "stopping_rule"}):
        same, other = (lp.check(lp.Ev(first, path) == lp.Ev(X, path), **principles) for X in (second, informed))
        assert (same.verdict, same.checked_by) == ("proved", "kernel"), same.reason
        assert (other.verdict, other.checked_by) == ("refuted", "kernel"), other.reason
