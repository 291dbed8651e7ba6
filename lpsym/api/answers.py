"""What a check gives back."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from lpsym import results, saving
from lpsym.api import session
from lpsym.api.expressions import Expr
from lpsym.api.functions import Function
from lpsym.api.statements import Claim
from lpsym.api.writing import write_claims
from lpsym.judge import describe
from lpsym.judge.decide import Judge
from lpsym.judge.misprints import entries_of
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.statement import Statement, declaration_text
from lpsym.statements.terms import Term, is_distribution, is_function, subterms


class Result:
    """A verdict, with what it rests on. `bool(result)` is whether it is proved, and raises if that is not known."""

    def __init__(self, found: results.Result, claim: Claim, timeout: float | None = None) -> None:
        self.found, self.claim, self._timeout = found, claim, timeout
        self.verdict: results.Verdict = found.verdict
        """`proved`, `refuted` or `undecided`, or `shown` for a value."""
        self.checked_by: Literal["kernel", "engine"] | None = found.checked_by
        """Who checked a proof or a refutation."""
        self.reason: str | None = found.reason
        """Why it is undecided."""
        self.step: int | None = found.step
        """For a derivation that fails: the step, from 1."""
        self.principles: tuple[str, ...] = found.principles
        """The principles of evidence that the proof used."""
        self.citations: tuple[str, ...] = tuple(citation.text for citation in found.statement.citations)
        """The results that the verdict takes on trust."""
        self.explanations: tuple[str, ...] = tuple(each.sentence for each in found.explanations)
        self.particular: tuple[str, ...] = tuple(map(declaration_text, found.particular))
        """Lines for a claims file: the objects of a counterexample, or of an example that meets the hypotheses."""
        self.certificate: Certificate | None = found.certificate
        self.seconds: float = found.seconds

    @cached_property
    def witness(self) -> dict[str, Any]:
        """For a refutation: the parameter values, outcomes and objects at which the claim fails."""
        objects = {term.text: term for term in self.found.particular}
        return {
            name: _as_object(objects[name])
            if name in objects and not _is_plain(term)
            else _converted(results.Quantity(term))
            for name, term in self.found.witness.items()
        }

    @cached_property
    def sides(self) -> tuple[Any, ...] | None:
        """For a refutation: the two sides of the comparison that fails, at the witness."""
        return self.found.sides and tuple(map(_converted, self.found.sides))

    @cached_property
    def misprints(self) -> list[tuple[str, str | None]]:
        """Each printed number in the claim that is wrong, with the right one if no free name affects that."""

        def decide(parts: list[Statement]) -> list[results.Result]:
            return [session.run(Judge.decide, part, self._timeout) for part in parts]

        bounds: dict[Term, tuple[int, ...]] = {
            term: () for term in subterms(self.found.statement.term) if _is_bound(term)
        }
        entries = entries_of(self.found, decide, bounds, self.claim.lost_zeros)
        return [(entry.printed, entry.right) for entry in entries if entry.verdict == "refuted"]

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The objects that the engine found, by name: a prior, a better rule, a garbling."""
        facts = {name: term for each in self.found.explanations for name, term in each.facts.items()}
        return {name: _converted(results.Quantity(term)) for name, term in facts.items()}

    @cached_property
    def value(self) -> Any:
        """What was shown, or the left side of a comparison, which is computed only now. None if there is neither."""
        statement = self.found.statement
        left = describe.left_side(statement.term)
        if self.found.value is None and left is not None:
            self.found.value = session.run(Judge.show, replace(statement, term=left), self._timeout).value
        return self.found.value and _converted(self.found.value)

    def latex(self, *, label: str = "", typeset: Mapping[str, str] | None = None) -> str:
        """The model, the claim and its derivation, as a fragment of a LaTeX document.

        With a `label`, or if the claim has a name, its lines are numbered, and are lpsym:LABEL:1, lpsym:LABEL:2, ...
        `typeset` gives symbols for names, as in {"at_midpoint": r"$\\delta$"}.
        """
        from lpsym.render.latex import result_latex
        from lpsym.render.own_symbols import typesetting

        declared = {term.text for term in self.found.statement.declarations(with_axioms=True)}
        if label and not re.fullmatch(r"[\w.:-]+", label, re.ASCII):
            raise InvalidInput(f"label={label!r} is no name for LaTeX: use ASCII letters, digits and _ . : -")
        symbols = {name: text for name, text in (typeset or {}).items() if name in declared}
        if not all(isinstance(text, str) and text.strip() for text in symbols.values()):
            raise InvalidInput('each symbol in typeset is a text, as in {"d": r"$\\delta$"}')
        with typesetting(symbols):
            return result_latex(self.found, self._derivations, label or self.claim.name or "")

    @cached_property
    def _derivations(self) -> tuple[results.Derivation, ...]:
        found = session.run(partial(_derivations_of, self.found), self.found.statement, self._timeout)
        return () if isinstance(found, results.Result) else found

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the certificate, which `lpsym verify` replays. A name that ends in .claims gets a claims file.

        A file that lpsym did not write, or that has been edited since, is replaced only with `force`.
        """
        if Path(path).suffix.lower() == ".claims":
            write_claims([as_found(self)], None, path, force=force)
        elif self.certificate is None:
            raise InvalidInput(f"only a proof or a refutation has a certificate, and this is {self.verdict}")
        else:
            saving.save(Path(path), self.certificate.to_json(), force=force)

    def __bool__(self) -> bool:
        if self.verdict not in ("proved", "refuted"):
            raise Undecided(f"this is {self.verdict}, so neither true nor false: read .verdict and .reason")
        return self.verdict == "proved"

    def __repr__(self) -> str:
        from lpsym.api.display import result_text

        return result_text(self.found)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from lpsym.api.display import of_result

        return of_result(self.found)


class Results(list[Result]):
    """One result for each row or claim. `bool(results)` is whether all are proved."""

    @property
    def verdicts(self) -> list[results.Verdict]:
        return [result.verdict for result in self]

    def __bool__(self) -> bool:
        return "refuted" not in self.verdicts and len(self) > 0 and all(self)

    def __repr__(self) -> str:
        return "\n".join(f"{result.claim.name or f'[{n}]'} {result!r}" for n, result in enumerate(self, 1))

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))


def as_found(result: Result) -> Claim:
    """Its claim, expecting the verdict that it got."""
    if result.verdict in ("proved", "refuted"):
        return replace(result.claim, expected="proved" if result else "refuted")
    return result.claim


def _derivations_of(found: results.Result, judge: Judge, _: Statement) -> tuple[results.Derivation, ...]:
    from lpsym.judge.derivations import derivations

    return derivations(judge, found)


def _is_bound(term: Term) -> bool:
    return term.op in ("<", "<=", ">", ">=") and term.args[1].op == "number"


def _is_plain(value: Term) -> bool:
    return not (is_function(value) or is_distribution(value))


def _as_object(declaration: Term) -> Expr:
    return Function(declaration) if is_function(declaration) else Expr(declaration)


def _converted(quantity: results.Quantity) -> Any:
    from lpsym.api.sympy_out import of_quantity

    value = of_quantity(quantity)
    return Expr(value) if isinstance(value, Term) else value
