"""Reports through the programs that people read them with: pdflatex and a browser."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.render import html, latex, markdown
from lpsym.render.formulas import name, words
from lpsym.render.layout import Display, Figure, Heading, Paragraph, Report, Table
from lpsym.render.notes import prose
from lpsym.render.pdf import typeset
from lpsym.render.typography import SYMBOLS

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
REPORTS = ["cases", "awkward", "proofs"]


def blemishes(source):
    return re.findall(r"(?:Overfull|Missing character).*\n.*", typeset(source).log)


def in_a_paper(fragment, packages, options=""):
    opening = rf"\documentclass[{options}]{{article}}\usepackage{{{packages}}}\begin{{document}}"
    return f"{opening}\nBefore.\n\n{fragment}\nAfter.\n\\end{{document}}"


@needs_pdflatex
@pytest.mark.parametrize("which", REPORTS)
def test_a_report_compiles_with_nothing_off_the_page(which, request):
    source = latex.document(request.getfixturevalue(which))
    assert source.isascii()
    assert blemishes(source) == []


@needs_pdflatex
@pytest.mark.parametrize("which", ["cases", "awkward"])
def test_a_fragment_fits_a_column_of_a_two_column_paper(which, request):
    fragment = latex.fragment(request.getfixturevalue(which))
    (packages,) = re.findall(r"usepackage\{(.*?)\}", fragment.partition("\n")[0])
    assert blemishes(in_a_paper(fragment, f"lmodern,{packages}", "twocolumn")) == []


@needs_pdflatex
def test_fragments_need_only_the_ams_packages_and_can_share_a_paper(cases):
    figure = next(block for block in cases.blocks if isinstance(block, Figure))
    # An opening table is wide, and shrinks only with graphicx.
    blocks = [x for x in cases.blocks[:300] if not (isinstance(x, Table) and x.header[0] == ("Item",))]
    fragment = latex.fragment(Report((), (*blocks, figure)))
    assert blemishes(in_a_paper(2 * fragment, "amsmath,amssymb")) == []


@needs_pdflatex
def test_any_title_survives_the_table_of_contents(awkward):
    source = latex.document(
        Report(("Title",), (Paragraph(("Five files.",)), *[Heading(awkward.title), Paragraph(("Text.",))] * 5))
    )
    assert r"\tableofcontents" in source and blemishes(source) == []


def test_no_markup_or_control_code_passes_into_html_or_markdown(awkward):
    page, text = html.document(awkward), markdown.document(awkward)
    assert all(line.isprintable() for line in (page + text).replace("\xa0", " ").split("\n"))
    assert "&lt;img" in page and not re.search("<(img|script|!--)", page)
    assert r"\<img" in text and not re.search(r"(?<!\\)<(img|script|!--)|```", text)


PIECES = [*"$${}{}^_'\\&#%~ x1(é統θ≤\u0302", r"\frac", r"\sqrt", r"\text", r"\hat", r"\left", r"\mathbb", r"\input"]
TEXTS = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=9).map(lambda x: f"${''.join(x)}$")


@needs_pdflatex
@settings(max_examples=3)
@given(st.lists(TEXTS, min_size=150, max_size=150))
def test_no_text_stops_pdflatex_or_the_conversion_to_mathml(texts):
    texts = [*texts, *(f"$\\{symbol}_1$" for symbol in SYMBOLS)]
    blocks = [block for x in texts for block in (Paragraph(prose(x)), Display(words(x) + " = " + name(x)))]
    assert blemishes(latex.document(Report(("Title",), tuple(blocks)))) == []
    assert html.document(Report((), tuple(blocks))).count('class="display"') == len(texts)


MEASURE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
document.body.textContent = JSON.stringify({
  overflow: document.documentElement.scrollWidth - innerWidth,
  scrolling: all(".display, .chain").filter(x => x.scrollWidth > x.clientWidth + 2).map(x => x.textContent),
  commands: all("mi, mo, mn").map(x => x.textContent).filter(text => /\\\\./.test(text)),
  stacked: all("mfrac").map(x => x.children[1].getBoundingClientRect().top > x.getBoundingClientRect().top + 2),
  curves: all("figure > svg").map(x => x.querySelectorAll("polyline, circle").length),
  scripts: all("script").length,
  loaded: performance.getEntriesByType("resource").length,
});
</script>"""


def measured(page, folder):
    """The page's own policy would stop the measuring script, so that is taken out of this copy."""
    path = folder / "report.html"
    path.write_text(re.sub("<meta http-equiv.*", "", page).replace("</body>", MEASURE), encoding="utf-8")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", f"--user-data-dir={folder / 'profile'}", "--window-size=900,900"]
    flags += [f"--disable-{feature}" for feature in quiet]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    run = subprocess.run(
        ["chromium", *flags, "--dump-dom", path.as_uri()], capture_output=True, timeout=120, check=True
    )
    return json.loads(unescape(re.search(r"<body>(\{.*\})", run.stdout.decode(), re.DOTALL)[1]))


@needs_chromium
@pytest.mark.parametrize("which", ["awkward cases", "proofs"])
def test_a_browser_lays_out_the_mathematics_within_the_window(which, request, tmp_path):
    parts = [request.getfixturevalue(each) for each in which.split()]
    report = Report(parts[0].title, tuple(block for part in parts for block in part.blocks))
    found = measured(html.document(report), tmp_path)
    assert found["overflow"] <= 0
    assert found["scrolling"] == found["commands"] == []
    assert found["stacked"] and all(found["stacked"])
    assert len(found["curves"]) == sum(isinstance(block, Figure) for block in report.blocks) and all(found["curves"])
    assert (found["scripts"], found["loaded"]) == (1, 0)
