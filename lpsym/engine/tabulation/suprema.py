"""A supremum in many rows, as an unconditional test has one for each table.

sup(P(S <= t)) never falls as t rises. So its value at one t bounds it at all the others, and bisection finds where it
passes a level.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope, truths
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.tabulation.bounds import Bounds, bounds_on
from lpsym.engine.tabulation.columns import Column, repeated
from lpsym.engine.tabulation.events import Events
from lpsym.engine.tabulation.pointwise import bindings, has_body, reached
from lpsym.engine.tabulation.rows import Rows, names_in
from lpsym.engine.tabulation.suitability import drawn_in
from lpsym.engine.tabulation.sweeps import Sweep
from lpsym.statements.terms import Term

_TOLERANCE = 1e-4


@dataclass(eq=False)
class _Row:
    """Its threshold, with the sign that makes the supremum rise, and what is known of that supremum."""

    family: object
    """Shared by rows that differ in their thresholds alone."""
    level: tuple[float, float]
    low: float = 0.0
    high: float = 1.0
    is_computed: bool = False


class Tables(Events):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._rows: dict[Hashable, dict[Hashable, _Row]] = {}

    def computed(self, term: Term, rows: Rows) -> Column:
        if reached(term).op not in ("sup", "inf") or (found := self._known(term, rows)) is None:
            return super().computed(term, rows)
        families: dict[object, list[int]] = {}
        for place, row in enumerate(found):
            families.setdefault(row.family, []).append(place)
        for places in families.values():
            if left := sorted((n for n in places if not found[n].is_computed), key=lambda n: found[n].level):
                middle = left[len(left) // 2]
                pivot, (extreme, single) = found[middle], self.within(term, rows.row(middle))
                pivot.low, pivot.high = bounds_on_extreme(self.scope_at(single.fixed), extreme)
                pivot.is_computed = True
                for row in map(found.__getitem__, places):
                    if row.level[0] >= pivot.level[1]:
                        row.low = max(row.low, pivot.low)
                    if row.level[1] <= pivot.level[0]:
                        row.high = min(row.high, pivot.high)
        return Bounds([row.low for row in found], [row.high for row in found])

    def _known(self, term: Term, rows: Rows) -> list[_Row] | None:
        """None unless the term is the extreme of a probability in which the rows give a threshold."""
        names = names_in(term, rows.columns)
        if any(isinstance(rows.columns[name], Bounds) for name in names):
            return None
        keys = list(zip(*(repeated(rows.columns[name].values(), rows.size) for name in names), strict=True))
        known = self._rows.setdefault((term, *names, rows.key(term), truths(keys[0])), {})
        if not all(map(known.__contains__, keys)):
            if (found := self._thresholds(*self.within(term, rows))) is None:
                return None
            known.update(zip(keys, found, strict=True))
        return [known[key] for key in keys]

    def _thresholds(self, term: Term, rows: Rows) -> list[_Row] | None:
        quantity, *given = term.args
        keys = [column for part in given for column in rows.of(part)]
        keys += [column for name, column in rows.columns.items() if name.op == "constant"]
        ranging = term.bound
        while has_body(quantity):
            passed = {name: value for name, value in bindings(quantity)[1].items() if names_in(value, ranging)}
            keys += [column for value in passed.values() for column in rows.without(ranging).of(value)]
            keys += [column for name in passed if name.args for column in rows.without(ranging).of(name.args[0])]
            set_here = bindings(quantity)[1]
            quantity, rows = self.inside(quantity, rows, ranging)
            ranging = ranging.difference(set_here).union(passed)
        if quantity.op != "P":
            return None
        (event, *given), variables = quantity.args, drawn_in(quantity)
        inner = [*variables, *ranging]
        summand = self.summand([event], None, rows, inner)
        # A condition after the threshold is read at more outcomes as that rises, and may then be undefined.
        if not (threshold := summand.threshold) or threshold.guards or sum(threshold.signs) == 0:
            return None
        levels = Bounds.of(threshold.levels if sum(threshold.signs) < 0 else -threshold.levels)
        ends = list(zip(repeated(levels.low, rows.size), repeated(levels.high, rows.size), strict=True))
        keys += [column for variable in variables for column in rows.of(variable.args[0])]
        families: list[object] = [None] * rows.size
        for places in self.alike(rows, inner, [*summand.parts, *given], keys):
            family = object()
            for place in places:
                families[place] = family
        return list(map(_Row, families, ends))


def bounds_on_extreme(scope: Scope, term: Term) -> tuple[float, float]:
    """On a supremum or an infimum: by sweeps, or else from its exact value."""
    (quantity, *given), direction = term.args, 1 if term.op == "sup" else -1
    table = Tables(scope)

    def on_case(case: Scope) -> tuple[float, float]:
        if not case.cell.depth:
            return bounds_on(as_real(evaluate(case, quantity)) * direction)
        sweep = Sweep(table, case, quantity, direction)
        return sweep.highest(_TOLERANCE)[:2] if sweep.is_possible() else (-math.inf, math.inf)

    root = scope.on(scope.cell.root)
    low, high = map(max, zip(*Space.of_parameters(root, quantity, given=given).cases(on_case), strict=True))
    if high == math.inf:
        return bounds_on(as_real(evaluate(scope, term)))
    return (low, high) if direction > 0 else (-high, -low)
