"""Whole claims files through the workers, with each error put where it stands."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from lpsym.document import Case, Claim, Declaration, Document, Fault, Finding, Place
from lpsym.judge.lost_zeros import agreed, with_zeros
from lpsym.judge.misprints import with_entries
from lpsym.judge.workers import DEFAULT_LIMITS, Task, run_all
from lpsym.processes import Limits
from lpsym.results import Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import UNKNOWNS, Term, subterms


def check_documents(
    documents: Sequence[Document],
    *,
    jobs: int = 1,
    limits: Limits = DEFAULT_LIMITS,
    values: bool = True,
    require_kernel: bool = False,
    progress: Callable[[str, float], None] | None = None,
    warn: Callable[[Fault], None] = lambda _: None,
) -> Generator[Document | Finding | Fault, None, None]:
    """Each document, then its findings and the faults outside its claims, in file order.

    `progress` hears the name of what is awaited, and for how many seconds that has run. `warn` hears of a file's
    declarations that could not be checked within the limits.
    """
    named = [each for group, document in enumerate(documents) for each in _tasks(document, group)]
    results = run_all(
        [task._replace(values=values, require_kernel=require_kernel) for _, task in named],
        jobs=jobs,
        limits=limits,
        progress=progress and (lambda index, seconds: progress(named[index][0], seconds)),
    )

    def decide(statements: list[Statement]) -> list[Result]:
        tasks = [Task("decide", each, values=False, require_kernel=require_kernel) for each in statements]
        return list(filter(None, run_all(tasks, limits=limits)))

    # A document's last input is its own file.
    used = {path for document in documents for path in document.inputs[:-1]}
    with closing(results):
        for document in documents:
            yield document
            for event in _findings(
                document, results, warn, is_used=bool(used) and Path(document.file).resolve() in used
            ):
                yield with_entries(event, decide) if isinstance(event, Finding) else event


def _needs_validating(item: Declaration, document: Document) -> bool:
    return item.term.op in ("random", *UNKNOWNS) and not document.faulty_assumption


def _tasks(document: Document, group: int) -> Iterator[tuple[str, Task]]:
    assumptions = document.assumptions
    for item in document.items:
        if isinstance(item, Declaration) and _needs_validating(item, document):
            yield item.term.text, Task("validate", Statement(item.term, assumptions), group)
        elif isinstance(item, Claim):
            for case in item.cases:
                if isinstance(case.statement, Statement):
                    task = Task("show" if item.keyword == "show" else "decide", case.statement, group)
                    yield case.name, task
                    if case.lost_zeros:
                        yield case.name, task._replace(statement=with_zeros(case.statement, case.lost_zeros))


def _findings(
    document: Document, results: Iterator[Result | None], warn: Callable[[Fault], None], *, is_used: bool
) -> Iterator[Finding | Fault]:
    """It takes one result for each of `_tasks`."""
    faulty: dict[Term, Place] = {}
    unchecked: list[tuple[Declaration, Result]] = []
    for item in document.items:
        if isinstance(item, Fault):
            yield item
        elif isinstance(item, Declaration) and _needs_validating(item, document):
            result = next(results)
            # A distribution that is undecided here is checked again by each claim that uses it.
            if result and result.verdict == "undecided":
                unchecked.append((item, result))
            elif result and result.verdict == "error":
                fault = _inherited(faulty, [item.term], item.place) or _fault(document, item, item.place, result)
                faulty[item.term] = fault.cause or fault.place
                if not fault.cause:
                    yield fault
        elif isinstance(item, Claim):
            for case in item.cases:
                yield Finding(item, case, _outcome(document, item, case, faulty, results))
    if unchecked:
        warn(_warning(*unchecked[0], len(unchecked) - 1))
    if not (document.claims or is_used) and not any(isinstance(item, Fault) for item in document.items):
        yield Fault(
            Place(document.file, 1, 1, ""),
            "there is nothing to check in this file: add a statement such as claim NAME: ...",
        )


def _warning(first: Declaration, result: Result, more: int) -> Fault:
    subject = f"{first.term.text} and {more} more declarations are" if more else f"{first.term.text} is"
    message = f"warning: {subject} checked only where a claim uses {'them' if more else 'it'}, since {result.reason}"
    return Fault(first.place._replace(source=""), message)


def _outcome(
    document: Document, claim: Claim, case: Case, faulty: dict[Term, Place], results: Iterator[Result | None]
) -> Result | Fault:
    if isinstance(case.statement, Fault):
        return case.statement
    missing = Result(case.statement, "undecided", reason="the judge gave no result")
    result = next(results) or missing
    if case.lost_zeros:
        result = agreed(result, next(results) or missing, case.lost_zeros)
    if inherited := _inherited(faulty, case.statement.terms, claim.place):
        return inherited
    return _fault(document, claim, case.place, result) if result.verdict == "error" else result


def _inherited(faulty: dict[Term, Place], terms: Sequence[Term], place: Place) -> Fault | None:
    used = next((term for term in subterms(*terms) if term in faulty), None) if faulty else None
    return Fault.following(used.text, place, faulty[used]) if used else None


def _fault(document: Document, item: Claim | Declaration, place: Place, result: Result) -> Fault:
    """An error stays with its claim or row. A culprit there gives the column, and one elsewhere is named."""
    message, blamed = result.reason or "this has no value", document.place_of(result.culprit, item)
    if blamed and place == item.place and result.culprit in item.places:
        return Fault(blamed, message)
    if blamed and result.culprit not in item.places and result.culprit and result.culprit.args:
        message += f" (see {blamed.seen_from(place)})"
    return Fault(place, message)
