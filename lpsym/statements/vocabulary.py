"""Every word of the language, declared once: its arguments, its scoping and its documentation.

A signature lists arguments. A mark before a name gives its role:

    (none)  a value
    @       a random expression, whose variables this word draws afresh
    ~       a distribution, or a random expression that is copied afresh
    &       a function: of two arguments if it is called `update`, and otherwise of one
    $       a parameter, a constant or a new name

A trailing ? makes an argument optional, and a trailing * repeats it.
"""

import sys
from typing import NamedTuple

from lpsym.statements.families import SCALED_FAMILIES


class Argument(NamedTuple):
    name: str
    role: str
    optional: bool
    repeated: bool


class Word(NamedTuple):
    name: str
    kind: str
    arguments: tuple[Argument, ...]
    documentation: str
    binds: bool
    """Whether it ranges over the parameters, so that only constants stay free."""
    statistic_of: int | None
    """For a construction of a statistic: the argument that the result is a function of."""
    counts: range
    """How many arguments it can have."""
    has_roles: bool

    def takes(self, count: int) -> bool:
        return count in self.counts

    def role(self, position: int) -> str:
        return self.arguments[min(position, len(self.arguments) - 1)].role

    @property
    def usage(self) -> str:
        names = [argument.name + ", ..." * argument.repeated for argument in self.arguments]
        return f"{self.name}({', '.join(names)})" if names else self.name


WORDS: dict[str, Word] = {}
"""What users can name."""

FORMS: dict[str, Word] = {}
"""Every operation that a term can have: the words that are not short for others, and the syntax around them."""


def _declare(
    kind: str, name: str, signature: str, documentation: str, *, binds: bool = False, of: int | None = None
) -> None:
    arguments = tuple(
        Argument(text.strip("@~&$?*"), text[0] if text[0] in "@~&$" else "", "?" in text, "*" in text)
        for text in signature.split()
    )
    most = sys.maxsize if "*" in signature else len(arguments) + 1
    counts = range(sum(not argument.optional for argument in arguments), most)
    FORMS[name] = Word(name, kind, arguments, documentation, binds, of, counts, any(a.role for a in arguments))
    if kind != "syntax":
        WORDS[name] = FORMS[name]


def _syntax(name: str, signature: str, documentation: str) -> None:
    _declare("syntax", name, signature, documentation)


def _function(name: str, signature: str, documentation: str) -> None:
    _declare("function", name, signature, documentation)


def _distribution(name: str, signature: str, documentation: str) -> None:
    _declare("distribution", name, signature, documentation)


def _quantity(name: str, signature: str, documentation: str, *, binds: bool = False) -> None:
    _declare("quantity", name, signature, documentation, binds=binds)


def _notion(name: str, signature: str, documentation: str) -> None:
    _declare("notion", name, signature, documentation, binds=True)


def _construction(name: str, signature: str, documentation: str, *, of: int | None = None) -> None:
    _declare("construction", name, signature, documentation, binds=True, of=of)


_syntax("number", "", "The text is the numeral as typed, or a fraction of two integers.")
_syntax("label", "", "The text is the label.")
_syntax("local", "", "The text names an argument or a comprehension's variable.")
_syntax("parameter", "domain", "A declaration. The text is its name.")
_syntax("constant", "domain", "A declaration. The text is its name.")
_syntax("random", "distribution", "A declaration. The text is its name.")
_syntax("let", "body", "A declaration. The text is its name.")
_syntax("function", "parts*", "Its locals, then its body.")
_syntax("call", "&function arguments*", "A function at these values.")
_syntax("at", "body settings*", "The body, then a parameter or constant and its value, in turn.")
_syntax("each", "$name collection condition body", "A comprehension. One as its body is flattened.")
_syntax("entries", "entries?*", "A tuple.")
_syntax("index", "collection key", "An entry of a tuple, from 1, or of a lookup table.")
_syntax("lookup", "pairs*", "A key and its value, in turn. As a distribution: outcomes and probabilities.")
_syntax("open", "pairs*", "An open experiment: an outcome and its probability, in turn.")
_syntax("table", "$parameter outcomes rows*", "A distribution with a row for each parameter value.")
_syntax("row", "value probabilities*", "A row of a table.")
_syntax("packed_row", "value denominator", "A row. The text is its numerators, with commas between them.")
_syntax("set", "members?*", "A finite set.")
_syntax("range", "first last", "The integers from first to last.")
_syntax("ends", "range", "The ends of a closed interval or a single value, with a label for an infinite one.")
_syntax("interval", "low high", "The text is its two brackets.")
_syntax("+", "terms*", "A sum. A difference has a `negative` term.")
_syntax("negative", "x", "Minus x.")
_syntax("*", "factors*", "A product.")
_syntax("/", "dividend divisor", "A quotient.")
_syntax("^", "base exponent", "A power.")
RELATIONS = ("==", "!=", "<", "<=", ">", ">=", "~=")
for _relation in RELATIONS:
    _syntax(_relation, "left right", "A comparison.")
