"""A process whose draws are only compared with some paths, as in the likelihood of an observation.

The probability of a path is the product, along it, of each draw's probability and of the chance of going on or, at
the end, of stopping. All other paths together have what is left. The process is read only along the compared paths.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from .errors import Beyond
from .formulas import Number, normal, total
from .laws import Law, listed
from .scopes import Scope
from .sequential import Design
from .signs import is_zero
from .terms import Term
from .values import OtherPath, Value, equal


def _drawn(draw: Law, outcome: Value) -> tuple[Value, Number]:
    """An outcome as the distribution has it, where 1 may be `true`, and its probability."""
    own = next((x for x in draw.outcomes if equal(x, outcome)), outcome)
    return own, draw.expectation(lambda x: int(equal(x, outcome)))


def _along(design: Design, wanted: tuple[Value, ...], law_of: Callable[[Scope, Term], Law]) -> tuple[Value, Number]:
    state, path = design.start, list[Value]()
    chance: Number = int(0 < len(wanted) <= design.most)
    while len(path) < len(wanted) and chance != 0:
        outcome, own = _drawn(law_of(*design.next_draw(state)), wanted[len(path)])
        if is_zero(own):
            return wanted, 0
        path.append(outcome)
        state = design.after(state, outcome)
        stop = design.stopping(state, len(path))
        factor = stop if len(path) == len(wanted) else 1 - stop
        chance = 0 if is_zero(factor) else normal(chance * own * factor)
    return tuple(path), chance


def compared_paths(design: Design, paths: Collection[tuple[Value, ...]], law_of: Callable[[Scope, Term], Law]) -> Law:
    if design.horizon is None:
        raise Beyond("the kernel has no rule for sampling without a horizon")
    found = [_along(design, path, law_of) for path in dict.fromkeys(paths)]
    chances = [chance for _, chance in found]
    return listed([*(path for path, _ in found), OtherPath(paths)], [*chances, 1 - total(chances)])
