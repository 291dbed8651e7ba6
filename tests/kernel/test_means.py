"""The normal form of expectations, against sums over the outcomes of a small experiment."""

import math
from fractions import Fraction
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.kernel.arbitrary.means import Calculus
from lpsym.kernel.arbitrary.theorems import FORMS
from lpsym.kernel.argument import Argument, following
from lpsym.kernel.formulas import Formula
from lpsym.kernel.quantities import Draw, Mean, applied, chance, drawn_by, indicator, inverse, tidy
from lpsym.kernel.signs import NONNEGATIVE, ZERO

X, U = Draw("X", 0), Draw("U", 0)
CHANCES = {
    ("X", 0): [Fraction(1, 2), Fraction(1, 3), Fraction(1, 6), 0],
    ("X", 1): [0, Fraction(1, 5), Fraction(3, 5), Fraction(1, 5)],
    ("U", 0): [Fraction(1, 4), Fraction(3, 4), 0, 0],
}
FUNCTIONS = {"d": lambda x: x * x - 2, "T": lambda x: x // 2, "A": lambda x: x % 2, "g": lambda x, u: (x + 1) * (u - x)}
KINDS = {"positive": lambda x: int(x > 0), "zero": lambda x: int(x == 0), "inverse": lambda x: x and 1 / Fraction(x)}
LAW = (chance("X", X.value, [0]), chance("U", U.value, [0]))


def average(read, law, at, condition=lambda _: True):
    """Where the condition cannot hold, it is ignored."""
    points = [at | dict(zip(map(drawn_by, law), own, strict=True)) for own in product(range(4), repeat=len(law))]
    weights = [math.prod(value(each.value, point) for each in law) for point in points]
    kept = [weight * condition(point) for weight, point in zip(weights, points, strict=True)]
    kept = kept if any(kept) else weights
    return sum(weight * read(point) for weight, point in zip(kept, points, strict=True) if weight) / Fraction(sum(kept))


def value(x, at):
    if not isinstance(x, Formula):
        return Fraction(int(x.numerator), int(x.denominator))
    values = [of_symbol(symbol, at) for symbol in x.symbols]
    return sum(value(c, at) * math.prod(map(pow, values, map(int, powers))) for powers, c in x.top.terms())


def of_symbol(symbol, at):
    if isinstance(symbol, Draw):
        return at[symbol]
    if isinstance(symbol, Mean):
        level = [value(x, at) for x in symbol.at]
        return average(
            lambda own: value(symbol.body, own),
            symbol.law,
            at,
            lambda own: [value(x, own) for x in symbol.given] == level,
        )
    arguments = [value(x, at) for x in symbol.values]
    if symbol.kind == "chance":
        return dict(enumerate(CHANCES[symbol.name, arguments[1]])).get(arguments[0], 0)
    return (FUNCTIONS[symbol.name] if symbol.kind == "value" else KINDS[symbol.kind])(*arguments)


LEAVES = ["d", "T", "A", "g", "X", "U", "f0", "f1"]
TREES = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        st.tuples(st.sampled_from("+*"), inner, inner)
        | st.tuples(st.sampled_from([">=", "==", "/"]), inner)
        | st.tuples(st.just("E"), inner, st.lists(st.sampled_from(["T", "A", "X", "U", "g"]), max_size=2))
    ),
    max_leaves=6,
)


def built(tree, mean):
    match tree:
        case "X" | "U":
            return Draw(tree, 0).value
        case "f0" | "f1":
            return chance("X", X.value, [int(tree[1])]).value
        case str(name):
            return applied(name, (X.value, U.value) if name == "g" else (X.value,))
        case ("+" | "*") as op, left, right:
            left, right = built(left, mean), built(right, mean)
            return tidy(left + right if op == "+" else left * right)
        case "E", inner, condition:
            return mean(built(inner, mean), [built(x, mean) for x in condition])
        case "/", inner:
            return inverse(built(inner, mean))
        case op, inner:
            return indicator(built(inner, mean) - 1, NONNEGATIVE if op == ">=" else ZERO)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(TREES, TREES, st.sets(st.sampled_from(sorted(FORMS))))
def test_the_normal_form_keeps_the_value(first, second, without):
    tree, calculus = ("E", ("*", first, second), []), Calculus(FORMS - without)
    with following(Argument()):
        normal = built(tree, lambda x, condition: calculus.mean(x, LAW, condition))
        as_written = built(tree, lambda x, condition: Mean.of(LAW, x, condition, condition))
        assert value(normal, {}) == value(as_written, {})
