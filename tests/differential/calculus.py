"""Holds random integrals, expectations, series and suprema against mpmath.

A long run: PYTHONPATH=tests python -m differential.calculus 2000 [FIRST_SEED]

A formula is text that both the claims language and, with `^` as a power and exact numbers, Python read.
"""

import random
import re
import sys
from itertools import pairwise

from differential.numerical import Comparison
from differential.run import main
from mpmath import mp

DIGITS = 9
_FUNCTIONS = {
    **{name: getattr(mp, name) for name in ("exp", "log", "sqrt", "floor", "factorial", "pi", "mpf")},
    "Phi": mp.ncdf,
    "Gamma": mp.gamma,
    "choose": mp.binomial,
    "oo": mp.inf,
    "mod": lambda x, m: x % m,
    "below": lambda x, cut, yes, no: yes if x < cut else no,
}
_PRELUDE = "let below(x, cut, yes, no) = if x < cut then yes else no"
_CUTS = ["-1", "-1/2", "1/3", "1/2", "1", "3/2", "2"]
_RATES = ["1/2", "1", "3/2", "2", "3"]
_SHAPES = ["1/2", "2/3", "1", "3/2", "2", "5/2", "4", "7"]
_DEGREES = ["9", "12", "41/2"]
_CHANCES = ["1/3", "1/2", "2/3", "4/5"]

# In a template, C is a cut, R a rate, S a shape, Q a chance, N a small whole number and D degrees of freedom.
_ON_THE_LINE = [
    *("(t - C)", "(t - C)^N", "(t^2 - R)", "abs(t - C)", "max(t, C)", "min(t^2, 1)", "below(t, C, R, t)"),
    *("below(t, C, 0, 1)", "exp(-R*abs(t))", "exp(-R*(t - C)^2)", "Phi(R*t - C)", "Phi(C - t)", "1/(R + t^2)"),
    *("sqrt(R + t^2)", "log(R + t^2)", "1/(1 + exp(R*t))", "sqrt(abs(t - C))"),
]
_ON_THE_HALF_LINE = ["t^S", "sqrt(t)", "log(1 + t)", "t*log(t)", "1/(t + R)", "1/(t + R)^2", "exp(-R*t)", "t/(1 + t)"]
_ON_THE_UNIT = ["(1 - t)^S", "(1 - t)*log(1 - t)", "1/(2 - t)", "sqrt(1 - t^2)", "floor(3*t)"]
_OF_A_COUNT = [
    *("(t - C)", "t^N", "abs(t - N)", "max(t, N)", "below(t, N, R, t)", "Q^t", "(-Q)^t", "(-1)^t", "1/(t + N)"),
    *("1/(t + R)", "1/(t + N)^2", "mod(t, 3)", "floor(t/2)", "sqrt(t)", "log(t + R)", "exp(-R*t)", "Phi(t - R)"),
    *("choose(t, N)", "1/factorial(t)"),
]
_WEIGHTS = [
    ("exp(-R*(t - C)^2)", ["-oo", "-2", "0", "1", "oo"]),
    ("exp(-R*abs(t - C))", ["-oo", "-1/2", "3", "oo"]),
    ("t^(S - 1)*exp(-R*t)", ["0", "1/2", "2", "oo"]),
    ("t^(S - 1)*(1 - t)^(S - 1)", ["0", "1/3", "1"]),
    ("1", ["-2", "0", "1", "3"]),
    ("1", ["0", "1/2", "1"]),
]
_DENSITIES = [
    ("normal({0}, {1})", "CR", "exp(-(t - {0})^2/(2*{1}))/sqrt(2*pi*{1})", "-oo", "oo"),
    ("exponential({0})", "R", "{0}*exp(-{0}*t)", "0", "oo"),
    ("uniform([{0}, 3])", "C", "1/(3 - {0})", "{0}", "3"),
    ("gamma({0}, {1})", "SR", "{1}^{0}*t^({0} - 1)*exp(-{1}*t)/Gamma({0})", "0", "oo"),
    ("beta({0}, {1})", "SS", "t^({0} - 1)*(1 - t)^({1} - 1)*Gamma({0} + {1})/Gamma({0})/Gamma({1})", "0", "1"),
    ("student_t({0})", "D", "(1 + t^2/{0})^(-({0} + 1)/2)*Gamma(({0} + 1)/2)/Gamma({0}/2)/sqrt(pi*{0})", "-oo", "oo"),
]
_MASSES = [
    ("poisson({0})", "S", "exp(-{0})*{0}^t/factorial(t)"),
    ("geometric({0})", "Q", "{0}*(1 - {0})^t"),
    ("negative_binomial({0}, {1})", "SQ", "choose(t + {0} - 1, t)*{1}^{0}*(1 - {1})^t"),
]


