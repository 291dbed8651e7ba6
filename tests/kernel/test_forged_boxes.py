"""Wrong trees of boxes, and wrong optima."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Contradicted, Rejected

MODEL = """
constant m in {1..oo}
constant k in {0..m}
constant j in {0..9}
constant size in {5..oo}
constant half in {0..m/2}
constant odd in {0..(if 1/(j - 5) > 0 then 1 else 2)}
S ~ binomial(m, 1/2)
R ~ binomial(m, 1/2)
V ~ binomial(size, 1/2)
Less ~ binomial(m - 3, 1/2)
Part ~ binomial(m/2, 1/2)
Child ~ binomial(S, 1/2)
Second ~ binomial(if S > 0 then m else 0, 1/2)
Either ~ binomial(if S > 0 then m else 1, 1/2)
Wait ~ geometric(1/m)
Late ~ negative_binomial(m, 1/2)
Halved ~ binomial(m*(S > 0)/(1 + (S > 0)), 1/2)
Heir ~ binomial(Coin, 1/2)
"""
LIKELY = "P(S >= 1) >= .9"
"""From m = 4 on."""
UNDEFINED = Beyond("a quantity may be undefined on a box")


def tree(claim, *nodes, **point):
    at = {name: str(value) for name, value in (point or {"m": 6}).items()}
    return Attempt(claim, MODEL, boxes={"at": at, "boxes": list(nodes)})


def optimum(claim, at, *nodes):
    return Attempt(claim, MODEL, optimum={"at": at} | ({"boxes": list(nodes)} if nodes else {}))


@successes(
    tree(f"m >= 4 where {LIKELY}", [0, 3], 1, 0),
    tree(f"{LIKELY} where m >= 4", [0, 3], 1, [0, 4], None, 0),
    tree("P(S >= 1) >= 1/2", [0, 1], None, 0),
    tree("(P(V >= 1; size = m) >= .9) where m >= 5", [0, 4], 1, 0),
    tree("cdf(binomial(m, 1/2), 0) <= 1/2", [0, 1], None, 0),
    tree("m >= 1 and all(x > 0 for x in {1, 2})", 0),
    optimum(f"argmin(m, m | {LIKELY}) == 4", {"m": "4"}, [0, 3], 1, [0, 4], None, 0),
    optimum("argmax(j*(8 - j), j) == 4", {"j": "4"}),
)
def test_a_sound_argument_is_accepted(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Rejected("a box is not ruled out"): [
            tree(f"m >= 5 where {LIKELY}", [0, 4], 1, 0),
            tree(f"m >= 5 where {LIKELY}", [0, 3], 1, 0),
            tree("P(S >= 1) > 1/2", 0),
            tree("P(S >= 1) < 1", 0),
            tree("P(S == 2) <= 1/3", 0),
            tree("P(S + Second >= 2) > 1/4", 0),
            tree("cdf(S, 0) < 1/2", 0),
            tree("P(S >= 1 and S + R <= 1) < 1/4", 0),
            tree("m*(j - 1) >= -100", 0, m=1, j=1),
            tree("m >= 2 where m > 0", 1),
            optimum(f"argmin(m, m | {LIKELY}) == 5", {"m": "5"}, [0, 4], 1, [0, 5], None, 0),
        ],
        Rejected("a tree leaves out a box"): [tree("m <= 3", [0, 3], 0, m=1), tree("m <= 3", m=1)],
        Rejected("a tree goes on past its last box"): [tree("m >= 1", 0, 0)],
        Rejected("a cut is outside its box"): [tree("m >= 1", [0, 0], 0, 0), tree("j >= 0", [0, 9], 0, 0, j=1)],
        Rejected("a box that is not ruled out is more than a point"): [tree("m <= 6", None)],
        Rejected("a step has something else where a whole number from 0 to 0 belongs"): [
            tree("m >= 1", 1),
            tree("m >= 1", [1, 3], 0, 0),
            tree("P(S >= 1) <= 1", [0, True], 0, 0),
        ],
        Rejected("a point does not meet the conditions"): [
            tree("m >= 1 where m < 0", 0),
            optimum(f"argmin(m, m | {LIKELY}) == 3", {"m": "3"}, [0, 3], 1, 0),
        ],
        Contradicted("the claim is false at an allowed value"): [tree("P(S >= 1) > 1/2", [0, 1], None, 0)],
        Rejected("another point is as good"): [
            optimum("argmax(j*(9 - j), j) == 4", {"j": "4"}),
            optimum("argmin(j, j) == 1", {"j": "1"}, [0, 0], None, [0, 1], None, 0),
        ],
        UNDEFINED: [
            tree("P(Less >= 0) >= 0", 0),
            tree("P(V >= 0; size = m) >= 0", 0),
            tree("P(Part >= 0) >= 0", 0),
            tree("P(Child >= 0) >= 0", 0),
            tree("P(Either >= 0) >= 0", 0),
            tree("cdf(Child, 0) >= 0", 0),
            tree("P(cdf(S, S) > 0) >= 0", 0),
            tree("P(Wait >= 0) >= 0", 0),
            tree("P(S*S > 3) >= 0", 0),
            tree("P(S > R) >= 0", 0),
            tree("E(S) >= 0", 0),
            tree("0*(1/(m - 3)) == 0", 0),
            tree("P(S >= 0 | S > 1) >= 0", 0),
            tree("P(1/(2 - (S > 0)) > 3/4) <= 1/2", 0, m=1),
            tree("P(Halved >= 0) >= 0", 0),
            tree("E((S > 0)/m) >= 0", 0),
            tree("m/size >= 0", 0, m=1, size=5),
            tree("P(S*m > 0) >= 0", 0),
            tree("P(S + 2*R > 3) >= 0", 0),
            tree("P(Late >= 0) >= 0", 0),
            tree("P(S > 0 and R > 0) >= 0", 0),
            tree(f"P({' and '.join(f'S > {level}' for level in range(9))}) >= 0", 0),
            tree("m >= 1 or (m - 1, 0)[1]", 0),
            optimum("E(argmin(m, m | cdf(Heir, Coin + m - 3) >= .9)) == 3", {"m": "4"}, [0, 3], 1, [0, 4], None, 0),
        ],
        Beyond("a box needs ranges of whole numbers"): [tree("c < 1", 0, c="1/2")],
        Beyond("the ends of a range are not plainly whole"): [tree("half >= 0", 0, m=2, half=0)],
        Beyond("the end of a range may be undefined"): [tree("odd >= 0", 0, j=0, odd=0)],
    }
)
def test_a_wrong_argument_is_refused(attempt, error):
    attempt.assert_refused(error)
