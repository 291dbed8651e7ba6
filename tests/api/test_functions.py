"""A traced or tabulated function means what Python computes."""

import math
import re
from fractions import Fraction
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lpsym as lp
from lpsym.statements.terms import subterms

p = lp.parameter("p", "(0, 1)")
THIRD = Fraction(1, 3)


def lead(x):
    return 2 * sum(x) - len(x)


def swallowing(x):
    try:
        return len(set(x)) == 2
    except TypeError:
        return False


def with_loop(x):
    return any(a == b == 1 for a, b in pairwise(x))


def is_tabulated(expression):
    return any(term.op == "lookup" for term in subterms(expression.term))


def expected_length(stop, most, path=()):
    chance = 1 if len(path) == most else Fraction(stop(path)) if path else 0
    onward = ((0, 1 - THIRD), (1, THIRD)) if chance < 1 else ()
    return chance * len(path) + (1 - chance) * sum(q * expected_length(stop, most, (*path, x)) for x, q in onward)


@pytest.mark.parametrize(
    ("stop", "tabulated"),
    [
        (lambda x: sum(x) == 2, False),
        (lambda x: (len(x) >= 2 and lead(x) > 0) or x.count(0) == 3, False),
        (lambda x: not -2 < lead(x) < 2, False),
        (lambda x: lead(x) in (-2, 3), False),
        (lambda x: Fraction(1, 2) if x[-1] else 0, False),
        (lambda x: len(x) > 1 and x[-1] == x[-2], False),
        (lambda x: 1 in x and min(x) == 0, False),
        (lambda x: int(sum(x) % 2 == 1) * 0.25, False),
        (lp.of_counts(lambda heads, tails: heads > tails or tails == 3, (1, 0)), False),
        (lp.of_counts(lambda heads, tails: math.comb(heads + tails, heads) > 3, (1, 0)), True),
        (lambda x: lead(x) in {-2, 3}, True),
        (lambda x: {1: 0.5}.get(sum(x), 0), True),
        (lambda x: Fraction(sum(x), len(x)), True),
        (lambda x: isinstance(x, tuple) and len(x) == 2, True),
        (lambda x: "1, 0" in f"{x}", True),
        (swallowing, True),
        (with_loop, True),
    ],
)
def test_a_stopping_rule_means_what_python_computes(stop, tabulated):
    X = lp.sequential(lp.bernoulli(p), stop, 6)
    result = lp.check(lp.E(lp.len(X), p=THIRD) == expected_length(stop, 6))
    assert (result.verdict, is_tabulated(X)) == ("proved", tabulated)
    lp.verify(result.certificate)


def branches(parts):
    return st.one_of(
        st.builds(lambda a, b: lambda x, y: a(x, y) and b(x, y), parts, parts),
        st.builds(lambda a, b: lambda x, y: a(x, y) or b(x, y), parts, parts),
        st.builds(lambda a: lambda x, y: not a(x, y), parts),
        st.builds(lambda a, b: lambda x, y: a(x, y) + b(x, y), parts, parts),
        st.builds(lambda a, b, c: lambda x, y: b(x, y) if a(x, y) else c(x, y), parts, parts, parts),
    )


LEAVES = [lambda x, y: x, lambda x, y: x < y, lambda x, y: y == 1, lambda x, y: max(x, y) // 2, lambda x, y: x % 2]


@given(st.recursive(st.sampled_from(LEAVES), branches, max_leaves=6))
def test_tracing_agrees_with_python_on_every_branch(function):
    traced = lp.function(function)
    assert lp.check(lp.all(traced(x, y) == int(function(x, y)) for x, y in product(range(-1, 3), repeat=2)))


def test_a_traced_rule_reaches_a_horizon_that_no_table_could():
    X = lp.sequential(lp.bernoulli(p), lambda x: len(x) >= 10 and abs(lead(x)) >= 30, 400)
    assert lp.check(lp.E(X.map(lead), p="1/2") == 0)


def test_statistics_and_losses_are_tabulated_where_they_must_be():
    theta = lp.parameter("theta", {0, 1})
    X = lp.table(theta, [["3/4", "1/4"], ["1/4", "3/4"]], outcomes=["low", "high"])
    guess = X.map(lambda x: ["low", "high"].index(x.lower()))
    costs = {0: 3, 1: 1}
    assert lp.value(lp.risk(guess, lambda a: costs[a] if a != theta else 0, theta=1)) == Fraction(3, 4)
    matrix = [[0, 1], [3, 0]]
    assert lp.value(lp.E(lp.tabulate(lambda t, a: matrix[t][a], theta, guess), theta=1)) == Fraction(3, 4)


def test_an_estimator_given_as_a_long_table():
    X = lp.binomial(2000, p)
    assert lp.check(lp.E(X.map({k: Fraction(k, 2000) for k in range(2001)})) == p)


def test_nested_functions_do_not_capture_each_other_s_arguments():
    def scaled(n):
        return lp.sum(lp.each(lambda k: k * n, range(1, 3)))

    assert lp.value(lp.sum(lp.each(lambda k: scaled(k), range(1, 5), where=lambda j: j % 2 == 0))) == 18


def test_a_function_that_makes_a_variable_makes_one_at_each_call():
    assert lp.value(lp.Var(lp.sum(lp.each(lambda _: lp.bernoulli("1/2"), range(4))))) == 1
    assert lp.value(lp.sum(lp.each(lambda n: lp.E(lp.binomial(n, "1/2")), range(4)))) == 3


@pytest.mark.parametrize(
    ("slip", "fix"),
    [
        (lambda: lp.sequential(lp.bernoulli(p), lambda x: x[1] == 1, 3), "x.entry(1)"),
        (lambda: lp.sequential(lp.bernoulli(p), lambda x: lead(x) in {0, 5}), "x.isin({...})"),
        (lambda: lp.sequential(lp.bernoulli(p), with_loop), "there is no horizon"),
        (lambda: lp.geometric(p).map(lambda k: math.comb(k, 2)), "not a finite list"),
        (lambda: lp.binomial(2, p).map(lambda k: math.sqrt(k)), "looks rounded"),
        (lambda: lp.risk(lp.bernoulli(p), lambda theta, a: (a - theta) ** 2), "takes 2 arguments, but gets 1"),
        (lambda: lp.function(lambda a: lp.sup(p if p < a else -p)), "write lp.if_else"),
        (lambda: lp.function(lambda a: (p if p < a else -p).at(p="1/2")), "write lp.if_else"),
        (lambda: lp.E(lambda x: x), "write X.map(f)"),
    ],
)
def test_a_function_that_cannot_be_used_says_why(slip, fix):
    with pytest.raises(lp.InvalidInput, match=re.escape(fix)):
        slip()