def function(text):
    code = compile(re.sub(r"\d+", r"mpf(\g<0>)", text).replace("^", "**"), text, "eval")
    return lambda t=None: eval(code, _FUNCTIONS, {"t": t})


def _stops(low, high):
    """Every place where a factor has a corner or a jump."""
    inner = sorted(function(cut)() for cut in (*_CUTS, "0", "2/3", "-6", "6", "-20", "20"))
    return [low, *(x for x in inner if low < x < high), high]


def integral(text, low, high):
    """None if mpmath doubts its own answer."""
    f = function(text)

    def height(t):
        try:
            return y if mp.isfinite(y := f(t)) else 0
        except ZeroDivisionError:
            return 0

    value, error = mp.quad(height, _stops(function(low)(), function(high)()), error=True, maxdegree=5)
    return value if error < 1e-12 * abs(value) + 1e-15 else None


def series(text, first):
    """The terms fall at least as fast as a polynomial times (4/5)^t."""
    return mp.fsum(map(function(text), map(mp.mpf, range(first, 400))))


def supremum(text, low, high):
    """On a closed interval: the best of a grid and of each side of the corners, and then of ever finer grids nearby."""
    f, stops = function(text), _stops(function(low)(), function(high)())
    near, best = mp.mpf(10) ** -24, max(map(f, stops))
    for start, end in pairwise(stops):
        a, b = start + near, end - near
        for count in (24, *[4] * 22):
            grid = mp.linspace(a, b, count + 1)
            top, place = max((f(x), n) for n, x in enumerate(grid))
            a, b, best = grid[max(place - 1, 0)], grid[min(place + 1, count)], max(best, top)
    return best


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def filled(self, template):
        choices = {"C": _CUTS, "R": _RATES, "S": _SHAPES, "Q": _CHANCES, "N": ["1", "2", "3"], "D": _DEGREES}
        return re.sub(r"\b[CRSQND]\b", lambda found: f"({self.random.choice(choices[found[0]])})", template)

    def formula(self, factors):
        first, second = (self.filled(self.random.choice(factors)) for _ in range(2))
        return self.random.choice([first, f"{first}*{second}", f"{first}*{second}", f"({first} - {second})"])

    def between(self, low, high):
        """A formula that has a value inside this interval."""
        low, high = function(low)(), function(high)()
        return self.formula(
            _ON_THE_LINE + _ON_THE_HALF_LINE * 2 * (low >= 0) + _ON_THE_UNIT * 3 * (0 <= low < high <= 1)
        )

    def integral(self):
        weight, ends = self.random.choice(_WEIGHTS)
        low, high = sorted(self.random.sample(ends, 2), key=ends.index)
        text = f"{self.filled(weight)}*{self.between(low, high)}"
        return "", f"integral({text}, t, {low}, {high})", integral(text, low, high)

    def expectation(self):
        law, letters, *parts = self.random.choice(_DENSITIES)
        values = list(map(self.filled, letters))
        density, low, high = (part.format(*values) for part in parts)
        text = self.between(low, high)
        return f"t ~ {law.format(*values)}", f"E({text})", integral(f"{density}*{text}", low, high)

    def series(self):
        first, weight = self.random.randint(0, 3), self.random.choice(["Q^t", "(-Q)^t", "R^t/factorial(t)"])
        text = f"{self.filled(weight)}*{self.formula(_OF_A_COUNT)}"
        return "", f"sum({text} for t in {{{first}..oo}})", series(text, first)

    def count(self):
        law, letters, mass = self.random.choice(_MASSES)
        values, text = list(map(self.filled, letters)), self.formula(_OF_A_COUNT)
        return f"t ~ {law.format(*values)}", f"E({text})", series(f"{mass.format(*values)}*{text}", 0)

    def supremum(self):
        low, high = self.random.choice([("-2", "3"), ("-1", "1"), ("1/10", "4"), ("1/10", "9/10")])
        text = f"{self.between(low, high)} + {self.filled('C*t')}"
        if self.random.random() < 0.5:
            return f"parameter t in [{low}, {high}]", f"inf({text})", -supremum(f"-({text})", low, high)
        return f"parameter t in [{low}, {high}]", f"sup({text})", supremum(text, low, high)


KINDS = ("integral", "expectation", "series", "count", "supremum")


class Calculus(Comparison):
    def file(self, seed):
        kind = KINDS[seed % len(KINDS)]
        self.claims += 1
        with mp.workdps(30):
            model, quantity, value = getattr(Writer(seed), kind)()
            if value is None:
                self.checks["no reference value"] += 1
            else:
                self.brackets(seed, kind, f"{_PRELUDE}\n{model}", quantity, value, DIGITS, floor=mp.mpf(10) ** -11)


if __name__ == "__main__":
    sys.exit(main(Calculus(), *map(int, sys.argv[1:])))
