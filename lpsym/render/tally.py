"""What a run comes to: a sentence and an exit status."""

from collections import Counter
from typing import Literal

from lpsym.document import Document, Fault, Finding

Standing = Literal["expected", "opposite", "undecided", "error"]


def standing(finding: Finding) -> Standing:
    if finding.verdict in ("undecided", "error"):
        return "error" if finding.verdict == "error" else "undecided"
    return "expected" if finding.ok else "opposite"


class Tally:
    def __init__(self) -> None:
        self._standings: Counter[Standing] = Counter()
        self._expected: Counter[str] = Counter()

    def add(self, event: Document | Finding | Fault) -> None:
        if isinstance(event, Fault):
            self._standings["error"] += 1
        elif isinstance(event, Finding):
            self._standings[standing(event)] += 1
            self._expected[event.verdict] += event.ok

    @property
    def worst(self) -> Standing:
        order: tuple[Standing, ...] = ("error", "opposite", "undecided")
        return next((each for each in order if self._standings[each]), "expected")

    @property
    def exit_status(self) -> int:
        return {"expected": 0, "opposite": 1, "error": 2, "undecided": 3}[self.worst]

    def __str__(self) -> str:
        counts, errors = self._standings, self._standings["error"]
        verdicts = [f"{n} {verdict}" for verdict in ("proved", "refuted", "shown") if (n := self._expected[verdict])]
        parts = [
            (errors, "error" + ("s" if errors != 1 else "")),
            (counts["opposite"], "against expectation"),
            (counts["undecided"], "undecided"),
            (counts["expected"], f"as expected ({', '.join(verdicts)})"),
        ]
        return ", ".join(f"{count} {what}" for count, what in parts if count) + "."
