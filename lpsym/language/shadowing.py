"""A new name may hide a declared one, but not where a reader would take it to change what was declared."""

from collections.abc import Sequence

from lpsym.language.cursor import Cursor
from lpsym.language.tokens import Token
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, UNKNOWNS, Term, involved, is_function, subterms
from lpsym.statements.vocabulary import WORDS


def reader_of(hidden: Term | None, scope: Sequence[Term], *, is_used: bool) -> Term | None:
    """A declaration through which the scope of a new name still depends on the name that it hides.

    `is_used` says whether the new name stands in its scope. In f(X) = X - mean, where mean is E(X), it does, and
    the hidden X is averaged out, so nothing is amiss.
    """
    if hidden is None or hidden.op not in DECLARATIONS or is_function(hidden):
        return None
    if hidden.op in UNKNOWNS and hidden not in involved(*scope):
        return None
    if hidden.randoms and is_used and not any(hidden.randoms & part.randoms for part in scope):
        return None
    reaching, readers = {hidden}, []
    for term in subterms(*scope):
        if not reaching.isdisjoint(term.args):
            reaching.add(term)
            if term.op in (*DECLARATIONS, "citation"):
                readers.append(term)
    return readers[-1] if readers else hidden if not reaching.isdisjoint(scope) else None


def mistaken_for(hidden: Term, parser: Cursor) -> Token | None:
    """Where a claim names a column, and a reader would take that for the computed thing of the same name."""
    if not any(term.op == "random" for term in subterms(hidden)) and not is_function(hidden):
        return None
    tokens = parser.tokens
    for position, token in enumerate(tokens):
        if (token.kind, token.text) != ("name", hidden.text):
            continue
        if is_function(hidden):
            is_mistaken = tokens[position + 1].kind == "("
        elif hidden.randoms:
            callers = (tokens[start - 1] for start, end in parser.partners.items() if 0 < start < position < end)
            is_mistaken = any(x.role == "@" for by in callers if by.text in WORDS for x in WORDS[by.text].arguments)
        else:
            is_mistaken = tokens[position - 1].kind not in ("~=", "==", "=")
        if is_mistaken:
            return token
    return None


def idle_settings(statement: Statement) -> list[Term]:
    """The parameters that a row sets to no effect, though it seems to hold them fixed while a `sup` varies others."""
    given, bound = dict(statement.settings), statement.term.bound
    parts = (statement.term, *statement.conditions, *statement.citations, *given.values())
    read = involved(*parts, *(name.args[0] for name in given))
    return [] if bound <= given.keys() else [name for name in given if name in bound - read]


def for_idle_setting(name: Term) -> str:
    return (
        f"this ranges over {name}, so the column {name} does not set it: rename the column {name}0, and to "
        f"hold {name} fixed write (Q; {name} = {name}0) inside, or `where {name} == {name}0`"
    )


def for_local(name: str, hidden: Term, reader: Term) -> str:
    fix = f"give it another name, such as {name}0"
    if hidden.op in UNKNOWNS:
        fix += f". To set {name} to it, write (...; {name} = {name}0)"
    elif not hidden.randoms:
        fix += f". To set {name} to it, declare `constant {name} in ...` and write (...; {name} = {name}0)"
    return f"this new {name} does not change the {name} that {reader.text} uses: {fix}"


def for_column(hidden: Term, reader: Term) -> str:
    user = "an assumption" if reader is hidden else reader.text
    fix = "" if hidden.randoms else f"declare `constant {hidden} in ...` in place of the `let`, or "
    return f"the column {hidden} does not change the {hidden} that {user} uses: {fix}rename the column"
