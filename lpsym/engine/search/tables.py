"""Small tables of probabilities, from a few choices: for the search for counterexamples, and for the sandbox."""

import math
from collections.abc import Sequence
from fractions import Fraction

from lpsym.engine.search.choices import Choices

Table = list[list[Fraction]]


def stochastic_table(choices: Choices, height: int, width: int, max_denominator: int, zeros: bool = True) -> Table:
    """Rows that sum to 1, with no column of zeros. The canonical form has falling columns, in lowest terms."""
    denominator = choices.size(_least_denominator(height, width, zeros), max_denominator)
    rows: list[list[int]] = []
    for rows_left in reversed(range(height)):
        empty = [column for column in range(width) if not any(row[column] for row in rows)]
        urgent = empty[: max(len(empty) - rows_left * denominator, 0)]
        rows.append(choices.shares(denominator, [int(not zeros or column in urgent) for column in range(width)]))
        columns = list(zip(*rows, strict=True))
        choices.canonical(columns == sorted(columns, reverse=True))
    choices.canonical(math.gcd(*(cell for row in rows for cell in row)) == 1)
    return [[Fraction(cell, denominator) for cell in row] for row in rows]


def _least_denominator(height: int, width: int, zeros: bool) -> int:
    return math.ceil(width / height) if zeros else width


def draw_weights(choices: Choices, count: int, max_denominator: int, *, zeros: bool) -> list[Fraction]:
    least = 1 if zeros else count
    denominator = choices.size(least, max(max_denominator, least))
    shares = choices.shares(denominator, [int(not zeros)] * count)
    choices.canonical(math.gcd(*shares) == 1)
    return [Fraction(share, denominator) for share in shares]


def draw_fractions(choices: Choices, count: int, max_denominator: int, low: int = 0, high: int = 1) -> list[Fraction]:
    denominator = choices.size(1, max_denominator)
    numerators = [choices.number(low * denominator, high * denominator) for _ in range(count)]
    choices.canonical(math.gcd(denominator, *numerators) == 1)
    return [Fraction(numerator, denominator) for numerator in numerators]


def draw_partition(choices: Choices, size: int) -> list[int]:
    """The number of each member's block, in the order met."""
    blocks: list[int] = []
    for _ in range(size):
        blocks.append(choices.number(1, max(blocks, default=0) + 1))
    return blocks


def planted_table(
    choices: Choices, kind: str, height: int, width: int, max_denominator: int, zeros: bool
) -> tuple[Table, list[int]]:
    """A cell is its block's probability times its share of the block. One of the two is free of the parameter."""
    blocks = draw_partition(choices, width)
    choices.canonical(blocks == sorted(blocks))

    def part(size: int, is_free: bool) -> Table:
        if is_free:
            return [draw_weights(choices, size, max_denominator, zeros=False)] * height
        return stochastic_table(choices, height, size, max_denominator, zeros)

    between = part(max(blocks), kind == "ancillary")
    within = {block: part(blocks.count(block), kind == "sufficient") for block in range(1, max(blocks) + 1)}
    return [
        [between[row][block - 1] * within[block][row][blocks[:n].count(block)] for n, block in enumerate(blocks)]
        for row in range(height)
    ], blocks


def table_with_multiple(
    choices: Choices, likelihood: Sequence[Fraction], max_outcomes: int, max_denominator: int
) -> Table:
    """Its first column is a positive multiple of this likelihood."""
    # The greatest probability of that outcome is below 1, so that the others are possible.
    peak, _ = draw_weights(choices, 2, max_denominator, zeros=False)
    shared = [peak * chance / max(likelihood) for chance in likelihood]
    width = choices.size(1, min(max_outcomes - 1, len(shared) * max_denominator))
    others = stochastic_table(choices, len(shared), width, max_denominator)
    return [[own, *((1 - own) * cell for cell in row)] for own, row in zip(shared, others, strict=True)]
