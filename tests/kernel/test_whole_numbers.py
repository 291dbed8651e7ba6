"""Whole variables, powers, factorials, sums, and expectations of counts of any size."""

import json
import math
from contextlib import nullcontext

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.forging import Attempt, Forger, fields_of, refusals, successes

from lpsym.engine.arguments.estimates import approximately
from lpsym.engine.arguments.samples import moved_value
from lpsym.judge.certifying import find_argument
from lpsym.kernel.argument import following
from lpsym.kernel.cases import Space
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import Beyond, Contradicted, Rejected, Undefined, Unproved
from lpsym.kernel.formulas import Whole
from lpsym.kernel.scopes import Context, Scope
from lpsym.kernel.signs import inside
from lpsym.kernel.verdicts import MEANINGS, verify

MODEL = """
parameter m, mu in (0, oo)
constant size, other in {0..oo}
constant k in {0..size}
constant r in {1..oo}
constant z in {-oo..oo}
Y ~ binomial(size, q)
Y2 ~ binomial(other, q)
Kept ~ binomial(Y, c)
A ~ poisson(m)
A2 ~ poisson(mu)
Thinned ~ binomial(A, p)
W ~ negative_binomial(r, p)
U ~ uniform({1..r})
H ~ hypergeometric(size + other, size, k)
M ~ multinomial(size, (q^2, 2*q*(1 - q), (1 - q)^2))
Sign ~ uniform({-1, 1})
"""
R, J, COUNT = ["name", "r"], ["name", "j"], ["name", "the count"]


def attempt(claim, **hints):
    return Attempt(claim, MODEL, **hints)


@pytest.mark.parametrize(
    "claim",
    [
        "(2*z - 7)^2 >= 1 and z^2 >= z and mod(z^2, 4) in {0, 1} and floor(z/2) + ceil(z/2) == z",
        "(x*y)^size == x^size*y^size and (-2)^z*(-1/2)^z == 1 and exp(x)^z == exp(z*x) and x^(2*size) >= 0",
        "q^k*q^(size - k) == q^size and log(p^r) == r*log(p) and exp(-m/2)^2*exp(m) == 1",
        "choose(size + 1, k + 1) == choose(size, k) + choose(size, k + 1) and choose(size, z) >= 0",
        "sum(j^3 for j in {1..size}) == (size*(size + 1)/2)^2",
        "sum(choose(size, j)*x^j*y^(size - j) for j in {0..size}) == (x + y)^size",
        "sum(choose(size, j)*choose(other, k - j) for j in {0..k}) == choose(size + other, k)",
        "sum(1/(j*(j + 2)) for j in {1..oo}) == 3/4 and sum(p^j/j for j in {1..oo}) == -log(1 - p)",
        "sum(j for j in {1..2*r} if mod(j, 2) == 1) == r^2",
        "product(1 - 1/j^2 for j in {2..r}) == (r + 1)/(2*r) and product(p^j for j in {1..r}) == p^(r*(r + 1)/2)",
        "E(x^Y) == (1 - q + q*x)^size and P(mod(Y, 2) == 0) == (1 + (1 - 2*q)^size)/2",
        "P(Y >= k) + P(Y < k) == 1 and Var(Kept) == size*q*c*(1 - q*c)",
        "P(Thinned == size) == exp(-m*p)*(m*p)^size/factorial(size)",
        "E(A | A + A2 == size) == size*m/(m + mu) and E(A/(A + A2) | A + A2 > 0) == m/(m + mu)",
        "E((r - 1)/(W + r - 1)) == p where r >= 2",
        "P(W + G == size) == choose(size + r, r)*p^(r + 1)*(1 - p)^size and E(Sign*G) == 0",
        "E(Y; size = 25000000) == 25000000*q",
        "P(Y >= 1) <= size*q and P(Y == 0) <= exp(-size*q) and P(A >= 2) <= m^2/2",
        "2^r > r^2 where r >= 5",
        "r*(9/10)^r < 4 and (1 + 1/r)^r < exp(1) and factorial(r) >= 2^(r - 1)",
        "sum(1/j^2 for j in {1..r}) <= 2 - 1/r",
        "P(abs(A - m) < 3*sqrt(m)) >= 8/9 and P(W >= r) <= (1 - p)/p",
        "P(Y >= r; q = p) == P(W <= size - r) where r <= size",
        "sum((-1)^j*choose(2*r, j)^2 for j in {0..2*r}) == (-1)^r*choose(2*r, r)",
        "E(exp(x*G)) == p/(1 - (1 - p)*exp(x)) where (1 - p)*exp(x) < 1",
        "mean(j^2 for j in {1..r}) == (r + 1)*(2*r + 1)/6 and sum({k..size}) == (size + k)*(size - k + 1)/2",
        "sup(P(Y == size) | q <= 1/2) == 1/2^size",
    ],
)
def test_a_proof_is_found_and_replays(claim):
    fields = fields_of(claim, MODEL)
    fields["argument"] = json.loads(json.dumps(find_argument(fields, [])))
    verify(read_claim(fields), read_argument(fields))