_syntax("in", "x domain", "Membership.")
_syntax("and", "conditions*", "Read from the left, as far as needed.")
_syntax("or", "conditions*", "Read from the left, as far as needed.")
_syntax("not", "condition", "Negation.")
_syntax("if", "condition then otherwise", "Only the branch taken is read.")
_syntax("same_evidence", "left right", "Two Ev terms are linked by a chain of the statement's principles.")
_syntax("evidence_step", "left right", "Two Ev terms are one application apart. The text is the principle.")
_syntax("by", "step lemmas?*", "A step of a derivation. The text names its reasons, with commas between them.")
_syntax("arbitrary_value", "domain arguments shapes?*", "The value of the arbitrary function that the text names.")
_syntax("shape", "position", "The text is a property, such as convex, of a function in one of its arguments.")
_declare("syntax", "outcomes", "@X", "The outcomes that are possible at some parameter value.", binds=True)
_declare("syntax", "conditional", "@Y @more*", "P, E, Var or Cov, which is the text, given a statistic.", of=-1)
_syntax("derivation", "steps*", "Propositions, settled in order.")
_syntax("principle", "left right condition", "A principle of evidence that a user states. The text is its name.")
_syntax("citation", "source proposition", "A named assumption. The text is its name.")

_declare("value", "true", "", "The condition that always holds. It equals 1.")
_declare("value", "false", "", "The condition that never holds. It equals 0.")
_declare("value", "pi", "", "The number π.")
_declare("value", "oo", "", "Infinity, as the end of an interval or of an integral.")
_declare("value", "reals", "", "All real numbers, as a domain or a set of actions.")

_function("abs", "x", "The absolute value.")
_function("min", "values*", "The least of several numbers, of a tuple or of a comprehension.")
_function("max", "values*", "The greatest of several numbers, of a tuple or of a comprehension.")
_function("floor", "x", "The greatest integer that is at most x.")
_function("ceil", "x", "The least integer that is at least x.")
_function("mod", "x m", "The remainder x - m*floor(x/m).")
_function("factorial", "n", "The product of 1, ..., n.")
_function("choose", "n k", "The binomial coefficient, which is 0 for k outside 0..n.")
_function("sqrt", "x", "The square root that is not negative.")
_function("exp", "x", "The exponential function.")
_function("log", "x", "The natural logarithm.")
_function("Phi", "x", "The standard normal distribution function.")
_function("Phi_inverse", "u", "The standard normal quantile.")
_function("Gamma", "x", "The gamma function of a positive number.")
_function("root", "polynomial $t low high", "The one zero of a polynomial in t between low and high.")
_function("len", "x", "The number of entries.")
_function("sum", "x", "The sum of a tuple or a comprehension.")
_function("product", "x", "The product of a tuple or a comprehension.")
_function("mean", "x", "The average of the entries.")
_function("sorted", "x", "The entries in increasing order.")
_function("count", "x value", "How many entries equal the value.")
_function("all", "conditions", "Whether every condition in a tuple or a comprehension holds.")
_function("any", "conditions", "Whether some condition in a tuple or a comprehension holds.")
_function("tuple", "x", "The tuple of a comprehension's values.")
_function("stops", "X", "The event that sequential sampling ends.")
_function(
    "state",
    "X start? &update?",
    "The final state of a process. With `start` and `update`, the state to which any tuple of draws leads.",
)

