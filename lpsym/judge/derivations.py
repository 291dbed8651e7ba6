"""Derivations for a report: a prover drafts the lines, and only those that the engine proves are kept."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from lpsym.engine.derivations import reasons
from lpsym.engine.derivations.drafts import Draft, Line, with_fixed_values
from lpsym.engine.derivations.rewriting import is_about_a_model
from lpsym.engine.space.allowed_values import is_discrete
from lpsym.judge.decide import Judge
from lpsym.judge.exposition.means import is_symbolic
from lpsym.judge.exposition.passages import passages, why_the_sign
from lpsym.judge.exposition.points import about_a_search
from lpsym.judge.exposition.replay import is_proved_by_kernel
from lpsym.render.decimals import decimal_text, digits_to_tell_apart, loose_ends
from lpsym.results import Derivation, Reason, Result
from lpsym.statements.arbitrary import without_reasons
from lpsym.statements.errors import LpsymError
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import OPTIMISERS, Term, apply, has_endless_range, in_order, numeral, subterms
from lpsym.statements.vocabulary import RELATIONS

_SHORT_FRACTION = 5
_UNWIELDY = re.compile("[0-9]{13}")
_SIMPLIFICATIONS = ("arithmetic", "collecting terms", "rearranging")
_NAMED_REASONS = {
    "tower": "tower rule", "known_factor": "taking out what is known", "jensen": "Jensen's inequality",
    "markov": "Markov's inequality", "chebyshev": "Chebyshev's inequality", "hudson": "Hudson's identity",
    "cauchy_schwarz": "the Cauchy–Schwarz inequality", "stein": "Stein's identity",
}  # fmt: skip


def derivations(judge: Judge, result: Result) -> tuple[Derivation, ...]:
    """How a verdict or a value is reached. Pass them to `render.latex.result_latex`."""
    statement = result.statement
    if statement.term.op == "derivation":
        return tuple(_as_written(result))
    if statement.is_general and result.verdict != "proved":
        return ()
    if _has_optimum(statement) or _is_by_boxes(result):
        return _of_a_search(judge, result) or outline(result)
    if result.verdict == "refuted" and result.comparison:
        statement = replace(statement, term=result.comparison)
    elif result.verdict not in ("proved", "refuted", "shown"):
        return ()
    try:
        if result.comparison and result.certificate:
            witness, is_general = dict(result.certificate.witness), _has_one_formula(judge, statement)
            there = ((x, witness[x]) for x in in_order(witness) if is_discrete(x) or not is_general)
            statement = replace(statement, settings=(*statement.settings, *there))
        drafted = list(passages(judge.checker, with_fixed_values(statement), result))
        if result.verdict == "refuted":
            drafted = drafted * all(map(_is_worth_working, drafted))
        # A formula from a distribution with a random parent is conditional on it, and no line of a mean.
        drafted = [x for x in drafted if x.first.randoms or not any(line.term.randoms for line in x.lines)]
        drafted = [_without_obvious_steps(draft) for draft in _each_once(drafted, statement.term)]
        found = [_proved(judge, _through_decimals(judge, _with_its_sign(draft, result))) for draft in drafted]
    except (LpsymError, RecursionError):
        found = []
    return tuple(dict.fromkeys(each for each in found if each and _says_more(each, statement))) or outline(result)


def _of_a_search(judge: Judge, result: Result) -> tuple[Derivation, ...]:
    if result.verdict != "proved" or not result.certificate:
        return ()
    try:
        return tuple(filter(None, (_proved(judge, x) for x in about_a_search(judge.checker, result.certificate))))
    except (LpsymError, RecursionError):
        return ()


def outline(result: Result) -> tuple[Derivation, ...]:
    """A proved comparison as a derivation of one step, whose reason names the method. It takes no computing."""
    claim = result.statement.term
    if (
        result.verdict != "proved"
        or claim.op not in RELATIONS
        or not is_about_a_model(claim)
        or result.statement.is_general
    ):
        return ()
    steps = replace(result.statement, term=Term("derivation", [claim]))
    if _is_by_boxes(result):
        reason = Reason("by bounds on whole boxes of the allowed values")
    elif _has_optimum(result.statement):
        reason = Reason("each other allowed value is worse")
    else:
        reason = reasons.closing(claim.op, *claim.args)
    if reason.template == reasons.BY_ITS_SIGN and result.certificate:
        reason = why_the_sign(result.certificate)
    return (Derivation(steps, (reason,)),)


def _has_optimum(statement: Statement) -> bool:
    return any(term.op in OPTIMISERS for term in subterms(statement.term))


def _is_by_boxes(result: Result) -> bool:
    steps = (*result.certificate.hints, *(result.certificate.argument or ())) if result.certificate else ()
    return any(isinstance(step, dict) and step.get("rule") == "boxes" for step in steps)


def _has_one_formula(judge: Judge, statement: Statement) -> bool:
    """If not, a refutation is worked at its witness alone."""
    sides = (judge.show(replace(statement, term=side)).value for side in statement.term.args)
    return all(side and side.exact and side.exact.op != "if" for side in sides)


def _is_worth_working(draft: Draft) -> bool:
    """A working adds nothing to a witness if it does not reach a value, or does so through huge numbers."""
    is_unfinished = is_about_a_model(draft.end) or draft.end.op == "arbitrary_value"
    return not is_unfinished and not any(_UNWIELDY.search(str(line.term)) for line in draft.lines[:-1])


def _each_once(drafts: list[Draft], claim: Term) -> Iterator[Draft]:
    """A quantity that one part of the claim has worked out is not worked again as an aside to another."""
    sides, known = {side for part in conjuncts([claim]) for side in part.args}, set()
    for draft in drafts:
        key = (draft.first, draft.statement.settings)
        if draft.lines and all(line.relation == "==" for line in draft.lines):
            if key in known and draft.end not in sides:
                continue
            known.add(key)
        yield draft


def _without_obvious_steps(draft: Draft) -> Draft:
    """Of two simplifications in a row, only the second is shown."""

    def is_plain(line: Line) -> bool:
        return line.relation == "==" and line.reason.template in _SIMPLIFICATIONS

    kept: list[Line] = []
    for line in draft.lines:
        if kept and is_plain(kept[-1]) and is_plain(line):
            line = line._replace(reason=kept.pop().reason)
        kept.append(line)
    return draft._replace(lines=kept)


def _says_more(derivation: Derivation, statement: Statement) -> bool:
    is_explained = any(reason.terms for reason in derivation.reasons)
    return derivation.steps != (statement.term,) or is_about_a_model(statement.term) or is_explained


def _with_its_sign(draft: Draft, result: Result) -> Draft:
    if not draft.lines or draft.lines[-1].reason.template != reasons.BY_ITS_SIGN or not result.certificate:
        return draft
    return draft._replace(lines=[*draft.lines[:-1], draft.lines[-1]._replace(reason=why_the_sign(result.certificate))])


def _through_decimals(judge: Judge, draft: Draft) -> Draft:
    """Two numbers are compared by their decimals, unless both are decimals or short fractions already."""
    if not draft.lines or (last := draft.lines[-1]).relation in ("==", "~=") or last.reason.is_quoted:
        return draft
    start = draft._replace(lines=draft.lines[:-1])
    is_evident = "/" not in start.end.text or len(start.end.text) <= _SHORT_FRACTION or last.term.text == "0"
    if start.end.reads or last.term.reads or (start.end.op == "number" and is_evident):
        return draft
    left, right = (judge.show(replace(draft.statement, term=side)).value for side in (start.end, last.term))
    if not (left and right) or loose_ends(left) or left.bounds == right.bounds:
        return draft
    if (decimal := decimal_text(left, digits_to_tell_apart(left, right))) is None:
        return draft
    relation, digits = decimal.split()
    if judge.decide(Statement(apply(last.relation, numeral(digits), last.term))).verdict != "proved":
        return draft
    reason = reasons.working_out(start.end) if is_about_a_model(start.end) else Reason("in decimals")
    rounded = Line("==" if relation == "=" else relation, numeral(re.sub(r"^(-?)0\.", r"\1.", digits)), reason)
    return start.then(rounded, last._replace(reason=Reason("comparing the numbers")))


def _proved(judge: Judge, draft: Draft) -> Derivation | None:
    """Each line is proved against the last one before it that is not quoted."""
    lines = list(draft.lines)
    while lines := _without_repeats(draft.first, lines):
        own = [place for place, line in enumerate(lines) if not line.reason.is_quoted]
        steps = _steps(draft.first, [lines[place] for place in own])
        is_proved, failing = (
            _checked(judge, replace(draft.statement, term=Term("derivation", steps))) if own else (True, 0)
        )
        if is_proved:
            statement = replace(draft.statement, term=Term("derivation", _steps(draft.first, lines)))
            return Derivation(statement, tuple(line.reason for line in lines), draft.lead)
        if failing is None:
            return None
        del lines[place := own[failing - 1]]
        if place < len(lines) and not lines[place].reason.is_quoted:
            # The next line now has two steps' work to explain.
            lines[place] = lines[place]._replace(reason=reasons.of_step(_steps(draft.first, lines)[place]))
    return Derivation(draft.statement, (), draft.lead) if draft.lead and not draft.lines else None


def _steps(first: Term, lines: list[Line]) -> list[Term]:
    ends = [first, *(line.term for line in lines)]
    return [apply(line.relation, left, line.term) for left, line in zip(ends, lines, strict=False)]


def _checked(judge: Judge, draft: Statement) -> tuple[bool, int | None]:
    """Whether it is proved, and if not, a step that is not. For every n, no counterexample to a draft is sought."""
    if not (draft.is_general or is_symbolic(draft) or (has_endless_range(draft.term) and not draft.settings)):
        result = judge.decide(draft)
        return result.verdict == "proved", result.step
    if is_proved_by_kernel(draft):
        return True, None
    steps = draft.term.args
    return False, next(
        (n for n, x in enumerate(steps[:-1], 1) if not is_proved_by_kernel(replace(draft, term=x))), len(steps)
    )


def _without_repeats(first: Term, lines: list[Line]) -> list[Line]:
    kept, last = [], str(first)
    for line in lines:
        if str(line.term) != last:
            kept.append(line)
            last = str(line.term)
    return kept


def _as_written(result: Result) -> Iterator[Derivation]:
    """The user's own steps, as far as they are proved, in runs that link up."""
    steps = result.statement.term.args[: None if result.verdict == "proved" else (result.step or 1) - 1]
    if (is_general := result.statement.is_general) and result.verdict != "proved":
        return
    named = {without_reasons(step): step.text for step in steps}
    runs: list[list[Term]] = []
    for step in map(without_reasons, steps):
        if step.op in (*RELATIONS, "evidence_step"):
            if not runs or runs[-1][-1].args[1] is not step.args[0]:
                runs.append([])
            runs[-1].append(step)
    for run in runs:
        why = (Reason(_in_words(named[x])) if named[x] or is_general else reasons.of_step(x) for x in run)
        yield Derivation(replace(result.statement, term=Term("derivation", run)), tuple(why))


def _in_words(names: str) -> str:
    return ", ".join(_NAMED_REASONS.get(name, name.replace("_", " ")) for name in names.split(", "))
