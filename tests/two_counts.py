"""Random expressions in two counts, with the sums, thresholds and ties that exact tests have."""

TWO_COUNTS = """
parameter p in (0, 1)
A ~ binomial(4, p)
B ~ binomial(3, p)
let ways(k, m) = choose(4, k)*choose(3, m - k)
let tail(a, b) = sum(ways(k, a + b) for k in {a..4})/choose(7, a + b)
"""
_RELATIONS = ["<", "<=", "==", "!=", ">=", ">"]
_FORMS = {
    "n": [
        "{n} + {n}", "{n} - {n}", "{n}*{n}", "{n}/{n}", "{n}^2", "abs({n})", "min({n}, {n})", "max({n}, {n})",
        "if {c} then {n} else {n}", "{n}*{c}", "ways({k}, {k} + {k})", "tail(A, B)", "{s}", "{s}", "{s}",
    ],
    "c": ["{n} {r} {n}", "{n} {r} {n}", "{n} {r} {n}", "{c} and {c}", "{c} or {c}", "not {c}", "{n} in [{n}, {n})"],
}  # fmt: skip
_SUMS = [
    "sum({b} for {j} in {{{k}..{k} + 1}})", "sum({b} for {j} in {{0..4}} if {b} {r} {n})",
    "sum({b} for {j} in {{{k}..3}} if {n} {r} {b} and {j} != {k})",
    "sum(if {j} < {k} then {b} else if {j} == {k} then 1/2 else 0 for {j} in {{0..3}})",
    "sum({b}*({b} {r} {k}) for {j} in {{0..3}})",
    "sum(ways({j}, A + B) for {j} in {{0..4}} if ways({j}, A + B) {r} ways(A, A + B))",
]  # fmt: skip
_PROBABILITIES = [
    "cdf(A, {k})",
    "cdf(hypergeometric(7, 4, A + B), {k})",
    "beyond({k})",
    "given({k}, A + B)",
    "sqrt({k})",
]
PROBABILITIES = """
let beyond(k) = P(A >= k)
let given(k, m) = P(A <= k | A + B == m)
"""


def on_two_counts(chance, kind, depth, names=("A", "B"), *, has_probabilities=True):
    """A number (n) or a condition (c)."""
    index = f"j{len(names)}"

    def part(key, own=names):
        return on_two_counts(chance, key, depth - 1, own, has_probabilities=has_probabilities)

    class Parts(dict):
        def __missing__(self, key):
            if key in "nc":
                return part(key)
            if key == "s":
                return chance.choice(_SUMS + _PROBABILITIES * has_probabilities).format_map(self)
            if key == "b":
                return f"({index} + {part('n', (*names, index, index))})"
            return chance.choice({"r": _RELATIONS, "k": [*names, *names, "1", "2"], "j": [index]}[key])

    if depth <= 0:
        return ("{k}" if kind == "n" else "({k} {r} {k})").format_map(Parts())
    return f"({chance.choice(_FORMS[kind]).format_map(Parts())})"
