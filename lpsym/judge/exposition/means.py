"""The ways in which a textbook works out an expectation whose outcomes cannot be listed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast

from lpsym.engine.arguments.as_terms import as_term
from lpsym.engine.checker import Checker
from lpsym.engine.derivations.rewriting import (
    chance_or_mean,
    fresh,
    has_long_number,
    is_constructed,
    mapped,
    placed,
    quantities_in,
    rewritten,
    size,
    without_settings,
)
from lpsym.engine.derivations.sums import Route, Workings, as_one_count
from lpsym.engine.families import density_of, is_continuous, is_countable, mass_of
from lpsym.engine.formulas import ONE, TWO, ZERO, Values, folded, minus, product, substituted, total
from lpsym.judge.exposition.processes import by_recursion
from lpsym.judge.exposition.quantities import ALL_RULES, ByName, Writer, function_value, normal_form
from lpsym.judge.exposition.replay import FAILURES, SECONDS, overheard
from lpsym.judge.formulas import formula
from lpsym.kernel.argument import Question
from lpsym.kernel.formulas import Formula, Number, over, simplified, variables_of, with_older
from lpsym.kernel.functions import power, read_number
from lpsym.kernel.sums.ranges import Summing
from lpsym.kernel.sums.series import SERIES
from lpsym.kernel.values import as_number
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement
from lpsym.statements.terms import (
    Term,
    apply,
    has_endless_range,
    horizon_of,
    in_order,
    numeral,
    pairs,
    subterms,
    unwrapped,
    with_parents,
)

_SERIES = {
    "exponential": "the exponential series",
    "logarithmic": "the logarithmic series",
    "binomial": "the binomial theorem",
    "negative_binomial": "the negative binomial series",
    "hypergeometric": "Vandermonde's identity",
    "beta_binomial": "Vandermonde's identity",
}
_MOMENTS = ("E", "P", "Var", "Cov")
_LONGEST, _MOST_ENTRIES, _LONGEST_SUM = 130, 12, 8
_TRUE = apply("true")
_quoted = partial(Reason, is_quoted=True)


def is_symbolic(statement: Statement) -> bool:
    """Whether it has an arbitrary function, or leaves a whole number without end free."""
    unknowns = (statement.term.reads | statement.term.bound) - dict(statement.settings).keys()
    return statement.is_general or has_endless_range(*unknowns)


class Textbook(Workings):
    """Where a size is arbitrary, the values are the kernel's."""

    def __init__(self, checker: Checker, statement: Statement, *, has_finite_chain: bool = False) -> None:
        super().__init__(checker, statement)
        self.has_finite_chain = has_finite_chain
        """Whether the kernel has taken sampling with no horizon as a Markov chain with finitely many states."""
        self.is_symbolic = is_symbolic(statement)
        self._values: dict[Term, Term | None] = {}

    def value(self, term: Term) -> Term | None:
        if term not in self._values:
            found = None if self.is_symbolic else super().value(term)
            # The kernel sums some series that the engine leaves open.
            is_for_kernel = self.is_symbolic or (found is None and any(map(is_countable, subterms(term))))
            self._values[term] = self._by_kernel(term) if is_for_kernel else found
        return self._values[term]

    def _by_kernel(self, term: Term) -> Term | None:
        try:
            found = formula(replace(self.statement, term=term), SECONDS)
        except FAILURES:
            return None
        return None if found.op == "if" else found

    def route(self, term: Term) -> Route | None:
        quantities, (quantity, settings) = quantities_in(term), without_settings(term)
        if not quantities:
            return self._classical(term) if term.op == "sum" and has_endless_range(term) else None
        is_endless = any(is_countable(part) or is_continuous(part) for part in subterms(term))
        if not self.is_symbolic and not (quantity.op == "fisher_information" and is_endless):
            sums = self.sums(quantity, settings) if quantities == [term] else None
            is_mean = quantity.op in ("P", "E") and len(quantity.args) == 1
            is_long = sums is not None and sums.in_full.op == "+" and len(sums.in_full.args) > _LONGEST_SUM
            shorter = is_long and (self._by_values(quantity, settings) or self._counting(quantity, settings))
            if found := shorter or (is_long and self._by_recursion(term)) or None:
                return found
            if sums is not None if is_mean else not is_endless:
                return self.by_moments(term) if quantity.op == "Var" else None
        if (found := self.by_moments(term)) and found.lines[0][0] is not term:
            return found
        ways: list[Callable[[Term, Values], Route | None]] = [self._variance, self._score, self._conjugate]
        if quantity.op in ("P", "E") and len(quantity.args) == 1 and quantity.args[0].randoms:
            ways = [self._series, self._draw_by_draw, self._extremes, self._integral, self._conditioning, self._listed]
            ways += [self._counting]
        for way in ways if quantities == [term] else ():
            if found := way(quantity, settings):
                return found._replace(lines=[(folded(placed(line, settings)), reason) for line, reason in found.lines])
        return (self._by_recursion(term) or self._by_definition(term)) if quantities == [term] else None

    def _by_recursion(self, term: Term) -> Route | None:
        quantity, settings = without_settings(term)
        if not (found := by_recursion(quantity, self.statement, has_finite_chain=self.has_finite_chain)):
            return None
        values = tuple(apply("==", *x) for x in settings.items() if x not in self.statement.settings)
        words = "Set " + ", ".join(["{}"] * len(values)) + ". " if values else ""
        return found._replace(lead=found.lead and Reason(words + found.lead.template, values + found.lead.terms))

    def _by_values(self, quantity: Term, settings: Values) -> Route | None:
        """The mean of something that takes few values, such as the size of a trial in two stages."""
        body = quantity.args[0]
        if quantity.op != "E" or body.reads or not (values := self.values_of(quantity, settings)):
            return None
        line = total([product(x, apply("P", apply("==", body, x))) for x in values])
        return Route([(placed(line, settings), Reason("sum over its values"))], Reason("from the model"))

    def _counting(self, quantity: Term, settings: Values) -> Route | None:
        """An event about a subset or an order that is chosen at random."""
        variable, *others = quantity.args[0].randoms
        law = unwrapped(variable.args[0])
        if others or quantity.op != "P" or law.op not in ("subsets", "permutations") or law.randoms:
            return None
        members = self.value(placed(apply("len", law.args[0]), settings)) or ZERO
        outcomes = apply("choose", members, law.args[1]) if law.op == "subsets" else apply("factorial", members)
        count = self.value(placed(product(quantity, outcomes), settings))
        if not count or not count.text.isdigit() or has_long_number(count):
            return None
        return Route([(apply("/", count, outcomes), Reason("counting equally likely outcomes"))], Reason("arithmetic"))

    def _by_definition(self, term: Term) -> Route | None:
        """The sum over the outcomes of one discrete variable or two independent ones, if they are too many to list."""
        quantity, settings = without_settings(term)
        if quantity.op not in ("P", "E") or quantity.args[1:]:
            return None
        variables, x = sorted(quantity.args[0].randoms, key=str), fresh(quantity, "xzv")
        if len(variables) != 1 and (len(variables) != 2 or any(each.args[0].randoms for each in variables)):
            return None
        designs = (unwrapped(each.args[0]) for each in variables)
        if any(design.op in ("sequential", "process") and not horizon_of(design) for design in designs):
            return None
        outcomes = dict(zip(variables, (x, fresh(apply("entries", quantity, x), "ywu")), strict=False))
        body = substituted(quantity.args[0], outcomes)
        is_table = body.args[:1] == (x,) and not variables[1:]
        is_table |= any(unwrapped(each.args[0]).op in ("table", "lookup", "open") for each in variables)
        if is_table or any(map(is_continuous, subterms(term))) or size(body) > _LONGEST or is_constructed(quantity):
            return None
        line = product(*(placed(x, settings) for x in (body, *(apply("P", apply("==", *x)) for x in outcomes.items()))))
        for variable, outcome in reversed(outcomes.items()):
            line = apply("sum", apply("each", outcome, apply("outcomes", variable), _TRUE, line))
        return Route([(line, _quoted("sum over the outcomes"))], Reason("from the model"))

    def by_moments(self, term: Term) -> Route | None:
        """What holds whatever the distribution of a draw is, by linearity and independence."""
        quantities = quantities_in(term)
        forms = {quantity: self._in_moments(*without_settings(quantity)) for quantity in quantities}
        if not all(forms.values()) or (len(forms) == 1 and forms[quantities[0]] is quantities[0]) or not forms:
            return None
        line = rewritten(term, lambda *part: forms.get(placed(*part)))
        variables = {x for quantity in quantities for x in without_settings(quantity)[0].args[0].randoms}
        has_sample = any(variable.args[0].op == "iid" for variable in variables)
        why = "the draws are i.i.d." if has_sample else "linearity, and independence"
        closing = Reason("moments of one draw" if has_sample else "moments, from the model")
        return Route(
            [(line, Reason(why if has_sample or variables - {min(variables, key=str)} else "linearity"))], closing
        )

    def _in_moments(self, quantity: Term, settings: Values) -> Term | None:
        if quantity.op not in _MOMENTS or len(quantity.args) != 1 + (quantity.op == "Cov"):
            return None
        variables = in_order(frozenset().union(*(arg.randoms for arg in quantity.args)))
        if any(x.args[0].randoms or unwrapped(x.args[0]).op in ("sequential", "process") for x in variables):
            return None
        has_sample = any(x.args[0].op == "iid" for x in variables)
        if quantity.args == tuple(variables) and not has_sample:
            return placed(quantity, settings)
        if any(part.binds for part in quantity.args):
            return None

        def any_law(variable: Term) -> Term:
            law = Term("arbitrary", (), variable.text)
            if variable.args[0].op == "iid":
                draw, lent = Term("random", [law], f"{variable.text}_draw"), variable.args[0].args[0]
                if lent.op == "entries" and all(entry.op == "random" for entry in lent.args):
                    draw = lent.rebuilt(Term("let", [function_value(x.text, draw)], x.text) for x in lent.args)
                law = apply("iid", draw, variable.args[0].args[1])
            return variable.rebuilt([law])

        general = Statement(mapped(quantity, {x: any_law(x) for x in variables}), self.statement.conditions)
        writer = Writer(self.statement)
        writer.names |= {part.text: part for part in general.declarations() if part.text not in writer.names}
        for x in variables:
            lent = x.args[0].args[0] if x.args[0].op == "iid" else x
            entries = [apply("index", x, numeral(n)) for n in (1, 2, 3, 4)]
            writer.draws[x.text] = [x] if lent is x else [lent] if lent.op == "random" else entries
        form = normal_form(general, ALL_RULES, writer, centred=True)
        if form is None or size(form) > _LONGEST or not (has_sample or _has_only_moments(form)):
            return None
        is_plain_sum = quantity.op == "E" and not (has_sample or variables[1:] or quantity.args[0].reads)
        if is_plain_sum and quantities_in(form) != [apply("E", *variables)]:
            return None
        return placed(form, settings) if self.value(placed(form, settings)) else None

    def _variance(self, quantity: Term, _: Values) -> Route | None:
        """Of a named count, by its second factorial moment."""
        x = quantity.args[0] if quantity.op == "Var" and len(quantity.args) == 1 else ZERO
        if x.op != "random" or not mass_of(unwrapped(x.args[0]), x):
            return None
        mean = apply("E", x)
        moments = total([apply("E", product(x, minus(x, ONE))), mean, apply("negative", apply("^", mean, TWO))])
        return Route([(moments, Reason("variance from factorial moments"))])

    def _score(self, quantity: Term, _: Values) -> Route | None:
        x = quantity.args[0] if quantity.op == "fisher_information" else ZERO
        parameters = [name for name in quantity.reads if name.op == "parameter"]
        if x.op != "random" or len(parameters) != 1 or not (mass := mass_of(unwrapped(x.args[0]), x)):
            return None
        k = Term("constant", [apply("range", *mass[1])], fresh(quantity, "kj").text, _rank_after(self.statement))
        score = apply("diff", apply("log", mass[0]), *parameters)
        chance = substituted(mass[0], {x: k})
        lines = [(apply("E", apply("^", score, TWO)), _quoted("the expected square of the score"))]
        if slope := self._by_kernel(apply("/", apply("diff", chance, *parameters), chance)):
            lines.append((apply("E", apply("^", mapped(slope, {k: x}), TWO)), Reason("differentiating")))
        return Route(lines, Reason("moments, from the model"))

    def _series(self, quantity: Term, settings: Values) -> Route | None:
        """The sum against a named mass function, and then the classical series that the kernel finds in it."""
        if not (found := as_one_count(quantity.args[0])):
            return None
        count, law, k, value = found
        mass, (low, high) = mass_of(law, k) or (ZERO, (ZERO, ZERO))
        lead = None if count.op == "random" else Reason("The total {} has the distribution {}.", (count, folded(law)))
        if value.op == "==" and value.args[0] is k and k not in value.args[1].locals:
            return Route([(substituted(mass, {k: value.args[1]}), Reason("from the model"))], lead=lead)
        if value.op in ("<", "<=", ">", ">=") and value.args[0] is k and value.args[1].text.isdigit():
            # A tail is 1 less the few terms before it.
            last = int(value.args[1].text) - (value.op in ("<", ">="))
            head = _sum_over(k, ZERO, numeral(last), mass)
            if last < 3:
                head = total([substituted(mass, {k: numeral(j)}) for j in range(last + 1)])
            line = head if "<" in value.op else minus(ONE, head)
            return Route([(line, Reason("from the model" if line is head else "the complement"))], lead=lead)
        summed = _sum_over(k, low, high, product(value, mass))
        series = self._shifted(placed(quantity, settings), law, k, value)
        # The kernel would take long over the ends of a hypergeometric sum.
        series = series or (None if law.op == "hypergeometric" else self._classical(placed(summed, settings)))
        series = series or Route([], Reason("summing"))
        return Route([(summed, _quoted("sum over the outcomes")), *series.lines], series.closing, lead)

    def _shifted(self, quantity: Term, law: Term, k: Term, value: Term) -> Route | None:
        """k, or k(k - 1), times a mass function is a multiple of another in the same family."""
        order = {k: ONE, product(k, minus(k, ONE)): TWO}.get(value)
        moved = {"binomial": (-1, 0), "poisson": (0,), "negative_binomial": (1, 0), "hypergeometric": (-1, -1, -1)}
        law, j = (
            apply("negative_binomial", ONE, *law.args) if law.op == "geometric" else law,
            fresh(apply("entries", quantity, k), "jil"),
        )
        if not order or law.op not in moved or not (moment := self.value(quantity)):
            return None
        steps = zip(law.args, moved[law.op], strict=True)
        other = law.rebuilt(folded(minus(x, order) if way < 0 else total([x, order])) if way else x for x, way in steps)
        mass, ends = mass_of(other, j) or (ZERO, ())
        why = _quoted("putting {}", (apply("==", j, minus(k, order)),))
        return Route(
            [(product(moment, _sum_over(j, ends[0], ends[1], mass)), why)], Reason("probabilities add up to 1")
        )

    def _classical(self, summed: Term) -> Route | None:
        claim = replace(self.statement, term=apply("==", summed, summed))
        found = overheard(Certificate(claim, "proved"), "sum", partial(_as_series, claim, fresh(summed, "jil")))
        line, closing = max(found, key=lambda each: size(each[0] or ZERO), default=(None, None))
        if closing is None:
            return None
        return Route([(line, Reason("rearranging"))] if line and size(line) <= _LONGEST else [], closing)

    def _draw_by_draw(self, quantity: Term, _: Values) -> Route | None:
        """The mean of a sum over positions, or of a product over independent draws."""
        body = _opened(quantity.args[0])
        if body.op not in ("sum", "product", "all"):
            return None
        name, collection, condition, inner = (
            body.args[0].args if body.args[0].op == "each" else (ZERO, body.args[0], _TRUE, ZERO)
        )
        if body.op == "sum" and collection.op == "range" and inner.op != "each" and not condition.randoms:
            line = apply("sum", apply("each", name, collection, condition, chance_or_mean(inner)))
            return Route([(line, _quoted("linearity"))], Reason("each term, from the model"))
        if body.op == "sum" or collection.op != "random" or collection.args[0].op != "iid" or condition is not _TRUE:
            return None
        first = apply("index", collection, ONE)
        line = apply(
            "^",
            chance_or_mean(substituted(inner, {name: first}) if inner is not ZERO else first),
            collection.args[0].args[1],
        )
        return Route([(line, Reason("independent draws"))], Reason("from the model"))

    def _listed(self, quantity: Term, _: Values) -> Route | None:
        """Over a few outcomes that move with the unknowns."""
        variable, *others = quantity.args[0].randoms
        if (
            others
            or (law := unwrapped(variable.args[0])).op != "lookup"
            or law.randoms
            or len(law.args) > _MOST_ENTRIES
        ):
            return None
        terms = [product(chance, substituted(quantity.args[0], {variable: x})) for x, chance in pairs(law.args)]
        return Route([(total(terms), Reason("sum over the outcomes"))], Reason("case by case"))

    def _extremes(self, quantity: Term, _: Values) -> Route | None:
        """The greatest of n draws is at most x if they all are."""
        body = _opened(quantity.args[0])
        sample = next(iter(body.randoms)) if len(body.randoms) == 1 else ZERO
        if sample.op != "random" or sample.args[0].op != "iid":
            return None
        (law, n), first = sample.args[0].args, apply("index", sample, ONE)
        x, y = fresh(quantity, "xtu"), fresh(quantity, "yvw")
        extremes = [each for word in ("min", "max") if (each := apply(word, sample)) in subterms(body)]
        value = mapped(body, dict(zip(extremes, (x, y), strict=False)))
        if value.randoms or not extremes:
            return None
        inward = "<" if extremes[0].op == "max" else ">"
        if value.op in (inward, inward + "=") and value.args[0] is x and not value.args[1].locals:
            each_draw = apply("P", apply(value.op, first, value.args[1]))
            return Route([(apply("^", each_draw, n), Reason("all the draws, independently"))], Reason("from the model"))

        def within(point: Term, relation: str, ends: tuple[Term, ...] = ()) -> Term:
            domain = Term("interval", ends, "()") if ends else ZERO
            inside = Term("parameter", [domain], point.text, _rank_after(self.statement)) if ends else point
            found = self._by_kernel(apply("P", apply(relation, first, inside))) if ends else None
            return mapped(found, {inside: point}) if found else apply("P", apply(relation, first, point))

        if density := density_of(unwrapped(law), x):
            (f, ends), less = density, folded(minus(n, numeral(len(extremes))))
            if extremes[1:]:
                between = apply("^", minus(within(y, "<=", ends), within(x, "<=", ends)), less)
                joint = product(value, n, minus(n, ONE), between, f, substituted(f, {x: y}))
                line = apply("integral", apply("integral", joint, x, ends[0], y), y, *ends)
            else:
                own = product(value, n, apply("^", within(x, inward + "=", ends), less), f)
                line = apply("integral", own, x, *ends)
            why = _quoted("the density of {}", (apply("entries", *extremes) if extremes[1:] else extremes[0],))
            return Route([(line, why)], Reason("integrating"))
        law = unwrapped(law)
        support = (
            apply("range", *found[1]) if (found := mass_of(law, x)) else law.args[0] if law.op == "uniform" else None
        )
        if support is None or extremes[1:]:
            return None
        mass = minus(*(apply("^", within(x, relation), n) for relation in (inward + "=", inward)))
        is_point = value.op == "==" and value.args[0] is x and not value.args[1].locals
        summed = apply("sum", apply("each", x, support, apply("true"), product(value, mass)))
        line = substituted(mass, {x: value.args[1]}) if is_point else summed
        return Route([(line, _quoted("the distribution of {}", (extremes[0],)))], Reason("from the model"))

    def _integral(self, quantity: Term, _: Values) -> Route | None:
        """Against the density of one variable, between the ends that an event sets."""
        body = _opened(quantity.args[0])
        variable, x = next(iter(body.randoms)) if len(body.randoms) == 1 else ZERO, fresh(quantity, "xtu")
        if (
            variable.op != "random"
            or variable.args[0].randoms
            or not (found := density_of(unwrapped(variable.args[0]), x))
        ):
            return None
        (density, ends), value = found, substituted(body, {variable: x})
        if value.op in ("<", "<=", ">", ">=") and value.args[0] is x and not value.args[1].locals:
            inside = apply("and", apply("<=", ends[0], value.args[1]), apply("<=", value.args[1], ends[1]))
            if self.value(inside) is apply("true"):
                value, ends = ONE, (ends[0], value.args[1]) if "<" in value.op else (value.args[1], ends[1])
        line = apply("integral", product(value, density), x, *ends)
        return Route([(line, _quoted("the density, from the model"))], Reason("integrating"))

    def _conjugate(self, quantity: Term, _: Values) -> Route | None:
        """An average over a beta prior is a beta integral."""
        if quantity.op not in ("marginal", "posterior") or (prior := unwrapped(quantity.args[-1])).op != "beta":
            return None
        chance = apply("P", quantity.args[-2])
        parameters, route = [x for x in chance.reads if x.op == "parameter"], self._series(chance, {})
        if len(parameters) != 1 or not route or not self.is_symbolic:
            return None
        (theta,), x = parameters, fresh(quantity, "tuv")
        shapes = zip((theta, minus(ONE, theta)), prior.args, strict=True)
        weight = product(*(apply("^", base, folded(minus(a, ONE))) for base, a in shapes if a is not ONE))

        def integral(*factors: Term) -> Term:
            return apply("integral", mapped(product(*factors, weight), {theta: x}), x, ZERO, ONE)

        likelihood = route.lines[0][0]
        if quantity.op == "posterior":
            line, why = apply("/", integral(quantity.args[0], likelihood), integral(likelihood)), "Bayes's formula"
        else:
            line = integral(likelihood) if weight is ONE else apply("/", integral(likelihood), integral())
            why = "average over the prior"
        return Route([(line, _quoted(why))], Reason("beta integrals"))

    def _conditioning(self, quantity: Term, _: Values) -> Route | None:
        """On a variable that has a named distribution and no parent."""
        body = _opened(quantity.args[0])
        variables = [part for part in subterms(body) if part.op == "random"]
        for given in (x for x in variables if variables[1:] and not x.args[0].randoms and x.args[0].op != "iid"):
            law = unwrapped(given.args[0])
            found = (
                mass_of(law, given) or density_of(law, given) or ((law, (ZERO, ONE)) if law.op == "bernoulli" else None)
            )
            if found is None or given not in with_parents(body.randoms):
                continue
            domain = Term("interval", found[1], "()") if is_continuous(law) else apply("range", *found[1])
            fixed = Term("constant", [domain], given.text, _rank_after(self.statement))
            if inner := self._by_kernel(chance_or_mean(mapped(body, {given: fixed}))):
                return Route([(apply("E", mapped(inner, {fixed: given})), _quoted("conditioning on {}", (given,)))])
        return None


