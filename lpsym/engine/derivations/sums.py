"""A probability or an expectation as the sum over the outcomes that a person would write."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from lpsym.engine.checker import Checker
from lpsym.engine.derivations.numerals import Manner
from lpsym.engine.derivations.rewriting import (
    called,
    fresh,
    has_long_number,
    has_no_horizon,
    is_constructed,
    placed,
    size,
)
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.listings import Listing, as_listing
from lpsym.engine.evaluation.piecewise import piecewise
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_sequence, as_term, concrete
from lpsym.engine.families import FAMILIES, INFINITY, mass_of
from lpsym.engine.formulas import ONE, TWO, ZERO, Values, folded, minus, product, substituted, total
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers.factored import Factored, Weight
from lpsym.engine.numbers.symbolic import Variable, as_symbol
from lpsym.engine.space.allowed_values import Space, is_discrete
from lpsym.results import Reason
from lpsym.statements.errors import LpsymError, Undecided
from lpsym.statements.rationals import read_numeral
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, in_order, is_condition, numeral, parameters_among, subterms, unwrapped
from lpsym.statements.vocabulary import FORMS

T = TypeVar("T")
_FEW, _MANY, _TOO_MANY = 4, 40, 600
"""Numbers of terms: written one by one; written with their outcomes; not written at all."""
_MOST_EVALUATIONS = 3000
_MOST_DRAWS, _MOST_TRIALS = 16, 200
_SHORT_SAMPLE = 3
_OF_ONE_TRIAL = {"bernoulli": "binomial", "geometric": "negative_binomial"}


class Sums(NamedTuple):
    by_outcomes: Term | None
    """With P(X = x) for each probability."""
    in_full: Term
    is_quoted: bool = False
    """Whether it is only the definition, which would take too long to prove."""


class Route(NamedTuple):
    """Lines from a quantity to a form that can be worked out."""

    lines: Sequence[tuple[Term, Reason]]
    closing: Reason | None = None
    """Why the value follows. Without it, the quantities that are left are worked one at a time."""
    lead: Reason | None = None


class Row(NamedTuple):
    outcome: tuple[Term, ...]
    value: Term
    chance: Term


class Workings:
    """Values under one statement's conditions. Nothing here is believed until the checker has proved it."""

    is_symbolic = False
    """Whether a size is arbitrary, so that no outcomes can be listed."""

    def __init__(self, checker: Checker, statement: Statement) -> None:
        self.checker, self.statement, self._manner = checker, statement, Manner(statement)
        self._sums: dict[Term, Sums | None] = {}

    def written(self, value: Value) -> Term:
        return self._manner.written(as_term(value))

    def value(self, term: Term) -> Term | None:
        """None unless one expression serves for all the allowed values."""
        return self._throughout(term, {}, lambda case: self.written(evaluate(case, term)))

    def route(self, term: Term) -> Route | None:
        """A way that is better than a list of the outcomes."""
        return None

    def by_moments(self, term: Term) -> Route | None:
        """A way through the moments of single draws."""
        return None

    def ratios(self, data: Term, null: Values, alternative: Values) -> Term | None:
        """The likelihood ratio at each outcome, if there are few and the null allows them all."""
        everything = apply("P", apply("==", data, data))
        below, above = (self._rows(everything, [data], values) or [] for values in (null, alternative))
        chances = {row.outcome: row.chance for row in above}
        if not 0 < len(below) <= _MOST_DRAWS or not chances.keys() <= {row.outcome for row in below}:
            return None
        ratios = [self.value(apply("/", chances.get(row.outcome, ZERO), row.chance)) for row in below]
        listed = [x for row, ratio in zip(below, ratios, strict=True) if ratio for x in (*row.outcome, ratio)]
        return apply("lookup", *listed) if all(ratios) else None

    def values_of(self, mean: Term, settings: Values) -> list[Term]:
        """Those that its argument takes, apart from 0, if there are few."""
        keys = _observed(mean.args[0])
        values = list(dict.fromkeys(row.value for row in self._rows(mean, keys, settings) or ()))
        return values if len(values) <= _FEW else []

    def by_cases(self, term: Term) -> Term | None:
        """A function of one unknown that has a few short formulas."""
        if self.is_symbolic or len(term.reads - dict(self.statement.settings).keys()) != 1:
            return None
        with suppress(LpsymError):
            space = self.checker.space(self.statement, term)
            whole = piecewise(space.unknowns, space.cases(lambda case: (case, evaluate(case, term))))
            return self._manner.written(whole) if size(whole) <= _MANY else None
        return None

    def _throughout(self, term: Term, settings: Values, on_case: Callable[[Scope], T]) -> T | None:
        """What `on_case` gives, if that is the same on every case. Conditions may cut cases that need not be cut."""
        # Values that are set inside a claim need not meet its conditions.
        conditions = tuple(each for each in self.statement.conditions if each.reads.isdisjoint(settings))
        fixed = tuple({**dict(self.statement.settings), **settings}.items())
        for assumed in dict.fromkeys((conditions, ())):
            with suppress(LpsymError):
                return _common(self.checker.space(Statement(term, assumed, settings=fixed), term), on_case)
        return None

    def sums(self, quantity: Term, settings: Values) -> Sums | None:
        if (key := placed(quantity, settings)) not in self._sums:
            self._sums[key] = None if self.is_symbolic else self._found(quantity, settings)
        found = self._sums[key]
        is_long = found is None or (found.in_full.op == "+" and len(found.in_full.args) > 2 * _FEW)
        return (is_long and _over_several_counts(quantity)) or found

    def _found(self, quantity: Term, settings: Values) -> Sums | None:
        if quantity.op == "fisher_information" and len(parameters_among(quantity.reads)) == 1 and not settings:
            return self._information(quantity)
        if quantity.op not in ("P", "E") or len(quantity.args) > 1 or not quantity.args[0].randoms:
            return None
        if has_no_horizon(quantity) or _is_long_to_list(quantity):
            return None
        (integrand,) = quantity.args
        keys = _observed(integrand)
        if not keys or any(is_discrete(name) and name not in settings for name in quantity.reads):
            return _by_formula(integrand, None)
        rows = self._rows(quantity, keys, settings)
        # An event may hold all through an infinite tail, and its complement not.
        if (
            rows is None
            and quantity.op == "P"
            and (others := self._rows(apply("P", apply("not", integrand)), keys, settings))
        ):
            rest = _by_formula(apply("not", integrand), others) or _term_by_term(keys, others)
            return rest and Sums(rest.by_outcomes and minus(ONE, rest.by_outcomes), minus(ONE, rest.in_full))
        return _by_formula(integrand, rows) or _term_by_term(keys, rows)

    def _information(self, quantity: Term) -> Sums | None:
        """The expected square of the score."""
        (variable,), (theta,) = quantity.args, parameters_among(quantity.reads)

        def squared_score(chance: Term) -> Term:
            return apply("^", apply("diff", apply("log", chance), theta), TWO)

        rows = self._rows(apply("P", apply("==", variable, variable)), [variable], {})
        if rows and len(rows) <= _FEW:
            return Sums(None, total([product(squared_score(row.chance), row.chance) for row in rows]))
        formula = mass_of(unwrapped(variable.args[0]), variable) if variable.op == "random" else None
        return Sums(None, apply("E", squared_score(formula[0]))) if formula else None

    def _rows(self, quantity: Term, keys: list[Term], settings: Values) -> list[Row] | None:
        """The outcomes that contribute, if there are finitely many."""
        integrand = _without_names(quantity.args[0])
        statistics = _statistics(integrand)

        def listing(case: Scope) -> list[Row]:
            budget = iter(range(_MOST_EVALUATIONS))

            def see(drawn: Scope) -> Listing:
                if evaluate(drawn, integrand) == 0:
                    return Listing([], [], _MANY)
                if drawn.cell is not case.cell or next(budget, None) is None:
                    raise Undecided("the sum is infinite, or too long to list")
                return Listing([tuple(concrete(evaluate(drawn, term)) for term in (*keys, *statistics))], [1], _MANY)

            weights = as_listing(expect(case, integrand.randoms, see)).merged()
            if len(weights) > _TOO_MANY and quantity.op == "E":
                raise Undecided("the sum is too long to list")
            # Of so many rows, only the outcomes are read.
            return [
                row(as_sequence(seen), weight if len(weights) <= _TOO_MANY else 1) for seen, weight in weights.items()
            ]

        def row(seen: Sequence[Value], weight: Weight) -> Row:
            values = [self.written(int(x) if type(x) is bool else x) for x in seen[len(keys) :]]
            value = _replaced(integrand, dict(zip(statistics, values, strict=True)))
            return Row(
                tuple(map(self.written, seen[: len(keys)])), folded(placed(value, settings)), self._factored(weight)
            )

        return self._throughout(quantity, settings, listing)

    def _factored(self, weight: Weight) -> Term:
        if not isinstance(weight, Factored):
            return self.written(weight)
        powers = sorted(
            zip(map(self.written, weight.bases), weight.powers, strict=True), key=lambda pair: size(pair[0])
        )
        return folded(product(self.written(weight.coefficient), *(apply("^", x, numeral(n)) for x, n in powers)))


