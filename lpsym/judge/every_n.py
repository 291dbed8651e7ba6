"""Statements about infinitely many whole numbers. Only the kernel can prove one, and one instance can refute it."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lpsym.engine.arguments.whole_witnesses import by_bisection, on_a_false_case
from lpsym.engine.checker import steps_of
from lpsym.engine.evaluation.compiler import CONSTRUCTIONS, constructed, evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.space.real_sizes import at_large_sizes, continuous_sizes
from lpsym.judge import certifying, closed_forms, describe
from lpsym.judge.formulas import formula
from lpsym.judge.instances import Instances, Judge
from lpsym.results import Quantity, Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError, Rejected, Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, has_endless_range, numeral, unwrapped

_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW = 3, 0.4
_MOST, _SECONDS_FOR_MORE = 100, 1.0
_SECONDS_FOR_A_VALUE = 0.5
_SECONDS_FOR_A_QUICK_PROOF = 1.0
_SECONDS_FOR_BISECTION = 2.0
_SECONDS_FOR_THE_KERNEL = 10.0
_SHARE_OF_TIME_LEFT = 0.4


def decide(judge: Judge, undecided: Result) -> Result:
    """For a statement that the engine could not settle, or found too large."""
    statement, deadline = undecided.statement, time.monotonic() + judge.timeout
    if not has_endless_range(*statement.terms):
        with suppress(Undecided):
            return replace(_proved(statement, deadline), value=undecided.value)
        is_step = statement.term.op == "derivation"
        found = None if is_step else closed_forms.refutation(statement, on_a_false_case, _SECONDS_FOR_MORE)
        return found if found and found.verdict == "refuted" else undecided
    if statement.term.op == "derivation":
        return _step_by_step(judge, statement, deadline)
    result = _verdict(judge, statement, deadline)
    return undecided if result.verdict == "undecided" and undecided.verdict == "error" else _with_value(judge, result)


def _verdict(judge: Judge, statement: Statement, deadline: float) -> Result:
    instances = Instances(judge, statement)
    found = instances.first_fault(_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW)
    if found is not None:
        return _confirmed(judge, found, deadline)
    failure, is_slow = "", True
    # A proof that is slow to fail must not keep a witness waiting.
    for most in (_SECONDS_FOR_A_QUICK_PROOF, _SECONDS_FOR_THE_KERNEL):
        started = time.thread_time()
        try:
            return _proved(statement, deadline, most) if is_slow else _undecided(instances, failure)
        except Undecided as error:
            failure, spent = error.message, time.thread_time() - started
        is_slow = spent > most / 2
        if most == _SECONDS_FOR_A_QUICK_PROOF or not is_slow:
            found = _counterexample(instances, statement, deadline, 0 if is_slow else 2 * spent + _SECONDS_FOR_MORE)
            if found is not None:
                return found if found.checked_by == "kernel" else _confirmed(judge, found, deadline)
    return _undecided(instances, failure)


def _counterexample(instances: Instances, statement: Statement, deadline: float, for_cases: float) -> Result | None:
    searches: list[tuple[Callable[[float], Result | None], float]] = [
        (partial(closed_forms.refutation, statement, on_a_false_case), for_cases),
        (partial(instances.first_fault, _MOST), _SECONDS_FOR_THE_FIRST_FEW),
        (partial(closed_forms.refutation, statement, by_bisection), _SECONDS_FOR_BISECTION),
        (partial(instances.first_fault, _MOST), _SECONDS_FOR_MORE),
    ]
    return next(filter(None, (search(min(most, _seconds(deadline))) for search, most in searches if most)), None)


def _undecided(instances: Instances, failure: str) -> Result:
    reason = ", but ".join(filter(None, [instances.covered(), f"no general proof was found: {failure}"]))
    return Result(instances.statement, "undecided", reason=reason)


def show(judge: Judge, undecided: Result) -> Result:
    """The kernel's formula, once the engine has compared it with the first instances."""
    statement = undecided.statement
    try:
        found = formula(statement, _seconds(time.monotonic() + judge.timeout))
    except Undecided as failure:
        if undecided.verdict == "error" or not has_endless_range(*statement.terms):
            return undecided
        if (own := _by_real_sizes(judge, statement)) is not None:
            return Result(statement, "shown", value=Quantity(own))
        fault = Instances(judge, _equated(statement, statement.term)).first_fault(1, _SECONDS_FOR_THE_FIRST_FEW)
        reason = f"no general formula was found: {failure.message}. To get a table, bound the whole numbers with where"
        return replace(fault, statement=statement) if fault else Result(statement, "undecided", reason=reason)
    fault = Instances(judge, _equated(statement, found)).first_fault(_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW)
    if fault is None:
        return Result(statement, "shown", value=Quantity(found))
    reason = (
        fault.reason or f"the kernel finds {found}, but the engine differs at {_point(fault)}, which is a bug to report"
    )
    return Result(statement, "error", reason=reason, culprit=fault.culprit)


