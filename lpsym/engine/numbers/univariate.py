"""A function of one variable, prepared for many enclosures."""

from __future__ import annotations

from flint import arb, arb_poly, ctx

from lpsym.engine.numbers.symbolic import Real, Variable, ball, by_monomial, coefficients, degree_in, parts, symbols_of


class UnivariateFunction:
    """Its polynomials are expanded about the middle of a ball, where the large terms of a binomial sum cancel."""

    def __init__(self, function: Real, variable: Variable) -> None:
        self.variable = variable
        self.atoms = [atom for atom in symbols_of([function]) if atom.variables and atom is not variable]
        self._spare_bits = 3 * max(degree_in(part, variable) for part in parts(function))
        self._parts = [
            [(powers, coefficients(rest, variable)) for powers, rest in by_monomial(part, self.atoms).items()]
            for part in parts(function)
        ]
        self._polynomials: dict[int, list[list[tuple[tuple[int, ...], arb_poly]]]] = {}

    def __call__(self, x: arb) -> arb:
        is_point = x.rel_accuracy_bits() > ctx.prec + self._spare_bits
        images = [atom.ball({self.variable: x}) for atom in self.atoms]
        with ctx.workprec(1 << (ctx.prec + self._spare_bits).bit_length()):
            if ctx.prec not in self._polynomials:
                self._polynomials[ctx.prec] = [
                    [(powers, arb_poly([ball(entry, {}) for entry in entries])) for powers, entries in part]
                    for part in self._parts
                ]
            sums = [arb(0), arb(0)]
            for place, part in enumerate(self._polynomials[ctx.prec]):
                for powers, polynomial in part:
                    term = polynomial(x) if is_point else polynomial(arb_poly([x.mid(), 1]))(arb(0, x.rad()))
                    for image, power in zip(images, powers, strict=True):
                        for _ in range(power):
                            term *= image
                    sums[place] += term
            return sums[0] / sums[1]
