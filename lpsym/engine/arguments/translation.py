"""The engine's values, priors and tables, put in the kernel's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from flint import fmpq

from lpsym.kernel.argument import announce
from lpsym.kernel.calculus import APPROACH
from lpsym.kernel.cases import Space
from lpsym.kernel.errors import Beyond, Undefined, Unreadable
from lpsym.kernel.experiments import Experiment, Paths
from lpsym.kernel.formulas import Interval, Number, Variable, over, total, write
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.terms import in_order
from lpsym.kernel.values import Block, Value, as_number, equal, write_value

_NEAR = fmpq(1, 1000)
"""How far along its line a limit is approached from, so that no case changes on the way."""


class Unfit(Exception):
    """The hint was found for another problem."""


@dataclass(frozen=True)
class Translation:
    """The engine writes a value as a term in the constants, and a sample that it keeps in part by its counts."""

    scope: Scope

    def value(self, data: object) -> Value:
        try:
            return self.scope.value(self.scope.context.model.read(data))
        except Unsettled:
            raise
        except (Beyond, Undefined, Unreadable):
            raise Unfit from None

    def written(self, data: object) -> object:
        return data if isinstance(data, str) else write_value(self.value(data))

    def weights(self, space: Space, pairs: Any) -> object:
        return [[self._state(space, *points), self.written(weight)] for points, weight in pairs]

    def _state(self, space: Space, point: Sequence[object], side: Sequence[object] | None = None) -> object:
        if len(point) != len(space.unknowns):
            raise Unfit
        t = Variable(space.scope.new_name(APPROACH), Interval(0, 1)).value
        values = [
            a if a == b else as_number(a) + t * _NEAR * (as_number(b) - as_number(a))
            for a, b in zip(map(self.value, point), map(self.value, side or point), strict=True)
        ]
        return {name.text: write_value(x) for name, x in zip(in_order(space.unknowns), values, strict=True)}

    def prior(self, space: Space, data: Any) -> object:
        return {"beta": list(map(self.written, data["beta"]))} if isinstance(data, dict) else self.weights(space, data)

    def entries(self, experiment: Experiment, pairs: Any) -> list[list[Any]]:
        """For each outcome, its entry. A set of paths has several, if the engine has listed those paths one by one."""
        named = [(self.value(name), data) for name, data in pairs]
        given = {unordered(name): data for name, data in named}
        # The name of a set of paths may come with the value of a statistic on it.
        given |= {
            name[0]: data for name, data in given.items() if type(name) is tuple and name and name[0] not in given
        }
        rows = []
        for position, outcome in enumerate(experiment.outcomes):
            statistics = [own[position] for own in experiment.statistics]
            spellings = (((own, *statistics), own) if statistics else (own,) for own in names_of(outcome))
            names = [unordered(name) for own in spellings for name in own]
            found = next((name for name in names if name in given), None)
            rows.append(_entries_for(outcome, statistics, named) if found is None else [given[found]])
        return rows

    def statistic(self, experiment: Experiment, pairs: Any) -> list[Number]:
        """Paths of one set are equally likely, so the mean over them keeps the expectation."""
        rows = self.entries(experiment, pairs)
        return [over(total(as_number(self.value(x)) for x in own), len(own)) for own in rows]

    def rule(self, experiment: Experiment, pairs: Any, meant: Callable[[object], list[object]] | None = None) -> object:
        """Where the engine has several paths for one outcome, or one action for several, the chances are shared."""

        def shared(taken: object, share: object, ways: int) -> Iterator[object]:
            actions = meant(taken) if meant else [self.written(taken)]
            ways *= len(actions)
            each = self.written(share) if ways == 1 else write(over(as_number(self.value(share)), ways))
            return ([action, each] for action in actions)

        def choice(entries: list[Any]) -> object:
            entries = entries[:1] if all(entry == entries[0] for entry in entries) else entries
            return [pair for entry in entries for taken, share in entry for pair in shared(taken, share, len(entries))]

        return by_outcome(experiment, map(choice, self.entries(experiment, pairs)))


def by_outcome(experiment: Experiment, entries: Iterable[object]) -> object:
    return [[write_value(outcome), entry] for outcome, entry in zip(experiment.outcomes, entries, strict=True)]


def _entries_for(outcome: Value, statistics: Sequence[Value], named: Sequence[tuple[Value, Any]]) -> list[Any]:
    announce(len(named))
    meanings = [outcome, (outcome, *statistics)] if statistics else [outcome]
    found = [data for name, data in named if any(is_named(own, name) for own in meanings)]
    if not found:
        raise Unfit
    return found


def is_named(outcome: Value, name: Value) -> bool:
    """Whether the engine may mean this outcome, or one of its paths. Each side keeps each sample in its own way."""
    if isinstance(outcome, Paths):
        counts = outcome.sample and outcome.sample.counts
        return type(name) is tuple and counts in (unordered(name), frozenset(Counter(name).items()))
    if type(outcome) is not tuple or type(name) is not tuple:
        return not isinstance(outcome, Block) and equal(outcome, name)
    is_entry_by_entry = len(outcome) == len(name) and all(map(is_named, outcome, name))
    return is_entry_by_entry or frozenset(Counter(outcome).items()) == unordered(name)


def names_of(outcome: Value) -> list[Value]:
    """What the engine may call an outcome: itself, or its counts."""
    if isinstance(outcome, Paths) and outcome.sample and outcome.sample.counts is not None:
        return [tuple(outcome.sample.counts)]
    if type(outcome) is not tuple:
        return [outcome]
    return [tuple(names_of(entry)[0] for entry in outcome), tuple(Counter(outcome).items())]


def unordered(name: Value) -> Any:
    """Pairs of a draw and its count, which may come in any order, as a set."""
    if type(name) is not tuple:
        return name
    is_counts = name and all(type(pair) is tuple and len(pair) == 2 and type(pair[1]) is int for pair in name)
    are_distinct = is_counts and len({cast(tuple[Value], pair)[0] for pair in name}) == len(name)
    return frozenset(name) if are_distinct else tuple(map(unordered, name))
