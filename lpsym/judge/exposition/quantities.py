"""The kernel's arbitrary quantities as terms, and the normal form of a term."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product as all_choices

from lpsym.engine.arguments.as_terms import as_term
from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.derivations.drafts import Draft
from lpsym.engine.derivations.rewriting import chance_or_mean, fresh, size
from lpsym.engine.formulas import ONE, ZERO, minus, product, total
from lpsym.judge.exposition.replay import FAILURES, SECONDS
from lpsym.kernel import formulas, quantities
from lpsym.kernel.arbitrary.deductions import Theory
from lpsym.kernel.arbitrary.meanings import Meanings, drawing, is_general
from lpsym.kernel.arbitrary.notions import extended, on_cases, use_hypotheses, use_notion
from lpsym.kernel.argument import following
from lpsym.kernel.cases import Space
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.formulas import Applied, Formula, Number, Raised, Symbol, Variable, symbols_of, whole_power
from lpsym.kernel.quantities import Draw, Mean, Opaque, draws_of, is_plain_number
from lpsym.kernel.scopes import Scope
from lpsym.kernel.values import Value
from lpsym.kernel.verdicts import scope_of
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, arbitrary_part, given_either, is_function, numeral, subterms

ALL_RULES = ("linearity", "known_factor", "tower", "independence")


class ByName(dict[Variable, Term]):
    """A variable of the kernel stands for the term that has its name."""

    def __init__(self, terms: Mapping[str, Term]) -> None:
        self.terms = terms

    def __contains__(self, variable: object) -> bool:
        return isinstance(variable, Variable) and variable.name in self.terms

    def __missing__(self, variable: Variable) -> Term:
        return self.terms[variable.name]


def function_value(name: str, *arguments: Term) -> Term:
    """Of a function that a derivation introduces."""
    return Term("arbitrary_value", [apply("reals"), apply("entries", *arguments)], name)


class Writer:
    """Use it while an argument is being followed. It raises Undecided for what has no expression."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.names = {each.text: each for each in statement.declarations()}
        self.draws: dict[str, Sequence[Term]] = {}
        """The terms for each experiment's independent draws."""
        for each in reversed(self.names.values()):
            if each.op == "random" and each.args[0].op == "arbitrary":
                self.draws[each.args[0].text] = (each, *self.draws.get(each.args[0].text, ()))
        self.letters: dict[str, str] = {}
        """For the functions that the kernel has introduced."""

    def letter(self, key: str, choices: Sequence[str]) -> str:
        taken = {*self.letters.values(), *(part.text for part in subterms(*self.statement.terms))}
        spare = fresh(apply("entries", *map(function_value, taken)), "g").text
        return self.letters.setdefault(key, next((each for each in choices if each not in taken), spare))

    def explained(self, drafts: list[Draft]) -> list[Draft]:
        """After a sentence for each function in them that gives the chance of an outcome."""
        shown = subterms(*(term for draft in drafts for term in (draft.first, *(line.term for line in draft.lines))))
        used, x = (
            {term.text for term in shown if term.op == "arbitrary_value"},
            fresh(apply("entries", *self.statement.terms), "xvw"),
        )
        legends = [
            Reason(
                "Write {} for {}.",
                (function_value(letter, x, *own[0].args[0].args), apply("P", apply("==", own[0], x))),
            )
            for key, letter in self.letters.items()
            if letter in used and (own := self.draws.get(key.removeprefix("chance ")))
        ]
        return [*(Draft(self.statement, ZERO, [], legend) for legend in legends), *drafts]

    def term(self, x: Value) -> Term:
        if isinstance(x, tuple):
            return apply("entries", *map(self.term, x))
        if not isinstance(x, Formula) or is_plain_number(x):
            return as_term(x, ByName(self.names))
        if x.denominator != 1 and not is_plain_number(x.denominator):
            return apply("/", self.term(x.numerator), self.term(x.denominator))
        factors = [(y, n) for y, n in quantities.factors_of(x) if not is_plain_number(y)]
        if len(factors) == 1 and factors[0][1] == 1:
            return self.combination(self._monomials(x))
        scale = formulas.over(x, formulas.product(whole_power(y, n) for y, n in factors))
        odd = next((place for place, (y, n) in enumerate(factors) if n % 2 and not quantities.symbol_of(y)), None)
        if odd is not None and str(self.term(scale)).startswith("-"):
            scale, factors[odd] = -scale, (-factors[odd][0], factors[odd][1])
        return self.combination([(scale, product(*(_power(self.term(y), n) for y, n in factors)))])

    def shortest(self, x: Number) -> Term:
        """In raw moments or in central ones, and in the chances of events or of their complements."""
        return min(map(self.term, (self._centred(x), x, self._complemented(x))), key=size)

    def _complemented(self, x: Number) -> Number:
        images: list[Number] = []
        for symbol in symbols_of(x):
            event = quantities.symbol_of(symbol.body) if isinstance(symbol, Mean) and not symbol.given else None
            if isinstance(symbol, Mean) and isinstance(event, Opaque) and event.kind == "positive":
                images.append(1 - self._standing_for(self.mean(self.comparison(event.arguments[0], "<="), symbol.law)))
            else:
                images.append(symbol.value)
        return formulas.over(*formulas.composed(x, images)) if isinstance(x, Formula) else x

    def combination(self, parts: Iterable[tuple[Number, Term]]) -> Term:
        """The sum of multiples of terms, with those that are subtracted last."""
        addends = []
        for coefficient, term in parts:
            is_negative = str(self.term(coefficient)).startswith("-")
            scale = self.term(-coefficient if is_negative else coefficient)
            fraction = tuple(map(numeral, scale.text.split("/"))) if scale.op == "number" else (scale,)
            top, *below = scale.args if scale.op == "/" else fraction
            addend = apply("/", product(top, term), *below) if below and term.op != "sum" else product(scale, term)
            addends.append(apply("negative", addend) if is_negative else addend)
        return total(sorted(addends, key=lambda addend: addend.op == "negative"))

    def comparison(self, x: Number, relation: str) -> Term:
        """Of x with 0, with the terms that are subtracted moved to the right."""
        whole = self.term(x)
        addends = whole.args if whole.op == "+" else (whole,)
        left = total([each for each in addends if each.op != "negative"])
        return apply(relation, left, total([each.args[0] for each in addends if each.op == "negative"]))

    def mean(self, body: Term, law: quantities.Law, given: Sequence[Number] = ()) -> Term:
        """The kernel's mean leaves alone the draws that are not in its law, so they are given too."""
        found, bound = chance_or_mean(body), {self._symbol(draw) for draw in quantities.draws_in(law)}
        others = (x for own in self.draws.values() for x in own if x in body.randoms and x not in bound)
        if known := [*map(self.term, given), *others]:
            found = given_either(found.op, body, apply("entries", *known) if known[1:] else known[0])
        settings: dict[Term, Term] = {}
        for chance in law:
            declared = (
                self.draws[chance.name][0].args[0].args if chance.values[1:] and chance.name in self.draws else ()
            )
            settings |= {x: y for x, y in zip(declared, map(self.term, chance.values[1:]), strict=False) if x is not y}
        return apply("at", found, *(part for pair in settings.items() for part in pair)) if settings else found

    def _monomials(self, x: Formula) -> list[tuple[Number, Term]]:
        symbols = [symbol for symbol in symbols_of(x) if not is_plain_number(symbol.value)]
        written = list(map(self._symbol, symbols))
        terms = [
            (coefficient, product(*sorted((_power(y, n) for y, n in zip(written, powers, strict=True) if n), key=size)))
            for powers, coefficient in formulas.coefficients(x, symbols).items()
        ]
        return sorted(terms, key=lambda term: (term[1] is ONE, term[1].op in ("^", "*")))

    def _symbol(self, symbol: Symbol) -> Term:
        match symbol:
            case Draw(experiment, copy) if copy < len(self.draws.get(experiment, ())):
                return self.draws[experiment][copy]
            case Mean(law, body, given, at) if given == at:
                return self.mean(self.term(body), law, given)
            case Opaque("value", name, values):
                return self._value(name, list(map(self.term, values)))
            case Opaque("chance", name, (outcome,)) if name in self.draws and not draws_of(*symbol.arguments):
                return apply("P", apply("==", self.draws[name][0], self.term(outcome)))
            case Opaque("chance" | "slope" as kind, name, values):
                letter = self.letter(f"{kind} {name}", "fpq" if kind == "chance" else "sgm")
                return function_value(letter, *map(self.term, values))
            case Opaque("zero" | "positive" as kind, _, (Formula() as x,)):
                return self.comparison(x, "==" if kind == "zero" else ">")
            case Opaque("inverse", _, (x,)):
                return apply("/", ONE, self.term(x))
            case Opaque(function, _, (x,)) | Applied(function, x):
                return apply(function, self.term(x))
            case Raised(base, exponent):
                return apply("^", self.term(base), self.term(exponent))
        raise Undecided("this quantity has no expression")

    def _value(self, name: str, arguments: list[Term]) -> Term:
        if name in self.letters:
            return function_value(self.letters[name], *arguments)
        # An outcome is a function of nothing, whose name starts with its own.
        declared = self.names.get(name) or self.names.get(name.partition(" ")[0])
        if declared is not None and is_function(declared):
            return apply("call", declared, *arguments)
        part = declared and declared.op == "let" and arbitrary_part(declared)
        if declared is not None and declared.op == "random":
            return declared
        if declared is None or (arguments and not (part and list(part.args[1].args) == arguments)):
            raise Undecided("this quantity has no expression")
        return declared

    def _centred(self, x: Number) -> Number:
        """Each E(Y*Z*...) is expanded about the means of Y, Z, ..., and so is each Y that stands outside a mean."""
        images: list[Number] = []
        for symbol in symbols_of(x):
            if isinstance(symbol, Mean) and not symbol.given and len(symbol.law) == 1:
                images.append(self._about_the_means(symbol))
            elif means := [y for y in symbols_of(x) if isinstance(y, Mean) and y.body == symbol.value and not y.given]:
                deviation = minus(self._symbol(symbol), self._symbol(means[0]))
                images.append(self._standing_for(deviation) + means[0].value)
            else:
                images.append(symbol.value)
        return formulas.over(*formulas.composed(x, images)) if isinstance(x, Formula) else x

    def _about_the_means(self, moment: Mean) -> Number:
        assert isinstance(moment.body, Formula)
        atoms, degrees = moment.body.symbols, list(map(int, moment.body.top.degrees()))
        if sum(degrees) < 2 or not all(draws_of(atom.value) for atom in atoms):
            return moment.value
        means, found = [Mean.of(moment.law, atom.value) for atom in atoms], []
        for powers in all_choices(*(range(degree + 1) for degree in degrees)):
            rest = (math.comb(d, n) * whole_power(m, d - n) for m, d, n in zip(means, degrees, powers, strict=True))
            chosen = [(self._symbol(atom), n) for atom, n in zip(atoms, powers, strict=True) if n]
            if sum(powers) != 1:
                found.append(formulas.product(rest) * (self._central(chosen, moment.law) if chosen else 1))
        return formulas.total(found)

    def _central(self, powers: list[tuple[Term, int]], law: quantities.Law) -> Number:
        if sum(n for _, n in powers) > 2:
            deviations = (_power(minus(y, self.mean(y, law)), n) for y, n in powers)
            return self._standing_for(self.mean(product(*deviations), law))
        moment = apply("Cov" if powers[1:] else "Var", *(y for y, _ in powers))
        at = self.mean(powers[0][0], law)
        return self._standing_for(at.rebuilt([moment, *at.args[1:]]) if at.op == "at" else moment)

    def _standing_for(self, term: Term) -> Number:
        self.names[str(term)] = term
        return quantities.applied(str(term), ())


