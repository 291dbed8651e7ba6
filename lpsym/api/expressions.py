"""Expressions: terms with Python's operators, and Python's values as terms."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from copy import copy
from decimal import Decimal
from typing import Any, ClassVar, NoReturn, Self, TypeAlias

from lpsym.api import branching, naming
from lpsym.api.numerals import as_parsed, numeral_text, require_distinct
from lpsym.kernel.rationals import Rational
from lpsym.language import read_domain
from lpsym.language.pasted_cells import BOUND, plain
from lpsym.language.tokens import canonical
from lpsym.statements.errors import InvalidInput
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import Term, apply, compare, involved, is_condition, label, numeral, unwrapped

Operand: TypeAlias = object
"""An expression, a number, a numeral or label in a string, a SymPy expression, or a collection of these."""


def _operator(build: Callable[[Term, Term], Term], *, reflected: bool = False) -> Callable[[Expr, Operand], Expr]:
    def method(self: Expr, other: Operand) -> Expr:
        term = term_of(other, self.term)
        return Expr(build(term, self.term) if reflected else build(self.term, term))

    return method


def _both_ways(build: Callable[[Term, Term], Term]) -> tuple[Callable[[Expr, Operand], Expr], ...]:
    return _operator(build), _operator(build, reflected=True)


def joined(op: str, left: Term, right: Term) -> Term:
    """As the language reads a + b + c: one term, however long."""
    return apply(op, *(left.args if left.op == op else [left]), right)


class Expr:
    """A number, condition, tuple or random variable, as a formula. Nothing is computed until it is checked."""

    __slots__ = ("term",)
    __array_ufunc__ = None
    _applied: ClassVar[Callable[[object, Term], Term]]
    """A Python function at a term. Tracing one runs it on expressions, so `lpsym.api` supplies this from above."""

    def __init__(self, term: Term) -> None:
        self.term = term

    __add__, __radd__ = _both_ways(lambda a, b: joined("+", a, b))
    __sub__, __rsub__ = _both_ways(lambda a, b: joined("+", a, apply("negative", b)))
    __mul__, __rmul__ = _both_ways(lambda a, b: joined("*", a, b))
    __truediv__, __rtruediv__ = _both_ways(lambda a, b: apply("/", a, b))
    __floordiv__, __rfloordiv__ = _both_ways(lambda a, b: apply("floor", apply("/", a, b)))
    __mod__, __rmod__ = _both_ways(lambda a, b: apply("mod", a, b))
    __pow__, __rpow__ = _both_ways(lambda a, b: apply("^", a, b))
    __eq__ = _operator(lambda a, b: compare("==", a, b))  # type: ignore[assignment]
    __ne__ = _operator(lambda a, b: compare("!=", a, b))  # type: ignore[assignment]
    __lt__ = _operator(lambda a, b: compare("<", a, b))
    __le__ = _operator(lambda a, b: compare("<=", a, b))
    __gt__ = _operator(lambda a, b: compare(">", a, b))
    __ge__ = _operator(lambda a, b: compare(">=", a, b))

    def __neg__(self) -> Expr:
        return Expr(apply("negative", self.term))

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        return Expr(apply("abs", self.term))

    def __floor__(self) -> Expr:
        return Expr(apply("floor", self.term))

    def __ceil__(self) -> Expr:
        return Expr(apply("ceil", self.term))

    def __and__(self, other: Operand) -> Expr:
        return Expr(joined("and", self.term, condition_of(other)))

    def __rand__(self, other: Operand) -> Expr:
        return Expr(joined("and", condition_of(other), self.term))

    def __or__(self, other: Operand) -> Expr:
        return Barred(joined("or", self.term, condition_of(other)))

    def __ror__(self, other: Operand) -> Expr:
        return Barred(joined("or", condition_of(other), self.term))

    def __invert__(self) -> Expr:
        branching.note_idiom("~")
        return Expr(apply("not", self.term))

    def __xor__(self, other: Operand) -> NoReturn:
        branching.refuse("^ is not a power in Python: write **")

    __rxor__ = __xor__

    def rounds_to(self, printed: str | Decimal | int) -> Expr:
        """The language's `~=`: within half a unit of the last printed digit, or on the right side of "<.001"."""
        if isinstance(printed, str) and (bound := BOUND.fullmatch(printed := plain(printed))):
            return Expr(apply(bound[1], self.term, numeral(bound[2])))
        return Expr(apply("~=", self.term, printed_numeral(printed)))

    def isin(self, domain: Operand) -> Expr:
        """The condition that this lies in a set or an interval."""
        return Expr(apply("in", self.term, domain_of(domain, self.term)))

    def entry(self, position: Operand) -> Expr:
        """An entry of a tuple. The first is `entry(1)`."""
        return Expr(apply("index", self.term, term_of(position)))

    def count(self, value: Operand) -> Expr:
        """How many entries of a tuple equal the value."""
        return Expr(apply("count", self.term, term_of(value)))

    def at(self, values: Mapping[Any, Operand] | None = None, /, **settings: Operand) -> Expr:
        """With parameters and constants set: `power.at(p="1/2")`, or `power.at({p: "1/2"})`."""
        given = [(_named_by(key, self.term), term_of(value)) for key, value in (values or {}).items()]
        given += [(_settable(name, self.term), term_of(value)) for name, value in settings.items()]
        return Expr(apply("at", self.term, *(term for pair in given for term in pair))) if given else self

    def named(self, name: str) -> Self:
        """The same thing, under a name that results and files use: the language's `let`."""
        renamed = copy(self)
        renamed.term = Term("let", [self.term], naming.checked(name))
        return renamed

    def map(self, function: Callable[[Any], Operand] | Mapping[Any, Operand]) -> Expr:
        """A statistic of this: a Python function of its value, or a table from its values."""
        return Expr(Expr._applied(function, self.term))

    @property
    def distribution(self) -> Expr:
        """A random variable's distribution. Draws from it share the random variables that it names."""
        variable = unwrapped(self.term)
        if variable.op != "random":
            raise InvalidInput(f"{self} is not a declared random variable, so it has no distribution of its own")
        return Expr(variable.args[0])

    @property
    def symbol(self) -> Any:
        """The SymPy symbol that stands for this parameter or constant in values."""
        from lpsym.api.sympy_out import to_sympy

        return to_sympy(self.term)

    def latex(self) -> str:
        from lpsym.render.mathematics import latex_of

        return latex_of(naming.named_apart(self.term)[self.term])

    def __getitem__(self, key: Operand) -> Expr:
        if unwrapped(self.term).op == "lookup":
            return self.entry(key)
        if isinstance(key, slice):
            branching.refuse("an expression cannot be sliced: name its entries, as in x.entry(1)")
        if isinstance(key, int) and key < 0:
            length = Expr(apply("len", self.term))
            return self.entry(length if key == -1 else length - (-1 - key))
        raise InvalidInput("entries count from 1 in lpsym and from 0 in Python: write x.entry(1) for the first")

    def __bool__(self) -> bool:
        return branching.truth(self.term)

    def __contains__(self, value: Operand) -> bool:
        member = term_of(value)
        # A sample is counted. Anything else may be a pair that was meant as an interval, which `in` refuses.
        is_sample = unwrapped(self.term).op in ("local", "random") and not member.reads
        return bool(self.count(value) > 0 if is_sample else Expr(apply("in", member, self.term)))

    def __int__(self) -> int:
        return int(bool(self)) if is_condition(self.term) else self.__float__()

    __index__ = __int__

    def __float__(self) -> NoReturn:
        branching.refuse(
            "an expression is not a Python number: call lp.value(...) to compute it, or use lpsym's own words, "
            "such as lp.sqrt and lp.integers"
        )

    def __len__(self) -> int:
        if unwrapped(self.term).op != "entries":
            branching.refuse("Python's len needs a tuple: write lp.len(...)")
        return len(unwrapped(self.term).args)

    def __iter__(self) -> Iterator[Expr]:
        if unwrapped(self.term).op != "entries":
            branching.refuse("Python cannot run through an expression: write lp.sum(x), lp.each(f, x) or x.entry(1)")
        return map(Expr, unwrapped(self.term).args)

    def __hash__(self) -> int:
        # `x in {0, 1}` would look for the formula among the members, and quietly be false.
        if self.term.randoms or self.term.locals or branching.is_exploring():
            branching.refuse("a Python set or dict cannot look up an expression: write x.isin({...}) or x.map({...})")
        return hash(self.term)

    def __repr__(self) -> str:
        if branching.is_exploring():
            branching.refuse("the text of an expression is not the text of its value")
        return naming.described(self.term)

    def _sympy_(self) -> NoReturn:
        """SymPy's operators then leave the operation to this class."""
        from sympy import SympifyError

        raise SympifyError("an lpsym expression: use lp.value(...) for its value, or p.symbol for a parameter")

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from lpsym.api.display import of_expression

        return of_expression(self.term)


