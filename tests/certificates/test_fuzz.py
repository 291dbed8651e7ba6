"""Real certificates with random damage.

`python tests/certificates/test_fuzz.py FIRST LAST` tries a range of seeds on each format.
"""

import copy
import json
import math
import random
import re
import sys
from pathlib import Path

import pytest

from lpsym.judge.certifying import verified
from lpsym.judge.decide import Judge
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.printing import claims_file
from lpsym.kernel.verdicts import verify
from lpsym.language import read_text
from lpsym.language.writer import established
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError, Rejected
from lpsym.statements.vocabulary import FORMS

SOUND = {
    version: [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob(f"v{version}/*.json"))]
    for version in (1, 2)
}
NUMERALS = ["0", "1", "2", "-1", "1/2", "1/3", "7", ".5"]
ODD = [None, True, 0, 1, 2.5, "", "x", "1/0", "right", [], {}, [[]], ["oo"], ["true"], ["entries"], ["label", "a"]]


def places(data):
    """Each container, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def sort_of(data):
    """Damage that keeps this usually gets past the reader."""
    if isinstance(data, str):
        return FORMS[data].counts if data in FORMS else "term" if data[-1:].isdigit() else "text"
    return "term" if isinstance(data, list) and data and isinstance(data[0], str) and data[0] != "random" else "other"


def hints_of(data):
    steps = data.get("argument")
    return (
        [step.get("by") for step in steps if isinstance(step, dict)] if isinstance(steps, list) else [data.get("hints")]
    )


PARTS = [
    holder[key] for own in SOUND.values() for data in own for holder, key in places([data["claim"], *hints_of(data)])
]


def damage(rng, data):
    fields = [*map(data.get, ("claim", "model", "witness", "argument")), *hints_of(data) * 2]
    field = rng.choice([*(field for field in fields if field and isinstance(field, dict | list)), data])
    holder, key = rng.choice(list(places(field)))
    old, kind = holder[key], rng.randrange(10)
    if kind < 7:
        pool = NUMERALS if kind < 2 else [own[k] for own, k in places(data)] if kind < 5 else rng.sample(PARTS, 60)
        holder[key] = copy.deepcopy(rng.choice([part for part in pool if sort_of(part) == sort_of(old)] or [old]))
    elif kind == 7:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice(ODD)) if kind == 8 else [rng.choice(list(FORMS)), old]


def replaced(data, old, new):
    if isinstance(data, dict):
        return {key: replaced(part, old, new) for key, part in data.items()}
    return new if data == old else [replaced(part, old, new) for part in data] if isinstance(data, list) else data


def reword(rng, data):
    """The same change to the statement and to what each step is about, so that the steps are still found."""
    parts = [holder[key] for holder, key in places([data["claim"], data["model"]])]
    old = rng.choice(parts)
    new = rng.choice([part for part in [*NUMERALS, *parts, *rng.sample(PARTS, 20)] if sort_of(part) == sort_of(old)])
    for holder, key in [(data, "claim"), (data, "model"), *((step, "about") for step in data.get("argument") or [])]:
        holder[key] = copy.deepcopy(replaced(holder[key], old, new))


def damaged(rng, sound):
    data = copy.deepcopy(rng.choice(sound))
    if data["version"] == 2 and rng.random() < 0.4:
        reword(rng, data)
    else:
        for _ in range(rng.choice([1, 1, 1, 2])):
            damage(rng, data)
    if rng.random() < 0.2:
        data["verdict"] = "refuted" if data.get("verdict") == "proved" else "proved"
    return data


def holds_in_the_kernel(data):
    """It has a reader and a printer of its own, and only its own errors may come out."""
    try:
        claim, argument = read_claim(data), read_argument(data)
        claims_file(claim)
        verify(claim, argument)
    except KernelError as error:
        assert str(error)
        return False
    return True


def fate(seed, sound):
    """Only lpsym's own errors may come out, and neither what verifies nor its printout may be judged otherwise."""
    data = damaged(random.Random(seed), sound)
    is_confirmed, stage = holds_in_the_kernel(data), "unreadable"
    try:
        certificate = Certificate.from_json(json.dumps(data))
        stage = "rejected"
        if is_confirmed:
            opposite = "refuted" if certificate.verdict == "proved" else "proved"
            assert Judge(values=False).propose(certificate.statement).verdict != opposite
        verified(certificate, math.inf)
        printed = "\n".join(established(certificate))
    except LpsymError as error:
        assert error.message
        return stage
    assert is_confirmed or certificate.argument is None
    [claim] = read_text(printed).claims
    # A refutation is checked at its witness alone, and the kernel reads no citation. So a fault may lie elsewhere.
    may_be_faulty = certificate.verdict == "refuted" or (is_confirmed and bool(certificate.statement.citations))
    allowed = [certificate.verdict, "undecided", *["error"] * may_be_faulty]
    for statement in (certificate.statement, claim.cases[0].statement):
        assert Judge(values=False).propose(statement).verdict in allowed
    return "holds"


@pytest.mark.parametrize("version", SOUND)
def test_a_damaged_certificate_gets_a_clean_answer(version):
    # Damage to these can make a statement that takes long to settle.
    slow = "squares|poisson|normal|supermartingale"
    quick = [data for data in SOUND[version] if version == 2 or not re.search(slow, json.dumps(data))]
    assert {fate(seed, quick) for seed in range(500)} == {"unreadable", "rejected", "holds"}


def test_a_malformed_citation_is_rejected_though_the_kernel_reads_none():
    data = json.loads((Path(__file__).parent / "v2" / "citation.json").read_text()) | {"citations": ["1/2"]}
    with pytest.raises(Rejected, match=r"^only a citation can be cited$"):
        verified(Certificate.from_json(json.dumps(data)), math.inf)


def test_a_malformed_hint_that_is_not_needed_does_no_harm():
    data = json.loads((Path(__file__).parent / "v1" / "squares2.json").read_text())
    data["hints"].insert(0, {"rule": "squares", "terms": [{"weight": "1", "bounds": [], "square": [["1"]]}]})
    assert verified(Certificate.from_json(json.dumps(data)), math.inf).checked_by == "kernel"


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        print(seed, *(fate(seed, sound) for sound in SOUND.values()))
