"""Holds the areas and quantiles of chi-squared, t, F, beta and gamma against mpmath, at random arguments.

A long run: PYTHONPATH=tests python -m differential.areas 3000 [FIRST_SEED]

The reference integrates densities, so it shares no series with `kernel/areas.py`.
"""

import random
import sys
from fractions import Fraction

import mpmath
from differential.numerical import Comparison, as_ball, as_mpf
from differential.run import main
from flint import arb, ctx, fmpq
from mpmath import mp

from lpsym.kernel.areas import area

DIGITS = 25
_NEGLIGIBLE = 80
"""In the logarithm of an integrand, below its peak."""


def _outward(logarithm, start, direction):
    """The integral of an exponential from a point on, in a direction in which it falls in the end."""
    peak, step = logarithm(start), mp.mpf(2) ** -30
    while abs(logarithm(start + direction * 4 * step) - peak) < 1 and step < 1 / 4:
        step *= 4
    stops = [0, step]
    while logarithm(start + direction * stops[-1]) > peak - _NEGLIGIBLE:
        stops.append(2 * stops[-1])

    def height(s):
        return mp.exp(logarithm(start + direction * s) - peak)

    return mp.exp(peak) * mp.quad(height, stops, method="gauss-legendre")


def _tails(logarithm, place, centre):
    """Below and above a place, for a density that is given by its logarithm. The farther one is integrated."""
    far = _outward(logarithm, place, 1 if place > centre else -1)
    return (1 - far, far) if place > centre else (far, 1 - far)


def _chi_squared(x, df, noncentrality):
    """On the scale of log(x/2). The noncentral density has a Bessel function."""
    a, mean, constant = df / 2, noncentrality / 2, mp.loggamma(df / 2)

    def logarithm(y):
        series = mp.hyp0f1(a, mean * mp.exp(y), maxterms=10**6) if mean else 1
        return a * y - mp.exp(y) - constant - mean + mp.log(series)

    return _tails(logarithm, mp.log(x / 2), mp.log(a + mean))


def _beta(odds, a, b, mean=0):
    """On the scale of the log odds. The noncentral density has Kummer's function."""
    constant = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)

    def logarithm(y):
        series = mp.hyp1f1(a + b, a, mean / (1 + mp.exp(-y)), maxterms=10**6) if mean else 1
        return a * y - (a + b) * mp.log(1 + mp.exp(y)) - constant - mean + mp.log(series)

    return _tails(logarithm, mp.log(odds), mp.log((a + mean) / b))


def _student(x, df, shift):
    """The mean of a normal tail, over the logarithm of the denominator."""
    a, side = df / 2, 1 if x > shift else -1
    constant = mp.loggamma(a)

    def logarithm(y):
        return a * y - mp.exp(y) - constant + mp.log(mp.ncdf(side * (shift - x * mp.sqrt(mp.exp(y) / a))))

    low, high = mp.mpf(-200), mp.mpf(25)
    while high - low > 1e-5:
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if logarithm(left) < logarithm(right) else (low, right)
    far = _outward(logarithm, low, -1) + _outward(logarithm, low, 1)
    return (1 - far, far) if side > 0 else (far, 1 - far)


def tails(family, shapes, x):
    """P(X <= x) and P(X > x)."""
    x, *shapes = map(as_mpf, (x / (1 - x) if family == "beta" else x, *shapes))
    match family, shapes:
        case "beta", _:
            return _beta(x, *shapes)
        case "gamma", [shape, rate]:
            return _chi_squared(2 * rate * x, 2 * shape, 0)
        case "fisher_f", [top, bottom, noncentrality]:
            return _beta(x * top / bottom, top / 2, bottom / 2, noncentrality / 2)
    return (_student if family == "student_t" else _chi_squared)(x, *shapes)


def _short(x):
    return Fraction(f"{x:.5e}")


def arguments(generator):
    """A family, its arguments, and a place from the centre to hundreds of standard deviations out."""
    family = generator.choice(["chi_squared", "student_t", "fisher_f", "beta", "gamma"])
    is_central = family in ("beta", "gamma") or generator.random() < 0.55

    def size():
        sizes = [generator.randint(1, 60), 10 ** generator.uniform(-1.3, 2.5), 10 ** generator.uniform(2, 7)]
        return _short(generator.choice(sizes[:2] * 2 + sizes[2:] if is_central else [*sizes[:2], sizes[2] ** 0.5]))

    a, b, z = size(), size(), generator.gauss(0, generator.choice([1, 3, 10, 100]))
    shift = 0 if is_central else _short(10 ** generator.uniform(-2, 3))
    if family == "student_t":
        shift = _short(shift**0.5 * generator.choice([-1, 1]))
        return family, (a, shift), _short(shift + z * generator.choice([1, 1, 1, 1000 if is_central else 1]))
    spread = (1 / (a + shift) + (1 / b if family in ("beta", "fisher_f") else 0)) ** 0.5
    factor = mpmath.fp.exp(max(-40, min(z * spread, 40 if is_central else 4)))
    if family == "beta":
        odds = _short(factor * a / b)
        return family, (a, b), odds / (1 + odds)
    if family == "fisher_f":
        return family, (a, b, shift), _short(factor * (1 + shift / a))
    place = (a + shift) * min(factor, 1 + abs(z) * spread)
    return (family, (a, b), _short(place / b)) if family == "gamma" else (family, (a, shift), _short(place))


class Areas(Comparison):
    def file(self, seed):
        generator = random.Random(seed)
        family, shapes, x = arguments(generator)
        law = f"{family}({', '.join(map(str, shapes))})"
        self.claims += 1
        with mp.workdps(DIGITS + 15):
            below, above = tails(family, shapes, x)
            if family != "gamma":
                self._balls(f"seed {seed}: {law} at {x}", generator, family, (*shapes, x), (below, above))
            event, small = ("<=", below) if below < above else (">", above)
            if mp.log10(small) > -100_000:
                self.brackets(seed, family, f"X ~ {law}", f"P(X {event} {x})", small, 18)
            if small > 1e-300 and x:
                level = mp.nstr(small, DIGITS + 5) if below < above else f"1 - {mp.nstr(small, DIGITS + 5)}"
                self.brackets(seed, "quantile", "", f"quantile({law}, {level})", as_mpf(x), 12)

    def _balls(self, name, generator, family, point, wanted):
        """The kernel's, at several precisions, and over wide balls that have the point off their centre."""
        for bits, blur in ((16, 0), (64, 0), (256, 0), (64, 1e-3), (64, 1e-9)):
            with ctx.workprec(bits):
                exact = [arb(fmpq(*Fraction(each).as_integer_ratio())) for each in point]
                *shapes, x = (each.union(each * (1 + blur * generator.choice([-1, 0, 1]))) for each in exact)
                found = [area(family, shapes, x, upper=upper) for upper in (False, True)]
            for ball, reference in zip(found, wanted, strict=True):
                self.checks["balls"] += 1
                self.checks["balls at 256 bits with under 20 digits"] += bits == 256 and ball.rel_accuracy_bits() < 66
                if not ball.overlaps(as_ball(reference, DIGITS - 3)):
                    self.faults.append(f"# {name}: {ball} at {bits} bits does not hold {reference}")


if __name__ == "__main__":
    sys.exit(main(Areas(), *map(int, sys.argv[1:])))
