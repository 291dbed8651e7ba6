"""Experiments from tables, arrays and data frames, and back."""

from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any

from lpsym.api.declarations import variable
from lpsym.api.expressions import Expr, Operand, term_of
from lpsym.api.listing import likelihoods_of, members_of, plain, values_of
from lpsym.api.numerals import numeral_text, require_distinct
from lpsym.engine.space.allowed_values import is_discrete
from lpsym.statements.errors import InvalidInput
from lpsym.statements.packed_rows import WORTH_PACKING, in_shares, packed_header, packed_row
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import UNKNOWNS, Term, apply, numeral

_LAYOUT = "a table has a row for each parameter value, and a column for each outcome"


def table(
    parameter: Expr,
    rows: Mapping[Any, Any] | Sequence[Sequence[Operand]] | Any,
    outcomes: Iterable[Operand] | None = None,
    *,
    denominator: int | Iterable[int] = 1,
    name: str | None = None,
) -> Expr:
    """A new random variable with a row of probabilities for each value of a finite parameter.

    `rows` is a dict from parameter values, a data frame with them as its index, or a list or array in their
    increasing order. The outcomes are the labels of a frame's columns or of the rows' entries, or else 1, 2, ...
    `outcomes` puts those labels in order, or gives other names. The cells are divided by `denominator`, which is one
    whole number, or one for each row.
    """
    unknown = term_of(parameter)
    if unknown.op not in UNKNOWNS or not is_discrete(unknown):
        raise InvalidInput('a table needs a parameter with finitely many values, as in lp.parameter("theta", {0, 1})')
    values, columns, cells = _parts(unknown, rows, outcomes is not None)
    if isinstance(outcomes, Set):
        raise InvalidInput("a set has no order: give the outcomes as a list, in the order of the columns")
    header = _listed(outcomes if outcomes is not None else columns or range(1, len(cells[0]) + 1))
    if outcomes is not None and columns and not _is_positions(getattr(rows, "columns", None)):
        cells = _under(header, columns, cells)
    denominators = _denominators(denominator, values)
    if len(denominators) != len(cells) or not all((numeral_text(x) or "").isdigit() and x for x in denominators):
        raise InvalidInput("the denominator must be a positive whole number, or one for each row")
    for value, row in zip(values, cells, strict=True):
        if len(row) != len(header):
            raise InvalidInput(f"the row for {unknown} = {value} has {len(row)} cells for {len(header)} outcomes")
    built = map(_row, values, cells, map(int, denominators))
    return variable(apply("table", unknown, _header(header), *built), name)


def _listed(values: Any) -> list[object]:
    """A narrow float stays NumPy's, since it would grow digits as a Python float."""
    is_narrow = hasattr(values, "dtype") and values.dtype.kind == "f" and values.dtype.itemsize < 8
    return values.tolist() if hasattr(values, "tolist") and not is_narrow else list(values)


def _parts(unknown: Term, rows: Any, is_named: bool) -> tuple[list[Term], list[object], list[list[object]]]:
    """The parameter values, the outcomes if they are named, and the cells. `is_named`: the caller has outcomes."""
    if len(rows) == 0:
        raise InvalidInput(f"this table is empty: {_LAYOUT}")
    if hasattr(rows, "columns"):
        rows = rows.set_index(unknown.text) if unknown.text in rows.columns else rows
        if rows.columns.name == unknown.text:
            raise InvalidInput(f"this frame has a column for each value of {unknown}: give frame.T, since {_LAYOUT}")
        return list(map(cell_of, rows.index)), _listed(rows.columns), _cells_of_frame(rows)
    is_keyed = hasattr(rows, "items")
    listed = [row for _, row in rows.items()] if is_keyed else list(rows)
    if not all(isinstance(row, Iterable) and not isinstance(row, str | Set) for row in listed):
        raise InvalidInput(f"each row must be a list of probabilities: {_LAYOUT}")
    values = [cell_of(key) for key, _ in rows.items()] if is_keyed else _values_of_rows(unknown, listed)
    if not any(map(_has_labels, listed)):
        if not is_named and any(hasattr(row, "items") for row in listed):
            raise InvalidInput("the index 0, 1, ... of a Series could be its outcomes or not: give outcomes=")
        return values, [], list(map(_listed, listed))
    if not all(hasattr(row, "items") for row in listed):
        raise InvalidInput("some rows of this table have labels and some have none: give all of them in one way")
    labelled = list(map(_by_label, listed))
    columns = list(dict.fromkeys(outcome for row in labelled for outcome in row))
    return values, columns, [[row.get(outcome, 0) for outcome in columns] for row in labelled]


def _cells_of_frame(frame: Any) -> list[list[object]]:
    """One array for columns of several types would round whole numbers, and widen narrow floats."""
    if frame.dtypes.nunique() == 1:
        return [_listed(row) for row in frame.to_numpy()]
    return [list(row) for row in zip(*(_listed(column.to_numpy()) for _, column in frame.items()), strict=True)]


def _has_labels(row: Any) -> bool:
    """A dict, or a Series whose index is more than the positions that pandas gave it."""
    return hasattr(row, "items") and not (hasattr(row, "index") and _is_positions(row.index))


def _is_positions(index: Any) -> bool:
    return type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)


def _by_label(row: Any) -> dict[object, object]:
    cells = dict(row if isinstance(row, Mapping) else zip(_listed(row.index), _listed(row.to_numpy()), strict=True))
    if len(cells) < len(row):
        raise InvalidInput("a label is repeated: merge its entries, or rename one")
    return cells