_distribution("bernoulli", "p", "1 with probability p, else 0.")
_distribution("binomial", "n p", "The successes in n trials.")
_distribution("beta_binomial", "n a b", "The successes in n trials whose common chance is drawn from beta(a, b).")
_distribution("uniform", "values", "Each member of a finite set with the same probability, or flat on an interval.")
_distribution("hypergeometric", "N K n", "The marked items among n drawn from N, K of them marked.")
_distribution("multinomial", "n probabilities", "The tuple of counts in n trials.")
_distribution("subsets", "population n", "A simple random sample of size n, as a sorted tuple.")
_distribution("permutations", "population", "A tuple of all the members, in a uniformly random order.")
_distribution("negative_binomial", "r p", "The failures before the r-th success.")
_distribution("geometric", "p", "The failures before the first success.")
_distribution("poisson", "m", "A Poisson count with mean m.")
_distribution("normal", "mean variance", "The normal distribution. Its second argument is the variance.")
_distribution("exponential", "rate", "The exponential distribution, whose mean is 1/rate.")
for _name, _family in SCALED_FAMILIES.items():
    _distribution(_name, " ".join(_family.arguments), _family.documentation)
_distribution("iid", "~D n", "A tuple of n independent draws from D.")
_distribution(
    "sequential",
    "~D &stop most?",
    "The tuple of draws from D. After each, stop(draws so far) gives a condition or a probability of "
    "stopping. Without `most` there is no horizon. D may be a function from the draws so far to a distribution.",
)
_distribution(
    "process",
    "start &draw &update &stop most?",
    "The tuple of draws. draw(state) is the next distribution, and update(state, y) the next state. After each draw, "
    "stop(state) gives a condition or a probability of stopping. Without `most` there is no horizon.",
)
_distribution("mixture", "components*", "(j, x): a component's number, from 1, and its outcome. "
              "Each component is a pair (weight, D).")  # fmt: skip
_distribution(
    "arbitrary",
    "parameters?*",
    "Any finite set of real outcomes, with any probabilities at each value of the parameters. Without a list, these "
    "are all that are declared above it.",
)
_distribution("given", "@X @event", "X conditioned on the event.")

_quantity("P", "@event @given?", "The probability of an event.")
_quantity("E", "@Y @given?", "The expectation.")
_quantity("Var", "@Y @given?", "The variance.")
_quantity("Cov", "@Y @Z @given?", "The covariance.")
_quantity("sup", "Q given?", "The least upper bound over the allowed parameter values.", binds=True)
_quantity("inf", "Q given?", "The greatest lower bound over the allowed parameter values.", binds=True)
for _name, _best in (("argmin", "least"), ("argmax", "greatest")):
    _quantity(
        _name,
        "Q $names* given?",
        f"The values of these constants or parameters at which Q is {_best}, among those that meet the condition: a "
        "tuple, or one value for one name. `show` lists ties, which are an error in a claim.",
    )
_quantity("diff", "Q $theta", "The derivative in a parameter or constant.")
_quantity("integral", "Q $t low high", "The integral over t, which is a parameter or a new name.")
_quantity("density", "@X x", "The density of X at x: the derivative of P(X <= x).")
_quantity("cdf", "~D x", "The probability that a draw from D is at most x.")
_quantity("quantile", "~D u", "The least x at which cdf(D, x) reaches u, for u above 0.")
_quantity("fisher_information", "@X", "The Fisher information in the one parameter that X involves.")
_quantity("risk", "@d &loss", "The risk function: the expectation of loss(d).")
_quantity(
    "posterior",
    "Q @data prior",
    "The posterior expectation of Q, or its probability if it is a condition, given the event `data`.",
    binds=True,
)
_quantity("marginal", "@data prior", "The prior predictive probability of an event.", binds=True)
_quantity("Ev", "@X x", "The evidence of outcome x in the experiment X. It is only equated.", binds=True)

_declare("prior", "jeffreys", "@X", "The prior proportional to sqrt(fisher_information(X)).", binds=True)

