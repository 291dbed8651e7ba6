"""A report as one HTML file, with MathML and inline SVG, that loads nothing and runs nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape

from lpsym.render import svg
from lpsym.render.layout import Block, Chain, Display, Figure, Heading, Inline, Math, Paragraph, Report, Table, Text
from lpsym.render.mathml import mathml
from lpsym.render.typography import printable

_STYLE = """
body { font: 1.1rem/1.5 "Latin Modern Roman", Georgia, serif; color: #1a1a1a; background: #fff;
  max-width: 50rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math }
mtext.name { font: italic 1em "Latin Modern Roman", Georgia, serif } mtd { text-align: -webkit-left }
code { font-family: "Latin Modern Mono", ui-monospace, monospace; font-size: 1em }
h1 { text-align: center; font-weight: normal; line-height: 1.2 }
h2 { margin: 2.5rem 0 .3rem; line-height: 1.2 } h3 { margin: 2rem 0 .3rem }
p { margin: .5rem 0 }
nav ol { columns: 20rem; font-size: .9em } nav a { color: inherit }
.claim, .opening { margin-top: 1.5rem } .remark, .footnote { font-size: .9em; color: #555 }
.display, .chain { margin: .5rem 0 .5rem 1.5rem; overflow: auto hidden; padding: .15rem 0 }
.display math, .chain math { math-style: normal; margin: .2rem 0 }
.chain { display: grid; grid-template-columns: auto 1fr; align-items: baseline; row-gap: .2rem }
.chain .above { grid-column: 1 / -1 } .chain .above ~ .line { padding-left: 1rem }
.line { grid-column: 2; display: flex; flex-wrap: wrap; align-items: baseline; column-gap: 1.5rem }
.reason { margin-left: auto; padding-right: .2rem; font-size: .85em; font-style: italic; color: #555 }
.reason math { math-style: compact }
.table { overflow: auto hidden; margin: .8rem 0 }
table { margin: auto; border-collapse: collapse; border-block: 2px solid; overflow-wrap: break-word }
th { font-weight: normal; border-bottom: 1px solid } th, td { padding: .15rem .7rem; text-align: left }
figure { margin: 1.2rem 0; text-align: center } figure > svg { max-width: 100% ; height: auto }
figcaption { font-size: .9em } .key { display: inline-block; margin: 0 .8rem }
"""
_TAGS = {"strong": "strong", "emphasis": "em", "code": "code"}


def document(report: Report) -> str:
    headings = [block for block in report.blocks if isinstance(block, Heading) and block.is_chapter]
    links = "".join(f'<li><a href="#part-{n}">{_text(each.text)}</a></li>' for n, each in enumerate(headings, 1))
    anchors = {id(each): n for n, each in enumerate(headings, 1)}
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{_without_tags(report.title)}</title>",
        f"<style>{_STYLE}</style>",
    ]
    body = [f"<h1>{_text(report.title)}</h1>", f"<nav><ol>{links}</ol></nav>" if links else ""]
    body += ["".join(_block(block, anchors.get(id(block)))) for block in report.blocks]
    return "\n".join(
        ['<!DOCTYPE html>\n<html lang="en">\n<head>', *head, "</head>\n<body>", *body, "</body>\n</html>\n"]
    )


def _text(text: Iterable[Inline]) -> str:
    def written(part: Inline) -> str:
        if isinstance(part, Math):
            return mathml(part.formula)
        if isinstance(part, str):
            return escape(printable(part))
        return f"<{_TAGS[part.style]}>{written(part.text)}</{_TAGS[part.style]}>"

    return "".join(map(written, text))


def _without_tags(text: Text) -> str:
    return re.sub("<[^>]*>", "", _text(text))


def _block(block: Block, anchor: int | None) -> Iterator[str]:
    match block:
        case Heading(is_chapter=False):
            yield f"<h3>{_text(block.text)}</h3>"
        case Heading():
            yield f'<h2 id="part-{anchor}">{_text(block.text)}</h2>'
        case Paragraph():
            yield f'<p class="{block.role}">{_text(block.text)}</p>'
        case Display():
            yield f'<div class="display">{mathml(block.formula, display=True)}</div>'
        case Chain():
            place = "beside" if block.hangs else "above"
            yield f'<div class="chain"><div class="{place}">{mathml(block.first, display=True)}</div>'
            for line in block.lines:
                formula, reason = mathml(line.formula, display=True), _text(line.reason)
                yield f'\n<div class="line"><span>{formula}</span><span class="reason">{reason}</span></div>'
            yield "</div>"
        case Table():
            yield f'<div class="table"><table><thead>{_row("th", block.header)}</thead><tbody>'
            yield from (_row("td", cells) for cells in block.rows)
            yield "</tbody></table></div>"
        case Figure():
            yield f"<figure>{svg.picture(block)}<figcaption>"
            for position, series in enumerate(block.series):
                yield f'<span class="key">{svg.key(position, series)} {_text(series.legend)}</span>'
            yield f"<br><strong>Figure {block.number}.</strong> {_text(block.caption)}</figcaption></figure>"


def _row(tag: str, cells: Iterable[Text]) -> str:
    return "\n<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"
