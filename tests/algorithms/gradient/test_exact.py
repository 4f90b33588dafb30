import numpy as np
import pytest
import sympy
from scipy.sparse import csr_array

import rlbounds as rb
from rlbounds.algorithms import SoftmaxPolicy, natural_gradient, policy_gradient
from rlbounds.algorithms.gradient import flows
from tests.algorithms.gradient.models import awkward, detour, parameters, two_steps

every_family = pytest.mark.parametrize("shape", [None, (4, 2), (4, 3, 5)])


def differences(function, theta, h=1e-5):
    steps = h * np.eye(theta.size).reshape(-1, *theta.shape)
    return np.reshape([(function(theta + e) - function(theta - e)) / (2 * h) for e in steps], theta.shape)


def objective_of(mdp, policy, objective, horizon=None):
    if objective == "start":
        return mdp.initial @ rb.evaluate(mdp, policy, horizon=horizon).values
    values = mdp.average(mdp.R, policy) if objective == "average_reward" else rb.evaluate(mdp, policy).values
    return rb.MarkovChain.of(mdp, policy).limit() @ values


def assert_matches_differences(mdp, shape, **options):
    features, theta = parameters(mdp, shape)
    family, found = SoftmaxPolicy(mdp, features), policy_gradient(mdp, theta, features=features, **options)
    assert found.value == pytest.approx(objective_of(mdp, found.policy, **options))
    expected = differences(lambda x: objective_of(mdp, family.probabilities(x), **options), theta)
    assert np.abs(expected).max() > 1e-3
    assert found.gradient == pytest.approx(expected, abs=1e-8)


@every_family
@pytest.mark.parametrize("objective", ["start", "average_reward", "average_value"])
def test_gradient_matches_finite_differences(shape, objective):
    assert_matches_differences(awkward(), shape, objective=objective)


@pytest.mark.parametrize(("gamma", "horizon"), [(0, None), (1, None), (1, 3), (0.7, 4), (0.7, 1)])
def test_episodes_and_horizons(gamma, horizon):
    assert_matches_differences(awkward(gamma, [3]), (4, 2), objective="start", horizon=horizon)


@pytest.mark.parametrize("objective", ["average_reward", "average_value"])
def test_choice_between_recurrent_classes_counts(objective):
    P = [[[0.5, 0.4, 0.1], [0.2, 0.1, 0.7]], [[0, 1, 0]] * 2, [[0, 0, 1]] * 2]
    mdp = rb.MDP(P, [[5, 0], [1, 2], [4, 7]], gamma=0.5, initial=0)
    assert_matches_differences(mdp, None, objective=objective)


def test_worked_numbers():
    mdp, features = detour()
    for objective, slope in {"start": -32 / 243, "average_reward": 1 / 9, "average_value": 4 / 27}.items():
        assert policy_gradient(mdp, features=features, objective=objective).gradient == pytest.approx([slope])
    mdp, features = two_steps()
    assert policy_gradient(mdp, features=features).gradient == pytest.approx([1 / 16])


def test_theorem_holds_symbolically():
    """For every policy, reward and discount of a two-state model; then our numbers at one point."""
    p, q, gamma, *rewards = sympy.symbols("p q gamma r:4")
    half, third = sympy.Rational(1, 2), sympy.Rational(1, 3)
    rows = sympy.Matrix([[1, 0], [third, 1 - third], [half, half], [1, 0]])
    mix, r, one = sympy.Matrix([[1 - p, p, 0, 0], [0, 0, 1 - q, q]]), sympy.Matrix(rewards), sympy.eye(2)
    P = mix * rows
    resolvent = (one - gamma * P).adjugate() / (one - gamma * P).det()
    V, d = resolvent * mix * r, sympy.Matrix([[P[1, 0], P[0, 1]]]) / (P[0, 1] + P[1, 0])
    gain = (d * mix * r)[0]
    differential = r + rows * sympy.Matrix([0, (gain - (mix * r)[0]) / P[0, 1]])
    cases = {
        "start": (V[0], resolvent[0, :], r + gamma * rows * V),
        "average_reward": (gain, d, differential),
        "average_value": ((d * V)[0], d / (1 - gamma), differential),
    }
    point = dict(zip([p, q, gamma, *rewards], [0.25, 0.6, 0.8, 1, -2, 0.5, 3], strict=True))
    mdp = rb.MDP(np.array(rows, float).reshape(2, 2, 2), [[1, -2], [0.5, 3]], gamma=0.8, initial=0)
    for objective, (J, weights, Q) in cases.items():
        found = policy_gradient(mdp, np.log([[0.75, 0.25], [0.4, 0.6]]), objective=objective).gradient
        for s, x in enumerate([p, q]):
            gap = sympy.together(J.diff(x) - weights[s] * (Q[2 * s + 1] - Q[2 * s]))
            assert sympy.Poly(sympy.numer(gap), *point).is_zero
            assert found[s, 1] == pytest.approx(float((x * (1 - x) * J.diff(x)).subs(point)), rel=1e-12)


