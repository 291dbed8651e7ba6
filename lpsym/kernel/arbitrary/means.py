"""A normal form for expectations of arbitrary quantities (Williams, 1991, section 9.7).

A conditional expectation is a function of the draws that it is taken over. Each rule holds wherever those draws are
possible under its law, and nothing is claimed elsewhere.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple, cast

from ..argument import announce, canonical, remembered
from ..errors import Beyond
from ..formulas import Formula, Number, Symbol, over, product, slope, symbols_of, total, whole_power, write
from ..quantities import (
    Draw,
    Law,
    Mean,
    Opaque,
    drawn_by,
    draws_in,
    draws_of,
    indicator,
    moved,
    numbers_in,
    renaming,
    replaced,
    split,
    symbol_of,
    tidy,
)
from ..signs import ZERO

Quantities = tuple[Number, ...]


class Notion(NamedTuple):
    """A hypothesis on two statistics, under the law at one allowed parameter value.

    `independent`: they are. `sufficient`: the first is for the second, which is ancillary if the first is empty.
    `complete`: the first is. `umvue`: the first is one, among the functions of the second.
    `most_powerful`: the first is, at this value of the alternative, against the laws of the null hypothesis.
    """

    kind: str
    law: Law
    first: Quantities
    second: Quantities
    null: tuple[Law, ...] = ()

    def within(self, law: Law) -> Iterator[Notion]:
        """The same, for each way to take its draws from among these."""
        for images in matchings(self.law, law):
            first, second = (tuple(replaced(x, images) for x in each) for each in (self.first, self.second))
            yield Notion(self.kind, moved(self.law, images), first, second)


def matchings(own: Sequence[Opaque], law: Law) -> Iterator[dict[Symbol, Number]]:
    for chosen in permutations(law, len(own)):
        if all(x.name == y.name and x.values[1:] == y.values[1:] for x, y in zip(own, chosen, strict=True)):
            yield {drawn_by(x): drawn_by(y).value for x, y in zip(own, chosen, strict=True)}


def is_known(x: Number, given: Sequence[Number], draws: frozenset[Draw]) -> bool:
    """Whether x is plainly a function of the given quantities, and of what does not involve these draws."""
    return x in given or all(_is_known_symbol(symbol, given, draws) for symbol in symbols_of(x))


def _is_known_symbol(symbol: Symbol, given: Sequence[Number], draws: frozenset[Draw]) -> bool:
    if symbol.value in given or draws.isdisjoint(draws_of(symbol.value)):
        return True
    if not isinstance(symbol, Mean):
        return not isinstance(symbol, Draw) and are_known(symbol.arguments, given, draws)
    bound = draws_in(symbol.law)
    visible = [x for x in given if bound.isdisjoint(draws_of(x))]
    inside = symbol.arguments[: len(symbol.arguments) - len(symbol.at)]
    return are_known(symbol.at, given, draws) and are_known(inside, visible, draws - bound)


def are_known(numbers: Iterable[Number], given: Sequence[Number], draws: frozenset[Draw]) -> bool:
    return all(is_known(x, given, draws) for x in numbers)


def _essential(given: Iterable[Number], draws: frozenset[Draw]) -> Quantities:
    """The same information, in order, with no quantity that the others make known."""
    kept = sorted(set(map(_unscaled, given)), key=lambda x: canonical(write(x)))
    for x in list(kept):
        if is_known(x, [other for other in kept if other != x], draws):
            kept.remove(x)
    return tuple(kept)


def _unscaled(x: Number) -> Number:
    """a*T + b says as much as T."""
    symbols = symbols_of(x)
    return symbols[0].value if len(symbols) == 1 and not isinstance(slope(x, symbols[0]), Formula) else x


def powers_in(monomial: Number) -> list[Number]:
    """Its factors: each is the power of one symbol."""
    degrees = monomial.top.degrees() if isinstance(monomial, Formula) else ()
    return [whole_power(symbol.value, int(n)) for symbol, n in zip(symbols_of(monomial), degrees, strict=True)]


def as_conditional(symbol: Symbol | None, law: Law) -> tuple[Quantities, Number, Law] | None:
    """If a symbol is E(Y | H) under this law: H, Y, and the law with the further draws that Y needs."""
    draws = draws_in(law)
    if not isinstance(symbol, Mean) or not draws & symbol.draws:
        return None
    if draws & draws_of(*(x for each in symbol.law for x in each.arguments[1:])):
        return None
    shared = [x for x in symbol.law if drawn_by(x) in draws_of(*symbol.given)]
    others = [x for x in symbol.law if x not in shared]
    for images in matchings(shared, tuple(x for x in law if drawn_by(x) not in symbol.outer)):
        if tuple(replaced(x, images) for x in symbol.given) == symbol.at:
            taken = draws_of(*(x.value for x in law)) | symbol.draws
            images |= renaming(map(drawn_by, others), taken)
            condition = (*symbol.at, *(draw.value for draw in sorted(symbol.outer & draws)))
            return condition, replaced(symbol.body, images), law + moved(others, images)
    return None


class Calculus(NamedTuple):
    """Linearity, and those of `known_factor`, `tower`, `independence` and `change_of_measure` that are among the
    rules. Of the notions, it uses independence."""

    rules: frozenset[str]
    notions: tuple[Notion, ...] = ()

    def mean(self, x: Number, law: Law, given: Iterable[Number] = ()) -> Number:
        """E(x | given), where the law's draws are the random ones."""
        draws = draws_in(law)
        condition = _essential(given, draws)

        def of(monomial: Number) -> Number:
            return remembered((self, monomial, law, condition), lambda: self._reduced(monomial, law, condition))

        terms = split(tidy(x), draws)
        announce(20 * len(terms))
        return tidy(total(c * (1 if monomial == 1 else of(monomial)) for c, monomial in terms))

    def _reduced(self, monomial: Number, law: Law, given: Quantities) -> Number:
        law = tuple(x for x in law if drawn_by(x) in draws_of(monomial, *given))
        factors = powers_in(monomial)
        if any(indicator(x.value, ZERO) in factors for x in law):
            return 0
        # With other factors beside it, a conditional expectation goes by either name.
        tower = "tower" if "tower" in self.rules or symbol_of(monomial) else "known_factor"
        for name, rule in (
            ("known_factor", self._known_factor),
            ("linearity", self._at_one_outcome),
            ("independence", self._independence),
            (tower, self._tower),
            ("change_of_measure", self._change_of_measure),
        ):
            if name in self.rules and (found := rule(factors, law, given)) is not None:
                return found
        return Mean.of(law, monomial, given, given)

    def _known_factor(self, factors: Sequence[Number], law: Law, given: Quantities) -> Number | None:
        """E(W*Y | T) = W*E(Y | T) if W is a function of T. A draw that is given is not random."""
        if fixed := [x for x in law if drawn_by(x).value in given]:
            return self.mean(product(factors), tuple(x for x in law if x not in fixed), given)
        known = [x for x in factors if is_known(x, given, draws_in(law))]
        return product(known) * self.mean(product(x for x in factors if x not in known), law, given) if known else None

    def _at_one_outcome(self, factors: Sequence[Number], law: Law, given: Quantities) -> Number | None:
        """E([X == v]*h(X)) = P(X == v)*h(v)."""
        for symbol in () if given else map(symbol_of, factors):
            for likelihood in law if isinstance(symbol, Opaque) and symbol.kind == "zero" else ():
                draw, difference = drawn_by(likelihood), cast(Opaque, symbol).arguments[0]
                rate = slope(difference, draw)
                if rate == 0 or isinstance(rate, Formula):
                    continue
                if draw not in draws_of(outcome := draw.value - over(difference, rate)):
                    there = replaced(product([*factors, likelihood.value]), {draw: outcome})
                    return self.mean(there, tuple(x for x in law if x != likelihood))
        return None

    def _independence(self, factors: Sequence[Number], law: Law, given: Quantities) -> Number | None:
        """If (U, S) is independent of (V, T), then E(U*V | S, T) = E(U | S)*E(V | T)."""
        draws, parts = draws_in(law), [*factors, *given]
        linked = draws & draws_of(parts[0])
        for _ in parts:
            linked = linked.union(*(draws & draws_of(x) for x in parts if linked & draws_of(x)))
        pairs: list[tuple[list[Number], list[Number]]] = [
            ([x.value for x in linked], [x.value for x in draws - linked])
        ]
        for notion in (own for each in self.notions if each.kind == "independent" for own in each.within(law)):
            pairs.append(([*notion.first, *(x.value for x in draws - draws_in(notion.law))], list(notion.second)))
        for first, second in pairs:
            one = [x for x in parts if is_known(x, first, draws)]
            other = [x for x in parts if x not in one]
            if one and other and are_known(other, second, draws):
                return product(
                    self.mean(product(x for x in factors if x in side), law, [x for x in given if x in side])
                    for side in (one, other)
                )
        return None

    def _tower(self, factors: Sequence[Number], law: Law, given: Quantities) -> Number | None:
        """E(W*E(Y | H) | T) = E(W*Y | T) if W and T are functions of H.

        It is used from left to right where no other factor is an expectation given H, and otherwise from right to left.
        """
        draws = draws_in(law)
        inner = {x: found for x in factors if (found := as_conditional(symbols_of(x)[0], law))}
        for factor, (condition, body, wider) in inner.items():
            if not are_known(given, condition, draws) or are_known(condition, given, draws):
                continue
            others = [x for x in factors if x != factor]
            if unknown := [x for x in others if not is_known(x, condition, draws)]:
                known = product(x for x in factors if x not in unknown)
                if (projected := known * self.mean(product(unknown), law, condition)) != product(factors):
                    return self.mean(projected, law, given)
                continue
            is_alone = not any(are_known(condition, inner[x][0], draws) for x in others if x in inner)
            if symbol_of(factor) and is_alone and not (draws_in(wider) - draws) & draws_of(*others, *given):
                return self.mean(body * product(others), wider, given)
        return None

    def _change_of_measure(self, factors: Sequence[Number], law: Law, given: Quantities) -> Number | None:
        """An expectation is a sum over the outcomes, in which any factor that is a chance can serve as the law."""
        terms = None if given else _with_laws(product([*factors, *(x.value for x in law)]), draws_in(law))
        if terms is None or [(c, x, set(own)) for c, x, own in terms] == [(1, product(factors), set(law))]:
            return None
        return total(c * self.mean(x, own) for c, x, own in terms)

    def summed(self, x: Number, draws: frozenset[Draw]) -> Number:
        """The sum over all outcomes of these draws."""
        if (terms := _with_laws(x, draws)) is None:
            raise Beyond("a sum over the outcomes has a term that is not weighted by a chance")
        return tidy(total(c * self.mean(monomial, law) for c, monomial, law in terms))

    def is_free(self, numbers: Sequence[Number], law: Law, given: Sequence[Number]) -> bool:
        """Whether the distribution of these quantities, given those, is the same at all allowed parameter values.

        By the factorisation criterion (Neyman, 1935): statistics that are sufficient in independent experiments are
        jointly so, and so is any statistic that determines them.
        """
        draws = draws_in(law)
        notions = [own for each in self.notions if each.kind == "sufficient" for own in each.within(law)]
        for x in law:
            whole = (drawn_by(x).value,)
            notions.append(Notion("sufficient", (x,), whole if x.values[1:] else (), whole))
        usable = [notion for notion in notions if are_known(notion.first, given, draws)]
        for chosen in (each for size in range(len(law) + 1) for each in combinations(usable, size)):
            laws = [x for notion in chosen for x in notion.law]
            data = [x for notion in chosen for x in (*notion.first, *notion.second)]
            if len(set(laws)) == len(laws) and are_known([*numbers, *given], data, draws):
                return True
        return are_known(numbers, given, draws)


def _with_laws(x: Number, draws: frozenset[Draw]) -> list[tuple[Number, Number, Law]] | None:
    """Each term as a coefficient, a monomial, and its first chance of each draw. None if one has no such factor."""
    terms = []
    for coefficient, monomial in split(tidy(x), draws):
        law: dict[Symbol | None, Opaque] = {}
        for symbol in symbols_of(monomial):
            if isinstance(symbol, Opaque) and symbol.kind == "chance" and symbol.values:
                draw = symbol_of(symbol.values[0])
                is_own = isinstance(draw, Draw) and draw in draws and draw.experiment == symbol.name
                if is_own and draws.isdisjoint(draws_of(*numbers_in(symbol.values[1:]))):
                    law.setdefault(draw, symbol)
        if len(law) < len(draws):
            return None
        terms.append((coefficient, over(monomial, product(x.value for x in law.values())), tuple(law.values())))
    return terms
