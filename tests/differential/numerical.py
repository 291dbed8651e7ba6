"""Compares verdicts about a number with mpmath's value of it."""

import re
from collections import Counter
from fractions import Fraction

from flint import arb, ctx
from mpmath import mp
from support import statement

from lpsym.judge.decide import Judge


def as_mpf(x):
    return mp.mpf(Fraction(x).numerator) / Fraction(x).denominator


def as_ball(x, digits):
    with ctx.workdps(2 * digits):
        return arb(mp.nstr(x, 2 * digits)) * arb(1, 10.0**-digits)


class Comparison:
    """Counts verdicts, and keeps each wrong one as a claims file. `differential.run.main` drives it."""

    def __init__(self):
        self.verdicts, self.checks, self.undecided = Counter(), Counter(), Counter()
        self.faults, self.claims = [], 0

    def counts(self):
        return [sorted(self.verdicts.items()), self.checks.items(), self.undecided.most_common(25)]

    def brackets(self, seed, kind, model, quantity, value, digits, floor=0):
        """The quantity is within a relative margin of the value, or within `floor`, and is not above that."""
        margin = max(abs(value) * mp.mpf(10) ** -digits, floor)
        low, high = (_numeral(x, digits + 3) for x in (value - margin, value + margin))
        self.expect(seed, kind, f"{model}\nclaim within: {low} < {quantity} < {high}", "proved")
        self.expect(seed, kind, f"{model}\nclaim above: {quantity} >= {high}", "refuted")

    def expect(self, seed, kind, text, wanted):
        """The kernel's verdict has to agree with the engine's, so both are tested."""
        found = Judge(values=False).decide(statement(text))
        self.verdicts[kind, found.verdict, found.checked_by or ""] += 1
        if found.verdict == "undecided":
            self.undecided[kind, re.sub(r"\d+", "#", found.reason)[:110]] += 1
        elif found.verdict != wanted:
            self.faults.append(f"# seed {seed}: {found.verdict}, not {wanted} ({found.reason})\n{text}")


def _numeral(x, digits):
    """As a product, since the exponent of a numeral is limited."""
    exponent = int(mp.floor(mp.log10(abs(x)))) if x else 0
    return f"({mp.nstr(x / mp.mpf(10) ** exponent, digits)}*10^({exponent}))"
