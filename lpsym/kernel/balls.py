"""Rigorous enclosures, by Arb's ball arithmetic (Johansson, 2017). A ball holds every value that a formula takes."""

from functools import partial

from flint import arb, ctx, fmpq, fmpz_poly

from .argument import announce, remembered
from .formulas import Applied, Compound, Extended, Formula, Raised, Root, Symbol, Variable
from .rationals import within_bits

DEFAULT_BITS = 64
MOST_BITS = 1_000_000


class Enclosable(Compound):
    """A function's value that encloses itself."""

    def enclosure(self, bits: int) -> arb:
        raise NotImplementedError


def ball(x: Extended, bits: int) -> arb:
    """Where nothing is known it is not finite, and every comparison with it is false."""
    with ctx.workprec(bits):
        if not isinstance(x, Formula):
            return arb(x)
        balls = [remembered(("ball", symbol, bits), partial(_of_symbol, symbol, bits)) for symbol in x.symbols]
        top, bottom = arb(0), arb(0)
        for exponents, coefficient in x.top.terms():
            top += _monomial(coefficient, balls, exponents)
        for exponents, coefficient in x.bottom.terms():
            bottom += _monomial(coefficient, balls, exponents)
        return top / bottom


def _monomial(coefficient: fmpq, balls: list[arb], exponents: tuple[int, ...]) -> arb:
    found = arb(coefficient)
    for base, exponent in zip(balls, exponents, strict=True):
        found *= base**exponent
    return found


def _of_symbol(symbol: Symbol, bits: int) -> arb:
    match symbol:
        case Variable(_, interval):
            return ball(interval.low, bits).union(ball(interval.high, bits))
        case Enclosable():
            return symbol.enclosure(bits)
        case Root():
            return _bisected(symbol, bits)
        case Applied("sqrt", argument):
            return ball(argument, bits).nonnegative_part().sqrt()
        case Applied("exp", argument):
            return ball(argument, bits).exp()
        case Applied("log", argument):
            return ball(argument, bits).log()
        case Applied("Phi", argument):
            return (-ball(argument, bits) / arb(2).sqrt()).erfc() / 2
        case Applied("factorial", argument):
            return (ball(argument, bits) + 1).gamma()
        case Raised(base, exponent):
            return (ball(exponent, bits) * ball(base, bits).log()).exp()
        case Applied("pi", _):
            return arb.pi()
    return arb("nan")


def _bisected(root: Root, bits: int) -> arb:
    polynomial, low, high = fmpz_poly(list(root.coefficients)), fmpq(root.low), fmpq(root.high)
    starts_positive = polynomial(low) > 0
    announce(bits * len(root.coefficients) // 10)
    for _ in range(bits):
        middle = (low + high) / 2
        if (polynomial(middle) > 0) == starts_positive:
            low = middle
        else:
            high = middle
    return arb(low).union(arb(high))


def rational_bounds(x: Extended, bits: int) -> tuple[fmpq, fmpq] | None:
    found = ball(x, bits)
    if not found.is_finite():
        return None
    middle, radius = _exactly(found.mid()), _exactly(found.rad())
    return middle - radius, middle + radius


def _exactly(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    within_bits(abs(int(exponent)))
    return mantissa * fmpq(2) ** int(exponent)
