"""Nothing changes its meaning on the way in from Python, SymPy or pandas, or on the way out."""

import contextlib
import functools
import numbers
import pickle
import re
import sys
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy

import lpsym as lp
from lpsym.statements.terms import subterms


@pytest.fixture
def p():
    return lp.parameter("p", "(0, 1)")


def refused(fix):
    return pytest.raises(lp.InvalidInput, match=re.escape(fix))


def both(x):
    match x:
        case (1, 1):
            return 1
    return 0


def whole(x):
    match sum(x):
        case int(k):
            return k
    return 0


def is_true(x):
    match sum(x) == 1:
        case True:
            return 1
    return 0


def first(x):
    try:
        return x.index(1) + 1
    except Exception:
        return 0


def inverse(x):
    try:
        return 1 / sum(x)
    except ZeroDivisionError:
        return 0


def suppressed(x):
    with contextlib.suppress(AttributeError, ValueError):
        return x.index(1) + 1
    return 0


@functools.singledispatch
def dispatched(k):
    return 0


dispatched.register(int, lambda k: k)


class Scorer:
    def __call__(self, x):
        return 3 if isinstance(x, tuple) else 0


INSPECTING = [
    both,
    whole,
    is_true,
    first,
    inverse,
    suppressed,
    Scorer(),
    functools.partial(lambda weight, x: weight * (type(x) is tuple), 2),
    lambda x: dispatched(sum(x)),
    lambda x: sum(x) if np.isscalar(sum(x)) else 0,
    lambda x: sum(x) if pd.api.types.is_integer(sum(x)) else 0,
    lambda x: isinstance(sum(x), numbers.Number),
    lambda x: x.__class__ is tuple,
    lambda x: getattr(sum(x), "numerator", 0),
    lambda x: (sum(x) == 1) is True,
    lambda x: x == [1, 1],
]


@pytest.mark.parametrize("statistic", INSPECTING)
def test_a_function_that_inspects_its_argument_means_what_python_computes(p, statistic):
    mean = sum(Fraction(statistic(x)) * p ** sum(x) * (1 - p) ** (2 - sum(x)) for x in product((0, 1), repeat=2))
    assert lp.check(lp.E(lp.iid(lp.bernoulli(p), 2).map(statistic)) == mean).verdict == "proved"


@pytest.mark.parametrize("statistic", INSPECTING)
def test_it_is_refused_where_it_cannot_be_tabulated(p, statistic):
    with refused("cannot be run on symbols"):
        lp.function(statistic)
    with refused("there is no horizon"):
        lp.sequential(lp.bernoulli(p), statistic)


def test_a_pattern_is_noticed_although_no_small_value_matches_it(p):
    def late(k):
        match k:
            case int() if k == 1000:
                return 1
        return 0

    with refused("late matches a pattern"):
        lp.geometric(p).map(late)


def test_an_empty_label_is_false(p):
    X = lp.random({"": p, "a": 1 - p})
    assert lp.check(lp.E(X.map(lambda x: 1 if x else 0)) == 1 - p).verdict == "proved"
    with refused("stands where a finite number is needed"):
        lp.check(lp.E(lp.function(lambda x: 1 if x else 0)(X)) == 1)


def literal(k):
    match k:
        case 3:
            return 1
    return 0


@pytest.mark.parametrize(
    ("statistic", "chance"),
    [
        (lambda k: 0.1 * k <= 0.3, "4/5"),
        (lambda k: ~(k > 0), "1/5"),
        (lambda k: k == "3", "1/5"),
        (lambda k: k.isin({1, 2}), "2/5"),
        (lambda k: Fraction(1, 10) * k, "1/5"),
        (lambda k: k / 3, "2/3"),
        (lambda k, scale=None: k if scale is None and isinstance(2, int) else 0, 2),
        (literal, "1/5"),
    ],
)
def test_exact_arithmetic_and_the_idioms_of_expressions_are_still_traced(statistic, chance):
    mean = lp.E(lp.uniform(range(5)).map(statistic))
    assert lp.check(mean == chance).verdict == "proved"
    assert not any(term.op == "lookup" for term in subterms(mean.term))


def test_tracing_leaves_a_debugger_s_hook_in_place():
    def hook(*_):
        return None

    before = sys.gettrace()
    sys.settrace(hook)
    try:
        lp.function(lambda k: k + 1)
        assert sys.gettrace() is hook
    finally:
        sys.settrace(before)


