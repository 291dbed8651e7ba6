"""What a statement asks of its arbitrary objects, as far as that can guide the drawing of particular ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Context, Scope
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.search.arguments_met import arguments_met
from lpsym.engine.search.functions import ONE, TWO, Domain, difference
from lpsym.statements.arbitrary import objects_of
from lpsym.statements.errors import LpsymError
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import (
    UNKNOWNS,
    Term,
    apply,
    arbitrary_part,
    is_outcome,
    numeral,
    pairs,
    parameters_among,
    subterms,
    unwrapped,
)

_MOST_POINTS = 4
USUAL = [numeral(n) for n in (0, 1, 2, -1, 3)]
_ALL_NUMBERS = Term("interval", [apply("negative", apply("oo")), apply("oo")], "()")
_NEEDS_SMOOTHNESS = ("diff", "fisher_information", "jeffreys", "integral", "posterior", "marginal")


class Requirements:
    """It has no part in any verdict, so it may go by the form of a condition."""

    def __init__(self, statement: Statement, cell: Cell) -> None:
        self.statement, self.objects = statement, objects_of(statement)
        self.scope = Scope.of(cell, Context())
        self.conditions = [unwrapped(part) for part in conjuncts(statement.conditions)]
        self.terms = list(subterms(*statement.terms))
        self.arguments = arguments_met(statement.terms)
        self.roles: dict[Term, list[str]] = defaultdict(list)
        """What the hypotheses ask of a statistic, or of an experiment."""
        self.equations: list[Term] = []
        """Quantities that the conditions want to be 0 at every parameter value."""
        self.bounds: dict[Term, Term] = {}
        """The interval or set within which a hypothesis keeps a statistic, or an experiment's outcomes."""
        for condition in self.conditions:
            self._read(condition)
        self.needs_smoothness = any(term.op in _NEEDS_SMOOTHNESS for term in self.terms) or any(
            term.op == "parameter" for equation in self.equations for term in _outside_draws(equation)
        )
        self._domains: dict[Term, Domain] = {}
        self._points: dict[Term, list[Term]] = {}

    def _read(self, condition: Term) -> None:
        op, args = condition.op, condition.args
        variables = {variable for arg in args for variable in subterms(arg) if variable.op == "random"}
        if op in ("sufficient", "minimal_sufficient", "ancillary", "maximal_ancillary", "complete"):
            role = op.rpartition("_")[2]
            self.roles[args[0]].append(role)
            for variable in variables:
                self.roles[variable].append("fixed" if variable is args[0] and role == "ancillary" else role)
        elif op == "independent":
            for variable in (*args, *variables):
                self.roles[variable].append("independent")
        elif op == "noninformative_censoring":
            self.roles[args[3]].append("fixed")
        elif op == "proportional" or (op == "always" and any(map(is_outcome, condition.reads))):
            for variable in variables:
                self.roles[variable].append("multiple")
        elif op == "always":
            parts = [unwrapped(part) for part in conjuncts(args)]
            for part in parts:
                self._bound(part)
            self.equations += [difference(*part.args) for part in parts if part.op == "==" and not part.randoms]
        elif op == "==" and not parameters_among(condition.reads) and not any(map(is_outcome, condition.reads)):
            with suppress(LpsymError):
                self.equations += [] if condition.binds else [difference(*args)]

    def _bound(self, part: Term) -> None:
        if part.op == "in" and part.args[1].is_closed:
            self.bounds[part.args[0]] = part.args[1]
        elif part.op in ("<", "<=", ">", ">="):
            low, high = part.args if "<" in part.op else part.args[::-1]
            variable = high if low.is_closed else low
            known = self.bounds.get(variable, _ALL_NUMBERS)
            if known.op == "interval" and low.is_closed:
                brackets = ("[" if "=" in part.op else "(") + known.text[1]
                self.bounds[variable] = Term("interval", [low, known.args[1]], brackets)
            elif known.op == "interval" and high.is_closed:
                brackets = known.text[0] + ("]" if "=" in part.op else ")")
                self.bounds[variable] = Term("interval", [known.args[0], high], brackets)

    def existence(self) -> list[Term]:
        """Conditions under which there are such objects at all: a domain such as [a, b] must not be empty."""
        domains = (part.args[0] for name in self.objects if name.op == "let" and (part := arbitrary_part(name)))
        return [apply("in", self.domain(x).members[0], x) for x in domains if x.reads and self.domain(x).members]

    def domain(self, term: Term) -> Domain:
        if term not in self._domains:
            self._domains[term] = Domain(term, self.scope)
        return self._domains[term]

    def points(self, name: Term) -> list[Term]:
        """Simple values of a parameter or constant: first those that the statement sets, or compares it with."""
        if name not in self._points:
            settings = (pair for term in self.terms if term.op == "at" for pair in pairs(term.args[1:]))
            given = [value for own, value in settings if own is name and value.is_closed]
            own = [condition for condition in self.conditions if condition.reads == {name} and not condition.binds]
            near = [side for condition in own for side in condition.args if side.is_closed and side.op == "number"]
            near += [apply("+", x, step) for x in near for step in (ONE, numeral(-1), TWO, numeral(-2))]
            members = [x for x in self.domain(name.args[0]).members if x.is_closed] + USUAL * bool(name.args[0].reads)
            found = [self.plain(x) for x in (*given, *members, *near)]
            allowed = [x for x in dict.fromkeys(found) if x in found[: len(given)] or self._allows(name, x, own)]
            self._points[name] = (allowed or found)[: max(_MOST_POINTS, len(set(given)) + 1)]
        return self._points[name]

    def _allows(self, name: Term, value: Term, conditions: Sequence[Term]) -> bool:
        if name.args[0].reads:
            return True
        known = filter(is_plain, conditions)
        with suppress(LpsymError):
            return bool(evaluate(self.scope, apply("at", apply("and", apply("true"), *known), name, value)))
        return False

    def plain(self, term: Term) -> Term:
        with suppress(LpsymError):
            return as_term(evaluate(self.scope, term))
        return term


def is_plain(condition: Term) -> bool:
    """Whether it involves no arbitrary object, and no word that ranges over the parameters."""
    return not (condition.binds or Statement(condition).is_general)


def _outside_draws(term: Term) -> list[Term]:
    """Its parts that stand outside every declaration."""
    return [term, *(part for arg in term.args if term.op not in ("random", *UNKNOWNS) for part in _outside_draws(arg))]
