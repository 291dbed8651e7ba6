"""Two adaptive trials: dose finding by optimal intervals (Liu and Yuan 2015), and randomised play-the-winner."""

import math
import tempfile
from fractions import Fraction
from functools import cache
from pathlib import Path

from benchmarks.jobs import LPSYM, Job, certified, needs

TOXICITY = tuple(Fraction(n, 20) for n in (1, 3, 6, 9, 12))
DOSES = range(1, len(TOXICITY) + 1)
ESCALATE, DE_ESCALATE, TARGET = Fraction(236, 1000), Fraction(359, 1000), 3
BETTER, WORSE = Fraction(4, 5), Fraction(1, 5)


def by_storm(program, queries):
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "trial.pm").write_text(program)
        model = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(queries, model)
    chain = stormpy.build_model[stormpy.Rational](model, properties)
    found = [stormpy.model_checking(chain, each, only_initial_states=True).get_value(0) for each in properties]
    return lambda: [str(Fraction(str(value))) for value in found]


@needs(*LPSYM)
def doses_by_lpsym(cohorts):
    """A state is the dose, the patients at each dose, and the toxicities at each."""
    import lpsym as lp

    def cohort(s):
        return lp.binomial(3, lp.exact(TOXICITY).entry(s.entry(1)))

    def added(counts, dose, more):
        return tuple(counts.entry(j) + (dose == j) * more for j in DOSES)

    def update(s, y):
        dose, treated, toxic = s.entry(1), s.entry(2), s.entry(3)
        rate = (toxic.entry(dose) + y) / (treated.entry(dose) + 3)
        lower = lp.if_else(rate >= DE_ESCALATE, lp.max(dose - 1, 1), dose)
        moved = lp.if_else(rate <= ESCALATE, lp.min(dose + 1, len(DOSES)), lower)
        return moved, added(treated, dose, 3), added(toxic, dose, y)

    none = (0,) * len(DOSES)
    X = lp.process((1, none, none), cohort, update, lambda s: False, cohorts)
    found = certified(lp.P(lp.state(X).entry(1) == TARGET), lp.E(lp.sum(X)))
    return lambda: list(map(str, found.value))


@needs("icepool")
def doses_by_icepool(cohorts):
    """Weights are whole numbers, and each decision is worked out once."""
    import icepool

    cohort = {dose: 3 @ icepool.coin(int(20 * chance), 20) for dose, chance in zip(DOSES, TOXICITY, strict=True)}

    @cache
    def moved(dose, treated, toxic):
        rate = Fraction(toxic, treated)
        return min(dose + 1, len(DOSES)) if rate <= ESCALATE else max(dose - 1, 1) if rate >= DE_ESCALATE else dose

    def step(state):
        dose, treated, toxic = state
        treated = (*treated[: dose - 1], treated[dose - 1] + 3, *treated[dose:])
        after = {}
        for y, weight in cohort[dose].items():
            seen = (*toxic[: dose - 1], toxic[dose - 1] + y, *toxic[dose:])
            after[moved(dose, treated[dose - 1], seen[dose - 1]), treated, seen] = weight
        return icepool.Die(after)

    none = (0,) * len(DOSES)
    end = icepool.Die([(1, none, none)]).map(step, repeat=cohorts, star=False)
    toxicities = Fraction(sum(sum(state[2]) * weight for state, weight in end.items()), end.denominator())
    return [str(end.marginals[0].probability(TARGET)), str(toxicities)]


@needs("stormpy")
def doses_by_storm(cohorts):
    def command(dose, chance):
        def branch(y):
            seen, treated = f"1000*(t{dose} + {y})", f"(3*c{dose} + 3)"
            up, down = min(dose + 1, len(DOSES)), max(dose - 1, 1)
            lower = f"({seen} >= {1000 * DE_ESCALATE}*{treated} ? {down} : {dose})"
            moved = f"({seen} <= {1000 * ESCALATE}*{treated} ? {up} : {lower})"
            weight = math.comb(3, y) * chance**y * (1 - chance) ** (3 - y)
            return f"{weight}: (d' = {moved}) & (c{dose}' = c{dose} + 1) & (t{dose}' = t{dose} + {y})"

        return f"[treat] !done & d = {dose} -> {' + '.join(map(branch, range(4)))};"

    rewards = [f"[treat] d = {dose}: {3 * chance};" for dose, chance in zip(DOSES, TOXICITY, strict=True)]
    program = f"""dtmc
        formula done = {" + ".join(f"c{dose}" for dose in DOSES)} = {cohorts};
        module trial
            d: [1..{len(DOSES)}] init 1;
            {" ".join(f"c{dose}: [0..{cohorts}]; t{dose}: [0..{3 * cohorts}];" for dose in DOSES)}
            {" ".join(map(command, DOSES, TOXICITY))}
            [] done -> true;
        endmodule
        rewards "toxic" {" ".join(rewards)} endrewards"""
    return by_storm(program, f'P=? [F done & d = {TARGET}]; R{{"toxic"}}=? [F done]')


@needs(*LPSYM)
def winner_by_lpsym(patients):
    """A draw is the arm and the success. The urn gains a ball for arm 1 where the two are equal."""
    import lpsym as lp

    def patient(x):
        w = (1 + lp.sum(lp.each(lambda v: v.entry(1) == v.entry(2), x))) / (2 + lp.len(x))
        return {(1, 1): w * BETTER, (1, 0): w * (1 - BETTER), (0, 1): (1 - w) * WORSE, (0, 0): (1 - w) * (1 - WORSE)}

    X = lp.sequential(patient, lambda x: False, patients)
    found = certified(lp.E(lp.sum(lp.each(lambda v: v.entry(1), X))))
    return lambda: list(map(str, found.value))


@needs("icepool")
def winner_by_icepool(patients):
    """By linearity the state is only the number of balls for arm 1."""
    import icepool

    balls, treated = icepool.Die([1]), 0
    gains = int(5 * BETTER), int(5 * (1 - WORSE))
    for size in range(2, patients + 2):
        treated += balls.mean() / size
        balls = balls.map(lambda own, size=size: own + icepool.coin(own * gains[0] + (size - own) * gains[1], 5 * size))
    return [str(treated)]


@needs("stormpy")
def winner_by_storm(patients):
    program = f"""dtmc
        formula share = balls/(n + 2);
        formula gain = share*{BETTER} + (1 - share)*{1 - WORSE};
        module trial
            n: [0..{patients}]; balls: [1..{patients + 1}] init 1;
            [treat] n < {patients} -> gain: (n' = n + 1) & (balls' = balls + 1) + 1 - gain: (n' = n + 1);
            [] n = {patients} -> true;
        endmodule
        rewards "better" [treat] true: share; endrewards"""
    return by_storm(program, f'R{{"better"}}=? [F n = {patients}]')


JOBS = [
    Job(
        "dose finding, 10 cohorts",
        10,
        lambda: (10,),
        {"lpsym": doses_by_lpsym, "icepool": doses_by_icepool, "Storm": doses_by_storm},
    ),
    Job(
        "play-the-winner, 60 patients",
        10,
        lambda: (60,),
        {"lpsym": winner_by_lpsym, "icepool": winner_by_icepool, "Storm": winner_by_storm},
    ),
]
