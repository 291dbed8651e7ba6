"""What stands between the parentheses of a call: arguments, a condition, a comprehension, and settings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import ExitStack

from lpsym.language.cursor import Cursor
from lpsym.language.names import Names
from lpsym.language.pairs import looks_like_interval
from lpsym.language.tokens import Token
from lpsym.statements.notation import ATOM, CHOICE, CONDITIONAL, OR
from lpsym.statements.terms import OPTIMISERS, UNKNOWNS, Term, apply, apply_word, may_be_condition
from lpsym.statements.vocabulary import Word

_OVER_INTERVALS = ("all", "any", "min", "max")
"""The words for which a reader could take `for t in (0, 1)` to run over an interval."""


class CallParser(Cursor, ABC):
    """What reading a call needs of the parser, since its arguments are expressions in turn."""

    scope: Names

    @abstractmethod
    def expression(self, needed: int = CHOICE) -> Term: ...

    @abstractmethod
    def refuse_hiding(self, name: Token, variable: Term, *scope: Term) -> None: ...


def of_function(parser: CallParser, function: Term) -> Term:
    parser.expect("(")
    return closed(parser, apply("call", function, *_arguments(parser, None)))


def of_word(parser: CallParser, word: Word) -> Term:
    """The rest of a call of a built-in word, whose name has been read."""
    name, first = parser.peek(-1), parser.position
    if not word.arguments:
        return apply(word.name)
    if word.name == "arbitrary":
        raise parser.fail("an arbitrary distribution needs a line of its own: declare D ~ arbitrary and use D", name)
    if not parser.accept("("):
        fix = {"inf": ". For infinity, write oo", "Phi": ". Its inverse is Phi_inverse(u)"}.get(word.name, "")
        usage = f"{word.name}(...)" if word.name in CONDITIONAL else word.usage
        raise parser.fail(f"{word.name} needs its arguments in parentheses: write {usage}{fix}", name)
    if (clause := parser.find("for", ",")) is not None and parser.tokens[clause].kind == "for":
        arguments = [_comprehension(parser, word, clause)]
    elif word.name in OPTIMISERS:
        return closed(parser, _optimum(parser, word), word)
    elif word.name in CONDITIONAL:
        arguments = _conditional(parser, word)
    elif word.name in ("integral", "root"):
        arguments = _over_variable(parser, word)
    else:
        arguments = _arguments(parser, word)
    if parser.token.kind not in (")", ";"):
        raise parser.unexpected("`,` or `)`")
    if not word.takes(len(arguments)) and (complaint := parser.decimal_comma(first, parser.position)):
        raise parser.fail(f"{word.usage} cannot take {len(arguments)} arguments. Perhaps {complaint}", name)
    return closed(parser, apply_word(word, *arguments), word)


def closed(parser: CallParser, body: Term, word: Word | None = None) -> Term:
    """The body under the values that follow `;`, if any do, up to the closing parenthesis."""
    settings: list[Term] = []
    while parser.accept("," if settings else ";"):
        token = parser.token
        if token.kind != "name":
            raise parser.unexpected("a setting such as p = 1/2")
        name = parser.expression(ATOM)
        if name.op not in UNKNOWNS:
            raise parser.fail(
                f"only a parameter or constant can be set after `;`, and {token.text} is neither here"
                + (": to condition on it, write P(A | B)" if name.randoms else ""),
                token,
            )
        if word and word.binds and name.op == "parameter":
            raise parser.fail(
                f"{word.name} ranges over the parameters, so {name} cannot be set for it: set {name} inside, "
                f"as in (Q; {name} = ...), or narrow its range with `where`",
                token,
            )
        if not parser.accept("=="):
            parser.expect("=")
        is_bracketed, value = parser.token.kind == "(", parser.expression()
        if value.op == "and" and not (is_bracketed and parser.peek(-1).kind == ")"):
            raise parser.fail("commas part the settings: write (Q; p = 1/2, n = 12)", token)
        settings += [name, value]
    parser.expect(")")
    return apply("at", body, *settings) if settings else body


def refuse_setting(parser: CallParser) -> None:
    """Read as a comparison, `n = 12` would silently be the number 0 or 1."""
    if parser.token.kind == "name" and parser.peek().kind == "=":
        name = parser.token.text
        raise parser.fail(
            f"arguments go by position, so leave out `{name} =`. To set a parameter or constant, "
            f"write `; {name} = ...` after them. To compare, write =="
        )


def _arguments(parser: CallParser, word: Word | None) -> list[Term]:
    takes_conditions = word and (word.kind in ("quantity", "notion") or word.name in ("given", "all", "any"))
    arguments: list[Term] = []
    while parser.token.kind not in (")", ";"):
        if not takes_conditions:
            refuse_setting(parser)
        arguments.append(parser.expression())
        if not parser.accept(","):
            break
    return arguments


def _conditional(parser: CallParser, word: Word) -> list[Term]:
    arguments = [parser.expression()]
    if word.name == "Cov":
        parser.expect(",", "a comma and a second variable")
        arguments.append(parser.expression())
    if parser.accept("|"):
        token, statistics = parser.token, [parser.expression()]
        while not word.binds and statistics[-1].randoms and not may_be_condition(statistics[-1]) and parser.accept(","):
            statistics.append(parser.expression())
        if statistics[1:] and (may_be_condition(statistics[-1]) or not statistics[-1].randoms):
            raise parser.fail("after `|` come statistics with commas, or conditions with `and`, but not both", token)
        arguments.append(condition := Term("entries", statistics) if statistics[1:] else statistics[0])
        is_fixed = condition.op == "==" and not condition.randoms and not condition.locals
        if is_fixed and condition.args[0].op in UNKNOWNS and not word.binds:
            name, value = condition.args
            raise parser.fail(f"{name} is not random: write {word.name}(...; {name} = {value})", token)
    if parser.token.kind == ",":
        raise parser.fail(
            parser.decimal_comma(parser.position, parser.position)
            or f"{word.name} takes {'two arguments' if word.name == 'Cov' else 'one argument'}: "
            "join conditions with `and`, put what is given after `|`, "
            "and set values after `;`"
        )
    return arguments


def _optimum(parser: CallParser, word: Word) -> Term:
    arguments = [parser.expression()]
    while parser.accept(","):
        arguments.append(parser.expression())
    condition = parser.expression() if parser.accept("|") else apply("true")
    if parser.token.kind == ",":
        raise parser.fail(f"join the conditions of {word.name} with `and`")
    return apply(word.name, *arguments, condition)


def _comprehension(parser: CallParser, word: Word, first_clause: int) -> Term:
    """The clauses are read first, since they declare the names that the body uses."""
    start, parser.position = parser.position, first_clause
    clauses, names = [], []
    with ExitStack() as bindings:
        while parser.accept("for"):
            names.append(parser.expect("name", "one new name"))
            variable = parser.scope.new_local(names[-1].text)
            parser.expect("in")
            first, opener, collection = parser.position, parser.token, parser.expression(OR)
            has_column = any(x.kind == "name" and x.text != "oo" for x in parser.tokens[first : parser.position])
            if word.name in _OVER_INTERVALS and looks_like_interval(collection) and not has_column:
                low, high = collection.args
                raise parser.fail(
                    f"{collection} could be an interval or two points, and `for` runs only through points: write "
                    f"{{{low}, {high}}} for those. For an interval, declare parameter {variable} in {collection}",
                    opener,
                )
            bindings.enter_context(parser.scope.binding({variable.text: variable}))
            condition = parser.expression(OR) if parser.accept("if") else apply("true")
            clauses.append((variable, collection, condition))
        end, parser.position = parser.position, start
        body = parser.expression()
    if parser.position != first_clause:
        raise parser.unexpected("`for`")
    parser.position = end
    for name, (variable, collection, condition) in zip(names[::-1], clauses[::-1], strict=True):
        parser.refuse_hiding(name, variable, condition, body)
        body = apply("each", variable, collection, condition, body)
    return body


def _over_variable(parser: CallParser, word: Word) -> list[Term]:
    """The arguments of a word whose second one names a variable of its first."""
    comma = parser.find(",")
    if comma is None or parser.tokens[comma + 1].kind != "name":
        raise parser.fail(f"{word.name} needs a variable and two ends: write {word.usage}")
    token = parser.tokens[comma + 1]
    known = parser.scope.find(token.text, parser.passage.place(token.start))
    variable = (
        known if known and known.op in UNKNOWNS and word.name == "integral" else parser.scope.new_local(token.text)
    )
    with parser.scope.binding({token.text: variable}):
        body = parser.expression()
    if known is not variable and known in body.reads:
        fix = f"write {word.name}((Q; {known} = x), x, ...)"
        ends = f", with two ends that lie in {known.args[0]}" * (known.op in UNKNOWNS)
        raise parser.fail(f"{word.name} needs a new name: {fix}{ends}", token)
    if known is not variable:
        parser.refuse_hiding(token, variable, body)
    parser.expect(",")
    parser.advance()
    parser.expect(",", f"the two ends, as in {word.usage},")
    return [body, variable, *_arguments(parser, None)]
