"""Real certificates with random damage. `python tests/certificates/test_fuzz.py FIRST LAST` tries a range of seeds."""

import copy
import json
import random
import re
import sys
from pathlib import Path

from lpsym.engine.checker import verify
from lpsym.judge.decide import Judge
from lpsym.language import read_text
from lpsym.language.writer import established
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError
from lpsym.statements.vocabulary import FORMS

SOUND = [json.loads(path.read_text()) for path in sorted((Path(__file__).parent / "v1").glob("*.json"))]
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


PARTS = [holder[key] for data in SOUND for holder, key in places([data["claim"], data["hints"]])]


def damage(rng, data):
    fields = [data.get(key) for key in ("claim", "model", "witness", "hints", "hints")]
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


def fate(seed, sound=SOUND):
    """Only lpsym's own errors may come out, and neither what verifies nor its printout may be judged otherwise."""
    rng = random.Random(seed)
    data = copy.deepcopy(rng.choice(sound))
    for _ in range(rng.choice([1, 1, 1, 2])):
        damage(rng, data)
    if rng.random() < 0.2:
        data["verdict"] = "refuted" if data.get("verdict") == "proved" else "proved"
    stage = "unreadable"
    try:
        certificate = Certificate.from_json(json.dumps(data))
        stage = "rejected"
        verify(certificate)
        printed = "\n".join(established(certificate))
    except LpsymError as error:
        assert error.message
        return stage
    [claim] = read_text(printed).claims
    # A refutation is checked at its witness, so the statement may be faulty elsewhere.
    faulty = ["error"] * (certificate.verdict == "refuted")
    for statement in (certificate.statement, claim.cases[0].statement):
        assert Judge(values=False).decide(statement).verdict in (certificate.verdict, *faulty)
    return "holds"


def test_a_damaged_certificate_gets_a_clean_answer():
    # Damage to these can make a statement that takes long to settle.
    quick = [data for data in SOUND if not re.search("squares|poisson|normal|supermartingale", json.dumps(data))]
    assert {fate(seed, quick) for seed in range(500)} == {"unreadable", "rejected", "holds"}


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        print(seed, fate(seed))
