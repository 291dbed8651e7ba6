"""Python builds the statements that the claims files do: one file of each folder by hand, and all through lp.load."""

from fractions import Fraction
from pathlib import Path

import pytest

import lpsym as lp
from lpsym.api.printed_rows import claims_of_rows
from lpsym.language import read_file
from lpsym.statements.certificate import Certificate

CASES = Path(__file__).parent.parent / "cases"
GOOD = [path for path in sorted(CASES.glob("*/*.claims")) if path.parent.name != "bad"]
P, E, Ev, half = lp.P, lp.E, lp.Ev, Fraction(1, 2)


def written(statement):
    return Certificate(statement, "proved").to_json()


def parsed(path):
    return {case.name: written(case.statement) for claim in read_file(path).claims for case in claim.cases}


def rows(name, proposition, header, *cells):
    table = [dict(zip(header.split(), row.split(), strict=True)) for row in cells]
    return {f"{name}[{n}]": claim for n, claim in enumerate(claims_of_rows(proposition, table, None, {}), 1)}


def polynomials():
    p = lp.parameter("p", "[0, 1]")
    X = lp.binomial(4, p, name="X")
    shrunk = ((X + 1) / 6).named("shrunk")
    risk, size = E((shrunk - p) ** 2), P(X >= 4)
    Y = lp.iid(lp.bernoulli(p), 6, name="Y")
    variance = lp.derive(lp.Var(X)).eq(E(X**2) - E(X) ** 2)
    return {
        "mean": E(X) == 4 * p,
        "constant_risk": risk == "1/36",
        "always_better": risk <= lp.Var(X / 4),
        "better_inside": lp.claim(risk < lp.Var(X / 4), where=(p - half) ** 2 < "5/36"),
        "size": lp.claim(size <= "1/16", where=p <= half),
        "strict_size": lp.claim(size < "1/16", where="p <= 1/2"),
        "strict_inside": lp.claim(size < "1/16", where=p < half),
        "greatest": lp.sup(P(X == 2)) == "3/8",
        "second_moment": E(X**2),
        "touches": (2 * p**2 - 1) ** 2 >= 0,
        "clear": (2 * p**2 - 1) ** 2 > 0,
        "dips": (p - "1/3") ** 2 >= 1e-30,
        "just_off": (p - "1/3") ** 2 + 1e-30 > 0,
        "total": lp.minimal_sufficient(lp.sum(Y), Y),
        "two_halves": lp.sufficient((Y.entry(1) + Y.entry(2) + Y.entry(3), lp.sum(Y)), Y),
        "not_least": lp.minimal_sufficient((Y.entry(1), lp.sum(Y)), Y),
        "first_only": lp.sufficient(Y.entry(1), Y),
        "conditional": lp.claim(P(Y.entry(1) == 1, given=lp.sum(Y) == 2) == "1/3", where=(lp.exact(0) < p) & (p < 1)),
        "variance": variance.eq(4 * p + 12 * p**2 - 16 * p**2).eq(4 * p * (1 - p)).le(1),
        "small": lp.claim(lp.derive(P(X == 4)).eq(p**4).lt("1/16"), where=p.isin("(0, 1/2)")),
        "slip": variance.eq(4 * p + 12 * p**2 - 4 * p**2).eq(4 * p + 8 * p**2),
    }


def coverage():
    p, n = lp.parameter("p", "(0, 1)"), lp.constant("n", range(1, 1001))
    X, z = lp.binomial(n, p, name="X"), lp.exact(1.96)
    wald = ((X / n - p) ** 2 <= z**2 * (X / n) * (1 - X / n) / n).named("wald")
    wilson = (abs(X / n - p) <= z * lp.sqrt(p * (1 - p) / n)).named("wilson")
    p1, p2 = lp.parameter("p1", "[0, 1]"), lp.parameter("p2", lp.interval(0, 1))
    A, B = lp.binomial(10, p1, name="A"), lp.binomial(10, p2, name="B")

    @lp.function
    def fisher(a, b):
        tables = lp.each(lambda k: lp.choose(10, k) * lp.choose(10, a + b - k), lp.integers(0, a))
        return sum(tables) / lp.choose(20, a + b)

    printed = ["17 .5 .951", "40 .5 .919", "591 .005 .945", "592 .005 .792"]
    return rows("erratic", lambda coverage: P(wald).rounds_to(coverage), "n p coverage", *printed) | {
        "worst_wilson": lp.inf(P(wilson), n=10).rounds_to(".834957"),
        "nominal": P(wilson, n=10) >= ".95",
        "fisher_size": lp.sup(P(fisher(A, B) <= ".05"), given=p1 == p2).rounds_to(".021095"),
        "boschloo_level": lp.claim(P(fisher(A, B) <= "713/8398") <= ".05", where=p1 >= p2),
        "one_step_more": lp.claim(P(fisher(A, B) <= "8263/92378") <= ".05", where=p1 >= p2),
    }


