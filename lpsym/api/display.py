"""Expressions and results in a terminal and in a notebook."""

from lpsym import results
from lpsym.api import naming
from lpsym.api.listing import likelihoods_of
from lpsym.document import Case, Claim, Finding, Place
from lpsym.render.details import Details, abridged
from lpsym.render.mathematics import latex_of
from lpsym.render.verdicts import labelled
from lpsym.statements.errors import LpsymError
from lpsym.statements.terms import Term, is_distribution, subterms, unwrapped, with_parents

_WIDTH = 160
_MOST_CELLS = 16
_LISTED = ("table", "lookup", "bernoulli")


def _details(found: results.Result) -> list[str]:
    """As `lpsym check` gives them."""
    place = Place("", 0, 0, "")
    case = Case("", place, found.statement)
    finding = Finding(Claim(place, "", "claim", "proved", (case,)), case, found)
    return list(Details(_WIDTH).lines(finding, found))


def result_text(found: results.Result) -> str:
    term = found.statement.term
    claimed = "a derivation" if term.op == "derivation" else abridged(str(term), _WIDTH)
    trusted = ", ".join(citation.text for citation in found.statement.citations)
    verdict = labelled(found.verdict, found.checked_by) + (f", assuming {trusted}" if trusted else "")
    return "\n    ".join([f"{verdict}: {claimed}", *_details(found)])


def of_result(found: results.Result) -> dict[str, str]:
    from lpsym.render import markdown, models, result_sections
    from lpsym.render.layout import Report

    statement = found.statement
    model = models.of_statement(statement)
    _, _, text = markdown.document(Report((), (*model, *result_sections.section(found, ())))).partition("\n\n")
    return {"text/markdown": text}


def of_expression(term: Term) -> dict[str, str]:
    """A small experiment that was given by its probabilities is a table, and all else is a formula."""
    term = naming.named_apart(term)[term]
    if any(part.op == "packed_row" for part in subterms(term)) and term.op == "random":
        return {}
    table = _table(term) if _is_small(term) else None
    if table is None and term.op in ("random", "let"):
        sign = r"\sim" if term.op == "random" else "="
        return {"text/latex": rf"$\displaystyle {latex_of(term)} {sign} {latex_of(term.args[0])}$"}
    return {"text/latex": rf"$\displaystyle {table or latex_of(term)}$"}


def _is_small(term: Term) -> bool:
    variables = with_parents(term.randoms)
    if len(variables) != 1 or term.locals or is_distribution(term):
        return False
    distribution = unwrapped(variables[0].args[0])
    return distribution.op in _LISTED and all(
        len(part.args) <= 2 * _MOST_CELLS and part.op not in ("packed_row", "range") and not part.binds
        for part in subterms(term)
    )


def _table(term: Term) -> str | None:
    try:
        found = likelihoods_of(term)
    except LpsymError:
        return None
    header = [latex_of(term), *map(latex_of, found.outcomes)]
    rows = [
        [", ".join(f"{latex_of(name)} = {latex_of(x)}" for name, x in zip(found.unknowns, point, strict=True)) or "P"]
        + [latex_of(cell) for cell in cells]
        for point, cells in found.rows.items()
    ]
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{array}}{{c|{'c' * len(found.outcomes)}}} {' & '.join(header)} \\ \hline {body} \end{{array}}"
