"""The ways in which a question can fail to get an answer."""

from typing import Any


class LpsymError(Exception):
    """A message for the user, with where it arose once that is known."""

    def __init__(self, message: str, term: Any = None) -> None:
        super().__init__(message)
        self.message = message
        self.term = term
        self.point: dict[str, object] = {}

    def __str__(self) -> str:
        return self.message


class InvalidInput(LpsymError):
    """The statement is faulty, so it has no verdict."""


class Undefined(InvalidInput):
    """An expression has no value here. That is excused at an outcome of probability zero."""


class WrongKind(Undefined):
    """A tuple stands where a number is needed, or the like."""


class NoValueLeft(Undefined):
    """The conditions exclude every value of some parameters and constants."""


class PastLimit(InvalidInput):
    """A size is past one of the stated limits."""


class Undecided(LpsymError):
    """The statement may be sound, but the checker cannot settle it."""

    def __init__(self, message: str, term: Any = None) -> None:
        super().__init__(message, term)
        self.candidates: list[dict[Any, Any]] = []
        """Values of the variables at which the answer differs, for a search for a witness to try."""
        self.question: tuple[Any, Any] | None = None
        """The cell and the value whose sign was not found."""


class Endless(Undecided):
    """Infinitely many whole numbers would have to be listed."""


class Rejected(Undecided):
    """A certificate, or a hint in it, does not establish what it should."""


def require(condition: bool, complaint: str) -> None:
    """Reject the hint or certificate under test unless the condition holds."""
    if not condition:
        raise Rejected(complaint)
