"""Terms in statisticians' notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from lpsym.render import symbols
from lpsym.render.formulas import (
    BREAK,
    NARROW,
    WIDE,
    fenced,
    held,
    is_narrow,
    listed,
    name,
    number,
    scripted,
    tidied,
    width,
    words,
)
from lpsym.render.symbols import PHRASES, RELATION_SIGNS
from lpsym.render.typography import in_ascii
from lpsym.statements.notation import (
    ATOM,
    CHOICE,
    NOT,
    OR,
    POWER,
    PRODUCT,
    RELATION,
    SIGN,
    SUM,
    is_own_state,
    is_sometimes,
    strength,
)
from lpsym.statements.terms import (
    DECLARATIONS,
    UNKNOWNS,
    Term,
    apply,
    involved,
    is_condition,
    numeral,
    pairs,
    parameters_among,
    subterms,
    unwrapped,
)
from lpsym.statements.vocabulary import FORMS

_NEEDS_A_DOT = re.compile(r"[0-9.]|\\(d?frac|math|text)")
_ENDS_IN_A_WORD = re.compile(r"\\(mathrm|text)\{[^{}]*\}$")
_OPEN_ENDED = re.compile(r"\\(sum|prod|min|max|sup|inf|int)_|\\partial")


def latex_of(term: Term) -> str:
    """For use in mathematics mode, with amsmath and amssymb. Very long sums and numbers are abridged."""
    return in_ascii(tidied(STATED.of(term)))


def is_piecewise(term: Term) -> bool:
    return term.op == "if" or (term.op == "index" and term.args[0].op == "lookup" and term.args[1].op in UNKNOWNS)


def _is_equivalence(term: Term) -> bool:
    return term.op == "==" and all(is_condition(side) and not side.text for side in term.args)


def _left_out(term: Term) -> Term | None:
    """The one point of an unknown's domain that two intervals do not cover."""
    match term.op, [(x.op, *x.args) for x in term.args]:
        case "or", [("in", Term() as name, Term() as low), ("in", other, Term() as high)] if name is other:
            if name.op in UNKNOWNS and low.op == high.op == "interval" and low.args[1] is high.args[0]:
                whole, domain = Term("interval", [low.args[0], high.args[1]], low.text[0] + high.text[1]), name.args[0]
                is_whole = str(whole) == ("(-oo, oo)" if domain.op == "reals" else str(domain))
                return low.args[1] if is_whole and low.text[1] + high.text[0] == ")(" else None
    return None


