"""Each formula for any number of draws equals what the engine finds by listing the draws at a small number."""

import math
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st
from support import engine_result, statement

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import following
from lpsym.kernel.cases import Space
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.formulas import variables_of
from lpsym.kernel.functions import at_value
from lpsym.kernel.scopes import Context, Scope
from lpsym.kernel.values import contains
from lpsym.kernel.verdicts import MEANINGS
from lpsym.statements.certificate import Certificate


def general_values(model, quantity, least, sizes):
    """The kernel's value for every n from the least on, taken at these sizes."""
    text = f"constant n in {{{least}..oo}}\n{model}\nclaim it: {quantity} == 0"
    claim, scope = read_claim(Certificate(statement(text), "proved").fields()), Scope()
    scope.context = Context(MEANINGS, claim.model, [], claim.principles)
    n, term, found = claim.model.names["n"], claim.term.args[0], {}
    with following(Search([], math.inf)):
        for size, value in Space.of(scope, term, [n], []).cases(None, lambda case: (case[n], case.number(term))):
            for variable in variables_of(size):
                assert variable.value == size
                found |= {k: at_value(value, variable, k) for k in sizes if contains(variable.interval, k)}
            found |= {size: value} if size in sizes else {}
    assert found.keys() == set(sizes)
    return found


def assert_as_listed(model, quantity, least, sizes):
    for size, value in general_values(model, quantity, least, sizes).items():
        listed = engine_result(f"let n = {size}\n{model}\nclaim it: {quantity} == {value}")
        assert listed.verdict == "proved", (size, value, listed.reason)


@st.composite
def tables(draw):
    values = draw(st.lists(st.integers(-2, 3), min_size=1, max_size=3, unique=True))
    weights = draw(st.lists(st.integers(0, 3), min_size=len(values), max_size=len(values)).filter(any))
    return "{" + ", ".join(f"{x}: {Fraction(w, sum(weights))}" for x, w in zip(values, weights, strict=True)) + "}"


STATISTICS = {
    "sum(S)": 0,
    "count(S, 1)": 0,
    "sum(v^2 - v for v in S if v != 2)": 0,
    "sum(abs(u - v) for u in S for v in S)": 0,
    "sum(S[i]^2 for i in {1..n})": 0,
    "product(S)": 0,
    "product(v - 1 for v in S)": 0,
    "2^sum(S)": 0,
    "(-1)^count(S, 0)": 0,
    "0^count(S, 1)": 0,
    "sum(T)": 0,
    "sum(v*sum(T) for v in S)": 0,
    "mean(S)": 1,
    "sum((v - mean(S))^2 for v in S)": 1,
    "S[1]": 1,
    "S[n]": 1,
    "S[2]": 2,
}
"""Each with the least size at which it has a value."""
ALONE = {
    "all(v > 0 for v in S)*sum(S)": 0,
    "any(v == 1 for v in S)": 0,
    "1/(count(S, 1) + 1)": 0,
    "(count(S, 0) == 1)*S[1]": 1,
    "sum(i*S[i] for i in {1..n})^2": 0,
    "sum(S[i]*T[i] for i in {1..n})*sum(S)": 0,
    "sum(S[i] < S[i + 1] for i in {1..n - 1})": 0,
    "sum(S[i] == S[j] for i in {1..n} for j in {1..n} if i < j)": 0,
    "max(S)^2": 1,
    "min(S)*S[1]": 1,
}


def samples(first, second):
    return f"S ~ iid({first}, n)\nT ~ iid({second}, n)"


@settings(max_examples=25)
@given(tables(), tables(), st.lists(st.sampled_from(list(STATISTICS)), min_size=1, max_size=3))
def test_a_product_of_statistics(first, second, factors):
    least = max(STATISTICS[factor] for factor in factors)
    assert_as_listed(samples(first, second), f"E({'*'.join(factors)})", least, range(least, 4))


@settings(max_examples=10)
@given(tables(), tables(), st.sampled_from(list(ALONE)))
def test_a_count_an_extreme_or_a_sum_over_positions(first, second, quantity):
    assert_as_listed(samples(first, second), f"E({quantity})", ALONE[quantity], range(ALONE[quantity], 5))


CHANCES = st.sampled_from(["0", "1/4", "1/2", "2/3", "1"])


@settings(max_examples=6)
@given(CHANCES, CHANCES, CHANCES, st.sampled_from(["E(S[n])", "E(sum(S))", "Var(state(S))", "E(mean(S)^2)"]))
def test_a_chain_with_two_states(start, stay, enter, quantity):
    draw = f"(s) -> bernoulli(if s == 2 then {start} else if s == 1 then {stay} else {enter})"
    assert_as_listed(f"S ~ process(2, {draw}, (s, y) -> y, (s) -> false, n)", quantity, 1, range(1, 6))


@settings(max_examples=6)
@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 2), st.integers(0, 1), st.sampled_from(["E", "Var"]))
def test_an_urn(white, black, same, other, moment):
    update = f"(s, y) -> (s[1] + {same}*y + {other}*(1 - y), s[2] + {same}*(1 - y) + {other}*y)"
    model = f"S ~ process(({white}, {black}), (s) -> bernoulli(s[1]/(s[1] + s[2])), {update}, (s) -> false, n)"
    assert_as_listed(model, f"{'E' if other else moment}(state(S)[1])", 1, range(1, 5))


RULES = st.sampled_from(["sum(x) >= 2", "x[len(x)] == 0", "1/3", "len(x) >= 2 and count(x, 1) == 1", "true"])


@settings(max_examples=6)
@given(tables(), RULES, st.sampled_from([1, 2]))
def test_a_stopped_sum(table, rule, order):
    model = f"X ~ {table}\nS ~ sequential(X, (x) -> {rule}, n)"
    quantity = "E(sum(S)) - E(X)*E(len(S))" if order == 1 else "E((sum(S) - E(X)*len(S))^2) - Var(X)*E(len(S))"
    assert_as_listed(model, quantity, 1, range(1, 5))
