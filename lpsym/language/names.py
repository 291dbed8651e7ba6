"""What each name means at a point in a file, and what to say about a name that means nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from lpsym.document import Fault, Place
from lpsym.language import foreign_syntax, other_words
from lpsym.language.cursor import Cursor
from lpsym.language.source import Misread, shortened
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, local, plain_local
from lpsym.statements.vocabulary import WORDS


class Bound(Misread):
    """A cell such as <.001. It can be compared with a quantity, and is bad input anywhere else."""

    def __init__(self, relation: str, limit: Term, place: Place) -> None:
        super().__init__(
            f"{relation}{limit} is a bound, not a value: compare it by itself, as in P(A) ~= column", place
        )
        self.relation, self.limit = relation, limit


@dataclass
class Names:
    declared: dict[str, Term] = field(default_factory=dict)
    local: dict[str, Term | Misread] = field(default_factory=dict)
    """Arguments, comprehension variables and new columns. A bad cell is an error only where it is used."""
    printed: dict[Term, Term] = field(default_factory=dict)
    """The cells of the parameters and constants that the current row sets."""
    columns: Sequence[str] = ()
    """Those of the current claim's table, if it stands in the file."""
    consulted: set[str] = field(default_factory=set)
    """The new columns that the current claim has used."""
    rounded: list[str] = field(default_factory=list)
    """The names that stand to the right of `~=` in the current row, with no word on their places."""
    compared: dict[Term, tuple[str, ...]] = field(default_factory=dict)
    """The current row's comparisons that have cells on one side, with the names of those cells' columns."""
    faulty: dict[str, Place] = field(default_factory=dict)
    """For a name whose declaration failed, the fault behind that."""
    lines: dict[str, int] = field(default_factory=dict)
    """Where the file first declares each name, later ones too."""
    places: dict[str, Place] = field(default_factory=dict)
    """Where each name so far was declared, here or in a file that is used. Some are a library's own, and hidden."""
    failed_use: Place | None = None
    """A `use` that could not be read, and might have declared any name."""
    claims: dict[str, Statement | None] = field(default_factory=dict)
    """Those above, with the statement of each that may serve as a lemma."""
    read_table: Callable[[Cursor, dict[Term, Place]], Term] | None = None
    has_outer_locals: bool = False
    """Whether a name stands for a term from outside the text in which a local is free."""

    @cached_property
    def principles(self) -> Names:
        """Those that the file states, which have names apart from all others."""
        return Names()

    def find(self, name: str, place: Place) -> Term | None:
        found = self.local.get(name)
        if isinstance(found, Misread) or (found and found.op != "local"):
            self.consulted.add(name)
        if isinstance(found, Misread):
            raise found
        is_unknown = not (name in self.declared or name in self.lines or name in WORDS or name == "table")
        if found is None and (cause := self.faulty.get(name) or (is_unknown and self.failed_use)):
            fault = Fault.following(name, place, cause)
            raise Misread(fault.message, place, fault.cause)
        return found or self.declared.get(name)

    def new_local(self, name: str) -> Term:
        """Text alone cannot capture, and a plain local lets an error point to its place there."""
        return local(name) if self.has_outer_locals else plain_local(name)

    @contextmanager
    def binding(self, names: Mapping[str, Term | Misread]) -> Iterator[None]:
        outer = self.local
        self.local = {**outer, **names}
        try:
            yield
        finally:
            self.local = outer

    def complaint(self, name: str, place: Place, called: bool) -> str:
        """Why a name has no meaning here, and the likeliest fix."""
        if name in self.lines:
            if self.lines[name] <= place.line:
                return f"{name} is used in its own declaration, and nothing can be recursive"
            return f"{name} is used before its declaration: move line {self.lines[name]} above this one"
        if name.startswith("__") or name in ("eval", "exec", "open", "system"):
            return f"syntax error: {shortened(name)} is code, and a claims file never runs any: write a formula"
        own = [*self.local, *self.declared]
        declare = f"declare it first, as in `let {name}(x) = ...`" if called else _DECLARE.format(name)
        missing = f"there is no {shortened(name)}"
        if called and not closest(name, own) and (advice := other_words.advice(name)):
            return f"{missing}: {advice}" + (f". Or {declare}" if len(name) == 1 else "")
        if name in foreign_syntax.NAMES and (called or name not in ("c", "C", "I", "V", "lambda")):
            return f"{missing}: {foreign_syntax.NAMES[name]}" + (f". Or {declare}" if len(name) == 1 else "")
        if twins := [each for each in (*own, *WORDS) if each.lower() == name.lower() and len(name) > 1]:
            return f"{missing}: did you mean {twins[0]}?"
        for cut in range(1, min(len(name), 20)):
            if name[:cut] in own and (name[cut:] in own or (called and name[cut:] in WORDS)):
                return f"{missing}: for a product, write {name[:cut]}*{name[cut:]}"
        if name.swapcase() in own:
            return f"{missing}: did you mean {name.swapcase()}? If not, {declare}"
        # A longer word that merely holds one of the language's, as lognormal does, is no slip.
        nearest = closest(name, (*own, *(word for word in WORDS if len(name) - len(word) < 3)))
        if called and not nearest:
            return f"{missing}: as a standard word it is unsupported. If it is yours, {declare}"
        if self.columns and not called and nearest not in own:
            return f"{missing}: the table's columns are {shortened(', '.join(self.columns), 200)}. Or {declare}"
        return f"{missing}: did you mean {nearest}?" if nearest else f"{missing}: {declare}"


_DECLARE = "declare it first, as in `parameter {0} in (0, 1)` or `let {0} = ...`, or put a label in quotes"


def closest(name: str, candidates: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name[:100], list(candidates), n=1, cutoff=0.7)), None)
