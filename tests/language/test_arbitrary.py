"""The declarations of arbitrary objects, and the words that came with them."""

import re

import pytest
from support import as_expected, statement

from lpsym.document import Fault
from lpsym.language import read_text
from lpsym.language.same_statement import are_alike
from lpsym.language.writer import Entry, claims_file
from lpsym.statements.statement import declaration_text

MODEL = "parameter theta in reals\nconstant c in (0, oo)\nX ~ arbitrary\nstatistic d, T of X\n"


def declared(text):
    return {item.term.text: item.term for item in read_text(text).declarations}


def first_fault(text):
    document = read_text(MODEL + text)
    items = [*document.items, *(case.statement for claim in document.claims for case in claim.cases)]
    return next(item for item in items if isinstance(item, Fault))


def test_an_experiment_reads_the_parameters_above_it():
    names = declared("A ~ arbitrary\nparameter p, q in (0, 1)\nconstant c in reals\nB ~ arbitrary\nC ~ arbitrary(q)")
    assert [sorted(x.text for x in names[name].args[0].reads) for name in "ABC"] == [[], ["p", "q"], ["q"]]


def test_two_lines_are_two_experiments_and_one_line_is_one():
    names = declared("A ~ arbitrary\nB ~ arbitrary\nC, D ~ arbitrary")
    assert len({names[name].args[0] for name in "ABCD"}) == 3
    assert names["C"].args[0] is names["D"].args[0]


def test_an_outcome_is_a_constant():
    x = declared(MODEL + "outcome x of X")["x"]
    assert (x.op, x.reads, x.bound, x.randoms) == ("constant", {x}, set(), set())


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("function g(x)", "function g(x)"),
        ("function g(x) increasing", "function g(x) increasing in x"),
        ("function g(x, y) in (0, c] strictly convex in y", "function g(x, y) in (0, c] strictly convex in y"),
        ("function g(x, y) concave in x and decreasing in y", "function g(x, y) concave in x decreasing in y"),
        ("function g(x) convex, increasing in x in [0, oo)", "function g(x) in [0, oo) convex in x increasing in x"),
        ("function f(u), g(theta) in {0, 1}", "function g(theta) in {0, 1}"),
        ("statistic g of X in (0, 1)", "statistic g of X in (0, 1)"),
        ("statistic g of d, T", "statistic g of (d, T)"),
        ("outcome g of d + T", "outcome g of d + T"),
    ],
)
def test_a_declaration_is_printed_as_it_reads(typed, printed):
    assert declaration_text(declared(MODEL + typed)["g"]) == printed
    assert declaration_text(declared(MODEL + printed)["g"]) == printed


@pytest.mark.parametrize(
    "text",
    [
        "parameter later in reals\nclaim it: E(E(d | T)) <= later",
        "U, V, W ~ arbitrary()\nclaim it: E(V*W) >= 0",
        "claim it: E(Cov(d, X | T, d)) == Cov(d, T | X > 0; theta = 0) where always(P(X > 0) > 0)",
        "function E2(a) convex\nderive it:\n  E(E2(d))\n  >= E2(E(d)) by jensen, linearity",
    ],
)
def test_a_statement_reads_back(text):
    written = claims_file([Entry("it", statement(MODEL + text))])
    assert claims_file([Entry("it", again := statement(written))]) == written
    assert are_alike(again, statement(written)) and str(again.term) == str(statement(MODEL + text).term)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("function g", r"a function names its arguments: write function g\(x\)"),
        ("function g(x) = x^2", r"to define this one, write let g\(...\) = "),
        ("function g(x, x)", "arguments must be distinct"),
        ("function g(x) smooth", "cannot be declared `smooth`: write convex, concave"),
        ("function g(x, y) convex", "say in which argument, as in `convex in x`"),
        ("function g(x) convex in y", "y is not an argument"),
        ("function g(x) convex in [0, 1]", "The set of its values goes before `convex`"),
        ("function g(x) in [0, theta]", "g is known, so its domain cannot be random or involve a parameter"),
        ("function d(x)", "d is declared on line 4 already"),
        ("statistic S", "say of which variable, as in statistic S of X"),
        ("statistic S = X + 1", "to define this one, write let S = "),
        ("statistic S of c", "c is not random"),
        ("statistic S of X - theta", "involves the parameter theta, so it cannot be observed"),
        ("statistic S of X in 3", "a domain is an interval"),
        ("outcome x of Y", "there is no Y"),
        ("S ~ iid(arbitrary, 2)", "needs a line of its own: declare D ~ arbitrary"),
        ("S ~ arbitrary(c)", "lists the parameters that it depends on"),
        ("claim it: Cov(d) == 0", "expected a comma and a second variable"),
        ("claim it: E(E(d | T, X > 0)) == 0", "statistics with commas, or conditions with `and`, but not both"),
        ("derive it:\n  E(d)\n  = E(E(d | T)) by towers", "there is no reason towers: did you mean tower"),
        ("assume theta < sup(E(d))", r"also leaves theta free: write always\(...\) around it"),
    ],
)
def test_a_mistake_is_named(text, message):
    fault = first_fault(text)
    assert re.search(message, fault.message) and fault.place.line >= 5


def test_a_file_may_use_the_new_words_as_its_own_names():
    as_expected("""
        let arbitrary = {0: 1/2, 1: 1/2}
        function ~ arbitrary
        outcome, statistic ~ bernoulli(1/3)
        let Cov(x) = 2*x
        let always = 3
        let of = 1
        claim own: E(function + outcome + statistic) + Cov(always) + of == 1/2 + 2/3 + 7
    """)


def test_a_table_of_conditions_is_still_an_event():
    as_expected("""
        X ~ binomial(2, 1/2)
        Heads ~ {true: 1/4, false: 3/4}
        let even = {0: true, 1: false, 2: true}
        claim by_table: P(X == 2 | even[X]) == 1/2
        claim by_variable: P(Heads | Heads) == 1
    """)
