"""Guesses where the features of a process stay, from its first few draws and from the chances of its next one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lpsym.engine.arguments.polynomials import in_powers_of
from lpsym.engine.arguments.recurrences import combination_of
from lpsym.kernel.any_length.one_step import LEFT, Process, Stage, Unread, coordinates
from lpsym.kernel.arbitrary.deductions import Fact, theory_of
from lpsym.kernel.bernstein import Signs
from lpsym.kernel.errors import Undefined, Unproved
from lpsym.kernel.expectation import selected
from lpsym.kernel.formulas import Extended, Formula, Interval, Number, Variable, Whole, over, total, variables_of, write
from lpsym.kernel.functions import is_whole
from lpsym.kernel.quantities import Draw, symbol_of
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, signs
from lpsym.kernel.terms import is_distribution
from lpsym.kernel.values import Value, as_number, as_outcome, is_number, write_value

_LONGEST, _LONGEST_UNLISTED, _WIDEST = 7, 3, 40


class Reached(NamedTuple):
    length: int
    values: tuple[Value, ...]
    scope: Scope
    """Of the last draw."""


def named(name: str) -> Number:
    """A variable that serves only to write a hint."""
    return Variable(name, Interval(-math.inf, math.inf)).value


def _is_unlisted(process: Process, values: tuple[Value, ...]) -> bool:
    """Whether they involve a draw that stands for many outcomes."""
    has_formulas = any(isinstance(x, Formula) for x in values)
    return bool(process.clock.later(values)) or (process.calculus.is_arbitrary and has_formulas)


def with_more_ranges(process: Process, ranges: Sequence[object], *, is_loose: bool) -> list[object]:
    """One for each coordinate that the kernel has met. Loose ranges have fixed ends, and so are easier to cut."""
    reached, found = list(_first_draws(process)), list(ranges)
    length = process.horizon - named(LEFT.text)
    for place in range(len(ranges), len(list(coordinates(process.shape, process.shape)))):
        found.append(_range(process, reached, place, length, is_loose))
    with suppress(Unproved, Undefined, Unread):
        for stage, chance in (
            pair for pairs in process.cases(found, "guess", lambda at: _chances(process, at)) for pair in pairs
        ):
            _narrow(found, len(ranges), stage, chance)
    return found


def _first_draws(process: Process) -> Iterator[Reached]:
    """Paths with the same features are followed once."""
    paths: dict[tuple[Value, ...], tuple[Value, ...]] = {process.shape: ()}
    for length in range(1, _LONGEST + 1):
        longer: dict[tuple[Value, ...], tuple[Value, ...]] = {}
        scopes: dict[tuple[Value, ...], Scope] = {}
        for features, path in paths.items():
            with suppress(Unproved, Undefined):
                for drawn, x in _outcomes(process, path):
                    after = (
                        each.after(drawn, old, x) for each, old in zip(process.features.values(), features, strict=True)
                    )
                    longer.setdefault(key := tuple(after), (*path, x))
                    scopes[key] = drawn
        yield from (
            Reached(length, tuple(coordinates(process.shape, features)), scopes[features]) for features in longer
        )
        is_listed = not any(_is_unlisted(process, path) for path in longer.values())
        if len(longer) > _WIDEST or (length == _LONGEST_UNLISTED and not is_listed):
            return
        paths = longer


def _outcomes(process: Process, path: tuple[Value, ...]) -> list[tuple[Scope, Value]]:
    """A coin or a list gives its outcomes whatever their chances, whose signs might need cases."""
    scope, draw = process.next_draw(process.scope, path, ("guess", path))
    inner, law = selected(scope, draw) if is_distribution(draw) else (scope, draw)
    if law.op in ("bernoulli", "lookup"):
        return [(scope, as_outcome(x)) for x in ((0, 1) if law.op == "bernoulli" else map(inner.value, law.args[::2]))]
    found: list[tuple[Scope, Value]] = []
    process.calculus.mean(scope, draw, lambda drawn, x: found.append((drawn, as_outcome(x))) or 0)  # type: ignore[func-returns-value]
    return found


def _range(process: Process, reached: Sequence[Reached], place: int, length: Number, is_loose: bool) -> object:
    values = [each.values[place] for each in reached]
    longest = max((each.length for each in reached), default=0)
    earlier = {each.values[place] for each in reached if each.length < longest - 1}
    is_listed = not _is_unlisted(process, tuple(values))
    if not all(map(is_number, values)) or (is_listed and earlier == set(values)):
        return ["set", *map(write_value, dict.fromkeys(values))]
    others = [other for other in range(place) if all(is_number(each.values[other]) for each in reached)]
    columns: list[list[Number]] = [[1] * len(reached), [each.length for each in reached]]
    columns += [[as_number(each.values[other]) for each in reached] for other in others]
    weights = combination_of(columns, list(map(as_number, values)))
    if weights and len(reached) > 2 and not _is_unlisted(process, tuple(weights)):
        terms = [1, length, *(named(f"x{other + 1}+") for other in others)]
        return ["set", write(total(weight * term for weight, term in zip(weights, terms, strict=True)))]
    low, high = (_bound(process, reached, place, None if is_loose else length, side) for side in (-1, 1))
    if not is_loose and all(is_whole(as_number(x)) for x in values):
        return ["range", write(low), write(high)]
    is_positive = low == 0 and _always(process, reached, place, POSITIVE)
    return ["interval", "(]" if is_positive else "[]", write(low), write(high)]


def _always(process: Process, reached: Sequence[Reached], place: int, wanted: Signs) -> bool:
    """Of arbitrary draws only the first is looked at. A failing deduction is slow, so unlikely ones are skipped."""
    rows = [(as_number(each.values[place]), each.scope) for each in reached if each.length == 1]
    if not process.calculus.is_arbitrary:
        rows = [(as_number(each.values[place]), each.scope) for each in reached]
    elif wanted == POSITIVE:
        return all(Fact(x, POSITIVE) in theory_of(scope).guards for x, scope in rows)
    elif any(isinstance(symbol_of(x), Draw) for x, _ in rows):
        return False
    return all(_holds(process, x, wanted, scope) for x, scope in rows)


def _holds(process: Process, x: Number, wanted: Signs, scope: Scope | None = None) -> bool:
    with suppress(Unproved):
        return process.calculus.holds(process.scope if scope is None else scope, x, wanted)
    return False


def _bound(process: Process, reached: Sequence[Reached], place: int, length: Number | None, side: int) -> Extended:
    """The farthest values on one side, if they grow evenly with the length. Otherwise 0, if no value is beyond it."""
    rows = [(each.length, as_number(each.values[place])) for each in reached]
    if length is not None and not _is_unlisted(process, tuple(x for _, x in rows)):
        farthest: dict[int, Number] = {}
        for n, x in rows:
            if n not in farthest or _holds(process, (x - farthest[n]) * side, NONNEGATIVE):
                farthest[n] = x
        line = combination_of([[1] * len(farthest), list(farthest)], list(farthest.values()))
        if line and len(farthest) > 2 and all(_holds(process, (farthest[n] - x) * side, NONNEGATIVE) for n, x in rows):
            return line[0] + line[1] * length
    return 0 if side < 0 and _always(process, reached, place, NONNEGATIVE) else side * math.inf


def _chances(process: Process, stage: Stage) -> list[tuple[Stage, Number]]:
    if stage.left == 0:
        return []
    scope, draw = process.next_draw(stage.scope, process.history(stage), "guess")
    scope, law = selected(scope, draw)
    if law.op in ("bernoulli", "binomial"):
        return [(stage, chance := scope.number(law.args[-1])), (stage, 1 - chance)]
    return [(stage, scope.number(x)) for x in law.args[1::2]] if law.op == "lookup" else []


def _narrow(ranges: list[object], first: int, stage: Stage, chance: Number) -> None:
    """A chance that might be negative, and that is linear in a coordinate, ends that coordinate's range."""
    if not isinstance(chance, Formula) or signs(chance) <= NONNEGATIVE:
        return
    for place in reversed(range(first, len(ranges))):
        value, domain = stage.values[place], ranges[place]
        if isinstance(domain, list) and domain[0] != "set" and isinstance(value, Formula):
            variable = value.symbols[0]
            if (
                variable not in variables_of(chance.denominator)
                and len(line := in_powers_of(chance.numerator, variable)) == 2
            ):
                end = over(-line[0], line[1])
                if is_whole(end) or not isinstance(variable, Whole):
                    domain[-1 if signs(over(line[1], chance.denominator)) <= NONPOSITIVE else -2] = write(end)
                return
