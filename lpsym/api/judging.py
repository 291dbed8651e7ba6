"""Verdicts and values."""

from collections.abc import Callable
from typing import Any, Unpack

from lpsym import results
from lpsym.api import session
from lpsym.api.answers import Result, Results
from lpsym.api.expressions import Operand, term_of
from lpsym.api.printed_rows import Places, Rows, claims_of_rows, records_of
from lpsym.api.session import forget as forget
from lpsym.api.statements import Claim, Clauses, claim, with_clauses
from lpsym.judge.decide import Judge
from lpsym.judge.lost_zeros import agreed, with_zeros
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.statement import Statement


def check(
    proposition: Operand, *, timeout: float | None = None, require_kernel: bool = False, **clauses: Unpack[Clauses]
) -> Result:
    """Prove or refute a claim, for all values of the parameters and constants that it leaves free.

    A claim with no meaning raises InvalidInput. After `timeout` seconds, the verdict is undecided. With
    `require_kernel`, so is a verdict that the kernel has not checked.
    """
    return _answer(claim(proposition, **clauses), timeout, require_kernel=require_kernel)


def check_rows(
    proposition: Callable[..., Operand] | Operand,
    rows: Rows,
    *,
    places: Places = None,
    timeout: float | None = None,
    require_kernel: bool = False,
    **clauses: Unpack[Clauses],
) -> Results:
    """A verdict for each row of a printed table: the language's `for each`.

    A column named after a parameter or constant sets it. A function gets the columns that its arguments name.
    `places` says to how many decimal places the cells were printed, if a spreadsheet has dropped their last zeros.
    """
    found, records = Results(), records_of(rows)
    try:
        for each in claims_of_rows(proposition, records, places, clauses):
            found.append(_answer(each, timeout, require_kernel=require_kernel))
    except InvalidInput as error:
        raise InvalidInput(f"row {len(found) + 1}: {error}") from None
    if len(found) == 0:
        raise InvalidInput("the table has no rows, so there is nothing to check")
    return found


def show(
    expression: Operand, *, timeout: float | None = None, require_kernel: bool = False, **clauses: Unpack[Clauses]
) -> Result:
    """Compute an expression. The result has its value, and what was found on the way.

    With `require_kernel` the kernel computes the value, or else it is undecided.
    """
    draft = expression.draft if isinstance(expression, Claim) else Statement(term_of(expression))
    return _answer(Claim(with_clauses(draft, clauses), expected="shown"), timeout, require_kernel=require_kernel)


def value(
    expression: Operand, *, timeout: float | None = None, require_kernel: bool = False, **clauses: Unpack[Clauses]
) -> Any:
    """The exact value, as a SymPy expression in the parameters and constants that are free.

    A tuple, a lookup table and a label come as Python's own. A number known only by bounds is an AccumBounds.
    """
    result = show(expression, timeout=timeout, require_kernel=require_kernel, **clauses)
    if result.verdict == "undecided":
        raise Undecided(result.reason or "")
    return result.value


def _answer(claimed: Claim, timeout: float | None, *, require_kernel: bool = False) -> Result:
    found = judged(claimed, timeout, require_kernel=require_kernel)
    if found.verdict == "error":
        raise InvalidInput(found.reason or "", found.culprit)
    return Result(found, claimed, timeout)


def judged(claimed: Claim, timeout: float | None, *, require_kernel: bool = False) -> results.Result:
    shows = Judge.show_by_kernel if require_kernel else Judge.show
    job, statement = shows if claimed.expected == "shown" else Judge.decide, claimed.statement
    found = session.run(job, statement, timeout, require_kernel=require_kernel)
    if lost := claimed.lost_zeros:
        return agreed(
            found, session.run(job, with_zeros(statement, lost), timeout, require_kernel=require_kernel), lost
        )
    return found
