"""An argument that is written while the kernel reads it."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, cast

from lpsym.engine.arguments.merging import MOST_FORECAST, refuse_if_hopeless
from lpsym.kernel.argument import Argument, Hint, Question
from lpsym.kernel.signs import Unsettled

if TYPE_CHECKING:
    from lpsym.kernel.merging.elimination import Progress

Finder = Callable[[Question, "Search"], Iterable[Hint]]
"""Offers hints for a rule. After each one that fails, the question says why."""

FINDERS = {
    **dict.fromkeys(("sign", "floor"), "signs"),
    "cut": "cuts",
    "boxes": "designs",
    "optimum": "optima",
    "factors": "merging",
    "one_step": "one_step",
    "sum": "sums",
    "envelope": "envelopes",
    **dict.fromkeys(("quantile", "jump"), "quantiles"),
    **dict.fromkeys(("point", "supremum", "witness"), "points"),
    **dict.fromkeys(("inequality", "somewhere"), "search.inequalities"),
    **dict.fromkeys(("draws", "sample"), "any_length"),
    "continuation": "draws",
    **dict.fromkeys(("chain", "application", "merger"), "evidence"),
    **dict.fromkeys(("admissibility", "minimax", "saddle", "bayes_rule"), "decisions"),
    **dict.fromkeys(("estimator", "garbling", "power", "multipliers"), "decisions"),
    **dict.fromkeys(("exponential_family", "members"), "any_size_theorems"),
    **dict.fromkeys(("unbiased", "threshold", "conjugate"), "exponential"),
}
"""The module for each rule, which has a finder of the rule's name. It is loaded when it is first needed."""

OPERATIONS_PER_SECOND = 400_000
"""A guess, to turn down at once a loop that could not end in time."""


class OutOfTime(Exception):
    pass


class Search(Argument):
    def __init__(self, engine_hints: Sequence[Hint], seconds: float, pulse: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self.engine_hints = list(engine_hints)
        """What the engine found on its way to the verdict, in its own terms."""
        self.depth = self.tries = 0
        """How many steps of induction and derivatives are being tried, one inside another, and how many have been."""
        self.prefers_bounds = False
        """Whether an expectation that can be bounded is, even if it could be left as a sum."""
        self.exact_means: set[str] = set()
        self.most_forecast: float = MOST_FORECAST
        self.most_states = math.inf
        """Past this, an elimination is given up though it could be finished."""
        self.allow(seconds, pulse)

    def allow(self, seconds: float, pulse: Callable[[], None] = lambda: None) -> None:
        """`pulse` is called before each long loop."""
        # Processor time, so that a busy machine gives the same label.
        self._deadline, self._pulse = time.thread_time() + seconds, pulse

    def offers(self, question: Question) -> Iterator[Hint]:
        """A question that has been answered gets the same answer, as it will when the certificate is replayed."""
        self.announce(0)
        if question.rule in ("draws", "factors"):
            self.most_forecast = MOST_FORECAST
        if question.rule in self.hints and question.key in self.hints[question.rule]:
            yield self.hints[question.rule][question.key]
        module = import_module(f"lpsym.engine.arguments.{FINDERS[question.rule]}")
        finder: Finder = getattr(module, question.rule)
        # A hint may fail only for want of a cut, which the question's caller must then hear of.
        unsettled = None
        for hint in finder(question, self):
            yield hint
            unsettled = unsettled or (question.failure if isinstance(question.failure, Unsettled) else None)
        if question.rule not in ("cut", "draws"):
            question.failure = unsettled or question.failure

    def passed(self, question: Question, hint: Hint) -> None:
        if hint:
            self.hints.setdefault(question.rule, {})[question.key] = hint
        elif question.rule == "envelope":
            self.exact_means.add(question.key)
        elif question.rule in self.hints:
            self.hints[question.rule].pop(question.key, None)

    def announce(self, operations: int) -> None:
        self._pulse()
        if operations > (self._deadline - time.thread_time()) * OPERATIONS_PER_SECOND:
            raise OutOfTime

    def aside(self) -> Search:
        """One with the same deadline, for trials whose steps are not to be kept."""
        return Search([], self._deadline - time.thread_time(), self._pulse)

    def report(self, progress: object) -> None:
        if cast("Progress", progress).states > self.most_states:
            raise OutOfTime
        refuse_if_hopeless(cast("Progress", progress), self.most_forecast)

    def from_engine(self, rule: str) -> Iterator[Hint]:
        """The engine's hints for a rule. They were found in the order in which they are needed, so one that has been
        offered goes to the back."""
        for hint in [hint for hint in self.engine_hints if hint.get("rule") == rule]:
            self.engine_hints.append(self.engine_hints.pop(self.engine_hints.index(hint)))
            yield hint

    def steps(self) -> list[dict[str, object]]:
        """As a certificate has them."""
        return [
            {"rule": rule, "about": json.loads(key), "by": hint}
            for rule, hints in self.hints.items()
            for key, hint in hints.items()
        ]