def _common(space: Space, on_case: Callable[[Scope], T]) -> T:
    """At an end of a domain a formula loses terms, so only the cases that leave most unknowns free must agree."""
    found: dict[int, list[T]] = {}
    continuous = [name for name in space.unknowns if not is_discrete(name)]

    def see(case: Scope) -> None:
        symbols = ((name, as_symbol(case[name])) for name in continuous)
        freedom = sum(isinstance(symbol, Variable) and symbol.name is name for name, symbol in symbols)
        if freedom >= max(found, default=0):
            alike = found.setdefault(freedom, [])
            alike.append(on_case(case))
            if alike[0] != alike[-1] and freedom == len(continuous):
                raise Undecided("the cases differ")

    space.cases(see)
    first, *others = found[max(found)]
    if any(other != first for other in others):
        raise Undecided("the cases differ")
    return first


def _without_names(term: Term) -> Term:
    """Names and functions are opened where they mix a statistic with a parameter."""
    if not (term.randoms and term.reads) or is_condition(term):
        return term
    if term.op in ("let", "call"):
        return _without_names(term.args[0] if term.op == "let" else called(*term.args))
    return term.rebuilt(map(_without_names, term.args))


def _statistics(term: Term) -> list[Term]:
    """The largest parts that take a plain value at each outcome."""
    if not term.randoms:
        return []
    is_whole = (
        not term.reads or is_condition(term) or term.op in ("if", "index") or FORMS[term.op].statistic_of is not None
    )
    if is_whole and not term.locals:
        return [term]
    return list(dict.fromkeys(part for arg in term.args for part in _statistics(arg)))


