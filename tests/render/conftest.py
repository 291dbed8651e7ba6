"""Reports that several tests read. The awkward one has signs that mean something, and things far too long."""

from pathlib import Path

import pytest

from lpsym.judge.reports import chapters_of
from lpsym.language import read_file, read_text
from lpsym.render.report import report

HERE = Path(__file__).parent

SIGNS = r"50% & #1 _a_ {b} ~c ^^5c \\input{other} <script>alert(1)</script> | `d` [e](f) *g*"
SCRIPTS = "Gödel Łukasiewicz Erdős Þór ą θ̂ ≤ ∞ x² ½ Колмогоров 統計学 مرحبا 🎲 ﬁ"
FORMULAS = r"$\input{other}$ $\def\x{}$ $x^2^3$ $\frac{1}$ ${$ $a}$ $a & b$ $^^5cinput$ $\left( x$ $x_$ $5 and $10"
CODES = r"\u{1b}[31m \u{1b}]0;title\u{7} \u{202e} </math></p><img src=x onerror=alert(1)> <!-- ``` \\end{document}"
NAME = "W" * 150
_SUM = " + ".join(f"{n}*p^{n}" for n in range(1, 60))
_PRODUCT = "*".join(f"({n} + p)" for n in range(1, 35))
_COLUMNS = [f"c{n}" for n in range(30)]
_NESTED = "p"
_TOWER = "p"
for _ in range(14):
    _NESTED, _TOWER = f"1/(2 + {_NESTED})", f"1^(1 + {_TOWER})"

AWKWARD = f"""
title "{SIGNS} {SCRIPTS} {NAME}"
note "{SIGNS} {SCRIPTS} {FORMULAS} {"統" * 120} {"m" * 300}"
note "${"x" * 300}$ ${{{"x + " * 80}1}}$ $\\text{{{SCRIPTS} 5% #}}$ $θ ≤ 統$ $x_{{{"i" * 90}}}$"
parameter p in (0, 1)
parameter {NAME}, größe, Колмогоров, θ_hat, a_1_b in {{0, 1}}
X ~ {{"{SIGNS}": p/2, "{SCRIPTS}": p/2, "{NAME}": 1 - p}}
Many ~ {{{", ".join(f"{n}: 1/80" for n in range(80))}}}
Wide ~ table
    größe {" ".join(f"outcome{n}" for n in range(40))}
    0 {" .025" * 40}
    1 {" 1/40" * 40}
B ~ binomial(300, p)
let choice = {" ".join(f"if p < {n}/30 then {n} else" for n in range(1, 30))} 0
let grid = {{{", ".join(f"{n}: {n}" for n in range(100))}}}
cite source "{SIGNS} {SCRIPTS}": p < 2
claim {NAME}: P(X == "{SIGNS}") == p/2 using source
claim names: {NAME}^{NAME} + größe*Колмогоров + θ_hat + a_1_b >= 0
claim long_sum: {_SUM} > 0
claim long_product: {_PRODUCT} > 0
claim long_quotient: ({_SUM})/({_PRODUCT}) > 0
claim long_root: sqrt({_SUM}; p = 1/2) > 0
claim nested: {_NESTED} > 0
claim tower: ({_TOWER}; p = 1/2) == 1
claim long_number: {"9" * 400} > 0.{"3" * 400}
claim long_mean: E(Many) == 79/2
claim kept: minimal_sufficient(X == "{NAME}", X)
claim evidence: Ev(X, "{SIGNS}") == Ev(X, "{SCRIPTS}")
refute labels: ancillary(X)
refute digits: P(B >= 160; p = .4999) ~= .5
show huge: P(B >= 160; p = 1/3)
show polynomial: P(B >= 160)
show cases: choice
claim wide: {" + ".join(_COLUMNS)} > 0 for each
    {" ".join(_COLUMNS)}
    {" 1.234567" * 30}
claim tall: P(X == label; p = 1/2) > k/1000 for each
    k label
{"".join(f'''    {n} "{NAME if n % 9 == 0 else SCRIPTS}"{chr(10)}''' for n in range(20))}
claim undefined: 1/(p - p) == "{SIGNS}"
note "{CODES}"
Coded ~ {{"{CODES}": p, "</mtext>$$|": 1 - p}}
Open ~ {{"{CODES}": p, ...}}
refute coded: ancillary(Coded)
claim opened: P(Open == "{CODES}") == p
plot {NAME}: {_SUM}, 1e30/p
"""


def _report(documents):
    return report(chapters_of(documents, jobs=2))


SOME_CASES = """
    analysis/irrational censoring/mechanisms core/two-experiments decisions/estimation decisions/tests designs/simon
    every-experiment/moments every-n/binomial every-n/evidence evidence/nine-heads sequential/stopping-rules
"""
SOME_PROOFS = """
    backe-1999/two-thresholds berger-1984/example-2b berger-1984/example-8 berger-wolpert-1988/example-17
    berger-wolpert-1988/example-22 berger-wolpert-1988/example-30 berger-wolpert-1988/theorem-6 exercises/waiting
    simon-1989/optimal-designs theorems/durbin theorems/two-hypotheses tjur-1978/one-normal-observation
"""


def _files(folder, request, some):
    """A report on every file takes many minutes to make and to typeset, so by default a few quick ones serve."""
    if request.config.getoption("--all-reports"):
        return [read_file(path) for path in sorted(folder.glob("*/*.claims")) if path.parent.name != "bad"]
    return [read_file(folder / f"{name}.claims") for name in some.split()]


@pytest.fixture(scope="session")
def cases(request):
    return _report([*_files(HERE.parent / "cases", request, SOME_CASES), read_file(HERE / "pictures.claims")])


@pytest.fixture(scope="session")
def awkward():
    return _report([read_text(AWKWARD)])


@pytest.fixture(scope="session")
def proofs(request):
    return _report(_files(HERE.parents[1] / "proofs", request, SOME_PROOFS))
