"""What the calls in one process share: a judge with all that it has computed, and the assumptions of loaded files."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import RLock
from typing import NamedTuple, TypeVar, cast

from lpsym.api import naming
from lpsym.judge.decide import Judge
from lpsym.results import Result
from lpsym.statements.errors import InvalidInput, LpsymError
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, subterms

T = TypeVar("T")

assumed: dict[Term, tuple[Term, ...]] = {}
"""For a parameter, constant or arbitrary object of a loaded file, what that file assumes."""

_lock = RLock()
if hasattr(os, "register_at_fork"):
    # A child must not start with the lock in the hands of a thread that it does not have.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_judge = Judge(values=False)
# The judge's results are tied to terms, which live only while something holds them.
_recent: deque[Statement] = deque(maxlen=64)


@contextmanager
def judge() -> Iterator[Judge]:
    with _lock:
        try:
            yield _judge
        except BaseException as error:
            # Work that was interrupted may have left a half-made entry behind.
            if not isinstance(error, LpsymError):
                forget()
            raise


def run(
    action: Callable[[Judge, Statement], T],
    statement: Statement,
    timeout: float | None,
    *,
    require_kernel: bool = False,
) -> T | Result:
    """With a time limit, it runs in a process of its own, and gives an undecided result if that has to be ended."""
    if timeout is None:
        with judge() as shared:
            shared.require_kernel = require_kernel
            return action(shared, statement)
    from lpsym.judge import workers

    if not timeout > 0:
        raise InvalidInput(f"timeout={timeout!r} leaves no time: give a positive number of seconds, or None")
    found = workers.run(workers.Task(action, statement, values=False, require_kernel=require_kernel), timeout)
    if isinstance(found, Result) and found.reason:
        found.reason = found.reason.replace("--timeout", "timeout=")
    return cast("T | Result", found)


def require_model(judge: Judge, statement: Statement) -> None:
    """Refuse a faulty distribution, as a verdict would."""
    for term in subterms(*statement.terms):
        if term.op == "random" and (fault := judge.validate(term, statement.assumptions)):
            raise InvalidInput(fault.reason or "", fault.culprit)


def forget() -> None:
    """Drop all that has been computed, to free memory or to time a computation from the start."""
    global _judge
    with _lock:
        _judge = Judge(values=False)
        _recent.clear()


class Declared(NamedTuple):
    """What a function that builds claims may rely on, without holding it."""

    names: dict[str, Term]
    assumptions: dict[Term, tuple[Term, ...]]
    rank: int


def declared() -> Declared:
    return Declared(naming.visible(), dict(assumed), naming.next_rank())


def adopt(elsewhere: Declared) -> None:
    """Go on from another process's declarations, so that a claim means here what it would mean there."""
    assumed.update(elsewhere.assumptions)
    for unknown in elsewhere.names.values():
        naming.make_visible(unknown)
    naming.continue_from(elsewhere.rank)


def statement_of(draft: Statement) -> Statement:
    """As a file would have it: with all its assumptions, and a name of its own for each thing."""
    [statement] = statements_of(draft)
    _recent.append(statement)
    return statement


def statements_of(*drafts: Statement) -> list[Statement]:
    """The same, for several that share their names."""
    terms = [term for draft in drafts for term in (*draft.terms, *draft.axioms)]
    inherited = [each for term in (subterms(*terms) if assumed else ()) for each in assumed.get(term, ())]
    images = naming.named_apart(*terms, *inherited)
    return [
        mapped(replace(draft, assumptions=tuple(dict.fromkeys((*inherited, *draft.assumptions)))), images)
        for draft in drafts
    ]


def mapped(statement: Statement, images: dict[Term, Term]) -> Statement:
    return Statement(
        images[statement.term],
        tuple(images[term] for term in statement.assumptions),
        tuple(images[term] for term in statement.where),
        tuple((images[name], images[value]) for name, value in statement.settings),
        statement.principles,
        tuple(images[term] for term in statement.citations),
        tuple(images[term] for term in statement.axioms),
    )
