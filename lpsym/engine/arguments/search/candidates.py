"""The facts that a deduction is put together from. With more effort there are more of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations, combinations_with_replacement, islice, permutations
from math import prod

from lpsym.engine.arguments.search.shapes import Function, applications, by_shape
from lpsym.engine.arguments.search.situations import Average, Situation, free_symbols, split_over
from lpsym.engine.arguments.search.squares import completed, completed_under, discriminant, primitive, square_root
from lpsym.engine.arguments.search.steps import (
    Step,
    absolute,
    averaged,
    bounds_of,
    event,
    known,
    multiplied,
    root,
    squared,
    summed,
    upright,
    where,
)
from lpsym.kernel.bernstein import ANY_SIGN, Signs
from lpsym.kernel.errors import Beyond
from lpsym.kernel.formulas import Formula, Number, Symbol, over, slope, symbols_of, whole_power
from lpsym.kernel.means import as_conditional, is_known, powers_in
from lpsym.kernel.quantities import (
    Mean,
    Opaque,
    drawn_by,
    draws_in,
    draws_of,
    indicator,
    is_plain_number,
    replaced,
    tidy,
)
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from lpsym.kernel.theorems import DEDUCTIONS

Cell = tuple[tuple[Number, Signs], ...]
"""The signs of some quantities."""
Refuter = Callable[[Situation, int], Step | None]
_FEW_CELLS, _MOST_CELLS, _MOST_PAIRS, _MOST_PRODUCTS = 9, 64, 60, 1500


def is_indicator(symbol: Symbol) -> bool:
    return isinstance(symbol, Opaque) and symbol.kind in ("positive", "zero")


def is_at_an_outcome(symbol: Symbol, chance: Opaque) -> bool:
    """Whether it is the same chance, of some outcome."""
    same = ("chance", chance.name, chance.values[1:])
    return isinstance(symbol, Opaque) and (symbol.kind, symbol.name, symbol.values[1:]) == same


def distinct(steps: Iterable[Step]) -> list[Step]:
    """Those that say something, with no quantity twice."""
    found: dict[Number, Step] = {}
    for step in map(upright, steps):
        step = squared(step) if step.signs == NONZERO else step
        if step.signs != ANY_SIGN and (step.quantity != 0 or step.is_absurd):
            key = _monic(step.quantity)
            if key not in found or not found[key].signs <= step.signs:
                found[key] = step
    return list(found.values())


def _monic(x: Number) -> Number:
    return over(x, abs(x.top.leading_coefficient())) if isinstance(x, Formula) else (x > 0) - (x < 0)


def _bases(numbers: Iterable[Number]) -> list[Number]:
    found = (primitive(tidy(x)) for x in numbers)
    return list(dict.fromkeys(x for x in found if isinstance(x, Formula)))


def by_definition(situation: Situation, symbols: Sequence[Symbol]) -> Iterator[Step]:
    for symbol in symbols:
        if not is_indicator(symbol):
            yield from bounds_of(symbol)
        if isinstance(symbol, Opaque) and symbol.kind == "abs":
            yield from (absolute(known(sign * symbol.arguments[0])) for sign in (1, -1))
        if isinstance(symbol, Opaque) and symbol.kind in ("sqrt", "inverse"):
            yield situation.signed(symbol.value)
            yield from [root(situation.signed(symbol.arguments[0]))] if symbol.kind == "sqrt" else []


class Fixed:
    """The facts about quantities whose draws are fixed."""

    def __init__(self, situation: Situation, effort: int, refute: Refuter) -> None:
        self.situation, self.effort, self.refute = situation, effort, refute
        self.facts = distinct([*situation.facts, *map(situation.rewritten, situation.facts)])
        self.symbols = free_symbols(step.quantity for step in self.facts)
        self.draws = draws_of(*(step.quantity for step in self.facts))

    @cached_property
    def met(self) -> list[tuple[str, Number, object]]:
        return [each for each in self.situation.setting.met if draws_of(each[1]) <= self.draws]

    @cached_property
    def points(self) -> dict[Function, list[Number]]:
        return _points(self.situation, self.symbols, self.met)

    @cached_property
    def averages(self) -> list[Averaging]:
        if not self.situation.setting.allows(*DEDUCTIONS):
            return []
        found = [each for each in map(self.situation.average_of, self.symbols) if each]
        ways = dict.fromkeys(average for average, _ in found)
        for way in list(ways):
            # A chance that is a factor of the integrand might as well have been the law.
            bodies = [body for average, body in found if average == way]
            for x in (
                x for x in free_symbols(bodies) if isinstance(x, Opaque) and x.kind == "chance" and not way.given
            ):
                if len(way.law) == 1 and x.values[0] == way.law[0].values[0] and not draws_of(*x.arguments[1:]):
                    ways[Average((x,))] = None
        return [
            Averaging(
                self, way, [x for own, x in found if draws_in(own.law) <= draws_in(way.law) and own.given == way.given]
            )
            for way in ways
        ]

    @cached_property
    def linear(self) -> list[Step]:
        situation, found = self.situation, [known(1), *self.facts]
        found += by_definition(situation, self.symbols)
        found += (step for symbol in self.symbols if is_indicator(symbol) for step in self._of_indicator(symbol))
        bases = [x for kind, x, n in self.met if kind == "power"]
        bases += [x for step in self.facts if not is_plain_number(step.quantity) for x in completed(step.quantity)]
        for averaging in self.averages:
            found += averaging.steps()
            bases += averaging.fixed_bases
        found += (squared(situation.signed(x)) for x in _bases(bases))
        for function, points in self.points.items():
            for a, b in permutations([*points, *function.anchors], 2):
                found += by_shape(situation, "monotone", function, a, b)
                if situation.setting.allows("jensen") and function.name != 2:
                    found += by_shape(situation, "support", function, a, b)
        return distinct(found)

    def _of_indicator(self, symbol: Symbol) -> Iterator[Step]:
        x = symbol.arguments[0]
        for possible in (NEGATIVE, ZERO, POSITIVE):
            yield from (event(x, possible), where(x, possible, known(x, possible)))

    def nonlinear(self) -> list[Step]:
        """Discriminants, and products in which one factor is short."""
        found = [step for averaging in self.averages for step in averaging.discriminants()]
        rows = {monomial for step in (*self.facts, *found) for monomial in _monomials(step.quantity)}
        symbols = {symbol for step in (*self.facts, *found) for symbol in symbols_of(step.quantity)}
        usable = [x for x in self.linear if isinstance(x.quantity, Formula) and symbols >= set(x.quantity.symbols)]
        usable = sorted(usable, key=lambda step: (step not in self.facts, len(_monomials(step.quantity))))
        most = max(map(len, rows), default=0) + (self.effort > 2)
        products = (
            multiplied(first, second)
            for n, second in enumerate(usable + (found if self.effort > 2 else []))
            for first in usable[: n + 1]
            if _degree(first) + _degree(second) <= max(most, 2)
        )
        return distinct([*found, *islice(products, _MOST_PRODUCTS)])


def _monomials(x: Number) -> list[tuple[Symbol, ...]]:
    """Each as its arbitrary symbols, with repeats."""
    if not isinstance(x, Formula):
        return [()]
    kept = [not is_plain_number(symbol.value) or not symbol.variables for symbol in x.symbols]
    return [
        tuple(symbol for symbol, is_kept, n in zip(x.symbols, kept, exponents, strict=True) for _ in range(n * is_kept))
        for exponents in x.top.monoms()
    ]


def _degree(step: Step) -> int:
    return max(map(len, _monomials(step.quantity)))


def _points(
    situation: Situation, symbols: Sequence[Symbol], met: Iterable[tuple[str, Number, object]]
) -> dict[Function, list[Number]]:
    """The arguments of each function that has a shape."""
    found: dict[Function, dict[Number, None]] = {}
    own = [(Function(n if isinstance(n, int) else kind), x) for kind, x, n in met if kind in ("power", "exp")]
    for function, x in (*applications(situation, symbols), *own):
        if function.name not in (0, 1):
            found.setdefault(function, {})[x] = None
    return {function: list(points) for function, points in found.items()}


class Averaging:
    """The expectations, taken in one way, of facts that hold at each possible outcome."""

    def __init__(self, fixed: Fixed, average: Average, bodies: Sequence[Number]) -> None:
        self.fixed, self.average, self.effort = fixed, average, fixed.effort
        self.setting, self.draws = fixed.situation.setting, draws_in(average.law)
        self.inner = fixed.situation.inner(average.law)
        self.own = [step for step in self.inner.facts if self._is_random(step.quantity)]
        self.bodies, self.conditions = list(bodies), list[tuple[Number, ...]]()
        notions = (own for notion in self.setting.theory.notions for own in notion.within(average.law))
        self.conditions += [notion.first for notion in notions if notion.kind == "complete"]
        for body in self.bodies:
            for symbol in free_symbols([body]):
                if (found := as_conditional(symbol, average.law)) and found[2] == average.law:
                    self.conditions.append(found[0])
                    self.bodies += [found[1]] if found[1] not in self.bodies else []
        # The finest come first.
        self.conditions = sorted(dict.fromkeys([*self.conditions, ()]), key=self._fineness)
        self.symbols = [x for x in free_symbols(self.bodies) if self._is_random(x.value)]
        self.fixed_bases: list[Number] = []

    def _fineness(self, condition: Sequence[Number]) -> int:
        return -sum(all(is_known(x, condition, self.draws) for x in other) for other in [*self.conditions, ()])

    def _is_random(self, x: Number) -> bool:
        return not self.draws.isdisjoint(draws_of(x))

    def mean(self, x: Number, condition: Sequence[Number] = ()) -> Number:
        return self.setting.calculus.mean(x, self.average.law, (*self.average.given, *condition))

    @cached_property
    def met(self) -> list[tuple[str, Number, object]]:
        """What the statement has evaluated at some draws, for these."""
        found = []
        for kind, x, detail in self.setting.met:
            theirs = sorted(draws_of(x))
            choices = (
                own for own in permutations(sorted(self.draws), len(theirs))
                if [each.experiment for each in own] == [each.experiment for each in theirs]
            )  # fmt: skip
            for own in islice(choices, 2) if theirs else ():
                y = replaced(x, {old: new.value for old, new in zip(theirs, own, strict=True)})
                found.append((kind, y, detail))
        return list(dict.fromkeys(found))

    def lifted(self, x: Number) -> Number:
        """A quantity that x may be an expectation of."""
        images = {}
        for symbol in symbols_of(x):
            found = self.fixed.situation.average_of(symbol)
            if found and set(found[0].law) <= set(self.average.law) and found[0].given == self.average.given:
                images[symbol] = found[1]
            elif (inner := as_conditional(symbol, self.average.law)) and inner[2] == self.average.law:
                images[symbol] = inner[1]
        if isinstance(x, Formula) and set(symbols_of(x.denominator)) & images.keys():
            return x
        terms = split_over(x, list(images))
        return tidy(sum((c * prod(images[each] for each in symbols_of(m)) for c, m in terms), 0))

    @cached_property
    def quantities(self) -> list[Number]:
        """Those whose squares the statement has."""
        powers = [(x, n) for kind, x, n in self.met if kind == "power" and isinstance(n, int)]
        found = [whole_power(x, max(1, n // 2)) for x, n in powers]
        found += [x for x in map(square_root, self.bodies) if x is not None]
        found += [self.lifted(x) for kind, x, _ in self.fixed.met if kind == "power"]
        return [x for x in dict.fromkeys(map(tidy, found)) if self._is_random(x)]

    def centred(self, x: Number) -> list[Number]:
        means = [x, *(self.mean(x, condition) for condition in self.conditions)]
        return [x, *(a - b for a, b in combinations(means, 2))]

    @cached_property
    def squares(self) -> list[Step]:
        if not self.setting.allows("monotonicity", "cauchy_schwarz", "markov", "completeness"):
            return []
        bases = [y for x in self.quantities for y in self.centred(x)]
        bases += [self.mean(x, condition) for x in self.quantities for condition in self.conditions]
        for step in self.fixed.facts:
            for conditions in (self.conditions, []):
                bases += completed_under(self.fixed.situation, step.quantity, self.average, conditions)
        if self.effort > 1:
            pairs = islice(combinations(_bases(bases), 2), _MOST_PAIRS)
            bases += [x + sign * y for x, y in pairs for sign in (1, -1)]
        self.fixed_bases += [x for x in bases if not self._is_random(x)]
        return [squared(known(x)) for x in _bases(bases) if self._is_random(x)]

    @cached_property
    def points(self) -> dict[Function, list[Number]]:
        found = _points(self.inner, self.symbols, self.met)
        for function, points in self.fixed.points.items():
            found[function] = list(dict.fromkeys([*found.get(function, ()), *points]))
        return found

    def supporting_lines(self) -> Iterator[Step]:
        """Of squares only where a step asks for Jensen's inequality."""
        for function, points in self.points.items() if self.setting.allows("jensen") else ():
            if function.name == 2 and self.squares:
                continue
            pairs = [(self.lifted(b), b) for b in points]
            pairs += [(a, b) for a in points for b in (*points, *function.anchors)]
            if self.effort or isinstance(function.name, int):
                pairs += [(a, self.mean(a, condition)) for a in points for condition in self.conditions]
            for a, b in dict.fromkeys(pairs):
                yield from by_shape(self.inner, "support", function, a, b) if self._is_random(a) else ()

    def differences(self, situation: Situation, cell: Cell) -> Iterator[Step]:
        """Of monotone functions: between two points, and between a point and its threshold in the cell."""
        for function, points in self.points.items():
            pairs = [*combinations([*points, *function.anchors], 2)] if function.name != 2 else []
            for x, _ in cell:
                lead = next(symbol for symbol in symbols_of(x) if self._is_random(symbol.value))
                own = [lead.value] if isinstance(function.name, int) and function.name > 2 else []
                for a in (*points, *own):
                    rate = over(slope(a, lead), slope(x, lead)) if slope(x, lead) != 0 else 0
                    pairs += [(a, b)] if is_plain_number(rate) and not self._is_random(b := a - rate * x) else []
            for a, b in dict.fromkeys(pairs):
                yield from by_shape(situation, "monotone", function, a, b) if self._is_random(a - b) else ()

    @cached_property
    def partitions(self) -> list[list[tuple[Number, Signs]]]:
        """For each quantity whose sign matters, the sets of signs that are told apart."""
        if not self.setting.allows("monotonicity", "markov", "jensen", "completeness", "cauchy_schwarz"):
            return []
        kinds: dict[Number, set[str]] = {}
        for symbol in self.symbols:
            if isinstance(symbol, Opaque) and (is_indicator(symbol) or (symbol.kind == "abs" and self.effort > 1)):
                kinds.setdefault(symbol.arguments[0], set()).add("zero" if symbol.kind == "zero" else "positive")
        for outcome in self.fixed.symbols if self.effort and not self.average.given else ():
            for chance in self.average.law:
                if is_at_an_outcome(outcome, chance) and not self._is_random(outcome.value):
                    kinds[drawn_by(chance).value - outcome.arguments[0]] = {"zero"}
        found = []
        for x, own in kinds.items():
            stated = {indicator(y, s) for kind, y, s in self.met if kind == "condition" and _monic(y) in (x, -x)}  # type: ignore[arg-type]
            if own == {"zero"}:
                parts = [ZERO, NONZERO]
            elif own == {"positive"}:
                parts = [POSITIVE, NONPOSITIVE]
            elif stated and stated <= {indicator(x, NONNEGATIVE), indicator(x, NEGATIVE)}:
                parts = [NONNEGATIVE, NEGATIVE]
            else:
                parts = [POSITIVE, ZERO, NEGATIVE]
            found.append([(x, part) for part in parts])
        return found

    def cells(self) -> Iterator[tuple[Cell, Situation | Step, bool]]:
        """Each with what is known in it or why it is empty, and whether it is worth products of facts."""
        count = prod(map(len, self.partitions))
        if count > _FEW_CELLS:
            yield from ((*self._entered((), self.inner, x), True) for each in self.partitions for x in each)
        if self.partitions and count <= (_MOST_CELLS if self.effort else _FEW_CELLS):
            pending: list[tuple[Cell, Situation | Step]] = [((), self.inner)]
            for cell, state in pending:
                if len(cell) == len(self.partitions) or isinstance(state, Step):
                    yield cell, state, count <= _FEW_CELLS
                else:
                    pending += (self._entered(cell, state, x) for x in self.partitions[len(cell)])

    def _entered(self, cell: Cell, situation: Situation, part: tuple[Number, Signs]) -> tuple[Cell, Situation | Step]:
        inner = situation.given(known(*part))
        absurdity = self.fixed.refute(inner, self.effort - 1) if self.effort else None
        return (*cell, part), absurdity or inner

    @cached_property
    def plain_bodies(self) -> list[Number]:
        """Without their indicators."""
        ones: dict[Symbol, Number] = {symbol: 1 for symbol in self.symbols if is_indicator(symbol)}
        stripped = (prod(x for x in powers_in(body) if symbols_of(x)[0] not in ones) for body in self.bodies)
        return list(dict.fromkeys([1, *stripped]))

    @cached_property
    def _divisors(self) -> set[frozenset[tuple[Symbol, int]]]:
        chances = [x for x in self.symbols if isinstance(x, Opaque) and x.kind == "chance"]
        found = set()
        for body in self.plain_bodies:
            (factors,) = _monomials(body)
            for extra in ((), *((x,) for x in chances)):
                whole = (*factors, *extra)
                found |= {_counted(part) for size in range(len(whole) + 1) for part in combinations(whole, size)}
        return found

    def is_relevant(self, step: Step) -> bool:
        """Whether each of its terms divides an integrand, or there is effort to spare."""
        for monomial in _monomials(step.quantity):
            part = tuple(x for x in monomial if self._is_random(x.value) and not is_indicator(x))
            if len(part) > (self.effort > 0) + 1 and _counted(part) not in self._divisors:
                return False
        return True

    def at_an_outcome(self, situation: Situation, cell: Cell, with_products: bool) -> list[Step]:
        given = [known(*part) for part in cell]
        simple = distinct([*given, *self.own, *by_definition(situation, self.symbols)])
        simple = distinct([*simple, *self.differences(situation, cell)])
        lines = [] if cell and self.effort < 2 else distinct(self.supporting_lines())
        squares = [step for step in self.squares if not cell or self.is_relevant(step)] if with_products else []
        found = [*simple, *lines, *squares]
        if with_products:
            pairs = [*combinations_with_replacement(simple, 2)]
            pairs += [(x, y) for x in simple for y in squares] if self.effort else []
            found += filter(self.is_relevant, (multiplied(*pair) for pair in pairs))
            found += [multiplied(x, y) for x in simple for y in lines] if self.effort > 1 else []
        for step in [x for x in simple if x.signs == ZERO]:
            found += [multiplied(step, known(x)) for x in self.plain_bodies]
        return distinct([*found, *(map(situation.change, self.plain_bodies) if cell else ())])

    def in_cells(self) -> Iterator[Step]:
        for cell, state, with_products in self.cells():
            if isinstance(state, Step):
                empty = _within(cell, state)
                yield from (multiplied(empty, known(x)) for x in self.plain_bodies)
                yield from (multiplied(empty, known(x.value)) for x in self.symbols if is_indicator(x))
                continue
            yield event(*cell[0]) if len(cell) == 1 else _within(cell, known(1))
            yield from (_within(cell, step) for step in self.at_an_outcome(state, cell, with_products))
        if self.effort > 1 and len(self.partitions) == 1 and self.setting.allows("monotonicity", "markov"):
            yield from self._about_the_other_end()

    def _about_the_other_end(self) -> Iterator[Step]:
        """A bound in terms of two moments is sharp for a distribution on two points (Karlin and Studden, 1966), one of
        which is the threshold. The square about the other is worth having in each cell."""
        for x, part in self.partitions[0]:
            mean = self.mean(x)
            yield where(x, part, squared(known(tidy(mean * x - self.mean(x * x)))))

    def steps(self) -> Iterator[Step]:
        calculus, (law, given) = self.setting.calculus, self.average
        found = [*self.at_an_outcome(self.inner, (), True), *self.in_cells()]
        if self.effort > 1 and not given and self.conditions[1:]:
            found += self._given_statistics()
        for step in found:
            yield averaged(calculus, law, given, step)
            if not given and "change_of_measure" in calculus.rules and self._is_weighted(step):
                with suppress(Beyond):
                    yield summed(calculus, law, step)

    def _given_statistics(self) -> list[Step]:
        """Conditional expectations are facts at an outcome too."""
        if not (symbols := [x for x in self.symbols if isinstance(x, Mean) and x.given]):
            return []
        inner = Fixed(self.inner, 0, self.fixed.refute)
        inner.symbols = list(symbols)
        return [step for averaging in inner.averages for step in averaging.steps() if self._is_random(step.quantity)]

    def _is_weighted(self, step: Step) -> bool:
        """Whether it compares chances, and needs no assumption that the outcome is possible."""
        chances = [x for x in symbols_of(step.quantity) if isinstance(x, Opaque) and x.kind == "chance"]
        return len(chances) > 1 and not _rests_on(step.proof(), [x.proof() for x in self.own])

    def discriminants(self) -> Iterator[Step]:
        if not self.setting.allows("monotonicity", "cauchy_schwarz"):
            return
        events = [indicator(*part) for partition in self.partitions for part in partition[:1]]
        bases = [*self.quantities, *events, *(x.value for x in self.symbols if self.effort > 2 and not is_indicator(x))]
        for y, z in islice(combinations(dict.fromkeys(bases), 2), _MOST_PAIRS // 2):
            yield discriminant(self.fixed.situation, self.average, y, z)
            yield discriminant(self.fixed.situation, self.average, y - self.mean(y), z - self.mean(z))


def _rests_on(proof: object, others: Sequence[object]) -> bool:
    return proof in others or (isinstance(proof, list) and any(_rests_on(part, others) for part in proof))


def _counted(symbols: Sequence[Symbol]) -> frozenset[tuple[Symbol, int]]:
    return frozenset((symbol, symbols.count(symbol)) for symbol in symbols)


def _within(cell: Cell, step: Step) -> Step:
    for part in reversed(cell):
        step = where(*part, step)
    return step
