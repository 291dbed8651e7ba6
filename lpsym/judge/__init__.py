"""Takes statements through the provers and the checker."""
