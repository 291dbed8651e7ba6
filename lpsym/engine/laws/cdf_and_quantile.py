"""cdf and quantile, of a distribution or of a random expression that lends its own."""

from __future__ import annotations

from collections.abc import Callable

from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Law, as_extended, as_real, signed, written
from lpsym.engine.families import is_continuous
from lpsym.engine.laws.continuous import ContinuousLaw
from lpsym.engine.laws.discrete import Multinomial
from lpsym.engine.laws.joint import law_of
from lpsym.engine.laws.large_counts import Count, LongBinomial
from lpsym.engine.numbers.cells import LINE, Cell, Extended, Interval
from lpsym.engine.numbers.symbolic import NONNEGATIVE, NONPOSITIVE, POSITIVE, Real
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, is_distribution, local, subterms, unwrapped

_MOST_DOUBLINGS = 200
_LEVEL = local("level")


def _own(source: Term) -> Term:
    """The distribution of a bare variable that depends on no other."""
    variable = unwrapped(source)
    return variable.args[0] if variable.op == "random" and not variable.args[0].randoms else source


def _distribution_function(scope: Scope, source: Term) -> Callable[[Cell, Extended], Real]:
    if not is_distribution(source):
        probability = apply("P", apply("<=", source, _LEVEL))
        return lambda cell, x: as_real(evaluate(scope.on(cell).bind(_LEVEL, x), probability))
    law = law_of(scope, source)
    if isinstance(law, ContinuousLaw):
        return law.cdf
    return lambda cell, x: as_mean(law.expect(cell, lambda inner, y: int(signed(inner, y, x, NONPOSITIVE))))


@from_terms
def cdf_meaning(scope: Scope, source: Term, place: Term) -> Real:
    return _distribution_function(scope, _own(source))(scope.cell, as_extended(evaluate(scope, place)))


@from_terms
def quantile_meaning(scope: Scope, source: Term, level: Term) -> Value:
    cell, source, u = scope.cell, _own(source), as_real(evaluate(scope, level))
    if not (cell.holds(u, POSITIVE) and cell.holds(1 - u, NONNEGATIVE)):
        raise Undefined(f"a quantile needs a probability above 0 and at most 1, not {written(u)}")
    if is_distribution(source) and isinstance(law := law_of(scope, source), ContinuousLaw):
        return law.quantile(cell, u)
    if is_distribution(source) and not cell.depth and (count := _as_count(cell, law)):
        if cell.is_zero(1 - u) and count.cdf(cell, count.least) != 1:
            if isinstance(count.most, float):
                raise Undefined("this quantile is infinite")
            return count.most
        return least_whole_number(lambda k: cell.holds(count.cdf(cell, k) - u, NONNEGATIVE))
    cdf = _distribution_function(scope, source)

    def reaches(piece: Cell, x: Real) -> bool:
        return piece.holds(cdf(piece, x) - u, NONNEGATIVE)

    def start(piece: Cell, x: Real) -> list[Extended]:
        return [x if piece is cell else piece.interval.low] if reaches(piece, x) else []

    # A quantile that moves continuously has no bracket of fixed numbers.
    stretch = LINE
    if not (cell.depth and any(map(is_continuous, subterms(source)))):
        ceiling = least_whole_number(lambda x: reaches(cell, x))
        stretch = Interval(ceiling - 1, ceiling, False, True)
    # A distribution function is continuous from the right, so the set on which it reaches u has its low end.
    found = next((x for own in cell.extend("a quantile", stretch).pieces(start) for x in own), None)
    if found is None or isinstance(found, float):
        raise Undefined("this quantile is infinite")
    return found


def _as_count(cell: Cell, law: Law) -> Count | None:
    """A search tries many tails, and one area is quicker than a sum."""
    if isinstance(law, Multinomial) and law.first_only:
        return LongBinomial(cell, law.trials, law.chances[0])
    return law if isinstance(law, Count) else None


def least_whole_number(reaches: Callable[[int], bool]) -> int:
    """At which a condition holds that, once it does, holds from there on."""
    low, high = -1, 0
    for _ in range(_MOST_DOUBLINGS):
        if not reaches(high):
            low, high = high, 2 * high + 1
        elif high <= 0 and reaches(low):
            low, high = 2 * low, low
        else:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if reaches(middle) else (middle, high)
            return high
    raise Undecided("a quantile is infinite, or too large to be found")
