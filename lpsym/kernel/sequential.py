"""Draws until a rule stops them or the horizon does, by the forward recursion on what is kept of them.

After n draws, the probability that sampling is still going on with given features is a sum over the features after
n - 1 draws and the next outcome. That is right because the rule gets the features alone, and can read nothing else.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

from flint import fmpq

from . import limits
from .argument import Hint, announce, as_count, as_fields, as_list, canonical
from .cases import on_pieces
from .errors import Beyond, Undefined, require
from .families import counts_in_trials
from .formulas import Formula, Interval, Number, normal, over, total
from .functions import read_rational
from .laws import Law, Plan, Unlisted, listed, then
from .rationals import common_denominator
from .scopes import Scope, with_truths
from .signs import is_zero
from .terms import WORDS, Term, choices, is_dependent, unwrapped
from .values import (
    NotKept,
    Sample,
    Value,
    as_outcome,
    as_probability,
    as_sequence,
    as_whole,
    is_plain,
    write_value,
)

Details: TypeAlias = tuple[tuple[Value, ...], tuple[Value, ...], tuple[tuple[tuple[Value, ...], bool], ...]]
"""The first draws, the last draws, and whether each of the compared paths has been followed."""


_LENGTH, _COUNT = (Term("local", (), name, ["local", name]) for name in ("length+", "count+"))


def is_sample(term: Term) -> bool:
    """Whether it leads to `iid`, `sequential` or `process`, whichever branches are taken."""
    if term.op in ("let", "at", "call", "function"):
        return is_sample(term.args[-1 if term.op == "function" else 0])
    branches = term.args[1:] if term.op == "if" else choices(term) if term.op == "index" else ()
    return all(map(is_sample, branches)) if branches else term.op in ("iid", "sequential", "process")


def is_endless(scope: Scope, term: Term) -> bool:
    """Whether it is sampling without a horizon."""
    if term.op not in ("sequential", "process"):
        return False
    return len(term.args) < len(WORDS[term.op].roles) or scope.value(term.args[-1]) == math.inf


class Design(NamedTuple):
    """`iid`, `sequential` or `process`. Where there is no `update`, the state is the tuple of the draws so far."""

    scope: Scope
    term: Term
    start: Value
    draw: Term
    """A distribution, or a function from the state to one."""
    update: Term | None
    rule: Term | None
    horizon: int | None

    @staticmethod
    def of(scope: Scope, term: Term) -> Design:
        start: Value = ()
        update = rule = None
        if term.op == "process":
            first, draw, update, rule, *most = term.args
            start = as_outcome(scope.value(first))
        elif term.op == "sequential":
            draw, rule, *most = term.args
        else:
            draw, *most = term.args
        horizon = None if is_endless(scope, term) else as_whole(scope.value(most[0]), 0 if rule is None else 1)
        limits.within(horizon or 0, limits.DRAWS, "draws")
        return Design(scope, term, start, draw, update, rule, horizon)

    @property
    def most(self) -> int:
        if self.horizon is None:
            raise Beyond("the kernel has no rule for sampling without a horizon")
        return self.horizon

    @property
    def is_dependent(self) -> bool:
        return is_dependent(self.term)

    def next_draw(self, state: Value) -> tuple[Scope, Term]:
        """Its distribution, and the scope of that."""
        if not self.is_dependent:
            return self.scope, self.draw
        name, body = unwrapped(self.draw).args
        return self.scope.with_values([(name, state)]), body

    def after(self, state: Value, outcome: Value) -> Value:
        if self.update is None:
            return (*as_sequence(state), outcome)
        return as_outcome(self.scope.call(self.update, state, outcome))

    def stopping(self, state: Value, length: int) -> Number:
        """The probability of stopping in this state, after this many draws."""
        if length == self.horizon or self.rule is None:
            return int(length == self.horizon)
        return as_probability(self.scope.call(self.rule, state))

    def is_state(self, scope: Scope, term: Term) -> bool:
        """Whether `state(x, start, update)` has this process's own start and update."""
        _, start, update = term.args
        if self.update is None or update.data != self.update.data or update.locals or self.update.locals:
            return False
        given = [as_outcome(scope.value(start)), *(scope[name] for name in scope.needed_by(update))]
        own = [self.start, *(self.scope[name] for name in scope.needed_by(update))]
        return with_truths(tuple(given)) == with_truths(tuple(own))


