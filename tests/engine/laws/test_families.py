"""Each family's record agrees with its law."""

import pytest
from support import verdict

from lpsym.engine.families import FAMILIES, density_of, family_of, is_continuous, is_countable, mass_of
from lpsym.language import read_expression
from lpsym.statements.terms import numeral
from lpsym.statements.vocabulary import WORDS

COUNTS = [
    "binomial(5, 1/3)",
    "hypergeometric(9, 4, 5)",
    "geometric(1 - 1/3)",
    "negative_binomial(3, 1/4)",
    "poisson(2)",
]


def test_every_distribution_is_a_family_or_is_built_from_others():
    distributions = {name for name, word in WORDS.items() if word.kind == "distribution"}
    assert distributions - {"arbitrary", "iid", "sequential", "process", "mixture", "given"} == FAMILIES.keys()


@pytest.mark.parametrize("text", COUNTS)
@pytest.mark.parametrize("k", [0, 2, 5])
def test_the_mass_shown_is_the_probability(text, k):
    mass, _ = mass_of(read_expression(text), numeral(k))
    assert verdict(f"X ~ {text}\nclaim shown: P(X == {k}) == {mass}") == "proved"


@pytest.mark.parametrize("text", ["normal(1, 4)", "exponential(3)", "uniform([1, 4])"])
def test_the_density_shown_is_the_density(text):
    density, _ = density_of(read_expression(text), numeral(2))
    assert verdict(f"X ~ {text}\nclaim shown: density(X, 2) == {density}") == "proved"


@pytest.mark.parametrize("text", [*COUNTS, "exponential(3)", "uniform([1, 4])"])
def test_the_support_holds_every_outcome(text):
    law = read_expression(text)
    low, high = family_of(law).support(*law.args)
    assert verdict(f"X ~ {text}\nclaim shown: P(X >= {low} and X <= {high}) == 1") == "proved"


@pytest.mark.parametrize(
    ("text", "kind"), [("uniform({1, 4})", "finite"), ("uniform([1, 4])", "continuous"), ("poisson(1)", "countable")]
)
def test_the_kind(text, kind):
    law = read_expression(text)
    assert (family_of(law).kind, is_countable(law), is_continuous(law)) == (
        kind,
        kind == "countable",
        kind == "continuous",
    )
