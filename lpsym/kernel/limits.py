"""The sizes past which lpsym refuses at once."""

from .errors import TooLarge

DIGITS = 1_000_000
DEGREE = 20_000
OUTCOMES = 2_000_000
DRAWS = 20_000
STATES = 20_000
FILE_BYTES = 64_000_000


def within(size: float, limit: int, what: str) -> None:
    """Refuse a size past its limit. `what` completes "more than 1,000 ..."."""
    if size > limit:
        raise TooLarge(f"too large: this needs more than {limit:,} {what}, which is the limit")
