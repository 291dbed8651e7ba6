"""A random term as a formula in totals and order statistics.

A comprehension over a sample is read once, at a position that stands for all. So its cost does not grow with the size.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from lpsym.engine.continuous.formulas import (
    Applied,
    OutOfReach,
    Random,
    among,
    applied,
    is_condition,
    mapped,
    monomial,
    signs_of,
    with_roots_apart,
    within,
)
from lpsym.engine.continuous.samples import OrderStatistic, Source, Total, as_count, one_draw
from lpsym.engine.evaluation.compiler import CONSTRUCTIONS, compiled, constructed, evaluate
from lpsym.engine.evaluation.scope import Scope, Structure, Value
from lpsym.engine.evaluation.values import RealInterval, as_extended, as_integer, as_real, as_sequence, written
from lpsym.engine.evaluation.whole_numbers import power
from lpsym.engine.numbers.cells import Interval
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    POSITIVE,
    Real,
    Symbol,
    Symbolic,
    as_symbol,
    by_monomial,
    coefficients,
    integer_power,
    over,
    parts,
    total,
    variables_of,
)
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, unwrapped

T = TypeVar("T")
MOST_WRITTEN_OUT = 200


@dataclass(eq=False)
class Row:
    """The position that a comprehension has reached."""

    size: Real


class Places(NamedTuple):
    """For each position of a row, a position in a tuple. None is the same position."""

    row: Row
    positions: tuple[int, ...] | None = None


class Column(Random):
    def __init__(self, places: Places, source: Source | None = None, values: Sequence[Value] | None = None) -> None:
        """A sample's draw at these places, or else known values. With neither, it is the position itself."""
        super().__init__()
        self.row, self.positions, self.source, self.values = *places, source, values


@dataclass(eq=False)
class Vector(Structure):
    size: Real
    at: Callable[[Real | Places], Value]


def _is_plain(value: Value) -> bool:
    if type(value) is RealInterval:
        return not among(Random, *value.interval)
    return all(map(_is_plain, value)) if type(value) is tuple else not (type(value) is Vector or among(Random, value))


def _known(value: Value) -> Column | None:
    return column if isinstance(column := as_symbol(value), Column) and not column.source else None


