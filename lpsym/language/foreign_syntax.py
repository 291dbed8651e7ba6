"""What to write in place of the words and signs that R, Python, SymPy and LaTeX have taught."""

import re
import unicodedata

from lpsym.language.tokens import GREEK, Token


def _table(advice: dict[str, str], preface: str = "") -> dict[str, str]:
    return {key: preface.format(key) + fix for keys, fix in advice.items() for key in keys.split()}


NAMES = _table({
    "Pr Prob prob Probability": "write P(...)",
    "Expectation expectation EV": "write E(...)",
    "var variance Variance V": "write Var(...)",
    "sd SD std": "write sqrt(Var(...))",
    "ln": "write log(x)",
    "log2 log10": "write log(x)/log(base)",
    "e": "for Euler's number write exp(1), and exp(x) for its powers",
    "Inf Infinity infinity infty": "write oo",
    "R Reals": "for all real numbers, write (-oo, oo)",
    "TRUE True": "write true",
    "FALSE False": "write false",
    "NA NaN None NULL": "a value cannot be missing, so give it",
    "c list": "for a tuple write (1, 2, 3), and for a set {1, 2, 3}",
    "seq range": "write {1..n}, which has both of its ends",
    "length": "write len(x)",
    "prod": "write product(x)",
    "sort": "write sorted(x)",
    "ceiling": "write ceil(x)",
    "round": "to compare with a rounded number, write A ~= .05",
    "ifelse Piecewise": "write if C then A else B",
    "I ind indicator": "a condition is its own indicator, so write (X > 0)",
    "C comb binom nCr": "write choose(n, k), or binomial(n, p) for the distribution",
    "Bin Binom rbinom": "write X ~ binomial(n, p)",
    "Ber Bern": "write X ~ bernoulli(p)",
    "NB NegBin nbinom": "write X ~ negative_binomial(r, p)",
    "dbinom dpois dgeom dnbinom dhyper pmf": "declare X ~ ..., then write P(X == k)",
    "pnorm": "write Phi(x)",
    "qnorm": "write Phi_inverse(u)",
    "Rational Fraction frac": "numbers are exact already, so write 1/3",
    "Symbol symbols": "write parameter p in (0, 1)",
    "Eq": "write A == B",
    "Sum summation": "write sum(k^2 for k in {1..n})",
    "integrate Integral": "write integral(Q, t, a, b)",
    "Derivative": "write diff(Q, theta)",
    "pow": "write x^y",
    "simplify expand": "leave it out, since both sides are compared exactly",
    "function lambda": "to declare a function, write let f(x) = ...",
})  # fmt: skip

CONNECTIVES = _table({
    "AND": "write `and`, in lower case",
    "OR": "write `or`, in lower case",
    "mod": "write mod(x, m)",
    "choose": "write choose(n, k)",
    "given": "write P(A | B)",
    "implies": "for `A implies B`, write B where A, or: not A or B",
    "elif": "write `else if`",
    "when with forall": "a claim holds for all values: to narrow them, write `where CONDITION`",
    "is equals": "write ==",
})  # fmt: skip

SIGNS = _table(
    {
        r"&& & ∧ ∩ \land \wedge \cap": "write `and`",
        r"|| ∨ ∪ \lor \vee \cup": "write `or`",
        r"¬ \neg": "write `not`",
        r"%in% \in": "write x in {1, 2}",
        "% %%": "write mod(x, m) for a remainder, and 5% without a space for a percentage",
        "//": "write floor(a/b) to divide, and # for a comment",
        r"=< \le \leq": "write <=",
        r"=> \ge \geq": "write >=",
        r"<> \ne \neq": "write !=",
        "===": "write ==",
        r"\approx": "write ~=",
        r"\sim": "write X ~ binomial(n, p)",
        r"\cdot \times": "write *",
        r"\frac \dfrac \tfrac": "write (a)/(b)",
        r"\binom \choose": "write choose(n, k)",
        r"\sqrt √": "write sqrt(x)",
        r"\sum ∑": "write sum(k^2 for k in {1..n})",
        r"\infty": "write oo",
        r"\mid": "write P(A | B)",
        r"\left \right": "write the bracket alone",
        r"\propto ∝": "write proportional(Q1, Q2)",
        r"± \pm": "write A ~= .05, or abs(A - B) <= error",
        "‰": "write a decimal, such as .005, or a percentage",
        "$": "write the formula without dollar signs",
        "' ‘ ’ `": 'put a label in double quotes, as in "heads", and write diff(Q, theta) for a derivative',
        ".": "call a word by its name alone, as in sqrt(x), and join the parts of a name with _",
    },
    preface="`{}` is not in the language: ",
)

