"""The declarations of arbitrary objects: experiments, functions, statistics and outcomes."""

from lpsym.kernel.terms import SHAPES
from lpsym.language.expressions import Parser
from lpsym.language.tokens import Token
from lpsym.statements import arbitrary
from lpsym.statements.notation import SUM
from lpsym.statements.terms import Term, apply, parameters_among, unwrapped

_PROPERTIES = "write convex, concave, increasing or decreasing, perhaps after strictly, as in `convex in x`"


def experiment(parser: Parser, name: Token) -> Term | None:
    """What follows `~`, if that is the word `arbitrary`."""
    if (parser.token.kind, parser.token.text) != ("name", "arbitrary") or "arbitrary" in parser.scope.declared:
        return None
    parser.advance()
    if not parser.accept("("):
        return Term("arbitrary", parameters_among(parser.scope.declared.values()), name.text)
    listed = []
    while parser.token.kind != ")":
        listed.append(parser.expression())
        if not parser.accept(","):
            break
    parser.expect(")")
    return Term("arbitrary", listed, name.text)


def _functions(parser: Parser) -> list[tuple[Token, Term]]:
    """Several on one line share the domain and the properties."""
    heads: list[tuple[Token, list[str]]] = []
    while not heads or parser.accept(","):
        name = parser.expect("name", "a name")
        if not parser.accept("("):
            raise parser.fail(f"a function names its arguments: write function {name.text}(x)", name)
        heads.append((name, [argument.text for argument in parser.new_names()]))
        parser.expect(")")
    if parser.token.kind == "=":
        raise parser.fail(f"`function` declares an arbitrary one: to define this one, write let {name.text}(...) = ...")
    domain, shapes = _domain(parser), []
    while parser.token.kind != "end":
        shapes.append(_shape(parser, [arguments for _, arguments in heads]))
        _ = parser.accept(",") or parser.accept("and")
        domain = _domain(parser) if domain.op == "reals" else domain
    return [(name, arbitrary.function(name.text, arguments, domain, shapes)) for name, arguments in heads]


def _shape(parser: Parser, signatures: list[list[str]]) -> tuple[str, str | None]:
    """A property, and the argument that it is about. A function of one argument need not name it."""
    first = parser.advance()
    shape = f"strictly {parser.advance().text}" if first.text == "strictly" else first.text
    if shape not in SHAPES:
        raise parser.fail(f"a function cannot be declared `{shape}`: {_PROPERTIES}", first)
    if parser.token.kind == "in" and parser.peek().kind == "name" and parser.peek().text != "reals":
        parser.advance()
        argument = parser.advance()
        if not all(argument.text in arguments for arguments in signatures):
            raise parser.fail(f"{argument.text} is not an argument of the function: name one that is", argument)
        return shape, argument.text
    if parser.token.kind == "in":
        raise parser.fail(f"after `{shape} in` comes an argument. The set of its values goes before `{shape}`")
    if any(len(arguments) > 1 for arguments in signatures):
        raise parser.fail(f"say in which argument, as in `{shape} in {signatures[0][0]}`", first)
    return shape, None


def _statistics(parser: Parser) -> list[tuple[Token, Term]]:
    names, variable = _of_variable(parser, "statistic")
    domain = _domain(parser)
    return [(name, arbitrary.statistic(name.text, variable, domain)) for name in names]


def _outcomes(parser: Parser) -> list[tuple[Token, Term]]:
    names, variable = _of_variable(parser, "outcome")
    return [(name, arbitrary.outcomes(variable)) for name in names]


def _of_variable(parser: Parser, keyword: str) -> tuple[list[Token], Term]:
    names = parser.new_names()
    if parser.token.kind == "=":
        raise parser.fail(f"`{keyword}` declares an arbitrary one: to define this one, write let {names[0].text} = ...")
    if (parser.token.kind, parser.token.text) != ("name", "of"):
        raise parser.fail(f"say of which variable, as in {keyword} {names[0].text} of X")
    parser.advance()
    variables = [parser.expression(SUM)]
    while parser.accept(","):
        variables.append(parser.expression(SUM))
    return names, Term("entries", variables) if variables[1:] else variables[0]


def _domain(parser: Parser) -> Term:
    if not parser.accept("in"):
        return apply("reals")
    first, domain = parser.token, parser.domain()
    if unwrapped(domain).op not in ("interval", "set", "range", "reals"):
        raise parser.fail("a domain is an interval such as [0, 1], or a set such as {0, 1, 2}", first)
    return domain


READERS = {"function": _functions, "statistic": _statistics, "outcome": _outcomes}
