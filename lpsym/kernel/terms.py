"""Terms as a certificate states them, and the names that are free in each.

A name is an object, and not its text: each declaration and each binder makes a new one. So nothing can be captured.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .errors import Unreadable
from .rationals import Rational, read_numeral

UNKNOWNS = ("parameter", "constant")
DECLARATIONS = (*UNKNOWNS, "random", "let")
PRINCIPLES = (
    "sufficiency", "weak_conditionality", "conditionality", "durbin_conditionality", "likelihood", "stopping_rule",
    "censoring", "mixture_conditionality",
)  # fmt: skip
REASONS = (
    "algebra", "linearity", "tower", "known_factor", "jensen", "markov", "cauchy_schwarz", "independence",
    "monotonicity", "chebyshev", "change_of_measure", "completeness", "optional_stopping", "induction", "hudson",
    "stein",
)  # fmt: skip
"""The rules that a step of a derivation may name."""
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "~=")
OPTIMISERS = ("argmin", "argmax")
SHAPES = tuple(
    f"{strictly}{shape}"
    for strictly in ("", "strictly ")
    for shape in ("convex", "concave", "increasing", "decreasing")
)


class Word(NamedTuple):
    """The roles are one letter for each argument: `v` a value, `r` a random expression whose variables are drawn
    afresh, `d` a distribution or an expression that lends its own, `f` a function, `g` one of two arguments, and `n` a
    name."""

    roles: str
    optional: int = 0
    """How many of the last arguments may be left out."""
    repeats: bool = False
    binds: bool = False
    """Whether it ranges over the parameters."""
    statistic_of: int | None = None
    """For a construction of a statistic: the argument that the result is a function of."""

    def role(self, position: int) -> str:
        return self.roles[min(position, len(self.roles) - 1)]


def _words(names: str, word: Word) -> dict[str, Word]:
    return dict.fromkeys(names.split(), word)


WORDS = {
    **_words("true false pi oo reals label", Word("")),
    **_words("negative not abs floor ceil factorial sqrt exp log Phi", Word("v")),
    **_words("len sum product mean sorted all any tuple stops bernoulli uniform geometric poisson", Word("v")),
    **_words("exponential Gamma", Word("v")),
    **_words("chi_squared student_t", Word("vv", optional=1)),
    "fisher_f": Word("vvv", optional=1),
    **_words("cdf quantile", Word("dv")),
    **_words("/ ^ == != < <= > >= ~= in index range interval mod choose count packed_row citation", Word("vv")),
    **_words("binomial multinomial subsets negative_binomial normal beta gamma", Word("vv")),
    **_words("same_evidence evidence_step", Word("vv")),
    **_words("if hypergeometric beta_binomial", Word("vvv")),
    **_words("+ * and or min max lookup open mixture derivation function", Word("v", repeats=True)),
    **_words("entries set", Word("v", optional=1, repeats=True)),
    **_words("at row", Word("vv", repeats=True)),
    "call": Word("fv", repeats=True),
    "each": Word("nvvv"),
    "root": Word("vnvv"),
    "diff": Word("vn"),
    **dict.fromkeys(OPTIMISERS, Word("vnv", repeats=True)),
    "table": Word("nvv", repeats=True),
    "iid": Word("dv"),
    "sequential": Word("dfv", optional=1),
    "process": Word("vfgfv", optional=1),
    "state": Word("vvg"),
    "permutations": Word("v"),
    "given": Word("rr"),
    "risk": Word("rf"),
    "fisher_information": Word("r"),
    **_words("P E Var", Word("rr", optional=1)),
    **_words("sup inf", Word("vv", optional=1, binds=True)),
    **_words("marginal Ev", Word("rv", binds=True)),
    "posterior": Word("vrv", binds=True),
    "proportional": Word("vv", binds=True),
    **_words("ancillary complete jeffreys", Word("r", binds=True)),
    **_words("sufficient minimal_sufficient maximal_ancillary independent", Word("rr", binds=True)),
    **_words("umvue more_informative deficiency", Word("rr", binds=True)),
    **_words("equivalent_censoring likelihood_consistent", Word("rrrr", binds=True)),
    "noninformative_censoring": Word("rvrr", binds=True),
    "dominates": Word("rrf", binds=True),
    "averaging_dominates": Word("rrrrf", binds=True),
    **_words("admissible minimax", Word("rrfv", binds=True)),
    "minimax_risk": Word("rfv", binds=True),
    "estimable": Word("vrr", optional=1, binds=True),
    "conservatively_estimable": Word("vrr", binds=True),
    "most_powerful": Word("rrvv", binds=True),
    "rao_blackwell": Word("rr", binds=True, statistic_of=1),
    "averaged_rule": Word("rrrr", binds=True, statistic_of=1),
    "unbiased_estimator": Word("vrr", optional=1, binds=True, statistic_of=1),
    "bayes_rule": Word("rfvv", binds=True, statistic_of=0),
    "Cov": Word("rrr", optional=1),
    "conditional": Word("rrr", optional=1, statistic_of=-1),
    **_words("always outcomes", Word("r", binds=True)),
    "arbitrary": Word("v", optional=1, repeats=True),
    "arbitrary_value": Word("vv", repeats=True),
    "shape": Word("v"),
    "by": Word("v", repeats=True),
    "principle": Word("vvv"),
}
"""The words that the kernel knows. A statement with any other can be read and printed, and is beyond it."""

DISTRIBUTIONS = frozenset({
    "bernoulli", "binomial", "uniform", "hypergeometric", "multinomial", "subsets", "negative_binomial", "geometric",
    "poisson", "normal", "exponential", "iid", "sequential", "mixture", "given", "lookup", "open", "table",
    "process", "permutations", "arbitrary", "beta", "gamma", "chi_squared", "student_t", "fisher_f", "beta_binomial",
})  # fmt: skip
ARBITRARY = ("arbitrary", "arbitrary_value")
"""Their text says which arbitrary distribution or function they are."""
WITH_TEXT = (
    "label", "interval", "evidence_step", "citation", "principle", "packed_row", "conditional", "shape", "by",
    *ARBITRARY,
)  # fmt: skip
_NOT_APPLIED = frozenset({*WITH_TEXT, *DECLARATIONS, "number", "name", "local"})
_NONE: frozenset[Term] = frozenset()


class Term:
    locals = randoms = reads = bound = _NONE
    """The free locals; the random variables outside every P, E and notion; the parameters and constants that the value
    depends on once those are drawn; and the parameters that some word inside ranges over."""
    number: Rational = 0

    def __init__(self, op: str, args: Sequence[Term], text: str, data: object, rank: int = 0) -> None:
        self.op, self.args, self.text, self.data, self.rank = op, tuple(args), text, data, rank
        if op == "number":
            self.number = read_numeral(text)
        elif op == "local":
            self.locals = frozenset({self})
        else:
            _find_free(self)

    @cached_property
    def free(self) -> tuple[Term, ...]:
        return tuple(self.locals | self.randoms | self.reads)


def applied(op: str, *args: Term) -> Term:
    """A term that a definition spells out."""
    return Term(op, args, "", [op, *(arg.data for arg in args)])


def arbitrary_part(declaration: Term) -> Term | None:
    """What makes a declared distribution, function or statistic arbitrary, if anything does."""
    body = declaration.args[0]
    part = body.args[-1] if body.op == "function" else body
    return part if part.op in ARBITRARY else None


def is_hypothesis(condition: Term) -> bool:
    """It ranges over the parameters, so it is about the constants and the arbitrary objects."""
    return bool(condition.bound)


def unwrapped(term: Term) -> Term:
    """What a name stands for."""
    while term.op == "let":
        term = term.args[0]
    return term


def is_distribution(term: Term) -> bool:
    if term.op in ("let", "at", "call"):
        return is_distribution(term.args[0])
    if term.op == "index":
        return bool(choices(term)) and all(map(is_distribution, choices(term)))
    return is_distribution(term.args[-1]) if term.op in ("if", "function") else term.op in DISTRIBUTIONS


def choices(index: Term) -> tuple[Term, ...]:
    """The entries among which an index chooses, if they are written out."""
    collection = unwrapped(index.args[0])
    return collection.args if collection.op == "entries" else collection.args[1::2] if collection.op == "lookup" else ()


def is_dependent(design: Term) -> bool:
    """Whether it is a sample in which a draw's distribution may depend on the earlier draws."""
    return design.op == "process" or (design.op == "sequential" and unwrapped(design.args[0]).op == "function")


