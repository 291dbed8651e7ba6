"""The named families of distributions, with one record for each. The kernel defines them again for itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from lpsym.engine.formulas import ONE, TWO, ZERO, folded, minus, product
from lpsym.statements.families import SCALED_FAMILIES
from lpsym.statements.terms import Term, apply, unwrapped

Ends: TypeAlias = tuple[Term, ...]
INFINITY = apply("oo")


class Family(NamedTuple):
    law: str
    """Where its meaning is, as in `lpsym.engine.meanings`. The module loads when the family is first used."""
    kind: Literal["finite", "countable", "continuous"]
    support: Callable[..., Ends] | None = None
    """From its arguments, two ends between which every outcome lies."""
    formula: Callable[..., Term] | None = None
    """From an outcome and its arguments, the mass or density that a derivation shows. No verdict rests on it."""
    additive: int = 0
    """A sum of n copies is in the family, with this many of the first arguments multiplied by n."""


def _power(base: Term, exponent: Term) -> Term:
    return apply("^", base, exponent)


def _complement(p: Term) -> Term:
    is_complement = p.op == "+" and len(p.args) == 2 and p.args[0] is ONE and p.args[1].op == "negative"
    return p.args[1].args[0] if is_complement else minus(ONE, p)


def _binomial_mass(k: Term, n: Term, p: Term) -> Term:
    return product(apply("choose", n, k), _power(p, k), _power(_complement(p), minus(n, k)))


def _hypergeometric_mass(k: Term, population: Term, marked: Term, n: Term) -> Term:
    ways = product(apply("choose", marked, k), apply("choose", minus(population, marked), minus(n, k)))
    return apply("/", ways, apply("choose", population, n))


def _geometric_mass(k: Term, p: Term) -> Term:
    return product(p, _power(_complement(p), k))


def _negative_binomial_mass(k: Term, r: Term, p: Term) -> Term:
    orders = apply("choose", apply("+", k, folded(minus(r, ONE))), k)
    return product(orders, _power(p, r), _power(_complement(p), k))


def _poisson_mass(k: Term, mean: Term) -> Term:
    return product(apply("exp", apply("negative", mean)), apply("/", _power(mean, k), apply("factorial", k)))


def _normal_density(x: Term, mean: Term, variance: Term) -> Term:
    exponent = apply("/", _power(minus(x, mean), TWO), product(TWO, variance))
    scale = apply("sqrt", product(TWO, apply("pi"), variance))
    return apply("/", apply("exp", apply("negative", exponent)), scale)


def _exponential_density(x: Term, rate: Term) -> Term:
    return product(rate, apply("exp", apply("negative", product(rate, x))))


def _uniform_density(x: Term, interval: Term) -> Term:
    low, high = unwrapped(interval).args
    return apply("/", ONE, minus(high, low))


def _half_line(*arguments: Term) -> Ends:
    return ZERO, INFINITY


def _whole_line(*arguments: Term) -> Ends:
    return apply("negative", INFINITY), INFINITY


def _scaled_family(name: str) -> Family:
    record = SCALED_FAMILIES[name]
    standard = record.multiple(*[1] * len(record.arguments)).standard
    support = {"student_t": _whole_line, "beta": lambda *_: (ZERO, ONE)}.get(standard, _half_line)
    return Family("laws.continuous:scaled_meaning", "continuous", support)


FAMILIES = {
    **{name: _scaled_family(name) for name in SCALED_FAMILIES},
    "bernoulli": Family("laws.discrete:bernoulli_meaning", "finite"),
    "binomial": Family("laws.discrete:binomial_meaning", "finite", lambda n, p: (ZERO, n), _binomial_mass),
    "beta_binomial": Family("laws.discrete:beta_binomial_meaning", "finite", lambda n, a, b: (ZERO, n)),
    "multinomial": Family("laws.discrete:multinomial_meaning", "finite"),
    "uniform": Family("laws.discrete:uniform_meaning", "finite"),
    "subsets": Family("laws.discrete:subsets_meaning", "finite"),
    "permutations": Family("laws.discrete:permutations_meaning", "finite"),
    "hypergeometric": Family(
        "laws.discrete:hypergeometric_meaning", "finite", lambda population, marked, n: (ZERO, n), _hypergeometric_mass
    ),
    "geometric": Family("laws.discrete:geometric_meaning", "countable", _half_line, _geometric_mass),
    "negative_binomial": Family(
        "laws.discrete:negative_binomial_meaning", "countable", _half_line, _negative_binomial_mass, additive=1
    ),
    "poisson": Family("laws.discrete:poisson_meaning", "countable", _half_line, _poisson_mass, additive=1),
    "normal": Family("laws.continuous:normal_meaning", "continuous", _whole_line, _normal_density, additive=2),
    "exponential": Family("laws.continuous:exponential_meaning", "continuous", _half_line, _exponential_density),
}
_UNIFORM_ON_AN_INTERVAL = FAMILIES["uniform"]._replace(
    kind="continuous", support=lambda interval: unwrapped(interval).args, formula=_uniform_density
)
_MAY_GIVE_AN_INTERVAL = ("if", "call", "at", "index", "local")


def family_of(distribution: Term) -> Family | None:
    if distribution.op == "uniform" and unwrapped(distribution.args[0]).op == "interval":
        return _UNIFORM_ON_AN_INTERVAL
    return FAMILIES.get(distribution.op)


def is_countable(distribution: Term) -> bool:
    """Whether it is a count with infinitely many values."""
    return distribution.op in FAMILIES and FAMILIES[distribution.op].kind == "countable"


def is_continuous(distribution: Term) -> bool:
    """True also of a uniform distribution whose form does not show whether it is on an interval."""
    if distribution.op == "uniform" and unwrapped(distribution.args[0]).op in _MAY_GIVE_AN_INTERVAL:
        return True
    family = family_of(distribution)
    return family is not None and family.kind == "continuous"


def mass_of(distribution: Term, k: Term) -> tuple[Term, Ends] | None:
    """The probability of k and the ends of the support, for a count that has a named mass function."""
    return None if is_continuous(distribution) else _formula_of(distribution, k)


def density_of(distribution: Term, x: Term) -> tuple[Term, Ends] | None:
    """The density at x and the ends of the support."""
    return _formula_of(distribution, x) if is_continuous(distribution) else None


def _formula_of(distribution: Term, outcome: Term) -> tuple[Term, Ends] | None:
    family = family_of(distribution)
    if family is None or family.formula is None or family.support is None:
        return None
    return family.formula(outcome, *distribution.args), family.support(*distribution.args)
