"""Recipes as strategies of Hypothesis."""

from collections.abc import Sequence
from typing import TypeVar

from hypothesis import strategies as st

from lpsym.engine.search.choices import Choices, Recipe

T = TypeVar("T")


class _Drawn(Choices):
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def number(self, low: int, high: int) -> int:
        return self._draw(st.integers(low, high))

    def shares(self, total: int, least: Sequence[int]) -> list[int]:
        """From cut points, which favour no cell."""
        spare = total - sum(least)
        cuts = [0, *sorted(self.number(0, spare) for _ in least[1:]), spare]
        return [minimum + after - before for minimum, before, after in zip(least, cuts, cuts[1:], strict=False)]


@st.composite
def _drawn(draw: st.DrawFn, recipe: Recipe[T]) -> T:
    return recipe(_Drawn(draw))


def strategy_of(recipe: Recipe[T], description: str) -> st.SearchStrategy[T]:
    """Hypothesis's classes are not for subclassing, so the strategy carries its recipe as an attribute."""
    strategy = _drawn(recipe)
    vars(strategy).update(recipe=recipe, description=description)
    return strategy
