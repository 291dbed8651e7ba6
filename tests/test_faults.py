"""Statements that once got a wrong verdict. Each claims file's comment says why its verdicts are the right ones.

faults/false has the certificates that release 0.1.0 wrote for those wrong verdicts. faults/misread has certificates
whose verdict is right, but of another statement than the one that the user wrote or was shown.
"""

from dataclasses import replace
from pathlib import Path

import pytest
import sympy
from click.testing import CliRunner
from support import statement, verdict, verdicts

import lpsym as lp
from lpsym.cli import main
from lpsym.judge.certifying import find_argument
from lpsym.judge.decide import Judge
from lpsym.kernel.__main__ import FAILS, examine
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Contradicted, Rejected
from lpsym.kernel.printing import claims_file
from lpsym.results import Result
from lpsym.statements.certificate import Certificate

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


# Why the kernel does not accept each certificate, and why `lpsym verify` does not.
FALSE = {
    "no-such-mean.cauchy_mean": (Beyond, "varies among outcomes that are not listed", "diverges"),
    "one-outcome-two-forms.itself": (Contradicted, "true at the witness", "true at the witness"),
    "one-outcome-two-forms.no_risk": (Rejected, "exceeds the Bayes risk", "exceeds the Bayes risk"),
    "one-outcome-two-forms.reveals": (Rejected, "garbling misses", "garbling misses"),
    "one-outcome-two-forms.unbiased": (Rejected, "estimator is biased", "estimator is biased"),
    "outcomes-dropped.exists": (Rejected, "does not rule out an estimator", "can have the target's contrast"),
    "priors-by-form.never": (Beyond, "gives beta no value", "a distribution stands where"),
    "priors-by-form.textbook": (Beyond, "gives jeffreys no value", "a prior stands where"),
    "priors-by-form.twins": (Beyond, "gives jeffreys no value", "a prior stands where"),
    "setting-applied-twice.halved": (Beyond, "leave different values", "false at an allowed value"),
    "setting-inside-ev.each_side": (Contradicted, "true at the witness", "likelihoods are proportional"),
    "setting-inside-ev.wider": (Contradicted, "false at an allowed value", "false at an allowed value"),
    "two-open-lists.inline": (Beyond, "cannot compare the distributions", "cannot be compared"),
}
# The part of each printed statement that shows what was checked.
MISREAD = {
    "from-python.binomial": "choose(n, 2)",
    "from-python.capture_in_each": "((j) -> j <= k)(k)",
    "from-python.capture_in_parse": "integral(t*t, t, 0, 1)",
    "from-python.dummy": "integral(p_2*p_2, p_2, 0, 1)",
    "from-python.empty_label": "if x != 0 then 1 else 0",
    "from-python.except": "let first(x) = 0",
    "from-python.isscalar": "let f(k) = 0",
    "from-python.match": "let both(x) = 0",
    "from-python.series": "1 0.3 0.7",
    "from-python.strings": "(0, 1): 01, (1,): 1",
    "hidden-names.argument": "let power(p_2) = P(X >= 9)",
    "hidden-names.column.1": "let n = 10",
    "interval-from-a-function.called": "p in tuple(ci(X))",
    "interval-from-a-function.flat": "uniform(tuple(I(1)))",
    "printed-local-as-parameter": "integral(P(X == 1), p_2, 0, 1) == p",
    "raised-point.level": "<= 0*05",
}


def saved(folder, name):
    return Certificate.from_json((FAULTS / folder / f"{name}.json").read_text(encoding="utf-8"))


def lpsym_verify(path):
    found = CliRunner().invoke(main, ["verify", str(path)])
    return found.exit_code, " ".join(found.output.split())


def with_faulty_engine(monkeypatch, certificate):
    """The result when the engine comes up with this certificate."""
    monkeypatch.setattr(Judge, "_decide", lambda _, own: Result(own, certificate.verdict, certificate))
    return Judge().decide(certificate.statement)


def test_each_saved_certificate_is_tested():
    assert {path.stem for path in FAULTS.glob("false/*")} == FALSE.keys()
    assert {path.stem for path in FAULTS.glob("misread/*")} == {*MISREAD, "printed-word-hidden"}


@pytest.mark.parametrize("name", FALSE)
def test_the_kernel_finds_no_argument_for_a_wrong_verdict(name):
    certificate, (error, reason, _) = saved("false", name), FALSE[name]
    with pytest.raises(error, match=reason):
        find_argument(certificate.fields(), certificate.hints)


@pytest.mark.parametrize("name", FALSE)
def test_verify_fails_a_wrong_verdict(name):
    status, output = lpsym_verify(FAULTS / "false" / f"{name}.json")
    assert status == 1
    assert "the certificate does not hold" in output and FALSE[name][2] in output


@pytest.mark.parametrize("name", FALSE)
def test_a_wrong_verdict_that_claims_the_kernel_s_label_fails(name, tmp_path):
    path = tmp_path / "forged.json"
    path.write_text(replace(saved("false", name), version=2, hints=(), argument=()).to_json(), encoding="utf-8")
    status, output = lpsym_verify(path)
    assert status == 1 and "the certificate does not hold" in output
    assert examine(str(path))[0] == FAILS


@pytest.mark.parametrize("name", FALSE)
def test_an_engine_with_the_fault_is_contradicted_or_keeps_its_own_label(name, monkeypatch):
    certificate = saved("false", name)
    found = with_faulty_engine(monkeypatch, certificate)
    if FALSE[name][0] is Contradicted:
        assert found.verdict == "error" and found.reason.startswith("the kernel contradicts the engine")
    else:
        assert (found.verdict, found.checked_by) == (certificate.verdict, "engine")


