"""Everything that a report needs, worked out under the time limit: verdicts, derivations and curves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from lpsym.document import Claim, Document, Fault, Finding, Place, Plot
from lpsym.engine.derivations.drafts import risks_in
from lpsym.engine.derivations.numerals import Manner
from lpsym.engine.derivations.rewriting import is_about_a_model
from lpsym.engine.space.allowed_values import is_discrete
from lpsym.judge import describe
from lpsym.judge.decide import Judge
from lpsym.judge.derivations import derivations, outline
from lpsym.judge.files import check_documents
from lpsym.judge.workers import DEFAULT_LIMITS, Task, run_all
from lpsym.processes import Limits
from lpsym.render.curves import Curve, Mark, curves_in, sampled_in
from lpsym.render.printed_tables import worked_row
from lpsym.render.report import Chapter
from lpsym.results import Derivation, Quantity, Result
from lpsym.statements.errors import InvalidInput, LpsymError
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, is_condition, is_function, unwrapped

_SECONDS_FOR_AN_EXTRA = 15.0
Job = tuple[str, Task, Callable[[Any], None]]
"""A name to show while it runs, the task, and what to do with its outcome."""


def chapters_of(
    documents: Sequence[Document],
    *,
    jobs: int = 1,
    limits: Limits = DEFAULT_LIMITS,
    require_kernel: bool = False,
    progress: Callable[[str, float], None] | None = None,
    warn: Callable[[Fault], None] = lambda _: None,
) -> list[Chapter]:
    chapters: list[Chapter] = []
    events = check_documents(
        documents, jobs=jobs, limits=limits, require_kernel=require_kernel, progress=progress, warn=warn
    )
    with closing(events):
        for event in events:
            if isinstance(event, Document):
                chapters.append(Chapter(event))
            elif isinstance(event, Finding):
                chapters[-1].findings.setdefault(event.claim.place, []).append(_in_its_own_manner(event))
            else:
                chapters[-1].faults.append(event)
    for_an_extra = limits._replace(seconds=min(limits.seconds, _SECONDS_FOR_AN_EXTRA))
    for source, limit in ((_plots, limits), (_extras, for_an_extra)):
        work = [
            (name, task._replace(require_kernel=require_kernel), keep)
            for group, chapter in enumerate(chapters)
            for name, task, keep in source(chapter, group)
        ]
        _run(work, jobs, limit, progress)
    return chapters


def _run(work: Sequence[Job], jobs: int, limits: Limits, progress: Callable[[str, float], None] | None) -> None:
    watch = (lambda index, seconds: progress(work[index][0], seconds)) if progress else None
    with closing(run_all([task for _, task, _ in work], jobs=jobs, limits=limits, progress=watch)) as outcomes:
        for (*_, keep), outcome in zip(work, outcomes, strict=True):
            keep(outcome)


def _plots(chapter: Chapter, group: int) -> Iterator[Job]:
    for plot in (item for item in chapter.document.items if isinstance(item, Plot)):
        draw = partial(_plotted, plot.curves, _decision(chapter.document, plot))
        yield plot.name, Task(draw, plot.curves[0], group), partial(_keep_plot, chapter, plot)


def _decision(document: Document, plot: Plot) -> Term | None:
    """For a boundary that is plotted alone: the file's named condition on its variable, if there is just one."""
    variable = None if plot.curves[1:] else sampled_in(plot.curves[0].term)
    named = (each.term for each in document.declarations if each.term.op == "let" and not is_function(each.term))
    conditions = [term for term in named if term.randoms == {variable} and is_condition(term)]
    return conditions[0] if len(conditions) == 1 else None


def _plotted(
    statements: Sequence[Statement], decision: Term | None, judge: Judge, first: Statement
) -> list[Curve] | Result:
    """A decision that the plot did not ask for is left out if it cannot be drawn."""
    decided = decision and _curves([first, replace(first, term=decision)], judge, first)
    return decided if isinstance(decided, list) else _curves(statements, judge, first)


