"""What a new user types, and the fix that the message must name."""

import pytest

from lpsym.document import Fault
from lpsym.language import read_text

MODEL = "parameter p in (0, 1)\nconstant n in {1..9}\nX ~ binomial(n, p)\n"

EXPRESSIONS = [
    # R
    ("dbinom(3, 12, .5)", "P(X == k)"),
    ("pnorm(-2)", "write Phi(x)"),
    ("var(X)", "write Var(...)"),
    ("sd(X)", "sqrt(Var(...))"),
    ("sum(c(1, 2))", "for a tuple write (1, 2, 3)"),
    ("sum(1:6)", "{1..n}"),
    ("X %in% {1, 2}", "x in {1, 2}"),
    ("X %% 2", "mod(x, m)"),
    ("5%2", "mod(x, m)"),
    ("P(X > 1 && X < 3)", "write `and`"),
    ("P(X > 1 || X < 3)", "write `or`"),
    ("P(!(X > 1))", "write `not`"),
    ("ifelse(p > 0, 1, 0)", "if C then A else B"),
    ("TRUE", "write true"),
    ("p < Inf", "oo"),
    ("choose(n = 12, 3)", "leave out `n =`"),
    ("choose(12, k = 3)", "leave out `k =`"),
    # Python and SymPy
    ("Rational(1, 3)", "write 1/3"),
    ("Eq(p, 1)", "A == B"),
    ("integrate(p, (p, 0, 1))", "integral(Q, t, a, b)"),
    ("integral(p, (p, 0, 1))", "write integral(Q, t, low, high)"),
    ("sum(k for k in range(3))", "{1..n}"),
    ("1 if p > 0 else 0", "if C then A else B"),
    ("sum([1, 2, 3])", "(1, 2, 3) for a tuple"),
    ("X == 'heads'", "double quotes"),
    ("n // 2", "floor(a/b)"),
    ("E(X).subs(p, 1)", "call a word by its name alone"),
    ("(k for k in {1})", "tuple(k for k in {1..n})"),
    ('__import__("os")', "never runs"),
    # LaTeX
    (r"\frac{1}{2}", "write (a)/(b)"),
    (r"\theta", "write theta, without a backslash"),
    (r"p \leq 1", "write <="),
    (r"2 \cdot p", "write *"),
    ("p^{n - 1}", "x^(n - 1)"),
    ("$p$", "without dollar signs"),
    ("sqrt{2}", "write sqrt(x)"),
    ("e^p", "exp(x)"),
    ("X in {1, ..., 6}", "{1..n}"),
    # The blackboard
    ("2p", "write 2*p"),
    ("p(1 - p)", "write p*(1 - p)"),
    ("(1 - p)(1 + p)", "write (1 - p)*(1 + p)"),
    ("E(X) sqrt(p)", "write E(X)*sqrt(p)"),
    ("np", "write n*p"),
    ("n!", "factorial(n)"),
    ("|p|", "abs(x)"),
    ("ln(2)", "log(x)"),
    ("½", "write 1/2"),
    ("pⁿ", "write ^n"),
    ("E[X]", "write E(...)"),
    ("Pr(X > 1)", "write P(...)"),
    ("P(x > 1)", "did you mean X?"),
    ("P(X > 1, X < 3)", "join conditions with `and`"),
    ("P(X > 1, p = .5)", "set values after `;`"),
    ("(E(X), p = .5)", "write `; p = ...`"),
    ("P(X > 1 | p = 1/2)", "write P(...; p = 1/2)"),
    ("P(X > 1; X = 2)", "write P(A | B)"),
    ("P(X > 1; p = 1/2 and n = 2)", "commas part the settings"),
    ("sup(E(X); p = 1/2)", "narrow its range with `where`"),
    ("root(E(X) - p, p, 0, 1)", "root((Q; p = x), x, ...), with two ends that lie in"),
    ("p =< 1", "write <="),
    ("p ~ .5", "write ~="),
    ("p ~= 1/2", "use == or abs()"),
    ("p ~= 0,5", "0,5 has a decimal comma: write 0.5"),
    ("max(p, 0,05)", "0,05 has a decimal comma: write 0.05"),
    ("sqrt(0,5)", "0,5 has a decimal comma"),
    ("{0: 0,5, 1: 0,5}", "0,5 has a decimal comma"),
    ("n < 1,000", "write 1.000 or 1000"),
    ("p > 0 AND p < 1", "`and`, in lower case"),
    ("(p + 1", "never closed"),
    ("p + 1)", "closes nothing"),
    ('X == "heads', "never closed"),
    ("p\u200b > 0", "ZERO WIDTH SPACE"),
    ("P(binomial(2, p) == 1) + E(binomial(2, p))", "declare X ~ binomial(2, p)"),
    ("p > 0 where p > 0, n > 1", "join conditions with `and`"),
    ("p > 0 by sufficiency", "no Ev is equated here"),
    ("Ev(X, 1) == Ev(X, 1) by sufficency", "did you mean sufficiency?"),
    ("p > 0 using stein", 'cite stein "source"'),
    ("p > 0 for all p", "all(C for k in"),
    ("p > 0 for each p in (0, 1)", "write `where`"),
]

