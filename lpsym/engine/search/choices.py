"""A recipe builds an object from a few whole numbers, which can be drawn at random, replayed, or run through."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise
from random import Random
from typing import TypeAlias, TypeVar

T = TypeVar("T")


class Choices:
    """Lower numbers must give simpler objects."""

    def number(self, low: int, high: int) -> int:
        raise NotImplementedError

    def size(self, low: int, high: int) -> int:
        """A number that says how large the object is."""
        return self.number(low, high)

    def canonical(self, is_first: bool) -> None:
        """Say whether this is the one form of the object that an exhaustive search visits."""

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.number(0, len(options) - 1)]

    def shares(self, total: int, least: Sequence[int]) -> list[int]:
        """Whole numbers with this sum, each at least its minimum."""
        spare, found = total - sum(least), []
        for minimum in least[:-1]:
            found.append(minimum + (extra := self.number(0, spare)))
            spare -= extra
        return [*found, least[-1] + spare]


Recipe: TypeAlias = Callable[[Choices], T]


class _Duplicate(Exception):
    pass


class Replayed(Choices):
    """The given numbers, and after them the lowest, with sizes that exceed their minima by at most `budget` in all."""

    def __init__(self, numbers: Sequence[int], budget: float = float("inf")) -> None:
        self._given, self.budget = numbers, budget
        self.made: list[tuple[int, int]] = []
        """Each number, and the highest that it could have been."""
        self.was_limited = False

    def number(self, low: int, high: int) -> int:
        chosen = self._given[len(self.made)] if len(self.made) < len(self._given) else low
        self.made.append((chosen, high))
        return chosen

    def size(self, low: int, high: int) -> int:
        self.was_limited |= low + self.budget < high
        chosen = self.number(low, int(min(high, low + self.budget)))
        self.budget -= chosen - low
        return chosen

    def canonical(self, is_first: bool) -> None:
        if not is_first:
            raise _Duplicate


def every_choice(recipe: Recipe[object]) -> Iterator[list[int]]:
    """The numbers for each object that the recipe can build, from the smallest total size up."""
    for budget in count():
        numbers: list[int] = []
        larger_exist = False
        while True:
            choices = Replayed(numbers, budget)
            try:
                recipe(choices)
            except _Duplicate:
                pass
            else:
                if not choices.budget:
                    yield [chosen for chosen, _ in choices.made]
            larger_exist |= choices.was_limited
            while choices.made and choices.made[-1][0] == choices.made[-1][1]:
                choices.made.pop()
            if not choices.made:
                break
            numbers = [chosen for chosen, _ in choices.made]
            numbers[-1] += 1
        if not larger_exist:
            return


class Seeded(Choices):
    """At random, with sizes that lean to the small. The same seed gives the same numbers."""

    def __init__(self, seed: int, growth: float, reach: int = 100) -> None:
        """`growth` is the chance that a size goes on growing, and `reach` how far it may exceed its minimum."""
        self._random, self._growth, self._reach = Random(seed), growth, reach
        self.made: list[int] = []

    def number(self, low: int, high: int) -> int:
        return self._kept(low + int(self._random.random() * (high - low + 1)))

    def size(self, low: int, high: int) -> int:
        chosen = low + (low < high and self._random.random() < 0.9)
        while chosen < min(high, low + self._reach) and self._random.random() < self._growth:
            chosen += 1
        return self._kept(chosen)

    def shares(self, total: int, least: Sequence[int]) -> list[int]:
        """From cut points, which favour no cell."""
        spare = total - sum(least)
        cuts = [0, *sorted(int(self._random.random() * (spare + 1)) for _ in least[1:]), spare]
        extras = [after - before for before, after in pairwise(cuts)]
        self.made += extras[:-1]
        return [minimum + extra for minimum, extra in zip(least, extras, strict=True)]

    def _kept(self, number: int) -> int:
        self.made.append(number)
        return number


class Clamped(Choices):
    """The given numbers, each brought within its bounds, and after them the lowest."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self._given = numbers
        self.made: list[int] = []
        self.lowest: list[int] = []

    def number(self, low: int, high: int) -> int:
        place = len(self.made)
        self.made.append(min(max(self._given[place], low), high) if place < len(self._given) else low)
        self.lowest.append(low)
        return self.made[-1]
