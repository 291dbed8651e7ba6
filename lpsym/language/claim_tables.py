"""A claim with `for each`, read once for each row."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress

from lpsym.document import Case, Claim, Fault, LostZeros, Place
from lpsym.language import shadowing, spreadsheet_numerals, tables
from lpsym.language.cursor import Cursor
from lpsym.language.names import Names
from lpsym.language.pasted_cells import column_name
from lpsym.language.source import Misread
from lpsym.language.table_cells import is_numeral
from lpsym.language.table_rows import Row
from lpsym.language.tokens import is_name
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, in_order, subterms


def without_row(place: Place, claim: Place) -> Place:
    """A message does not quote a line of a CSV file, whose other cells may be private."""
    return place if place.file == claim.file else place._replace(source="")


class ClaimTable:
    def __init__(self, grid: list[Row], scope: Names, claim: Cursor) -> None:
        self._header, *self._body = grid
        self._scope = scope
        self._names = tables.column_names(self._header)
        self._bindings = list(tables.claim_rows(grid, scope, {token.text for token in claim.tokens}))
        self._hidden = {name: scope.declared[name] for name in self._bindings[0].columns if name in scope.declared}
        for name, hidden in self._hidden.items():
            if token := shadowing.mistaken_for(hidden, claim):
                origin = scope.places[name].seen_from(claim.passage.start)
                raise claim.fail(f"the column {name} hides the {name} of {origin}: rename one of them", token)
        self._set = set(self._bindings[0].settings)
        self._used: set[str] = set()
        self._compared: set[str] = set()
        self._lost: dict[int, dict[str, int]] = {}

    def cases(self, name: str, read: Callable[[], Statement]) -> tuple[list[Case], tuple[str, ...]]:
        """A case for each row, and the header that is shown above them."""
        is_file = self._header.origin not in ("typed", "pasted")
        self._scope.consulted, self._scope.columns = self._used, () if is_file else self._names
        readings = [
            (*self._reading(row, own, read), self._scope.compared)
            for row, own in zip(self._body, self._bindings, strict=True)
        ]
        self._scope.compared, self._scope.consulted, self._scope.columns = {}, set(), ()
        self._compared = {name for *_, compared in readings for names in compared.values() for name in names}
        shown = [not is_file or each in self._used or each not in self._bindings[0].columns for each in self._names]
        positions = {name: position for position, name in enumerate(compress(self._names, shown))}
        self._refuse_idle_heading(readings[0][0], readings[0][2])

        def screened(place: Place) -> Place:
            return place if all(shown) or place.file != self._header.start.file else place._replace(source="")

        cases = [
            Case(
                f"{name}[{number}]",
                screened(row.place()),
                replace(reading, place=screened(reading.place)) if isinstance(reading, Fault) else reading,
                tuple(compress(row.cells, shown)),
                lost,
                tuple((term, tuple(positions[each] for each in columns)) for term, columns in compared.items()),
            )
            for number, (row, (reading, lost, compared)) in enumerate(zip(self._body, readings, strict=True), 1)
        ]
        return cases, tuple(compress(map(column_name, self._header.cells), shown))

    def _refuse_idle_heading(self, reading: Statement | Fault, compared: Iterable[Term]) -> None:
        """A column headed `Sample size` may be meant to set n. If n stayed free, every row would be refuted."""
        if isinstance(reading, Fault):
            return
        free = in_order({name for term in compared for name in term.reads} & reading.term.reads - self._set)
        for position, (name, heading) in enumerate(zip(self._names, self._header.cells, strict=True)):
            is_idle = name in self._bindings[0].columns and name not in self._used and not is_name(heading)
            if free and is_idle and not reading.where and any(is_numeral(row.cells[position]) for row in self._body):
                raise Misread(
                    f"the column {name} is not used, and {free[0]} is left free: if the column gives {free[0]}, "
                    f"head it {free[0]}. Otherwise give it a heading of one word",
                    self._header.place(position),
                )

    def hiding_nothing(self, claim: Claim) -> Claim:
        """The claim, or its error if a column seems to change a `let` or a parameter, and does not."""
        statement = next((case.statement for case in claim.cases if isinstance(case.statement, Statement)), None)
        if statement is None:
            return claim

        def spoiled(column: str, message: str) -> Claim:
            fault = Fault(without_row(self._header.place(self._names.index(column)), claim.place), message)
            return replace(claim, cases=(Case(claim.name, claim.place, fault),), header=())

        for unknown in shadowing.idle_settings(statement):
            if unknown.text not in self._compared:
                return spoiled(unknown.text, shadowing.for_idle_setting(unknown))
        for name, hidden in self._hidden.items():
            if reader := shadowing.reader_of(hidden, statement.terms, is_used=name in self._used):
                # A cell may name the hidden value outright.
                if reader is hidden and hidden not in subterms(*statement.assumptions):
                    continue
                return spoiled(name, shadowing.for_column(hidden, reader))
        return claim

    def _reading(
        self, row: Row, bindings: tables.Bindings, read: Callable[[], Statement]
    ) -> tuple[Statement | Fault, LostZeros | None]:
        settings, self._scope.compared = {}, {}
        for name, value in bindings.settings.items():
            if isinstance(value, Misread):
                return value.fault, None
            settings[name] = value
        self._scope.printed, self._scope.rounded = settings, []
        try:
            with self._scope.binding(bindings.columns):
                return replace(read(), settings=tuple(settings.items())), self._lost_zeros(row)
        except Misread as error:
            return error.fault, None
        finally:
            self._scope.printed = {}

    def _lost_zeros(self, row: Row) -> LostZeros | None:
        """What is typed by hand is as its author wants it."""
        found: LostZeros | None = None
        for name in self._scope.rounded if row.origin != "typed" else ():
            if name not in self._names:
                continue
            position = self._names.index(name)
            if position not in self._lost:
                self._lost[position] = spreadsheet_numerals.lost_zeros(each.cells[position] for each in self._body)
            cell = row.cells[position]
            if (count := self._lost[position].get(cell)) and (printed := spreadsheet_numerals.Printed.of(cell)):
                found = found or LostZeros({}, name, printed.places + count)
                short, longer = "".join(cell.split()).lstrip("-+−–"), printed.with_zeros(count)
                found.longer[short] = max(longer, found.longer.get(short, ""), key=len)
        return found