def _by_real_sizes(judge: Judge, statement: Statement) -> Term | None:
    """The engine's formula for large continuous samples, if it then proves that for every size."""
    term = unwrapped(statement.term)

    def written(case: Scope) -> Term:
        return constructed(case, term) if term.op in CONSTRUCTIONS else as_term(evaluate(case, term))

    if continuous_sizes(term) and (term.op in CONSTRUCTIONS or not term.randoms):
        with suppress(LpsymError):
            found = at_large_sizes(judge.checker.space(statement, _equated(statement, term).term), written, term)
            return found if judge.propose(_equated(statement, found)).verdict == "proved" else None
    return None


def _equated(statement: Statement, value: Term) -> Statement:
    same = apply("==", statement.term, value)
    return replace(statement, term=apply("==", apply("P", same), numeral(1)) if same.randoms else same)


def _with_value(judge: Judge, result: Result) -> Result:
    left = describe.left_side(result.statement.term)
    if judge.values and left is not None and result.verdict != "error":
        with suppress(Undecided):
            result.value = Quantity(formula(replace(result.statement, term=left), _SECONDS_FOR_A_VALUE))
    return result


def _point(refutation: Result) -> str:
    return ", ".join(f"{name} = {value}" for name, value in refutation.witness.items())


def _seconds(deadline: float) -> float:
    return min(_SECONDS_FOR_THE_KERNEL, _SHARE_OF_TIME_LEFT * (deadline - time.monotonic()))


def _proved(statement: Statement, deadline: float, most: float = _SECONDS_FOR_THE_KERNEL) -> Result:
    certificate = certifying.with_argument(Certificate(statement, "proved"), min(most, _seconds(deadline)))
    return Result(statement, "proved", certificate, scope=describe.scope(statement))


def _confirmed(judge: Judge, found: Result, deadline: float) -> Result:
    """A refutation that the kernel cannot follow must at least not meet a proof by the kernel."""
    result = certifying.certified(found, _seconds(deadline), is_required=judge.require_kernel)
    if result.checked_by != "engine":
        return result
    try:
        _proved(found.statement, deadline)
    except Undecided:
        return result
    reason = (
        f"the kernel proves it in general, but the engine has it refuted at {_point(found)}, which is a bug to report"
    )
    return Result(found.statement, "error", reason=reason)


def _step_by_step(judge: Judge, statement: Statement, deadline: float) -> Result:
    """The verdict is that of the first step that is not proved. The kernel must then accept the steps together."""
    result, step = Result(statement, "proved", scope=describe.scope(statement)), None
    for number, proposition in enumerate(steps_of(statement), 1):
        own = judge.decide(replace(statement, term=proposition))
        if own.verdict != "proved":
            result, step = replace(own, statement=statement, step=number, value=None), number
            break
    if result.verdict == "proved":
        certificate = Certificate(statement, "proved")
    elif result.certificate is None:
        return result
    else:
        certificate = replace(result.certificate, statement=statement, step=step)
        if step == 1:
            return replace(result, certificate=certificate)
    try:
        return replace(result, certificate=certifying.with_argument(certificate, _seconds(deadline)))
    except (certifying.BeyondKernel, Rejected) as error:
        reason = f"step by step it is {result.verdict}, but as a whole it is beyond the kernel: {error.message}"
        return Result(statement, "undecided", reason=reason, step=step)
