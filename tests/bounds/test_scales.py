"""A bound follows the unit of the rewards, also where their squares leave the range of floats."""

import math
from fractions import Fraction

import numpy as np
import pytest

from rlbounds import bounds
from rlbounds.bounds import Bound, maths
from tests.bounds.arguments import example

FITS = "best_error best_error_sup value_max"
CASES = [
    # The name, the arguments in units of reward, the power of that unit in the result, and other arguments.
    ("linear_fvi_error", FITS, 1, {}),
    ("linear_fqi_error", FITS, 1, {}),
    ("brm_pi_loss", "residual reward_max", 1, {}),
    ("cpi_gain", "advantage reward_range", 1, {}),
    ("cpi_steps", "advantage reward_range", 0, {}),
    ("azuma_radius", "differences", 1, {}),
    ("mcdiarmid_radius", "differences", 1, {}),
    ("azuma_tail", "deviation differences", 0, {}),
    ("mcdiarmid_tail", "deviation differences", 0, {}),
    ("bernstein_tail", "deviation amplitude", 0, {"variance": 0}),
    ("bernstein_samples", "deviation amplitude", 0, {"variance": 0}),
    ("empirical_bernstein_tail", "deviation value_range", 0, {"sample_variance": 0}),
]


@pytest.mark.parametrize("unit", [2.0**-700, 2.0**700])
@pytest.mark.parametrize(("name", "scaled", "power", "others"), CASES, ids=[case[0] for case in CASES])
def test_a_bound_follows_the_unit_of_the_rewards(name, scaled, power, others, unit):
    bound = getattr(bounds, name)
    point = example(bound) | others
    found = bound(**point | {key: np.multiply(point[key], unit) for key in scaled.split()})
    assert found == pytest.approx(bound(**point) * unit**power, rel=1e-12, abs=0)


def test_matrix_chernoff_with_a_huge_leverage():
    # For a large t the rate is 3t/(2κ), and the radius 2κ ln(2d/δ)/(3n).
    setting = {"n": 2, "dimension": 5, "leverage": 1e200}
    assert bounds.matrix_chernoff_tail(deviation=1e200, **setting) == pytest.approx(10 * math.exp(-3))
    assert bounds.matrix_chernoff_radius(delta=10 * math.exp(-3), **setting) == pytest.approx(1e200)


@pytest.mark.parametrize("bound", [bounds.necessary_samples, bounds.necessary_samples_sharp])
def test_a_lower_bound_stays_finite_at_the_least_delta(bound):
    least, usual = bound(epsilon=0.01, gamma=0.9, delta=[2.0**-1074, 1 / (2.4 * math.e)])
    assert least / usual == pytest.approx(1074 * math.log(2) - math.log(2.4), rel=1e-12)


def test_a_fraction_keeps_a_factor_that_floats_lose():
    assert bounds.vi_error(initial_error=2.0**1000, gamma=Fraction(1, 2), iterations=1100) == 2.0**-100


def test_one_outcome_needs_one_sample_at_any_deviation():
    assert bounds.weissman_samples(deviation=[0, 1e-200, 1], delta=0.05, outcomes=1).tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, differences: maths.hypot(3 * x, 4) - 5,
        lambda x, differences: maths.hypot(4, 3 * x) - 5,
        lambda x, differences: maths.euclidean_norm(x * differences) * 9 / 25 - 9 / maths.sqrt(25),
        lambda x, differences: (maths.bernstein_rate(3 * x, 1, 1) * 4 - 9) * 2 / 15,
    ],
)
def test_helpers_keep_extended_precision(formula):
    # Each is 0 at x = 1, with the slope 9/5.
    found = Bound(formula)(x=1 + Fraction(1, 2**100), differences=[3, 4])
    assert found == pytest.approx(1.8 * 2.0**-100, rel=1e-12, abs=0)


def test_the_norm_of_each_row_is_scaled_by_its_own_largest_entry():
    rows = np.array([[-3e-200, -4e-200, 0], [0, 0, 0], [1e-200, 3e200, 4e200]])
    assert maths.euclidean_norm(rows) == pytest.approx([5e-200, 0, 5e200], rel=1e-15, abs=0)


def test_no_deviation_has_no_bernstein_rate():
    assert maths.bernstein_rate(0.0, np.array([0, 3.0]), 5.0).tolist() == [0, 0]
