"""A report as LaTeX.

Displays are set as paragraphs, so that TeX breaks a long formula to suit whatever page it lands on.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lpsym.render import models, result_sections, tables
from lpsym.render.alignment import Alignment, aligned
from lpsym.render.formulas import BREAK, NARROW, number, tidied
from lpsym.render.layout import (
    COLOURS,
    Axis,
    Block,
    Chain,
    Display,
    Figure,
    Heading,
    Inline,
    Math,
    Paragraph,
    Point,
    Report,
    Table,
    Text,
    text_width,
    with_labels,
)
from lpsym.render.typography import escaped, in_ascii
from lpsym.results import Derivation, Result

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage[a4paper,hmargin=27mm,vmargin=26mm]{geometry}
\usepackage{amsmath,amssymb,booktabs,graphicx}
"""
_MACROS = r"""\begingroup
\setlength{\parindent}{0pt}\setlength{\parskip}{.45\baselineskip plus 2pt}\setlength{\emergencystretch}{\linewidth}
\clubpenalty=10000 \widowpenalty=10000
\allowdisplaybreaks\csname @fleqntrue\endcsname\csname @mathmargin\endcsname=1.5em
\abovedisplayskip=3pt plus 2pt\belowdisplayskip=3pt plus 2pt\abovedisplayshortskip=0pt\belowdisplayshortskip=3pt
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\ifdefined\lpsymbox\else\newsavebox{\lpsymbox}\fi
% \lpsymline{left side}{formula}{reason}: the reason moves down if there is no room beside the formula.
\def\lpsymline#1#2#3{\par{\parskip=0pt\vskip 5pt\leftskip=1.5em\rightskip=0pt plus 1fil\parfillskip=0pt
  \lineskiplimit=3pt\lineskip=4pt\relpenalty=300\binoppenalty=100\def\allowbreak{\penalty500 }%
  \interlinepenalty=500
  \sbox{\lpsymbox}{$\displaystyle#1$}\hangindent=1.4em
  \ifdim\dimexpr\linewidth-\wd\lpsymbox>22em\advance\hangindent\wd\lpsymbox\fi
  \noindent\usebox{\lpsymbox}$\displaystyle#2$%
  \if\relax\detokenize{#3}\relax\else\hfill\penalty0\quad\mbox{}\nobreak\hfill{#3}\fi\par}}
\def\lpsymfrac#1#2{\sbox{\lpsymbox}{$\displaystyle\frac{#1}{#2}$}%
  \ifdim\wd\lpsymbox>\dimexpr\linewidth-\hangindent-6em\relax
  \bigl(#1\bigr)\big/\allowbreak\bigl(#2\bigr)\else\frac{#1}{#2}\fi}
\def\lpsymdisplay#1{\lpsymline{}{#1}{}}
\def\lpsymfit#1{\par\vskip 2pt{\sbox{\lpsymbox}{#1}\centering
  \ifdim\wd\lpsymbox>\linewidth\ifdefined\resizebox\sbox{\lpsymbox}{\resizebox{\linewidth}{!}{\usebox{\lpsymbox}}}\fi\fi
  \usebox{\lpsymbox}\par}\vskip 2pt}"""
_CONTENTS = r"""{\footnotesize\makeatletter\def\l@subsection{\@dottedtocline{2}{0pt}{1em}}\def\@tocrmarg{3em plus 1fil}
\enlargethispage{\baselineskip}
\tableofcontents}\clearpage\pagenumbering{arabic}"""
_WORTH_CONTENTS = 5
_STYLES = {"strong": "textbf", "emphasis": "emph", "code": "texttt"}
_DASHES = ("solid", "dashed", "dash dot", "densely dotted")
_PAGE, _ARTICLE, _COLUMN, _NUMBER = 73, 61, 34, 7
"""In digits: the room for a chain in a report, in a plain article and in one of two columns; an equation's number."""
_COLUMN_OF_WORDS = 18
_LINES_IN_A_TABLE = 24
_PICTURE = 7.0, 4.4
"""In centimetres: it fits a column of a two-column paper."""


