"""Squares that may help: by completing them, and by minimising one over a coefficient."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from lpsym.engine.arguments.search.situations import Average, Situation, cofactor
from lpsym.engine.arguments.search.steps import Step, added, averaged, known, multiplied, never, squared
from lpsym.kernel.arbitrary.means import is_known
from lpsym.kernel.formulas import Formula, Number, coefficients, symbols_of, total, whole_power
from lpsym.kernel.quantities import Draw, draws_in, factors_of, is_plain_number, terms_in, tidy
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE

_MOST_SQUARES, _HIGHEST_DEGREE = 6, 6


def square_root(monomial: Number) -> Number | None:
    if not isinstance(monomial, Formula) or any(n % 2 for n in monomial.top.degrees()):
        return None
    halves = zip(monomial.symbols, monomial.top.degrees(), strict=True)
    return prod(whole_power(symbol.value, int(n) // 2) for symbol, n in halves)


def numerator(x: Number) -> Number:
    return x.numerator if isinstance(x, Formula) else x


def completed(x: Number) -> Iterator[Number]:
    """The bases of the squares in x, as Lagrange's reduction of a quadratic form finds them."""
    for _ in range(_MOST_SQUARES):
        x = numerator(x)
        for symbol in sorted(symbols_of(x), key=lambda each: is_plain_number(each.value)):
            terms = coefficients(x, [symbol])
            (degree,) = max(terms)
            if degree % 2 == 0:
                lead, linear = terms[(degree,)], terms.get((degree // 2,), 0)
                yield (base := 2 * lead * whole_power(symbol.value, degree // 2) + linear)
                x = 4 * lead * x - base * base
                break
        else:
            return
        if isinstance(x, Formula) and (len(x.top) > 60 or x.top.total_degree() > _HIGHEST_DEGREE):
            return


def completed_under(
    situation: Situation, x: Number, average: Average, conditions: Sequence[Sequence[Number]]
) -> Iterator[Number]:
    """The same under an expectation. Each base is centred given the finest condition that does not make it known, so
    that what is left involves its leading term only through that conditional expectation."""
    law, given = average
    mean, draws = situation.setting.calculus.mean, draws_in(law)
    for _ in range(_MOST_SQUARES):
        x = numerator(x)
        bodies = {
            each: found[1] for each in symbols_of(x) if (found := situation.average_of(each)) and found[0] == average
        }
        terms = [(c, bodies[symbols_of(m)[0]]) for c, m in terms_in(x, list(bodies)) if _is_one_symbol(m)]
        roots = [(c, root) for c, body in terms if (root := square_root(body)) is not None]
        if not roots:
            yield from completed(x)
            return
        lead, root = min(roots, key=lambda pair: _precedence(pair[1], conditions, draws))
        others = [(c, cofactor(body, root, law)) for c, body in terms if body != root * root]
        base = 2 * lead * root + total(c * y for c, y in others if y is not None)
        yield base
        if unknown := [each for each in conditions if not is_known(root, each, draws)]:
            yield (base := base - mean(base, law, (*given, *unknown[0])))
        x = 4 * lead * x - mean(base * base, law, given)
        if isinstance(x, Formula) and (len(x.top) > 200 or x.top.total_degree() > _HIGHEST_DEGREE):
            return


def _is_one_symbol(monomial: Number) -> bool:
    return isinstance(monomial, Formula) and monomial.top.total_degree() == 1


def _precedence(root: Number, conditions: Sequence[Sequence[Number]], draws: frozenset[Draw]) -> tuple[int, int]:
    degree = int(root.top.total_degree()) if isinstance(root, Formula) else 0
    return -degree, sum(is_known(root, each, draws) for each in conditions)


def primitive(x: Number) -> Number:
    """Without the factors that hardly change which square it is."""
    factors = [whole_power(factor, n) for factor, n in factors_of(x)[1:] if not is_plain_number(factor)]
    return prod(factors) if factors else numerator(x)


def discriminant(situation: Situation, average: Average, y: Number, z: Number) -> Step:
    """E((s*Y - t*Z)^2) = a*s^2 - 2*b*s*t + c*t^2 is never negative, so neither is a*c - b^2. At (s, t) = (b, a) it is
    a times that, and if a is 0 then (s, t) = (c + 1, b) shows that b is."""
    calculus = situation.setting.calculus
    a, b, c = (calculus.mean(x, *average) for x in (y * y, y * z, z * z))
    gap = tidy(a * c - b * b)

    def square(x: Number) -> Step:
        return averaged(calculus, *average, squared(known(tidy(x))))

    def proof() -> object:
        short, first, last = multiplied(known(-1), known(gap, NEGATIVE)), square(y), square(z)
        at_most_zero = never(a, POSITIVE, added(square(b * y - a * z), multiplied(known(a, POSITIVE), short)))
        lack, cross = multiplied(known(-1), at_most_zero), squared(known(b))
        parts = multiplied(lack, squared(known(c + 1))), multiplied(last, cross), cross, multiplied(first, last)
        return never(gap, NEGATIVE, added(square((c + 1) * y - b * z), *parts, short)).proof()

    return Step(gap, NONNEGATIVE, proof)
