"""A term in many rows at once, as a test's statistic is at all tables.

Each part is evaluated in every row in which its definition reads it, and perhaps in more. So a column that comes out
holds the term's values or bounds on them, and shows that it is defined. A failure says nothing about the term.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import cast

from flint import fmpq

from lpsym.engine.evaluation.arithmetic import choose
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.symbolic import Real, Symbolic, variables_of
from lpsym.engine.space.allowed_values import is_in_domain
from lpsym.engine.tabulation.bounds import Bounds, bounds_on, is_below
from lpsym.engine.tabulation.columns import (
    ONE,
    ZERO,
    Column,
    Listed,
    Numbers,
    Ratios,
    Unsuited,
    column_of,
    exact,
    grouped,
    joined,
    paired,
    repeated,
)
from lpsym.engine.tabulation.rows import Rows, names_in, numbering
from lpsym.kernel.tails import RELATIONS
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.terms import Term, unwrapped

FAILURES = (InvalidInput, Undecided)
"""After one of these, a term is evaluated one row at a time, which gives the value or the right error."""
_NAMES = ("local", "random", "parameter", "constant")
_INCREASING = {
    atom.word: atom(0).image
    for atom in (irrationals.Exponential, irrationals.Logarithm, irrationals.NormalCdf, irrationals.NormalQuantile)
}
_ARITHMETIC = ("+", "*", "/", "^", "negative", "abs", "choose", "sqrt", *_INCREASING)


def is_arithmetic(term: Term) -> bool:
    return term.op in _ARITHMETIC or (term.op in ("min", "max") and len(term.args) > 1)


def has_body(term: Term) -> bool:
    """Whether it is a name, a call or a setting, whose value is that of its body."""
    return term.op in ("let", "call") or (term.op == "at" and not term.args[0].randoms)


def bindings(term: Term) -> tuple[Term, dict[Term, Term]]:
    """Its body, and what it gives the body's names."""
    if term.op == "call":
        *names, body = unwrapped(term.args[0]).args
        return body, dict(zip(names, term.args[1:], strict=True))
    return term.args[0], dict(zip(term.args[1::2], term.args[2::2], strict=True))


def reached(term: Term) -> Term:
    """Through names and calls."""
    return reached(bindings(term)[0]) if term.op in ("let", "call") else term


def with_signs(signs: Sequence[int], beyond: Callable[[int, bool], Numbers]) -> Numbers:
    """The measure of where a number has these signs, from that of where it has one sign, or that sign or 0."""
    if list(signs) == [0]:
        return beyond(-1, True) + -beyond(-1, False)
    return reduce(operator.add, (beyond(sign, 0 in signs) for sign in signs if sign))


def _not(truth: Numbers) -> Numbers:
    return (ONE + -truth).as_truth()


def _derived(term: Term, key: object, columns: Sequence[Ratios]) -> Column | None:
    """What has been kept for these columns, or for those of which they are some rows."""
    if (kept := columns[0].derived.get(term)) and kept[0] == (key, columns[1:]):
        return kept[1]
    origins = [own.origin for own in columns if own.origin]
    if len(origins) < len(columns) or any(places is not origins[0][1] for _, places in origins):
        return None
    found = _derived(term, key, [own for own, _ in origins])
    return None if found is None else found.at(origins[0][1])


