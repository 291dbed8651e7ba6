"""docs/format.md against the kernel."""

import json
import re
from pathlib import Path

import pytest

from lpsym.engine.arguments.dispatch import FINDERS
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import Beyond
from lpsym.kernel.terms import WORDS
from lpsym.kernel.verdicts import verify

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/format.md").read_text(encoding="utf-8")
EXAMPLES = [json.loads(text) for text in re.findall(r"^```json\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)]
SOURCE = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "lpsym/kernel").rglob("*.py"))


def missing_from(text, words):
    return {word for word in words if not re.search(rf'[`"]{re.escape(word)}[`"(]', text)}


def test_there_is_an_example_of_each_verdict():
    assert [fields["verdict"] for fields in EXAMPLES] == ["proved", "refuted"]


@pytest.mark.parametrize("fields", EXAMPLES, ids=lambda fields: fields["verdict"])
def test_an_example_holds_and_needs_its_step(fields):
    verify(read_claim(fields), read_argument(fields))
    with pytest.raises(Beyond, match="is not established"):
        verify(read_claim(fields), read_argument(fields | {"argument": []}))


def test_each_rule_and_each_key_of_a_hint_is_described():
    keys = set(re.findall(r'(?:hint|region|step)\.get\("(\w+)"', SOURCE)) | set(re.findall(r'"(\w+)" in hint', SOURCE))
    assert len(keys) > 25
    assert not missing_from(PAGE, {*FINDERS, *keys})


def test_each_word_is_described_here_or_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert not missing_from(PAGE + reference, filter(str.isidentifier, WORDS))
