"""Every word of the language. words.pyi, which `python -m lpsym.api.reference` writes, has their types."""

from lpsym.api.calls import counterpart
from lpsym.statements.vocabulary import WORDS

__all__ = list(WORDS)
globals().update({name: counterpart(word) for name, word in WORDS.items()})
