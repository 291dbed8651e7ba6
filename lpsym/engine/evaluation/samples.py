"""A tuple of draws, of which only the features that a term reads are kept.

Paths with the same features are one state. Reading a feature that was not kept raises `NotKept`, and the
distribution then starts again with it. So nothing is ever answered from a summary that cannot answer it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import add
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar, cast

from lpsym.engine.evaluation.scope import Structure, Value, truths
from lpsym.engine.numbers.intervals import Number
from lpsym.engine.numbers.symbolic import Real, Symbolic
from lpsym.statements.errors import Undefined

T = TypeVar("T")
_MOST_PATHS_FOLLOWED = 12
LINEAR = ("total", "tally", "score")
"""The kinds of feature that are linear in the counts."""


@lru_cache(maxsize=64)
def _by_position(table: frozenset[tuple[int, tuple[int, ...]]]) -> dict[int, tuple[int, ...]]:
    return dict(table)


@dataclass(frozen=True)
class Fold:
    """How a state follows from the draws. It is kept with its truth values, since Python takes `true` for 1."""

    start: Value
    identity: Hashable
    """All else that the state depends on."""
    update: Callable[[Value, Value], Value] = field(compare=False, repr=False)

    def kept(self, state: Value) -> Hashable:
        return state, truths([state])


class Feature(NamedTuple):
    """Something about a path that can be brought up to date draw by draw."""

    kind: str
    detail: Any = None
    """Its type depends on the kind, as does that of the feature's state. `Sample` reads each with its true type."""

    def start(self, size: int) -> Hashable:
        if self.kind in (*LINEAR, "by position"):
            return 0
        if self.kind == "state":
            return cast(Fold, self.detail).kept(self.detail.start)
        return {"counts": (0,) * size, "follows": True, "last": (), "path": ()}.get(self.kind)

    def steps(self, outcomes: Sequence[Value], position: int = 0) -> Sequence[Any]:
        """What a draw of each outcome adds to a feature that is a sum."""
        if self.kind == "by position":
            return _by_position(self.detail).get(position) or [0] * len(outcomes)
        if self.kind == "tally":
            return [int(number in self.detail) for number in range(len(outcomes))]
        return outcomes if self.kind == "total" else self.detail

    def advance(self, state: Any, position: int, number: int, outcome: Value) -> Any:
        """After a draw at this position, from 1, of the outcome with this number, from 0."""
        match self.kind:
            case "counts":
                return (*state[:number], state[number] + 1, *state[number + 1 :])
            case "total":
                return state + outcome
            case "tally":
                return state + (number in self.detail)
            case "score":
                return state + self.detail[number]
            case "by position":
                steps = _by_position(self.detail).get(position)
                return state + steps[number] if steps else state
            case "extreme":
                return outcome if state is None else self.detail(state, outcome)
            case "entry":
                return outcome if position == self.detail else state
            case "state":
                return self.detail.kept(self.detail.update(state[0], outcome))
            case "last":
                return (*state, outcome)[-self.detail :]
            case "follows":
                return state and position <= len(self.detail) and bool(outcome == self.detail[position - 1])
        return (*state, outcome)


COUNTS, TOTAL, PATH = Feature("counts"), Feature("total"), Feature("path")
EXAMPLE = Feature("example")
"""One of the paths in a state. It does not tell states apart."""
Features: TypeAlias = frozenset[Feature]


class NotKept(Exception):
    def __init__(self, source: object, feature: Feature) -> None:
        self.source, self.feature = source, feature


def reading(source: object, features: Features, attempt: Callable[[Features], T]) -> T:
    """What `attempt` gives once it keeps all that is read of the samples from a source."""
    while True:
        try:
            return attempt(features)
        except NotKept as lacking:
            # If these samples have the feature, an outer draw of the same distribution lacks it.
            if lacking.source is not source or lacking.feature in features:
                raise
            if lacking.feature.kind == "last":
                # Entries that were read in short samples may have been the last few all along.
                features = frozenset(feature for feature in features if feature.kind != "entry")
            features |= {lacking.feature}


def without_redundancy(features: Features, size: int) -> list[Feature]:
    """As few features of draws with this many outcomes as tell as much. COUNTS comes first."""
    kinds = [feature.kind for feature in features]
    if PATH in features or kinds.count("follows") > _MOST_PATHS_FOLLOWED:
        return [COUNTS, PATH]
    window = max((feature.detail for feature in features if feature.kind == "last"), default=0)
    kept = sorted((f for f in features - {COUNTS, EXAMPLE} if f.kind != "last" or f.detail == window), key=repr)
    if COUNTS in features or sum(map(kinds.count, LINEAR)) >= max(size - 1, 1):
        return [COUNTS, *(feature for feature in kept if feature.kind not in LINEAR)]
    return kept


@dataclass(frozen=True, eq=False)
class Layout:
    """What the samples of one distribution have in common."""

    source: object
    outcomes: tuple[Value, ...]
    places: dict[Feature, int]
    numeric: bool
    informative: bool
    """Whether the stopping rule reads anything unknown, so that the order of the draws may be evidence."""
    numbers: dict[Value, frozenset[int]]
    """Of each outcome, if they are all plain: none is a symbol, which might equal another."""
    horizon: int | None
    keeps_states: bool = False
    """Whether a feature of the kind "state" may be asked for."""


