"""Facts that hold at each possible outcome, within events or everywhere, and their expectations."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, combinations, combinations_with_replacement, islice, permutations
from math import prod
from typing import Protocol

from lpsym.engine.arguments.search.candidates import (
    by_definition,
    degree_of,
    distinct,
    is_indicator,
    monic,
    monomials_of,
    points_of,
    square_bases,
)
from lpsym.engine.arguments.search.shapes import Function, by_shape
from lpsym.engine.arguments.search.situations import Average, Situation, free_symbols
from lpsym.engine.arguments.search.squares import (
    completed_under,
    discriminant,
    square_root,
)
from lpsym.engine.arguments.search.steps import (
    Step,
    added,
    averaged,
    event,
    known,
    multiplied,
    squared,
    summed,
    where,
)
from lpsym.kernel.arbitrary.means import as_conditional, is_known, powers_in
from lpsym.kernel.arbitrary.theorems import DEDUCTIONS
from lpsym.kernel.bernstein import Signs
from lpsym.kernel.errors import Beyond
from lpsym.kernel.formulas import Formula, Number, Symbol, over, slope, symbols_of, whole_power
from lpsym.kernel.quantities import (
    REALS,
    Draw,
    Mean,
    Opaque,
    drawn_by,
    draws_in,
    draws_of,
    indicator,
    is_plain_number,
    moved,
    renaming,
    replaced,
    symbol_of,
    terms_in,
    tidy,
)
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO

Cell = tuple[tuple[Number, Signs], ...]
"""The signs of some quantities."""
_FEW_CELLS, _MOST_CELLS, _MOST_PAIRS = 9, 64, 60


class Surroundings(Protocol):
    """What is known where the expectation stands."""

    situation: Situation
    effort: int
    facts: list[Step]
    symbols: list[Symbol]
    draws: frozenset[Draw]

    @property
    def refute(self) -> Callable[[Situation, int], Step | None]: ...

    @property
    def met(self) -> list[tuple[str, Number, object]]: ...

    @property
    def points(self) -> dict[Function, list[Number]]: ...

    def given_statistics(self, situation: Situation, symbols: Sequence[Symbol]) -> list[Averaging]: ...


class Averaging:
    """The expectations, taken in one way, of facts that hold at each possible outcome."""

    def __init__(self, fixed: Surroundings, average: Average, bodies: Sequence[Number]) -> None:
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
        terms = terms_in(x, list(images))
        return tidy(sum((c * prod(images[each] for each in symbols_of(m)) for c, m in terms), 0))

    @cached_property
    def quantities(self) -> list[Number]:
        """Those whose squares the statement has."""
        powers = [(x, n) for kind, x, n in self.met if kind == "power" and isinstance(n, int)]
        found = [whole_power(x, max(1, n // 2)) for x, n in powers]
        found += [x for x in map(square_root, self.bodies) if x is not None]
        found += [x.value for x in self.symbols if isinstance(x, Opaque) and x.kind in ("abs", "sqrt") and self.effort]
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
            pairs = islice(combinations(square_bases(bases), 2), _MOST_PAIRS)
            bases += [x + sign * y for x, y in pairs for sign in (1, -1)]
        self.fixed_bases += [x for x in bases if not self._is_random(x)]
        return [squared(known(x)) for x in square_bases(bases) if self._is_random(x)]

    @cached_property
    def points(self) -> dict[Function, list[Number]]:
        symbols = [x for x in self.symbols if self.effort > 1 or not _is_inverse_of_chance(x)]
        found = points_of(self.inner, symbols, self.met)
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
            pairs += [(a, b) for a in function.anchors for b in points]
            if self.effort or isinstance(function.name, int):
                pairs += [(a, self.mean(a, condition)) for a in points for condition in self.conditions]
            for a, b in dict.fromkeys(pairs):
                yield from by_shape(self.inner, "support", function, a, b) if self._is_random(a - b) else ()

    def differences(self, situation: Situation, cell: Cell) -> Iterator[Step]:
        """Of monotone functions: between two points, and between a point and its threshold in the cell."""
        for function, points in self.points.items():
            pairs = [*combinations([*points, *function.anchors], 2)] if function.name != 2 else []
            for x, _ in cell:
                lead = next(symbol for symbol in symbols_of(x) if self._is_random(symbol.value))
                own = [lead.value] if isinstance(function.name, int) and (function.name > 2 or self.effort) else []
                for a in (*points, *own):
                    rate = over(slope(a, lead), slope(x, lead)) if slope(x, lead) != 0 else 0
                    pairs += [(a, b)] if is_plain_number(rate) and not self._is_random(b := a - rate * x) else []
            for a, b in dict.fromkeys(pairs):
                yield from by_shape(situation, "monotone", function, a, b) if self._is_random(a - b) else ()

    @cached_property
    def partitions(self) -> list[list[tuple[Number, Signs]]]:
        """For each quantity whose sign matters, the sets of signs that are told apart."""
        kinds: dict[Number, set[str]] = {}
        for symbol in self.symbols:
            if isinstance(symbol, Opaque) and is_indicator(symbol):
                kinds.setdefault(symbol.arguments[0], set()).add("zero" if symbol.kind == "zero" else "positive")
            elif _is_inverse_of_chance(symbol) and symbol_of(symbol.arguments[0]) not in self.average.law:
                kinds.setdefault(symbol.arguments[0], set()).add("zero")
        found = []
        for x, own in kinds.items():
            stated = {indicator(y, s) for kind, y, s in self.met if kind == "condition" and monic(y) in (x, -x)}  # type: ignore[arg-type]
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
        return (*cell, part), self._why_empty(inner, part[0]) or inner

    def _why_empty(self, situation: Situation, newest: Number) -> Step | None:
        random = [step for step in situation.facts if self._is_random(step.quantity)]
        others = free_symbols(y for step in random for y in _parts_of(step.quantity, newest))
        names = [x.name for x in (*others, *symbols_of(newest)) if isinstance(x, Opaque)]
        if any(
            _is_unconstrained(x, newest) and names.count(x.name) == 1
            for x in symbols_of(newest)
            if isinstance(x, Opaque)
        ):
            return None
        symbols = set(free_symbols(step.quantity for step in random))
        facts = [step for step in situation.facts if step in random or symbols >= set(symbols_of(step.quantity))]
        is_simple = all(degree_of(step) < 2 for step in random) and not any(map(_has_properties, symbols))
        key = (
            tuple((step.quantity, step.signs) for step in facts),
            -1 if is_simple or not self.effort else min(self.effort, 2),
        )
        if key not in self.setting.empty_cells:
            local = Situation(self.setting, facts)
            local.is_in_a_cell = True
            self.setting.empty_cells[key] = self.fixed.refute(local, key[1])
        return self.setting.empty_cells[key]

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
            (factors,) = monomials_of(body)
            for extra in ((), *((x,) for x in chances)):
                whole = (*factors, *extra)
                found |= {_counted(part) for size in range(len(whole) + 1) for part in combinations(whole, size)}
        return found

    def is_relevant(self, step: Step) -> bool:
        """Whether each of its terms divides an integrand, or there is effort to spare."""
        for monomial in monomials_of(step.quantity):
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
        yield from (event(*part) for partition in self.partitions for part in partition)
        for cell, state, with_products in self.cells():
            if isinstance(state, Step):
                empty = _within(cell, state)
                yield from (multiplied(empty, known(x)) for x in self.plain_bodies)
                yield from (multiplied(empty, known(x.value)) for x in self.symbols if is_indicator(x))
                continue
            yield _within(cell, known(1))
            if (
                self.plain_bodies[1:]
                or self.effort > 1
                or any(getattr(x, "kind", "") == "chance" for x in self.symbols)
            ):
                yield from (_within(cell, step) for step in self.at_an_outcome(state, cell, with_products))
        for cell in self._other_cells() if self.effort else ():
            inside = self.at_an_outcome(self.inner.given(known(*cell[0])), cell, with_products=False)
            yield from (_within(cell, step) for step in (known(1), *inside))

    def _other_cells(self) -> Iterator[Cell]:
        """Where an absolute value is its argument, and where the outcome is not one that has a name."""
        for symbol in self.symbols if not self.partitions else ():
            if isinstance(symbol, Opaque) and symbol.kind == "abs":
                yield from (((symbol.arguments[0], part),) for part in (NONNEGATIVE, NEGATIVE))
        for chance in self.average.law if not self.average.given else ():
            for outcome in self.fixed.symbols:
                if is_at_an_outcome(outcome, chance) and not self._is_random(outcome.value):
                    yield ((drawn_by(chance).value - outcome.arguments[0], NONZERO),)

    def alike_differences(self) -> Iterator[Step]:
        """Between two independent draws, functions that are monotone in one quantity change together or oppositely."""
        law, calculus = self.average.law, self.setting.calculus
        if self.average.given or "independence" not in calculus.rules or not self.effort:
            return
        copies = renaming(sorted(self.draws), self.draws | self.fixed.draws)
        for a in dict.fromkeys(a for points in self.points.values() for a in points if self._is_random(a)):
            functions = [f for f, points in self.points.items() if a in points and not isinstance(f.name, int)]
            apart, sides = a - (b := replaced(a, copies)), []
            for part in (NONNEGATIVE, NEGATIVE):
                inner = self.inner.given(known(apart, part))
                changes = [step for f in functions for step in by_shape(inner, "monotone", f, a, b)]
                pairs = combinations([known(apart, part), *changes], 2)
                sides.append([where(apart, part, multiplied(*pair)) for pair in pairs])
            for halves in zip(*sides, strict=False):
                yield averaged(calculus, law + moved(law, copies), (), added(*halves))

    def steps(self) -> Iterator[Step]:
        calculus, (law, given) = self.setting.calculus, self.average
        found = self.setting.spend(chain(self.at_an_outcome(self.inner, (), True), self.in_cells()))
        if not self.setting.allows(*DEDUCTIONS):
            yield from (averaged(calculus, law, given, step) for step in found if step.signs == ZERO)
            return
        yield from self.alike_differences()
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
        ways = self.fixed.given_statistics(self.inner, symbols)
        return [step for averaging in ways for step in averaging.steps() if self._is_random(step.quantity)]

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


def is_at_an_outcome(symbol: Symbol, chance: Opaque) -> bool:
    """Whether it is the same chance, of some outcome."""
    same = ("chance", chance.name, chance.values[1:])
    return isinstance(symbol, Opaque) and (symbol.kind, symbol.name, symbol.values[1:]) == same


def _is_inverse_of_chance(symbol: Symbol) -> bool:
    is_inverse = isinstance(symbol, Opaque) and symbol.kind == "inverse"
    return is_inverse and getattr(symbol_of(symbol.arguments[0]), "kind", "") == "chance"


def _has_properties(symbol: Symbol) -> bool:
    """Whether more is known of it than its bounds."""
    if isinstance(symbol, Mean):
        return bool(symbol.given)
    return any(draws_of(x) and not isinstance(symbol_of(x), Draw) for x in symbol.arguments)


def _parts_of(x: Number, newest: Number) -> list[Number]:
    """All of an earlier fact, and the arguments in the newest."""
    return [y for symbol in symbols_of(x) for y in symbol.arguments] if monic(x) in (newest, -newest) else [x]


def _is_unconstrained(symbol: Opaque, x: Number) -> bool:
    """Whether x can be given any value through this symbol."""
    return symbol.kind == "value" and symbol.domain == REALS and not isinstance(slope(x, symbol), Formula)


def _rests_on(proof: object, others: Sequence[object]) -> bool:
    return proof in others or (isinstance(proof, list) and any(_rests_on(part, others) for part in proof))


def _counted(symbols: Sequence[Symbol]) -> frozenset[tuple[Symbol, int]]:
    return frozenset((symbol, symbols.count(symbol)) for symbol in symbols)


def _within(cell: Cell, step: Step) -> Step:
    for part in reversed(cell):
        step = where(*part, step)
    return step
