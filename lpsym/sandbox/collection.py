"""A claims file as pytest sees it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from lpsym.document import Case, Claim, Document, Fault, Finding
from lpsym.judge.files import check_documents
from lpsym.language import read_file
from lpsym.processes import Limits
from lpsym.render.details import Details
from lpsym.render.verdicts import labelled

_WIDTH = 200
_HEAD_OF_A_CLAIM = re.compile(r"\w+( derive)?\s+[^\W\d][\w.]*\s*:")


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        """It raises nothing, since an error in collection would stop all of the project's other tests."""
        self.document = document = read_file(self.path)
        is_ours = self.session.isinitpath(self.path) or _is_in_the_language(document)
        for claim in document.claims if is_ours else ():
            for case in claim.cases:
                yield Verdict.from_parent(self, name=case.name, claim=claim, case=case)
        if not (is_ours and document.claims):
            item = NoClaims.from_parent(self, name="file")
            if not is_ours:
                item.add_marker(pytest.mark.skip(reason="it has no claim in lpsym's language"))
            yield item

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
        limits = Limits(self._setting("claims_timeout"), self._setting("claims_memory"))
        is_required = self.config.getini("claims_require_kernel")
        events: list[Document | Finding | Fault] = list(
            check_documents(
                [replace(self.document, items=items)], limits=limits, values=False, require_kernel=is_required
            )
        )
        findings = {id(event.case): event for event in events if isinstance(event, Finding)}
        return findings, [event for event in events if isinstance(event, Fault)]

    def _setting(self, name: str) -> float:
        with suppress(ValueError):
            if (amount := float(self.config.getini(name))) > 0:
                return amount
        pytest.fail(f"set {name} to a number above 0", pytrace=False)


def _is_in_the_language(document: Document) -> bool:
    """Whether the file was meant to give verdicts. Insurers and login tokens have .claims files too."""
    has_faults = any(isinstance(item, Fault) for item in document.items)
    if document.declarations and (document.claims or has_faults):
        return True
    return any(
        _HEAD_OF_A_CLAIM.match(claim.place.source) or any(not isinstance(c.statement, Fault) for c in claim.cases)
        for claim in document.claims
    )


class NoClaims(pytest.Item):
    """The one test of a file that gives no verdict. It fails with the file's faults."""

    parent: ClaimsFile

    def runtest(self) -> None:
        pytest.fail("\n".join(map(str, self.parent.checked[1])), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


class Verdict(pytest.Item):
    """It passes if the verdict is the one that the file expects, and the rest of the file has no fault."""

    parent: ClaimsFile

    def __init__(self, *, claim: Claim, case: Case, **options: Any) -> None:
        super().__init__(**options)
        self.claim, self.case = claim, case

    def runtest(self) -> None:
        findings, faults = self.parent.checked
        finding = findings[id(self.case)]
        if finding.checked_by:
            self.user_properties.append(("lpsym_checked_by", finding.checked_by))
        lines = list(map(str, faults))
        if isinstance(finding.result, Fault):
            lines.append(str(finding.result))
        elif not finding.ok:
            verdict = labelled(finding.verdict, finding.checked_by)
            lines.append(f"{self.case.place}: {verdict}, where {self.claim.expected} was expected")
            lines += [self.claim.source, *Details(_WIDTH).lines(finding, finding.result)]
        if lines:
            pytest.fail(re.sub("--(timeout|memory)", r"claims_\1", "\n".join(lines)), pytrace=False)

    def reportinfo(self) -> tuple[str, int, str]:
        return self.case.place.file, self.case.place.line - 1, f"{self.claim.keyword} {self.name}"
