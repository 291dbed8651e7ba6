"""A local is never captured, and what is built twice is one object."""

from hypothesis import given, settings
from hypothesis import strategies as st

import lpsym as lp
from lpsym.engine.formulas import substituted
from lpsym.language import read_expression
from lpsym.statements.certificate import decode, encode
from lpsym.statements.terms import Term, apply, local, numeral, plain_local


def summed(name, body, last=None):
    return apply("sum", apply("each", name, apply("range", numeral(1), last or numeral(2)), apply("true"), body))


def test_a_function_that_is_built_twice_is_the_one_that_a_text_gives():
    first, second = local("k"), local("k")
    assert first is not second
    assert summed(first, first) is summed(second, second) is read_expression("sum(k for k in {1..2})")


def test_a_binder_is_renamed_only_where_it_would_capture():
    outer, inner = local("k"), local("k")
    assert str(summed(outer, summed(inner, apply("*", outer, inner)))) == (
        "sum(sum(k*k_2 for k_2 in {1..2}) for k in {1..2})"
    )
    assert str(summed(outer, summed(inner, inner, outer))) == "sum(sum(k for k in {1..k_2}) for k_2 in {1..2})"
    assert str(summed(outer, apply("+", outer, summed(inner, inner)))) == (
        "sum(k + sum(k for k in {1..2}) for k in {1..2})"
    )


def test_a_binder_hides_no_declaration_and_no_word():
    p, word = local("p"), local("abs")
    parameter = Term("parameter", [read_expression("[0, 1]")], "p")
    assert str(summed(p, apply("*", p, parameter))) == "sum(p_2*p for p_2 in {1..2})"
    assert str(summed(word, apply("abs", word))) == "sum(abs(abs_2) for abs_2 in {1..2})"


def test_substitution_respects_binders():
    j, k = plain_local("j"), plain_local("k")
    assert str(substituted(summed(k, apply("*", j, k)), {j: k})) == "sum(k*k_2 for k_2 in {1..2})"
    assert str(substituted(summed(k, k, last=k), {k: numeral(5)})) == "sum(k for k in {1..5})"


def test_python_functions_do_not_capture():
    square = lp.function(lambda k: k**2)
    partial = lp.function(lambda k: lp.sum(lp.each(square, lp.integers(1, 5), where=lambda j: j <= k)))
    half = lp.function(lambda inner: lp.parse("integral(a*inner, inner, 0, 1)", a=inner))
    assert lp.check(partial(2) == 5).verdict == "proved"
    assert lp.check(half(2) == 1).verdict == "proved"


SHAPES = st.recursive(
    st.integers(0, 3),
    lambda parts: st.tuples(st.sampled_from(["+", "j", "k", "k_2"]), parts, parts),
    max_leaves=8,
)


def built(shape, names):
    """A number is that of an enclosing sum. A pair is an addition, or a sum up to its first part."""
    if isinstance(shape, int):
        return names[shape % len(names)]
    op, left, right = shape
    if op == "+":
        return apply("+", built(left, names), built(right, names))
    name = local(op)
    return summed(name, built(right, [name, *names]), apply("min", built(left, names), numeral(3)))


def added_up(shape, values):
    if isinstance(shape, int):
        return values[shape % len(values)]
    op, left, right = shape
    if op == "+":
        return added_up(left, values) + added_up(right, values)
    return sum(added_up(right, [k, *values]) for k in range(1, min(added_up(left, values), 3) + 1))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(SHAPES)
def test_nested_sums_keep_their_value_in_text_and_in_json(shape):
    term = built(shape, [numeral(2)])
    assert lp.check(lp.parse(f"{term} == {added_up(shape, [2])}")).verdict == "proved"
    assert decode(encode(term), {}) is term