@refusals(
    {
        Contradicted("the claim is false at an allowed value"): [
            attempt("(r - 100000)^2 > 0"),
            attempt("q^size > 0"),
            attempt("0^size == 0"),
            attempt("x^r >= 0"),
            attempt("choose(z, 2) == z*(z - 1)/2"),
            attempt("sum((-1)^j*choose(size, j) for j in {0..size}) == 0"),
            attempt("sum(1 for j in {3..r}) == r - 2"),
            attempt("product(j - 3 for j in {1..r}) != 0"),
            attempt("(999/1000)^r > 1/2 where r <= 693"),
            attempt("P(Y >= 1) < size*q where size >= 1 and q > 0"),
        ],
        Undefined("a divisor is zero"): [
            attempt("q^(size - 1)*q == q^size"),
            attempt("sum(1/(j - 3) - 1/(j - 2) for j in {0..oo}) == -1/3"),
            attempt("E(Y/Y) == 1"),
        ],
        Undefined("a number is not whole, or is too small"): [
            attempt("factorial(size) == size*factorial(size - 1)"),
            attempt("choose(r/2, 1) == r/2"),
        ],
        Undefined("a condition has probability zero"): [attempt("E(Y | Y > 0) >= 1")],
        Beyond("a series does not converge absolutely"): [
            attempt("sum(2^j for j in {0..oo}) == -1"),
            attempt("sum((-1)^j for j in {0..oo}) == 1/2"),
            attempt("sum(q^j for j in {0..oo})*(1 - q) == 1"),
            attempt("sum(1/j for j in {1..oo}) > 0"),
            attempt("E(Sign*4^G; p = 1/2) == 0", draws={"longest": 0}),
        ],
        Beyond("the kernel compares no ranges whose ends are not fixed and finite"): [
            attempt("{r..0} != {r + 1..0}"),
        ],
    }
)
def test_a_false_or_meaningless_claim(attempt, error):
    attempt.assert_refused(error)


def of_sum(summand, last="r", **hint):
    return attempt(f"sum({summand} for j in {{0..{last}}}) > 0", sum=hint)


def series(part, name, *arguments, shift="0", **more):
    return [{"part": part, "name": name, "of": list(arguments), "shift": shift, **more}]


def bounded(**hint):
    return attempt("P(W >= c*r) <= (1 - p)/(p*c)", envelope=hint)


INVERSE_FACTORIAL = ["/", "1", ["factorial", J]]
BELOW_ONE = "(1/2)^r < 3/r"


