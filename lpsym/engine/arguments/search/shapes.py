"""Supporting lines of convex functions and differences of monotone ones, at the points that a statement has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lpsym.engine.arguments.search.situations import Situation
from lpsym.engine.arguments.search.steps import Step, known, scaled
from lpsym.kernel.arbitrary.deductions import SHAPES
from lpsym.kernel.bernstein import ANY_SIGN
from lpsym.kernel.errors import Rejected
from lpsym.kernel.formulas import Number, Symbol
from lpsym.kernel.quantities import Opaque, tidy
from lpsym.kernel.signs import NONZERO
from lpsym.kernel.terms import arbitrary_part
from lpsym.kernel.values import Value, as_number, is_number, write_value

_ANCHORS: dict[object, tuple[Number, ...]] = {"exp": (0,), "log": (1,), "sqrt": (1,), "inverse": (1,)}
"""Points at which these functions have rational values."""


class Function(NamedTuple):
    """Of one number: a whole power, a concrete function, or an arbitrary one with its other arguments fixed."""

    name: int | str
    place: int | None = None
    others: tuple[Value, ...] = ()

    @property
    def written(self) -> object:
        return self.name if self.place is None else [self.name, self.place, [write_value(x) for x in self.others]]

    @property
    def anchors(self) -> tuple[Number, ...]:
        return _ANCHORS.get(self.name, ()) if self.place is None else ()


def applications(situation: Situation, symbols: Iterable[Symbol]) -> Iterator[tuple[Function, Number]]:
    """The functions with a shape that these symbols are values of, each with its argument."""
    names = situation.setting.deduction.scope.context.model.names
    for symbol in symbols:
        if isinstance(symbol, Opaque) and symbol.kind in SHAPES:
            yield Function(symbol.kind), symbol.arguments[0]
        elif isinstance(symbol, Opaque) and symbol.kind == "value" and symbol.name in names:
            part, values = arbitrary_part(names[symbol.name]), symbol.values
            for place in {int(shape.args[0].number) - 1 for shape in part.args[2:]} if part else ():
                if is_number(values[place]):
                    yield Function(symbol.name, place, values[:place] + values[place + 1 :]), as_number(values[place])


def by_shape(situation: Situation, rule: str, function: Function, a: Number, b: Number) -> Sequence[Step]:
    """The fact by the rule `support` or `monotone`, if it says anything."""
    apart = situation.signed(tidy(a - b))
    if a == b or (rule == "monotone" and apart.signs >= NONZERO):
        return []
    ends = situation.signed(a), situation.signed(b)

    def step(difference: Step) -> Step:
        premises = (*ends, difference)
        fact = situation.setting.by_shape(rule, function.written, *premises)
        return Step(tidy(fact.quantity), fact.signs, lambda: [rule, function.written, *(x.proof() for x in premises)])

    with suppress(Rejected):
        found = step(apart)
        if rule == "support" and 0 in found.signs and 0 not in (strict := step(known(apart.quantity, NONZERO))).signs:
            sign = max(strict.signs)
            found = replace(scaled(found, sign), strictly=lambda: (apart.quantity, NONZERO, scaled(strict, sign)))
        return [found] if found.signs != ANY_SIGN else []
    return []
