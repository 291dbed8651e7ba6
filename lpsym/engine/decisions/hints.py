"""States, priors and rules in hints. An outcome is named by its value, and a class of paths by its counts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from lpsym.engine.decisions.priors import Beta, DiscretePrior, Prior, StateOfNature
from lpsym.engine.decisions.problem import Choice, Outcomes, Problem, Rule
from lpsym.engine.evaluation.hints import read_list, read_real, read_value, write_value
from lpsym.engine.evaluation.samples import CountClass
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Numbering
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, total
from lpsym.engine.space.allowed_values import Space
from lpsym.statements.errors import Rejected, Undefined, require


def number(scope: Scope, data: object) -> Real:
    return read_real(scope.cell, data, scope)


def _pairs(data: object) -> list[list[object]]:
    return [read_list(pair, 2) for pair in read_list(data)]


def _named(value: Value) -> Value:
    if type(value) is CountClass:
        return tuple(sorted(value.counts, key=lambda pair: str(write_value(pair[0]))))
    return tuple(map(_named, value)) if type(value) is tuple else value


def names_of(outcomes: Outcomes) -> list[Value]:
    """Paths with the same counts may differ in the statistics, so these are part of the name of a class."""
    named = ((x, _named(x.value)) for x in outcomes.experiment.outcomes)
    return [(name, *x.statistics) if x.statistics and name != x.value else name for x, name in named]


def write_table(outcomes: Outcomes, entries: Iterable[object]) -> list[object]:
    return [[write_value(name), entry] for name, entry in zip(names_of(outcomes), entries, strict=True)]


def read_table(outcomes: Outcomes, data: object) -> list[object]:
    """The entry for each outcome, still as data."""
    cell, names, entries = outcomes.cell, Numbering(), {}
    for name, entry in _pairs(data):
        entries[names.add(cell, read_value(cell, name, outcomes.space.scope))] = entry
    places = [names.find(cell, name) for name in names_of(outcomes)]
    require(None not in places, "a table leaves out an outcome")
    return [entries[place] for place in places if place is not None]


def write_statistic(outcomes: Outcomes, values: Iterable[Value]) -> list[object]:
    return write_table(outcomes, map(write_value, values))


def read_statistic(outcomes: Outcomes, data: object) -> list[Real]:
    return [number(outcomes.space.scope, entry) for entry in read_table(outcomes, data)]


def write_rule(outcomes: Outcomes, rule: Rule) -> list[object]:
    return write_table(outcomes, ([list(map(write_value, pair)) for pair in choice] for choice in rule))


def read_choices(outcomes: Outcomes, data: object, allows: Callable[[Value], bool]) -> Rule:
    scope, cell = outcomes.space.scope, outcomes.cell

    def read_choice(entry: object) -> Choice:
        choice = [(read_value(cell, action, scope), number(scope, share)) for action, share in _pairs(entry)]
        require(all(allows(action) for action, _ in choice), "a rule makes a choice that is not open to it")
        shares = [share for _, share in choice]
        is_law = all(cell.holds(share, NONNEGATIVE) for share in shares) and cell.is_zero(total(shares) - 1)
        require(is_law, "the chances of a rule's choices are not a distribution")
        return choice

    return list(map(read_choice, read_table(outcomes, data)))


def read_rule(problem: Problem, data: object) -> Rule:
    rule = read_choices(problem.outcomes, data, problem.allows)
    require(bool(problem.actions) or all(len(own) == 1 for own in rule), "a rule with real actions cannot randomise")
    return rule


def write_weighted(states: Sequence[StateOfNature], weights: Sequence[Real]) -> list[object]:
    return [
        [[list(map(write_value, point)) for point in state if point is not None], write_value(weight)]
        for state, weight in zip(states, weights, strict=True)
        if weight != 0
    ]


def read_weighted(space: Space, data: object, scope: Scope | None = None) -> tuple[list[StateOfNature], list[Real]]:
    """Allowed states, each with a number, which belongs to `scope` if that is given."""
    pairs, own = _pairs(data), space.scope if scope is None else scope
    return [_read_state(space, state) for state, _ in pairs], [number(own, x) for _, x in pairs]


def _read_state(space: Space, data: object) -> StateOfNature:
    scope, size = space.scope, len(space.unknowns)
    points = [tuple(read_value(scope.cell, x, scope) for x in read_list(point, size)) for point in read_list(data)]
    require(len(points) in (1, 2), "a state is one point, or a point and another from which it is approached")
    state = StateOfNature(*points)
    if state.side is None:
        require(space.allows(state.scope(space)), "a state is not an allowed value")
    else:
        moving = (x for a, b in zip(*points, strict=True) if a != b for x in (a, b))
        require(not any(type(x) in (str, tuple) for x in moving), "only a number can be approached")
    return state


def write_prior(prior: Prior) -> object:
    if isinstance(prior, DiscretePrior):
        return write_weighted(prior.states, prior.weights)
    return {"beta": [write_value(prior.a), write_value(prior.b)]}  # type: ignore[attr-defined]


def read_discrete(space: Space, data: object) -> DiscretePrior:
    states, weights = read_weighted(space, data)
    is_positive = bool(weights) and all(space.scope.cell.holds(weight, POSITIVE) for weight in weights)
    require(is_positive, "a prior needs positive weights")
    return DiscretePrior(states, weights)


def read_prior(space: Space, data: object) -> Prior:
    if not isinstance(data, dict):
        return read_discrete(space, data)
    require(len(space.unknowns) == 1, "a beta prior is for one parameter")
    a, b = (number(space.scope, shape) for shape in read_list(data.get("beta"), 2))
    prior = Beta(space.scope.cell, a, b)
    try:
        prior.mass(space)
    except Undefined as error:
        raise Rejected(error.message) from None
    return prior
