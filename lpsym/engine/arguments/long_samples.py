"""Sufficiency in a large experiment, which is left to the kernel so that the work is done once.

Where a sample has too many paths to list, the kernel merges them, and random paths give a witness.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from lpsym.engine.arguments.calculator import Calculator
from lpsym.engine.arguments.merging import has_many_paths
from lpsym.engine.evaluation.compiler import Compiled, Meaning, blamed, evaluate, remembered
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import concrete
from lpsym.engine.laws.experiment import Experiment, Outcome
from lpsym.engine.laws.joint import law_of
from lpsym.engine.sequential.process import Process
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases
from lpsym.engine.statistics import sufficiency
from lpsym.engine.statistics.findings import fails, holds
from lpsym.kernel import errors, scopes, terms
from lpsym.kernel.sufficiency import FactorsMayAgree, by_factors
from lpsym.statements.errors import PastLimit, Undecided, Undefined
from lpsym.statements.terms import Term, apply, local, subterms, unwrapped

_RANDOM_PATHS = 32
_LONG_ROW = 20_000
"""In characters."""


def _as_process(case: Scope, variable: Term) -> Process | None:
    design = unwrapped(variable.args[0])
    law = law_of(case, design)
    if type(law) is Draws and design.op in ("iid", "sequential"):
        draws = local("x")
        rule = law.rule or apply("function", draws, apply("false"))
        return Process(case, (), apply("function", draws, design.args[0]), None, rule, law.most)
    return law if type(law) is Process else None


def _note_witness(scope: Scope, term: Term) -> bool:
    """Whether two of some random paths show that the notion fails. They are then noted."""
    with suppress(Undecided, PastLimit):
        return _fails_on_random_paths(scope, term)
    return False


def _fails_on_random_paths(scope: Scope, term: Term) -> bool:
    statistic, variable = term.args[0], unwrapped(term.args[1])
    space, choose = Space.of_parameters(scope, variable), random.Random(0).choice
    (case, process), *others = space.cases(lambda case: (case, _as_process(case, variable)))
    if others or process is None:
        return False
    cases, levels = Cases(space, [case]), dict[Value, Outcome]()
    for _ in range(_RANDOM_PATHS):
        path, chance = process.random_path(case.cell, choose)
        if cases.vanishes([chance]):
            continue
        value = concrete(evaluate(case.bind(variable, path), statistic))
        own = Outcome(path, (chance,), (value,))
        first = levels.setdefault(value, own)
        if first is not own and not sufficiency.merges_only_proportional(scope, Experiment(cases, [first, own])):
            return True
    seen = Experiment(cases, list(levels.values()))
    return term.op == "minimal_sufficient" and not sufficiency.parts_none_proportional(scope, seen)


def _decided(scope: Scope, term: Term, listed: Callable[[Scope], Value]) -> Value:
    def merged(inner: scopes.Scope, theirs: terms.Term) -> bool:
        if not has_many_paths(inner, theirs):
            raise errors.Beyond("the paths are to be listed")
        return by_factors(inner, theirs)

    try:
        answer = Calculator.of(scope.cell.advice).value(scope, term, read=merged)
    except errors.KernelError as failure:
        if isinstance(failure, FactorsMayAgree) and _note_witness(scope, term):
            return False
        try:
            return listed(scope)
        except PastLimit:
            if isinstance(failure, errors.Undefined | errors.MayBeUndefined):
                raise Undefined(str(failure), term) from None
            raise
    if answer:
        return _holds(scope, term, "paths", "have the same factors")
    if _note_witness(scope, term):
        return False
    sentence = "the values of the statistic do not match the classes of paths with proportional likelihoods"
    return fails(scope, "not_sufficient" if term.op == "sufficient" else "not_minimal", sentence, {})


def _of_long_table(scope: Scope, term: Term, listed: Callable[[Scope], Value]) -> Value:
    """The engine lists the outcomes only to say why the notion fails."""
    with suppress(errors.KernelError):
        if Calculator.of(scope.cell.advice).value(scope, term):
            return _holds(scope, term, "outcomes", "are proportional")
    return listed(scope)


def _holds(scope: Scope, term: Term, outcomes: str, alike: str) -> bool:
    relation = "exactly when" if term.op == "minimal_sufficient" else "only if"
    sentence = f"two {outcomes} have one value of the statistic {relation} their likelihoods {alike}"
    return holds(scope, "factorisation", sentence)


def _in_kernel_if_long(in_engine: Meaning) -> Meaning:
    def meaning(term: Term) -> Compiled:
        listed = in_engine(term)
        parts = list(subterms(term.args[1]))
        if any(part.op == "packed_row" and len(part.text) > _LONG_ROW for part in parts):
            return remembered(term, blamed(term, partial(_of_long_table, term=term, listed=listed)))
        if not any(part.op in ("iid", "sequential", "process") for part in parts):
            return listed
        return remembered(term, blamed(term, partial(_decided, term=term, listed=listed)))

    return meaning


sufficient_meaning = _in_kernel_if_long(sufficiency.sufficient_meaning)
minimal_sufficient_meaning = _in_kernel_if_long(sufficiency.minimal_sufficient_meaning)