def _replaced(term: Term, values: Values) -> Term:
    """With values for some random parts. A name that hides one is written out."""
    if term in values or not term.randoms or term.op == "random":
        return values.get(term, term)
    if term.op == "let" or (term.op == "call" and (term.args[0].randoms or any(map(_is_sample, term.args)))):
        return _replaced(term.args[0] if term.op == "let" else called(*term.args), values)
    return term.rebuilt(_replaced(arg, values) for arg in term.args)


def _is_sample(term: Term) -> bool:
    return term.op == "random" and term.args[0].op in ("iid", "sequential", "process")


def _is_long_to_list(quantity: Term) -> bool:
    """Whether it reads each of many draws, or is asked for many times over a long count."""
    parts = list(subterms(quantity))
    sizes = [term.args[-1] for term in parts if term.op in ("iid", "sequential", "process", "subsets")]
    if any(term.op == "each" for term in parts) and _has_numeral_above(sizes, _MOST_DRAWS):
        return True
    trials = [term.args[0] for term in parts if term.op == "binomial"]
    return bool(quantity.locals) and _has_numeral_above(trials, _MOST_TRIALS)


def _has_numeral_above(terms: list[Term], most: int) -> bool:
    return any(term.op == "number" and read_numeral(term.text) > most for term in map(unwrapped, terms))


def _observed(integrand: Term) -> list[Term]:
    """What tells outcomes apart: each variable, or for a long sample the summaries that are read."""
    keys = []
    for variable in sorted(integrand.randoms, key=lambda each: each.text):
        samples = [term for term in subterms(variable) if term.op in ("iid", "sequential", "process")]
        if all(_is_short(sample) for sample in samples):
            keys.append(variable)
            continue
        if (design := unwrapped(variable.args[0])) not in samples:
            return []
        parts = [
            term
            for term in subterms(integrand)
            if term.args and (term.args[0] is variable or term.args[0].op == "local")
        ]
        if design.op != "iid":
            keys.append(apply("len", variable))
        keys += [apply("sum", variable)] * any(term.op in ("sum", "mean") for term in parts)
        keys += [term for term in parts if term.op in ("index", "count", "min", "max") and not term.locals]
    return keys


