"""Named assumptions."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.judge.decide import Judge
from tests.support import forged, rejection, result, statement, verdict

STEIN = """
parameter theta in reals
X ~ normal(theta, 1)
let g(x) = -x/(1 + x^2)
let slope(x) = (x^2 - 1)/(1 + x^2)^2
cite stein "Stein (1981)": E((X - theta)*g(X)) == E(slope(X))
"""
ARCTAN = 'cite arctan "calculus": integral(1/(1 + t^2), t, 0, 1) == pi/4\n'
FOUR = "claim c: integral(4/(1 + s^2), s, 0, 1) == pi"
# The integral is near sqrt(m), but the checker can neither work it out nor enclose it.
OPAQUE = """
parameter m in (0, 9]
let root = integral(3*sqrt(m)*Phi_inverse(t^2)^2, t, 1/4, 1/2)
"""


def test_steins_lemma_gives_an_unbiased_estimate_of_risk():
    found = result(f"{STEIN}claim c: E((X + g(X) - theta)^2) == E(1 + 2*slope(X) + g(X)^2) using stein")
    assert found.verdict == "proved"
    assert any("stein" in each.sentence and "not proved" in each.sentence for each in found.explanations)


def test_a_citation_applies_at_values_that_the_claim_sets():
    claim = "E((X - 1)*g(X); theta = 1) == E(slope(X); theta = 1)"
    assert verdict(f"{STEIN}claim c: {claim} using stein") == "proved"


def test_a_citation_does_not_apply_at_values_that_are_assumed_away():
    text = f'{OPAQUE}assume m <= 1\ncite jensen "Jensen": root <= 2\nclaim c: (root; m = VALUE) <= 2 using jensen'
    assert verdict(text.replace("VALUE", "1")) == "proved"
    assert verdict(text.replace("VALUE", "9")) == "undecided"


def test_a_citation_about_the_whole_space_says_nothing_of_a_part():
    text = f'{OPAQUE}cite high "Jensen": sup(root) >= 2\nclaim c: sup(root) >= 2'
    assert verdict(f"{text} using high") == "proved"
    assert verdict(f"{text} where m <= 1 using high") == "undecided"


def test_a_citation_reaches_no_other_claim():
    judge = Judge()
    verdicts = [judge.decide(statement(ARCTAN + FOUR + clause)).verdict for clause in ("", " using arctan", "")]
    assert verdicts == ["undecided", "proved", "undecided"]


def test_a_certificate_fails_without_its_citation():
    data = json.loads(result(f"{ARCTAN}{FOUR} using arctan").certificate.to_json())
    assert "cannot prove them equal" in rejection(data | {"citations": []})


@pytest.mark.parametrize(
    "citation",
    ["1 == 2", "theta^2 > 0", "E((X - theta)*g(X)) == -E(slope(X))", "abs(theta - 1/7) > 1e-30"],
)
def test_a_citation_that_can_be_refuted_is_an_error(citation):
    text = f'{STEIN}cite wrong "nobody": {citation}\nclaim c: 1 == 1 using wrong'
    found = result(text)
    assert found.verdict == "error" and "the citation wrong is false" in found.reason
    assert rejection(forged(text)).startswith("the citation wrong is false")


def test_a_refutation_never_rests_on_a_citation():
    text = f'{OPAQUE}cite jensen "Jensen": root <= sqrt(m + 1)\n'
    assert verdict(f"{text}claim c: root > 4 using jensen") == "undecided"
    assert verdict(f"{text}claim c: root <= 4 and m < 5 using jensen") == "undecided"
    assert verdict(f"{ARCTAN}claim c: integral(4/(1 + s^2), s, 0, 1) == 3 using arctan") == "refuted"


def test_a_quantity_that_no_citation_names_does_not_cancel():
    text = f'{OPAQUE}cite jensen "Jensen": root <= 4\nlet other = integral(Phi_inverse(t^2), t, 1/4, 1/2)\n'
    assert verdict(f"{text}claim c: root + other - other <= 4 using jensen") == "undecided"


def test_citations_combine():
    text = f"{OPAQUE}let logs = integral(m*Phi_inverse(t^2), t, 1/4, 1/2)\n"
    text += 'cite one "a": root <= 4\ncite two "b": logs < root\n'
    assert verdict(f"{text}claim c: logs < 4 using one, two") == "proved"
    assert verdict(f"{text}claim c: logs < 4 using two") == "undecided"


RELATIONS = {"==": int.__eq__, "!=": int.__ne__, "<": int.__lt__, "<=": int.__le__, ">": int.__gt__, ">=": int.__ge__}
relations = st.sampled_from(sorted(RELATIONS))


@settings(max_examples=50)
@given(relations, relations, st.sampled_from([-2, -1, 1, 2]), st.integers(-2, 2))
def test_what_is_proved_holds_for_every_value_that_the_citation_allows(cited, claimed, multiple, bound):
    # In quarters, so that values fall on, between and beyond all the break points.
    allowed = [x for x in range(-20, 21) if RELATIONS[cited](x, 4)]
    follows = all(RELATIONS[claimed](multiple * x, 4 * bound) for x in allowed)
    text = f'{OPAQUE}cite fact "x": root {cited} 1\nclaim c: ({multiple})*root {claimed} {bound} using fact'
    found = verdict(text)
    assert found == ("proved" if follows else "undecided") or (cited == "!=" and found == "undecided")
