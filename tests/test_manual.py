"""The examples in the README and the manual run as they are printed."""

import doctest
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import as_expected

from lpsym.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "text",
    [pytest.param(text, id=f"{page.stem}-{n}") for page in PAGES for n, text in enumerate(blocks(page, "claims"), 1)],
)
def test_claims(text):
    as_expected(text)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.stem)
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.stem)
def test_commands(page, tmp_path, monkeypatch):
    """A claims file that no command has written is the page's first."""
    monkeypatch.chdir(tmp_path)
    for command, printed in re.findall(r"^\$ lpsym (.*)\n((?:(?!\$).*\n)*)", "".join(blocks(page, "console")), re.M):
        words, silenced, _ = command.partition(" > /dev/null")
        for file in map(Path, re.findall(r"\S+\.claims", words)):
            if not file.exists():
                file.write_text(blocks(page, "claims")[0], encoding="utf-8")
        result = CliRunner().invoke(main, words.split())
        assert (result.exit_code, "" if silenced else result.output) == (0, printed)


def test_the_readme_shows_the_example_that_ships():
    assert blocks(PAGES[0], "claims")[0] == (ROOT / "lpsym/cli/example.claims").read_text(encoding="utf-8")


def without_blocks(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "proofs/README.md", ROOT / "docs/tutorial.ipynb"],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_links(page):
    prose = re.sub(r"`[^`\n]*`", "", without_blocks(page))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), (file, anchor)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_architecture_lists_every_package():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    packages = {file.parent.name for file in (ROOT / "lpsym").glob("*/**/__init__.py")}
    assert [name for name in packages if not re.search(rf"[`/]{name}/", page)] == []