def in_order(names: Iterable[Term]) -> list[Term]:
    """As declared."""
    return sorted(names, key=lambda name: name.rank)


def parameters_among(names: Iterable[Term]) -> frozenset[Term]:
    return frozenset(name for name in names if name.op == "parameter")


def with_parents(variables: Iterable[Term]) -> list[Term]:
    """Random variables and all that their distributions name, each after its parents."""
    found: set[Term] = set()
    pending = list(variables)
    while pending:
        if (variable := pending.pop()) not in found:
            found.add(variable)
            pending += variable.args[0].randoms
    return in_order(found)


def involved(*terms: Term) -> frozenset[Term]:
    """The parameters and constants that the joint distribution of these expressions depends on."""
    variables = with_parents(variable for term in terms for variable in term.randoms)
    return _NONE.union(*(term.reads for term in terms), *(variable.args[0].reads for variable in variables))


def linked(
    names: Iterable[Term], conditions: Sequence[Term], through: Sequence[str]
) -> tuple[frozenset[Term], list[Term]]:
    """The unknowns and the conditions that are tied to these names, through shared unknowns of some kinds."""
    found = frozenset(names)
    while True:
        used = [each for each in conditions if any(name.op in through for name in each.reads & found)]
        wider = found.union(*(each.reads for each in used))
        if wider == found:
            return found, used
        found = wider