def paths(design: Design, law_of: Callable[[Scope, Term], Law]) -> Law:
    """With each sample kept whole. Each draw has a law of its own, and so remainders of its own.

    While sampling goes on, an outcome is a path with its state.
    """

    def extended(reached: Value, shared: Law | None) -> Law:
        path, state = as_sequence(reached)
        draw = (shared or law_of(*design.next_draw(state))).relabelled(as_outcome)
        return draw.relabelled(lambda x: ((*as_sequence(path), x), design.after(state, x)))

    def stopping(reached: Value, length: int) -> Number:
        return design.stopping(as_sequence(reached)[1], length)

    running = Law([((), design.start)], [1])
    ended: list[tuple[Value, Number]] = [] if design.most else [(running.outcomes[0], 1)]
    for length in range(1, design.most + 1):
        shared = None if design.is_dependent else law_of(*design.next_draw(()))
        if shared:
            announce(running.size * shared.size ** (1 if design.rule else min(design.most - length + 1, 65)))
        longer = then(running, partial(extended, shared=shared))
        stops = list(longer.at_each(partial(stopping, length=length), 1))
        longer.require_settled(stops)
        rows = list(zip(longer.outcomes, longer.factors, stops, strict=True))
        ended += [(reached, normal(chance * stop)) for reached, chance, stop in rows if stop != 0]
        running = listed(longer.outcomes, (normal(chance * (1 - stop)) for _, chance, stop in rows), longer.remainders)
    return listed(
        (as_sequence(reached)[0] for reached, _ in ended), (chance for _, chance in ended), running.remainders
    )


def draw_by_draw(design: Design, law_of: Callable[[Scope, Term], Law]) -> Law:
    """For draws that are summed in closed form. By the tower rule, each sum is inside that of the draw before."""

    def onward(path: tuple[Value, ...], state: Value, read: Callable[[Value], Number]) -> Number:
        def given(outcome: Value) -> Number:
            longer, after = (*path, as_outcome(outcome)), design.after(state, as_outcome(outcome))
            stop = design.stopping(after, len(longer))
            ended = 0 if is_zero(stop) else stop * read(longer)
            is_over = len(longer) == design.most or is_zero(1 - stop)
            return normal(ended + (0 if is_over else (1 - stop) * onward(longer, after, read)))

        return law_of(*design.next_draw(state)).expectation(given)

    return Unlisted(partial(onward, (), design.start))


def plain_masses(draw: Law) -> dict[Value, Number] | None:
    """The probability of each outcome, if Python's == tells all of them apart. It takes `true` for 1."""
    outcomes = draw.outcomes
    if draw.remainders or not all(map(is_plain, outcomes)) or len(set(outcomes)) < len(set(map(with_truths, outcomes))):
        return None
    shares: dict[Value, list[Number]] = {}
    for outcome, chance in zip(outcomes, draw.probabilities, strict=True):
        shares.setdefault(outcome, []).append(chance)
    return {x: total(own) for x, own in shares.items()}


