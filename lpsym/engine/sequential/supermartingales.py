"""Bounds on a random walk that meets a barrier above it, from exponential martingales.

With W the height, and g(t) the expectation of exp(t*step), exp(t*W)/g(t)^n is a martingale. A hint gives tilts t:

    upper  t >= 0 and g(t) <= 1: the barrier is reached with probability at most exp(-t*distance) (Ville)
    lower  t > 0 and g(t) >= 1: it is reached with probability at least exp(-t*(distance + overshoot))
    decay  g(t) < 1: the time that this takes has a geometric tail
"""

from __future__ import annotations

from typing import NamedTuple

from lpsym.engine.advice import Hint
from lpsym.engine.evaluation.hints import read_real, read_reals
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Real
from lpsym.engine.sequential.linear_conditions import Steps, dot
from lpsym.engine.signs.methods import known_signs
from lpsym.statements.errors import require

TILTS = {
    "upper": (NONNEGATIVE, NONPOSITIVE, "a supermartingale"),
    "lower": (POSITIVE, NONNEGATIVE, "a submartingale"),
    "decay": (NONZERO, NEGATIVE, "a strict supermartingale"),
}
"""The signs that t and g(t) - 1 must have."""


class RandomWalk(NamedTuple):
    cell: Cell
    steps: Steps
    chances: tuple[Real, ...]

    def growth(self, tilt: Real) -> Real:
        return dot(self.chances, [irrationals.exp(tilt * step) for step in self.steps])

    def admits(self, role: str, tilt: Real) -> bool:
        """On the whole cell, which a hint may not cut."""
        needs = zip((tilt, self.growth(tilt) - 1), TILTS[role][:2], strict=True)
        return all(not known_signs(self.cell, value) & ~signs for value, signs in needs)

    def tilts(self) -> dict[str, Real]:
        def check(hint: Hint) -> dict[str, Real]:
            for name, own in (("steps", self.steps), ("chances", self.chances)):
                require(read_reals(self.cell, hint.get(name)) == list(own), f"the hint is for a walk with other {name}")
            found = {role: read_real(self.cell, hint[role]) for role in TILTS if role in hint}
            for role, tilt in found.items():
                require(self.admits(role, tilt), f"the {role} tilt does not give {TILTS[role][2]}")
            return found

        return self.cell.advice.consult("supermartingale", self, check, "no supermartingale bounds the long samples")