class Barred(Expr):
    """What `|` gave. Directly inside P, a statistician may have meant "given" by it."""

    __slots__ = ()


def term_of(value: Operand, *near: Term) -> Term:
    """SymPy's symbols are looked for among the names that `near` uses first."""
    if isinstance(value, Expr):
        return value.term
    if isinstance(value, bool):
        return branching.TRUE if value else branching.FALSE
    if (text := numeral_text(value)) is not None:
        if isinstance(value, str):
            branching.note_idiom("numeral")
        return as_parsed(text)
    if isinstance(value, str):
        return label(str(value))
    if isinstance(value, float | Decimal):
        return apply("oo") if value == math.inf else apply("negative", apply("oo"))
    if hasattr(value, "free_symbols"):
        from lpsym.api.sympy_in import from_sympy

        return from_sympy(value, naming.visible(*near))
    return _collection(value, near)


def _collection(value: Any, near: tuple[Term, ...]) -> Term:
    if hasattr(value, "columns"):
        raise InvalidInput("a data frame is not a value: give it to lp.table or lp.check_rows, or take one column")
    if hasattr(value, "items"):
        return lookup_of(value.items(), *near)
    if hasattr(value, "tolist"):
        return term_of(list(value) if value.shape else value.item(), *near)
    if isinstance(value, range) and value.step == 1:
        return apply("range", term_of(value.start), term_of(value.stop - 1))
    if isinstance(value, Set):
        require_distinct(value)
        return Term("set", [term_of(member, *near) for member in sorted(value, key=_set_order)])
    if isinstance(value, Iterable):
        return Term("entries", [term_of(entry, *near) for entry in value])
    if callable(value):
        raise InvalidInput("a Python function stands where a value is needed: for a statistic, write X.map(f)")
    raise TypeError(f"lpsym has no value for {value!r}: give a number, a string, a tuple or an expression")


