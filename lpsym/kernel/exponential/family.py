"""Counts and samples of any size as an exponential family (Barndorff-Nielsen, 1978; Lehmann and Casella, 1998, 1.5).

The score of a symbolic outcome is found from its probability. If it is linear in some totals t of the counts, and the
possible outcomes do not move, then the likelihood is h(x)*c(theta)*exp(eta(theta)*t(x)) inside the parameter space.
On the boundary it is the limit of that, since each family's probabilities are continuous in its arguments.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar, cast

from flint import fmpq_mat

from ..any_length.draws import Clock, Draws, Summand, local, reading_draws
from ..cases import Space, on_pieces
from ..errors import Beyond, Undefined
from ..experiments import statistic
from ..formulas import (
    Extended,
    Formula,
    Interval,
    Number,
    Variable,
    Whole,
    over,
    product,
    slope,
    symbols_of,
    total,
    variables_of,
)
from ..functions import at_value, derivative, divide, power
from ..laws import checked
from ..likelihoods import Cases, first_nonzero, rank, weighted_sum
from ..rationals import Rational, common_denominator, rational
from ..scopes import Scope, selected
from ..signs import compare, inside, is_zero
from ..sums.counts import COUNTS
from ..terms import Term, applied, in_order, unwrapped
from ..values import (
    Numbering,
    Range,
    Value,
    as_number,
    as_outcome,
    as_sequence,
    contains,
    variables_in,
    whole_number,
)

T = TypeVar("T")


def one_draw(scope: Scope, variable: Term) -> tuple[Scope, Term, Number | None]:
    """The distribution of a draw, with its scope, and the size if the variable is a sample."""
    if variable.args[0].randoms:
        raise Beyond(f"the kernel's theorems for any size need {variable.text} to be drawn independently")
    scope, law = selected(scope, variable.args[0])
    if law.op != "iid":
        return scope, law, None
    size, draw = whole_number(scope.value(law.args[1]), 0), unwrapped(law.args[0])
    return *selected(scope, draw.args[0] if draw.op == "random" and not draw.args[0].randoms else draw), size


class Source(NamedTuple):
    """A random variable that is one draw from a named family, or a sample of such draws."""

    variable: Term
    size: Number | None
    family: str
    """A key of COUNTS, "multinomial" for the counts in some trials, or "lookup" for a sample from a list."""
    arguments: tuple[Number, ...]
    """For the last two, the number of trials and then the chances."""
    outcomes: tuple[Term, ...] = ()

    @property
    def design(self) -> Hashable:
        return self.size, self.family, self.outcomes, len(self.arguments)

    @staticmethod
    def of(scope: Scope, variable: Term) -> Source:
        scope, law, size = one_draw(scope, variable)
        if law.op in (*COUNTS, "bernoulli") and law.op != "uniform":
            family, known = ("binomial", [1]) if law.op == "bernoulli" else (law.op, [])
            arguments = (*known, *map(scope.number, law.args))
            COUNTS[family](*arguments)
            return Source(variable, size, family, arguments)
        keys: tuple[Term, ...] = ()
        if law.op == "multinomial" and size is None and type(listed := scope.value(law.args[1])) is tuple:
            trials, chances = whole_number(scope.value(law.args[0]), 0), list(map(as_number, listed))
        elif law.op == "lookup" and size is not None and not any(key.free for key in law.args[::2]):
            trials, chances, keys = size, list(map(scope.number, law.args[1::2])), law.args[::2]
        else:
            raise Beyond(f"the kernel's theorems for any size do not cover the distribution of {variable.text}")
        checked(range(len(chances)), chances)
        if len(Numbering(as_outcome(scope.value(key)) for key in keys).values) < len(keys):
            raise Beyond("a distribution lists an outcome twice")
        return Source(variable, size, law.op, (trials, *chances), keys)

    def scores(self, scope: Scope, parameters: Sequence[Variable]) -> tuple[list[Whole], list[Number]]:
        """Variables for its counts, and the derivative of the log likelihood in each parameter, linear in them."""
        name = scope.new_name(self.variable.text + "+")
        if self.family not in COUNTS:
            left, *chances = self.arguments
            counts = []
            for number in range(1, len(chances)):
                counts.append(Whole(f"{name}{number}", Interval(0, left, True, True)))
                left = left - counts[-1].value
            times = [*(count.value for count in counts), left]
            return counts, [weighted_sum(times, (_log_slope(x, theta) for x in chances)) for theta in parameters]
        law, size = COUNTS[self.family](*self.arguments), 1 if self.size is None else self.size
        low, high = as_number(law.support.low), law.support.high
        is_finite = not isinstance(high, float)
        one = Whole(name, Interval(low, high, True, is_finite))
        count = Whole(name, Interval(size * low, high if isinstance(high, float) else size * high, True, is_finite))
        scores: list[Number] = []
        for theta in parameters:
            if not any(theta in variables_of(x) for x in self.arguments):
                scores.append(0)
                continue
            # An outcome's probability is that of the one before it, times this ratio.
            ratio = over(law.up(one.value), law.down(one.value + 1))
            gain = over(derivative(ratio, theta), ratio) if ratio != 0 else 0
            if one in variables_of(gain):
                raise Beyond(f"the score of {self.variable.text} is not linear in its outcome")
            gain = divide(gain.numerator, gain.denominator) if isinstance(gain, Formula) else gain
            scores.append(size * _log_slope(law.mass(low), theta) + gain * (count.value - size * low))
        return [count], scores

    def readers(self) -> list[Term]:
        """Terms for the counts."""
        if self.family == "lookup":
            return [applied("count", self.variable, key) for key in self.outcomes[:-1]]
        if self.family == "multinomial":
            places = map(str, range(1, len(self.arguments) - 1))
            return [applied("index", self.variable, Term("number", (), place, place)) for place in places]
        word = "max" if self.family == "uniform" else "sum"
        return [self.variable if self.size is None else applied(word, self.variable)]

    def outcome(self, scope: Scope, counts: Sequence[Number]) -> Value:
        """Any outcome with these counts."""
        if self.family not in COUNTS:
            counts = (*counts, self.arguments[0] - total(counts))
        if self.size is None:
            return counts[0] if self.family in COUNTS else tuple(counts)
        if self.family == "lookup":
            return Counted(
                self.size, dict(zip((as_outcome(scope.value(x)) for x in self.outcomes), counts, strict=True))
            )
        support = COUNTS[self.family](*self.arguments).support
        if support == Range(0, 1):
            return Counted(self.size, {1: counts[0], 0: self.size - counts[0]}, support)
        return Counted(self.size, {}, support, counts[0])


class Counted(Draws):
    """Any sample with these counts of its outcomes, or else with this total. All else about it is a new variable."""

    def __init__(
        self, size: Number, tally: dict[Value, Number], support: Range | None = None, added: Number | None = None
    ) -> None:
        super().__init__(size)
        self.tally, self.support, self.added = tally, support, added
        self.greatest: Number | None = None
        self._clock = Clock()

    def _require_fixed(self, involved: Value) -> None:
        """A new variable hides what it involves from a rule that sums over that, or differentiates in it."""
        if self._clock.later(involved):
            raise Beyond("a statistic is not shown to be a function of the minimal sufficient one")

    def entry(self, position: Number) -> Value:
        self._require_fixed(position)
        return super().entry(position) if self.support is None else Whole("an entry", self.support.interval).value

    def combined(self, summand: Summand, is_product: bool) -> Number:
        if self.added is None:
            values = [summand.at(summand.scope, outcome) for outcome in self.tally]
            times = self.tally.values()
            return product(map(power, values, times)) if is_product else weighted_sum(times, values)
        (entry,) = variables_of(as_number(self.entry(1)))
        value = summand.at(summand.scope, entry.value)
        # A newer variable may stand for something that differs from draw to draw.
        if is_product or not _is_linear(value, [entry]) or any(x.age > entry.age for x in variables_of(value)):
            self._require_fixed(summand.values)
            return Variable("a sum over the draws", Interval(-math.inf, math.inf)).value
        return self.length * at_value(value, entry, 0) + slope(value, entry) * self.added

    def extreme(self, direction: int) -> Value:
        if is_zero(self.length):
            raise Undefined("an empty sample has no greatest or least draw")
        return self.greatest if direction > 0 and self.greatest is not None else self.entry(1)


def _is_linear(x: Number, variables: Sequence[Variable]) -> bool:
    gains = [slope(x, variable) for variable in variables]
    rest = x - weighted_sum(gains, (variable.value for variable in variables))
    return all(variables_of(part).isdisjoint(variables) for part in (*gains, rest))


def _log_slope(probability: Number, parameter: Variable) -> Number:
    try:
        return divide(derivative(probability, parameter), probability)
    except Undefined:
        raise Beyond("an outcome is impossible inside the parameter space") from None


class Family:
    """The joint distribution of some independent variables, over a parameter space."""

    def __init__(self, space: Space, variables: Iterable[Term]) -> None:
        self.space = space
        self.interior, self.parameters, self.sources = _interior(space, in_order(variables))
        parts = [source.scores(self.interior, self.parameters) for source in self.sources]
        self._counts = [counts for counts, _ in parts]
        counts = [count for own in self._counts for count in own]
        scores = [total(own[place] for _, own in parts) for place in range(len(self.parameters))]
        gains = [[slope(score, count) for count in counts] for score in scores]
        coordinates = [Cases(space, [self.interior]).coordinates([gain] for gain in own) for own in gains]
        self.is_faithful = all(each.is_faithful for each in coordinates)
        self.rows = _echelon([row for each in coordinates for row in each.rows])
        """Each total is the sum of the counts times one row. Two outcomes with equal totals have equal scores."""
        self._pivots = [cast(int, first_nonzero(row)) for row in self.rows]
        self.slopes = [[over(own[k], row[k]) for row, k in zip(self.rows, self._pivots, strict=True)] for own in gains]
        """The derivative of each total's natural parameter, with a row for each parameter."""
        values = [count.value for count in counts]
        self._intercepts = [score - weighted_sum(own, values) for score, own in zip(scores, gains, strict=True)]
        self.ranges = [Range(*(end_of(weighted_sum(row, values), counts, x) for x in (-1, 1))) for row in self.rows]
        self.names = [local(f"total+{number}") for number in range(1, len(self.rows) + 1)]

    @property
    def variables(self) -> list[Term]:
        return [source.variable for source in self.sources]

    @property
    def is_finite(self) -> bool:
        return not any(isinstance(count.interval.high, float) for own in self._counts for count in own)

    def scores(self, totals: Sequence[Number]) -> list[Number]:
        return [x + weighted_sum(own, totals) for x, own in zip(self._intercepts, self.slopes, strict=True)]

    def totals(self, drawn: Scope) -> list[Number]:
        readers = [reader for source in self.sources for reader in source.readers()]
        return [total(x * drawn.number(k) for x, k in zip(row, readers, strict=True) if x) for row in self.rows]

    def at_centre(self, x: Number) -> Number:
        """At one point inside the parameter space."""
        for parameter in reversed(self.parameters):
            x = at_value(x, parameter, inside(parameter.interval))
        return x

    def is_possible(self, source: Source, draw: int) -> bool:
        """Of a count, or of the outcome at this place in a sample's list."""
        if source.family not in COUNTS:
            return draw < len(source.outcomes) and not is_zero(source.arguments[1 + draw])
        law = COUNTS[source.family](*source.arguments)
        return contains(law.support, draw) and not is_zero(law.mass(draw))

    def is_complete(self) -> bool:
        """Lehmann and Scheffe (1955): the totals are complete if their natural parameters fill an open set. By the
        rank theorem they do if their derivatives have full rank at one point."""
        try:
            return rank([[self.at_centre(x) for x in row] for row in self.slopes]) == len(self.rows)
        except Undefined:
            return False

    def cases(self, part: object, visit: Callable[[Scope], T]) -> list[T]:
        """What `visit` gives on cases that cover the outcomes. Only the totals are cut, and the counts that they leave
        open stay variables. A case may also hold values that no outcome has, so it can show nothing to be false."""

        def from_here(scope: Scope, done: int) -> list[T]:
            if done == len(self.names):
                return [visit(self._drawn(scope))]
            name, values = self.names[done], self.ranges[done]
            pieces = on_pieces(scope, self.space.term, part, name, values, lambda inner: from_here(inner, done + 1))
            return [each for piece in pieces for each in piece]

        try:
            return from_here(self.space.scope, 0)
        except Undefined as error:
            raise Beyond(f"a statistic may be undefined: {error}") from None

    def _drawn(self, scope: Scope) -> Scope:
        values: list[Number] = [count.value for own in self._counts for count in own]
        for name, row, pivot in zip(self.names, self.rows, self._pivots, strict=True):
            values[pivot] += over(scope.number(name) - weighted_sum(row, values), row[pivot])
        left = iter(values)
        outcomes = (
            x.outcome(scope, [next(left) for _ in own]) for x, own in zip(self.sources, self._counts, strict=True)
        )
        return reading_draws(scope).with_values(zip(self.variables, outcomes, strict=True))

    def _own_variables(self, drawn: Scope) -> list[Variable]:
        """Those of a case that stand for totals."""
        outer = set(self.space.scope.variables().values())
        return [x for name in self.names for x in variables_of(drawn.number(name)) - outer]

    def reduced(self, drawn: Scope, term: Term) -> Value:
        """The value of a statistic on a case. It must be a function of the totals."""
        value = as_outcome(statistic(term)(drawn))
        if not variables_in(value) <= {*self.space.scope.variables().values(), *self._own_variables(drawn)}:
            raise Beyond("a statistic is not shown to be a function of the minimal sufficient one")
        return value

    def require_reduced(self, term: Term, part: object) -> list[Value]:
        return self.cases(part, lambda drawn: self.reduced(drawn, term))

    def require_sufficient(self, term: Term, part: object) -> None:
        """The totals must be linear functions of the statistic."""
        (drawn, value), *others = self.cases(part, lambda drawn: (drawn, statistic(term)(drawn)))
        numbers, totals = list(numbers_in(value)), self._own_variables(drawn)
        left_open = variables_in(tuple(numbers)).difference(totals, self.space.scope.variables().values())
        free = [*totals, *sorted(left_open, key=lambda variable: variable.age)]
        linear = [[slope(x, variable) for variable in free] for x in numbers if _is_linear(x, free)]
        units = [[int(x is variable) for variable in free] for x in totals]
        if others or (totals and (not linear or rank(linear) < rank([*linear, *units]))):
            raise Beyond("a statistic is not shown to determine the minimal sufficient one")


