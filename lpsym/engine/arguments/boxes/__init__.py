"""The search through boxes of designs."""
