"""Each printed number in a claim, judged by itself. A refuted row may have more than one that is wrong."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from lpsym.document import Entry, Finding, LostZeros
from lpsym.judge.describe import left_side
from lpsym.judge.lost_zeros import agreed, with_zeros
from lpsym.language.spreadsheet_numerals import Printed
from lpsym.render.decimals import decimal_text, digits_to_tell_apart, right_digits
from lpsym.render.verdicts import reach
from lpsym.results import Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, unwrapped

_LONGEST_VALUE = 24
Decide = Callable[[list[Statement]], Sequence[Result]]


def with_entries(finding: Finding, decide: Decide) -> Finding:
    result, cells = finding.result, dict(finding.case.compared)
    if not isinstance(result, Result):
        return finding
    is_all = all(comparison.op == "~=" or comparison in cells for _, comparison in _parts(result.statement.term))
    return replace(
        finding, entries=tuple(entries_of(result, decide, cells, finding.case.lost_zeros)), has_only_entries=is_all
    )


def entries_of(
    result: Result, decide: Decide, cells: Mapping[Term, tuple[int, ...]], lost: LostZeros | None
) -> Iterator[Entry]:
    """`decide` is asked only about the parts of a refuted conjunction."""
    statement = result.statement
    parts = list(_parts(statement.term)) if result.verdict in ("proved", "refuted") else []
    printed = [(part, comparison) for part, comparison in parts if comparison.op == "~=" or comparison in cells]
    results: dict[Term, Result] = {}
    if printed and result.verdict == "refuted" and len(parts) > 1:
        # The refutation itself has settled one, unless another has the same form at other values.
        is_settled = _has_one_value(result) and sum(bare is result.comparison for _, bare in parts) == 1
        alone = [
            replace(statement, term=part) for part, bare in printed if not (is_settled and bare is result.comparison)
        ]
        found = decide(alone)
        if lost:
            longer = decide([with_zeros(each, lost) for each in alone])
            found = [agreed(*both, lost) for both in zip(found, longer, strict=True)]
        results = {each.term: own for each, own in zip(alone, found, strict=True)}
    for part, comparison in printed:
        own = results.get(part, result)
        entry = Entry(_printed(comparison), own.verdict, None, _right(comparison, own), left_side(part), own)
        positions, listed = cells.get(comparison, ()), comparison.args[1]
        if listed.op != "entries":
            yield replace(entry, position=positions[0] if positions else None)
            continue
        for number, (position, cell) in enumerate(zip(positions, listed.args, strict=False)):
            yield _of_tuple(replace(entry, printed=str(cell), position=position, right=None), number, len(positions))


def _parts(term: Term) -> Iterator[tuple[Term, Term]]:
    """The conjuncts, each with and without the values that are set around it."""
    term = unwrapped(term)
    if term.op == "and":
        yield from (found for part in term.args for found in _parts(part))
    elif term.op == "at":
        yield from ((apply("at", part, *term.args[1:]), bare) for part, bare in _parts(term.args[0]))
    else:
        yield term, term


def _printed(comparison: Term) -> str:
    return ("" if comparison.op in ("~=", "==") else comparison.op) + str(comparison.args[1])


def _has_one_value(result: Result) -> bool:
    covered = reach(result.statement)
    return result.verdict == "refuted" and not (covered.unknowns or covered.is_open)


def _right(comparison: Term, result: Result) -> str | None:
    if not (result.sides and _has_one_value(result)):
        return None
    value = result.sides[0]
    if comparison.op == "~=" and (digits := right_digits(value, comparison.args[1].text)):
        return digits
    is_short = value.exact is not None and value.exact.op == "number" and len(str(value)) <= _LONGEST_VALUE
    decimal = decimal_text(value, digits_to_tell_apart(*result.sides))
    # Against a bound, two more digits than it has are enough, if they show that it is passed.
    if comparison.op != "==" and (limit := Printed.of(comparison.args[1].text)):
        longer = limit.with_zeros(2)
        if (digits := right_digits(value, longer)) and digits.lstrip("-") != longer and not limit.exponent:
            return digits
    return str(value) if is_short and (comparison.op == "==" or not decimal) else decimal and decimal.split()[1]


def _of_tuple(entry: Entry, number: int, length: int) -> Entry:
    """A tuple is refuted as a whole. Its two exact values show which of its entries differ."""
    result = entry.result
    if entry.verdict != "refuted" or result is None:
        return entry
    sides = [side.exact for side in result.sides or () if side.exact and side.exact.op == "entries"]
    pair = [side.args[number] for side in sides if len(side.args) == length]
    if not (_has_one_value(result) and len(pair) == 2 and all(term.op == "number" for term in pair)):
        return replace(entry, verdict="undecided")
    return replace(entry, verdict="proved") if pair[0] is pair[1] else replace(entry, right=pair[0].text)
