"""Claims over many designs, or over designs of every size, which are settled by bounds on whole boxes of them."""

from __future__ import annotations

import math
import time
from dataclasses import replace

from lpsym.engine.arguments.boxes import answers
from lpsym.engine.arguments.boxes.tree import is_costly
from lpsym.engine.arguments.designs import has_chance
from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.judge import certifying, closed_forms, describe
from lpsym.judge.instances import Judge
from lpsym.kernel.argument import following
from lpsym.kernel.boxes.designs import Designs
from lpsym.kernel.boxes.intervals import HIGH, LOW
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import KernelError
from lpsym.results import Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import NoValueLeft
from lpsym.statements.statement import Statement

_SHARE_OF_TIME, _SHARE_IF_COSTLY = 0.75, 0.25
_LONG_LISTING = 10_000
"""Designs times outcomes, from which on bounds are tried first."""


def decide(judge: Judge, statement: Statement) -> Result | None:
    """None if its designs are quickly listed, if bounds do not settle it, or if it may be faulty."""
    statement.check_form()
    started, certificate = time.perf_counter(), Certificate(statement, "proved")
    try:
        with following(search := Search([], _SHARE_IF_COSTLY * judge.timeout)):
            designs = answers.designs_of(read_claim(certificate.fields()))
            lengths = _lengths(designs)
            work = math.prod(lengths) * (max(lengths) if has_chance(statement) else 1)
            if work < _LONG_LISTING or not _has_useful_bounds(designs):
                return None
            if not is_costly(designs):
                search.allow(_SHARE_OF_TIME * judge.timeout)
            try:
                hint = answers.proof(designs)
            except answers.Reached as false:
                if work < math.inf:
                    answers.require_defined(designs)
                values = {name.text: value for name, value in false.point.items()}
                return closed_forms.refutation(
                    statement, lambda own: {x: values[x.text] for x in own.unknowns}, _SHARE_IF_COSTLY * judge.timeout
                )
    except answers.NoDesign:
        names = ", ".join(name.text for name in designs.space.unknowns)
        conditions = " and ".join(map(str, statement.conditions))
        return describe.failure(statement, NoValueLeft(f"no value of {names} is left by {conditions}"))
    except (KernelError, OutOfTime):
        return None
    certificate = replace(certificate, hints=({**hint, "rule": "boxes"},))
    seconds = certifying.allowance(time.perf_counter() - started, judge.timeout, is_required=judge.require_kernel)
    result = Result(statement, "proved", certificate, scope=describe.scope(statement))
    return certifying.certified(result, seconds, is_required=judge.require_kernel)


def _has_useful_bounds(designs: Designs) -> bool:
    """If no probability is bounded and some part is not, boxes would only be a slower way to list the designs."""
    designs.bound(designs.space.term)
    return not is_costly(designs) or any(isinstance(role, frozenset) for role in designs.bounds.roles.values())


def _lengths(designs: Designs) -> list[float]:
    ends = [(designs.box[LOW][axis], designs.box[HIGH][axis]) for axis in designs.axes]
    return [b - a + 1 if isinstance(a, int) and isinstance(b, int) else math.inf for a, b in ends]
