"""The values of terms that involve no chance: numbers, conditions, tuples and sets."""
