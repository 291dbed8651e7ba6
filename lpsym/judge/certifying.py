"""The kernel's check of a verdict: as it is found, and when a certificate is replayed."""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Sequence
from dataclasses import replace

from lpsym.engine import checker
from lpsym.engine.arguments.calculator import Calculator
from lpsym.engine.arguments.designs import may_have_many_designs
from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.judge.collector import rare_collections
from lpsym.kernel import errors as kernel_errors
from lpsym.kernel.argument import Hint, following
from lpsym.kernel.certificate import read_argument, read_claim, with_verdict
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.verdicts import verify
from lpsym.results import Result
from lpsym.statements.arbitrary import instantiated, objects_of
from lpsym.statements.certificate import VERSION, Certificate
from lpsym.statements.errors import PastLimit, Rejected, Undecided, require

_LEAST_SECONDS = 3
_TIMES_THE_ENGINE = 10
_SHARE_OF_TIME_LEFT = 0.4
_SHARE_IF_REQUIRED = 0.9
"""The rest is for saying what the engine found, before the worker is ended."""


class BeyondKernel(Undecided):
    """The kernel neither confirms a verdict nor contradicts it."""


class KernelOutOfTime(BeyondKernel):
    pass


def allowance(engine_seconds: float, timeout: float, *, is_required: bool) -> float:
    """Seconds for the kernel. Unless it is required, it must not cost a claim the verdict that the engine has found."""
    left = timeout - engine_seconds
    if is_required:
        return _SHARE_IF_REQUIRED * left
    return min(max(_LEAST_SECONDS, _TIMES_THE_ENGINE * engine_seconds), _SHARE_OF_TIME_LEFT * left)


def find_argument(
    fields: object, engine_hints: Sequence[Hint], seconds: float = math.inf, calculator: Calculator | None = None
) -> list[dict[str, object]]:
    """The steps with which the kernel has accepted a certificate's verdict. Raises what the kernel does, or OutOfTime.

    The kernel is called from here, so that no fault in the engine can skip it. It does not repeat the sums that it has
    done as the engine's calculator.
    """
    search = calculator.search if calculator else Search(engine_hints, seconds)
    search.engine_hints = list(engine_hints)
    search.allow(seconds)
    try:
        verify(with_verdict(calculator.claim, fields) if calculator else read_claim(fields), search)
    except Unsettled as failure:
        if not search.exact_means or "P" not in (claim := read_claim(fields)).model.words:
            raise
        # A bound on a probability may be easier to compare than its exact value.
        search = search.aside()
        search.prefers_bounds = True
        try:
            verify(claim, search)
        except kernel_errors.Unproved:
            raise failure from None
    return search.steps()


def with_argument(certificate: Certificate, seconds: float, calculator: Calculator | None = None) -> Certificate:
    """The same verdict, with an argument that the kernel has accepted. Raises Rejected if the kernel contradicts it."""
    try:
        argument = find_argument(certificate.fields(), certificate.hints, seconds, calculator)
    except kernel_errors.Contradicted as error:
        raise Rejected(str(error)) from None
    except kernel_errors.KernelError as error:
        raise BeyondKernel(str(error)) from None
    except OutOfTime:
        raise KernelOutOfTime("its check would take too long: allow more with --timeout") from None
    except Exception as error:
        # The kernel has not accepted anything, so a fault in the search costs only the label.
        warnings.warn(f"the search for an argument failed, which is a bug to report: {error!r}", stacklevel=1)
        raise BeyondKernel("the search for its argument failed") from None
    return replace(certificate, version=VERSION, hints=(), argument=tuple(argument))


def certified(result: Result, seconds: float, *, is_required: bool, calculator: Calculator | None = None) -> Result:
    """The engine's result, once the kernel has had its say."""
    if result.certificate is None:
        return result
    try:
        return replace(result, certificate=with_argument(result.certificate, seconds, calculator))
    except Rejected as error:
        reason = (
            f"the kernel contradicts the engine, which is a bug to report: the engine has it {result.verdict}, but "
        )
        return Result(result.statement, "error", reason=reason + error.message, step=result.step)
    except BeyondKernel as error:
        if not is_required:
            return result
        reason = f"the engine has it {result.verdict}, but that is beyond the kernel: {error.message}"
        return Result(result.statement, "undecided", value=result.value, reason=reason)


@rare_collections()
def verified(certificate: Certificate, timeout: float, *, is_required: bool = False) -> Certificate:
    """Returns only if the certificate holds, and raises Rejected or PastLimit if not.

    One that has no argument, as in format 1, is replayed by the engine. It comes back with one if the kernel then
    agrees within its allowance, which is fitted into `timeout`.
    """
    if certificate.argument is not None:
        _replay_in_kernel(certificate)
        checker.require_sound_model(certificate.statement)
        return certificate
    started = time.perf_counter()
    if boxes := [hint for hint in certificate.hints if hint.get("rule") == "boxes"]:
        _replay_boxes(certificate, boxes[0])
    else:
        checker.verify(_instance_of(certificate, timeout) if objects_of(certificate.statement) else certificate)
    seconds = allowance(time.perf_counter() - started, timeout, is_required=is_required)
    try:
        return with_argument(certificate, seconds)
    except BeyondKernel as error:
        if is_required:
            raise Rejected(f"it is beyond the kernel: {error.message}") from None
        return certificate


def _replay_boxes(certificate: Certificate, hint: Hint) -> None:
    from lpsym.engine.arguments.boxes.answers import replay

    statement = certificate.statement
    is_plain = certificate.step is None and not certificate.witness and may_have_many_designs(statement)
    require(
        certificate.verdict == "proved" and is_plain and not statement.is_general,
        "boxes only prove a claim about whole numbers",
    )
    checker.require_sound_model(statement)
    try:
        with following(Search((), math.inf)):
            replay(read_claim(certificate.fields()), hint)
    except kernel_errors.KernelError as error:
        raise Rejected(str(error)) from None


def has_proper_objects(certificate: Certificate, seconds: float) -> bool:
    """Whether the kernel proves that each object of a witness is of the kind that its declaration asks for."""
    from lpsym.kernel.arbitrary.instances import instance_of, obligations

    try:
        claim = read_claim(certificate.fields())
        instance_of(claim)
        for obligation in obligations(claim):
            verify(obligation, Search((), seconds))
    except (kernel_errors.KernelError, OutOfTime):
        return False
    return True


def _instance_of(certificate: Certificate, timeout: float) -> Certificate:
    """For the engine to replay, in place of a refutation of a general statement that the kernel cannot follow."""
    statement, witness, steps = (
        certificate.statement,
        dict(certificate.witness),
        checker.steps_of(certificate.statement),
    )
    require(certificate.verdict == "refuted", "only the kernel's argument can prove a general statement")
    require(1 <= (certificate.step or 1) <= len(steps), "the failing step is not one of the steps")
    require((certificate.step is None) == (statement.term.op != "derivation"), "only a derivation has steps")
    require(has_proper_objects(certificate, timeout), "an object of the witness is not shown to be of its kind")
    objects = {name: witness.pop(name) for name in objects_of(statement)}
    instance, _ = instantiated(statement, steps[(certificate.step or 1) - 1], objects, witness.items())
    return Certificate(instance, "refuted", hints=certificate.hints)


def _replay_in_kernel(certificate: Certificate) -> None:
    fields = certificate.fields()
    try:
        verify(read_claim(fields), read_argument(fields))
    except kernel_errors.TooLarge as error:
        raise PastLimit(str(error)) from None
    except kernel_errors.KernelError as error:
        raise Rejected(str(error)) from None
