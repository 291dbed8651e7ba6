"""A span must hold the exact result for every number in it."""

import operator
from contextlib import suppress

from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected

from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.intervals import Ambiguous, NumberRange, range_image, range_power, range_quotient
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.signs.methods import root_cell

CELL = root_cell()
EXACT = {
    operator.add: operator.add,
    operator.sub: operator.sub,
    operator.mul: operator.mul,
    range_quotient: CELL.divide,
    range_power: lambda base, exponent: irrationals.power(CELL, base, exponent),
    (lambda x, _: abs(x)): lambda x, _: CELL.absolute(x),
    (lambda x, _: range_image("sqrt", x)): lambda x, _: irrationals.sqrt(CELL, x),
    (lambda x, _: range_image("log", x)): lambda x, _: irrationals.log(CELL, x),
    (lambda x, _: range_image("Phi", x)): lambda x, _: irrationals.normal_cdf(x),
}
numbers = st.sampled_from([-3, -1, 0, 1, 2, 3, fmpq(1, 2), fmpq(-7, 3), irrationals.sqrt(CELL, 2), -irrationals.PI])


@st.composite
def spans(draw):
    """With one of its members. Some have balls for ends."""
    low, member, high = sorted(draw(st.tuples(*[st.integers(-4, 4)] * 3)))
    scale = draw(numbers)
    return NumberRange(low, high) * scale, member * scale


@settings(max_examples=300)
@given(st.sampled_from(list(EXACT)), spans(), st.one_of(spans(), numbers.map(lambda x: (x, x))), st.booleans())
def test_a_span_holds_each_result(operation, left, right, swap):
    if swap and operation in list(EXACT)[:5]:
        left, right = right, left
    with suppress(Ambiguous):
        found = operation(left[0], right[0])
        exact = EXACT[operation](left[1], right[1])
        assert not enclosure(exact, 200) < arb(found.low)
        assert not enclosure(exact, 200) > arb(found.high)
        assert found.signs() >> (CELL.sign(exact) + 1) & 1


def test_a_likelihood_ratio_is_read_on_spans_and_not_state_by_state(monkeypatch):
    readings, stopping = [], Draws.stopping

    def counting(law, cell):
        rule = stopping(law, cell)
        return lambda sample: readings.append(sample) or rule(sample)

    monkeypatch.setattr(Draws, "stopping", counting)
    horizon = 200
    as_expected(f"""
        let stop(x) = (6/5)^sum(x)*(4/5)^(len(x) - sum(x)) >= 20
        X ~ sequential(bernoulli(1/2), stop, {horizon})
        claim ville: P(stop(X)) <= 1/20
    """)
    # There are about horizon^2/4 states, and `as_expected` walks them twice.
    assert len(readings) < 40 * horizon
