"""Hints for the rule "inequality": a contradiction from the assumptions and the opposite of the goal.

Facts are gathered, and a linear program looks for a combination that is both zero and positive. One that is merely
zero shows that each of its facts is an equation, and the search goes on from there. Last come cases.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.search.candidates import distinct, is_indicator
from lpsym.engine.arguments.search.estimators import use_notions
from lpsym.engine.arguments.search.fixed import Fixed
from lpsym.engine.arguments.search.programs import Combination, Program, is_coefficient
from lpsym.engine.arguments.search.situations import Exhausted, Setting, Situation, free_symbols
from lpsym.engine.arguments.search.steps import (
    Step,
    added,
    as_hint,
    averaged,
    both,
    clash,
    known,
    multiplied,
    never,
    root,
    scaled,
    squared,
    upright,
    vanishing,
    where,
)
from lpsym.kernel.arbitrary.deductions import Inequality, theory_of
from lpsym.kernel.argument import Hint, Question, announce
from lpsym.kernel.bernstein import ANY_SIGN, Signs
from lpsym.kernel.formulas import Formula, Number, over, symbols_of
from lpsym.kernel.quantities import Opaque, drawn_by, draws_of, factors_of, is_plain_number, terms_in
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Unsettled, has_sign, signs

_GREATEST_EFFORT = 3
_MOST_ROUNDS = 12
_MOST_CASES, _MOST_EQUATIONS = 3, 20
_MOST_NULLS, _LONGEST_NULL = 4, 8


def somewhere(question: Question, _: Search) -> Iterator[Hint]:
    witnesses, points = cast(tuple[int, int], question.problem)
    yield from ({"like": number + 1} for number in range(witnesses))
    yield from ({"named": number} for number in range(points))
    yield {}


def inequality(question: Question, search: Search) -> Iterator[Hint]:
    deduction, (x, wanted) = cast(Inequality, question.problem)
    failed = ("no deduction", question.key)
    if failed not in search.memory:
        setting = Setting(deduction)
        situation = Situation(setting, [known(*fact) for fact in deduction.assumed])
        prover = Prover()
        # A question about each parameter value is one of many guesses.
        is_guess = deduction.reasons is None and "completeness" not in theory_of(deduction.scope).rules
        with suppress(Exhausted):
            if found := prover.excluded(situation, x, ANY_SIGN - wanted, 0 if is_guess else _GREATEST_EFFORT):
                yield as_hint(found)
        if prover.unsettled:
            raise prover.unsettled
        search.memory[failed] = True
    yield {}


class Prover:
    def __init__(self) -> None:
        self.unsettled: Unsettled | None = None
        """A sign on which a proof has foundered. A cut may save it."""

    def excluded(self, situation: Situation, x: Number, supposed: Signs, most: int) -> Step | None:
        """A contradiction from the assumption that x has one of these signs."""
        if supposed != NONZERO:
            return self.gradually(situation.given(known(x, supposed)), most)
        if (at_once := situation.rewritten(known(x, supposed))).is_absurd:
            return at_once
        if not (below := self.gradually(situation.given(known(x, NEGATIVE)), most)):
            return None
        return self.gradually(situation.given(never(x, NEGATIVE, below, NONZERO)), most)

    def gradually(self, situation: Situation, most: int) -> Step | None:
        for effort in range(most + 1):
            if found := self.refute(situation, effort):
                return found
            if effort == 0 and use_notions(situation) and (found := self.refute(situation, 0)):
                return found
            if effort == 2 and (found := self._by_cases(situation, _MOST_CASES)):
                return found
        return None

    def refute(self, situation: Situation, effort: int) -> Step | None:
        """The situation keeps what is learned on the way."""
        told, zeros = set[Number](), set[Number]()
        for _ in range(_MOST_ROUNDS):
            announce(1000)
            rewritten = [situation.rewritten(step) for step in situation.facts]
            if found := next((step for step in rewritten if step.is_absurd), None):
                return found
            situation.tell(*rewritten)
            if effort >= 0:
                self._find_signs(situation, effort, told)
            situation.tell(*(self._cleared(situation, step) for step in rewritten if step.signs != NONZERO))
            if self._solve_products(situation, told):
                continue
            steps = self._columns(situation, effort, told)
            if steps is None:
                continue
            if found := next((step for step in steps if step.is_absurd), None):
                return found
            program = Program(steps, is_symbolic=True)
            strict = [step for step in steps if step.signs == POSITIVE]
            if found := self._contradiction(program.combination(strict)):
                return found
            plain = Program(steps, is_symbolic=False) if effort > 1 and program.has_coefficients else None
            if plain and (found := self._contradiction(plain.combination(strict))):
                return found
            if effort < 0 or not self._learn(situation, program, steps, zeros):
                return None
        return None

    def _in_a_cell(self, situation: Situation, effort: int) -> Step | None:
        return self.refute(situation, effort) or (self._by_cases(situation, _MOST_CASES, -1) if effort > 1 else None)

    def _columns(self, situation: Situation, effort: int, told: set[Number]) -> list[Step] | None:
        """None if the equations have made one of the facts zero, and the situation has been told."""
        fixed = Fixed(situation, effort, self._in_a_cell)
        steps = [_as_rewritten(situation, step) for step in (*fixed.linear, *(fixed.nonlinear() if effort > 0 else ()))]
        vanished = [x for x in steps if x.quantity == 0 and x.original and x.original[0].quantity not in told]
        if vanished := [x for x in vanished if x.original and x.original[0].averaged and x.signs == NONNEGATIVE]:
            before = sum(map(len, situation.sure.values()))
            for step in sorted(vanished, key=_size)[:_MOST_NULLS]:
                told.add(cast("tuple[Step, Step]", step.original)[0].quantity)
                _tell_zero(situation, step, known(0))
            if sum(map(len, situation.sure.values())) > before:
                return None
        steps = distinct(self._cleared(situation, step) for step in situation.setting.spend(steps))
        symbols = list({x: None for step in steps for x in symbols_of(step.quantity) if not is_coefficient(x)})
        equations = [step for step in steps if step.signs == ZERO and isinstance(step.quantity, Formula)]
        rows = {m: None for step in steps if equations for _, m in terms_in(step.quantity, symbols)}
        for step in equations[:_MOST_EQUATIONS]:
            own = [m for _, m in terms_in(step.quantity, symbols) if isinstance(m, Formula)]
            pairs = ((row, m) for m in own for row in rows if set(m.symbols) <= set(symbols_of(row)))
            ratios = {x: None for pair in pairs if isinstance(x := over(*pair), Formula) and x.denominator == 1}
            steps += situation.setting.spend(multiplied(step, known(x)) for x in ratios)
        return steps

    def _cleared(self, situation: Situation, step: Step) -> Step:
        """Without its denominator."""
        for symbol in symbols_of(step.quantity):
            if isinstance(symbol, Opaque) and symbol.kind == "inverse" and not draws_of(symbol.value):
                divisor = upright(situation.signed(symbol.arguments[0]))
                for _ in range(2 if divisor.signs == POSITIVE else 0):
                    step = (
                        situation.rewritten(multiplied(step, divisor)) if symbol in symbols_of(step.quantity) else step
                    )
        x = step.quantity
        if not isinstance(x, Formula) or x.denominator == 1:
            return step
        parts = [(situation.signed(factor), n) for factor, n in factors_of(x.denominator)]
        factors = [each for part, n in parts for each in ([squared(part)] * (n // 2) + [part] * (n % 2))]
        return upright(multiplied(step, *(squared(each) if each.signs >= NONZERO else each for each in factors)))

    def _find_signs(self, situation: Situation, effort: int, told: set[Number]) -> None:
        """Of divisors, and of the arguments of functions whose properties depend on them."""
        quantities = [step.quantity for step in situation.facts]
        wanted = [y for x in quantities if isinstance(x, Formula) for y, _ in factors_of(x.denominator)]
        for symbol in free_symbols(quantities):
            if isinstance(symbol, Opaque) and symbol.kind in (
                "sqrt",
                "log",
                "inverse",
                *["abs", "positive"] * (effort > 0 and not situation.is_in_a_cell),
            ):
                wanted.append(symbol.arguments[0])
        for x in wanted:
            if is_plain_number(x) or x in told or not (current := situation.signed(x)).signs >= NONZERO:
                continue
            told.add(x)
            simpler = [step for step in situation.facts if not _needs_sign(step.quantity, x)]
            for supposed in (NEGATIVE, POSITIVE):
                trial = Situation(situation.setting, [*simpler, known(x, supposed)])
                trial.sure = dict(situation.sure)
                if found := self.refute(trial, min(effort, 1)):
                    situation.tell(both(never(x, supposed, found), current))
                    break
        for symbol in free_symbols(quantities):
            if isinstance(symbol, Opaque) and symbol.kind == "sqrt":
                situation.tell(*(step for step in [root(situation.signed(symbol.arguments[0]))] if step.signs == ZERO))

    def _solve_products(self, situation: Situation, told: set[Number]) -> bool:
        """A product is zero only if a factor is."""
        for equation in list(situation.unsolved):
            factors = [x for x, n in factors_of(equation.quantity) for _ in range(n)]
            if equation.quantity in told or not factors[1:]:
                continue
            told.add(equation.quantity)
            parts = {x: self._nonzero(situation, x) for x in factors}
            left = [x for x, part in parts.items() if part is None]
            if len(left) == 0 or (len(left) == 1 and factors[2:]):
                whole = multiplied(*(parts[x] or known(x, NONZERO) for x in factors))
                absurdity = clash(replace(whole, signs=NONZERO), equation)
                situation.tell(never(left[0], NONZERO, absurdity) if left else absurdity)
                return True
        return False

    def _nonzero(self, situation: Situation, x: Number) -> Step | None:
        if 0 not in (step := situation.signed(x)).signs:
            return step
        trial = situation.given(known(x, ZERO))
        absurd = next((step for step in map(trial.rewritten, trial.facts) if step.is_absurd), None)
        return absurd and never(x, ZERO, absurd)

    def _weighted(self, combination: Combination | None) -> list[Step] | None:
        """None unless each weight has the sign that it needs."""
        if combination is None:
            return None
        for step, weight in zip(*combination, strict=True):
            wanted = ANY_SIGN if step.signs == ZERO else POSITIVE if step is combination.steps[0] else NONNEGATIVE
            if not signs(weight) <= wanted:
                try:
                    has_sign(weight, wanted)
                except Unsettled as error:
                    self.unsettled = self.unsettled or error
                return None
        return [scaled(step, weight) for step, weight in zip(*combination, strict=True)]

    def _contradiction(self, combination: Combination | None) -> Step | None:
        terms = self._weighted(combination)
        return whole if terms and (whole := added(*terms)).is_absurd else None

    def _learn(self, situation: Situation, program: Program, steps: Sequence[Step], told: set[Number]) -> bool:
        """If facts that are not negative add up to zero, each is zero. Whether that has told anything new."""
        is_new = False
        for _ in range(3):
            combination = program.combination(x for x in steps if x.signs == NONNEGATIVE and x.quantity not in told)
            terms = self._weighted(combination)
            if not combination or not terms or added(*terms).quantity != 0:
                break
            for step, weight, term in zip(*combination, terms, strict=True):
                if step.signs != NONNEGATIVE or step.quantity in told or signs(weight) != POSITIVE:
                    continue
                told.add(step.quantity)
                positive = scaled(known(step.quantity, POSITIVE), weight)
                at_most_zero = never(step.quantity, POSITIVE, added(positive, *(x for x in terms if x is not term)))
                _tell_zero(situation, step, at_most_zero)
                is_new = True
        return is_new

    def _by_cases(self, situation: Situation, depth: int, effort: int = 0) -> Step | None:
        """On the sign of the argument of an indicator or of an absolute value."""
        symbols = free_symbols(situation.rewritten(step).quantity for step in situation.facts)
        symbol = next((x for x in reversed(symbols) if is_indicator(x) or getattr(x, "kind", "") == "abs"), None)
        if not isinstance(symbol, Opaque) or not depth:
            return None
        x, supposed = symbol.arguments[0], ZERO if symbol.kind == "zero" else POSITIVE

        def refuted(step: Step) -> Step | None:
            case = situation.given(both(step, situation.signed(x)))
            found = self.refute(case, effort) or self._by_cases(case, depth - 1, effort)
            return found or (self.refute(case, 1) if effort >= 0 else None)

        first = refuted(known(x, supposed))
        return first and refuted(never(x, supposed, first))


def _size(step: Step) -> int:
    x = step.original[0].quantity if step.original else step.quantity
    return len(x.top) if isinstance(x, Formula) else 0


def _needs_sign(quantity: Number, x: Number) -> bool:
    divisors = [y for y, _ in factors_of(quantity.denominator)] if isinstance(quantity, Formula) else []
    return x in divisors or any(isinstance(s, Opaque) and s.arguments == (x,) for s in free_symbols([quantity]))


def _as_rewritten(situation: Situation, step: Step) -> Step:
    """It remembers what it is the expectation of."""
    change = situation.change(step.quantity)
    return step if change.quantity == 0 else replace(added(step, change), original=(step, change))


def _tell_zero(situation: Situation, step: Step, at_most_zero: Step) -> None:
    situation.tell(both(step, at_most_zero))
    if step.original:
        step, change = step.original
        at_most_zero = added(at_most_zero, scaled(change, -1))
    if step.averaged and (step.averaged[1].strictly or _size(step.averaged[1]) <= _LONGEST_NULL):
        law, inside = step.averaged
        sure = vanishing(situation.setting.calculus, law, inside, at_most_zero)
        sure = [x for x in sure if not situation.inner(law).signed(x.quantity).signs <= x.signs]
        if not (sure := [x for x in sure if situation.inner(law).rewritten(x).quantity != 0 or 0 not in x.signs]):
            return
        situation.tell_sure(law, sure)
        _at_outcomes(situation, law, sure)
    elif step.strictly:
        x, supposed, positive = step.strictly()
        situation.tell(never(x, supposed, clash(positive, at_most_zero)))


def _at_outcomes(situation: Situation, law: Sequence[Opaque], sure: Sequence[Step]) -> None:
    """What holds at each possible outcome holds at the ones that have names, once multiplied by their chances."""
    for x in free_symbols(step.quantity for step in situation.facts) if len(law) == 1 else ():
        if isinstance(x, Opaque) and x.kind == "chance" and (x.name, x.values[1:]) == (law[0].name, law[0].values[1:]):
            for step in sure if not draws_of(x.value) else ():
                there = where(drawn_by(law[0]).value - x.arguments[0], ZERO, step)
                situation.tell(averaged(situation.setting.calculus, tuple(law), (), there))
