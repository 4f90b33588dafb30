import numpy as np
import pytest

import rlbounds as rb
from rlbounds.algorithms import (
    Reinforce,
    likelihood_ratio,
    policy_gradient,
    reinforce,
    reinforce_weights,
    subtract_baseline,
)
from tests.algorithms.gradient.models import COIN, awkward, bandit, parameters, two_steps

UNBIASED = ["none", "leave_one_out", "value", "advantage"]


def agrees(estimates, target):
    """Five standard errors: a false alarm for one entry in a million."""
    return (np.abs(estimates.mean - target) <= 5 * estimates.standard_error + 1e-12).all()


@pytest.mark.parametrize("shape", [None, (4, 2), (4, 3, 5)])
@pytest.mark.parametrize("baseline", UNBIASED)
@pytest.mark.parametrize(("gamma", "terminal", "horizon"), [(0.7, None, None), (1, [3], None), (0.9, [3], 3)])
def test_unbiased_estimators_match_the_gradient(shape, baseline, gamma, terminal, horizon):
    mdp = awkward(gamma, terminal)
    features, theta = parameters(mdp, shape)
    estimator = Reinforce(mdp, features, baseline=baseline, batch=3, horizon=horizon)
    exact = policy_gradient(mdp, theta, features=features, horizon=horizon).gradient
    estimates = estimator.sample(theta, 40_000, rng=0)
    assert estimator.expected(theta) == pytest.approx(exact)
    assert agrees(estimates, exact)
    assert not agrees(estimates, 0.75 * exact)


def test_default_sees_a_reward_far_past_the_discount_horizon():
    # The only reward comes 8 steps after the choice, when γᵗ is 0.4%.
    P, R = np.zeros((10, 2, 10)), np.zeros((10, 2))
    P[np.arange(9), :, np.arange(1, 10)], R[8] = 1, 1
    P[0, 0] = np.eye(10)[9]
    mdp = rb.MDP(P, R, gamma=0.5, initial=0, terminal=[9])
    estimates = Reinforce(mdp, COIN + [[[0], [0]]] * 9).sample(runs=50_000, rng=0)
    assert agrees(estimates, 0.5**8 / 4)
    assert not agrees(estimates, 0.9 * 0.5**8 / 4)


@pytest.mark.parametrize(("batch", "mean"), [(1, 0), (2, 0.125), (4, 0.1875)])
def test_batch_mean_shrinks_the_gradient(batch, mean):
    estimator = Reinforce(bandit(), COIN, baseline="mean", batch=batch)
    estimates = estimator.sample(runs=20_000, rng=0)
    assert estimator.expected() == pytest.approx([mean])
    assert agrees(estimates, mean)
    assert not agrees(estimates, 0.25)


def test_undiscounted_weighting_points_the_wrong_way():
    mdp, features = two_steps()
    for weighting, mean in {"discounted": 1 / 16, "undiscounted": -1 / 8}.items():
        estimator = Reinforce(mdp, features, baseline="none", batch=1, weighting=weighting)
        assert estimator.expected() == pytest.approx([mean])
        assert agrees(estimator.sample(runs=50_000, rng=0), mean)
        run = reinforce(mdp, 300, step_size=0.1, features=features, weighting=weighting, runs=5, rng=0)
        assert (np.sign(run.theta) == np.sign(mean)).all()


@pytest.mark.parametrize("baseline", [*UNBIASED, "mean"])
@pytest.mark.parametrize("options", [{"horizon": 2}, {"weighting": "undiscounted"}])
def test_each_bias_is_the_predicted_one(baseline, options):
    mdp = awkward(terminal=[3])
    estimator = Reinforce(mdp, baseline=baseline, batch=3, **options)
    estimates = estimator.sample(runs=40_000, rng=0)
    assert agrees(estimates, estimator.expected())
    assert not agrees(estimates, policy_gradient(mdp).gradient)


def test_variances_in_closed_form():
    # With no baseline the estimate is 0 or ½. A baseline of ½ makes it ¼ whatever is drawn.
    assert likelihood_ratio(bandit(), runs=10_000, features=COIN, rng=0).variance == pytest.approx(
        1 / 16, 0.01
    )
    for baseline in ("value", "advantage"):
        assert Reinforce(bandit(), COIN, baseline=baseline).sample(rng=0).samples == pytest.approx(0.25)


def test_likelihood_ratio_is_the_gradient_of_one_reward():
    mdp = awkward()
    theta = parameters(mdp, None)[1]
    exact = policy_gradient(mdp.with_gamma(0), theta).gradient
    assert agrees(likelihood_ratio(mdp, theta, 50_000, rng=0), exact)


def test_weights_by_hand():
    rewards, options = [[1, 4, 8], [0, 2, 0]], {"gamma": 0.5, "baseline": "none"}
    assert reinforce_weights(rewards, **options).tolist() == [[5, 4, 2], [1, 1, 0]]
    assert reinforce_weights(rewards, **options, weighting="undiscounted").tolist() == [[5, 8, 8], [1, 2, 0]]
    assert reinforce_weights(rewards, **options, discounted_steps=1).tolist() == [[7, 6, 4], [1, 1, 0]]
    assert reinforce_weights(rewards, gamma=0.5).tolist() == [[4, 3, 2], [-4, -3, -2]]
    with pytest.raises(ValueError, match="at least 2"):
        subtract_baseline([1.0])


@pytest.mark.parametrize("baseline", ["leave_one_out", "advantage"])
def test_learning_nears_the_optimum(baseline):
    mdp = awkward()
    run = reinforce(mdp, 300, step_size=2, baseline=baseline, batch=32, runs=2, rng=0)
    first, *last = (rb.GroundTruth(mdp).loss(pi, "initial").value for pi in [run.policies[0, 0], *run.policy])
    assert max(last) < first / 20
    assert not run.diverged.any()


def test_runs_depend_on_the_seed_alone():
    options = {"step_size": lambda k: 1 / (k + 1), "rng": 0}
    few, many = (
        reinforce(awkward(), 50, **options),
        reinforce(awkward(), 50, runs=9, checkpoints=[7], **options),
    )
    assert many.iterations.tolist() == [0, 7, 50]
    assert (few.theta[0] == many.theta[0]).all()
    assert (many.theta[0] != many.theta[1]).any()


def test_divergence_is_reported():
    run = reinforce(awkward(), 5, step_size=1e308, features=np.full((4, 1), 1e3), runs=3, rng=0)
    assert run.diverged.all()
    assert np.isfinite(run.policy).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "best"}, "baseline must be one of"),
        ({"batch": 1}, "at least 2"),
        ({"batch": 10**9}, "lower batch"),
        ({"weighting": "undiscounted"}, "never end"),
        ({"step_size": -1}, "step_size must be"),
        ({"checkpoints": [9]}, "checkpoints must hold whole numbers from 0"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        reinforce(awkward(), 3, **{"step_size": 1, **options})


@pytest.mark.parametrize("shape", [None, (4, 2), (4, 3, 5)])
def test_the_recorded_policies_are_those_of_the_recorded_parameters(shape):
    mdp = awkward()
    run = rb.algorithms.reinforce(mdp, 4, step_size=0.5, features=parameters(mdp, shape)[0], runs=2, rng=0)
    expected = np.array([[run.family.probabilities(theta) for theta in own] for own in run.thetas])
    assert run.policies == pytest.approx(expected)
    assert run.policy == pytest.approx(expected[:, -1])
