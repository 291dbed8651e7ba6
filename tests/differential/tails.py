"""Expectations over infinitely many outcomes, against sums that leave out the very unlikely ones.

A long run: PYTHONPATH=tests python -m differential.tails 2000 [FIRST_SEED]
"""

import itertools
import math
import random
import sys
from collections import Counter
from fractions import Fraction

from differential import laws, naive
from differential.models import Model
from differential.naive import Expr, Undefined, Unknown, literal, strict
from differential.run import within_seconds
from support import result

_NEGLIGIBLE = 1e-15
_MOST_OUTCOMES = 1500
_P = Fraction(1, 5)
"""Where a formula in p is read."""


def _likely(pairs):
    law = dict(itertools.islice(((x, p) for x, p in pairs if p > _NEGLIGIBLE), _MOST_OUTCOMES))
    if len(law) == _MOST_OUTCOMES:
        raise Unknown
    return law


def _poisson(mean):
    def law(m):
        return _likely((k, math.exp(-m) * m**k / math.factorial(k)) for k in range(40))

    return strict("poisson({})", law, mean)


def _negative_binomial(r, failure):
    def law(q):
        return _likely(
            (k, math.gamma(k + r) / math.gamma(r) / math.factorial(k) * (1 - q) ** r * q**k) for k in range(60)
        )

    return strict("geometric(1 - {})" if r == 1 else f"negative_binomial({r}, 1 - {{}})", law, failure)


def _iid(single, n):
    def law(chances):
        return _likely((x, math.prod(map(chances.get, x))) for x in itertools.product(chances, repeat=n))

    return strict(f"iid({{}}, {n})", law, single)


def _endless(single, rule):
    def law(chances, stop):
        ended, going = {}, {(): 1.0}
        while going:
            going = _likely(((*x, y), p * q) for x, p in going.items() for y, q in chances.items())
            if len(ended) > _MOST_OUTCOMES or any(len(x) > 40 for x in going):
                raise Unknown
            stops = {x: stop(x) for x in going}
            ended |= {x: p * stops[x] for x, p in going.items() if stops[x]}
            going = {x: p * (1 - stops[x]) for x, p in going.items() if stops[x] < 1}
        return ended

    return strict("sequential({}, {})", law, single, rule)


class Tails(Model):
    """Two variables, whose probabilities are numbers or involve p."""

    def __init__(self, generator):
        self.random, self.pick, self.serial = generator, generator.choice, itertools.count(1)
        self.lines, self.disguised, self.functions, self.counts = ["parameter p in (0, 1/4)"], [], [], []
        self.fixed, self.small = [literal(1)], self.pick([literal(_P), Expr("p", lambda _: _P)])
        self.earlier, self.atoms, self.unknowns, self.observables = None, [], [], []
        for _ in range(2):
            self._declare()

    def _count(self):
        small = self.pick([self.small, self.small, literal(Fraction(1, 8))])
        return _poisson(small) if self.often(0.5) else _negative_binomial(self.pick([1, 1, 2, Fraction(1, 2)]), small)

    def _declare(self):
        kind = self.pick(["count"] * 5 + ["iid", "mixture", "endless", "endless"] + ["after"] * 2 * bool(self.earlier))
        if kind == "after":
            cut = naive.compare(self.earlier, self.pick([">", "!="]), literal(1))
            law = self.pick([laws.binomial(self.earlier, literal(Fraction(1, 3))), laws.given(self.earlier, cut)])
        elif kind == "endless":
            x, other = self.local("x"), literal(self.pick([0, 0, Fraction(9, 10)]))
            rule = naive.branch(self.condition(1, self.summaries(x)[:7]), literal(1), other)
            chance = self.pick([self.small, strict("1 - {}", lambda q: 1 - q, self.small)])
            law = _endless(laws.bernoulli(chance), self.function("stop", x, rule))
        elif kind == "mixture":
            weight, counts = literal(Fraction(1, 3)), (self._count(), self._count())
            law = strict(laws.mixture(weight, *counts).text, _mixed, *counts)
        else:
            law = _iid(self._count(), self.pick([2, 2, 3])) if kind == "iid" else self._count()
        whole = naive.random_name(
            naive.Variable(self.fresh("X"), law if law.randoms else naive.remembered(law), next(self.serial))
        )
        self.say(f"{whole} ~ {law}")
        if kind not in ("count", "after"):
            self.atoms += self.summaries(whole)[:7]
            return
        total = [strict("({} + {})", lambda a, b: a + b, self.earlier, whole)] * 3 if self.earlier else []
        self.earlier, self.atoms = whole, self.atoms + [whole] * 4 + total

    def expectation(self):
        atoms = self.random.sample(self.atoms, self.pick([1, 2, 2, 3]))
        word, given = self.pick(["P", "E", "E", "Var"]), self.condition(0, atoms)
        value = self.condition(1, atoms) if word == "P" else self.number(self.pick([1, 2]), atoms)
        if word == "E" and self.often(0.3):
            value = strict(*self.pick(_OUTER), value)
        return naive.expectation(word, value, given if given.randoms and self.often(0.2) else None)


_OUTER = [("sqrt(abs({}))", lambda x: math.sqrt(abs(x))), ("(1/2)^abs({})", lambda x: 0.5 ** abs(x))]


def _mixed(first, second):
    return {(j, x): j * p / 3 for j, law in ((1, first), (2, second)) for x, p in law.items()}


def claim(seed):
    """Declarations, an expectation, and its value or None where it has none. None if the sum is too long."""
    model = Tails(random.Random(seed))
    quantity = model.expectation()
    try:
        value = float(quantity.at({}))
    except Unknown:
        return None
    except Undefined:
        value = None
    return "\n".join(model.lines), quantity.text, value


def verdict(model, quantity, value):
    """Of the claim that the formula which lpsym shows, or else its value at one point, is near the sum."""
    found = result(f"{model}\nshow s: {quantity}")
    if found.verdict == "error":
        return "error"
    is_formula = found.verdict == "shown" and "p" in str(found.value).replace("exp", "") and "[" not in str(found.value)
    there = f"({found.value if is_formula else quantity}; p = {_P})"
    slack = 1e-5 * (1 + abs(value or 0))
    return result(f"{model}\nclaim c: {(value or 0) - slack:.9f} < {there} < {(value or 0) + slack:.9f}").verdict


def compared(seeds, seconds=60):
    """How often each verdict occurs, and the claims on which the sum and lpsym clash."""
    verdicts, clashes = Counter(), []
    for seed in seeds:
        if found := claim(seed):
            own = within_seconds(seconds, lambda found=found: verdict(*found)) or "out of time"
            verdicts[own] += 1
            if own not in ("error" if found[2] is None else "proved", "undecided", "out of time"):
                clashes.append("# seed {}: {}\n{}\nshow s: {}\n# {}".format(seed, own, *found))
    return verdicts, clashes


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:], 0][:2])
    verdicts, clashes = compared(range(first, first + count), seconds=5)
    print(*clashes, dict(verdicts), sep="\n\n")
