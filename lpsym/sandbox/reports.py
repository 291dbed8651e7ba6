"""What a search found, and what it covered."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import lpsym.api as lp
from lpsym import saving
from lpsym.api.answers import Result

Standing = Literal["held", "vacuous", "refuted", "undecided", "meaningless", "skipped"]


@dataclass
class Case:
    """The objects that were drawn, by name, and what became of the conjecture about them."""

    objects: dict[str, Any]
    result: Result


@dataclass(repr=False)
class Report:
    """A search proves nothing. It finds a counterexample, or it says where there is none."""

    counts: Counter[Standing] = field(default_factory=Counter)
    """The cases, by what became of them."""
    checked_by: Counter[str] = field(default_factory=Counter)
    """The cases that held or were refuted, by who checked them: `kernel` or `engine`."""
    counterexample: dict[str, Any] | None = None
    """The objects that refute the conjecture, by name."""
    result: Result | None = None
    """The refutation, with its witness and its certificate."""
    undecided: list[Case] = field(default_factory=list)
    """The first few cases that were not settled."""
    first_error: str | None = None
    """Why the first meaningless case has no meaning."""
    searched: dict[str, str] = field(default_factory=dict)
    """What each argument ranged over."""
    method: str = ""
    is_complete: bool = False
    """Whether every case within the bounds was tried."""
    was_interrupted: bool = False
    """Whether Ctrl-C, or the loss of a worker, ended the search early."""
    failure: str | None = None
    """How a worker was lost, if that ended the search."""

    @property
    def found(self) -> bool:
        return self.result is not None

    def absorb(self, other: Report) -> None:
        self.counts += other.counts
        self.checked_by += other.checked_by
        self.undecided = [*self.undecided, *other.undecided][:5]
        self.first_error = self.first_error or other.first_error
        self.searched = other.searched | self.searched
        if not self.found:
            self.counterexample, self.result = other.counterexample, other.result

    def claims(self) -> str:
        """A claims file that reproduces the counterexample."""
        return lp.to_claims(self._refutation())

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the counterexample as PATH.claims, and its certificate as PATH.json. `force` is as for a result."""
        stem = Path(path).with_suffix("") if Path(path).suffix in (".claims", ".json") else path
        paths = [Path(f"{stem}{suffix}") for suffix in (".claims", ".json")]
        # The two must agree, so neither is written if one is refused.
        for each in paths:
            saving.require_replaceable(each, force=force)
        for each in paths:
            self._refutation().save(each, force=force)

    def _refutation(self) -> Result:
        if self.result is None:
            raise lp.InvalidInput("this search found no counterexample, so there is nothing to write")
        return self.result

    def __bool__(self) -> bool:
        raise TypeError("a search is neither true nor false: read .found")

    def __repr__(self) -> str:
        cases = self.counts.total()
        tally = ", ".join(f"{count:,} {standing}" for standing, count in sorted(self.counts.items()))
        covered = f"{'all ' * self.is_complete}{cases:,} case{'s' * (cases != 1)} ({self.method}): {tally or 'none'}."
        lines = [f"Interrupted: {self.failure}." if self.failure else "Interrupted."] * self.was_interrupted
        if self.result is not None:
            lines += [f"Counterexample found in {covered}", "", self.claims().rstrip()]
            lines += [f"# {line.strip()}" for line in repr(self.result).split("\n")[1:]]
            lines += [f"# Checked by the {self.result.checked_by}."]
        else:
            lines += [f"No counterexample in {covered} This is not a proof."]
            lines += [f"    {name}: {source}" for name, source in self.searched.items()]
            checkers = " and ".join(f"{n:,} by the {who}" for who, n in sorted(self.checked_by.items(), reverse=True))
            if checkers:
                lines.append(f"Cases checked: {checkers}.")
        if self.counts["vacuous"]:
            lines.append("A vacuous case does not meet the hypotheses, so it is no test of the conjecture.")
        lines += [f"The first undecided case: {case.result.reason}" for case in self.undecided[:1]]
        if self.first_error:
            lines.append(f"The first meaningless case: {self.first_error}")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))
