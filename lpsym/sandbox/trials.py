"""The pieces of a search, each of which one worker runs: a conjecture tried on a batch of cases."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import hypothesis
from hypothesis import strategies as st

import lpsym.api as lp
from lpsym.api import naming
from lpsym.api.judging import judged
from lpsym.engine.search.choices import Choices, Replayed
from lpsym.sandbox.reports import Case, Report
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, unwrapped


class NotEnumerable(lp.InvalidInput):
    pass


class _Refuted(Exception):
    pass


@dataclass(frozen=True)
class Trial:
    conjecture: Callable[..., object]
    sources: dict[str, object]
    """For each argument: a strategy, a sequence, or a function from earlier arguments to one of these."""
    timeout: float | None
    require_kernel: bool = False

    def objects(self, pick: Callable[[str, Any], object], searched: dict[str, str]) -> dict[str, object]:
        found: dict[str, object] = {}
        for name, source in self.sources.items():
            source = _called(source, found, name) if callable(source) else source
            if not (isinstance(source, st.SearchStrategy) or (isinstance(source, Sequence) and source)):
                raise lp.InvalidInput(f"nothing can be drawn from {name}={source!r}: give a strategy, or a list")
            if name not in searched:
                searched[name] = getattr(source, "description", None) or repr(source)
            found[name] = _under_name(pick(name, source), name)
        return found

    def chosen(self, choices: Choices, searched: dict[str, str] | None = None) -> dict[str, object]:
        def pick(name: str, source: Any) -> object:
            if not isinstance(source, st.SearchStrategy):
                return choices.one_of(source)
            if not hasattr(source, "recipe"):
                raise NotEnumerable(
                    f"an exhaustive search cannot run through {name}: give a list, or one of lpsym's strategies"
                )
            return source.recipe(choices)

        return self.objects(pick, dict.fromkeys(self.sources, "") if searched is None else searched)

    def listed(self, cases: Iterable[Sequence[int]]) -> Report:
        """These choices in turn, as far as the first counterexample."""
        report = Report()
        for numbers in cases:
            if self._refutes(self.chosen(Replayed(numbers), report.searched), report, {}):
                break
        return report

    def drawn(self, seed: int, examples: int, shrink: bool = False) -> Report:
        """Hypothesis's cases. The same seed gives the same cases."""
        report = Report()
        seen: dict[Statement, bool] = {}

        @hypothesis.seed(seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=examples,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink] if shrink else [hypothesis.Phase.generate],
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(st.data())
        def attempt(data: st.DataObject) -> None:
            def pick(name: str, source: Any) -> object:
                return data.draw(
                    source if isinstance(source, st.SearchStrategy) else st.sampled_from(source), label=name
                )

            if self._refutes(self.objects(pick, report.searched), report, seen):
                raise _Refuted

        # Hypothesis runs its smallest counterexample last, so that is the one left in the report.
        with suppress(_Refuted):
            attempt()
        return report

    def _refutes(self, objects: dict[str, object], report: Report, seen: dict[Statement, bool]) -> bool:
        claimed = _called(self.conjecture, objects, "the conjecture")
        if claimed is None:
            report.counts["skipped"] += 1
            return False
        claimed = lp.claim(claimed, name="conjecture")
        statement = claimed.statement
        if seen.get(statement) is False:
            return False
        result = lp.Result(judged(claimed, self.timeout, require_kernel=self.require_kernel), claimed, self.timeout)
        if result.found.is_vacuous or (result.verdict == "proved" and self._meets_no_premise(claimed)):
            report.counts["vacuous"] += 1
            seen[statement] = False
            return False
        if result.checked_by and statement not in seen:
            report.checked_by[result.checked_by] += 1
        if result.verdict == "refuted":
            report.counterexample, report.result = objects, result
            report.counts["refuted"] += statement not in seen
        elif result.verdict == "proved":
            report.counts["held"] += 1
        elif result.verdict == "error":
            report.counts["meaningless"] += 1
            report.first_error = report.first_error or result.reason
        else:
            report.counts["undecided"] += 1
            if len(report.undecided) < 5:
                report.undecided.append(Case(objects, result))
        seen[statement] = result.verdict == "refuted"
        return seen[statement]

    def _meets_no_premise(self, claimed: lp.Claim) -> bool:
        """Whether it is an implication whose premise is false at every allowed value."""
        denials = _denials(claimed.draft.term)
        if not denials:
            return False
        denied = replace(claimed, draft=replace(claimed.draft, term=apply("or", *denials)))
        return judged(denied, self.timeout).verdict == "proved"


def _denials(proposition: Term) -> list[Term]:
    """The `not A` and `not B` of `not A or not B or C`, and of `if A then ... else true`."""
    op, args = unwrapped(proposition).op, unwrapped(proposition).args
    if op == "if" and args[2].op == "true":
        return [apply("not", args[0]), *_denials(args[1])]
    if op != "or":
        return []
    premises = [part for arg in args[:-1] for part in (arg.args if arg.op == "or" else [arg])]
    return [*premises, *_denials(args[-1])] if all(part.op == "not" for part in premises) else []


def _called(function: Callable[..., object], objects: dict[str, object], subject: str) -> object:
    """With the objects that its arguments name."""
    arguments = inspect.signature(function).parameters.values()
    if any(each.kind == each.VAR_KEYWORD for each in arguments):
        return function(**objects)
    for each in arguments:
        if each.name not in objects and each.default is each.empty:
            raise lp.InvalidInput(f"{subject} needs {each.name}, which is not drawn before it: add {each.name}=...")
    return function(**{each.name: objects[each.name] for each in arguments if each.name in objects})


def _under_name(drawn: Any, name: str) -> Any:
    """So that a counterexample reads in the conjecture's own letters."""
    if hasattr(drawn, "_fields"):
        return type(drawn)(*map(_under_name, drawn, drawn._fields))
    if not isinstance(drawn, lp.Expr) or not (naming.is_unnamed(drawn.term) or drawn.term.op in ("index", "lookup")):
        return drawn
    return drawn.named(name)
