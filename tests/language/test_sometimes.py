"""`sometimes(C)` is short for `not always(not C)`."""

import re

import pytest
from support import as_expected, result, statement

import lpsym as lp
from lpsym.language import writer
from lpsym.render.mathematics import latex_of

COIN = "parameter p in [0, 1]\nconstant n in {1..3}\nX ~ binomial(n, p)\n"


def test_it_asks_for_one_allowed_value():
    as_expected(
        COIN + "claim a: sometimes(Var(X) == n/4)\nrefute b: sometimes(Var(X) == n/4) where p < 1/2\n"
        "refute c: sometimes(Var(X) > 1/2)\nclaim d: sometimes(Var(X) > 1/2; n = 3)\n"
        "claim e: sometimes(X == n) and not sometimes(X > n)\nclaim f: n == 3 where sometimes(Var(X) > 1/2)\n"
        "refute g: sometimes(p < 1/2 and p > 1/2)"
    )


def test_a_file_and_python_build_one_term():
    p = lp.parameter("p", "[0, 1]")
    condition = (p < 0) | (p > "1/2")
    assert lp.sometimes(condition).term is (~lp.always(~condition)).term is lp.parse("sometimes(c)", c=condition).term
    assert lp.check(lp.sometimes(condition)).verdict == "proved"
    with pytest.raises(lp.InvalidInput, match=r"write sometimes\(condition\)"):
        lp.parse("sometimes(p > 0, p < 1)")


def test_it_is_printed_as_it_reads():
    term = statement(COIN + "claim c: not sometimes(X > n) or not always(not p > 0)").term
    assert str(term) == "not sometimes(X > n) or sometimes(p > 0)"
    assert re.sub(r"\\[a-z]*|[{}]", " ", latex_of(term)).split() == (
        [
            "not",
            "(X",
            ">",
            "n",
            "with",
            "positive",
            "probability",
            "at",
            "some",
            "parameter",
            "value",
            ")",
            "or",
            "p",
            ">",
            "0",
            "at",
            "some",
            "parameter",
            "value",
        ]
    )


@pytest.mark.parametrize(
    "text",
    [
        "let sometimes(x) = x + 1\nclaim c: sometimes(1) == 2 and not always(not p > 0)",
        "claim c: all(not always(not p > sometimes) for sometimes in {0, 1/2})",
    ],
)
def test_ones_own_name_keeps_its_meaning(text):
    found = result(COIN + text)
    assert found.verdict == "proved"
    assert "sometimes_2" in "\n".join(writer.established(found.certificate))
