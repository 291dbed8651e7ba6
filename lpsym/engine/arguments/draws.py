"""What to keep of the draws, and where a stopping rule need not be asked."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cmp_to_key
from itertools import groupby
from typing import cast

from flint import fmpq

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.finite_chains import chain_plans, with_higher_limits
from lpsym.engine.arguments.forecasts import Forecast
from lpsym.engine.arguments.merging import is_on_few_counts, merging_plans, tails_plans
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.balls import DEFAULT_BITS, ball
from lpsym.kernel.errors import Beyond, Undefined, Unproved
from lpsym.kernel.expectation import Drawing
from lpsym.kernel.formulas import Whole, variables_of, write
from lpsym.kernel.functions import floor
from lpsym.kernel.laws import Plan
from lpsym.kernel.limits import DEGREE
from lpsym.kernel.rationals import write_rational
from lpsym.kernel.rewriting import subterms
from lpsym.kernel.scopes import Scope
from lpsym.kernel.sequential import Summary
from lpsym.kernel.signs import Unsettled, compare
from lpsym.kernel.terms import UNKNOWNS, Term, unwrapped, with_parents
from lpsym.kernel.values import NotKept, Remainder, Value, as_whole, write_value

_MOST_COMPARED = 6
_LISTED_FOR_EVIDENCE = 24
_LONGEST_LISTED = 100
_ENDLESS = {"poisson", "geometric", "negative_binomial"}
_FIRST_REGION = 24
"""Before this length there are too few counts for a region to pay."""


def draws(question: Question, search: Search) -> Iterator[Hint]:
    """Keep as little as possible, and then one thing more each time that the kernel misses it."""
    scope, part, expression = cast(Drawing, question.problem)
    if expression and part == "tails":
        yield from tails_plans(search, scope, expression)
        return
    if expression and is_on_few_counts(expression):
        forecast = Forecast.of(search, expression)
        yield from forecast.plans(scope)
        yield from _plans(question, search, scope, part, expression)
        forecast.note(scope, needed_cut(question.failure))
    else:
        yield from _plans(question, search, scope, part, expression)


def _plans(question: Question, search: Search, scope: Scope, part: object, expression: Term | None) -> Iterator[Hint]:
    if expression and (yield from merging_plans(question, search, scope, expression)):
        return
    # A step of evidence that is tried on all outcomes may turn on one that no expression reads.
    plan = Plan(listed=_LISTED_FOR_EVIDENCE if isinstance(part, list) and part[-1] == "all" else 0)
    if not _ENDLESS & scope.context.model.words and not _has_long_sizes(scope):
        yield from _wider_and_wider(plan, question, search, scope)
        return
    plans = [plan, plan._replace(longest=_LONGEST_LISTED)]
    first, second = reversed(plans) if _has_long_sizes(scope) else plans
    yield from _wider_and_wider(first, question, search, scope)
    failure = question.failure
    if not _needs_outer_cut(failure, scope):
        yield from _wider_and_wider(second, question, search, scope)
        variables = with_parents(expression.randoms) if expression else scope.context.model.names.values()
        counts = [x for x in variables if x.args[0].op == "poisson"]
        if len(counts) > 1 and not _needs_outer_cut(question.failure, scope):
            yield _written(plans[1]._replace(pooled=True))
        question.failure = question.failure if _needs_outer_cut(question.failure, scope) else failure


def _has_long_sizes(scope: Scope) -> bool:
    """Whether a name is a whole variable, or is a large number in a range without end."""

    def is_endless(name: Term) -> bool:
        ends = [end.op for each in name.reads for end in unwrapped(each.args[0]).args]
        return "oo" in ends and unwrapped(name.args[0]).op == "range"

    large = [name for name, value in scope.items() if isinstance(value, int) and value > _LONGEST_LISTED]
    has_large = any(is_endless(name) for name in large if name.op in UNKNOWNS)
    return has_large or any(isinstance(variable, Whole) for variable in scope.variables().values())


def _needs_outer_cut(failure: object, scope: Scope) -> bool:
    cut = needed_cut(failure)
    return cut is not None and cut.variable in scope.variables().values()


def _wider_and_wider(plan: Plan, question: Question, search: Search, scope: Scope) -> Iterator[Hint]:
    while True:
        yield _written(plan)
        if plan == (plan := _widened(plan, question.failure, scope)):
            break
    if isinstance(question.failure, NotKept) and question.failure.feature == "forms":
        yield from _on_chains(question, search, scope, plan.longest)


def _on_chains(question: Question, search: Search, scope: Scope, longest: int | None) -> Iterator[Hint]:
    question.failure = Beyond("the kernel needs a finite chain for sampling without a horizon")
    for plan in (own._replace(longest=longest) for own in chain_plans(search)):
        yield _written(plan)
        while (wider := _widened(with_higher_limits(plan, question.failure), question.failure, scope)) != plan:
            if (plan := wider).path:
                break
            yield _written(plan)
        if _needs_outer_cut(question.failure, scope):
            return


def _written(plan: Plan) -> Hint:
    written = {key: list(map(write_value, getattr(plan, key))) for key in ("compared", "drawn")}
    written |= {"breaks": list(map(write, plan.breaks)), "forms": [[list(x), most] for x, most in plan.forms]}
    return {field: value for field, value in {**plan._asdict(), **written}.items() if value}


def _widened(plan: Plan, failure: object, scope: Scope) -> Plan:
    match failure:
        case NotKept() if failure.feature != "listed" and plan.path:
            return plan
        case NotKept(feature="forms"):
            return plan
        case NotKept(feature="counts"):
            return plan._replace(counts=True)
        case NotKept(feature="entry", detail=(int(position), int(length))):
            if position <= length - position + 1:
                return plan._replace(first=max(plan.first, position))
            return plan._replace(last=max(plan.last, length - position + 1))
        case NotKept(feature="compared", detail=tuple(path)) if len(plan.compared) < _MOST_COMPARED:
            return plan._replace(compared=tuple(dict.fromkeys([*plan.compared, path])))
        case NotKept(feature="listed"):
            return plan._replace(listed=max(plan.listed, min(_largest_whole(failure.detail) + 1, DEGREE)))
        case NotKept():
            return Plan(path=True, listed=plan.listed, breaks=plan.breaks, longest=plan.longest)
    cut = needed_cut(failure)
    if cut is None or not isinstance(cut.variable, Remainder) or cut.variable.listed is not None:
        return plan
    if cut.variable in scope.variables().values() or not variables_of(cut.point) <= set(scope.variables().values()):
        return plan
    if not cut.variable.is_discrete:
        return plan._replace(breaks=tuple(sorted({*plan.breaks, cut.point}, key=cmp_to_key(compare))))
    if isinstance(failure, Unsettled) and sum(isinstance(x, Remainder) for x in variables_of(failure.polynomial)) > 1:
        # However many outcomes are listed, two tails overlap.
        return plan
    if any(isinstance(x, Whole) for x in variables_of(cut.point)) or not ball(cut.point, DEFAULT_BITS).is_finite():
        return plan
    return plan._replace(listed=min(max(as_whole(floor(cut.point)) + 1, plan.listed * 3 // 2), DEGREE))


def _largest_whole(value: Value) -> int:
    if type(value) is tuple:
        return max(map(_largest_whole, value), default=0)
    return value if isinstance(value, int) else 0


def continuation(question: Question, _: object) -> Iterator[Hint]:
    summary = cast(Summary, question.problem)
    with suppress(Unproved, Undefined):
        if not _has_powers_of_draws(summary.design.rule) and (regions := list(_trapezoids(summary))):
            yield {"regions": regions}
    yield {}


def _has_powers_of_draws(rule: Term | None) -> bool:
    """The sign of such a power over a region is slower to prove than the rule is to ask at each point."""
    return rule is not None and any(term.op == "^" and term.args[1].locals for term in subterms(rule))


def _trapezoids(summary: Summary) -> Iterator[Hint]:
    """Where the counts at which sampling goes on form a convex set, the chords between two lengths lie inside it."""

    def goes_on(length: int) -> Callable[[int], bool]:
        return lambda count: summary.design.stopping(summary.with_counts(length, (length - count, count)), 0) == 0

    first, last = _FIRST_REGION, summary.design.most - 1
    if last < 3 * first:
        return
    runs = [list(run) for is_inside, run in groupby(range(first + 1), goes_on(first)) if is_inside]
    low, *_, high = max(runs, key=len, default=[0]) * 2
    while first < last and low < high:
        length = min(first * 3 // 2, last)
        seed = (low + high) * length // (2 * first)
        ends = _edge(goes_on(length), seed, -1), _edge(goes_on(length), seed, length + 1)
        edges = [_line(first, start, length, end) for start, end in zip((low, high), ends, strict=True)]
        yield {"lengths": [first, length], "low": edges[0], "high": edges[1]}
        first, (low, high) = length, ends


def _edge(is_inside: Callable[[int], bool], inside: int, outside: int) -> int:
    while abs(outside - inside) > 1:
        middle = (inside + outside) // 2
        inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
    return inside


def _line(x0: int, y0: int, x1: int, y1: int) -> list[str]:
    rise = fmpq(y1 - y0, x1 - x0)
    return [write_rational(y0 - rise * x0), write_rational(rise)]
