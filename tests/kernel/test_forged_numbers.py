"""Wrong hints for signs, cuts, floors, points and suprema, and right ones of the same form."""

from kernel.forging import APPROACH, Attempt, refusals, successes

from lpsym.kernel.errors import Beyond, Rejected

C, X, Y = (["name", name] for name in "cxy")
DIPS = "c^2 - c + 1/5 > 0"
STAYS_UP = "c^2 - c + 1/3 > 0"
UP_TO_A_ZERO = "constant s in (0, sqrt(2))"


def cut_at(number):
    return Attempt("c > 0", cut={"at": number})


def divided_at(share, claim=DIPS):
    return Attempt(claim, cut={}, sign={"subdivision": ["c", share, None, None]})


def by_sign(claim, model="", **hint):
    return Attempt(claim, model, cut={}, sign=hint)


@refusals(
    {
        Rejected("a step has something else where a list belongs"): [by_sign(DIPS, sum="1")],
        Rejected("a step has 1 entries where 2 are needed"): [by_sign(DIPS, sum=[[["1"]]])],
        Rejected("a step has something else where an object belongs"): [Attempt("sup(q) == 1", supremum={"at": "1"})],
        Rejected("a step has something else where a whole number from 0 to 20000 belongs"): [
            by_sign(DIPS, sum=[[[C, exponent]]]) for exponent in (-1, 20_001, "2", True, 0.5)
        ],
        Rejected("a step has something else where a numeral belongs"): [cut_at(["zero", ["-1", "0", "4"], 0, "1"])],
        Rejected("a step has something else where a number belongs"): [cut_at(0.5), cut_at(["name", "d"]), cut_at(C)],
        Rejected("a number in a step is undefined: a divisor is zero"): [cut_at(["/", "1", "0"])],
        Rejected("the polynomial of a zero needs whole coefficients"): [cut_at(["zero", ["-1", "1/2", "4"], "0", "1"])],
        Rejected("the polynomial does not change sign over the interval"): [
            cut_at(["zero", ["-1", "0", "2"], "1", "0"]),
            cut_at(["zero", ["-1", "0", "2"], "0", "1/2"]),
        ],
        Rejected("the interval may hold more than one zero"): [cut_at(["zero", ["-3", "22", "-48", "32"], "0", "1"])],
        Beyond("the certificate lacks a step by the rule 'floor'"): ["floor(x) <= x"],
    }
)
def test_a_hint_of_the_wrong_form(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Rejected("a subdivision is not inside its interval"): map(divided_at, ("0", "1", "-1", "3/2")),
        Rejected("a subdivision is malformed"): [
            by_sign(DIPS, subdivision=["c", "1/2", None]),
            by_sign(DIPS, subdivision=["d", "1/2", None, None]),
        ],
        Beyond("the sign of a function of c is not established"): [
            divided_at("1/2"),
            divided_at("1/2", "(2*c - 1)^2 > 0"),
            by_sign("(2*c - 1)^2 > 0", sum=[[[["+", ["*", "2", C], "-1"], 2]]]),
            by_sign("c^2 + c > 1", monotone=True),
            by_sign(STAYS_UP),
        ],
        Beyond("the sign of a number is not established"): [Attempt("exp(10^-30) > 1", sign={"bits": 70})],
        Rejected("the products do not add up to the polynomial"): [by_sign(DIPS, sum=[[[["+", C, "-1/2"], 2]]])],
        Rejected("the multiplier may be zero"): [by_sign(DIPS, multiplier="0", sum=[])],
        Rejected("a factor has a symbol that the polynomial does not involve"): [by_sign(DIPS, sum=[[[X, 2]]])],
        Rejected("only a function of a variable can be monotone"): [
            Attempt("exp(10^-30) > 1", sign={"monotone": True})
        ],
        Rejected("a monotone function must be a polynomial in its variable"): [
            by_sign("exp(c) > 1 + 2*c", monotone=True)
        ],
        Rejected("the derivative may change its sign"): [by_sign(DIPS, monotone=True)],
        Rejected("zeros are counted only for a polynomial in one variable with fixed ends"): [
            Attempt("exp(10^-30) > 1", sign={"descartes": None}),
            by_sign("c > u", descartes=None),
            by_sign("s^2 - s + 1/5 > 0", "constant s in (0, c)", descartes=None),
        ],
        Rejected("zeros are not counted on the whole line"): [by_sign("x^2 > 1", descartes=None)],
        Rejected("the polynomial may have a zero inside the interval"): [
            by_sign(DIPS, descartes=None),
            by_sign("(2*c - 1)^2 > 0", descartes=["c", "1/2", None, None]),
            by_sign("c*(4*c - 1) > 0", descartes=None),
            by_sign("(2 - s^2)*(4*s - 1) > 0", UP_TO_A_ZERO, descartes=None),
        ],
    }
)
def test_a_wrong_sign(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Rejected("a cut is below its interval"): [cut_at("-1"), cut_at("0"), Attempt("u >= 0", cut={"at": "-1"})],
        Rejected("a cut is above its interval"): [cut_at("2"), cut_at("1"), Attempt("u >= 0", cut={"at": "2"})],
        Rejected("this is not the floor of the number"): [
            Attempt(f"floor(pi) == {whole}", floor={"is": whole}) for whole in ("2", "4", "5/2")
        ],
        Rejected("a point must set exactly the unknowns"): [
            Attempt("sup(q) == 1", supremum={"at": point}) for point in ({}, {"q": "1", "p": "1/2"})
        ],
        Rejected("a point has q outside its domain"): [
            Attempt("sup(q) == 2", supremum={"at": {"q": value}}) for value in ("2", ["label", "two"])
        ],
        Rejected("a point has t outside its domain"): [Attempt("sup(t) == 2", supremum={"at": {"t": "2"}})],
        Rejected("a point does not meet the conditions"): [
            Attempt("sup(q | q < 1/2) == 1", supremum={"at": {"q": "1"}})
        ],
        Rejected("the quantity exceeds its value at the place of the supremum"): [
            Attempt("sup(q) == 1/2", supremum={"at": {"q": "1/2"}}),
            Attempt("sup(p) == 0", supremum={"at": {"p": APPROACH}}),
            Attempt("sup(-1/p) == -oo", supremum={"at": {"p": APPROACH}}),
            Attempt("inf(t) == 1", supremum={"at": {"t": "1"}}),
        ],
        Beyond("the kernel takes limits only of rational functions"): [
            Attempt("inf(exp(-1/p)) == 0", supremum={"at": {"p": APPROACH}})
        ],
        Rejected("the condition does not hold at the point"): [
            Attempt("not dominates(T, 1 - T, wrong)", point={"at": {"t": "0"}})
        ],
        Rejected("a condition holds on some case, but the certificate gives no point of it"): [
            Attempt("dominates(0, T, wrong)", point={})
        ],
    }
)
def test_a_wrong_place(attempt, error):
    attempt.assert_refused(error)


