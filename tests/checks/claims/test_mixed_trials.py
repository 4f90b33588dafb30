"""Claims whose trials or settings differ, so that it matters whether one of them counts or all."""

from math import inf, isnan, nan

import numpy as np
import pandas as pd
import pytest

import rlbounds as rb
from rlbounds.checks.claims import check_expectation, check_sweep, default_trials, rates
from rlbounds.checks.claims.means import student_limits
from rlbounds.checks.claims.sample import Sample, quantile_rank

QUIET = {"rng": 0, "workers": 1, "progress": False}


def judged(measured, bound, *, columns=None, by=(), **options):
    frame = pd.DataFrame({"measured": measured, "bound": bound, **(columns or {})})
    return check_sweep(frame, by=by, **{"delta": 0.3} | options)


@pytest.mark.parametrize(
    ("measured", "columns", "options", "message"),
    [
        ([], None, {}, "one row for each trial"),
        ([0, nan], None, {}, "NaN in row 1"),
        ([0, 0], {"numerical_error": [0, -1]}, {}, "numerical_error must be"),
        ([0, 0], None, {"known": nan}, "known must be"),
    ],
)
def test_one_bad_entry_is_refused(measured, columns, options, message):
    with pytest.raises(ValueError, match=message):
        judged(measured, 1.0, columns=columns, **options)


@pytest.mark.parametrize(("odd", "message"), [(inf, "is infinite"), (7, "measured 7, which is outside")])
def test_one_bad_trial_of_a_mean_is_named(odd, message):
    values = iter([0.5, odd, 0.5])
    with pytest.raises(ValueError, match=message):
        check_expectation(lambda rng: (next(values), 1), value_range=(0, 1), trials=3, **QUIET)


def test_the_limits_of_a_mean_survive_a_zero_among_huge_values():
    values = np.array([0.0, 1, 2, 5])
    assert student_limits(1e200 * values, 0.01) == pytest.approx(
        1e200 * np.array(student_limits(values, 0.01))
    )


def test_the_least_delta_sets_the_number_of_trials():
    result = rb.check_claim(lambda rng, delta: (0, 1), grid={"delta": [0.5, 2]}, **QUIET)
    assert result.trials == default_trials(0.5, 0.0005) > 100


def test_a_given_delta_overrides_the_column():
    assert judged([0, 0], 1, columns={"delta": 0.9}).delta == 0.3


def test_settings_combine_to_the_largest_constant_and_can_fail_if_one_can():
    bound = np.repeat([2.0, 4.0], 40)
    result = judged(1.0, bound, columns={"setting": bound}, by="setting", known=3)
    assert [part.can_fail for part in result.parts] == [True, False]
    assert (result.smallest_constant, result.can_fail) == (0.5, True)


def test_one_informative_bound_keeps_a_claim_from_being_vacuous():
    result = judged(1.0, [2.0] + 39 * [4.0], known=3)
    assert (result.verdict, result.can_fail, result.quantity) == ("holds", True, "0.7 quantile")


def test_one_negative_bound_leaves_no_constant():
    assert isnan(judged(-2.0, [-1.0] + 39 * [1.0]).smallest_constant)


def test_rounding_is_suggested_only_if_every_excess_is_tiny():
    tiny, mixed = (judged(39 * [1e-15] + [last], 0.0) for last in (1e-15, 1))
    assert ("rounding" in tiny.reason, "rounding" in mixed.reason) == (True, False)


def test_a_negative_measurement_or_an_infinite_bound_needs_no_multiple():
    sample = Sample.of(pd.DataFrame({"measured": [-1, inf, 1], "bound": [2, inf, 2]}), 0)
    assert sample.multiples.tolist() == [0, 0, 0.5]


@pytest.mark.parametrize(("over", "rank"), [(4e-7, 55), (6e-7, 56)])
def test_a_rank_is_rounded_to_six_places(over, rank):
    assert quantile_rank((55 + over) / 100, 100) == rank


def test_a_fit_refuses_lists_of_two_lengths():
    with pytest.raises(ValueError, match="of one length"):
        rates.fit_exponent([1, 2, 4], [1, 2])


def test_trials_that_explain_just_the_rounding_scatter_count_as_agreeing(monkeypatch):
    monkeypatch.setattr(rates, "_ROUNDING_SCATTER", 0)
    x, y = [1, 2, 4], [1, 3, 4]
    assert rates.fit_exponent(2 * x, 2 * y) == rates.fit_exponent(x, y)
