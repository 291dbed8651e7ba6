"""The kernel's fast algorithms, each beside a twin that works by brute force."""

import math
import operator
from collections import Counter
from contextlib import suppress
from itertools import product

import pytest
from flint import fmpq, fmpq_mat, fmpq_poly
from hypothesis import given
from hypothesis import strategies as st
from kernel.forging import Attempt, Forger, parameter_space

from lpsym.kernel import formulas
from lpsym.kernel.argument import Argument, following
from lpsym.kernel.balls import rational_bounds
from lpsym.kernel.bernstein import Box, Side
from lpsym.kernel.errors import Unproved
from lpsym.kernel.families import counts_in_trials
from lpsym.kernel.formulas import Formula, Interval, Variable, over, total, whole_power, write
from lpsym.kernel.functions import FUNCTIONS, at_value, derivative, read_number
from lpsym.kernel.likelihoods import Cases, classes, rank
from lpsym.kernel.rationals import rational
from lpsym.kernel.signs import signs

SMALL = st.integers(-3, 3)
FRACTIONS = st.builds(fmpq, SMALL, st.integers(1, 3))
POLYNOMIALS = st.dictionaries(
    st.tuples(st.integers(0, 3), st.integers(0, 2)), SMALL.filter(bool), min_size=1, max_size=4
)
"""In two variables, by their exponents."""
END = st.booleans()
"""Whether it belongs to its interval."""
SHARES = [fmpq(k, 6) for k in range(7)]


@pytest.fixture(autouse=True)
def without_steps():
    with following(Argument()):
        yield


def sign(x):
    return (x > 0) - (x < 0)


def value_of(polynomial, a, b):
    return sum(coefficient * a**i * b**j for (i, j), coefficient in polynomial.items())


def formula_of(polynomial, a, b):
    return total(coefficient * whole_power(a, i) * whole_power(b, j) for (i, j), coefficient in polynomial.items())


def sides(name):
    bounded = st.builds(Side, st.just(name), FRACTIONS, st.sampled_from([fmpq(1, 2), 1, 3]), st.just(True), END, END)
    endless = st.builds(Side, st.just(name), FRACTIONS, st.sampled_from([-1, 1]), st.just(False), END, st.just(False))
    return bounded | endless


def subdivisions(names):
    def split(parts):
        return st.tuples(st.sampled_from(names), st.sampled_from(["1/2", "1/3"]), parts, parts).map(list)

    return st.recursive(st.none(), split, max_leaves=4)


def grid(side):
    shares = SHARES[not side.has_start : None if side.has_end else -1]
    return [side.start + side.length * (share if side.is_bounded else share / (1 - share)) for share in shares]


@given(POLYNOMIALS, sides("a"), sides("b"))
def test_a_box_is_the_polynomial_after_a_change_of_variables(polynomial, first, second):
    box, ratios = Box.of(polynomial, [first, second]), set()
    for us in product([fmpq(0), fmpq(1, 2), fmpq(3)], repeat=2):
        scales = [1 + u if side.is_bounded else 1 for u, side in zip(us, (first, second), strict=True)]
        point = [
            side.start + side.length * u / scale for u, side, scale in zip(us, (first, second), scales, strict=True)
        ]
        plain = value_of(polynomial, *point) * math.prod(map(operator.pow, scales, box.degrees))
        assert sign(value_of(box.coefficients, *us)) == sign(plain)
        ratios |= {value_of(box.coefficients, *us) / plain} if plain else set()
    assert len(ratios) <= 1


@given(POLYNOMIALS, sides("a"), sides("b"), subdivisions(["a", "b"]))
def test_boxes_rule_out_no_sign_that_occurs(polynomial, first, second, subdivision):
    left = set().union(*(piece.signs() for piece in Box.of(polynomial, [first, second]).pieces(subdivision)))
    assert {sign(value_of(polynomial, a, b)) for a in grid(first) for b in grid(second)} <= left


@given(st.lists(st.sampled_from([fmpq(-1), *SHARES, fmpq(2)]), min_size=1, max_size=5))
def test_descartes_rule_is_exact_where_all_zeros_are_real(zeros):
    coefficients = math.prod(fmpq_poly([-zero, 1]) for zero in zeros).coeffs()
    box = Box.of({(k,): x for k, x in enumerate(coefficients) if x}, [Side("a", 0, 1, True, False, False)])
    assert box.most_zeros() == sum(0 < zero < 1 for zero in zeros)
    assert [half.most_zeros() for half in box.halves(0, fmpq(1, 3))] == [
        sum(low < zero < high for zero in zeros) for low, high in ((0, fmpq(1, 3)), (fmpq(1, 3), 1))
    ]