def mechanisms():
    t = lp.parameter("t", "(0, 1)")
    X = lp.binomial(5, t, name="X")
    meter, coarse = lp.min(X, 4).named("meter"), lp.if_else(X <= 1, 0, lp.min(X, 4)).named("coarse")
    w = lp.constant("w", "(0, 1)")
    L, K = lp.random({2: w, 4: 1 - w}, name="L"), lp.uniform(range(2, 6), name="K")
    seen, y = lp.function(lambda x, l: (min(x, l), x <= l), name="seen"), (2, False)  # noqa: E741
    Telling = lp.random({2: "1/4" + t / 2, 4: "3/4" - t / 2}, name="Telling")
    Published = lp.given(X, X >= 3, name="Published")
    return {
        "below_the_limit": lp.equivalent_censoring(meter, X, X, X < 4),
        "everywhere": lp.equivalent_censoring(meter, X, X, lp.true),
        "two_meters": lp.equivalent_censoring(meter, coarse, X, X >= 2),
        "pratt": lp.claim(Ev(meter, 3) == Ev(X, 3), by="censoring"),
        "at_the_limit": Ev(meter, 4) == Ev(coarse, 4),
        "still_matters": lp.claim(Ev(meter, 4) == Ev(X, 4), by="likelihood"),
        "competing_risks": lp.noninformative_censoring(seen(X, L), y, X, L),
        "any_censoring": lp.claim(Ev(seen(X, L), y) == Ev(seen(X, K), y), by="censoring"),
        "factorises": lp.proportional(P(seen(X, L) == y), P(X > 2)),
        "added_noise": lp.noninformative_censoring(X + L, 5, X, L),
        "noise_matters": lp.claim(Ev(X + L, 5) == Ev(X + K, 5), by="likelihood"),
        "informative": lp.noninformative_censoring(seen(X, Telling), y, X, Telling),
        "not_ignorable": lp.claim(Ev(seen(X, Telling), y) == Ev(seen(X, K), y), by="censoring"),
        "truncation": lp.claim(Ev(Published, 4) == Ev(X, 4), by="likelihood"),
    }


def decisions():
    theta = lp.parameter("θ", {0, 1})
    X = lp.table(theta, [[".005", ".005", ".99"], [".0051", ".9849", ".01"]], name="X")

    def wrong(a):
        return a != theta

    report = lp.exact({1: ".5", 2: ".00749", 3: ".00754"}).named("report")
    e = lp.constant("e", {Fraction(1, 10), Fraction(1, 5), Fraction(3, 10)})
    Erased = lp.random({theta: 1 - e, "?": e}, name="Erased")
    Flipped = lp.random([(theta, ".9"), (1 - theta, ".1")], name="Flipped")
    return {
        "neyman_pearson": lp.most_powerful(X <= 2, X, null=theta == 0, alternative=theta == 1),
        "wasteful": lp.most_powerful(X == 1, X, theta == 0, theta == 1),
        "good": lp.admissible(X <= 2, X, wrong, {0, 1}),
        "bad": lp.admissible(X == 1, X, loss=wrong, actions="{0, 1}"),
        "equaliser": lp.minimax(X <= 2, X, wrong, {0, 1}),
        "value": lp.minimax_risk(X, wrong, {0, 1}) == ".01",
        "nearly": E(report[X]).rounds_to(".0100"),
        "exactly": E(report[X]) == lp.risk(X <= 2, wrong),
        "but_one_exists": lp.estimable(lp.risk(X <= 2, wrong), X),
        "odds": lp.posterior(theta == 1, X == 1, {0: half, 1: half}) == "51/101",
        "garbles": lp.claim(lp.more_informative(Erased, Flipped), where=e <= "1/5"),
        "too_few": lp.claim(lp.more_informative(Erased, Flipped), where=e == "3/10"),
        "how_far": lp.deficiency(Erased, Flipped, e="3/10") == "1/20",
    }


