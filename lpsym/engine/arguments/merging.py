"""Whether to merge states or to list outcomes, and when merging is hopeless."""

from __future__ import annotations

import heapq
import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.tabulation.suitability import LISTED_FAMILIES, suits_kernel_table
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.distribution_functions import SCALED
from lpsym.kernel.errors import Beyond, KernelError, MayBeUndefined
from lpsym.kernel.expectation import law_of
from lpsym.kernel.laws import Plan
from lpsym.kernel.limits import OUTCOMES
from lpsym.kernel.rewriting import subterms
from lpsym.kernel.scopes import Scope, selected
from lpsym.kernel.sequential import Design, is_sample
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.terms import DECLARATIONS, Term, involved, is_dependent, is_distribution, unwrapped, with_parents
from lpsym.kernel.values import are_simple, as_sequence, as_whole

if TYPE_CHECKING:
    from lpsym.kernel.merging.elimination import Progress
    from lpsym.kernel.merging.schedule import Schedule

FEW_OUTCOMES = 300
"""So many are listed faster than a network is built."""
_FEW_FOR_A_FAULT = 5000
"""Past this, it is left to the engine to say whether an expression is undefined, and where."""
_FEW_ENTRIES = 2
_MOST_FORMULAS_LISTED = 100_000
_FEW_FOR_TAILS = 20
_MOST_TRIALS_FOR_TAILS = 5000
"""Past this, writing out each probability costs more than many sums of them."""
_OUTCOMES_IF_UNKNOWN = 4
_FEW_DRAWS = 3
_DRAWS_IF_UNKNOWN = 8
_DRAWS_APART = 8
_SHORTEST_MERGED = 6
_STATES_BEFORE_FORECAST = 200
_FEW_STATES = 2000
_MOST_STATES = OUTCOMES // 4
MOST_FORECAST = 20 * _MOST_STATES
_NOT_LISTED = {
    "poisson", "negative_binomial", "geometric", "normal", "exponential", "open", "arbitrary", *SCALED,
}  # fmt: skip
_READ_COUNTS = {"sorted", "count", "in"}
_READ_EACH_DRAW = {"each", "product", "index", "sorted", "min", "max", "all", "any", "tuple", "state", "in"}
"""Without these, a sample's length, total and counts are most likely all that is read."""


class Patience(Protocol):
    most_forecast: float
    """The number of states, as forecast, past which an elimination is given up."""


class Size(NamedTuple):
    outcomes: float
    """Roughly, how many the variables have together. It is 0 if they cannot be listed."""
    has_summary: bool = False
    """Whether a listing of outcomes, with each sample kept by its totals, serves as well as merging would."""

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
    # An index into a fixed table picks no draw.
    read = ((term, term.args[0] if term.op == "index" else term) for term in seen)
    return {term.op for term, part in read if part.randoms or part.locals or is_distribution(term)}


def size_of(scope: Scope, expression: Term) -> Size:
    variables = with_parents(expression.randoms)
    try:
        if not variables or expression.bound or not _NOT_LISTED.isdisjoint(words_in(*variables)):
            return Size(0)
        logs = [
            (_log_outcomes_of_child(scope, own, expression) if own.randoms else _log_outcomes(scope, own))
            for own in (each.args[0] for each in variables)
        ]
        outcomes = math.exp(min(sum(logs), 700))
        has_summary = len(variables) == 1 and _has_summary(scope, expression, variables[0])
        return Size(outcomes, has_summary or _has_short_listing_of_formulas(scope, expression))
    except KernelError:
        return Size(0)


def _log_outcomes_of_child(scope: Scope, distribution: Term, expression: Term) -> float:
    """For a distribution that reads other variables. A sample is large unless its totals are enough."""
    draws = _FEW_DRAWS
    words = words_in(expression)
    if is_sample(distribution) and (_has_dependent_draws(distribution) or not _READ_EACH_DRAW.isdisjoint(words)):
        draws = _DRAWS_IF_UNKNOWN
        with suppress(KernelError):
            draws = Design.of(*selected(scope, distribution)).horizon or _FEW_DRAWS
    return draws * math.log(_OUTCOMES_IF_UNKNOWN)


def _has_dependent_draws(term: Term) -> bool:
    return is_dependent(term) or any(_has_dependent_draws(arg) for arg in term.args if is_distribution(arg))


def _log_outcomes(scope: Scope, distribution: Term) -> float:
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
        return _is_only_compared(expression)
    return _reads_totals(expression) and ("count" not in words_in(expression) or _outcomes_of_draw(design) <= 2)


def _reads_totals(expression: Term) -> bool:
    """Whether it most likely reads nothing of a sample but its totals, and an entry or two."""
    entries = [term for term in subterms(expression) if term.op == "index" and term.args[0].free]
    return (_READ_EACH_DRAW - {"index"}).isdisjoint(words_in(expression)) and len(entries) <= _FEW_ENTRIES


def _has_short_listing_of_formulas(scope: Scope, expression: Term) -> bool:
    """Where probabilities are formulas, a listing multiplies them last, and merging does so at each state."""
    variables = with_parents(expression.randoms)
    if any(x.args[0].randoms for x in variables) or are_simple([scope[name] for name in involved(*variables)]):
        return False
    size = 1.0
    for own, term in (selected(scope, variable.args[0]) for variable in variables):
        if term.op not in ("iid", "sequential", "process"):
            size *= math.exp(min(_log_outcomes(own, term), 100))
        elif (design := Design.of(own, term)).is_dependent or not _reads_totals(expression):
            return False
        else:
            size *= math.comb(design.most + _outcomes_of_draw(design) - 1, design.most)
    return size <= _MOST_FORMULAS_LISTED


