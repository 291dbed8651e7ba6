"""A claim about all objects of some kinds is false if it is false of particular ones that are of those kinds.

The witness gives the particular objects. That each is of its kind is a list of ordinary claims, which must be proved.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import count

from ..certificate import Claim, read_claim
from ..errors import require
from ..rewriting import subterms
from ..terms import Term, arbitrary_part

Fields = Mapping[str, object]
_SMOOTH = frozenset({"number", "local", "+", "*", "/", "^", "negative", "exp"})
_FORMULA = _SMOOTH | {"abs", "max", "min", "sqrt", "if", "<", "<=", ">", ">="}
"""With these words alone, a formula that has a value at all numbers cannot tell anything about a tuple or a label."""
_EQUALITY = frozenset({"==", "entries", "local", "number", "label", "true", "false"})


def instance_of(claim: Claim) -> Claim:
    """The refuted step alone, less its reasons, with the witness as its model and its row."""
    objects = {name for name in claim.model.names.values() if arbitrary_part(name)}
    require(objects <= claim.witness.keys(), "the witness must give each arbitrary object")
    require(claim.witness.keys().isdisjoint(claim.row), "the witness must leave alone what the row sets")
    step = claim.steps[(claim.step or 1) - 1]
    fields = {
        "model": _declarations(claim),
        "claim": (step.args[0] if step.op == "by" else step).data,
        "row": {name.text: x.data for name, x in {**claim.row, **claim.witness}.items() if name not in objects},
    }
    return read_claim({**claim.fields, **fields, "step": None, "witness": {}}, claim)


def _declarations(claim: Claim) -> list[object]:
    def body(name: Term) -> object:
        if (part := arbitrary_part(name)) is None:
            return name.args[0].data
        given = claim.witness[name]
        if name.op == "random":
            return given.data
        require(
            given.op == "function" and len(given.args) == len(part.args[1].args) + 1, f"{name.text} needs a function"
        )
        # The sum of one term is a number, or has no value.
        function = ["function", *(x.data for x in given.args[:-1]), ["+", given.args[-1].data]]
        return ["call", function, part.args[1].args[0].data] if part is name.args[0] else function

    return [[name.op, name.text, body(name)] for name in claim.model.names.values()]


def obligations(claim: Claim) -> Iterator[Claim]:
    """Claims that say together that each object of the witness is of its kind.

    They assume nothing. A constant in a domain has the witness's value, unless the statement also gives it others.
    """
    model, laws = _declarations(claim), dict[str, object]()
    blank = {**claim.fields, "verdict": "proved", "assume": [], "where": [], "step": None, "witness": {}}
    terms = (claim.term, *claim.assumptions, *claim.where)
    varied = {x for term in subterms(*terms) if term.op in ("at", "diff") for x in term.args[1::2]}
    fixed = {x: value for x, value in {**claim.row, **claim.witness}.items() if x.op == "constant" and x not in varied}
    for name in claim.model.names.values():
        if (part := arbitrary_part(name)) is None:
            continue
        given, row = claim.witness[name], {x.text: fixed[x].data for x in part.reads & fixed.keys()}
        if name.op == "random":
            require(laws.setdefault(part.text, given.data) == given.data, "one line declares one distribution")
            require(_is_listed(given, part.args), f"{name.text} must list numerals, with formulas in its parameters")
            # A distribution is checked wherever it is drawn.
            yield read_claim({**blank, "model": model, "row": row, "claim": ["in", ["E", name.data], ["reals"]]}, claim)
        else:
            unused = (text for n in count() if (text := f"x{n}") not in claim.model.names)
            numbers = [["constant", next(unused), ["reals"]] for _ in given.args]
            for fields in _of_function(name, part, given, [["name", text] for _, text, _ in numbers]):
                yield read_claim({**blank, "model": [*model, *numbers], "row": row, **fields}, claim)


def _is_made_of(term: Term, words: Collection[str], names: Collection[Term]) -> bool:
    return term in names or (term.op in words and all(_is_made_of(arg, words, names) for arg in term.args))


def _is_listed(law: Term, parameters: Collection[Term]) -> bool:
    """So it has finitely many real outcomes, and depends on nothing but these parameters."""
    if law.op == "if":
        is_plain = _is_made_of(law.args[0], _FORMULA | _EQUALITY, parameters)
        return is_plain and all(_is_listed(branch, parameters) for branch in law.args[1:])
    is_real = law.op == "lookup" and all(key.op == "number" for key in law.args[::2])
    return is_real and all(_is_made_of(chance, _FORMULA, parameters) for chance in law.args[1::2])


def _of_function(name: Term, part: Term, given: Term, names: list[object]) -> Iterator[Fields]:
    """Equalities choose among formulas, so it is enough that each formula is of the kind on all real numbers.

    No such equality reads an argument that has a shape.
    """
    (*arguments, body), (other, *point), (domain, _, *shapes) = given.args, names, part.args
    shaped = {arguments[int(shape.args[0].text) - 1] for shape in shapes}
    for formula in {str(each.data): each for each in _formulas(body, shaped)}.values():
        is_known = _is_made_of(formula, _FORMULA, domain.reads)
        require(is_known, f"{name.text} must be a formula in its arguments, with no parameter")
        function = ["function", *(x.data for x in arguments), ["+", formula.data]]
        yield {"claim": ["in", ["call", function, *point], domain.data]}
        for shape in shapes:
            yield _of_shape(shape, function, point, other, is_smooth=_is_made_of(formula, _SMOOTH, domain.reads))


def _of_shape(shape: Term, function: object, point: list[object], other: object, *, is_smooth: bool) -> Fields:
    """By the sign of the first or the second derivative, or else by two points.

    A measurable function that is convex at midpoints is convex, and likewise strictly (Sierpiński, 1920).
    """
    place, kind = int(shape.args[0].text) - 1, shape.text.removeprefix("strictly ")
    relation = ("<" if kind in ("convex", "increasing") else ">") + ("=" if kind == shape.text else "")
    x, is_monotone = point[place], kind in ("increasing", "decreasing")
    low, middle, high = (
        ["call", function, *point[:place], at, *point[place + 1 :]] for at in (x, ["/", ["+", x, other], "2"], other)
    )
    if is_smooth:
        return {"claim": [relation, "0", ["diff", low if is_monotone else ["diff", low, x], x]]}
    sides = [low, high] if is_monotone else [["*", "2", middle], ["+", low, high]]
    return {"claim": [relation, *sides], "where": [["<", x, other]]}


def _formulas(body: Term, shaped: set[Term]) -> Iterator[Term]:
    while body.op == "if" and _is_made_of(body.args[0], _EQUALITY, ()) and shaped.isdisjoint(body.args[0].locals):
        require(body.args[0].op == "==", "a function of the witness has a branch with no condition")
        yield from _formulas(body.args[1], shaped)
        body = body.args[2]
    yield body
