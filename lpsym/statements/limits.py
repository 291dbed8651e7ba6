"""The sizes past which lpsym refuses at once. Most are the kernel's own."""

from lpsym.kernel.limits import DEGREE, DIGITS, DRAWS, FILE_BYTES, OUTCOMES
from lpsym.statements.errors import PastLimit

__all__ = ["DEGREE", "DIGITS", "DRAWS", "FILE_BYTES", "NESTING", "OUTCOMES", "POLYNOMIAL_BYTES", "within"]

NESTING = 150
POLYNOMIAL_BYTES = 400_000_000


def within(size: float, limit: int, what: str) -> None:
    """Refuse a size past its limit. `what` completes "more than 1,000 ..."."""
    if size > limit:
        raise PastLimit(f"too large: this needs more than {limit:,} {what}, which is the limit")
