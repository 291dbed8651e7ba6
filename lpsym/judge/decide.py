"""One statement through the engine and the kernel."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from lpsym.engine.advice import Hint, RuleNote
from lpsym.engine.arguments.calculator import Calculator
from lpsym.engine.arguments.designs import is_one_optimum, may_have_many_designs
from lpsym.engine.checker import Checker, Survey, steps_of
from lpsym.engine.declarations import mentioning
from lpsym.engine.families import is_countable
from lpsym.engine.search.advisor import advise
from lpsym.engine.search.witnesses import Witness, witnesses
from lpsym.engine.tabulation.pruning import has_many_pieces
from lpsym.judge import certifying, describe
from lpsym.judge.collector import rare_collections
from lpsym.judge.kernel_turns import LongListing, SettledMeanwhile, Turns, has_several_counts, quickly_certified
from lpsym.judge.probing import FalseAt, Overdue, Probe, pulsing, until
from lpsym.kernel.errors import KernelError
from lpsym.kernel.verdicts import require_known_words
from lpsym.results import Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError, PastLimit, Undecided
from lpsym.statements.statement import Statement, refuse_random
from lpsym.statements.terms import Term, apply, has_endless_range, subterms

_SECONDS_FOR_A_VALUE = _SECONDS_FOR_GUESSES = 5
_BEYOND = "its value is beyond the kernel: "
_MOST_REMEMBERED = 200_000


class Judge:
    """Keeps what it computes. `values=False` leaves out the value of a claim's left side, which can be long."""

    def __init__(self, *, values: bool = True, require_kernel: bool = False, timeout: float = math.inf) -> None:
        self.checker = Checker(advise)
        self.values, self.require_kernel = values, require_kernel
        self.timeout = timeout
        """The limit that the caller holds a statement to. The kernel's check is fitted into it."""
        self._validated: dict[tuple[Term, tuple[Term, ...]], Result | None] = {}

    def decide(self, statement: Statement) -> Result:
        """The engine's verdict, checked by the kernel as far as its rules go."""
        return self._guarded(statement, self._certified)

    def propose(self, statement: Statement, *, is_model_sound: bool = False) -> Result:
        """The engine's verdict alone. A sound model is checked only where the claim draws from it."""
        return self._guarded(statement, self._decide, is_model_sound=is_model_sound)

    def show(self, statement: Statement) -> Result:
        result = self._guarded(statement, self._show_in_time)
        if _may_be_endless(result):
            from lpsym.judge import every_n

            return self._guarded(statement, lambda _: every_n.show(self, result))
        return result

    def show_by_kernel(self, statement: Statement) -> Result:
        """A value that the kernel alone has computed."""
        return self._guarded(statement, self._show_by_kernel)

    def validate(self, variable: Term, assumptions: tuple[Term, ...]) -> Result | None:
        """The error in a random variable's distribution, or in an unknown's domain, if it has one."""
        key = (variable, tuple(assumptions))
        if key not in self._validated:
            statement = mentioning(*key)
            self._validated[key] = None
            result = self._guarded(statement, lambda _: self._validate(statement, variable))
            self._validated[key] = result if result.verdict == "error" else None
        return self._validated[key]

    @rare_collections()
    def _guarded(
        self, statement: Statement, run: Callable[[Statement], Result], *, is_model_sound: bool = False
    ) -> Result:
        start = time.perf_counter()
        if len(self.checker.cell.memory) > _MOST_REMEMBERED:
            self.checker = Checker(advise)
        variables = (term for term in subterms(*statement.terms) if term.op == "random" and not is_model_sound)
        fault = next(filter(None, (self.validate(each, statement.assumptions) for each in variables)), None)
        self.checker.cell.advice.record.clear()
        try:
            result = Result(statement, "error", reason=fault.reason, culprit=fault.culprit) if fault else run(statement)
        except LpsymError as error:
            result = describe.failure(statement, error)
        except RecursionError:
            result = describe.failure(statement, PastLimit("too large: the statement is nested too deeply"))
        result.seconds = time.perf_counter() - start
        return result

    def _validate(self, statement: Statement, name: Term) -> Result:
        self.checker.check_declaration(name, statement.assumptions)
        return Result(statement, "shown")

    def _certified(self, statement: Statement) -> Result:
        if statement.is_general:
            from lpsym.judge import every_experiment

            return describe.with_chains(every_experiment.decide(self, statement))
        started, used = time.perf_counter(), time.thread_time()
        if may_have_many_designs(statement):
            from lpsym.judge import designs

            if (by_boxes := designs.decide(self, statement)) is not None:
                return by_boxes
        try:
            with pulsing(self.checker, Turns(statement, self.timeout)):
                result = self._decide(statement)
        except SettledMeanwhile as settled:
            self.checker = Checker(advise)
            return describe.with_chains(settled.result)
        except LongListing:
            from lpsym.judge import every_n

            self.checker = Checker(advise)
            result = every_n.decide(self, Result(statement, "undecided"))
            if result.verdict != "undecided":
                return describe.with_chains(result)
            result = self._decide(statement)
        if _may_be_endless(result):
            from lpsym.judge import every_n

            return describe.with_chains(every_n.decide(self, result))
        # Time spent waiting for a busy machine shortens what is left, but earns the kernel no more.
        used = time.thread_time() - used
        waited = time.perf_counter() - started - used
        seconds = certifying.allowance(used, self.timeout - waited, is_required=self.require_kernel)
        calculator = Calculator.taken_from(self.checker.cell.advice, statement)
        checked = None if calculator else quickly_certified(result, seconds)
        return checked or certifying.certified(result, seconds, is_required=self.require_kernel, calculator=calculator)

    def _decide(self, statement: Statement) -> Result:
        record = self.checker.cell.advice.record
        for number, proposition in enumerate(steps_of(statement), 1):
            step = number if statement.term.op == "derivation" else None
            try:
                found = self._settled(statement, proposition, step)
            except LpsymError as error:
                result = describe.failure(statement, error)
                result.step = step
                return self._with_value(result) if result.verdict == "undecided" else result
            if isinstance(found, Result):
                return found
        result = Result(statement, "proved", Certificate(statement, "proved", hints=_hints(record)))
        describe.explain(result, _findings(record))
        result.scope = describe.scope(statement)
        result.explanations += describe.example(self.checker, statement)
        return self._with_value(result)

    def _settled(self, statement: Statement, proposition: Term, step: int | None) -> Result | Survey:
        """A refutation, or the survey on which the proposition holds."""
        record = self.checker.cell.advice.record
        mark, probe = len(record), Probe(statement, proposition)
        try:
            with pulsing(self.checker, probe):
                survey = self.checker.survey(statement, proposition, probe.note)
        except FalseAt as false:
            # What was abandoned may have left a half-made entry behind.
            self.checker = Checker(advise)
            if not false.is_defined:
                point = ", ".join(f"{name} = {value}" for name, value in false.witness)
                raise Undecided(
                    f"it is false at {point}, but time ran out in checking that it is defined at all other values: "
                    "narrow it with where to have it refuted"
                ) from None
            self.checker.cell.advice.record += record[:mark]
            return self._refuted(statement, proposition, step, false.witness, mark)
        deadline = math.inf if survey.false else time.monotonic() + _SECONDS_FOR_GUESSES
        for witness in chain(witnesses(survey), [] if probe.witness is None else [probe.witness]):
            with suppress(Undecided):
                return self._with_value(self._refuted(statement, proposition, step, witness, mark))
            if time.monotonic() > deadline:
                break
        if survey.doubts:
            raise survey.doubts[0][1]
        if survey.false:
            raise Undecided("the claim is false on some case, but no point of that case can be written down")
        return survey

    def _refuted(
        self, statement: Statement, proposition: Term, step: int | None, witness: Witness, mark: int
    ) -> Result:
        record = self.checker.cell.advice.record
        del record[mark:]
        point = self.checker.refute(statement, proposition, witness)
        result = Result(
            statement, "refuted", Certificate(statement, "refuted", witness, step, _hints(record)), step=step
        )
        result.witness = {name.text: value for name, value in witness}
        describe.explain(result, _findings(record[mark:]))
        describe.sides(result, proposition, point)
        return result

    def _with_value(self, result: Result) -> Result:
        left = describe.left_side(result.statement.term)
        if left is not None and self.values:
            try:
                # A verdict must not run out of time for the sake of a value.
                with pulsing(self.checker, until(time.monotonic() + _SECONDS_FOR_A_VALUE)):
                    space = self.checker.space(result.statement, left)
                    result.value = None if has_many_pieces(space, left) else describe.value(space, left)
            except Overdue:
                self.checker = Checker(advise)
            except LpsymError:
                result.value = None
        return result

    def _show_in_time(self, statement: Statement) -> Result:
        """A statistic of several counts has a formula sooner than the engine has its series."""
        if statement.term.randoms and has_several_counts(statement):
            from lpsym.judge import every_n

            if (found := every_n.show(self, Result(statement, "undecided"))).verdict == "shown":
                return found
        return self._show(statement)

    def _show(self, statement: Statement) -> Result:
        term = statement.term
        space = self.checker.space(statement, apply("E", apply("==", term, term)) if term.randoms else term)
        space.scope.context = replace(space.scope.context, showing=True)
        result = Result(statement, "shown", value=describe.value(space, term))
        describe.explain(result, _findings(self.checker.cell.advice.record))
        return result

    def _show_by_kernel(self, statement: Statement) -> Result:
        refuse_random(statement.term)
        space = self.checker.space(statement, statement.term)

        def by_kernel(hints: tuple[Hint, ...]) -> Result:
            calculator = Calculator.of(self.checker.cell.advice)
            require_known_words(calculator.claim)
            calculator.search.engine_hints = list(hints)
            return Result(statement, "shown", value=describe.value(space, statement.term, calculator.value))

        with suppress(KernelError):
            return by_kernel(())
        # A linear program, say, needs the solution that the engine finds.
        if (shown := self.show(statement)).verdict == "error":
            return shown
        try:
            return by_kernel(_hints(self.checker.cell.advice.record))
        except KernelError as error:
            return Result(statement, "undecided", reason=_BEYOND + str(error))


def _may_be_endless(result: Result) -> bool:
    """Whether the engine has given up, and the kernel has rules that it lacks: on endless ranges, or on counts."""
    terms = result.statement.terms
    if is_one_optimum(result.statement):
        return False
    if result.verdict != "undecided":
        return describe.is_too_large(result) and has_endless_range(*terms)
    return has_endless_range(*terms) or any(map(is_countable, subterms(*terms)))


def _hints(record: list[Hint | RuleNote]) -> tuple[Hint, ...]:
    return tuple({id(item): item for item in record if not isinstance(item, RuleNote)}.values())


def _findings(record: list[Hint | RuleNote]) -> list[RuleNote]:
    return list(dict.fromkeys(item for item in record if isinstance(item, RuleNote)))
