"""The allowed values of parameters and constants, as cases on each of which a computation goes through."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from lpsym.engine.evaluation.compiler import Compiled, blamed, compiled, conditional, evaluate
from lpsym.engine.evaluation.scope import Scope, Value, conjuncts, linked
from lpsym.engine.evaluation.values import (
    FiniteSet,
    RealInterval,
    WholeNumbers,
    as_sequence,
    concrete,
    contains,
    written,
)
from lpsym.engine.numbers.cells import SAMPLES, Cell
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable
from lpsym.engine.space.implied_bounds import tightened, whole_numbers_left
from lpsym.statements.errors import Endless, InvalidInput, NoValueLeft, PastLimit, Undecided, Undefined
from lpsym.statements.terms import Term, has_endless_range, involved, pairs, parameters_among, unwrapped

T = TypeVar("T")

_FIRST_FEW = 4


class _Found(Exception):
    pass


class Space:
    """Some unknowns with the conditions on them, above a scope that has values for all else that they read."""

    def __init__(self, scope: Scope, unknowns: Iterable[Term], conditions: Sequence[Term], reach: int = 0) -> None:
        self.scope, self.conditions = scope, conditions
        self.reach = reach
        """How many members of each endless domain are taken. With 0, such a domain is refused."""
        # Finite sets go first, so that a cut of an interval does not repeat their enumeration.
        self.unknowns = sorted(unknowns, key=lambda name: (not all(map(is_discrete, name.reads)), name.rank, name.text))

    @staticmethod
    def of_parameters(scope: Scope, *terms: Term, given: Sequence[Term] = ()) -> Space:
        """What a word that binds ranges over, for these arguments and further conditions."""
        own = frozenset(parameters_among(involved(*terms, *given)))
        unknowns, conditions = linked(own, scope.context.conditions, ("parameter",))
        if any(name.op == "constant" and name not in scope for name in involved(*unknowns)):
            raise Undecided("the parameter space depends on a constant that is set on one side only")
        return Space(scope, parameters_among(unknowns), (*conditions, *conjuncts(given)))

    def first(self, reach: int = _FIRST_FEW) -> Space:
        """The part in which each endless domain has only its first members. It can show no more than examples."""
        return Space(self.scope, self.unknowns, self.conditions, reach)

    def cases(self, on_case: Callable[[Scope], T]) -> list[T]:
        """What `on_case` gives on each case. It may be abandoned on a case that then gets cut."""
        found = self._from(0, self.scope, self.conditions, on_case)
        if not found and self.reach and any(map(is_endless, self.unknowns)):
            raise Endless("the conditions allow none of the first few whole numbers")
        if not found:
            names = ", ".join(name.text for name in self.unknowns)
            conditions = " and ".join(map(str, self.conditions)) or "the declared domain"
            raise NoValueLeft(f"no value{f' of {names}' * bool(names)} is left by {conditions}")
        return found

    def _from(self, done: int, scope: Scope, pending: Sequence[Term], on_case: Callable[[Scope], T]) -> list[T]:
        later = self.unknowns[done:]
        try:
            left = self._undecided_conditions(scope, pending, later)
            if left is None:
                return []
            if not later:
                return [on_case(scope)]
            domain = domain_of(scope, later[0])
        except InvalidInput as error:
            _locate(error, scope, self.unknowns[:done])
            raise

        def onward(cell: Cell, value: Value) -> list[T]:
            cell.advice.pulse()
            inner = scope.on(cell)
            inner[later[0]] = value
            return self._from(done + 1, inner, left, on_case)

        if type(domain) is WholeNumbers:
            domain = whole_numbers_left(scope, domain, left, later)
            if self.reach and type(domain) is FiniteSet:
                domain = FiniteSet(domain.members[: self.reach])
        if type(domain) is WholeNumbers:
            if not self.reach:
                return self.over_endless(scope.cell, later[0], domain, onward)
            domain = FiniteSet(_first_members(domain, self.reach))
        if type(domain) is not RealInterval:
            return [found for value in as_sequence(domain) for found in onward(scope.cell, value)]
        low, high, low_closed, high_closed = interval = tightened(scope, domain.interval, left, later)
        order = scope.cell.order(low, high)
        if order >= 0:
            return onward(scope.cell, low) if order == 0 and low_closed and high_closed else []
        return [found for piece in scope.cell.extend(later[0], interval).pieces(onward) for found in piece]

    def over_endless(
        self, cell: Cell, name: Term, domain: WholeNumbers, onward: Callable[[Cell, Value], list[T]]
    ) -> list[T]:
        raise Endless(f"{name} has infinitely many values: set it, or bound it as in where {name} <= 20")

    @staticmethod
    def _undecided_conditions(scope: Scope, pending: Sequence[Term], later: list[Term]) -> list[Term] | None:
        """The conditions that must wait for later unknowns, or None if one is false already."""
        left: list[Term] = []
        for condition in pending:
            if not condition.reads.isdisjoint(later):
                left.append(condition)
                continue
            try:
                if not conditional(condition)(scope):
                    return None
            except Undefined:
                # An earlier condition that is still waiting may be its guard.
                if not left:
                    raise
                left.append(condition)
        return left

    def find(self, condition: Callable[[Scope], bool]) -> Scope | None:
        """A scope with one value for each unknown, where the condition holds. None if it holds nowhere."""
        doubts: list[Undecided] = []

        def on_case(scope: Scope) -> None:
            try:
                holds = condition(scope)
            except Undecided as doubt:
                for point in self.points(scope, doubt.candidates):
                    try:
                        if self.allows(point) and condition(point):
                            raise _Found(point) from None
                    except Undecided:
                        continue
                doubts.append(doubt)
            else:
                if holds:
                    raise _Found(next(self.points(scope)))

        try:
            try:
                self.cases(on_case)
            except Endless:
                self.first().cases(on_case)
                raise
        except _Found as found:
            point: Scope = found.args[0]
            return point
        if doubts:
            raise doubts[0]
        return None

    def points(self, case: Scope, candidates: Sequence[Mapping[Variable, Real]] = ()) -> Iterator[Scope]:
        """Single points near the candidates, and then inside a case. The first kind may not be allowed."""
        outer = {layer.variable: layer.variable.value for layer in self.scope.cell.layers()}
        own = {layer.variable for layer in case.cell.layers()} - outer.keys()
        guesses = [{variable: x for variable, x in guess.items() if variable in own} for guess in candidates]
        for known, turn in [*((guess, 0) for guess in guesses), *(({}, turn) for turn in range(SAMPLES))]:
            sample = case.cell.sample(turn, {**outer, **known})
            point = self.scope.on(self.scope.cell)
            moving = {variable: sample[variable] for variable in own}
            point.update((name, substituted(case.cell, case[name], moving)) for name in self.unknowns)
            yield point

    def allows(self, point: Scope) -> bool:
        return all(is_in_domain(point, name) for name in self.unknowns) and all(
            conditional(condition)(point) for condition in self.conditions
        )


def is_discrete(unknown: Term) -> bool:
    return unwrapped(unknown.args[0]).op in ("set", "range", "outcomes")


def is_endless(unknown: Term) -> bool:
    """Whether its domain is written with a range such as {1..oo}."""
    return has_endless_range(unknown.args[0])


def _first_members(domain: WholeNumbers, count: int) -> Sequence[int]:
    """From its finite end, or else outward from 0."""
    if isinstance(domain.first, int):
        return range(domain.first, domain.first + count)
    if isinstance(domain.last, int):
        return [domain.last - step for step in range(count)]
    return [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(count)]


def domain_of(scope: Scope, unknown: Term) -> Value:
    domain = evaluate(scope, unknown.args[0])
    if type(domain) not in (RealInterval, FiniteSet, WholeNumbers):
        raise InvalidInput(f"the domain of {unknown} must be an interval such as [0, 1] or a set such as {{0, 1}}")
    return domain


def substituted(cell: Cell, value: Value, point: Mapping[Variable, Real]) -> Value:
    if type(value) is tuple:
        return tuple(substituted(cell, entry, point) for entry in value)
    return cell.substitute(value, point) if type(value) is Symbolic else value


def point_in(scope: Scope, unknowns: Iterable[Term]) -> dict[Term, Value]:
    """Simple values for these unknowns, within the scope's cell."""
    sample = scope.cell.sample()
    return {name: substituted(scope.cell, scope[name], sample) for name in unknowns}


