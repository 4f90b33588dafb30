import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlbounds as rb
from rlbounds.algorithms import brm_pi, lspi, lspi_q, residual_minimiser, td_fixed_point
from rlbounds.algorithms.least_squares import prediction
from tests.algorithms.least_squares.models import LINE, random_problem, weather


def test_tabular_runs_find_the_optimal_policy():
    mdp = random_problem(0)[0]
    best, table = rb.solve(mdp), np.eye(8)
    options = {"iterations": 4, "start": 1 - best.policy, "rng": 0}
    for run in (
        lspi(mdp, table, 10**6, trace_decay=0.5, **options),
        lspi(mdp, table, 10**12, sampling="iid", **options),
        brm_pi(mdp, table, 10**12, **options),
        lspi_q(mdp, table, 10**12, **options),
    ):
        assert (run.policy == best.policy).all()
    assert run.period == 1
    assert_allclose(run.q[-1], best.q, atol=1e-3)


@pytest.mark.parametrize("double", [True, False])
def test_each_step_fits_its_own_policy(double):
    mdp, phi, _ = random_problem(1)
    options = {"weights": np.arange(1, 9), "double_sampling": double}
    run = brm_pi(mdp, phi, 10**15, iterations=3, start=np.zeros(8, int), rng=0, **options)
    for k, values in enumerate(run.values):
        assert_allclose(values, residual_minimiser(mdp, phi, run.policies[k], **options).values, atol=1e-5)
        assert (run.policies[k + 1] == mdp.greedy(values)).all()


def test_lspi_clips_an_off_policy_fixed_point():
    mdp = rb.MDP([[0, 1], [0, 1]], [1, 0], gamma=0.83)
    assert td_fixed_point(mdp, [1, 2], [0, 0], weights=[1, 1]).values.min() > 40
    assert_allclose(lspi(mdp, [1, 2], 10**12, iterations=1, sampling="iid", rng=0).values, 1 / 0.17)


def test_action_values_solve_the_projected_equation():
    mdp, rng = random_problem(2)[0], np.random.default_rng(0)
    features, weights = rng.normal(size=(8, 2, 4)), rng.random((8, 2))
    run = lspi_q(mdp, features, 10**15, iterations=1, weights=weights, rng=0)
    q = run.q[0]
    residual = mdp.q_values(mdp.average(q, run.policies[0])) - q
    assert_allclose(np.einsum("sa,sa,sad->d", weights, residual, features), 0, atol=1e-5)
    assert np.abs(residual).max() > 0.1


def test_masks_and_terminal_states():
    mdp = rb.MDP.from_outcomes(
        [0, 1, 1], [1, 0, 1], [1, 2, 1], [1, 1, 1], [-5, -2, -1], gamma=0.9, terminal=[2]
    )
    run = lspi_q(mdp, np.eye(3), 1000, start=[1, 1, 0], rng=0)
    assert_allclose(run.q[-1], [[-np.inf, -6.8], [-2, -2.8], [0, 0]])
    assert_allclose(brm_pi(mdp, np.eye(3), 1000, iterations=3, rng=0).values[-1], [-6.8, -2, 0])


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="weights need"):
        lspi(weather(), LINE, 10, weights=[1, 1, 1])
    with pytest.raises(ValueError, match="needs gamma"):
        brm_pi(weather(1), LINE, 10)
    with pytest.raises(ValueError, match="iterations"):
        lspi(weather(), LINE, 10, iterations=0)
    with pytest.raises(ValueError, match="one action for each state"):
        lspi_q(weather(), LINE, 10, start=np.full((3, 2), 0.5))


@pytest.mark.parametrize("sampling", ["path", "iid"])
def test_lspi_whitens_its_features_once(monkeypatch, sampling):
    calls, whiten = [], prediction.whiten
    monkeypatch.setattr(prediction, "whiten", lambda *given: calls.append(1) or whiten(*given))
    run = lspi(*random_problem(0)[:2], 20, sampling=sampling, rng=0)
    assert len(np.unique(run.policies, axis=0)) > 2
    assert len(calls) == 1


def test_a_new_policy_gets_its_own_stationary_weights():
    mdp, features, policy = random_problem(0)
    first = prediction.Prediction.of(mdp, features, np.zeros(8, int), None)
    assert first.whitened.rank == 3
    second = first.with_policy(policy)
    assert_allclose(second.whitened.basis.T * second.weights @ second.whitened.basis, np.eye(3), atol=1e-12)
