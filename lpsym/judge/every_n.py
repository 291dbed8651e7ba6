"""Statements about infinitely many whole numbers. Only the kernel can prove one, and one instance can refute it."""

from __future__ import annotations

import time
from dataclasses import replace

from lpsym.engine.checker import steps_of
from lpsym.judge import certifying, describe
from lpsym.judge.instances import Instances, Judge
from lpsym.results import Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Rejected, Undecided
from lpsym.statements.statement import Statement

_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW = 3, 0.4
_MOST, _SECONDS_FOR_MORE = 100, 1.0
_SECONDS_FOR_THE_KERNEL = 10.0
_SHARE_OF_TIME_LEFT = 0.4


def decide(judge: Judge, statement: Statement) -> Result:
    """For a statement that the engine cannot settle by listing its cases."""
    deadline = time.monotonic() + judge.timeout
    if statement.term.op == "derivation":
        return _step_by_step(judge, statement, deadline)
    instances = Instances(judge, statement)
    found = instances.first_fault(_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW)
    if found is not None:
        return _confirmed(judge, found, deadline)
    try:
        return _proved(statement, deadline)
    except Undecided as failure:
        found = instances.first_fault(_MOST, min(_SECONDS_FOR_MORE, _seconds(deadline)))
        if found is not None:
            return _confirmed(judge, found, deadline)
        reason = ", but ".join(filter(None, [instances.covered(), f"no general proof was found: {failure.message}"]))
        return Result(statement, "undecided", reason=reason)


def _seconds(deadline: float) -> float:
    return min(_SECONDS_FOR_THE_KERNEL, _SHARE_OF_TIME_LEFT * (deadline - time.monotonic()))


def _proved(statement: Statement, deadline: float) -> Result:
    certificate = certifying.with_argument(Certificate(statement, "proved"), _seconds(deadline))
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
    point = ", ".join(f"{name} = {value}" for name, value in found.witness.items())
    reason = f"the kernel proves it in general, but the engine has it refuted at {point}, which is a bug to report"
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
