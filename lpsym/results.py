"""What comes back from checking a statement, in a form that can be shown and sent between processes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term

Verdict = Literal["proved", "refuted", "undecided", "error", "shown"]


class Quantity:
    """A computed value. A polynomial comes as a function that writes its term, which is slow for a long one."""

    def __init__(self, exact: Term | Callable[[], Term | None] | None, bounds: tuple[str, str] | None = None) -> None:
        self._exact = exact
        self.bounds = bounds
        """For a single number: numerals below and above it, which agree to 30 digits where that is in reach."""

    @cached_property
    def exact(self) -> Term | None:
        """None where only an enclosure is known. A value that differs by cases is a chain of `if`s."""
        return self._exact() if callable(self._exact) else self._exact

    def __reduce__(self) -> tuple[object, ...]:
        return Quantity, (self.exact, self.bounds)

    def __str__(self) -> str:
        return str(self.exact) if self.exact or not self.bounds else "[{}, {}]".format(*self.bounds)


@dataclass(frozen=True)
class Explanation:
    """What a rule of the engine found on its way to the verdict."""

    kind: str
    sentence: str
    """Plain words, complete with their values."""
    facts: dict[str, Term] = field(default_factory=dict)
    """The objects found, by name: outcomes, a prior, a better rule, the experiments of a chain."""
    template: str = ""
    """The sentence with a {name} in place of each value."""
    case: tuple[Term, ...] = ()
    """The value, or the range, that each constant and each bound name had there."""


@dataclass(frozen=True)
class Reason:
    """Why a step holds."""

    template: str
    """Plain words, with a {} for each term."""
    terms: tuple[Term, ...] = ()
    is_quoted: bool = False
    """Whether the step is a definition, or is read from a certificate. Any other has been proved on its own."""


@dataclass(frozen=True)
class Derivation:
    """A sentence, and then steps, each of which starts from where the last one ended. Either may be missing."""

    statement: Statement
    reasons: tuple[Reason, ...]
    lead: Reason | None = None

    @property
    def steps(self) -> tuple[Term, ...]:
        return self.statement.term.args if self.reasons else ()


@dataclass
class Result:
    statement: Statement
    verdict: Verdict
    certificate: Certificate | None = None
    value: Quantity | None = None
    """What `show` asked for, or the left side of a comparison."""
    comparison: Term | None = None
    """For a refutation: the comparison that fails at the witness, if one does."""
    sides: tuple[Quantity, Quantity] | None = None
    """The two sides of that comparison at the witness."""
    witness: dict[str, Term] = field(default_factory=dict)
    particular: tuple[Term, ...] = ()
    """Declarations for the arbitrary objects: those of the witness, or of an example that meets the hypotheses."""
    step: int | None = None
    reason: str | None = None
    culprit: Term | None = None
    """For an error: the term at fault, which may be a table's `row`."""
    is_vacuous: bool = False
    """For an error: whether it is that no value meets the conditions."""
    explanations: tuple[Explanation, ...] = ()
    principles: tuple[str, ...] = ()
    """The principles of evidence that the proof used."""
    scope: str = ""
    """In words, what the verdict covers."""
    seconds: float = 0.0

    @property
    def checked_by(self) -> Literal["kernel", "engine"] | None:
        return self.certificate.checked_by if self.certificate else None
