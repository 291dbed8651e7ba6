"""The zero of a function whose enclosures are slow, by secants. No derivative is needed, and few evaluations."""

from __future__ import annotations

from flint import arb, ctx, fmpq

from lpsym.engine.numbers.isolated_zeros import Crossing
from lpsym.engine.numbers.roots import exactly
from lpsym.engine.numbers.symbolic import Real, Variable, ball, cheap_bits

_MOST_STEPS = 200


class SlowCrossing(Crossing):
    """Only a sign that a ball shows moves an end, so the secants need no trust."""

    def __init__(self, function: Real, variable: Variable, low: fmpq, high: fmpq) -> None:
        super().__init__(function, variable, low, high)
        self.cheap_bits = cheap_bits(function)
        self._precisions: set[int] = set()

    def refine(self, precision: int) -> None:
        """As far as the function's enclosures allow, at the lower or the higher of two precisions."""
        precision = 128 if precision <= 160 else 256
        if precision not in self._precisions:
            with ctx.workprec(precision):
                self._close_in()
            self._precisions.add(precision)

    def _close_in(self) -> None:
        (a, at_a), (b, at_b) = ((x, self._probe(x)) for x in (self.low, self.high))
        steps = [2 * (b - a)] * 2
        for _ in range(_MOST_STEPS):
            slope = (at_b.mid() - at_a.mid()) / (b - a)
            guess = exactly(x.mid()) if (x := b - at_b.mid() / slope).is_finite() else self.low
            # As in Brent's method, a secant that does not converge gives way to bisection.
            if not self.low < guess < self.high or 2 * abs(guess - b) > steps[-2]:
                guess = (self.low + self.high) / 2
            steps.append(abs(guess - b))
            (a, at_a), (b, at_b) = (b, at_b), (guess, self._probe(guess))
            if at_b.contains(0):
                break
        noise = 3 * at_b.rad() / abs(slope)
        for direction in (-1, 1):
            gap = max(exactly(noise.upper()) if noise.is_finite() else fmpq(0), (self.high - self.low) / 2**ctx.prec)
            while self.low < b + direction * gap < self.high:
                self._probe(b + direction * gap)
                gap *= 8

    def _probe(self, point: fmpq) -> arb:
        height = ball(self.function, {self.variable: arb(point)})
        self.low, self.high = point if height < 0 else self.low, point if height > 0 else self.high
        return height
