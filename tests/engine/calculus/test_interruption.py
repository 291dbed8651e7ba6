import itertools

import pytest
from flint import acb, arb

from lpsym.engine.calculus.quadrature import _quadrature
from lpsym.statements.errors import Undecided


@pytest.mark.parametrize("error", [KeyboardInterrupt(), Undecided("out of reach")])
@pytest.mark.parametrize("when", [0, 1, 40])
def test_what_an_integrand_raises_ends_the_integral_as_itself(error, when):
    calls = itertools.count()

    def function(z, _):
        if next(calls) == when:
            raise error
        return (z * z).sin()

    with pytest.raises(type(error)):
        _quadrature(function, acb(0), acb(100), 60, arb(1))
    assert next(calls) == when + 1