def document(report: Report) -> str:
    has_figures = any(isinstance(block, Figure) for block in report.blocks)
    title = rf"{{\centering\LARGE {_text(report.title)}\par}}\bigskip"
    has_contents = sum(isinstance(block, Heading) and block.is_chapter for block in report.blocks) >= _WORTH_CONTENTS
    opening, rest = (report.blocks[:1], report.blocks[1:]) if has_contents else ((), report.blocks)
    front = (
        [
            r"\pagenumbering{roman}\noindent",
            *(line for block in opening for line in _block(block)),
            _CONTENTS,
        ]
        if has_contents
        else []
    )
    body = "\n".join(
        [r"\begin{document}", title, *front, _body(rest, listed=has_contents, is_page=True), r"\end{document}", ""]
    )
    return _PREAMBLE + ("\\usepackage{tikz}\n" if has_figures else "") + "\\raggedbottom\n" + body


def fragment(report: Report) -> str:
    """For \\input. It sets nothing outside its own group."""
    return _as_fragment(report.blocks)


def result_latex(result: Result, derivations: Sequence[Derivation] = (), label: str = "") -> str:
    """A fragment with the model, the verdict and the argument for one result.

    For the worked steps, pass `lpsym.judge.derivations.derivations(judge, result)`, which may take as long as
    the check did. Without them, it still has the witness, the engine's findings and any chain of evidence.
    """
    statement = result.statement
    model = models.of_statement(statement)
    return _as_fragment([*model, *with_labels(result_sections.section(result, derivations), label)])


def shared_macros() -> str:
    """What each `passage` needs once before it, in a package."""
    return rf"\xdef\lpsym@macros{{\unexpanded{{{_MACROS}}}}}"


def passage(blocks: Iterable[Block]) -> str:
    return _body(list(blocks), macros=r"\lpsym@macros")


def in_either_mode(formula: str) -> str:
    """For text or mathematics, with no macro of lpsym's."""
    return rf"\ensuremath{{{in_ascii(tidied(formula))}}}"


def _as_fragment(blocks: Sequence[Block]) -> str:
    tikz = ",tikz" * any(isinstance(block, Figure) for block in blocks)
    return f"% Written by lpsym. It uses \\usepackage{{amsmath,amssymb,booktabs,graphicx{tikz}}}.\n{_body(blocks)}\n"


def _body(blocks: Sequence[Block], *, listed: bool = False, is_page: bool = False, macros: str = _MACROS) -> str:
    def written(block: Block) -> str:
        lines = list(_chain(block, is_page=is_page) if isinstance(block, Chain) else _block(block))
        if listed and isinstance(block, Heading) and block.is_chapter:
            lines.append(rf"\addcontentsline{{toc}}{{subsection}}{{\detokenize{{{_text(block.text)}}}}}")
        return "\n".join(lines)

    pieces = (_join(before, block) + written(block) for before, block in pairwise([None, *blocks]) if block)
    return "\n\n".join([macros, *pieces, r"\par\endgroup"])


def _join(before: Block | None, block: Block) -> str:
    """Whether a page may end between two blocks."""
    previous, role = (each.role if isinstance(each, Paragraph) else None for each in (before, block))
    if role == "footnote" or isinstance(before, Heading):
        return "\\nopagebreak\n"
    if role in ("claim", "opening"):
        return "\\nopagebreak\\medskip\n" if previous == "remark" else "\\medbreak\n"
    return "\\nopagebreak\n" if previous in ("lead", "claim", "remark") and not isinstance(block, Heading) else ""


