"""A claims file as pytest sees it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import pytest

from lpsym.document import Case, Claim, Document, Fault, Finding
from lpsym.judge.files import check_documents
from lpsym.language import read_file
from lpsym.render.details import Details

_WIDTH = 200


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        self.document = read_file(self.path)
        for claim in self.document.claims:
            for case in claim.cases:
                yield Verdict.from_parent(self, name=case.name, claim=claim, case=case)
        if not self.document.claims:
            raise self.CollectError("\n".join(map(str, self.checked[1])))

    @cached_property
    def checked(self) -> tuple[dict[int, Finding], list[Fault]]:
        """The findings of the selected tests, by the identity of their cases, and the faults outside the claims."""
        chosen = {id(item.case) for item in self.session.items if isinstance(item, Verdict)}
        items = [
            replace(item, cases=tuple(case for case in item.cases if id(case) in chosen))
            if isinstance(item, Claim)
            else item
            for item in self.document.items
        ]
        timeout = float(self.config.getini("claims_timeout"))
        events: list[Document | Finding | Fault] = list(
            check_documents([replace(self.document, items=items)], timeout=timeout, values=False)
        )
        findings = {id(event.case): event for event in events if isinstance(event, Finding)}
        return findings, [event for event in events if isinstance(event, Fault)]


class Verdict(pytest.Item):
    """It passes if the verdict is the one that the file expects, and the rest of the file has no fault."""

    parent: ClaimsFile

    def __init__(self, *, claim: Claim, case: Case, **options: Any) -> None:
        super().__init__(**options)
        self.claim, self.case = claim, case

    def runtest(self) -> None:
        findings, faults = self.parent.checked
        finding = findings[id(self.case)]
        lines = list(map(str, faults))
        if isinstance(finding.result, Fault):
            lines.append(str(finding.result))
        elif not finding.ok:
            lines.append(f"{self.case.place}: {finding.verdict}, where {self.claim.expected} was expected")
            lines += [self.claim.source, *Details(_WIDTH).lines(finding, finding.result)]
        if lines:
            pytest.fail("\n".join(lines).replace("--timeout", "claims_timeout"), pytrace=False)

    def reportinfo(self) -> tuple[str, int, str]:
        return self.case.place.file, self.case.place.line - 1, f"{self.claim.keyword} {self.name}"