class Pointwise:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._choose = cast("Callable[[int, int], int]", cache(partial(choose, scope.cell)))

    def scope_at(self, values: Mapping[Term, Value]) -> Scope:
        return Scope.of(self.scope.cell, self.scope.context, values.items())

    def value(self, term: Term, values: Mapping[Term, Value]) -> Value:
        return values[term] if term in values else evaluate(self.scope_at(values), term)

    def column(self, term: Term, rows: Rows) -> Column:
        if (found := rows.known.get(term) or rows.columns.get(term)) is None:
            varies = names_in(term, rows.columns)
            found = rows.known[term] = (
                self.computed(term, rows) if varies else column_of([self.value(term, rows.fixed)])
            )
        return found

    def shared(self, term: Term, rows: Rows) -> Column:
        """The column, which is kept with one that it was made from until the term is asked at other values."""
        sources = {name: rows.columns[name] for name in names_in(term, rows.columns)}
        # A supremum depends on the statement's conditions, and its bounds tighten each time that they are asked for.
        if term.op in _NAMES or term.binds or {type(own) for own in sources.values()} != {Ratios}:
            return self.column(term, rows)
        names, key = list(sources), rows.key(term)
        columns = [exact(own) for own in sources.values()]
        if (found := _derived(term, (names, key), columns)) is not None:
            return found
        mark = len(record := self.scope.cell.advice.record)
        found = self.column(term, rows)
        # One entry stands for any number of rows, so it cannot keep a column that has a length.
        if len(record) == mark and max(len(columns[0].tops), len(columns[0].bottoms)) > 1:
            columns[0].derived[term] = ((names, key), columns[1:]), found
        return found

    def number(self, term: Term, rows: Rows) -> Numbers:
        return as_numbers(self.column(term, rows))

    def truth(self, term: Term, rows: Rows) -> Numbers:
        if not (found := self.number(term, rows)).is_truth:
            raise Unsuited("a column has something else where conditions are needed")
        return found

    def computed(self, term: Term, rows: Rows) -> Column:
        op, args = term.op, term.args
        if has_body(term):
            if isinstance(found := self.column(*self.inside(term, rows)), Ratios):
                found.require_short()
            return self._with_calls(term, rows, found) if op == "call" and isinstance(found, Bounds) else found
        if op in RELATIONS:
            return self._comparison(term, rows)
        if op == "in" and reached(args[1]).op == "interval":
            return self._membership(self.number(args[0], rows), *self.within(args[1], rows))
        if op in ("and", "or"):
            truth = joined([self.kept(args, rows, negated=op == "or")], rows.size).as_truth()
            return _not(truth) if op == "or" else truth
        if op == "not":
            return _not(self.truth(args[0], rows))
        if op == "if":
            return self._choice(term, rows)
        if is_arithmetic(term):
            return self.arithmetic(op, [self.number(arg, rows) for arg in args], rows.size)
        return self.by_rows(term, rows)

    def _with_calls(self, call: Term, rows: Rows, found: Bounds) -> Bounds:
        function, *arguments = call.args
        formulas = rows.formulas(function)
        given = [self.column(argument, rows) for argument in arguments]
        if formulas is None or not all(
            isinstance(own, Ratios) and own.bottoms == [1] and not own.is_truth for own in given
        ):
            return found
        named, keys = Bounds(found.low, found.high), [repeated(own.keys(), len(found.low)) for own in given]
        named.is_truth = found.is_truth
        if all(len(own) == len(found.low) for own in keys):
            named.calls = (function, formulas, rows.key(function)), list(zip(*keys, strict=True))
        return named

    def arithmetic(self, op: str, parts: Sequence[Numbers], size: int) -> Numbers:
        first, last = parts[0], parts[-1]
        if op in ("+", "*"):
            return reduce(operator.add if op == "+" else operator.mul, parts if len(parts) > 1 else [ZERO + first])
        if op == "choose":
            return Ratios(paired(self._choose, exact(first).wholes(), exact(last).wholes()))
        if op == "sqrt" or (op == "^" and exact(last).at([0]).values() == [fmpq(1, 2)] and len(last.keys()) == 1):
            return Bounds.of(first).sqrt()
        if op == "^":
            if len(exponents := exact(last).wholes()) == 1:
                return first.power(exponents[0])
            if isinstance(first, Bounds) and len(first.low) == 1 and min(first.low[0], *exponents) >= 0:
                return first.powers(max(exponents)).at(exponents)
            return joined([(own, first.at(own).power(exponents[own[0]])) for own in grouped(exponents).values()], size)
        if op in ("min", "max"):
            least = reduce(lambda left, right: left.least(right), parts if op == "min" else [-x for x in parts])
            return least if op == "min" else -least
        if op in _INCREASING:
            return Bounds.of(first).image(_INCREASING[op])
        return first * last.power(-1) if op == "/" else abs(first) if op == "abs" else -first

    def by_rows(self, term: Term, rows: Rows) -> Column:
        """For any word. It is evaluated once for each distinct row of the names that it reads."""
        groups, values = rows.groups(rows.of(term)), []
        for places in groups:
            self.scope.cell.advice.pulse()
            values.append(self.value(term, rows.row(places[0]).values_for(term)))
        return column_of(values).at(numbering(groups, rows.size))

    def inside(self, term: Term, rows: Rows, unknown: frozenset[Term] = frozenset()) -> tuple[Term, Rows]:
        """The body of a name, a call or a setting, and its rows. A name whose value reads an unknown one gets none."""
        body, given = bindings(term)
        if not given:
            return body, rows
        outer = rows.without(given)
        fixed, columns = outer.fixed, dict(outer.columns)
        for name, value in given.items():
            if not names_in(value, unknown):
                if rows.of(value):
                    columns[name] = self.column(value, rows)
                else:
                    fixed[name] = self.value(value, rows.fixed)
        inner = Rows(rows.size, fixed, columns)
        for name in given if term.op == "at" else ():
            if not names_in(given[name], unknown):
                self._require_in_domain(name, given[name], inner)
        return body, inner

    def _require_in_domain(self, name: Term, value: Term, rows: Rows) -> None:
        domain, column = name.args[0], rows.columns.get(name)
        if value.op in ("parameter", "constant") and value.args[0] == domain and domain.is_closed:
            return
        if isinstance(column, Bounds) and unwrapped(domain).op == "interval":
            ends = [fmpq(*end.as_integer_ratio()) for end in (min(column.low), max(column.high))]
            rows = rows.without([name])
            if rows.of(domain):
                raise Unsuited("a domain varies")
            cases = [{**rows.fixed, name: end} for end in ends]
        else:
            cases = [dict(rows.row(places[0]).values_for(name)) for places in rows.groups(rows.of(name))]
        if not all(name.reads <= own.keys() and is_in_domain(self.scope_at(own), name) for own in cases):
            raise Unsuited("a name may be set outside its domain")

    def within(self, term: Term, rows: Rows) -> tuple[Term, Rows]:
        """What names and calls lead to, and its rows."""
        while term.op in ("let", "call"):
            term, rows = self.inside(term, rows)
        return term, rows

    def _membership(self, value: Numbers, interval: Term, rows: Rows) -> Numbers:
        low, high = (as_numbers(self.shared(end, rows)) for end in interval.args)
        is_above = is_below(low, value, strictly=interval.text[0] != "[")
        return is_above.least(is_below(value, high, strictly=interval.text[1] != "]")).as_truth()

    def _comparison(self, term: Term, rows: Rows) -> Column:
        left, right = (self.shared(side, rows) for side in term.args)
        if term.op in ("==", "!=") and (isinstance(left, Listed) or isinstance(right, Listed)):
            return self.by_rows(term, rows)
        sides = as_numbers(left), as_numbers(right)

        def beyond(sign: int, weak: bool) -> Numbers:
            return is_below(*sides[::-sign], strictly=not weak)

        return with_signs(RELATIONS[term.op], beyond).as_truth()

    def kept(self, conditions: Sequence[Term], rows: Rows, *, negated: bool = False) -> tuple[Sequence[int], Numbers]:
        """The rows in which all the conditions may hold, and whether they do. Each guards the later ones."""
        places: Sequence[int] = range(rows.size)
        truth: Numbers = ONE
        for number, condition in enumerate(conditions, 1):
            own: Numbers = ONE
            if negated or (left := self._looked_up(unwrapped(condition), rows)) is None:
                own = _not(self.truth(condition, rows)) if negated else self.truth(condition, rows)
                left = own.possible(rows.size)
            if not left:
                return [], ZERO
            if len(left) < rows.size:
                places = left if number == 1 else [places[n] for n in left]
            truth = truth.at(left).least(own.at(left)) if Bounds in (type(truth), type(own)) else ONE
            rows = rows.at(left) if number < len(conditions) else rows
        return places, truth

    def _looked_up(self, condition: Term, rows: Rows) -> Sequence[int] | None:
        """The rows in which a whole number equals a fixed one, as a table's margin does."""
        if condition.op != "==" or rows.of(condition.args[1]):
            return None
        left, right = (self.shared(side, rows) for side in condition.args)
        if not (isinstance(left, Ratios) and isinstance(right, Ratios) and left.bottoms == right.bottoms == [1]):
            return None
        return left.places.get(right.tops[0], []) if len(left.tops) > 1 else None

    def _choice(self, term: Term, rows: Rows) -> Numbers:
        """Where it is not known which branch is taken, each is weighted by a number from 0 to 1."""
        holds, parts = self.truth(term.args[0], rows), []
        for share, branch in ((holds, term.args[1]), (_not(holds), term.args[2])):
            if places := share.possible(rows.size):
                parts.append((places, self.number(branch, rows.at(places)), share))
        if len(kinds := {found.is_truth for _, found, _ in parts}) > 1:
            raise Unsuited("one branch is a condition and the other is not")
        if isinstance(holds, Ratios):
            whole = joined([(places, found) for places, found, _ in parts], rows.size)
        else:
            whole = sum((joined([(own, share.at(own) * found)], rows.size) for own, found, share in parts), ZERO)
        return whole.as_truth() if True in kinds else whole


def as_numbers(column: Column) -> Numbers:
    if not isinstance(column, Listed):
        return column
    if not all(type(x) in (int, fmpq, Symbolic) and not variables_of(x) for x in column.entries):
        raise Unsuited("a column has something else where numbers are needed")
    ends = [bounds_on(cast(Real, x)) for x in column.entries]
    return Bounds([low for low, _ in ends], [high for _, high in ends])
