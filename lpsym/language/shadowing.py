"""A new name may hide a declared one, but not where a reader would take it to change what was declared."""

from collections.abc import Sequence

from lpsym.statements.terms import DECLARATIONS, UNKNOWNS, Term, involved, is_function, subterms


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