def conjuncts(conditions: Iterable[Term]) -> list[Term]:
    return [
        part
        for condition in conditions
        for part in (conjuncts(unwrapped(condition).args) if unwrapped(condition).op == "and" else [condition])
    ]


def _parts(term: Term) -> list[tuple[Term, bool]]:
    """Each argument, and whether its random variables are drawn afresh."""
    if term.op == "mixture":
        roles = [part for pair in term.args for part in zip(unwrapped(pair).args, "vd", strict=True)]
    elif term.op in WORDS and (word := WORDS[term.op]).roles.strip("v"):
        roles = [(arg, word.role(position)) for position, arg in enumerate(term.args)]
    else:
        return [(arg, False) for arg in term.args]
    draws = any(role == "r" for _, role in roles)
    return [
        (arg, role == "r" or (role == "f" and draws) or (role == "d" and not is_distribution(arg)))
        for arg, role in roles
    ]


def _find_free(term: Term) -> None:
    op, args = term.op, term.args
    for arg, is_fresh in _parts(term):
        if arg.op != "number":
            term.locals |= arg.locals
            term.bound |= arg.bound
            term.reads |= involved(arg) if is_fresh else arg.reads
            term.randoms |= _NONE if is_fresh else arg.randoms
    if op == "random":
        term.reads, term.randoms = _NONE, frozenset({term})
    elif op in UNKNOWNS:
        term.reads |= {term}
        # Once it is chosen, an outcome is a constant like any other.
        term.bound = _NONE if args[0].op == "outcomes" else term.bound
    elif op in ("function", "each", "root"):
        term.locals -= {"function": set(args[:-1]), "each": set(args[:1]), "root": set(args[1:2])}[op]
    elif op in OPTIMISERS:
        term.reads = term.reads.difference(args[1:-1])
    elif op == "at":
        kept = term.reads.difference(args[1::2]).union(*(value.reads for value in args[2::2]))
        # A name stays free while the domain of another free name needs it.
        term.reads = kept.union(*(name.reads for name in kept))
    if (word := WORDS.get(op)) and word.binds:
        term.bound |= parameters_among(term.reads)
        term.reads -= parameters_among(term.reads)
    if word and word.statistic_of is not None:
        term.randoms |= args[word.statistic_of].randoms


