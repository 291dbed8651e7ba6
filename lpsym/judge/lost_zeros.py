"""A row whose numerals may have lost their trailing zeros is judged in both readings."""

from dataclasses import replace

from lpsym.document import LostZeros
from lpsym.results import Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, Term, apply, numeral, subterms


def with_zeros(statement: Statement, lost: LostZeros) -> Statement:
    images: dict[Term, Term] = {}
    # Python can give a row's own comparison a name. What the model uses stays as it is.
    model = [term for term in statement.declarations() if term.op != "let"]
    kept = set(subterms(*model, *statement.assumptions, *statement.citations))
    for term in subterms(statement.term, *statement.where):
        args = tuple(images.get(arg, arg) for arg in term.args)
        if term.op == "~=" and (longer := lost.longer.get(args[1].text.removeprefix("-"))):
            images[term] = apply("~=", args[0], numeral(("-" if args[1].text.startswith("-") else "") + longer))
        elif args != term.args and not (term.op in DECLARATIONS and term in kept):
            images[term] = term.rebuilt(args)
    where = tuple(images.get(term, term) for term in statement.where)
    return replace(statement, term=images.get(statement.term, statement.term), where=where)


def agreed(as_typed: Result, longer: Result, lost: LostZeros) -> Result:
    """The result for the row as it stands, if the other reading has the same."""
    if as_typed.verdict in ("error", "undecided"):
        return as_typed
    if longer.verdict == "undecided":
        return Result(as_typed.statement, "undecided", reason=longer.reason, seconds=longer.seconds)
    if longer.verdict == as_typed.verdict and (longer.verdict != "shown" or str(longer.value) == str(as_typed.value)):
        return as_typed
    short, long = (" and ".join(texts) for texts in (lost.longer, lost.longer.values()))
    fix = lost.fix or f"write `~= {lost.column} to {lost.places} places`, or `~= {lost.column} as typed`"
    return Result(
        as_typed.statement,
        "error",
        reason=f"{short} may have been {long} before a spreadsheet dropped its zeros, and the verdict depends on "
        f"that: {fix}",
    )
