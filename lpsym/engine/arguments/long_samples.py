"""Sufficiency for a sample with too many paths to list. The kernel merges them, and random paths give a witness."""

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
        relation = "exactly when" if term.op == "minimal_sufficient" else "only if"
        sentence = f"two paths have one value of the statistic {relation} their likelihoods have the same factors"
        return holds(scope, "factorisation", sentence)
    if _note_witness(scope, term):
        return False
    sentence = "the values of the statistic do not match the classes of paths with proportional likelihoods"
    return fails(scope, "not_sufficient" if term.op == "sufficient" else "not_minimal", sentence, {})


def _merged_if_long(in_engine: Meaning) -> Meaning:
    def meaning(term: Term) -> Compiled:
        listed = in_engine(term)
        if not any(part.op in ("iid", "sequential", "process") for part in subterms(term.args[1])):
            return listed
        return remembered(term, blamed(term, partial(_decided, term=term, listed=listed)))

    return meaning


sufficient_meaning = _merged_if_long(sufficiency.sufficient_meaning)
minimal_sufficient_meaning = _merged_if_long(sufficiency.minimal_sufficient_meaning)
