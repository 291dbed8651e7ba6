"""A function of the draws so far whose mean one more draw keeps, or moves in a known way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from copy import copy
from functools import cache, partial
from typing import NamedTuple, TypeAlias, cast

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.invariants import named, with_more_ranges
from lpsym.engine.arguments.recurrences import NO_CLOSED_FORM, solution
from lpsym.kernel.any_length.one_step import Endless, Process, Stage, Unread, coordinates
from lpsym.kernel.any_length.sample_moments import by_powers
from lpsym.kernel.argument import Hint, Question, canonical, following
from lpsym.kernel.errors import Beyond, Undefined, Unproved
from lpsym.kernel.formulas import (
    Formula,
    Number,
    Symbol,
    Variable,
    monomials,
    over,
    product,
    slope,
    substituted,
    symbols_of,
    symbols_within,
    total,
    variables_of,
    whole_power,
    write,
)
from lpsym.kernel.functions import at_value, divide, power
from lpsym.kernel.quantities import Opaque, is_plain_number
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.terms import is_dependent
from lpsym.kernel.values import as_number

Moment: TypeAlias = tuple[frozenset[str], tuple[tuple[int, int], ...]]
"""The members that the coordinates with sets must be, and the powers of some others, by place."""

_MOST_MOMENTS, _HIGHEST_DEGREE = 24, 3


def one_step(question: Question, search: Search) -> Iterator[Hint]:
    """A failure that a cut of an outer variable may mend is passed on at once."""
    process = cast(Process, question.problem)
    for hint in _hints(process, search):
        for degree in range(_HIGHEST_DEGREE + 1):
            yield {**hint, "degree": degree} if degree else hint
            _pass_on_cut(process, question.failure)
            if not degree and not isinstance(question.failure, Endless):
                break
    raise Beyond("no function of the draws so far was found whose mean one more draw keeps")


def _pass_on_cut(process: Process, failure: Exception | None) -> None:
    if failure and (cut := needed_cut(failure)) and not process.clock.later(cut.variable.value):
        raise failure


def _aside(search: Search) -> AbstractContextManager[None]:
    """What the kernel is asked within this is no part of the argument."""
    scratch = copy(search)
    scratch.hints, scratch.memory = {}, {}
    return following(scratch)


def _hints(process: Process, search: Search) -> Iterator[Hint]:
    """A bound is the last resort, since the kernel will then know no more of the mean."""
    bounds: list[Hint] = []
    for is_loose in (True, False):
        process.supposes = supposes = is_loose or not is_dependent(process.term)
        ranges: list[object] = []
        try:
            with _aside(search):
                _find_ranges(process, ranges, is_loose)
                stages = process.cases(ranges, "guess", lambda stage: stage)
                is_fixed = all(_never_stops(process, x) for x in stages if x.left != 0)
        except Unread:
            # An outer process lacks a feature. The kernel must meet that itself, as it will in a replay.
            yield {"ranges": ranges, "supposes": supposes}
            raise
        except (Unproved, Undefined) as failure:
            _pass_on_cut(process, failure)
            if is_loose or bounds:
                continue
            raise Beyond(f"the kernel cannot follow one step of the process: {failure}") from None
        if not stages:
            # No draw could be followed, so a guessed range is empty.
            continue
        for find in (
            (_itself, _by_moments, _by_ratio, _fixed_bounds, _stopped_bounds)
            if is_fixed
            else (_itself, _stopped_bounds)
        ):
            process.supposes = supposes
            try:
                with _aside(search):
                    found = [{"ranges": ranges, "supposes": supposes, **hint} for hint in find(process, ranges, stages)]
            except (Unproved, Undefined, Unread) as failure:
                _pass_on_cut(process, failure)
                continue
            bounds += [hint for hint in found if "bound" in hint]
            yield from (hint for hint in found if "bound" not in hint)
    if variables_of(process.horizon) or process.scope.context.model.is_arbitrary:
        yield from bounds


def _find_ranges(process: Process, ranges: list[object], is_loose: bool) -> None:
    """The kernel meets the features one by one, and each needs a range before it can go on."""
    while True:
        try:
            return process.find_features(ranges)
        except Beyond:
            if len(ranges) >= len(list(coordinates(process.shape, process.shape))):
                raise
        ranges[:] = with_more_ranges(process, ranges, is_loose=is_loose)


class Comparison(NamedTuple):
    """Of a with c."""

    a: Number
    c: Number
    is_reached: bool
    """Whether the event is likely to be that a reaches c, and not that it stays below."""


def _comparisons(process: Process, ranges: Sequence[object]) -> list[Comparison]:
    """Those that the quantity makes. If one side does not vary with the draws, it is c."""
    found: dict[str, Comparison] = {}
    early: list[Stage] = []

    def is_fixed(x: Number) -> bool:
        return not process.clock.later(x)

    def note(a: Number, c: Number, is_reached: bool) -> None:
        a, c, is_reached = (c, a, not is_reached) if is_fixed(a) else (a, c, is_reached)
        if not is_fixed(a):
            found.setdefault(min(canonical(write(a - c)), canonical(write(c - a))), Comparison(a, c, is_reached))

    def note_sign(x: Number, is_reached: bool) -> None:
        terms = [over(c * term, x.denominator) for c, term in monomials(x.numerator)] if isinstance(x, Formula) else []
        c = -total(filter(is_fixed, terms))
        note(x + c, c, is_reached)

    def visit(stage: Stage) -> None:
        # Stages before the horizon come first, and their formulas serve at the horizon too.
        if _never_stops(process, stage) or (stage.left == 0 and early):
            return
        early.extend([stage] if stage.left != 0 else [])
        try:
            for value, supposed in process.branches(stage, process.quantity):
                for symbol in symbols_within(value):
                    is_indicator = isinstance(symbol, Opaque) and symbol.kind == "positive"
                    for x in _without_abs(symbol.arguments[0]) if is_indicator else ():
                        note_sign(x, slope(value, symbol) != -1)
                for a, c in supposed[-1:] if value != 0 else ():
                    note(a, c, True)
        except Unsettled as sign:
            note_sign(sign.polynomial, True)
            raise

    with suppress(Undefined):
        process.cases(ranges, "comparisons", visit)
    return list(found.values())


def _without_abs(x: Number) -> list[Number]:
    for symbol in symbols_of(x):
        if isinstance(symbol, Opaque) and symbol.kind == "abs":
            return [substituted(x, symbol, sign * symbol.arguments[0]) for sign in (1, -1)]
    return [x]


def _itself(process: Process, ranges: Sequence[object], _: Sequence[Stage]) -> Iterator[Hint]:
    """A quantity that compares nothing may itself do."""
    if not _comparisons(process, ranges):
        yield from ({"drifts": True}, {"bound": "upper"}, {"bound": "lower"})


def _stopped_bounds(process: Process, ranges: Sequence[object], _: Sequence[Stage]) -> Iterator[Hint]:
    """The event that a reaches c has the majorants a/c and (a/c)^2. One minus either is below the opposite event."""
    comparisons = _comparisons(process, ranges)
    sides = [x.a for x in comparisons]
    for a, c, is_reached in comparisons:
        exponents = (2,) if -a in sides else (1, 2)
        for exponent in exponents if c != 0 and is_plain_number(c) else ():
            for hint in _both_ways(whole_power(over(a, c), exponent), is_reached):
                yield from (hint, {**hint, "drifts": True})


def _both_ways(V: Number, is_reached: bool) -> list[Hint]:
    hints: list[Hint] = [{"V": write(V), "bound": "upper"}, {"V": write(1 - V), "bound": "lower"}]
    return hints if is_reached else hints[::-1]


def _value(data: object, stage: Stage) -> Number:
    return as_number(stage.read(data))


def _fixed_bounds(process: Process, ranges: Sequence[object], stages: Sequence[Stage]) -> Iterator[Hint]:
    """The same majorants, with their means given the draws so far. If a is written about its mean, it is squared."""

    def given_draws(x: Number) -> Number:
        return _given_draws(process, ranges, stages, partial(_value, write(x)))

    majorants: list[tuple[int, Number, bool]] = []
    for a, c, is_reached in _comparisons(process, ranges):
        mean = process.mean_after(None, _without_ends(ranges), partial(_value, write(given_draws(a))), "guess")
        for centre, exponent in ((mean, 2), (0, 1), (0, 2)):
            if (distance := c - centre) != 0 and is_plain_number(distance):
                majorant = whole_power(over(a - centre, distance), exponent)
                majorants.append((len(canonical(write(distance))), majorant, is_reached))
    for _, majorant, is_reached in sorted(dict.fromkeys(majorants), key=lambda pair: pair[0]):
        with suppress(Unproved, Undefined):
            yield from _both_ways(given_draws(majorant), is_reached)


def _never_stops(process: Process, stage: Stage) -> bool:
    with suppress(Unproved):
        return not process.options(stage)[0]
    return False


def _free(ranges: Sequence[object], stage: Stage) -> dict[Symbol, int]:
    """The variables of the coordinates that range over an interval, with their places."""
    pairs = enumerate(zip(cast(Sequence[list[object]], ranges), stage.values, strict=True))
    return {x.symbols[0]: place for place, (domain, x) in pairs if domain[0] != "set" and isinstance(x, Formula)}


def _members(stage: Stage) -> frozenset[str]:
    return frozenset(name for name, x in stage.names.items() if name[0] == "x" and name.partition("+")[2] and x == 1)


def _without_ends(ranges: Sequence[object]) -> list[object]:
    return [each if cast(list[object], each)[0] == "set" else ["interval", "()", "-oo", "oo"] for each in ranges]


def _by_ratio(process: Process, ranges: Sequence[object], stages: Sequence[Stage]) -> Iterator[Hint]:
    """For a quantity such as t^sum, whose mean each draw multiplies by a number that the draws do not affect."""
    end, stage = stages[0], stages[-1]
    quantity = process.quantity(end)

    def moved(to: Stage) -> Number:
        found = quantity
        for symbol, place in _free(ranges, end).items():
            found = at_value(found, cast(Variable, symbol), as_number(to.values[place]))
        return found

    rate = divide(process.mean_after(stage, ranges, moved, "guess"), moved(stage))
    if process.clock.later(rate):
        raise Beyond(NO_CLOSED_FORM)
    yield {"V": write(quantity * power(rate, stage.left))}


def _by_moments(process: Process, ranges: Sequence[object], stages: Sequence[Stage]) -> Iterator[Hint]:
    yield {"V": write(_given_draws(process, ranges, stages, process.quantity))}


def _given_draws(
    process: Process, ranges: Sequence[object], stages: Sequence[Stage], final: Callable[[Stage], Number]
) -> Number:
    """The mean of a final value given the draws so far, if finitely many moments determine each other's next values."""
    going_on, unbounded = [stage for stage in stages if stage.left != 0], _without_ends(ranges)

    def in_moments(function: Callable[[Stage], Number], among: Sequence[Stage]) -> dict[Moment, Number]:
        """What the function is for the first members of the sets, and what it gains for any others."""
        found: dict[Moment, Number] = {}
        for stage in among:
            places, members = _free(ranges, stage), frozenset() if stage is among[0] else _members(stage)
            own = {powers: -x for (some, powers), x in found.items() if not some}
            for powers, x in by_powers(function(stage), list(places), NO_CLOSED_FORM):
                if any(n < 0 for _, n in powers):
                    raise Beyond(NO_CLOSED_FORM)
                key = tuple((places[symbol], n) for symbol, n in powers)
                own[key] = total([own.get(key, 0), x])
            found |= {(members, powers): x for powers, x in own.items() if x != 0}
        return found

    def value(moment: Moment, after: Stage) -> Number:
        factors = (whole_power(as_number(after.values[place]), n) for place, n in moment[1])
        return product(factors) if moment[0] <= _members(after) else 0

    start = in_moments(final, [stage for stage in stages if stage.left == 0])
    matrix: dict[Moment, dict[Moment, Number]] = {moment: {} for moment in start}
    pending = list(start)
    while pending and going_on:
        function = partial(value, column := pending.pop())
        next_mean = partial(process.mean_after, ranges=unbounded, function=function, part="guess")
        for row, entry in in_moments(next_mean, going_on).items():
            pending += [] if row in matrix else [row]
            matrix.setdefault(row, {})[column] = entry
        if len(matrix) > _MOST_MOMENTS:
            raise Beyond(NO_CLOSED_FORM)
    variable = cache(named)
    return total(
        weight
        * product([*map(variable, members), *(whole_power(variable(f"x{place + 1}+"), n) for place, n in powers)])
        for (members, powers), weight in (solution(matrix, start, going_on[0].left) if going_on else start).items()
    )
