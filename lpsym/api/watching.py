"""What a symbol cannot notice: code that looks at it without asking it anything.

A pattern, a test of type or identity, and a caught exception each give one answer for a symbol and perhaps another
for its values. So each Python function that gets a symbol is read as it is called, in whatever module it is.
"""

import dis
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

from lpsym.api import branching
from lpsym.api.expressions import Expr

TYPE_TESTS = ("isinstance", "type", "hasattr", "getattr", "callable", "id")
GUARDED = "__lpsym_guarded__"
"""Marks a namespace in which the type tests refuse a symbol, and so can be left to test other things."""
_INSTRUCTIONS = {
    **dict.fromkeys(("MATCH_SEQUENCE", "MATCH_MAPPING", "MATCH_CLASS"), "matches a pattern"),
    "PUSH_EXC_INFO": "may catch an exception",
}
# Their operators test a type only to leave the operation to the symbol.
_NUMBERS = ("fractions", "sympy")
_CALLERS = ("lpsym.api.tracing", "lpsym.api.functions")


@contextmanager
def watched() -> Iterator[None]:
    """Inside one run of `branching.explore`."""
    before = sys.gettrace()
    sys.settrace(_on_call)
    try:
        yield
    finally:
        sys.settrace(before)


def _on_call(frame: FrameType, *_: object) -> None:
    if _package(frame) == "lpsym":
        return
    obstacle = _obstacle(frame.f_code, GUARDED in frame.f_globals)
    if obstacle and _is_on_behalf_of_the_function(frame) and any(map(_holds_symbol, frame.f_locals.values())):
        branching.object_to(f"{frame.f_code.co_name} {obstacle}")


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_on_behalf_of_the_function(frame: FrameType) -> bool:
    """And not of lpsym's own words, or of a number's operator."""
    while _package(frame) not in ("lpsym", *_NUMBERS) and frame.f_back:
        frame = frame.f_back
    return frame.f_globals.get("__name__") in _CALLERS and frame.f_code.co_name in ("on_a_branch", "__call__")


def _holds_symbol(value: Any) -> bool:
    parts = value.values() if type(value) is dict else value if type(value) in (tuple, list) else [value]
    return any(issubclass(type(part), Expr) for part in parts)


@lru_cache(maxsize=1024)
def _obstacle(code: CodeType, is_guarded: bool) -> str | None:
    for before, instruction in pairwise(dis.get_instructions(code)):
        name = instruction.argval
        if instruction.opname in _INSTRUCTIONS:
            return _INSTRUCTIONS[instruction.opname]
        if instruction.opname == "IS_OP" and before.opname.startswith("LOAD_CONST") and before.argval is not None:
            return f"compares with {before.argval} by identity"
        if instruction.opname == "LOAD_ATTR" and name == "__class__":
            return "tests a type"
        if instruction.opname == "LOAD_GLOBAL" and name in TYPE_TESTS and not is_guarded:
            return "tests a type"
    return None