def _extras(chapter: Chapter, group: int) -> Iterator[Job]:
    """What the file did not ask for: derivations, and pictures of what its claims compare."""
    plotted = {curve.term for item in chapter.document.items if isinstance(item, Plot) for curve in item.curves}
    for findings in chapter.findings.values():
        claim, result = findings[0].claim, worked_row(findings).result
        if not isinstance(result, Result):
            continue
        chapter.derivations[claim.place] = outline(result)
        jobs: list[tuple[Callable[[Judge, Statement], object], dict[Place, Any]]] = []
        jobs.append((partial(_derivations, result), chapter.derivations))
        sides = () if claim.header or result.statement.is_general else _sides(result)
        if sides and result.verdict == "refuted":
            jobs.append((partial(_witness, result, sides), chapter.witnesses))
        if sides and _deserves_a_picture(result) and plotted.isdisjoint(sides):
            jobs.append((partial(_picture, [replace(result.statement, term=side) for side in sides]), chapter.curves))
        for action, store in jobs:
            yield claim.name, Task(action, result.statement, group), partial(_keep_extra, store, claim)


def _in_its_own_manner(finding: Finding) -> Finding:
    """What the engine found is shown in decimals if the model was typed so."""
    result = finding.result
    if isinstance(result, Fault) or not (result.explanations or result.sides or result.verdict == "shown"):
        return finding
    written = Manner(result.statement).written

    def rewritten(quantity: Quantity) -> Quantity:
        return Quantity(quantity.exact and written(quantity.exact), quantity.bounds)

    own = replace(
        result,
        value=result.value and rewritten(result.value),
        sides=result.sides and (rewritten(result.sides[0]), rewritten(result.sides[1])),
        witness={name: written(value) for name, value in result.witness.items()},
        explanations=tuple(
            replace(each, facts={name: written(fact) for name, fact in each.facts.items()})
            for each in result.explanations
        ),
    )
    return replace(finding, result=own)


def _sides(result: Result) -> tuple[Term, ...]:
    """The two functions that a claim compares."""
    claim = unwrapped(result.statement.term)
    if claim.op == "dominates" and result.verdict in ("proved", "refuted"):
        return risks_in(claim)
    return result.comparison.args if result.comparison else ()


def _deserves_a_picture(result: Result) -> bool:
    """An inequality about a model, in one continuous unknown."""
    comparison = result.comparison or apply("<=", *_sides(result))
    is_curve = len(comparison.reads) == 1 and not any(map(is_discrete, comparison.reads))
    return is_curve and comparison.op not in ("==", "~=") and is_about_a_model(comparison)


def _derivations(result: Result, judge: Judge, _: Statement) -> tuple[Derivation, ...]:
    return derivations(judge, result)


def _curves(statements: Sequence[Statement], judge: Judge, _: Statement) -> list[Curve] | Result:
    try:
        curves = [curve for _, curve in curves_in(judge.checker, statements)]
        axes = {"draws" if curve.is_boundary else curve.across for curve in curves if curve.across}
        if not axes:
            raise InvalidInput("nothing varies in it: leave one parameter or constant free")
        if len(axes) > 1:
            raise InvalidInput("its curves have different horizontal axes: give each its own plot")
    except LpsymError as error:
        return describe.failure(statements[0], error)
    return curves


def _picture(statements: Sequence[Statement], judge: Judge, statement: Statement) -> list[Curve] | None:
    """Level lines and single points are not worth a figure."""
    curves = _curves(statements, judge, statement)
    if isinstance(curves, Result):
        return None
    heights = ({round(y, 12) for piece in curve.pieces for _, y in piece} for curve in curves)
    return curves if any(len(own) > 1 for own in heights) else None


def _witness(result: Result, sides: Sequence[Term], judge: Judge, statement: Statement) -> list[Mark]:
    unknowns = {name for side in sides for name in side.reads if name.text in result.witness}
    if len(unknowns) != 1:
        return []
    (unknown,) = unknowns
    there = replace(statement, settings=((unknown, result.witness[unknown.text]),))
    x, *heights = (judge.show(replace(there, term=term)).value for term in (unknown, *sides))
    return [
        Mark(side, unknown, (float(x.bounds[0]), float(y.bounds[0])))
        for side, y in zip(sides, heights, strict=True)
        if side.reads and x and x.bounds and y and y.bounds
    ]


def _keep_extra(store: dict[Place, Any], claim: Claim, outcome: object) -> None:
    """A verdict stands without the derivation or the picture that could not be had."""
    if outcome and not isinstance(outcome, Result):
        store[claim.place] = outcome


def _keep_plot(chapter: Chapter, plot: Plot, outcome: Any) -> None:
    if isinstance(outcome, Result):
        chapter.faults.append(Fault(plot.place, f"{plot.name} cannot be drawn, since {outcome.reason}"))
    else:
        chapter.curves[plot.place] = outcome
