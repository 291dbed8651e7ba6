"""Results, SymPy values, tables, display and plots."""

import json
import math
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from matplotlib.figure import Figure

import lpsym as lp
from lpsym.sandbox import strategies

p, theta = lp.parameter("p", "(0, 1)"), lp.parameter("theta", {0, 1})
X = lp.binomial(4, p)


def test_nine_heads(tmp_path):
    X, Y = lp.binomial(12, p), lp.negative_binomial(3, 1 - p)
    assert lp.value(lp.P(X >= 9)).subs("p", "1/2") == lp.value(lp.P(X >= 9, p="1/2")) == Fraction(299, 4096)
    result = lp.check(lp.Ev(X, 9) == lp.Ev(Y, 9), by="conditionality")
    assert (result.verdict, result.witness, result.principles) == ("proved", {}, ("conditionality",))
    assert "Binomial" in result.latex()
    result.save(tmp_path / "nine-heads.json")
    assert lp.verify(tmp_path / "nine-heads.json").endswith("Ev(X1, 9) == Ev(X2, 9) by conditionality")


def test_a_refutation_has_its_witness_sides_and_file(tmp_path):
    result = lp.check(lp.Var(X) < 1)
    assert not result
    assert (result.witness, result.sides) == ({"p": Fraction(1, 2)}, (1, 1))
    assert result.found.value is None and sympy.expand(result.value) == 4 * p.symbol - 4 * p.symbol**2
    result.save(tmp_path / "slip.claims")
    assert lp.load(tmp_path / "slip.claims").check().verdicts == ["refuted"]


def test_a_certificate_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(lp.InvalidInput, match=r"a\.json:1:1: this file cannot be read"):
        lp.verify(tmp_path / "a.json")
    (tmp_path / "a.json").write_text(lp.check(lp.Var(X) <= 1).certificate.to_json(), encoding="utf-16")
    with pytest.raises(lp.InvalidInput, match="save it as UTF-8"):
        lp.verify(tmp_path / "a.json")


def test_an_altered_certificate_is_rejected(tmp_path):
    data = json.loads(lp.check(lp.Var(X) <= 1).certificate.to_json())
    data["claim"][-1] = "1/2"
    (tmp_path / "altered.json").write_text(json.dumps(data))
    with pytest.raises(lp.Rejected, match="the sign of a function of p is not established"):
        lp.verify(tmp_path / "altered.json")


def test_assumptions_make_a_distribution_valid_and_a_where_does_not():
    mean = lp.E(lp.bernoulli(2 * p)) == 2 * p
    assert lp.check(mean, assume=p <= "1/2")
    with pytest.raises(lp.InvalidInput, match="above 1"):
        lp.check(mean, where=p <= "1/2")


def test_a_result_names_what_it_takes_on_trust():
    bound = lp.cite("bound", "Any textbook", lp.Var(X) <= 1)
    result = lp.check(lp.Var(X) <= 1, using=bound)
    assert result.citations == ("bound",) and repr(result).startswith("proved (kernel), assuming bound")


def test_a_time_limit_leaves_a_claim_undecided(tmp_path):
    assert lp.check(lp.E(X) == 4 * p, timeout=30).value == 4 * p.symbol
    endless = lp.sum(lp.each(lambda i: lp.each(lambda j: i * j % 7, range(10**6)), range(10**6)))
    result = lp.check(endless > 0, timeout=0.05)
    assert result.verdict == "undecided" and "timeout=" in result.reason
    with pytest.raises(lp.Undecided, match="neither true nor false"):
        bool(result)
    with pytest.raises(lp.InvalidInput, match="only a proof or a refutation"):
        result.save(tmp_path / "nothing.json")


def test_each_row_of_a_printed_table_gets_a_verdict():
    n = lp.constant("n", range(1, 41))
    Z = lp.binomial(n, p)
    frame = pd.DataFrame({"n": [12, 10], "k": [9, 8], "tail": [".073", ".0548"], "source": ["a", "b"]})

    def printed(k, tail):
        return lp.P(Z >= k, p="1/2").rounds_to(tail)

    results = lp.check_rows(printed, frame)
    assert results.verdicts == ["proved", "refuted"] and not results
    with pytest.raises(lp.InvalidInput, match="row 1: the column 'N' is not used: did you mean n"):
        lp.check_rows(printed, frame.rename(columns={"n": "N"}))


@pytest.mark.parametrize(
    "expression",
    [lp.P(X >= 2) / (1 + p), abs(p - "1/3"), lp.sqrt(2) + lp.pi, lp.exp(-p) * lp.log(3), lp.Phi(1), lp.exp(1),
     lp.root(lambda t: t**5 - 4 * t + 1, 0, 1), lp.sup(p * (1 - p**4) - p**2), lp.exact((1, "a", (p, 2))),
     lp.floor(9 * p), lp.E(lp.binomial(lp.constant("n", range(200)), "1/2"))],
    ids=repr,
)  # fmt: skip
def test_a_value_goes_to_sympy_and_comes_back(expression):
    assert lp.check(expression == lp.value(expression)).verdict == "proved"


