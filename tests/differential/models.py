"""Random declarations and expressions."""

import itertools
import math
import operator
import re
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction

from differential import laws, naive
from differential.naive import RELATIONS, Expr, Undefined, Unknown, compare, literal, marked, strict, written

HALF = Fraction(1, 2)
CHANCES = [HALF, HALF, *map(Fraction, ["1/3", "1/4", "3/4", "2/3", "1/5"])]
NUMBERS = [0, 0, 1, 1, 1, 2, 2, 3, -1, *CHANCES]
_FIFTHS_AND_SIXTHS = [Fraction(k, n) for n in (5, 6) for k in range(1, n) if math.gcd(k, n) == 1]
GRID = [*map(Fraction, ["1/2", "0", "1", "1/3", "2/3", "1/4", "3/4"]), *_FIFTHS_AND_SIXTHS]
GRID += map(Fraction, ["1/8", "7/8", "1/97", "96/97"])
MOST_OUTCOMES = 16


@dataclass(frozen=True, eq=False)
class Unknowable:
    """A parameter or a constant. On an interval, `values` are the points at which claims are tried."""

    name: str
    keyword: str
    values: tuple
    ends: tuple = ()

    def allows(self, x):
        return x in self.values or (bool(self.ends) and self.ends[0] < x < self.ends[1])

    def member(self, x):
        """The value as the domain has it, so that counts stay integers."""
        naive.defined(self.allows(x))
        return self.values[self.values.index(x)] if x in self.values else Fraction(x)

    def domain(self):
        if not self.ends:
            return "{" + ", ".join(map(written, self.values)) + "}"
        low, high = self.ends
        return f"{'(['[self.allows(low)]}{low}, {high}{')]'[self.allows(high)]}"


@dataclass(frozen=True)
class Observable:
    whole: Expr
    numbers: list
    """Statistics of it that are numbers."""
    lendable: bool = True