@refusals(
    {
        Rejected("a cut leaves no whole number on one side"): [attempt("r != 2", cut={"after": "0"})],
        Rejected("whole numbers are cut at a number that is not plainly whole"): [
            attempt("r != 2", cut={"after": "3/2"})
        ],
        Rejected("a modulus must be at least 2"): [attempt("r != 2", cut={"modulus": 0})],
        Rejected("this is not the floor of the number"): [attempt("floor(r/2) == r/2", floor={"is": ["*", "1/2", R]})],
        Rejected("the parts do not add up to the summand"): [of_sum("j", antidifference=["^", J, 2])],
        Beyond("the kernel has no closed form for a sum"): [of_sum("j")],
        Beyond("a series does not converge absolutely"): [of_sum("1", "oo", antidifference=J)],
        Rejected("there is no such series"): [of_sum("1", series=series("1", "exponential"))],
        Rejected("a series depends on the index of the sum"): [of_sum("1", series=series("1", "exponential", J))],
        Rejected("a part of a sum is not a multiple of the series"): [
            of_sum("1", series=series("1", "exponential", "1"))
        ],
        Rejected("a sum runs past the ends of a series"): [
            of_sum("1/factorial(j)", series=series(INVERSE_FACTORIAL, "exponential", "1", shift="1/2"))
        ],
        Rejected("the size of a series is not a natural number"): [
            of_sum("1", series=series("1", "binomial", "1", "-1"))
        ],
        Rejected("only a power series is split by parity"): [
            of_sum("1", series=series("1", "logarithmic", "1/2", parity=0))
        ],
        Rejected("an index is shifted by a number that is not plainly whole"): [of_sum("1", left=[["1", "1/2"]])],
        Rejected("the function may both rise and fall"): [attempt("(r - 5)^2 + 2^-r > 1/40", sign={"induction": "r"})],
        Rejected("the ratio of an induction may not be positive"): [
            attempt(BELOW_ONE, sign={"induction": "r", "ratio": "-1"})
        ],
        Rejected("a total needs two real variables"): [attempt("2^r > m", sign={"total": ["r", "m"]})],
        Rejected("a shifted index is negative"): [of_sum("1", left=[["1", ["+", ["*", "-1", R], "-1"]]])],
        Rejected("a part of a sum is undefined: a rising factorial starts at a number that is not positive"): [
            of_sum("1", series=series("1", "negative_binomial", "1/2", "-1/2"))
        ],
        Beyond("the kernel takes a negative number only to a power that is plainly whole"): [
            attempt("(-1)^r*r^2 < 2*r + 5", sign={"derivative": "r"})
        ],
        Rejected("induction needs a whole variable"): [attempt("exp(m) > 1 + m", sign={"induction": "m"})],
        Rejected("a step names no variable, or one that another's interval involves"): [
            attempt("2^size > k", sign={"induction": "size"}),
            attempt("exp(m) > 1 + m", sign={"derivative": "mu"}),
        ],
        Rejected("only positive numbers are compared by their logarithms"): [
            attempt(BELOW_ONE, sign={"logarithms": "-1"})
        ],
        Rejected("a tangent replaces an exponential or a logarithm in which the polynomial is linear"): [
            attempt("exp(2*m) > 1 + m", sign={"tangent": ["exp", ["+", ["*", "1", ["^", ["name", "m"], 1]]]]})
        ],
        Rejected("the polynomial is no function of the total"): [attempt("exp(m) > mu", sign={"total": ["m", "mu"]})],
        Rejected("the envelope is on the wrong side"): [bounded(above="-1", onward=True)],
        Rejected("an envelope must be a polynomial"): [bounded(above=["exp", COUNT])],
        Rejected("an envelope bounds only a step function with rational values"): [
            attempt("E(-4^W) <= 0", envelope={"above": "0"})
        ],
    }
)
def test_a_wrong_hint(attempt, error):
    attempt.assert_refused(error)


@successes(
    of_sum("j", antidifference=["*", "1/2", J, ["+", J, "-1"]]),
    of_sum("1/factorial(j)", "oo", series=series(INVERSE_FACTORIAL, "exponential", "1")),
    bounded(above=["/", COUNT, ["*", ["name", "c"], R]], onward=True),
)
def test_a_right_hint(attempt):
    attempt.assert_accepted()


def test_the_logarithm_of_a_product_is_split():
    Attempt("3*log(1/2) + log(8) == 0 and log(p^2*(1 - p)) == 2*log(p) + log(1 - p)").run()
    Attempt("log(6) == log(2) + log(4)", sign={"split": True}).assert_refused(
        Contradicted("the claim is false at an allowed value")
    )