def test_no_argument_is_captured():
    square = lp.function(lambda k: k**2)
    below = lp.function(lambda k: lp.sum(lp.each(square, lp.integers(1, 5), where=lambda j: j <= k)))
    odd = lp.function(lambda k: k % 2 == 1)
    scaled = lp.function(lambda k: lp.sum(lp.each(lambda j: j * k, lp.integers(1, 3), where=odd)))
    parsed = lp.function(lambda t: lp.parse("integral(a*t, t, 0, 1)", a=t))
    area = lp.function(lambda k: lp.integral(square, 0, k))
    assert lp.value((below(2), scaled(2), parsed(2), area(3))) == (5, 8, 1, 9)


def test_sympy_s_bound_symbols_keep_their_identity(p):
    for t in (sympy.Dummy("p"), sympy.Symbol("p", positive=True), sympy.Dummy()):
        assert lp.check(lp.exact(sympy.Integral(t * p.symbol, (t, 0, 1))) == p / 2).verdict == "proved"
    s, t = sympy.Dummy("t"), sympy.Dummy("t")
    nested = sympy.Integral(t * sympy.Integral(s * t, (s, 0, 1)), (t, 0, 1))
    assert lp.value(nested) == Fraction(1, 6)
    with refused("means no parameter"):
        lp.exact(sympy.Dummy("p") - p.symbol)


def test_a_label_is_not_the_parameter_of_its_name(p):
    assert lp.value(lp.if_else(p < "1/2", "p", "other")).subs(p.symbol, sympy.Rational(1, 3)).name == "p"


@pytest.mark.parametrize("function", [sympy.binomial, sympy.Mod, sympy.Pow, sympy.Min, sympy.Max])
def test_sympy_s_functions_keep_their_values(function):
    n, k = lp.constant("n", range(-3, 4)), lp.constant("k", range(-3, 4))
    formula = lp.exact(function(n.symbol, k.symbol))
    for a, b in product(range(-3, 4), repeat=2):
        if (function, b) != (sympy.Mod, 0) and (right := function(a, b)).is_finite:
            assert lp.value(formula.at(n=a, k=b)) == right, (a, b)


@pytest.mark.parametrize(
    ("slip", "fix"),
    [
        (lambda X: X.map(lambda x: "".join(map(str, x))), "could be a label or a number"),
        (lambda X: X.map(lambda x: f"{min(x)}/{sum(x) + 1}"), "are the same number"),
        (lambda X: X.map(lambda x: "1.1" if sum(x) else "1.10"), "are the same number"),
        (lambda X: lp.sum(X).map({0: "1e1", 1: "10", 2: "a"}), "are the same number"),
        (lambda X: lp.random({"1.1": 0.5, "1.10": 0.5}), "are the same number"),
        (lambda X: lp.uniform({"1", "+1", "2"}), "are the same number"),
        (lambda X: X == "007", "write lp.label('007')"),
        (lambda X: lp.exact(pd.DataFrame({"a": [1]})), "a data frame is not a value"),
    ],
)
def test_strings_that_differ_do_not_become_one_number(p, slip, fix):
    with refused(fix):
        slip(lp.iid(lp.bernoulli(p), 2))


def test_a_label_that_looks_like_a_number_stays_a_label(p):
    X = lp.random([(lp.label("01"), p), (lp.label("1"), 1 - p)])
    assert lp.outcomes(X) == ["01", "1"]
    assert lp.check(lp.P(lp.tabulate(lambda x: x, X) == X) == 1).verdict == "proved"
    assert lp.check(lp.P(X.map(lambda x: x == "1")) == 1 - p).verdict == "proved"
    assert lp.check(lp.label("1") == lp.value(lp.label("1"))).verdict == "proved"


FRAME = pd.DataFrame({"a": [0.1, 0.7], "b": [0.9, 0.3]})
SERIES = {0: pd.Series({"a": 0.1, "b": 0.9}), 1: pd.Series({"b": 0.3, "a": 0.7})}


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (SERIES, {}),
        (SERIES, {"outcomes": ["a", "b"]}),
        (SERIES, {"outcomes": ["b", "c", "a"]}),
        (FRAME, {"outcomes": ["b", "a"]}),
        ([FRAME.loc[1], FRAME.loc[0]], {}),
        (pd.Series({1: [0.7, 0.3], 0: [0.1, 0.9]}), {"outcomes": ["a", "b"]}),
        (FRAME.set_axis(["x", "y"], axis=1), {"outcomes": ["a", "b"]}),
        (FRAME.astype({"a": "float32"}), {}),
        ({0: {"b": 9, "a": 1}, 1: {"a": 14, "b": 6}}, {"outcomes": ["a", "b"], "denominator": {1: 20, 0: 10}}),
        ({1: [14, 6], 0: [1, 9]}, {"outcomes": ["a", "b"], "denominator": pd.Series([10, 20])}),
    ],
)
def test_labels_say_where_a_cell_belongs(rows, options):
    X = lp.table(lp.parameter("theta", {0, 1}), rows, **options)
    assert lp.value((lp.P(X == "a", theta=0), lp.P(X == "a", theta=1))) == (Fraction(1, 10), Fraction(7, 10))


