"""One statement through the provers and the checker."""
