import pytest

from lpsym.language import Misread, read_domain, read_expression, read_text
from lpsym.statements.certificate import encode

MODEL = """
parameter p, theta, theta1, lambda in (0, 1)
constant n in {1..9}
X ~ binomial(n, p)
let f(x, y) = x + y
"""
NAMES = {each.term.text: each.term for each in read_text(MODEL).declarations}


def tree(text):
    def written(data):
        if isinstance(data, str):
            return data
        return data[1] if data[0] == "name" else f"({' '.join(map(written, data))})"

    return written(encode(read_expression(text, NAMES)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 - p + 2 - n", "(+ 1 (negative p) 2 (negative n))"),
        ("1 - (p + 2)", "(+ 1 (negative (+ p 2)))"),
        ("1/2*p/n*3", "(* (/ (* (/ 1 2) p) n) 3)"),
        ("-2^2", "(negative (^ 2 2))"),
        ("2^3^2", "(^ 2 (^ 3 2))"),
        ("2**-n*3", "(* (^ 2 (negative n)) 3)"),
        ("1/-p", "(/ 1 (negative p))"),
        ("0 < p <= 1", "(and (< 0 p) (<= p 1))"),
        ("not p > 0 or n = 1 and true", "(or (not (> p 0)) (and (== n 1) (true)))"),
        ("if n < 2 then 1 else if n < 3 then 2 else 3 + p", "(if (< n 2) 1 (if (< n 3) 2 (+ 3 p)))"),
        ("p ~= -.050", "(~= p -.050)"),
        ("p ~= +7.3%", "(~= p 7.3%)"),
        ("p in (0, 1)", "(in p (interval () 0 1))"),
        ("p not in (0, 1]", "(not (in p (interval (] 0 1)))"),
        ("n in {1..6}", "(in n (range 1 6))"),
        ("{1., .5, 2.5e-4}", "(set 1. .5 2.5e-4)"),
        ("((1,), (), (1, 2))[1][1]", "(index (index (entries (entries 1) (entries) (entries 1 2)) 1) 1)"),
        ('{"#": p, ...}', "(open (label #) p)"),
        ("P(X > 1 | X > 0; p = 1/2, n = 3)", "(at (P (> X 1) (> X 0)) p (/ 1 2) n 3)"),
        ("P(X = 1)", "(P (== X 1))"),
        ("sup(p; n = 3)", "(at (sup p) n 3)"),
        ("(sup(p); p = 1)", "(at (sup p) p 1)"),
        ("f(1, 2; p = 0)", "(at (call f 1 2) p 0)"),
        ("sum(n for n in {1..n})", "(sum (each (local n) (range 1 n) (true) (local n)))"),
        (
            "max(j for i in (1, 2, 3) if i > 1 for j in {i})",
            "(max (each (local i) (entries 1 2 3) (> (local i) 1) (each (local j) (set (local i)) (true) (local j))))",
        ),
        ("integral(t*p, t, 0, 1)", "(integral (* (local t) p) (local t) 0 1)"),
        ("integral(p, p, 0, 1)", "(integral p p 0 1)"),
        ("root(p^2 - 2, p, 1, 2)", "(root (+ (^ (local p) 2) (negative 2)) (local p) 1 2)"),
        ("Ev(X, 1) = Ev(X, 2)", "(same_evidence (Ev X 1) (Ev X 2))"),
    ],
)
def test_structure(text, expected):
    assert tree(text) == expected


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("θ² + θ1 − θ₁", "theta^2 + theta1 - theta1"),
        ("10⁻³ × λ · 𝜃", "10^-3*lambda*theta"),
        ("Φ(π) ≈ −1e−3", "Phi(pi) ~= -1e-3"),
        ("0 ≤ p ≠ 1 ≥ p", "0 <= p != 1 >= p"),
        ("p ∈ (−∞, ∞)", "p in (-oo, oo)"),
        ("X\xa0==\t“heads”", 'X == "heads"'),
    ],
)
def test_pasted_signs_mean_what_they_look_like(pasted, typed):
    assert read_expression(pasted, NAMES) is read_expression(typed, NAMES)


def test_a_long_polynomial_does_not_nest():
    term = read_expression(" - ".join(f"{k}*p^{k}" for k in range(3000)), NAMES)
    assert len(term.args) == 3000
    assert term.depth < 10


def test_a_pair_is_an_interval_only_as_a_domain():
    assert read_domain("(0, 1)").op == "interval"
    assert read_expression("(0, 1)").op == "entries"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", ")"), ("-", ""), ("abs(", ")"), ("P(", ")"), ("1^", ""), ("sum(", " for k in {1})"), ("{", "}")],
)
def test_nesting_past_the_limit_is_refused(opening, closing):
    with pytest.raises(Misread, match="more than 150 levels of nesting"):
        read_expression(opening * 400 + "1" + closing * 400)
