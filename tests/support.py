"""Short ways for tests to state a claim in the language and see what becomes of it."""

import json
import math
from textwrap import dedent

import pytest

from lpsym.document import Fault
from lpsym.engine.checker import verify
from lpsym.judge.certifying import verified
from lpsym.judge.decide import Judge
from lpsym.language import read_text
from lpsym.language.writer import established
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Rejected


def _cases(text):
    document = read_text(dedent(text))
    faults = [item for item in document.items if isinstance(item, Fault)]
    cases = [(claim, case) for claim in document.claims for case in claim.cases]
    faults += [case.statement for _, case in cases if isinstance(case.statement, Fault)]
    assert cases and not faults, [str(fault) for fault in faults]
    return cases


def _judged(judge, claim, case):
    found = (judge.show if claim.keyword == "show" else judge.decide)(case.statement)
    if found.certificate:
        replay(found.certificate)
    return found


def replay(certificate):
    """From JSON, by whoever checked it. Its statement must read back."""
    saved = Certificate.from_json(certificate.to_json())
    verify(saved) if saved.argument is None and not saved.statement.is_general else verified(saved, math.inf)
    established(saved)


def engine_result(text):
    """Of the last claim, before the kernel sees it. Its certificate has the engine's hints."""
    found = Judge().propose(statement(text))
    if found.certificate:
        replay(found.certificate)
    return found


def statement(text):
    return _cases(text)[-1][1].statement


def result(text):
    """Of the last claim. Its certificate, if it has one, is replayed from JSON, and must read back."""
    return _judged(Judge(), *_cases(text)[-1])


def verdict(text):
    return result(text).verdict


def verdicts(text):
    """Of every claim, by its name."""
    judge = Judge()
    return {case.name: _judged(judge, claim, case).verdict for claim, case in _cases(text)}


def shown(text):
    found = result(text)
    assert found.verdict == "shown", found.reason
    return str(found.value)


def as_expected(text):
    """Every claim is proved and every refutation refuted, with certificates that replay."""
    judge = Judge()
    for claim, case in _cases(text):
        found = _judged(judge, claim, case)
        assert found.verdict == claim.expected, (case.name, found.reason, found.witness)


def forged(text, **fields):
    """A certificate, as JSON data, that calls the last claim proved. `fields` replace its own."""
    return json.loads(Certificate(statement(text), "proved").to_json()) | fields


def rejection(data):
    """Why the checker rejects a certificate that is given as JSON data."""
    with pytest.raises(Rejected) as caught:
        verify(Certificate.from_json(json.dumps(data)))
    return caught.value.message
