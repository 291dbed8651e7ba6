"""Statements about arbitrary objects, or with named reasons. Only the kernel can prove one, and one instance can
refute it."""

from __future__ import annotations

import math
import time
from dataclasses import replace

from lpsym.engine.checker import steps_of
from lpsym.judge import certifying, describe, reasons
from lpsym.judge.counterexamples import Counterexamples, Found
from lpsym.judge.instances import Judge
from lpsym.results import Explanation, Result
from lpsym.statements.arbitrary import declaration_of, instantiated, objects_of, without_reasons
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Rejected, Undecided
from lpsym.statements.statement import Statement, conjuncts, declaration_text, refuse_random
from lpsym.statements.terms import Term, in_order, is_outcome

_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW = 60, 0.3
_FOR_AN_EXAMPLE, _SECONDS_FOR_AN_EXAMPLE = 120, 0.3
_MOST, _SECONDS_FOR_MORE = 1200, 5.0
_SECONDS_FOR_A_SHORT_PROOF, _SECONDS_BETWEEN, _SECONDS_FOR_THE_KERNEL = 1.6, 1.0, 10.0
_SHARE_OF_TIME_LEFT = 0.3
_NO_EXAMPLE = "no example that meets its hypotheses was found, so it may hold only because there is none"


def decide(judge: Judge, statement: Statement) -> Result:
    result = _decide(judge, statement)
    for number, step in enumerate(steps_of(statement), 1) if result.verdict == "proved" else ():
        if complaint := reasons.objection(statement, step):
            return Result(statement, "undecided", reason=complaint, step=number)
    return result


def _decide(judge: Judge, statement: Statement) -> Result:
    statement.check_form()
    refuse_random(statement.term)
    deadline, steps = time.monotonic() + judge.timeout, steps_of(statement)
    if not objects_of(statement):
        return _with_reasons(judge, statement, deadline)
    searches = [Counterexamples(statement, step) for step in steps]

    def refuted(number: int, count: int, seconds: float) -> Result | None:
        found = searches[number].among_first(count, min(seconds, _seconds(deadline)))
        return next(filter(None, (_refutation(judge, statement, number, each, deadline) for each in found)), None)

    def first_refuted(count: int, seconds: float) -> Result | None:
        return next(filter(None, (refuted(number, count, seconds / len(steps)) for number in range(len(steps)))), None)

    early, reason = first_refuted(_FIRST_FEW, _SECONDS_FOR_THE_FIRST_FEW), ""
    # A long search for a proof must not stand before a counterexample that is near at hand.
    for seconds in (_SECONDS_FOR_A_SHORT_PROOF, math.inf) if early is None else ():
        try:
            return _proof(statement, searches, min(seconds, _seconds(deadline)))
        except Undecided as failure:
            reason = failure.message
            if not isinstance(failure, certifying.KernelOutOfTime) or (early := first_refuted(_MOST, _SECONDS_BETWEEN)):
                break
    # The step that is named is the first false one, as far as that can be told.
    unsettled: Result | None = None
    for number in range((early.step or 1) - 1 if early else len(steps)):
        if steps[1:] and not (reason := _why_unproved(statement, steps[number], deadline) or ""):
            continue
        if complaint := reasons.true_otherwise(statement, steps[number]):
            unsettled = unsettled or Result(statement, "undecided", reason=complaint, step=number + 1)
            continue
        is_settled = early or searches[number].undefined
        seconds = _SECONDS_FOR_AN_EXAMPLE if is_settled else _SECONDS_FOR_MORE
        if found := refuted(number, _MOST, seconds):
            return found
        unsettled = unsettled or _unsettled(statement, searches[number], reason, _step(statement, number))
    return early or unsettled or Result(statement, "undecided", reason="its steps are proved singly, but not together")


def _why_unproved(statement: Statement, step: Term, deadline: float) -> str | None:
    try:
        _certificate(replace(statement, term=Term("derivation", [step])), _seconds(deadline))
    except Undecided as failure:
        return failure.message
    return None


def _seconds(deadline: float) -> float:
    return min(_SECONDS_FOR_THE_KERNEL, _SHARE_OF_TIME_LEFT * (deadline - time.monotonic()))


def _step(statement: Statement, number: int) -> int | None:
    return number + 1 if statement.term.op == "derivation" else None


def _certificate(statement: Statement, seconds: float) -> Certificate:
    """Raises Undecided unless the kernel proves it."""
    return certifying.with_argument(Certificate(statement, "proved"), seconds)


def _proof(statement: Statement, searches: list[Counterexamples], seconds: float) -> Result:
    """The instances that the engine has evaluated must agree with it."""
    result = Result(statement, "proved", _certificate(statement, seconds), scope=describe.scope(statement))
    list(searches[0].among_first(_FOR_AN_EXAMPLE, _SECONDS_FOR_AN_EXAMPLE, until_example=True))
    for number, search in enumerate(searches):
        # The kernel takes a condition that has no value as one that is not met.
        if not search.false and search.undefined and search.has_undefined_condition(search.undefined):
            return _unsettled(statement, search, "", None)
        if fault := search.false or search.undefined:
            return _disagreement(statement, fault, "false" if search.false else f"undefined ({fault.reason})", number)
    if searches[0].has_hypotheses:
        example = searches[0].example()
        sentence = f"its hypotheses are met by {_listed(example)}" if example else _NO_EXAMPLE
        result.explanations = (Explanation("example", sentence),)
        constants = [declaration_of(*pair) for pair in example.values if not is_outcome(pair[0])] if example else []
        result.particular = (*_declarations(example), *constants) if example else ()
    return result


