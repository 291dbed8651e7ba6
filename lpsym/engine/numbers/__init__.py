"""Exact numbers, functions of the parameters, and the cells on which they are evaluated."""
