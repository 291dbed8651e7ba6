"""Users' text for pdflatex, in plain ASCII and whatever the font encoding of the paper that takes it."""

import re
import unicodedata
from functools import cache

_GREEK = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi
    omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varepsilon vartheta varphi varrho varsigma
"""
_SIGNS = """
    le leq ge geq ne neq approx sim simeq cong equiv propto ll gg prec succ preceq succeq in notin ni subset subseteq
    supset supseteq cup cap setminus emptyset varnothing times cdot div pm mp ast star circ bullet oplus otimes wedge
    vee land lor neg lnot forall exists infty partial nabla ell prime perp parallel mid to rightarrow leftarrow
    leftrightarrow Rightarrow Leftarrow Leftrightarrow mapsto uparrow downarrow iff implies sum prod int bigcup bigcap
    ldots cdots dots top leqslant geqslant langle rangle lfloor rfloor lceil rceil vert lvert rvert Vert backslash colon
"""
GREEK = _GREEK.split()
SYMBOLS = GREEK + _SIGNS.split()
"""The commands of LaTeX and amssymb that stand for one mathematical sign."""

_RESERVED = {
    **{sign: "\\" + sign for sign in "#$%&_{}"}, "\\": r"\textbackslash{}", "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "[": "{[}", "]": "{]}", "`": "{`}",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d", "\u0327": "c",
    "\u0328": r"UseTextAccent{T1}{\k}",
}  # fmt: skip
_ONLY_IN_T1 = {"ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "đ": "dj", "«": "guillemotleft", "»": "guillemotright"}
_LETTERS = {
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''",
    "„": ",,", "…": r"\dots{}", "§": r"\S{}", "¶": r"\P{}", "†": r"\dag{}", "£": r"\pounds{}", "€": r"\texteuro{}",
    "©": r"\copyright{}", "°": r"\ensuremath{^\circ}", "−": r"\ensuremath{-}", "·": r"\ensuremath{\cdot}",
    "√": r"\ensuremath{\surd}", "\u2044": "/", "\u2010": "-", "\u00a0": "~", "¿": "?`", "¡": "!`",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{letter: rf"\UseTextSymbol{{T1}}{{\{name}}}" for letter, name in _ONLY_IN_T1.items()},
}  # fmt: skip
MATHEMATICAL_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_HATTED = re.compile(f"([A-Za-zα-ω])([{''.join(MATHEMATICAL_ACCENTS)}])")
_LONGEST_WORD = 28


def printable(text: str) -> str:
    """On one line, with no control characters."""
    return "".join(sign if sign.isprintable() else " " if sign.isspace() else "\ufffd" for sign in text)


def escaped(text: str) -> str:
    """Prose, which may break inside a very long word."""

    def word(match: re.Match[str]) -> str:
        signs = [_RESERVED.get(sign, sign) for sign in match[0]]
        return in_ascii((r"\allowbreak{}" if len(signs) > _LONGEST_WORD else "").join(signs))

    text = re.sub(r'(?<![^\s(\[])"(?=\w)', "“", unicodedata.normalize("NFC", printable(text)))
    return re.sub(r"\S+", word, text)


def in_ascii(latex: str) -> str:
    """A character that the standard fonts lack is shown by its code point."""
    if latex.isascii():
        return latex
    latex = _HATTED.sub(lambda found: rf"\ensuremath{{\{MATHEMATICAL_ACCENTS[found[2]]}{{{found[1]}}}}}", latex)
    return "".join(sign if sign.isascii() else _spelled(sign) for sign in latex)


@cache
def _spelled(sign: str) -> str:
    if sign in _LETTERS:
        return _LETTERS[sign]
    if sign in commands():
        return rf"\ensuremath{{{commands()[sign]}}}"
    base, *marks = list(unicodedata.normalize("NFD", sign))
    if marks and base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            base = rf"\{_ACCENTS[mark]}{{{base}}}"
        return base
    plain = unicodedata.normalize("NFKC", sign)
    if plain == sign:
        return rf"{{\scriptsize[U+{ord(sign):04X}]}}\allowbreak{{}}"
    style = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(sign).partition(" ")[0])
    return rf"\ensuremath{{{{}}{style}{{\mbox{{\scriptsize {escaped(plain)}}}}}}}" if style else escaped(plain)


@cache
def commands() -> dict[str, str]:
    """The command for each mathematical character."""
    from latex2mathml.symbols_parser import convert_symbol

    codes = ((convert_symbol("\\" + name), "\\" + name) for name in reversed(SYMBOLS))
    found = {chr(int(code, 16)): command for code, command in codes if code}
    return found | {sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤℚℂ", "RNZQC", strict=True)}
