"""Risk polynomials, signs in one variable, and the size of a test on two samples."""

import random
from fractions import Fraction
from functools import partial
from math import comb

from flint import fmpz_poly

from benchmarks.jobs import LPSYM, Job, certified, decided, needs

PROBE = Fraction(2, 7)
"""Polynomials are compared by their exact values here."""


def estimator(n):
    generator = random.Random(n)
    return ([Fraction(generator.randint(0, 1000), 1000) for _ in range(n + 1)],)


def at_probe(result, name="p"):
    import lpsym as lp

    return lp.value(lp.Expr(result.found.value.exact).at(**{name: PROBE}))


@needs(*LPSYM)
def risk_by_lpsym(estimates):
    import lpsym as lp

    p = lp.parameter("p", "[0, 1]")
    X = lp.binomial(len(estimates) - 1, p)
    found = certified(lp.E((lp.exact(dict(enumerate(estimates)))[X] - p) ** 2))
    return lambda: at_probe(found)[0]


@needs("sympy")
def risk_by_poly(estimates):
    """Horner's rule in 1 - p, on dense lists of integers."""
    from sympy import ZZ, Poly, Rational, Symbol
    from sympy.polys.densearith import dup_add

    risk, n = [], len(estimates) - 1
    for k, estimate in enumerate(estimates):
        ways, d = ZZ(comb(n, k)), int(1000 * estimate)
        risk = dup_add(times_failure(risk, ZZ), [ways * 10**6, -2000 * ways * d, ways * d * d, *[ZZ.zero] * k], ZZ)
    return lambda: Poly(risk, Symbol("p"), domain=ZZ).eval(Rational(PROBE)) / 10**6


def times_failure(polynomial, domain):
    """Times 1 - p, which is far quicker than SymPy's general product."""
    from sympy.polys.densearith import dup_lshift, dup_sub

    return dup_sub(polynomial, dup_lshift(polynomial, 1, domain), domain)


@needs("sympy.stats")
def risk_by_stats(estimates):
    from sympy import Poly, Rational, Symbol, stats

    p = Symbol("p")
    chances = stats.density(stats.Binomial("X", len(estimates) - 1, p)).dict
    risk = Poly(sum(chance * (Rational(estimates[k]) - p) ** 2 for k, chance in chances.items()), p)
    return lambda: risk.eval(Rational(PROBE))


RISKS = [
    Job(
        "risk polynomial, n = 2000",
        10,
        partial(estimator, 2000),
        {"lpsym": risk_by_lpsym, "SymPy `Poly`": risk_by_poly},
    ),
    Job(
        "risk polynomial, n = 200",
        10,
        partial(estimator, 200),
        {"lpsym": risk_by_lpsym, "`sympy.stats`": risk_by_stats},
    ),
]


def positive(degree):
    """A risk-like polynomial: random positive weights on the binomial probabilities, less a little of the largest."""
    generator = random.Random(degree)
    weights = [generator.randint(-100, 1000) for _ in range(degree + 1)]
    weights[:10], weights[-10:] = [500] * 10, [500] * 10
    odds = fmpz_poly([comb(degree, k) * weight for k, weight in enumerate(weights)])
    shifted = odds(fmpz_poly([-1, 1])).coeffs()
    return fmpz_poly(shifted[::-1])


def planted(kind):
    """Whole coefficients, from the constant term up."""
    polynomial = {
        "true": lambda: positive(1000),
        "double root": lambda: positive(996) * fmpz_poly([-1, 0, 2]) ** 2,
        "false by 1e-30": lambda: positive(998) * fmpz_poly([-1, 3]) ** 2 * 10**30 - 1,
    }[kind]()
    return ([int(entry) for entry in polynomial.coeffs()],)


@needs(*LPSYM)
def sign_by_lpsym(coefficients):
    import lpsym as lp

    p = lp.parameter("p", "[0, 1]")
    return decided(lp.sum([entry * p**k for k, entry in enumerate(coefficients)]) >= 0)


@needs("sympy")
def sign_by_isolation(coefficients):
    from sympy import Poly, Symbol

    polynomial = Poly(coefficients[::-1], Symbol("p"))
    return coefficients[0] > 0 and all(power % 2 == 0 for _, power in polynomial.intervals(inf=0, sup=1, fast=True))


def holds_by_z3(counterexample):
    import z3

    solver = z3.SolverFor("QF_NRA")
    solver.add(*counterexample)
    return {"unsat": True, "sat": False}[str(solver.check())]


@needs("z3")
def sign_by_z3(coefficients):
    import z3

    p, value = z3.Real("p"), z3.RealVal(0)
    for entry in reversed(coefficients):
        value = value * p + entry
    return holds_by_z3([p >= 0, p <= 1, value < 0])


def fishers_test(n):
    """The outcomes at which the one-sided test rejects at 5%."""

    def p_value(a, b):
        return Fraction(sum(comb(n, k) * comb(n, a + b - k) for k in range(a + 1)), comb(2 * n, a + b))

    return n, [(a, b) for a in range(n + 1) for b in range(n + 1) if p_value(a, b) <= Fraction(1, 20)]


@needs(*LPSYM)
def size_by_lpsym(n, rejected):
    import lpsym as lp

    p, q = lp.parameter("p", "[0, 1]"), lp.parameter("q", "[0, 1]")
    A, B = lp.binomial(n, p), lp.binomial(n, q)
    least = {a: min((b for own, b in rejected if own == a), default=n + 1) for a in range(n + 1)}
    return decided(lp.P(lp.exact(least)[A] <= B) <= "1/20", where=p >= q)


@needs("z3")
def size_by_z3(n, rejected):
    import z3

    p, q = z3.Reals("p q")

    def chance(k, x):
        return comb(n, k) * z3.Product([x] * k + [1 - x] * (n - k))

    power = z3.Sum([chance(a, p) * chance(b, q) for a, b in rejected])
    return holds_by_z3([q >= 0, p >= q, p <= 1, 20 * power > 1])


SIGNS = [
    *(
        Job(
            f"sign at degree 1000, {kind}",
            10,
            partial(planted, kind),
            {"lpsym": sign_by_lpsym, "SymPy root isolation": sign_by_isolation, "Z3": sign_by_z3},
        )
        for kind in ("true", "double root", "false by 1e-30")
    ),
    *(
        Job(
            f"size on two binomials, n = {n}", 100, partial(fishers_test, n), {"lpsym": size_by_lpsym, "Z3": size_by_z3}
        )
        for n in (10, 30)
    ),
]
