"""Sampling without a horizon, as a Markov chain with finitely many states (Kemeny and Snell, 1960, chapter 3).

The certificate lists the outcomes of a draw, and gives as many independent linear forms in their counts. A state holds
each form's value, or only that it has passed a limit; some first and last draws; and a process's own state. What is not
held is a variable. The next draw's distribution and the chance of stopping must come out free of those variables, so
they are the same for all the paths in a state. The kernel walks the states itself.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from flint import fmpq_mat

from . import limits
from .argument import announce
from .errors import Beyond, Undefined, require
from .formulas import Interval, Number, Whole, is_polynomial_in, normal, over, substituted, total, variables_of
from .laws import Law, Plan
from .rationals import rational
from .scopes import Scope, with_truths
from .sequential import Design
from .signs import is_zero
from .terms import Term
from .values import NotKept, Stopped, Unending, Value, as_number, as_outcome, is_number, is_plain


class State(NamedTuple):
    forms: tuple[int | None, ...]
    """None for one that is above its limit."""
    first: tuple[Value, ...]
    last: tuple[Value, ...]
    ahead: tuple[tuple[Value, ...] | None, ...]
    """What is left of each compared path, or None once the draws have left it."""
    own: Value
    truths: Hashable


class Move(NamedTuple):
    """One draw from a state, and then the decision whether to stop."""

    chance: Number
    steps: tuple[int, ...]
    target: State
    stops: bool


class Chain:
    def __init__(self, design: Design, plan: Plan) -> None:
        size = len(plan.drawn)
        if not size:
            raise NotKept("forms")
        matrix = fmpq_mat([list(steps) for steps, _ in plan.forms])
        require(len(set(plan.drawn)) == size == len(plan.forms) == matrix.rank(), "the forms do not give the counts")
        require(all(most is None or min(steps) >= 0 for steps, most in plan.forms), "a form with a limit can fall")
        self.design, self.plan = design, plan
        self.inverse = [[rational(x) for x in row] for row in matrix.inv().tolist()]
        self.variables = [
            Whole(design.scope.new_name(f"form{number}+"), Interval((most or 0) + 1, math.inf, low_closed=True))
            for number, (_, most) in enumerate(plan.forms, 1)
        ]
        """Each stands for its form where that is above its limit."""
        self.steps = dict(zip(plan.drawn, zip(*(steps for steps, _ in plan.forms), strict=True), strict=True))
        self.start = self._state([0] * size, (), (), plan.compared, design.start)

    def _state(
        self,
        forms: Iterable[int | None],
        first: tuple[Value, ...],
        last: tuple[Value, ...],
        ahead: Iterable[tuple[Value, ...] | None],
        own: Value,
    ) -> State:
        pairs = zip(forms, self.plan.forms, strict=True)
        held = tuple(None if x is None or (most is not None and x > most) else x for x, (_, most) in pairs)
        ends = first[: self.plan.first], last[max(len(last) - self.plan.last, 0) :]
        return State(held, *ends, tuple(ahead), own, with_truths((own, *ends)))

    def after(self, state: State, x: Value) -> State:
        if not is_plain(x) or x not in self.steps:
            raise Beyond("a draw has an outcome that the certificate does not list")
        forms = (
            None if value is None else value + step for value, step in zip(state.forms, self.steps[x], strict=True)
        )
        ahead = (path[1:] if path and path[0] == x else None for path in state.ahead)
        own = self.design.after(state.own, x) if self.design.update else ()
        return self._state(forms, (*state.first, x), (*state.last, x), ahead, own)

    def sample(self, state: State) -> Stopped:
        values = [x.value if value is None else value for value, x in zip(state.forms, self.variables, strict=True)]
        counts = [total(entry * value for entry, value in zip(row, values, strict=True)) for row in self.inverse]
        pairs = [(x, count) for x, count in zip(self.plan.drawn, counts, strict=True) if count != 0]
        added = total(as_number(x) * count for x, count in pairs) if all(is_number(x) for x, _ in pairs) else None
        compared = tuple((path, rest == ()) for path, rest in zip(self.plan.compared, state.ahead, strict=True))
        sample = Stopped((self, state), total(counts), frozenset(pairs), added, state.first, state.last, compared)
        sample.state, sample.is_own_state = state.own, self.design.is_state
        return sample

    def _known(self, chance: Number) -> Number:
        """Plainly 0, or else nowhere 0."""
        if any(variable in variables_of(chance) for variable in self.variables):
            raise Beyond("a probability differs among the paths in one state of a chain")
        return 0 if is_zero(chance) else chance

    def walk(self, law_of: Callable[[Scope, Term], Law]) -> dict[State, list[Move]]:
        """The moves of positive probability from each state in which sampling may go on."""
        design, pending = self.design, [self.start]
        reads_draws = design.is_dependent and not design.update
        moves: dict[State, list[Move]] = {self.start: []}
        choices: dict[State, list[tuple[bool, Number]]] = {}
        for state in pending:
            limits.within(len(moves), limits.STATES, "states of a chain")
            announce(len(moves))
            draw = law_of(*design.next_draw(self.sample(state) if reads_draws else state.own))
            for outcome, chance in zip(draw.outcomes, map(self._known, draw.probabilities), strict=True):
                if chance == 0:
                    continue
                target = self.after(state, x := as_outcome(outcome))
                if target not in choices:
                    stop = design.stopping(target.own if design.update else self.sample(target), 0)
                    choices[target] = [(True, self._known(stop)), (False, self._known(1 - stop))]
                for stops, share in choices[target]:
                    if share != 0:
                        moves[state].append(Move(normal(chance * share), self.steps[x], target, stops))
                        if not stops and target not in moves:
                            moves[target] = []
                            pending.append(target)
        return moves

    def polynomial(self, value: Number) -> Number:
        if not all(is_polynomial_in(value, variable) for variable in self.variables):
            raise Beyond("without a horizon, the kernel takes the expectation only of a polynomial in the counts")
        return value

    def shifted(self, value: Number, steps: Iterable[int], kept: int = 1) -> Number:
        """A polynomial in the forms, after they have risen by these steps. With `kept` 0, at these values."""
        for variable, step in zip(self.variables, steps, strict=True):
            if variable in variables_of(value):
                value = substituted(value, variable, variable.value * kept + step)
        return value


def _can_stop(moves: Mapping[State, list[Move]]) -> set[State]:
    sources: dict[State | None, list[State]] = {}
    for state, own in moves.items():
        for move in own:
            sources.setdefault(None if move.stops else move.target, []).append(state)
    found: set[State] = set()
    pending = sources.get(None, [])
    while pending:
        if (state := pending.pop()) not in found:
            found.add(state)
            pending += sources.get(state, [])
    return found


def _solution(moves: Mapping[State, list[Move]], gains: Mapping[State, Number]) -> dict[State, Number]:
    """Of v = gains + Q*v, by eliminating the states from the last. Sampling can stop from each, so no divisor is 0."""
    rows: dict[State, dict[State, Number]] = {state: {} for state in gains}
    sources: dict[State, set[State]] = {state: set() for state in gains}
    values = dict(gains)

    def link(source: State, target: State, chance: Number) -> None:
        rows[source][target] = normal(rows[source].get(target, 0) + chance)
        sources[target].add(source)

    for state in gains:
        for move in moves[state]:
            if not move.stops and move.target in gains:
                link(state, move.target, move.chance)
    for state in reversed(list(gains)):
        visits = over(1, 1 - rows[state].pop(state, 0))
        values[state], rows[state] = values[state] * visits, {to: x * visits for to, x in rows[state].items()}
        announce(len(sources[state]) * len(rows[state]))
        for target in rows[state]:
            sources[target].discard(state)
        for source in sources[state] - {state}:
            share = rows[source].pop(state)
            values[source] = values[source] + share * values[state]
            for target, chance in rows[state].items():
                link(source, target, share * chance)
    for state in gains:
        values[state] = total([values[state], *(chance * values[target] for target, chance in rows[state].items())])
    return values


def mean_at_end(
    design: Design, plan: Plan, law_of: Callable[[Scope, Term], Law], read: Callable[[Value], Number]
) -> Number:
    """The expectation of what is read, which on each state must be a polynomial in the forms.

    Let V be such a polynomial for each state, equal to its own expectation after one more draw, and to what is read
    where sampling has stopped or can no longer stop. The time until then has a geometric tail, and the forms have
    bounded steps. So by optional stopping the expectation is V at the start. Each correction below lowers the degree
    of what V misses.
    """
    chain = Chain(design, plan)
    try:
        moves = chain.walk(law_of)
        live = _can_stop(moves)
        ends = dict.fromkeys(move.target for own in moves.values() for move in own if move.stops)
        final = {state: chain.polynomial(read(chain.sample(state))) for state in ends}
        never = read(Unending()) if len(live) < len(moves) else 0
    except Undefined:
        raise Beyond("an expression may be undefined on some paths of a chain") from None
    values = {state: 0 if state in live else never for state in moves}

    def missed(state: State) -> Number:
        onward = (x.chance * chain.shifted((final if x.stops else values)[x.target], x.steps) for x in moves[state])
        return total([*onward, -values[state]])

    while True:
        announce(sum(map(len, moves.values())))
        gains = {state: missed(state) for state in moves if state in live}
        if all(gain == 0 for gain in gains.values()):
            return chain.shifted(values[chain.start], [0] * len(plan.forms), kept=0)
        for state, correction in _solution(moves, gains).items():
            values[state] = normal(values[state] + correction)