@dataclass(frozen=True)
class CountClass(Structure):
    """The paths with these counts. Their likelihoods are proportional."""

    counts: frozenset[tuple[Value, Number]]
    example: tuple[Value, ...] = field(compare=False)


class Sample(Structure):
    __slots__ = ("layout", "length", "state")

    def __init__(self, layout: Layout, length: Number, state: tuple[Any, ...]) -> None:
        self.layout, self.length, self.state = layout, length, state

    @property
    def outcomes(self) -> tuple[Value, ...]:
        return self.layout.outcomes

    def keeps(self, feature: Feature) -> bool:
        return feature in self.layout.places

    def read(self, feature: Feature) -> Any:
        place = self.layout.places.get(feature)
        if place is None:
            raise NotKept(self.layout.source, feature)
        return self.state[place]

    def path(self) -> tuple[Value, ...]:
        path: tuple[Value, ...] = self.read(PATH)
        return path

    def counts(self) -> tuple[Number, ...]:
        counts: tuple[Number, ...] = self.read(COUNTS)
        return counts

    def score(self, feature: Feature) -> Number:
        """A feature that is a sum over the draws."""
        score: Number = self.read(feature)
        return score

    def total(self) -> Number:
        """The outcomes must be numbers."""
        place = self.layout.places.get(COUNTS)
        if place is None:
            return self.score(TOTAL)
        if self.layout.outcomes == (0, 1):
            ones: Number = self.state[place][1]
            return ones
        return self.weighted(cast("Sequence[Real]", self.layout.outcomes))

    def weighted(self, scores: Sequence[Number]) -> Number:
        """The sum over the draws of their outcomes' scores."""
        # From the length, so that a range of counts enters once.
        result, counts = scores[0] * self.length, self.counts()
        for number in range(1, len(scores)):
            result = result + (scores[number] - scores[0]) * counts[number]
        return result

    def tally(self, numbers: frozenset[int]) -> Number:
        """How many draws gave the outcomes with these numbers."""
        if not numbers:
            return 0
        if COUNTS in self.layout.places:
            return reduce(add, map(self.counts().__getitem__, numbers))
        return self.score(Feature("tally", numbers))

    def extreme(self, choose: Callable[..., Value]) -> Value:
        """`min` or `max`. The outcomes must be fractions."""
        if COUNTS in self.layout.places and Symbolic not in map(type, self.counts()):
            return choose(outcome for outcome, count in zip(self.outcomes, self.counts(), strict=True) if count)
        return self._draw(Feature("extreme", choose))

    def _draw(self, feature: Feature) -> Value:
        draw: Value = self.read(feature)
        return draw

    def _from_the_back(self, window: Feature, back: int) -> Value:
        draws: tuple[Value, ...] = self.read(window)
        return draws[-back]

    def entry(self, position: Real, back: Real, *, fixed: bool) -> Value:
        """At this position from the front, and from the back. One of them may be a symbol.

        `fixed` guesses that the position does not move with the length. A wrong guess only costs time.
        """
        if self.keeps(PATH):
            return self.path()[cast(int, position) - 1]
        by_position = Feature("entry", position)
        if type(back) is not int:
            return self._draw(by_position if type(position) is int else PATH)
        for feature in self.layout.places:
            if feature.kind == "last" and feature.detail >= back:
                return self._from_the_back(feature, back)
        if type(position) is int and (fixed or position < back or self.keeps(by_position)):
            return self._draw(by_position)
        return self._from_the_back(Feature("last", back), back)

    def follows(self, path: Value) -> bool:
        """Whether it is this path of its own length."""
        return self.path() == path if self.keeps(PATH) else bool(self.read(Feature("follows", path)))

    def count_class(self) -> CountClass:
        counts = zip(self.outcomes, self.counts(), strict=True)
        return CountClass(frozenset((outcome, count) for outcome, count in counts if count), self.read(EXAMPLE))


class Unending(Sample):
    """What sampling that never stops gives. Only `stops` can read it."""

    def __init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> NoReturn:
        if name not in Sample.__slots__:
            raise AttributeError(name)
        raise Undefined(
            "sampling may never stop, and then there is no tuple of draws: "
            "ask stops(X) first, as in P(stops(X) and ...) or E(len(X) | stops(X)), or give a horizon"
        )


class OtherPath(Sample):
    """Any path of a process but some that are listed singly. It can only be compared with a tuple."""

    def __init__(self, source: object, listed: Sequence[Value]) -> None:
        self.source, self.listed = source, listed

    def __getattr__(self, name: str) -> NoReturn:
        if name not in Sample.__slots__:
            raise AttributeError(name)
        raise NotKept(self.source, PATH)

    def follows(self, path: Value) -> bool:
        if path not in self.listed:
            raise NotKept(self.source, Feature("follows", path))
        return False
