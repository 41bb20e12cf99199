import math

import numpy as np

from models.numerics.simd.exp_log import exp_of_negative, log1p_of_share


def test_exp_is_right_to_the_last_bits():
    for x in [0.0, *-np.geomspace(1e-20, 670, 2000)]:
        assert abs(exp_of_negative(x) - math.exp(x)) <= 2 * math.ulp(math.exp(x))


def test_exp_underflows_to_zero():
    assert [exp_of_negative(x) for x in (-750.0, -1e300, -math.inf)] == [0, 0, 0]


def test_log1p_keeps_its_digits_near_zero():
    for x in [0.0, *np.geomspace(1e-300, 1, 1000), *np.linspace(0, 1, 1000)]:
        assert abs(log1p_of_share(x) - math.log1p(x)) <= 3 * math.ulp(math.log1p(x))
