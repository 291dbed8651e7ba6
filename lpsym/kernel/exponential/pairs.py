"""That a notion fails at every size, shown by two outcomes.

Outcomes with equal totals have proportional likelihoods, and if the totals are minimal no others have. So a statistic
that merges unequal totals is not sufficient. One that parts equal totals is not minimal, nor complete if it is
sufficient. Its mean given the totals has a smaller variance (Rao and Blackwell).
"""

from collections.abc import Callable

from ..any_length.draws import reading_draws
from ..argument import as_count, as_list
from ..errors import require
from ..experiments import statistic
from ..formulas import Number
from ..limits import DRAWS
from ..scopes import Scope
from ..signs import NONNEGATIVE, has_sign, is_zero
from ..terms import Term
from ..values import Value, as_outcome, as_whole, equal
from .estimation import family_of, require_observed, require_square
from .family import Counted, Source, numbers_in

NOTIONS = ("sufficient", "minimal_sufficient", "complete", "umvue")


class Repeating(Counted):
    """Some first draws, the last of which is repeated to the end."""

    def __init__(self, size: Number, first: tuple[Value, ...]) -> None:
        require(has_sign(left := size - len(first), NONNEGATIVE), "an outcome has too many draws")
        super().__init__(size, {x: first.count(x) + left * int(x == first[-1]) for x in first})
        self.first = first

    def entry(self, position: Number) -> Value:
        return next((x for k, x in enumerate(self.first[:-1], 1) if is_zero(position - k)), self.first[-1])

    def extreme(self, direction: int) -> Value:
        return max(map(as_whole, self.first), key=lambda x: x * direction)


def _are_same(x: Value, y: Value) -> bool:
    if isinstance(x, Repeating) and isinstance(y, Repeating) and (x.length, len(x.first)) == (y.length, len(y.first)):
        return equal(x.first, y.first)
    if type(x) is tuple and type(y) is tuple and len(x) == len(y):
        return all(map(_are_same, x, y))
    return equal(as_outcome(x), as_outcome(y))


def by_pair(scope: Scope, term: Term) -> Callable[[object], bool]:
    """The check of a pair, once the notion is known to have a value. It answers False, or rejects the pair."""
    require(term.op in NOTIONS, "two outcomes do not settle this notion")
    rule, experiment = term.args[0], term.args[term.op != "complete"]
    family = family_of(scope, term, experiment, rule)
    family.cases("defined", lambda drawn: list(numbers_in(statistic(rule)(drawn))))
    if term.op != "complete":
        require_observed(family, rule, experiment)
    if term.op == "umvue":
        require_square(family, lambda drawn: drawn.number(rule))

    def outcome(source: Source, data: object) -> Value:
        draws = [as_count(x, DRAWS) for x in as_list(data)]
        require(draws and all(family.is_possible(source, x) for x in draws), "an outcome is impossible")
        listed = tuple(as_outcome(scope.value(source.outcomes[x])) if source.outcomes else x for x in draws)
        return listed[0] if source.size is None else Repeating(source.size, listed)

    def check(pair: object) -> bool:
        both = (map(outcome, family.sources, as_list(own, len(family.sources))) for own in as_list(pair, 2))
        x, y = (reading_draws(family.space.scope).with_values(zip(family.variables, own, strict=True)) for own in both)
        is_merged = _are_same(x.value(rule), y.value(rule))
        if equal(tuple(family.totals(x)), tuple(family.totals(y))):
            fails = not is_merged and term.op != "sufficient"
        else:
            fails = is_merged and term.op.endswith("sufficient") and (family.is_faithful or family.is_complete())
        require(fails, "the two outcomes do not show that the notion fails")
        return False

    return check