def _is_short(sample: Term) -> bool:
    most = sample.args[-1]
    return most.op == "number" and read_numeral(most.text) <= _SHORT_SAMPLE


def _term_by_term(keys: list[Term], rows: list[Row] | None) -> Sums | None:
    if rows is None or len(rows) > _TOO_MANY:
        return None

    def chance(row: Row) -> Term:
        events = [apply("==", key, value) for key, value in zip(keys, row.outcome, strict=True)]
        return apply("P", apply("and", *events) if len(events) > 1 else events[0])

    by_outcomes = total([product(row.value, chance(row)) for row in rows]) if 0 < len(rows) <= _MANY else None
    return Sums(by_outcomes, total([product(row.value, row.chance) for row in rows]))


def as_one_count(integrand: Term) -> tuple[Term, Term, Term, Term] | None:
    """If it reads only one count that has a named mass function, or a sample's total that has: that count, its
    distribution, a name for its outcome, and the integrand at that outcome."""
    variable, *others = integrand.randoms
    k, count, distribution = fresh(integrand, "kjx"), variable, unwrapped(variable.args[0])
    values = {variable: k}
    if distribution.op == "iid":
        draw, n = distribution.args
        word, arguments = _OF_ONE_TRIAL.get(draw.op, draw.op), (ONE,) * (draw.op in _OF_ONE_TRIAL) + draw.args
        if word != "binomial" and not (word in FAMILIES and FAMILIES[word].additive == 1):
            return None
        count, distribution = apply("sum", variable), apply(word, product(n, arguments[0]), *arguments[1:])
        values = {count: k, apply("mean", variable): apply("/", k, n), apply("len", variable): n}
    value = _replaced(integrand, values)
    if others or distribution.randoms or value.randoms or is_constructed(integrand) or not mass_of(distribution, k):
        return None
    return count, distribution, k, value


def _over_several_counts(quantity: Term) -> Sums | None:
    """With a summation sign for each of a few independent counts."""
    if quantity.op not in ("P", "E") or len(quantity.args) > 1 or not 1 < len(quantity.args[0].randoms) <= _FEW:
        return None
    variables, names = in_order(quantity.args[0].randoms), list[Term]()
    for _ in variables:
        names.append(fresh(apply("entries", quantity, *names), "jklm"))
    formulas = [mass_of(unwrapped(x.args[0]), k) for x, k in zip(variables, names, strict=True)]
    body = substituted(quantity.args[0], dict(zip(variables, names, strict=True)))
    if is_constructed(quantity) or body.randoms or any(x.args[0].randoms for x in variables) or not all(formulas):
        return None
    body = product(body, *(found[0] for found in formulas if found))
    for k, found in reversed(list(zip(names, filter(None, formulas), strict=True))):
        body = apply("sum", apply("each", k, apply("range", *found[1]), apply("true"), body))
    return Sums(None, body, is_quoted=True)


def _by_formula(integrand: Term, rows: list[Row] | None) -> Sums | None:
    """With a summation sign, for a function of one count that has a named mass function."""
    if not (found := as_one_count(integrand)) or not (formula := mass_of(found[1], found[2])):
        return None
    count, _, k, value = found
    mass, ends = formula
    if value.op == "==" and value.args[0] is k and k not in value.args[1].locals and rows != []:
        return Sums(None, folded(substituted(mass, {k: value.args[1]})))
    if rows is not None and len(rows) <= _FEW and not any(has_long_number(row.chance) for row in rows):
        return None
    outcomes = [row.outcome[0] for row in rows or () if row.value is ONE]
    if rows and len(outcomes) == len(rows) and _are_consecutive(outcomes):
        value, span = ONE, apply("range", *(end(outcomes, key=lambda x: int(x.text)) for end in (min, max)))
    elif ends[1] is not INFINITY:
        span = apply("range", *ends)
    else:
        return None

    def over_k(chance: Term) -> Term:
        return apply("sum", apply("each", k, span, apply("true"), product(value, chance)))

    return Sums(over_k(apply("P", apply("==", count, k))) if rows and len(rows) <= _MANY else None, over_k(mass))


def _are_consecutive(outcomes: list[Term]) -> bool:
    numbers = {int(each.text) for each in outcomes if each.op == "number" and each.text.isdigit()}
    return len(numbers) == len(outcomes) == max(numbers) - min(numbers) + 1
