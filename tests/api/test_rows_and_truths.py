"""What Python, NumPy or SymPy would work out in their own way does not become a different claim."""

import re

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import lpsym as lp
from lpsym.api.printed_numbers import as_argument

p = lp.parameter("p", "(0, 1)")
X = lp.binomial(12, p, name="X")
ROW = {"p": ".5", "a": "1", "b": "1", "nine": "9", "ten": "10", "zero": "0", "tail": ".997", "small": "<.001"}


@pytest.mark.parametrize(
    "proposition",
    [
        lambda a, b, tail: lp.P(X >= a + b).rounds_to(tail),
        lambda a, tail: lp.P(X >= 2 * a).rounds_to(tail),
        lambda nine, ten, tail: lp.P(X >= max(nine, ten) - 8).rounds_to(tail),
        lambda a, tail: lp.P(X >= (2 if a == 1 else 5)).rounds_to(tail),
        lambda nine, tail: lp.P(X >= (2 if nine < "10" else 5)).rounds_to(tail),
        lambda a, tail: lp.P(X >= {"1": 2}[a] * int(a)).rounds_to(tail),
        lambda tail, a=5: lp.P(X >= a + 1).rounds_to(tail),
        lambda tail, k=2, p=p: lp.P(X >= k).at({p: ".5"}).rounds_to(tail),
        lambda a, /, *, tail: lp.P(X >= a + 1).rounds_to(tail),
        lambda **row: lp.P(X >= row["a"] + row["b"]).rounds_to(row["tail"]),
        lambda small: lp.P(X == 0).rounds_to(small),
    ],
)
def test_a_function_gets_its_columns_as_numbers(proposition):
    assert lp.check_rows(proposition, [ROW]).verdicts == ["proved"]


@settings(max_examples=40, derandomize=True)
@given(st.fractions(max_denominator=20), st.fractions(max_denominator=20))
def test_cells_compute_as_their_values_do(x, y):
    a, b = as_argument(str(x)), as_argument(str(y))
    assert (a + b, a - y, x * b, a < b, a >= y, x == b, a != b) == (x + y, x - y, x * y, x < y, x >= y, x == y, x != y)
    assert (a + "%", "(" + a) == (f"{x}%", f"({x}")


@pytest.mark.parametrize(
    ("proposition", "cell"),
    [
        (lambda tail: lp.P(X >= 9, p=".5").rounds_to(tail).named("agrees"), "0.07"),
        (lambda tail: lp.P(X >= 9, p=".5").rounds_to(tail + "%"), "7"),
    ],
)
def test_the_stated_places_always_count(proposition, cell):
    assert lp.check_rows(proposition, [{"tail": cell}], places=3).verdicts == ["refuted"]
    assert lp.check_rows(proposition, [{"tail": cell}], places="as typed").verdicts == ["proved"]


@pytest.mark.parametrize(
    ("slip", "fix"),
    [
        (lambda: lp.check_rows(lambda small: p < 1 if small < ".05" else p > 1, [ROW]), "is a bound, not a value"),
        (lambda: lp.check_rows(lambda zero: p > 1 if zero else p < 1, [ROW]), "true as text and false as a number"),
        (lambda: lp.check_rows(p < ".6", [{"p": ".5"}, {"k": 1}]), "row 2: it has no value for p"),
        (lambda: lp.check(np.float64(0.1) + 0.2 == 0.3), "Python worked this out as False"),
        (lambda: lp.check(p < 1, where=np.float64(1) > 0), "Python worked this out as True"),
        (lambda: lp.check(sympy.Symbol("p", negative=True) < 0), "Python worked this out as True"),
        (lambda: lp.P(np.float64(1) > 0), "Python worked this out as True"),
        (lambda: lp.always(0.1 + 0.2 == 0.3), "Python worked this out as False"),
        (lambda: p.rounds_to(np.float32("0.990")), "a float forgets its last zeros"),
        (lambda: p.rounds_to(sympy.Float("0.997")), "a float forgets its last zeros"),
        (lambda: p.rounds_to("n.s."), "is not a printed number"),
        (lambda: lp.Cov(X > 1, (X > 2) | (X < 5)), "the bar could mean"),
        (lambda: lp.P((X > 2) | (X < 5), given=None), "the bar could mean"),
        (lambda: lp.parameter("q", np.array([0, 1])), "a pair could be an interval or a set"),
        (lambda: lp.parameter("q", lp.exact((0, 1))), "is not a domain"),
        (lambda: lp.P(X == 0) == "1-p", "is a label, which no number equals"),
        (lambda: lp.check_rows(lp.sup(p * lp.parameter("q", "[0, 1]")) < 1, [ROW]), "the column p does not set it"),
        (lambda: lp.random([0.5, 0.5]), "each probability needs its outcome"),
        (lambda: lp.value(lp.sum({1: 5, 2: 6})), "{1: 5, 2: 6} stands where a tuple or a finite set is needed, in"),
    ],
)
def test_a_slip_names_its_fix(slip, fix):
    with pytest.raises(lp.InvalidInput, match=re.escape(fix)):
        slip()


def test_a_range_with_a_step_is_a_set():
    assert lp.value(lp.P(X.isin(range(0, 4, 2)), p=".5")) * 4096 == 1 + 66


def test_a_setting_goes_by_a_name_or_a_symbol_too():
    assert lp.value(lp.E(X).at({"p": ".5"})) == lp.value(lp.E(X).at({p.symbol: ".5"})) == 6


def test_a_principle_needs_no_condition():
    anything = lp.principle("anything", lp.Ev(X, 1) == lp.Ev(X, 2))
    assert lp.check(lp.derive(lp.Ev(X, 1)).eq(lp.Ev(X, 2), by=anything)).verdict == "proved"


def test_what_a_file_assumes_goes_with_its_arbitrary_objects(tmp_path):
    path = tmp_path / "model.claims"
    path.write_text("Y ~ arbitrary\nstatistic T of Y\nfunction g(x)\nassume g(0) == 1 and E(T) > 0\n")
    model = lp.load(path)
    assert lp.check(model.g(0) == 1).verdict == lp.check(lp.E(model.T) > 0).verdict == "proved"
