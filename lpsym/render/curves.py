"""Terms sampled for a picture. The values are exact until the last moment, and a jump is a gap."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from flint import fmpq

from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.listings import Listing, as_listing
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real, as_term
from lpsym.engine.formulas import substituted
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers.constants import accurate_ball
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, as_symbol
from lpsym.engine.space.allowed_values import Space, is_discrete
from lpsym.render.layout import Point
from lpsym.statements.errors import InvalidInput, LpsymError, Undecided
from lpsym.statements.statement import Statement, refuse_random
from lpsym.statements.terms import Term, apply, horizon_of, is_condition, numeral, pairs, unwrapped

SAMPLES = 160
_WINDOW = 10
"""How much of an unbounded domain is drawn."""
_DRAWS_SHOWN = 60
"""For sampling with no horizon."""
_MOST_CURVES = 6


class Curve(NamedTuple):
    term: Term
    across: Term | None
    """What runs along the horizontal axis. None for a level line, whose ends are infinite."""
    settings: tuple[tuple[Term, Term], ...]
    """The values of the other unknowns."""
    pieces: tuple[tuple[Point, ...], ...]
    """Each is an unbroken stretch, or a single point."""
    decision: Term | None = None
    """For points at which sampling stops: what holds at all of them. `true` where that depends on the path."""

    @property
    def is_boundary(self) -> bool:
        return bool(self.term.randoms)


class Mark(NamedTuple):
    """A point of a curve at which some claim fails."""

    term: Term
    across: Term
    point: Point


def sampled_in(term: Term) -> Term | None:
    """The sequential variable that a plot's term is, if it is one."""
    variable = unwrapped(term.args[0] if term.op == "at" else term)
    return variable if variable.op == "random" and unwrapped(variable.args[0]).op in ("sequential", "process") else None


def curves_in(checker: Checker, statements: Sequence[Statement]) -> Iterator[tuple[int, Curve]]:
    """Each curve of a plot, after its statement's position. Conditions on a sequential variable sort its points."""
    variables = {sampled_in(each.term) for each in statements}
    decisions = [each.term for each in statements if is_condition(each.term) and each.term.randoms & variables]
    for position, statement in enumerate(statements):
        if statement.term not in decisions:
            own = [each for each in decisions if sampled_in(statement.term) in each.randoms]
            yield from ((position, curve) for curve in curves_of(checker, statement, own))


def curves_of(checker: Checker, statement: Statement, decisions: Sequence[Term] = ()) -> list[Curve]:
    """The statement's term against the unknown that it leaves free: one curve for each value of any finite others.

    For a sequential variable, it is the points (draws, total) at which sampling stops, sorted by the first of the
    `decisions` that holds there. `checker` can be `Judge().checker`.
    Raises InvalidInput if there is nothing to draw, and Undecided if there is no value.
    """
    term = statement.term
    if variable := sampled_in(term):
        return _boundaries(checker, statement, variable, decisions)
    _refuse_event(term)
    refuse_random(term)
    space = checker.space(statement, term)
    continuous = [name for name in space.unknowns if not is_discrete(name)]
    if len(continuous) > 1:
        fix = f"fix all but one, as in ({term}; {continuous[-1]} = ...)"
        raise InvalidInput(f"a plot has one horizontal axis, but {' and '.join(map(str, continuous))} are free: {fix}")
    if not space.unknowns:
        level = as_float(evaluate(space.scope, term))
        return [Curve(term, None, (), (((-math.inf, level), (math.inf, level)),))]
    across = (continuous or space.unknowns)[0]
    stretches: dict[tuple[tuple[Term, Term], ...], list[_Stretch]] = {}
    for case, value in space.cases(lambda case: (case, as_real(evaluate(case, term)))):
        settings = tuple((name, as_term(case[name])) for name in space.unknowns if name is not across)
        stretches.setdefault(settings, []).append(_Stretch(case, across, value))
    if len(stretches) > _MOST_CURVES:
        raise InvalidInput(f"this would be {len(stretches)} curves: narrow it to {_MOST_CURVES} with where")
    return [
        Curve(term, across, settings, _sampled(own, joined=bool(continuous))) for settings, own in stretches.items()
    ]


def _refuse_event(term: Term) -> None:
    event, *settings = term.args if term.op == "at" else (term,)
    if event.randoms and is_condition(event):
        chance = term.rebuilt([apply("P", event), *settings]) if settings else apply("P", event)
        raise InvalidInput(f"{event} is an event, and a curve needs a number: plot {chance}")


def as_float(value: Value) -> float:
    if not isinstance(value, int | fmpq | float | Symbolic):
        raise InvalidInput("a plot needs numbers on its axes")
    if type(value) is Symbolic:
        return float(accurate_ball(value, 30).mid())
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