def _locate(error: InvalidInput, scope: Scope, unknowns: Iterable[Term]) -> None:
    """A size is seldom past its limit because of a point in an interval."""
    for name, value in point_in(scope, unknowns).items():
        if is_discrete(name) or not isinstance(error, PastLimit):
            error.point.setdefault(name.text, value)


def is_in_domain(scope: Scope, unknown: Term) -> bool:
    domain, value = domain_of(scope, unknown), scope[unknown]
    return not (type(domain) is RealInterval and type(value) in (str, tuple)) and contains(scope.cell, domain, value)


def with_settings(scope: Scope, settings: Iterable[tuple[Term, Term]]) -> Scope:
    """Give unknowns the values of these terms, which must lie in their domains."""
    values = {name: concrete(evaluate(scope, value)) for name, value in settings}
    inner = scope.on(scope.cell)
    inner.update(values)
    for name in values:
        if name.reads <= inner.keys() and not is_in_domain(inner, name):
            raise Undefined(f"{name} = {written(inner[name])} is outside its domain {name.args[0]}")
    return inner


def _is_left_in_draws(name: Term, body: Term) -> bool:
    """Whether a setting seems meant for variables that are drawn outside it, as in (X/n; n = 2)."""
    if name.op == "parameter" or (body.op == "call" and not body.args[0].randoms):
        # A statistic may be made at a fixed parameter value, and a function gets values.
        return name not in body.reads and name in involved(body)
    # A condition can tie any constant to the parameters that a distribution binds.
    return name in involved(*body.randoms) or any(variable.binds for variable in body.randoms)


def at_meaning(term: Term) -> Compiled:
    body, settings = term.args[0], pairs(term.args[1:])
    for name, _ in settings:
        if _is_left_in_draws(name, body):
            raise InvalidInput(f"setting {name} here would not draw again: put ; {name} = ... in the P or E", term)
    run = compiled(body)

    def at(scope: Scope) -> Value:
        inner = with_settings(scope, settings)
        try:
            return run(inner)
        except InvalidInput as error:
            _locate(error, inner, [name for name, _ in settings])
            raise

    return blamed(term, at)
