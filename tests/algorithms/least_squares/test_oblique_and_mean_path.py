import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlbounds as rb
from rlbounds.algorithms import oblique_factor, td_fixed_point, td_mean_path, td_stability
from rlbounds.algorithms.least_squares import mean_path
from tests.algorithms.least_squares.models import LINE, STAY, UNIFORM, random_problem, weather


@pytest.mark.parametrize(("method", "factor"), [("td", 1.02740), ("residual", 1.05041)])
def test_worked_factors(method, factor):
    found = oblique_factor(weather(), LINE, STAY, weights=UNIFORM, method=method)
    assert found == pytest.approx(factor, abs=1e-5)


def test_the_td_factor_agrees_with_its_pythagorean_form():
    mdp, phi, policy = random_problem(0)
    mu = np.arange(1, 9) / 36
    root = np.sqrt(mu)[:, None]
    P, Q = root * mdp.policy_matrix(policy).toarray() / root.T, np.linalg.qr(root * phi)[0]
    pulled = 0.9 * Q @ Q.T @ P
    spill = np.linalg.norm(np.linalg.solve(np.eye(8) - pulled, pulled @ (np.eye(8) - Q @ Q.T)), 2)
    assert oblique_factor(mdp, phi, policy, weights=mu) == pytest.approx(np.hypot(1, spill))


def test_the_factor_is_infinite_where_no_bound_exists():
    assert oblique_factor(rb.problems.two_state(gamma=5 / 6), [1, 2], [0, 0], weights=[1, 1]) == np.inf
    assert oblique_factor(weather(), LINE, STAY, weights=[1, 1, 0]) == np.inf
    with pytest.raises(ValueError, match="method"):
        oblique_factor(weather(), LINE, STAY, method="brm")


@pytest.mark.parametrize("decay", [0, 0.5, 1])
def test_the_mean_path_converges_just_below_the_largest_step(decay):
    problem = random_problem(1)
    step = td_stability(*problem, trace_decay=decay).largest_step
    path = td_mean_path(*problem, 5000, step_size=0.95 * step, trace_decay=decay)
    assert not path.diverged
    assert_allclose(path.values, td_fixed_point(*problem, trace_decay=decay).values)
    assert td_mean_path(*problem, 500, step_size=1.05 * step, trace_decay=decay).diverged


def test_divergence_ends_the_trace_and_leaves_no_nan():
    setting = rb.problems.baird_star_setting()
    problem = rb.problems.baird_star(), setting.features, setting.target
    path = td_mean_path(*problem, 10**5, step_size=0.1, weights=setting.weights, start=setting.theta)
    assert path.diverged
    assert len(path.parameters) < 10**5
    assert 1e149 < np.abs(path.parameters[-1]).max() <= 1e150


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="step_size"):
        td_mean_path(weather(), LINE, STAY, 5, step_size=0)
    with pytest.raises(ValueError, match="one parameter for each feature"):
        td_mean_path(weather(), LINE, STAY, 5, step_size=0.1, start=[1, 2, 3])
    with pytest.raises(ValueError, match="limit"):
        td_mean_path(weather(), LINE, STAY, 10**10, step_size=0.1)


@pytest.mark.parametrize(("step_size", "rows"), [(0.1, 101), (1.25e7, 22)])
def test_a_mean_path_is_the_same_when_taken_in_parts(monkeypatch, step_size, rows):
    monkeypatch.setattr(mean_path, "WORK_PER_CALL", 7)
    path = td_mean_path(
        rb.problems.two_state(gamma=0.9), [1, 2], [0, 0], 100, step_size=step_size, weights=[1, 0], start=[1]
    )
    assert_allclose(path.parameters[:, 0], (1 + 0.8 * step_size) ** np.arange(rows))
