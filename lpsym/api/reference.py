"""`python -m lpsym.api.reference`, in a checkout, writes docs/reference.md and words.pyi from the vocabulary."""

import textwrap
from pathlib import Path

from lpsym.api.calls import documentation_of, signature_of
from lpsym.kernel.terms import PRINCIPLES
from lpsym.statements.vocabulary import PRINCIPLE_DOCUMENTATION, WORDS, Word

COMMAND = "python -m lpsym.api.reference"
_HEADINGS = {
    "distribution": "Distributions", "quantity": "Quantities", "notion": "Notions", "construction": "Constructions",
    "prior": "Priors", "function": "Functions", "value": "Values",
}  # fmt: skip
_INTRODUCTION = f"""\
# Reference

Every word works in a [claims file](language.md) and, as `lp.NAME`, in [Python](python.md). An argument in square
brackets is optional. In a claims file, `given` comes after a bar: `P(event | given)`. A word marked † ranges over
the parameters: `where` narrows them, and only constants can be set from outside.

`{COMMAND}` writes this page from `lpsym/statements/vocabulary.py`."""


def manual() -> str:
    sections = [_INTRODUCTION]
    for kind in dict.fromkeys([*_HEADINGS, *(word.kind for word in WORDS.values())]):
        rows = {f"`{_usage(w)}`" + " †" * w.binds: w.documentation for w in WORDS.values() if w.kind == kind}
        sections.append(_section(_HEADINGS.get(kind, kind.capitalize()), rows))
    principles = {f"`{name}`": PRINCIPLE_DOCUMENTATION[name] for name in PRINCIPLES}
    sections.append(_section("Principles of evidence", principles))
    return "\n\n".join(sections) + "\n"


def _usage(word: Word) -> str:
    names = [(f"[{a.name}]" if a.optional else a.name) + ", ..." * a.repeated for a in word.arguments]
    return f"{word.name}({', '.join(names)})" if names else word.name


def _section(heading: str, rows: dict[str, str]) -> str:
    lines = [
        f"| {word} | {meaning.translate({ord(c): chr(92) + c for c in '*|<'})} |" for word, meaning in rows.items()
    ]
    return "\n".join([f"## {heading}", "", "| word | meaning |", "|---|---|", *lines])


def stub() -> str:
    head = [
        f"# Written by `{COMMAND}`.\n# fmt: off\n# ruff: noqa: E501\nfrom collections.abc import Callable",
        "from lpsym.api.expressions import Expr, Operand",
    ]
    return "\n\n".join([*head, *map(_declaration, WORDS.values())]) + "\n"


def _declaration(word: Word) -> str:
    if not word.arguments:
        return f'{word.name}: Expr\n"""{word.documentation}"""'
    signature = str(signature_of(word)).replace("'", "")
    return f"def {word.name}{signature}:\n" + textwrap.indent(f'"""{documentation_of(word)}"""', "    ")


def generated() -> dict[Path, str]:
    folder = Path(__file__).parent
    return {folder.parents[1] / "docs" / "reference.md": manual(), folder / "words.pyi": stub()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