class Model:
    """The declarations of a certificate, and the reading of terms that use them."""

    def __init__(self, names: Mapping[str, Term] = {}) -> None:
        self.names = dict(names)
        self.words: set[str] = set()
        """Those that have been read."""
        self.axioms: dict[str, Term] = {}
        """The principles of evidence that the certificate states for itself: two sides, and then the conditions."""

    @property
    def unknown_words(self) -> set[str]:
        return self.words - WORDS.keys()

    @property
    def is_arbitrary(self) -> bool:
        return not self.words.isdisjoint(ARBITRARY)

    def declare(self, kind: str, name: str, data: object) -> None:
        if kind not in DECLARATIONS or not name.isidentifier() or name in self.names:
            raise Unreadable(f"the declaration of {name!r} is malformed, or repeats a name")
        body = self._read_body(kind, name, data)
        if kind in UNKNOWNS and (body.randoms or (kind == "constant" and parameters_among(body.reads))):
            raise Unreadable(f"the domain of {name} is random, or is a constant's and involves a parameter")
        if kind != "let" and unwrapped(body).op == "function":
            raise Unreadable(f"{name} is declared with a function")
        if kind == "random" and not is_distribution(body) and not self.unknown_words:
            raise Unreadable(f"{name} is declared with something else than a distribution")
        self.names[name] = Term(kind, [body], name, ["name", name], len(self.names))

    def _read_body(self, kind: str, name: str, data: object) -> Term:
        """An arbitrary object stands only as the body of its declaration, so its text tells it from all others."""
        match kind, data:
            case "random", ["arbitrary", str(text), *args] if text.isidentifier():
                body = self._applied("arbitrary", text, args, data, {})
                twins = (x.args[0] for x in self.names.values() if x.args[0].op == body.op and x.args[0].text == text)
                if all(arg.op == "parameter" for arg in body.args) and all(x.args == body.args for x in twins):
                    return body
            case "let", ["arbitrary_value", text, domain, ["entries", variable]] if text == name:
                body = self._applied("arbitrary_value", name, [domain, ["entries", variable]], data, {})
                if not (parameters_among(body.reads) or body.args[0].randoms):
                    return body
            case "let", ["function", *names, ["arbitrary_value", text, domain, arguments, *shapes] as inner]:
                own, fixed = self.read(["function", *names, arguments]).args[:-1], self.read(domain)
                value = self._applied(
                    "arbitrary_value", name, [domain, arguments, *shapes], inner, {x.text: x for x in own}
                )
                allowed = [["shape", shape, str(n)] for shape in SHAPES for n in range(1, len(own) + 1)]
                is_plain = text == name and arguments == ["entries", *names] and all(x in allowed for x in shapes)
                if is_plain and not (parameters_among(fixed.reads) or fixed.randoms):
                    return Term("function", [*own, value], "", data)
            case _:
                return self.read(data)
        raise Unreadable(f"the declaration of the arbitrary {name} is malformed")

    def read(self, data: object, locals_: Mapping[str, Term] = {}) -> Term:
        term = self.read_proposition(data, locals_)
        if term.op in ("evidence_step", "derivation", "by"):
            raise Unreadable("a step of evidence stands outside a derivation")
        return term

    def read_proposition(self, data: object, locals_: Mapping[str, Term] = {}) -> Term:
        """A term that may also be a derivation, or a step of one."""
        match data:
            case str(numeral):
                return Term("number", (), numeral, data)
            case [str(op), *args] if op not in _NOT_APPLIED:
                return self._applied(op, "", args, data, locals_)
            case ["name", str(name)] if name in self.names:
                return self.names[name]
            case ["local", str(name)] if name in locals_:
                return locals_[name]
            case ["name" | "local", name]:
                raise Unreadable(f"the certificate uses {name!r} without declaring it")
            case [str(op), str(text), *args] if op in WITH_TEXT and op not in ARBITRARY:
                return self._applied(op, text, args, data, locals_)
        raise Unreadable(f"the certificate has {str(data)[:40]!r} where a term belongs")

    def _applied(self, op: str, text: str, args: list[object], data: object, outer: Mapping[str, Term]) -> Term:
        binders, within = _binding(op, len(args))
        inner = dict(outer)
        for position in binders:
            match args[position]:
                case ["local", str(name)] if name.isidentifier() and inner.get(name) is outer.get(name):
                    inner[name] = Term("local", (), name, args[position])
                case _ if op != "integral":
                    raise Unreadable(f"{op} needs distinct new names")
        read = self.read_proposition if op == "derivation" else self.read
        parts = [read(arg, inner if position in within else outer) for position, arg in enumerate(args)]
        if op not in WORDS and not (op.isascii() and op.isidentifier()):
            raise Unreadable(f"there is no word {op!r}")
        if op in WORDS and (complaint := _complaint(op, text, parts)):
            raise Unreadable(complaint)
        if op == "evidence_step" and text not in (*PRINCIPLES, *self.axioms):
            raise Unreadable("a step names no principle")
        self.words.add(op)
        return Term(op, parts, text, data)