@every_family
def test_score_and_natural_gradient(shape):
    mdp = awkward()
    features, theta = parameters(mdp, shape)
    family, found = SoftmaxPolicy(mdp, features), policy_gradient(mdp, theta, features=features)
    expected = differences(lambda x: np.log(family.probabilities(x)[1, 0]), theta)
    assert family.score(theta, 1, 0) == pytest.approx(expected, abs=1e-8)
    scores = np.array([family.score(theta, s, a).ravel() for s, a in np.argwhere(mdp.available)])
    fisher = scores.T * rb.occupancy(mdp, found.policy).pairs[mdp.available] @ scores
    expected = np.linalg.pinv(fisher, 1e-12) @ found.gradient.ravel()
    assert natural_gradient(mdp, theta, features=features).ravel() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("gamma", "options", "message"),
    [
        (0.5, {"objective": "best"}, "objective must be one of"),
        (0.5, {"objective": "average_reward", "horizon": 3}, "horizon goes with"),
        (0.5, {"theta": np.zeros(3), "features": np.ones((4, 2))}, r"shape \(2, 3\)"),
        (0.5, {"features": np.ones((4, 2, 2))}, "features must have shape"),
        (1, {"objective": "average_value"}, "gamma < 1"),
        (1, {}, "never end"),
    ],
)
def test_bad_input(gamma, options, message):
    with pytest.raises(ValueError, match=message):
        policy_gradient(awkward(gamma), **options)


def test_the_natural_gradient_follows_the_unit_of_each_feature():
    mdp, units = awkward(), np.array([1e-9, 1e9])
    features, theta = parameters(mdp, (4, 3, 2))
    scaled = natural_gradient(mdp, theta / units, features=features * units)
    assert scaled * units == pytest.approx(natural_gradient(mdp, theta, features=features))


@pytest.mark.parametrize(("state", "action"), [([0, 0], [0, 1]), (0, [0, 1]), ([0, 2], 0)])
def test_a_score_is_of_one_pair(state, action):
    with pytest.raises(ValueError, match="one state and one action"):
        SoftmaxPolicy(awkward()).score(None, state, action)


def test_visits_in_a_widely_linked_model_need_no_factorisation(monkeypatch):
    for name in ("splu", "spsolve"):
        monkeypatch.setattr(f"scipy.sparse.linalg.{name}", None)
    garnet = rb.problems.garnet(states=300, actions=2, branching=3, gamma=0.9, rng=0)
    P = garnet.policy_matrix(rb.policies.uniform(garnet))
    start, live = np.full(300, 1 / 300), np.arange(300) >= 5
    visits = flows._visits(P, start, live)
    assert visits[live] == pytest.approx(np.linalg.solve(np.eye(295) - P.toarray()[5:, 5:].T, start[5:]))
    assert not visits[:5].any()


def test_the_natural_gradient_moves_every_state_that_can_be_reached():
    # The occupancy of the far states underflows. No step leads back to state 0.
    S = 400
    P = np.eye(S)[np.minimum(np.arange(S) + 1, S - 1), None].repeat(2, axis=1)
    mdp = rb.MDP(P, np.tile([0, 1], (S, 1)), gamma=0.1, initial=1)
    expected = np.outer(np.arange(S) > 0, [-0.5, 0.5])
    np.testing.assert_allclose(natural_gradient(mdp), expected / 0.9)
    np.testing.assert_allclose(natural_gradient(mdp.with_gamma(0)), expected * (np.arange(S) == 1)[:, None])


@pytest.mark.parametrize(("S", "leak"), [(2, 1e-16), (2, 1e-18), (200, 1e-15), (200, 1e-18)])
def test_episodes_too_long_to_count_are_refused(S, leak):
    order = np.random.default_rng(0).permutation(S)
    P = np.eye(S + 1) * (1 - leak)
    P[order, np.r_[order[1:], S]] = leak
    mdp = rb.MDP(csr_array(P), np.zeros(S + 1), gamma=1, terminal=[S], initial=int(order[0]))
    with pytest.raises(ValueError, match="so long a run"):
        policy_gradient(mdp)
