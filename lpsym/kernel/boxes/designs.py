"""The rule that goes through the allowed values of some whole numbers by boxes."""

from contextlib import suppress
from math import inf
from typing import cast

from ..argument import as_count, as_list
from ..cases import Space
from ..errors import Beyond, Undefined, require
from ..formulas import Formula, Whole
from ..functions import is_whole
from ..scopes import Scope
from ..terms import Term, applied, unwrapped
from ..values import Range, contains
from .bounds import Bounds
from .intervals import HIGH, LOW, NO_END, Bound, Box, narrowed, whole_part


class Designs:
    """A space of whole numbers, within a box. Each condition bounds something that is 1 at every allowed point."""

    def __init__(self, space: Space, kind: type[Bounds] = Bounds) -> None:
        self.space, self.bounds, self.scope = space, kind(space.scope.context), space.scope.with_values()
        self.scope.context = space.scope.context._replace(meanings=self.bounds)
        self.box: Box = {}, {}
        self.axes = list(map(self._new_axis, space.unknowns))
        self.conditions = [self.bounds.bound(self.bounds.exceeds(fact, True)) for fact in self.bounds.facts[1:]]
        self.conditions += map(self._assume, space.conditions)

    def _new_axis(self, name: Term) -> Whole:
        if (domain := unwrapped(name.args[0])).op != "range":
            raise Beyond("a box needs ranges of whole numbers")
        ends = self.bounds.ends_of(self.scope, domain)
        if self.bounds.needed:
            raise Beyond("the end of a range may be undefined")
        a, b = (whole_part(self.bounds.bound(ends[n])(self.box, n)) if n in ends else NO_END[n] for n in (LOW, HIGH))
        axis = Whole(name.text, Range(a if isinstance(a, int) else -inf, b if isinstance(b, int) else inf).interval)
        self.bounds.roles[axis], self.scope[name] = lambda box, side: box[side][axis], axis.value
        self.bounds.facts += [(axis.value - x) * (-1) ** n for n, x in ends.items() if isinstance(x, Formula)]
        self.box = narrowed(self.box, axis, a, b)
        return axis

    def _assume(self, condition: Term) -> Bound:
        """An inequality between whole numbers is a fact for all that is read after it."""
        found, plain = self.bound(condition), unwrapped(condition)
        if plain.op in ("<", "<=", ">", ">="):
            with suppress(Undefined):
                excess = self.bounds.excess(self.scope, plain)
                self.bounds.facts += [excess - ("=" not in plain.op)] * is_whole(excess)
        return found

    def bound(self, condition: Term) -> Bound:
        return self.bounds.defined(lambda: self.bounds.truth(self.scope, condition))

    def allowed(self, box: Box) -> Scope | None:
        """The point that a box is, if it is allowed."""
        require(box[LOW] == box[HIGH], "a box that is not ruled out is more than a point")
        values = [cast(int, box[LOW][axis]) for axis in self.axes]
        point = self.space.scope.with_values(zip(self.space.unknowns, values, strict=True))
        is_inside = all(contains(point.domain(name), point[name]) for name in self.space.unknowns)
        return point if is_inside and all(map(point.truth, self.space.conditions)) else None

    def left_by(self, tree: object, goal: Term) -> list[Scope]:
        """The allowed points at which the goal is not shown to hold. The two parts of a cut box tile it, so the leaves
        tile the whole box. On each but these points, bounds show that a condition fails or that the goal holds."""
        reasons, pending = [self.bound(applied("not", goal)), *self.conditions], [self.box]
        left: list[Scope] = []
        for node in as_list(tree):
            require(pending, "a tree goes on past its last box")
            box = pending.pop()
            match node:
                case [int(number), last] if type(last) is int and 0 <= number < len(self.axes):
                    low, high = (ends[axis := self.axes[number]] for ends in box)
                    require(low <= last < high, "a cut is outside its box")
                    pending += narrowed(box, axis, last + 1, high), narrowed(box, axis, low, last)
                case None:
                    left += filter(None, [self.allowed(box)])
                case _:
                    require(reasons[as_count(node, len(reasons) - 1)](box, HIGH) < 1, "a box is not ruled out")
        require(not pending, "a tree leaves out a box")
        return left