def _rank_after(statement: Statement) -> int:
    return 1 + max((each.rank for each in statement.declarations()), default=0)


def _opened(term: Term) -> Term:
    """With the names of statistics written out."""
    if term.op == "let" and term.randoms:
        return _opened(term.args[0])
    return term.rebuilt(map(_opened, term.args)) if term.randoms and term.op != "random" else term


def _has_only_moments(form: Term) -> bool:
    """Whether each expectation in it is that of a polynomial."""
    plain = ("random", "+", "negative", "*", "^", "number", *_MOMENTS)

    def is_polynomial(term: Term) -> bool:
        is_power = term.op != "^" or term.args[1].text.isdigit()
        return term.op == "random" or (term.op in plain and is_power and all(map(is_polynomial, term.args)))

    return all(map(is_polynomial, quantities_in(form)))


def _sum_over(k: Term, low: Term, high: Term, summand: Term) -> Term:
    return apply("sum", apply("each", k, apply("range", low, high), apply("true"), summand))


def _as_series(statement: Statement, j: Term, question: Question, hint: Any) -> tuple[Term | None, Reason] | None:
    """A sum as multiples of the series that its step names, and the words for the line after it."""
    summand, k = cast("Summing", question.problem)
    known = {x.name: x for x in with_older({k, *variables_of(summand)})}
    names = ByName({each.text: each for each in statement.declarations()} | {k.name: j, "j+": j})
    term: Callable[[Any], Term] = partial(as_term, names=names)
    read: Callable[[object], Number] = partial(read_number, variables=known)
    if hint.get("antidifference", "0") != "0" and not hint.get("series"):
        return None, Reason("the terms are the differences of {}", (term(read(hint["antidifference"])),))
    parts, words = [], []
    for entry in hint.get("series", []):
        name, arguments, shift = entry["name"], list(map(read, entry["of"])), read(entry["shift"])
        series = SERIES[name, len(arguments)](*arguments)
        scale = simplified(over(read(entry["part"]), series.term(k.value + shift)))
        low, high = (
            as_number(k.interval.low) + shift,
            k.interval.high if isinstance(k.interval.high, float) else k.interval.high + shift,
        )
        low = max(low, 0) if isinstance(low, int) else low
        own = _series_term(name, list(map(term, arguments)), j)
        if name == "binomial" and isinstance(z := arguments[0], Formula) and z.denominator != 1:
            # The theorem is better known for (a + b)^n.
            a, b = (
                (z.numerator, z.denominator) if str(term(z.denominator))[0] != "-" else (-z.numerator, -z.denominator)
            )
            scale, n = simplified(over(scale, power(b, arguments[1]))), term(arguments[1])
            own = product(apply("choose", n, j), apply("^", term(a), j), apply("^", term(b), minus(n, j)))
        parts.append(product(term(scale), _sum_over(j, term(low), term(high), own)))
        words.append("the geometric series" if name == "negative_binomial" and arguments[1] == 1 else _SERIES[name])
    is_whole = parts and hint.get("antidifference", "0") == "0" and not hint.get("left")
    words += ["telescoping"] * (bool(words) and hint.get("antidifference", "0") != "0")
    return (total(parts) if is_whole else None, Reason(" and ".join(dict.fromkeys(words)))) if words else None


def _series_term(name: str, arguments: list[Term], j: Term) -> Term:
    def multisets(a: Term, count: Term) -> Term:
        return ONE if a is ONE else apply("choose", total([count, folded(minus(a, ONE))]), count)

    match name, arguments:
        case "exponential", [z]:
            return apply("/", apply("^", z, j), apply("factorial", j))
        case "logarithmic", [z]:
            return apply("/", apply("^", z, total([j, ONE])), total([j, ONE]))
        case "binomial", [z, n]:
            return product(apply("choose", n, j), apply("^", z, j))
        case "negative_binomial", [z, a]:
            return product(multisets(a, j), apply("^", z, j))
        case "hypergeometric", [a, b, n]:
            return product(apply("choose", a, j), apply("choose", b, minus(n, j)))
    a, b, n = arguments
    return product(multisets(a, j), multisets(b, minus(n, j)))