@pytest.mark.parametrize(
    ("rows", "options", "fix"),
    [
        (FRAME, {"outcomes": ["b", "c"]}, "in other places"),
        (FRAME, {"outcomes": {"a", "b"}}, "a set has no order"),
        (FRAME, {"denominator": {"x": 1, "y": 1}}, "not labelled as the rows are"),
        (FRAME.rename_axis("theta").T, {}, "give frame.T"),
        ([SERIES[0], [0.7, 0.3]], {}, "some rows of this table have labels"),
        ([pd.Series([0.1, 0.9])] * 2, {}, "give outcomes="),
    ],
)
def test_labels_that_could_be_read_in_two_ways_are_refused(rows, options, fix):
    with refused(fix):
        lp.table(lp.parameter("theta", {0, 1}), rows, **options)


CANCELLING = {
    "Phi(-25)": lambda: mpmath.ncdf(-25),
    "Phi(26) - Phi(25)": lambda: mpmath.ncdf(26) - mpmath.ncdf(25),
    "Phi(-25)/Phi(-24)": lambda: mpmath.ncdf(-25) / mpmath.ncdf(-24),
    "log(Phi(25))": lambda: mpmath.log(mpmath.ncdf(25)),
    "Phi(1e-200) - 1/2": lambda: mpmath.ncdf("1e-200") - 0.5,
    "Phi_inverse(1e-30)": lambda: mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf("2e-30") - 1),
    "1 - exp(-1e-200)": lambda: -mpmath.expm1(mpmath.mpf("-1e-200")),
    "log(1 + 1e-200)": lambda: mpmath.log1p(mpmath.mpf("1e-200")),
    "sqrt(1e400 + 2) - 1e200": lambda: mpmath.sqrt(10**400 + 2) - 10**200,
    "1 - exp(-1)*sum(1/factorial(k) for k in {0..120})": lambda: mpmath.gammainc(121, 0, 1, regularized=True),
}


@pytest.mark.parametrize("formula", CANCELLING)
def test_a_value_whose_terms_cancel_gives_the_right_float(formula):
    with mpmath.workdps(500):
        right = CANCELLING[formula]()
    value = lp.value(lp.parse(formula))
    for number in (value, lp.value((1, lp.parse(formula)))[1], 2 * value / 2):
        assert float(number) == pytest.approx(float(right), rel=1e-12, abs=0)
    assert abs(value.evalf(40) / sympy.Float(right, 50) - 1) < 1e-35
    assert lp.check(abs(lp.parse(formula) - value) < "1e-250").verdict == "proved"


def test_a_normal_tail_survives_substitution():
    x = lp.constant("x", "(-oo, oo)")
    assert float(lp.value(lp.Phi(x)).subs(x.symbol, -25)) == pytest.approx(float(mpmath.ncdf(-25)), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    "formula",
    ["10^5000", "-1/10^5000", "p/10^5000 + 1", "sqrt(2)*10^5000", "(1, 10^5000)", "if p < 1/2 then 10^5000 else p"],
)
def test_a_long_value_prints_under_python_s_own_limit(p, formula):
    limit, value = sys.get_int_max_str_digits(), lp.value(lp.parse(formula))
    texts = [str(value), repr(value), f"{value}", sympy.latex(value), sympy.pretty(value, wrap_line=False)]
    assert all("1" + "0" * 5000 in text for text in texts)
    assert sys.get_int_max_str_digits() == limit
    assert pickle.loads(pickle.dumps(value)) == value
    assert lp.check(lp.parse(formula) == value).verdict == "proved"


def test_a_long_value_is_still_sympy_s_own(p):
    number, polynomial = lp.value((lp.exact(10) ** 5000 / 3, p * 10**5000 + 1))
    assert number == Fraction(10**5000, 3) == number and {number} == {sympy.Rational(10**5000, 3)}
    assert 10**5000 * p.symbol + 1 == polynomial and polynomial.subs(p.symbol, 0) == 1
    assert polynomial.diff(p.symbol) == 3 * number and float(sympy.log(number)) == pytest.approx(11511.8269)
    refutation = lp.check(p * 10**5000 < 1)
    assert "0" * 4990 in repr(refutation.sides) and "refuted" in repr(refutation)


def test_an_extreme_value_comes_out_with_its_digits():
    assert str(lp.value(lp.Phi(-2200)).evalf(10)) == "4.095259494e-1050997"
    assert str(lp.value(lp.exp(lp.exp(100)))) == "exp(exp(100))"
    assert str(lp.value(lp.exact(7) ** 1000000 / lp.exact(3) ** 1500000).max.evalf(6)) == "1.43858e+129416"