def _binding(op: str, count: int) -> tuple[Sequence[int], Sequence[int]]:
    """The positions at which a word makes new names, and those at which they hold."""
    if op == "function":
        return range(count - 1), range(count)
    if count == 4 and op == "each":
        return [0], [0, 2, 3]
    if count == 4 and op in ("root", "integral"):
        return [1], [0, 1]
    return [], []


def _complaint(op: str, text: str, args: list[Term]) -> str | None:
    """What is wrong with the shape of a term, if anything."""
    word = WORDS[op]
    if len(args) < len(word.roles) - word.optional or (len(args) > len(word.roles) and not word.repeats):
        return f"{op} cannot take {len(args)} arguments"
    for position, arg in enumerate(args):
        function, role = unwrapped(arg), word.role(position)
        is_draw = (op, position) == ("process", 1) or (op == "sequential" and role == "d" and function.op == "function")
        if is_draw and not is_distribution(function):
            return f"{op} has a function that gives something else than a distribution"
        if (function.op == "function") != (is_draw or role in "fg"):
            return f"{op} has a function where a value belongs, or a value where a function does"
        if function.op == "function" and len(function.args) != (len(args) if op == "call" else 3 if role == "g" else 2):
            return f"{op} gives a function the wrong number of arguments"
    if op in ("lookup", "open") and len(args) % 2:
        return "each key needs a value"
    if op == "at" and (len(args) != 1 + 2 * len({name for name in args[1::2] if name.op in UNKNOWNS})):
        return "only distinct parameters and constants can be set"
    if op in OPTIMISERS and in_order(own := args[1:-1]) != in_order(x for x in involved(*args) if x.reads & {*own}):
        return f"{op} needs distinct parameters or constants, and all whose domains involve them"
    if op in ("diff", "table") and args[1 if op == "diff" else 0].op not in UNKNOWNS:
        return f"{op} needs a declared parameter or constant"
    if op == "table" and not (_is_header(args[1]) and all(row.op in ("row", "packed_row") for row in args[2:])):
        return "a table consists of a header and rows"
    if op == "packed_row" and not re.fullmatch("[0-9,]*", text):
        return "a packed row must be whole numbers with commas between them"
    if op == "conditional" and (text, len(args)) not in (("P", 2), ("E", 2), ("Var", 2), ("Cov", 3)):
        return "only P, E, Var and Cov are conditioned on a statistic"
    if op == "by" and not (re.fullmatch(r"[\w.-]+(, [\w.-]+)*", text) and args[0].op in COMPARISONS):
        return "a reason is a name, and follows a comparison"
    if op == "interval" and text not in ("[]", "[)", "(]", "()"):
        return "an interval needs two brackets"
    if op == "~=" and (args[1].op != "number" or "/" in args[1].text):
        return "the right side of ~= must be a decimal numeral"
    if op == "mixture" and any(unwrapped(x).op != "entries" or len(unwrapped(x).args) != 2 for x in args):
        return "each component of a mixture is a pair"
    return None


def _is_header(term: Term) -> bool:
    is_whole = (end.op == "number" and isinstance(end.number, int) for end in term.args)
    return term.op == "entries" or (term.op == "range" and all(is_whole))
