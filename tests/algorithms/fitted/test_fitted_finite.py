import numpy as np
import pytest
from scipy.stats import binom
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import rlbounds as rb
from rlbounds.algorithms import fqi, fvi
from rlbounds.approximation import FiniteClass, GridTables
from tests.fitted_models import LINE, masked_episodes, weather_with_jumps

W = weather_with_jumps()


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("mdp", [W, masked_episodes(), rb.problems.garnet(20, 2, 15, gamma=0.5, rng=0)])
def test_tables_with_many_samples_reach_the_optimum(mdp, reuse):
    best, table = rb.solve(mdp), np.eye(mdp.n_states)
    values = fvi(mdp, table, 40, states=400, next_states=10**14, reuse=reuse, rng=0)
    actions = fqi(mdp, table, 40, samples=10**15, reuse=reuse, rng=0)
    assert values.values[-1] == pytest.approx(best.values, abs=1e-5)
    assert actions.iterates[-1] == pytest.approx(best.q, abs=1e-5)
    assert values.policy.tolist() == actions.policy.tolist() == best.policy.tolist()


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("m", [1, 5, 200, 1000])
def test_targets_have_the_law_of_a_maximum_of_sample_means(m, reuse):
    # Two actions pay a fair coin, and a third is missing. Each sampled state has its own transitions.
    zeros = [0] * 4
    mdp = rb.MDP.from_outcomes(zeros, [1, 1, 2, 2], zeros, [0.5] * 4, [0, 1, 0, 1], gamma=0)
    expected = (1 - binom.cdf(np.arange(m), m, 0.5) ** 2).sum() / m
    mean = fvi(mdp, [1], 1, states=40_000, next_states=m, reuse=reuse, rng=0).values[1, 0]
    assert mean == pytest.approx(expected, abs=5 * 0.5 / (40_000 * m) ** 0.5)


@pytest.mark.parametrize("order", [1, -1])
def test_an_outcome_rarer_than_sixteen_bits_keeps_its_chance(order):
    chances, rewards = [2.0**-17, 1 - 2.0**-17][::order], [1, 0][::order]
    mdp = rb.MDP.from_outcomes([0, 0], [0, 0], [0, 0], chances, rewards, gamma=0)
    hits = 2**26 * fvi(mdp, [1], 1, states=2**18, next_states=2**8, rng=0).values[1, 0]
    assert hits == pytest.approx(512, abs=5 * 512**0.5)


@pytest.mark.parametrize("m", [7, 100])
def test_each_of_several_outcomes_has_its_chance(m):
    chances, rewards, zeros = np.array([0.1, 0.4, 0.2, 0.3]), np.array([5, -3, 0, 2]), [0] * 4
    mdp = rb.MDP.from_outcomes(zeros, zeros, zeros, chances, rewards, gamma=0)
    means = fvi(mdp, [1], 2000, states=1, next_states=m, rng=0).values[1:, 0]
    variance = (chances @ rewards**2 - (chances @ rewards) ** 2) / m
    assert means.mean() == pytest.approx(chances @ rewards, abs=5 * (variance / 2000) ** 0.5)
    assert means.var() == pytest.approx(variance, rel=5 * (2 / 2000) ** 0.5)


@pytest.mark.parametrize("algorithm", [fvi, fqi])
def test_only_a_reused_sample_has_a_fixed_point(algorithm):
    kept, fresh = (algorithm(W, LINE, 60, reuse=reuse, rng=0).iterates for reuse in (True, False))
    assert np.abs(kept[-1] - kept[-2]).max() < 1e-12 < 1e-5 < np.abs(fresh[-1] - fresh[-2]).max()
    assert np.array_equal(fresh, algorithm(W, LINE, 60, rng=0).iterates)


def test_without_noise_it_is_weighted_avi():
    weights = [0.7, 0.2, 0.1]
    run = fvi(W, LINE, 8, states=200_000, next_states=10**8, sampling=weights, clip=False, rng=0)
    exact = rb.algorithms.avi(W, LINE, 8, "l2", weights).values
    assert run.noise_free().values == pytest.approx(exact)
    assert run.values == pytest.approx(exact, abs=2e-3)
    gap = run.values[3] - (W.R + 0.5 * W.P @ run.values[2]).max(axis=1)
    assert run.bellman_errors()[2] == pytest.approx(np.sqrt(weights @ gap**2))
    assert run.bellman_errors(np.inf)[2] == pytest.approx(np.abs(gap).max())


