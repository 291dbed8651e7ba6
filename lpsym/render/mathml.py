"""Formulas as MathML, spaced as TeX would space them.

A browser does not break a formula, so a wide one is cut into several, between which a line can end.
"""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from lpsym.render.formulas import is_narrow

_PAUSE = "`"
"""Stands for a permitted break during conversion. No formula has this character."""
_MISREAD = {
    r"\\allowbreak ": rf"\\text{{{_PAUSE}}}",
    r"\\dfrac": r"\\frac",
    r"\\arg\b": r"\\text{arg}",
    r"\\big[lr](?![a-z])": "",
    r"(\\Big[lr])\\\{": r"\1\\lbrace ",
    r"(\\Big[lr])\\\}": r"\1\\rbrace ",
    r"\\mathbf\{1\}": r"\\text{𝟏}",
    r"\\(?:mathrm|operatorname)\{([A-Za-z0-9]+)\}": r"\\text{\1}",
    r"\\mathit\{([A-Za-z0-9]+)\}": r"\\textit{\1}",
}
"""What the converter gets wrong, and what it is given instead."""
_SIGNS = {"~": "∼", "¯": "‾", "\\lbrace": "{", "\\rbrace": "}", "\\lvert": "|", "\\rvert": "|", "\\lfloor": "⌊",
          "\\rfloor": "⌋", "\\lceil": "⌈", "\\rceil": "⌉"}  # fmt: skip
_RELATIONS, _BINARY = set("=<>≤≥≠≈∼∝∈∉∣↦:⟺"), set("+−±·⋅×")
_OPENING = set("([{⌊⌈,;")
_TIGHT = set("()[]{}|⌊⌋⌈⌉/∞!")
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "mover", "munderover")


@lru_cache(maxsize=4096)
def mathml(formula: str, *, display: bool = False) -> str:
    source = formula
    for pattern, replacement in _MISREAD.items():
        source = re.sub(pattern, replacement, source)
    (row,) = convert_to_element(source or "{}", display="block" if display else "inline")
    _space(row, in_script=False)
    pieces, can_break = [""], not is_narrow(formula)
    for element in row:
        is_break = element.text == _PAUSE or (element.text in _RELATIONS | _BINARY and element.get("lspace") != "0")
        if can_break and is_break:
            pieces.append("")
        pieces[-1] += _written(element)
    return "<wbr>".join(f"<math>{piece}</math>" for piece in pieces if piece)


def _space(parent: Element, *, in_script: bool) -> None:
    before = None
    for position, element in enumerate(parent):
        text = element.text = unescape(element.text or "")
        if element.tag != "mtext":
            text = element.text = _SIGNS.get(text, text)
        if element.tag in ("mo", "mi") and text in _RELATIONS | _BINARY | _TIGHT:
            is_unary = text in _BINARY and (before is None or before in _OPENING | _RELATIONS)
            gap = "0" if in_script or is_unary or text in _TIGHT else "0.278em" if text in _RELATIONS else "0.222em"
            element.tag = "mo"
            element.attrib |= {"lspace": gap, "rspace": gap}
            element.set("stretchy", str(bool({"fence", "minsize"} & element.attrib.keys())).lower())
        if element.tag == "mi" and text.isupper() and not text.isascii() and len(text) == 1:
            element.set("mathvariant", "normal")
        if element.tag == "msubsup" and unescape(element[0].text or "") in ("∑", "∏"):
            element.tag = "munderover"
        if element.tag == "mover":
            element.set("accent", "true")
        if element.get("mathvariant") == "italic":
            element.attrib = {"class": "name"}
        if element.get("mathvariant") == "bold":
            element.set("style", "font-weight: bold; font-family: 'Latin Modern Roman', Georgia, serif")
        _space(element, in_script=in_script or (parent.tag in _SCRIPTED and position > 0))
        before = before if text == _PAUSE else text if element.tag != "mtext" else ""


def _written(element: Element) -> str:
    if element.text == _PAUSE:
        return ""
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.attrib.items())
    return f"<{element.tag}{attributes}>{escape(element.text or '')}{''.join(map(_written, element))}</{element.tag}>"
