"""Whether to merge states or to list outcomes, and when merging is hopeless."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.errors import KernelError, MayBeUndefined, TooLarge
from lpsym.kernel.expectation import law_of
from lpsym.kernel.laws import Plan
from lpsym.kernel.limits import OUTCOMES
from lpsym.kernel.scopes import Scope, selected
from lpsym.kernel.sequential import Design
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.terms import DECLARATIONS, Term, involved, is_distribution, unwrapped, with_parents
from lpsym.kernel.values import are_simple, as_sequence, as_whole

if TYPE_CHECKING:
    from lpsym.kernel.merging.elimination import Progress

FEW_OUTCOMES = 300
"""So many are listed faster than a network is built."""
_FEW_FOR_TAILS = 20
_MOST_TRIALS_FOR_TAILS = 5000
"""Past this, writing out each probability costs more than many sums of them."""
_OUTCOMES_IF_UNKNOWN = 4
_DRAWS_APART = 8
_SHORTEST_MERGED = 6
_STATES_BEFORE_FORECAST = 2000
_MOST_STATES = OUTCOMES // 4
_NOT_LISTED = {
    "poisson", "negative_binomial", "geometric", "normal", "exponential", "beta", "open", "arbitrary",
}  # fmt: skip
_READ_COUNTS = {"sorted", "count", "in"}
_READ_EACH_DRAW = {"each", "product", "index", "sorted", "min", "max", "all", "any", "tuple", "state", "in"}
"""Without these, a sample's length, total and counts are most likely all that is read."""


class Size(NamedTuple):
    outcomes: float
    """Roughly, how many the variables have together. It is 0 if they cannot be listed."""
    has_summary: bool = False
    """Whether there is one variable, and its listing or its counts serve as well as merging would."""

    @property
    def prefers_merging(self) -> bool:
        return self.outcomes > FEW_OUTCOMES and not self.has_summary


def words_in(*terms: Term) -> set[str]:
    """Those that read something random or an argument, and the distributions, through all declarations."""
    seen, pending = set(terms), list(terms)
    while pending:
        term = pending.pop()
        parts = set(term.args if term.op != "table" and (term.free or term.op in DECLARATIONS) else ()) - seen
        if term.op == "function" or is_distribution(term):
            parts |= set(term.args[:1] if term.op == "table" else term.args) - seen
        seen |= parts
        pending += parts
    return {term.op for term in seen if term.randoms or term.locals or is_distribution(term)}


def size_of(scope: Scope, expression: Term) -> Size:
    variables = with_parents(expression.randoms)
    try:
        if not variables or expression.bound or not _NOT_LISTED.isdisjoint(words_in(*variables)):
            return Size(0)
        outcomes = math.exp(min(sum(_log_outcomes(scope, each.args[0]) for each in variables), 700))
        return Size(outcomes, len(variables) == 1 and _has_summary(scope, expression, variables[0]))
    except KernelError:
        return Size(0)


def _log_outcomes(scope: Scope, distribution: Term) -> float:
    if distribution.randoms:
        return 3 * math.log(_OUTCOMES_IF_UNKNOWN)
    scope, term = selected(scope, distribution)
    if term.op in ("iid", "sequential", "process"):
        design = Design.of(scope, term)
        return design.most * math.log(_outcomes_of_draw(design))
    if term.op == "permutations":
        return math.lgamma(len(as_sequence(scope.value(term.args[0]))) + 1)
    if term.op == "subsets":
        members, size = len(as_sequence(scope.value(term.args[0]))), as_whole(scope.value(term.args[1]), 0)
        return math.log(math.comb(members, size) or 1)
    if term.op == "multinomial":
        trials, cells = as_whole(scope.value(term.args[0]), 0), len(as_sequence(scope.value(term.args[1])))
        return math.log(math.comb(trials + max(cells, 1) - 1, trials))
    if term.op == "binomial":
        return math.log(as_whole(scope.value(term.args[0]), 0) + 1)
    return math.log(len(law_of(scope, term, Plan()).outcomes))


def _outcomes_of_draw(design: Design) -> int:
    if design.is_dependent:
        return _OUTCOMES_IF_UNKNOWN
    return len(law_of(design.scope, design.draw, Plan()).outcomes)


def _has_summary(scope: Scope, expression: Term, variable: Term) -> bool:
    own, term = selected(scope, variable.args[0])
    if term.op not in ("iid", "sequential", "process"):
        return term.op not in ("permutations", "subsets", "multinomial")
    design = Design.of(own, term)
    if design.is_dependent:
        return False
    words = words_in(expression)
    return _READ_EACH_DRAW.isdisjoint(words) and ("count" not in words or _outcomes_of_draw(design) <= 2)