class _Stretch:
    """A value on one case: an interval of the horizontal axis, or a point of it."""

    def __init__(self, case: Scope, across: Term, value: Value) -> None:
        self.cell, self.value, self.variable = case.cell, value, as_symbol(case[across])
        ends = case.cell.interval[:2] if isinstance(self.variable, Variable) else (case[across],) * 2
        self.low, self.high = map(as_float, ends)

    def points(self, first: float, last: float) -> list[Point]:
        """`first` and `last` are the ends of the whole picture."""
        if not isinstance(self.variable, Variable):
            return [(self.low, as_float(self.value))]
        low, high = max(self.low, first), min(self.high, last)
        count = math.ceil(SAMPLES * (high - low) / (last - first)) if high > low else 0
        # The ends may be open, so the first and last samples are just inside them.
        shares = [1e-6, *(n / count for n in range(1, count)), 1 - 1e-6] if count else []
        points = []
        for x in (low + share * (high - low) for share in shares):
            try:
                points.append(
                    (x, as_float(self.cell.substitute(cast(Real, self.value), {self.variable: _fraction(x)})))
                )
            except LpsymError:
                continue
        return points


def _fraction(x: float) -> fmpq:
    mantissa, exponent = math.frexp(x)
    return round(mantissa * 2**40) * fmpq(2) ** (exponent - 40)


def _sampled(stretches: list[_Stretch], *, joined: bool) -> tuple[tuple[Point, ...], ...]:
    ends = [x for stretch in stretches for x in (stretch.low, stretch.high)]
    finite = [x for x in ends if math.isfinite(x)] or [0.0]
    margin = _WINDOW / max(1, len({x for x in ends if math.isinf(x)}))
    first, last = min(finite) - margin * (-math.inf in ends), max(finite) + margin * (math.inf in ends)
    runs = [[point for point in stretch.points(first, last) if math.isfinite(point[1])] for stretch in stretches]
    if joined and any(len(run) > 1 for run in runs):
        # The value at a jump itself would only clutter the picture.
        runs = [run for run in runs if len(run) > 1]
    heights = sorted(y for run in runs for _, y in run)
    if not heights:
        raise Undecided("no value along the curve can be computed")
    nearby = 1e-4 * (last - first), 1e-4 * (heights[-1 - len(heights) // 20] - heights[len(heights) // 20])
    pieces: list[list[Point]] = []
    for run in filter(None, runs):
        if (
            joined
            and pieces
            and all(abs(a - b) <= gap for a, b, gap in zip(pieces[-1][-1], run[0], nearby, strict=True))
        ):
            pieces[-1] += run[1:]
        else:
            pieces.append(run)
    return tuple(map(tuple, pieces))


def _boundaries(checker: Checker, statement: Statement, variable: Term, decisions: Sequence[Term]) -> list[Curve]:
    design = unwrapped(variable.args[0])
    most = horizon_of(design)
    cut = Term("random", [design if most else design.rebuilt([*design.args, numeral(_DRAWS_SHOWN + 1)])], variable.text)
    settings = tuple(pairs(statement.term.args[1:])) if statement.term.op == "at" else ()
    which = numeral(len(decisions))
    for position, decision in reversed(list(enumerate(decisions))):
        which = apply("if", substituted(decision, {variable: cut}), numeral(position), which)
    seen = apply("len", cut), apply("sum", cut), which
    space: Space = checker.space(replace(statement, settings=settings), apply("E", apply("+", seen[0], which)))

    def ends(case: Scope) -> frozenset[tuple[int, Value, int]]:
        def see(drawn: Scope) -> Listing:
            return Listing([tuple(evaluate(drawn, term) for term in seen)], [1])

        listing = as_listing(expect(case, cut.randoms | which.randoms, see))
        points = frozenset(cast("list[tuple[int, Value, int]]", listing.observations))
        if any(type(y) is Symbolic for _, y, _ in points) or found.setdefault(0, points) != points:
            what = f"where {variable} stops" + ", or what it decides," * bool(decisions)
            raise InvalidInput(f"{what} depends on what is left free: fix it, as in ({variable}; n = 20)")
        return points

    found: dict[int, frozenset[tuple[int, Value, int]]] = {}
    space.cases(ends)
    kinds: dict[Point, int] = {}
    for x, y, kind in (each for each in found[0] if most or each[0] <= _DRAWS_SHOWN):
        point = float(x), as_float(y)
        kinds[point] = kind if kinds.get(point, kind) == kind else len(decisions) + 1
    if not kinds:
        raise InvalidInput(f"{variable} does not stop in its first {_DRAWS_SHOWN} draws: give it a horizon to plot it")
    neither = apply("not", apply("or", *decisions) if decisions[1:] else decisions[0]) if decisions else None
    return [
        Curve(apply("sum", variable), apply("len", variable), settings, points, decision)
        for kind, decision in enumerate([*decisions, neither, apply("true")])
        if (points := tuple((point,) for point in sorted(kinds) if kinds[point] == kind))
    ]
