"""Whether a given statistic is minimal sufficient."""

import random

from benchmarks.jobs import LPSYM, Job, decided, needs

HALF = 50_000


def is_same_partition(classes, values):
    return len(set(classes)) == len(set(values)) == len(set(zip(classes, values, strict=True)))


@needs(*LPSYM)
def trials_by_lpsym(n):
    import lpsym as lp

    X = lp.iid(lp.bernoulli(lp.parameter("p", "(0, 1)")), n)
    return decided(lp.minimal_sufficient(lp.sum(X), X))


@needs("sympy")
def trials_by_sympy(n):
    """Each path's likelihood in a sparse polynomial ring, with each distinct product made once."""
    from sympy import ZZ, ring

    polynomials, p = ring("p", ZZ)
    paths = [(polynomials.one, 0)]
    for _ in range(n):
        products = {own: (own * (1 - p), own * p) for own in {own for own, _ in paths}}
        paths = [(products[own][draw], total + draw) for own, total in paths for draw in (0, 1)]
    return is_same_partition([own.primitive()[1] for own, _ in paths], [total for _, total in paths])


def counts():
    """Twenty rows of whole numbers, to be divided by their sums. Columns x and x + 50,000 are proportional."""
    generator = random.Random(20)
    rows = [[generator.randint(1, 1000) for _ in range(HALF)] for _ in range(20)]
    factors = [generator.randint(1, 5) for _ in range(HALF)]
    return ([row + [entry * factor for entry, factor in zip(row, factors, strict=True)] for row in rows],)


@needs(*LPSYM)
def table_by_lpsym(rows):
    import lpsym as lp

    X = lp.table(lp.parameter("theta", range(20)), rows, denominator=[sum(row) for row in rows])
    return decided(lp.minimal_sufficient(lp.mod(X, HALF), X))


@needs("gmpy2")
def table_by_gmpy2(rows):
    """Each column of probabilities is divided by its first, and hashed."""
    from gmpy2 import mpq

    chances = [[mpq(entry, total) for entry in row] for row in rows for total in [sum(row)]]
    numbers = {}
    classes = [numbers.setdefault(tuple([x / own[0] for x in own]), len(numbers)) for own in zip(*chances, strict=True)]
    return is_same_partition(classes, [x % HALF for x in range(1, 2 * HALF + 1)])


JOBS = [
    Job("minimal sufficiency, 16 trials", 10, lambda: (16,), {"lpsym": trials_by_lpsym, "SymPy": trials_by_sympy}),
    Job("minimal sufficiency, 20 × 100,000", 5, counts, {"lpsym": table_by_lpsym, "gmpy2": table_by_gmpy2}),
]