@given(POLYNOMIALS, st.tuples(END, END, END, END))
def test_signs_where_one_interval_depends_on_another(polynomial, closed):
    a = Variable("a", Interval(0, 1, *closed[:2])).value
    b = Variable("b", Interval(a - 1, 2 * a, *closed[2:])).value
    with following(Forger({})):
        left = signs(formula_of(polynomial, a, b))
    for x in grid(Side("a", 0, 1, True, *closed[:2])):
        assert {sign(value_of(polynomial, x, y)) for y in grid(Side("b", x - 1, x + 1, True, *closed[2:]))} <= left


def square_variables():
    return [Variable(name, Interval(0, 1, True, True)) for name in "ab"]


def at_point(x, variables, point):
    """Term by term, without the kernel's substitution."""
    if not isinstance(x, Formula):
        return x
    values = [point[variables.index(symbol)] for symbol in x.symbols]
    return x.top(*values) / x.bottom(*values)


@given(POLYNOMIALS, POLYNOMIALS, POLYNOMIALS, st.tuples(*[st.sampled_from(SHARES)] * 2))
def test_arithmetic_on_formulas_is_arithmetic_on_their_values(first, second, third, point):
    variables = square_variables()
    f, g, h = (formula_of(each, *(x.value for x in variables)) for each in (first, second, third))
    x, y, z = (value_of(each, *point) for each in (first, second, third))
    found = over(f * g - h, 1 + h * h) + whole_power(over(g, 1 + f * f), 2)
    expected = (x * y - z) / (1 + z * z) + (y / (1 + x * x)) ** 2
    assert at_point(found, variables, point) == expected
    assert at_point(at_value(f * g, variables[0], rational(point[0])), variables, point) == x * y
    assert over(f * g, g) == f and f + g - f == g
    assert formulas.read_polynomial(write(f), lambda name: variables["ab".index(name[1])].value) == f


@given(POLYNOMIALS, st.sampled_from(list(FUNCTIONS)), st.sampled_from(SHARES[1:]))
def test_functions_and_their_derivatives_against_floats(polynomial, name, point):
    def plain(a):
        inner = 1 + float(value_of(polynomial, a, fmpq(1, 2)) / 8) ** 2
        return math.erfc(-inner / math.sqrt(2)) / 2 if name == "Phi" else getattr(math, name)(inner)

    def enclosed(x):
        return float(sum(rational_bounds(at_value(x, a, rational(point)), 64)) / 2)

    a, step = Variable("a", Interval(0, 2)), fmpq(1, 10**6)
    inner = over(formula_of(polynomial, a.value, fmpq(1, 2)), 8)
    with following(Forger({})):
        found = FUNCTIONS[name](1 + inner * inner)
        assert read_number(write(found), {"a": a}) == found
        assert enclosed(found) == pytest.approx(plain(point))
        quotient = (plain(point + step) - plain(point - step)) / float(2 * step)
        assert enclosed(derivative(found, a)) == pytest.approx(quotient, abs=1e-6)


@given(st.integers(0, 4), st.lists(st.integers(0, 2), min_size=1, max_size=3).filter(any), st.randoms())
def test_sums_of_powers_against_every_sequence(trials, weights, rng):
    a = Variable("a", Interval(0, 1)).value
    chances = [a, *(over((1 - a) * weight, sum(weights)) for weight in weights)]
    paths = list(product(range(len(chances)), repeat=trials))
    counts = [tuple(map(path.count, range(len(chances)))) for path in paths]
    values = {own: rng.randint(-1, 1) for own in counts}
    terms = (values[own] * formulas.product(chances[x] for x in path) for path, own in zip(paths, counts, strict=True))
    assert counts_in_trials(trials, chances).expectation(values.get) == total(terms)


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4).filter(any), min_size=2, max_size=4))
def test_coordinates_against_values_at_many_points(rows):
    """Each function is a combination of four that are linearly dependent, on the cases t = 0 and t = 1."""

    def basis(p, t):
        return [p, 1 - p, over(1, 1 + t * p), 1]

    def combined(row, point):
        return total(map(operator.mul, row, basis(*point)))

    with parameter_space("sup(p + t) > 0") as (space, _):
        cases = Cases(space, space.cases(None, lambda case: case))
        names = sorted(space.unknowns, key=lambda name: name.text)
        functions = [[combined(row, [case[name] for name in names]) for case in cases.scopes] for row in rows]
        coordinates = cases.coordinates(functions)
        values = [[combined(row, point) for point in product(SHARES, (0, 1))] for row in rows]
        assert rank(coordinates.rows) == fmpq_mat(values).rank()
        numbers = classes(coordinates)
        for other, (function, own) in enumerate(zip(functions, values, strict=True)):
            is_proportional = fmpq_mat([values[0], own]).rank() == 1
            assert (numbers[0] == numbers[other]) == is_proportional
            assert cases.ratio(function, functions[0]) == (over(own[2], values[0][2]) if is_proportional else None)


