"""Random claims about a model, each with its naive meaning. True values are planted in about half of them."""

import functools
import math
import operator
from dataclasses import dataclass, replace
from fractions import Fraction

from differential import naive, notions
from differential.exact import interpolate
from differential.models import NUMBERS, mentions
from differential.naive import RELATIONS, Expr, Undefined, Unknown, built, compare, defined, literal, strict, written

PRINCIPLES = ["sufficiency", "weak_conditionality", "conditionality", "durbin_conditionality", "likelihood"]


@dataclass(frozen=True)
class Claim:
    kind: str
    text: str
    """With NAME for its name."""
    rows: list
    """The proposition of each verdict."""
    conditions: list


def together(*parts):
    return built("", lambda env: tuple(x.at(env) for x in parts), *parts)


class Writer:
    """Writes one claim."""

    def __init__(self, model):
        self.model, self.pick, self.often = model, model.pick, model.often
        own = [model.restriction()] if self.often(0.2) else []
        self.where = "".join(f" where {x}" for x in own)
        self.conditions = model.assumptions + own
        self.parameters = [x for x in model.unknowns if x.keyword == "parameter"]
        self.constants = [x for x in model.unknowns if x.keyword == "constant"]
        self.finite = model.finite

    def claim(self):
        kinds = [self.comparison] * 10 + [self.rounded, self.table, self.derivation, self.extremum, self.shown]
        if sum(bool(x.ends) for x in self.model.unknowns) <= 1:
            kinds += [self.structure] * 4 + [self.estimation] * 2
            # An outcome that moves is possible at single points, which may not be among those that are tried.
            kinds += [self.evidence] * 4 * (self.finite or not self.model.moves)
            kinds += [self.decision] * 3 + [self.bayes] if self.finite else [self.calculus] * 3
        kind = self.pick(kinds)
        found = kind()
        if isinstance(found, Expr):
            # Only a constant can be set around a word that ranges over the parameters.
            if self.often(0.25) and (read := [x for x in self.constants if x.name in found.reads]):
                for values in self.model.settings(read, self.constants):
                    found = naive.setting(found, values)
            found = f"claim NAME: {found}{self.where}", [found]
        return Claim(kind.__name__, *found, self.conditions)

    def points(self, expr):
        return self.model.points(expr.reads, self.conditions)

    def somewhere(self, expr):
        points = self.points(expr)
        if not points:
            raise Unknown
        return expr.at(self.pick(points))

    def values(self, expr):
        """Those that it takes where it is defined."""
        found = []
        for point in self.points(expr):
            try:
                found.append(expr.at(point) + 0)
            except Undefined:
                continue
        return found or [0]

    def quantity(self):
        model = self.model
        if self.often(0.7):
            return model.quantity(self.pick([0, 1, 1, 2]), model.fixed)
        return model.number(2, [model.quantity(1, model.fixed) for _ in range(self.pick([0, 1, 2]))] + model.fixed)

    def planted(self, value):
        """A comparison that is true, or only just false."""
        values = self.values(value)
        nudge = Fraction(self.pick([0, 0, 0, 0, 1, -1]), 1000)
        if len(set(values)) == 1 and self.often(0.8):
            return compare(value, self.pick(["==", "==", "==", *RELATIONS]), literal(values[0] + nudge))
        if self.often(0.4) and (formula := self.formula(value)):
            return compare(value, "==", strict("{} + {}", operator.add, formula, literal(nudge)))
        relation, bound = self.pick([("<=", max)] * 3 + [(">=", min)] * 3 + [("<", max), (">", min), ("!=", self.pick)])
        return compare(value, relation, literal(bound(values) + nudge))

    def formula(self, value):
        """A polynomial through its values, if it reads one name."""
        read = [x for x in self.model.unknowns if x.name in value.reads]
        try:
            return _polynomial(self.coefficients(value, read[0], {}), read[0]) if len(read) == 1 else None
        except (Unknown, KeyError):
            return None

    def coefficients(self, value, unknown, env):
        try:
            found = interpolate(unknown.values, [value.at(env | {unknown.name: x}) for x in unknown.values])
        except Undefined:
            raise Unknown from None
        if unknown.ends and len(found) > len(unknown.values) - 3:
            raise Unknown
        return found

    def comparison(self):
        if self.often(0.1):
            return compare(self.quantity(), self.pick(list(RELATIONS)), self.quantity())
        found = self.planted(self.quantity())
        if self.often(0.1):
            return self.pick([naive.both, naive.either])(self.model.restriction(), found)
        return found

    def rounded(self):
        value, places, percent = self.quantity(), self.pick([0, 1, 2, 3]), self.often(0.2)
        scaled = self.pick(self.values(value)) * 10 ** (places + 2 * percent)
        return naive.rounds_to(value, self.pick([round, round, math.floor, math.ceil])(scaled), places, percent)

    def table(self):
        value, unknown = self.quantity(), self.pick(self.model.unknowns)
        if self.where or self.model.assumptions:
            raise Unknown
        text, rows = f"claim NAME: {value} == wanted for each\n    {unknown.name} wanted", []
        for x in unknown.values[:2]:
            there = naive.setting(value, {unknown: literal(x)})
            wanted = self.pick(self.values(there))
            text += f"\n    {x} {wanted}"
            rows.append(compare(there, "==", literal(wanted)))
        return text, rows

    def derivation(self):
        value = self.quantity()
        middle = self.formula(value) or value
        relation, bound = self.pick([("<=", max), (">=", min), ("<", max)])
        last = literal(bound(self.values(value)))
        text = f"derive NAME{self.where}:\n    {value}\n    = {middle}\n    {relation} {last}"
        return text, [naive.both(compare(value, "==", middle), compare(middle, relation, last))]

    def shown(self):
        value = self.quantity()
        return f"show NAME: {value}{self.where}", [value]

    def binding(self, text, meaning, *parts):
        """A word that ranges over the parameters. `meaning` gets, for each part, its values at all of them."""
        whole = built(text, None, *parts, *self.conditions)
        ranging = [x for x in self.parameters if x.name in whole.reads]

        def at(env):
            space = self.model.extensions(env, ranging, self.conditions)
            if not space:
                raise Unknown
            return meaning(*(tuple(x.at(point) for point in space) for x in parts))

        return naive.remembered(replace(whole, at=at, reads=whole.reads - {x.name for x in ranging}))

    def notion(self, text, meaning, *parts):
        """A tuple among the parts stands for the experiment that observes its entries. One entry is not wrapped."""
        laws = [naive.law_of(together(*x) if len(x) > 1 else x[0]) if isinstance(x, tuple) else x for x in parts]

        def on_experiments(*values):
            return meaning(*(_experiment(v) if isinstance(x, tuple) else v for x, v in zip(parts, values, strict=True)))

        return self.binding(text, on_experiments, *laws)

    def extremum(self):
        value, test = self.quantity(), self.model.restriction() if self.often(0.3) else literal(True)
        word, best = self.pick([("sup", max), ("inf", min)])

        def meaning(values):
            defined(any(x is not None for x in values))
            return best(x for x in values if x is not None)

        inner = naive.branch(test, value, Expr("", lambda _: None))
        found = self.binding(f"{word}({value} | {test})".replace(" | true)", ")"), meaning, inner)
        if self.finite:
            return self.planted(found)
        # On an interval, the points that are tried bound it from one side only.
        if found.reads:
            raise Unknown
        return compare(found, ">=" if word == "sup" else "<=", literal(self.values(found)[0]))

    def observed(self):
        """An experiment, and statistics of it that are numbers."""
        first, second = self.model.random.sample(self.model.observables, 2)
        found = first.whole, first.numbers
        if self.often(0.15):
            found = strict("({}, {})", lambda *x: x, first.whole, second.whole), first.numbers + second.numbers
        return found[0], [x for x in found[1] if not any(mentions(x, each.name) for each in self.parameters)]

    def statistic(self, atoms):
        functions, self.model.functions = self.model.functions, []
        found = self.model.number(self.pick([0, 1, 1, 2]), atoms)
        self.model.functions = functions
        return found

    def either_way(self, proposition):
        return naive.negation(proposition) if self.often(0.3) else proposition

    def structure(self):
        (x, atoms), (y, others) = self.observed(), self.observed()
        t, u, v = self.statistic(atoms), self.statistic(others), self.statistic(atoms)
        if not (t.randoms and u.randoms and v.randoms):
            raise Unknown
        word = self.pick(["sufficient", "minimal_sufficient", "maximal_ancillary"])
        single = self.pick(["ancillary", "complete"])
        event, value = self.model.condition(0, atoms), self.quantity()
        multiple = strict("{}*{}", operator.mul, self.model.number(0, self.model.fixed), value)
        seen = self.pick([strict("min({}, {})", min, t, u), strict("({}, {})", lambda *x: x, t, u)])
        at = self.pick(list(self.somewhere(self.notion("", list, (seen,)))))
        censored = functools.partial(notions.noninformative_censoring, at)
        options = [
            *[(f"{word}({t}, {x})", getattr(notions, word), (t, x))] * 4,
            *[(f"{single}({t})", getattr(notions, single), (t,))] * 2,
            (f"independent({t}, {u})", notions.independent, (t, u)),
            (f"likelihood_consistent({t}, {x}, {u}, {y})", notions.likelihood_consistent, (t, x), (u, y)),
            (f"equivalent_censoring({t}, {v}, {x}, {event})", notions.equivalent_censoring, (t, v, x, event)),
            (f"noninformative_censoring({seen}, {written(at)}, {x}, {y})", censored, (seen, x, y)),
            (f"proportional({multiple}, {value})", lambda f, g: notions.shape(f) == notions.shape(g), multiple, value),
        ]
        return self.either_way(self.notion(*self.pick(options)))

    def loss(self):
        a, target = self.model.local("a"), self.pick(self.model.chances)
        body = self.pick(
            [
                strict("({} - {})^2", lambda x, y: (x - y) ** 2, a, target),
                strict("abs({} - {})", lambda x, y: abs(x - y), a, target),
                strict("{} != ({} > 1/2)", lambda x, y: x != (2 * y > 1), a, target),
                self.model.number(2, [a, target]),
            ]
        )
        a, body = self.model.hiding(a, body)
        return naive.abstraction(f"({a}) -> {body}", a, body)

    def risk(self, rule, loss):
        found = naive.expectation("E", strict("", lambda f, x: f(x), loss, rule))
        return replace(found, text=f"risk({rule}, {loss})")

    def estimation(self):
        x, atoms = self.observed()
        d, e, loss = self.statistic(atoms), self.statistic(atoms), self.loss()
        target = self.pick([naive.expectation("E", d), self.model.chance(), self.quantity()])
        match self.model.random.randrange(8):
            case 6:
                classes = self.notion(f"minimal_statistic({x})", notions.classes, (x,))
                found = built(classes.text, _looked_up(classes, x), classes, x)
                return self.either_way(self.notion(f"complete({found})", notions.complete, (found,)))
            case 7:
                rule = self.notion(f"unbiased_estimator({target}, {x})", notions.best_unbiased, target, (x,))
                return self.planted(naive.expectation("Var", built(rule.text, _looked_up(rule, x), rule, x)))
            case 0 | 1:
                return self.either_way(self.notion(f"estimable({target}, {x})", notions.estimable, target, (x,)))
            case 2 | 3:
                return self.either_way(self.notion(f"umvue({d}, {x})", notions.umvue, (d, x)))
            case 4 if self.finite:
                text = f"dominates({d}, {e}, {loss})"
                return self.either_way(self.binding(text, _dominates, self.risk(d, loss), self.risk(e, loss)))
        if not (d.randoms and e.randoms):
            raise Unknown
        averages = self.notion(f"rao_blackwell({d}, {e})", _conditional_means, (d, e))
        return self.planted(naive.expectation("Var", built(averages.text, _looked_up(averages, e), averages, e)))

    def decision(self):
        (x, atoms), (y, _) = self.observed(), self.observed()
        actions, loss = self.pick([(0, 1), (0, 1), (0, Fraction(1, 2), 1)]), self.loss()
        test = self.statistic(atoms)
        event = compare(test, self.pick(list(RELATIONS)), literal(self.pick(NUMBERS)))
        d = naive.branch(event, *map(literal, self.model.random.sample(actions, 2)))
        losses = strict("", lambda f: [f(a) for a in actions], loss)
        problem = f"{x}, {loss}, {{{', '.join(map(str, actions))}}}"
        null = compare(naive.name("p"), self.pick(["<=", "==", ">"]), literal(self.pick(self.parameters[0].values)))
        other = naive.negation(null)
        match self.model.random.randrange(6):
            case 0:
                return self.planted(self.notion(f"minimax_risk({problem})", notions.minimax_risk, (x,), losses))
            case 1:
                return self.planted(self.notion(f"deficiency({x}, {y})", notions.deficiency, (x,), (y,)))
            case 2:
                y = self.pick([y, test]) if test.randoms else y
                found = f"more_informative({x}, {y})", lambda *both: notions.deficiency(*both) == 0, (x,), (y,)
            case 3:
                found = f"admissible({d}, {problem})", notions.admissible, self.risk(d, loss), (x,), losses
            case 4:
                found = f"minimax({d}, {problem})", _minimax, self.risk(d, loss), (x,), losses
            case _:
                text, power = f"most_powerful({d}, {x}, {null}, {other})", naive.expectation("E", d)
                found = text, notions.most_powerful, power, (x,), null, other
        return self.either_way(self.notion(*found))

    def bayes(self):
        if len(self.parameters) > 1 or self.conditions:
            raise Unknown
        x, atoms = self.observed()
        data, value = self.model.condition(0, atoms), self.model.number(1, self.model.fixed)
        weights = [self.pick([1, 1, 2, 3]) for _ in self.parameters[0].values]
        prior = {t: Fraction(w, sum(weights)) for t, w in zip(self.parameters[0].values, weights, strict=True)}
        text = "{" + ", ".join(f"{t}: {w}" for t, w in prior.items()) + "}"
        weight = strict("", prior.get, naive.name("p"))
        joint = strict("", operator.mul, weight, naive.expectation("P", data))
        if "p" not in x.reads or "p" not in data.reads:
            raise Unknown
        match self.model.random.randrange(3):
            case 0:
                return self.planted(self.binding(f"marginal({data}, {text})", sum, joint))
            case 1:
                weighted = naive.branch(joint, strict("", operator.mul, joint, value), joint)
                return self.planted(self.binding(f"posterior({value}, {data}, {text})", _ratio, weighted, joint))
        loss = self.loss()
        losses = strict("", lambda f, w: [w * f(0), w * f(1)], loss, weight)
        rule = self.notion(f"bayes_rule({x}, {loss}, {text}, {{0, 1}})", _bayes_rule, (x,), losses)
        return self.planted(naive.expectation("E", built(rule.text, _looked_up(rule, x), rule, x)))

    def calculus(self):
        unknown, value = self.parameters[0], self.quantity()
        if not unknown.ends or self.conditions or "p" not in value.reads or not _smooth(self.model, value):
            raise Unknown
        low, high = sorted(self.model.random.sample(unknown.values, 2))

        def slope(env):
            return sum(k * c * env["p"] ** (k - 1) for k, c in enumerate(self.coefficients(value, unknown, env)) if k)

        def area(env):
            coefficients = enumerate(self.coefficients(value, unknown, env), 1)
            return sum(c * (high**k - low**k) / k for k, c in coefficients)

        def belief(env):
            """Under beta(2, 1), whose density is 2p."""
            return sum(2 * c / k for k, c in enumerate(self.coefficients(chance, unknown, env), 2))

        chance = naive.expectation("P", data := self.model.condition(0, self.observed()[1]))
        if unknown.ends == (0, 1) and chance.reads == {"p"} and self.often(0.4):
            return self.planted(replace(chance, text=f"marginal({data}, beta(2, 1))", at=belief, reads=frozenset()))
        integral = replace(value, text=f"integral({value}, p, {low}, {high})", at=area, reads=value.reads - {"p"})
        return self.planted(self.pick([replace(value, text=f"diff({value}, p)", at=slope), integral]))

    def evidence(self):
        x, atoms = self.observed()
        y = self.pick([x, self.statistic(atoms), self.observed()[0], self.observed()[0]])
        stepwise, principle = self.often(0.5), self.pick(PRINCIPLES)
        if not y.randoms or (not stepwise and principle in ("weak_conditionality", "durbin_conditionality")):
            raise Unknown
        own, others, around = self.settings_of_sides(stepwise)
        if own is others:
            pair = _under(own, self.notion("", lambda *experiments: experiments, (x,), (y,)))
        else:
            sides = _under(own, naive.law_of(x)), _under(others, naive.law_of(y))
            pair = self.binding("", lambda *laws: tuple(map(_experiment, laws)), *sides)
        pair = naive.marked(_under(around, pair), *["setting around Ev"] * bool(own or others or around))
        first, second = self.somewhere(pair)
        a = self.pick(list(first))
        alike = [b for b in second if notions.shape(second[b]) == notions.shape(first[a])]
        b = self.pick(alike if alike and self.often(0.9) else list(second))

        def meaning(first, second):
            defined(a in first and b in second)
            if notions.shape(first[a]) != notions.shape(second[b]):
                return False
            if stepwise:
                return notions.one_step(principle, first, a, second, b)
            return principle != "sufficiency" or notions.same_reduction(first, second)

        left, right = _evidence(x, a, own), _evidence(y, b, others)
        if stepwise:
            text = f"derive NAME{self.where}:\n    {left}\n    = {right} by {principle}"
        else:
            equality = _under(around, Expr(f"{left} == {right}", None))
            text = f"claim NAME: {equality}{self.where}" + f" by {principle}" * (principle != "likelihood")
        return text, [strict("", lambda experiments: meaning(*experiments), pair)]

    def settings_of_sides(self, stepwise):
        """Those on the left Ev, on the right one, and around their equality."""
        own, others, around = (self.model.settings(self.constants, self.constants) * self.often(0.5) for _ in "abc")
        # The parameter space is one for both sides, so they must agree on the constants that narrow it.
        if self.often(0.5) or any(x.name in condition.reads for x in self.constants for condition in self.conditions):
            others = own
        return own, others, [] if stepwise else around


