"""Samples and processes of any length."""
