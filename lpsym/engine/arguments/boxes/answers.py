"""What the search is for: an allowed design, a proof or a counterexample, and the best designs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from lpsym.engine.arguments.boxes.tree import NotRuledOut, TreeSearch, is_costly
from lpsym.engine.arguments.boxes.wider_bounds import WiderBounds
from lpsym.kernel.argument import Hint
from lpsym.kernel.balls import rational_bounds
from lpsym.kernel.boxes.designs import Designs
from lpsym.kernel.boxes.events import BITS
from lpsym.kernel.boxes.intervals import HIGH, LOW, NO_END, Bound, Box, End
from lpsym.kernel.certificate import Claim
from lpsym.kernel.errors import Beyond, require
from lpsym.kernel.expressions import extreme
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import compare
from lpsym.kernel.terms import Term, applied
from lpsym.kernel.values import Value, write_value
from lpsym.kernel.verdicts import allowed_values, require_known_words

MOST_POINTS = 2000
"""That are evaluated one by one. Past this, bounds are of little use."""
_POINTS_IN_A_PROOF, _BOXES_FOR_A_COUNTEREXAMPLE = 200, 500


class Reached(Beyond):
    """An allowed point that ends a search."""

    def __init__(self, point: dict[Term, Value]) -> None:
        super().__init__("the claim is false at an allowed value")
        self.point = point


class NoDesign(Beyond):
    """The bounds and the points show that no value meets the conditions."""


class _Points:
    """Single designs, which are evaluated exactly only where their bounds do not tell."""

    def __init__(self, designs: Designs, most: int = MOST_POINTS) -> None:
        self.designs, self.most = designs, most
        self.seen: set[tuple[End, ...]] = set()

    def values(self, box: Box) -> dict[Term, Value]:
        numbers = [cast(int, box[LOW][axis]) for axis in self.designs.axes]
        return dict(zip(self.designs.space.unknowns, numbers, strict=True))

    def scope(self, box: Box) -> Scope:
        return self.designs.space.scope.with_values(self.values(box).items())

    def is_allowed(self, box: Box) -> bool:
        self.seen.add(tuple(box[LOW].values()))
        if len(self.seen) > self.most:
            raise NotRuledOut(f"bounds leave more than {self.most:,} designs open")
        return _surely(self.designs.conditions, box) or self.designs.allowed(box) is not None

    def written(self, values: dict[Term, Value] | Scope) -> dict[str, object]:
        return {name.text: write_value(values[name]) for name in self.designs.space.unknowns}


def _surely(conditions: Sequence[Bound], box: Box) -> bool:
    with suppress(Beyond):
        return all(condition(box, LOW) > 0 for condition in conditions)
    return False


def designs_of(claim: Claim) -> Designs:
    require_known_words(claim)
    return Designs(allowed_values(claim, claim.term), WiderBounds)


def allowed_design(designs: Designs) -> dict[Term, Value]:
    points = _Points(designs)

    def visit(box: Box) -> None:
        if points.is_allowed(box):
            raise Reached(points.values(box))

    try:
        TreeSearch(designs, designs.conditions, visit).tree(ends_first=False)
    except Reached as reached:
        return reached.point
    raise NoDesign("the conditions leave no value")


def proof(designs: Designs) -> Hint:
    """Of the space's proposition. Raises Reached at a counterexample."""
    claim, points = designs.space.term, _Points(designs, _POINTS_IN_A_PROOF)
    fails, allowed = designs.bound(applied("not", claim)), []

    def visit(box: Box) -> None:
        if points.is_allowed(box):
            if _surely([fails], box) or not points.scope(box).truth(claim):
                raise Reached(points.values(box))
            allowed.append(points.values(box))

    def glance(box: Box) -> None:
        if _surely(reasons, box):
            raise Reached(points.values(box))

    reasons = [fails, *designs.conditions]
    search = TreeSearch(designs, reasons, visit, glance)
    try:
        try:
            tree = search.tree(ends_first=True)
        except NotRuledOut:
            if not is_costly(designs):
                TreeSearch(designs, reasons, glance).tree(ends_first=False, most=_BOXES_FOR_A_COUNTEREXAMPLE)
            raise
    except Reached as false:
        if len(designs.axes) == 1:
            with suppress(NotRuledOut):
                search.in_order(cast(int, false.point[designs.space.unknowns[0]]))
        raise
    return {"at": points.written(allowed[0] if allowed else allowed_design(designs)), "boxes": tree}


def replay(claim: Claim, hint: Hint) -> None:
    """Of a proof that rests on bounds which the kernel lacks."""
    designs = designs_of(claim)
    space = designs.space
    for point in (space.point(hint.get("at")), *designs.left_by(hint.get("boxes"), space.term)):
        require(point.truth(space.term), "the claim is false at an allowed value")


def require_defined(designs: Designs) -> None:
    """That the space's proposition has a value at each allowed point. Raises Undefined, or Beyond if it cannot tell."""
    claim, points = designs.space.term, _Points(designs)
    bound = designs.bound(claim)

    def visit(box: Box) -> None:
        if points.is_allowed(box):
            points.scope(box).truth(claim)

    TreeSearch(designs, [lambda box, _: 0 * bound(box, LOW), *designs.conditions], visit).tree(ends_first=True)


def best_designs(designs: Designs) -> tuple[list[Scope], Hint]:
    """All points at which the quantity of an argmin or argmax is best, and the step that shows it of the first."""
    quantity, sign = designs.space.term.args[0], 1 if designs.space.term.op == "argmin" else -1
    cost = designs.bounds.defined(lambda: sign * designs.scope.number(quantity))
    points, found = _Points(designs), {}
    ceiling: End = NO_END[HIGH]

    def may_be_as_good(box: Box, _: int) -> End:
        return cost(box, LOW) <= ceiling

    def visit(box: Box) -> None:
        nonlocal ceiling
        if points.is_allowed(box):
            found[tuple(points.values(box).values())], search.has_a_point = box, True
            try:
                ceiling = min(ceiling, cost(box, HIGH))
            except Beyond:
                if ends := rational_bounds(sign * points.scope(box).number(quantity), 2 * BITS):
                    ceiling = min(ceiling, ends[HIGH])

    search = TreeSearch(designs, [may_be_as_good, *designs.conditions], visit)
    tree = search.tree(ends_first=False)
    if not (left := [points.scope(found[key]) for key in sorted(found) if search.reason_against(found[key]) is None]):
        raise NoDesign("the conditions leave no value")
    values = [point.number(quantity) for point in left]
    level = extreme(list(values), -sign)
    best = [point for point, value in zip(left, values, strict=True) if compare(value, level) == 0]
    return best, {"at": points.written(best[0]), "boxes": tree}