def _disagreement(statement: Statement, found: Found, finding: str, number: int) -> Result:
    reason = f"the kernel proves it in general, which is a bug to report: the engine finds it {finding} with "
    return Result(statement, "error", reason=reason + _listed(found), step=_step(statement, number))


def _unsettled(statement: Statement, search: Counterexamples, reason: str, step: int | None) -> Result:
    """As for a concrete claim, it is an error to have no value for objects that meet the conditions."""
    if search.false:
        found = f"the engine finds it false with {_listed(search.false)}, but {search.false.reason}"
        return Result(statement, "undecided", reason=found, step=step)
    if fault := search.undefined:
        reason = f"{fault.reason}. That is so with {_listed(fault)}, which a hypothesis after `where` could exclude"
        return Result(statement, "error", reason=reason, step=step)
    if search.error and search.errors + search.unmet == search.tried:
        return Result(statement, "error", reason=search.error.message, step=step)
    if search.held:
        tried = f"it holds on {search.held} small instance{'s' * (search.held != 1)}"
    elif search.unmet == search.tried:
        tried = "no small instance was found that meets its hypotheses"
    else:
        tried = "no small instance could be evaluated"
    return Result(statement, "undecided", reason=f"{tried}, and no general proof was found: {reason}", step=step)


def _declarations(found: Found) -> tuple[Term, ...]:
    outcomes = [(name, value) for name, value in found.values if is_outcome(name)]
    return tuple(declaration_of(name, value) for name, value in (*found.objects.items(), *outcomes))


def _listed(found: Found) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in found.values if not is_outcome(name))
    return "; ".join([*map(declaration_text, _declarations(found)), *[values] * bool(values)])


def _refutation(judge: Judge, statement: Statement, number: int, found: Found, deadline: float) -> Result | None:
    """None if the counterexample cannot be certified. It is then told why."""
    step, values = _step(statement, number), dict(found.values)
    witness = (*found.objects.items(), *((name, values[name]) for name in in_order(values)))
    instance, images = instantiated(statement, steps_of(statement)[number], found.objects, found.values)
    if instance.term.op == "evidence_step":
        instance = replace(instance, term=Term("derivation", [instance.term]))
    own = judge.propose(instance, is_model_sound=True)
    certificate = Certificate(statement, "refuted", witness, step, own.certificate.hints if own.certificate else ())
    try:
        certificate = certifying.with_argument(certificate, _seconds(deadline))
    except (Rejected, certifying.BeyondKernel) as error:
        found.is_proper = certifying.has_proper_objects(certificate, _seconds(deadline))
        found.reason = f"that is beyond the kernel: {error.message}"
        if found.is_proper and isinstance(error, Rejected):
            reason = f"the kernel contradicts the engine, which is a bug to report: with {_listed(found)}, "
            return Result(statement, "error", reason=reason + error.message, step=step)
        if judge.require_kernel or own.verdict != "refuted" or not found.is_proper:
            return None
        if _why_unproved(statement, steps_of(statement)[number], deadline) is None:
            return _disagreement(statement, found, "false", number)
    if any(part.binds for part in conjuncts(instance.conditions)):
        # What is told is why the claim fails, and not why its hypotheses hold.
        plain = tuple(part for part in conjuncts(instance.conditions) if not part.binds)
        assumptions = tuple(x for x in instance.assumptions if not x.binds)
        own = judge.propose(replace(instance, assumptions=assumptions, where=plain), is_model_sound=True)
    originals = {image: term for term, image in images.items()}
    return replace(
        own,
        statement=statement,
        verdict="refuted",
        reason=None,
        certificate=certificate,
        step=step,
        value=None,
        comparison=own.comparison and originals.get(own.comparison, own.comparison),
        witness={name.text: value for name, value in witness} | own.witness,
        particular=_declarations(found),
    )


def _with_reasons(judge: Judge, statement: Statement, deadline: float) -> Result:
    """A derivation about a concrete model. A step is refuted as it would be without its reasons."""
    try:
        return Result(statement, "proved", _certificate(statement, _seconds(deadline)), scope=describe.scope(statement))
    except Undecided as failure:
        first, whole = None, Result(statement, "undecided", reason=failure.message)
    own = judge.decide(replace(statement, term=Term("derivation", map(without_reasons, steps_of(statement)))))
    if own.verdict == "proved" and own.certificate:
        return replace(own, statement=statement, certificate=replace(own.certificate, statement=statement))
    for number, step in enumerate(steps_of(statement), 1):
        own = judge.decide(replace(statement, term=Term("derivation", [without_reasons(step)])))
        if own.verdict == "refuted" and own.certificate:
            refuted = Certificate(statement, "refuted", own.certificate.witness, number, own.certificate.hints)
            result = replace(own, statement=statement, certificate=refuted, step=number)
            return certifying.certified(result, _seconds(deadline), is_required=judge.require_kernel)
        if own.verdict == "error":
            return replace(own, statement=statement, step=number)
        if first is None and own.verdict == "undecided":
            first = replace(own, statement=statement, step=number)
        elif first is None and (reason := _why_unproved(statement, step, deadline)):
            first = Result(statement, "undecided", reason=f"it is true, but {reason}", step=number)
    return first or whole
