"""Facts together with their deductions, which are written out only if they are used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import cast

from lpsym.kernel.arbitrary.deductions import RELATIONS
from lpsym.kernel.arbitrary.means import Calculus
from lpsym.kernel.argument import Hint, canonical
from lpsym.kernel.bernstein import ANY_SIGN, Signs
from lpsym.kernel.formulas import Formula, Number, Symbol, Variable, over, product, slope, total, whole_power, write
from lpsym.kernel.quantities import (
    Draw,
    Law,
    Mean,
    Opaque,
    concrete,
    draws_in,
    indicator,
    is_plain_number,
    replaced,
    tidy,
)
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, of_product, of_sum, signs
from lpsym.kernel.values import FiniteSet, as_number

_RELATION = {possible: relation for relation, possible in RELATIONS.items()}


@dataclass(frozen=True, eq=False)
class Step:
    quantity: Number
    signs: Signs
    proof: Callable[[], object]
    strictly: Callable[[], tuple[Number, Signs, Step]] | None = None
    """A number, some of its signs, and the proof that the quantity is positive if it has one of them."""
    averaged: tuple[Law, Step] | None = None
    """What it is the expectation of."""
    original: tuple[Step, Step] | None = None
    """What it was before it was rewritten, and the equation that was added to that."""

    @property
    def is_absurd(self) -> bool:
        return not (self.signs if isinstance(self.quantity, Formula) else self.signs & signs(self.quantity))


def known(x: Number, possible: Signs = ANY_SIGN) -> Step:
    """An assumption, or a number whose sign the kernel can tell."""
    return Step(x, possible & signs(x) if is_plain_number(x) else possible, lambda: ["known", write(x)])


def added(*steps: Step) -> Step:
    possible = reduce(of_sum, (step.signs for step in steps), ZERO)
    return Step(total(step.quantity for step in steps), possible, lambda: ["sum", *(x.proof() for x in steps)])


def multiplied(*steps: Step) -> Step:
    possible = reduce(of_product, (step.signs for step in steps), POSITIVE)
    quantity = tidy(product(step.quantity for step in steps))
    return Step(quantity, possible, lambda: ["product", *(x.proof() for x in steps)])


def scaled(step: Step, factor: Number) -> Step:
    return step if factor == 1 else multiplied(known(factor), step)


def upright(step: Step) -> Step:
    """So that it is not negative, if it keeps to one sign."""
    return scaled(step, -1) if -1 in step.signs and step.signs <= NONPOSITIVE else step


def squared(step: Step) -> Step:
    x = step.quantity
    return Step(
        tidy(x * x),
        frozenset(sign * sign for sign in step.signs),
        lambda: ["square", step.proof()],
        strictly=lambda: (x, NONZERO, squared(known(x, NONZERO))),
    )


def never(x: Number, supposed: Signs, absurdity: Step, among: Signs = ANY_SIGN) -> Step:
    """`among` is what the assumptions say of x."""
    return Step(x, among - supposed, lambda: ["never", write(x), _RELATION[supposed], absurdity.proof()])


def where(x: Number, supposed: Signs, step: Step) -> Step:
    """The step rests on x having one of these signs."""
    quantity, possible = (1, ZERO) if step.is_absurd else (step.quantity, step.signs | ZERO)

    def strictly() -> tuple[Number, Signs, Step]:
        return x, supposed, multiplied(added(known(1), scaled(outside(known(x, supposed)), -1)), step)

    return Step(
        tidy(indicator(x, supposed) * quantity),
        possible,
        lambda: ["where", write(x), _RELATION[supposed], step.proof()],
        strictly if step.signs == POSITIVE else None,
    )


def outside(step: Step) -> Step:
    """The indicator that a quantity has none of the signs that it may have is 0."""
    others = ANY_SIGN - step.signs
    return where(step.quantity, others, clash(known(step.quantity, others), step))


def clash(first: Step, second: Step) -> Step:
    """Two facts that give one quantity no sign in common."""
    if NONZERO in (first.signs, second.signs):
        first, second = squared(first), squared(second)
    return added(first, scaled(second, -1))


def event(x: Number, supposed: Signs) -> Step:
    """An indicator is not negative."""
    return where(x, supposed, known(1))


def lesser_factor(step: Step, first: Number, second: Number, whole: Step) -> Step:
    """If a product of two factors is not negative, and nor is their sum, then the first is not."""
    short = scaled(known(first, NEGATIVE), -1)
    both_factors = multiplied(short, added(whole, short))
    return never(first, NEGATIVE, added(both_factors, scaled(step, over(first * second, step.quantity))))


def divided(x: Number, top: Step, bottom: Step) -> Step:
    """The sign of a quotient, from those of its numerator and of a denominator that has one sign."""
    others = ANY_SIGN - of_product(top.signs, bottom.signs)
    return never(x, others, clash(multiplied(known(x, others), bottom), top)) if others else known(x)


def bounds_of(symbol: Symbol) -> list[Step]:
    """Those that its domain gives it."""
    if isinstance(symbol, Mean | Draw):
        return []
    x, interval = symbol.value, symbol.interval if isinstance(symbol, Variable) else symbol.image
    ends = ("low", interval.low, interval.low_closed, 1), ("high", interval.high, interval.high_closed, -1)
    found = [
        Step(
            (x - end) * direction,
            NONNEGATIVE if is_closed else POSITIVE,
            partial(list, ("bound", symbol.written, name)),
        )
        for name, end, is_closed, direction in ends
        if not isinstance(end, float)
    ]
    if not isinstance(symbol, Opaque):
        return [step for step in map(known, [x, *(step.quantity for step in found)]) if not step.signs >= NONZERO]
    if isinstance(symbol.domain, FiniteSet):
        members = tidy(product(x - as_number(member) for member in symbol.domain.members))
        found.append(Step(members, ZERO, lambda: ["bound", symbol.written, "members"]))
    return found


def absolute(step: Step) -> Step:
    """abs(x) - x, which is 0 unless x is negative."""
    x = step.quantity
    return Step(concrete("abs", x) - x, frozenset(int(s < 0) for s in step.signs), lambda: ["abs", step.proof()])


def root(step: Step) -> Step:
    """sqrt(x)^2 - x, which is 0 unless x is negative."""
    x, possible = step.quantity, frozenset(int(sign < 0) for sign in step.signs)
    return Step(tidy(whole_power(concrete("sqrt", x), 2) - x), possible, lambda: ["sqrt", step.proof()])


def value_of(symbol: Symbol, equation: Step) -> Number:
    return symbol.value - over(equation.quantity, slope(equation.quantity, symbol))


def difference(x: Number, symbol: Symbol, equation: Step) -> Step:
    """x, less what it becomes when the equation is solved for the symbol."""
    quantity = tidy(x - replaced(x, {symbol: value_of(symbol, equation)}))
    return Step(quantity, ZERO, lambda: ["equal", write(x), symbol.written, equation.proof()])


def _written(law: Iterable[Symbol]) -> list[object]:
    return [x.written for x in law]


def _one_sided(possible: Signs) -> Signs:
    return ANY_SIGN if possible >= NONZERO else possible


def averaged(calculus: Calculus, law: Law, given: Sequence[Number], step: Step) -> Step:
    return Step(
        calculus.mean(step.quantity, law, given),
        _one_sided(step.signs),
        lambda: ["average", _written(law), [write(x) for x in given], step.proof()],
        averaged=None if given else (law, step),
    )


def summed(calculus: Calculus, law: Law, step: Step) -> Step:
    quantity = calculus.summed(step.quantity, draws_in(law))
    return Step(quantity, _one_sided(step.signs), lambda: ["total", _written(law), step.proof()])


def vanishing(calculus: Calculus, law: Law, step: Step, at_most_zero: Step) -> list[Step]:
    """What holds at each possible outcome, if a quantity that is nowhere negative has no positive expectation."""
    chances = [known(x.value, POSITIVE) for x in law]
    own = multiplied(step, *chances).quantity
    quantity = calculus.mean(step.quantity, law) - own
    others = Step(quantity, NONNEGATIVE, lambda: ["others", _written(law), step.proof()])

    def absurdity(positive: Step) -> Step:
        return added(others, scaled(at_most_zero, -1), multiplied(positive, *chances))

    if step.strictly:
        x, supposed, positive = step.strictly()
        return [never(x, supposed, absurdity(positive))]
    x = step.quantity
    return [both(step, never(x, POSITIVE, absurdity(known(x, POSITIVE))))]


def both(first: Step, second: Step) -> Step:
    """Two facts about one quantity, as one."""
    x, left = first.quantity, first.signs & second.signs
    if left in (first.signs, second.signs):
        return first if left == first.signs else second
    if not left:
        return clash(first, second)
    # Under the supposition, the first fact's own signs are ruled out by the second.
    inner = never(x, ANY_SIGN - first.signs, clash(known(x, ANY_SIGN - first.signs), first), ANY_SIGN - left)
    return never(x, ANY_SIGN - left, clash(inner, second))


def as_hint(absurdity: Step) -> Hint:
    """With each symbol written once, and no sum, product or power that changes nothing."""
    numbers: dict[str, int] = {}
    symbols: list[object] = []

    def shortened(data: object) -> object:
        match data:
            case ["^", x, 1] | ["*", "1", x] | ["+" | "*" | "sum" | "product", x]:
                return shortened(x)
            case ["apply", "value", name, *values]:
                return numbered(["apply", "value", name, *map(shortened, values)])
            case ["apply", *_] | ["mean", list(), _, list(), list()]:
                return numbered(list(map(shortened, cast(list[object], data))))
            case ["label", _]:
                return data
        return list(map(shortened, data)) if isinstance(data, list) else data

    def numbered(symbol: list[object]) -> object:
        if (number := numbers.setdefault(canonical(symbol), len(numbers))) == len(symbols):
            symbols.append(symbol)
        return ["symbol", number]

    contradiction = shortened(absurdity.proof())
    return {"symbols": symbols, "contradiction": contradiction}
