import numpy as np
import pytest

from rlbounds import MDP, evaluate, features, problems, solve
from rlbounds.algorithms import avi, modified_pi

GARNET = problems.garnet(states=20, actions=3, branching=3, gamma=0.9, rng=0)


def test_a_sup_norm_fit_by_a_line_has_a_bad_fixed_point():
    mdp = MDP([[[1, 0], [0, 1]]] * 2, [[0, -3]] * 2, gamma=0.9)
    run = avi(mdp, [1, 2], start=[10, 20])
    assert run.parameters == pytest.approx(np.full((51, 1), 10))
    assert (run.policy.tolist(), run.diverged, run.projection.sup_norm_gain) == ([1, 1], False, None)
    assert run.projection.distance(solve(mdp).values) == pytest.approx(0)
    assert solve(mdp).values - evaluate(mdp, run.policy).values == pytest.approx([30, 30])
    assert avi(mdp, [1, 2], start=[10.01, 20.02]).diverged
    # From below, the steps grow for some 25 iterations, and then the run settles at 0.
    assert not any(avi(mdp, [1, 2], k, start=[9.99, 19.98]).diverged for k in (10, 20, 50))


@pytest.mark.parametrize("rate", [0.5, 0.999, 1.001, 1.08])
@pytest.mark.parametrize(("reward", "theta"), [(0, 1), (1, 0)])
def test_divergence_is_growth_at_any_rate_above_one(rate, reward, theta):
    mdp = MDP([[0, 1], [0, 1]], [reward, reward], gamma=rate * 5 / 6)
    run = avi(mdp, [1, 2], norm="l2", start=[theta, 2 * theta])
    growth = rate ** np.arange(51)
    assert run.parameters[:, 0] == pytest.approx(theta * growth + 0.6 * reward * (growth - 1) / (rate - 1))
    assert run.diverged is (rate > 1)


def test_a_run_stops_before_it_overflows():
    run = avi(problems.two_state(gamma=0.99), [1, 2], 5000, "l2", start=[1, 2])
    assert run.diverged
    assert 1e149 < run.values.max() <= 1e150
    assert len(run.values) == len(run.policies) == len(run.parameters) < 5001


def test_growth_at_the_level_of_rounding_is_not_divergence():
    # The rewards are orthogonal to the feature, so 0 is a fixed point, though an unstable one.
    mdp = MDP([[0, 1], [0, 1]], [2, -1], gamma=0.9)
    run = avi(mdp, [1, 2], norm="l2", start=[1e-14, 2e-14])
    assert 1e-13 < run.values[-1, 1] < 1e-11
    assert not run.diverged


def test_a_steady_cycle_is_not_divergence():
    flipping = MDP([[0, 1], [1, 0]], [0, 0], gamma=0.9)
    run = avi(flipping, [1, -2], norm="l2", weights=[2.75, 1], start=[1, -2])  # −1.8·3.75/6.75 = −1
    assert run.parameters[:, 0] == pytest.approx((-1.0) ** np.arange(51))
    assert not run.diverged


@pytest.mark.parametrize("gamma", [0, 0.9, 1 - 1e-6, 1 - 1e-10])
@pytest.mark.parametrize("steps", [1, 5])
def test_climbing_is_not_divergence(gamma, steps):
    for mdp in (GARNET, problems.riverswim(), problems.chain_walk()):
        for matrix in (features.tabular(mdp), features.default(mdp)):
            assert not modified_pi(mdp.with_gamma(gamma), matrix, steps=steps).diverged


@pytest.mark.parametrize("norm", ["sup", "l2", "l1"])
@pytest.mark.parametrize("steps", [1, 3])
def test_each_iterate_is_the_best_fit_to_its_backup(norm, steps):
    matrix = features.fourier(GARNET, 5)
    run = modified_pi(GARNET, matrix, 6, steps, norm)
    assert run.values.shape == run.policies.shape == (7, 20)
    assert run.parameters @ matrix.T == pytest.approx(run.values)
    for before, policy, after in zip(run.values, run.policies, run.values[1:], strict=False):
        assert np.array_equal(policy, GARNET.greedy(before))
        target = before
        for _ in range(steps):
            target = GARNET.bellman(target, policy)
        p = {"sup": np.inf, "l2": 2, "l1": 1}[norm]
        assert np.linalg.norm(after - target, p) / 20 ** (1 / p) == pytest.approx(
            run.projection.distance(target)
        )


def test_tabular_features_reach_the_optimum():
    assert avi(GARNET, np.eye(20), 300).values[-1] == pytest.approx(solve(GARNET).values)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"iterations": -1}, "iterations"),
        ({"iterations": 10**12}, "limit"),
        ({"steps": 0}, "steps"),
        ({"start": [0]}, "start"),
        ({"start": np.full(20, 1e200)}, "start"),
        ({"weights": [1]}, "weights"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        modified_pi(GARNET, np.ones(20), **options)


def test_an_undiscounted_model_is_refused():
    with pytest.raises(ValueError, match="gamma < 1"):
        avi(GARNET.with_gamma(1), np.ones(20))