def every_experiment():
    f, c = lp.parameter("f", "[0, 1]"), lp.constant("c", "(0, 1]")
    X, Y = lp.random({"x": c * f, ...: ...}, name="X"), lp.random({"y": f, ...: ...}).named("Y")
    return {
        "birnbaum": lp.claim(Ev(X, "x") == Ev(Y, "y"), by=["sufficiency", "weak_conditionality"]),
        "evans_fraser_monette": lp.claim(Ev(X, "x") == Ev(Y, "y"), by="conditionality"),
    }


def stopping_rules():
    theta = lp.parameter("theta", "(0, 1)")

    def early(x):
        return x.entry(1) == 1

    def coin_flip(x):
        return Fraction(1, 3) if sum(x) == len(x) else 0

    def nosy(x):
        return theta / 2

    def fifteenth(x):
        return sum(x) == 15

    coin = lp.bernoulli(theta)
    Fixed, Early = lp.iid(coin, 2, name="Fixed"), lp.sequential(coin, early, 2, name="Early")
    Random, Informed = lp.sequential(coin, coin_flip, 2, name="Random"), lp.sequential(coin, nosy, 2, name="Informed")
    Inverse, Hundred = lp.sequential(coin, fifteenth, name="Inverse"), lp.binomial(100, theta, name="Hundred")
    return {
        "bias": E(lp.mean(Early)) == theta + theta * (1 - theta) / 2,
        "principle": lp.claim(Ev(Early, (0, 1)) == Ev(Fixed, (0, 1)), by="stopping_rule"),
        "randomised": lp.claim(Ev(Random, (1, 1)) == Ev(Fixed, (1, 1)), by="sufficiency, weak_conditionality"),
        "informative": lp.claim(Ev(Informed, (0, 1)) == Ev(Fixed, (0, 1)), by="likelihood"),
        "informative_step": lp.derive(Ev(Informed, (0, 1))).eq(Ev(Fixed, (0, 1)), by="stopping_rule"),
        "tjur": Ev(lp.len(Inverse), 100) == Ev(Hundred, 15),
        "proper": P(lp.stops(Inverse)) == 1,
        "duration": E(lp.len(Inverse)) == 15 / theta,
        "haldane": E(14 / (lp.len(Inverse) - 1)) == theta,
    }


@pytest.mark.parametrize(
    ("file", "build"),
    [
        ("core/polynomials", polynomials),
        ("analysis/coverage", coverage),
        ("censoring/mechanisms", mechanisms),
        ("decisions/tests", decisions),
        ("evidence/every-experiment", every_experiment),
        ("sequential/stopping-rules", stopping_rules),
    ],
)
def test_python_builds_the_statements_of_a_file(file, build):
    built = {name: written(lp.claim(each).statement) for name, each in build().items()}
    assert built == parsed(CASES / f"{file}.claims")


@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.stem)
def test_load_gives_the_statements_of_a_file_and_writes_them_back(path, tmp_path):
    claims = lp.load(path).claims
    assert {name: written(claim.statement) for name, claim in claims.items()} == parsed(path)
    lp.to_claims(*claims.values(), path=tmp_path / "again.claims")
    assert [claim.expected for claim in lp.load(tmp_path / "again.claims").claims.values()] == [
        claim.expected for claim in claims.values()
    ]


@pytest.mark.parametrize("file", ["core/polynomials", "core/two-experiments", "decisions/every-pair-of-rules"])
def test_a_loaded_file_gets_the_verdicts_that_it_expects(file):
    model = lp.load(CASES / f"{file}.claims")
    assert model.check().verdicts == [claim.expected for claim in model.claims.values()]


def test_a_file_s_assumptions_go_with_its_objects():
    model = lp.load(CASES / "decisions/every-pair-of-rules.claims")
    assert lp.check((model.u - model.v) ** 2 > 0).verdict == "proved"
    assert lp.check(model.loss(model.θ) == model["0*theta"]).verdict == "proved"


def test_variables_of_two_files_are_independent(tmp_path):
    (tmp_path / "coin.claims").write_text("X ~ bernoulli(1/2)\nshow mean: E(X)\n")
    first, second = lp.load(tmp_path / "coin.claims"), lp.load(tmp_path / "coin.claims")
    assert lp.value(P(first.X == second.X)) == half


def test_a_faulty_file_is_refused_with_its_line():
    with pytest.raises(lp.InvalidInput, match=r"misspelt.claims:\d+:\d+: there is no binomal"):
        lp.load(CASES / "bad/misspelt.claims")