def _power(base: Term, n: int) -> Term:
    return base if n == 1 else apply("^", base, numeral(int(n)))


def normal_form(statement: Statement, rules: Collection[str], writer: Writer, *, centred: bool = False) -> Term | None:
    """Of the statement's term, by these rules for expectations, on its widest case. A line from it needs a check."""
    claim = read_claim(Certificate(replace(statement, term=apply("E", statement.term)), "proved").fields())

    def on_case(case: Scope) -> tuple[int, Number]:
        with drawing(case, claim.term.args[0].randoms) as (drawn, _, _):
            return len(case.variables()), drawn.number(claim.term.args[0])

    try:
        with following(Search([], SECONDS)):
            start = scope_of(claim, claim.term)
            plain = start.context._replace(conditions=[x for x in start.context.conditions if not is_general(x)])
            theory = Theory(plain, frozenset(rules), use_hypotheses, use_notion)
            start.context = plain._replace(meanings=Meanings(), theory=theory)
            names = claim.term.reads.union(*(x.reads for x in plain.conditions)) - start.keys()
            cases = on_cases(Space.of(start, claim.term, names, plain.conditions), "claim", on_case, extended)
            widest = max(reversed(cases), key=lambda case: case[0])[1]
            return writer.shortest(widest) if centred else writer.term(widest)
    except FAILURES:
        return None
