"""The sufficient statistic that the factorisation theorem gives, and whether one statistic is a function of another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, cast

from lpsym.engine.continuous.formulas import (
    CONDITIONS,
    Applied,
    Draw,
    OutOfReach,
    Random,
    among,
    applied,
    mapped,
    monomial,
    signs_of,
    slope,
    within,
)
from lpsym.engine.continuous.reduction import Basis, copy_of, require_few
from lpsym.engine.continuous.samples import Feature, OrderStatistic, Total, connected, one_draw, strata
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.values import as_real, as_term
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.special import HALF
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Real,
    Symbol,
    Symbolic,
    Variable,
    by_monomial,
    derivative,
    over,
    parts,
    replaced,
)
from lpsym.engine.signs.methods import is_known
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases
from lpsym.statements.terms import Term, apply, local, numeral, parameters_among, unwrapped

_ONE = numeral(1)


class Factorisation(NamedTuple):
    statistics: list[Term]
    """The likelihood depends on the data only through these."""
    is_minimal: bool
    is_complete: bool


def _over(word: str, variable: Term, name: Term, body: Term) -> Term:
    """The sum or an extreme of a function of the draws."""
    if unwrapped(variable.args[0]).op != "iid":
        return body
    return apply(word, variable if body is name else apply("each", name, variable, apply("true"), body))


def _natural_parameters(variable: Term, law: Term) -> list[tuple[Term, Term]]:
    """The log likelihood is a sum of products of these pairs, apart from constant factors."""
    x, args = local("x") if unwrapped(variable.args[0]).op == "iid" else variable, law.args
    match law.op:
        case "normal":
            pairs = [(x, apply("/", *args)), (apply("^", x, numeral(2)), apply("/", numeral("-1/2"), args[1]))]
        case "exponential" | "gamma":
            pairs = [(x, apply("negative", args[-1])), *[(apply("log", x), args[0])] * (law.op == "gamma")]
        case "chi_squared" if not args[1:]:
            pairs = [(apply("log", x), apply("/", args[0], numeral(2)))]
        case "beta":
            pairs = [(apply("log", x), args[0]), (apply("log", apply("+", _ONE, apply("negative", x))), args[1])]
        case _:
            raise OutOfReach(f"no sufficient statistic is known for {law}")
    return [(_over("sum", variable, x, statistic), parameter) for statistic, parameter in pairs]


def combination(coefficients: Sequence[Real], terms: Sequence[Term]) -> Term:
    pairs = zip(coefficients, terms, strict=True)
    summands = [x if c == 1 else as_term(c) if x is _ONE else apply("*", as_term(c), x) for c, x in pairs if c != 0]
    return apply("+", *summands) if summands[1:] else summands[0] if summands else numeral(0)


def factorisation(space: Space, variables: Sequence[Term]) -> Factorisation:
    """In an exponential family, the totals that go with a basis of the natural parameters are minimal sufficient.

    They are complete if those parameters fill an open set (Lehmann and Scheffé).
    """
    pairs, ends = [], dict[tuple[str, Term], list[Term]]()
    for variable in variables:
        law, design = one_draw(variable), unwrapped(variable.args[0])
        if law is None or design.randoms or (design.op == "iid" and parameters_among(design.args[1].reads)):
            raise OutOfReach(f"{variable} is not an independent continuous variable, or a sample of a known size")
        if law.op == "uniform":
            for word, end in zip(("min", "max"), unwrapped(law.args[0]).args, strict=True):
                if parameters_among(end.reads):
                    ends.setdefault((word, end), []).append(_over(word, variable, variable, variable))
        elif parameters_among(law.reads):
            pairs += _natural_parameters(variable, law)
    scopes, values = zip(*space.cases(lambda case: (case, [as_real(evaluate(case, x)) for _, x in pairs])), strict=True)
    cases, naturals = Cases(space, scopes), list(zip(*values, strict=True))
    rows = echelon(cases.outer, cases.coordinates([cases.one, *naturals]))
    totals = [combination(row[1:], [x for x, _ in pairs]) for pivot, row in rows.items() if pivot]
    if ends:
        if not totals and len(variables) == len(scopes) == 1 and (found := _of_uniform(cases, variables[0])):
            return found
        extremes = [apply(word, *own) if own[1:] else own[0] for (word, _), own in ends.items()]
        return Factorisation(totals + extremes, is_minimal=False, is_complete=False)

    def rank(point: tuple[int, dict[Variable, Real]]) -> int:
        basis = [naturals[pivot - 1][point[0]] for pivot in rows if pivot]
        return len(echelon(cases.outer, [[cases.at(derivative(x, t), point) for t in point[1]] for x in basis]))

    return Factorisation(totals, True, any(rank(point) == len(totals) for point in cases.points))


def _of_uniform(cases: Cases, variable: Term) -> Factorisation | None:
    """The extremes are minimal if the parameter space never ends before one of them has bounded the likelihood.

    They are complete if each end that moves can also reach every value by itself.
    """
    case, law, x = cases.scopes[0], cast(Term, one_draw(variable)), local("x")
    (low, high), cell = (as_real(evaluate(case, end)) for end in unwrapped(law.args[0]).args), case.cell
    least, greatest = (_over(word, variable, variable, variable) for word in ("min", "max"))
    if cell.depth == cases.outer.depth + 2 and _gives_every_interval(cell, low, high):
        return Factorisation([least, greatest], is_minimal=True, is_complete=True)
    if cell.depth != cases.outer.depth + 1:
        return None
    meets = [limit(cell, high - low, upper) == 0 for upper in (False, True)]
    if any(meets) and not (cases.varying(low) and cases.varying(high)):
        return Factorisation([least if cases.varying(low) else greatest], is_minimal=True, is_complete=True)
    if any(meets) and not cases.varying(low + high):
        x = x if least is not variable else variable
        distance = apply("abs", combination([1, (low + high) * -HALF], [x, _ONE]))
        return Factorisation([_over("max", variable, x, distance)], is_minimal=True, is_complete=True)
    move_together = is_known(cell, derivative(low, cell.variable) * derivative(high, cell.variable), POSITIVE)
    if move_together and all(limit(cell, low, upper) == limit(cell, high, upper) for upper in (False, True)):
        return Factorisation([least, greatest], is_minimal=True, is_complete=False)
    return None


def _gives_every_interval(cell: Cell, low: Real, high: Real) -> bool:
    """Whether the ends are a one-to-one affine function of two variables, which only their order limits."""
    layers = (cell.base, cell)
    (a, b), (c, d) = slopes = [[derivative(end, layer.variable) for layer in layers] for end in (low, high)]
    bounds = [{layer.variable: end} for layer in layers for end in layer.interval[:2] if not isinstance(end, float)]
    is_affine = not any(isinstance(x, Symbolic) for row in slopes for x in row)
    return is_affine and a * d != b * c and len(bounds) == 1 and cell.substitute(high - low, bounds[0]) == 0


class _MayBeTied(Draw):
    is_continuous = False


class Data:
    """Statistics, written in coordinates that they share: totals over strata, single draws and order statistics."""

    def __init__(self, cell: Cell, left: Sequence[Real], right: Sequence[Real]) -> None:
        self.cell = cell
        self.are_free = True
        """Whether the coordinates have a joint density on some open set, so that no relation ties them there."""
        images: dict[Feature, Real] = {}
        for group in connected((x, x.sources) for x in within(Feature, *left, *right)):
            images.update(self._coordinates(group))
        self.left, self.right = ([mapped(cell, x, images) for x in side] for side in (left, right))

    def _coordinates(self, features: list[Feature]) -> dict[Feature, Real]:
        cell, totals = self.cell, [x for x in features if isinstance(x, Total)]
        ordered, draws = (
            [x for x in features if isinstance(x, OrderStatistic)],
            {own.draw for x in features for own in x.sources},
        )
        layers = strata(totals, features[0].size)
        require_few(len(layers))
        summands = [{x.summand for x, w in zip(totals, layer.weights, strict=True) if w != 0} for layer in layers]
        # Functions that are linearly independent have totals with a joint density, if there are enough draws.
        logarithms = {applied(cell, "log", y) for x in draws for y in (x.value, 1 - x.value)}
        room = [(layer.size - len(own), layer.size) for layer, own in zip(layers, summands, strict=True)]
        is_free = (
            all(x.summand in logarithms or _is_monomial(x.summand) for x in totals)
            and all(x.summand in {draw.value for draw in draws} for x in ordered)
            and all(a.summand != b.summand or cell.sign(a.rank - b.rank) for a, b in combinations(ordered, 2))
            and all(size == 1 or cell.holds(spare, NONNEGATIVE) for spare, size in room)
            and (not ordered or any(size != 1 and cell.holds(x - len(ordered), NONNEGATIVE) for x, size in room))
        )
        self.are_free &= is_free
        kind = Draw if is_free else Random
        # With positive probability an order statistic is one of the draws that a stratum singles out.
        of_order = _MayBeTied if is_free and layers[1:] else kind
        found: dict[Feature, Real] = {x: 0 if x in totals else of_order().value for x in features}
        for layer, own in zip(layers, summands, strict=True):
            single = {draw: copy_of(draw).value for draw in draws}
            sums = {x: mapped(cell, x, single) if layer.size == 1 else kind().value for x in own}
            for x, weight in zip(totals, layer.weights, strict=True):
                found[x] += weight * sums.get(x.summand, 0)
        return found

    def reversed(self) -> Data:
        other = Data(self.cell, [], [])
        other.left, other.right, other.are_free = self.right, self.left, self.are_free
        return other

    def left_determines_right(self) -> bool:
        """True only if the right is a function of the left. A root, exp or log that is known gives its argument."""
        known = list(self.left)
        while True:
            words = [x for x in among(Applied, *known) if x.word in ("sqrt", "exp", "log", "Phi")]
            pending = [x for x in words if x.arguments[0] not in known]
            if not (more := [x.arguments[0] for x in pending if _is_determined(self.cell, known, [x.value])]):
                return _is_determined(self.cell, known, self.right)
            known += more

    def right_varies_given_left(self) -> bool:
        """True only if the right is no function of the left: on an open set it changes where the left does not."""
        # Near almost every point, a condition is constant.
        inner = [x for word in within(Applied, *self.left) if word.word not in CONDITIONS for x in word.arguments]
        finer = [y for x in (*self.left, *inner) for y in _without_words(x)]
        symbols = within(Draw, *self.left, *self.right)
        gradients = [[{t: slope(self.cell, x, t) for t in symbols} for x in side] for side in (finer, self.right)]
        is_smooth = all(word.word == "log" for word in within(Applied, *self.right))
        if not (self.are_free and is_smooth) or any(among(Applied, *row.values()) for row in gradients[1]):
            return False
        rank = len(basis := Basis(self.cell, dict.fromkeys(symbols, 1), gradients[0]))
        basis.include(gradients[1])
        return len(basis) > rank


def _is_monomial(summand: Real) -> bool:
    """With no coefficient, so that different ones are linearly independent."""
    terms = (by_monomial(x, among(Draw, x)) for x in parts(summand))
    return all(list(own.values()) == [1] for own in terms)


def _without_words(formula: Real) -> list[Real]:
    """Formulas of which, with the arguments of its words, it is a function."""
    words = among(Applied, formula)
    return [x for part in parts(formula) for x in by_monomial(part, words).values()] if words else [formula]


def _is_determined(cell: Cell, known: Sequence[Real], targets: Sequence[Real]) -> bool:
    """By elimination: each known formula is given a symbol as its value, and its equation removes its leading term."""
    levels = {Symbol(): x for x in known}
    equations = [parts(x)[0] - level.value * parts(x)[1] for level, x in levels.items()]
    words = within(Applied, *targets)
    values = {x: x for x in (*targets, *(argument for word in words for argument in word.arguments))}

    def leading(equation: Real) -> tuple[int, tuple[int, ...]]:
        return max(((sum(n), n) for n in by_monomial(equation, among(Random, equation))), default=(0, ()))

    while equations:
        equations.remove(equation := min(equations, key=leading))
        symbols, (order, powers) = among(Random, equation), leading(equation)
        lead = by_monomial(equation, symbols).get(powers, 0)
        if not order or any(signs_of(cell, over(*replaced(x, levels))) & ZERO for x in parts(lead)):
            continue
        term, unit = monomial(symbols, powers), over(equation, lead)

        def simpler(polynomial: Real) -> Real:
            if order == 1:  # noqa: B023
                return over(*replaced(polynomial, {symbols[powers.index(1)]: term - unit}))  # noqa: B023
            return polynomial - by_monomial(polynomial, symbols).get(powers, 0) * unit  # noqa: B023

        equations = [parts(simpler(x))[0] for x in equations]
        values = {key: over(*map(simpler, parts(x))) for key, x in values.items()}
    fixed: set[Random] = set()
    while more := {w for w in words if w not in fixed and fixed >= {*among(Random, *(values[x] for x in w.arguments))}}:
        fixed |= more
    return fixed >= {*among(Random, *(values[x] for x in targets))}
