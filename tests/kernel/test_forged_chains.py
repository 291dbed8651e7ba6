"""Chains for sampling without a horizon that hold too little, and claims that no chain can make true."""

from kernel.forging import Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Contradicted, Rejected

MODEL = """
Wait ~ sequential(bernoulli(p), (s) -> sum(s) == 2)
Ruin ~ sequential(bernoulli(1/2), (s) -> abs(2*sum(s) - len(s)) == 2)
Run ~ sequential(bernoulli(1/2), (s) -> len(s) > 1 and s[len(s)] + s[len(s) - 1] == 2)
Urn ~ sequential((s) -> bernoulli(1/(2 + len(s))), (s) -> s[len(s)] == 1)
Trap ~ process(0, (s) -> bernoulli(if s == 0 then 1/2 else 0), (s, y) -> 1 + y, (s) -> s == 2)
Stuck ~ process(0, (s) -> bernoulli(q), (s, y) -> y, (s) -> s == 1)
"""
LENGTH, ONES, LEAD = [1, 1], [0, 1], [-1, 1]
FREE = [LENGTH, -1], [ONES, -1]


def chain(claim, *forms, drawn=("0", "1"), **more):
    return Attempt(claim, MODEL, draws={"drawn": list(drawn), "forms": list(forms), **more})


@successes(
    chain("E(len(Wait)) == 2/p", [LENGTH, -1], [ONES, 2]),
    chain("E(len(Ruin)^2) == 24", [LEAD, None], [LENGTH, -1]),
    chain("E(len(Run)) == 6", [LENGTH, 1], [ONES, -1], last=2),
    chain("P(stops(Trap)) == 1/2", *FREE),
    chain("P(stops((Trap, 1)) and state(Trap) == 2) == 1/2", *FREE),
    chain("P(Wait == (1, 0, 1)) == p^2*(1 - p)", [LENGTH, 3], [ONES, 2], compared=[["entries", "1", "0", "1"]]),
)
def test_a_chain_that_holds_enough(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Contradicted("the claim is false at an allowed value"): [
            chain("P(stops(Trap)) == 1", *FREE),
            chain("P(stops((Trap, 1))) == 1", *FREE),
            chain("(P(stops(Stuck)); q = 0) == 1", *FREE),
        ],
        Beyond("the sign of a function of q is not established"): [
            Attempt("P(stops(Stuck)) == 1", MODEL, draws={"drawn": ["0", "1"], "forms": list(FREE)}, cut={})
        ],
        Beyond("the sign of a function of form2+ is not established"): [
            chain("E(len(Wait)) == 2/p", [LENGTH, -1], [ONES, 0])
        ],
        Beyond("an expression reads a draw that the states of a chain do not hold"): [
            chain("E(len(Run)) == 6", [LENGTH, 1], [ONES, -1], last=1),
            chain("E(Wait[1]) == p", [LENGTH, -1], [ONES, 2], last=1),
        ],
        Beyond("a probability differs among the paths in one state of a chain"): [
            chain("P(stops(Urn)) == 1", [LENGTH, 3], [ONES, -1], last=1)
        ],
        Beyond("a draw has an outcome that the certificate does not list"): [
            chain("E(len(Wait)) == 2", [[1], 2], drawn=["1"])
        ],
        Beyond("without a horizon, the kernel takes the expectation only of a polynomial in the counts"): [
            chain("E(2^len(Wait)) > 0", [LENGTH, -1], [ONES, 2])
        ],
        Beyond("an expression reads more of the draws than the certificate keeps (path)"): [
            chain("E(len(Trap)) == 1/2", *FREE),
            chain("P(stops(Trap) and state(Trap, 5, (s, y) -> s) == 2) == 1/2", *FREE),
        ],
        Beyond("an expression may be undefined on some paths of a chain"): [
            chain("E(1/(sum(Wait) - 2)) > 0", [LENGTH, -1], [ONES, 2])
        ],
        Rejected("the forms do not give the counts"): [
            chain("E(len(Wait)) == 2", [ONES, 2], [[0, 2], -1]),
            chain("E(len(Wait)) == 2", [ONES, 2]),
            chain("E(len(Wait)) == 2", [ONES, 2], [LENGTH, -1], drawn=["1", "1"]),
        ],
        Rejected("a form with a limit can fall"): [chain("E(len(Ruin)) == 4", [LEAD, 1], [LENGTH, -1])],
        Rejected("a form needs whole numbers"): [chain("E(len(Ruin)) == 4", [LEAD, "1"], [LENGTH, -1])],
    }
)
def test_a_chain_that_does_not_do(attempt, error):
    attempt.assert_refused(error)
