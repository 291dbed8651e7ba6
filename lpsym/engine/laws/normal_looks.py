"""Group-sequential designs: expressions in normal draws that compare one running total at a time with its boundaries.

The draws get coordinates, each a draw plus a combination of the earlier ones. The expression is evaluated with those as
variables, and every cut that it needs must be in one coordinate alone. If the coordinates that are cut form a Markov
chain, they are a random walk up to scale, and `walk_mean` gives the expectation. So the spelling does not matter.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import count
from typing import NamedTuple, TypeAlias, TypeVar, cast

from lpsym.engine.calculus.walk_means import Look, Payoff, Polynomial, look, walk_mean, within
from lpsym.engine.evaluation.arithmetic import ORDERS
from lpsym.engine.evaluation.compiler import conditional, evaluate, numeric
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real, as_sequence, has_unlisted, signed
from lpsym.engine.laws.continuous import Normal
from lpsym.engine.laws.discrete import as_probability
from lpsym.engine.laws.integrability import are_finite
from lpsym.engine.laws.joint import expect, law_of
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import LINE, Cell, Interval, Split, finite_end
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbolic,
    Variable,
    coefficients,
    degree_in,
    derivative,
    is_polynomial_in,
    over,
    total,
    variables_of,
)
from lpsym.engine.signs.cutting import choose, polynomial_pieces
from lpsym.engine.signs.methods import SignedCell
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.terms import Term, draw_of, horizon_of, is_function, subterms, unwrapped, with_parents

T = TypeVar("T")
_MOST_DRAWS, _MOST_WITH_NO_HORIZON = 400, 60
_MOST_CASES = 200
"""Of one part of the expression that is not made of conditions joined by and, or, not and if."""
_OPPOSITES = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_Combination: TypeAlias = dict[int, Real]
"""Weights, by the number of a draw."""


class _NoWalk(Exception):
    """The expression is not of this kind."""


class _Mixed(Exception):
    """A sign depends on a combination of coordinates, which should itself be the last of them."""

    def __init__(self, reading: _Reading, last: int, weights: _Combination) -> None:
        self.reading, self.last, self.weights = reading, last, weights


class _Coordinate(NamedTuple):
    reading: _Reading
    number: int


class _CoordinateCell(SignedCell):
    def settle(self, value: Real, groups: tuple[int, ...]) -> int:
        drawn = [variable for variable in variables_of(value) if type(variable.name) is _Coordinate]
        if len(drawn) > 1:
            cast(_Coordinate, drawn[0].name).reading.require_one_coordinate(value)
        own = self.holding(variables_of(value))
        is_line = drawn and own.variable is drawn[0] and is_polynomial_in(value, own.variable)
        if is_line and type(value) is Symbolic and value.denominator is None and degree_in(value, own.variable) == 1:
            # Most questions are of this kind, and need none of the other methods.
            return choose(own, polynomial_pieces(own, value), groups)
        return super().settle(value, groups)


def normal_walk_mean(scope: Scope, term: Term, *, is_event: bool) -> Real | None:
    """None unless the term looks at a normal walk. Variables with finitely many outcomes are drawn first."""
    variables = with_parents(term.randoms)
    others = [variable for variable in variables if are_finite(frozenset({variable}))]
    normals = [variable for variable in variables if variable not in others]
    if not normals or not all(any(part.op == "normal" for part in subterms(own)) for own in normals):
        return None
    try:
        return expect(scope, others, partial(_mean, normals, term, is_event))
    except (_NoWalk, RecursionError):
        return None


def _mean(variables: list[Term], term: Term, is_event: bool, scope: Scope) -> Real:
    corrected: dict[int, _Combination] = {}
    while True:
        reading = _Reading(scope, corrected)
        try:
            return walk_mean(scope.cell, reading.as_standard_walk(reading.payoff(variables, term, is_event)))
        except _Mixed as mixed:
            if mixed.reading is not reading:
                raise
            if mixed.last in corrected:
                raise _NoWalk from None
            corrected[mixed.last] = _sum([(1, reading.weights[mixed.last]), (1, mixed.weights)])


def _sum(terms: list[tuple[Real, _Combination]]) -> _Combination:
    found: _Combination = {}
    for factor, combination in terms:
        for number, weight in combination.items():
            found[number] = found.get(number, 0) + (weight if factor == 1 else factor * weight)
    return {number: weight for number, weight in found.items() if weight != 0}


class _Reading:
    """Until `as_standard_walk`, a look's time is the number of its coordinate, and a payoff may be an error."""

    def __init__(self, scope: Scope, corrected: dict[int, _Combination]) -> None:
        self.scope, self.corrected, self.cell = scope, corrected, scope.cell
        self.coordinates: list[Variable] = []
        self.weights: list[_Combination] = []
        """Of the earlier coordinates, in each."""
        self.means: list[Real] = []
        self.variances: list[Real] = []
        """Of each draw's own noise, which is independent of the past."""
        self.noises: list[_Combination] = []
        """Of those noises, in each coordinate."""
        self.is_stopped = False
        self.choose, self._narrowed = cache(self._choose), cache(self._narrow)

    def payoff(self, variables: list[Term], term: Term, is_event: bool) -> Payoff:
        scope, ends = self.scope.on(self.cell), list[tuple[Term, Value, Payoff]]()
        for variable in variables:
            if not variable.args[0].randoms <= scope.keys():
                raise _NoWalk
            inner, design = self._opened(scope, variable.args[0])
            if design.op not in ("iid", "sequential", "process"):
                scope[variable] = self._draw(inner, design, goes_on=True)
            elif len(paths := list(self._paths(inner, design))) == 1:
                scope[variable] = paths[0][0]
            elif ends:
                raise _NoWalk
            else:
                ends = [(variable, *path) for path in paths]
        self.is_stopped = bool(ends)
        if len(self.coordinates) < 2:
            raise _NoWalk
        value = conditional if is_event else numeric
        found = self._read(scope.bind(*ends[-1][:2]) if ends else scope, term, value)
        for variable, path, stops in reversed(ends[:-1]):
            found = self.choose(stops, self._read(scope.bind(variable, path), term, value), found)
        return found

    def _paths(self, scope: Scope, design: Term) -> Iterator[tuple[Value, Payoff]]:
        """Each path at which sampling may stop, and whether it does."""
        horizon, draw, is_process = horizon_of(design), draw_of(design), design.op == "process"
        most = math.inf if horizon is None else self._value(scope, horizon)
        if most != math.inf and not (type(most) is int and 1 <= most <= _MOST_DRAWS):
            raise _NoWalk
        path, state = tuple[Value, ...](), self._value(scope, design.args[0]) if is_process else ()
        for length in range(1, 1 + (most if type(most) is int else _MOST_WITH_NO_HORIZON)):
            law = _applied(scope, draw, state) if is_function(draw) else (scope, draw)
            path = (*path, self._draw(*law, goes_on=length > 1))
            state = self._value(*_applied(scope, design.args[2], state, path[-1])) if is_process else path
            stops: Payoff = int(length == most)
            if design.op != "iid" and not stops:
                stops = self._read(*_applied(scope, design.args[3 if is_process else 1], state), _as_stopping)
            if stops != 0:
                yield path, stops
            if stops == 1:
                return
        raise _NoWalk

    def _plainly(self, compute: Callable[[], T]) -> T:
        """For what must be one formula in the coordinates."""
        try:
            return compute()
        except Split as split:
            if split.variable in self.coordinates:
                raise _NoWalk from None
            raise
        except (InvalidInput, Undecided):
            raise _NoWalk from None

    def _value(self, scope: Scope, term: Term) -> Value:
        return self._plainly(lambda: evaluate(scope.on(self.cell), term))

    def _draw(self, scope: Scope, distribution: Term, *, goes_on: bool) -> Real:
        """The first guess at its coordinate is the running total."""
        lent, number = unwrapped(distribution), len(self.coordinates)
        if lent.op == "random" and not lent.args[0].randoms:
            distribution = lent.args[0]
        law = self._plainly(lambda: law_of(scope.on(self.cell), distribution))
        if not isinstance(law, Normal) or self._numbers(law.variance) or number == _MOST_DRAWS:
            raise _NoWalk
        weights = self.corrected.get(number, {number - 1: 1} if goes_on and number else {})
        earlier = total(weight * self.coordinates[n].value for n, weight in weights.items())
        centre = law.mean + earlier
        slopes = {n: derivative(centre, self.coordinates[n]) for n in self._numbers(centre)}
        mean = centre + total(slope * (self.means[n] - self.coordinates[n].value) for n, slope in slopes.items())
        if any(map(self._numbers, [mean, *slopes.values()])):
            raise _NoWalk
        self.weights.append(weights)
        self.means.append(mean)
        self.variances.append(law.variance)
        self.noises.append(_sum([(1, {number: 1}), *((slope, self.noises[n]) for n, slope in slopes.items())]))
        self.coordinates.append(Variable(_Coordinate(self, number), self.cell.depth + 1))
        self.cell = self.cell.above(self.coordinates[-1], LINE, _CoordinateCell)
        return self.coordinates[-1].value - earlier

    def _numbers(self, value: object) -> list[int]:
        names = (variable.name for variable in variables_of(value))
        return sorted(name.number for name in names if type(name) is _Coordinate and name.reading is self)

    def require_one_coordinate(self, value: Real) -> None:
        """A function of one combination has derivatives in the ratios of its weights."""
        *earlier, last = self._numbers(value)
        if not earlier or (slope := derivative(value, self.coordinates[last])) == 0:
            raise _NoWalk
        weights = {n: over(derivative(value, self.coordinates[n]), slope) for n in earlier}
        raise _NoWalk if any(map(self._numbers, weights.values())) else _Mixed(self, last, weights)

    def _read(self, scope: Scope, term: Term, value: Callable[[Term], Callable[[Scope], Value]]) -> Payoff:
        """Conditions are read part by part, since the cases of the whole could be exponentially many."""
        scope, term = self._opened(scope, term)
        op, args = term.op, term.args
        if op == "if":
            test = self._read(scope, args[0], conditional)
            sides = (0 if test == skip else self._read(scope, arg, value) for skip, arg in enumerate(args[1:]))
            return self.choose(test, *sides)
        if op == "not":
            return self.choose(self._read(scope, args[0], conditional), 0, 1)
        if op in ("and", "or", "all", "any") and (members := self._members(scope, term)) is not None:
            return self._joined(op in ("or", "any"), (self._read(*member, conditional) for member in members))
        if op in ORDERS:
            for relation, side, other in ((op, args[0], args[1]), (_OPPOSITES[op], args[1], args[0])):
                if self._opened(scope, side)[1].op in ("max", "min"):
                    return self._compared(relation, scope, side, self._value(scope, other))
        run = value(term)
        return self._by_cases(self.cell, lambda cell: run(scope.on(cell)), count())

    def _opened(self, scope: Scope, term: Term) -> tuple[Scope, Term]:
        """What a name or a call stands for."""
        scope, term = scope.on(self.cell), unwrapped(term)
        if term.op == "call":
            with suppress(_NoWalk):
                return self._opened(*_applied(scope, term.args[0], *[self._value(scope, x) for x in term.args[1:]]))
        return scope, term

    def _members(self, scope: Scope, term: Term) -> list[tuple[Scope, Term]] | None:
        """The parts of and, or, all, any, max or min, if the draws do not decide which they are."""
        if len(term.args) > 1:
            return [(scope, arg) for arg in term.args]
        scope, listing = self._opened(scope, term.args[0])
        if listing.op != "each" or listing.args[3].op == "each":
            return [(scope, arg) for arg in listing.args] if listing.op == "entries" else None
        name, collection, kept, body = listing.args
        inner = [scope.bind(name, x) for x in self._plainly(lambda: as_sequence(evaluate(scope, collection)))]
        return [(own, body) for own in inner if self._plainly(partial(conditional(kept), own))]

    def _compared(self, relation: str, scope: Scope, side: Term, level: Value) -> Payoff:
        scope, side = self._opened(scope, side)
        if side.op in ("max", "min") and (members := self._members(scope, side)):
            parts = [self._compared(relation, *member, level) for member in members]
            if any(isinstance(x, InvalidInput) for part in parts for x in within(part)):
                raise _NoWalk
            return self._joined((side.op == "max") == (">" in relation), iter(parts))
        signs = ORDERS[relation][1]
        return self._by_cases(
            self.cell, lambda cell: signed(cell, evaluate(scope.on(cell), side), level, signs), count()
        )

    def _joined(self, is_any: bool, parts: Iterator[Payoff]) -> Payoff:
        needed = []
        for part in parts:
            needed.append(part)
            if part == int(is_any):
                break
        found: Payoff = int(not is_any)
        for part in reversed(needed):
            found = self.choose(part, 1, found) if is_any else self.choose(part, found, 0)
        return found

    def _by_cases(self, cell: Cell, compute: Callable[[Cell], Value], cases: Iterator[int]) -> Payoff:
        """Single points have probability zero, and are left out."""
        if next(cases) > _MOST_CASES:
            raise _NoWalk
        try:
            return as_real(compute(cell))
        except InvalidInput as error:
            return cast(Payoff, error)
        except Undecided:
            raise _NoWalk from None
        except Split as split:
            if split.variable not in self.coordinates:
                raise
            number, pieces = (
                self.coordinates.index(split.variable),
                [x.interior for x in split.pieces if not x.is_point],
            )
        payoffs = [self._by_cases(self._narrowed(cell, number, piece), compute, cases) for piece in pieces]
        found = payoffs[-1]
        for piece, payoff in zip(pieces[-2::-1], payoffs[-2::-1], strict=True):
            if self._numbers(piece.high) or has_unlisted(piece.high):
                raise _NoWalk
            found = self.choose(look(number, [finite_end(piece.high)], [1, 0]), payoff, found)
        return found

    def _narrow(self, cell: Cell, number: int, interval: Interval) -> Cell:
        cell.advice.pulse()
        first, *later = cell.layers()[self.coordinates[number].depth - 1 :]
        cell = first.base.above(first.variable, interval, _CoordinateCell)
        for layer in later:
            cell = cell.above(layer.variable, layer.interval)
        return cell

    def _choose(self, test: Payoff, yes: Payoff, no: Payoff) -> Payoff:
        """If, then, else. The cuts of the earliest look among the three are merged."""
        if not isinstance(test, Look):
            return test if isinstance(test, InvalidInput) else yes if test else no
        time = min(cast(int, part.time) for part in (test, yes, no) if isinstance(part, Look))
        parts = [x if isinstance(x, Look) and x.time == time else Look(time, (), (x,)) for x in (test, yes, no)]
        places, cuts, payoffs = [0, 0, 0], list[Real](), []
        while True:
            payoffs.append(self.choose(*(part.payoffs[n] for part, n in zip(parts, places, strict=True))))
            ahead = [(*part.cuts, math.inf)[n] for part, n in zip(parts, places, strict=True)]
            least = ahead[0]
            for cut in ahead[1:]:
                least = cut if self.scope.cell.order(cut, least) < 0 else least
            if isinstance(least, float):
                return look(time, cuts, payoffs)
            cuts.append(least)
            places = [n + (self.scope.cell.order(cut, least) == 0) for n, cut in zip(places, ahead, strict=True)]

    def as_standard_walk(self, whole: Payoff) -> Payoff:
        parts, cell = within(whole), self.scope.cell
        for part in parts:
            if isinstance(part, InvalidInput):
                raise part
        looks = {cast(int, part.time) for part in parts if isinstance(part, Look)}
        is_central = any(self.means[cast(int, x.time)] in x.cuts for x in parts if isinstance(x, Look))
        # Nested integrals often give these a closed form.
        if (len(looks) < 2 and not self.is_stopped) or (len(looks) == 2 and is_central and len(self.coordinates) <= 3):
            raise _NoWalk
        clock = self._clock(sorted(looks.union(*map(self._numbers, parts))))

        @cache
        def standard(payoff: Payoff, after: int) -> Payoff:
            if isinstance(payoff, Look):
                number = cast(int, payoff.time)
                time, scale = clock[number]
                cuts = [over(cut - self.means[number], scale) for cut in payoff.cuts]
                payoffs, order = [standard(own, number) for own in payoff.payoffs], cell.sign(scale)
                return look(time, cuts[::order], payoffs[::order])
            if not (numbers := self._numbers(payoff)):
                return payoff
            (time, scale), own = clock[numbers[0]], self.coordinates[numbers[0]]
            if numbers[1:] or numbers[0] < after or not is_polynomial_in(cast(Real, payoff), own):
                raise _NoWalk
            moved = self.cell.substitute(cast(Real, payoff), {own: self.means[numbers[0]] + scale * own.value})
            return Polynomial(time, tuple(coefficients(moved, own)))

        return standard(whole, 0)

    def _clock(self, numbers: list[int]) -> dict[int, tuple[Real, Real]]:
        """For each of these coordinates, a time and a scale. Less its mean, it is the scale times the walk then.

        That holds if each is a multiple of the one before plus a part that is uncorrelated with all the earlier ones.
        """

        def covariance(a: _Combination, b: _Combination) -> Real:
            return total(a[n] * b[n] * self.variances[n] for n in a.keys() & b.keys())

        cell, clock, earlier = self.scope.cell, dict[int, tuple[Real, Real]](), list[_Combination]()
        time: Real = 1
        for number in numbers:
            own = self.noises[number]
            if not earlier:
                scale = irrationals.sqrt(cell, covariance(own, own))
            else:
                slope = over(covariance(own, earlier[-1]), time * scale * scale)
                step, scale = _sum([(1, own), (-slope, earlier[-1])]), scale * slope
                if cell.is_zero(slope) or not all(cell.is_zero(covariance(step, other)) for other in earlier):
                    raise _NoWalk
                time = time + over(covariance(step, step), scale * scale)
            clock[number] = (time, scale)
            earlier.append(own)
        return clock


def _applied(scope: Scope, function: Term, *values: Value) -> tuple[Scope, Term]:
    *names, body = unwrapped(function).args
    inner = scope.on(scope.cell)
    inner.update(zip(names, values, strict=True))
    return inner, body


def _as_stopping(rule: Term) -> Callable[[Scope], Value]:
    """A rule that tosses a coin is left to other methods."""

    def stops(scope: Scope) -> Value:
        if (chance := as_probability(scope.cell, evaluate(scope, rule))) not in (0, 1):
            raise _NoWalk
        return chance

    return stops
