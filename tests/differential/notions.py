"""The notions by their definitions. An experiment takes each possible outcome to its likelihood, a tuple."""

import itertools
import operator
from collections import Counter
from fractions import Fraction

from differential.exact import least, rank, solution, spans
from differential.naive import Unknown, defined

MOST_OUTCOMES = 7


def total(likelihoods):
    return tuple(map(sum, zip(*likelihoods, strict=True)))


def scaled(likelihood, factor):
    return tuple(factor * p for p in likelihood)


def image(experiment, function):
    groups = {}
    for outcome, likelihood in experiment.items():
        groups.setdefault(function(outcome), []).append(likelihood)
    return {value: total(group) for value, group in groups.items()}


def margin(joint, i):
    return image(joint, lambda outcome: outcome[i])


def shape(likelihood):
    size = sum(map(abs, likelihood))
    return scaled(likelihood, 1 / Fraction(size or 1))


def statistic(joint):
    """From the experiment (T, X), the function that takes X to T."""
    function = {x: t for t, x in joint}
    defined(len(function) == len(joint))
    return function


def _small(*experiments):
    if any(len(each) > MOST_OUTCOMES for each in experiments):
        raise Unknown


def _free(likelihood):
    return len(set(likelihood)) == 1


def ancillary(experiment):
    return all(map(_free, experiment.values()))


def complete(experiment):
    return rank(experiment.values()) == len(experiment)


def sufficient(joint):
    return len({(t, shape(f)) for (t, _), f in joint.items()}) == len(set(statistic(joint).values()))


def minimal_sufficient(joint):
    return sufficient(joint) and len(set(map(shape, joint.values()))) == len(margin(joint, 0))


def maximal_ancillary(joint):
    _small(joint)
    blocks = [[f for (a, _), f in joint.items() if a == value] for value in set(statistic(joint).values())]
    parts = (part for block in blocks for n in range(1, len(block)) for part in itertools.combinations(block, n))
    return ancillary(margin(joint, 0)) and not any(_free(total(part)) for part in parts)


def independent(joint):
    pairs = itertools.product(margin(joint, 0).items(), margin(joint, 1).items())
    return all(
        joint.get((a, b), scaled(f, 0)) == tuple(p * q for p, q in zip(f, g, strict=True)) for (a, f), (b, g) in pairs
    )


def likelihood_consistent(first, second):
    statistic(first), statistic(second)
    return all(a == b for (a, _), f in first.items() for (b, _), g in second.items() if shape(f) == shape(g))


def equivalent_censoring(joint):
    """Of the experiment (Y1, Y2, X, event)."""
    return all((a[0] == b[0]) == (a[1] == b[1]) for a in joint if a[3] for b in joint)


def noninformative_censoring(seen, joint):
    """Of the experiment (Y, X, L)."""
    pairs = {(x, time) for y, x, time in joint if y == seen}
    if not pairs:
        raise Unknown
    product = len(pairs) == len({x for x, _ in pairs}) * len({time for _, time in pairs})
    return product and ancillary(margin(joint, 2)) and independent(image(joint, lambda each: each[1:]))


def classes(experiment):
    return {x: shape(f) for x, f in experiment.items()}


def best_unbiased(values, experiment):
    """The UMVUE. It has the least sum of the variances, so it is a combination of the rows over their sum."""
    defined(estimable(values, experiment))
    rows, sums = list(zip(*experiment.values(), strict=True)), list(map(sum, experiment.values()))
    basis = [[Fraction(p) / s for p, s in zip(row, sums, strict=True)] for row in rows]
    means = [[sum(map(operator.mul, row, each)) for each in basis] for row in rows]
    rule = dict(zip(experiment, total(map(scaled, basis, solution(means, values))), strict=True))
    defined(umvue({(rule[x], x): f for x, f in experiment.items()}))
    return rule


def estimable(values, experiment):
    return spans(list(experiment.values()), values)


