"""Titles and notes: text, with mathematics between dollar signs.

A formula is parsed and written afresh. One that is malformed, or uses any command that is not listed, stays text.
"""

import re

from lpsym.render.formulas import BREAK, is_narrow, words
from lpsym.render.layout import Math, Text
from lpsym.render.typography import SYMBOLS, commands, printable

_OPERATORS = "log ln exp sin cos tan min max sup inf lim liminf limsup det arg Pr gcd dim bmod quad qquad"
_PLAIN = {"\\" + name for name in (*SYMBOLS, *_OPERATORS.split(), *"{}|,;:! %#&_$")}
_ARGUMENTS = {
    **dict.fromkeys(("frac", "tfrac", "dfrac", "binom"), 2),
    **dict.fromkeys(("sqrt", "hat", "widehat", "bar", "overline", "underline", "tilde", "widetilde", "vec", "dot"), 1),
    **dict.fromkeys(("mathrm", "mathit", "mathbf", "mathsf", "mathcal", "mathbb", "boldsymbol", "operatorname"), 1),
}
_SIZES = {"\\" + size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")}
_IGNORED = {r"\left", r"\right", r"\displaystyle", r"\textstyle", r"\limits", *_SIZES}
_SPAN = re.compile(r"\\\$|\$\$([^$]+)\$\$|\$( [^$]+ |(?! )(?:\\.|[^$\\])+(?<! ))\$(?![0-9])")
_TOKEN = re.compile(r"\\(?:text|textrm|mbox) *\{[^{}\\]*\}|\\(?:left|right) *\.|\\[A-Za-z]+|\\.|\S")
_ACCENT = re.compile(r"\\(?:(?:wide)?(?:hat|tilde)|bar|vec|dot)\b")
_DEEPEST = 12


class _NotMathematics(Exception):
    pass


def prose(text: str) -> Text:
    text, parts, done = printable(text), list[str | Math](), 0
    for span in _SPAN.finditer(text):
        source = span[1] or span[2]
        parts += [text[done : span.start()], "$" if source is None else _mathematics(source) or span[0]]
        done = span.end()
    return tuple(filter(None, (*parts, text[done:])))


def _mathematics(source: str) -> Math | None:
    tokens = [token for token in _TOKEN.findall(source) if token.rstrip(" .") not in _IGNORED][::-1]
    try:
        atoms = _atoms(tokens, 0)
    except _NotMathematics:
        return None
    if tokens or not atoms or not all(is_narrow(atom) or atom.startswith(r"\text") for atom in atoms):
        return None
    return Math(("" if is_narrow("".join(atoms)) else BREAK).join(atoms))


def _atoms(tokens: list[str], depth: int) -> list[str]:
    """Up to a closing brace. `tokens` is a stack."""
    atoms = []
    while tokens and tokens[-1] != "}":
        atom = "{}" if tokens[-1] in ("^", "_", "'") else _atom(tokens, depth)
        scripts: dict[str, str] = {}
        while tokens and tokens[-1] in ("^", "_", "'"):
            mark = tokens.pop()
            if mark == "'":
                scripts["^"] = scripts.get("^", "") + r"\prime "
            elif mark in scripts and not scripts[mark].endswith(r"\prime "):
                raise _NotMathematics
            else:
                scripts[mark] = scripts.get(mark, "") + _atom(tokens, depth + 1)
        if not all(map(is_narrow, scripts.values())):
            raise _NotMathematics
        atoms.append(atom + "".join(f"{mark}{{{script}}}" for mark, script in scripts.items()))
    return atoms


def _argument(tokens: list[str], depth: int) -> str:
    """Without its braces."""
    return _atom(tokens, depth)[1:-1] if tokens[-1:] == ["{"] else _atom(tokens, depth)


def _applied(command: str, arguments: list[str]) -> str:
    if command == r"\mathbb" and arguments == ["1"]:
        return r"\mathbf{1}"
    # These two fonts have only capitals, and print other signs in place of the rest.
    if command in (r"\mathbb", r"\mathcal") and not re.fullmatch("[A-Z]+", arguments[0]):
        raise _NotMathematics
    # amsmath moves a script out from under two accents, where it can meet a second one.
    if _ACCENT.match(command) and _ACCENT.search(arguments[0]) and re.search("[_^]", arguments[0]):
        raise _NotMathematics
    return command + "".join(f"{{{each}}}" for each in arguments)


def _atom(tokens: list[str], depth: int) -> str:
    if not tokens or depth > _DEEPEST:
        raise _NotMathematics
    token = tokens.pop()
    if token == "{":
        inner = _atoms(tokens, depth + 1)
        if not tokens:
            raise _NotMathematics
        return "{" + "".join(inner) + tokens.pop()
    if token[0] == "\\" and token[1:] in _ARGUMENTS and tokens[-1:] != ["["]:
        return _applied(token, [_argument(tokens, depth + 1) for _ in range(_ARGUMENTS[token[1:]])])
    if token[0] == "\\" and token.endswith("}") and "{" in token:
        return words(token[token.index("{") + 1 : -1]) or "{}"
    if token in _PLAIN:
        return {r"\|": r"\Vert "}.get(token, token + (" " if token[1:].isalpha() else ""))
    if token[0] in "\\^_}":
        raise _NotMathematics
    if token.isascii() and (token.isalnum() or token in "+-=<>()[]/,.;:!?"):
        return token + (" " if token in "<>]" else "")
    spelled = {"|": r"\vert ", "*": r"\ast ", "~": r"\ ", "−": "-"}.get(token)
    return spelled or (commands()[token] + " " if not token.isascii() and token in commands() else words(token))
