"""Samples and processes of any length in a statement about arbitrary objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..any_length.draws import Clock, OfDraw, value_of
from ..any_length.means import Reader, is_process, mean_over_sequences
from ..any_length.sample_moments import has_no_bound
from ..argument import remembered
from ..bernstein import Signs
from ..errors import Beyond
from ..formulas import Number, read_polynomial
from ..quantities import tidy
from ..scopes import Scope
from ..terms import ARBITRARY, Term
from ..values import Value, as_number
from .deductions import Deduction, holds, theory_of, with_theory


class Arbitrary(NamedTuple):
    expected: Callable[[Scope, Term, OfDraw], Number]
    allows_unbounded: bool
    """A process has its own check that its means are finite."""
    most_draws: float
    """How many may be drawn at once. Two need their independence."""
    is_arbitrary: bool = True

    def mean(self, scope: Scope, distribution: Term, function: OfDraw) -> Number:
        clock = Clock()

        def checked(drawn: Scope, outcome: Value) -> Number:
            if not self.allows_unbounded and has_no_bound(outcome, clock):
                raise Beyond("the kernel takes arbitrary objects only with samples whose draws are bounded")
            if len(theory_of(drawn).drawn) > self.most_draws:
                raise Beyond("it needs the independence of the draws")
            return function(drawn, outcome)

        return self.expected(scope, distribution, checked)

    def holds(self, scope: Scope, x: Number, wanted: Signs) -> bool:
        return holds(scope, x, wanted)

    def note(self, part: Number) -> None:
        """Unbounded draws are refused, or are those of a process."""

    def apart(self, scope: Scope) -> Scope:
        old = theory_of(scope)
        return with_theory(scope, replace(old, facts=[*old.facts], notions=[*old.notions], points=[*old.points]))

    def read(self, scope: Scope, data: object, names: Mapping[str, Number]) -> Number:
        def other(part: object) -> Number:
            match part:
                case ["name", str(name)] if name in names:
                    return names[name]
                case ["/" | "power" as op, first, second]:
                    sides = (self.read(scope, x, names) for x in (first, second))
                    return as_number(value_of(scope, "/" if op == "/" else "^", *sides))
            return Deduction(scope, (), None, set()).number(part)

        return tidy(read_polynomial(data, other))


def require_stepwise(scope: Scope) -> None:
    if theory_of(scope).rules.isdisjoint(("optional_stopping", "induction")):
        raise Beyond("it needs optional_stopping or induction")


def has_only_rules(term: Term) -> bool:
    """Whether nothing arbitrary is in it but for stopping rules, whose values the rule of one step never needs."""
    parts = [*term.args[:-2], term.args[-1]] if term.op in ("sequential", "process") else term.args
    return remembered((has_only_rules, term), lambda: term.op not in ARBITRARY and all(map(has_only_rules, parts)))


def over_sequences(
    scope: Scope, term: Term, variables: Sequence[Term], expected: Callable[[Scope, Term, OfDraw], Number], read: Reader
) -> Number:
    theory = theory_of(scope)
    if any(map(is_process, variables)):
        require_stepwise(scope)
    is_free = not theory.rules.isdisjoint(("independence", "optional_stopping", "induction"))
    calculus = Arbitrary(expected, all(map(is_process, variables)), math.inf if is_free else len(theory.drawn) + 1)
    return tidy(mean_over_sequences(scope, term, None, variables, calculus, read))
