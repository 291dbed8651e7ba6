"""Statements about every experiment, statistic and function."""
