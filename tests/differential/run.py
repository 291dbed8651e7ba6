"""Compares the engine's verdicts on random claims files with the naive ones.

A long run: PYTHONPATH=tests python -m differential.run 100000 [FIRST_SEED]
"""

import itertools
import random
import re
import signal
import sys
import traceback
from collections import Counter
from fractions import Fraction

from differential import naive
from differential.claims import Claim, Writer
from differential.models import Model
from differential.naive import Undefined, Unknown, defined

from lpsym.document import Fault
from lpsym.engine.checker import verify
from lpsym.judge.decide import Judge
from lpsym.language import read_text
from lpsym.statements.certificate import Certificate

CLAIMS_IN_A_FILE = 12
SECONDS_FOR_A_FILE = 10


class Disagreement(Exception):
    pass


def expected(model, claim, proposition, fixed=None):
    """The naive verdict, on the points that agree with `fixed`."""
    fixed = fixed or {}
    reads = proposition.reads.union(*(x.reads for x in claim.conditions))
    free = [x for x in model.unknowns if x.name in reads and x.name not in fixed]
    try:
        allowed = model.points(frozenset(), model.assumptions) and model.extensions(fixed, free, claim.conditions)
        if not (allowed or model.finite):
            raise Unknown
        defined(allowed and not proposition.variables & model.invalid)
        values = [proposition.at(point) for point in allowed]
    except Undefined:
        return "error"
    return "shown" if claim.kind == "shown" else "proved" if all(values) else "refuted"


def generate(seed):
    generator, claims = random.Random(seed), []
    while not (model := Model(generator)).finite and not model.points(frozenset(), model.assumptions):
        continue
    while len(claims) < CLAIMS_IN_A_FILE:
        try:
            claim = Writer(model).claim()
            verdicts = [expected(model, claim, row) for row in claim.rows]
        except (Undefined, Unknown):
            continue
        if "error" not in verdicts or model.often(0.3):
            claims.append((claim, verdicts))
    return model, claims


def _negated(model, claim):
    """None for a table, a derivation or an equality of evidence."""
    row = claim.rows[0]
    if not row.text or not claim.text.startswith(f"claim NAME: {row}"):
        return None
    opposite = naive.negation(row)
    negated = Claim(claim.kind, claim.text.replace(row.text, opposite.text, 1), [opposite], claim.conditions)
    return negated, [expected(model, negated, opposite)]


def _rationals(pairs):
    """None if one of the values is irrational."""
    try:
        return {name: Fraction(str(value)) for name, value in pairs}
    except ValueError:
        return None