@successes(
    divided_at("1/2", STAYS_UP),
    by_sign(STAYS_UP, sum=[[[["+", C, "-1/2"], 2]], [["1/12", 1]]]),
    by_sign(STAYS_UP, multiplier="-4", sum=[[["-1", 1], [["+", ["*", "2", C], "-1"], 2]], [["-1/3", 1]]]),
    by_sign("x^2 + y^2 >= 2*x*y", sum=[[[["+", X, ["*", "-1", Y]], 2]]]),
    by_sign("s^2 < 2", UP_TO_A_ZERO, monotone=True),
    by_sign("s^2 < 2", UP_TO_A_ZERO, descartes=None),
    by_sign(STAYS_UP, descartes=["c", "1/2", None, None]),
    Attempt("exp(10^-30) > 1", sign={"bits": 200}),
    Attempt("floor(pi) == 3", floor={"is": "3"}),
    cut_at(["zero", ["-1", "0", "2"], "0", "1"]),
    cut_at(["/", ["log", "2"], ["pi", "0"]]),
    Attempt("u >= 0", cut={"at": "0"}),
    Attempt("u >= 0", cut={"at": "1"}),
    Attempt("sup(q) == 1", supremum={"at": {"q": "1"}}),
    Attempt("inf(p) == 0", supremum={"at": {"p": APPROACH}}),
    Attempt("sup(1/p) == oo", supremum={"at": {"p": APPROACH}}),
    Attempt("not dominates(0, T, wrong)", point={"at": {"t": "1"}}),
)
def test_a_right_hint(attempt):
    attempt.assert_accepted()
