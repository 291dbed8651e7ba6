"""Files that once got a wrong verdict. Each one's comment says why its verdicts are the right ones."""

from pathlib import Path

import pytest
from support import verdicts

FAULTS = Path(__file__).parent / "faults"
VERDICTS = {
    "no-such-mean": {"cauchy_mean": "error"},
    "one-outcome-two-forms": {
        "same_law": "proved",
        "reveals": "refuted",
        "unbiased": "refuted",
        "no_risk": "refuted",
        "itself": "proved",
    },
    "outcomes-dropped": {"witness": "proved", "exists": "proved"},
    "priors-by-form": {"textbook": "error", "twins": "error", "never": "error"},
    "setting-applied-twice": {"plain": "refuted", "halved": "refuted"},
    "setting-inside-ev": {"whole": "proved", "each_side": "proved", "wider_whole": "refuted", "wider": "refuted"},
    "two-open-lists": {"inline": "undecided", "named": "undecided", "filled": "refuted"},
}


@pytest.mark.parametrize("name", VERDICTS)
def test_each_claim_gets_its_verdict(name):
    assert verdicts((FAULTS / f"{name}.claims").read_text(encoding="utf-8")) == VERDICTS[name]