@dataclass(frozen=True)
class Summary:
    """How a sample is kept. Its tally is one whole number, to which each draw adds the score of its outcome.

    The tally gives either the counts, as its digits in a base above the horizon, or else the total.
    """

    design: Design
    plan: Plan
    outcomes: list[Value]
    chances: list[Number]
    scores: list[int]
    has_counts: bool
    unit: Number
    """The total is the tally times this, where the tally does not give the counts."""
    identity: Hashable

    @staticmethod
    def of(design: Design, draw: Law, plan: Plan) -> Summary:
        if (masses := plain_masses(draw.relabelled(as_outcome))) is None:
            raise NotKept("path")
        outcomes = sorted((x for x in masses if not _vanishes(masses[x])), key=lambda x: canonical(write_value(x)))
        numbers = [x for x in outcomes if isinstance(x, int | fmpq)]
        has_counts = plan.counts or len(outcomes) <= 2 or len(numbers) < len(outcomes)
        unit = over(1, common_denominator(numbers))
        if has_counts:
            scores = [0, *((design.most + 1) ** place for place in range(len(outcomes) - 1))]
        else:
            scores = [as_whole(over(x, unit)) for x in numbers]
        rule = design.rule and design.scope.situation(design.rule)
        identity = (design.term, rule, design.most, plan)
        chances = [masses[x] for x in outcomes]
        return Summary(design, plan, outcomes, chances, scores, has_counts, unit, identity)

    def counts(self, length: int, tally: int) -> tuple[int, ...]:
        others = [tally // score % (self.design.most + 1) for score in self.scores[1:]]
        return length - sum(others), *others

    def with_counts(self, length: Number, counts: tuple[Number, ...], details: Details = ((), (), ())) -> Sample:
        pairs = [(x, count) for x, count in zip(self.outcomes, counts, strict=True) if count != 0]
        parts = [x * count for x, count in pairs if isinstance(x, int | fmpq)]
        added = normal(sum(parts)) if len(parts) == len(pairs) else None
        return Sample(self.identity, length, frozenset(pairs), added, *details)

    def sample(self, length: int, tally: int, details: Details) -> Sample:
        if self.has_counts:
            return self.with_counts(length, self.counts(length, tally), details)
        return Sample(self.identity, length, None, normal(tally * self.unit), *details)

    def after(self, details: Details, length: int, x: Value) -> Details:
        """The details when the draw of this number has been x."""
        first, last, compared = details
        along = [(path, is_followed and path[length - 1 : length] == (x,)) for path, is_followed in compared]
        return (*first, x)[: self.plan.first], (*last, x)[-self.plan.last :] if self.plan.last else (), tuple(along)


def _vanishes(chance: Number) -> bool:
    """Whether it is zero throughout. One that is zero only somewhere is kept."""
    try:
        return is_zero(chance)
    except Beyond:
        return False


def summaries(summary: Summary) -> Law:
    """With each sample kept in part."""
    design, plan = summary.design, summary.plan
    if design.rule is None and summary.has_counts and not (plan.first or plan.last or plan.compared):
        trials = counts_in_trials(design.most, summary.chances)
        return replace(trials, outcomes=[summary.with_counts(design.most, counts) for counts in trials.exponents])
    if design.rule is None or len(summary.outcomes) != 2:
        return _recursion(summary, {})

    def check(hint: Hint) -> Law:
        regions = (_going_on_within(summary, as_fields(region)) for region in as_list(hint.get("regions", [])))
        return _recursion(summary, dict(row for region in regions for row in region))

    return design.scope.step("continuation", design.term, check, summary)


def _recursion(summary: Summary, going_on: dict[int, range]) -> Law:
    """Where the counts are kept, paths are counted and get their probability at the end. Otherwise it is carried along.

    `going_on` has, for some lengths, tallies at which the rule is already known not to stop.
    """
    design = summary.design
    rationals = [x for x in summary.chances if not isinstance(x, Formula)]
    denominator = 1 if summary.has_counts else common_denominator(rationals)
    factors = [1 if summary.has_counts else normal(chance * denominator) for chance in summary.chances]
    start: Details = (), (), tuple((path, True) for path in summary.plan.compared)
    running: dict[Details, dict[int, Number]] = {start: {0: 1}}
    ended: list[tuple[Sample, Number, tuple[int, ...]]] = []
    for length in range(design.most + 1):
        if length:
            announce(sum(map(len, running.values())) * len(factors))
            running = _one_more_draw(summary, factors, running, length)
        known = going_on.get(length, range(0)) if length < design.most else range(0)
        if design.rule and not going_on:
            # The rule is likely to be asked as often again at each later length.
            announce(sum(map(len, running.values())) * (design.most - length))
        for details, weights in running.items() if length == design.most or (design.rule and length) else ():
            for tally in [tally for tally in weights if tally not in known]:
                sample = summary.sample(length, tally, details)
                stop = _stopping(summary, sample, length)
                if stop != 0:
                    weight = weights.pop(tally)
                    powers = summary.counts(length, tally) if summary.has_counts else (length,)
                    ended.append((sample, weight * stop, powers))
                    if stop != 1:
                        weights[tally] = weight * (1 - stop)
        limits.within(len(ended) + sum(map(len, running.values())), limits.OUTCOMES, "outcomes")
    samples, weights_at_end, exponents = zip(*ended, strict=True)
    bases = tuple(summary.chances) if summary.has_counts else (over(1, denominator),)
    return Law(samples, weights_at_end, bases=bases, exponents=exponents)


def _one_more_draw(
    summary: Summary, factors: list[Number], running: dict[Details, dict[int, Number]], length: int
) -> dict[Details, dict[int, Number]]:
    following: dict[Details, dict[int, Number]] = {}
    for details, weights in running.items():
        for outcome, score, factor in zip(summary.outcomes, summary.scores, factors, strict=True) if weights else ():
            moved = weights if factor == 1 else {tally: weight * factor for tally, weight in weights.items()}
            target = following.setdefault(summary.after(details, length, outcome), {})
            for tally, weight in moved.items():
                tally += score
                target[tally] = target[tally] + weight if tally in target else weight
    return following


def _stopping(summary: Summary, sample: Sample, length: int) -> Number:
    try:
        return summary.design.stopping(sample, length)
    except Undefined:
        raise Beyond("a stopping rule is undefined after some draws, which may be impossible") from None


def _going_on_within(summary: Summary, region: Hint) -> Iterator[tuple[int, range]]:
    """For draws with two outcomes: a rule that is false when the length and the count of the second outcome range
    over a trapezoid is false at each whole point of it. So it need not be asked there again."""
    first, last = (as_count(x, limits.DRAWS) for x in as_list(region.get("lengths"), 2))
    (a, b), (c, d) = ([fmpq(read_rational(x)) for x in as_list(region.get(edge), 2)] for edge in ("low", "high"))
    require(0 < first < last, "a region of lengths is empty")
    design = summary.design

    def at_count(scope: Scope) -> None:
        n, count = scope.number(_LENGTH), scope.number(_COUNT)
        stop = _stopping(summary, summary.with_counts(n, (n - count, count)), 0)
        require(stop == 0, "the rule may stop within a region")

    def at_length(scope: Scope) -> None:
        n = scope.number(_LENGTH)
        on_pieces(scope, design.term, "region", _COUNT, Interval(n * b + a, n * d + c, True, True), at_count)

    on_pieces(design.scope, design.term, ["region", first], _LENGTH, Interval(first, last, True, True), at_length)
    for length in range(first, last + 1):
        yield length, range(int((a + b * length).ceil()), int((c + d * length).floor()) + 1)