@pytest.mark.parametrize("name", MISREAD)
def test_what_is_printed_is_the_statement_that_was_checked(name):
    certificate = saved("misread", name)
    status, output = lpsym_verify(FAULTS / "misread" / f"{name}.json")
    assert status == 0 and MISREAD[name] in output
    assert verdict(claims_file(read_claim(certificate.fields()))) == certificate.verdict


@pytest.mark.parametrize(
    "pair", ["ci(X)", "(ci(X); p = 1/2)", "(if X > 0 then ci(1) else ci(2))", "{0: ci(0), 1: ci(1)}[X]"]
)
def test_the_kernel_prints_two_points_as_no_interval(pair):
    model = "parameter p in (0, 1)\nX ~ bernoulli(1/2)\nlet ci(x) = (x - 2, x + 2)\n"
    fields = Certificate(statement(f"{model}claim c: P(p in tuple({pair})) == 0"), "proved").fields()
    [_, [_, membership], _] = fields["claim"]
    membership[2] = membership[2][1]
    assert verdict(claims_file(read_claim(fields))) == "proved"


def test_a_statement_that_hides_a_word_of_its_own_is_not_verified():
    path = FAULTS / "misread" / "printed-word-hidden.json"
    status, output = lpsym_verify(path)
    assert status == 1 and "it would read as another" in output
    assert examine(str(path))[1].startswith("is beyond the kernel: the kernel has no rule for ends")


BINOMIAL = "parameter p in (0, 1)\nconstant n in {4, 10, 12}\nX ~ binomial(n, p)\n"


def _both(x):
    match x:
        case (1, 1):
            return 1
    return 0


def _first(x):
    try:
        return x.index(1) + 1
    except Exception:
        return 0


def _from_python(name):
    p, theta, n = lp.parameter("p", "(0, 1)"), lp.parameter("theta", {0, 1}), lp.constant("n", {-1, 3})
    X, square = lp.iid(lp.bernoulli(p), 2, name="X"), lp.function(lambda k: k**2)

    def with_series():
        from pandas import Series

        rows = {0: Series({"a": 0.1, "b": 0.9}), 1: Series({"b": 0.3, "a": 0.7})}
        return lp.P(lp.table(theta, rows, outcomes=["a", "b"]) == "a", theta=1) == 0.7

    def with_isscalar():
        from numpy import isscalar

        return lp.E(lp.binomial(2, p).map(lambda k: k if isscalar(k) else 0)) == 2 * p

    def squares(k):
        return lp.sum(lp.each(square, lp.integers(1, 5), where=lambda j: j <= k))

    dummy = sympy.Dummy("p")
    claims = {
        "binomial": lambda: lp.exact(sympy.binomial(n.symbol, 2)) == n * (n - 1) / 2,
        "capture_in_each": lambda: lp.function(squares)(2) == 55,
        "capture_in_parse": lambda: lp.function(lambda t: lp.parse("integral(a*t, t, 0, 1)", a=t))(2) == 1,
        "dummy": lambda: lp.exact(sympy.Integral(dummy * p.symbol, (dummy, 0, 1))) == p / 2,
        "empty_label": lambda: lp.E(lp.random({"": p, "a": 1 - p}).map(lambda x: 1 if x else 0)) == 1 - p,
        "except": lambda: lp.E(X.map(_first)) == 0,
        "isscalar": with_isscalar,
        "match": lambda: lp.E(X.map(_both)) == 0,
        "series": with_series,
    }
    return lp.check(claims[name]()).found.statement


# What each misread statement was meant to say. Strings that become one number are refused, and reach no statement.
MEANT = {
    "hidden-names.argument": BINOMIAL + "let power(p0) = P(X >= 9; p = p0, n = 10)\nclaim c: power(1/2) == 11/1024",
    "hidden-names.column.1": BINOMIAL + "claim c: E(X; p = 1/2, n = 4) == 2",
    "interval-from-a-function.called": BINOMIAL + "let ci(x) = [x/n - 1, x/n + 1]\nclaim c: P(p in ci(X); n = 10) == 1",
    "interval-from-a-function.flat": "let I(a) = [0, a]\nU ~ uniform(I(1))\nclaim c: E(U^2) == 1/3",
    "raised-point.level": BINOMIAL + "claim c: P(X >= 9; n = 12) <= 0.05 where p <= 0.5",
}
WITH_AN_INTEGRAL = {"from-python.capture_in_parse", "from-python.dummy", "interval-from-a-function.flat"}


@pytest.mark.parametrize("name", sorted(MISREAD.keys() - {"from-python.strings", "printed-local-as-parameter"}))
def test_the_released_verdict_is_not_certified_for_the_statement_that_was_meant(name, monkeypatch):
    released = saved("misread", name)
    meant = statement(MEANT[name]) if name in MEANT else _from_python(name.removeprefix("from-python."))
    assert {Judge().propose(meant).verdict, released.verdict} == {"proved", "refuted"}
    values = {term.text: value for term, value in released.witness}
    witness = tuple((term, values[term.text]) for term in meant.term.reads if released.witness)
    found = with_faulty_engine(monkeypatch, replace(released, statement=meant, witness=witness))
    if name in WITH_AN_INTEGRAL:
        assert found.checked_by == "engine"
    else:
        assert found.verdict == "error" and found.reason.startswith("the kernel contradicts the engine")
