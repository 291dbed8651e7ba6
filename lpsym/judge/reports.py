"""Everything that a report needs, worked out under the time limit: verdicts, derivations and curves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from lpsym.algebra.errors import InvalidInput, LpsymError
from lpsym.document import Claim, Document, Fault, Finding, Plot
from lpsym.judge import describe
from lpsym.judge.decide import Judge
from lpsym.judge.derivations import derivations
from lpsym.judge.files import check_documents
from lpsym.judge.workers import DEFAULT_TIMEOUT, Task, run_all
from lpsym.model.space import is_finite
from lpsym.model.statement import Statement
from lpsym.model.terms import Term
from lpsym.provers.rewriting import is_about_a_model
from lpsym.render.curves import Curve, curves_of
from lpsym.render.printed_tables import worked_row
from lpsym.render.report import Chapter
from lpsym.results import Result

Job = tuple[str, Task, Callable[[Any], None]]
"""A name to show while it runs, the task, and what to do with its outcome."""


def chapters_of(
    documents: Sequence[Document],
    *,
    jobs: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[str, float], None] | None = None,
) -> list[Chapter]:
    chapters: list[Chapter] = []
    with closing(check_documents(documents, jobs=jobs, timeout=timeout, progress=progress)) as events:
        for event in events:
            if isinstance(event, Document):
                chapters.append(Chapter(event))
            elif isinstance(event, Finding):
                chapters[-1].findings.setdefault(event.claim.place, []).append(event)
            else:
                chapters[-1].faults.append(event)
    work = [job for group, chapter in enumerate(chapters) for job in _jobs(chapter, group)]
    watch = progress and (lambda index, seconds: progress(work[index][0], seconds))
    with closing(run_all([task for _, task, _ in work], jobs=jobs, timeout=timeout, progress=watch)) as outcomes:
        for (*_, keep), outcome in zip(work, outcomes, strict=True):
            keep(outcome)
    return chapters


def _jobs(chapter: Chapter, group: int) -> Iterator[Job]:
    plots = [item for item in chapter.document.items if isinstance(item, Plot)]
    plotted = {curve.term for plot in plots for curve in plot.curves}
    for plot in plots:
        yield plot.name, Task(partial(_curves, plot.curves), plot.curves[0], group), partial(_keep_plot, chapter, plot)
    for findings in chapter.findings.values():
        claim, result = findings[0].claim, worked_row(findings).result
        if not isinstance(result, Result):
            continue
        task = Task(partial(_derivations, result), result.statement, group)
        yield claim.name, task, partial(_keep_extra, chapter.derivations, claim)
        if claim.header or not (result.comparison and (witness := _witness(result))):
            continue
        chapter.witnesses[claim.place] = witness
        sides = result.comparison.args
        is_curve = result.comparison.op not in ("==", "~=") and not is_finite(witness[0])
        if is_curve and is_about_a_model(result.comparison) and plotted.isdisjoint(sides):
            task = Task(
                partial(_curves, [replace(result.statement, term=side) for side in sides]), result.statement, group
            )
            yield claim.name, task, partial(_keep_extra, chapter.curves, claim)


def _derivations(result: Result, judge: Judge, _: Statement) -> Any:
    return derivations(judge, result)


def _curves(statements: Sequence[Statement], judge: Judge, _: Statement) -> list[Curve] | Result:
    try:
        curves = [curve for statement in statements for curve in curves_of(judge.checker, statement)]
        axes = {"len" if curve.across.randoms else curve.across for curve in curves if curve.across is not curve.term}
        if len(axes) != 1:
            raise InvalidInput(
                "these curves have different horizontal axes: give each its own plot"
                if axes
                else "nothing varies in this plot: leave one parameter or constant free"
            )
    except LpsymError as error:
        return describe.failure(statements[0], error)
    return curves


def _keep_extra(store: dict[Any, Any], claim: Claim, outcome: Any) -> None:
    """A verdict stands without the derivation or the picture that could not be had."""
    if not isinstance(outcome, Result):
        store[claim.place] = outcome


def _keep_plot(chapter: Chapter, plot: Plot, outcome: Any) -> None:
    if isinstance(outcome, Result):
        chapter.faults.append(Fault(plot.place, f"{plot.name} cannot be drawn, since {outcome.reason}"))
    else:
        chapter.curves[plot.place] = outcome


def _witness(result: Result) -> tuple[Term, list[tuple[float, float]]] | None:
    """The one unknown that a refutation sets, and the points of the two sides there."""
    if not (result.certificate and result.sides and len(result.certificate.witness) == 1):
        return None
    ((unknown, value),) = result.certificate.witness
    place = Judge().show(Statement(value)).value
    numbers = [float(each.bounds[0]) for each in (place, *result.sides) if each and each.bounds]
    return (
        (unknown, [(numbers[0], y) for y in numbers[1:]])
        if len(numbers) == 3 and max(map(abs, numbers)) < 1e300
        else None
    )
