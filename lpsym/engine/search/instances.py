"""Particular objects for a statement's arbitrary ones, drawn so that they are likely to meet its hypotheses.

Nothing here is believed: each instance is evaluated by definition, and the kernel checks the one that is kept.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from flint import fmpq

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_sequence, as_term
from lpsym.engine.search import functions
from lpsym.engine.search.choices import Choices
from lpsym.engine.search.equations import solved
from lpsym.engine.search.experiments import Branches, Experiment, draw_experiment, draw_outcomes
from lpsym.engine.search.functions import ONE, TWO, Domain, difference
from lpsym.engine.search.requirements import USUAL, Requirements, is_plain
from lpsym.engine.search.tables import draw_partition
from lpsym.engine.space.allowed_values import Space, is_discrete, is_endless
from lpsym.statements.arbitrary import images
from lpsym.statements.errors import LpsymError
from lpsym.statements.terms import (
    UNKNOWNS,
    Term,
    apply,
    arbitrary_part,
    is_endless_count,
    is_outcome,
    numeral,
    parameters_among,
    plain_local,
    subterms,
)

_MOST_KEYS, _FIRST_MEMBERS = 40, 6
_STYLES, _SMOOTH_STYLES = ("==", "==", "==", "<=", "smooth"), ("==", "<=", *["smooth"] * 8)
"""How a distribution depends on the parameters, each as often as it is to be drawn."""
_KINDS = ("plain", "plain", "plain", "fixed", "rare", "sufficient", "ancillary")


class Instance(NamedTuple):
    objects: dict[Term, Term]
    """A distribution or a function for each arbitrary declaration."""
    settings: tuple[tuple[Term, Term], ...]
    """For the constants that range over whole numbers or over a set."""


def draw_instance(requirements: Requirements, choices: Choices) -> Instance:
    return _Draft(requirements, choices).instance()


class _Draft:
    """One instance while it is drawn."""

    def __init__(self, requirements: Requirements, choices: Choices) -> None:
        self.known, self.choices = requirements, choices
        # Some instances are left to meet the hypotheses by chance, in ways that no construction foresees.
        self.roles = requirements.roles if requirements.roles and choices.number(0, 3) < 3 else {}
        self.objects: dict[Term, Term] = {}
        self.settings: dict[Term, Term] = {}
        self.branches: dict[tuple[Term, ...], Branches] = {}
        self.experiments: dict[Term, Experiment] = {}
        """By the arbitrary distribution."""
        self.values: dict[Term, list[Term]] = {}
        """The outcomes of each distribution, and the values of each function that is a table."""
        self.keys: dict[Term, list[Term]] = {}

    def instance(self) -> Instance:
        row = dict(self.known.statement.settings)
        for name in self.known.statement.declarations():
            is_drawn = (name.op == "constant" and is_discrete(name)) or (name.op == "parameter" and is_endless(name))
            is_drawn &= not is_outcome(name) or is_endless_count(name.args[0].args[0])
            if is_drawn and name not in row and name.reads <= {name, *row, *self.settings}:
                self._set(name, row)
        for name in self.known.objects:
            self._experiment(name) if name.op == "random" else self._function(name)
        if self.known.equations:
            self._solve()
        return Instance(self.objects, tuple(self.settings.items()))

    def _scope(self, values: dict[Term, Term]) -> Scope:
        scope = self.known.scope.on(self.known.scope.cell)
        scope.update((name, evaluate(scope, value)) for name, value in values.items())
        return scope

    def _set(self, name: Term, row: dict[Term, Term]) -> None:
        scope = self._scope(row | self.settings)
        own = [x for x in self.known.conditions if name in x.reads and x.reads <= {name, *scope} and is_plain(x)]
        with suppress(LpsymError):
            members = Space(scope, [name], own).first(_FIRST_MEMBERS).cases(lambda case: case[name])
            # A set of few members is run through by the checker.
            if is_endless(name) or len(members) > 2:
                last = min(len(members), _FIRST_MEMBERS)
                place = max(self.choices.size(0, last), 1) - 1
                self.settings[name] = as_term(members[-1] if place == _FIRST_MEMBERS - 1 else members[place])

    def _branches(self, parameters: tuple[Term, ...]) -> Branches:
        choices, known = self.choices, self.known
        if not parameters:
            return Branches(())
        needs_rank = any("complete" in roles for roles in self.roles.values())
        height = min(choices.size(1, 4) + (needs_rank and choices.number(0, 1)), 4)
        style = choices.one_of(_SMOOTH_STYLES if known.needs_smoothness else _STYLES)
        if style == "smooth" and (weight := self._weight(choices.one_of(parameters))):
            return Branches((), weight, min(height, 3))
        conditions: list[Term] = []
        for _ in range(height - 1):
            name = choices.one_of(parameters)
            points = known.points(name)
            unused = [x for x in points if all(condition.args != (name, x) for condition in conditions)]
            if len(unused) > 1:
                is_ordered = style == "<=" and all(x.op == "number" for x in points)
                point = min(unused, key=lambda x: Fraction(x.text)) if is_ordered else unused[choices.size(0, 2) // 2]
                conditions.append(apply("<=" if is_ordered else "==", name, point))
        return Branches(conditions, None, len(conditions) + 1)

    def _weight(self, name: Term) -> Term | None:
        """A smooth function of a parameter, with values in [0, 1]."""
        domain = self.known.domain(name.args[0])
        if not (domain.is_interval and domain.term.is_closed):
            return None
        low, high = (end and self.known.plain(end) for end in (domain.low, domain.high))
        if low and high:
            width = self.known.plain(difference(high, low))
            return difference(name, low) if width is ONE else apply("/", difference(name, low), width)
        size = difference(name, low) if low else difference(high, name) if high else apply("^", name, TWO)
        return apply("/", size, apply("+", ONE, size))

    def _experiment(self, name: Term) -> None:
        law, roles = name.args[0], set(self.roles.get(name, ()))
        if law.args not in self.branches:
            self.branches[law.args] = self._branches(law.args)
        if law not in self.experiments:
            earlier = next(reversed(self.experiments.values()), None)
            kinds = _kinds_for(roles, has_earlier=earlier is not None)
            kind = self.choices.one_of(kinds)
            self.experiments[law] = own = draw_experiment(self.choices, kind, self.branches[law.args].height, earlier)
            self.values[law] = [numeral(str(x)) for x in draw_outcomes(self.choices, len(own.rows[0]))]
            if name in self.known.bounds:
                left = [x for x in self.known.domain(self.known.bounds[name]).members if x.op == "number"]
                within = [left.pop(self.choices.size(0, len(left) - 1) // 2) for _ in own.rows[0][: len(left)]]
                self.values[law][: len(within)] = sorted(within, key=lambda x: Fraction(x.text))
        self._write(name)

    def _write(self, name: Term) -> None:
        if name.op == "random":
            (body,) = name.args
            self.objects[name] = self.branches[body.args].law(self.values[body], self.experiments[body].rows)
        elif name in self.keys:
            own = self.values[law] if (law := self._law_under(name)) else self.keys[name]
            self.objects[name] = functions.table(_arguments(name), own, self.values[name], self._domain(name))

    def _domain(self, name: Term) -> Domain:
        declared = (arbitrary_part(name) or name).args[0]
        return self.known.domain(self.known.bounds.get(name, declared) if declared.op == "reals" else declared)

    def _law_under(self, name: Term) -> Term | None:
        """For a statistic of an arbitrary experiment itself, that experiment's distribution."""
        if name.args[0].op != "arbitrary_value":
            return None
        (variable,) = name.args[0].args[1].args
        return variable.args[0] if variable.op == "random" and variable.args[0] in self.experiments else None

    def _function(self, name: Term) -> None:
        choices, part = self.choices, arbitrary_part(name) or name
        domain, arguments = self._domain(name), _arguments(name)
        sites = [[self._pool(arg) for arg in site] for site in self.known.arguments.get(part.text, ())]
        keys = [key for site in sites for key in islice(product(*(pool or USUAL[:3] for pool in site)), _MOST_KEYS)]
        keys = list(dict.fromkeys(keys))[:_MOST_KEYS] or [(USUAL[0],) * len(arguments)]
        numeric = [n for n in range(len(arguments)) if not any(key[n].op in ("entries", "label") for key in keys)]
        is_computed = any(pool is None for site in sites for pool in site)
        ways = ("formula", "formula", "table") if is_computed else ("table",) * 4 + ("formula",)
        if part.args[2:] or (numeric and name not in self.roles and choices.one_of(ways) == "formula"):
            self.objects[name] = functions.formula(choices, arguments, numeric, part, domain)
            return
        self.keys[name] = [Term("entries", key) if key[1:] else key[0] for key in keys]
        levels, members = self._levels(name), domain.members
        if levels is None:
            reach = choices.size(0, len(members) - 1)
            self.values[name] = [members[choices.number(0, reach)] for _ in keys]
        else:
            numbers = {level: n for n, level in enumerate(dict.fromkeys(levels))}
            labels = members if domain.term.op != "reals" else [numeral(n) for n in range(len(numbers))]
            self.values[name] = [labels[numbers[level] % len(labels)] for level in levels]
        self._write(name)

    def _levels(self, name: Term) -> Sequence[object] | None:
        """A partition of a table's keys that a hypothesis asks for, or None where any values will do."""
        choices, keys, roles = self.choices, self.keys[name], self.roles.get(name, ())
        apart = list(range(len(keys)))
        if (law := self._law_under(name)) is None:
            unordered = [frozenset((x, key.args.count(x)) for x in key.args) or key for key in keys]
            return choices.one_of([apart, unordered, None] if roles else [None, None, None, apart, unordered])
        experiment = self.experiments[law]
        for role, partitions in (("independent", experiment.independent), ("ancillary", experiment.ancillary)):
            if role in roles and partitions and "sufficient" not in roles:
                alike = [x for x in self.known.objects if x.op == "let" and role in self.roles.get(x, ())]
                return partitions[(alike.index(name) + choices.number(0, 3) // 3) % len(partitions)]
        if "sufficient" in roles:
            return experiment.sufficient if "complete" in roles else choices.one_of([experiment.sufficient, apart])
        if "complete" in roles:
            return [min(level, len(experiment.rows)) for level in draw_partition(choices, len(keys))]
        return choices.one_of([None] * 6 + [apart, experiment.sufficient])

    def _pool(self, term: Term) -> list[Term] | None:
        """Values that an argument takes, or None if they are not known."""
        while term.op == "let" and not arbitrary_part(term):
            term = term.args[0]
        if term.op == "random" and term.args[0] in self.values:
            return self.values[term.args[0]]
        if term in self.keys and term.randoms:
            return list(dict.fromkeys(self.values[term]))
        if is_outcome(term):
            return self._pool(term.args[0].args[0])
        if term.op in UNKNOWNS:
            return [self.settings[term]] if term in self.settings else self.known.points(term)[:3]
        if term.op == "entries":
            pools = (self._pool(arg) or USUAL[:3] for arg in term.args)
            return [Term("entries", key) for key in islice(product(*pools), _MOST_KEYS)]
        if term.locals or parameters_among(term.reads) or term.binds:
            return None
        with suppress(LpsymError, KeyError):
            image = images([term, *self.settings], self.objects)
            scope = self._scope({image[name]: value for name, value in self.settings.items()})
            return [as_term(x) for x in as_sequence(evaluate(scope, apply("outcomes", image[term])))[:_MOST_KEYS]]
        return None

    def _solve(self) -> None:
        """Each equation is left to one of its tables, or else to the outcomes of one of its experiments."""
        known, turn = self.known, self.choices.number(0, 1)
        shares: dict[Term, list[Term]] = defaultdict(list)
        for equation in known.equations:
            used = [name for name in known.objects if name in set(subterms(equation))]
            tables = [name for name in used if name in self.keys and not self.roles.get(name)]
            if candidates := tables or [name for name in used if name.op == "random"]:
                shares[candidates[-turn]].append(equation)
        for name in sorted(shares, key=known.objects.index, reverse=not turn):
            own = name.args[0] if name.op == "random" else name
            values = start = self.values[own]
            with suppress(LpsymError):
                if all(value.op == "number" for value in start):
                    numbers = [fmpq(*Fraction(value.text).as_integer_ratio()) for value in start]
                    point = [as_term(x) for x in solved(partial(self._residuals, shares[name], own), numbers)]
                    values = point if self._admits(name, point) else start
            self._assign(own, values)

    def _admits(self, name: Term, values: list[Term]) -> bool:
        if name.op == "random":
            return len(set(values)) == len(values)
        return all(map(self._domain(name).contains, values))

    def _assign(self, own: Term, values: list[Term]) -> None:
        self.values[own] = values
        for name in self.known.objects:
            self._write(name)

    def _residuals(self, equations: list[Term], own: Term, values: Sequence[fmpq]) -> list[fmpq]:
        self._assign(own, [as_term(x) for x in values])
        image, found = images(equations, self.objects), []
        given = dict(self.known.statement.settings) | self.settings
        for equation in equations:
            names = sorted(equation.reads, key=lambda name: name.rank)
            pools = [
                [given[x]] if x in given else self.known.points(x)[: None if x.op == "parameter" else 1] for x in names
            ]
            for values_there in islice(product(*pools), 16):
                residual = evaluate(self._scope(dict(zip(names, values_there, strict=True))), image[equation])
                found.append(fmpq(residual) if isinstance(residual, int | fmpq) else fmpq(0))
        return found


def _kinds_for(roles: set[str], *, has_earlier: bool) -> Sequence[str]:
    if "fixed" in roles:
        return ["fixed"]
    if "independent" in roles:
        return ["factors"] if roles & {"sufficient", "ancillary"} else ["independent", "independent", "factors", "fair"]
    if "ancillary" in roles:
        return ["ancillary", "factors", "fixed" if "sufficient" in roles else "margins"]
    if "sufficient" in roles:
        return ["sufficient", "sufficient", "factors", "plain", "fixed"]
    if "multiple" in roles:
        return ["multiple", "multiple", "multiple", "sufficient"] if has_earlier else ["plain", "sufficient"]
    return [*_KINDS, *["multiple"] * has_earlier]


def _arguments(name: Term) -> Sequence[Term]:
    return name.args[0].args[:-1] if name.args[0].op == "function" else [plain_local("x")]