class Model:
    """The declarations of a file. `disguised` has them with outcomes renamed, reordered and added."""

    def __init__(self, random):
        self.random, self.pick = random, random.choice
        self.lines, self.disguised, self.serial = [], [], itertools.count(1)
        self.unknowns, self.assumptions, self.observables, self.functions, self.fixed = [], [], [], [], []
        self.chances, self.counts, self.invalid = [], [], set()
        self.moves = False
        """Whether some outcome may involve a parameter or a constant."""
        self._declare_unknowns()
        if self.often(0.15):
            self.assumptions.append(self.restriction())
            self.say(f"assume {self.assumptions[0]}")
        while len(self.observables) < 3:
            self._declare_variable()
        for _ in range(2):
            self._declare_function()

    @property
    def finite(self):
        return not any(x.ends for x in self.unknowns)

    def often(self, chance):
        return self.random.random() < chance

    def say(self, line, disguise=None):
        self.lines.append(line)
        self.disguised.append(disguise or line)

    def fresh(self, prefix):
        return f"{prefix}{next(self.serial)}"

    def points(self, reads, conditions):
        """The allowed values of the names that are read."""
        reads = reads.union(*(x.reads for x in conditions))
        return self.extensions({}, [x for x in self.unknowns if x.name in reads], conditions)

    def extensions(self, env, unknowns, conditions):
        names = [x.name for x in unknowns]
        grid = (env | dict(zip(names, x, strict=True)) for x in itertools.product(*(x.values for x in unknowns)))
        return [point for point in grid if all(x.at(point) for x in conditions)]

    def _declare_unknowns(self):
        wanted = [("p", "parameter", 1, 0.35), ("q", "parameter", 0.2, 0.15), ("c", "constant", 0.5, 0.15)]
        for text, keyword, chance, continuous in wanted:
            if self.often(chance):
                self._declare_unknown(text, keyword, self.often(continuous))
        if self.often(0.3):
            self.unknowns.append(
                Unknowable("n", self.pick(["constant", "parameter"]), self.pick([(1, 2), (1, 2, 3), (0, 1, 2)]))
            )
            self.counts.append(naive.name("n"))
        for unknown in self.unknowns:
            self.say(f"{unknown.keyword} {unknown.name} in {unknown.domain()}")
            self.fixed.append(naive.name(unknown.name))

    def _declare_unknown(self, text, keyword, continuous):
        low, high = self.pick([(0, 1)] * 5 + [(-1, 1), (0, 2), (1, 3)])
        if continuous:
            left_out = self.pick([(), (), (0, 1), (0, 1), (0,), (1,)])
            grid = GRID[:7] if any(x.ends for x in self.unknowns) else GRID
            values = [x for x in grid if x not in left_out]
        else:
            values = self.random.sample(GRID[:7], self.pick([1, 2, 2, 2, 3, 3, 3, 4]))
        values = tuple(low + (high - low) * x for x in values)
        self.unknowns.append(Unknowable(text, keyword, values, (low, high) if continuous else ()))
        unit = strict(f"(({{}} - {low})/{high - low})", lambda x: (x - low) / (high - low), naive.name(text))
        chance = naive.name(text) if (low, high) == (0, 1) else unit
        if low in values or high in values:
            chance = marked(chance, "closed end")
        self.chances += [chance] * {"p": 3, "c": 2}.get(text, 1)

    def restriction(self):
        unknown = self.pick(self.unknowns)
        other = self.pick(self.fixed) if self.often(0.35) else literal(self.pick(unknown.values[:7]))
        found = compare(naive.name(unknown.name), self.pick(["!=", "<=", ">=", "<=", ">=", "<", ">", "=="]), other)
        return self.pick([naive.both, naive.either])(found, self.restriction()) if self.often(0.15) else found

    def new_value(self, unknown, readable):
        """What to set an unknown to. It is mostly in the domain, and may read the unknown or the others given."""
        own, (a, b) = naive.name(unknown.name), (literal(self.pick(unknown.values[:7])) for _ in "ab")
        if unknown not in readable or self.often(0.4):
            return a
        if self.often(0.15):
            return strict("0 + {}", lambda x: x, naive.name(self.pick(readable).name))
        if self.often(0.25):
            return naive.branch(compare(naive.name(self.pick(readable).name), "<=", a), b, own)
        if unknown.ends:
            mirrored = strict("({} - {})", operator.sub, literal(sum(unknown.ends)), own)
            return self.pick([mirrored, strict("(({} + {})/2)", lambda x, y: Fraction(x + y, 2), own, a)])
        following = dict(zip(unknown.values, (*unknown.values[1:], unknown.values[0]), strict=True))
        text = "{{" + ", ".join(f"{written(x)}: {written(y)}" for x, y in following.items()) + "}}[{}]"
        return strict(text, following.get, own)

    def settings(self, unknowns, readable):
        """The values of one `;` or of several nested ones, from the innermost."""
        chosen = (self.random.sample(unknowns, min(len(unknowns), self.pick([1, 1, 2]))) for _ in "abc")
        layers = itertools.islice(chosen, self.pick([1, 1, 1, 2, 2, 3]) if unknowns else 0)
        return [{x: self.new_value(x, readable) for x in layer} for layer in layers]

    def with_settings(self, body, unknowns, readable):
        for values in self.settings(unknowns, readable):
            body = naive.setting(self.named(body), values)
        return body

    def _settable(self, body):
        """The unknowns that it reads, but for those that its draws have used already."""
        drawn = frozenset().union(*(variable.law.reads for variable in body.randoms))
        return [x for x in self.unknowns if x.name in body.reads - drawn]

    def hiding(self, local, *scope):
        """A local and its scope, in which it sometimes has the name of a declaration that the scope does not use."""
        used = {name for x in scope for name in (*x.reads, *(each.name for each in x.variables))}
        declared = [x.name for x in self.unknowns] + [each.name for x in self.observables for each in x.whole.randoms]
        free = sorted(x for x in declared if x not in used and not any(mentions(each, x) for each in scope))
        if not free or self.often(0.4):
            return local, *scope
        name = self.pick(free + [x for x in free if x.islower()] * 2)
        texts = ((x, re.sub(rf"\b{local}\b", name, x.text)) for x in (local, *scope))
        return tuple(marked(replace(x, text=text), "shadowing") for x, text in texts)

    def chance(self):
        if self.often(0.08):
            cut = strict("max(0, 2*{} - 1)", lambda x: max(0, 2 * x - 1), self.pick(self.chances))
            return marked(self.pick([literal(0), literal(1), cut]), "probability 0 or 1")
        if self.often(0.2):
            return literal(self.pick(CHANCES))
        a, b, k = self.pick(self.chances), self.pick(self.chances), literal(self.pick(CHANCES))
        if self.often(0.5):
            return a
        return self.pick(
            [
                strict("(1 - {})", lambda x: 1 - x, a),
                strict("({}*{})", operator.mul, a, b),
                strict("({}*{})", operator.mul, a, k),
                strict("(({} + {})/2)", lambda x, y: (x + y) / 2, a, k),
                strict("(1/(1 + {}))", lambda x: 1 / (1 + x), a),
                strict("min({}, {})", min, a, k),
                strict("({} + {})", operator.add, a, k) if self.often(0.1) else a,
            ]
        )

    def count(self, most=3):
        return self.pick(self.counts) if self.counts and self.often(0.4) else literal(self.random.randint(1, most))

    def _shares(self, n):
        """n probabilities that sum to 1."""
        shares = [literal(1)]
        while len(shares) < n:
            whole, part = shares.pop(self.random.randrange(len(shares))), self.chance()
            shares.append(strict("{}*{}", operator.mul, whole, part))
            shares.append(strict("{}*(1 - {})", lambda x, y: x * (1 - y), whole, part))
        return shares

    def _lendable(self):
        """A random number, or None if there is none yet."""
        sources = [x for x in self.observables if x.lendable]
        if not sources:
            return None
        a, b = (self.pick(self.pick(sources).numbers) for _ in "ab")
        either = naive.branch(self._fork(), a, b)
        return self.pick([a, a, a, a, compare(a, ">", literal(0)), strict("min({}, {})", min, a, b), either])

    def _fork(self):
        """A condition on an earlier variable, or on the parameters and constants."""
        sources = [x for x in self.observables if x.lendable]
        if sources and self.often(0.5):
            number = self.pick(self.pick(sources).numbers)
            return compare(number, self.pick(["==", ">", "<="]), literal(self.pick([0, 1])))
        return self.restriction()

    def _branching(self, draw):
        test = self._fork()
        return marked(naive.branch(test, draw(), draw()), "branch on a parent" if test.randoms else "branch on a name")

    def _single(self):
        """The distribution of a number, or a variable that lends it."""
        if self.often(0.35) and (source := self._lendable()):
            return laws.lent(source)
        return self._distribution()

    def _distribution(self):
        if self.often(0.2):
            return self._branching(self._distribution)
        if self.often(0.1) and (source := self._lendable()):
            return laws.given(source, self.pick([literal(True), self._fork()]))
        if self.often(0.1):
            law = self._distribution()
            return self.with_settings(law, self._settable(law), self.unknowns)
        if self.often(0.6):
            return laws.bernoulli(self.chance())
        if self.often(0.5):
            return laws.binomial(self.count(2), self.chance())
        outcomes = [self.pick([literal(-1), literal(0), *self.fixed]), literal(1), literal(self.pick([2, HALF]))]
        self.moves |= bool(outcomes[0].reads)
        return laws.listed(list(zip(outcomes, self._shares(self.pick([2, 3])), strict=False)))

    def _rule(self, ending):
        x = self.local("x")
        atoms = self.summaries(x) + self.fixed * self.often(0.15)
        body = self.condition(1, atoms)
        if self.often(0.3):
            body = naive.branch(body, self.chance(), self.pick([literal(0), literal(1), self.chance()]))
        if ending:
            body = naive.branch(strict("len({}) >= 3", lambda x: len(x) >= 3, x), literal(True), body)
        return self.function("stop", x, body)

    def local(self, text):
        return naive.name(text, self.fresh("local"))

    def function(self, prefix, local, body):
        text = self.fresh(prefix)
        local, body = self.hiding(local, body)
        self.say(f"let {text}({local}) = {body}")
        return naive.abstraction(text, local, body)

    def summaries(self, x):
        k, path = self.local("j"), tuple(self.random.choices([0, 1], k=self.pick([1, 2, 2, 3])))
        return [
            strict("sum({})", sum, x),
            strict("sum({})", sum, x),
            strict("len({})", len, x),
            strict("{}[1]", lambda x: naive.entry(x, 1), x),
            strict("{0}[len({0})]", lambda x: naive.entry(x, len(x)), x),
            strict("count({}, 1)", lambda x: x.count(1), x),
            strict("mean({})", lambda x: naive.divide(sum(x), len(x)), x),
            *self.random.sample(
                [
                    compare(x, "==", literal(path)),
                    strict("{0}[max(1, len({0}) - 1)]", lambda x: naive.entry(x, max(1, len(x) - 1)), x),
                    strict("count({}, {})", tuple.count, x, self.pick([literal(0), *self.fixed])),
                    strict("(0 in {})", lambda x: 0 in x, x),
                    naive.comprehension("any", any, k, compare(k, ">", self.pick(self.fixed)), x),
                    naive.comprehension("all", all, k, compare(k, "<=", literal(HALF)), x),
                    strict("{}[2]", lambda x: naive.entry(x, 2), x),
                    strict("max({})", _extreme(max), x),
                    strict("min({})", _extreme(min), x),
                    strict("sorted({})[1]", lambda x: naive.entry(sorted(x), 1), x),
                    naive.comprehension("sum", sum, k, self.number(1, [k]), x),
                ],
                3,
            ),
        ]

    def _declare_variable(self):
        kinds = [self._listed, self._table, self._named, self._sample, self._forked] * 3
        kind = self.pick([*kinds, self._named, self._sample, self._rare])
        mark, text = len(self.lines), self.fresh("X")
        law, views, disguise = kind(text)
        variable = naive.Variable(text, law, next(self.serial))
        whole = naive.random_name(variable)
        try:
            sizes = [len(naive.draws(point, whole.randoms)) for point in self.points(law.reads, self.assumptions)]
            keep = max(sizes, default=0) <= MOST_OUTCOMES
        except Undefined:
            keep = self.often(0.05)
            self.invalid.add(variable)
        except Unknown:
            keep = False
        if not keep:
            del self.lines[mark:], self.disguised[mark:]
            return
        self.say(f"{text} ~ {law}", disguise)
        self.observables.append(views(whole) if views else Observable(whole, [whole]))
        if law.text.startswith(("bernoulli", "binomial")) and self.often(0.5):
            self.counts.append(whole)

    def _disguise(self, text, pairs):
        labelled = [(f'"o{i}"', x, p) for i, (x, p) in enumerate(pairs)]
        rows = [f"{label}: {p}" for label, _, p in labelled] + ['"never": 0']
        self.random.shuffle(rows)
        names = ", ".join(f"{label}: {x}" for label, x, _ in labelled)
        return f"{text}_ ~ {{{', '.join(rows)}}}\nlet {text} = {{{names}}}[{text}_]"

    def _listed(self, text):
        outcomes = [literal(self.pick([0, 1, 2, 3, 4, -1, HALF])) for _ in range(self.pick([2, 3, 3, 4]))]
        moving = self.often(0.12)
        if moving:
            self.moves = True
            shift = self.pick(self.fixed + self.counts)
            outcomes = [strict("{} + {}", operator.add, shift, x) if self.often(0.7) else x for x in outcomes]
        pairs = list(zip(outcomes, self._shares(len(outcomes)), strict=True))
        law = laws.listed(pairs)
        return (law, None, None) if moving else (naive.remembered(law), None, self._disguise(text, pairs))

    def _table(self, text):
        parameter, width = self.unknowns[0], self.pick([2, 3, 3, 4, 5])
        if parameter.ends:
            return self._listed(text)
        size = self.pick([2, 4, 6, 12])
        tallies = {value: Counter(self.random.choices(range(width), k=size)) for value in parameter.values}
        rows = {value: {x: Fraction(tally[x], size) for x in range(width)} for value, tally in tallies.items()}

        def table(values, outcomes):
            cells = [["p", *outcomes], *([value, *(rows[value].get(x, 0) for x in outcomes)] for value in values)]
            return "table" + "".join("\n    " + " ".join(map(str, row)) for row in cells)

        law = Expr(table(rows, range(width)), lambda env: rows[env["p"]], frozenset("p"))
        return law, None, f"{text} ~ " + table(reversed(rows), self.random.sample(range(width + 1), width + 1))

    def _named(self, _):
        lendable = [x for x in self.observables if x.lendable]
        match self.random.randrange(8):
            case 0:
                return laws.bernoulli(self.chance()), None, None
            case 1:
                return laws.uniform(literal(self.pick([0, 1, -1])), self.count()), None, None
            case 2:
                return laws.hypergeometric(literal(self.pick([3, 4])), self.count(), self.count()), None, None
            case 3 | 4 if lendable:
                source = self.pick(lendable)
                event = self.condition(0, source.numbers + self.pick(self.observables).numbers * self.often(0.3))
                return laws.given(source.whole, event), None if source.whole in source.numbers else self._tuple, None
            case 5:
                return laws.mixture(self.chance(), self._single(), self._single()), self._tuple, None
            case 6 if lendable:
                coin = self.condition(0, self.pick(lendable).numbers)
                return laws.bernoulli(naive.branch(coin, self.chance(), self.chance())), None, None
        return laws.binomial(self.count(), self.chance()), None, None

    def _tuple(self, whole):
        return Observable(whole, self.summaries(whole))

    def _sample(self, _):
        match self.random.randrange(8):
            case 0:
                law = laws.multinomial(self.count(2), *self._shares(3))
            case 1:
                law = laws.subsets(literal(self.pick([3, 4])), self.count())
            case 2 | 3:
                law = laws.iid(self._single(), self.count())
            case 4:
                law = laws.sequential(self._single(), self._rule(ending=True))
            case _:
                law = laws.sequential(
                    self._single(), self._rule(ending=False), self.pick([self.count(), self.count(5)])
                )
        return law if law.randoms else naive.remembered(law), self._tuple, None

    def _forked(self, text):
        """An `if` between distributions. Two ways to draw a tuple may give the same outcome."""

        def of_a_tuple():
            if self.often(0.7):
                return self._sample(text)[0]
            # A pair that is written out could be an interval, so `in` would refuse it.
            paths = [literal(tuple(self.random.choices([0, 1], k=self.pick([1, 3])))) for _ in range(3)]
            return laws.listed(list(zip(paths, self._shares(3), strict=True)))

        if self.often(0.5):
            return self._branching(of_a_tuple), self._tuple, None
        return self._branching(self._distribution), None, None

    def _rare(self, text):
        """A countable distribution, read through a finite head."""
        cap = self.pick([1, 2, 3])
        if self.often(0.3):
            rate = self.chance()
            self.say(f"{text}_all ~ poisson({rate})")
            return laws.truncated_poisson(f"{text}_all", rate, cap), None, None

        def views(whole):
            head = replace(whole, text=f"min({whole}, {cap})")
            events = [compare(whole, relation, literal(cap - 1)) for relation in ("==", ">")]
            return Observable(head, [head, head, *events], lendable=False)

        return laws.negative_binomial_head(self.pick([1, 1, 2]), self.chance(), cap), views, None

    def _declare_function(self):
        x = self.local(self.pick("xk"))
        body = self.quantity(1, [x, x, *self.fixed]) if self.often(0.5) else self.number(2, [x, x, *self.fixed])
        self.functions.append(self.function("f", x, body))

    def named(self, value):
        """Sometimes through a `let`."""
        if self.often(0.85) or not value.reads <= {x.name for x in self.unknowns}:
            return value
        text = self.fresh("T")
        self.say(f"let {text} = {value}")
        return replace(value, text=text)

    def number(self, depth, atoms):
        if depth <= 0 or self.often(0.2):
            return self.pick(atoms) if atoms and self.often(0.8) else literal(self.pick(NUMBERS))
        a, b = self.number(depth - 1, atoms), self.number(depth - 1, atoms)
        match self.random.randrange(22):
            case 0 | 1 | 2:
                return strict("({} + {})", operator.add, a, b)
            case 3 | 4:
                return strict("({} - {})", operator.sub, a, b)
            case 5 | 6 | 7:
                return strict("({}*{})", operator.mul, a, b)
            case 8:
                return strict("({}/{})", naive.divide, a, b)
            case 9:
                return strict("({}^{})", naive.power, a, literal(self.pick([2, 2, 2, 3, 0, -1])))
            case 10:
                return strict("abs({} - {})", lambda x, y: abs(x - y), a, b)
            case 11:
                return strict(*self.pick([("min({}, {})", min), ("max({}, {})", max)]), a, b)
            case 12:
                whole = [("floor(2*{})", lambda x: math.floor(2 * x)), ("ceil({})", math.ceil), ("(-{})", operator.neg)]
                return strict(*self.pick(whole), a)
            case 13:
                modulus = b if self.often(0.1) else literal(self.pick([2, 2, 3, HALF, -2]))
                return strict("mod({}, {})", lambda x, m: x - m * math.floor(naive.divide(x, m)), a, modulus)
            case 14 | 15:
                return naive.branch(self.condition(depth - 1, atoms), a, b)
            case 16 if self.functions:
                return strict("{}({})", lambda f, x: f(x), self.pick(self.functions), a)
            case 17 | 19:
                return self._comprehension(depth, atoms)
            case 20 if settable := self._settable(a):
                return self.with_settings(a, settable, settable)
            case 18:
                table = {key: self.pick(NUMBERS) for key in range(-1, 4)}
                text = "{{" + ", ".join(f"{key}: {written(x)}" for key, x in table.items()) + "}}[floor({})]"
                lookup = strict(text, lambda x: naive.entry(table, math.floor(x)), a)
                ways = strict("choose(3, floor({}))", lambda x: naive.choose(3, math.floor(x)), a)
                return self.pick([lookup, ways])
        return self.condition(depth - 1, atoms)

    def _comprehension(self, depth, atoms):
        k = self.local(self.pick("kix"))
        end = self.pick([literal(2), *(x for x in self.counts if x in atoms)])
        over = strict("{{0..{}}}", lambda n: range(n + 1), end)
        inner = [k, k, *(x for x in atoms if not mentions(x, k.text))]
        word, fold = self.pick([("sum", sum), ("sum", sum), ("product", math.prod), ("max", _extreme(max))])
        tests = [self.condition(0, inner)] * self.often(0.2)
        hides_local = any(mentions(x, k.text) for x in atoms)
        k, body, *tests = self.hiding(k, self.number(depth - 1, inner), *tests)
        return marked(naive.comprehension(word, fold, k, body, over, *tests), *["shadowing"] * hides_local)

    def condition(self, depth, atoms):
        a, b = self.number(depth, atoms), self.number(depth - 1, atoms if self.often(0.4) else [])
        match self.random.randrange(10):
            case 0 | 1 if depth > 0:
                join = self.pick([naive.both, naive.either])
                return join(self.condition(depth - 1, atoms), self.condition(depth - 1, atoms))
            case 2 if depth > 0:
                return naive.negation(self.condition(depth - 1, atoms))
            case 3:
                return self.pick(
                    [
                        strict("({} in {{0, 2, 1/2}})", lambda x: x in (0, 2, HALF), a),
                        strict("({} in (0, 1])", lambda x: 0 < x <= 1, a),
                        strict("({} not in {{1..2}})", lambda x: x not in (1, 2), a),
                        strict("(0 <= {} < 2)", lambda x: 0 <= x < 2, a),
                    ]
                )
        return compare(a, self.pick(list(RELATIONS)), b)

    def quantity(self, depth, fixed):
        """An expectation, perhaps conditional and perhaps at given values."""
        atoms = [
            self.pick(x.numbers) for x in self.random.sample(self.observables, self.pick([1, 1, 2])) for _ in "abc"
        ]
        atoms += [self.pick(fixed) for _ in range(self.pick([0, 0, 1, 2]))]
        word = self.pick(["P", "P", "E", "E", "Var"])
        value = self.condition(depth, atoms) if word == "P" else self.number(depth + self.often(0.5), atoms)
        if self.often(0.1):
            value = compare(value, "<=", self.quantity(0, fixed))
        given = self.condition(0, atoms) if self.often(0.15) else None
        # A condition such as p == 1/2 is refused, as a mistake for a setting.
        found = naive.expectation(word, self.named(value), given if given and given.randoms else None)
        if self.often(0.03):
            value = strict("0 + {}", lambda x: x, self.number(1, fixed))
            return naive.setting(self.named(found), {self.pick(self.unknowns): value})
        if self.often(0.3):
            return self.with_settings(found, self._settable(found) or self.unknowns, self.unknowns)
        return self.named(found)


def _extreme(function):
    def fold(values):
        naive.defined(values)
        return function(values)

    return fold


def mentions(expr, word):
    return word in "".join(c if c.isalnum() else " " for c in expr.text).split()