@given(st.lists(st.lists(SMALL, min_size=3, max_size=3), min_size=1, max_size=4))
def test_the_rank_of_formulas_against_that_of_numbers(rows):
    a = Variable("a", Interval(0, 1)).value
    assert rank([[x * whole_power(a, i + j) for j, x in enumerate(row)] for i, row in enumerate(rows)]) == (
        fmpq_mat(rows).rank()
    )


@given(st.lists(SMALL, min_size=1, max_size=4), st.integers(0, 3), st.integers(0, 3))
def test_a_beta_posterior_against_antiderivatives(coefficients, a, b):
    def integral(polynomial):
        return (polynomial * fmpq_poly([0, 1]) ** a * fmpq_poly([1, -1]) ** b).integral()(1)

    quantity = " + ".join(f"({x})*p^{k}" for k, x in enumerate(coefficients))
    expected = integral(fmpq_poly(coefficients)) / integral(1)
    Attempt(f"posterior({quantity}, B == 1, beta({a}, {b})) == {expected}").assert_accepted()


def stopped_paths(chances, stop, horizon):
    """Each path at which sampling ends, with its probability."""
    ended, running = Counter(), {(): fmpq(1)}
    for length in range(1, horizon + 1):
        running = {(*path, x): chance * own for path, chance in running.items() for x, own in chances.items()}
        for path in running:
            ended[path] = running[path] * (1 if length == horizon else stop(path))
            running[path] -= ended[path]
    return ended


DRAWS = [
    {0: fmpq(1, 3), 1: fmpq(2, 3)},
    {-1: fmpq(1, 4), 0: fmpq(1, 4), 2: fmpq(1, 2)},
    {0: fmpq(1, 2), fmpq(1, 2): fmpq(1, 3), 1: fmpq(1, 6), 3: fmpq(0)},
]
FEATURES = {
    "len(s)": (len, {}),
    "sum(s)": (sum, {}),
    "count(s, 0)": (lambda s: s.count(0), {"counts": True}),
    "max(s)": (max, {"counts": True}),
    "s[1]": (lambda s: s[0], {"first": 1}),
    "s[len(s)]": (lambda s: s[-1], {"last": 2}),
    "(s == (0, 0))": (lambda s: int(s == (0, 0)), {"compared": [["entries", "0", "0"]]}),
}
"""As a claim writes it: the same in Python, and what must be kept for it."""


@given(
    st.sampled_from(DRAWS), *[st.sampled_from(list(FEATURES))] * 2, st.integers(0, 2), st.integers(1, 4), st.booleans()
)
def test_the_recursion_against_every_path(chances, watched, reported, bound, horizon, is_whole):
    (watch, needed), (report, also_needed) = FEATURES[watched], FEATURES[reported]
    ended = stopped_paths(chances, lambda s: 1 if watch(s) > bound else fmpq(1, 2) * int(watch(s) == bound), horizon)
    expected = sum(chance * report(path) for path, chance in ended.items())
    draw = ", ".join(f"{x}: {chance}" for x, chance in chances.items())
    model = f"""
        let report(s) = {reported}
        S ~ sequential({{{draw}}}, (s) -> if {watched} > {bound} then 1 else ({watched} == {bound})/2, {horizon})
    """
    plan = {"path": True} if is_whole else needed | also_needed
    Attempt(f"E(report(S)) == {expected}", model, draws=plan).assert_accepted()


@given(st.integers(1, 3), st.integers(1, 3), st.integers(1, 4), st.integers(5, 8), FRACTIONS, FRACTIONS)
def test_a_region_against_every_path(below, above, first, last, low, high):
    """A region inside the boundaries is accepted, and no region changes the answer."""
    ended = stopped_paths(DRAWS[0], lambda s: int(not -below < 2 * sum(s) - len(s) < above), 7)
    expected = sum(chance * len(path) for path, chance in ended.items())
    rule = f"2*sum(s) - len(s) >= {above} or 2*sum(s) - len(s) <= -{below}"

    def attempt(*offsets):
        edges = {edge: [str(offset), "1/2"] for edge, offset in zip(("low", "high"), offsets, strict=True)}
        hint = {"regions": [{"lengths": [first, last], **edges}]}
        return Attempt(
            f"E(len(S)) == {expected}", f"S ~ sequential(bernoulli(2/3), (s) -> {rule}, 7)", continuation=hint
        )

    attempt(fmpq(1 - 2 * below, 4), fmpq(2 * above - 1, 4)).assert_accepted()
    with suppress(Unproved):
        attempt(low, high).assert_accepted()
        assert low > high or -below < 2 * low <= 2 * high < above
