"""General theorems and their mutants, against sums over the outcomes of random finite experiments.

Only the parser is shared with lpsym. Run this file to put every mutant to both, and count the verdicts.
"""

import math
import operator
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

from lpsym.judge.certifying import with_argument
from lpsym.judge.decide import Judge
from lpsym.language import read_text
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided
from lpsym.statements.statement import conjuncts
from lpsym.statements.terms import apply, numeral

MODEL = """
parameter theta in {0, 1, 2}
constant c in (0, oo)
X ~ arbitrary
statistic d, e, T, A of X
statistic W of X in [0, oo)
statistic phi of X in [0, 1]
function h(t)
function L(a, t) convex in a
function M(a, t)
function f(a) increasing
function g(a) increasing
let like(x, t) = P(X == x; theta = t)
let rejects = like(X, 1) >= c*like(X, 0)
"""
THEOREMS = {
    "tower": "E(E(d | T)) == E(d)",
    "known factor": "E(h(T)*d) == E(h(T)*E(d | T))",
    "total variance": "Var(d) == E(Var(d | T)) + Var(E(d | T))",
    "total covariance": "Cov(d, e) == E(Cov(d, e | T)) + Cov(E(d | T), E(e | T))",
    "bias and variance": "E((d - theta)^2) == Var(d) + (E(d) - theta)^2",
    "best report": "E((d - h(T))^2) >= E((d - E(d | T))^2)",
    "Markov": "P(W >= c) <= E(W)/c",
    "Chebyshev": "P(abs(d - E(d)) >= c) <= Var(d)/c^2",
    "Cantelli": "P(d - E(d) >= c) <= Var(d)/(Var(d) + c^2)",
    "Cauchy-Schwarz": "Cov(d, T)^2 <= Var(d)*Var(T)",
    "Popoviciu": "Var(phi) <= 1/4",
    "Jensen": "E(L(d, theta)) >= L(E(d), theta)",
    "conditional Jensen": "E(L(d, theta)) >= E(L(E(d | T), theta))",
    "association": "Cov(f(d), g(d)) >= 0",
    "sum": "Var(d + e) == Var(d) + Var(e) where independent(d, e)",
    "product": "E(h(d)*e) == E(h(d))*E(e) where independent(d, e)",
    "Rao-Blackwell": "E(L(rao_blackwell(d, T), theta)) <= E(L(d, theta)) where sufficient(T, X)",
    "Lehmann-Scheffe": "Var(h(T)) <= Var(d) where sufficient(T, X) and complete(T) and always(E(d) == E(h(T)))",
    "Basu": "independent(T, A) where sufficient(T, X) and complete(T) and ancillary(A)",
    "misleading evidence": "P(rejects; theta = 0) <= 1/c",
    "Neyman-Pearson": "E(phi; theta = 1) <= P(rejects; theta = 1) where E(phi; theta = 0) <= P(rejects; theta = 0)",
}
_DOCUMENT = read_text(MODEL + "".join(f"claim t{n}: {text}\n" for n, text in enumerate(THEOREMS.values())))
STATEMENTS = {name: claim.cases[0].statement for name, claim in zip(THEOREMS, _DOCUMENT.claims, strict=True)}
NAMES = {item.term.text: item.term for item in _DOCUMENT.declarations}

_TURNED = {"<=": (">=", "<"), ">=": ("<=", ">"), "==": ("<", "<=")}
_SWAPPED = {"d": "e", "T": "A", "W": "d", "phi": "d", "L": "M", "g": "h"}


def _changes(term):
    """Each term that differs from this one in one place."""
    op, args = term.op, term.args
    yield from (apply(other, *args) for other in _TURNED.get(op, ()))
    if op == "+":
        yield apply("+", args[0], args[1].args[0] if args[1].op == "negative" else apply("negative", args[1]))
    if op == "^":
        yield args[0]
    if op == "number" and term.text in ("1", "4"):
        yield numeral({"1": "0", "4": "5"}[term.text])
    if op == "conditional":
        yield apply(term.text, *args[:-1])
    if op == "let" and term.text in _SWAPPED:
        yield NAMES[_SWAPPED[term.text]]
    if op not in ("let", "random", "parameter", "constant"):
        for place, arg in enumerate(args):
            yield from (term.rebuilt([*args[:place], other, *args[place + 1 :]]) for other in _changes(arg))