STATEMENTS = [
    ("Y <- 3", "write let Y = ..."),
    ("Y = binomial(2, p)", "or Y ~ ..."),
    ("f(x) = x", "write let f(x) = ..."),
    ("let Y ~ bernoulli(p)", "or Y ~ ..."),
    ("Y ~ X + 1", "write let Y = X + 1"),
    ("Y ~ Binomial(2, p)", "did you mean binomial?"),
    ("Y ~ Bin(2, p)", "binomial(n, p)"),
    ("Y ~ binomial(p)", "write binomial(n, p)"),
    ("Y ~ bernoulli(q)", "parameter q in (0, 1)"),
    ("parameter q", "give the domain"),
    ("parameter q > 0", "in (0, oo)"),
    ("parameter q in R", "(-oo, oo)"),
    ("parameter q in (0, inf)", "write oo"),
    ("parameter q in ]0, 1[", "(0, 1]"),
    ("parameter q in 1..6", "{1..n}"),
    ("parameter q in (0, 1, 2)", "a set such as {0, 1, 2}"),
    ("constant c = 3", "write let c = ..."),
    ("paramter q in (0, 1)", "did you mean parameter?"),
    ("parameter p in [0, 1]", "declared on line 1 already"),
    ("let f(x) = f(x - 1)", "recursive"),
    ("let a = b\nlet b = 1", "move line 5 above"),
    ("let E = 1\nclaim c: E(X) > 0", "hides the word"),
    ("let D = (0, 1)\nparameter q in D", "D is a pair"),
    ("let by = 1", "the keyword `by`"),
    ("claim E(X) == n*p", "claim NAME: ..."),
    ("claim c: true\nclaim c: true", "used on line 4 already"),
    ("E(X) == n*p", "claim NAME: ..."),
    ("claim c: true\n  claim d: true", "starts in column 1"),
    ("import sympy", "delete this line"),
    ("// a comment", "# for a comment"),
    ("title My paper", "double quotes"),
    ("derive d:\n  E(X)", "a step that starts with ="),
    ("derive d:\n  p\n  < 1 where p > 0", "goes before the colon"),
    ("derive d:\n  Ev(X, 1)\n  = Ev(X, 1)", "names one principle"),
    ("derive d:\n  p\n  = p by sufficiency", "remove `by`"),
]


def first_fault(text):
    for item in read_text(MODEL + text).items:
        for each in [case.statement for case in getattr(item, "cases", ())] or [item]:
            if isinstance(each, Fault):
                return each
    raise AssertionError("no fault was found")


@pytest.mark.parametrize(("text", "fix"), [(f"claim c: {text}", fix) for text, fix in EXPRESSIONS] + STATEMENTS)
def test_the_message_names_the_fix(text, fix):
    assert fix in first_fault(text).message


def test_the_place_is_the_faulty_token():
    place = first_fault("claim c:  # aside\n    E(X)\n    == 2p").place
    assert (place.line, place.column, place.source) == (6, 9, "    == 2p")