def _under(settings, body):
    return functools.reduce(naive.setting, settings, body)


def _evidence(variable, outcome, settings):
    innermost = "".join(f"; {naive.assignments(values)}" for values in settings[:1])
    return _under(settings[1:], Expr(f"Ev({variable}, {written(outcome)}{innermost})", None))


def _smooth(model, value):
    """Whether nothing can hide a kink between the points that are tried."""
    text = " ".join([value.text, *model.lines])
    return not any(word in text for word in ("floor", "ceil", "mod("))


def _experiment(laws):
    outcomes = dict.fromkeys(x for law in laws for x in law)
    return {x: tuple(law.get(x, 0) for law in laws) for x in outcomes}


def _polynomial(coefficients, unknown):
    text = " + ".join(f"{written(c)}*{{0}}^{k}" for k, c in enumerate(coefficients) if c) or "0"
    return strict(f"({text})", lambda x: sum(c * x**k for k, c in enumerate(coefficients)), naive.name(unknown.name))


def _looked_up(table, key):
    return lambda env: naive.entry(table.at(env), key.at(env))


def _ratio(top, bottom):
    return naive.divide(sum(top), sum(bottom))


def _dominates(first, second):
    return first != second and all(map(operator.le, first, second))


def _minimax(risk, experiment, losses):
    return max(risk) == notions.minimax_risk(experiment, losses)


def _conditional_means(joint):
    means = {}
    for t, likelihood in notions.margin(joint, 1).items():
        sums = notions.total(notions.scaled(f, d) for (d, u), f in joint.items() if u == t)
        values = {Fraction(top) / bottom for top, bottom in zip(sums, likelihood, strict=True) if bottom}
        defined(len(values) == 1)
        (means[t],) = values
    return means


def _bayes_rule(experiment, losses):
    costs = {x: notions.total(map(notions.scaled, losses, f)) for x, f in experiment.items()}
    defined(all(a != b for a, b in costs.values()))
    return {x: int(b < a) for x, (a, b) in costs.items()}