@dataclass(frozen=True)
class Notation:
    most: int
    """The longest sum or list that is written in full."""
    flat: bool = False
    """Whether fractions take a slash, as they do in scripts and in prose."""
    columns: tuple[tuple[Term, str], ...] = ()
    """Terms that stand for the columns of a table, with the columns' names."""
    understood: tuple[tuple[Term, Term], ...] = ()
    """Values that the text has just given. Subscripts leave out those of constants."""

    def of(self, term: Term, needed: int = CHOICE) -> str:
        formula = self._bare(term)
        return formula if self._strength(term, formula) >= needed else fenced(formula)

    def number(self, term: Term, needed: int = CHOICE) -> str:
        """A condition that stands for a number is an indicator."""
        if is_condition(term) and not term.text and term.args:
            return r"\mathbf{1}" + fenced(self.of(term), r"\{", r"\}")
        return self.of(term, needed)

    def settings(self, settings: Sequence[tuple[Term, Term]]) -> str:
        return listed([f"{self.of(unknown)} = {self._script.of(value, SUM)}" for unknown, value in settings])

    @property
    def _script(self) -> Notation:
        return replace(self, flat=True)

    def _strength(self, term: Term, formula: str) -> int:
        if term in dict(self.columns):
            return ATOM
        if term.op == "number" and "e" in term.text.lower():
            return min(strength(term), PRODUCT)
        if term.op in ("/", "number") and formula.startswith((r"-\frac", r"-\dfrac")):
            return SIGN
        if is_piecewise(term):
            return SUM if formula.startswith(r"\begin{cases}") else CHOICE
        if term.op == "at" and not self._untold(pairs(term.args[1:])) and term.args[0].op not in symbols.OPERATORS:
            return self._strength(term.args[0], formula)
        if _is_equivalence(term):
            return CHOICE
        if is_sometimes(term):
            return RELATION
        if term.op in ("/", "number") and formula.startswith((r"\frac", r"\dfrac")):
            return POWER
        if term.op == "integral" or (
            term.op in symbols.BIG and formula.startswith((symbols.BIG[term.op] + "_", r"{\textstyle"))
        ):
            return PRODUCT
        if term.op in ("sup", "inf", "diff", "mod"):
            return RELATION if term.op == "mod" else PRODUCT
        if term.op in ("exp", "factorial") or (term.op == "sqrt" and not formula.startswith(r"\sqrt")):
            return POWER
        return RELATION if term.op in (*PHRASES, "proportional", "all", "any") else strength(term)

    def _some(self, terms: Sequence[Term], write: Callable[[Term], str], gap: str = r"\ldots ") -> list[str]:
        if len(terms) <= self.most:
            return list(map(write, terms))
        return [*map(write, terms[: min(self.most // 2, 6)]), gap, write(terms[-1])]

    def _list(self, terms: Sequence[Term]) -> str:
        return listed(self._some(terms, self._script.of))

    def _bare(self, term: Term) -> str:
        op, args = term.op, term.args
        match op:
            case _ if term in dict(self.columns):
                return name(dict(self.columns)[term])
            case _ if op in (*DECLARATIONS, "local", "citation", "principle"):
                return name(term.text)
            case "number":
                return number(term.text, flat=self.flat)
            case "label":
                return words(term.text if term.text[:1].isalpha() else f"“{term.text}”")
            case "+":
                return self._sum(args)
            case "negative":
                return "-" + self.number(args[0], PRODUCT if args[0].op in ("*", "/") else POWER)
            case "*":
                return self._product(args)
            case "/":
                return self._quotient(*args)
            case "^":
                return scripted(self._base(args[0], "^"), "^", self._script.number(args[1]))
            case "and" | "or":
                return self._connected(term)
            case "not" if is_sometimes(term):
                condition = args[0].args[0].args[0]
                chance = " with positive probability" * bool(condition.randoms)
                return self._phrase(f"{{0}}{chance} at some parameter value", [condition])
            case "not" if args[0].op == "in":
                return rf"{self.of(args[0].args[0], SUM)} \notin {self.of(args[0].args[1], SUM)}"
            case "not" if args[0].op in symbols.DENIALS and len(args[0].args) == PHRASES[args[0].op].count("{"):
                return self._phrase(symbols.DENIALS[args[0].op], args[0].args)
            case "not":
                return r"\text{not}\ " + self.of(args[0], SUM)
            case "if" | "index" if is_piecewise(term):
                return self._cases(term)
            case "==" if _is_equivalence(term):
                return rf"{self.of(args[0], NOT)} \iff {self.of(args[1], NOT)}"
            case _ if op in RELATION_SIGNS:
                left = self.number(args[0], PRODUCT if is_piecewise(args[0]) else SUM)
                return f"{left} {RELATION_SIGNS[op]} {self.number(args[1], SUM)}"
            case _ if FORMS[op].kind == "syntax":
                return self._syntax(term)
        return self._word(term)

    def _sum(self, terms: Sequence[Term]) -> str:
        def addend(term: Term) -> str:
            return "-" + self._unsigned(term.args[0]) if term.op == "negative" else "+" + self._unsigned(term)

        first = self.number(terms[0], PRODUCT if is_piecewise(terms[0]) else SUM)
        rest = self._some(terms[1:], addend, r"+\cdots ")
        kept = str if is_narrow(first + "".join(rest)) else held
        return kept(first) + "".join(f" {part[0]} {kept(part[1:])}" for part in rest)

    def _unsigned(self, term: Term, needed: int = PRODUCT) -> str:
        formula = self.number(term, needed)
        return fenced(formula) if formula.startswith("-") else formula

    def _product(self, factors: Sequence[Term]) -> str:
        def factor(term: Term) -> str:
            return self._unsigned(term, POWER)

        def last(term: Term) -> str:
            is_big = term.op in ("sum", "product", "integral") and not self.flat
            return self.number(term) if is_big and _OPEN_ENDED.match(self.number(term)) else factor(term)

        first = factors[0]
        # A fraction with a slash or a summation sign would swallow what follows it.
        is_closed = first.op == "*" and first.args[-1].op not in ("sum", "product", "integral")
        parts = [self.number(first, PRODUCT if is_closed else SIGN), *self._some(factors[1:], factor, r"\cdots ")]
        parts[-1] = last(factors[-1]) if factors[1:] else parts[-1]
        kept, pause = (str, "") if is_narrow("".join(parts)) else (held, BREAK)
        formula = kept(parts[0])
        for before, part in pairwise(parts):
            if _NEEDS_A_DOT.match(part) or _ENDS_IN_A_WORD.search(before) or part.startswith(f"{before}^"):
                formula += r" \cdot " + kept(part)
            else:
                formula += (r"\," if re.match(r"[PER][_(\[\\]|\\operatorname", part) else " ") + pause + kept(part)
        return formula

    def _quotient(self, top: Term, bottom: Term) -> str:
        inner = self._script
        above, below = inner.number(top), inner.number(bottom)
        if not self.flat and len(above + below) < 40 * WIDE and (widest := max(width(above), width(below))) <= WIDE:
            sign = "-" if above.startswith("-") and inner._strength(top, above) >= PRODUCT else ""
            return rf"{sign}\{'d' * (widest > NARROW)}frac{{{above.removeprefix(sign)}}}{{{below}}}"
        is_whole = inner._strength(top, above) >= PRODUCT and top.op != "/" and not _OPEN_ENDED.search(above)
        above = above if is_whole else fenced(above)
        below = below if inner._strength(bottom, below) >= POWER else fenced(below)
        return f"{above}/{BREAK * (not is_narrow(above + below))}{below}"

    def _base(self, term: Term, mark: str) -> str:
        """Ready to take a script."""
        formula = self.number(term, ATOM)
        has_script = f"{mark}{{" in formula and formula.endswith("}")
        return fenced(formula) if has_script or re.fullmatch(r"[0-9]*\.[0-9]*|.*\\%", formula) else formula

    def _connected(self, term: Term) -> str:
        args = term.args
        if point := _left_out(term):
            return self.of(apply("!=", args[0].args[0], point))
        is_run = all(a.op in ("<", "<=") for a in args) and all(a.args[1] is b.args[0] for a, b in pairwise(args))
        if term.op == "and" and is_run and len(args) <= self.most:
            rest = (f" {RELATION_SIGNS[arg.op]} {self.number(arg.args[1], SUM)}" for arg in args[1:])
            return self.of(args[0]) + "".join(rest)
        # "For all" would seem to reach over the other parts.
        parts = self._some(args, lambda arg: self.of(arg, SUM if arg.op in ("all", "any") else NOT))
        return rf"\ \text{{{term.op}}}\ {BREAK}".join(parts if is_narrow("".join(parts)) else map(held, parts))

    def _cases(self, term: Term) -> str:
        found: list[tuple[Term, Term | None]] = []
        if term.op == "index":
            found = [(value, apply("==", term.args[1], key)) for key, value in pairs(term.args[0].args)]
        while term.op == "if":
            found += [(term.args[1], term.args[0]), *[(term.args[2], None)] * (term.args[2].op != "if")]
            term = term.args[2]
        branches = [
            (
                self._script.number(value, OR),
                r"\text{if}\ " + self._script.of(when, OR) if when else r"\text{otherwise}",
            )
            for value, when in found[: self.most]
        ] + ([(r"\ldots ", "")] if len(found) > self.most else [])
        columns = sum(max(map(width, column)) for column in zip(*branches, strict=True))
        if not self.flat and len(branches) <= 8 and columns <= NARROW + 8:
            return r"\begin{cases}" + r" \\ ".join(" & ".join(branch) for branch in branches) + r"\end{cases}"
        return rf";\ {BREAK}".join(rf"{value}\ {BREAK}{condition}" for value, condition in branches)

    def _syntax(self, term: Term) -> str:
        op, args = term.op, term.args
        match op:
            case "entries" | "row":
                return fenced(self._list(args))
            case "set":
                return fenced(self._list(args), r"\{", r"\}")
            case "range":
                return self._range(*args)
            case "interval":
                return fenced(self._list(args), *term.text)
            case "lookup" | "open":
                entries = [apply("row", key, value) for key, value in pairs(args)]
                parts = self._some(entries, lambda row: r" \mapsto ".join(self._script.of(x, OR) for x in row.args))
                return fenced(listed(parts + ([r"\ldots "] if op == "open" else [])), r"\{", r"\}")
            case "index" if unwrapped(args[0]).op == "lookup":
                return self.of(args[0], ATOM) + fenced(self._list(args[1:]))
            case "index" if args[0].op == "sorted":
                return scripted(self._base(args[0].args[0], "_"), "_", fenced(self._script.of(args[1])))
            case "index" if args[0].op == "index" and unwrapped(args[0].args[0]).op != "lookup":
                return scripted(fenced(self.of(args[0])), "_", self._script.of(args[1]))
            case "index":
                return scripted(self._base(args[0], "_"), "_", self._script.of(args[1]))
            case "call":
                return self.of(args[0], ATOM) + fenced(self._list(args[1:]))
            case "function":
                return rf"{fenced(self._list(args[:-1]))} \mapsto {self.of(args[-1])}"
            case "conditional":
                return self._operator(term)
            case "arbitrary_value":
                return name(term.text) + fenced(self._list(args[1].args))
            case "by":
                return self.of(args[0])
            case "at" if args[0].op in (*symbols.OPERATORS, "conditional"):
                return self._operator(args[0], pairs(args[1:]))
            case "at" if settings := self._untold(pairs(args[1:])):
                return scripted(fenced(self.of(args[0]), "[", "]"), "_", self.settings(settings))
            case "at":
                return self.of(args[0])
            case "each":
                ranges, body = self._ranges(term)
                return rf"{self.of(body)} : {listed(ranges)}"
        return self._applied(op, args)

    def _ranges(self, each: Term, *, is_summed: bool = False) -> tuple[list[str], Term]:
        ranges = []
        while each.op == "each":
            variable, collection, condition, each = each.args
            within = "" if is_summed and collection.op == "outcomes" else rf" \in {self._script.of(collection, SUM)}"
            ranges.append(self.of(variable) + within)
            if condition.op != "true":
                ranges[-1] += rf"\ \text{{with}}\ {BREAK}{self._script.of(condition)}"
        return ranges, each

    def _range(self, first: Term, last: Term) -> str:
        """An endless one is written with its first two members, since infinity is not among them."""
        shown: list[Term | None] = [first, None, last]
        if first is apply("negative", apply("oo")):
            if last.op == "oo":
                return r"\mathbb{Z}"
            shown = [None, last]
        elif last.op == "oo":
            second = numeral(int(first.text) + 1) if first.text.isdigit() else apply("+", first, numeral(1))
            shown = [first, second, None]
        return fenced(listed([self._script.of(each) if each else r"\ldots " for each in shown]), r"\{", r"\}")

    def _big(self, sign: str, each: Term) -> str:
        variable, collection, condition, body = each.args
        if collection.op == "range" and condition.op == "true" and sign in (r"\sum", r"\prod"):
            low, high = (
                f"{self.of(variable)} = {self._script.of(collection.args[0])}",
                self._script.of(collection.args[1]),
            )
            if is_narrow(low) and is_narrow(high):
                inner = self._big(sign, body) if body.op == "each" else self._unsigned(body)
                return f"{sign}_{{{low}}}^{{{high}}} {inner}"
        ranges, body = self._ranges(each, is_summed=sign == r"\sum")
        return f"{scripted(sign, '_', listed(ranges))} {BREAK}{self._unsigned(body)}"

    def _untold(self, settings: Sequence[tuple[Term, Term]]) -> list[tuple[Term, Term]]:
        return [each for each in settings if each[0].op == "parameter" or each not in self.understood]

    def _operator(self, term: Term, settings: Sequence[tuple[Term, Term]] = ()) -> str:
        """P, E and their kin carry the parameters that they depend on."""
        fixed, word = dict(settings), term.text or term.op
        settings = self._untold(settings)
        free = [self.of(unknown) for unknown in parameters_among(term.reads) if unknown not in fixed]
        script = listed(free * (len(free) <= 3) + ([self.settings(settings)] if settings else []))
        parts = [self.of(arg) if word == "P" or n else self.number(arg) for n, arg in enumerate(term.args)]
        if term.op == "P" and term.args[0].op == "and" and all(part.op == "==" for part in term.args[0].args):
            parts[0] = listed(self._some(term.args[0].args, lambda part: self.of(part, NOT)))
        own = 2 if word in ("risk", "Cov") else 1
        inside = r" \mid ".join([listed(parts[:own]), *parts[own:]])
        operator = scripted(symbols.OPERATORS[word], "_", script) if script else symbols.OPERATORS[word]
        return operator + BREAK * (width(script) > NARROW / 2) + fenced(inside, *("[]" if word == "E" else "()"))

    def _word(self, term: Term) -> str:
        op, args = term.op, term.args
        match op:
            case _ if op in symbols.VALUES:
                return symbols.VALUES[op]
            case _ if op in symbols.OPERATORS:
                return self._operator(term)
            case _ if op in symbols.FENCES:
                return fenced(self.of(args[0]), *symbols.FENCES[op])
            case _ if op in PHRASES and len(args) == PHRASES[op].count("{"):
                return self._phrase(PHRASES[op], args)
            case "proportional":
                return rf"{self.of(args[0], SUM)} \propto {self.of(args[1], SUM)}"
            case "all" | "any" if args[0].op == "each":
                ranges, body = self._ranges(args[0])
                return rf"{self.of(body, OR)}\ {BREAK}\text{{for {'all' if op == 'all' else 'some'}}}\ {listed(ranges)}"
            case _ if op in symbols.BIG and args[0].op == "each":
                return self._big(symbols.BIG[op], args[0])
            case "sum" if args[0].text and not any(part.text == "i" for part in subterms(term)):
                return rf"{{\textstyle\sum}}{self._base(args[0], '_')}_{{i}}"
            case "mean" if args[0].text and re.fullmatch(r"[A-Za-z]|\\[A-Za-z]+ ", letter := self.of(args[0])):
                return rf"\bar{{{letter}}}"
            case "sup" | "inf":
                over = (
                    [self._script.of(args[1])] if args[1:] else list(map(self.of, parameters_among(involved(args[0]))))
                )
                return f"{scripted(chr(92) + op, '_', listed(over))} {BREAK}{self._unsigned(args[0])}"
            case "argmin" | "argmax":
                head = scripted(words(op, "mathrm"), "_", listed(list(map(self.of, args[1:-1]))))
                among = "" if args[-1].op == "true" else rf"\ {BREAK}\text{{subject to}}\ {self.of(args[-1], OR)}"
                return f"{head} {BREAK}{fenced(self.of(args[0]) + among)}"
            case "diff" if is_narrow(variable := self.of(args[1])):
                return rf"\frac{{\partial}}{{\partial {variable}}} {self.number(args[0], POWER)}"
            case "integral" if is_narrow(self._list(args[2:])):
                low, high = map(self._script.of, args[2:])
                return rf"\int_{{{low}}}^{{{high}}} {self._unsigned(args[0])}\,d{self.of(args[1])}"
            case "posterior" | "marginal":
                inside = r" \mid ".join(map(self.of, args[:-1]))
                # The word is left out before a name that has it.
                prior = (r"\text{prior}\ " if "prior" not in args[-1].text else "") + self._script.of(args[-1])
                return ("P" if is_condition(args[0]) else "E") + fenced(rf"{inside};\ {BREAK}{prior}")
            case "sqrt":
                inner = self.number(args[0])
                return rf"\sqrt{{{inner}}}" if is_narrow(inner) else fenced(inner) + "^{1/2}"
            case "tuple" if args[0].op == "each":
                return fenced(self.of(args[0]))
            case "root":
                where = rf"{self.of(args[1])} \in {fenced(self._list(args[2:]), '[', ']')}"
                return words("root", "mathrm") + fenced(
                    rf"{where} : {BREAK}{self.number(args[0], SUM)} = 0", r"\{", r"\}"
                )
            case "exp" if width(inner := self._script.number(args[0])) <= 12 and "^{" not in inner:
                return rf"\mathrm{{e}}^{{{inner}}}"
            case "choose" if is_narrow(self._list(args)):
                return rf"\binom{{{self._script.of(args[0])}}}{{{self._script.of(args[1])}}}"
            case "factorial":
                return self.of(args[0], ATOM) + "!"
            case "mod":
                return rf"{self.number(args[0], POWER)} \bmod {self.number(args[1], POWER)}"
            case "rao_blackwell":
                return "E" + fenced(rf"{self.number(args[0])} \mid {self.of(args[1])}", "[", "]")
            case "density":
                return scripted("f", "_", self._script.of(args[0])) + fenced(self._list(args[1:]))
            case "given":
                return fenced(rf"{self.of(args[0])} \mid {self.of(args[1])}")
        return self._applied(op, args[:1] if op == "state" and is_own_state(term) else args)

    def _phrase(self, phrase: str, args: Sequence[Term]) -> str:
        texts = re.split(r"\{(\d)\}", phrase)
        parts = (self.of(args[int(x)], OR) if n % 2 else words(x) for n, x in enumerate(texts) if x)
        return "".join(BREAK * (n > 0 and not x.startswith(r"\text{,")) + x for n, x in enumerate(parts))

    def _applied(self, op: str, args: Sequence[Term]) -> str:
        if FORMS[op].kind in ("distribution", "prior"):
            op = symbols.DISTRIBUTIONS.get(op, op.capitalize())
        word = symbols.FUNCTIONS.get(op) or words(op.replace("_", " ").replace("bayes", "Bayes"), "mathrm")
        return word + fenced(self._list(args)) * bool(args)


STATED = Notation(most=40)
"""For what the user wrote."""
WORKED = Notation(most=8)
"""For what was computed."""
INLINE = Notation(most=12, flat=True)
"""For prose and the cells of tables."""