def _set_order(member: object) -> tuple[bool, str | Rational]:
    """Python's own order changes from run to run."""
    text = numeral_text(member)
    return (True, str(term_of(member))) if text is None else (False, read_numeral(text))


def lookup_of(pairs: Iterable[tuple[Operand, Operand]], *near: Term) -> Term:
    """A key `...` makes it an open experiment."""
    listed = list(pairs)
    require_distinct(pair[0] for pair in listed)
    parts = [term_of(part, *near) for pair in listed if pair[0] is not ... for part in pair]
    return Term("lookup" if len(parts) == 2 * len(listed) else "open", parts)


def domain_of(value: Operand, *near: Term) -> Term:
    term = collection_of(value, *near)
    return Term("set", term.args) if term.op == "entries" and len(term.args) != 2 else term


def collection_of(value: Operand, *near: Term) -> Term:
    """An interval, a set, or a tuple whose entries may repeat."""
    if isinstance(value, str):
        return read_domain(value, naming.visible(*near))
    term = term_of(value, *near)
    if isinstance(value, range) and term.op == "entries":
        return Term("set", term.args)
    if term.op == "entries" and len(term.args) == 2 and not isinstance(value, Expr):
        raise InvalidInput(
            'a pair could be an interval or a set: write "[0, 1]", "(0, 1)" or lp.interval(a, b) for an interval, '
            "and {0, 1} for a set"
        )
    return term


def is_truth_value(value: Operand) -> bool:
    """Python's, NumPy's or SymPy's."""
    is_numpys = getattr(value, "dtype", None) == "bool" and not getattr(value, "shape", ())
    return isinstance(value, bool) or is_numpys or type(value).__name__ in ("BooleanTrue", "BooleanFalse")


def condition_of(value: Operand) -> Term:
    if is_truth_value(value) and not branching.is_exploring():
        raise InvalidInput(
            f"Python worked this out as {value} before lpsym saw it: make one side an expression, as in "
            'lp.exact("0.1") + "0.2" == "0.3" or p.isin({0, 1}), or write lp.true or lp.false'
        )
    if not isinstance(value, bool) and numeral_text(value) is not None:
        branching.refuse("a number stands where a condition is needed: with & and |, write (X > 1) & (X < 5)")
    return term_of(value)


def printed_numeral(printed: object) -> Term:
    is_float = isinstance(printed, numbers.Real) and not isinstance(printed, numbers.Rational)
    text = None if is_float or getattr(printed, "is_Float", False) else numeral_text(printed)
    if text is None and isinstance(printed, str):
        raise InvalidInput(f'{printed!r} is not a printed number: give one such as ".050"')
    if text is None:
        raise InvalidInput(
            'the printed digits matter, and a float forgets its last zeros: give a string such as ".050". '
            "Read a table with dtype=str"
        )
    return numeral(text)


def _settable(name: str, body: Term) -> Term:
    name, free = canonical(name), involved(body)
    found = naming.unknowns_by_name(free)
    if name in found:
        return found[name]
    if name in naming.unknowns_by_name(body.bound):
        raise InvalidInput(f"this ranges over {name}, so {name} cannot be set for it: narrow its range with where=")
    have = f"it has {', '.join(sorted(found))}" if found else "it has none"
    raise InvalidInput(f"this expression has no parameter or constant {name} to set: {have}")


def _named_by(key: Operand, body: Term) -> Term:
    return _settable(key, body) if isinstance(key, str) else term_of(key, body)
