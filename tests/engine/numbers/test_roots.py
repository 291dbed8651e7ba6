from flint import fmpq, fmpz_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.constants import constant_sign
from lpsym.engine.numbers.roots import root_bound, sign_table

x = fmpz_poly([0, 1])
factors = st.tuples(st.lists(st.integers(-6, 6), min_size=2, max_size=4).filter(lambda c: c[-1]), st.integers(1, 3))


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(factors, min_size=1, max_size=4))
def test_roots_and_signs_match_those_from_all_complex_roots(parts):
    polynomial = fmpz_poly([1])
    for entries, power in parts:
        polynomial *= fmpz_poly(entries) ** power
    reach = root_bound(polynomial)
    roots, signs = sign_table(polynomial, -reach, reach)
    real = [(root.real, power) for root, power in polynomial.complex_roots() if root.imag == 0]
    real.sort(key=lambda pair: float(pair[0]))
    assert len(roots) == len(real)
    assert signs[-1] * polynomial.leading_coefficient() > 0
    for n, (root, power) in enumerate(real):
        assert enclosure(roots[n], 64).overlaps(root)
        assert signs[n + 1] == signs[n] * (-1) ** power


def test_roots_at_the_ends_are_listed():
    roots, signs = sign_table(x**2 * (2 * x - 1) * (x - 1) ** 3, 0, 1)
    assert roots == [0, fmpq(1, 2), 1]
    assert signs[1:3] == [1, -1]


def test_a_dip_of_1e_minus_40_has_two_roots_and_a_near_miss_has_none():
    touching = 10**40 * (3 * x - 1) ** 2 * (x**60 + x + 1)
    assert sign_table(touching + 1, 0, 1) == ([], [1])
    assert sign_table(touching, 0, 1) == ([fmpq(1, 3)], [1, 1])
    (left, right), signs = sign_table(touching - 1, 0, 1)
    assert signs == [1, -1, 1]
    assert constant_sign(left - fmpq(1, 3)) == -1
    assert constant_sign(right - fmpq(1, 3)) == 1


def test_one_number_from_two_polynomials_is_one_number():
    [cube_root], _ = sign_table(x**3 - 2, 0, 2)
    [sixth_root], _ = sign_table(x**6 - 2, 0, 2)
    assert constant_sign(sixth_root**2 - cube_root) == 0
    assert constant_sign(sixth_root**2 - cube_root + fmpq(1, 10**80)) == 1
