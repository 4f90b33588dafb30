"""`solve_for` at the ends of a domain, at ties, and on features that its scan could step over."""

import math
from fractions import Fraction

import numpy as np
import pytest

from rlbounds.bounds import Bound, Parameter

COUNT = Parameter(low=1, count=True)


def solve(formula, domain, target, **metadata):
    return Bound(formula, parameters={"x": domain}, **metadata).solve_for("x", target=target)


def pit(start, stop):
    """0 from start to stop and 1 elsewhere, so that no slope leads the search there."""
    return lambda x: 1 - 1.0 * ((start <= x) & (x <= stop))


@pytest.mark.parametrize("start", [67, 130, 1100, 10**6, 10**11])
def test_a_pit_a_fifth_as_wide_as_its_count_is_found(start):
    assert solve(pit(start, 1.2 * start), COUNT, 0.5) == start


@pytest.mark.parametrize(
    ("domain", "start", "stop"),
    [
        (Parameter(), 1e-250, 1e-230),
        (Parameter(), 1e-9, 2e-9),
        (Parameter(), 1e9, 2e9),
        (Parameter(), -6, -3),
        (Parameter(), 0, 0),
        (Parameter(low=5, high=6), 5 + 1e-9, 5 + 2e-9),
        (Parameter(low=5, high=6), 6 - 2e-9, 6 - 1e-9),
        (Parameter(low=5, high=6), 5.3, 5.32),
        (Parameter(count=True), -600, -400),
    ],
)
def test_a_pit_is_found_at_any_scale_and_sign(domain, start, stop):
    assert solve(pit(start, stop), domain, 0.5) == start


@pytest.mark.parametrize(("ends", "least", "greatest"), [("[]", 1000, 2000), ("()", 1001, 1999)])
def test_a_target_met_everywhere_gives_the_worst_count(ends, least, greatest):
    domain = Parameter(low=1000, high=2000, ends=ends, count=True)
    assert solve(lambda x: x, domain, 5000) == greatest
    assert solve(lambda x: -x, domain, 5000) == least
    assert solve(lambda x: 0 * x, domain, 5000) == least


@pytest.mark.parametrize(
    ("values", "worst"), [([1, 0, 0, 2], 3), ([1, 3, 3, 2], 3), ([2, 1, 1, 2], 0), ([2, 3, 3, 1], 0)]
)
def test_only_the_two_ends_decide_whether_a_bound_grows(values, worst):
    assert solve(lambda x: values[int(x)], Parameter(low=0, high=3, count=True), 9) == worst


def test_a_target_met_everywhere_gives_the_worst_real_end():
    domain = Parameter(low=1, high=2)
    assert solve(lambda x: x, domain, 9) == 2
    assert solve(lambda x: 0 * x, domain, 9) == 2
    assert solve(lambda x: 1.0 * (x == 1), domain, 9) == 1
    assert solve(lambda x: 1.0 * (x < 2), domain, 9) == 1


@pytest.mark.parametrize(
    ("values", "answer"),
    [([0, 1, 1, 0], 3), ([0, 1, 0, 1], 0), ([0, 1, 0, 0], 2), ([1, 1, 0, 1], 2), ([0, 0, 0, 1], 2)],
)
def test_the_last_count_decides_which_crossing_is_meant(values, answer):
    assert solve(lambda x: values[int(x)], Parameter(low=0, high=3, count=True), 0.5) == answer


@pytest.mark.parametrize("centre", [*range(1001, 1013), *range(1100, 1200, 9)])
def test_a_valley_or_peak_one_count_wide_is_found(centre):
    domain = Parameter(low=1, high=2000, count=True)
    assert solve(lambda x: abs(x - centre), domain, 0.5) == centre
    assert solve(lambda x: -abs(x - centre), domain, -0.5) == centre + 1


@pytest.mark.parametrize(("low", "high"), [(1023, 2000), (1, 1025)])
def test_a_valley_beside_an_end_is_found(low, high):
    centre = 1030 if low > 1 else 1000
    assert solve(lambda x: abs(x - centre), Parameter(low=low, high=high, count=True), 0.5) == centre


@pytest.mark.parametrize(("count", "dtype"), [(2**63 - 1024, np.int64), (2**63, object)])
def test_counts_stay_whole_past_the_range_of_int64(count, dtype):
    answers = solve(lambda x: x, COUNT, [count])
    assert (answers.dtype, answers.tolist()) == (dtype, [count])


def test_the_search_for_a_count_ends_at_the_stated_limit():
    assert solve(lambda x: -x, COUNT, -(2**1023)) == 2**1023
    with pytest.raises(ValueError, match="no value of x"):
        solve(lambda x: -x, COUNT, -(2**1023) - 1)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_formula_that_knows_only_floats_meets_a_fraction(sign):
    side = "upper" if sign > 0 else "lower"
    domain = Parameter(low=1, high=100, count=True)
    assert solve(lambda x: sign * np.log2(x), domain, Fraction(3 * sign), side=side) == 8


def test_underflow_does_not_meet_a_target_of_zero():
    with pytest.raises(ValueError, match="no value of x"):
        solve(lambda x: 0.5**x, Parameter(low=1, high=2000, count=True), 0)


def test_the_answer_follows_scalars_where_arrays_round_otherwise():
    def uneven(x):
        return np.nextafter(1 / x, math.inf) if np.ndim(x) else 1 / x

    domain = Parameter(low=1, high=100, count=True)
    assert solve(uneven, domain, 0.25) == 4


def test_the_best_value_is_reported_unscaled():
    with pytest.raises(ValueError, match=r"is 3$"):
        solve(lambda x: x, Parameter(low=1, high=3), 4, side="lower")
    with pytest.raises(ValueError, match=r"is 1$"):
        solve(lambda x: x, Parameter(low=1, high=3), 0)


def test_an_array_that_just_meets_the_target_is_confirmed_by_a_scalar():
    def uneven(x):
        return 4 / x if np.ndim(x) else np.nextafter(4 / x, math.inf)

    assert solve(uneven, Parameter(low=1, high=100, count=True), 1) == 5


@pytest.mark.parametrize("centre", [2.75, 3])
def test_a_real_valley_or_peak_between_two_powers_of_two_is_found(centre):
    # With the centre at 3, the scan sees the same value at 2 and at 4.
    assert solve(lambda x: abs(x - centre), Parameter(), 0.25) == centre - 0.25
    assert solve(lambda x: -abs(x - centre), Parameter(), -0.25) == centre + 0.25


@pytest.mark.parametrize("last", [2, 56])
def test_a_rising_bound_that_floats_keep_below_its_limit_is_settled_exactly(last):
    # Floats lose x = 2⁻⁵⁵ beside 1. Exactly, the value at n = last is 2⁻⁵⁵ − 2⁻⁵⁶.
    bound = Bound(lambda n, x: (1 + x) - 1 - 0.5 ** (n + 56 - last))
    assert bound.solve_for("n", target=2.0**-56, x=2.0**-55) == last


@pytest.mark.parametrize("bits", [40, 44, 48, 56, 64, 96, 128, 256, 512])
def test_the_scan_visits_huge_counts(bits):
    assert solve(pit(2**bits, 2**bits), COUNT, 0.5) == 2**bits
