"""The functions and constants that may make a step an instance of a user's principle."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations, product

from lpsym.kernel.errors import KernelError
from lpsym.kernel.evidence.axioms import instance, match
from lpsym.kernel.rewriting import objects_in, unfolded
from lpsym.kernel.terms import Model, Term, arbitrary_part

_MOST_GUESSES = 24


class _Matching:
    """Of a principle's sides with a step's, as they are written."""

    def __init__(self, model: Model, data: Callable[[Term], object]) -> None:
        self.model, self.data = model, data
        self.found: dict[str, Term] = {}

    def note(self, name: str, data: object) -> None:
        if not (term := self.model.read(data)).randoms or term.op != "function":
            self.found.setdefault(name, term)

    def compare(self, pattern: Term, term: Term) -> None:
        with suppress(KernelError):
            if pattern.op == "constant" or (pattern.op == "random" and pattern.args[0].op == "arbitrary"):
                is_distribution = pattern.op == "random" and not term.randoms
                drawn = Term("random", [term], "a draw", None) if is_distribution else term
                self.note(pattern.text, self.data(drawn))
            elif pattern.op == "arbitrary_value":
                self._abstract(pattern, term)
            elif pattern.op == term.op == "function" and pattern.args[-1].op == "arbitrary_value":
                self.note(pattern.args[-1].text, self.data(term))
            elif pattern.op == term.op == "random":
                self.compare(unfolded(pattern.args[0]), unfolded(term.args[0]))
            elif pattern.op == term.op and len(pattern.args) == len(term.args):
                for pair in zip(pattern.args, term.args, strict=True):
                    self.compare(*pair)
            elif pattern.op == "==" and pattern.args[0].op == "arbitrary_value":
                # Any event is a level set of its own indicator.
                self._abstract(pattern.args[0], term)
            elif pattern.op == "entries" and not term.randoms:
                for place, entry in enumerate(pattern.args, 1):
                    self.compare(entry, self.model.read(["index", self.data(term), str(place)]))

    def _abstract(self, value: Term, term: Term) -> None:
        """The function that gives this term at the arguments that the principle has."""
        if term.op == "arbitrary_value" and len(term.args[1].args) == len(value.args[1].args):
            self.compare(value.args[1], term.args[1])
            self.found.setdefault(value.text, self.model.names[term.text])
            return
        if value.randoms and len(term.randoms) == len(value.args[1].args) == 1:
            self.compare(value.args[1].args[0], *term.randoms)
        arguments = [self.data(unfolded(instance(x, self.found, self.model))) for x in value.args[1].args]
        names = [["local", f"argument_{n}"] for n in range(1, len(arguments) + 1)]

        def replaced(data: object) -> object:
            if data in arguments:
                return names[arguments.index(data)]
            return list(map(replaced, data)) if isinstance(data, list) else data

        if value.randoms or replaced(self.data(term)) != self.data(term):
            self.note(value.text, ["function", *names, replaced(self.data(term))])


def _guesses(name: Term, matching: _Matching, numbers: Sequence[object]) -> list[object]:
    """For an object that stands in the condition alone."""
    model, part = matching.model, arbitrary_part(name)
    if name.op != "let":
        alike = [x.data for x in model.names.values() if (x.op, x.args[0].op) == (name.op, name.args[0].op)]
        return [*(numbers if name.op == "constant" and name.args[0].op != "outcomes" else ()), *alike]
    size = len(part.args[1].args) if part else 1
    named = [x.data for x in model.names.values() if x.args[0].op == "function" and len(x.args[0].args) == size + 1]
    named += [x.data for x in model.names.values() if x.args[0].op == "arbitrary_value"]
    value, seen = ["local", "value"], [x.data for x in matching.found.values() if not x.randoms and x.op != "function"]
    merging = (["function", value, ["if", ["==", value, a], b, value]] for a, b in permutations(seen, 2))
    return [*named, *(merging if size == 1 else ())]


def objects_for(
    axiom: Term, ends: tuple[Term, Term], model: Model, data: Callable[[Term], object], numbers: Sequence[object]
) -> Iterator[dict[str, object]]:
    """Each leaves out the objects that the kernel finds for itself."""
    for order in (ends, ends[::-1]):
        matching, forced = _Matching(model, data), dict[str, Term]()
        pairs = [(unfolded(side), unfolded(end)) for side, end in zip(axiom.args, order, strict=False)]
        with suppress(KernelError):
            if not all(match(*pair, forced) for pair in pairs):
                continue
        matching.found |= {name: model.read(data(term)) for name, term in forced.items() if not term.locals}
        # A function's arguments may be found only on the other side.
        for pair in pairs * 2:
            matching.compare(*pair)
        told = {name: data(term) for name, term in matching.found.items() if name not in forced}
        missing = [name for name in objects_in(axiom) if name.text not in matching.found]
        for guess in islice(product(*(_guesses(name, matching, numbers) for name in missing)), _MOST_GUESSES):
            yield told | {name.text: each for name, each in zip(missing, guess, strict=True)}
    yield {}