class Comparison:
    """Counts verdicts, and keeps each disagreement as a claims file with a comment on what is wrong."""

    def __init__(self):
        self.verdicts, self.checks, self.undecided, self.kinds = Counter(), Counter(), Counter(), Counter()
        self.faults, self.claims = [], 0

    def file(self, seed):
        model, claims = generate(seed)
        negations = {i: found for i, (claim, _) in enumerate(claims[:3]) if (found := _negated(model, claim))}
        claims += negations.values()
        found = self._judge(seed, model, model.lines, claims)
        for j, i in enumerate(negations, CLAIMS_IN_A_FILE):
            self.checks["negated"] += 1
            if found[i] == found[j] == ["proved"]:
                self.faults.append(f"# seed {seed}: claim {i} and its negation are both proved")
        self.claims += sum(map(len, found))
        if model.disguised != model.lines and model.often(0.25):
            self.checks["disguised"] += sum(map(len, found))
            if self._judge(seed, model, model.disguised, claims) != found:
                self.faults.append(f"# seed {seed}: a disguise changes a verdict")

    def _judge(self, seed, model, lines, claims):
        """The verdicts of each claim."""
        texts = [claim.text.replace("NAME", f"c{i}") for i, (claim, _) in enumerate(claims)]
        judge, found = Judge(values=False), [[] for _ in claims]
        read = {claim.name: claim for claim in read_text("\n".join(lines + texts)).claims}
        for i, (claim, verdicts) in enumerate(claims):
            for case, row, wanted in zip(read[f"c{i}"].cases, claim.rows, verdicts, strict=True):
                try:
                    found[i].append(self._case(judge, model, claim, case.statement, row, wanted))
                except Unknown:
                    self.checks["named points beyond enumeration"] += 1
                except Exception as error:
                    cause = error if isinstance(error, Disagreement) else traceback.format_exc(-2).replace("\n", "\n# ")
                    self.faults.append("\n".join([f"# seed {seed}: {cause}", *_needed(lines, texts[i]), texts[i]]))
        return found

    def _case(self, judge, model, claim, statement, row, wanted):
        if isinstance(statement, Fault):
            verdict, reason, result = "error", statement.message, None
        else:
            result = (judge.show if claim.kind == "shown" else judge.propose)(statement)
            verdict, reason = result.verdict, result.reason
            self.examine(model, claim, row, statement, result)
        finite = model.finite
        self.verdicts["finite" if finite else "interval", verdict] += 1
        self.kinds[claim.kind, verdict] += 1
        if verdict == "undecided":
            self.undecided["finite" if finite else "interval", re.sub(r"\d+", "#", reason)[:110]] += 1
            return verdict
        if result and result.certificate:
            verify(Certificate.from_json(result.certificate.to_json()))
        names = {x.name for x in model.unknowns}
        # Where a word binds the parameters, a witness has them only to show the difference.
        free = row.reads | {x.name for x in model.unknowns if x.keyword == "constant"}
        if verdict == "refuted" and (wanted != "error" or not finite):
            point = _rationals((name, x) for name, x in result.witness.items() if name in names and name in free)
            wanted = self._at(model, claim, row, point, verdict, wanted)
        elif verdict == "error" and wanted != "error" and not finite:
            point = _rationals(re.findall(r"\b([pqcn]) = (root|sqrt|[^ ,:]+)", reason.partition(", in ")[0]))
            wanted = self._at(model, claim, row, point, verdict, wanted)
        if verdict != wanted:
            raise Disagreement(f"{claim.kind} is {verdict}, not {wanted} ({reason or result.witness})")
        if verdict == "shown":
            self._read_back(model, claim, row, result.value)
        return verdict

    def examine(self, model, claim, row, statement, result):
        """For a subclass that has more to ask about each statement."""

    def counts(self):
        return [
            sorted(self.verdicts.items()),
            sorted(self.kinds.items()),
            self.checks.items(),
            self.undecided.most_common(25),
        ]

    def _at(self, model, claim, row, point, verdict, wanted):
        """The naive verdict at the point that lpsym names."""
        if point is None:
            self.checks["irrational points, not checked"] += 1
            return verdict
        self.checks["points"] += 1
        if not all(x.allows(point[x.name]) for x in model.unknowns if x.name in point):
            return "outside the domain"
        if wanted == "error" and model.points(row.reads, claim.conditions):
            return wanted
        return expected(model, claim, row, {x.name: x.member(point[x.name]) for x in model.unknowns if x.name in point})

    def _read_back(self, model, claim, row, value):
        points = model.points(row.reads, claim.conditions)
        for point in model.random.sample(points, min(3, len(points))):
            there = "; " * bool(point) + ", ".join(f"{name} = {x}" for name, x in point.items())
            text = f"claim back: (({value}){there}) == {naive.written(row.at(point))}"
            statement = read_text("\n".join([*model.lines[: len(model.unknowns)], text])).claims[0].cases[0].statement
            self.checks["read back"] += 1
            if isinstance(statement, Fault) or Judge(values=False).decide(statement).verdict != "proved":
                raise Disagreement(f"the value that is shown fails {text}")


def _needed(lines, text):
    """The declarations that a claim uses."""
    kept = []
    for line in reversed(lines):
        names = re.findall(r"^(?:let |parameter |constant )?(\w+)", line, re.MULTILINE)
        if line.startswith(("assume", "parameter", "constant")) or set(names) & set(re.findall(r"\w+", text)):
            kept.insert(0, line)
            text += " " + line
    return kept


class _Late(BaseException):
    pass


def _interrupt(*_):
    raise _Late


def within_seconds(seconds, run):
    """What it gives, or None once it has had this much processor time."""
    earlier = signal.signal(signal.SIGVTALRM, _interrupt)
    # It repeats, since Python ignores an exception in a finaliser.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        return run()
    except _Late:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def main(comparison, count, first=0):
    try:
        for seed in itertools.takewhile(lambda _: comparison.claims < count, itertools.count(first)):
            known = len(comparison.faults)
            if not within_seconds(SECONDS_FOR_A_FILE, lambda seed=seed: comparison.file(seed) or True):
                print(f"# seed {seed}: out of time\n")
                comparison.checks["files out of time"] += 1
            print(*(fault + "\n\n" for fault in comparison.faults[known:]), sep="", end="", flush=True)
            if seed % 100 == 0:
                print(f"seed {seed}: {comparison.claims} claims", file=sys.stderr)
    finally:
        for counts in comparison.counts():
            print(*(f"## {n:7} {key}" for key, n in counts), sep="\n")
        print(f"## {len(comparison.faults)} disagreements in {comparison.claims} claims")
    return bool(comparison.faults)


if __name__ == "__main__":
    sys.exit(main(Comparison(), *map(int, sys.argv[1:])))
