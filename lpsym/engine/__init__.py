"""Finds verdicts. Its rules test each hint, and believe nothing that comes from a module named `search`."""
