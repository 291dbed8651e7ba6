"""A two-sided z test after every trial from the tenth: its chance of stopping, expected length and bias."""

import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

from benchmarks.jobs import LPSYM, Job, certified, needs
from benchmarks.polynomials import PROBE, at_probe, times_failure

AT = Fraction(3, 5)


def stops(length, successes):
    return length >= 10 and (2 * successes - length) ** 2 >= 4 * length


def characteristics(horizon, **settings):
    import lpsym as lp

    p = lp.parameter("p", "(0, 1)")
    rule = lp.function(lambda x: stops(lp.len(x), lp.sum(x)))
    X = lp.sequential(lp.bernoulli(p), rule, horizon)
    return certified(lp.P(rule(X), **settings), lp.E(lp.len(X), **settings), lp.E(lp.mean(X) - p, **settings))


@needs(*LPSYM)
def numbers_by_lpsym(horizon):
    found = characteristics(horizon, p=AT)
    return lambda: list(map(str, found.value))


@needs(*LPSYM)
def polynomials_by_lpsym(horizon):
    found = characteristics(horizon)
    return lambda: list(map(str, at_probe(found)))


@needs("icepool")
def numbers_by_icepool(horizon):
    """Only the paths that are still running go through each step."""
    import icepool

    coin, running, mass = icepool.Die({1: 3, 0: 2}), icepool.Die([0]), Fraction(1, 5**horizon)
    stopped = length = mean = 0
    for n in range(1, horizon + 1):
        kept = {}
        for successes, weight in (running + coin).items():
            if n < horizon and not stops(n, successes):
                kept[successes] = weight
                continue
            weight *= 5 ** (horizon - n)
            stopped, length = stopped + weight * stops(n, successes), length + weight * n
            mean += Fraction(weight * successes, n)
        running = icepool.Die(kept)
    return [str(stopped * mass), str(length * mass), str(mean * mass - AT)]


@needs("sympy")
def polynomials_by_poly(horizon):
    """Paths are counted in integers, and the lengths are put together by Horner's rule in 1 - p."""
    from sympy import QQ, Poly, Rational, Symbol
    from sympy.polys.densearith import dup_add
    from sympy.polys.densebasic import dup_from_dict

    p = Symbol("p")
    running, ends = Counter({0: 1}), [[] for _ in range(horizon + 1)]
    for n in range(1, horizon + 1):
        running += Counter({successes + 1: paths for successes, paths in running.items()})
        for successes in [s for s in running if n == horizon or stops(n, s)]:
            ends[n - successes].append((n, successes, running.pop(successes)))
    found = []
    for value in (stops, lambda n, _: n, lambda n, s: QQ(s, n)):
        result = []
        for row in reversed(ends):
            terms = {(s,): QQ(1) * paths * (value(n, s) + 0) for n, s, paths in row}
            result = dup_add(times_failure(result, QQ), dup_from_dict(terms, QQ), QQ)
        found.append(Poly(result, p, domain=QQ))
    found[2] -= Poly(p, p)
    return lambda: [str(each.eval(Rational(PROBE))) for each in found]


def by_storm(horizon, chance):
    import stormpy

    program = f"""dtmc
        const double p{f" = {chance}" if chance else ""};
        formula crossed = n >= 10 & (2*s - n)*(2*s - n) >= 4*n;
        formula over = crossed | n = {horizon};
        module trial
            n: [0..{horizon}]; s: [0..{horizon}]; done: bool;
            [draw] !over -> p: (n' = n + 1) & (s' = s + 1) + 1 - p: (n' = n + 1);
            [stop] over & !done -> (done' = true);
            [] done -> true;
        endmodule
        rewards "length" [draw] true: 1; endrewards
        rewards "mean" [stop] true: s/n; endrewards"""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "trial.pm").write_text(program)
        model = stormpy.parse_prism_program(str(path))
    queries = stormpy.parse_properties('P=? [F crossed]; R{"length"}=? [F done]; R{"mean"}=? [F done]', model)
    chain = stormpy.build_model[stormpy.Rational if chance else stormpy.RationalFunction](model, queries)
    return [stormpy.model_checking(chain, query, only_initial_states=True).get_value(0) for query in queries]


@needs("stormpy")
def numbers_by_storm(horizon):
    stopped, length, mean = (Fraction(str(value)) for value in by_storm(horizon, AT))
    return [str(stopped), str(length), str(mean - AT)]


@needs("stormpy")
def polynomials_by_storm(horizon):
    found = by_storm(horizon, None)

    def probed():
        import stormpy

        point = dict.fromkeys(found[0].gather_variables(), stormpy.RationalFunctionCoefficient(str(PROBE)))
        stopped, length, mean = (Fraction(str(each.evaluate(point))) for each in found)
        return [str(stopped), str(length), str(mean - PROBE)]

    return probed


JOBS = [
    Job(
        "sequential design at one p, horizon 2000",
        10,
        lambda: (2000,),
        {"lpsym": numbers_by_lpsym, "icepool": numbers_by_icepool, "Storm": numbers_by_storm},
    ),
    Job(
        "sequential design as polynomials, horizon 500",
        10,
        lambda: (500,),
        {"lpsym": polynomials_by_lpsym, "SymPy `Poly`": polynomials_by_poly, "Storm": polynomials_by_storm},
    ),
]
