"""Derivations for a report: a prover drafts the lines, and only those that the checker proves are kept."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lpsym.algebra.errors import LpsymError
from lpsym.judge.decide import Judge
from lpsym.model.statement import Statement
from lpsym.model.terms import Term, apply, in_order
from lpsym.model.vocabulary import RELATIONS
from lpsym.provers.derivations import Draft, Line, drafts, reason_for
from lpsym.provers.rewriting import is_about_a_model
from lpsym.results import Derivation, Reason, Result


def derivations(judge: Judge, result: Result) -> tuple[Derivation, ...]:
    """How a verdict or a value is reached. Pass them to `render.latex.result_latex`."""
    statement = result.statement
    if statement.term.op == "derivation":
        return tuple(_as_written(result))
    if result.verdict == "refuted" and result.comparison:
        statement = replace(statement, term=result.comparison)
    elif result.verdict not in ("proved", "refuted", "shown"):
        return ()
    try:
        if result.comparison and result.certificate and not _has_one_formula(judge, statement):
            witness = dict(result.certificate.witness)
            statement = replace(
                statement, settings=(*statement.settings, *((x, witness[x]) for x in in_order(witness)))
            )
        found = [_proved(judge, draft) for draft in drafts(judge.checker, statement, holds=result.verdict == "proved")]
    except (LpsymError, RecursionError):
        return ()
    return tuple(dict.fromkeys(each for each in found if each and _says_more(each, statement)))


def _has_one_formula(judge: Judge, statement: Statement) -> bool:
    """If not, a refutation is worked at its witness alone."""
    sides = (judge.show(replace(statement, term=side)).value for side in statement.term.args)
    return all(side and side.exact and side.exact.op != "if" for side in sides)


def _says_more(derivation: Derivation, statement: Statement) -> bool:
    return derivation.statement.term.args != (statement.term,) or is_about_a_model(statement.term)


def _proved(judge: Judge, draft: Draft) -> Derivation | None:
    lines = list(draft.lines)
    while lines := _without_repeats(draft.first, lines):
        ends = [draft.first, *(line.term for line in lines)]
        steps = [apply(line.relation, left, line.term) for left, line in zip(ends, lines, strict=False)]
        statement = replace(draft.statement, term=Term("derivation", steps))
        result = judge.decide(statement)
        if result.verdict == "proved":
            return Derivation(statement, tuple(line.reason for line in lines))
        if result.step is None:
            break
        del lines[result.step - 1]
    return None


def _without_repeats(first: Term, lines: list[Line]) -> list[Line]:
    kept, last = [], str(first)
    for line in lines:
        if str(line.term) != last or line.relation != "==":
            kept.append(line)
            last = str(line.term)
    return kept


def _as_written(result: Result) -> Iterator[Derivation]:
    """The user's own steps, as far as they are proved, in runs that link up."""
    steps = result.statement.term.args[: None if result.verdict == "proved" else (result.step or 1) - 1]
    runs: list[list[Term]] = []
    for step in steps:
        if step.op in (*RELATIONS, "evidence_step"):
            runs += [[]] * (not runs or runs[-1][-1].args[1] is not step.args[0])
            runs[-1].append(step)
    for run in runs:
        reasons = (Reason(step.text.replace("_", " ")) if step.text else reason_for(step) for step in run)
        yield Derivation(replace(result.statement, term=Term("derivation", run)), tuple(reasons))
