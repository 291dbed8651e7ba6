"""Exact numbers, functions and signs. Trusted."""
