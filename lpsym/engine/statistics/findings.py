"""What the rules share: constructed statistics, and how a failure is told."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

from lpsym.engine.advice import RuleNote
from lpsym.engine.evaluation.compiler import Compiled, Meaning, blamed, compiled, evaluate, remembered
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Numbering, written
from lpsym.engine.laws.experiment import Experiment, require_statistic
from lpsym.engine.laws.unlisted_outcomes import OutcomeReader, has_placeholder
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.statements.errors import InvalidInput, Undecided, Undefined
from lpsym.statements.terms import Term, apply, unwrapped
from lpsym.statements.vocabulary import FORMS

Statistic: TypeAlias = Callable[[Scope, Value], Value]
"""A construction's value at an outcome."""


class Tabulated:
    """A statistic, as its value at each outcome of an experiment. It is constant on a class of paths."""

    def __init__(self, experiment: Experiment, values: list[Value]) -> None:
        self.by_counts, self.outcomes = experiment.by_counts, Numbering()
        numbers = (self.outcomes.add(experiment.cases.outer, outcome.value) for outcome in experiment.outcomes)
        self.values = dict(zip(numbers, values, strict=True))

    def __call__(self, scope: Scope, outcome: Value) -> Value:
        seen = OutcomeReader(scope.cell, scope.cell).of(outcome, by_counts=self.by_counts)
        number = None if has_placeholder(seen) else self.outcomes.find(scope.cell, seen)
        if number is None:
            raise Undefined(f"the statistic has no value at {written(seen)}, which is impossible")
        return self.values[number]


def _built(function: Callable[..., Statistic], scope: Scope, term: Term) -> Statistic:
    """A doubt is kept as a statistic that raises it, so that it is not worked out again at each outcome."""
    try:
        return function(scope, *term.args)
    except Undecided as error:
        doubt = error

    def unknown(*_: object) -> Value:
        raise doubt.with_traceback(None)

    return unknown


def from_statistic(function: Callable[..., Statistic]) -> Meaning:
    """From a function of the scope and the arguments as terms that constructs a statistic."""

    def compiler(term: Term) -> Compiled:
        word = FORMS[term.op]
        for position, argument in enumerate(term.args):
            if argument.randoms and not word.role(position):
                raise InvalidInput(f"{argument} is random, where {term.op} needs something fixed: use E or P", argument)
        build = blamed(term, lambda scope: _built(function, scope, term))
        table = remembered(term, build, without=term.randoms)
        outcome = compiled(term.args[word.statistic_of or 0])
        return blamed(term, lambda scope: table(scope)(scope, outcome(scope)))

    return compiler


def require_defined(scope: Scope, *statistics: Term) -> None:
    """For a rule that lists no outcomes: each is a statistic, and has a value at every draw."""
    space = Space.of_parameters(scope, *statistics)
    for statistic in statistics:
        require_statistic(statistic)
        event = apply("==", statistic, statistic)
        # A sample is only drawn, since reading it would list its paths.
        event = apply("or", apply("true"), event) if unwrapped(statistic).op == "random" else event
        space.cases(partial(evaluate, term=apply("P", event)))


def holds(scope: Scope, kind: str, sentence: str, **facts: object) -> bool:
    """True, with the reason noted."""
    scope.cell.advice.note(kind, sentence, (), scope, **facts)
    return True


def fails(scope: Scope, kind: str, sentence: str, witness: Mapping[str, object], **facts: object) -> bool:
    """False, with the reason and the witness noted."""
    scope.cell.advice.note(kind, sentence, tuple(witness), scope, **witness, **facts)
    return False


def quietly(scope: Scope, check: Callable[[], bool]) -> bool:
    """A notion that another rests on. Its findings are kept only if it fails."""
    mark = len(scope.cell.advice.record)
    passed = check()
    if passed:
        forget_findings(scope, mark)
    return passed


def forget_findings(scope: Scope, since: int) -> None:
    record = scope.cell.advice.record
    record[since:] = [item for item in record[since:] if not isinstance(item, RuleNote)]


def shown(cases: Cases, function: Likelihood) -> Callable[[], Term]:
    """A fact that is written out only if someone reads it."""
    return lambda: cases.term(function)


def contrast(cases: Cases, left: Likelihood, right: Likelihood) -> dict[str, Value]:
    """Two parameter values at which two functions have different ratios, the second with a prime."""
    try:
        places = cases.contrast(left, right)
    except Undecided:
        return {}
    return {name + "'" * n: value for n, place in enumerate(places) for name, value in place.items()}
