import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlbounds as rb
from rlbounds.algorithms import best_fit, on_policy_weights, residual_minimiser, td_fixed_point, td_stability
from tests.algorithms.least_squares.models import LINE, STAY, random_problem, swap, walk, weather

LIMITS = [
    best_fit,
    td_fixed_point,
    residual_minimiser,
    lambda *args, **options: td_fixed_point(*args, trace_decay=0.6, **options),
    lambda *args, **options: residual_minimiser(*args, double_sampling=False, **options),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("decay", [0, 0.6, 1])
def test_td_fixed_point_and_eigenvalues_match_dense_algebra(seed, decay):
    mdp, phi, policy = random_problem(seed)
    mu = np.random.default_rng(seed).dirichlet(np.ones(8))
    P, r = mdp.policy_matrix(policy).toarray(), mdp.average(mdp.R, policy)
    left = (phi.T * mu) @ np.linalg.inv(np.eye(8) - 0.9 * decay * P)
    A = left @ (phi - 0.9 * P @ phi)
    options = {"weights": mu, "trace_decay": decay}
    assert_allclose(td_fixed_point(mdp, phi, policy, **options).parameters, np.linalg.solve(A, left @ r))
    assert_allclose(
        td_stability(mdp, phi, policy, **options).eigenvalues, np.sort_complex(np.linalg.eigvals(A))
    )


@pytest.mark.parametrize("seed", range(3))
def test_residual_minimisers_match_other_solvers(seed):
    mdp, phi, policy = random_problem(seed)
    mu = on_policy_weights(mdp, policy)
    rows = np.sqrt(mu)[:, None] * (phi - 0.9 * mdp.policy_matrix(policy) @ phi)
    expected = np.linalg.lstsq(rows, np.sqrt(mu) * mdp.average(mdp.R, policy))[0]
    assert_allclose(residual_minimiser(mdp, phi, policy).parameters, expected)

    table = mdp.outcomes
    s, a = np.divmod(table.row, 2)
    root = np.sqrt(mu[s] * policy[s, a] * table.probability)
    expected = np.linalg.lstsq(root[:, None] * (phi[s] - 0.9 * phi[table.next_state]), root * table.reward)[0]
    assert_allclose(residual_minimiser(mdp, phi, policy, double_sampling=False).parameters, expected)


def test_td_is_not_the_best_fit():
    assert td_fixed_point(swap(), [2, 1], [0, 0]).parameters == pytest.approx([4 / 3])
    assert best_fit(swap(), [2, 1], [0, 0]).parameters == pytest.approx([0], abs=1e-12)


@pytest.mark.parametrize("limit", LIMITS[:4])
def test_one_feature_a_state_is_exact(limit):
    mdp, _, policy = random_problem(0)
    assert_allclose(limit(mdp, np.eye(8), policy).values, rb.evaluate(mdp, policy).values)


@pytest.mark.parametrize("limit", LIMITS)
def test_only_the_span_matters(limit):
    mdp, phi, policy = random_problem(1)
    expected = limit(mdp, phi, policy).values
    assert_allclose(limit(mdp, phi * [1e-9, 1, 1e9], policy).values, expected)
    repeated = np.column_stack([phi, 3 * phi[:, 0] - phi[:, 1], np.zeros(8)])
    found = limit(mdp, repeated, policy)
    assert_allclose(found.values, expected)
    assert_allclose(found.parameters, np.linalg.pinv(repeated) @ expected, atol=1e-12)
    assert not limit(mdp, np.zeros(8), policy).values.any()


@pytest.mark.parametrize("limit", LIMITS[:4])
def test_terminal_states_are_worth_nothing_whatever_their_features(limit):
    found = limit(walk(), np.column_stack([np.ones(7), np.arange(7) - 3]), np.zeros(7, int))
    assert_allclose(found.values, np.array([0, 1, 2, 3, 4, 5, 0]) / 6)
    assert_allclose(found.weights, np.array([0, 1, 2, 3, 2, 1, 0]) / 9)


def test_default_weights():
    assert_allclose(on_policy_weights(weather(), STAY), [9 / 16, 1 / 4, 3 / 16])
    split = rb.MDP([[0, 0.25, 0.75], [0, 1, 0], [0, 0, 1]], [0, 4, 8], gamma=0.5, initial=0)
    assert_allclose(on_policy_weights(split, STAY), [0, 0.25, 0.75])
    assert_allclose(td_fixed_point(split, np.eye(3), STAY).values, [0, 8, 16])
    with pytest.raises(ValueError, match="every start state is terminal"):
        on_policy_weights(rb.MDP([[1]], [0], gamma=0.5, terminal=[0]), [0])


def test_a_singular_td_matrix_is_refused_and_is_neither_stable_nor_divergent():
    # A = (1 − 2γ)/2 + 2(1 − γ) vanishes at γ = 5/6.
    mdp, options = rb.MDP([[0, 1], [0, 1]], [1, 0], gamma=5 / 6), {"weights": [1, 1]}
    with pytest.raises(ValueError, match="no single fixed point"):
        td_fixed_point(mdp, [1, 2], [0, 0], **options)
    test = td_stability(mdp, [1, 2], [0, 0], **options)
    assert not test.stable
    assert not test.diverges
    assert td_stability(mdp.with_gamma(0.83), [1, 2], [0, 0], **options).stable
    assert td_stability(mdp.with_gamma(0.84), [1, 2], [0, 0], **options).diverges


def test_bairds_star_diverges_at_the_predicted_rate():
    mdp, setting = rb.problems.baird_star(), rb.problems.baird_star_setting()
    test = td_stability(mdp, setting.features, setting.target, weights=setting.weights)
    phi, theta, sizes = setting.features, setting.theta, []
    for _ in range(1500):
        v = phi @ theta
        theta = theta + 0.1 * phi.T @ (setting.weights * (mdp.bellman(v, setting.target) - v))
        sizes.append(np.linalg.norm(theta))
    assert test.diverges
    assert test.largest_step == 0
    assert sizes[-1] / sizes[-2] == pytest.approx(test.growth(0.1), rel=1e-9)
    assert td_stability(mdp, phi, setting.target).positive_definite
    assert td_stability(mdp, phi, setting.target, weights=setting.weights, trace_decay=1).stable


def test_the_largest_step_is_where_growth_passes_one():
    test = td_stability(*random_problem(2))
    assert test.growth(0.999 * test.largest_step) < 1 < test.growth(1.001 * test.largest_step)
    mdp, phi, policy = random_problem(2)
    assert td_stability(mdp, phi * [1e-9, 1, 1e9], policy).stable
    assert td_stability(mdp, np.zeros(8), policy).stable


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="trace_decay"):
        td_fixed_point(weather(), LINE, STAY, trace_decay=1.5)
    with pytest.raises(ValueError, match="weights"):
        best_fit(weather(), LINE, STAY, weights=[1, -1, 1])
    with pytest.raises(ValueError, match="infinite"):
        best_fit(weather(1), LINE, STAY)


def test_the_shortest_parameters_survive_features_of_very_different_sizes():
    phi = np.array([[3e-7, 0.7, 2e5]])
    assert_allclose(
        td_fixed_point(rb.MDP([[1]], [1], gamma=0.5), phi, [0]).parameters, 2 * phi[0] / (phi**2).sum()
    )


@pytest.mark.parametrize("unit", [1e-120, 1, 1e120])
def test_the_largest_step_follows_the_unit_of_the_features(unit):
    found = td_stability(rb.MDP([[1]], [1], gamma=0.5), [unit], [0])  # A = unit²/2
    assert found.largest_step * unit**2 == pytest.approx(4)
    with pytest.raises(ValueError, match="step_size"):
        found.growth(np.nan)
