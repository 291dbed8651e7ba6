"""Check claims about statistical experiments exactly, with certificates.

The names here come from `lpsym.api`, which loads on first use, so that the kernel can be imported alone.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lpsym.api import *  # noqa: F403
else:
    from functools import cache as _cache

    @_cache
    def __getattr__(name):
        from importlib import import_module, util

        if name == "__all__" or not name.startswith("_"):
            if name.isidentifier() and util.find_spec(f"lpsym.{name}"):
                return import_module(f"lpsym.{name}")
            if name in (names := [*__dir__(), "__all__"]):
                return getattr(import_module("lpsym.api"), name)
            from lpsym.language.names import closest

            if advice := import_module("lpsym.language.other_words").advice(name):
                raise AttributeError(f"lpsym has no {name}. In the claims language: {advice}")
            if nearest := closest(name, names):
                raise AttributeError(f"lpsym has no {name}: did you mean {nearest}?")
        raise AttributeError(f"module 'lpsym' has no attribute {name!r}")

    def __dir__():
        from lpsym.api import NAMES

        return NAMES
