"""Means that involve samples and processes of any length, whose draws have known distributions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, cast

from ..argument import Hint, canonical
from ..bernstein import Signs
from ..families import FAMILIES
from ..formulas import Number, Variable, whole_power
from ..functions import read_number
from ..laws import asking
from ..scopes import Scope, selected
from ..signs import NONNEGATIVE, has_sign, signs
from ..terms import Term, is_dependent, is_distribution, with_parents
from .continuous import continuous_law
from .draws import Calculus, Clock, OfDraw
from .one_step import Process
from .sample_moments import has_no_bound, is_moderate
from .samples import mean_over_samples

Reader: TypeAlias = Callable[[Scope], Number]
_SEQUENCES = ("iid", "sequential", "process")
_WITH_ALL_MOMENTS = FAMILIES.keys() - {"student_t", "fisher_f"}


class Named(NamedTuple):
    value: Number


class Known(NamedTuple):
    over_one: Callable[[Scope, Term, Reader], Number]
    """The mean over one variable that is not continuous, whose parents have been drawn."""
    met: set[str]
    """Has "unbounded" once such a variable has been drawn, and "heavy" once one has that may lack some moment."""
    parts: set[Number]
    is_arbitrary: bool = False

    def mean(self, scope: Scope, distribution: Term, function: OfDraw) -> Number:
        if not is_distribution(distribution):
            return self.in_turn(
                scope, with_parents(distribution.randoms), lambda at: function(at, at.value(distribution))
            )
        draw = Term("random", [distribution], "draw+", ["name", "draw+"])
        return self.in_turn(scope, [draw], lambda at: function(at, at[draw]))

    def in_turn(self, scope: Scope, order: Sequence[Term], read: Reader) -> Number:
        if not order:
            return read(scope)

        clock, (inner, distribution) = Clock(), selected(scope, order[0].args[0])

        def onward(drawn: Scope) -> Number:
            if has_no_bound(drawn[order[0]], clock):
                self.met.update(["unbounded"] if distribution.op in _WITH_ALL_MOMENTS else ["unbounded", "heavy"])
            self.met.update(["heavy"] if order[0].args[0].randoms else [])
            return self.in_turn(drawn, order[1:], read)

        if law := continuous_law(inner, distribution):
            return law.mean(scope, order[0], order[0], onward)
        token = asking.set((scope, *asking.get()[1:]))
        try:
            return self.over_one(scope, order[0], onward)
        finally:
            asking.reset(token)

    def holds(self, scope: Scope, x: Number, wanted: Signs) -> bool:
        return has_sign(x, wanted)

    def note(self, part: Number) -> None:
        self.parts.add(part)

    def apart(self, scope: Scope) -> Scope:
        return scope

    def read(self, scope: Scope, data: object, names: Mapping[str, Number]) -> Number:
        return read_number(data, cast(Mapping[str, Variable], {name: Named(x) for name, x in names.items()}))


def sequences_among(order: Sequence[Term]) -> list[Term]:
    """The samples and processes on which no other variable depends."""
    parents = {parent for variable in order for parent in variable.args[0].randoms}
    return [x for x in order if x not in parents and _design(x).op in _SEQUENCES]


def _design(variable: Term) -> Term:
    distribution = variable.args[0]
    while distribution.op in ("let", "at", "call", "function"):
        distribution = distribution.args[-1 if distribution.op == "function" else 0]
    return distribution


def is_process(variable: Term) -> bool:
    return _design(variable).op != "iid"


def mean_over_sequences(
    scope: Scope, term: Term, part: object, variables: Sequence[Term], calculus: Calculus, read: Reader
) -> Number:
    """They are independent, given their parents, which have been drawn. A sample may also be taken as a process."""
    if not variables:
        return read(scope)
    first, *others = sorted(variables, key=is_process, reverse=True)

    def onward(drawn: Scope) -> Number:
        return mean_over_sequences(drawn, term, part, others, calculus, read)

    def stepwise() -> Number:
        process = Process(scope, first, calculus, onward, term)
        return scope.step("one_step", term, process.check, process, [part, first.text])

    def check(hint: Hint) -> Number:
        if hint.get("stepwise") is True:
            return stepwise()
        return mean_over_samples(scope, canonical([term.data, part]), variables, calculus, read, hint)

    return stepwise() if is_process(first) else scope.step("sample", term, check, term, part)


def mean_at_any_length(
    scope: Scope, variables: Iterable[Term], over_one: Callable[[Scope, Term, Reader], Number], read: Reader
) -> Number:
    """By Fubini's theorem, the draws may be taken in turn if the quantity is never negative, or has a mean in absolute
    value. A polynomial in independent draws with all their moments has. Otherwise the mean of its square shows it."""
    known, order, (_, term, part) = Known(over_one, set(), set()), with_parents(variables), asking.get()
    last, clock, values = sequences_among(order), Clock(), set[Number]()
    first = [variable for variable in order if variable not in last]

    def mean(part: object, read: Reader) -> Number:
        return known.in_turn(scope, first, lambda drawn: mean_over_sequences(drawn, term, part, last, known, read))

    def noted(drawn: Scope) -> Number:
        values.add(value := read(drawn))
        return value

    found = mean(part, noted)
    # A process's own rule bounds only the moments that are left when the other variables have been summed over.
    is_heavy = "heavy" in known.met or any(x.args[0].randoms or (order[1:] and is_dependent(_design(x))) for x in last)
    is_polynomial = not is_heavy and all(is_moderate(x, clock.later(x)) for x in values | known.parts)
    if "unbounded" in known.met and not is_polynomial and not all(signs(x) <= NONNEGATIVE for x in values):
        mean([part, "square"], lambda drawn: whole_power(read(drawn), 2))
    return found
