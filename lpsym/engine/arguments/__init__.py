"""Finds the steps that the kernel needs. Nothing here is trusted: the kernel checks each hint as it is offered."""