def _block(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield rf"\{'section' if block.is_chapter else 'subsection'}*{{\raggedright {_text(block.text)}}}"
        case Paragraph(role="remark" | "footnote"):
            yield rf"{{\small {_text(block.text)}\par}}"
        case Paragraph():
            yield _text(block.text)
        case Display():
            yield rf"\lpsymdisplay{{{_formula(block.formula)}}}"
        case Table():
            yield from _table(block)
        case Figure():
            yield from _figure(block)


def _formula(formula: str) -> str:
    return in_ascii(tidied(formula)).replace(r"\dfrac", r"\lpsymfrac")


def _text(text: Iterable[Inline]) -> str:
    def written(part: Inline) -> str:
        if isinstance(part, Math):
            return f"${_formula(part.formula)}$"
        return escaped(part) if isinstance(part, str) else rf"\{_STYLES[part.style]}{{{escaped(part.text)}}}"

    return "".join(map(written, text))


def _chain(chain: Chain, *, is_page: bool) -> Iterator[str]:
    """In `align`. A column that is too narrow for that gets paragraphs, which TeX can break."""
    found = aligned(chain, _PAGE if is_page else _ARTICLE)
    if found is None:
        yield from _as_paragraphs(chain)
    elif is_page or found.width <= _COLUMN:
        yield from _align(chain, found)
    else:
        yield rf"\ifdim\linewidth>{(found.width + _NUMBER) / 2:.1f}em"
        yield from (*_align(chain, found), r"\else", *_as_paragraphs(chain), r"\fi")


def _align(chain: Chain, found: Alignment) -> Iterator[str]:
    environment = "align" if chain.labels else "align*"
    yield rf"\noindent\begin{{{environment}}}"
    for place, row in enumerate(found.rows, 1):
        left, right = (in_ascii(tidied(x.replace(BREAK, ""))).replace(r"\dfrac", r"\frac") for x in row[:2])
        gap = " && " if found.has_column else r" \qquad "
        reason = rf"{gap}\text{{{_text(row.reason)}}}" if row.reason else ""
        tag = "" if not chain.labels else r" \notag" if row.line is None else rf" \label{{{chain.labels[row.line]}}}"
        # A page does not end before a reason, inside a formula, or one row from an end.
        is_open = row.right and (row.line is None or not all(each.right for each in found.rows[place : place + 1]))
        is_open = is_open or place in (1, len(found.rows) - 1)
        yield f"  {left} &{right}{reason}{tag}" + (r" \\" + "*" * bool(is_open)) * (place < len(found.rows))
    yield rf"\end{{{environment}}}"


def _as_paragraphs(chain: Chain) -> Iterator[str]:
    """No page ends after the first line or before the last."""
    first, last = _formula(chain.first), len(chain.lines) - 1
    if not chain.hangs:
        yield rf"\lpsymdisplay{{{first}}}\nopagebreak"
    for position, line in enumerate(chain.lines):
        left = r"\quad" if not chain.hangs else rf"\hphantom{{{first}}}" if position else first
        reason = _text(line.reason) if text_width(line.reason) > NARROW else rf"\mbox{{{_text(line.reason)}}}"
        if chain.labels:
            reason += rf"\quad\refstepcounter{{equation}}\label{{{chain.labels[position]}}}\mbox{{(\theequation)}}"
        after = r"\smallskip" if position == last else (r"\nopagebreak" if position in (0, last - 1) else "")
        yield rf"\lpsymline{{{left}}}{{{{}}{_formula(line.formula)}}}{{{reason}}}{after}"


def _widest_piece(cell: Text) -> float:
    """A formula, a name or a word."""
    pieces = (piece for part in cell for piece in (part.split() if isinstance(part, str) else [part]))
    return max((text_width((piece,)) for piece in pieces), default=0)


def _table(table: Table) -> Iterator[str]:
    """A cell wraps if its column is wide, and a long table is cut so that pages can end inside it."""
    widths = tables.column_widths([table.header, *table.rows])
    shares = [min(width, tables.WIDEST_COLUMN) for width in widths]
    if sum(widths) + tables.GUTTER * len(widths) <= tables.PAGE:
        shares = widths
    elif sum(shares) + tables.GUTTER * len(shares) > tables.PAGE:
        # Words give way before the whole table is shrunk.
        columns = zip(table.header, *table.rows, strict=True)
        rigid = [max(map(_widest_piece, own)) for own in columns]
        shares = [min(share, max(least, _COLUMN_OF_WORDS)) for share, least in zip(shares, rigid, strict=True)]

    def row(cells: Sequence[Text]) -> str:
        written = [
            _text(cell)
            if text_width(cell) <= share
            else rf"\parbox[t]{{{share / 2:.1f}em}}{{\raggedright {_text(cell)}\strut}}"
            for cell, share in zip(cells, shares, strict=True)
        ]
        return " & ".join(written) + r" \\"

    parts: list[list[str]] = [[]]
    room = _LINES_IN_A_TABLE
    for cells in table.rows:
        lines = max(math.ceil(text_width(cell) / (share or 1)) for cell, share in zip(cells, shares, strict=True))
        if lines > room and parts[-1]:
            parts.append([])
            room = _LINES_IN_A_TABLE
        parts[-1].append(row(cells))
        room -= lines
    for part in parts:
        yield rf"\lpsymfit{{\renewcommand{{\arraystretch}}{{1.15}}\begin{{tabular}}{{{'l' * len(widths)}}}"
        yield from (r"\toprule", row(table.header), r"\midrule", *part, r"\bottomrule", r"\end{tabular}}")


def _figure(figure: Figure) -> Iterator[str]:
    def at(point: Point) -> str:
        return "({:.4f},{:.4f})".format(*figure.placed(point))

    def ticks(axis: Axis) -> Iterator[tuple[float, str]]:
        return ((axis.placed(value), number(text)) for value, text in axis.ticks)

    yield r"\par\medskip\ifdefined\tikz\noindent\begin{minipage}{\linewidth}"
    yield r"\lpsymfit{{\begin{{tikzpicture}}[x={}cm,y={}cm,font=\footnotesize,line join=round]".format(*_PICTURE)
    yield r"\draw (0,1) -- (0,0) -- (1,0);"
    yield from (rf"\draw ({x:.4f},0) -- +(0,-2pt) node[below] {{${text}$}};" for x, text in ticks(figure.x))
    yield from (rf"\draw (0,{y:.4f}) -- +(-2pt,0) node[left] {{${text}$}};" for y, text in ticks(figure.y))
    yield rf"\node[below=15pt] at (.5,0) {{{_text(figure.x.label)}}};"
    yield rf"\node[above right] at (0,1) {{{_text(figure.y.label)}}};"
    keys = []
    for position, series in enumerate(figure.series):
        red, green, blue = COLOURS[position % len(COLOURS)]
        colour = f"color={{rgb,255:red,{red};green,{green};blue,{blue}}}"
        style = f"thick,{colour},{_DASHES[position % len(_DASHES)]}"
        for piece in series.pieces:
            if len(piece) == 1:
                yield _dot(position, colour, at(piece[0]), 1 if len(series.pieces) > 40 else 1.6)
            else:
                yield rf"\draw[{style}] plot coordinates {{{' '.join(map(at, piece))}}};"
        key = _dot(position, colour, "(0,0)", 1.6) if series.is_dotted else rf"\draw[{style}] (0,0) -- (.6,0);"
        keys.append(rf"\tikz[baseline=-.5ex]{{{key}}}~{_text(series.legend)}")
    yield from (rf"\draw[thick] {at(mark)} circle[radius=3pt];" for mark in figure.marks)
    yield r"\end{tikzpicture}}"
    # The paper's own counter numbers it, so that a fragment's figures are in sequence with the paper's.
    label = rf"\label{{lpsym:figure:{figure.name}}}" if re.fullmatch(r"[\w.-]+", figure.name, re.ASCII) else ""
    yield r"{\centering\small " + "\\qquad\n".join(keys) + rf"\par\refstepcounter{{figure}}{label}%"
    yield rf"\textbf{{\figurename~\thefigure.}} {_text(figure.caption)}\par}}"
    yield r"\end{minipage}\else\emph{This figure needs the tikz package.}\fi\par\medskip"


def _dot(position: int, colour: str, centre: str, radius: float) -> str:
    """A disc, a cross or a square, so that series differ on a page without colour too."""
    corner, side = f"{centre} ++(-{radius}pt,-{radius}pt)", f"{2 * radius}pt"
    cross = rf"\draw[thick,{colour}] {corner} -- +({side},{side}) +(0pt,{side}) -- +({side},0pt);"
    square = rf"\draw[{colour}] {corner} rectangle +({side},{side});"
    return (rf"\fill[{colour}] {centre} circle[radius={radius}pt];", cross, square)[position % 3]