def test_a_sign_at_whole_numbers_says_nothing_of_a_derivative_between_them():
    """The derivative 6n^2 - 6n is not negative at any whole number, yet the function falls from 0 to -1."""

    class ByInduction(Forger):
        def offers(self, question):
            is_quadratic = question.rule == "sign" and question.problem.top.total_degree() == 2
            return iter([{"induction": "size"}]) if is_quadratic else super().offers(question)

    verify(read_claim(fields_of("size^2 >= size", MODEL)), ByInduction({}))
    with pytest.raises(Rejected, match=r"^the derivative may change its sign$"):
        verify(read_claim(fields_of("2*size^3 >= 3*size^2", MODEL)), ByInduction({"sign": {"monotone": True}}))


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("E(A*g(A, 0)) == m*E(g(A + 1, 0))", True),
        ("E(m*g(A, A2) + mu*g(A2, A)) == E(A*g(A - 1, A2) + A2*g(A2 - 1, A))", True),
        ("E(g(A, A2)) == E(g(A2, A))", False),
        ("E(A*f(A)) == m*E(f(A + 1))", False),
    ],
)
def test_hudsons_identity_needs_a_bounded_function_and_keeps_arguments_apart(claim, holds):
    proof = Attempt(claim, MODEL + "function g(a, b) in [-1, 1]\nfunction f(a)")
    with nullcontext() if holds else pytest.raises(Beyond):
        proof.run()


def small_points(variables, point):
    """The first two values of each whole variable, and one inside each other interval."""
    if not variables:
        yield point
        return
    variable, *later = variables
    low, high = (moved_value(end, point) for end in (variable.interval.low, variable.interval.high))
    middle = moved_value(inside(variable.interval), point)
    for value in [x for x in (low, low + 1) if x <= high] if isinstance(variable, Whole) else [middle]:
        yield from small_points(later, point | {variable: value})


def agrees_with_listing(expression):
    """On each case, the general formula against the sum over listed outcomes. False if there is no formula."""
    read, scope = read_claim(fields_of(f"{expression} == 0", MODEL)), Scope()
    scope.context = Context(MEANINGS, read.model, [], read.principles)
    term = read.term.args[0]
    with following(Forger({})):
        try:
            cases = Space.of(scope, term, term.reads, []).cases("claim", lambda case: (case, case.number(term)))
        except (Unproved, Undefined):
            return False
        for case, formula in cases:
            for point in small_points(list(case.variables().values()), {}):
                listed = scope.with_values((name, moved_value(x, point)) for name, x in case.items()).number(term)
                general = approximately(formula, {variable: arb(x) for variable, x in point.items()})
                assert math.isclose(general, approximately(listed, {}), abs_tol=1e-9), (expression, point)
    return True


FACTORS = ["#", "#^2", "(-2)^#", "u^#", "1/(# + 1)", "1/(# + 2)", "(# > 1)", "(# == k)", "(# <= k)", "choose(#, 2)"]
PRODUCTS = st.lists(st.sampled_from(FACTORS), min_size=1, max_size=2).map("*".join)


@settings(max_examples=15)
@given(PRODUCTS, st.sampled_from(["Y", "U", "M[2]"]))
def test_an_expectation_agrees_with_the_listed_outcomes(function, count):
    assert agrees_with_listing(f"E({function.replace('#', count)})") or count == "M[2]"


@settings(max_examples=15)
@given(PRODUCTS, st.sampled_from(["1", "choose(size, j)"]), st.sampled_from(["0..size", "k..size + 1", "2..k"]))
def test_a_sum_agrees_with_its_listed_terms(function, weight, ends):
    assert agrees_with_listing(f"sum({function.replace('#', 'j')}*{weight} for j in {{{ends}}})")


@pytest.mark.parametrize("expression", ["Var(H)", "E(Kept*Y)", "P(Y + Y2 == 2)", "product(u + j - 2 for j in {1..k})"])
def test_other_formulas_agree_with_the_listed_outcomes(expression):
    assert agrees_with_listing(expression)