def _values_of_rows(unknown: Term, rows: list[object]) -> list[Term]:
    """A Series that was taken from a frame is named after its row."""
    names = [getattr(row, "name", None) for row in rows]
    if None not in names and len(set(names)) == len(rows):
        values = list(map(cell_of, names))
        if set(map(plain, values)) == set(map(plain, members_of(unknown.args[0]))):
            return values
    return _in_order(unknown, len(rows))


def _under(outcomes: list[object], columns: list[object], cells: list[list[object]]) -> list[list[object]]:
    """The cells in the order of `outcomes`, if those are the columns' own labels. Other names replace the labels."""
    wanted, places = list(map(_identity, outcomes)), {_identity(x): n for n, x in enumerate(columns)}
    if len(places) == len(columns) and places.keys() <= set(wanted):
        return [[row[places[x]] if x in places else 0 for x in wanted] for row in cells]
    if any(places.get(x, n) != n for n, x in enumerate(wanted)):
        raise InvalidInput(
            "outcomes= has some of the table's own labels, in other places: list them all, or rename the columns"
        )
    return cells


def _identity(outcome: Operand) -> object:
    text = numeral_text(outcome)
    return term_of(outcome) if text is None else read_numeral(text)


def _denominators(denominator: Any, values: list[Term]) -> list[Any]:
    if not isinstance(denominator, Iterable):
        return [denominator] * len(values)
    if not hasattr(denominator, "items"):
        return _listed(denominator)
    by_value = {plain(cell_of(label)): each for label, each in _by_label(denominator).items()}
    if by_value.keys() == set(map(plain, values)):
        return [by_value[plain(value)] for value in values]
    if _has_labels(denominator):
        raise InvalidInput("the denominators are not labelled as the rows are: give one for each parameter value")
    return _listed(denominator)


def _in_order(unknown: Term, count: int) -> list[Term]:
    members = members_of(unknown.args[0])
    numbers = [read_numeral(member.text) for member in members if member.op == "number"]
    if len(numbers) < len(members) or numbers != sorted(numbers):
        raise InvalidInput(
            f"say which row is for which value of {unknown}: give a dict such as {{{members[0]}: [...]}}"
        )
    if len(members) != count:
        raise InvalidInput(f"there are {count} rows, but {unknown} has {len(members)} values: {_LAYOUT}")
    return members


def _header(outcomes: list[Any]) -> Term:
    is_long = len(outcomes) >= WORTH_PACKING and set(map(type, outcomes)) == {int}
    if is_long and (packed := packed_header(outcomes)):
        return packed
    require_distinct(outcomes)
    terms = list(map(cell_of, outcomes))
    if len(set(terms)) < len(terms):
        raise InvalidInput("an outcome of this table is repeated: merge its columns, or rename one")
    return Term("entries", terms)


def _row(value: Term, cells: list[object], denominator: int) -> Term:
    shares = _over_one_denominator(cells) if len(cells) >= WORTH_PACKING else None
    if shares and min(shares[0]) >= 0:
        return packed_row(value, shares[0], shares[1] * denominator)
    return apply("row", value, *(cell_of(cell, denominator) for cell in cells))


def _over_one_denominator(cells: list[Any]) -> tuple[list[int], int] | None:
    kinds = set(map(type, cells))
    if kinds == {int}:
        return cells, 1
    if kinds <= {int, Fraction}:
        return in_shares(cells)
    if any(issubclass(kind, Expr) for kind in kinds):
        return None
    texts = {cell: numeral_text(cell) for cell in set(cells)}
    numbers = {cell: read_numeral(text) for cell, text in texts.items() if text}
    return in_shares([numbers[cell] for cell in cells]) if len(numbers) == len(texts) else None


def cell_of(cell: Operand, denominator: int = 1) -> Term:
    """As the language reads a cell, where a fraction is one numeral."""
    text = None if isinstance(cell, bool) else numeral_text(cell)
    if denominator == 1:
        return term_of(cell) if text is None else numeral(text)
    if text is not None and text.isdigit():
        return numeral(f"{text}/{denominator}" if text.strip("0") else 0)
    return apply("/", term_of(cell), numeral(denominator))


def outcomes(X: Expr, /) -> list[Any]:
    """The values that a random variable or a statistic can take, as ints, Fractions, strings and tuples."""
    return list(map(plain, values_of(term_of(X))))


def to_frame(X: Expr, /, **statistics: Expr) -> Any:
    """An experiment's probabilities as a pandas frame of SymPy values, in the layout that lp.table reads.

    With statistics, as in `to_frame(X, d=X/4)`, it has instead a row for each outcome and a column for each of them.
    """
    import pandas

    from lpsym.api.sympy_out import to_sympy

    def key(term: Term) -> object:
        return to_sympy(term) if term.reads else plain(term)

    def index(keys: list[object], name: str | None) -> Any:
        return pandas.Index(keys, name=name, tupleize_cols=False)

    if statistics:
        joint = [row.args for row in values_of(term_of((X, *statistics.values())))]
        cells = [list(map(to_sympy, row[1:])) for row in joint]
        return pandas.DataFrame(cells, index([key(row[0]) for row in joint], "outcome"), list(statistics), object)
    found = likelihoods_of(term_of(X))
    points = [key(point[0]) if len(point) == 1 else tuple(map(key, point)) or "probability" for point in found.rows]
    cells = [list(map(to_sympy, row)) for row in found.rows.values()]
    heading = ", ".join(name.text for name in found.unknowns) or None
    return pandas.DataFrame(cells, index(points, heading), index(list(map(key, found.outcomes)), None), object)
