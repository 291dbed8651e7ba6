"""The parameter space: its cases, and functions on it."""