def _interior(space: Space, variables: Sequence[Term]) -> tuple[Scope, list[Variable], list[Source]]:
    """The one case on which each parameter ranges over an open interval. Every other case must lie on its boundary,
    and have the arguments that the same rational functions give there."""
    outer = set(space.scope.variables().values())

    def visit(case: Scope) -> tuple[Scope, list[Variable], list[Source]]:
        own = [x for name in space.unknowns for x in variables_of(case.number(name)) - outer if x.value == case[name]]
        own = [x for x in dict.fromkeys(own) if not isinstance(x, Whole)]
        # A closed end has to be cut off before these comparisons have one answer.
        inner = [x for x in own if compare(x.interval.low, x.value) < 0 < compare(x.interval.high, x.value)]
        return case, inner, [Source.of(case, variable) for variable in variables]

    cases = space.cases("interior", visit)
    full = [case for case in cases if len(case[1]) == len(space.unknowns) > 0]
    if len(full) != 1:
        raise Beyond("the kernel's theorems for any size need the parameters to fill one region")
    interior, parameters, sources = full[0]
    for case, _, own in (case for case in cases if case is not full[0]):
        point = {x: case.number(name) for x, name in zip(parameters, space.unknowns, strict=True)}
        ends = [(_moved(x.interval.low, point), value, _moved(x.interval.high, point)) for x, value in point.items()]
        is_limit = all(compare(low, value) <= 0 <= compare(high, value) for low, value, high in ends)
        for inner, other in zip(sources, own, strict=True):
            is_limit &= inner.design == other.design
            pairs = zip(inner.arguments, other.arguments, strict=True)
            is_limit = is_limit and all(is_zero(as_number(_moved(x, point)) - y) for x, y in pairs)
        if not is_limit:
            raise Beyond("the kernel's theorems for any size need a model that is continuous on one region")
    return interior, parameters, sources


