"""Where to cut an interval, so that a sign that was not settled is."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from lpsym.engine.arguments.estimates import changes_sign, vanishes
from lpsym.engine.arguments.monotonicity import changes, is_transcendental
from lpsym.engine.arguments.polynomials import factors_of, in_powers_of, square_roots, youngest, zeros
from lpsym.engine.arguments.whole_cuts import Cut, Periodic, at_zeros, has_open_sum, other_cuts, settle_bases
from lpsym.kernel.argument import Hint, Question, remembered
from lpsym.kernel.bernstein import ANY_SIGN, Signs
from lpsym.kernel.cases import Cutting
from lpsym.kernel.errors import Beyond, Undefined
from lpsym.kernel.formulas import Formula, Number, Variable, Whole, variables_of, with_older, write
from lpsym.kernel.functions import factors
from lpsym.kernel.signs import NONNEGATIVE, Unsettled, compare, signs
from lpsym.kernel.values import Range, Remainder

_DEEPEST = 20


def cut(question: Question, _: object) -> Iterator[Hint]:
    """No cut, and if that fails, the one that the failure asks of this variable."""
    yield {}
    needed = needed_cut(question.failure)
    if needed and isinstance(question.problem, Cutting) and needed.variable is question.problem.variable:
        if needed.modulus:
            yield {"modulus": needed.modulus}
        else:
            yield {"after" if isinstance(needed.variable, Whole) else "at": write(needed.point)}


def needed_cut(failure: object) -> Cut | None:
    if isinstance(failure, Periodic):
        return failure.cut
    if not isinstance(failure, Unsettled):
        return None
    return remembered(("cut", failure.polynomial, failure.wanted), lambda: [_cut_for(failure)])[0]


def _cut_for(failure: Unsettled) -> Cut | None:
    """Finding a zero, and placing it between the ends, may itself ask a sign that needs a cut of an older variable."""
    for _ in range(_DEEPEST):
        try:
            return next(_cuts(failure.polynomial, failure.wanted), None)
        except Periodic as periodic:
            return periodic.cut
        except Unsettled as other:
            if (other.polynomial, other.wanted) == (failure.polynomial, failure.wanted):
                break
            failure = other
        except (Beyond, Undefined):
            break
    return None


def _cuts(polynomial: Formula, wanted: Signs) -> Iterator[Cut]:
    parts = [factor for factor, _ in factors_of(polynomial, irreducible=True) if variables_of(factor)]
    doubtful = sorted((part for part in parts if len(signs(part)) > 1), key=lambda part: signs(part) != ANY_SIGN)
    for part in doubtful:
        settle_bases(part)
        if signs(part) != ANY_SIGN:
            # It keeps its sign, so its zeros are most likely at closed ends.
            yield from _at_closed_ends(part)
        if isinstance(variable := youngest(part), Whole):
            yield from at_zeros(polynomial if len(parts) == 1 else part, variable, wanted)
        else:
            yield from (Cut(variable, zero) for zero in zeros(part, variable) if is_within(variable, zero))
    for part in doubtful:
        for variable in with_older(variables_of(part)):
            interval = variable.interval
            if (interval.low, interval.high) == (-math.inf, math.inf) and not isinstance(variable, Remainder):
                yield Cut(variable, 0)
    for part in doubtful:
        yield from _at_turning_points(part)
        yield from other_cuts(part)


def _at_turning_points(x: Number) -> Iterator[Cut]:
    """Where a function that keeps its sign stops being monotone, or a or b changes sign in a + b*sqrt(c)."""
    last = next((each for each in reversed(with_older(variables_of(x))) if isinstance(each, Whole)), None)
    if (
        isinstance(x, Formula)
        and is_transcendental(x)
        and last
        and (vanishes(x) or not (has_open_sum(x) or changes_sign(x)))
    ):
        # Induction needs two numbers, so this asks for a cut where the ends meet.
        _ = Range(last.interval.low, last.interval.high - 1).is_empty
    deciding = [c for root in islice(square_roots(x), 1) for c in in_powers_of(x, root)] if _has_whole(x) else []
    if isinstance(x, Formula) and is_transcendental(x) and not has_open_sum(x) and not changes_sign(x):
        deciding += [change for _, change in changes(x)]
    for each in deciding:
        for part, n in factors(each) if variables_of(each) else ():
            if n < 0 or not variables_of(part) or signs(part) != ANY_SIGN:
                continue
            if isinstance(variable := youngest(part), Whole):
                yield from at_zeros(part, variable, NONNEGATIVE)
            else:
                yield from (Cut(variable, zero) for zero in zeros(part, variable) if is_within(variable, zero))


def _has_whole(x: Number) -> bool:
    return any(isinstance(variable, Whole) for variable in variables_of(x))


def _at_closed_ends(polynomial: Number) -> Iterator[Cut]:
    if len(variables := with_older(variables_of(polynomial))) > 1:
        for variable in variables:
            interval = variable.interval
            for end, is_closed in ((interval.low, interval.low_closed), (interval.high, interval.high_closed)):
                if is_closed and not isinstance(end, float) and not isinstance(variable, Remainder | Whole):
                    yield Cut(variable, end)


def is_within(variable: Variable, point: Number) -> bool:
    interval = variable.interval
    below = compare(interval.low, point)
    if below >= 0:
        return below == 0 and interval.low_closed
    above = compare(point, interval.high)
    return above < 0 or (above == 0 and interval.high_closed)