def _is_only_compared(term: Term) -> bool:
    """Whether the draws stand only in comparisons with fixed tuples, so that those paths alone are needed."""
    term = unwrapped(term)
    if term.op in ("==", "!=") and {unwrapped(side).op for side in term.args if side.randoms} == {"random"}:
        return not all(side.randoms or side.locals for side in term.args)
    return not term.randoms or (term.op != "random" and all(map(_is_only_compared, term.args)))


def _lists_first(scope: Scope, expression: Term) -> bool:
    """Whether to try a sample's counts before merging: with them, polynomials in its probabilities are built last."""
    variable, *others = with_parents(expression.randoms)
    own, term = selected(scope, variable.args[0])
    if others or term.op not in ("iid", "sequential") or (design := Design.of(own, term)).is_dependent:
        return False
    return _outcomes_of_draw(design) <= 2 and not are_simple([scope[name] for name in involved(variable)])


def _merging_hints(search: Patience, scope: Scope, expression: Term) -> Iterator[Hint]:
    """Counts suit a sample that is sorted or counted, or has two outcomes. They fail at once if its order is read."""
    hint = {"merge": True, "apart": _DRAWS_APART}
    samples = [selected(scope, x.args[0]) for x in with_parents(expression.randoms) if not x.args[0].randoms]
    draws = [_outcomes_of_draw(Design.of(own, term)) for own, term in samples if term.op == "iid"]
    if draws and (max(draws) <= 2 or not _READ_COUNTS.isdisjoint(words_in(expression))):
        yield {**hint, "counts": True}
    orders = [hint, {**hint, "as_read": True}] if draws and "index" in words_in(expression) else [hint]
    # Either order may need far fewer states than the other, so each is first given up early.
    for most in (_FEW_STATES, MOST_FORECAST)[-len(orders) :]:
        search.most_forecast = most
        yield from orders


def is_on_few_counts(expression: Term) -> bool:
    """On one or two named distributions with finitely many outcomes, as an exact test is."""
    variables = with_parents(expression.randoms)
    return 0 < len(variables) <= 2 and all(unwrapped(own.args[0]).op in LISTED_FAMILIES for own in variables)


def suits_table(expression: Term) -> bool:
    are_independent = not any(variable.args[0].randoms for variable in expression.randoms)
    return is_on_few_counts(expression) and are_independent and suits_kernel_table(expression)


def merging_plans(question: Question, search: Patience, scope: Scope, expression: Term) -> Generator[Hint, None, bool]:
    """Returns whether the last failure should stand, since listing would not get past it."""
    size = size_of(scope, expression)
    if not size.prefers_merging:
        return False
    listing: list[Hint] = [{}] if _lists_first(scope, expression) else []
    for hint in chain(listing, _merging_hints(search, scope, expression)):
        yield hint
        if isinstance(question.failure, Unsettled):
            return True
    if isinstance(question.failure, MayBeUndefined):
        return size.outcomes > _FEW_FOR_A_FAULT
    return isinstance(question.failure, TooManyStates) and size.outcomes > OUTCOMES


def _has_many_trials(scope: Scope, statistic: Term) -> bool:
    for own, term in (selected(scope, x.args[0]) for x in statistic.randoms if not x.args[0].randoms):
        size = term.args[:1] if term.op == "binomial" else term.args[-1:] if term.op in ("iid", "sequential") else ()
        if any(as_whole(own.value(trials)) > _MOST_TRIALS_FOR_TAILS for trials in size):
            return True
    return False


def tails_plans(search: Patience, scope: Scope, statistic: Term) -> Iterator[Hint]:
    size = size_of(scope, statistic)
    if size.prefers_merging:
        yield from ({**hint, "tails": True} for hint in _merging_hints(search, scope, statistic))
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


class TooManyStates(Beyond):
    def __init__(self, states: float, *, is_forecast: bool, reader: Term | None) -> None:
        super().__init__("there are too many states")
        self.states, self.is_forecast, self.reader = states, is_forecast, reader


def refuse_if_hopeless(progress: Progress, most_forecast: float) -> None:
    """While no states merge, each quantity that is kept multiplies them. So those still to be kept will too."""
    if progress.after_draw < _STATES_BEFORE_FORECAST:
        return
    schedule, kept = progress.schedule, [node for node in progress.kept if node.time]
    forecast = 0.0
    if not progress.merged and len(kept) >= 2 and (progress.states > _FEW_STATES or most_forecast <= _FEW_STATES):
        forecast = math.exp(min(math.log(progress.states) * _most_kept(schedule) / len(kept), 700))
    is_forecast = forecast > most_forecast
    if is_forecast or progress.after_draw > _MOST_STATES:
        oldest = max(kept, key=lambda node: (schedule.last_read[node], not node.is_arithmetic), default=None)
        states = forecast if is_forecast else progress.after_draw
        raise TooManyStates(states, is_forecast=is_forecast, reader=schedule.last_reader(oldest) if oldest else None)


def _most_kept(schedule: Schedule) -> int:
    """Of the nodes that depend on the draws, at any one draw."""
    ends: list[float] = []
    most = 0
    for position, node in enumerate(schedule.steps):
        if node.is_draw:
            while ends and ends[0] <= position:
                heapq.heappop(ends)
            most = max(most, len(ends))
        if node.time and node not in schedule.tally:
            heapq.heappush(ends, schedule.last_read[node])
    return most
