"""Expressions that carry their text and their meaning, which is computed on Fractions by listing everything.

Nothing here imports lpsym: the meanings follow the manual and the textbook definitions.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction


class Undefined(Exception):
    """lpsym must report an error."""


class Unknown(Exception):
    """Enumeration cannot tell, or the language leaves it open."""


@dataclass(frozen=True, eq=False)
class Expr:
    text: str
    at: Callable
    """The value, from a dictionary of the values of names."""
    reads: frozenset = frozenset()
    """The parameters, constants and local names on which it depends."""
    randoms: frozenset = frozenset()
    """The random variables that stand outside every expectation."""
    variables: frozenset = frozenset()
    """All the random variables that it uses."""
    forms: frozenset = frozenset()
    """The delicate forms that it uses, such as shadowing, so that a run can say how often each was tried."""

    def __str__(self):
        return self.text


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    law: Expr
    order: int


def built(text, at, *parts):
    kinds = "reads", "randoms", "variables", "forms"
    return Expr(text, at, *(frozenset().union(*(getattr(x, kind) for x in parts)) for kind in kinds))


def marked(expr, *forms):
    return replace(expr, forms=expr.forms.union(forms))


def written(value):
    if isinstance(value, tuple):
        return "(" + ", ".join(map(written, value)) + "," * (len(value) == 1) + ")"
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if value >= 0 and value.denominator == 1 else f"({value})"


def literal(value):
    return Expr(written(value), lambda _: value)


def name(text, key=None):
    key = key or text
    return Expr(text, operator.itemgetter(key), frozenset([key]))


def random_name(variable):
    law, own = variable.law, frozenset([variable])
    at = operator.itemgetter(variable)
    return replace(law, text=variable.name, at=at, randoms=law.randoms | own, variables=law.variables | own)


def strict(template, function, *parts):
    """A word that needs the values of all its arguments."""
    return built(template.format(*parts), lambda env: function(*[x.at(env) for x in parts]), *parts)


def defined(condition):
    if not condition:
        raise Undefined


def divide(a, b):
    defined(b != 0)
    return Fraction(a) / b


def power(a, n):
    return a**n if n >= 0 else divide(1, a**-n)


def entry(container, key):
    if isinstance(container, dict):
        defined(key in container)
        return container[key]
    defined(key in range(1, len(container) + 1))
    return container[int(key) - 1]


def choose(n, k):
    if n < 0:
        raise Unknown
    return math.comb(n, k) if k >= 0 else 0


RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def compare(a, relation, b):
    return strict(f"({{}} {relation} {{}})", RELATIONS[relation], a, b)


def negation(a):
    return strict("(not {})", operator.not_, a)


def both(a, b):
    return built(f"({a} and {b})", lambda env: a.at(env) and b.at(env), a, b)


def either(a, b):
    return built(f"({a} or {b})", lambda env: a.at(env) or b.at(env), a, b)


def branch(test, a, b):
    return built(f"(if {test} then {a} else {b})", lambda env: (a if test.at(env) else b).at(env), test, a, b)


def rounds_to(a, digits, places, percent):
    numeral = f"{digits / 10**places:.{places}f}" + "%" * percent
    unit = Fraction(1, 10 ** (places + 2 * percent))
    return strict(f"({{}} ~= {numeral})", lambda x: abs(x - digits * unit) <= unit / 2, a)


def abstraction(text, local, body):
    """A function of one local name. Its value is a Python function."""
    (key,) = local.reads
    return replace(body, text=text, at=lambda env: lambda x: body.at(env | {key: x}), reads=body.reads - {key})


def comprehension(word, fold, local, body, over, test=None):
    functions = [abstraction("", local, x) for x in (body, test or literal(True))]

    def at(env):
        term, keep = (f.at(env) for f in functions)
        return fold([term(x) for x in over.at(env) if keep(x)])

    return built(f"{word}({body} for {local} in {over}" + f" if {test}" * bool(test) + ")", at, over, *functions)


def setting(body, values):
    """`values` takes each parameter or constant to an expression."""

    def at(env):
        new = {unknown.name: x.at(env) for unknown, x in values.items()}
        return body.at(env | {x.name: x.member(new[x.name]) for x in values})

    names = {x.name for x in values}
    forms = ["setting"] + ["nested setting"] * ("setting" in body.forms)
    forms += ["setting that reads its name"] * any(names & x.reads for x in values.values())
    inner = replace(body, reads=body.reads - names)
    return marked(built(f"({body}; {assignments(values)})", at, inner, *values.values()), *forms)


def assignments(values):
    return ", ".join(f"{unknown.name} = {x}" for unknown, x in values.items())


def draws(env, variables):
    """Each joint outcome of positive probability, with that probability."""
    worlds = [(env, 1)]
    for variable in sorted(variables, key=lambda each: each.order):
        worlds = [(w | {variable: x}, p * q) for w, p in worlds for x, q in variable.law.at(w).items() if q]
    return worlds


def remembered(expr):
    memory, keys = {}, sorted(expr.reads)

    def at(env):
        key = tuple(env[each] for each in keys)
        if key not in memory:
            memory[key] = expr.at(env)
        return memory[key]

    return replace(expr, at=at)


def law_of(value, given=None):
    """The distribution of an expression in fresh draws, as a dictionary."""
    whole = built(value.text, None, value, *filter(None, [given]))

    def at(env):
        law = Counter()
        for world, chance in draws(env, whole.randoms):
            if given is None or given.at(world):
                law[value.at(world)] += chance
        total = sum(law.values())
        defined(total)
        return law if total == 1 else {x: Fraction(p) / total for x, p in law.items()}

    return remembered(replace(whole, at=at, randoms=frozenset()))


def mean(law):
    return sum(x * p for x, p in law.items())


def variance(law):
    centre = mean(law)
    return sum((x - centre) ** 2 * p for x, p in law.items())


def expectation(word, value, given=None):
    law, summary = law_of(value, given), variance if word == "Var" else mean
    text = f"{word}({value} | {given})" if given else f"{word}({value})"
    return remembered(replace(law, text=text, at=lambda env: summary(law.at(env))))