def _moved(x: Extended, point: dict[Variable, Number]) -> Extended:
    """A rational function of the parameters, at a point."""
    if isinstance(x, float):
        return x
    if not is_rational_in(x, point):
        raise Beyond("the kernel takes limits only of rational functions")
    try:
        for variable in reversed(point):
            x = at_value(x, variable, point[variable])
    except Undefined:
        raise Beyond("the model has no limit on the boundary of the parameter space") from None
    return x


def is_rational_in(x: Number, variables: Iterable[Variable]) -> bool:
    """Whether none of the variables stands inside a function."""
    chosen = set(variables)
    return all(symbol in chosen or chosen.isdisjoint(symbol.variables) for symbol in symbols_of(x))


def _echelon(rows: Sequence[Sequence[Number]]) -> list[list[int]]:
    """A basis of the rows in reduced echelon form, scaled to whole numbers."""
    scaled = [[over(x, row[place]) for x in row] for row in rows if (place := first_nonzero(row)) is not None]
    if not scaled or any(symbols_of(x) for row in scaled for x in row):
        raise Beyond("the score is not a function of totals with rational weights")
    basis, size = fmpq_mat(cast("list[list[Rational]]", scaled)).rref()
    return [[int(rational(x * common_denominator(row))) for x in row] for row in basis.tolist()[:size]]


def end_of(linear: Number, counts: Sequence[Whole], direction: int) -> Extended:
    """The greatest value of a linear function of the counts, or with direction -1 the least."""
    for count in reversed(counts):
        if side := compare(slope(linear, count), 0) * direction:
            end = count.interval.high if side > 0 else count.interval.low
            if isinstance(end, float):
                return direction * math.inf
            linear = at_value(linear, count, end)
    return linear


def numbers_in(value: Value) -> Iterator[Number]:
    """Numbers that a value determines. It must be one that a statistic can have."""
    if isinstance(value, Counted):
        yield from (x for x in (*value.tally.values(), value.added, value.greatest) if x is not None)
    elif type(value) is tuple:
        yield from (x for entry in as_sequence(value) for x in numbers_in(entry))
    elif type(as_outcome(value)) is not str:
        yield as_number(value)