@pytest.mark.parametrize("algorithm", [fvi, fqi])
def test_least_squares_on_counts_equals_scikit_learn_on_samples(algorithm):
    ours = algorithm(W, LINE, 5, reuse=True, rng=3)
    theirs = algorithm(W, LINE, 5, regressor=LinearRegression(fit_intercept=False), reuse=True, rng=3)
    assert ours.iterates == pytest.approx(theirs.iterates)


def test_features_of_pairs_generalise_one_fit_for_each_action():
    blocks = np.einsum("ab,sd->sabd", np.eye(2), LINE).reshape(3, 2, 4)
    assert fqi(W, blocks, 5, rng=0).iterates == pytest.approx(fqi(W, LINE, 5, rng=0).iterates)


@pytest.mark.parametrize("regressor", [DecisionTreeRegressor(), KNeighborsRegressor(300)])
@pytest.mark.parametrize("algorithm", [fvi, fqi])
def test_regressors_on_coordinates(algorithm, regressor):
    run = algorithm(W, regressor=regressor, iterations=8, rng=0)
    assert run.values[-1] == pytest.approx(rb.solve(W).values, abs=0.1)
    with pytest.raises(ValueError, match="no known limit"):
        run.noise_free()


def test_a_grid_is_the_list_of_its_tables():
    levels = np.linspace(0, 2, 4)
    listed = FiniteClass(np.stack(np.meshgrid(*[levels] * 6), axis=-1).reshape(-1, 3, 2))
    by_list, by_grid = (fqi(W, regressor=F, iterations=4, rng=0) for F in (listed, GridTables(0, 2, 4)))
    assert by_list.iterates == pytest.approx(by_grid.iterates)
    assert np.array_equal(listed.tables[by_list.models[-1]], by_list.iterates[-1])


def test_clipping_stops_divergence():
    mdp, options = rb.MDP([[0, 1], [0, 1]], [1, 0], gamma=0.99), {"states": 200, "reuse": True, "rng": 0}
    clipped, free = (fvi(mdp, [1, 2], 4000, clip=clip, **options) for clip in (True, False))
    assert (clipped.diverged, clipped.values.max()) == (False, pytest.approx(100))
    assert free.diverged
    assert 1e140 < free.values.max() <= 1e150


def test_terminal_states_stay_at_zero():
    mdp = masked_episodes()
    assert not fvi(mdp, np.ones(4), 3, start=np.ones(4), rng=0).values[:, mdp.terminal].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": None}, "pass features"),
        ({"features": np.sin}, "array for a finite model"),
        ({"states": 10**9}, "limit"),
        ({"next_states": 0}, "next_states"),
        ({"clip": (2, 1)}, "clip"),
        ({"sampling": [1, -1, 1]}, "negative"),
        ({"regressor": LinearRegression}, "fit and predict"),
        ({"regressor": GridTables(0, 1, 2)}, "no features"),
        ({"features": None, "regressor": FiniteClass(np.ones((2, 4)))}, "shape"),
        ({"model": W.with_gamma(1)}, "gamma"),
        ({"model": "garnet"}, "Simulator"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        fvi(**{"model": W, "features": LINE} | options)


@pytest.mark.parametrize("algorithm", [fvi, fqi])
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_scale_of_a_feature_changes_only_its_parameter(algorithm, unit):
    usual, scaled = (algorithm(W, LINE * [1, size], 3, rng=0) for size in (1, unit))
    assert scaled.iterates == pytest.approx(usual.iterates)
    plain, other = (np.ravel(run.models[-1])[0].parameters for run in (usual, scaled))
    assert other * [1, unit] == pytest.approx(plain)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e149])
def test_the_nearest_member_is_chosen_in_any_unit_of_reward(unit):
    mdp, members = rb.MDP(W.P, unit * W.R, gamma=0.5), FiniteClass([0 * W.R, unit * W.R])
    assert fqi(mdp, regressor=members, iterations=1, samples=10**15, rng=0).models == (1,)