_notion("always", "@condition", "The condition holds at every parameter value: with probability 1, if it is random.")
_notion(
    "sometimes",
    "@condition",
    "The condition holds at some parameter value: with positive probability, if it is random. It is short for "
    "not always(not condition).",
)
# No term has it as its operation.
del FORMS["sometimes"]
_notion("proportional", "Q1 Q2", "Q1 = c*Q2 on the parameter space, for some c > 0 free of parameters.")
_notion("sufficient", "@T @X", "The distribution of X given T is free of parameters.")
_notion("minimal_sufficient", "@T @X", "T merges two outcomes exactly if their likelihoods are proportional.")
_notion("ancillary", "@A", "The distribution of A is free of parameters.")
_notion("maximal_ancillary", "@A @X", "A is ancillary, and no finer statistic of X is.")
_notion("complete", "@T", "No function of T but zero has expectation zero at every parameter value.")
_notion("independent", "@A @B", "A and B are independent at every parameter value.")
_notion(
    "equivalent_censoring",
    "@Y1 @Y2 @X @event",
    "At each outcome of X in the event, Y1 and Y2 have the same preimage in X.",
)
_notion(
    "noninformative_censoring",
    "@Y y @X @L",
    "The pairs (X, L) that give Y = y form a product set, and L is ancillary and independent of X.",
)
_notion("likelihood_consistent", "@d1 @X @d2 @Y", "d1 and d2 agree wherever the two likelihoods are proportional.")
_notion("dominates", "@d1 @d2 &loss", "The risk of d1 is nowhere above that of d2, and somewhere below.")
_notion("admissible", "@d @X &loss actions", "No rule on X dominates d.")
_notion("minimax", "@d @X &loss actions", "No rule on X has a smaller greatest risk than d.")
_notion(
    "averaging_dominates",
    "@d1 @X @d2 @Y &loss",
    "When a fair coin picks X or Y, the averaged rule dominates the use of d1 on X and d2 on Y.",
)
_notion(
    "estimable",
    "Q @X @range?",
    "Some statistic of X has expectation Q. Its values lie in the range, which may depend on X.",
)
_notion("conservatively_estimable", "Q @X @range", "Some statistic of X within the range has expectation at least Q.")
_notion("umvue", "@d @X", "d has the least variance among the statistics of X with its expectation.")
_notion(
    "most_powerful",
    "@R @X null alternative",
    "No randomised test of at most R's size on the null has more power anywhere on the alternative.",
)
_notion("more_informative", "@X @Y", "Y is a garbling of X, in Blackwell's sense.")

_construction("minimal_statistic", "@X", "A minimal sufficient statistic: the number of X's class.", of=0)
_construction("maximal_ancillaries", "@X", "The tuple of all maximal ancillaries, as partitions.")
_construction(
    "censoring_counterexample",
    "@Y y @X @L",
    "(a, b, l, m) such that (a, l) and (b, m) give Y = y but (a, m) does not. With X on a and b alone, "
    "the likelihood of y is then not the same under L = l as under L = m.",
)
_construction("rao_blackwell", "@d @T", "The statistic E(d given T).", of=1)
_construction(
    "averaged_rule",
    "@d1 @X @d2 @Y",
    "A statistic of X: d1 on X and d2 on Y, averaged over proportional likelihoods in their half-and-half mixture.",
    of=1,
)
_construction(
    "unbiased_estimator",
    "Q @X @range?",
    "A statistic with expectation Q, within the range: the UMVUE where there is one.",
    of=1,
)
_construction("estimators_of_zero", "@X", "A basis of the statistics with expectation 0, as a tuple of lookup tables.")
_construction("bayes_rule", "@X &loss prior actions", "A rule of least average risk under the prior.", of=0)
_construction("minimax_risk", "@X &loss actions", "The least, over all rules, of the greatest risk.")
_construction(
    "deficiency",
    "@X @Y",
    "Le Cam's: the least, over garblings K, of the greatest total variation distance from KX to Y.",
)

PRINCIPLE_DOCUMENTATION = {
    "sufficiency": "Outcomes that a sufficient statistic merges are equal evidence, and so is its value.",
    "weak_conditionality": "An outcome of a half-and-half mixture is the evidence that it is in its component.",
    "conditionality": "Conditioning on any ancillary statistic keeps the evidence.",
    "durbin_conditionality": "The same, for an ancillary that is a function of the minimal sufficient statistic.",
    "likelihood": "Proportional likelihoods are equal evidence.",
    "stopping_rule": "The same draws are the same evidence under rules of stopping and of allocation that are free of "
    "parameters on that path.",
    "censoring": "Noninformative censorings of one variable that leave the same set of values are equal evidence.",
    "mixture_conditionality": "An outcome of a declared mixture with known weights is the evidence in its component.",
}
DEFAULT_PRINCIPLES = ("sufficiency", "weak_conditionality")