def umvue(joint):
    """d is uncorrelated with each estimator of zero: d times a row of the table is in the span of the rows."""
    values = statistic(joint).values()
    rows = list(zip(*joint.values(), strict=True))
    return spans(rows, *([d * p for d, p in zip(values, row, strict=True)] for row in rows))


def _kernel(outcomes, choices, extra):
    """The constraints that each outcome's chances of the choices sum to 1."""
    return [[*(i // choices == x for i in range(outcomes * choices)), *[0] * extra, 1] for x in range(outcomes)]


def _risks(experiment, losses):
    _small(experiment)
    return [[f[i] * cost for f in experiment.values() for cost in row] for i, row in enumerate(losses)]


def minimax_risk(experiment, losses):
    rows = _risks(experiment, losses)
    rules = _kernel(len(experiment), len(losses[0]), 2)
    return least([0] * len(rows[0]) + [1, -1], rules, [[*row, -1, 1, 0] for row in rows])


def admissible(risk, experiment, losses):
    rows = _risks(experiment, losses)
    no_worse = [[*row, bound] for row, bound in zip(rows, risk, strict=True)]
    return least(total(rows), _kernel(len(experiment), len(losses[0]), 0), no_worse) == sum(risk)


def most_powerful(power, experiment, null, alternative):
    defined(any(null) and any(alternative))
    _small(experiment)
    rows, size = list(zip(*experiment.values(), strict=True)), max(itertools.compress(power, null))
    tests = [[*row, size] for row in itertools.compress(rows, null)] + _kernel(len(experiment), 1, 0)
    rivals = itertools.compress(zip(rows, power, strict=True), alternative)
    return all(-least(scaled(row, -1), [], tests) <= own for row, own in rivals)


def deficiency(source, target):
    size = len(next(iter(source.values())))
    if size * len(source) * len(target) > 50:
        raise Unknown
    cells = list(itertools.product(range(size), target))
    # Total variation is the sum of the excesses over the target.
    excesses = [
        [*(f[i] * (z == y) for f in source.values() for z in target), *(-(c == (i, y)) for c in cells), 0, target[y][i]]
        for i, y in cells
    ]
    none = [0] * (len(source) * len(target))
    distances = [[*none, *(c[0] == i for c in cells), -1, 0] for i in range(size)]
    rules = _kernel(len(source), len(target), len(cells) + 1)
    return least([*none, *[0] * len(cells), 1], rules, excesses + distances)


def same_reduction(first, second):
    return image(first, classes(first).get) == image(second, classes(second).get)


def _conditions(principle, whole, x, part, y):
    factor = Fraction(sum(whole[x])) / sum(part[y])
    chosen, everything = Counter(scaled(f, factor) for f in part.values()), Counter(whole.values())
    if principle == "weak_conditionality" and factor != Fraction(1, 2):
        return False
    if principle == "durbin_conditionality" and set(map(shape, chosen)) & set(map(shape, everything - chosen)):
        return False
    return chosen <= everything


def _merges(likelihoods, room):
    """Whether the likelihoods can be shared out, each to one of its own shape, so as to fill the room exactly."""
    if not likelihoods:
        return not any(map(any, room))
    f, *rest = likelihoods
    fits = {g: i for i, g in enumerate(room) if shape(g) == shape(f) and sum(g) >= sum(f)}
    return any(_merges(rest, [*room[:i], total([g, scaled(f, -1)]), *room[i + 1 :]]) for g, i in fits.items())


def one_step(principle, first, x, second, y):
    """Whether the principle links two proportional likelihoods in one step."""
    directions = [(first, x, second, y), (second, y, first, x)]
    if principle != "sufficiency":
        return principle == "likelihood" or any(_conditions(principle, *each) for each in directions)
    _small(first, second)
    return Counter(first.values()) == Counter(second.values()) or any(
        _merges(
            [f for z, f in fine.items() if z != a],
            [total([g, scaled(fine[a], -(z == b))]) for z, g in coarse.items()],
        )
        for fine, a, coarse, b in directions
        if sum(fine[a]) <= sum(coarse[b])
    )
