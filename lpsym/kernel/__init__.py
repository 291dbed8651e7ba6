"""The proof kernel: what a statement means, and the rules that check a certificate's argument.

It uses python-flint and the standard library, and nothing else of lpsym. docs/format.md specifies what it reads,
and docs/architecture.md gives an order in which to read it.
"""