def test_long_values_do_not_pass_through_text():
    assert lp.value(lp.exact(10**6000 + 1) / 3) == sympy.Rational(10**6000 + 1, 3)
    tail = lp.P(lp.binomial(2000, p) >= 1000)
    assert lp.check(tail == lp.value(tail))


def test_a_label_is_never_run_as_code():
    code = lp.label("1/0")
    value = lp.value(lp.if_else(theta == 0, (code, 1), (code, 2)))
    assert value.args[0].expr[0] == sympy.Symbol("1/0")


def test_an_undeclared_symbol_is_refused():
    with pytest.raises(lp.InvalidInput, match="the symbol nowhere is not declared"):
        lp.exact(sympy.Symbol("nowhere") + 1)


@pytest.mark.parametrize(
    "table",
    [
        lambda: lp.table(theta, {1: [0.5, 0.5], 0: [0.9, 0.1]}),
        lambda: lp.table(theta, {0: {1: 0.9, 2: 0.1}, 1: {2: 0.5, 1: 0.5}}),
        lambda: lp.table(theta, np.array([[0.9, 0.1], [0.5, 0.5]], dtype=np.float32)),
        lambda: lp.table(theta, np.array([[9, 1], [1, 1]]), denominator=[10, 2]),
        lambda: lp.table(theta, pd.DataFrame({"theta": [1, 0], 1: [0.5, 0.9], 2: [0.5, 0.1]})),
    ],
)
def test_a_table_in_any_form(table):
    assert lp.to_frame(table()).to_numpy().tolist() == [[Fraction(9, 10), Fraction(1, 10)], [Fraction(1, 2)] * 2]


@pytest.mark.parametrize(
    ("table", "fix"),
    [
        (lambda: lp.table(p, [[1]]), "finitely many values"),
        (lambda: lp.table(theta, [[1], [1], [1]]), "there are 3 rows, but theta has 2 values"),
        (lambda: lp.table(theta, [[1, 0], [1]]), "has 1 cells for 2 outcomes"),
        (lambda: lp.table(theta, [[1, 0], [1, 0]], outcomes="aa"), "is repeated"),
        (lambda: lp.table(theta, np.ones((2, 3)) / 3), 'write "1/3"'),
        (lambda: lp.table(lp.parameter("h", {"null", "alternative"}), [[1], [1]]), "say which row is for which"),
        (lambda: lp.value(lp.E(lp.table(theta, [[0.5, 0.49], [1, 0]]))), "sums to .99"),
    ],
)
def test_a_faulty_table_names_its_fix(table, fix):
    with pytest.raises(lp.InvalidInput, match=re.escape(fix)):
        table()


@pytest.mark.parametrize("as_floats", [False, True])
def test_a_long_table_is_packed_and_keeps_its_cells(as_floats):
    counts = np.random.default_rng(0).multinomial(10_000, np.ones(3000) / 3000, size=2)
    Z = lp.table(theta, counts / 10_000) if as_floats else lp.table(theta, counts, denominator=counts.sum(axis=1))
    assert Z.distribution.term.args[-1].op == "packed_row"
    assert repr(Z) == "<a table with 2 rows for theta, and the outcomes {1..3000}>"
    assert lp.value(lp.E(Z, theta=1)) == Fraction(int(counts[1] @ np.arange(1, 3001)), 10_000)


@given(strategies.experiments(parameter_values=3))
def test_a_table_goes_to_a_frame_and_back(X):
    frame = lp.to_frame(X)
    assert frame.to_numpy().tolist() == X.rows
    assert lp.to_frame(lp.table(X.parameter, frame)).equals(frame)


def test_statistics_as_a_frame():
    assert lp.to_frame(X, even=X % 2 == 0, d=X / 4).loc[2].tolist() == [True, Fraction(1, 2)]


def test_a_notebook_gets_tables_and_mathematics():
    table = lp.table(theta, [["1/3", "2/3"], [1, 0]], outcomes=["<b>", "$"])._repr_mimebundle_()["text/latex"]
    assert r"\begin{array}{c|cc}" in table and r"\frac{1}{3}" in table and table.count("$") - table.count(r"\$") == 2
    assert "Binomial" in X._repr_mimebundle_()["text/latex"]
    assert "Refuted" in lp.check(lp.Var(X) < 1)._repr_mimebundle_()["text/markdown"]


def test_a_plot_has_the_values_of_its_curves():
    axes = lp.plot(lp.Var(X), 1, labels=["variance", "bound"], axes=Figure().subplots())
    points = [(x, y) for x, y in axes.lines[0].get_xydata() if not math.isnan(x)]
    assert len(points) > 100 and all(math.isclose(y, 4 * x * (1 - x), abs_tol=1e-9) for x, y in points)
    assert (axes.get_xlabel(), list(axes.lines[1].get_ydata())) == ("p", [1, 1])
    assert len(lp.plot_likelihoods(X, axes=Figure().subplots()).lines) == 5