def mutants(statement):
    """With a hypothesis dropped, a sign turned, or another object in one place."""
    parts = conjuncts(statement.where)
    found = [replace(statement, where=parts[:n] + parts[n + 1 :]) for n in range(len(parts))]
    for n, part in enumerate(parts):
        found += [replace(statement, where=(*parts[:n], other, *parts[n + 1 :])) for other in _changes(part)]
    return found + [replace(statement, term=term) for term in _changes(statement.term)]


class NoValue(Exception):
    pass


_OPERATORS = {
    "==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "abs": abs,
    "negative": operator.neg, "+": lambda *terms: sum(terms), "*": lambda *factors: math.prod(factors),
    "/": lambda a, b: Fraction(a) / b, "^": lambda a, n: a ** int(n),
}  # fmt: skip


class World:
    """One experiment on a grid, whose rows and columns are often independent, ancillary or sufficient."""

    def __init__(self, seed):
        self.random = draw = random.Random(seed)
        rows, columns = draw.randint(1, 3), draw.randint(1, 2)
        self.outcomes = range(rows * columns)
        fixed, is_product = self._chances(columns), draw.random() < 0.6
        self.law = [
            [a * b for a, b in product(self._chances(rows), fixed)] if is_product else self._chances(rows * columns)
            for _ in range(3)
        ]
        self.c, self.tables = Fraction(draw.choice([1, 1, 2, 3, 4, 6]), 2), {}
        row, column = [x // columns for x in self.outcomes], [x % columns for x in self.outcomes]
        for name, usual in (("T", row), ("A", column), ("d", row), ("e", column), ("W", None), ("phi", None)):
            values = [draw.randint(-2, 3) for _ in self.outcomes]
            values = usual if usual and draw.random() < 0.5 else values
            self.tables[name] = [Fraction(x % 3, 2) if name == "phi" else abs(x) if name == "W" else x for x in values]
        self.lines = [(draw.randint(-2, 2), draw.randint(-2, 2), draw.randint(-2, 2)) for _ in range(3)]

    def _chances(self, count):
        weights = [self.random.choice([0, 1, 1, 2, 3, 8]) for _ in range(count)]
        weights[self.random.randrange(count)] += 1
        return [Fraction(weight, sum(weights)) for weight in weights]

    def function(self, name, point):
        if name == "L":
            return max(slope * point[0] + tilt * point[1] + level for slope, tilt, level in self.lines)
        if name in ("f", "g"):
            return sum(point[0] > line[name == "f"] for line in self.lines)
        return self.tables.setdefault((name, point), self.random.randint(-2, 3))

    def value(self, term, at):
        """`at` has theta, the outcome X if it has been drawn, and the locals."""
        op, args = term.op, term.args
        if op in _OPERATORS:
            return _OPERATORS[op](*(self.value(arg, at) for arg in args))
        match op:
            case "number":
                return Fraction(term.text)
            case "constant":
                return self.c
            case "parameter" | "random" | "local":
                return at[term.text]
            case "let":
                return self.tables[term.text][at["X"]] if term.text in self.tables else self.value(args[0], at)
            case "call":
                *names, body = args[0].args[0].args
                point = tuple(self.value(arg, at) for arg in args[1:])
                if body.op == "arbitrary_value":
                    return self.function(body.text, point)
                return self.value(body, at | dict(zip((name.text for name in names), point, strict=True)))
            case "at":
                return self.value(args[0], at | {"theta": self.value(args[2], at)})
            case "P" | "E" | "Var" | "Cov":
                return self._moment(op, args, at, self.outcomes)
            case "conditional":
                return self._moment(term.text, args[:-1], at, self._level(args[-1], at))
            case "rao_blackwell":
                level = self._level(args[1], at)
                possible = [theta for theta in range(3) if any(self.law[theta][x] for x in level)]
                means = {self._moment("E", args[:1], {"theta": theta}, level) for theta in possible}
                if len(means) != 1:
                    raise NoValue
                return means.pop()
            case "always":
                return all(self.value(args[0], {"theta": theta}) for theta in range(3))
        return self._notion(op, args)

    def _level(self, statistic, at):
        return [x for x in self.outcomes if self.value(statistic, at | {"X": x}) == self.value(statistic, at)]

    def _moment(self, word, args, at, event):
        law = {x: self.law[int(at["theta"])][x] for x in event if self.law[int(at["theta"])][x]}
        first, second = ({x: self.value(arg, at | {"X": x}) for x in law} for arg in (args[0], args[-1]))

        def mean(of):
            return sum(law[x] * of(x) for x in law) / sum(law.values())

        if word in ("P", "E"):
            return mean(first.get)
        return mean(lambda x: first[x] * second[x]) - mean(first.get) * mean(second.get)

    def _notion(self, word, args):
        possible = [x for x in self.outcomes if any(row[x] for row in self.law)]
        levels = [{frozenset(self._level(arg, {"X": x})).intersection(possible) for x in possible} for arg in args]

        def chances(event):
            return [sum(row[x] for x in event) for row in self.law]

        if word == "ancillary":
            return all(len(set(chances(level))) == 1 for level in levels[0])
        if word == "complete":
            return _rank([chances(level) for level in levels[0]]) == len(levels[0])
        if word == "sufficient":
            return all(_rank([chances([x]), chances([y])]) == 1 for own in levels[0] for x, y in combinations(own, 2))
        pairs = product(*levels)
        return all(chances(a & b) == list(map(operator.mul, chances(a), chances(b))) for a, b in pairs)

    def verdicts(self, statement):
        """At each parameter value that meets the conditions: True, False, or None where the claim has no value."""
        for theta in range(3):
            if all(self.value(part, {"theta": theta}) for part in conjuncts(statement.where)):
                try:
                    yield bool(self.value(statement.term, {"theta": theta}))
                except (NoValue, ZeroDivisionError):
                    yield None


def _rank(rows):
    rows = [row for row in rows if any(row)]
    if not rows:
        return 0
    pivot = next(n for n, x in enumerate(rows[0]) if x)
    return 1 + _rank(
        [[x - y * row[pivot] / rows[0][pivot] for x, y in zip(row, rows[0], strict=True)] for row in rows[1:]]
    )


def by_brute_force(statement, worlds):
    """`false`, `undefined`, `holds`, or `vacuous` if no world meets the conditions."""
    found = set()
    for seed in range(worlds):
        found.update(World(seed).verdicts(statement))
        if False in found:
            return "false"
    return "undefined" if None in found else "holds" if found else "vacuous"


def is_proved_by_the_kernel(statement, seconds):
    """With no search for a counterexample first, which would hide a wrong proof."""
    try:
        with_argument(Certificate(statement, "proved"), seconds)
    except Undecided:
        return False
    return True


if __name__ == "__main__":
    tally = Counter()
    for name, theorem in STATEMENTS.items():
        for own in (theorem, *mutants(theorem)):
            result = Judge(timeout=20).decide(own)
            pair = (by_brute_force(own, 300), result.verdict)
            assert pair[0] in ("holds", "vacuous") or pair[1] != "proved", own
            assert pair[1] != "refuted" or not is_proved_by_the_kernel(own, 1), own
            tally["theorem" if own is theorem else "mutant", *pair] += 1
            if pair not in (("false", "refuted"), ("holds", "proved")):
                print(name, pair, own.term, "where", *own.where, "\n   ", result.reason, flush=True)
    print(*sorted(tally.items()), sep="\n")