class Reader:
    def __init__(self, scope: Scope, *, as_data: bool = False) -> None:
        self.scope, self.cell, self.as_data = scope, scope.cell, as_data
        self.sources: dict[Term, Source] = {}
        self.faults: list[Real] = []
        """Events on which something that was read is undefined, each after those that it rests on."""
        self._named: dict[Term, Value] = {}
        self._positions: set[Real] = set()
        self._features: dict[tuple[object, ...], Real] = {}

    def number(self, term: Term, scope: Scope | None = None) -> Real:
        return self.real(self.value(term, scope))

    def real(self, value: Value) -> Real:
        return with_roots_apart(self.cell, as_real(value))

    def condition(self, term: Term, scope: Scope | None = None) -> Real:
        if type(value := self.value(term, scope)) is not bool and not is_condition(value):
            raise OutOfReach(f"{term} is not plainly a condition")
        return as_real(value)

    def value(self, term: Term, scope: Scope | None = None) -> Value:
        scope = self.scope if scope is None else scope
        if term in scope:
            return scope[term]
        if term.randoms <= scope.keys():
            varying = {name: _known(scope[name]) for name in term.locals if not _is_plain(scope[name])}
            if not varying:
                return evaluate(scope, term)
            if len({column and column.row for column in varying.values()}) == 1 and all(varying.values()):
                return self._tabulated(scope, term, {name: column for name, column in varying.items() if column})
        if term.op in ("let", "random") and term not in self._named:
            self._named[term] = self.value(term.args[0]) if term.op == "let" else self._drawn(term)
        return self._named[term] if term in self._named else self._operation(scope, term)

    def _operation(self, scope: Scope, term: Term) -> Value:
        cell, op, args = self.cell, term.op, term.args

        def numbers() -> list[Real]:
            return [self.number(arg, scope) for arg in args]

        match op:
            case "+" | "*" | "negative":
                return total(numbers()) if op == "+" else math.prod(numbers(), start=1 if op == "*" else -1)
            case "/":
                return self._quotient(*numbers())
            case "^":
                return self._power(*numbers())
            case "sqrt" | "log" | "abs" | "exp" | "Phi":
                return self._function(op, *numbers())
            case "<" | "<=" | ">" | ">=" | "==" | "!=":
                return _truth(self._comparison(op, *numbers()))
            case "in" if type(domain := self.value(args[1], scope)) is RealInterval:
                x, (low, high, has_low, has_high) = self.number(args[0], scope), domain.interval
                sides = [(low, ">" + "=" * has_low), (high, "<" + "=" * has_high)]
                if low != math.inf and high != -math.inf:
                    bounds = [(self.real(end), word) for end, word in sides if not isinstance(end, float)]
                    return _truth(applied(cell, "and", 1, *(self._comparison(word, x, end) for end, word in bounds)))
            case "interval":
                ends = [self.value(arg, scope) for arg in args]
                low, high = (as_extended(end) if _is_plain(end) else self.real(end) for end in ends)
                return RealInterval(Interval(low, high, term.text[0] == "[", term.text[1] == "]"))
            case "not":
                return _truth(applied(cell, op, self.condition(args[0], scope)))
            case "and" | "or":
                found: list[Real] = []
                for arg in args:
                    if int(op == "or") not in found:
                        found.append(self.condition(arg, scope))
                return self._connected(op == "or", found)
            case "if":
                if type(choice := self.condition(args[0], scope)) is int:
                    return self.value(args[2 - choice], scope)
                return choice * self.number(args[1], scope) + applied(cell, "not", choice) * self.number(args[2], scope)
            case "call":
                *names, body = unwrapped(args[0]).args
                inner = scope.on(cell)
                inner.update(zip(names, [self.value(arg, scope) for arg in args[1:]], strict=True))
                return self.value(body, inner)
            case "entries":
                return tuple(self.value(arg, scope) for arg in args)
            case "index":
                return self._entry(self._vector(args[0], scope), self.value(args[1], scope))
            case "min" | "max" if args[1:]:
                return applied(cell, op, *numbers())
            case "each" | "range":
                return self._vector(term, scope)
            case "sum" | "mean" | "len" | "tuple" | "product" | "all" | "any" | "min" | "max" | "sorted":
                return self._summary(op, self._vector(args[0], scope, is_summed=op == "sum"))
            case _ if op in CONSTRUCTIONS:
                return self.value(constructed(scope, term), scope)
        raise OutOfReach(f"no theorem on continuous samples applies to {term}")

    def _quotient(self, dividend: Real, divisor: Real) -> Real:
        if not among(Random, divisor):
            return self.cell.divide(dividend, divisor)
        if column := _known(divisor):
            values = [self.cell.divide(1, as_real(x)) for x in self._listed(column)]
            return dividend * Column(Places(column.row), values=values).value
        self.faults.append(applied(self.cell, "==", divisor))
        return over(dividend, divisor)

    def _power(self, base: Real, exponent: Real) -> Real:
        if not among(Random, base, exponent):
            return self.real(power(self.cell, base, exponent))
        if isinstance(exponent, Symbolic) or exponent.denominator > 2:
            if not (among(Random, base) or self.cell.holds(base, POSITIVE)):
                raise OutOfReach("a random power of a number that is not positive is out of reach")
            return applied(self.cell, "exp", exponent * self._function("log", base))
        base = base if exponent.denominator == 1 else self._function("sqrt", base)
        return integer_power(base if exponent >= 0 else self._quotient(1, base), abs(int(exponent.numerator)))

    def _function(self, word: str, x: Real) -> Real:
        if word in ("sqrt", "log") and among(Random, x):
            self.faults.append(self._comparison("<" if word == "sqrt" else "<=", x, 0))
        return applied(self.cell, word, x)

    def _comparison(self, relation: str, left: Real, right: Real) -> Real:
        gap = right - left if relation in (">", "<=") else left - right
        found = applied(self.cell, "==" if relation in ("==", "!=") else "<", gap)
        return found if relation in ("<", ">", "==") else applied(self.cell, "not", found)

    def _connected(self, is_or: bool, conditions: list[Real]) -> Value:
        def turned(condition: Real) -> Real:
            return applied(self.cell, "not", condition) if is_or else condition

        return _truth(turned(applied(self.cell, "and", *map(turned, conditions))))

    def source(self, variable: Term) -> Source:
        if variable not in self.sources:
            if (law := one_draw(variable)) is None:
                raise OutOfReach(f"{variable} is not a continuous variable, or a sample of them")
            source = self.sources[variable] = Source(self.scope, variable, law, as_data=self.as_data)
            if law.op == "normal" and not self.as_data:
                source.location = self.number(law.args[0])
        return self.sources[variable]

    def _drawn(self, variable: Term) -> Value:
        source = self.source(variable)

        def at(place: Real | Places) -> Real:
            if isinstance(place, Places):
                return source.location + source.scale * Column(place, source).value ** source.power
            return source.location + source.scale * self.total(source.draw.value**source.power, {place: 1})

        return Vector(source.size, at) if source.is_sample else at(1)

    def _listed(self, column: Column) -> Sequence[Value]:
        return range(1, self._count(column.row.size) + 1) if column.values is None else column.values

    def _count(self, size: Real) -> int:
        if variables_of(size):
            raise OutOfReach("this statistic is in reach only for a sample of a given size")
        return as_integer(self.cell, size)

    def _tabulated(self, scope: Scope, term: Term, columns: dict[Term, Column]) -> Real:
        inner, run, values = scope.on(self.cell), compiled(term), []
        for entries in zip(*map(self._listed, columns.values()), strict=True):
            inner.update(zip(columns, entries, strict=True))
            values.append(run(inner))
        return Column(Places(next(iter(columns.values())).row), values=values).value

    def _vector(self, term: Term, scope: Scope, *, is_summed: bool = False) -> Vector:
        if term.op == "each":
            return self._comprehension(scope, *term.args, is_summed=is_summed)
        if term.op == "range":
            first, last = (self.value(arg, scope) for arg in term.args)
            if not (_is_plain(first) and _is_plain(last)):
                raise OutOfReach("the ends of a range vary")
            if first == 1 and variables_of(last) and any(source.size == last for source in self.sources.values()):
                return Vector(as_real(last), lambda at: self._position(at) if isinstance(at, Places) else at)
            return self._of_members(range(as_integer(self.cell, first), as_integer(self.cell, last) + 1))
        value = self.value(term, scope)
        return value if type(value) is Vector else self._of_members(as_sequence(value))

    def _position(self, places: Places) -> Real:
        return Column(Places(places.row), values=places.positions).value

    def _of_members(self, members: Sequence[Value]) -> Vector:
        def at(place: Real | Places) -> Value:
            if not isinstance(place, Places):
                return members[self._count(place) - 1]
            if not all(map(_is_plain, members)):
                raise OutOfReach("a tuple of many random entries is out of reach: declare them with iid")
            values = members if place.positions is None else [members[n - 1] for n in place.positions]
            return Column(Places(place.row), values=values).value

        return Vector(len(members), at)

    def _comprehension(
        self, scope: Scope, name: Term, collection: Term, condition: Term, body: Term, *, is_summed: bool
    ) -> Vector:
        for variable in body.randoms if collection.op == "range" else ():
            self.value(variable)
        members = self._vector(collection, scope)
        is_filtered = condition.op != "true"

        def at(place: Real | Places) -> Value:
            inner = scope.bind(name, members.at(place))
            kept = self.value(condition, inner) if is_filtered else True
            if kept is False:
                return 0
            if not (kept is True or is_condition(kept) or _holds_truths(kept)):
                raise OutOfReach(f"{condition} is not plainly a condition")
            if body.op == "each":
                return as_real(kept) * self._sum(self._vector(body, inner, is_summed=True))
            return self.value(body, inner) if kept is True else as_real(kept) * self.number(body, inner)

        if is_summed or not (is_filtered or body.op == "each"):
            vector = Vector(members.size, at)
            if not is_summed and vector.size != 0:
                # An entry must be defined even if nothing goes on to use it.
                self._either_way(vector, partial(self._read, vector=vector), tuple)
            return vector
        scopes = [scope.bind(name, member) for member in self.written_out(members)]
        if any(type(self.value(condition, inner)) is not bool for inner in scopes):
            raise OutOfReach("which entries a comprehension keeps is random")
        found = [self.value(body, inner) for inner in scopes if self.value(condition, inner)]
        flat = [x for own in found for x in self.written_out(own)] if body.op == "each" else found
        return self._of_members(flat)

    def written_out(self, value: Value) -> Sequence[Value]:
        if type(value) is not Vector:
            return as_sequence(value)
        if self._count(value.size) > MOST_WRITTEN_OUT:
            raise OutOfReach(f"this statistic is in reach only for up to {MOST_WRITTEN_OUT} draws")
        return [value.at(n + 1) for n in range(self._count(value.size))]

    def _entry(self, vector: Vector, key: Value) -> Value:
        column = _known(key)
        if column and column.values is None and column.row.size == vector.size:
            return vector.at(Places(column.row))
        if not (column or _is_plain(key)):
            raise OutOfReach("a position is random")
        positions = tuple(as_integer(self.cell, x, 1) for x in self._listed(column)) if column else ()
        last = max(positions, default=0) if column else as_count(self.cell, key, 1)
        if self.cell.sign(vector.size - last) < 0:
            raise InvalidInput(f"a tuple has no entry {written(last)}: the first is x[1]")
        if not column:
            return vector.at(last)
        is_whole = vector.size == len(positions) and positions == tuple(range(1, len(positions) + 1))
        return vector.at(Places(column.row, None if is_whole else positions))

    def _summary(self, op: str, vector: Vector) -> Value:
        def each(function: Callable[[Real], Real]) -> Vector:
            return Vector(vector.size, lambda place: function(as_real(vector.at(place))))

        def exception(entry: Real) -> Real:
            if not (is_condition(entry) or entry in (0, 1)):
                raise OutOfReach(f"{op} needs conditions")
            return entry if op == "any" else applied(self.cell, "not", entry)

        def extreme(row: Row) -> Real:
            return self._order_statistic(row, vector, 1 if op == "min" else vector.size)

        match op:
            case "sum" | "mean":
                return self.cell.divide(self._sum(vector), 1 if op == "sum" else vector.size)
            case "len" | "tuple":
                return vector.size if op == "len" else vector
            case "product":
                return applied(self.cell, "exp", self._sum(each(lambda x: self._function("log", x))))
            case "all" | "any":
                return _truth(self._comparison(">" if op == "any" else "==", self._sum(each(exception)), 0))
            case "sorted":
                return Vector(vector.size, lambda rank: self._order_statistic(Row(vector.size), vector, rank))
        if vector.size == 0:
            raise OutOfReach("the tuple is empty")
        return self._either_way(vector, extreme, lambda entries: applied(self.cell, op, *map(self.real, entries)))

    def _either_way(self, vector: Vector, at_once: Callable[[Row], T], singly: Callable[[Sequence[Value]], T]) -> T:
        mark, named = len(self.faults), dict(self._named)
        try:
            return at_once(Row(vector.size))
        except (OutOfReach, InvalidInput):
            self.faults, self._named = self.faults[:mark], named
            return singly(self.written_out(vector))

    def _read(self, row: Row, vector: Vector) -> Value:
        entry = vector.at(Places(row))
        self.faults = [self._of_draws(row, x)[0] if _varies(row, x) else x for x in self.faults]
        return entry

    def _at_row(self, row: Row, vector: Vector) -> tuple[Real, list[Symbol]]:
        """An entry, and the symbols in it that vary with the position."""
        entry = self.real(self._read(row, vector))
        return entry, [symbol for symbol in among(Random, entry) if _varies(row, symbol.value)]

    def _of_draws(self, row: Row, formula: Real) -> tuple[Real, tuple[int, ...] | None]:
        """A function of the draws at one position, and those positions."""
        symbols = [x for x in within(Random, formula) if not isinstance(x, Applied)]
        columns = {x: x.source for x in symbols if isinstance(x, Column) and x.source and x.row is row}
        if len(columns) < len(symbols) or len({(x.positions, own.size) for x, own in columns.items()}) > 1:
            raise OutOfReach("a term of a sum involves draws at different positions")
        images = {column: source.draw.value for column, source in columns.items()}
        return mapped(self.cell, formula, images), next(iter(columns)).positions

    def _sum(self, vector: Vector) -> Real:
        if vector.size == 0:
            return 0
        return self._either_way(vector, partial(self._sum_over, vector=vector), lambda own: total(map(self.real, own)))

    def _sum_over(self, row: Row, vector: Vector) -> Real:
        entry, symbols = self._at_row(row, vector)
        above, below = parts(entry)
        divisor = below if _varies(row, below) else 1
        terms = by_monomial(above, symbols)
        self._note_direction(row, above)
        sums = (rest * self._sum_of_term(row, over(monomial(symbols, n), divisor)) for n, rest in terms.items())
        return over(total(sums), over(below, divisor))

    def _sum_of_term(self, row: Row, term: Real) -> Real:
        known = [column for column in among(Column, parts(term)[0]) if not column.source]
        ((powers, rest),) = by_monomial(term, known).items()
        lists = [[as_real(x) for x in self._listed(column)] for column in known]
        weights = [math.prod(map(integer_power, values, powers)) for values in zip(*lists, strict=True)]
        summand, positions = self._of_draws(row, rest) if among(Random, rest) else (rest, None)
        if not among(Random, summand):
            return summand * (total(weights) if known else row.size)
        if positions is None and not known:
            return self.total(summand, None)
        count, found = self._count(row.size), dict[Real, Real]()
        for position, weight in zip(positions or range(1, count + 1), weights or [1] * count, strict=True):
            found[position] = found.get(position, 0) + weight
        return self.total(summand, found)

    def _note_direction(self, row: Row, polynomial: Real) -> None:
        columns = [column for column in among(Column, polynomial) if column.source and column.row is row]
        for column in columns if len({column.source for column in columns}) > 1 else ():
            direction: dict[Source, Real] = {}
            for powers, rest in by_monomial(polynomial, columns).items():
                own = [x.source for x, n in zip(columns, powers, strict=True) for _ in range(n)]
                if len(own) == 2 and column.source in own and not among(Random, rest):
                    own.remove(column.source)
                    direction[own[0]] = direction.get(own[0], 0) + rest * (1 + (own[0] is column.source))  # type: ignore[index,arg-type]
            if column.source and len(direction) > 1:
                column.source.direction = direction

    def total(self, summand: Real, weights: dict[Real, Real] | None) -> Real:
        """By linearity, each total has one term as its summand."""
        self._require_distinct(weights or ())
        above, below = parts(summand)
        symbols, divisor = among(Random, above), below if among(Random, below) else 1
        key = weights and frozenset(weights.items())
        found: Real = 0
        for powers, rest in by_monomial(above, symbols).items():
            if not among(Random, own := over(monomial(symbols, powers), divisor)):
                found += rest * own * (total(weights.values()) if weights else self._sources_of(summand)[0].size)
                continue
            if (own, key) not in self._features:
                are_positive = all(not isinstance(x, Symbolic) and x > 0 for x in (weights or {}).values())
                signs = signs_of(self.cell, own)
                feature = Total(
                    own, self._sources_of(own), signs if are_positive and not signs & NEGATIVE else ANY_SIGN
                )
                feature.weights, self._features[own, key] = weights, feature.value
            found += rest * self._features[own, key]
        return over(found, over(below, divisor))

    def _require_distinct(self, positions: Iterable[Real]) -> None:
        """Positions that are written differently are taken to differ, which for 3 and n depends on n."""
        fresh = set(positions) - self._positions
        self._positions |= fresh
        for one in [x for x in self._positions if isinstance(x, Symbolic)] if fresh else ():
            if not all(self.cell.sign(one - other) for other in self._positions - {one}):
                raise OutOfReach("two positions coincide")

    def _sources_of(self, summand: Real) -> list[Source]:
        draws = within(Random, summand)
        return [source for source in self.sources.values() if source.draw in draws]

    def _order_statistic(self, row: Row, vector: Vector, rank: Real | Places) -> Real:
        if isinstance(rank, Places):
            raise OutOfReach("a sum over many order statistics is out of reach")
        entry, symbols = self._at_row(row, vector)
        terms = {} if _varies(row, parts(entry)[1]) else by_monomial(entry, symbols)
        offset = terms.pop((0,) * len(symbols), 0)
        scale = next(iter(terms.values())) if len(terms) == 1 else 1
        if not symbols or (side := signs_of(self.cell, scale)) not in (POSITIVE, NEGATIVE):
            raise OutOfReach("the order of the entries is not that of the draws")
        summand, positions = self._of_draws(row, over(entry - offset, scale))
        if positions is not None or not among(Random, summand):
            raise OutOfReach("the order statistics of a part of a sample are out of reach")
        return offset + scale * self._ranked(summand, rank if side == POSITIVE else row.size + 1 - rank)

    def _ranked(self, summand: Real, rank: Real) -> Real:
        """As data, the greatest distance from a point is written in the two extremes, which then determine it."""
        sources, word = self._sources_of(summand), as_symbol(summand)
        if self.as_data and rank == sources[0].size and isinstance(word, Applied) and word.word == "abs":
            draw = sources[0].draw
            start, *slopes = coefficients(line, draw) if parts(line := word.arguments[0])[1] == 1 else [0]
            if len(slopes) == 1 and not (among(Random, start) or isinstance(slopes[0], Symbolic)):
                ends = [start + slopes[0] * self._ranked(draw.value, own) for own in (1, rank)]
                least, greatest = ends if slopes[0] > 0 else reversed(ends)
                return applied(self.cell, "max", -least, greatest)
        if (summand, "rank", rank) not in self._features:
            feature = OrderStatistic(summand, sources, signs_of(self.cell, summand))
            feature.rank, self._features[summand, "rank", rank] = rank, feature.value
        return self._features[summand, "rank", rank]


def _varies(row: Row, formula: Real) -> bool:
    return any(column.row is row for column in within(Column, formula))


def _truth(condition: Real) -> Value:
    return condition if isinstance(condition, Symbolic) else bool(condition)


def _holds_truths(value: Value) -> bool:
    column = _known(value)
    return bool(column and column.values and all(type(x) is bool for x in column.values))
