"""Uniform draws from the whole numbers up to an unknown end. The likelihood is a function of that end, times the
indicator that no draw passes it. So the greatest draw takes the place of an exponential family's totals."""

import math
from collections.abc import Collection

from ..any_length.draws import local, reading_draws
from ..cases import Space
from ..errors import Beyond
from ..formulas import Extended, Interval, Variable, Whole, total, variables_of
from ..rewriting import has_word
from ..scopes import Scope
from ..signs import compare, is_zero
from ..sums.counts import COUNTS
from ..terms import Term, unwrapped
from ..values import Range, as_number, contains
from .family import Counted, Family, Source, end_of, one_draw

_ONE_END = "the kernel's theorems for any size need uniform draws from a range whose upper end alone moves, by 1"


def family_for(space: Space, variables: Collection[Term]) -> Family:
    is_uniform = len(variables) == 1 and has_word(next(iter(variables)), "uniform")
    return Truncated(space, *variables) if is_uniform else Family(space, variables)


class Truncated(Family):
    def __init__(self, space: Space, variable: Term) -> None:
        outer = set(space.scope.variables().values())

        def visit(case: Scope) -> tuple[Source, Extended, Extended]:
            scope, law, size = one_draw(case, variable)
            if law.op != "uniform" or unwrapped(law.args[0]).op != "range" or (size is not None and is_zero(size)):
                raise Beyond(_ONE_END)
            support = COUNTS["uniform"](scope.value(law.args[0])).support
            low, high = as_number(support.low), as_number(support.high)
            moving = [x for x in variables_of(high) - outer if isinstance(x, Whole)][:1]
            ends = end_of(high, moving, -1), end_of(high, moving, 1)
            if any(variables_of(x) - outer for x in (low, high - total(x.value for x in moving), size or 0, *ends)):
                raise Beyond(_ONE_END)
            return Source(variable, size, "uniform", (low,)), *ends

        sources, firsts, lasts = zip(*space.cases("ends", visit), strict=True)
        if len(set(sources)) > 1 or any(compare(x, y + 1) for x, y in zip(firsts[1:], lasts, strict=False)):
            raise Beyond(_ONE_END)
        self.space, self.interior, self.sources, (low,) = space, space.scope, [sources[0]], sources[0].arguments
        self.ranges, self.names, self.rows = [Range(low, lasts[-1])], [local("total+1")], [[1]]
        self.parameters, self._counts, self.is_faithful = [], [], compare(firsts[0], low) == 0

    def is_possible(self, source: Source, draw: int) -> bool:
        return contains(self.ranges[0], draw)

    def is_complete(self) -> bool:
        """If the end takes each value from the first outcome on, a function with mean zero is zero, by induction."""
        return self.is_faithful

    def _drawn(self, scope: Scope) -> Scope:
        (source,), added = self.sources, Variable("the total", Interval(-math.inf, math.inf)).value
        sample = Counted(source.size or 1, {}, self.ranges[0], added)
        sample.greatest = greatest = scope.number(self.names[0])
        return reading_draws(scope).with_values([(source.variable, greatest if source.size is None else sample)])
