"""The one door between provers and the checker: hints come in as plain data, and each is tested."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from lpsym.statements.errors import Rejected, Undecided

T = TypeVar("T")
Hint: TypeAlias = dict[str, object]
Advisor: TypeAlias = Callable[[str, object], Iterable[Hint]]
"""Given a rule's name and its problem, offers hints. It is a prover, or the hints of a certificate."""


@dataclass(frozen=True, eq=False)
class RuleNote:
    """Something that a rule established. `sentence` has a {name} for each fact that it mentions."""

    kind: str
    sentence: str
    facts: dict[str, object] = field(default_factory=dict)
    witness: tuple[str, ...] = ()
    """The facts that show where a notion fails."""
    case: object = None
    """The scope in which it was established."""


class NoHint(Rejected):
    """Why the hints failed matters for a certificate. For a claims file, only what is missing does."""

    def __init__(self, missing: str, failure: Undecided) -> None:
        super().__init__(f"{missing} (a hint was rejected: {failure})")
        self.missing = missing


class Advice:
    def __init__(self, advisor: Advisor) -> None:
        self.advisor = advisor
        self.record: list[Hint | RuleNote] = []
        """The hints that passed and the findings, in order."""
        self.pulse: Callable[[], None] = lambda: None
        """Called at each cut and in long searches, so that whoever asked can abandon an evaluation by raising."""
        self.statement: object = None
        """The one that is being judged."""
        self.most_states: float | None = None
        """Where the kernel could merge paths instead: how many states a recursion on their features may need."""
        self.calculator: object = None
        """The kernel, if it has done sums for a statement."""

    def consult(self, rule: str, problem: object, check: Callable[[Hint], T], otherwise: str) -> T:
        """What `check` makes of the first hint that it does not reject. `otherwise` says what is missing."""
        failure: Undecided | None = None
        for hint in self.advisor(rule, problem):
            mark = len(self.record)
            try:
                result = check(hint)
            except Undecided as error:
                del self.record[mark:]
                failure = failure or error
            else:
                self.record.append({**hint, "rule": rule})
                return result
        raise NoHint(otherwise, failure) if failure else Undecided(otherwise)

    def note(
        self, kind: str, sentence: str, witness: tuple[str, ...] = (), case: object = None, /, **facts: object
    ) -> None:
        self.record.append(RuleNote(kind, sentence, facts, witness, case))