def _lists_first(scope: Scope, expression: Term) -> bool:
    """Whether to try a sample's counts before merging: with them, polynomials in its probabilities are built last."""
    variable, *others = with_parents(expression.randoms)
    own, term = selected(scope, variable.args[0])
    if others or term.op not in ("iid", "sequential") or (design := Design.of(own, term)).is_dependent:
        return False
    return _outcomes_of_draw(design) <= 2 and not are_simple([scope[name] for name in involved(variable)])


def _merging_hints(scope: Scope, expression: Term) -> Iterator[Hint]:
    """Counts suit a sample that is sorted or counted, or has two outcomes. They fail at once if its order is read."""
    hint = {"merge": True, "apart": _DRAWS_APART}
    samples = [selected(scope, x.args[0]) for x in with_parents(expression.randoms) if not x.args[0].randoms]
    draws = [_outcomes_of_draw(Design.of(own, term)) for own, term in samples if term.op == "iid"]
    if draws and (max(draws) <= 2 or not _READ_COUNTS.isdisjoint(words_in(expression))):
        yield {**hint, "counts": True}
    yield hint


def merging_plans(question: Question, scope: Scope, expression: Term) -> Generator[Hint, None, bool]:
    """Returns whether the last failure should stand, since listing would not get past it."""
    size = size_of(scope, expression)
    if not size.prefers_merging:
        return False
    listing: list[Hint] = [{}] if _lists_first(scope, expression) else []
    for hint in (*listing, *_merging_hints(scope, expression)):
        yield hint
        if isinstance(question.failure, Unsettled):
            return True
    return isinstance(question.failure, MayBeUndefined) and size.outcomes > OUTCOMES


def _has_many_trials(scope: Scope, statistic: Term) -> bool:
    for own, term in (selected(scope, x.args[0]) for x in statistic.randoms if not x.args[0].randoms):
        size = term.args[:1] if term.op == "binomial" else term.args[-1:] if term.op in ("iid", "sequential") else ()
        if any(as_whole(own.value(trials)) > _MOST_TRIALS_FOR_TAILS for trials in size):
            return True
    return False


def tails_plans(scope: Scope, statistic: Term) -> Iterator[Hint]:
    size = size_of(scope, statistic)
    if size.prefers_merging:
        yield from ({**hint, "tails": True} for hint in _merging_hints(scope, statistic))
    elif size.outcomes > _FEW_FOR_TAILS and not _has_many_trials(scope, statistic):
        yield from ({"tails": True}, {"tails": True, "counts": True})
    yield {}


def has_many_paths(scope: Scope, notion: Term) -> bool:
    """Whether a notion is about a long sample of which the counts are not enough."""
    statistic, sample = notion.args[0], unwrapped(notion.args[1])
    if sample.op != "random" or statistic.randoms != {sample} or not _NOT_LISTED.isdisjoint(words_in(sample)):
        return False
    try:
        own, term = selected(scope, sample.args[0])
        if term.op not in ("iid", "sequential", "process"):
            return False
        design = Design.of(own, term)
        if design.is_dependent:
            return design.most >= _SHORTEST_MERGED
        return design.most >= 2 * _SHORTEST_MERGED and {"each", "index"} <= words_in(statistic)
    except KernelError:
        return False


def factors(question: Question, _: object) -> Iterator[Hint]:
    scope, notion = cast("tuple[Scope, Term]", question.problem)
    if has_many_paths(scope, notion):
        yield {"merge": True}
        cut = needed_cut(question.failure)
        if cut and cut.variable in scope.variables().values():
            return
    yield {}


class TooManyStates(TooLarge):
    def __init__(self, states: float, *, is_forecast: bool, draws: int, reader: Term | None) -> None:
        super().__init__("too large: there are too many states")
        self.states, self.is_forecast, self.draws, self.reader = states, is_forecast, draws, reader


def refuse_if_hopeless(progress: Progress) -> None:
    """Draws that are kept as they are multiply the states, so those still to be kept will too."""
    if progress.after_draw < _STATES_BEFORE_FORECAST:
        return
    schedule, kept = progress.schedule, list(progress.kept)
    draws = [node for node in kept if node.is_draw]
    forecast, most = float(progress.after_draw), len(draws)
    if len(draws) >= 3:
        until = max(schedule.last_read[node] for node in draws)
        most = sum(node.is_draw and schedule.last_read[node] >= until for node in schedule.steps[: int(until) + 1])
        forecast = math.exp(min(math.log(progress.states) * most / len(draws), 700))
    is_forecast = forecast > 4 * _MOST_STATES
    if is_forecast or progress.after_draw > _MOST_STATES:
        oldest = min(draws or kept, key=lambda node: node.order, default=None)
        reader = schedule.last_reader(oldest) if oldest else None
        states = forecast if is_forecast else progress.after_draw
        raise TooManyStates(states, is_forecast=is_forecast, draws=most, reader=reader)
