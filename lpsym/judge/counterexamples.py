"""The search among small instances of a general statement, each of which the engine evaluates by definition.

Instance k comes from seed k, so the same statement gets the same counterexample each time.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from lpsym.engine.checker import Checker, Survey
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.search.advisor import advise
from lpsym.engine.search.choices import Choices, Clamped, Seeded
from lpsym.engine.search.instances import Instance, draw_instance
from lpsym.engine.search.requirements import Requirements
from lpsym.engine.search.shrinking import simpler
from lpsym.engine.search.witnesses import Witness, guesses, witnesses
from lpsym.engine.space.allowed_values import Space
from lpsym.judge.probing import Overdue
from lpsym.statements.arbitrary import instantiated
from lpsym.statements.errors import InvalidInput, LpsymError, NoValueLeft, PastLimit, Undecided, Undefined, WrongKind
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import UNKNOWNS, Term, apply, is_outcome

T = TypeVar("T")

_SECONDS_FOR_ONE = 0.4
_SHRINKS, _SECONDS_TO_SHRINK = 120, 1.0
_MOST_OFFERED, _LARGE = 4, 400
_SEEDS_FOR_EACH_SIZE = 8
_GROWTH = (0.3, 0.45, 0.6, 0.45, 0.75)
"""In turn, the chance that a size goes on growing."""


@dataclass
class Found:
    """Particular objects, and values of parameters and constants, that meet the conditions."""

    objects: dict[Term, Term]
    values: Witness
    reason: str = ""
    is_proper: bool = True
    """False once the kernel has failed to show that the objects are of their kinds."""

    @property
    def size(self) -> int:
        return sum(len(str(term)) for term in (*self.objects.values(), *(value for _, value in self.values)))


class _FalseOn(Exception):
    def __init__(self, space: Space, case: Scope) -> None:
        self.survey = Survey(space, [case])


class Counterexamples:
    def __init__(self, statement: Statement, step: Term) -> None:
        self._statement, self._step = statement, step
        self._checker = Checker(advise)
        self._requirements = Requirements(statement, self._checker.cell)
        self._existing = replace(statement, where=(*self._requirements.existence(), *statement.where))
        self._seen: set[object] = set()
        self._seeds = self._offered = 0
        self.tried = self.held = self.unmet = self.errors = 0
        self._holding: list[Instance] = []
        self._false: list[Found] = []
        self.undefined: Found | None = None
        self.error: LpsymError | None = None

    @property
    def false(self) -> Found | None:
        return next((found for found in self._false if found.is_proper), None)

    @property
    def has_hypotheses(self) -> bool:
        """Whether some condition is about the arbitrary objects, or ranges over the parameters."""
        parts = conjuncts(self._statement.conditions)
        return any(part.binds or Statement(part).is_general for part in parts)

    def among_first(self, count: int, seconds: float, *, until_example: bool = False) -> Iterator[Found]:
        """The counterexamples, each made small, among those of the first instances that have not been tried."""
        deadline = time.thread_time() + seconds
        while self._seeds < count and self._offered < _MOST_OFFERED and time.thread_time() < deadline:
            if until_example and (not self.has_hypotheses or 0 in map(self._trivialities, self._holding)):
                return
            choices = Seeded(self._seeds, _GROWTH[self._seeds % len(_GROWTH)], 1 + self._seeds // _SEEDS_FOR_EACH_SIZE)
            self._seeds += 1
            if (instance := self._drawn(choices)) is None or _key(instance) in self._seen:
                continue
            self._seen.add(_key(instance))
            if found := self._counted(instance):
                self._offered += 1
                self._false.append(self._shrunk(choices.made, instance, found))
                yield self._false[-1]

    def _drawn(self, choices: Choices) -> Instance | None:
        with suppress(Undecided):
            return self._timed(lambda: draw_instance(self._requirements, choices))
        return None

    def _counted(self, instance: Instance) -> Found | None:
        self.tried += 1
        try:
            if found := self._false_at(instance):
                return found
            self.held += 1
            self._holding.append(instance)
        except (Undecided, PastLimit):
            pass
        except InvalidInput as error:
            if isinstance(error, NoValueLeft) or (isinstance(error, Undefined) and self._allowed(instance) is None):
                self.unmet += 1
                return None
            self.errors, self.error = self.errors + 1, self.error or error
            found = Found(instance.objects, instance.settings, error.message)
            # A formula that was drawn may have been given a tuple, which is no fault of the statement.
            is_own_fault = isinstance(error, Undefined) and not isinstance(error, WrongKind)
            if is_own_fault and (self.undefined is None or found.size < self.undefined.size):
                self.undefined = found
        return None

    def _narrowed(self, instance: Instance) -> tuple[Statement, dict[Term, Term]]:
        """The concrete statement, and for each of its unknowns the one that it stands for."""
        concrete, images = instantiated(self._existing, self._step, *instance)
        return concrete, {image: term for term, image in images.items() if term.op in UNKNOWNS}

    def _timed(self, work: Callable[[], T]) -> T:
        deadline = time.thread_time() + _SECONDS_FOR_ONE

        def pulse() -> None:
            if time.thread_time() > deadline:
                raise Overdue

        self._checker.cell.advice.pulse = pulse
        try:
            return work()
        except Overdue:
            # What was abandoned may have left a half-made entry behind.
            self._checker = Checker(advise)
            self._requirements = Requirements(self._statement, self._checker.cell)
            raise Undecided("an instance takes too long") from None
        finally:
            self._checker.cell.advice.pulse = lambda: None
            self._checker.cell.advice.record.clear()

    def _false_at(self, instance: Instance) -> Found | None:
        """None if it holds. Raises NoValueLeft if the conditions exclude the instance."""
        concrete, originals = self._narrowed(instance)
        witness = self._timed(lambda: self._witness(concrete))
        if witness is None:
            return None
        values = (*instance.settings, *((originals[name], value) for name, value in witness))
        return self._allowed(instance._replace(settings=values), needed_only=True) or Found(instance.objects, values)

    def _witness(self, concrete: Statement) -> Witness | None:
        def stop(space: Space, case: Scope) -> None:
            raise _FalseOn(space, case)

        try:
            survey = self._checker.survey(concrete, concrete.term, stop)
        except _FalseOn as false:
            survey = false.survey
        except Undefined as error:
            # It may be false at one value of a constant, though it has no value at another.
            points = () if isinstance(error, NoValueLeft) else guesses(self._checker.space(concrete, concrete.term))
            if (witness := self._first_false(concrete, islice(points, 3))) is None:
                raise
            return witness
        if not (survey.false or survey.doubts):
            return None
        if (witness := self._first_false(concrete, islice(witnesses(survey), 20))) is not None:
            return witness
        raise Undecided("the instance is not settled")

    def _first_false(self, concrete: Statement, points: Iterable[Witness]) -> Witness | None:
        for witness in points:
            with suppress(Undecided, Undefined):
                self._checker.refute(concrete, concrete.term, witness)
                return witness
        return None

    def _allowed(self, instance: Instance, *, needed_only: bool = False) -> Found | None:
        """With allowed values of the constants that the conditions involve, if there are such values."""
        concrete, originals = self._narrowed(instance)
        names = {name for part in concrete.conditions for name in part.reads if name.op == "constant"}
        in_domains = {name for part in self._requirements.existence() for name in part.reads}
        wanted = [x for x in names if is_outcome(x) or originals[x] in in_domains or not needed_only]
        term = apply("and", apply("true"), *(apply("==", name, name) for name in wanted))

        def point() -> Witness:
            space = self._checker.space(concrete, term)
            found = space.find(lambda _: True) or space.scope
            return tuple((originals[name], as_term(found[name])) for name in space.unknowns)

        with suppress(LpsymError):
            return Found(instance.objects, (*instance.settings, *self._timed(point)))
        return None

    def has_undefined_condition(self, found: Found) -> bool:
        concrete, _ = self._narrowed(Instance(found.objects, found.values))
        try:
            self._timed(lambda: self._checker.survey(concrete, apply("and", apply("true"), *concrete.conditions)))
        except LpsymError as error:
            return isinstance(error, Undefined)
        return False

    def example(self) -> Found | None:
        """A short one that meets the conditions, with as few trivial objects as may be."""
        ranked = sorted(self._holding, key=lambda instance: (self._trivialities(instance), Found(*instance).size))
        return self._allowed(ranked[0]) if ranked else None

    @staticmethod
    def _trivialities(instance: Instance) -> int:
        """How many of its functions are constant, and how many of its distributions ignore their parameters."""
        return sum(
            not value.args[-1].locals if value.op == "function" else bool(name.args[0].args) and not value.reads
            for name, value in instance.objects.items()
        )

    def _shrunk(self, numbers: Sequence[int], instance: Instance, found: Found) -> Found:
        """Lower the numbers that it was drawn from, and then simplify its terms, for as long as it gets shorter."""
        deadline, seen = time.thread_time() + _SECONDS_TO_SHRINK, {_key(instance)}

        def improves(other: Instance, most: int) -> bool:
            nonlocal instance, found
            is_over = len(seen) > most or time.thread_time() > deadline
            if is_over or _key(other) in seen or Found(*other).size > Found(*instance).size:
                return False
            seen.add(_key(other))
            with suppress(LpsymError):
                if smaller := self._false_at(other):
                    instance, found = other, smaller
                    return True
            return False

        best, is_large = Clamped(numbers), Found(*instance).size > _LARGE
        self._drawn(best)
        for place in range(0 if is_large else len(numbers)):
            low, now = (best.lowest[place], best.made[place]) if place < len(best.made) else (0, 0)
            for number in sorted({low, now - 1}) if low < now and len(seen) <= _SHRINKS // 2 else ():
                choices = Clamped([*best.made[:place], number, *best.made[place + 1 :]])
                if (other := self._drawn(choices)) and improves(other, _SHRINKS // 2):
                    best = choices
                    break
        # With the outcomes as they were found, there is one case to evaluate instead of many.
        outcomes = tuple(pair for pair in found.values if is_outcome(pair[0]) and pair not in instance.settings)
        for fixed in dict.fromkeys([outcomes, ()]):
            instance = instance._replace(settings=(*(x for x in instance.settings if x not in outcomes), *fixed))
            while any(improves(other, _SHRINKS) for other in simpler(instance)):
                pass
        return found


def _key(instance: Instance) -> object:
    return *instance.objects.values(), instance.settings
