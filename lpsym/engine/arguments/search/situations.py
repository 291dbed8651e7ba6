"""What is known at one place in a deduction: some inequalities, and equations that are solved for a symbol each."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, cast

from lpsym.engine.arguments.search.steps import (
    Step,
    absolute,
    added,
    averaged,
    both,
    bounds_of,
    clash,
    difference,
    divided,
    known,
    multiplied,
    never,
    outside,
    root,
    scaled,
    squared,
    upright,
    value_of,
)
from lpsym.kernel.arbitrary.deductions import Deduction, Fact, theory_of
from lpsym.kernel.arbitrary.means import Calculus, as_conditional, is_known, matchings
from lpsym.kernel.arbitrary.theorems import DEDUCTIONS
from lpsym.kernel.argument import announce, remembered
from lpsym.kernel.bernstein import ANY_SIGN
from lpsym.kernel.formulas import (
    Formula,
    Number,
    Symbol,
    over,
    slope,
    substituted,
    symbols_of,
)
from lpsym.kernel.quantities import (
    Draw,
    Law,
    Mean,
    Opaque,
    draws_in,
    draws_of,
    factors_of,
    is_plain_number,
    moved,
    replaced,
    symbol_of,
    terms_in,
)
from lpsym.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO, signs

_MOST_REWRITES = 40
_MOST_WORK = 60_000


class Exhausted(Exception):
    pass


class Setting:
    """What one search may use."""

    def __init__(self, deduction: Deduction) -> None:
        self.deduction, self.theory, self.reasons = deduction, theory_of(deduction.scope), deduction.reasons
        self.calculus: Calculus = self.theory.calculus
        self.empty_cells: dict[Hashable, Step | None] = {}
        self._work_left = _MOST_WORK

    def spend(self, steps: Iterable[Step]) -> list[Step]:
        """A count of terms ends the search, so that it ends at the same place on every machine."""
        found = []
        for step in steps:
            found.append(step)
            self._work_left -= 4 + (len(step.quantity.top) if isinstance(step.quantity, Formula) else 0)
            if self._work_left < 0:
                raise Exhausted
        announce(0)
        return found

    def by_shape(self, rule: str, function: object, *premises: Step) -> Fact:
        facts = (Fact(step.quantity, step.signs) for step in premises)
        return self.deduction._replace(used=set()).by_shape(rule, function, *facts)

    def allows(self, *reasons: str) -> bool:
        return self.reasons is None or not self.reasons.isdisjoint(reasons)

    @cached_property
    def met(self) -> list[tuple[str, Number, object]]:
        return list(dict.fromkeys(each for each in self.theory.met if isinstance(each[1], Formula)))


class Average(NamedTuple):
    """One way of taking expectations."""

    law: Law
    given: tuple[Number, ...] = ()


def free_symbols(numbers: Iterable[Number]) -> list[Symbol]:
    """Also those inside functions. Under an expectation, only those that are not random."""
    found: dict[Symbol, None] = {}
    for symbol in (symbol for x in numbers for symbol in symbols_of(x)):
        found.update(remembered((free_symbols, symbol), partial(_within, symbol)))
    return list(found)


def _within(symbol: Symbol) -> dict[Symbol, None]:
    inside = free_symbols(
        symbol.at if isinstance(symbol, Mean) else symbol.arguments if isinstance(symbol, Opaque) else ()
    )
    if isinstance(symbol, Mean):
        inside += [x for x in free_symbols([symbol.body, *symbol.given]) if not draws_of(x.value)]
    return dict.fromkeys([symbol, *inside])


def cofactor(monomial: Number, factor: Number, law: Law) -> Number | None:
    """What the factor must be multiplied by, to have the monomial's expectation. Beside a function of H, a factor
    E(Y | H) is written as Y."""
    quotient = over(monomial, factor)
    if not isinstance(quotient, Formula) or quotient.denominator == 1:
        return quotient
    if found := as_conditional(symbol_of(factor), law):
        quotient = over(monomial, found[1])
        if not isinstance(quotient, Formula) or (
            quotient.denominator == 1 and is_known(quotient, found[0], draws_in(law))
        ):
            return quotient
    return None


class Situation:
    def __init__(self, setting: Setting, facts: Iterable[Step] = ()) -> None:
        self.setting = setting
        self.facts: list[Step] = []
        """As they were told."""
        self.solved: dict[Symbol, Step] = {}
        self.unsolved: list[Step] = []
        self.is_in_a_cell = False
        """Whether only what is true of one outcome matters here."""
        self.sure: dict[Law, list[Step]] = {}
        """What holds at each outcome that is possible under a law."""
        self._derived: dict[Symbol, Step | None] = {}
        self._signs: dict[Number, Step] = {}
        self._inner: dict[Law, Situation] = {}
        self.tell(*facts)

    def given(self, *facts: Step) -> Situation:
        other = Situation(self.setting)
        other.facts, other.solved, other.unsolved = list(self.facts), dict(self.solved), list(self.unsolved)
        other.sure = {law: list(steps) for law, steps in self.sure.items()}
        other.is_in_a_cell = self.is_in_a_cell
        other.tell(*facts)
        return other

    @property
    def possible(self) -> Law:
        """The draws that are fixed here, with the laws under which they are possible."""
        symbols = (symbol_of(step.quantity) for step in self.facts if step.signs == POSITIVE)
        chances = (x for x in symbols if isinstance(x, Opaque) and x.kind == "chance")
        return tuple(dict.fromkeys(x for x in chances if isinstance(symbol_of(x.values[0]), Draw)))

    def tell(self, *facts: Step) -> None:
        for step in map(upright, facts):
            is_empty = step.signs == ANY_SIGN or (step.quantity == 0 and not step.is_absurd)
            if is_empty or any(x.quantity == step.quantity and x.signs <= step.signs for x in self.facts):
                continue
            self.facts.append(step)
            self._forget()
            if step.signs == ZERO:
                self._solve(step)

    def tell_sure(self, law: Law, steps: Sequence[Step]) -> None:
        self.sure.setdefault(law, []).extend(steps)
        self._forget()
        if set(law) <= set(self.possible):
            self.tell(*steps)
        for equation in self._taken(self.solved):
            self._solve(equation)

    def _forget(self) -> None:
        for memory in (self._derived, self._signs, self._inner):
            memory.clear()

    def _taken(self, symbols: Iterable[Symbol]) -> list[Step]:
        """The equations for some symbols and those that are unsolved, to be solved again."""
        taken, self.unsolved = [*(self.solved.pop(symbol) for symbol in list(symbols)), *self.unsolved], []
        return taken

    def _solve(self, equation: Step) -> None:
        """For the most deeply nested symbol that stands alone in it."""
        equation = self.rewritten(equation)
        if isinstance(x := equation.quantity, Formula) and x.denominator != 1:
            equation = multiplied(equation, known(x.denominator))
        x = equation.quantity
        symbols = [y for y in symbols_of(x) if not is_plain_number(y.value) and (draws_of(y.value) or not draws_of(x))]
        inner = {each for symbol in symbols for each in free_symbols([symbol.value])[1:]}
        for symbol in sorted(symbols, key=inner.__contains__):
            if is_plain_number(rate := slope(x, symbol)) and 0 not in signs(rate):
                is_deep = symbol not in inner
                stale = self._taken(old for old in self.solved if is_deep and symbol in free_symbols([old.value]))
                self.solved[symbol] = equation
                for each in stale:
                    self._solve(each)
                return
        self.unsolved += [equation] if x != 0 else []

    def rewritten(self, step: Step) -> Step:
        for _ in range(_MOST_REWRITES):
            if (change := next(self._changes(step.quantity), None)) is None:
                break
            step = replace(added(step, *self.setting.spend([change])), signs=step.signs)
        return step

    def _changes(self, x: Number) -> Iterator[Step]:
        """A symbol that its own equation has inside a function is replaced only outside functions."""
        for symbol in free_symbols([x]):
            if (equation := self._equation_for(symbol)) is None:
                continue
            if symbol not in free_symbols([value := value_of(symbol, equation)]):
                yield difference(-x, symbol, equation)
            elif symbol in symbols_of(x) and isinstance(x, Formula) and symbol not in symbols_of(x.denominator):
                yield multiplied(equation, known(over(substituted(x, symbol, value) - x, equation.quantity)))

    def change(self, x: Number) -> Step:
        """The equation between x and what it is rewritten to."""
        after = self.rewritten(before := Step(x, ZERO, lambda: ["sum"]))
        return replace(after, quantity=0 if after is before else after.quantity - x)

    def _equation_for(self, symbol: Symbol) -> Step | None:
        if symbol in self.solved:
            return self.solved[symbol]
        if symbol not in self._derived:
            self._derived[symbol] = None
            if isinstance(symbol, Mean) and self.sure:
                self._derived[symbol] = next(self._by_sure_equations(symbol), None)
            elif isinstance(symbol, Opaque) and symbol.kind in ("positive", "zero", "abs"):
                step = self._by_signs(symbol)
                self._derived[symbol] = step if step and slope(step.quantity, symbol) in (1, -1) else None
        return self._derived[symbol]

    def _by_sure_equations(self, symbol: Mean) -> Iterator[Step]:
        found = self.average_of(symbol)
        if found is None or not any(set(law) <= set(found[0].law) for law in self.sure):
            return
        (law, given), body = found
        inner = self.inner(law)
        equations = [inner.change(body)]
        for solved, equation in inner.solved.items():
            if draws_in(law) & draws_of(solved.value) and (factor := cofactor(body, solved.value, law)) is not None:
                equations.append(multiplied(equation, known(factor)))
        for equation in equations:
            step = averaged(self.setting.calculus, law, given, equation)
            rate = slope(step.quantity, symbol)
            if is_plain_number(rate) and 0 not in signs(rate) and symbol not in free_symbols([value_of(symbol, step)]):
                yield step

    def average_of(self, symbol: Symbol) -> tuple[Average, Number] | None:
        """How a symbol is an expectation here, and of what. Its draws go by the names of those that are fixed."""
        if not isinstance(symbol, Mean):
            return None
        possible = self.possible
        if not symbol.given:
            free = tuple(x for x in reversed(possible) if draws_in([x]).isdisjoint(symbol.outer))
            images = next(matchings(symbol.law, free), {})
            return Average(moved(symbol.law, images)), replaced(symbol.body, images)
        own = tuple(x for x in possible if draws_in([x]) <= draws_of(*symbol.at))
        if len(draws_in(own)) == len(own) and (found := as_conditional(symbol, own)):
            return Average(found[2], found[0]), found[1]
        return None

    def inner(self, law: Law) -> Situation:
        """Under an expectation. The facts about its draws do not reach there, and those about others are not needed
        as equations."""
        if law not in self._inner:
            draws = draws_in(law)
            sure = [step for own, steps in self.sure.items() if set(own) <= set(law) for step in steps]
            self._inner[law] = Situation(self.setting, [*(known(x.value, POSITIVE) for x in law), *sure])
            self._inner[law].facts += [step for step in self.facts if _is_free_of(step, draws)]
        return self._inner[law]

    def signed(self, x: Number) -> Step:
        """What is plain of the sign of x."""
        if x not in self._signs:
            self._signs[x] = known(x)
            for step in () if is_plain_number(x) else self._by_inspection(x):
                if not self._signs[x].signs <= step.signs and self._signs[x].signs & step.signs:
                    self._signs[x] = both(step, self._signs[x])
                if len(self._signs[x].signs) == 1:
                    break
        return self._signs[x]

    def _by_inspection(self, x: Number) -> Iterator[Step]:
        symbol, arbitrary = symbol_of(x), [each for each in symbols_of(x) if not is_plain_number(each.value)]
        for step in [*self.facts, *(bound for each in arbitrary[:1] for bound in bounds_of(each))]:
            if isinstance(y := step.quantity, Formula) and arbitrary[0] in y.symbols:
                ratio = over(slope(x, arbitrary[0]), slope(y, arbitrary[0]))
                if is_plain_number(ratio) and is_plain_number(rest := x - ratio * y) and has_plain_divisor(ratio):
                    yield added(scaled(step, ratio), known(rest)) if rest != 0 else scaled(step, ratio)
        if symbol:
            yield from self._of_symbol(symbol)
        elif isinstance(x, Formula) and x.denominator != 1:
            bottom = self.signed(x.denominator)
            if bottom.signs <= POSITIVE or bottom.signs <= NEGATIVE:
                yield divided(x, self.signed(x.numerator), bottom)
        elif (factors := factors_of(x))[1:] != [(x, 1)]:
            parts = [(self.signed(factor), n) for factor, n in factors]
            yield multiplied(*(each for step, n in parts for each in [squared(step)] * (n // 2) + [step] * (n % 2)))
        elif len(terms := terms_in(x, arbitrary)) > 1:
            yield added(*(self.signed(c * monomial) for c, monomial in terms))

    def _of_symbol(self, symbol: Symbol) -> Iterator[Step]:
        if self.setting.allows(*DEDUCTIONS) and (found := self.average_of(symbol)):
            (law, given), body = found
            step = averaged(self.setting.calculus, law, given, self.inner(law).signed(body))
            yield from [step] if step.quantity == symbol.value else []
        if isinstance(symbol, Opaque) and symbol.kind in ("inverse", "abs", "sqrt"):
            inside = self.signed(symbol.arguments[0])
            if symbol.kind == "inverse":
                # It is x times its own square.
                yield multiplied(inside, squared(known(symbol.value)))
            if 0 not in inside.signs and (symbol.kind != "sqrt" or inside.signs == POSITIVE):
                at_zero = self._with_only(inside, known(symbol.value, ZERO))
                yield from [never(symbol.value, ZERO, at_zero)] if at_zero.is_absurd else []

    def _with_only(self, inside: Step, at_zero: Step) -> Step:
        """The contradiction, if a function that is zero only at zero is zero elsewhere."""
        symbol = cast(Opaque, symbol_of(at_zero.quantity))
        if symbol.kind == "inverse":
            return added(multiplied(at_zero, inside), outside(replace(inside, signs=NONZERO)))
        if symbol.kind == "abs":
            return clash(squared(at_zero), squared(inside))
        return added(root(inside), scaled(squared(at_zero), -1), inside)

    def _by_signs(self, symbol: Opaque) -> Step | None:
        """An indicator or an absolute value whose argument has a known sign."""
        step = self.signed(symbol.arguments[0])
        if symbol.kind == "zero":
            return (
                outside(step)
                if step.signs == ZERO
                else None
                if 0 in step.signs
                else outside(replace(step, signs=NONZERO))
            )
        if step.signs >= NONZERO:
            return None
        return outside(step) if symbol.kind == "positive" else absolute(upright(step))


def has_plain_divisor(x: Number) -> bool:
    return not isinstance(x, Formula) or 0 not in signs(x.denominator)


def _is_free_of(step: Step, draws: frozenset[Draw]) -> bool:
    return draws.isdisjoint(draws_of(step.quantity))