COMPREHENSION = "write a comprehension inside a word, as in all(C for k in {1..n}) or tuple(k for k in {1..n})"
_AFTER_VALUE = {
    "!": "for a factorial, write factorial(n)",
    "|": "`|` stands once, directly inside P, E, Var, sup or inf. For either of two conditions, write `or`",
    ":": "`:` cannot stand here. For the integers from 1 to n, write {1..n}",
    "..": "a range needs braces: write {1..n}",
    "...": "a range has two dots: write {1..n}",
    "if": "the condition comes first: write if C then A else B",
    "for": COMPREHENSION,
    ";": "`;` sets values inside a call or a parenthesis: write (Q; p = 1/2). A statement has its own line",
    "~": "`~` declares a random variable on a line of its own. To compare with a printed number, write ~=",
    "{": "braces make a set: to group, or to call a word, write parentheses",
}
_BEFORE_VALUE = {
    "!": "for negation, write `not`",
    "~": "for negation, write `not`",
    "|": "for an absolute value, write abs(x)",
    "...": "for a range write {1..n}. Only an open experiment ends in dots, as in {1: p, ...}",
    "]": "expected a value. For an open end of an interval, write a parenthesis: (0, 1]",
    "<": "a bound is not a value: put the comparison in the claim, as in P(A) < .001",
}


def for_sign(sign: str, follows_value: bool) -> str | None:
    if advice := SIGNS.get(sign) or (_AFTER_VALUE if follows_value else _BEFORE_VALUE).get(sign):
        return advice
    if sign in ('"', "“", "”"):
        return 'this quote is never closed: end the text with "'
    if sign[0] == "\\":
        fix = f"write {sign[1:]}" if sign[1:] in GREEK.values() else "write the formula in plain text"
        return f"`{sign}` is LaTeX: {fix}, without a backslash"
    if len(sign) == 1 and not sign.isascii():
        plain = unicodedata.normalize("NFKC", sign).replace("⁄", "/")
        raised = unicodedata.decomposition(sign).startswith("<super>")
        fix = f"write {'^' * raised}{plain}" if plain != sign else "delete it"
        return f"the character {unicodedata.name(sign, f'U+{ord(sign):04X}')} is not in the language: {fix}"
    return None


_RAISED_POINT = re.compile(
    r"(?P<whole>[0-9]*)(?P<before>[^\S\n]*)(?:[·⋅∙•‧・･˙⸱⸳\u0387]|\{\\cdot\}|\\cdotp?[^\S\n]?)(?P<after>[^\S\n]*)"
    r"(?P<decimals>[0-9]++)(?!\.[0-9])"
)


def for_raised_point(text: str, first: Token) -> str | None:
    """Older journals print 0·05 for 0.05. With a space on both sides, as in 2 · 3, the sign is a product's."""
    if not (match := _RAISED_POINT.match(text, first.start)):
        return None
    whole, before, after, decimals = match.groups()
    if before and after and whole != "0" and decimals[0] != "0":
        return None
    product = f", or {whole}*{decimals} for a product" if whole else ""
    return f"{match[0]} has a raised point: write {whole}.{decimals} for a decimal{product}"


def for_comma(number: str) -> str:
    """The complaint about a numeral with commas in it."""
    joined, pointed = number.replace(",", ""), number.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"[-−+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?", number):
        return f"{number} has a decimal comma: write {pointed}"
    if "." in number or number.count(",") > 1:
        return f"{number} has commas between its thousands: write {joined}"
    return f"{number} has a decimal comma, or one between its thousands: write {pointed} or {joined}"
