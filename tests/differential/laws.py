"""The distributions by their definitions: expressions whose value takes each outcome to its probability."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from differential.naive import Unknown, built, defined, law_of, marked, strict

_MOST_PATHS = 100


def _valid(pairs):
    law = Counter()
    for outcome, chance in pairs:
        defined(chance >= 0)
        law[outcome] += chance
    defined(sum(law.values()) == 1)
    return law


def listed(pairs):
    text = "{" + ", ".join(f"{x}: {p}" for x, p in pairs) + "}"
    return built(text, lambda env: _valid((x.at(env), p.at(env)) for x, p in pairs), *itertools.chain(*pairs))


def bernoulli(p):
    return strict("bernoulli({})", lambda p: _valid([(0, 1 - p), (1, p)]), p)


def binomial(n, p):
    def law(n, p):
        defined(n >= 0 and n == int(n) and 0 <= p <= 1)
        return {k: math.comb(int(n), k) * p**k * (1 - p) ** int(n - k) for k in range(int(n) + 1)}

    return strict("binomial({}, {})", law, n, p)


def _equally(outcomes):
    outcomes = list(outcomes)
    return _valid((x, Fraction(1, len(outcomes))) for x in outcomes)


def uniform(low, high):
    return strict("uniform({{{}..{}}})", lambda a, b: _equally(range(a, b + 1)), low, high)


def hypergeometric(size, special, n):
    def law(size, special, n):
        defined(special <= size and n <= size)
        return _equally(sum(i < special for i in drawn) for drawn in itertools.combinations(range(size), n))

    return strict("hypergeometric({}, {}, {})", law, size, special, n)


def subsets(size, n):
    def law(size, n):
        return _equally(itertools.combinations(range(1, size + 1), n))

    return strict("subsets({{1..{}}}, {})", law, size, n)


def _tuples(law, n):
    if len(law) ** n > _MOST_PATHS:
        raise Unknown
    return {x: math.prod(law[each] for each in x) for x in itertools.product(law, repeat=n)}


def iid(single, n):
    return strict("iid({}, {})", _tuples, single, n)


def multinomial(n, a, b, c):
    def law(n, *chances):
        samples = _tuples(_valid(enumerate(chances)), n)
        return _valid((tuple(map(x.count, range(3))), p) for x, p in samples.items())

    return strict("multinomial({}, ({}, {}, {}))", law, n, a, b, c)


def sequential(single, rule, most=None):
    def law(single, stop, most=None):
        defined(most != 0)
        ended, going = Counter(), {(): 1}
        while going:
            going = {(*x, y): p * q for x, p in going.items() for y, q in single.items() if p * q}
            if len(going) > _MOST_PATHS:
                raise Unknown
            for x, p in going.items():
                chance = 1 if len(x) == most else stop(x)
                defined(0 <= chance <= 1)
                ended[x], going[x] = p * chance, p * (1 - chance)
        return ended

    if most is None:
        return strict("sequential({}, {})", law, single, rule)
    return strict("sequential({}, {}, {})", law, single, rule, most)


def mixture(weight, first, second):
    def law(w, *laws):
        return _valid(((j, x), (w if j == 1 else 1 - w) * p) for j in (1, 2) for x, p in laws[j - 1].items())

    return strict("mixture(({0}, {1}), (1 - {0}, {2}))", law, weight, first, second)


def lent(variable):
    """A random expression where a distribution belongs. Each draw copies it afresh, with its parents."""
    return marked(law_of(variable), "lent variable")


def given(variable, event):
    law = law_of(variable, event)
    return marked(built(f"given({variable}, {event})", law.at, law), "lent variable")


def negative_binomial_head(r, p, cap):
    """Every count from `cap` on is listed as `cap`, so the variable may only be read through min(X, cap)."""

    def law(p):
        defined(0 < p <= 1)
        head = {k: math.comb(k + r - 1, k) * p**r * (1 - p) ** k for k in range(cap)}
        return head | {cap: 1 - sum(head.values())}

    return strict("geometric({})" if r == 1 else f"negative_binomial({r}, {{}})", law, p)


def truncated_poisson(variable, rate, cap):
    def law(m):
        weights = [Fraction(m) ** k / math.factorial(k) for k in range(cap + 1)]
        return {k: w / sum(weights) for k, w in enumerate(weights)}

    return strict(f"given({variable}, {variable} <= {cap})", law, rate)
