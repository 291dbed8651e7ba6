"""Formulas as MathML. A browser does not break a formula, so a wide one is cut into several that can wrap."""

from __future__ import annotations

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from lpsym.render.formulas import BREAK, is_narrow

_BREAKS_BEFORE = set("=<>≤≥≠≈∼+−·⋅∝")
_PAUSE = r"\text{`}"
"""Stands for a permitted break during conversion. No formula has this character."""
_TOKENS = ("mi", "mn", "mo", "mtext")


@lru_cache(maxsize=4096)
def mathml(formula: str, *, display: bool = False) -> str:
    marked = _upright_words(formula).replace(BREAK, _PAUSE)
    (row,) = convert_to_element(marked or "{}", display="block" if display else "inline")
    pieces: list[list[str]] = [[]]
    is_wide = not is_narrow(formula)
    for element in row:
        is_operator = element.tag == "mo" and unescape(element.text or "") in _BREAKS_BEFORE
        if is_operator and (pieces[-1] or pieces[1:] or unescape(element.text or "") != "−"):
            element.set("form", "infix")
        if is_wide and pieces[-1] and (is_operator or element.text == "`") and not pieces[-1][-1].endswith("(</mo>"):
            pieces.append([])
        pieces[-1] += filter(None, [_written(element)])
    return "<wbr>".join(f"<math>{''.join(piece)}</math>" for piece in pieces if piece)


def _upright_words(formula: str) -> str:
    """The converter would set these letter by letter."""
    formula = re.sub(r"\\(?:mathrm|operatorname)\{([A-Za-z0-9]+)\}", r"\\text{\1}", formula)
    return re.sub(r"\\mathit\{([A-Za-z0-9]+)\}", r"\\textit{\1}", formula)


def _written(element: Element) -> str:
    text = unescape(element.text or "")
    if text == "`":
        return ""
    attributes = dict(element.attrib)
    if attributes.get("mathvariant") == "italic":
        attributes = {"style": "font: italic 1em 'Latin Modern Roman', Georgia, serif"}
    if element.tag == "mo" and text in "()[]{}|⌊⌋⌈⌉" and not {"fence", "minsize"} & attributes.keys():
        attributes["stretchy"] = "false"
    opening = element.tag + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{opening}>{escape(text)}{''.join(map(_written, element))}</{element.tag}>"
